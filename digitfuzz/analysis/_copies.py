"""Groups of pictures that are copies of one another.

A shifted, padded or inverted copy has its source's normalised frame. A recompressed or resized
one has nearly its source's spectrum: random trees propose each picture's nearest neighbours by
a coarse spectrum, in time n log n, and the few plausible pairs are confirmed on the originals.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..preprocessing._album import Album
from ._likeness import TOLERANCE, is_copy, is_moved, misfit, spectrum, tolerance

_COARSE = 8  # frequencies a side in the search: few enough for resizing to leave them alone
_TREES, _LEAF = 6, 512
_NEIGHBOURS = 2
_REACH = 0.4
_SPREAD = 2 * TOLERANCE  # two copies of one picture can be this far from each other
_BATCH = 8192  # pairs screened at once, to bound memory


def find_copies(album: Album, jobs: int | None = -1) -> np.ndarray:
    """Find the pictures that are copies: exact, moved, inverted, recompressed or resized.

    Parameters
    ----------
    album : Album
    jobs : int or None, default=-1
        Threads; -1 uses every core. The result does not depend on it.

    Returns
    -------
    ndarray of int
        For each row, the first row of its group: itself, if it has no copy or no ink.
    """
    inked = np.flatnonzero(album.has_ink())
    pictures = [album.original(row) for row in inked]
    spectra = np.empty((len(inked), _COARSE, _COARSE), np.float32)
    for place, picture in enumerate(pictures):
        spectra[place] = spectrum(picture, _COARSE)

    exact = _repeats(pictures)
    framed = _repeats(album.normalised[row] for row in inked)
    moved = framed[[is_moved(pictures[a], pictures[b]) for a, b in framed]]
    distinct = np.setdiff1d(np.arange(len(inked)), exact[:, 1])
    near = _without_chains(_near_links(pictures, spectra, distinct, jobs), spectra)
    return _first_rows(inked[np.r_[exact, moved, near]], len(album.normalised))


def _repeats(pictures: Iterable[np.ndarray]) -> np.ndarray:
    """Return pairs of places: where a picture first came, and where it came again."""
    seen: dict[tuple[int, bytes], int] = {}
    firsts = np.array(
        [
            seen.setdefault((len(picture), blake2b(picture.tobytes()).digest()), place)
            for place, picture in enumerate(pictures)
        ],
        int,
    )
    again = np.flatnonzero(firsts != np.arange(len(firsts)))
    return np.c_[firsts[again], again]


def _first_rows(links: np.ndarray, n: int) -> np.ndarray:
    """Return, for each of n rows, the first that links connect it with."""
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(n, n))
    _, groups = connected_components(graph, directed=False)
    return np.unique(groups, return_index=True)[1][groups]


def _near_links(
    pictures: list[np.ndarray], spectra: np.ndarray, rows: np.ndarray, jobs: int | None
) -> np.ndarray:
    """Return confirmed pairs among `rows`.

    A picture's nearest copies hide its others, so those that gained a copy are searched again,
    for neighbours outside their group.
    """
    links = np.empty((0, 2), int)
    groups = np.arange(len(pictures))
    while len(rows) > 1:
        pairs = rows[_neighbours(spectra[rows], groups[rows], jobs)]
        found = [
            (a, b)
            for a, b in _plausible(pairs, pictures, spectra)
            if is_copy(pictures[a], pictures[b])
        ]
        if not found:
            break
        links = np.r_[links, found]
        groups = _first_rows(links, len(pictures))
        rows = np.unique(links)
    return links


def _neighbours(spectra: np.ndarray, groups: np.ndarray, jobs: int | None) -> np.ndarray:
    """Pair each spectrum with the nearest few that the trees find in other groups."""
    points = spectra.reshape(len(spectra), -1)
    points = points / (np.linalg.norm(points, axis=1, keepdims=True) + np.float32(1e-9))
    found = Parallel(jobs, require="sharedmem")(
        delayed(_search_tree)(points, groups, seed) for seed in range(_TREES)
    )
    partners, cosines = map(np.array, zip(*found, strict=True))
    rows, pairs = np.arange(len(points)), []
    for _ in range(_NEIGHBOURS):
        tree = cosines.argmax(axis=0)
        best = partners[tree, rows]
        pairs.append(np.c_[rows, best][cosines[tree, rows] > np.sqrt(1 - _REACH**2)])
        cosines[partners == best] = 0
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def _search_tree(
    points: np.ndarray, groups: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each point's nearest in its leaf, and their cosine. Signs are only polarity."""
    partners, cosines = np.empty(len(points), int), np.empty(len(points), np.float32)
    for leaf in _leaves(points, np.arange(len(points)), np.random.default_rng(seed)):
        alike = np.abs(points[leaf] @ points[leaf].T)
        alike[groups[leaf, None] == groups[leaf]] = 0
        nearest = alike.argmax(axis=1)
        partners[leaf], cosines[leaf] = leaf[nearest], alike[np.arange(len(leaf)), nearest]
    return partners, cosines


def _leaves(points: np.ndarray, rows: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows again and again, each time along the line between two of them."""
    if len(rows) <= _LEAF:
        yield rows
        return
    a, b = points[rng.choice(rows, 2, replace=False)]
    order = np.argpartition(np.abs(points.take(rows, axis=0) @ (a - b)), len(rows) // 2)
    for half in np.split(rows[order], [len(rows) // 2]):
        yield from _leaves(points, half, rng)


def _plausible(
    pairs: np.ndarray, pictures: list[np.ndarray], spectra: np.ndarray
) -> Iterator[list[int]]:
    """Yield the pairs that nearly fit already, or whose shapes say that one may be resized."""
    shapes = np.array([picture.shape for picture in pictures])
    for start in range(0, len(pairs), _BATCH):
        batch = pairs[start : start + _BATCH]
        (h, w), (other_h, other_w) = shapes[batch].transpose(1, 2, 0)
        in_proportion = np.abs(h * other_w - w * other_h) <= np.maximum(h + w, other_h + other_w)
        resized = in_proportion & ((h != other_h) | (w != other_w))
        close = misfit(spectra[batch[:, 0]], spectra[batch[:, 1]]) <= TOLERANCE
        yield from batch[close | resized].tolist()


def _without_chains(links: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """Cut links so that no group strays, by small steps, from the picture at its centre."""
    kept = [links[:0]]
    while len(links):
        rows, ends = np.unique(links, return_inverse=True)
        ends = ends.reshape(-1, 2)
        groups = _first_rows(ends, len(rows))
        central = misfit(spectra[rows], spectra[rows[_hubs(ends, groups)]]) <= _SPREAD
        inner = central[ends].any(axis=1)
        kept.append(links[inner])
        links = links[~np.isin(ends, ends[inner]).any(axis=1)]
    return np.concatenate(kept)


def _hubs(links: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return, for each row, the member of its group with the most links."""
    order = np.lexsort((-np.bincount(links.ravel()), groups))
    return order[np.searchsorted(groups[order], groups)]
