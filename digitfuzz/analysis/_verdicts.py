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


@dataclass(frozen=True)
class _Bulk:
    """Labels that are wrong by the writer or by the class, rather than one by one."""

    swaps: list[Swap]
    usable: np.ndarray
    """The digits that count, and are in no swap."""
    confusion: np.ndarray
    """Of those in the training split."""
    too_weak: bool
    pairs: list[tuple[int, int]]
    """The classes whose labels look mixed."""


@dataclass
class _Evidence:
    """What is known of each label so far. Each step revises it."""

    sharpness: float
    test_differs: bool
    scores: np.ndarray
    """In units of the typical winning one."""
    p: np.ndarray
    """The chance of each class, whatever the label."""
    p_wrong: np.ndarray
    mixed: np.ndarray
    unfit: np.ndarray
    """Where the model's calibration does not hold."""
    cluttered: np.ndarray
    """Where the ink, rather than the label, may be why the two disagree."""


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
    learnt, unchecked = ~digits.is_test & digits.counted, ~digits.reviewed
    scale = OutlierScale.fit(scores[learnt], readings.distance[learnt], readings.isolation[learnt])
    outlier_score = outlier_scores(scale, readings, digits.causes)
    bulk = _errors_in_bulk(predicted, digits, scores.shape[1])

    evidence = _by_own_model(scores, outlier_score, digits, bulk, scale.margin)
    evidence.cluttered &= not len(answers)
    if opinion is not None:
        _add_opinion(evidence, opinion, outlier_score, digits, bulk.usable)
    margins = label_margins(evidence.scores, answers.labels_before(label))
    margins[evidence.mixed] = 0
    evidence.p_wrong = answers.revised(evidence.p_wrong, margins)
    for swap in bulk.swaps:
        evidence.p_wrong[swap.rows] = swap.p_wrong(scores, evidence.sharpness)
        evidence.cluttered[swap.rows] = False

    contradicted = int(np.sum((label != predicted) & unchecked))
    if len(answers):
        wrong = answers.count(margins, unchecked)
    else:
        wrong = _range_of_wrong_labels(evidence, bulk, margins, contradicted, unchecked)
    spared = evidence.mixed | evidence.unfit | evidence.cluttered  # none of these is accused
    p_wrong = np.minimum(evidence.p_wrong, np.where(spared, 0.5, 1)) * unchecked
    stray, oddness = _strays(scale, readings, digits, neighbours)
    doubt = expit(-2 * evidence.sharpness * scale.margin * margins)
    return Judgement(
        Calibration(scale, evidence.sharpness),
        margins,
        p_wrong,
        misread_given_label(evidence.p, label, predicted, p_wrong),
        (outlier_score > 0.5) & unchecked,
        stray & unchecked,
        _suspicion(p_wrong, doubt, np.maximum(outlier_score, oddness)) * unchecked,
        evidence.mixed,
        LabelFindings(
            wrong, contradicted, bulk.too_weak, evidence.test_differs, bulk.pairs, bulk.swaps
        ),
    )


def _errors_in_bulk(predicted: np.ndarray, digits: Readable, n_classes: int) -> _Bulk:
    """Find the labels that went astray together, which would distort a fit to single slips."""
    label, train = digits.codes, ~digits.is_test
    swaps = [
        swap
        for split in (train, digits.is_test)
        for swap in find_swaps(label, predicted, digits.writers, split, digits.counted)
    ]
    usable = digits.counted.copy()
    for swap in swaps:
        usable[swap.rows] = False
    confusion = count_readings(label[train & usable], predicted[train & usable], n_classes)
    too_weak = _is_near_guessing(confusion)
    return _Bulk(swaps, usable, confusion, too_weak, [] if too_weak else find_mixed(confusion))


def _by_own_model(
    scores: np.ndarray, outlier_score: np.ndarray, digits: Readable, bulk: _Bulk, margin: float
) -> _Evidence:
    """Fit each split alone, so that test labels change nothing for a training digit."""
    label, predicted, test = digits.codes, scores.argmax(axis=1), digits.is_test
    mixed, p_wrong = np.zeros(len(label), bool), np.zeros(len(label))
    for pair in bulk.pairs:
        mixed |= np.isin(label, pair) & np.isin(predicted, pair)

    def fit(rows: np.ndarray) -> float:
        fitted_on = (bulk.usable & ~mixed)[rows]
        found = fit_chances(scores[rows], outlier_score[rows], label[rows], fitted_on)
        p_wrong[rows] = found.p_wrong
        return found.sharpness

    sharpness, test_differs = fit(~test), False
    p = class_chances(scores, sharpness, outlier_score)
    if test.any():
        fit(test)
        usual = 1 - p[~test & digits.counted].max(axis=1).mean()
        test_differs = bool(is_harder(1 - p[test].max(axis=1), usual))
    if mixed.any():
        p_wrong[mixed] = np.mean((label != predicted)[mixed])
    unfit, cluttered = test & test_differs | bulk.too_weak, digits.ink_in_doubt.copy()
    return _Evidence(sharpness, test_differs, scores / margin, p, p_wrong, mixed, unfit, cluttered)


def _add_opinion(
    evidence: _Evidence,
    opinion: Opinion,
    outlier_score: np.ndarray,
    digits: Readable,
    usable: np.ndarray,
) -> None:
    """It owes nothing to these labels, so it can find wrong ones on hard digits too."""
    joint, counts = (evidence.scores + opinion.scores) / 2, opinion.counts
    alone = opinion.alone | evidence.mixed | evidence.unfit
    joint[alone] = _ALONE * opinion.scores[alone]
    evidence.scores[counts] = joint[counts]
    for rows in filter(np.any, (counts & ~digits.is_test, counts & digits.is_test)):
        seen = joint[rows], outlier_score[rows], digits.codes[rows], usable[rows]
        evidence.p_wrong[rows] = fit_chances(*seen, _JOINT_SHARPNESS, on_hard_digits=True).p_wrong
        evidence.p[rows] = class_chances(joint[rows], _JOINT_SHARPNESS, outlier_score[rows])
    evidence.mixed &= ~counts
    evidence.unfit &= ~counts
    evidence.cluttered &= ~counts | (digits.causes != "")  # clutter misleads the reference too


def _range_of_wrong_labels(
    evidence: _Evidence, bulk: _Bulk, margins: np.ndarray, contradicted: int, unchecked: np.ndarray
) -> Count:
    """Without a spot check, count the plainly wrong ones, and bound all that may be."""
    plain = Count.of(evidence.p_wrong[unchecked & ~evidence.unfit & ~evidence.cluttered])
    outscored = np.sum((margins < 0) & unchecked)
    high = max(plain.high, _TIMES_CONTRADICTED * max(contradicted, outscored) + _UNSEEN)
    if evidence.mixed.any():
        high = max(high, _hidden_by_mixing(bulk.confusion, bulk.pairs) + outscored)
    return Count(plain.estimate, plain.low, int(min(high, unchecked.sum())))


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
