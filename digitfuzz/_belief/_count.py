"""From chances to a count, with its interval."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

_TAILS = 0.025, 0.975


@dataclass(frozen=True)
class Count:
    """An estimated count, and the ends of its interval."""

    estimate: int
    low: int
    high: int

    @classmethod
    def of(cls, chances: np.ndarray, shared: float = 0.5) -> "Count":
        """Count events that have these chances.

        The chances come from one model, so they err together: by the share `shared` of the doubt
        that they admit to.
        """
        chances = np.asarray(chances, float)
        mean, doubt = chances.sum() + 1e-6, chances @ (1 - chances) + 1e-6
        scale = (2 * doubt + (shared * doubt) ** 2) / mean
        low, high = scale * gammaincinv(mean / scale, _TAILS)
        high = min(math.ceil(max(high, mean) - 1e-3), np.count_nonzero(chances))
        return cls(round(mean), min(math.floor(low + 1e-3), round(mean)), int(high))
