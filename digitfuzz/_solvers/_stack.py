"""Many tiny fuzzy duals of one size at once, as a great number of small classes brings.

Such a dual takes far longer to set up than to solve. So arrays here have a row for each dual,
and only the compiled loops are called row by row. Each sample's variable of group −1 comes
first, which is the order that `smo` wants; otherwise the programme is that of `fuzzy_dual`.
"""

from dataclasses import dataclass

import numpy as np

from ._kernels import check_overflow
from ._programme import assess_point
from ._smo import smo
from ._working_set import TINY_STEPS, tiny_goal

MOST_STACKED = 64  # samples in a dual; with more, setting it up alone costs little beside solving


@dataclass(frozen=True)
class Solutions:
    """As `Solution`, with a row for each dual."""

    alphas: np.ndarray
    """Of shape (duals, 2, samples): α₁ and α₂."""
    b: np.ndarray
    d: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    objective: np.ndarray
    n_iter: np.ndarray
    converged: np.ndarray


@dataclass(frozen=True)
class Stack:
    """The float64 matrices K and A of each dual, its labels, and the features' precision."""

    K: np.ndarray
    A: np.ndarray
    y: np.ndarray
    dtype: np.dtype

    def solve(
        self, box: np.ndarray, budget: np.ndarray, margin_width: float, tol: float, max_iter: int
    ) -> Solutions:
        """Solve each dual from 0. One that needs very many steps is left unconverged."""
        count, n = self.y.shape
        group, coupling = np.repeat([-1.0, 1.0], n), 1 / budget
        linear, bound = np.tile(self.y, 2) + margin_width * group, np.tile(self.y * box, 2)
        lower, upper = np.minimum(bound, 0.0), np.maximum(bound, 0.0)
        a, score = np.zeros_like(linear), linear.copy()

        goal, steps = tiny_goal(self.dtype, tol), int(min(max_iter, TINY_STEPS))
        duals = zip(self._curvature(coupling), a, score, lower, upper, budget, strict=True)
        n_iter = np.array(
            [
                smo(H, 0.0, n, point, slope, low, high, slack, goal, steps)
                for H, point, slope, low, high, slack in duals
            ]
        )

        minus, plus = a[:, :n], a[:, n:]
        Ku, At = (plus + minus)[:, None] @ self.K, (plus - minus)[:, None] @ self.A
        data = linear, [group] * count, lower, upper, coupling, budget
        points = list(map(assess_point, *data, a, np.hstack([Ku, At]), score))
        b, d, violation, _, objective = np.transpose(points)
        check_overflow(objective.sum())
        alphas = np.abs(a).reshape(count, 2, n)
        return Solutions(
            np.where(self.y[:, None] > 0, alphas[:, ::-1], alphas),  # α₁ is in the group of y
            b,
            d,
            Ku[:, 0] + b[:, None],
            coupling[:, None] * At[:, 0] + d[:, None],
            objective,
            n_iter,
            violation < tol,
        )

    def _curvature(self, coupling: np.ndarray) -> np.ndarray:
        """Return K + coupling·g·g′·A between all variables of each dual."""
        A = coupling[:, None, None] * self.A
        within, across = (self.K + A).astype(self.dtype), (self.K - A).astype(self.dtype)
        return np.block([[within, across], [across, within]])
