"""Which variables make up the next working set."""

import numpy as np

from .._compile import compiled
from ._programme import Point, Programme

_NEAR = 48  # variables that nearly violate come along: the next step may well push them over


def choose(p: Programme, point: Point, wanted: int, seed: int) -> np.ndarray:
    """Mark the free variables, and up to `wanted` of those that most want to leave a bound."""
    n, score = len(point.a), point.score
    if seed == 0 and not point.a.any():
        # All scores tie, and the first rows of sorted data would be a poor sample.
        score = score + 1e-6 * np.random.default_rng(seed).random(n)
    chosen, keenest = np.empty(n, bool), np.full(4, -1)
    members, urges = np.empty((2, n), np.intp), np.empty((2, n))
    data = p.group, p.lower, p.upper, point.a, score, point.b, point.d
    counts = _sort_out(*data, chosen, keenest, members, urges)

    newcomers = min(wanted, p.K.largest_block // 2)
    if (surplus := np.count_nonzero(chosen) + newcomers - p.K.largest_block) > 0:
        chosen[np.random.default_rng(seed).permutation(np.flatnonzero(chosen))[:surplus]] = False
    chosen[keenest[keenest >= 0]] = True  # the worst pair is among these
    for way, count in enumerate(counts):
        bound, urge = members[way, :count], urges[way, :count]
        admitted = min(newcomers // 2 - 2, int(np.count_nonzero(urge > 0)) + _NEAR)
        if count > admitted:
            bound = bound[urge.argpartition(-admitted)[-admitted:]]
        chosen[bound] = True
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
    members: np.ndarray,
    urges: np.ndarray,
) -> tuple[int, int]:
    """Mark the free variables. List and count those that can only rise, and only fall.

    `keenest` gets the variable of each group that most wants to rise, and to fall.
    """
    rising, falling, top = 0, 0, np.empty(4)
    for k in range(4):
        top[k] = -np.inf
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
