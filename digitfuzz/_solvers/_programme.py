"""The one quadratic programme that every dual in the package is a case of.

Each of n samples owns one or two variables a, and each variable a group g = ±1. With u the
sum of a sample's a, and t the sum of its g·a:

    maximise   pᵀa − ½ uᵀKu − ½ coupling · tᵀAt
    such that  Σa = total,   Σt ≤ budget,   lower ≤ a ≤ upper

Call the gradient of the objective the *score*. The multipliers of the two constraints are b
and d ≥ 0, and a is optimal when no variable that can rise scores above b + g·d, and none
that can fall scores below it. While some of the budget is left, d = 0.

Each model's dual is written as such a programme at the end of this file. Labels y are ±1.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .._compile import compiled
from ._gram import Gram
from ._kernels import check_overflow

# A sum this little too large is left alone: scaling would take every variable off its bound.
_ROUNDING = 1 + 1e-12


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

    def by_sample(self, a: np.ndarray) -> np.ndarray:
        """Return the rows u and t."""
        return np.array([a, self.group * a]).reshape(2, -1, len(self.K)).sum(axis=1)

    def outputs(self, a: np.ndarray) -> np.ndarray:
        """Return the rows Ku and At, for a point or for the change from one to another."""
        sums = self.by_sample(a)
        samples = np.flatnonzero(np.logical_or(sums[0], sums[1]))
        weights = sums.take(samples, axis=1)
        outputs = self.K.combine(samples, weights)
        if self.A is not self.K:
            outputs[1] = self.A.combine(samples, weights)[1]
        return outputs

    def assess(self, a: np.ndarray, outputs: np.ndarray) -> "Point":
        """Find how far a point is from optimal, given its `outputs`.

        Each threshold b ± d is the middle of the range that optimality leaves it. Unlike the
        paper's eqs 23–24, this needs no free variable.
        """
        score, data = np.empty(len(a)), (self.linear, self.group, self.lower, self.upper)
        floor_minus, floor, ceiling, ceiling_plus, spent, objective = _assess(
            *data, float(self.coupling), a, outputs, score
        )
        check_overflow(objective)
        slack = float(self.budget - spent)
        slack = 0.0 if slack < 1e-10 * abs(self.budget) else slack  # mere rounding
        if slack > 0:  # d = 0
            floor_minus, ceiling_plus = floor, ceiling
        minus, plus = _middle(floor_minus, ceiling), _middle(floor, ceiling_plus)
        b, d = (plus + minus) / 2, max(plus - minus, 0.0) / 2
        violation = max(floor_minus - ceiling, floor - ceiling_plus)
        return Point(a, outputs, score, b, d, violation, slack, objective)

    def conclude(self, point: "Point", n_iter: int, tol: float) -> "Solution":
        """Turn a solver's last point into its solution."""
        sums, b, d = self.by_sample(point.a), point.b, point.d
        centre, spread = point.outputs[0] + b, self.coupling * point.outputs[1] + d
        converged = point.violation < tol
        return Solution(
            point.a, sums[0], sums[1], b, d, centre, spread, point.objective, n_iter, converged
        )


class Point(NamedTuple):
    """A feasible point, and what the solvers need to know of it."""

    a: np.ndarray
    outputs: np.ndarray
    """The rows Ku and At."""
    score: np.ndarray
    b: float
    d: float
    violation: float
    """Of optimality, by the worst pair of variables."""
    slack: float
    """What is left of the budget."""
    objective: float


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
def _assess(
    linear: np.ndarray,
    group: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    coupling: float,
    a: np.ndarray,
    outputs: np.ndarray,
    score: np.ndarray,
) -> tuple[float, float, float, float, float, float]:
    """Write the scores. Return the four limits on b ± d, then Σt and the objective."""
    n, spent, objective = outputs.shape[1], 0.0, 0.0
    for first in range(0, len(a), n):
        for j in range(n):
            i = np.uintp(first + j)
            score[i] = linear[i] - outputs[0, j] - coupling * group[i] * outputs[1, j]
            spent += group[i] * a[i]
            objective += a[i] * (linear[i] + score[i]) / 2

    # The range of b − d starts at the floor of group −1, and that of b + d ends at the
    # ceiling of group +1. Since d ≥ 0, every variable limits their other ends.
    floor_minus, floor, ceiling, ceiling_plus = -np.inf, -np.inf, np.inf, np.inf
    for k in range(len(a)):
        # With `and`, each half would be a branch that the processor cannot predict.
        if (score[k] > floor_minus) & (a[k] < upper[k]) & ((group[k] < 0) | (score[k] > floor)):
            floor = score[k] if score[k] > floor else floor
            floor_minus = score[k] if group[k] < 0 else floor_minus
        if (score[k] < ceiling_plus) & (a[k] > lower[k]) & ((group[k] > 0) | (score[k] < ceiling)):
            ceiling = score[k] if score[k] < ceiling else ceiling
            ceiling_plus = score[k] if group[k] > 0 else ceiling_plus
    return floor_minus, floor, ceiling, ceiling_plus, spent, objective


def _middle(floor: float, ceiling: float) -> float:
    if floor == -np.inf:
        return ceiling
    return floor if ceiling == np.inf else (floor + ceiling) / 2


def fuzzy_dual(
    K: Gram,
    A: Gram,
    y: np.ndarray,
    box: np.ndarray,
    budget: float,
    margin_width: float,
    warm: np.ndarray | None = None,
) -> Programme:
    """The fuzzy hyperplane (eq 28), with a = (y∘α₁, y∘α₂) and V the budget.

    maximise   Σ(α₁+α₂) + I_w·Σt − ½uᵀKu − tᵀAt/(2V),   u = y∘(α₁+α₂),  t = α₁−α₂
    such that  Σu = 0,   Σt ≤ V,   0 ≤ α₁, α₂ ≤ box
    """
    sign, group = np.concatenate([y, y]), np.concatenate([y, -y])
    lower, upper, start = _box(sign, np.concatenate([box, box]), warm)
    if warm is not None and (spent := (group * start).sum()) > budget * _ROUNDING:
        start *= budget / spent
    return Programme(
        K, A, sign + margin_width * group, group, lower, upper, start, 1 / budget, budget
    )


def margin_dual(
    K: Gram, y: np.ndarray, box: np.ndarray, warm: np.ndarray | None = None
) -> Programme:
    """The ordinary soft margin, with a = y∘α.

    maximise  Σα − ½aᵀKa   such that  Σa = 0,   0 ≤ α ≤ box
    """
    return Programme(K, K, y, np.ones(len(y)), *_box(y, box, warm))


def parametric_dual(
    K: Gram, y: np.ndarray, box: np.ndarray, least: float, start: np.ndarray
) -> Programme:
    """The parametric margin of par-ν-SVC, with a = y∘α and t = −α. It is not concave.

    maximise  −½aᵀKa + αᵀKα/(2·least)   such that  Σa = 0,   Σα ≥ least,   0 ≤ α ≤ box
    """
    lower, upper, _ = _box(y, box, None)
    return Programme(K, K, np.zeros(len(y)), -y, lower, upper, start, -1 / least, -least)


def sphere_dual(K: Gram, outside: float, members: np.ndarray) -> Programme:
    """The smallest sphere that leaves at most a share `outside` of m members out; k(x, x) = 1.

    maximise  −½βᵀKβ   such that  Σβ = 1,   0 ≤ β ≤ 1/(outside·m),   β = 0 for other samples

    It starts from the first of the `members`, so those that may well lie outside go first.
    """
    box = min(1.0, 1 / (outside * len(members)))
    zeros, upper, start = np.zeros((3, len(K)))
    upper[members], start[members] = box, np.clip(1 - box * np.arange(len(members)), 0, box)
    return Programme(K, K, zeros, np.ones(len(K)), zeros, upper, start)


def _box(
    sign: np.ndarray, box: np.ndarray, warm: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the bounds of sign∘α, and a start near `warm` that is inside them and sums to 0."""
    bound = sign * box
    lower, upper = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
    if warm is None:
        return lower, upper, np.zeros(len(sign))
    start = np.minimum(np.maximum(warm, lower), upper)
    positive, negative = np.maximum(start, 0).sum(), -np.minimum(start, 0).sum()
    if max(positive, negative) > min(positive, negative) * _ROUNDING:
        heavier = start > 0 if positive > negative else start < 0
        start[heavier] *= min(positive, negative) / max(positive, negative)
    return lower, upper, start
