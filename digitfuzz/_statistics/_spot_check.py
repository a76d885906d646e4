"""Counting wrong labels from a random sample that a person has checked.

Wrong labels on hard digits and a model's own misreadings leave the same traces in the scores, so
only outside evidence can tell them apart. A spot check draws digits at random, the doubtful ones
more often, and a person says what each is. Those answers fit a curve over a label's margin s:

    P(wrong | s) = σ(slope · (midpoint − s))

The curve, summed over the digits that nobody has checked, is the count. Which digits are drawn
depends on s alone, so it does not bias the fit, and any first part of a draw is itself a draw.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, ndtr, softmax

from ._chances import Count
from ._intervals import CONFIDENCE

# A digit is drawn in proportion to √σ(−8s) + 0.01. The root spreads the answers over the margins
# at which the curve is least known, and the floor gives every digit some chance.
_DRAW_SLOPE, _DRAW_FLOOR = 8.0, 0.01
_MIDPOINTS, _SLOPES = np.linspace(-2.5, 1.5, 81), np.geomspace(1, 40, 20)
# The prior, from curves fitted to every label of collections with planted and machine-made faults.
_MIDPOINT, _MIDPOINT_SPREAD = -0.2, 0.4
_SLOPE, _LOG_SLOPE_SPREAD = 9.0, 0.6
_BIN = 0.02  # margins that are this alike are summed as one


def draw_weights(margins: np.ndarray) -> np.ndarray:
    """Return how likely each digit is to be drawn next, in proportion."""
    return np.sqrt(expit(-_DRAW_SLOPE * margins)) + _DRAW_FLOOR


def draw_spot_check(margins: np.ndarray, n: int, rng: np.random.Generator) -> np.ndarray:
    """Return up to n rows in the order drawn. A longer draw begins with the shorter one."""
    return np.argsort(rng.exponential(size=len(margins)) / draw_weights(margins))[:n]


@dataclass(frozen=True)
class Curves:
    """A grid of curves P(wrong | s), and the belief in each."""

    midpoint: np.ndarray
    slope: np.ndarray
    belief: np.ndarray

    @classmethod
    def prior(cls) -> "Curves":
        """Return the belief before any answer."""
        midpoint, slope = (axis.ravel() for axis in np.meshgrid(_MIDPOINTS, _SLOPES))
        distance = np.hypot(
            (midpoint - _MIDPOINT) / _MIDPOINT_SPREAD, np.log(slope / _SLOPE) / _LOG_SLOPE_SPREAD
        )
        return cls(midpoint, slope, softmax(-(distance**2) / 2))

    def given(
        self, margins: np.ndarray, wrong: np.ndarray, weights: np.ndarray | float = 1.0
    ) -> "Curves":
        """Return the belief after some answers."""
        likelihood = log_expit(self._log_odds(margins) * np.where(wrong, 1, -1)) * weights
        belief = softmax(np.log(self.belief) + likelihood.sum(axis=1))
        return Curves(self.midpoint, self.slope, belief)

    def chances(self, margins: np.ndarray) -> np.ndarray:
        """Return the chance that each label is wrong."""
        knots = np.arange(margins.min(initial=0), margins.max(initial=0) + _BIN, _BIN)
        return np.interp(margins, knots, self.belief @ expit(self._log_odds(knots)))

    def moments(self, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each curve, the mean and variance of the number of wrong labels."""
        bins, sizes = np.unique(np.round(margins / _BIN), return_counts=True)
        p = expit(self._log_odds(bins * _BIN))
        return p @ sizes, p * (1 - p) @ sizes

    def count(self, margins: np.ndarray) -> Count:
        """Return the median number of wrong labels among unchecked digits, and its interval."""
        mean, variance = self.moments(margins)
        deviation, tail = np.sqrt(variance) + 1e-9, (1 - CONFIDENCE) / 2

        def quantile(level: float) -> int:
            return bisect_left(
                range(len(margins)),
                level,
                key=lambda n: self.belief @ ndtr((n + 0.5 - mean) / deviation),
            )

        return Count(quantile(0.5), quantile(tail), quantile(1 - tail))

    def _log_odds(self, margins: np.ndarray) -> np.ndarray:
        return self.slope[:, None] * (self.midpoint[:, None] - margins)
