"""Go through many pictures, reading each once: what a run keeps of them, and a survey."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from .._checks import InputError
from .._compile import interpreting
from .._threads import on_threads
from ..datasets import thumbnail
from ._frames import SIZE, stretched, whole_frame
from ._ink._find import SCAN_SIDE, find_ink, find_inks
from ._ink._result import CROWDED, FIELD, SEVERAL, Ink
from ._recipes import VIEWS, WHOLE, check_recipe, frames_of

_SMALL_ON_PAGE = 0.4  # of the picture's longer side
_SURROUNDINGS = 0.3  # of the digit's size, shown on each side of it in a close-up
_WORTH_A_LOOK = 0.03  # of the marks, left out; less is only dust
_STACK = 256  # small pictures that are treated together
_WORTH_THREADS = 200 * 200  # pixels; on smaller pictures, threads only queue for the interpreter


@dataclass(frozen=True)
class Pictures:
    """Each digit's frames and a thumbnail of its original, as bytes; and what is amiss with it."""

    frames: np.ndarray
    """Of shape (n, views, 32, 32): the views of its ink."""
    pixels: np.ndarray
    """The thumbnails, end to end."""
    places: np.ndarray
    """Where each thumbnail starts, its height and its width."""
    causes: np.ndarray
    """One of `CAUSES` for each picture, or "" if nothing is amiss."""
    portraits: np.ndarray
    """As `places`, for the part of each picture that is shown; then 1 if its ink is light."""

    @classmethod
    def of(cls, images: Any, recipe: str, jobs: int | None) -> "Pictures":
        """Find the ink of each picture and frame it for a recipe, reading the picture once."""
        check_recipe(recipe)
        frames = np.zeros((len(images), VIEWS[recipe], SIZE, SIZE), np.uint8)
        causes, is_light = [""] * len(images), np.zeros(len(images), int)
        thumbnails = [np.empty((0, 0), np.uint8)] * len(images)
        close_ups: dict[int, np.ndarray] = {}

        def keep(rows: list[int], some: list[np.ndarray], inks: list[Ink]) -> None:
            frames[rows] = frames_of(inks, recipe)
            for row, image, ink in zip(rows, some, inks, strict=True):
                causes[row], is_light[row] = ink.cause, ink.is_light
                thumbnails[row] = thumbnail(image)
                if thumbnails[row].size < image.size and _is_small_on_page(ink, image.shape):
                    around = ink.box.grown(round(_SURROUNDINGS * ink.box.size), image.shape)
                    close_ups[row] = thumbnail(image[around.slices]).copy()

        with_inks(keep, images, jobs)
        rows = sorted(close_ups)
        pixels, places = _end_to_end(thumbnails + [close_ups[row] for row in rows])
        portraits = np.c_[places[: len(frames)], is_light]
        portraits[rows, :3] = places[len(frames) :]
        return cls(frames, pixels, places[: len(frames)], np.array(causes, str), portraits)

    @property
    def normalised(self) -> np.ndarray:
        """Each digit upright and at a common size, as light ink on black."""
        return self.frames[:, 0]

    def frames_for(self, recipe: str, rows: np.ndarray) -> np.ndarray:
        """Return what a recipe takes the features of some rows from."""
        are_first = np.array_equal(rows, np.arange(len(rows)))  # which need no copy
        frames = self.frames[: len(rows)] if are_first else self.frames[rows]
        if recipe != WHOLE:
            return frames
        return np.concatenate([frames, self.whole(rows)[:, None]], axis=1)

    def whole(self, rows: np.ndarray) -> np.ndarray:
        """Return the frames of some whole pictures. Few runs need them, so none is kept."""
        frames = np.zeros((len(rows), SIZE, SIZE), np.uint8)
        for frame, row in zip(frames, rows, strict=True):
            if (picture := self.original(row)).size:
                frame[:] = whole_frame(picture, self._is_light(row))
        return frames

    def ink_in_whole(self, rows: np.ndarray) -> np.ndarray:
        """Return which pixels of those frames the digits' own ink touches."""
        masks = np.zeros((len(rows), SIZE, SIZE), bool)
        for mask, picture in zip(masks, map(self.original, rows), strict=True):
            ink, cover = find_ink(picture), np.zeros(picture.shape, np.float32)
            if ink.tone.size:
                cover[ink.box.slices] = stretched(ink.tone, ink.box.height, ink.box.width)
                mask[:] = stretched(cover) > 0
        return masks

    def among_neighbours(self) -> "Pictures":
        """Take several digits for one and its neighbours, unless the shape is a number's."""
        _, heights, widths = self.places.T
        is_crop = (self.causes == SEVERAL) & (widths <= FIELD * heights)
        return replace(self, causes=np.where(is_crop, CROWDED, self.causes))

    def has_ink(self) -> np.ndarray:
        """Return which pictures are neither blank nor unreadable."""
        return self.normalised.max(axis=(1, 2), initial=0) > 0

    def original(self, row: int) -> np.ndarray:
        """Return one thumbnail."""
        return self._picture(*self.places[row].tolist())

    def portrait(self, row: int, closer: bool = True) -> np.ndarray:
        """Return a digit as it was written, for display: dark on white, and closer if small."""
        places = self.portraits if closer else self.places
        picture = self._picture(*places[row, :3].tolist())
        if not (top := picture.max(initial=0)):
            return 255 - picture
        bright = picture if top == 255 else np.rint(picture * (255 / top)).astype(np.uint8)
        return 255 - bright if self._is_light(row) else bright

    def _is_light(self, row: int) -> bool:
        return bool(self.portraits[row, 3])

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


@dataclass(frozen=True)
class Survey:
    """For each picture, the fields of `Ink` that say what was done."""

    has_ink: np.ndarray
    is_light: np.ndarray
    causes: np.ndarray
    removed: list[tuple[str, ...]]
    doubts: np.ndarray

    @classmethod
    def of(cls, images: Any, jobs: int | None) -> "Survey":
        """Find the ink of every picture."""
        n = len(images)
        survey = cls(
            np.zeros(n, bool), np.zeros(n, bool), np.full(n, "", object), [()] * n, np.zeros(n)
        )

        def note(rows: list[int], _: list[np.ndarray], inks: list[Ink]) -> None:
            for row, ink in zip(rows, inks, strict=True):
                survey.has_ink[row], survey.is_light[row] = ink.tone.size > 0, ink.is_light
                survey.causes[row], survey.removed[row] = ink.cause, ink.removed
                survey.doubts[row] = ink.doubt

        with_inks(note, images, jobs)
        return survey

    def counts(self) -> dict[str, Counter[str]]:
        """Count the pictures by polarity, by what was removed, and by what is amiss."""
        polarities = np.where(self.is_light[self.has_ink], "light on dark", "dark on light")
        return {
            "Polarity": Counter(polarities.tolist()),
            "Removed": Counter(kind for kinds in self.removed for kind in kinds),
            "Amiss": Counter(cause for cause in self.causes if cause),
        }

    def least_sure(self, most: int) -> np.ndarray:
        """Return the rows most worth a look: each cause in turn, and the most ink left out."""
        order = np.argsort(-self.doubts, kind="stable")
        order = order[((self.causes != "") | (self.doubts > _WORTH_A_LOOK))[order]]
        turns = np.zeros(len(order), int)
        for cause in set(self.causes[order]):
            same = self.causes[order] == cause
            turns[same] = np.arange(same.sum())
        return order[np.argsort(turns, kind="stable")[:most]]


def with_inks(
    work: Callable[[list[int], list[np.ndarray], list[Ink]], None], X: Any, jobs: int | None
) -> None:
    """Call `work` with some row numbers, their pictures and their inks, until all are done.

    Each picture is read once, and checked. Threads take over if the pictures turn out to be large,
    or to be scans of one shape.
    """
    images = X if isinstance(X, Sequence) else np.asarray(X)

    def visit(rows: range) -> set[tuple[int, ...]]:
        read, shapes = ((row, _picture(images[row], row)) for row in rows), set()
        for _, group in groupby(read, _stack_of):
            stack = dict(group)
            some = list(stack.values())
            with interpreting(len(images) == 1 and max(some[0].shape) <= SCAN_SIDE):
                work(list(stack), some, find_inks(some))
            shapes |= {image.shape for image in some}
        return shapes

    rows = range(len(images))
    are_large = any(math.prod(shape) > _WORTH_THREADS for shape in visit(rows[:1]))
    step = 1 if are_large else _STACK
    shapes = visit(rows[1:step])
    are_alike = len(shapes) == 1 and max(*shapes.pop()) <= SCAN_SIDE
    batches = [rows[start : start + step] for start in rows[step::step]]
    on_threads(visit, batches, jobs if are_large or are_alike else 1)


def _stack_of(numbered: tuple[int, np.ndarray]) -> int | None:
    """Return what pictures share that may be held together. A large one is held alone."""
    row, image = numbered
    return None if max(image.shape) <= SCAN_SIDE else row


def _picture(item: Any, row: int) -> np.ndarray:
    image = np.asarray(item)
    if image.ndim == 1 and (side := math.isqrt(image.size)) ** 2 == image.size:
        image = image.reshape(side, side)
    if image.ndim != 2 or image.dtype.kind not in "buif":
        raise InputError(
            f"picture {row} has shape {image.shape} and type {image.dtype}; give a sequence of "
            "2-D grey arrays, such as digitfuzz.load(...).images"
        )
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise InputError(f"picture {row} contains NaN or infinity")
    return image
