"""From a model's readings to the chances that labels are wrong, and that digits are misread."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .._statistics import (
    Count,
    LabelChances,
    Neighbourhood,
    OutlierScale,
    Swap,
    chance_at_rate,
    find_swaps,
    fit_chances,
    neighbourhood_of,
)
from ..membership import nearest
from ..preprocessing import map_rows
from ..svm import Outputs
from ._collection import Readable
from ._model import Calibration, Readings, outlier_scores

_NEIGHBOURS, _POOL = 4, 3000  # of each digit, and the training digits among which they are sought
_TOO_WEAK = 0.12  # expected share of misreadings, beyond which they can pass for wrong labels
_NEAR_GUESSING, _TOO_NOISY = 0.7, 0.35  # of a guess's errors, and of all labels: no better than it
_STRAY_DISCORD, _STRAY_EXCESS = 0.2, 1.0  # a stray has both, and lies beyond _ODD_COMPANY
_ODD_COMPANY, _ODD_SCALE = 1.0, 0.25  # where around begins to raise suspicion, and how gently
_RANKING_RATE = 0.05  # of slips for each rival, assumed so that a clean collection is ranked too
_OUTLIER_TRUST, _LEAST_TRUST = 0.25, 0.001


@dataclass(frozen=True)
class Judgement:
    """The chances for labelled digits. Reviewed digits are above suspicion."""

    calibration: Calibration
    too_weak: bool
    swaps: list[Swap]
    wrong_labels: Count
    p_wrong_label: np.ndarray
    p_misread: np.ndarray
    outlier: np.ndarray
    stray: np.ndarray
    suspicion: np.ndarray

    @property
    def weights(self) -> np.ndarray:
        """Each digit's sample weight in the final model."""
        outlying = np.where(self.outlier | self.stray, _OUTLIER_TRUST, 1)
        return np.maximum((1 - self.p_wrong_label) * outlying, _LEAST_TRUST)


def find_neighbours(X: np.ndarray, digits: Readable, seed: int, jobs: int) -> np.ndarray:
    """Return each digit's nearest among the training digits that count."""
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(digits.training.counted))[:_POOL]
    return map_rows(lambda rows: nearest(X, rows, pool, _NEIGHBOURS), np.arange(len(X)), jobs)


def judge(readings: Readings, digits: Readable, neighbours: np.ndarray) -> Judgement:
    """Fit the scales and the chances on the training digits, and weigh every digit with them."""
    outputs, train = readings.outputs, ~digits.is_test
    learnt, label = train & digits.counted, outputs.labelled.own
    scale = OutlierScale.fit(
        outputs.scores[learnt], readings.distance[learnt], readings.isolation[learnt]
    )
    outlier_score = outlier_scores(scale, readings, digits.causes)

    # Each split has its own rate of wrong labels, and only the training split has a say in T.
    splits = [_labels(outputs, digits, outlier_score, train)]
    calibration = Calibration(scale, splits[0].chances.sharpness)
    if digits.is_test.any():
        splits.append(
            _labels(outputs, digits, outlier_score, digits.is_test, calibration.sharpness)
        )
    p_wrong = np.concatenate([split.chances.p_wrong for split in splits])
    swaps = [swap for split in splits for swap in split.swaps]
    variance = sum(split.chances.variance for split in splits)
    for swap in swaps:
        pooled = p_wrong[swap.rows] = swap.p_wrong(outputs.scores, calibration.sharpness)
        variance += float(pooled @ (1 - pooled))

    too_weak = _too_weak(calibration, readings[learnt])
    unchecked = ~digits.reviewed
    wrong_labels = Count.of(float(p_wrong @ unchecked), variance)
    p_wrong = np.minimum(p_wrong, 0.5 if too_weak else 1) * unchecked  # if so, none is accused
    excess = scale.excess(outputs.predicted.own, readings.distance)
    confidence = outputs.predicted.centre / scale.margin
    around = neighbourhood_of(neighbours, label, excess, confidence, learnt)
    rate = min(_RANKING_RATE * (outputs.scores.shape[1] - 1), 0.5)
    doubt = chance_at_rate(outputs.scores, calibration.sharpness, label, rate)
    oddness = np.maximum(outlier_score, expit((around.doubt - _ODD_COMPANY) / _ODD_SCALE))
    return Judgement(
        calibration,
        too_weak,
        swaps,
        wrong_labels,
        p_wrong,
        calibration.p_misread(readings, outlier_score),
        (outlier_score > 0.5) & unchecked,
        _is_stray(around, excess, readings.isolation > scale.isolated) & unchecked,
        _suspicion(p_wrong, doubt, oddness) * unchecked,
    )


class _Labels(NamedTuple):
    swaps: list[Swap]
    chances: LabelChances


def _labels(
    outputs: Outputs,
    digits: Readable,
    outlier_score: np.ndarray,
    split: np.ndarray,
    sharpness: float | None = None,
) -> _Labels:
    """Find one split's swaps, and fit its chances to the digits that no swap touches."""
    swaps = find_swaps(
        outputs.labelled.own, outputs.predicted.own, digits.writers, split, digits.counted
    )
    fitted_on = digits.counted.copy()
    for swap in swaps:
        fitted_on[swap.rows] = False
    scores, codes = outputs.scores[split], outputs.labelled.own[split]
    return _Labels(
        swaps, fit_chances(scores, outlier_score[split], codes, fitted_on[split], sharpness)
    )


def _is_stray(around: Neighbourhood, excess: np.ndarray, isolated: np.ndarray) -> np.ndarray:
    apart = isolated & (excess > _STRAY_EXCESS)
    return apart & (around.doubt > _ODD_COMPANY) & (around.disagreement > _STRAY_DISCORD)


def _too_weak(calibration: Calibration, readings: Readings) -> bool:
    outputs = readings.outputs
    disagreement = np.mean(outputs.predicted.own != outputs.labelled.own)
    guessing = 1 - np.bincount(outputs.labelled.own).max() / len(outputs.scores)
    is_unsure = calibration.p_misread(readings).mean() > _TOO_WEAK
    return bool(is_unsure or disagreement > max(_NEAR_GUESSING * guessing, _TOO_NOISY))


def _suspicion(p_wrong: np.ndarray, doubt: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """Likely wrong labels lie above ½, and all else below; oddness alone reaches ¼."""
    return np.where(p_wrong > 0.5, p_wrong, (1 - (1 - doubt) * (1 - oddness / 2)) / 2)
