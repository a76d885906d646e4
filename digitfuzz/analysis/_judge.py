"""Step 2, judge: from a model's evidence to chances and verdicts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..preprocessing import SEVERAL
from ..svm import ByRow, Outputs
from ._band import decision_values, in_band
from ._chances import Count, LabelChances, chance_at_rate, class_chances, fit_chances
from ._evidence import Evidence
from ._strangeness import Company, Yardstick, company_of
from ._swaps import Swap, find_swaps

VERDICTS = ("clear", "ambiguous", "mislabelled", "outlier", "unreadable")
_TOO_WEAK = 0.12  # expected share of misreadings, beyond which they can pass for wrong labels
_NEAR_GUESSING, _TOO_NOISY = 0.7, 0.35  # of a guess's errors, and of all labels: no better than it
_STRAY_DISCORD, _STRAY_EXCESS = 0.2, 1.0  # a stray has both, and lies beyond _ODD_COMPANY
_ODD_COMPANY, _ODD_SCALE = 1.0, 0.25  # where company begins to raise suspicion, and how gently
_RANKING_RATE = 0.05  # of slips for each rival, assumed so that a clean collection is ranked too
_OUTLIER_TRUST, _LEAST_TRUST = 0.25, 0.001


@dataclass(frozen=True)
class Context(ByRow):
    """What is known of each readable digit, apart from what the model says."""

    neighbours: np.ndarray
    causes: np.ndarray
    is_test: np.ndarray
    counted: np.ndarray
    """False for all but one of each group of copies in a split."""
    reviewed: np.ndarray
    writers: np.ndarray
    """Empty where the writer is unknown."""


@dataclass(frozen=True)
class Calibration:
    """What the training digits teach about judging any digit, with a label or without."""

    yardstick: Yardstick
    sharpness: float
    """T of `_chances`."""

    def strangeness(self, evidence: Evidence, causes: np.ndarray) -> np.ndarray:
        """Return a degree from 0 to 1, above ½ for an outlier."""
        return _strangeness(self.yardstick, evidence, causes)

    def p_misread(self, evidence: Evidence, strangeness: np.ndarray | None = None) -> np.ndarray:
        """Return the chance that each prediction is wrong; by default, from its scores alone."""
        strange = np.zeros(len(evidence.distance)) if strangeness is None else strangeness
        return 1 - class_chances(evidence.outputs.scores, self.sharpness, strange).max(axis=1)


@dataclass(frozen=True)
class Judgement:
    """The chances for labelled digits. Reviewed digits are above suspicion."""

    calibration: Calibration
    too_weak: bool
    swaps: list[Swap]
    wrong_labels: Count
    p_wrong_label: np.ndarray
    p_misread: np.ndarray
    strange: np.ndarray
    stray: np.ndarray
    suspicion: np.ndarray

    @property
    def trust(self) -> np.ndarray:
        """Each digit's sample weight in the final model."""
        outlying = np.where(self.strange | self.stray, _OUTLIER_TRUST, 1)
        return np.maximum((1 - self.p_wrong_label) * outlying, _LEAST_TRUST)


def judge(evidence: Evidence, context: Context) -> Judgement:
    """Fit the scales and the chances on the training digits, and weigh every digit with them."""
    outputs, train = evidence.outputs, ~context.is_test
    learnt, label = train & context.counted, outputs.labelled.own
    yardstick = Yardstick.measure(evidence[learnt])
    strangeness = _strangeness(yardstick, evidence, context.causes)

    # Each split has its own rate of wrong labels, and only the training split has a say in T.
    splits = [_labels(outputs, context, strangeness, train)]
    calibration = Calibration(yardstick, splits[0].chances.sharpness)
    if context.is_test.any():
        splits.append(
            _labels(outputs, context, strangeness, context.is_test, calibration.sharpness)
        )
    p_wrong = np.concatenate([split.chances.p_wrong for split in splits])
    swaps = [swap for split in splits for swap in split.swaps]
    variance = sum(split.chances.variance for split in splits)
    for swap in swaps:
        pooled = p_wrong[swap.rows] = swap.p_wrong(outputs.scores, calibration.sharpness)
        variance += float(pooled @ (1 - pooled))

    too_weak = _too_weak(calibration, evidence[learnt])
    unchecked = ~context.reviewed
    wrong_labels = Count.of(float(p_wrong @ unchecked), variance)
    p_wrong = np.minimum(p_wrong, 0.5 if too_weak else 1) * unchecked  # if so, none is accused
    company = company_of(context.neighbours, evidence, yardstick, learnt)
    rate = min(_RANKING_RATE * (outputs.scores.shape[1] - 1), 0.5)
    doubt = chance_at_rate(outputs.scores, calibration.sharpness, label, rate)
    oddness = np.maximum(strangeness, expit((company.doubt - _ODD_COMPANY) / _ODD_SCALE))
    return Judgement(
        calibration,
        too_weak,
        swaps,
        wrong_labels,
        p_wrong,
        calibration.p_misread(evidence, strangeness),
        (strangeness > 0.5) & unchecked,
        _is_stray(company, yardstick, evidence) & unchecked,
        _suspicion(p_wrong, doubt, oddness) * unchecked,
    )


def verdicts(
    evidence: Evidence,
    zero_width: float,
    outlier: np.ndarray,
    p_wrong_label: np.ndarray | float = 0.0,
    reviewed: np.ndarray | bool = False,
) -> np.ndarray:
    """Return each readable digit's verdict. Without labels, the prediction stands for the label."""
    labelled, predicted = evidence.outputs.labelled, evidence.outputs.predicted
    decision = decision_values(labelled, zero_width)
    doubtful = in_band(decision) | (decision == 0) | (labelled.own != predicted.own)
    tests = np.broadcast_arrays(reviewed, np.greater(p_wrong_label, 0.5), outlier, doubtful)
    return np.select(tests, ["clear", "mislabelled", "outlier", "ambiguous"], "clear")


class _Labels(NamedTuple):
    swaps: list[Swap]
    chances: LabelChances


def _labels(
    outputs: Outputs,
    context: Context,
    strangeness: np.ndarray,
    split: np.ndarray,
    sharpness: float | None = None,
) -> _Labels:
    """Find one split's swaps, and fit its chances to the digits that no swap touches."""
    swaps = find_swaps(outputs, context.writers, split, context.counted)
    witnesses = context.counted.copy()
    for swap in swaps:
        witnesses[swap.rows] = False
    scores, codes = outputs.scores[split], outputs.labelled.own[split]
    return _Labels(
        swaps, fit_chances(scores, strangeness[split], codes, witnesses[split], sharpness)
    )


def _is_stray(company: Company, yardstick: Yardstick, evidence: Evidence) -> np.ndarray:
    apart = yardstick.is_lonely(evidence) & (yardstick.excess(evidence) > _STRAY_EXCESS)
    return apart & (company.doubt > _ODD_COMPANY) & (company.discord > _STRAY_DISCORD)


def _too_weak(calibration: Calibration, evidence: Evidence) -> bool:
    outputs = evidence.outputs
    disagreement = np.mean(outputs.predicted.own != outputs.labelled.own)
    guessing = 1 - np.bincount(outputs.labelled.own).max() / len(outputs.scores)
    is_unsure = calibration.p_misread(evidence).mean() > _TOO_WEAK
    return bool(is_unsure or disagreement > max(_NEAR_GUESSING * guessing, _TOO_NOISY))


def _strangeness(yardstick: Yardstick, evidence: Evidence, causes: np.ndarray) -> np.ndarray:
    return np.where(causes == SEVERAL, 1.0, yardstick.strangeness(evidence))


def _suspicion(p_wrong: np.ndarray, doubt: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """Likely wrong labels lie above ½, and all else below; oddness alone reaches ¼."""
    return np.where(p_wrong > 0.5, p_wrong, (1 - (1 - doubt) * (1 - oddness / 2)) / 2)
