"""Whether two pictures are one picture, saved twice.

JPEG and smooth resizing leave a picture's low spatial frequencies as they were, but for a gain
that falls with frequency. Two digits by different hands differ there too, however plain they
are. So pictures are compared by their spectra, once that gain has been fitted.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from PIL import Image

TOLERANCE = 0.055
"""The largest misfit of a copy. Among MNIST's training digits, nine in ten JPEGs at quality 70
are within 0.04 of their source, and no two 1s are within 0.07 of each other."""

_FREQUENCIES = 16  # a side; with 8, the closest of those 1s are as close as copies
_TRUSTED = 0.75  # of a small picture's frequencies; the rest are mostly noise and aliasing
_UNREDUCED = 64  # a picture with no longer side than this cannot be a thumbnail of a larger one
_FILTERS = (Image.Resampling.NEAREST, Image.Resampling.BOX, Image.Resampling.LANCZOS)


def spectrum(picture: np.ndarray, side: int) -> np.ndarray:
    """Return the lowest `side` by `side` terms of a picture's cosine transform, less its mean."""
    height, width = picture.shape
    terms = _cosines(height, side).dot(picture.astype(np.float32)).dot(_cosines(width, side).T)
    terms[0, 0] = 0
    return terms


def misfit(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return how far apart spectra are, from 0 to 1, apart from contrast, polarity and blur.

    Both have shape (..., side, side), and broadcast.
    """
    side = first.shape[-1]
    squares = np.arange(side) ** 2 / side**2
    gains = np.vander(np.add.outer(squares, squares).ravel(), 5, increasing=True)
    a, b = (terms.reshape(*terms.shape[:-2], side * side) for terms in (first, second))
    shared = (a * b) @ gains[:, :3]
    own_a, own_b = (a * a) @ gains, (b * b) @ gains
    explained = np.maximum(_explained(own_a, shared, own_b), _explained(own_b, shared, own_a))
    return np.sqrt(np.maximum(1 - explained, 0))


def is_copy(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether one picture is the other, recompressed or resized."""
    side = _side(first, second)
    a, b = spectrum(first, side), spectrum(second, side)
    limit = tolerance(first, second)
    if misfit(a, b) <= limit:
        return True
    if first.shape == second.shape:
        return False
    for source, target, terms in ((first, second, b), (second, first, a)):
        resized = np.array([spectrum(one, side) for one in _resized(source, *target.shape)])
        if misfit(resized, terms).min() <= limit:
            return True
    return False


def is_moved(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two pictures that normalise alike hold the same strokes, wherever they lie."""
    if max(first.shape + second.shape) > _UNREDUCED:
        return True  # so many pixels do not normalise alike by chance
    first, second = _cropped(first), _cropped(second)
    return np.array_equal(first, second) or is_copy(first, second)


def tolerance(first: np.ndarray, second: np.ndarray) -> float:
    """Return the misfit that is allowed. Thumbnails get double: their edges are rounded up."""
    return TOLERANCE * (2 if min(max(first.shape), max(second.shape)) > _UNREDUCED else 1)


def _side(first: np.ndarray, second: np.ndarray) -> int:
    return min(_FREQUENCIES, round(_TRUSTED * min(max(first.shape), max(second.shape))))


@cache
def _cosines(length: int, count: int) -> np.ndarray:
    frequency = np.arange(count)[:, None]
    waves = np.cos(np.pi * frequency * (np.arange(length) + 0.5) / length) * (frequency < length)
    waves[0] /= np.sqrt(2)
    return (waves / length).astype(np.float32)


def _explained(source: np.ndarray, shared: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the share of the target's energy that the source explains, by least squares.

    The gain is a quadratic in the squared frequency. Each argument holds the moments, in that
    squared frequency, of a product of spectra. The ridge is for pictures of one tone.
    """
    ridge = 1e-6
    normal = source[..., [[0, 1, 2], [1, 2, 3], [2, 3, 4]]] + ridge * np.eye(3)
    gain = np.linalg.solve(normal, shared[..., None])[..., 0]
    return (gain * shared).sum(axis=-1) / (target[..., 0] + ridge)


def _resized(picture: np.ndarray, height: int, width: int) -> Iterator[np.ndarray]:
    """Resize in each usual way that is more than a blur: these move edges, or clip tones."""
    image, size = Image.fromarray(picture), np.array([width, height])
    for kind in _FILTERS:
        yield np.asarray(image.resize((width, height), kind))
    step = image.size / size
    stretched = np.subtract(image.size, 1) / np.maximum(size - 1, 1)
    for kind, (dx, dy), (x, y) in (
        (Image.Resampling.BILINEAR, step, (0, 0)),  # OpenCV's and PyTorch's linear
        (Image.Resampling.NEAREST, step, 1e-6 - step / 2),  # and their nearest
        (Image.Resampling.BILINEAR, stretched, (1 - stretched) / 2),  # SciPy's zoom
        (Image.Resampling.NEAREST, stretched, (1 - stretched) / 2),
    ):
        grid = (dx, 0, x, 0, dy, y)
        yield np.asarray(image.transform((width, height), Image.Transform.AFFINE, grid, kind))


def _cropped(picture: np.ndarray) -> np.ndarray:
    """Return how far each pixel is from the paper's tone, in the box that holds the strokes."""
    border = np.sort(np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]]))
    ink = np.abs(picture.astype(np.int16) - border[len(border) // 2]).astype(np.uint8)
    rows, columns = np.nonzero(ink >= ink.max() / 2)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
