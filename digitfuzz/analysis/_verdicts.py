"""From the evidence on each digit to its chances, and to the count of wrong labels.

Evidence on the labels comes in steps, each of which overrules the last where it speaks: the run's
own model, a reference's second opinion, a person's spot check, and a writer's swapped labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .._statistics import (
    Count,
    OutlierScale,
    Swap,
    class_chances,
    count_readings,
    find_mixed,
    find_swaps,
    fit_chances,
    is_harder,
    label_margins,
    misread_given_label,
    neighbourhood_of,
)
from ..membership import nearest
from ..preprocessing import map_rows
from ._collection import Readable
from ._model import Calibration, Readings, outlier_scores
from ._second_opinion import Opinion
from ._spot_check import Answers

_NEIGHBOURS, _POOL = 4, 3000  # of each digit, and the training digits among which they are sought
_NEAR_GUESSING, _TOO_NOISY = 0.7, 0.35  # of a guess's errors, and of all labels: no better than it
_STRAY_DISAGREEMENT, _STRAY_EXCESS = 0.2, 1.0  # a stray has both, and odd neighbours
_ODD_NEIGHBOURS, _ODD_SCALE = 1.0, 0.25  # where they begin to raise suspicion, and how gently
# T for the mean of two readers' scores, from the misreadings of that mean on four clean sources;
# and the share of it that the reference has alone.
_JOINT_SHARPNESS, _ALONE = 6.5, 0.7
_HALF_TRUSTED = 5  # answers, at which a spot check has as much say in the chances as the model
# In trials with machine-made labels, the wrong ones were at most 1.4 times the contradicted ones.
_TIMES_CONTRADICTED, _UNSEEN = 1.9, 9
_LEAST_WEIGHT = 0.001


@dataclass(frozen=True)
class LabelFindings:
    """What is known about the labels as a whole. Reviewed digits are left out of the counts."""

    wrong: Count
    contradicted: int
    too_weak: bool
    test_differs: bool
    mixed: list[tuple[int, int]]
    swaps: list[Swap]


@dataclass(frozen=True)
class Judgement:
    """The chances of each readable digit. Reviewed digits are above suspicion."""

    calibration: Calibration
    margins: np.ndarray
    """Of the labels, in typical ones. A spot check draws by them."""
    p_wrong_label: np.ndarray
    p_misread: np.ndarray
    outlier: np.ndarray
    stray: np.ndarray
    suspicion: np.ndarray
    mixed: np.ndarray
    """Whether a digit lies between two classes whose labels are mixed, with nothing to decide."""
    labels: LabelFindings | None = None

    @property
    def weights(self) -> np.ndarray:
        """Each digit's sample weight in training."""
        return np.maximum(1 - self.p_wrong_label, _LEAST_WEIGHT)


def find_neighbours(X: np.ndarray, digits: Readable, seed: int, jobs: int) -> np.ndarray:
    """Return each digit's nearest among the training digits that count."""
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(digits.training.counted))[:_POOL]
    return map_rows(lambda rows: nearest(X, rows, pool, _NEIGHBOURS), np.arange(len(X)), jobs)


def judge(
    readings: Readings,
    digits: Readable,
    neighbours: np.ndarray,
    answers: Answers,
    opinion: Opinion | None = None,
) -> Judgement:
    """Fit the scales and the chances on the training digits, and weigh every digit with them."""
    scores, predicted, label = readings.outputs.scores, readings.outputs.predicted.own, digits.codes
    train, test, unchecked = ~digits.is_test, digits.is_test, ~digits.reviewed
    learnt = train & digits.counted
    scale = OutlierScale.fit(scores[learnt], readings.distance[learnt], readings.isolation[learnt])
    outlier_score = outlier_scores(scale, readings, digits.causes)

    # Labels that went astray in bulk would distort a fit, so they are set apart first.
    swaps = [
        swap
        for split in (train, test)
        for swap in find_swaps(label, predicted, digits.writers, split, digits.counted)
    ]
    usable = digits.counted.copy()
    for swap in swaps:
        usable[swap.rows] = False
    confusion = count_readings(label[train & usable], predicted[train & usable], scores.shape[1])
    too_weak = _is_near_guessing(confusion)
    pairs = [] if too_weak else find_mixed(confusion)
    mixed = np.zeros(len(label), bool)
    for pair in pairs:
        mixed |= np.isin(label, pair) & np.isin(predicted, pair)

    # The run's own model. Each split is fitted alone, so test labels change no training digit.
    p_wrong, fitted_on = np.zeros(len(label)), usable & ~mixed
    own = fit_chances(scores[train], outlier_score[train], label[train], fitted_on[train])
    p_wrong[train], calibration = own.p_wrong, Calibration(scale, own.sharpness)
    p = class_chances(scores, own.sharpness, outlier_score)
    test_differs = test.any() and is_harder(
        1 - p[test].max(axis=1), 1 - p[learnt].max(axis=1).mean()
    )
    if test.any():
        p_wrong[test] = fit_chances(
            scores[test], outlier_score[test], label[test], fitted_on[test]
        ).p_wrong
    if mixed.any():
        p_wrong[mixed] = np.mean((label != predicted)[mixed])
    unfit = test & test_differs | too_weak  # the model's calibration does not hold for these

    # A second opinion owes nothing to these labels, so it can find wrong ones on hard digits too.
    evidence, cluttered = scores / scale.margin, digits.ink_in_doubt & (not len(answers))
    if opinion is not None:
        joint = (evidence + opinion.scores) / 2
        alone = opinion.alone | mixed | unfit
        joint[alone] = _ALONE * opinion.scores[alone]
        evidence[opinion.counts] = joint[opinion.counts]
        for rows in filter(np.any, (opinion.counts & train, opinion.counts & test)):
            seen = evidence[rows], outlier_score[rows], label[rows], usable[rows]
            p_wrong[rows] = fit_chances(*seen, _JOINT_SHARPNESS, on_hard_digits=True).p_wrong
            p[rows] = class_chances(evidence[rows], _JOINT_SHARPNESS, outlier_score[rows])
        mixed, unfit = mixed & ~opinion.counts, unfit & ~opinion.counts
        cluttered &= ~opinion.counts | (digits.causes != "")  # clutter misleads the reference too
    margins = np.where(mixed, 0, label_margins(evidence, answers.labels_before(label)))

    # A spot check measures how often labels with each margin are wrong.
    if len(answers):
        say = len(answers) / (len(answers) + _HALF_TRUSTED)
        p_wrong = (1 - say) * p_wrong + say * answers.curves(margins).chances(margins)
    for swap in swaps:
        p_wrong[swap.rows] = swap.p_wrong(scores, own.sharpness)
        cluttered[swap.rows] = False

    contradicted = int(np.sum((label != predicted) & unchecked))
    if len(answers):
        wrong = answers.count(margins, unchecked)
    else:
        plain = Count.of(p_wrong[unchecked & ~unfit & ~cluttered])
        doubted = max(contradicted, np.sum((margins < 0) & unchecked))
        hidden = _hidden_by_mixing(confusion, pairs) + np.sum((margins < 0) & unchecked)
        high = max(plain.high, _TIMES_CONTRADICTED * doubted + _UNSEEN, hidden * mixed.any())
        wrong = Count(plain.estimate, plain.low, int(min(high, unchecked.sum())))
    spared = mixed | unfit | cluttered  # none of these is accused
    p_wrong = np.minimum(p_wrong, np.where(spared, 0.5, 1)) * unchecked

    stray, oddness = _strays(scale, readings, digits, neighbours)
    doubt = expit(-2 * own.sharpness * scale.margin * margins)
    return Judgement(
        calibration,
        margins,
        p_wrong,
        misread_given_label(p, label, predicted, p_wrong),
        (outlier_score > 0.5) & unchecked,
        stray & unchecked,
        _suspicion(p_wrong, doubt, np.maximum(outlier_score, oddness)) * unchecked,
        mixed,
        LabelFindings(wrong, contradicted, too_weak, bool(test_differs), pairs, swaps),
    )


def _is_near_guessing(confusion: np.ndarray) -> bool:
    n = max(confusion.sum(), 1)
    disagreement, guessing = 1 - confusion.trace() / n, 1 - confusion.sum(axis=1).max() / n
    return bool(disagreement > max(_NEAR_GUESSING * guessing, _TOO_NOISY))


def _hidden_by_mixing(confusion: np.ndarray, pairs: list[tuple[int, int]]) -> float:
    """Return how many wrong labels mixed classes may hold.

    If most 4s are labelled 9, the model agrees with those, and contradicts the right labels. For
    each 4 that kept its label, as many were moved as the odds that it is read as 9.
    """
    sizes = confusion.sum(axis=1)
    return sum(
        min(sizes[b], sizes[a] * confusion[a, b] / max(sizes[a] - confusion[a, b], 1))
        for a, b in pairs
    )


def _strays(
    scale: OutlierScale, readings: Readings, digits: Readable, neighbours: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which digits seem to be of none of the classes, and a degree of that from 0 to 1."""
    predicted, learnt = readings.outputs.predicted, digits.counted & ~digits.is_test
    excess = scale.excess(predicted.own, readings.distance)
    confidence = predicted.centre / scale.margin
    around = neighbourhood_of(neighbours, digits.codes, excess, confidence, learnt)
    apart = (readings.isolation > scale.isolated) & (excess > _STRAY_EXCESS)
    stray = apart & (around.doubt > _ODD_NEIGHBOURS) & (around.disagreement > _STRAY_DISAGREEMENT)
    return stray, expit((around.doubt - _ODD_NEIGHBOURS) / _ODD_SCALE)


def _suspicion(p_wrong: np.ndarray, doubt: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """Likely wrong labels lie above ½, and all else below; oddness alone reaches ¼."""
    return np.where(p_wrong > 0.5, p_wrong, (1 - (1 - doubt) * (1 - oddness / 2)) / 2)
