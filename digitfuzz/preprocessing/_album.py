"""What a run keeps of its pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..datasets import thumbnail
from ._batches import each_picture
from ._causes import SEVERAL
from ._find import find_ink
from ._found import Ink
from ._framer import Framer
from ._recipes import check_recipe

_SMALL_ON_PAGE = 0.4  # of the picture's longer side
_SURROUNDINGS = 0.3  # of the digit's size, shown on each side of it in a close-up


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
        causes, is_light = [""] * len(images), np.zeros(len(images), int)
        thumbnails = [np.empty((0, 0), np.uint8)] * len(images)
        close_ups: dict[int, np.ndarray] = {}

        def keep(row: int, image: np.ndarray) -> None:
            ink = find_ink(image)
            framer.add(row, ink)
            causes[row], is_light[row] = ink.cause, ink.is_light
            thumbnails[row] = thumbnail(image)
            if thumbnails[row].size < image.size and _is_small_on_page(ink, image.shape):
                around = ink.box.grown(round(_SURROUNDINGS * ink.box.size), image.shape)
                close_ups[row] = thumbnail(image[around.slices]).copy()

        with Framer(len(images), recipe) as framer:
            each_picture(keep, images, jobs)
        frames, rows = framer.frames, sorted(close_ups)
        pixels, places = _end_to_end(thumbnails + [close_ups[row] for row in rows])
        portraits = np.c_[places[: len(frames)], is_light]
        portraits[rows, :3] = places[len(frames) :]
        return cls(frames, pixels, places[: len(frames)], np.array(causes, str), portraits)

    @property
    def normalised(self) -> np.ndarray:
        """Each digit upright and at a common size, as light ink on black."""
        return self.frames[:, 0]

    def has_ink(self) -> np.ndarray:
        """Return which pictures are neither blank nor unreadable."""
        return self.normalised.max(axis=(1, 2), initial=0) > 0

    def original(self, row: int) -> np.ndarray:
        """Return one thumbnail."""
        return self._picture(*self.places[row].tolist())

    def portrait(self, row: int) -> np.ndarray:
        """Return a digit as it was written, for display: dark on white, and closer if small."""
        if self.portraits is None:
            picture = self.original(row)
            is_light = find_ink(picture).is_light
        else:
            *place, is_light = self.portraits[row].tolist()
            picture = self._picture(*place)
        if not (top := picture.max(initial=0)):
            return 255 - picture
        bright = picture if top == 255 else np.rint(picture * (255 / top)).astype(np.uint8)
        return 255 - bright if is_light else bright

    def _picture(self, start: int, height: int, width: int) -> np.ndarray:
        return self.pixels[start : start + height * width].reshape(height, width)


def _is_small_on_page(ink: Ink, shape: tuple[int, ...]) -> bool:
    return ink.cause != SEVERAL and 0 < ink.box.size < _SMALL_ON_PAGE * max(shape)


def _end_to_end(pictures: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the pictures' pixels in one array; and where each starts, its height and width."""
    shapes = np.array([picture.shape for picture in pictures], int).reshape(-1, 2)
    sizes = shapes.prod(axis=1)
    pixels = np.concatenate([np.empty(0, np.uint8), *(picture.ravel() for picture in pictures)])
    return pixels, np.c_[sizes.cumsum() - sizes, shapes]
