"""The marks around and between digits: what ink each slot shows, and what typists make of it.

Only a shipped network looks at that ink, so no collection can teach it to overlook any. What a
collection teaches is which marks are typed in each slot, and which ink is usual there. Any other
ink is *unexplained*, and so is a mark that is read from bare paper.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import minimize
from scipy.special import softmax

from ._network import DIGITS, MARKS
from ._values import AFTER, BEFORE, KINDS, LEADING_POINT, marks_of, plain
from ._windows import DIGIT, STEP

# Also a digit that was not read; one that may be a slash or a bracket; and one that may be a sign.
_INKS = KINDS + "0|*"
_STROKES = [KINDS.index(kind) for kind in "(/)"]  # as the first digit, an inner one and the last
_BARE = " "
_REACH = 2 * DIGIT // STEP  # windows beyond the first and last digits
_OWN, _WIDE = 1, 4  # windows to either side that are a digit's own; that can see it as a digit
_ROOM, _MOST_ROOM = 0.7, 4  # a point's score for each window by which its gap is wide; windows
_NOTHING, _FAINTEST, SEEN = -30.0, -3.0, 2.0  # scores: of no ink, of a suspicion, of plain ink
_UNTAUGHT = -2.0  # log-odds against a mark that is neither a point, a sign nor ever typed
_SLIPS = 0.05  # of typed marks, which the fit need not explain
_HABIT = 0.07  # of the fields: ink that goes with a typed mark, or with none, so often is usual
# By entry of `oddness`: the share of a collection's fields that may be suspected, since their paper
# or digits look so, and the least score for it. Many signs are so like digits that some must be.
_FALSE_ALARMS = np.array([{"?": 0.05, "*": 0.2}.get(kind, 0.02) for kind in _INKS + _BARE])
_LEAST = np.array([_FAINTEST * (2 if kind == "*" else 1) for kind in _INKS + _BARE])
_FEWEST = 20  # typed values; with fewer, the sure readings say which marks are common

Ink = dict[int, np.ndarray]
"""For each slot, the log-odds that it holds each kind of ink."""


class Mark(NamedTuple):
    """What may be typed in a slot."""

    text: str
    kind: str
    offset: float
    usual: str
    """The kinds of ink that it explains, with a space if it is typed where there is none."""


class Habits(NamedTuple):
    """How a collection's ink is typed."""

    marks: list[list[Mark]]
    """For each slot. The first is no mark."""
    slopes: list[float]
    odd_from: list[float]
    """For each entry of `oddness`, the score from which it is suspected."""

    def log_chances(self, slot: int, ink: np.ndarray) -> np.ndarray:
        """Return the log chance that each of a slot's marks is the one typed."""
        marks = self.marks[slot]
        scores = self.slopes[slot] * _scores(marks, ink) + [mark.offset for mark in marks]
        return scores - np.logaddexp.reduce(scores)

    def read(self, ink: Ink) -> dict[int, Mark]:
        """Return the likeliest mark in each slot."""
        return {k: self.marks[k][self.log_chances(k, own).argmax()] for k, own in ink.items()}

    def log_chance(self, ink: Ink, typed: dict[int, str]) -> float:
        """Return that of some marks. One that the slot has never had is all but impossible."""
        total = 0.0
        for slot, own in ink.items():
            texts = (plain(mark.text) for mark in self.marks[slot])
            chances = dict(zip(texts, self.log_chances(slot, own), strict=True))
            total += chances.get(plain(typed.get(slot, "")), min(chances.values()))
        return total

    def oddness(self, ink: Ink) -> np.ndarray:
        """Score each kind of ink that the reading leaves out, and last a mark that it adds."""
        odd = np.full(len(_INKS) + 1, _NOTHING)
        for slot, mark in self.read(ink).items():
            usual = np.array([kind in mark.usual for kind in _INKS])
            missing = _NOTHING if _BARE in mark.usual else -ink[slot][usual].max(initial=_NOTHING)
            odd = np.maximum(odd, np.append(np.where(usual, _NOTHING, ink[slot]), missing))
        return odd


def ink_in_slots(scores: np.ndarray, at: np.ndarray) -> Ink:
    """Sum up the shipped network's scores along a line, given the windows of the digits."""
    apart, marks = np.abs(np.arange(len(scores))[:, None] - at).min(axis=1), scores[:, MARKS].copy()
    digit, is_own = scores[:, DIGITS].max(axis=1), apart <= _OWN
    unread = np.where(apart >= _WIDE, digit, _NOTHING)
    # What is read as a digit cannot be read as a mark too, but it may still be one.
    place = np.digitize(np.arange(len(scores)), np.sort([at[0] + _OWN + 1, at[-1] - _OWN]))
    stroke = np.where(is_own, np.choose(place, marks[:, _STROKES].T), _NOTHING)
    marks[np.ix_(is_own, _STROKES)] = _NOTHING
    sign = np.where(is_own, marks[:, 2:].max(axis=1) - maximum_filter1d(digit, 3), _NOTHING)
    marks[is_own, 2:] = marks[apart < _WIDE, -1] = _NOTHING
    ink = np.c_[marks, unread, stroke, sign]
    slots = {len(at) - k: ink[a : b + 1].max(axis=0) for k, (a, b) in enumerate(pairwise(at), 1)}
    for own, gap in zip(slots.values(), np.diff(at), strict=True):  # writers leave room for a point
        own[0] += _ROOM * np.clip(gap - np.median(np.diff(at)), -_MOST_ROOM, _MOST_ROOM)
    before, after = ink[max(at[0] - _REACH, 0) : at[0] + 1], ink[at[-1] : at[-1] + _REACH + 1]
    is_point = np.arange(len(_INKS)) == 0
    return slots | {
        LEADING_POINT: np.where(is_point, before.max(axis=0), _NOTHING),
        BEFORE: np.where(is_point, _NOTHING, before.max(axis=0)),
        AFTER: np.where(is_point, _NOTHING, after.max(axis=0)),
    }


def fit_habits(typed: Sequence[tuple[Ink, str]], guessed: Sequence[tuple[Ink, str]] = ()) -> Habits:
    """Learn from values and their ink. Without any, a mark is typed as it is written."""
    examples = [(ink, marks_of(value)) for ink, value in typed]
    examples += [(ink, marks_of(value)) for ink, value in guessed if len(typed) < _FEWEST]
    slots = []
    for slot in range(AFTER + 1):
        rows = [row for row, (ink, _) in enumerate(examples) if slot in ink]
        inks = np.reshape([examples[row][0][slot] for row in rows], (-1, len(_INKS)))
        texts = [examples[row][1].get(slot, "") for row in rows]
        slots.append(_fit_slot(slot, inks, texts, sum(row < len(typed) for row in rows)))
    habits = Habits([marks for marks, _ in slots], [slope for _, slope in slots], [])
    # On clean paper even a faint mark stands out. Only a typist can say that a likely one is none.
    odd = [_LEAST / 2, *(habits.oddness(ink) for ink, _ in examples)]
    limits = np.quantile(odd, 1 - _FALSE_ALARMS, axis=0).diagonal()
    limits = limits.clip(_LEAST, SEEN * (len(typed) >= _FEWEST))
    limits[_INKS.index("|")] = _FAINTEST  # that many a 1 looks like a slash makes no slash a 1
    return habits._replace(odd_from=limits.tolist())


def _fit_slot(
    slot: int, inks: np.ndarray, texts: list[str], typed: int
) -> tuple[list[Mark], float]:
    """Return a slot's marks and slope. A person typed the first so many of the texts."""
    natural = {BEFORE: "-", AFTER: ""}.get(slot, ".")
    spelling = {text: text for text in ["", *KINDS[:-1]]}
    spelling |= {plain(text): text for text, _ in reversed(Counter(texts).most_common())}
    chosen = np.array([plain(text) for text in texts], str)[:, None] == list(spelling)
    marks = []
    for (key, text), rows in zip(spelling.items(), chosen[:typed].T, strict=True):
        kind = key and (key[-1] if key[-1] in KINDS else "?")
        often, own = _HABIT * typed + 1, inks[:typed][rows]
        usual = "".join(np.array(list(_INKS))[np.sum(own > SEEN, axis=0) >= often])
        usual += kind * bool(key == natural or (kind != "?" and rows.any()))
        is_bare = own[:, [one in usual for one in _INKS]].max(axis=1, initial=_NOTHING) < -SEEN
        usual += _BARE * bool(not key or is_bare.sum() >= often)
        marks.append(Mark(text, kind, 0 if key in ("", natural) else _UNTAUGHT, usual))
    scores, prior = _scores(marks, inks), np.array([1, *(mark.offset for mark in marks[1:])])
    spread = np.r_[0.3, np.full(len(marks) - 1, 4)]

    def loss(fit: np.ndarray) -> tuple[float, np.ndarray]:
        p = softmax(fit[0] * scores + np.r_[0, fit[1:]], axis=1)
        likelihood = p[chosen] + _SLIPS
        error = (p - chosen) * (p[chosen] / likelihood)[:, None]
        gradient = np.r_[np.sum(error * scores), error.sum(axis=0)[1:]]
        off = (fit - prior) / spread
        return off @ off / 2 - np.log(likelihood).sum(), gradient + off / spread

    slope, *offsets = minimize(loss, prior, jac=True, method="L-BFGS-B").x.tolist()
    return [m._replace(offset=b) for m, b in zip(marks, [0, *offsets], strict=True)], slope


def _scores(marks: Sequence[Mark], ink: np.ndarray) -> np.ndarray:
    """Return each mark's score, along the last axis. No mark has 0."""
    return ink[..., [_INKS.index(mark.kind) for mark in marks]] * (np.arange(len(marks)) > 0)
