"""The pictures that a run keeps, and the features that it takes from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from ..preprocessing import DigitNormalizer, GradientFeatures

FEATURES = ("gradient", "pixels")
SIZE = 32
BLANK = "blank: no ink was found"
_THUMBNAIL = 128


@dataclass(frozen=True)
class Album:
    """Each digit normalised, and its original at no more than 128 pixels a side, as bytes."""

    normalised: np.ndarray
    pixels: np.ndarray
    """The originals, end to end."""
    frames: np.ndarray
    """Where each starts, its height and its width."""

    @classmethod
    def of(cls, images: Any, jobs: int) -> "Album":
        """Normalise the pictures, reading each one once."""
        tap = _Tap(images)
        ink = DigitNormalizer(SIZE, n_jobs=jobs).transform(tap)
        ink *= 255
        ink += 0.5
        shapes = np.array([thumbnail.shape for thumbnail in tap.thumbnails])
        sizes = shapes.prod(axis=1)
        pixels = np.concatenate([thumbnail.ravel() for thumbnail in tap.thumbnails])
        return cls(
            ink.astype(np.uint8).reshape(-1, SIZE, SIZE),
            pixels,
            np.c_[sizes.cumsum() - sizes, shapes],
        )

    def original(self, row: int) -> np.ndarray:
        """Return one original."""
        start, height, width = self.frames[row]
        return self.pixels[start : start + height * width].reshape(height, width)

    def has_ink(self) -> np.ndarray:
        """Return which pictures are neither blank nor unreadable."""
        return self.normalised.max(axis=(1, 2), initial=0) > 0

    def copies(self) -> np.ndarray:
        """Return, for each digit, the first row that is the same once normalised."""
        first: dict[bytes, int] = {}
        return np.array(
            [first.setdefault(image.tobytes(), row) for row, image in enumerate(self.normalised)]
        )

    def features(self, rows: np.ndarray, kind: str, jobs: int = -1) -> np.ndarray:
        """Return features. They come from the stored bytes, so a loaded run finds the same."""
        images = self.normalised[rows]
        if kind == "pixels" or not len(images):
            return images.reshape(len(images), SIZE * SIZE) / np.float32(255)
        return GradientFeatures(n_jobs=jobs).transform(images)


class _Tap(Sequence):
    """Passes pictures on, and keeps a thumbnail of each."""

    def __init__(self, images: Any) -> None:
        self._images = images
        self.thumbnails = [np.empty(0)] * len(images)

    def __len__(self) -> int:
        return len(self._images)

    def __getitem__(self, row: Any) -> Any:
        image = self._images[row]
        self.thumbnails[row] = _thumbnail(image)
        return image


def _thumbnail(image: np.ndarray) -> np.ndarray:
    if not image.size or (image.dtype == np.uint8 and max(image.shape) <= _THUMBNAIL):
        return image.astype(np.uint8, copy=False)
    factor = -(-max(image.shape) // _THUMBNAIL)
    picture = Image.fromarray(image if image.dtype == np.uint8 else image.astype(np.float32))
    small = np.asarray(picture.reduce(factor), float)
    return np.rint((small - small.min()) * (255 / (np.ptp(small) or 1))).astype(np.uint8)
