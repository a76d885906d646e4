"""The one quadratic programme that every dual in the package is a case of.

Each of n samples owns one or two variables a, and each variable a group g = ±1. With u the
sum of a sample's a, and t the sum of its g·a:

    maximise   pᵀa − ½ uᵀKu − ½ coupling · tᵀAt
    such that  Σa = total,   Σt ≤ budget,   lower ≤ a ≤ upper

Call the gradient of the objective the *score*. The multipliers of the two constraints are b
and d ≥ 0, and a is optimal when no variable that can rise scores above b + g·d, and none
that can fall scores below it. While some of the budget is left, d = 0.
"""

from dataclasses import dataclass, replace

import numpy as np

from .._compile import compiled
from ._gram import Gram


@dataclass(frozen=True)
class Programme:
    """The data of the programme. Variable i belongs to sample i mod n."""

    K: Gram
    A: Gram
    linear: np.ndarray
    group: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    start: np.ndarray
    """A feasible point, which also fixes the total."""
    coupling: float = 0.0
    budget: float = np.inf

    def in_double(self) -> "Programme":
        """Return the same programme with float64 kernel rows."""
        K = self.K.in_double()
        return replace(self, K=K, A=K if self.A is self.K else self.A.in_double())

    def by_sample(self, a: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return u and t."""
        n = len(self.K)
        return a.reshape(-1, n).sum(axis=0), (self.group * a).reshape(-1, n).sum(axis=0)

    def slack(self, a: np.ndarray) -> float:
        """Return what is left of the budget, taking a mere rounding error for nothing."""
        left = self.budget - float((self.group * a).sum())
        return 0.0 if left < 1e-10 * abs(self.budget) else left

    def outputs(self, u: np.ndarray, t: np.ndarray, samples: np.ndarray) -> np.ndarray:
        """Return the rows Ku and coupling·At, for u and t that are zero outside `samples`."""
        weights = np.array([u, self.coupling * t])
        if self.A is self.K:
            return self.K.combine(samples, weights)
        return np.vstack(
            [self.K.combine(samples, weights[:1]), self.A.combine(samples, weights[1:])]
        )

    def outputs_at(self, a: np.ndarray) -> np.ndarray:
        """Return the rows Ku and coupling·At for a whole point."""
        u, t = self.by_sample(a)
        samples = np.flatnonzero((u != 0) | (t != 0))
        return self.outputs(u[samples], t[samples], samples)

    def score(self, outputs: np.ndarray) -> np.ndarray:
        """Return the gradient of the objective."""
        shape = (-1, len(self.K))
        return (
            self.linear.reshape(shape) - outputs[0] - self.group.reshape(shape) * outputs[1]
        ).ravel()


@dataclass(frozen=True)
class Solution:
    """A solved programme. `centre` is Ku + b and `spread` is coupling·At + d, by sample."""

    a: np.ndarray
    u: np.ndarray
    t: np.ndarray
    b: float
    d: float
    centre: np.ndarray
    spread: np.ndarray
    objective: float
    n_iter: int
    converged: bool


@compiled
def thresholds(
    score: np.ndarray,
    a: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    group: np.ndarray,
    spent: bool,
) -> tuple[float, float, float]:
    """Return b, d and the worst violation of optimality by a pair of variables.

    Each threshold b ± d is the middle of the range that optimality leaves it. Unlike the
    paper's eqs 23–24, this needs no free variable.
    """
    floor = np.full(2, -np.inf)  # of b − d, and of b + d
    ceiling = np.full(2, np.inf)
    for i in range(len(a)):
        side = int(group[i] > 0)
        # With `and`, each half would be a branch that the processor cannot predict.
        if (score[i] > floor[side]) & (a[i] < upper[i]):
            floor[side] = score[i]
        if (score[i] < ceiling[side]) & (a[i] > lower[i]):
            ceiling[side] = score[i]
    floor[1], ceiling[0] = max(floor[0], floor[1]), min(ceiling[0], ceiling[1])  # d ≥ 0
    if not spent:  # d = 0
        floor[0], ceiling[1] = floor[1], ceiling[0]
    middle = np.empty(2)
    for side in range(2):
        low = floor[side] if np.isfinite(floor[side]) else ceiling[side]
        high = ceiling[side] if np.isfinite(ceiling[side]) else low
        middle[side] = (low + high) / 2
    violation = max(floor[0] - ceiling[0], floor[1] - ceiling[1])
    return (middle[1] + middle[0]) / 2, max(middle[1] - middle[0], 0.0) / 2, violation


def conclude(
    p: Programme, a: np.ndarray, outputs: np.ndarray, *, spent: bool, n_iter: int, converged: bool
) -> Solution:
    """Derive the offsets and the objective from a solver's last point."""
    b, d, _ = thresholds(p.score(outputs), a, p.lower, p.upper, p.group, spent)
    u, t = p.by_sample(a)
    objective = float((p.linear * a).sum() - (u * outputs[0] + t * outputs[1]).sum() / 2)
    return Solution(a, u, t, b, d, outputs[0] + b, outputs[1] + d, objective, n_iter, converged)
