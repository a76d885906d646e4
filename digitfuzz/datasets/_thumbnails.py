"""Small copies of pictures, and the codes that tie a decision to its picture."""

import zlib

import numpy as np
from PIL import Image

_SIDE = 128  # enough to judge a digit by eye, and small enough to keep for every digit


def thumbnail(image: np.ndarray) -> np.ndarray:
    """Return a picture as bytes, at no more than 128 pixels a side."""
    if not image.size or (image.dtype == np.uint8 and max(image.shape) <= _SIDE):
        return image.astype(np.uint8, copy=False)
    factor = -(-max(image.shape) // _SIDE)
    picture = Image.fromarray(image if image.dtype == np.uint8 else image.astype(np.float32))
    small = np.asarray(picture.reduce(factor), float)
    return np.rint((small - small.min()) * (255 / (np.ptp(small) or 1))).astype(np.uint8)


def check_code(image: np.ndarray) -> str:
    """Return a short code that is the same for a picture and for its thumbnail.

    It starts with a letter, so that no spreadsheet takes it for a number.
    """
    small = thumbnail(image)
    shape = "x".join(map(str, small.shape)).encode()
    return f"p{zlib.crc32(shape + small.tobytes()):08x}"
