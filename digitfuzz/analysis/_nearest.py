"""Pairs of spectra that are close, found by random trees in time n log n."""

from collections.abc import Iterator

import numpy as np
from joblib import Parallel, delayed

# Among MNIST's training digits, these find the source of 94% of the most crudely resized copies.
_TREES, _LEAF = 6, 400
_LEAST_COSINE = 0.85  # crude resizing seldom takes even a closely cropped bitmap further


def near_pairs(
    spectra: np.ndarray, groups: np.ndarray, shapes: np.ndarray, jobs: int | None
) -> np.ndarray:
    """Pair each spectrum with its nearest in another group, and its nearest of another shape.

    Crude resizing can leave a plain 1 further from its source than other 1s are, but seldom
    further than the other 1s of its new shape. Returns each pair once, the lower row first.
    """
    points = _directions(spectra)
    partitions = [groups, shapes] if np.ptp(shapes) else [groups]
    found = Parallel(jobs, require="sharedmem")(
        delayed(_search)(points, partitions, seed) for seed in range(_TREES)
    )
    partners, cosines = map(np.array, zip(*found, strict=True))
    best = np.take_along_axis(partners, cosines.argmax(axis=0)[None], axis=0)[0]
    level, rows = np.nonzero(cosines.max(axis=0) > _LEAST_COSINE)
    return np.unique(np.sort(np.c_[rows, best[level, rows]], axis=1), axis=0)


def pairs_with(spectra: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Pair each of a few rows with every other that is at all close."""
    points = _directions(spectra)
    which, others = np.nonzero(np.abs(points[rows] @ points.T) > _LEAST_COSINE)
    return np.c_[rows[which], others][rows[which] != others]


def _directions(spectra: np.ndarray) -> np.ndarray:
    points = spectra.reshape(len(spectra), spectra.shape[1] * spectra.shape[2])
    return points / (np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-9))


def _search(
    points: np.ndarray, partitions: list[np.ndarray], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's nearest in its leaf of one tree, and their cosine.

    There is a row for each partition, whose parts are barred along with those of the ones before.
    """
    partners = np.empty((len(partitions), len(points)), int)
    cosines = np.empty(partners.shape, np.float32)
    for leaf in _leaves(points, np.arange(len(points)), np.random.default_rng(seed)):
        alike = np.abs(points[leaf] @ points[leaf].T)  # the sign is only polarity
        for level, parts in enumerate(partitions):
            own = parts[leaf].astype(np.int32)
            np.copyto(alike, 0, where=own[:, None] == own)
            nearest = alike.argmax(axis=1)
            partners[level, leaf] = leaf[nearest]
            cosines[level, leaf] = alike[np.arange(len(leaf)), nearest]
    return partners, cosines


def _leaves(points: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows again and again, each time along the line between two of them."""
    if len(rows) <= _LEAF:
        yield rows
        return
    a, b = points[rng.choice(rows, 2, replace=False)]
    middle = len(rows) // 2
    rows = rows[np.argpartition(np.abs(points.take(rows, axis=0) @ (a - b)), middle)]
    yield from _leaves(points, rows[:middle], rng)
    yield from _leaves(points, rows[middle:], rng)
