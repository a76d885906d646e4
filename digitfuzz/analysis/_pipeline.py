"""The analysis from end to end. `run_pipeline` names every step."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._copies import find_copies
from .._parallel import Runner
from .._statistics import (
    Band,
    BandRequest,
    Folds,
    assign_folds,
    effect_of,
    set_band,
    set_band_by_chances,
)
from ..datasets import read_predictions
from ..membership import grade
from ..preprocessing import DEFAULT_RECIPE, RECIPES, WHOLE, Pictures
from ..svm import hyperplanes_of
from ._collection import Collection, Readable, find_readable
from ._features import AUTO, FeatureExtractor, extract_features, interpret, may_see_whole
from ._model import Calibration, Model, Readings, expects_neighbours, parameters_of, usual_causes
from ._reference import Reference
from ._result import Analysis, removed_by
from ._samples import detail_table, opinion_column, sample_table, score_table, with_blame
from ._second_opinion import second_opinion
from ._spot_check import Answers, find_answers
from ._tables import split_summary
from ._training import (
    TrainingSet,
    final_classifier,
    fit_memberships,
    place_in_spheres,
    read_out_of_fold,
    read_test_digits,
)
from ._tuning import choose_settings, classifier_with
from ._unlabelled import (
    as_unlabelled,
    check_request,
    count_misreadings,
    given_codes,
    judge_readings,
    read_again,
    with_accepted,
)
from ._verdicts import Judgement, find_neighbours, judge
from ._views import ViewTrial, try_whole_picture, views_leave_doubt

# With this share of wrong labels, the final model differs enough from the folds' to need its own.
_RESCORE = 0.005


@dataclass(frozen=True)
class Request:
    """What the user asks for; see `digitfuzz.analyze`."""

    band: BandRequest
    features: Any
    params: Mapping[str, Any]
    predictions: Any
    seed: int
    reference: Reference | None


def run_pipeline(collection: Collection, request: Request, runner: Runner) -> Analysis:
    """Analyse a collection."""
    if not collection.labelled:
        return _read_by_reference(collection, request, runner)
    digits, classes, seed, jobs = collection.digits, collection.classes, request.seed, runner.jobs

    # What the user gave is checked first, so that a fault in it costs no work.
    classifier, theirs = classifier_with(request.params, seed), None
    if request.predictions is not None:
        theirs = read_predictions(request.predictions, collection.loaded)
    extractor, given = interpret(request.features, collection)

    # From pictures to features, with copies counted once and kept in one fold.
    with runner.step("Pictures"):
        pictures = Pictures.of(digits.images, extractor.framing, jobs)
        copies = find_copies(pictures, jobs)
        readable = find_readable(collection, pictures, copies)
        folds = _folds(collection, readable.training, seed)
        extractor, X, X_by_fold = extract_features(
            extractor, given, digits, pictures, readable, folds, jobs
        )

        # Among clutter, the whole picture may say more than the ink that was found in it.
        trial, usual = None, usual_causes(readable.training.causes)
        if may_see_whole(request.features):
            trial = try_whole_picture(X, pictures, readable, folds, seed, request.features == WHOLE)
        if trial and trial.used:
            in_doubt = views_leave_doubt(X, pictures, readable, folds, seed, jobs)
            whole = FeatureExtractor(WHOLE, weight=trial.weight)
            pictures = pictures.among_neighbours() if expects_neighbours(whole, usual) else pictures
            causes = pictures.causes[readable.rows]
            readable = replace(readable, causes=causes, ink_in_doubt=in_doubt)
            extractor, X, _ = extract_features(whole, None, digits, pictures, readable, folds, jobs)
        train = readable.training
        data = TrainingSet(X[: len(train)], classes, train, folds, X_by_fold)
        neighbours = find_neighbours(X, readable, seed, jobs)

    # Each training digit is read by a model that has not seen it, and its label is judged.
    memberships = fit_memberships(classifier.membership, data, seed, runner)
    is_own = extractor.recipe is None
    classifier = choose_settings(
        classifier, request.params, data, memberships, seed, runner, is_own
    )
    readings = read_out_of_fold(classifier, data, memberships, 1.0, runner)
    answers = find_answers(collection.decisions, digits.ids[readable.rows], classes)
    judgement = judge(readings, train, neighbours[: len(train)], answers)
    weights = judgement.weights
    if np.mean(judgement.p_wrong_label[train.counted] > 0.5) > _RESCORE:
        readings = read_out_of_fold(classifier, data, memberships, weights, runner)
        judgement = judge(readings, train, neighbours[: len(train)], answers)

    # The final model, in which suspect digits count for less.
    band = _band(request.band, readings[train.counted], train[train.counted], judgement.calibration)
    classifier.set_params(zero_width=band.zero_width)
    classifier = final_classifier(classifier, data, memberships.final, weights, runner)
    model = Model(
        classes,
        extractor,
        hyperplanes_of(classifier),
        memberships.final.styles,
        judgement.calibration,
        band.zero_width,
        usual,
    )

    # Test digits are read by it, and change nothing for the training digits.
    if (is_test := readable.is_test).any():
        tested = read_test_digits(model, X[is_test], readable.codes[is_test], runner)
        readings = Readings.join([readings, tested])

    # A second opinion adds to the evidence on the labels, and changes nothing in the model.
    predicted = readings.outputs.predicted.own
    opinion = second_opinion(
        request.reference, digits, pictures, extractor.framing, readable, classes, predicted, runner
    )
    if opinion is not None or is_test.any():
        judgement = judge(readings, readable, neighbours, answers, opinion)

    with runner.step("Verdicts"):
        placing, membership = place_in_spheres(classifier, model.styles, X, readable)
        scores = score_table(model, readings, readable, judgement, placing, membership, opinion)
        samples = sample_table(digits, scores, pictures.causes, copies)
        samples = samples if theirs is None else with_blame(samples, theirs)
        second = opinion_column(opinion, classes, len(readable))
        samples["second_opinion"] = second.set_axis(readable.rows)
        details = detail_table(readings, readable, judgement.margins, copies, band.zero_width)
    summary = {
        **_provenance(collection, classes),
        **_settings(classifier, extractor.name, data, band, seed),
        "train": split_summary(samples, details, "train"),
        "test": split_summary(samples, details, "test"),
        **_labels(judgement, answers, classes),
        "second_opinion": opinion and opinion.summary,
        "whole_picture": trial and _trial_summary(trial, classes),
    }
    removed = removed_pictures(collection, extractor.framing, jobs)
    return Analysis(
        samples, summary, collection.decisions, details, model, pictures, X, classifier, removed
    )


def removed_pictures(collection: Collection, recipe: str, jobs: int) -> Pictures | None:
    """Keep the pictures that a review took out of the run, so that a person can restore them."""
    ids = removed_by(collection.decisions, collection.digits.ids)["id"]
    rows = pd.Index(collection.loaded.ids).get_indexer(ids)
    return Pictures.of(collection.loaded.subset(rows).images, recipe, jobs) if len(rows) else None


def _read_by_reference(collection: Collection, request: Request, runner: Runner) -> Analysis:
    """Take the same steps for digits without labels. A reference stands in for the training."""
    digits, jobs = collection.digits, runner.jobs
    is_recipe = isinstance(request.features, str) and request.features in (AUTO, *RECIPES)
    needing_labels = {
        "predictions": request.predictions is not None,
        "set": set(request.params) - {"zero_width"},
        "features": is_recipe and request.features not in (AUTO, DEFAULT_RECIPE),
    }
    reference = check_request(collection, request.reference, needing_labels)
    model = reference.model

    with runner.step("Pictures"):
        pictures = model.pictures(digits, jobs)
        copies, rows = find_copies(pictures, jobs), np.flatnonzero(pictures.has_ink())
        if not len(rows):
            raise InputError(f"{digits.source}: no picture has any ink; see `digitfuzz preview`")
        X = model.features(digits, pictures, None if is_recipe else request.features, jobs)

    # The reference reads every digit. Where a person has given the class, that stands.
    readings = read_test_digits(model, X, None, runner)
    read = readings.outputs.predicted
    collection = with_accepted(collection, rows, model.classes[read.own])
    given = given_codes(collection, reference)
    codes = np.where(given[rows] < 0, read.own, given[rows])
    readable = find_readable(collection, pictures, copies, codes)
    readings = read_again(model, X, readings, codes, runner)
    judgement = judge_readings(model, readings, readable)
    answers = find_answers(collection.decisions, digits.ids[rows], model.classes)
    band = set_band_by_chances(
        request.band, read.centre, read.spread, judgement.p_misread, model.zero_width
    )
    model = replace(model, zero_width=band.zero_width)

    with runner.step("Verdicts"):
        placing = model.styles.place(X, codes)
        membership = grade(placing.reach, reference.settings.get("membership__lambda1", 0))
        scores = score_table(model, readings, readable, judgement, placing, membership)
        samples = sample_table(digits, scores, pictures.causes, copies)
        samples = as_unlabelled(samples, model.classes, given)
        samples["second_opinion"] = opinion_column(None, model.classes, len(samples))
        details = detail_table(readings, readable, judgement.margins, copies, band.zero_width)
    summary = {
        **_provenance(collection, model.classes),
        "settings": {
            **reference.settings,
            "seed": int(request.seed),
            "zero_width": band.zero_width,
        },
        "band": _band_summary(band),
        "train": split_summary(samples, details, "train", labelled=False),
        "test": split_summary(samples, details, "test", labelled=False),
        **count_misreadings(answers, judgement, readable),
        "labelled": False,
        "reference": asdict(reference.fit_to(judgement.p_misread[readable.counted])),
    }
    removed = removed_pictures(collection, model.extractor.framing, jobs)
    return Analysis(
        samples, summary, collection.decisions, details, model, pictures, X, None, removed
    )


def _folds(collection: Collection, train: Readable, seed: int) -> Folds:
    if collection.folds is None:
        return assign_folds(train.codes, train.representative, train.writers, seed)
    of = np.unique(collection.folds.of[train.rows], return_inverse=True)[1]  # one may be empty
    return replace(collection.folds, of=of)


def _band(
    request: BandRequest, readings: Readings, digits: Readable, calibration: Calibration
) -> Band:
    predicted = readings.outputs.predicted
    misread = predicted.own != digits.codes
    effect, p_misread = effect_of(misread, digits.writers), calibration.p_misread(readings)
    return set_band(request, predicted.centre, predicted.spread, p_misread, misread, effect)


def _provenance(collection: Collection, classes: np.ndarray) -> dict[str, Any]:
    digits, loaded = collection.digits, collection.loaded.labels
    return {
        "source": digits.source,
        "notes": [*digits.notes, *digits.notices],
        "skipped": list(digits.skipped),
        "corrections": collection.corrected,
        "classes": classes.tolist(),
        "source_classes": np.unique(classes if loaded is None else loaded).tolist(),
    }


def _settings(
    classifier: Any, features: str, data: TrainingSet, band: Band, seed: int
) -> dict[str, Any]:
    return {
        "settings": {
            "features": features,
            "seed": int(seed),
            "folds": len(data.folds),
            **parameters_of(classifier),
            "folds_by_writer": data.folds.by_writer,
            "classes_not_by_writer": data.classes[data.folds.scattered].tolist(),
        },
        "band": _band_summary(band),
    }


def _trial_summary(trial: ViewTrial, classes: np.ndarray) -> dict[str, Any]:
    return asdict(trial) | {"own_paper": classes[list(trial.own_paper)].tolist()}


def _band_summary(band: Band) -> dict[str, Any]:
    return {key: value for key, value in asdict(band).items() if key != "zero_width"}


def _labels(judgement: Judgement, answers: Answers, classes: np.ndarray) -> dict[str, Any]:
    found = judgement.labels
    assert found is not None
    listed_next = np.argsort(-judgement.suspicion, kind="stable")[:100]
    return {
        "wrong_labels": asdict(found.wrong),
        "too_weak": found.too_weak,
        "swaps": [
            {"writer": swap.writer, "classes": classes[[swap.first, swap.second]].tolist()}
            for swap in found.swaps
        ],
        "contradicted": found.contradicted,
        "spot_check": answers.summary(judgement.p_wrong_label[listed_next], found.wrong.estimate),
        "mixed": [classes[list(pair)].tolist() for pair in found.mixed],
        "test_differs": found.test_differs,
    }
