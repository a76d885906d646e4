"""The default solver: SMO on working sets, so that the kernel matrix is never formed.

Each round takes the free variables and the worst violators, solves on their dense block, and
then updates every sample's score from the kernel rows of the variables that moved. Most
samples never move, so their rows are never computed. The stopping test covers all samples.
"""

from dataclasses import replace

import numpy as np

from .._compile import compiled
from ._gram import Gram
from ._programme import Programme, Solution, conclude, thresholds
from ._smo import smo

MAX_ITER = 10_000_000
_NEWCOMERS = 512  # violators admitted in a round; more while most of them move
_ROUND_WORK = 10**8  # steps × variables between returns to Python, where Ctrl-C is heard
_TINY = 256  # with so few variables, going on to full precision takes under a millisecond


def solve_smo(p: Programme, tol: float = 1e-3, max_iter: int = MAX_ITER) -> Solution:
    """Solve until no pair of variables violates optimality by more than `tol`."""
    if p.K.X.dtype == np.float64:
        return _solve(p, tol, max_iter)
    # Part of the tolerance is set aside for the rounding of float32 rows: twice the largest
    # error found, for each variable of a pair. Where that leaves too little (a large C,
    # features far from the origin), float64 rows finish the job.
    rough = _solve(p, first := max(0.7 * tol, 1e-5), max_iter)
    left = tol - 4 * _rounding_error(p, rough)
    if left >= first:
        return rough
    p = replace(p, start=rough.a)
    if left > max(tol / 10, 1e-5):
        tol = left
    else:
        p = p.in_double()
    fine = _solve(p, tol, max_iter - rough.n_iter)
    return replace(fine, n_iter=rough.n_iter + fine.n_iter)


def _solve(p: Programme, tol: float, max_iter: int) -> Solution:
    a, n_iter = p.start.copy(), 0
    outputs = p.outputs_at(a)
    movable = np.flatnonzero(p.lower < p.upper)
    wanted = min(_NEWCOMERS // 2, max(len(a) // 8, 32))
    while True:
        score = p.score(outputs)
        if not np.isfinite(outputs).all():
            raise ValueError("the kernel overflows: scale the features, or lower gamma or degree")
        b, d, violation = _thresholds(p, a, score)
        if violation < tol or n_iter >= max_iter:
            break
        chosen = _choose(p, a, score - (b + d * p.group), wanted, n_iter)
        # Exactness is wasted on a set that the next round will change, unless the set is so
        # small that its steps cost nothing beside a round over all samples.
        goal = max(tol / 2, violation / max(10, 2 * len(a) / len(chosen)))
        moved, steps = _improve(p, chosen, a, score, outputs, goal, max_iter - n_iter)
        n_iter += steps
        wanted = max(min(_NEWCOMERS, len(a) // 8), 32, 2 * moved)
        if not moved:  # tol is below what floating point can resolve
            break
    converged = violation < tol
    if converged and len(movable) <= min(_TINY, p.K.largest_block):
        finer, changed = a.copy(), outputs.copy()
        most = min(5000, max_iter - n_iter)
        n_iter += _improve(p, movable, finer, score, changed, 1e-11, most)[1]
        # The violation does not fall with every step.
        if _thresholds(p, finer, p.score(changed))[2] < violation:
            a, outputs = finer, changed
    return conclude(p, a, outputs, spent=p.slack(a) == 0, n_iter=n_iter, converged=converged)


def _thresholds(p: Programme, a: np.ndarray, score: np.ndarray) -> tuple[float, float, float]:
    return thresholds(score, a, p.lower, p.upper, p.group, p.slack(a) == 0)


def _choose(p: Programme, a: np.ndarray, excess: np.ndarray, wanted: int, seed: int) -> np.ndarray:
    """Return the free variables, and those that most want to rise or to fall."""
    rng = np.random.default_rng(seed)
    can_rise, can_fall = a < p.upper, a > p.lower
    free = np.flatnonzero(can_rise & can_fall)
    newcomers = min(wanted, p.K.largest_block // 2)
    room = p.K.largest_block - newcomers
    parts = [free if len(free) <= room else rng.choice(free, room, replace=False)]
    if not a.any():  # all scores tie, and the first rows of sorted data would be a poor sample
        excess = excess + 1e-6 * rng.random(len(a))
    for able, back, urge in ((can_rise, can_fall, excess), (can_fall, can_rise, -excess)):
        parts.append(_keenest(urge, able, p.group))  # the worst pair is among these
        members = np.flatnonzero(able & ~back)
        urges = urge[members]
        # Some that nearly violate come along: the next step may well push them over.
        count = min(newcomers // 2 - 2, int(np.count_nonzero(urges > 0)) + 48)
        if len(members) > count:
            members = members[np.argpartition(urges, -count)[-count:]]
        parts.append(members)
    return np.unique(np.concatenate(parts))


@compiled
def _keenest(urge: np.ndarray, able: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Return the able variable with the greatest urge in each group that has one."""
    where, top = np.full(2, -1), np.full(2, -np.inf)
    for i in range(len(urge)):
        side = np.uintp(group[i] > 0)
        if (urge[i] > top[side]) & able[i]:  # one branch, which is rarely taken
            where[side], top[side] = i, urge[i]
    return where[where >= 0]


def _improve(
    p: Programme,
    chosen: np.ndarray,
    a: np.ndarray,
    score: np.ndarray,
    outputs: np.ndarray,
    tol: float,
    max_steps: int,
) -> tuple[int, int]:
    """Solve for the `chosen` variables and update `a` and `outputs`.

    Returns how many variables left a bound (at least 1 if any moved), and the number of steps.
    """
    chosen = chosen[np.argsort(p.group[chosen], kind="stable")]
    samples, group, new = chosen % len(p.K), p.group[chosen], a[chosen]
    K = p.K.block(samples)
    steps = smo(
        K,
        K if p.A is p.K else p.A.block(samples),
        p.coupling,
        int((group < 0).sum()),
        new,
        score[chosen],
        p.lower[chosen],
        p.upper[chosen],
        p.slack(a),
        tol,
        min(max_steps, _ROUND_WORK // len(chosen)),
    )
    change = new - a[chosen]
    released = np.count_nonzero(
        change[(a[chosen] == p.lower[chosen]) | (a[chosen] == p.upper[chosen])]
    )
    a[chosen] = new
    moved = np.flatnonzero(change)
    samples, index = np.unique(samples[moved], return_inverse=True)
    u, t = np.bincount(index, change[moved]), np.bincount(index, (group * change)[moved])
    outputs += p.outputs(u, t, samples)
    return max(int(released), min(len(moved), 1)), steps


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
