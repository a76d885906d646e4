"""What reads new fields, and how a run stores it."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._parallel import running
from ..datasets import Digits
from ._course import Course, ease, find, spell_out
from ._lines import prepare
from ._marks import Habits, Mark
from ._reader import Reader, mean_reader
from ._values import BLANK
from ._verdicts import judge, weigh

_FAMILIAR = 0.85  # of its `ease` with its own fields, under which a batch is unlike them
_LUCK = 0.4  # by which one field's chance may fall short anyway; a batch's mean varies less
_FEWEST = 10  # fields, from which that can be told


@dataclass(frozen=True)
class FieldModel:
    """All that a run adds in order to read new fields."""

    reader: Reader
    habits: Habits
    calibration: np.ndarray
    ease: float

    @classmethod
    def of(cls, course: Course, calibration: np.ndarray) -> "FieldModel":
        """Sum up what the folds' readers have learnt."""
        assert course.habits is not None
        return cls(mean_reader(course.readers), course.habits, calibration, ease(course.readings))

    def predict(self, source: Digits) -> pd.DataFrame:
        """Return a row for each field."""
        count, values = len(source), np.full(len(source), "")
        with running(-1, None, False) as runner:
            found = find([self.reader] * count, prepare(source.images, runner), values, runner)
        readings = spell_out(found, values, [self.habits] * count)
        written = np.sum(readings.reading != BLANK)
        least = _FAMILIAR * self.ease - _LUCK / written**0.5 if written >= _FEWEST else 0
        return predictions(source, readings, self.calibration, bool(ease(readings) < least))

    def arrays(self) -> dict[str, Any]:
        """Return it for storage."""
        rest = {"habits": self.habits, "ease": self.ease, "points_by": self.reader.points_by}
        rest["calibration"] = self.calibration.tolist()
        return self.reader.arrays("model.fields") | {"field_model": json.dumps(rest)}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> "FieldModel":
        """Undo `arrays`."""
        rest = json.loads(arrays["field_model"].item())
        reader = Reader.restore("model.fields", arrays)._replace(points_by=rest["points_by"])
        marks, slopes, odd_from = rest["habits"]
        habits = Habits([[Mark(*mark) for mark in slot] for slot in marks], slopes, odd_from)
        return cls(reader, habits, np.array(rest["calibration"]), rest["ease"])


def predictions(
    source: Digits, readings: pd.DataFrame, calibration: np.ndarray, is_strange: bool
) -> pd.DataFrame:
    """Judge the readings of fields that have no values."""
    if is_strange:
        warnings.warn(
            "these fields are unlike those that the reader knows, so none is clear; "
            "`digitfuzz review --fields` can teach it",
            stacklevel=2,
        )
    none, damaged = np.full(len(source), ""), np.isin(source.ids, list(source.unreadable))
    chances = weigh(readings, none, none, calibration)
    table = judge(readings, none, none != "", chances, is_strange)
    table = table.assign(id=source.ids, predicted=table.reading.replace(BLANK, ""))
    table["p_misread"] = table.p_misread.where(table.verdict != "unreadable")
    table["cause"] = table.cause.mask(damaged)  # a file that could not be read is not blank
    return table[["id", "predicted", "verdict", "p_misread", "doubtful", "cause"]]
