"""What a run keeps of its pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..datasets._thumbnails import thumbnail
from ._causes import BLANK
from ._normalizer import DigitNormalizer
from ._photo import polarity
from ._recipes import check_recipe

SIZE = 32


@dataclass(frozen=True)
class Album:
    """Each digit's frames and a thumbnail of its original, as bytes; and what is amiss with it."""

    frames: np.ndarray
    """Of shape (n, views, 32, 32): what a recipe takes its features from."""
    pixels: np.ndarray
    """The thumbnails, end to end."""
    places: np.ndarray
    """Where each thumbnail starts, its height and its width."""
    causes: np.ndarray
    """One of `CAUSES` for each picture, or "" if nothing is amiss."""
    portraits: np.ndarray | None = None
    """As `places`, for the part of each picture that is shown; then 1 if its ink is light.

    Runs of format 1 did not keep this.
    """

    @classmethod
    def of(cls, images: Any, recipe: str, jobs: int | None) -> "Album":
        """Find the ink of each picture and frame it for a recipe, reading the picture once."""
        check_recipe(recipe)
        tap = _Tap(images)
        ink = DigitNormalizer(SIZE, n_jobs=jobs).transform(tap)
        frames = (ink * 255 + 0.5).astype(np.uint8).reshape(-1, 1, SIZE, SIZE)
        shapes = np.array([small.shape for small in tap.thumbnails])
        sizes = shapes.prod(axis=1)
        pixels = np.concatenate([small.ravel() for small in tap.thumbnails])
        causes = np.where((sizes > 0) & ~frames.any(axis=(1, 2, 3)), BLANK, "")
        places = np.c_[sizes.cumsum() - sizes, shapes]
        return cls(frames, pixels, places, causes, np.c_[places, np.zeros_like(sizes)])

    @property
    def normalised(self) -> np.ndarray:
        """Each digit upright and at a common size, as light ink on black."""
        return self.frames[:, 0]

    def has_ink(self) -> np.ndarray:
        """Return which pictures are neither blank nor unreadable."""
        return self.normalised.max(axis=(1, 2), initial=0) > 0

    def original(self, row: int) -> np.ndarray:
        """Return one thumbnail."""
        start, height, width = self.places[row]
        return self.pixels[start : start + height * width].reshape(height, width)

    def portrait(self, row: int) -> np.ndarray:
        """Return one thumbnail for display: dark on light."""
        original = self.original(row)
        return 255 - original if polarity(original) == "light on dark" else original


class _Tap(Sequence):
    """Passes pictures on, and keeps a thumbnail of each."""

    def __init__(self, images: Any) -> None:
        self._images = images
        self.thumbnails = [np.empty(0)] * len(images)

    def __len__(self) -> int:
        return len(self._images)

    def __getitem__(self, row: Any) -> Any:
        image = self._images[row]
        self.thumbnails[row] = thumbnail(image)
        return image
