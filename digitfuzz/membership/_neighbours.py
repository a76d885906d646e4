"""Nearest neighbours by Euclidean distance, a block at a time."""

import numpy as np

from .._compile import compiled
from .._solvers import squared_norms


def nearest(X: np.ndarray, asked: np.ndarray, pool: np.ndarray, k: int) -> np.ndarray:
    """Return, nearest first, the k rows among `pool` that are closest to each `asked` row.

    A row is not its own neighbour, and k is lowered if the pool is too small for that.
    """
    available = max(len(pool) - int(np.isin(asked, pool).any()), 0)
    found = np.zeros((len(asked), min(k, available)), int)
    others = X[pool]
    half_norms, step = squared_norms(others) / 2, 2**21 // max(len(pool), 1) + 1
    for i in range(0, len(asked) if found.size else 0, step):
        rows = asked[i : i + step]
        _smallest(X[rows] @ others.T, half_norms, rows, pool, found[i : i + step])
    return found


def agreement(
    X: np.ndarray, codes: np.ndarray, asked: np.ndarray, pool: np.ndarray, k: int
) -> np.ndarray:
    """Return the share of each `asked` row's k nearest others that carry its label."""
    same = codes[nearest(X, asked, pool, k)] == codes[asked, None]
    return same.mean(axis=1) if same.size else np.ones(len(asked))


@compiled
def _smallest(
    dots: np.ndarray, half_norms: np.ndarray, rows: np.ndarray, pool: np.ndarray, out: np.ndarray
) -> None:
    # Insertion into a short sorted list: nearly every candidate fails the first comparison.
    k = out.shape[1]
    for i in range(len(rows)):
        best = np.full(k, np.inf)
        for j in range(len(pool)):
            remoteness = half_norms[j] - dots[i, j]
            if remoteness < best[k - 1] and pool[j] != rows[i]:
                at = k - 1
                while at and best[at - 1] > remoteness:
                    best[at], out[i, at] = best[at - 1], out[i, at - 1]
                    at -= 1
                best[at], out[i, at] = remoteness, pool[j]
