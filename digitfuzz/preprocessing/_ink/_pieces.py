"""Connected pieces of a mask, and the boxes round them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage import measure

_RIM = 0.125  # of the picture


class Box(NamedTuple):
    """Part of a picture, bounded as for slicing."""

    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def of(cls, mask: np.ndarray) -> "Box":
        """Return the box round the set pixels, of which there must be some."""
        [(y, x)] = ndimage.find_objects(mask.view(np.uint8), 1)
        return cls(y.start, y.stop, x.start, x.stop)

    @classmethod
    def around(cls, boxes: list["Box"]) -> "Box":
        """Return the box round some boxes."""
        if len(boxes) == 1:
            return boxes[0]
        tops, bottoms, lefts, rights = zip(*boxes, strict=True)
        return cls(min(tops), max(bottoms), min(lefts), max(rights))

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def size(self) -> int:
        """The longer side."""
        return max(self.bottom - self.top, self.right - self.left)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def touches_border(self, shape: tuple[int, ...]) -> bool:
        """Whether the box reaches a side of a picture of this shape."""
        return not (self.top and self.left and self.bottom < shape[0] and self.right < shape[1])

    def times(self, factor: int) -> "Box":
        """Return where this box in a reduced picture lies in the full one."""
        return Box(*(side * factor for side in self))

    def moved(self, into: "Box") -> "Box":
        """Return where this box in a part of a picture lies in the whole."""
        y, x = into.top, into.left
        return Box(self.top + y, self.bottom + y, self.left + x, self.right + x)

    def grown(self, by: int, shape: tuple[int, ...]) -> "Box":
        """Return the box with a margin, as far as a picture of this shape has room."""
        top, bottom, left, right = self
        return Box(
            max(top - by, 0),
            min(bottom + by, shape[0]),
            max(left - by, 0),
            min(right + by, shape[1]),
        )


class Pieces:
    """The 8-connected pieces of a mask. Label 0 is the rest, and has no area."""

    def __init__(self, mask: np.ndarray) -> None:
        # A mask of booleans would be handed on to SciPy, which takes longer to start.
        self.labels, self.count = measure.label(mask.view(np.uint8), return_num=True)

    @cached_property
    def areas(self) -> np.ndarray:
        """By label, the number of pixels."""
        return np.bincount(self.labels[self.labels > 0], minlength=1)

    @cached_property
    def bounds(self) -> np.ndarray:
        """By label, a row of top, bottom, left and right."""
        found = ndimage.find_objects(self.labels, self.count)
        return np.array([(0, 0, 0, 0), *((y.start, y.stop, x.start, x.stop) for y, x in found)])

    def box(self, label: int | np.integer) -> Box:
        """Return the box round one piece."""
        return Box(*self.bounds[label].tolist())

    def box_round(self, labels: np.ndarray) -> Box:
        """Return the box round some pieces."""
        return Box.around([self.box(label) for label in labels])

    def on_rim(self) -> np.ndarray:
        """Return, by label, whether a piece lies on a side of the picture and keeps close to it."""
        (height, width), (top, bottom, left, right) = self.labels.shape, self.bounds.T
        return (self.areas > 0) & (
            (top == 0) & (bottom <= _RIM * height)
            | (left == 0) & (right <= _RIM * width)
            | (bottom == height) & (top >= (1 - _RIM) * height)
            | (right == width) & (left >= (1 - _RIM) * width)
        )

    def mask(self, labels: np.ndarray) -> np.ndarray:
        """Return the pixels of some pieces."""
        wanted = np.zeros(self.count + 1, bool)
        wanted[labels] = True
        return wanted.take(self.labels)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return, by label, the sum of `values` over the piece."""
        on = self.labels > 0
        return np.bincount(self.labels[on], values[on], self.count + 1)


def stroke_width(mask: np.ndarray) -> float:
    """Return twice a mask's area over its outline, which is π/4 of its pixel edges."""
    padded = np.pad(mask, 1)
    edges = np.sum(padded[1:] != padded[:-1]) + np.sum(padded[:, 1:] != padded[:, :-1])
    return float(2 * mask.sum() / (edges * np.pi / 4))
