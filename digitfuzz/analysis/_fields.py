"""The kind of case that is a number of several digits, with a typed value or without."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from .._belief import Count
from .._checks import InputError
from .._copies import find_copied_fields
from .._fields import (
    DOUBT,
    FOLDS,
    NOT_ALIGNED,
    Course,
    Field,
    FieldModel,
    calibrate,
    check_length,
    digits_of,
    judge,
    parse,
    predictions,
    prepare,
    spelt_value,
    weigh,
)
from .._parallel import Runner, running
from .._statistics import BandRequest, Folds, assign_folds
from ..datasets import (
    DROP,
    Digits,
    Layout,
    as_decisions,
    check_code,
    thumbnail,
    typed_values,
    with_labels,
)
from ..preprocessing import DEFAULT_RECIPE, WHOLE
from ._cases import Arrays, Beliefs, Cases
from ._collection import FEWEST_DIGITS, Collection, Request
from ._digits import DigitCases
from ._model import VERDICTS, Model, text_column
from ._pipeline import taken_out
from ._run import Run
from ._samples import with_disputes
from ._summary import Finding, Rank

_BAND = (0.01, 0.5)  # the least and the most of the digits that it holds
_A_LESSON = 200  # fields for each new answer that a lesson waits for, since it reads them all again
_PLACE = ["place", "left", "top", "right", "bottom"]


@dataclass(frozen=True, eq=False, repr=False)
class FieldCases(Cases):
    """Fields, and the readers that have learnt them."""

    pictures: Sequence[np.ndarray]
    """Empty for a file that could not be read."""
    course: Course | None
    """None in a run of format 3."""
    model: FieldModel | None = None
    _latest: list[Course] = field(default_factory=list)
    """The course as far as a review has taken it, so that the next round can go on from there."""

    noun, label_name, reading_name, table_name = "field", "value", "reading", "fields"
    layout = Layout("fields", "fields.csv", "value", False)

    @staticmethod
    def spelling(source: Digits | None) -> Callable[[str], str]:
        """A value stays as it is typed."""
        return spelt_value

    @staticmethod
    def meaning(label: str) -> Hashable:
        """12,5 is 12.5."""
        return parse(label) or label

    @classmethod
    def examine(cls, collection: Collection, request: Request, runner: Runner) -> Self:
        """Teach the readers, and read each field."""
        return cls._examined(collection, request.seed, runner)[0]

    @classmethod
    def _examined(cls, collection: Collection, seed: int, runner: Runner) -> tuple[Self, Folds]:
        source = collection.source
        labels = np.array([""] * len(source) if source.labels is None else typed_values(source))
        for id, value in zip(source.ids.tolist(), labels.tolist(), strict=True):
            check_length(value, f"{source.source}: the value of {id!r}")
        fields = prepare(source.images, runner)
        checks, pictures = list(map(check_code, source.images)), [one.picture for one in fields]
        cases = cls(source.ids, labels, np.array(checks), pd.DataFrame(), pictures, None)
        answers, folds = cases.answers(collection.decisions), _deal(source, fields, seed, runner)
        values = np.where(answers == "", labels, answers)
        return replace(cases, course=Course.begin(fields, folds.of, values, seed, runner)), folds

    @classmethod
    def analyse(cls, collection: Collection, request: Request, runner: Runner) -> tuple[Run, Self]:
        """Read the fields. Their digits then take part like any others, in the same folds."""
        is_name = isinstance(request.features, str) and not Path(request.features).suffix
        if not (is_name or hasattr(request.features, "fit")) or request.predictions is not None:
            raise InputError("predictions and arrays of features are by digit, and not for fields")
        if collection.pair is not None:
            raise InputError("a pair of classes is for single digits, and not for fields")
        cases, folds = cls._examined(collection, request.seed, runner)
        collection = replace(collection, decisions=cases.accepted(collection.decisions))
        source, answers = collection.source, cases.answers(collection.decisions)
        values = np.where(answers == "", cases.labels, answers)
        course, calibration, chances = cases._weigh(answers)

        columns = {"id": source.ids, "split": source.splits, "value": text_column(values)}
        judged = judge(course.readings, values, answers != "", chances, course.is_strange)
        table = pd.DataFrame(columns).join(judged)
        table["reason"] = list(map(source.unreadable.get, table.id, table.reason))
        table.loc[table.id.isin(list(source.unreadable)), ["reading", "cause"]] = None
        table = table.assign(best=text_column(table.best.to_numpy(str)), check=cases.checks)
        if source.writers is not None:
            table["writer"] = text_column(source.writers)
        kept = answers != DROP
        rows = np.flatnonzero(kept & course.readings.aligned & (table.verdict != "unreadable"))
        run = _analyse_digits(source, course, rows, answers != "", folds, request, runner)

        summary: Any = run.summary | cases.summary(cases.believe(collection.decisions), collection)
        table = with_disputes(table[kept].reset_index(drop=True), summary["disputed"])
        summary |= {"kind": cls.noun, "labelled": bool((cases.labels != "").any())}
        summary["fields"] = {part: _score(table[table.split == part]) for part in ("train", "test")}
        model = FieldModel.of(course, calibration)
        run = replace(
            run,
            summary=summary,
            decisions=collection.decisions,
            removed=taken_out(collection, DEFAULT_RECIPE, runner.jobs),
            _model=replace(run._model, finder=model),
        )
        return run, replace(cases, table=table, course=course, model=model, _latest=[])

    @property
    def has_evidence(self) -> bool:
        """Whether `believe` can be called."""
        return self.course is not None

    def believe(self, decisions: pd.DataFrame) -> Beliefs:
        """Weigh the readings with some decisions, from which the readers first go on learning."""
        answers = self.answers(decisions)
        chances = self._weigh(answers)[2]
        doubt = chances.p_best_wrong[answers == ""].dropna()
        order = doubt.sort_values(ascending=False, kind="stable").index.to_numpy()
        return Beliefs(
            chances.best.to_numpy(str),
            chances.p_best_wrong.to_numpy(),
            chances.p_wrong_label.to_numpy(),
            Count.of(doubt.to_numpy()),
            Count.of(chances.p_wrong_label.dropna().to_numpy()),
            lambda n: order[:n],
        )

    def _weigh(self, answers: np.ndarray) -> tuple[Course, np.ndarray, pd.DataFrame]:
        """Return the course after some answers, its calibration, and each field's chances."""
        assert self.course is not None
        values, course = np.where(answers == "", self.labels, answers), self.course
        for latest in self._latest[:]:  # unless it has learnt an answer that was since taken back
            if not np.any((latest.values != values) & (latest.values != self.course.values)):
                course = latest
        # Typed values are judged by the readers that they have; only the others gain by more.
        is_due = np.sum(values != course.values) > len(values) // _A_LESSON
        if is_due and (values == "").any():
            with running(-1, None, False) as runner:
                self._latest[:] = [course := course.told(values, runner)]
        log_typed = course.readings.log_typed.where(course.values == self.labels)
        readings = course.readings.assign(log_typed=log_typed)
        is_damaged = np.array([not picture.size for picture in self.pictures])
        own = (course.folds >= 0) & ~is_damaged
        calibration = calibrate(readings[own], self.labels[own], answers[own], course.is_strange)
        chances = weigh(readings, self.labels, answers, calibration)
        chances.loc[is_damaged] = pd.DataFrame({"best": values})[is_damaged]
        return course, calibration, chances

    def picture(self, run: Run, row: int) -> np.ndarray:
        """Return a field as bytes, dark on light and at most 96 high."""
        return self.pictures[np.flatnonzero(self.ids == self.table.id[row])[0]]

    def findings(self, run: Run) -> Iterator[Finding]:
        """Say how well the fields were read."""
        scores: Any = run.summary.get("fields")
        if self.course is not None and self.course.is_strange:
            yield Finding("unfamiliar fields", Rank.IN_BULK, {})
        for split in ("train", "test"):
            if scores[split] and scores[split]["read"]:
                yield Finding("fields read", Rank.DETAIL, scores[split] | {"split": split})

    def arrays(self) -> dict[str, Any]:
        """Return the pictures, the reader of new fields, and those of the folds."""
        assert self.model is not None
        return {
            **self.model.arrays(),
            **(self.course.arrays() if self.course else {}),
            "field_pictures.pixels": np.concatenate(self.pictures, axis=None),
            "field_pictures.shapes": np.array([picture.shape for picture in self.pictures]),
        }

    @classmethod
    def restore(cls, arrays: Arrays, run: Run, **common: Any) -> Self:
        """Undo `arrays`."""
        shapes = arrays["field_pictures.shapes"]
        flat = np.split(arrays["field_pictures.pixels"], shapes.prod(axis=1).cumsum())[:-1]
        pictures = list(map(np.reshape, flat, shapes))
        course = Course.restore(arrays, pictures) if "course" in arrays else None
        return cls(**common, pictures=pictures, course=course, model=FieldModel.restore(arrays))

    @staticmethod
    def restore_finder(arrays: Arrays) -> FieldModel:
        """Return the reader of new fields."""
        return FieldModel.restore(arrays)

    @staticmethod
    def ready_model(reader: Model) -> Model:
        """Return what reads fields without any run."""
        return replace(reader, finder=_ReadyReader())


class _ReadyReader:
    """The shipped network, which teaches itself each batch that is large enough."""

    def predict(self, source: Digits) -> pd.DataFrame:
        none = np.full(len(source), "")
        source = replace(source, splits=np.full(len(source), "train"))
        with running(-1, None, False) as runner:
            fields = prepare(source.images, runner)
            course = Course.begin(fields, _deal(source, fields, 0, runner).of, none, 0, runner)
        calibration = calibrate(course.readings, none, none, course.is_strange)
        return predictions(source, course.readings, calibration, course.is_strange)


def _deal(source: Digits, fields: Sequence[Field], seed: int, runner: Runner) -> Folds:
    """Deal fields into folds, whatever their values. Test fields, which come last, get −1."""
    count = np.sum(source.splits == "train")
    with runner.step("Copies"):
        copies = find_copied_fields([thumbnail(one.picture) for one in fields[:count]], runner.jobs)
    writers = np.full(count, "") if source.writers is None else source.writers[:count]
    folds = assign_folds(np.zeros(count, int), copies, writers, seed)
    return replace(folds, of=np.r_[folds.of % FOLDS, np.full(len(fields) - count, -1)])


def _analyse_digits(
    source: Digits,
    course: Course,
    rows: np.ndarray,
    reviewed: np.ndarray,
    folds: Folds,
    request: Request,
    runner: Runner,
) -> Run:
    """Cut out the digits of some fields, and analyse those."""
    if not np.any(source.splits[rows] == "train"):
        raise InputError(f"{source.source}: no digit was found in any field")
    pictures, found = [], []
    for row in rows:
        placed, own, boxes = course.digits(row)
        each = zip(placed.digits, placed.chances, boxes.round(4), strict=True)
        found += [(row, str(digit), p, k, *box) for k, (digit, p, box) in enumerate(each, 1)]
        pictures += own
    places = pd.DataFrame(found, columns=["row", "label", "chance", *_PLACE])
    rows = places.row.to_numpy()
    # A digit that is too rare to learn goes unlabelled. A month seldom holds a 9.
    places = places.assign(fold=folds.of[rows], label=places.label.where(course.values[rows] != ""))
    classes = places[places.fold >= 0].groupby("label").fold.agg(["size", "nunique"])
    common = classes.query(f"size >= {FEWEST_DIGITS} and nunique > 1").index
    labels = places.label.where(places.label.isin(common) & (len(common) > 1)).fillna("")
    digits = Digits(
        np.array(pictures),
        None,
        np.array([f"{id}#{k}" for id, k in zip(source.ids[rows], places.place, strict=True)]),
        source.splits[rows],
        source=source.source,
        notes=source.notes,
        skipped=source.skipped,
        notices=source.notices,
        writers=None if source.writers is None else source.writers[rows],
    )
    digits = with_labels(digits, labels.tolist())
    confirmed = pd.DataFrame({"id": digits.ids, "correction": "keep", "was": labels})
    decisions = as_decisions(confirmed[reviewed[rows] & (labels != "")])
    if request.features == "auto" and len(common) > 1:  # they are upright, centred and of one size
        request = replace(request, features=WHOLE)
    if request.band == BandRequest():  # it need hold no more digits than the reader doubts
        review = np.mean(places.chance < 1 - DOUBT).clip(*_BAND)
        request = replace(request, band=BandRequest(round(float(review), 3)))
    located = Collection(digits, decisions, None, replace(folds, of=folds.of[rows]))
    run = DigitCases.analyse(located, request, runner)[0]
    return replace(run, samples=run.samples.assign(field=source.ids[rows]).join(places[_PLACE]))


def _score(table: pd.DataFrame) -> dict[str, Any] | None:
    """Compare the readings of one split with its values."""
    if table.empty:
        return None
    pairs = [
        pair
        for pair in zip(table.value.fillna(""), table.reading.fillna(""), strict=True)
        if digits_of(pair[0])
    ]
    errors = sum(digits_of(value) != digits_of(reading) for value, reading in pairs)
    return {
        "fields": len(table),
        "read": len(pairs),
        "errors": errors,
        "error": errors / len(pairs) if pairs else None,
        "exact_errors": sum(parse(value) != parse(reading) for value, reading in pairs),
        "not_aligned": int(np.sum(table.cause == NOT_ALIGNED)),
        "verdicts": {verdict: int(np.sum(table.verdict == verdict)) for verdict in VERDICTS},
    }


KIND = FieldCases
