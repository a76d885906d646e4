"""Arrays of pictures, and of their labels or writers."""

import math
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..._checks import InputError
from .._digits import Digits, numbered
from .._files import MOST_PIXELS, Options
from .._labels import is_one_hot
from .._pictures import Images, to_grey, tones

_SMALLEST_SIDE = 6  # ten digits cannot be told apart on a coarser grid
ELSE_FEATURES = "if they are measurements, give pictures as the data and these as --features"


def from_arrays(
    images: Any, labels: Any, options: Options, split: str = "train", name: str = "arrays"
) -> Digits:
    """Make digits from an array of pictures, or from a sequence of pictures of any sizes."""
    if isinstance(images, Image.Image):
        images = [images]
    if isinstance(images, list | tuple) and len(images) and is_image(images[0]):
        images = Images(map(_one_picture, images))
    if isinstance(images, Images) and len(images):
        note = f"{name}: separate pictures"
    else:
        images = _stack(np.asarray(images), options)
        note = f"{name}: {images.shape[1]}×{images.shape[2]}, {images.dtype}"
    return numbered(images, None if labels is None else per_picture(labels), split, note)


def is_image(value: Any) -> bool:
    """Whether a value could be one picture."""
    return isinstance(value, Image.Image) or np.ndim(value) > 1


def per_picture(source: Any, what: str = "label") -> list[Any]:
    """Return a "label" or a "writer" a picture, from a row, a column or one-hot rows."""
    values = np.asarray(source)
    if values.ndim == 2 and is_one_hot(values):
        values = values.argmax(axis=1)
    if values.ndim == 0 or max(values.shape) != values.size > 0:
        raise InputError(f"{what}s of shape {values.shape} are neither one a picture nor one-hot")
    cells = values.ravel().tolist()
    if values.dtype.kind in "iu":
        return cells
    cells = [cell if isinstance(cell, Hashable) else str(cell) for cell in cells]
    return ["" if cell is None or str(cell) in ("nan", "<NA>") else cell for cell in cells]


def picture_shape(n_pixels: int, options: Options) -> tuple[int, int]:
    """Return the shape of pictures that are given as flat rows."""
    height, width = options.shape or (math.isqrt(n_pixels),) * 2
    if height * width != n_pixels:
        fit = f"{height}×{width}" if options.shape else "square pictures; give --shape HEIGHTxWIDTH"
        raise InputError(f"rows of {n_pixels} values are not {fit}")
    if not options.shape and height < _SMALLEST_SIDE:
        raise InputError(
            f"{n_pixels} values are too few for a picture: {ELSE_FEATURES}; if they are pixels, "
            f"give --shape {height}x{width}"
        )
    return height, width


def _stack(array: np.ndarray, options: Options) -> np.ndarray:
    """Return (n, height, width) from flat rows, or from pictures with or without channels."""
    if array.dtype == object:  # as from pandas's nullable integers
        with suppress(TypeError, ValueError):
            array = np.where(pd.isna(array), np.nan, array).astype(np.float32)
    if array.dtype.kind not in "buif" or not 2 <= array.ndim <= 4 or not array.size:
        raise InputError(
            f"an array of shape {array.shape} and type {array.dtype} does not hold pictures"
        )
    if array.dtype.kind == "f" and not (finite := np.isfinite(array)).all():
        raise InputError(f"picture {np.argwhere(~finite)[0, 0]} contains NaN or infinity")
    if array.ndim == 2:
        if options.shape == array.shape:
            return array[None]
        if array.shape[0] == array.shape[1] and not options.shape:
            raise InputError(
                f"shape {array.shape} could be one picture or many flat ones; put one picture in "
                "a list, or give --shape HEIGHTxWIDTH"
            )
        return array.reshape(len(array), *picture_shape(array.shape[1], options))
    if array.ndim == 4:
        array = np.moveaxis(array, 1, 3) if array.shape[1] <= 4 < array.shape[3] else array
        if array.shape[3] == 1:
            return array[..., 0]
        return np.array([_one_picture(picture) for picture in array])
    n, height, width = array.shape
    if options.shape != (height, width) and (
        width <= 4 < height or (n == height and width > 2 * height)
    ):
        raise InputError(
            f"shape {array.shape} does not look like (pictures, height, width); if it is, give "
            f"--shape {height}x{width}"
        )
    if height * width > MOST_PIXELS:
        raise InputError(f"its pictures exceed the limit of {MOST_PIXELS:,} pixels")
    return array


def _one_picture(picture: Any) -> np.ndarray:
    if isinstance(picture, Image.Image):
        return tones(picture)
    array = np.asarray(picture)
    if array.ndim == 3 and array.shape[0] <= 4 < array.shape[2]:  # channels first, as in PyTorch
        array = np.moveaxis(array, 0, 2)
    has_shape = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if array.dtype.kind not in "buif" or not has_shape:
        raise InputError(f"an array of shape {array.shape} and type {array.dtype} is not a picture")
    if not np.isfinite(array).all():
        raise InputError("a picture contains NaN or infinity")
    if array.ndim == 2 or array.shape[2] == 1:
        return array.reshape(array.shape[:2])
    if array.dtype != np.uint8:
        low = min(float(array.min()), 0)
        array = np.rint((array - low) * (255 / (float(array.max()) - low or 1))).astype(np.uint8)
    return to_grey(Image.fromarray(array))
