"""The reader of fields: how it learns from typed values, and how it reads and aligns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from ._alignment import Numbers, Windows, sum_paths
from ._lines import DIGITS, MARKS, Field, starting_network
from ._network import Layers, Learner, forward
from ._values import LEADING_POINT, MINUS, MOST_DIGITS, Number, parse, spell, usual_marks
from ._windows import DIGIT, STEP, Line, cut_out, windows

# Training visits each field this often. A small collection gets more visits the stranger it is to
# the starting network: so many for each nat of loss a digit, of which another script has about 5.
_PASSES, _VISITS_A_NAT, _MOST_VISITS = 10, 3000, 30_000
_BATCH, _RATE = 8, 2e-3
_JITTER = np.array([0.06, 0.1, 0.12, 0.12, 0.015])  # deviations, in the order of `_moved`
_VIEWS = ((0, 0, 0, 0, 0), (0.05, 0.1, 0, 0.08, 0), (-0.05, -0.05, 0, -0.08, 0))  # read together
_IMPLAUSIBLE = 8.0  # nats beyond a batch's median loss: such a value is not learnt from
_CONTRADICTED = 5.0  # nats by which a value is less likely than the reading
_UNUSUAL = 0.1  # the share of belief that is kept for digits and lengths never yet typed
_MARKS_FROM = 600  # fields
_SEEN = 2.0  # the score from which a mark is taken to be written
_ROOM, _MOST_ROOM = 0.7, 4  # the score for each window by which a gap is wider than usual; windows
_FAINTEST = -2.0  # the score below which none is suspected
_FALSE_MARKS = 0.02  # of a slot's bare paper, which may be suspected of one
_HABIT = 0.05  # a mark that is written and not typed in so many fields is left out on purpose
_NONE = np.empty(0, int)


class Alignment(NamedTuple):
    """Where some digits lie in a field."""

    line: Line
    at: np.ndarray
    """A window for each, from the left."""
    log_chance: float
    """That the field shows these digits."""
    chances: np.ndarray
    """That each is what its place shows, given their number."""
    marks: dict[int, float]
    """The score for a mark in each slot."""


@dataclass(frozen=True)
class Reading:
    """What a reader makes of one field, and of its typed value if it has one."""

    number: Number
    text: str
    log_chance: float
    left_out: frozenset[int]
    """The slots in which a mark is written, though the reading has none."""
    odd_mark: bool
    """Whether a mark may be written that is not read, where that is no habit of the collection."""
    # The rest is about the typed value, or about the reading if there is none.
    log_typed: float
    length_chance: float
    chances: np.ndarray
    pictures: list[np.ndarray]
    boxes: np.ndarray


@dataclass(frozen=True)
class Reader:
    """A network that scores windows, and what the typed values say of numbers here."""

    layers: Layers
    numbers: Numbers
    marks: np.ndarray
    """For each slot: the slope and offset from a mark's score to the log-odds that it is typed."""
    odd_from: np.ndarray
    """For each slot: the score above which a mark that is not read may have been written."""
    spelling: list[str]

    def read(self, field: Field, typed: Number | None) -> Reading:
        """Read a field. The typed value is aligned afterwards, and has no say in the reading."""
        if not field.lines:
            return Reading(Number(()), "", 0, frozenset(), False, -np.inf, 0, _NONE, [], _NONE)
        seen, marks = self._look(field)
        lengths = sum_paths(seen, self.numbers).lengths
        places = sum_paths(seen, self.numbers.of_length(int(lengths.argmax()))).digits
        digits = tuple(places.argmax(axis=1)[::-1].tolist())
        found = self._align(field, seen, marks, digits)
        number = Number(digits, frozenset(k for k, odds in self._odds(found).items() if odds > 0))
        left_out = {k for k, score in found.marks.items() if score > _SEEN} - number.slots
        typed = typed or number
        aligned = found if typed.digits == digits else self._align(field, seen, marks, typed.digits)
        # A wrong digit would be squeezed in wherever it fits best, and shift the others.
        contradicted = aligned.log_chance < found.log_chance - _CONTRADICTED
        placed = found if contradicted and len(typed.digits) == len(digits) else aligned
        return Reading(
            number,
            spell(number, self.spelling),
            self._log_chance(found, number),
            frozenset(left_out),
            any(
                found.marks[slot] > self.odd_from[slot]
                for slot in found.marks.keys() - number.slots
            ),
            self._log_chance(aligned, typed),
            lengths[len(typed.digits)],
            aligned.chances,
            *cut_out(field.ink, placed.line, placed.at),
        )

    def _look(self, field: Field) -> tuple[Windows, np.ndarray]:
        """Return the windows' scores for digits and for marks, as means over the views."""
        X = [[windows(field.ink, _moved(line, view)) for line in field.lines] for view in _VIEWS]
        digits, start = (
            np.mean([forward(layers, np.vstack(one))[-1] for one in X], axis=0)
            for layers in (self.layers, starting_network())
        )
        return Windows(digits, _line_of(X[0]), field.votes), start[:, MARKS]

    def _align(
        self, field: Field, seen: Windows, marks: np.ndarray, digits: tuple[int, ...]
    ) -> Alignment:
        paths = sum_paths(seen, self.numbers.only(digits))
        log_chance = paths.log_weight - sum_paths(seen, self.numbers).log_weight
        if not digits or log_chance == -np.inf:
            return Alignment(field.lines[0], _NONE, log_chance, _NONE, {})
        line = np.bincount(seen.line, paths.windows[0]).argmax()
        at = np.sort(paths.windows[:, seen.line == line].argmax(axis=1))
        shown = sum_paths(seen, self.numbers.of_length(len(digits))).digits[::-1]
        point, minus = marks[seen.line == line].T
        lead = slice(max(at[0] - 2 * DIGIT // STEP, 0), at[0] + 1)
        scores = dict(enumerate(_point_scores(point, at)[::-1], 1))
        scores |= {LEADING_POINT: point[lead].max(), MINUS: minus[lead].max()}
        return Alignment(field.lines[line], at, log_chance, shown[range(len(at)), digits], scores)

    def _odds(self, aligned: Alignment) -> dict[int, float]:
        return {slot: self.marks[slot] @ [score, 1] for slot, score in aligned.marks.items()}

    def _log_chance(self, aligned: Alignment, number: Number) -> float:
        odds = [odds if k in number.slots else -odds for k, odds in self._odds(aligned).items()]
        return aligned.log_chance + log_expit(odds).sum()


def read_fields(
    reader: Reader, fields: Sequence[Field], typed: Sequence[Number | None]
) -> list[Reading]:
    """Read some fields."""
    return list(map(reader.read, fields, typed))


def fit_reader(fields: Sequence[Field], values: Sequence[str], seed: int) -> Reader:
    """Learn from fields whose values have digits. Nobody says where the digits are."""
    rng, typed = np.random.default_rng(seed), [parse(value) or Number(()) for value in values]
    numbers = _usual_numbers(typed)
    layers = _train(fields, [number.digits for number in typed], numbers, rng)
    reader = Reader(layers, numbers, np.empty(0), np.empty(0), usual_marks(values))
    found: list[list[tuple[float, bool]]] = [[] for _ in range(MINUS + 1)]
    for row in rng.permutation(len(fields))[:_MARKS_FROM]:
        seen, marks = reader._look(fields[row])
        for slot, score in reader._align(fields[row], seen, marks, typed[row].digits).marks.items():
            found[slot].append((score, slot in typed[row].slots))
    marks = np.array([_fit_slot(*np.reshape(slot, (-1, 2)).T) for slot in found])
    return replace(reader, marks=marks[:, :2], odd_from=marks[:, 2])


def _train(
    fields: Sequence[Field],
    values: Sequence[tuple[int, ...]],
    numbers: Numbers,
    rng: np.random.Generator,
) -> Layers:
    """Raise the chance of each typed value, by steps from the starting network."""
    *hidden, last = starting_network()
    learner, longest = Learner([*hidden, last[:, DIGITS]]), max(map(len, values)) + 2
    numbers = Numbers(numbers.digits[:longest], numbers.lengths[: longest + 1])  # to save time

    def attempt(rows: np.ndarray) -> tuple[list[np.ndarray], list[float], list[np.ndarray]]:
        """Return the network's outputs for some fields, and each one's loss and its gradient."""
        X = [
            [windows(fields[row].ink, _moved(line, move)) for line in fields[row].lines]
            for row, move in zip(rows, rng.normal(0, _JITTER, (len(rows), 5)), strict=True)
        ]
        outputs = forward(learner.layers, np.vstack([some for own in X for some in own]))
        lines = list(map(_line_of, X))
        by_field = np.split(outputs[-1], np.cumsum(list(map(len, lines)))[:-1])
        losses, errors = [], []
        for row, scores, line in zip(rows, by_field, lines, strict=True):
            seen = Windows(scores, line, fields[row].votes)
            every, typed = sum_paths(seen, numbers), sum_paths(seen, numbers.only(values[row]))
            losses.append(every.log_weight - typed.log_weight)
            errors.append(every.shown - typed.shown)
        return outputs, losses, errors

    probe = rng.permutation(len(fields))[: 4 * _BATCH]
    strangeness = np.median(np.divide(attempt(probe)[1], [len(values[row]) for row in probe]))
    visits = max(_PASSES * len(fields), _VISITS_A_NAT * min(strangeness, 5))
    steps = int(min(visits, _MOST_VISITS)) // _BATCH
    passes = [rng.permutation(len(fields)) for _ in range(steps * _BATCH // len(fields) + 1)]
    for step, rows in enumerate(np.resize(passes, (steps, _BATCH))):
        outputs, losses, errors = attempt(rows)
        plausible = np.less(losses, np.median(losses) + _IMPLAUSIBLE)
        error = np.vstack([one * kept for one, kept in zip(errors, plausible, strict=True)])
        learner.step(outputs, error, _RATE * (1 - step / steps))
    return learner.layers


def _usual_numbers(typed: Sequence[Number]) -> Numbers:
    """Weigh digits and lengths by how often they are typed. A temperature seldom starts with 9."""
    digits, lengths = np.full((MOST_DIGITS + 1, 10), 3.0), np.zeros(MOST_DIGITS + 2)
    for number in typed:
        digits[range(len(number.digits)), number.digits[::-1]] += 1
        lengths[len(number.digits)] += 1
    digits, lengths = digits / digits.mean(axis=1, keepdims=True), lengths / lengths.mean()
    return Numbers(*((1 - _UNUSUAL) * share + _UNUSUAL for share in (digits, lengths)))


def _fit_slot(scores: np.ndarray, typed: np.ndarray) -> tuple[float, float, float]:
    """Fit whether a mark is typed to its score. Without evidence, it is typed as it is written."""

    def loss(line: np.ndarray) -> float:
        prior = ((line - [1, 0]) / [0.5, 4]) ** 2 / 2
        return prior.sum() - log_expit((2 * typed - 1) * (line[0] * scores + line[1])).sum()

    slope, offset = minimize(loss, [1, 0]).x
    return slope, offset, _odd_from(scores[typed == 0], len(scores))


def _point_scores(by_window: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return the score for a point in each gap between digits. Writers leave room for one."""
    if len(at) < 2:
        return np.empty(0)
    seen, gaps = [by_window[a : b + 1].max() for a, b in pairwise(at)], np.diff(at)
    return seen + _ROOM * np.clip(gaps - np.median(gaps), -_MOST_ROOM, _MOST_ROOM)


def _odd_from(untyped: np.ndarray, fields: int) -> float:
    """Return the score from which a mark stands out among the slots in which none was typed.

    On clean paper even a faint one does. Where typists leave marks out by habit, none does.
    """
    if np.sum(untyped > _SEEN) >= _HABIT * fields + 1:
        return np.inf
    return float(np.quantile(np.r_[untyped, _FAINTEST], 1 - _FALSE_MARKS).clip(_FAINTEST, _SEEN))


def _moved(line: Line, by: Iterable[float]) -> Line:
    down, taller, wider, slant, slope = by
    return Line(
        line.middle + down * line.height,
        line.height * np.exp(taller),
        line.width * np.exp(wider),
        line.slant + slant,
        line.slope + slope,
    )


def _line_of(by_line: Sequence[np.ndarray]) -> np.ndarray:
    return np.repeat(range(len(by_line)), list(map(len, by_line)))
