"""The default solver: SMO on working sets, so that the kernel matrix is never formed.

Each round takes the free variables and the worst violators, solves on their dense block, and
then updates every sample's score from the kernel rows of the variables that moved. Most
samples never move, so their rows are never computed. The stopping test covers all samples.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ._choice import choose
from ._gram import Gram
from ._programme import Point, Programme, Solution
from ._smo import smo

MAX_ITER = 10_000_000
_NEWCOMERS = 512  # violators admitted in a round; more while most of them move
_ROUND_WORK = 10**8  # steps × variables between returns to Python, where Ctrl-C is heard
_TINY = 256  # variables, which are solved at once and to full precision in under a millisecond
TINY_STEPS = 10_000  # a few milliseconds; what needs more goes on in the ordinary way
# The least tolerances that float32 and float64 rows can be asked for, above their rounding.
_FINEST_SINGLE, _FINEST_DOUBLE = 1e-6, 1e-11


def solve_smo(p: Programme, tol: float = 1e-3, max_iter: int = MAX_ITER) -> Solution:
    """Solve until no pair of variables violates optimality by more than `tol`."""
    if len(p.start) > min(_TINY, p.K.largest_block):
        return _solve_checked(p, tol, max_iter)
    solution = _solve_whole(p, tol, min(max_iter, TINY_STEPS))
    return solution if solution.converged else _go_on(p.in_double(), solution, tol, max_iter)


def tiny_goal(dtype: np.dtype, tol: float) -> float:
    """Return the tolerance to which a tiny programme is solved, since steps cost it so little."""
    return min(tol / 2, _FINEST_DOUBLE if dtype == np.float64 else _FINEST_SINGLE)


def _solve_whole(p: Programme, tol: float, max_steps: int) -> Solution:
    """Solve a tiny programme as one working set, and judge the result in float64."""
    K, A = p.K.whole(), p.A.whole()

    def assess(a: np.ndarray) -> Point:
        outputs = p.by_sample(a)
        outputs[0], outputs[1] = outputs[0].dot(K), outputs[1].dot(A)
        return p.assess(a, outputs)

    def block(gram: Gram, samples: np.ndarray) -> np.ndarray:
        return gram.whole().take(samples, 0).take(samples, 1).astype(gram.X.dtype, copy=False)

    point, steps = assess(p.start.copy()), 0
    if point.violation >= (goal := tiny_goal(p.K.X.dtype, tol)):
        a, steps = _improve(p, point, p.lower < p.upper, block, goal, max_steps)
        point = assess(a)
    return p.conclude(point, steps, tol)


def _solve_checked(p: Programme, tol: float, max_iter: int) -> Solution:
    """Solve on working sets, so that `tol` holds however the kernel's rows are rounded."""
    if p.K.X.dtype == np.float64:
        return _solve(p, tol, max_iter)
    # Part of the tolerance is set aside for the rounding of float32 rows: twice the largest
    # error found, for each variable of a pair. Where that leaves too little (a large C,
    # features far from the origin), float64 rows finish the job.
    rough = _solve(p, first := max(0.7 * tol, _FINEST_SINGLE), max_iter)
    left = tol - 4 * _rounding_error(p, rough)
    if left >= first:
        return rough
    if left > max(tol / 10, _FINEST_SINGLE):
        return _go_on(p, rough, left, max_iter)
    return _go_on(p.in_double(), rough, tol, max_iter)


def _go_on(p: Programme, rough: Solution, tol: float, max_iter: int) -> Solution:
    fine = _solve(replace(p, start=rough.a), tol, max_iter - rough.n_iter)
    return replace(fine, n_iter=rough.n_iter + fine.n_iter)


def _solve(p: Programme, tol: float, max_iter: int) -> Solution:
    point, n_iter, n = p.assess(p.start.copy(), p.outputs(p.start)), 0, len(p.start)
    wanted = min(_NEWCOMERS // 2, max(n // 8, 32))
    while point.violation >= tol and n_iter < max_iter:
        chosen = choose(p, point, wanted, n_iter)
        size = int(np.count_nonzero(chosen))
        # Exactness is wasted on a set that the next round will change, unless the set is so
        # small that its steps cost nothing beside a round over all samples.
        goal = max(tol / 2, point.violation / max(10, 2 * n / size))
        most = min(max_iter - n_iter, _ROUND_WORK // size)
        a, steps = _improve(p, point, chosen, Gram.block, goal, most)
        n_iter += steps
        moved = np.flatnonzero(a != point.a)
        if not len(moved):  # tol is below what floating point can resolve
            break
        was = point.a[moved]
        released = np.count_nonzero((was == p.lower[moved]) | (was == p.upper[moved]))
        wanted = max(min(_NEWCOMERS, n // 8), 32, 2 * int(released))
        point = p.assess(a, point.outputs + p.outputs(a - point.a))
    return p.conclude(point, n_iter, tol)


def _improve(
    p: Programme,
    point: Point,
    chosen: np.ndarray,
    block: Callable[[Gram, np.ndarray], np.ndarray],
    tol: float,
    max_steps: int,
) -> tuple[np.ndarray, int]:
    """Solve for the variables marked in `chosen`. Returns the new a, and the number of steps."""
    variables = chosen.nonzero()[0]
    is_plus = p.group[variables] > 0
    variables = variables[is_plus.argsort(kind="stable")]
    split, samples = len(variables) - np.count_nonzero(is_plus), variables % len(p.K)
    H, coupling = block(p.K, samples), float(p.coupling)
    if p.A is not p.K:
        A = block(p.A, samples)
        A[:split, split:] *= -1
        A[split:, :split] *= -1
        A *= coupling
        H += A
        coupling = 0.0
    a, part = point.a.copy(), point.a[variables]
    score = point.score[variables] - point.b  # near 0, where they keep the most digits
    bounds = p.lower[variables], p.upper[variables]
    steps = smo(H, coupling, int(split), part, score, *bounds, point.slack, tol, int(max_steps))
    a[variables] = part
    return a, steps


def _rounding_error(p: Programme, solution: Solution) -> float:
    """Measure float32's error in the scores, on a few dozen samples recomputed in float64."""
    support = np.flatnonzero((solution.u != 0) | (solution.t != 0))
    probes = np.r_[support[:: len(support) // 16 + 1], 0 : len(p.K) : len(p.K) // 16 + 1]

    def rows(gram: Gram) -> np.ndarray:
        return gram.kernel(gram.X[probes].astype(float), gram.X[support].astype(float))

    K = rows(p.K)
    A = K if p.A is p.K else rows(p.A)
    centre = K @ solution.u[support] + solution.b
    spread = A @ solution.t[support] * p.coupling + solution.d
    return float(
        (abs(centre - solution.centre[probes]) + abs(spread - solution.spread[probes])).max()
    )
