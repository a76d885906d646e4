"""From readings to chances and verdicts, for typed values and for new fields.

A reading differs from its value either because the reader erred or because the typist did. The
reader errs less the surer it is, whereas the typist is taken to slip at one rate everywhere. So
the two can be fitted together, from which readings agree.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from .._parallel import running
from ..datasets import Digits
from ..preprocessing import BLANK
from ._lines import prepare
from ._reader import Reader, Reading, read_fields
from ._values import NOT_A_NUMBER, NOT_ALIGNED, ODD_MARK, Number, slip

# The chance of a misreading from which a field is not clear. Most clear fields lie far below it,
# and the classifier must agree too.
DOUBT = 0.15
_ALIGNED = 0.02  # the least chance that a field has as many digits as its value
_ONE_SLIP = 1e-2  # that a wrong value is just what was misread: a number has some 100 slips
_NATS = 8.0  # of evidence in a unit of margin, which puts fields on the scale of digits' margins
# Before any evidence: the reader's own chances hold, and one value in fifty is wrong.
_PRIOR, _PRIOR_SPREAD = np.array([1, 0, -4]), np.array([0.3, 1, 1.5])
_MOST_DISPUTED = 1 / 3  # of the values; a reader that disputes more is often sure and wrong
_TASK = 64  # fields


@dataclass(frozen=True)
class FieldModel:
    """All that a run adds in order to read new fields."""

    reader: Reader
    calibration: np.ndarray
    """The slope and offset that correct the reader's log-odds; the log-odds of a wrong value."""

    def log_odds(self, readings: Sequence[Reading]) -> np.ndarray:
        """Return the log-odds that each reading is right."""
        return self.calibration[0] * _log_odds(readings) + self.calibration[1]

    def predict(self, source: Digits, classify: Callable[[Digits], pd.DataFrame]) -> pd.DataFrame:
        """Return a row for each field. `classify` gives a verdict on each of their digits."""
        with running(-1, None, False) as runner:
            fields = prepare(source.images, runner)
            parts = [fields[start : start + _TASK] for start in range(0, len(fields), _TASK)]
            tasks = ((self.reader, part, [None] * len(part)) for part in parts)
            readings = [
                one for part in runner.map("", read_fields, tasks, len(parts)) for one in part
            ]
        digits, places = locate(source, readings, [reading.number for reading in readings])
        judged = classify(digits)
        agrees = (judged.predicted == digits.labels).fillna(False) | (judged.verdict != "clear")
        worst = _worst(
            places.assign(verdict=judged.verdict.where(agrees, "ambiguous")), len(source)
        )
        p_misread = expit(-self.log_odds(readings))
        causes = [_cause(reading, reading.number) for reading in readings]
        table = pd.DataFrame({"id": source.ids, "predicted": [one.text for one in readings]})
        table["verdict"] = _verdicts(causes, worst.verdict, p_misread > DOUBT)
        table["p_misread"] = np.where(table.verdict == "unreadable", np.nan, p_misread.round(6))
        table["doubtful"] = worst.place.where(table.verdict != "clear")
        return table.assign(cause=_causes(source, causes))


def calibrate(readings: Sequence[Reading], typed: Sequence[Number | None]) -> np.ndarray:
    """Fit `FieldModel.calibration` to readings of fields that the reader did not learn from."""
    pairs = [
        (one, value) for one, value in zip(readings, typed, strict=True) if value and value.digits
    ]
    odds = _log_odds([one for one, _ in pairs])
    agrees = np.array([one.number == value for one, value in pairs])

    def loss(fit: np.ndarray) -> float:
        both_right = log_expit(fit[0] * odds + fit[1]) + log_expit(-fit[2])
        likelihood = np.where(agrees, both_right, np.log(1e-12 - np.expm1(both_right)))
        return np.sum(((fit - _PRIOR) / _PRIOR_SPREAD) ** 2) / 2 - likelihood.sum()

    return minimize(loss, _PRIOR, bounds=[(0.1, None), (None, None), (None, 0)]).x


def locate(
    source: Digits, readings: Sequence[Reading], numbers: Sequence[Number | None]
) -> tuple[Digits, pd.DataFrame]:
    """Return the digits of the aligned fields, and each one's field, place and box."""
    pictures, found = [], []
    for row, (reading, number) in enumerate(zip(readings, numbers, strict=True)):
        if number and _cause(reading, number) in ("", ODD_MARK):
            pictures += reading.pictures
            located = zip(number.digits, reading.chances, reading.boxes.round(4), strict=True)
            found += [(row, k, digit, p, *box) for k, (digit, p, box) in enumerate(located, 1)]
    columns = ["row", "place", "label", "chance", "left", "top", "right", "bottom"]
    places = pd.DataFrame(found, columns=columns).astype({"row": int, "place": int, "label": int})
    rows = places.row.to_numpy()
    digits = Digits(
        np.array(pictures),
        places.label.to_numpy(),
        np.array([f"{id}#{k}" for id, k in zip(source.ids[rows], places.place, strict=True)], str),
        source.splits[rows],
        source=source.source,
        notes=source.notes,
        skipped=source.skipped,
        notices=source.notices,
        writers=None if source.writers is None else source.writers[rows],
    )
    return digits, places


def judge_values(
    model: FieldModel,
    source: Digits,
    readings: Sequence[Reading],
    typed: Sequence[Number | None],
    digits: pd.DataFrame,
    reviewed: np.ndarray,
    revise: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> pd.DataFrame:
    """Return a row for each field.

    `digits` is what `locate` gave, with each digit's verdict. `revise` adds what a spot check has
    shown to the chances of a wrong value, given their margins.
    """
    pairs, right = list(zip(readings, typed, strict=True)), model.log_odds(readings)
    agrees = np.array([reading.number == value for reading, value in pairs])
    slips = [slip(value or Number(()), reading.number) for reading, value in pairs]
    # The evidence for a value: its chance if it was typed rightly, over its chance if not.
    log_typed = np.array([reading.log_typed for reading in readings]).clip(-100)
    log_others = log_expit(-_log_odds(readings))
    share = model.calibration[0] * np.minimum(log_typed - log_others, 0)
    mistyped = np.log([one.chance for one in slips])
    evidence = np.where(agrees, right - np.log(_ONE_SLIP), share - right - mistyped)
    margins = np.clip(evidence / _NATS, -3, 3)
    p_wrong = expit(model.calibration[2] - evidence)
    if np.mean(~agrees[[bool(value and value.digits) for value in typed]]) > _MOST_DISPUTED:
        p_wrong /= 2  # which keeps their order, and accuses none
    p_wrong = revise(p_wrong, margins) * ~reviewed
    causes, worst = [_cause(*pair) for pair in pairs], _worst(digits, len(source))
    table = pd.DataFrame({"reading": [reading.text for reading in readings]})
    verdicts = _verdicts(causes, worst.verdict, ~agrees | (expit(-right) > DOUBT))
    judged = verdicts != "unreadable"
    table["verdict"] = np.select(
        [~judged, reviewed, p_wrong > 0.5], [verdicts, "clear", "mislabelled"], verdicts
    )
    # Flatter than the chance, so that the surest cases keep their order when rounded.
    table["suspicion"] = np.where(judged, expit(logit(p_wrong) / 4), ~agrees & ~reviewed).round(6)
    facts = table.assign(
        agrees=agrees,
        slip=[one.words for one in slips],
        cause=causes,
        reviewed=reviewed,
        place=worst.place,
    )
    table["reason"] = [
        source.unreadable.get(id) or _reason(field)
        for id, field in zip(source.ids, facts.itertuples(), strict=True)
    ]
    chances = {"p_wrong_label": p_wrong, "p_misread": expit(-right), "margin": margins}
    table[list(chances)] = pd.DataFrame(chances).round(6)[judged]
    table["doubtful"] = worst.place.where(table.verdict != "clear")
    return table.assign(cause=_causes(source, causes))


def _log_odds(readings: Sequence[Reading]) -> np.ndarray:
    log_chance = np.clip([reading.log_chance for reading in readings], -100, -1e-9)
    return log_chance - np.log(-np.expm1(log_chance))


def _cause(reading: Reading, value: Number | None) -> str:
    if not reading.number.digits:
        return BLANK
    if value is None:
        return NOT_A_NUMBER
    if reading.length_chance < _ALIGNED or not reading.pictures:
        return NOT_ALIGNED
    return ODD_MARK if reading.odd_mark else ""


def _causes(source: Digits, causes: list[str]) -> pd.Series:
    """A file that could not be read is not blank."""
    column = pd.Series(causes, dtype=str)
    return column.where((column != "") & ~np.isin(source.ids, list(source.unreadable)))


def _worst(digits: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return, for each field, its digits' gravest verdict and the place of the most doubtful."""
    doubt = 1 - digits.chance + DOUBT * (digits.verdict != "clear")
    by_field = digits.assign(doubt=doubt).sort_values("doubt", kind="stable").groupby("row")
    grade = digits.verdict.map({"clear": 0, "outlier": 2}).fillna(1).groupby(digits.row).max()
    verdict = grade.reindex(range(count)).map({0: "clear", 2: "outlier"}).fillna("ambiguous")
    return pd.DataFrame({"verdict": verdict, "place": by_field.place.last().astype("Int64")})


def _verdicts(causes: list[str], of_digits: pd.Series, doubtful: np.ndarray) -> np.ndarray:
    tests = [np.isin(causes, [BLANK, NOT_A_NUMBER]), of_digits != "clear"]
    tests.append(doubtful | (np.array(causes) != ""))
    return np.select(tests, ["unreadable", of_digits, "ambiguous"], "clear")


def _reason(field: Any) -> str:
    if field.cause == BLANK:
        return (
            "blank, as typed" if field.agrees else "blank: a value is typed, but no digit is seen"
        )
    if field.cause == NOT_A_NUMBER:
        return f"the value is not a number, so it is not learnt from; read as {field.reading}"
    if field.reviewed:
        return "confirmed in review"
    if not field.agrees:
        text = f"read as {field.reading}" + f": {field.slip}" * bool(field.slip)
        text += ", though the reader may be what is wrong" * (field.verdict != "mislabelled")
        return text + "; the value could not be aligned" * (field.cause == NOT_ALIGNED)
    if field.cause == ODD_MARK:
        return "read as typed, but a point or a sign may be written that is not typed"
    if field.verdict == "outlier":
        return "read as typed, but a digit is unlike any style of its class"
    return (
        f"clearly {field.reading}" if field.verdict == "clear" else "read as typed, but not surely"
    )
