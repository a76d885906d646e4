"""Groups of pictures that are copies of one another.

A shifted, padded or inverted copy has its source's strokes, or its normalised frame, exactly,
so sorting finds it. A recompressed or resized one has nearly its source's spectrum: each picture
is paired with its nearest by a coarse spectrum, and the few plausible pairs are confirmed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..preprocessing import Album
from ._likeness import TOLERANCE, are_copies, is_moved, misfit, stroke_codes
from ._nearest import near_pairs, pairs_with
from ._spectra import spectrum

_COARSE = 8  # frequencies a side in the search: few enough for resizing to leave them alone
_JITTER = 8  # over the smaller picture's side, the coarse misfit that crude resizing may cause
_CROWDS, _CROWD = 8, 10  # so many groups, of at least this size, are compared with every picture
_BATCH = 512  # pictures or pairs at once, to bound memory


@dataclass(frozen=True)
class _Prints:
    """Pictures, and what is quick to compare of each. A link is a pair of places among them."""

    pictures: list[np.ndarray]
    shapes: np.ndarray
    spectra: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, pictures: list[np.ndarray]) -> "_Prints":
        shapes = np.array([picture.shape for picture in pictures], int).reshape(-1, 2)
        spectra = np.empty((len(pictures), _COARSE, _COARSE), np.float32)
        prints = cls(pictures, shapes, spectra, np.empty(len(pictures), np.int64))
        for batch in _batches(shapes):
            stack = prints.stack(batch)
            prints.spectra[batch] = spectrum(stack, _COARSE, _COARSE)
            prints.codes[batch] = stroke_codes(stack)
        return prints

    def stack(self, places: np.ndarray) -> np.ndarray:
        return np.array([self.pictures[place] for place in places])

    def misfits(self, pairs: np.ndarray) -> np.ndarray:
        batches = np.array_split(pairs, len(pairs) // _BATCH + 1)
        return np.concatenate([misfit(*self.spectra[batch.T]) for batch in batches])

    def confirmed(self, pairs: np.ndarray) -> np.ndarray:
        pairs = pairs[self.misfits(pairs) <= _allowance(self.shapes[pairs])]
        passed = np.zeros(len(pairs), bool)
        for batch in _batches(self.shapes[pairs].reshape(-1, 4)):
            passed[batch] = are_copies(*map(self.stack, pairs[batch].T))
        return pairs[passed]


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
    pictures = [album.original(row) for row in inked.tolist()]
    prints = _Prints.of(pictures)
    frames = np.array([hash(frame.tobytes()) for frame in album.normalised], np.int64)[inked]
    repeats = np.unique(np.r_[_repeats(prints.codes), _repeats(frames)], axis=0)
    is_exact = np.array([np.array_equal(pictures[a], pictures[b]) for a, b in repeats], bool)
    exact, others = repeats[is_exact], repeats[~is_exact]
    moved = others[[is_moved(pictures[a], pictures[b]) for a, b in others]]
    distinct = np.delete(np.arange(len(inked)), exact[:, 1])
    near = _without_chains(_near_links(prints, distinct, jobs), prints)
    return _first_rows(inked[np.r_[exact, moved, near]], len(album.normalised))


def _repeats(codes: np.ndarray) -> np.ndarray:
    """Return pairs of places: where a code first came, and where it came again."""
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    pairs = np.c_[firsts[kinds], np.arange(len(codes))]
    return pairs[pairs[:, 0] != pairs[:, 1]]


def _first_rows(links: np.ndarray, n: int) -> np.ndarray:
    """Return, for each of n rows, the first that links connect it with."""
    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(n, n))
    _, groups = connected_components(graph, directed=False)
    return np.unique(groups, return_index=True)[1][groups]


def _near_links(prints: _Prints, places: np.ndarray, jobs: int | None) -> np.ndarray:
    """Return the confirmed pairs among some pictures.

    A picture's nearest copies hide its others, so those that have a copy are searched again, for
    neighbours outside their group.
    """
    kinds, groups = _kinds(prints.shapes), np.arange(len(prints.shapes))
    links, sought = np.empty((0, 2), int), places
    while len(sought) > 1:
        pairs = near_pairs(prints.spectra[sought], groups[sought], kinds[sought], jobs)
        found = prints.confirmed(sought[pairs])
        if not len(found):
            break
        links = np.r_[links, found]
        groups, sought = _first_rows(links, len(groups)), np.unique(links)
    return np.r_[links, _strays(prints, groups[places])]


def _strays(prints: _Prints, groups: np.ndarray) -> np.ndarray:
    """Link the firsts of the largest groups with those of any others that are their copies.

    A crudely resized copy fits its source but not the other copies, which in a crowd are nearer.
    """
    firsts, sizes = np.unique(groups, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:_CROWDS]
    crowds = largest[sizes[largest] >= _CROWD]
    return prints.confirmed(firsts[pairs_with(prints.spectra[firsts], crowds)])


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


def _allowance(shapes: np.ndarray) -> np.ndarray:
    """Return the coarse misfit up to which pairs of these shapes are worth confirming."""
    (h, w), (other_h, other_w) = shapes.transpose(1, 2, 0)
    in_proportion = np.abs(h * other_w - w * other_h) <= np.maximum(h + w, other_h + other_w)
    resized = in_proportion & ((h != other_h) | (w != other_w))
    return np.where(resized, _JITTER / shapes.max(axis=2).min(axis=1), TOLERANCE)


def _without_chains(links: np.ndarray, prints: _Prints) -> np.ndarray:
    """Cut links so that no group strays, by small steps, from its first picture.

    A group keeps the members that are near its first, and those linked to them. The rest start
    again.
    """
    kept = [links[:0]]
    while len(links):
        places, ends = np.unique(links, return_inverse=True)
        ends = ends.reshape(-1, 2)
        spokes = np.c_[places, places[_first_rows(ends, len(places))]]
        # Two copies of one picture can be twice as far from each other as from it.
        central = prints.misfits(spokes) <= 2 * _allowance(prints.shapes[spokes])
        central |= spokes[:, 1] == places
        inner = central[ends].any(axis=1)
        kept.append(links[inner])
        links = links[~np.isin(ends, ends[inner]).any(axis=1)]
    return np.concatenate(kept)
