"""Whether two pictures are one picture, saved twice.

JPEG and smooth resizing leave a picture's low spatial frequencies as they were, but for a gain
that falls with frequency. So that gain is fitted, and what is left is turned back into a
picture. For a copy this is faint noise all over. Two digits by different hands, however plain,
leave a mark somewhere, which neither a wide margin nor a box that they share can dilute.
"""

from functools import lru_cache

import numpy as np

from ._spectra import UNREDUCED, cosines, resized_spectrum, spectrum

# Among MNIST's training digits, nine in ten JPEGs at quality 70 have a misfit below 0.04, and no
# two 1s have one below 0.08.
TOLERANCE = 0.055

_BAND = 0.6  # the share of frequencies compared; JPEG's noise and aliasing lie mostly above it

# Bounds on the terms a side, chosen on MNIST's training 1s, shrunk, enlarged and padded.
_TERMS = (11, 48)  # with fewer, plain 1s match; more would only help a speck of a digit
_RESIZED_TERMS = (16, 32)  # with fewer, the match must be closer; more are spoilt by clipping


def misfit(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the largest difference in tone, as a share of contrast, between pairs of spectra.

    Contrast, polarity and blur are no difference. Both arguments have shape (n, rows, columns).
    """
    return np.minimum(_unexplained(first, second), _unexplained(second, first))


def are_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return which pictures of one stack are those of another, recompressed or resized."""
    smaller = np.minimum(first.shape[1:], second.shape[1:])
    band = np.rint(_BAND * smaller).astype(int)
    if first.shape == second.shape:
        size = np.minimum(band.clip(*_TERMS), smaller).tolist()
        return misfit(spectrum(first, *size), spectrum(second, *size)) <= TOLERANCE
    size = np.minimum(band, _RESIZED_TERMS[1]).tolist()
    limit = TOLERANCE * min(max(size) / _RESIZED_TERMS[0], 1)
    a, b = spectrum(first, *size), spectrum(second, *size)
    found = misfit(a, b) <= limit
    for source, target, terms in ((first, second, b), (second, first, a)):
        if not found.all():
            found |= _unexplained(resized_spectrum(source, target.shape[1:], terms), terms) <= limit
    return found


def stroke_codes(pictures: np.ndarray) -> np.ndarray:
    """Return a number for each picture that shifting, padding and inverting leave as it is."""
    ink, codes = _ink(pictures), np.zeros(len(pictures), np.int64)
    for axis in (1, 2):
        sums = ink.sum(axis=axis, dtype=np.int64)
        for term in (sums * sums, sums[:, :-1] * sums[:, 1:] ** 2):
            codes = codes * 1_000_003 + term.sum(axis=1)  # any large prime; overflow does no harm
    return codes


def is_moved(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two pictures with one code, or one frame, do hold the same strokes."""
    if max(first.shape + second.shape) > UNREDUCED:
        return True  # so many pixels do not agree by chance
    first, second = _cropped(first), _cropped(second)
    if min(first.shape + second.shape) == 1:
        return False  # a notch in a closely cropped 1, whose border is ink rather than paper
    return np.array_equal(first, second) or bool(are_copies(first[None], second[None])[0])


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
    down, across = cosines(rows, rows).T, cosines(columns, columns)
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
