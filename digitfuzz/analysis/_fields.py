"""The way in for numbers of several digits: locate their digits, and hand those to the pipeline."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._copies import find_copied_fields
from .._fields import (
    DOUBT,
    MOST_DIGITS,
    NOT_ALIGNED,
    Field,
    FieldModel,
    Number,
    Reader,
    Reading,
    calibrate,
    fit_reader,
    judge_values,
    locate,
    parse,
    prepare,
    read_fields,
)
from .._parallel import Runner
from .._statistics import BandRequest, Count, Folds, assign_folds
from ..datasets import (
    Digits,
    as_decisions,
    check_code,
    labels_of,
    list_classes,
    thumbnail,
    typed_values,
)
from ..preprocessing import CLIPPED, CROWDED, DEFAULT_RECIPE, WHOLE
from ._collection import FEWEST_DIGITS, Collection
from ._model import VERDICTS, text_column
from ._pipeline import Request, removed_pictures, run_pipeline
from ._result import Analysis
from ._spot_check import Answers, field_answers

FEWEST_FIELDS = 50  # with fewer, most classes have too few digits for spheres and folds
_FOLDS = 5
_TIMES_CONTRADICTED = 1.4  # in trials on digits, no more labels than this were wrong
_BAND = (0.01, 0.5)  # the least and the most of the digits that it holds
_PLACE = ["place", "left", "top", "right", "bottom"]


def run_fields(collection: Collection, request: Request, runner: Runner) -> Analysis:
    """Analyse fields by their typed values."""
    source, values = collection.digits, np.array(typed_values(collection.digits), object)
    typed, is_train = list(map(parse, values)), source.splits == "train"
    has_digits = np.array([bool(number and number.digits) for number in typed], bool)
    _check(source, typed, np.sum(is_train & has_digits), request)

    # Each field is read, and its value aligned, by a reader that has not learnt from it.
    fields = prepare(source.images, runner)
    folds = _deal(source, fields, request.seed, runner)
    learnt = is_train & has_digits & [bool(field.lines) for field in fields]
    _check_count(source, learnt.sum())
    reader, readings = _read(fields, values, learnt, folds, request.seed, runner)
    model = FieldModel(
        reader, calibrate(readings[learnt].tolist(), list(map(parse, values[learnt])))
    )

    # The digits then take part like any others, in the folds of their fields.
    digits, places = locate(source, readings.tolist(), typed)
    _check_count(source, places.row[digits.splits == "train"].nunique(), "could be aligned")
    kept = _of_common_classes(digits, folds.of[places.row])
    digits, rows = digits.subset(kept), places.row[kept].to_numpy()
    reviewed = pd.Index(source.ids).isin(collection.decisions["id"])
    confirmed = as_decisions(pd.DataFrame({"id": digits.ids[reviewed[rows]], "correction": "keep"}))
    located = Collection(digits, digits, confirmed, None, replace(folds, of=folds.of[rows]))
    if request.features == "auto":  # these pictures are already upright, centred and of one size
        request = replace(request, features=WHOLE)
    if request.band == BandRequest(None, None, None):
        # The reader vouches for each digit too, so the band need hold no more than it doubts.
        review = np.mean(places.chance < 1 - DOUBT).clip(*_BAND)
        request = replace(request, band=BandRequest(round(float(review), 3), None, None))
    result = run_pipeline(located, request, runner)

    places["verdict"] = result.samples.verdict.set_axis(places.index[kept])
    table = pd.DataFrame({"id": source.ids, "split": source.splits, "value": values.astype(str)})
    answers = field_answers(collection.decisions)
    judged = judge_values(
        model, source, readings.tolist(), typed, places, reviewed, answers.revised
    )
    table = table.join(judged)
    table["check"] = list(map(check_code, source.images))
    if source.writers is not None:
        table["writer"] = text_column(source.writers)
    boxes = places.loc[kept, _PLACE].reset_index(drop=True)
    summary = {
        "corrections": collection.corrected,
        **_wrong_values(table[table.margin.notna() & ~reviewed], readings, answers),
        "fields": {split: _summary(table, readings, split) for split in ("train", "test")},
    }
    # Cutting a digit out of its field clips it and leaves its neighbours' ends, as in training.
    usual = tuple(sorted({*result._model.usual_causes, CLIPPED, CROWDED}))
    return replace(
        result,
        samples=result.samples.assign(field=source.ids[rows]).join(boxes),
        summary=result.summary | summary,
        decisions=collection.decisions,
        fields=table,
        _model=replace(result._model, fields=model, usual_causes=usual),
        _removed=removed_pictures(collection, DEFAULT_RECIPE, runner.jobs),
        _field_pictures=[field.picture for field in fields],
    )


def _check(source: Digits, typed: Sequence[Number | None], count: int, request: Request) -> None:
    if source.labels is None:
        raise InputError(
            f"{source.source}: the fields have no values; give a table with the columns path and "
            "value, or --pattern such as '{value}_*'. To read new fields, use predict"
        )
    is_name = isinstance(request.features, str) and not Path(request.features).suffix
    if not (is_name or hasattr(request.features, "fit")) or request.predictions is not None:
        raise InputError("predictions and arrays of features are by digit, and not for fields")
    for id, number in zip(source.ids.tolist(), typed, strict=True):
        if number and len(number.digits) > MOST_DIGITS:
            raise InputError(
                f"{source.source}: the value of {id!r} has {len(number.digits):,} digits, and a "
                f"field may have at most {MOST_DIGITS}"
            )
    _check_count(source, count, "have a number as their value")


def _check_count(source: Digits, count: int, what: str = "can be read") -> None:
    if count < FEWEST_FIELDS:
        raise InputError(
            f"{source.source}: {count:,} training fields {what}, and at least {FEWEST_FIELDS} "
            "are needed"
        )


def _deal(source: Digits, fields: Sequence[Field], seed: int, runner: Runner) -> Folds:
    """Deal fields into folds, whatever their values. Test fields come after the last fold."""
    count = np.sum(source.splits == "train")
    with runner.step("Copies"):
        copies = find_copied_fields([thumbnail(one.picture) for one in fields[:count]], runner.jobs)
    writers = np.full(count, "") if source.writers is None else source.writers[:count]
    folds = assign_folds(np.zeros(count, int), copies, writers, seed)
    of = folds.of % _FOLDS
    return replace(folds, of=np.r_[of, np.full(len(fields) - count, of.max() + 1)])


def _read(
    fields: Sequence[Field],
    values: np.ndarray,
    learnt: np.ndarray,
    folds: Folds,
    seed: int,
    runner: Runner,
) -> tuple[Reader, np.ndarray]:
    """Return the final reader, which reads the test fields, and every field's reading."""
    count = folds.of[learnt].max() + 2
    held = [np.flatnonzero(np.minimum(folds.of, count - 1) == fold) for fold in range(count)]
    tasks = (
        (fields, values, learnt & (folds.of != fold), held[fold], seed) for fold in range(count)
    )
    readers, by_fold = zip(*runner.map("Readers", _fit_and_read, tasks, count), strict=True)
    readings = np.empty(len(fields), object)
    readings[np.concatenate(held)] = [reading for some in by_fold for reading in some]
    return readers[-1], readings


def _fit_and_read(
    fields: Sequence[Field], values: np.ndarray, learnt: np.ndarray, held: np.ndarray, seed: int
) -> tuple[Reader, list[Reading]]:
    reader = fit_reader(
        [fields[row] for row in np.flatnonzero(learnt).tolist()], list(values[learnt]), seed
    )
    return reader, read_fields(
        reader, [fields[row] for row in held], list(map(parse, values[held]))
    )


def _of_common_classes(digits: Digits, folds: np.ndarray) -> np.ndarray:
    """Return the digits of the classes that every fold can learn. A month seldom holds a 9."""
    train = pd.DataFrame({"label": digits.labels, "fold": folds})[digits.splits == "train"]
    classes = train.groupby("label").fold.agg(["size", "nunique"])
    common = classes.query(f"size >= {FEWEST_DIGITS} and nunique > 1").index
    if not (kept := np.isin(labels_of(digits), common)).all():
        rare = list_classes(labels_of(digits)[~kept].tolist())
        warnings.warn(
            f"the values hold too few of the digit {rare} "
            "to analyse it, so no field that has one is called clear",
            stacklevel=2,
        )
    return kept


def _wrong_values(unchecked: pd.DataFrame, readings: np.ndarray, answers: Answers) -> dict:
    """Count the wrong values that nobody has checked: by a spot check, or else as a range."""
    contradicted = sum(parse(v) != readings[row].number for row, v in unchecked.value.items())
    if len(answers):
        margins = unchecked.margin.to_numpy()
        count = answers.curves(margins).count(margins)
    else:
        count = Count.of(unchecked.p_wrong_label.to_numpy())
        high = max(count.high, round(_TIMES_CONTRADICTED * contradicted))
        count = replace(count, high=min(high, len(unchecked)))
    p_next = unchecked.nlargest(100, "suspicion").p_wrong_label.to_numpy()
    return {
        "wrong_labels": asdict(count),
        "contradicted": contradicted,
        "spot_check": answers.summary(p_next, count.estimate),
    }


def _summary(table: pd.DataFrame, readings: np.ndarray, split: str) -> dict[str, Any] | None:
    part = table[table.split == split]
    if part.empty:
        return None
    parsed = [(parse(value), readings[row]) for row, value in part.value.items()]
    pairs = [(number, reading) for number, reading in parsed if number and number.digits]
    errors = sum(number.digits != reading.number.digits for number, reading in pairs)
    return {
        "fields": len(part),
        "read": len(pairs),
        "errors": errors,
        "error": errors / max(len(pairs), 1),
        "exact_errors": sum(number != reading.number for number, reading in pairs),
        "untyped_marks": sum(bool(reading.left_out - number.slots) for number, reading in pairs),
        "not_aligned": int(np.sum(part.cause == NOT_ALIGNED)),
        "verdicts": {verdict: int(np.sum(part.verdict == verdict)) for verdict in VERDICTS},
    }
