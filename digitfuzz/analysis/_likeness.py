"""Whether two pictures are one picture, saved twice.

JPEG and smooth resizing leave a picture's low spatial frequencies as they were, but for a gain
that falls with frequency. So that gain is fitted, and what is left is turned back into a
picture. For a copy this is faint noise all over. Two digits by different hands, however plain,
leave a mark somewhere, which neither a wide margin nor a box that they share can dilute.
"""

from functools import cache

import numpy as np

from ._spectra import UNREDUCED, cosines, resized_spectrum, spectrum

# Among MNIST's training digits, nine in ten JPEGs at quality 70 have a misfit below 0.04, and no
# two 1s have one below 0.08.
TOLERANCE = 0.055

_BAND = 0.6  # the share of frequencies compared; JPEG's noise and aliasing lie mostly above it
_FEWEST_TERMS = 11  # a side; with fewer, plain 1s of one size match as they are
_MOST_TERMS = 48  # a side; enough for a digit a fifth as tall as its picture
_ENOUGH_TERMS = 16  # a side; with fewer, some way of resizing makes one plain 1 into another


def misfit(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the largest difference in tone, as a share of contrast, between pairs of spectra.

    Contrast, polarity and blur are no difference. Both arguments have shape (n, side, side).
    """
    return np.minimum(_unexplained(first, second), _unexplained(second, first))


def are_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return which pictures of one stack are those of another, recompressed or resized."""
    smaller = min(max(first.shape[1:]), max(second.shape[1:]))
    side = min(round(_BAND * smaller), _MOST_TERMS)
    if first.shape == second.shape:
        side = max(side, min(smaller, _FEWEST_TERMS))
        return misfit(spectrum(first, side), spectrum(second, side)) <= TOLERANCE
    least = np.ones(len(first))
    for source, target in ((first, second), (second, first)):
        terms = spectrum(target, side)
        resized = resized_spectrum(source, target.shape[1:], terms)
        least = np.minimum(least, _unexplained(resized, terms))
    return least <= TOLERANCE * min(side / _ENOUGH_TERMS, 1)


def is_moved(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two pictures that normalise alike hold the same strokes, wherever they lie."""
    if max(first.shape + second.shape) > UNREDUCED:
        return True  # so many pixels do not normalise alike by chance
    first, second = _cropped(first), _cropped(second)
    return np.array_equal(first, second) or bool(are_copies(first[None], second[None])[0])


@cache
def _powers(side: int) -> np.ndarray:
    """Return powers 0 to 4 of each term's squared frequency."""
    squares = (np.arange(side) / side) ** 2
    return np.vander(np.add.outer(squares, squares).ravel(), 5, increasing=True)


def _unexplained(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the misfit once the source has a gain that is quadratic in the squared frequency."""
    n, side, _ = source.shape
    powers, waves = _powers(side), cosines(side, side)
    a, b = source.reshape(n, side * side), target.reshape(n, side * side)
    moments = (a * a) @ powers
    ridge = 1e-8 * (moments[:, :1, None] + 1) * np.eye(3)  # a spectrum may have no three terms
    normal = moments[:, [[0, 1, 2], [1, 2, 3], [2, 3, 4]]] + ridge
    gain = np.linalg.solve(normal, ((a * b) @ powers[:, :3])[..., None])[..., 0] @ powers[:, :3].T
    rest = (b - gain * a).astype(np.float32).reshape(target.shape)
    worst = np.abs(waves.T @ rest @ waves).max(axis=(1, 2))
    contrast = np.ptp(waves.T @ target @ waves, axis=(1, 2))
    return np.divide(worst, contrast, out=np.ones_like(worst), where=contrast > 0)


def _cropped(picture: np.ndarray) -> np.ndarray:
    """Return how far each pixel is from the paper's tone, in the box that holds the strokes."""
    border = np.sort(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]))
    ink = np.abs(picture.astype(np.int16) - border[len(border) // 2]).astype(np.uint8)
    rows, columns = np.nonzero(ink >= ink.max() / 2)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
