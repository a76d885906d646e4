"""Groups of pictures that are copies of one another.

A shifted, padded or inverted copy has its source's normalised frame. A recompressed or resized
one has nearly its source's spectrum: random trees propose each picture's nearest neighbours by
a coarse spectrum, in time n log n, and the few plausible pairs are confirmed on the originals.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..preprocessing._album import Album
from ._likeness import TOLERANCE, are_copies, is_moved, misfit
from ._nearest import near_pairs
from ._spectra import spectrum

_COARSE = 8  # frequencies a side in the search: few enough for resizing to leave them alone
_SPREAD = 2 * TOLERANCE  # two copies of one picture can be this far from each other
_JITTER = 10  # over the smaller picture's side, the coarse misfit that crude resizing may cause
_BATCH = 512  # pictures or pairs at once, to bound memory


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
    shapes = np.array([picture.shape for picture in pictures], int).reshape(-1, 2)
    spectra = np.empty((len(inked), _COARSE, _COARSE), np.float32)
    for batch in _batches(shapes):
        spectra[batch] = spectrum(_stack(pictures, batch), _COARSE)

    framed = _same_frames(album, inked)
    exact = np.array([np.array_equal(pictures[a], pictures[b]) for a, b in framed], bool)
    others = framed[~exact]
    moved = others[[is_moved(pictures[a], pictures[b]) for a, b in others]]
    distinct = np.delete(np.arange(len(inked)), framed[exact, 1])
    near = _without_chains(_near_links(pictures, shapes, spectra, distinct, jobs), spectra)
    return _first_rows(inked[np.r_[framed[exact], moved, near]], len(album.normalised))


def _same_frames(album: Album, rows: np.ndarray) -> np.ndarray:
    """Return pairs of places in `rows`: where a frame first came, and where it came again."""
    codes = np.array([hash(album.normalised[row].tobytes()) for row in rows], np.int64)
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    pairs = np.c_[firsts[kinds], np.arange(len(rows))]
    return pairs[pairs[:, 0] != pairs[:, 1]]


def _first_rows(links: np.ndarray, n: int) -> np.ndarray:
    """Return, for each of n rows, the first that links connect it with."""
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(n, n))
    _, groups = connected_components(graph, directed=False)
    return np.unique(groups, return_index=True)[1][groups]


def _near_links(
    pictures: list[np.ndarray],
    shapes: np.ndarray,
    spectra: np.ndarray,
    rows: np.ndarray,
    jobs: int | None,
) -> np.ndarray:
    """Return confirmed pairs among `rows`.

    A picture's nearest copies hide its others, so those that have a copy are searched again,
    for neighbours outside their group.
    """
    links, groups = np.empty((0, 2), int), np.arange(len(pictures))
    while len(rows) > 1:
        pairs = rows[near_pairs(spectra[rows], groups[rows], _kinds(shapes[rows]), jobs)]
        pairs = pairs[_misfits(pairs, spectra) <= _allowance(shapes[pairs])]
        confirmed = np.zeros(len(pairs), bool)
        for batch in _batches(shapes[pairs].reshape(-1, 4)):
            confirmed[batch] = are_copies(*(_stack(pictures, ends) for ends in pairs[batch].T))
        if not confirmed.any():
            break
        links = np.r_[links, pairs[confirmed]]
        groups, rows = _first_rows(links, len(pictures)), np.unique(links)
    return links


def _kinds(shapes: np.ndarray) -> np.ndarray:
    """Give each distinct row of `shapes` a number."""
    return np.ravel_multi_index(tuple(shapes.T), shapes.max(axis=0, initial=0) + 1)


def _batches(shapes: np.ndarray) -> Iterator[np.ndarray]:
    """Yield every place once, in batches of one shape."""
    kinds = _kinds(shapes)
    order = np.argsort(kinds, kind="stable")
    for same in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
        for start in range(0, len(same), _BATCH):
            yield same[start : start + _BATCH]


def _stack(pictures: list[np.ndarray], rows: np.ndarray) -> np.ndarray:
    return np.array([pictures[row] for row in rows])


def _allowance(shapes: np.ndarray) -> np.ndarray:
    """Return the coarse misfit up to which pairs of these shapes are worth confirming."""
    (h, w), (other_h, other_w) = shapes.transpose(1, 2, 0)
    in_proportion = np.abs(h * other_w - w * other_h) <= np.maximum(h + w, other_h + other_w)
    resized = in_proportion & ((h != other_h) | (w != other_w))
    return np.where(resized, _JITTER / shapes.max(axis=2).min(axis=1), TOLERANCE)


def _misfits(pairs: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    batches = np.array_split(pairs, len(pairs) // _BATCH + 1)
    return np.concatenate([misfit(*spectra[batch.T]) for batch in batches])


def _without_chains(links: np.ndarray, spectra: np.ndarray) -> np.ndarray:
    """Cut links so that no group strays, by small steps, from the picture at its centre."""
    kept = [links[:0]]
    while len(links):
        rows, ends = np.unique(links, return_inverse=True)
        ends = ends.reshape(-1, 2)
        groups = _first_rows(ends, len(rows))
        central = _misfits(np.c_[rows, rows[_hubs(ends, groups)]], spectra) <= _SPREAD
        inner = central[ends].any(axis=1)
        kept.append(links[inner])
        links = links[~np.isin(ends, ends[inner]).any(axis=1)]
    return np.concatenate(kept)


def _hubs(links: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return, for each row, the member of its group with the most links."""
    order = np.lexsort((-np.bincount(links.ravel()), groups))
    return order[np.searchsorted(groups[order], groups)]
