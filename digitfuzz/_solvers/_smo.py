"""Sequential minimal optimisation on a dense block of the programme.

A step raises one variable and lowers another by the same amount, which keeps Σa. It changes
Σt only if the two are in different groups, so the solver has two phases:

1. While some of the budget is left, any two variables may pair, and d = 0.
2. Once it is spent, a pair must come from one group (as in ν-SVM) or give budget back.

The step that spends the last of the budget is cut short, so every point is feasible, and a
solve may begin in either phase. The rising variable is the one with the best score, and the
falling one is chosen by second-order gain (Fan, Chen and Lin, "Working set selection using
second order information for training support vector machines").
"""

import numpy as np

from .._compile import compiled

_FLAT = 1e-12  # stands in for a curvature that is zero or, with an indefinite kernel, negative
_STRETCH = 64


@compiled
def smo(
    K: np.ndarray,
    A: np.ndarray,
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
    """Improve `a` and `score` in place, and return the number of steps taken.

    The variables before `split` are in group −1, the others in group +1.
    """
    n = len(a)
    diagonal = np.empty(n)
    # Adding ±∞ to the score of a variable at its bound is faster than branching on it.
    no_rise, no_fall = np.empty(n), np.empty(n)
    for k in range(n):
        diagonal[k] = K[k, k] + coupling * A[k, k]
        no_rise[k] = 0.0 if a[k] < upper[k] else -np.inf
        no_fall[k] = 0.0 if a[k] > lower[k] else np.inf
    gain = np.empty(n)

    for step in range(max_steps):
        minus, top_minus = _best(score, no_rise, 0, split)
        plus, top_plus = _best(score, no_rise, split, n)
        best, top = (plus, top_plus) if top_plus > top_minus else (minus, top_minus)

        i, j, most, violators = -1, -1, 0.0, 0
        for first, last, g in ((0, split, -1.0), (split, n, 1.0)):
            rising, level = (minus, top_minus) if g < 0 and slack <= 0 else (best, top)
            if rising < 0 or first == last:
                continue
            violators += _gains(
                K[rising, first:last],
                A[rising, first:last],
                coupling * g * (1.0 if rising >= split else -1.0),
                diagonal[rising],
                diagonal[first:last],
                level,
                tol,
                score[first:last],
                no_fall[first:last],
                gain[first:last],
            )
            falling, found = _best(gain, gain, first, last)
            if found > most:
                i, j, most = rising, falling, found
        if not violators or j < 0:
            return step

        g_i, g_j = (1.0 if i >= split else -1.0), (1.0 if j >= split else -1.0)
        curvature = diagonal[i] + diagonal[j] - 2.0 * (K[i, j] + coupling * g_i * g_j * A[i, j])
        rise, fall = upper[i] - a[i], a[j] - lower[j]
        size = min((score[i] - score[j]) / max(curvature, _FLAT), rise, fall)
        if g_i > g_j:
            size = min(size, slack / 2)
        slack -= size * (g_i - g_j)
        # Land on a bound exactly, even when the two reach theirs a rounding error apart.
        a[i] = upper[i] if size >= rise * (1 - 1e-12) else a[i] + size
        a[j] = lower[j] if size >= fall * (1 - 1e-12) else a[j] - size
        for k in (i, j):
            no_rise[k] = 0.0 if a[k] < upper[k] else -np.inf
            no_fall[k] = 0.0 if a[k] > lower[k] else np.inf
        for first, last, g in ((0, split, -1.0), (split, n, 1.0)):
            part = score[first:last]
            K_i, K_j, A_i, A_j = (
                K[i, first:last],
                K[j, first:last],
                A[i, first:last],
                A[j, first:last],
            )
            c_i, c_j = size * coupling * g * g_i, size * coupling * g * g_j
            for k in range(len(part)):
                part[k] -= size * (np.float64(K_i[k]) - K_j[k]) + c_i * A_i[k] - c_j * A_j[k]
    return max_steps


@compiled
def _gains(
    K_row: np.ndarray,
    A_row: np.ndarray,
    coupling: float,
    own_diagonal: float,
    diagonal: np.ndarray,
    level: float,
    tol: float,
    score: np.ndarray,
    no_fall: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write what each variable gains by falling against one that rises from `level`.

    Returns how many of them trail it by `tol` or more.
    """
    violators = 0
    for k in range(len(out)):
        lead = max(level - (score[k] + no_fall[k]), 0.0)
        curvature = own_diagonal + diagonal[k] - 2.0 * (K_row[k] + coupling * A_row[k])
        out[k] = lead * lead / max(curvature, _FLAT)
        violators += lead >= tol
    return violators


@compiled
def _best(values: np.ndarray, offsets: np.ndarray, first: int, last: int) -> tuple[int, float]:
    """Return where values + offsets is largest between `first` and `last`, and that sum."""
    where, top = -1, -np.inf
    for start in range(first, last, _STRETCH):
        # Asking whether a stretch holds anything better vectorises; finding it does not.
        some, shifts = values[start : min(start + _STRETCH, last)], offsets[start:]
        better = 0
        for k in range(len(some)):
            better += some[k] + shifts[k] > top
        if better:
            for k in range(len(some)):
                if some[k] + shifts[k] > top:
                    where, top = start + k, some[k] + shifts[k]
    return where, top
