"""Groups of pictures that are copies of one another.

A shifted, padded or inverted copy has its source's strokes exactly, so sorting finds it. A
recompressed or resized one is found in two steps.

*The search* pairs each picture with its nearest by a coarse spectrum, using random trees, in time
n log n.

*The confirmation* relies on JPEG and smooth resizing leaving a picture's low spatial frequencies
as they were, but for a gain that falls with frequency. That gain is fitted, and what is left is
turned back into a picture. For a copy this is faint noise all over. Two digits by different hands,
however plain, leave a mark somewhere, which neither a wide margin nor a shared box can dilute.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ._threads import on_threads
from .preprocessing import Pictures

_COARSE = 8  # frequencies a side in the search: few enough for resizing to leave them alone
_JITTER = 8  # over the smaller picture's side, the coarse misfit that crude resizing may cause
_CROWDS, _CROWD = 8, 10  # so many groups, of at least this size, are compared with every picture
_BATCH = 512  # pictures or pairs at once, to bound memory

# Among MNIST's training digits, these find the source of 94% of the most crudely resized copies.
_TREES, _LEAF = 6, 400
_LEAST_COSINE = 0.85  # crude resizing seldom takes even a closely cropped bitmap further

# Among MNIST's training digits, nine in ten JPEGs at quality 70 have a misfit below 0.04, and no
# two 1s have one below 0.08.
_TOLERANCE = 0.055

_BAND = 0.6  # the share of frequencies compared; JPEG's noise and aliasing lie mostly above it

# Bounds on the terms a side, chosen on MNIST's training 1s, shrunk, enlarged and padded.
_TERMS = (11, 48)  # with fewer, plain 1s match; more would only help a speck of a digit
_RESIZED_TERMS = (16, 32)  # with fewer, the match must be closer; more are spoilt by clipping

_UNREDUCED = 64  # pixels a side; no thumbnail of a larger picture is this small

# A thumbnail's size is rounded up, so the picture may end part of the way through its last pixel.
_OVERHANGS = (-0.75, -0.5, -0.25, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class _Fingerprints:
    """Pictures, and what is quick to compare of each. A link is a pair of places among them."""

    pictures: list[np.ndarray]
    shapes: np.ndarray
    spectra: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, pictures: list[np.ndarray], jobs: int | None) -> "_Fingerprints":
        shapes = np.array([picture.shape for picture in pictures], int).reshape(-1, 2)
        spectra = np.empty((len(pictures), _COARSE, _COARSE), np.float32)
        prints = cls(pictures, shapes, spectra, np.empty(len(pictures), np.int64))

        def fill(batch: np.ndarray) -> None:
            stack = prints.stack(batch)
            prints.spectra[batch] = _spectrum(stack, _COARSE, _COARSE)
            prints.codes[batch] = _stroke_codes(stack)

        on_threads(fill, list(_batches(shapes)), jobs)
        return prints

    def stack(self, places: np.ndarray) -> np.ndarray:
        return np.array([self.pictures[place] for place in places])

    def misfits(self, pairs: np.ndarray) -> np.ndarray:
        batches = np.array_split(pairs, len(pairs) // _BATCH + 1)
        return np.concatenate([_misfit(*self.spectra[batch.T]) for batch in batches])

    def confirmed(self, pairs: np.ndarray) -> np.ndarray:
        pairs = pairs[self.misfits(pairs) <= _allowance(self.shapes[pairs])]
        passed = np.zeros(len(pairs), bool)
        for batch in _batches(self.shapes[pairs].reshape(-1, 4)):
            passed[batch] = _are_copies(*map(self.stack, pairs[batch].T))
        return pairs[passed]


def find_copies(pictures: Pictures, jobs: int | None = -1) -> np.ndarray:
    """Return the first row of each row's group: itself, if it has no copy or no ink."""
    inked = np.flatnonzero(pictures.has_ink())
    links = _links(list(map(pictures.original, inked.tolist())), jobs)
    return _first_rows(inked[links], len(pictures.normalised))


def find_copied_fields(pictures: list[np.ndarray], jobs: int | None) -> np.ndarray:
    """As `find_copies`, for thumbnails that show more than a digit."""
    inked = np.flatnonzero([one.size and np.ptp(one) for one in pictures])
    return _first_rows(inked[_links([pictures[row] for row in inked], jobs)], len(pictures))


def _links(originals: list[np.ndarray], jobs: int | None) -> np.ndarray:
    """Return pairs of places that hold copies."""
    prints = _Fingerprints.of(originals, jobs)
    suspects = np.unique(_repeats(prints.codes))  # equal pictures have equal codes
    hashes = [hash((originals[place].shape, originals[place].tobytes())) for place in suspects]
    exact = suspects[_repeats(np.array(hashes, np.int64))]
    distinct = np.delete(np.arange(len(originals)), exact[:, 1])
    alike = distinct[_repeats(prints.codes[distinct])]
    moved = alike[[_is_moved(originals[a], originals[b]) for a, b in alike]]
    near = _without_chains(_near_links(prints, distinct, jobs), prints)
    return np.r_[exact, moved, near]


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


def _near_links(prints: _Fingerprints, places: np.ndarray, jobs: int | None) -> np.ndarray:
    """Return the confirmed pairs among some pictures.

    A picture's nearest copies hide its others, so those that have a copy are searched again, for
    neighbours outside their group.
    """
    kinds, groups = _kinds(prints.shapes), np.arange(len(prints.shapes))
    links, sought = np.empty((0, 2), int), places
    while len(sought) > 1:
        pairs = _near_pairs(prints.spectra[sought], groups[sought], kinds[sought], jobs)
        found = prints.confirmed(sought[pairs])
        if not len(found):
            break
        links = np.r_[links, found]
        groups, sought = _first_rows(links, len(groups)), np.unique(links)
    return np.r_[links, _links_to_crowds(prints, groups[places])]


def _links_to_crowds(prints: _Fingerprints, groups: np.ndarray) -> np.ndarray:
    """Link the firsts of the largest groups with those of any others that are their copies.

    A crudely resized copy fits its source but not the other copies, which in a crowd are nearer.
    """
    firsts, sizes = np.unique(groups, return_counts=True)
    largest = np.argsort(-sizes, kind="stable")[:_CROWDS]
    crowds = largest[sizes[largest] >= _CROWD]
    return prints.confirmed(firsts[_pairs_with(prints.spectra[firsts], crowds)])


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
    return np.where(resized, _JITTER / shapes.max(axis=2).min(axis=1), _TOLERANCE)


def _without_chains(links: np.ndarray, prints: _Fingerprints) -> np.ndarray:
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


def _near_pairs(
    spectra: np.ndarray, groups: np.ndarray, shapes: np.ndarray, jobs: int | None
) -> np.ndarray:
    """Pair each spectrum with its nearest in another group, and its nearest of another shape.

    Crude resizing can leave a plain 1 further from its source than other 1s are, but seldom
    further than the other 1s of its new shape. Returns each pair once, the lower row first.
    """
    points = _directions(spectra)
    partitions = [groups, shapes] if np.ptp(shapes) else [groups]
    found = on_threads(partial(_search, points, partitions), range(_TREES), jobs)
    partners, likeness = map(np.array, zip(*found, strict=True))
    best = np.take_along_axis(partners, likeness.argmax(axis=0)[None], axis=0)[0]
    level, rows = np.nonzero(likeness.max(axis=0) > _LEAST_COSINE)
    pairs = np.sort(np.c_[rows, best[level, rows]], axis=1)
    return pairs[np.unique(_kinds(pairs), return_index=True)[1]]


def _pairs_with(spectra: np.ndarray, rows: np.ndarray) -> np.ndarray:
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
    likeness = np.empty(partners.shape, np.float32)
    for leaf in _leaves(points, np.arange(len(points)), np.random.default_rng(seed)):
        alike = np.abs(points[leaf] @ points[leaf].T)  # the sign is only polarity
        for level, parts in enumerate(partitions):
            own = parts[leaf].astype(np.int32)
            np.copyto(alike, 0, where=own[:, None] == own)
            nearest = alike.argmax(axis=1)
            partners[level, leaf] = leaf[nearest]
            likeness[level, leaf] = alike[np.arange(len(leaf)), nearest]
    return partners, likeness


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


def _misfit(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the largest difference in tone, as a share of contrast, between pairs of spectra.

    Contrast, polarity and blur are no difference. Both arguments have shape (n, rows, columns).
    """
    return np.minimum(_unexplained(first, second), _unexplained(second, first))


def _are_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return which pictures of one stack are those of another, recompressed or resized."""
    smaller = np.minimum(first.shape[1:], second.shape[1:])
    band = np.rint(_BAND * smaller).astype(int)
    if first.shape == second.shape:
        size = np.minimum(band.clip(*_TERMS), smaller).tolist()
        return _misfit(_spectrum(first, *size), _spectrum(second, *size)) <= _TOLERANCE
    size = np.minimum(band, _RESIZED_TERMS[1]).tolist()
    limit = _TOLERANCE * min(max(size) / _RESIZED_TERMS[0], 1)
    a, b = _spectrum(first, *size), _spectrum(second, *size)
    found = _misfit(a, b) <= limit
    for source, target, terms in ((first, second, b), (second, first, a)):
        if not found.all():
            found |= (
                _unexplained(_resized_spectrum(source, target.shape[1:], terms), terms) <= limit
            )
    return found


def _stroke_codes(pictures: np.ndarray) -> np.ndarray:
    """Return a number for each picture that shifting, padding and inverting leave as it is."""
    ink, codes = _ink(pictures), np.zeros(len(pictures), np.int64)
    for lines in ("nij->nj", "nij->ni"):
        sums = np.einsum(lines, ink, dtype=np.int32).astype(np.int64)  # `sum` is slow on short axes
        for term in (sums * sums, sums[:, :-1] * sums[:, 1:] ** 2):
            codes = codes * 1_000_003 + term.sum(axis=1)  # any large prime; overflow does no harm
    return codes


def _is_moved(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two pictures with one code do hold the same strokes."""
    if max(first.shape + second.shape) > _UNREDUCED:
        return True  # so many pixels do not agree by chance
    first, second = _cropped(first), _cropped(second)
    if min(first.shape + second.shape) == 1:
        return False  # a notch in a closely cropped 1, whose border is ink rather than paper
    return np.array_equal(first, second) or bool(_are_copies(first[None], second[None])[0])


@lru_cache
def _powers(rows: int, columns: int) -> np.ndarray:
    """Return powers 0 to 4 of each term's squared frequency."""
    squares = np.add.outer((np.arange(rows) / rows) ** 2, (np.arange(columns) / columns) ** 2)
    return np.vander(squares.ravel(), 5, increasing=True)


def _unexplained(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the misfit once the source has a gain that is quadratic in the squared frequency."""
    n, rows, columns = source.shape
    powers = _powers(rows, columns)
    a, b = source.reshape(n, len(powers)), target.reshape(n, len(powers))
    moments = (a * a) @ powers
    ridge = 1e-8 * (moments[:, :1, None] + 1) * np.eye(3)  # a spectrum may have no three terms
    normal = moments[:, [[0, 1, 2], [1, 2, 3], [2, 3, 4]]] + ridge
    gain = np.linalg.solve(normal, ((a * b) @ powers[:, :3])[..., None])[..., 0] @ powers[:, :3].T
    rest = (b - gain * a).astype(np.float32).reshape(target.shape)
    down, across = _cosines(rows, rows).T, _cosines(columns, columns)
    worst = np.abs(down @ rest @ across).max(axis=(1, 2))
    contrast = np.ptp(down @ target @ across, axis=(1, 2))
    return np.divide(worst, contrast, out=np.ones_like(worst), where=contrast > 0)


def _ink(pictures: np.ndarray) -> np.ndarray:
    """Return how far each pixel's tone is from the paper's, which is the border's median."""
    edges = pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]
    border = np.sort(np.concatenate(edges, axis=1), kind="stable")
    paper = border[:, border.shape[1] // 2, None, None]
    return np.maximum(pictures, paper) - np.minimum(pictures, paper)


def _cropped(picture: np.ndarray) -> np.ndarray:
    """Return the ink in the box that holds the strokes."""
    ink = _ink(picture[None])[0]
    rows, columns = np.nonzero(ink >= ink.max() / 2)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _spectrum(pictures: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Return the lowest terms of each picture's cosine transform, less the mean."""
    _, height, width = pictures.shape
    terms = _cosines(height, rows) @ _centred(pictures) @ _cosines(width, columns).T
    terms[:, 0, 0] = 0
    return terms


def _resized_spectrum(pictures: np.ndarray, shape: tuple[int, ...], goal: np.ndarray) -> np.ndarray:
    """Return each picture's spectrum once resized, in the way that comes closest to `goal`."""
    _, height, width = pictures.shape
    reduced = max(height, width, *shape) > _UNREDUCED
    down = _resizers(height, shape[0], goal.shape[1], reduced)
    across = _resizers(width, shape[1], goal.shape[2], reduced).transpose(0, 2, 1)
    tones, each = _centred(pictures)[:, None], np.arange(len(pictures))
    narrowed = tones @ across
    tries = down @ narrowed
    if reduced:  # rows and columns overhang by different amounts, so each gets its own way
        for _ in range(2):
            way = _closest(down @ narrowed[each, _closest(tries, goal), None], goal)
            tries = down[way, None] @ narrowed
    else:  # Lanczos's filter overshoots sharp edges, and bytes clip that
        kind = Image.Resampling.LANCZOS
        sharp = _pillow(height, shape[0], kind) @ pictures @ _pillow(width, shape[1], kind).T
        clipped = _spectrum(sharp.clip(0, 255), *goal.shape[1:])
        tries = np.concatenate([tries, clipped[:, None]], axis=1)
    return tries[each, _closest(tries, goal)]


@lru_cache(1024)
def _cosines(length: int, count: int, overhang: float = 0) -> np.ndarray:
    """Return the matrix that takes a line of pixels to its first `count` terms."""
    frequency = np.arange(count)[:, None]
    places = (np.arange(length) + 0.5) / (length - overhang)
    waves = np.cos(np.pi * frequency * places) * (frequency < length)
    waves[0] /= np.sqrt(2)
    return (waves / length).astype(np.float32)


def _centred(pictures: np.ndarray) -> np.ndarray:
    return pictures - pictures.mean(axis=(1, 2), keepdims=True, dtype=np.float32)


def _closest(tries: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Clear each try's mean, and return which of each picture's is most like its goal."""
    tries[..., 0, 0] = 0
    energy = np.einsum("ntij,ntij->nt", tries, tries) + np.float32(1e-9)
    return (np.einsum("ntij,nij->nt", tries, goal) ** 2 / energy).argmax(axis=1)


@lru_cache(128)
def _resizers(old: int, new: int, count: int, reduced: bool) -> np.ndarray:
    """Return matrices that resize a line of pixels and take its terms."""
    matrices = [_cosines(new, count) @ weights for weights in _usual_ways(old, new)]
    if reduced:
        matrices += [_cosines(old, count, overhang) for overhang in _OVERHANGS]
        for full in (2 * new - 1, 2 * new):  # resized, then halved for its thumbnail
            into = np.arange(full) // 2
            halved = _cosines(new, count)[:, into] / np.bincount(into)[into].astype(np.float32)
            matrices += [halved @ weights for weights in _usual_ways(old, full)]
    return np.array(matrices, np.float32)


def _usual_ways(old: int, new: int) -> list[np.ndarray]:
    """Return the weights of a smooth resizing, then of each that moves edges as well."""
    kinds = (Image.Resampling.BICUBIC, Image.Resampling.NEAREST, Image.Resampling.BOX)
    steps, corners = np.arange(new) * old / new, np.linspace(0, old - 1, new)
    places = np.array(
        [
            steps + (old / new - 1) / 2,  # OpenCV's and PyTorch's linear
            np.floor(steps),  # and their nearest
            corners,  # SciPy's linear
            np.floor(corners + 0.5),  # and its nearest
        ],
        np.float32,
    )
    distances = np.abs(places.clip(0, old - 1)[..., None] - np.arange(old, dtype=np.float32))
    return [*(_pillow(old, new, kind) for kind in kinds), *np.maximum(1 - distances, 0)]


def _pillow(old: int, new: int, kind: Image.Resampling) -> np.ndarray:
    """Return the weights with which one of Pillow's filters resizes a line of pixels."""
    return np.asarray(Image.fromarray(np.eye(old, dtype=np.float32)).resize((old, new), kind))
