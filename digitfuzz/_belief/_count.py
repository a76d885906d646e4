"""From chances to a count, with its interval."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, gammaincinv, logit

_TAILS = 0.025, 0.975


@dataclass(frozen=True)
class Count:
    """An estimated count, and the ends of its interval."""

    estimate: int
    low: int
    high: int

    @classmethod
    def of(cls, chances: np.ndarray, leeway: ArrayLike = (-0.5, 0.5)) -> "Count":
        """Count events that have these chances.

        The chances come from one model, so they err together. `leeway` says by how much their
        log-odds may all be off, downwards and upwards; it may have a row for each.
        """
        ends = expit(logit(np.asarray(chances, float))[:, None] + leeway)
        mean, variance = ends.sum(axis=0) + 1e-9, np.sum(ends * (1 - ends), axis=0) + 1e-12
        low, high = variance / mean * gammaincinv(mean**2 / variance, _TAILS)
        estimate, possible = round(float(np.sum(chances))), int(np.count_nonzero(chances))
        high = min(math.ceil(max(high, mean[1])), possible)
        return cls(estimate, min(math.floor(low + 1e-3), estimate), max(high, estimate))
