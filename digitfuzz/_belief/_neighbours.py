"""Who lies near whom: principal components, clusters and nearest neighbours."""

import numpy as np
from scipy import linalg, sparse

from .._threads import on_threads

_COMPONENTS, _SAMPLE = 80, 2000  # more components add noise to distances; rows that find them
_ROUNDS = 8  # of k-means
# Beyond so many digits, each is compared only with those around its own cluster: the digits for
# which that cluster is among the nearest few. Nine in ten true neighbours are still found.
_EXACT, _CLUSTER, _OVERLAP = 4000, 300, 3
_BLOCK = 2048  # rows at a time


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return them for each row of `a` and each of `b`."""
    squares = a @ (-2 * b.T)
    squares += np.vecdot(b, b)
    squares += np.vecdot(a, a)[:, None]
    return np.maximum(squares, 0, out=squares)


def principal_components(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Project all of X on the main axes of the first `rows`, scaled to a total variance of 1."""
    sample = X[rows[:_SAMPLE]].astype(float)
    mean = sample.mean(axis=0)
    sample -= mean
    if len(sample) < sample.shape[1]:
        axes = linalg.svd(sample, full_matrices=False)[2][:_COMPONENTS].T
    else:
        axes = linalg.eigh(sample.T @ sample)[1][:, -_COMPONENTS:]
    axes = axes / (np.linalg.norm(sample @ axes) / np.sqrt(len(sample)) or 1)
    blocks = np.array_split(X, len(X) // _BLOCK + 1)
    return np.concatenate([(block - mean) @ axes for block in blocks], dtype=np.float32)


def nearest(a: np.ndarray, b: np.ndarray, k: int) -> np.ndarray:
    """Return the k rows of `b` that are nearest to each row of `a`, the nearest first."""
    found = np.empty((len(a), min(k, len(b))), np.int32)
    for start in range(0, len(a), _BLOCK // 8):
        squares = squared_distances(a[start : start + _BLOCK // 8], b)
        for column in found[start : start + len(squares)].T:  # quicker than a partition
            column[:] = squares.argmin(axis=1)
            squares[np.arange(len(squares)), column] = np.inf
    return found


def k_means(points: np.ndarray, k: int) -> np.ndarray:
    """Return up to k centres, for points that are in random order."""
    points = points[: max(_SAMPLE, 20 * k)]
    centres = points[:k]
    for _ in range(_ROUNDS):
        owner = nearest(points, centres, 1)[:, 0]
        members = sparse.csr_array((np.ones(len(points)), (owner, np.arange(len(points)))))
        sizes = members.sum(axis=1)
        centres = ((members @ points)[sizes > 0] / sizes[sizes > 0, None]).astype(np.float32)
    return centres


def neighbours_among(points: np.ndarray, pool: np.ndarray, k: int, jobs: int) -> np.ndarray:
    """Return the k rows of a shuffled `pool` that are nearest to each point, itself included."""
    if len(pool) <= _EXACT:
        return pool[nearest(points, points[pool], k)]
    clusters = nearest(points, k_means(points[pool], len(pool) // _CLUSTER), _OVERLAP)
    found, offered = np.empty((len(points), k), np.int32), clusters[pool].T.copy()

    def search(cluster: int) -> None:
        rows = np.flatnonzero(clusters[:, 0] == cluster)
        around = pool[(offered == cluster).any(axis=0)]
        around = around if len(around) >= k else pool
        found[rows] = around[nearest(points[rows], points[around], k)]

    on_threads(search, np.unique(clusters[:, 0]).tolist(), jobs)
    return found
