"""Chances in place of thresholds: how likely a label is to be wrong, and a prediction.

Given a digit's out-of-fold scores s, the chances of its true class are p = softmax(T·s). A share
ρ of the labels slip, from class c to class y in proportion to W[c, y]:

    P(y | s) = (1 − ρ)·p_y + ρ·Σ_c p_c·W[c, y]

The second term's share of that sum is the chance that the label is wrong, and 1 − max p that
the digit is misread. T and ρ are fitted together, which keeps a weak model's errors from passing
for wrong labels: errors thin out as the margin grows, and wrong labels do not.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaincinv, logit, softmax

from ._intervals import CONFIDENCE

# T is sought on this grid, in units of the typical winning score.
_SHARPNESS = np.geomspace(0.1, 40, 40)
_EXPECTED_SHARPNESS = 1.0, 8.0  # the range of fits to real collections, from weak models to strong
_SHARPNESS_SPREAD = 0.6  # the deviation of the log-normal prior
_QUARTILES_TO_DEVIATION = 1.349
_RATES = expit(np.linspace(logit(1e-5), logit(0.45), 80))
_RATE_PRIOR = 0.25 * np.log(_RATES) + 4 * np.log1p(-_RATES)  # Beta(¼, 4): most labels are right
_PAIR_PRIORS = (0.1, 0.5, 2.0, 10.0, 1e6)  # slips' worth of belief that all pairs are alike
_MISFIT = 0.03  # of a count. Its variance is doubled too, since W is taken as known and is not
_GLANCE = 5000  # digits
_BIN = 0.1  # of log-odds: digits that are this alike are fitted as one
_NEGLIGIBLE, _TINY = 1e-12, 1e-30


@dataclass(frozen=True)
class LabelChances:
    """The fitted sharpness T, and what follows for the labels."""

    sharpness: float
    p_wrong: np.ndarray
    variance: float
    """Of the number of wrong labels."""


@dataclass(frozen=True)
class Count:
    """An estimated count, and the ends of its interval."""

    estimate: int
    low: int
    high: int

    @classmethod
    def of(cls, mean: float, variance: float) -> "Count":
        """Take the interval from the gamma distribution with these moments."""
        mean, tail = max(mean, 1e-6), (1 - CONFIDENCE) / 2
        scale = (2 * variance + (_MISFIT * mean) ** 2) / mean
        low, high = scale * gammaincinv(mean / scale, [tail, 1 - tail])
        return cls(round(mean), min(round(low), round(mean)), math.ceil(max(high, mean)))


def class_chances(scores: np.ndarray, sharpness: float, outlier_score: np.ndarray) -> np.ndarray:
    """Return p. As far as a picture is outlying, its scores say nothing, and classes are even."""
    outlying = outlier_score[:, None]
    return (1 - outlying) * softmax(sharpness * scores, axis=1) + outlying / scores.shape[1]


def fit_chances(
    scores: np.ndarray,
    outlier_score: np.ndarray,
    codes: np.ndarray,
    fitted_on: np.ndarray,
    sharpness: float | None = None,
) -> LabelChances:
    """Fit the model to the `fitted_on`, and apply it to all. For test digits, T is given."""
    fitted_on = fitted_on if fitted_on.any() else ~fitted_on
    typical = max(float(np.median(np.abs(scores[fitted_on].max(axis=1)))), 1e-9)
    grid = _SHARPNESS / typical if sharpness is None else np.array([sharpness])
    expected = _expected_sharpness(scores[fitted_on].max(axis=1)) / typical
    prior = -0.5 * (np.log(grid / expected) / _SHARPNESS_SPREAD) ** 2
    # Begun from even slips, many between look-alikes would pass for the errors of a weak model.
    read = np.eye(scores.shape[1])[scores.argmax(axis=1)]
    plain = fitted_on & (scores.max(axis=1) > typical)
    # With all belief on one class, any rate prefers the same W.
    slips = _likeliest_slips(_without_own(read.copy(), codes), read, codes, plain, rate=0.5)
    seen = scores[fitted_on], outlier_score[fitted_on], codes[fitted_on]
    if len(codes) > 2 * _GLANCE:  # a sample soon rules out most of the grid
        some = np.flatnonzero(fitted_on)[:: len(codes) // _GLANCE]
        sampled = scores[some], outlier_score[some], codes[some], slips[some]
        best = np.array([_fit_rates(T, *sampled)[0].max() for T in grid])
        likely = softmax(best) > _NEGLIGIBLE
        grid, prior = grid[likely], prior[likely]
    for _ in range(2):  # with the plain slips, and then with all that the first pass found
        fits = [_fit_rates(T, *seen, slips[fitted_on]) for T in grid]
        likelihood, count, variance = np.swapaxes(fits, 0, 1)
        belief = softmax(likelihood + prior[:, None] + _RATE_PRIOR)
        T = float(np.exp(belief.sum(axis=1) @ np.log(grid)))
        rate = float(np.exp(belief.sum(axis=0) @ np.log(_RATES)))
        p = class_chances(scores, T, outlier_score)
        origins = rate * p * slips
        origins /= (origins.sum(axis=1) + (1 - rate) * _own(p, codes) + _TINY)[:, None]
        slips = _likeliest_slips(origins, p, codes, fitted_on, rate)
        likely = belief.sum(axis=1) > _NEGLIGIBLE
        grid, prior = grid[likely], prior[likely]
    spread = variance + (count - np.sum(belief * count)) ** 2
    return LabelChances(T, origins.sum(axis=1), float(np.sum(belief * spread)))


def chance_at_rate(
    scores: np.ndarray, sharpness: float, codes: np.ndarray, rate: float
) -> np.ndarray:
    """Return the chance that each label is wrong, if labels slipped to a rival at a given rate."""
    right = _own(softmax(sharpness * scores, axis=1), codes)
    slipped = rate * (1 - right)
    return slipped / (slipped + (1 - rate) * right)


def surprise(margins: np.ndarray) -> float:
    """Return −log of the likelihood of two classes' labels at the best T and ρ, given margins."""
    typical = max(float(np.median(np.abs(margins))), 1e-9)
    right = expit(_SHARPNESS[::2, None] / typical * margins).astype(np.float32)
    losses = [-np.log(rate + (1 - 2 * rate) * right).sum(axis=1) for rate in _RATES[::-6].tolist()]
    return float(np.min(losses))


def _expected_sharpness(winning: np.ndarray) -> float:
    """Return the T that the scores suggest without any label, in units of the typical one.

    Where all margins are alike, the labels cannot tell wrong labels from errors. But Gaussian
    classes whose margins have mean m and deviation σ have T·m = (m/σ)².
    """
    low, middle, high = np.quantile(winning, [0.25, 0.5, 0.75])
    deviation = max((high - low) / _QUARTILES_TO_DEVIATION, 1e-9)
    return float(np.clip((middle / deviation) ** 2, *_EXPECTED_SHARPNESS))


def _own(p: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return p[np.arange(len(codes)), codes]


def _without_own(slips: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`slips[i, c]` is W[c, y] for digit i's label y, and no label slips to itself."""
    slips[np.arange(len(codes)), codes] = 0
    return slips


def _fit_rates(
    T: float, scores: np.ndarray, outlier_score: np.ndarray, codes: np.ndarray, slips: np.ndarray
) -> np.ndarray:
    """Return, for each ρ: the log-likelihood, and the mean and variance of the wrong labels."""
    p = class_chances(scores, T, outlier_score)
    right, slipped = np.log(_own(p, codes) + _TINY), np.log(np.vecdot(p, slips) + _TINY)
    odds = slipped - right
    bins = ((odds - odds.min()) / _BIN).astype(int)
    counts, sums = np.bincount(bins), np.bincount(bins, odds)
    counts, sums = counts[counts > 0], sums[counts > 0]
    odds = logit(_RATES)[:, None] + sums / counts
    likelihood = right.sum() + len(codes) * np.log1p(-_RATES) + np.logaddexp(0, odds) @ counts
    return np.array([likelihood, expit(odds) @ counts, expit(odds) * expit(-odds) @ counts])


def _slips(origins: np.ndarray, codes: np.ndarray, prior: float) -> np.ndarray:
    """Estimate W, from the chance `origins[i, c]` that digit i slipped from class c.

    No digit counts towards its own W.
    """
    k = origins.shape[1]
    found = np.zeros((k, k))
    np.add.at(found, codes, origins)
    others = (found[codes] - origins).clip(0)
    return _without_own((others + prior) / (found.sum(axis=0) + prior * (k - 1)), codes)


def _likeliest_slips(
    origins: np.ndarray, p: np.ndarray, codes: np.ndarray, fitted_on: np.ndarray, rate: float
) -> np.ndarray:
    """Return W, drawn towards even slips as far as the likelihood prefers."""
    unslipped = (1 - rate) * _own(p, codes) + _TINY
    return max(
        (_slips(origins * fitted_on[:, None], codes, prior) for prior in _PAIR_PRIORS),
        key=lambda slips: np.log(unslipped + rate * np.vecdot(p, slips))[fitted_on].sum(),
    )
