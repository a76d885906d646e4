"""The transformer that takes any picture of a digit to a common frame."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .._checks import check_number
from .._compile import compiled
from ._batches import in_batches
from ._geometry import normalise
from ._ink import has_even_paper, plain_ink
from ._photo import SCAN_SIDE, photo_ink

_ICON_SIDE = 24  # below this, there is too little paper to judge or to flatten


class DigitNormalizer(TransformerMixin, BaseEstimator):
    """Binarise pictures of digits, and normalise their position, size, slant and stroke width.

    Pictures may be of any size, range of values and polarity. Specks are removed, and in
    photos so are shadows, ruled lines and whatever lies along an edge. Each picture is treated
    on its own, and nothing is learnt. A picture without ink gives a row of zeros.

    Parameters
    ----------
    size : int, default=32
        Pixels a side in the result.
    deslant : bool, default=True
        Whether to shear each digit upright.
    n_jobs : int or None, default=-1
        Threads; -1 uses every core. Each holds one large picture at a time.

    Examples
    --------
    >>> DigitNormalizer().fit_transform([np.eye(9), np.eye(40)]).shape
    (2, 1024)
    """

    def __init__(self, size: int = 32, deslant: bool = True, n_jobs: int | None = -1) -> None:
        self.size = size
        self.deslant = deslant
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, and return self."""
        check_number("size", self.size, least=4, whole=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Normalise each picture.

        Parameters
        ----------
        X : sequence of 2-D arrays, or array of shape (n, height, width) or (n, side * side)
            Grey pictures. `digitfuzz.load` makes these from colour pictures and files.

        Returns
        -------
        ndarray of float32, of shape (n, size * size)
            Ink from 0 to 1, row by row: ready for `GradientFeatures`, or for use as it is.
        """
        self.fit(X)
        images = X if isinstance(X, Sequence) else np.asarray(X)
        out = np.zeros((len(images), self.size, self.size), np.float32)
        deslant = bool(self.deslant)

        def work(part: slice) -> None:
            small = {}
            for i in range(part.start, part.stop):
                image = _picture(images[i], i)
                if max(image.shape) > SCAN_SIDE:
                    normalise(photo_ink(image), deslant, out[i])
                elif image.size:
                    small[i] = image
            if small:
                pixels = np.concatenate(
                    [image.ravel() for image in small.values()], dtype=np.float32
                )
                shapes = np.array([image.shape for image in small.values()])
                for i in _normalise_scans(pixels, shapes, np.array(list(small)), deslant, out):
                    normalise(photo_ink(small[i]), deslant, out[i])

        in_batches(work, len(images), min(max(len(images) // 8, 1), 1024), self.n_jobs)
        return out.reshape(len(images), self.size**2)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _picture(item: Any, index: int) -> np.ndarray:
    image = np.asarray(item)
    if image.ndim == 1 and (side := math.isqrt(image.size)) ** 2 == image.size:
        image = image.reshape(side, side)
    if image.ndim != 2 or image.dtype.kind not in "buif":
        raise ValueError(
            f"picture {index} has shape {image.shape} and type {image.dtype}; give a sequence of "
            "2-D grey arrays, such as digitfuzz.load(...).images"
        )
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise ValueError(f"picture {index} contains NaN or infinity")
    return image


@compiled
def _normalise_scans(
    pixels: np.ndarray, shapes: np.ndarray, rows: np.ndarray, deslant: bool, out: np.ndarray
) -> list[int]:
    """Normalise small pictures laid end to end, and return the rows with uneven paper."""
    uneven, start = [], 0
    for k, row in enumerate(rows):
        height, width = shapes[k]
        grey = pixels[start : start + height * width].reshape(height, width)
        start += height * width
        if min(height, width) < _ICON_SIDE or has_even_paper(grey):
            normalise(plain_ink(grey), deslant, out[row])
        else:
            uneven.append(row)
    return uneven
