"""From examined digits, and what is believed of them, to a run. `run_pipeline` names every step."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._belief import Belief, labels_without
from .._parallel import Runner
from .._statistics import (
    Band,
    OutlierScale,
    effect_of,
    fit_sharpness,
    set_band,
    set_band_by_chances,
)
from ..datasets import DROP, Digits, answers_of, as_labels, class_of
from ..membership import Placing, grade
from ..preprocessing import Pictures
from ..svm import hyperplanes_of
from ._bulk import bulk_summary
from ._collection import (
    FEWEST_DIGITS,
    Collection,
    Readable,
    Request,
    as_answers,
    find_readable,
    label_texts,
)
from ._evidence import Examined, Seen, as_seen_by, deal
from ._features import TRANSFORMER, FeatureExtractor
from ._model import Calibration, Model, Readings, outlier_scores, parameters_of
from ._run import Removed, Run
from ._samples import Standing, detail_table, sample_table, score_table, with_blame, with_disputes
from ._summary import LabelSummary
from ._tables import split_summary
from ._training import (
    Lesson,
    TrainingSet,
    final_classifier,
    fit_memberships,
    fit_models,
    own_memberships,
    read_out_of_fold,
    read_test_digits,
)
from ._tuning import choose_settings, classifier_with
from ._verdicts import Believed, find_strays, judge

_LEAST_WEIGHT = 0.001  # in training; a weight of 0 would take a digit out of its spheres too
_BORNE_OUT = 0.9  # of the best labels, which a reference must give for it to remain the reader


@dataclass(frozen=True)
class _Kept:
    """The digits that are still in the run, and for each readable one its features and belief."""

    digits: Digits
    pictures: Pictures
    copies: np.ndarray
    readable: Readable
    X: np.ndarray
    believed: Believed
    places: np.ndarray
    """Of the readable ones, among those that were examined."""
    neighbours: np.ndarray
    """The nearest training digits of each, as places among them. It stands for any that is gone."""


class _Read(NamedTuple):
    """A model, and what it makes of the readable digits."""

    model: Model
    seen: Seen
    readings: Readings
    band: Band
    placing: Placing
    """Among the spheres of the class whose contest each digit's row shows."""
    membership: np.ndarray
    strays: tuple[np.ndarray, np.ndarray]
    settings: dict[str, Any]
    classifier: Any = None
    reference: dict[str, Any] | None = None


def run_pipeline(
    collection: Collection,
    examined: Examined,
    answers: np.ndarray,
    belief: Belief,
    labels: LabelSummary,
    request: Request,
    runner: Runner,
) -> Run:
    """Train a classifier on the best labels, or let a reference stand in; then judge each digit.

    `answers` and `belief` are of the examined digits, and `labels` is what the summary says of it.
    """
    kept = _kept(collection, examined, belief)
    digits, readable, believed = kept.digits, kept.readable, kept.believed
    classes = _classes_to_learn(collection, kept, belief)
    if len(classes) > 1:
        read = _train(collection, examined, kept, answers, classes, request, runner)
    else:
        read = _stand_in(examined, kept, request, runner)

    with runner.step("Verdicts"):
        model, pictures = read.model, read.seen.pictures
        readable = replace(readable, causes=pictures.causes[readable.rows])
        judgement = judge(model, read.readings, readable, believed, belief.classes, *read.strays)
        bulk = bulk_summary(model, read.readings, readable, believed, examined, belief)
        standing = Standing(read.membership, read.placing.sphere, _styles(read, believed.best))
        scores = score_table(model, read.readings, standing, readable, believed, judgement, bulk)
        samples = sample_table(digits, scores, model.classes, pictures.causes, kept.copies)
        samples = with_disputes(samples, labels["disputed"])
        if request.predictions is not None:
            samples = with_blame(samples, request.predictions)
        details = detail_table(read.readings, readable, kept.copies, model.zero_width)
    is_labelled, given = bool(collection.source.has_label.any()), label_texts(collection.loaded)
    summary: Any = {
        "kind": "digit",
        "source": digits.source,
        "notes": [*digits.notes, *digits.notices],
        "skipped": list(digits.skipped),
        "labelled": is_labelled,
        "classes": model.classes.tolist(),
        "source_classes": np.unique(
            as_labels(np.unique(given[given != ""])) if is_labelled else model.classes
        ).tolist(),
        "settings": read.settings | {"seed": int(request.seed), "zero_width": model.zero_width},
        "band": {key: value for key, value in asdict(read.band).items() if key != "zero_width"},
        "train": split_summary(samples, details, "train", is_labelled),
        "test": split_summary(samples, details, "test", is_labelled),
        **labels,
        **bulk,
        "reference": read.reference,
        "whole_picture": examined.trial and _trial_summary(examined),
        "origin": None,
    }
    removed = taken_out(collection, model.extractor.framing, runner.jobs)
    return Run(
        samples,
        summary,
        collection.decisions,
        details,
        model,
        pictures,
        read.seen.X,
        read.classifier,
        removed,
    )


def taken_out(collection: Collection, recipe: str, jobs: int) -> Removed:
    """Keep the pictures that a review took out of the run, so that a person can restore them."""
    source = collection.source
    gone = source.subset(~np.isin(source.ids, collection.digits.ids))
    decisions = collection.decisions.drop_duplicates("id").set_index("id", drop=False)
    pictures = Pictures.of(gone.images, recipe, jobs) if len(gone) else None
    return Removed(decisions.loc[gone.ids].reset_index(drop=True), pictures)


def _kept(collection: Collection, examined: Examined, belief: Belief) -> _Kept:
    digits, pictures, X = collection.digits, examined.pictures, examined.X
    rows = pd.Index(collection.source.ids).get_indexer(digits.ids)
    _, firsts, groups = np.unique(examined.copies[rows], return_index=True, return_inverse=True)
    places = np.flatnonzero(np.isin(examined.readable.rows, rows))
    if len(digits) < len(collection.source):
        by_row = ("frames", "places", "causes", "portraits")
        pictures = replace(pictures, **{name: getattr(pictures, name)[rows] for name in by_row})
        X = X[places]
    answered = answers_of(collection.decisions).index
    readable = find_readable(digits, pictures, firsts[groups], answered)
    believed = Believed(
        belief.best, belief.p_best_wrong, belief.p_wrong_label, belief.p, examined.second_opinion
    )
    near = examined.evidence.neighbours[places]
    near = np.searchsorted(places, np.where(np.isin(near, places), near, places[:, None]))
    return _Kept(digits, pictures, firsts[groups], readable, X, believed[places], places, near)


def _classes_to_learn(collection: Collection, kept: _Kept, belief: Belief) -> np.ndarray:
    """Return the classes that have enough digits. There are none while a reference does as well."""
    train, best = kept.readable.training, kept.believed.best
    if not collection.source.has_label.any():
        agrees = np.mean(as_answers(kept.believed.second_opinion) == best) > _BORNE_OUT
        if not len(collection.decisions) or (belief.reference_counts and agrees):
            return np.empty(0, str)
    enough = set()
    for labels in (as_answers(train.labels), best[: len(train)]):
        found, sizes = np.unique(labels[train.counted], return_counts=True)
        enough |= set(found[sizes >= FEWEST_DIGITS].tolist()) - {"", DROP}
    names = [class_of(name) for name in sorted(enough)]
    if collection.pair is not None:
        names = [name for name in names if name in train.labels]
    others = np.unique(kept.readable.labels[kept.readable.labels != ""])
    return np.unique(as_labels([*names, *others])[: len(names)])


def _codes(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Number labels that are spelt as answers. One that is none of the classes gets −1."""
    return pd.Index(as_answers(classes.astype(str))).get_indexer(labels)


def _reported(kept: _Kept, classes: np.ndarray) -> np.ndarray:
    """Return the class whose contest each digit's row shows: its label, or else its best label."""
    given = _codes(as_answers(kept.readable.labels), classes)
    return np.where(given < 0, _codes(kept.believed.best, classes), given)


def _styles(read: _Read, best: np.ndarray) -> np.ndarray:
    """A digit is measured by the spheres of its label, but has a style of the class that it is."""
    codes, styles = _codes(best, read.model.classes), read.placing.home.copy()
    differs = (codes >= 0) & (codes != read.readings.outputs.labelled.own)
    styles[differs] = read.model.styles.place(read.seen.X[differs], codes[differs]).home
    return styles


def _train(
    collection: Collection,
    examined: Examined,
    kept: _Kept,
    answers: np.ndarray,
    classes: np.ndarray,
    request: Request,
    runner: Runner,
) -> _Read:
    """Read each training digit by a model that has not seen it, and the rest by the final one."""
    readable, train, seed = kept.readable, kept.readable.training, request.seed
    reported, n = _reported(kept, classes), len(kept.readable.training)

    # Each fold's model learns the labels that would be best without any label of that fold.
    lesson = partial(_lesson, _codes(as_answers(train.labels), classes), train.counted, classes)
    final = lesson(kept.believed.best[:n], kept.believed.p_best_wrong[:n])
    folds = deal(collection, train, final.codes, seed)
    of_examined = np.full(len(answers), -1)
    of_examined[kept.places[:n]] = folds.of
    lessons = [
        lesson(best[kept.places[:n]], p_wrong[kept.places[:n]])
        for best, p_wrong in labels_without(examined.evidence, answers, of_examined, runner.jobs)
    ]
    examined.evidence.forget()
    data = TrainingSet.of(kept.X[:n], classes, train, folds, [*lessons, final])
    extractor, X = examined.extractor, kept.X
    if extractor.name == TRANSFORMER:
        extractor, X, data = _transformed(extractor, kept, data, runner.jobs)

    classifier = classifier_with(request.params, seed)
    memberships = fit_memberships(classifier.membership, data, seed, runner)
    is_own = extractor.recipe is None
    classifier = choose_settings(
        classifier, request.params, data, memberships, seed, runner, is_own
    )
    *by_fold, on_all = fit_models(classifier, data, memberships, runner)
    readings = read_out_of_fold(by_fold, data, memberships, reported, runner)

    # The chances and the band are fitted to those readings. An error is counted by the labels.
    learnt = data.weights[-1, :n] > 0
    calibration = _calibration(readings[learnt], train.causes[learnt], final.codes[learnt])
    outputs, p_misread = readings.outputs[learnt], calibration.p_misread(readings[learnt])
    read, misread = outputs.predicted, outputs.predicted.own != outputs.labelled.own
    effect = effect_of(misread, train.writers[learnt])
    band = set_band(request.band, read.centre, read.spread, p_misread, misread, effect)

    classifier.set_params(zero_width=band.zero_width)
    classifier = final_classifier(classifier, on_all, data, memberships.final)
    styles, planes = memberships.final.styles, hyperplanes_of(classifier)
    model = Model(
        classes, extractor, planes, styles, calibration, band.zero_width, examined.usual_causes
    )
    if n < len(X):
        readings = Readings.join([readings, read_test_digits(model, X[n:], reported[n:], runner)])

    codes = readings.outputs.labelled.own
    placing = styles.place(X, codes)
    membership = own_memberships(classifier, data, placing.reach, codes)
    settings = {
        "features": extractor.name,
        "folds": len(folds),
        **parameters_of(classifier),
        "folds_by_writer": folds.by_writer,
        "classes_not_by_writer": classes[_scattered(folds.scattered, final.codes)].tolist(),
    }
    strays = find_strays(calibration.scale, readings, readable, kept.neighbours)
    seen = Seen(kept.pictures, X)
    return _Read(model, seen, readings, band, placing, membership, strays, settings, classifier)


def _lesson(
    given: np.ndarray,
    counted: np.ndarray,
    classes: np.ndarray,
    best: np.ndarray,
    p_wrong: np.ndarray,
) -> Lesson:
    """A class that the best labels all but empty keeps its given ones, so that it can be learnt."""
    codes = _codes(best, classes)
    sizes = np.bincount(codes[counted & (codes >= 0)], minlength=len(classes))
    is_kept = (given >= 0) & (sizes[given] < FEWEST_DIGITS) & (codes != given)
    weights = np.where(is_kept, 1, 1 - np.nan_to_num(p_wrong)).clip(_LEAST_WEIGHT)
    return Lesson(np.where(is_kept, given, codes), weights)


def _scattered(dealt: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the codes of some classes, which were numbered afresh to be dealt."""
    found = np.unique(codes)[dealt]
    return found[found >= 0]


def _transformed(
    unfitted: FeatureExtractor, kept: _Kept, data: TrainingSet, jobs: int
) -> tuple[FeatureExtractor, np.ndarray, TrainingSet]:
    """A user's transformer may learn from labels, so it is fitted without each fold too."""
    digits, pictures, rows = kept.digits, kept.pictures, data.digits.rows
    *without, fitted = (
        unfitted.fitted(digits, pictures, rows[used], data.classes[data.codes[used]], jobs)
        for used in data.weights > 0
    )
    X = fitted.features(digits, pictures, kept.readable.rows, jobs)
    by_fold = [one.features(digits, pictures, rows, jobs) for one in without]
    own = X[np.searchsorted(kept.readable.rows, rows)]
    return fitted, X, replace(data, X=own, X_by_fold=by_fold)


def _calibration(readings: Readings, causes: np.ndarray, codes: np.ndarray) -> Calibration:
    scores = readings.outputs.scores
    scale = OutlierScale.fit(scores, readings.distance, readings.isolation)
    return Calibration(scale, fit_sharpness(scores, outlier_scores(scale, readings, causes), codes))


def _stand_in(examined: Examined, kept: _Kept, request: Request, runner: Runner) -> _Read:
    """Let a reference read digits from whose labels there is too little to learn."""
    reference, readable = request.reference or request.ready_reader(), kept.readable
    model, ours = reference.model, Seen(kept.pictures, kept.X)
    seen = as_seen_by(model, kept.digits, ours, examined.extractor, readable, runner.jobs)
    labels = np.unique(readable.labels[readable.labels != ""])
    model = replace(model, classes=as_labels([*model.classes, *labels])[: len(model.classes)])
    readings = read_test_digits(model, seen.X, _reported(kept, model.classes), runner)

    causes, read = seen.pictures.causes[readable.rows], readings.outputs.predicted
    outlying = outlier_scores(model.calibration.scale, readings, causes)
    p_misread = model.calibration.p_misread(readings, outlying)
    band = set_band_by_chances(request.band, read.centre, read.spread, p_misread, model.zero_width)
    placing = model.styles.place(seen.X, readings.outputs.labelled.own)
    return _Read(
        replace(model, zero_width=band.zero_width),
        seen,
        readings,
        band,
        placing,
        grade(placing.reach, reference.settings.get("membership__lambda1", 0)),
        (np.zeros(len(readable), bool), np.zeros(len(readable))),
        reference.settings,
        reference=asdict(examined.fit or reference.fit_to_features(seen.X, causes)),
    )


def _trial_summary(examined: Examined) -> dict[str, Any]:
    assert examined.trial is not None
    return asdict(examined.trial) | {"own_paper": as_labels(examined.trial.own_paper).tolist()}
