"""The analysis from end to end: describe the digits, then score, judge and tabulate."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._parallel import Runner
from ..datasets import read_predictions
from ._band import BandRequest, decision_values
from ._blame import with_blame
from ._collection import Collection
from ._describe import Described, describe
from ._evidence import Evidence, examine
from ._findings import F
from ._judge import Judgement, judge
from ._memberships import unseen_memberships
from ._parameters import parameters_of
from ._samples import sample_table, score_table
from ._settings import classifier_with
from ._summary import measure
from ._train import Trained, train

_TESTED = 2560  # digits in one task


@dataclass(frozen=True)
class Request:
    """What the user asks for; see `digitfuzz.analyze`."""

    band: BandRequest
    features: Any
    params: Mapping[str, Any]
    predictions: Any
    seed: int


def investigate(collection: Collection, request: Request, runner: Runner, kind: type[F]) -> F:
    """Analyse labelled digits, and return what was found as an instance of `kind`."""
    classifier, theirs = classifier_with(request.params, request.seed), None
    if request.predictions is not None:  # read now, so that a fault in them costs no work
        theirs = read_predictions(request.predictions, collection.loaded)
    with runner.step("Pictures"):
        described = describe(collection, request.features, request.seed, runner.jobs)
    trained = train(classifier, request.params, described, request.band, request.seed, runner)

    evidence, judgement = _with_test_digits(trained, described, runner)
    with runner.step("Verdicts"):
        scores = _scores(trained, described, evidence, judgement)
        samples = sample_table(collection.digits, scores, described.album.causes, described.groups)
        samples = samples if theirs is None else with_blame(samples, theirs)
        details = _details(described, evidence, trained.band.zero_width)
    summary = {
        **_provenance(collection),
        **_settings(trained, described, request.seed),
        "train": measure(samples, details, "train"),
        "test": measure(samples, details, "test"),
        **_labels(judgement, collection.classes),
    }
    album, own_features = described.album, None if described.describer.recipe else described.X
    found = kind(
        samples, summary, collection.decisions, details, trained.model, album, own_features
    )
    return found._holding(trained.classifier, described.X)


def _with_test_digits(
    trained: Trained, described: Described, runner: Runner
) -> tuple[Evidence, Judgement]:
    """Score the test digits by the final model. They change nothing for the training digits."""
    model, is_test = trained.model, described.context.is_test
    if not is_test.any():
        return trained.evidence, trained.judgement
    X, codes = described.X[is_test], described.codes[is_test]
    parts = [slice(start, start + _TESTED) for start in range(0, len(X), _TESTED)]
    tasks = ((model.hyperplanes, model.styles, X[part], codes[part]) for part in parts)
    tested = runner.map("Test digits", examine, tasks, len(parts))
    evidence = Evidence.join([trained.evidence, *tested])
    return evidence, judge(evidence, described.context)


def _scores(
    trained: Trained, described: Described, evidence: Evidence, judgement: Judgement
) -> pd.DataFrame:
    model, learnt = trained.model, np.flatnonzero(described.training.counted)
    placing = model.styles.place(described.X, described.codes)
    mu = unseen_memberships(trained.classifier.membership, placing.reach)
    mu[learnt] = trained.classifier.memberships_[learnt]
    table = score_table(
        model.classes, evidence, described.context, judgement, model.zero_width, placing, mu
    )
    return table.set_axis(described.rows)


def _details(described: Described, evidence: Evidence, zero_width: float) -> pd.DataFrame:
    read = evidence.outputs.predicted
    table = pd.DataFrame({"centre": read.centre, "spread": read.spread}, described.rows)
    table["decision"] = decision_values(read, zero_width)
    return table.reindex(range(len(described.groups))).assign(group=described.groups)


def _provenance(collection: Collection) -> dict[str, Any]:
    digits = collection.digits
    return {
        "source": digits.source,
        "notes": [*digits.notes, *digits.notices],
        "skipped": list(digits.skipped),
        "corrections": collection.corrected,
        "classes": collection.classes.tolist(),
    }


def _settings(trained: Trained, described: Described, seed: int) -> dict[str, Any]:
    folds = described.training.folds
    return {
        "settings": {
            "features": described.describer.name,
            "seed": int(seed),
            "folds": len(folds),
            **parameters_of(trained.classifier),
            "folds_by_writer": folds.by_writer,
            "classes_not_by_writer": trained.model.classes[folds.scattered].tolist(),
        },
        "band": {key: value for key, value in asdict(trained.band).items() if key != "zero_width"},
    }


def _labels(judgement: Judgement, classes: np.ndarray) -> dict[str, Any]:
    return {
        "wrong_labels": asdict(judgement.wrong_labels),
        "too_weak": judgement.too_weak,
        "swaps": [
            {"writer": swap.writer, "classes": classes[[swap.first, swap.second]].tolist()}
            for swap in judgement.swaps
        ],
    }
