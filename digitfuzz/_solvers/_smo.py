"""Sequential minimal optimisation on a dense block of the programme.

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

import numpy as np

from .._compile import compiled

MOST_IN_BLOCK = 4096  # variables; a power of two, since an index must fit a key's lowest bits
_INDEX = MOST_IN_BLOCK - 1
_NONE = -(2**63)  # the key of a variable that is no candidate
_FLAT = 1e-12  # stands in for a curvature that is zero or, with an indefinite kernel, negative
_RISES, _FALLS = 1, 2  # the ways in which a variable's bounds let it move


@compiled
def smo(
    H: np.ndarray,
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
    """Improve `a` in place, and return the number of steps taken. `score` is overwritten.

    The variables before `split` are in group −1, the others in group +1. The objective's
    curvature between two variables is H·(1 + coupling·g·g′).
    """
    n = len(a)
    diagonal, moves = np.empty(n, H.dtype), np.empty(n, np.uint8)
    for k in range(n):
        diagonal[k] = H[k, k]
        moves[k] = _RISES * (a[k] < upper[k]) + _FALLS * (a[k] > lower[k])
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
