"""Training a fuzzy hyperplane for each pair of classes, and gathering them into one model.

A row of zero weight gets a box of zero, which is the same as leaving it out. So all folds of
a pair, and all values of C, can share one cache of kernel rows and start from one another.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, starmap
from typing import Any, NamedTuple

import numpy as np

from .._solvers import Gram, Kernel, Solution, fuzzy_dual, solve_cvxopt, solve_smo
from ._hyperplanes import Hyperplanes
from ._vague_kernel import for_two_classes

_CONVEX = ("linear", "rbf", "poly")  # the last unless coef0 is negative
_TINY = 50  # rows in a pair; such fits are mostly Python, and threads would only queue for its lock
_UNOPPOSED = 3.0  # the centre against a class without rows: more than a trained one usually is

Map = Callable[[Callable[..., Any], Iterable[tuple], int], Iterable[Any]]
"""Takes a function, its tasks and their number, and gives the results in order."""


@dataclass(frozen=True)
class Problem:
    """One fit: the parameters of `FuzzyHyperplaneSVC`, and how much each row counts."""

    kernel: Kernel
    C: float
    vagueness: float
    margin_width: float
    solver: str
    tol: float
    max_iter: int
    weight: np.ndarray
    membership: np.ndarray

    @property
    def box(self) -> np.ndarray:
        """The bound on each row's multipliers."""
        return self.C * self.membership * self.weight

    @property
    def budget(self) -> float:
        """V = C·N·v."""
        return self.C * self.weight.sum() * self.vagueness

    def of(self, rows: np.ndarray) -> "Problem":
        """Return the same problem on some of the rows."""
        return replace(self, weight=self.weight[rows], membership=self.membership[rows])


class PairFit(NamedTuple):
    """One pair's hyperplane, whose centre is positive for the second class."""

    kernel: Kernel
    used: np.ndarray
    """Rows that include all support vectors."""
    alphas: np.ndarray
    """Their α₁ and α₂, in two rows."""
    budget: float
    b: float
    d: float
    extremes: np.ndarray
    """The least and the greatest centre among the pair's rows."""
    width: float
    """Their mean absolute spread."""
    objective: float
    n_iter: int
    converged: bool


class PairSolver:
    """The rows of two classes, with the kernel rows and the solution of their last fit."""

    def __init__(self, X: np.ndarray, is_second: np.ndarray, megabytes: float) -> None:
        self.X, self.sign, self.megabytes = X, np.where(is_second, 1.0, -1.0), megabytes
        self.last: Solution | None = None
        self._grams: list[Gram] = []

    def solve(self, problem: Problem) -> Solution:
        """Solve the dual. Its optimum does not depend on the start, so no fit leaves a trace."""
        kernel = for_two_classes(problem.kernel, self.X, self.sign, problem.weight > 0)
        K, A = self._kernel_rows(kernel)
        # With an indefinite kernel the start does matter.
        convex = kernel.form in _CONVEX and kernel.coef0 >= 0
        start = self.last.a if self.last and convex else None
        dual = fuzzy_dual(K, A, self.sign, problem.box, problem.budget, problem.margin_width, start)
        if problem.solver == "smo":
            self.last = solve_smo(dual, problem.tol, problem.max_iter)
        else:
            self.last = solve_cvxopt(dual, problem.max_iter, problem.tol)
        return self.last

    def fit(self, problem: Problem) -> PairFit:
        """Solve, and keep only what a model needs."""
        found = self.solve(problem)
        alphas = np.abs(found.a).reshape(2, -1)
        used = np.flatnonzero(alphas[0] + alphas[1])
        return PairFit(
            self._grams[0].kernel,
            used,
            alphas[:, used],
            problem.budget,
            found.b,
            found.d,
            np.array([found.centre.min(), found.centre.max()]),
            float(np.abs(found.spread) @ problem.weight / problem.weight.sum()),
            found.objective,
            found.n_iter,
            found.converged,
        )

    def _kernel_rows(self, kernel: Kernel) -> tuple[Gram, Gram]:
        """Return k(x, x′) and k(|x|, |x′|), which are one matrix if no feature is negative."""
        if not self._grams or self._grams[0].kernel != kernel:
            forms = [self.X] if self.X.min() >= 0 else [self.X, np.abs(self.X)]
            self._grams = [Gram(X, kernel, self.megabytes / len(forms)) for X in forms]
        return self._grams[0], self._grams[-1]


def in_turn(function: Callable[..., Any], tasks: Iterable[tuple], total: int) -> Iterable[Any]:
    """The `Map` that runs one task after another."""
    return starmap(function, tasks)


def fit_pairs(
    X: np.ndarray,
    codes: np.ndarray,
    k: int,
    problems: Sequence[Problem],
    megabytes: float,
    run: Map,
) -> list[Sequence[PairFit]]:
    """Return, for each problem, the fit of every pair of k classes, as in `combinations`."""
    pairs = list(combinations(range(k), 2))
    if 2 * len(X) / k < _TINY:
        run = in_turn

    def task(pair: tuple[int, int]) -> tuple:
        rows = np.flatnonzero((codes == pair[0]) | (codes == pair[1]))
        own = [problem.of(rows) for problem in problems]
        return X[rows], codes[rows] == pair[1], rows, own, megabytes

    return list(zip(*run(_fit_pair, map(task, pairs), len(pairs)), strict=True))


def _fit_pair(
    X: np.ndarray,
    is_second: np.ndarray,
    rows: np.ndarray,
    problems: Sequence[Problem],
    megabytes: float,
) -> list[PairFit]:
    """Fit each problem to the `rows` of one pair."""
    if is_second.all() or not is_second.any():
        b = _UNOPPOSED * np.sign(np.sum(2 * is_second - 1))
        return [_constant(problem.kernel, b) for problem in problems]
    fits = map(PairSolver(X, is_second, megabytes).fit, problems)
    return [fit._replace(used=rows[fit.used]) for fit in fits]


def _constant(kernel: Kernel, b: float) -> PairFit:
    """Return the fit of a pair in which a class has no rows: its centre is b everywhere."""
    used, alphas = np.zeros(0, int), np.zeros((2, 0))
    return PairFit(kernel, used, alphas, 1.0, b, 0.0, np.array([b, b]), np.nan, 0.0, 0, True)


def multipliers(fits: Sequence[PairFit], codes: np.ndarray, k: int) -> np.ndarray:
    """Return α₁ and α₂, by row and by opposing class."""
    used = np.concatenate([fit.used for fit in fits])
    both = np.add(*np.triu_indices(k, 1)).repeat([len(fit.used) for fit in fits])
    alphas = np.zeros((2, len(codes), k))
    alphas[:, used, both - codes[used]] = np.concatenate([fit.alphas for fit in fits], axis=1)
    return alphas


def assemble(fits: Sequence[PairFit], X: np.ndarray, codes: np.ndarray, k: int) -> Hyperplanes:
    """Gather the pairs' fits, so that each kernel value is computed once for all."""
    alphas = multipliers(fits, codes, k)
    used = alphas.any(axis=(0, 2))
    (alpha1, alpha2), owner = alphas[:, used], codes[used]
    b, d, inverse = tables = np.zeros((3, k, k))
    tables[:, *np.triu_indices(k, 1)] = np.transpose([(f.b, f.d, 1 / f.budget) for f in fits])
    kernels = tuple(fit.kernel for fit in fits)
    return Hyperplanes(
        kernels[:1] if kernels.count(kernels[0]) == len(kernels) else kernels,
        X[used],
        owner,
        alpha1 + alpha2,
        (alpha1 - alpha2) * (inverse + inverse.T)[owner],
        b.T - b,
        d + d.T,
    )
