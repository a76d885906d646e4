"""Chances in place of thresholds: how likely a label is to be wrong, and a digit to be misread.

Given a digit's out-of-fold scores s, the chances of its true class are p = softmax(T·s). A share
ρ of the labels slip, from class c to class y in proportion to W[c, y]:

    P(y | s) = (1 − ρ)·p_y + ρ·Σ_c p_c·W[c, y]

The second term's share of that sum is the chance that the label is wrong.

With the labels as the only evidence, T and ρ are fitted together, and ρ is the same for all digits.
That finds *plainly* wrong labels, since a model's misreadings thin out as the margin grows and
those do not. Wrong labels on hard digits thin out too, and pass for misreadings. They can be told
apart only if T is known from elsewhere; ρ is then free to fall with the margin.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaincinv, log_expit, logit, ndtri, softmax

from ._intervals import CONFIDENCE

# T is sought on this grid. Here and below, scores are in units of the typical winning one.
_SHARPNESS = np.geomspace(0.1, 40, 79)
_EXPECTED_SHARPNESS = 1.0, 8.0  # the range of fits to real collections, from weak models to strong
_LOG_SHARPNESS_SPREAD = 0.6  # the deviation of its prior
_RATES = expit(np.linspace(logit(1e-5), logit(0.45), 40))
_RATE_POWER = 0.25  # the prior is Beta(¼, 1): most labels are right, and often all of them
# Where ρ may fall with the margin: its log-odds at a margin of 0, and their fall to a typical one.
_ODDS_AT_ZERO, _FALLS = np.linspace(-11, 2, 27), np.linspace(0, 8, 9)
# A model that expects to misread more than this share also misreads about the excess with
# confidence, as seen on cluttered and on partly hidden digits. That much of ρ is the model's fault.
_WEAK = 0.07
_FITTED_ON = 2000  # digits that are read as labelled, and as many that are not
_OUTLIER_GUESS = 0.5  # over half of real outliers are read rightly, so their scores keep this say
_SHARED_ERROR = 0.04  # of a count, as seen with planted wrong labels
_TINY = 1e-30


@dataclass(frozen=True)
class LabelChances:
    """The fitted sharpness T, and what follows for the labels."""

    sharpness: float
    p_wrong: np.ndarray


@dataclass(frozen=True)
class Count:
    """An estimated count, and the ends of its interval."""

    estimate: int
    low: int
    high: int

    @classmethod
    def of(cls, chances: np.ndarray) -> "Count":
        """Count events that have these chances, with an interval from a gamma distribution."""
        mean, tail = float(chances.sum()) + 1e-6, (1 - CONFIDENCE) / 2
        # The chances were fitted to the same digits, so they also err together.
        scale = (2 * chances @ (1 - chances) + _TINY) / mean + _SHARED_ERROR**2 * mean
        low, high = scale * gammaincinv(mean / scale, [tail, 1 - tail])
        return cls(round(mean), min(math.floor(low), round(mean)), math.ceil(max(high, mean)))


def typical_score(scores: np.ndarray) -> float:
    """Return the median winning score, which is the unit of all margins."""
    return max(float(np.median(abs(scores.max(axis=1)))), 1e-9)


def label_margins(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return half of each label's lead over the best other class; below 0 if it is contradicted."""
    others = np.where(np.arange(scores.shape[1]) == codes[:, None], -np.inf, scores)
    return (_own(scores, codes) - others.max(axis=1)) / 2


def class_chances(scores: np.ndarray, sharpness: float, outlier_score: np.ndarray) -> np.ndarray:
    """Return p. As far as a picture is an outlier, its reading is partly a guess."""
    guess = _OUTLIER_GUESS * outlier_score[:, None]
    return (1 - guess) * softmax(sharpness * scores, axis=1) + guess / scores.shape[1]


def misread_given_label(
    p: np.ndarray, codes: np.ndarray, predicted: np.ndarray, p_wrong: np.ndarray
) -> np.ndarray:
    """Return the chance that a prediction is not the true class, once the label is known.

    Where the two differ, one of them at least is at fault, so the chances sum to 1 or more.
    """
    others = np.where(np.arange(p.shape[1]) == codes[:, None], 0, p + _TINY)
    share = _own(others, predicted) / others.sum(axis=1)
    return np.where(predicted == codes, p_wrong, 1 - p_wrong * share)


def fit_chances(
    scores: np.ndarray,
    outlier_score: np.ndarray,
    codes: np.ndarray,
    fitted_on: np.ndarray,
    sharpness: float | None = None,
    on_hard_digits: bool = False,
) -> LabelChances:
    """Fit the model to the digits `fitted_on`, and apply it to all.

    A `sharpness` fixes T. Only if it is owed nothing to such labels can they be taken to slip more
    often `on_hard_digits`.
    """
    fitted_on = fitted_on if fitted_on.any() else ~fitted_on
    typical = typical_score(scores[fitted_on])
    grid = _SHARPNESS / typical if sharpness is None else np.array([sharpness])
    axes = (_ODDS_AT_ZERO, _FALLS) if on_hard_digits else (logit(_RATES), 0)
    odds, fall = (axis.ravel() for axis in np.meshgrid(*axes))
    ease = scores.max(axis=1) / typical
    unusual = np.log(grid * typical / _expected_sharpness(ease[fitted_on])) / _LOG_SHARPNESS_SPREAD
    prior = _RATE_POWER * log_expit(odds) - unusual[:, None] ** 2 / 2
    some, weight = _stratified_sample(fitted_on, scores.argmax(axis=1) == codes)
    rates = expit(odds[:, None] - fall[:, None] * ease[some], dtype=np.float32)

    # W starts from the plainest disagreements, or many slips between look-alikes would pass for
    # the misreadings of a weak model.
    origins = np.eye(scores.shape[1])[scores.argmax(axis=1)] * (ease > 1)[:, None]
    by_sharpness = np.array(
        [class_chances(scores[some], T, outlier_score[some]) for T in grid], np.float32
    )
    if_right = by_sharpness[:, np.arange(len(some)), codes[some]]
    for _ in range(2):
        slips = _slips(origins * fitted_on[:, None], codes)
        if_wrong = np.vecdot(by_sharpness, slips[some], dtype=np.float32)
        likelihood = [
            np.log((1 - rates) * right + rates * wrong + _TINY) @ weight
            for right, wrong in zip(if_right, if_wrong, strict=True)
        ]
        belief = softmax(likelihood + prior)
        T, of_rates = float(np.exp(belief.sum(axis=1) @ np.log(grid))), belief.sum(axis=0)
        rho = expit(of_rates @ odds - of_rates @ fall * ease)
        p = class_chances(scores, T, outlier_score)
        origins = rho[:, None] * p * slips
        origins /= (origins.sum(axis=1) + (1 - rho) * _own(p, codes) + _TINY)[:, None]
    blunders = max(np.mean(1 - p[fitted_on].max(axis=1)) - _WEAK, 0)
    return LabelChances(T, origins.sum(axis=1) * max(1 - blunders / rho[fitted_on].mean(), 0))


def surprise(margins: np.ndarray) -> float:
    """Return −log of the likelihood of two classes' labels at the best T and ρ, given margins."""
    typical = max(float(np.median(np.abs(margins))), 1e-9)
    right = expit(_SHARPNESS[::4, None] / typical * margins).astype(np.float32)
    losses = [-np.log(rate + (1 - 2 * rate) * right).sum(axis=1) for rate in _RATES[::-3].tolist()]
    return float(np.min(losses))


def _expected_sharpness(winning: np.ndarray) -> float:
    """Return the T that the scores suggest without any label.

    Where all margins are alike, the labels cannot tell wrong labels from misreadings. But Gaussian
    classes whose margins have mean m and deviation σ have T·m = (m/σ)².
    """
    low, middle, high = np.quantile(winning, [0.25, 0.5, 0.75])
    deviation = max((high - low) / (2 * ndtri(0.75)), 1e-9)
    return float(np.clip((middle / deviation) ** 2, *_EXPECTED_SHARPNESS))


def _own(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return values[np.arange(len(codes)), codes]


def _stratified_sample(allowed: np.ndarray, agrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return enough rows to fit on, and how many each one stands for."""
    strata = [np.flatnonzero(allowed & side) for side in (agrees, ~agrees)]
    steps = [len(rows) // _FITTED_ON + 1 for rows in strata]
    samples = [rows[::step] for rows, step in zip(strata, steps, strict=True)]
    return np.concatenate(samples), np.repeat(steps, list(map(len, samples)))


def _slips(origins: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return W[c, y] for each digit's label y, from the chances that digits slipped from each c.

    No digit counts towards its own W, and every kind of slip is taken to have been seen once.
    """
    k = origins.shape[1]
    found = np.zeros((k, k))
    np.add.at(found, codes, origins)
    np.fill_diagonal(found, 0)
    slips = ((found[codes] - origins).clip(0) + 1) / (found.sum(axis=0) + k - 1)
    slips[np.arange(len(codes)), codes] = 0
    return slips
