"""Nearest neighbours by Euclidean distance, and what they say of a row's label."""

import numpy as np

from .._compile import compiled
from .._solvers import squared_norms

_PARTS = 10  # a row is kept from hearing its own label by leaving out its tenth of the rows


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
        least = np.full((len(rows), found.shape[1]), np.inf)
        _smallest(X[rows] @ others.T, half_norms, rows, pool, least, found[i : i + step])
    return found


def agreement(
    X: np.ndarray, codes: np.ndarray, asked: np.ndarray, pool: np.ndarray, k: int
) -> np.ndarray:
    """Return the share of each `asked` row's k nearest others that carry its label."""
    same = codes[nearest(X, asked, pool, k)] == codes[asked, None]
    return same.mean(axis=1) if same.size else np.ones(len(asked))


def spread_labels(X: np.ndarray, codes: np.ndarray, k: int, alpha: float) -> np.ndarray:
    """Return how much of each class reaches each row from others, over the graph of k neighbours.

    Every class spreads the same amount, or a large one would drown a small one.
    """
    from scipy.sparse import csr_array  # here, so that prediction does not wait

    rows = np.arange(len(X))
    near = nearest(X, rows, rows, k)
    squared = np.transpose([squared_norms(X - X[others]) for others in near.T]).astype(float)
    reach = np.sqrt(squared[:, -1]) + 1e-12
    weights = np.exp(-3 * squared / (reach[:, None] * reach[near])) + 1e-12
    graph = csr_array((weights.ravel(), (rows.repeat(near.shape[1]), near.ravel())), (len(X),) * 2)
    graph = graph.maximum(graph.T)
    root = np.sqrt(graph.sum(axis=1))
    graph = (alpha * graph / root / root[:, None]).tocsr()
    part = np.argsort(np.argsort(codes, kind="stable")) % _PARTS
    amounts = np.eye(codes.max() + 1)[codes] / np.bincount(codes)
    scores = np.empty(amounts.shape)
    for left_out in range(_PARTS):
        spread = given = amounts * (part != left_out)[:, None]
        for _ in range(int(3 / (1 - alpha))):  # until a twentieth is left to arrive
            spread = given + graph @ spread
        scores[part == left_out] = spread[part == left_out]
    return scores


@compiled
def _smallest(
    dots: np.ndarray,
    half_norms: np.ndarray,
    rows: np.ndarray,
    pool: np.ndarray,
    least: np.ndarray,
    out: np.ndarray,
) -> None:
    # Insertion into a short sorted list: nearly every candidate fails the first comparison.
    k = out.shape[1]
    for i in range(len(rows)):
        best = least[i]
        for j in range(len(pool)):
            remoteness = half_norms[j] - dots[i, j]
            if remoteness < best[k - 1] and pool[j] != rows[i]:
                at = k - 1
                while at and best[at - 1] > remoteness:
                    best[at], out[i, at] = best[at - 1], out[i, at - 1]
                    at -= 1
                best[at], out[i, at] = remoteness, pool[j]
