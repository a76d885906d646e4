"""From the training digits to a model: settings, out-of-fold judgement, final fit and band."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from .._parallel import Runner
from ..svm import FuzzyHyperplaneSVC, hyperplanes_of
from ._band import Band, BandRequest, set_band
from ._describe import Described
from ._evidence import Evidence
from ._intervals import effect_of
from ._judge import Calibration, Context, Judgement, judge
from ._memberships import fit_memberships
from ._model import Model
from ._score import final_classifier, fold_scores
from ._settings import choose_settings

# With this share of wrong labels, the final model differs enough from the folds' to need its own.
_RESCORE = 0.005


@dataclass(frozen=True)
class Trained:
    """The final model, and what was found about the training digits on the way."""

    classifier: FuzzyHyperplaneSVC
    model: Model
    band: Band
    evidence: Evidence
    judgement: Judgement


def train(
    classifier: FuzzyHyperplaneSVC,
    fixed: Collection[str],
    described: Described,
    wanted: BandRequest,
    seed: int,
    runner: Runner,
) -> Trained:
    """Choose the parameters that are not `fixed`, judge each digit, and fit the final model."""
    data = described.training
    context = described.context[: len(data.X)]
    memberships = fit_memberships(classifier.membership, data, seed, runner)
    classifier = choose_settings(classifier, fixed, data, memberships, seed, runner)
    evidence = fold_scores(classifier, data, memberships, 1.0, runner)
    judgement = judge(evidence, context)
    trust = judgement.trust
    if np.mean(judgement.p_wrong_label[data.counted] > 0.5) > _RESCORE:
        evidence = fold_scores(classifier, data, memberships, trust, runner)
        judgement = judge(evidence, context)

    band = _band(wanted, evidence[data.counted], context[data.counted], judgement.calibration)
    classifier.set_params(zero_width=band.zero_width)
    final = final_classifier(classifier, data, memberships.final, trust, runner)
    model = Model(
        data.classes,
        described.describer,
        hyperplanes_of(final),
        memberships.final.styles,
        judgement.calibration,
        band.zero_width,
    )
    return Trained(final, model, band, evidence, judgement)


def _band(
    wanted: BandRequest, evidence: Evidence, context: Context, calibration: Calibration
) -> Band:
    predicted = evidence.outputs.predicted
    wrong = predicted.own != evidence.outputs.labelled.own
    effect = effect_of(wrong, context.writers)
    return set_band(wanted, predicted, calibration.p_misread(evidence), wrong, effect)
