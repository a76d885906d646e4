"""Turning a classifier's scores into chances.

Given a digit's out-of-fold scores s, the chances of its class are p = softmax(T·s). A share ρ of
the labels that T is fitted to may have slipped, to any of the other k − 1 classes:

    P(y | s) = (1 − ρ)·p_y + ρ·(1 − p_y) / (k − 1)

A model's misreadings thin out as the margin grows and slips do not, so the two can be fitted
together.
"""

import numpy as np
from scipy.special import expit, logit, ndtri, softmax

# T is sought on this grid. Here and below, scores are in units of the typical winning one.
_SHARPNESS = np.geomspace(0.1, 40, 79)
_EXPECTED_SHARPNESS = 1.0, 8.0  # the range of fits to real collections, from weak models to strong
_LOG_SHARPNESS_SPREAD = 0.6  # the deviation of its prior
_RATES = expit(np.linspace(logit(1e-5), logit(0.45), 40))
_RATE_POWER = 0.25  # the prior is Beta(¼, 1): most labels are right, and often all of them
_FITTED_ON = 2000  # digits that are read as labelled, and as many that are not
_OUTLIER_GUESS = 0.5  # over half of real outliers are read rightly, so their scores keep this say


def typical_score(scores: np.ndarray) -> float:
    """Return the median winning score, which is the unit of all margins."""
    return max(float(np.median(abs(scores.max(axis=1)))), 1e-9)


def class_chances(scores: np.ndarray, sharpness: float, outlier_score: np.ndarray) -> np.ndarray:
    """Return p. As far as a picture is an outlier, its reading is partly a guess."""
    guess = _OUTLIER_GUESS * outlier_score[:, None]
    return (1 - guess) * softmax(sharpness * scores, axis=1) + guess / scores.shape[1]


def fit_sharpness(scores: np.ndarray, outlier_score: np.ndarray, codes: np.ndarray) -> float:
    """Return T, as its mean over the posterior."""
    typical, others = typical_score(scores), scores.shape[1] - 1
    expected = _expected_sharpness(scores.max(axis=1) / typical)
    unusual = np.log(_SHARPNESS / expected) / _LOG_SHARPNESS_SPREAD
    prior = _RATE_POWER * np.log(_RATES)[:, None] - unusual**2 / 2
    some, weight = _stratified_sample(scores.argmax(axis=1) == codes)
    own = np.arange(len(some)), codes[some]
    scores, outlier_score = scores[some] / typical, outlier_score[some]
    p = np.array([class_chances(scores, T, outlier_score)[own] for T in _SHARPNESS])
    likelihood = [np.log((1 - rate) * p + rate * (1 - p) / others) @ weight for rate in _RATES]
    return float(np.exp(softmax(likelihood + prior).sum(axis=0) @ np.log(_SHARPNESS))) / typical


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


def _stratified_sample(agrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return enough rows to fit on, and how many each one stands for."""
    strata = [np.flatnonzero(side) for side in (agrees, ~agrees)]
    steps = [len(rows) // _FITTED_ON + 1 for rows in strata]
    samples = [rows[::step] for rows, step in zip(strata, steps, strict=True)]
    return np.concatenate(samples), np.repeat(steps, list(map(len, samples)))
