"""The default solver: sequential minimal optimisation (SMO) on working sets.

Each round takes the free variables and the worst violators, solves on their dense block, and
then updates every sample's score from the kernel rows of the variables that moved. Most
samples never move, so the kernel matrix is never formed. The stopping test covers all samples.

A step raises one variable and lowers another by the same amount, which keeps Σa. It changes
Σt only if the two are in different groups, so the solver has two phases:

1. While some of the budget is left, any two variables may pair, and d = 0.
2. Once it is spent, a pair must come from one group (as in ν-SVM) or give budget back.

The step that spends the last of the budget is cut short, so every point is feasible, and a
solve may begin in either phase. The rising variable is the one with the best score, and the
falling one is chosen by second-order gain (Fan, Chen and Lin, "Working set selection using
second order information for training support vector machines").

A step is two passes over the block, both without a branch so that they vectorise. Searching
for the largest float does not, but taking the largest integer does. So each candidate gets an
integer key that is ordered as its value is, with its index in the lowest bits.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._compile import compiled
from ._gram import Gram
from ._programme import Point, Programme, Solution

MAX_ITER = 10_000_000
_NEWCOMERS = 512  # violators admitted in a round; more while most of them move
_ROUND_WORK = 10**8  # steps × variables between returns to Python, where Ctrl-C is heard
_TINY = 256  # variables, which are solved at once and to full precision in under a millisecond
_TINY_STEPS = 10_000  # a few milliseconds; what needs more goes on in the ordinary way
# The least tolerances that float32 and float64 rows can be asked for, above their rounding.
_FINEST_SINGLE, _FINEST_DOUBLE = 1e-6, 1e-11

_NEAR = 48  # variables that nearly violate come along: the next step may well push them over

_MOST_IN_BLOCK = 4096  # variables; a power of two, since an index must fit a key's lowest bits
_INDEX = _MOST_IN_BLOCK - 1
_NONE = -(2**63)  # the key of a variable that is no candidate
_FLAT = 1e-12  # stands in for a curvature that is zero or, with an indefinite kernel, negative
_RISES, _FALLS = 1, 2  # the ways in which a variable's bounds let it move


def solve_smo(p: Programme, tol: float = 1e-3, max_iter: int = MAX_ITER) -> Solution:
    """Solve until no pair of variables violates optimality by more than `tol`."""
    if len(p.start) > min(_TINY, p.K.largest_block):
        return _solve_checked(p, tol, max_iter)
    solution = _solve_whole(p, tol, min(max_iter, _TINY_STEPS))
    return solution if solution.converged else _go_on(p.in_double(), solution, tol, max_iter)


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
    goal = min(tol / 2, _FINEST_DOUBLE if p.K.X.dtype == np.float64 else _FINEST_SINGLE)
    if point.violation >= goal:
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
        chosen = _choose(p, point, wanted, n_iter)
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
    lower, upper = p.lower[variables], p.upper[variables]
    moves = (_RISES * (part < upper) + _FALLS * (part > lower)).astype(np.uint8)
    problem = H, H.diagonal().copy(), moves, coupling, int(split), part, score, lower, upper
    steps = _smo(*problem, point.slack, tol, int(max_steps))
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


def _choose(p: Programme, point: Point, wanted: int, seed: int) -> np.ndarray:
    """Mark the free variables, and up to `wanted` of those that most want to leave a bound."""
    n, score = len(point.a), point.score
    if seed == 0 and not point.a.any():
        # All scores tie, and the first rows of sorted data would be a poor sample.
        score = score + 1e-6 * np.random.default_rng(seed).random(n)
    chosen, keenest = np.empty(n, bool), np.full(4, -1)
    members, urges = np.empty((2, n), np.intp), np.empty((2, n))
    data = p.group, p.lower, p.upper, point.a, score, point.b, point.d
    counts = _sort_out(*data, chosen, keenest, np.full(4, -np.inf), members, urges)

    largest = min(p.K.largest_block, _MOST_IN_BLOCK)
    newcomers = min(wanted, largest // 2)
    if (surplus := np.count_nonzero(chosen) + newcomers - largest) > 0:
        chosen[np.random.default_rng(seed).permutation(np.flatnonzero(chosen))[:surplus]] = False
    chosen[keenest[keenest >= 0]] = True  # the worst pair is among these
    for way, count in enumerate(counts):
        bound, urge = members[way, :count], urges[way, :count]
        violators = int(np.count_nonzero(urge > 0))
        admitted = min(newcomers // 2 - 2, violators + _NEAR, count)
        # The worst violators resemble each other, and a step by one settles the rest. So where
        # there are too many, the ranks that are taken thin out from the worst to the mildest.
        ranks = np.arange(admitted)
        ranks += (max(violators - admitted, 0) * (ranks / max(admitted, 1)) ** 3).astype(int)
        if (wanting := max(violators, admitted)) < count:  # only these need be sorted
            keen = np.argpartition(-urge, wanting)[:wanting]
            bound, urge = bound[keen], urge[keen]
        chosen[bound[np.argsort(-urge)[ranks]]] = True
    return chosen


@compiled
def _sort_out(
    group: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    a: np.ndarray,
    score: np.ndarray,
    b: float,
    d: float,
    free: np.ndarray,
    keenest: np.ndarray,
    top: np.ndarray,
    members: np.ndarray,
    urges: np.ndarray,
) -> tuple[int, int]:
    """Mark the free variables. List and count those that can only rise, and only fall.

    `keenest` gets the variable of each group that most wants to rise, and to fall, and `top`
    how much.
    """
    rising = falling = 0
    for i in range(len(a)):
        excess, side = score[i] - b - d * group[i], int(group[i] > 0)
        can_rise, can_fall = a[i] < upper[i], a[i] > lower[i]
        free[i] = can_rise & can_fall
        # Every variable is written to both lists, and stays in one: that needs no branch.
        members[0, rising], urges[0, rising] = i, excess
        members[1, falling], urges[1, falling] = i, -excess
        rising += can_rise > can_fall
        falling += can_fall > can_rise
        if (excess > top[side]) & can_rise:
            keenest[side], top[side] = i, excess
        if (-excess > top[2 + side]) & can_fall:
            keenest[2 + side], top[2 + side] = i, -excess
    return rising, falling


@compiled
def _smo(
    H: np.ndarray,
    diagonal: np.ndarray,
    moves: np.ndarray,
    coupling: float,
    split: int,
    a: np.ndarray,
    score: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    slack: float,
    tol: float,
    max_steps: int,
) -> int:
    """Improve `a` in place, and return the number of steps. `score` and `moves` keep up.

    The variables before `split` are in group −1, the others in group +1. The objective's
    curvature between two variables is H·(1 + coupling·g·g′).
    """
    n = len(a)
    within, across = 1 + coupling, 1 - coupling
    i, j, size = 0, 0, 0.0
    sides = range(int(split == 0), 2)  # the groups that have variables: 0 is −1, and 1 is +1

    for step in range(max_steps):
        # Apply the last step to the scores, and find each group's best variable that can rise.
        minus, plus = np.int64(_NONE), np.int64(_NONE)
        for side in sides:
            from_i = size * (within if (i >= split) == side else across)
            from_j = size * (within if (j >= split) == side else across)
            minus, plus = plus, np.int64(_NONE)
            for k in range(np.uintp(split if side else 0), np.uintp(n if side else split)):
                value = score[k] - from_i * H[np.uintp(i), k] + from_j * H[np.uintp(j), k]
                score[k] = value
                bits = np.float64(value).view(np.int64)
                key = (bits ^ ((bits >> 63) & ~_NONE)) & ~_INDEX | np.int64(k)
                plus = max(plus, key if moves[k] & _RISES else np.int64(_NONE))

        # Find the variable that gains most by falling against it: lead² / curvature.
        most, violators = np.int64(0), 0
        for side in sides:
            top = minus if side == 0 and slack <= 0 else max(minus, plus)
            if top == _NONE:
                continue
            rising = np.uintp(top & _INDEX)
            level, own = score[rising], within * diagonal[rising]
            shared = 2 * (within if ((top & _INDEX) >= split) == side else across)
            best = np.int64(0)
            for k in range(np.uintp(split if side else 0), np.uintp(n if side else split)):
                lead = level - score[k] if moves[k] & _FALLS else 0.0
                curvature = own + within * diagonal[k] - shared * H[rising, k]
                curvature = curvature if curvature > _FLAT else _FLAT
                # A float's bits are nearly its logarithm, which spares a division.
                gain = np.float64(lead).view(np.int64) - (np.float64(curvature).view(np.int64) >> 1)
                best = max(best, gain & ~_INDEX | np.int64(k) if lead > 0 else np.int64(0))
                violators += lead >= tol
            if best > most:
                i, j, most = int(top & _INDEX), int(best & _INDEX), best
        if violators == 0 or most == 0:
            return step

        spends = int(i >= split) - int(j >= split)
        curvature = within * (np.float64(diagonal[i]) + diagonal[j])
        curvature -= 2 * (across if spends else within) * H[i, j]
        rise, fall = upper[i] - a[i], a[j] - lower[j]
        size = min(min((score[i] - score[j]) / max(curvature, _FLAT), rise), fall)
        if spends > 0:
            size = min(size, slack / 2)
        slack -= 2 * size * spends
        # Land on a bound exactly, even when the two reach theirs a rounding error apart.
        a[i] = upper[i] if size >= rise * (1 - 1e-12) else a[i] + size
        a[j] = lower[j] if size >= fall * (1 - 1e-12) else a[j] - size
        moves[i] = _RISES * (a[i] < upper[i]) + _FALLS * (a[i] > lower[i])
        moves[j] = _RISES * (a[j] < upper[j]) + _FALLS * (a[j] > lower[j])
    return max_steps
