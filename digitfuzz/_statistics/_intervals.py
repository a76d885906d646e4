"""Intervals for an error rate, in which writers, not digits, are the independent units."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri, stdtrit

CONFIDENCE = 0.95
_ANONYMOUS = 20  # groups into which digits without a writer are dealt


def units(writers: np.ndarray) -> np.ndarray:
    """Number the writers. Digits whose writer is "" are not one person's, so they are dealt out."""
    names, unit = np.unique(writers, return_inverse=True)
    unit[writers == ""] = len(names) + np.arange(np.sum(writers == "")) % _ANONYMOUS
    return unit


def count_named(writers: np.ndarray) -> int:
    """Return how many different writers are known."""
    return int(np.count_nonzero(np.unique(writers)))


def error_interval(
    errors: ArrayLike, n: ArrayLike, confidence: float = CONFIDENCE, effect: ArrayLike = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Clopper–Pearson interval, with both counts divided by a design effect."""
    tail, wrong = (1 - confidence) / 2, np.divide(errors, effect)
    right = np.divide(n, effect) - wrong
    low = betaincinv(np.maximum(wrong, 1e-9), right + 1, tail)
    high = betaincinv(wrong + 1, np.maximum(right, 1e-9), 1 - tail)
    return np.where(wrong > 0, low, 0.0), np.where(right > 0, high, 1.0)


def design_effect(errors: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """Return how many digits are worth one independent one, from counts with a row a writer.

    It is the variance between writers over the binomial one, widened because few writers give
    a poor estimate of it (Korn and Graubard's adjustment).
    """
    n, writers = np.maximum(digits.sum(axis=0), 1), np.count_nonzero(digits, axis=0)
    rate, freedom = errors.sum(axis=0) / n, np.maximum(writers - 1, 1)
    between = np.sum((errors - rate * digits) ** 2, axis=0) * writers / freedom
    ratio = between / np.maximum(n * rate * (1 - rate), 1e-9)
    level = (1 + CONFIDENCE) / 2
    widening = np.where(writers > 1, stdtrit(freedom, level) / ndtri(level), 1) ** 2
    return np.minimum(np.maximum(ratio, 1) * widening, n / np.maximum(writers, 1)).clip(1)


def effect_of(wrong: np.ndarray, writers: np.ndarray) -> float:
    """Return the design effect for some digits, which is 1 if their writers are unknown."""
    if count_named(writers) < 2:
        return 1.0
    writer = units(writers)
    return float(design_effect(np.bincount(writer, wrong), np.bincount(writer)))


def difference_interval(
    before: np.ndarray, after: np.ndarray, effects: tuple[float, float], confidence: float
) -> tuple[float, float]:
    """Return an interval for the change in a share, from two independent samples of booleans.

    Each share's own interval lends its nearer side, as in Newcombe, "Interval estimation for the
    difference between independent proportions".
    """
    (low_1, high_1), (low_2, high_2) = (
        error_interval(sample.sum(), len(sample), confidence, effect)
        for sample, effect in zip((before, after), effects, strict=True)
    )
    first, second = before.mean(), after.mean()
    return (
        second - first - np.hypot(second - low_2, high_1 - first),
        second - first + np.hypot(high_2 - second, first - low_1),
    )
