"""The analysis from end to end: describe the digits, then score, judge and tabulate."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..datasets._predictions import read_predictions
from ..membership._styles import Placing
from ..svm import FuzzyHyperplaneSVC
from ..svm._folds import hyperplanes_of
from ._band import Band, BandRequest, decision_values, set_band
from ._blame import with_blame
from ._collection import Collection
from ._describe import Described, describe
from ._evidence import Evidence, examine
from ._findings import F
from ._folds import TrainingSet
from ._intervals import effect_of
from ._judge import Judgement, judge
from ._memberships import Memberships, fit_memberships, unseen_memberships
from ._model import Model
from ._parameters import parameters_of
from ._samples import sample_table, score_table
from ._score import final_classifier, fold_scores
from ._settings import choose_settings, classifier_with
from ._summary import measure
from ._tasks import Runner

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


@dataclass(frozen=True)
class Trained:
    """The final classifier, and the judgement of the training digits that went into it."""

    classifier: FuzzyHyperplaneSVC
    memberships: Memberships
    evidence: Evidence
    judgement: Judgement


def investigate(collection: Collection, request: Request, runner: Runner, kind: type[F]) -> F:
    """Analyse labelled digits, and return what was found as an instance of `kind`."""
    classifier, theirs = classifier_with(request.params, request.seed), None
    if request.predictions is not None:
        theirs = read_predictions(request.predictions, collection.loaded)
    with runner.step("Pictures"):
        described = describe(collection, request.features, request.seed, runner.jobs)
    trained = _train(classifier, described, request, runner)
    band = _calibrate_band(trained, described, request.band)
    classifier = trained.classifier.set_params(zero_width=band.zero_width)
    model = Model(
        collection.classes,
        described.describer,
        hyperplanes_of(classifier),
        trained.memberships.styles,
        trained.judgement.calibration,
        band.zero_width,
    )

    evidence, judgement, context = trained.evidence, trained.judgement, described.context
    with runner.step("Verdicts"):
        if context.is_test.any():
            X, codes = described.X[context.is_test], described.codes[context.is_test]
            evidence = Evidence.join([evidence, examine(model.hyperplanes, model.styles, X, codes)])
            judgement = judge(evidence, context)
        placing = model.styles.place(described.X, described.codes)
        mu = _memberships(classifier, described.training, placing)
        scores = score_table(
            model.classes, evidence, context, judgement, band.zero_width, placing, mu
        )
        samples = sample_table(
            collection.digits,
            scores.set_axis(described.rows),
            described.album.causes,
            described.groups,
        )
    if theirs is not None:
        samples = with_blame(samples, theirs)
    read = evidence.outputs.predicted
    details = (
        pd.DataFrame(
            {
                "centre": read.centre,
                "spread": read.spread,
                "decision": decision_values(read, band.zero_width),
            },
            described.rows,
        )
        .reindex(samples.index)
        .assign(group=described.groups)
    )
    summary = {
        **_provenance(collection),
        "settings": _settings(classifier, described, request.seed),
        "band": {key: value for key, value in asdict(band).items() if key != "zero_width"},
        "train": measure(samples, details, "train"),
        "test": measure(samples, details, "test"),
        **_labels(judgement, described),
    }
    own_features = None if described.describer.recipe else described.X
    findings = kind(
        samples, summary, collection.decisions, details, model, described.album, own_features
    )
    return findings._holding(classifier, described.X)


def _train(
    classifier: FuzzyHyperplaneSVC, described: Described, request: Request, runner: Runner
) -> Trained:
    """Choose the settings, judge the training digits out of fold, and fit the final model."""
    data, seed = described.training, request.seed
    context = described.context[: len(data.X)]
    memberships = fit_memberships(classifier.membership, data, seed, runner)
    classifier = choose_settings(classifier, request.params, data, memberships, seed, runner)
    evidence = fold_scores(classifier, data, memberships, 1.0, runner)
    judgement = judge(evidence, context)
    trust = judgement.trust
    if np.mean(judgement.p_wrong_label[data.counted] > 0.5) > _RESCORE:
        evidence = fold_scores(classifier, data, memberships, trust, runner)
        judgement = judge(evidence, context)
    final = final_classifier(classifier, data, memberships.final, trust, runner)
    return Trained(final, memberships.final, evidence, judgement)


def _calibrate_band(trained: Trained, described: Described, request: BandRequest) -> Band:
    data = described.training
    evidence = trained.evidence[data.counted]
    wrong = evidence.outputs.predicted.own != data.codes[data.counted]
    writers = described.context.writers[: len(data.X)][data.counted]
    p_misread = trained.judgement.calibration.p_misread(evidence)
    return set_band(
        request, evidence.outputs.predicted, p_misread, wrong, effect_of(wrong, writers)
    )


def _memberships(classifier: FuzzyHyperplaneSVC, data: TrainingSet, placing: Placing) -> np.ndarray:
    """Return μ of every digit. Only the spheres can give one to a digit that was not trained on."""
    mu = unseen_memberships(classifier.membership, placing.reach)
    mu[np.flatnonzero(data.counted)] = classifier.memberships_[data.counted]
    return mu


def _provenance(collection: Collection) -> dict[str, Any]:
    digits = collection.digits
    return {
        "source": digits.source,
        "notes": [*digits.notes, *digits.notices],
        "skipped": list(digits.skipped),
        "corrections": collection.corrected,
        "classes": collection.classes.tolist(),
    }


def _settings(classifier: FuzzyHyperplaneSVC, described: Described, seed: int) -> dict[str, Any]:
    folds, classes = described.training.folds, described.training.classes
    return {
        "features": described.describer.name,
        "seed": int(seed),
        "folds": len(folds),
        **parameters_of(classifier),
        "folds_by_writer": folds.by_writer,
        "classes_not_by_writer": classes[folds.scattered].tolist(),
    }


def _labels(judgement: Judgement, described: Described) -> dict[str, Any]:
    """Return the summary's findings about the labels."""
    classes = described.training.classes
    return {
        "wrong_labels": asdict(judgement.wrong_labels),
        "too_weak": judgement.too_weak,
        "swaps": [
            {"writer": swap.writer, "classes": classes[[swap.first, swap.second]].tolist()}
            for swap in judgement.swaps
        ],
    }
