"""Teaching readers a collection, from its typed values and from their own surest readings.

There is a reader for each fold, which never learns from that fold's fields. So each field is read
by one that has seen neither its value nor an earlier reading of it, and an error does not come
back looking sure. The reader of new fields is their mean.
"""

import json
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from .._parallel import Runner
from ._lines import Field, prepare
from ._marks import SEEN, Habits, fit_habits
from ._reader import Alignment, Reader, mean_reader
from ._values import BLANK, digits_of, marks_of, parse, spell
from ._windows import cut_out

FOLDS = 5
_PASSES = 8  # over the typed values
_SHARES = (0.4, 0.6)  # of the other fields, surest first, in one lesson after another
_LATER_PASSES = 4  # more of them, or of lessons, only make the readers surer of their errors
_FRESH_PASSES = 6  # over new answers; as many visits again go to the rest, lest it be forgotten
_FEWEST = 40  # fields without a value, from which their own readings are worth learning
_HOPELESS, _EASY = 0.3, 0.7  # the mean chance of the readings; between them, see `_is_strange`
_VARIETY, _TO_TELL = 7, 30  # different digits, in effect; digits among which they are counted
_CONTRADICTED = 5.0  # nats by which a value is less likely than the reading
_MOST_EXAMPLES = 1000  # from which habits are learnt
_TASK = 64  # fields

Found = tuple[Alignment, Alignment]
"""Of a field's likeliest digits, and of its typed ones."""


@dataclass(frozen=True)
class Course:
    """Some fields, and how far their readers have come."""

    pictures: Sequence[np.ndarray]
    folds: np.ndarray
    """From 0, and −1 for a field that nobody may learn from."""
    seed: int
    readers: list[Reader]
    values: np.ndarray
    """As the readers last knew them; "" where there was none."""
    readings: pd.DataFrame
    """See `spell_out`."""
    is_strange: bool = False
    """Whether the writing was beyond the readers, once they had learnt the first values."""
    # What follows is not stored, and comes back with the next lesson.
    fields: Sequence[Field] = ()
    found: Sequence[Found] = ()
    habits: Habits | None = None

    @classmethod
    def begin(
        cls, fields: list[Field], folds: np.ndarray, values: np.ndarray, seed: int, runner: Runner
    ) -> "Course":
        """Start from the ready reader, learn any values, and go on with the other fields."""
        pictures, readers = [field.picture for field in fields], [Reader.ready()] * FOLDS
        course = cls(pictures, folds, seed, readers, values, pd.DataFrame(), fields=fields)
        course = course._lesson(values, 0, np.full(len(fields), _PASSES), runner)
        course = replace(course, is_strange=_is_strange(course.readings))
        if not course.is_strange and np.sum(values[folds >= 0] == "") >= _FEWEST:
            for share in _SHARES:
                course = course._lesson(values, share, np.full(len(fields), _LATER_PASSES), runner)
        return course

    def told(self, values: np.ndarray, runner: Runner) -> "Course":
        """Go on from here with some more values, at a cost that grows with their number."""
        fresh = values != self.values
        passes = np.where(fresh, _FRESH_PASSES, min(_FRESH_PASSES * fresh.mean(), _LATER_PASSES))
        course = self if self.fields else replace(self, fields=prepare(self.pictures, runner))
        share = _SHARES[-1] * (not (self.is_strange and _is_strange(self.readings)))
        return course._lesson(values, share, passes, runner)

    def digits(self, row: int) -> tuple[Alignment, list[np.ndarray], np.ndarray]:
        """Return where a field's value or else its reading lies, and its pictures and boxes."""
        best, typed = self.found[row]
        # A wrong digit would be squeezed in wherever it fits best, and shift the others.
        is_wrong = typed.log_chance < best.log_chance - _CONTRADICTED
        placed = best if is_wrong and len(typed.digits) == len(best.digits) else typed
        assert placed.line is not None
        return typed, *cut_out(self.fields[row].ink, placed.line, placed.at)

    def arrays(self) -> dict[str, Any]:
        """Return it for storage, without its pictures."""
        readings = {name: column.tolist() for name, column in self.readings.items()}
        rest = [
            self.folds.tolist(),
            int(self.seed),
            self.values.tolist(),
            readings,
            self.is_strange,
        ]
        readers = (reader.arrays(f"course.{fold}") for fold, reader in enumerate(self.readers))
        return dict(ChainMap(*readers), course=np.frombuffer(json.dumps(rest).encode(), np.uint8))

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], pictures: Sequence[np.ndarray]) -> "Course":
        """Undo `arrays`."""
        folds, seed, values, readings, is_strange = json.loads(arrays["course"].tobytes())
        readers = [Reader.restore(f"course.{fold}", arrays) for fold in range(FOLDS)]
        known = np.array(values), pd.DataFrame(readings), is_strange
        return cls(pictures, np.array(folds), seed, readers, *known)

    def _lesson(
        self, values: np.ndarray, share: float, passes: np.ndarray, runner: Runner
    ) -> "Course":
        """Train on the values, and on the surest share of the other readings; then read again."""
        fields, folds, is_first = self.fields, self.folds, self.readings.empty
        usable = (folds >= 0) & [bool(field.lines) for field in fields]
        texts = values.astype(object)
        if share:
            others = self.readings[usable & (values == "")]
            surest = others.digit_chance.nlargest(round(share * len(others))).index
            texts[surest] = others.reading[surest]
        digits = list(map(digits_of, texts))
        rows = np.flatnonzero(usable & list(map(bool, digits)))
        learnt = [rows[folds[rows] != fold] for fold in [*range(FOLDS), -1]]
        how = is_first, [self.seed, len(rows)]
        tasks = (
            (reader, [fields[k] for k in own], [digits[k] for k in own], passes[own], *how)
            for reader, own in zip(self.readers, learnt[:-1], strict=True)
        )
        readers = runner.map("Readers", Reader.learn, tasks, FOLDS)
        everyone = [*readers, mean_reader(readers)]
        found = find([everyone[fold] for fold in folds], fields, values, runner)

        def habits_of(own: np.ndarray) -> Habits:
            examples = [(found[k][1].ink, texts[k], values[k] != "") for k in own]
            typed = [(ink, text) for ink, text, is_typed in examples if is_typed]
            guessed = [(ink, text) for ink, text, is_typed in examples if not is_typed]
            return fit_habits(typed[:_MOST_EXAMPLES], guessed[:_MOST_EXAMPLES])

        habits = list(map(habits_of, learnt))
        readings = spell_out(found, values, [habits[fold] for fold in folds])
        return replace(
            self, readers=readers, values=values, readings=readings, found=found, habits=habits[-1]
        )


def find(
    readers: Sequence[Reader], fields: Sequence[Field], values: np.ndarray, runner: Runner
) -> list[Found]:
    """Find the digits of many fields, each by its own reader."""
    typed = [number and number.digits for number in map(parse, values)]
    parts = [slice(start, start + _TASK) for start in range(0, len(fields), _TASK)]
    tasks = ((readers[part], fields[part], typed[part]) for part in parts)
    return [one for some in runner.map("Readings", _find, tasks, len(parts)) for one in some]


def _find(readers: Sequence[Reader], fields: Sequence[Field], typed: list) -> list[Found]:
    return list(map(Reader.read, readers, fields, typed))


def spell_out(found: Sequence[Found], values: np.ndarray, habits: Sequence[Habits]) -> pd.DataFrame:
    """Add the marks to each field's digits. Return its reading, with the evidence for it."""
    rows = []
    for (best, typed), value, own in zip(found, values, habits, strict=True):
        marks = {slot: mark.text for slot, mark in own.read(best.ink).items()}
        typed_marks = marks_of(value) if digits_of(value) else {}
        odd = own.oddness(best.ink)
        rows.append(
            {
                "reading": spell(best.digits, marks) or BLANK,
                "digit_chance": np.exp(best.log_chance),
                "log_chance": best.log_chance + own.log_chance(best.ink, marks),
                "log_typed": typed.log_chance + own.log_chance(typed.ink, typed_marks),
                "unexplained": (odd > own.odd_from).any(),
                "plainly": odd.max() > SEEN,
                "aligned": typed.is_placed,
                "doubtful": typed.chances.argmin() + 1 if len(typed.chances) else 0,
            }
        )
    return pd.DataFrame(rows)


def ease(readings: pd.DataFrame) -> float:
    """Return how sure a reader is of the digits in some fields, on average; NaN if none has any."""
    return float(readings.digit_chance[readings.reading != BLANK].mean())


def _is_strange(readings: pd.DataFrame) -> bool:
    """Tell another script from a hard hand: of a script, only a few lookalikes are read surely."""
    if not (sure := ease(readings)) < _EASY:
        return False
    surest = readings.reading[readings.digit_chance >= readings.digit_chance.quantile(0.75)]
    counts = np.bincount([digit for one in surest for digit in digits_of(one)], minlength=10)
    is_narrow = counts.sum() >= _TO_TELL and entr(counts / counts.sum()).sum() < np.log(_VARIETY)
    return bool(sure < _HOPELESS or is_narrow)
