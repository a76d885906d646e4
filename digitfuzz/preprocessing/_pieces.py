"""Connected pieces of a mask, and the boxes round them."""

from typing import Any, NamedTuple

import numpy as np

from .._compile import compiled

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
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        return cls(int(rows[0]), int(rows[-1]) + 1, int(columns[0]), int(columns[-1]) + 1)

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


class Pieces(NamedTuple):
    """The 8-connected pieces of a mask. Label 0 is the rest, and has no area."""

    labels: np.ndarray
    table: np.ndarray
    """By label: the area, then the box."""

    @classmethod
    def of(cls, mask: np.ndarray) -> "Pieces":
        """Label the pieces."""
        labels = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.int32)
        table = np.empty((labels.size // 4 + 1, 5), np.int32)  # no two pieces share a 2 × 2 block
        stack = np.empty(mask.size, np.int32)
        count = _flood(np.ascontiguousarray(mask), labels.ravel(), stack, table)
        return cls(labels[1:-1, 1:-1], table[: count + 1])

    @property
    def areas(self) -> np.ndarray:
        return self.table[:, 0]

    def box(self, label: int | np.integer) -> Box:
        """Return the box round one piece."""
        return Box(*self.table[label, 1:].tolist())

    def box_round(self, labels: np.ndarray) -> Box:
        """Return the box round some pieces."""
        return Box.around([self.box(label) for label in labels])

    def on_rim(self) -> np.ndarray:
        """Return, by label, whether a piece lies on a side of the picture and keeps close to it."""
        (height, width), (areas, top, bottom, left, right) = self.labels.shape, self.table.T
        return (areas > 0) & (
            (top == 0) & (bottom <= _RIM * height)
            | (left == 0) & (right <= _RIM * width)
            | (bottom == height) & (top >= (1 - _RIM) * height)
            | (right == width) & (left >= (1 - _RIM) * width)
        )

    def mask(self, labels: np.ndarray) -> np.ndarray:
        """Return the pixels of some pieces."""
        wanted = np.zeros(len(self.table), bool)
        wanted[labels] = True
        return wanted.take(self.labels)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return, by label, the sum of `values` over the piece."""
        on = self.labels > 0
        return np.bincount(self.labels[on], values[on], len(self.table))


@compiled
def _flood(mask: np.ndarray, labels: np.ndarray, stack: np.ndarray, table: np.ndarray) -> int:
    """Fill the flat, zeroed `labels`, which have a border of one pixel, and count the pieces."""
    height, width = mask.shape
    row, count = width + 2, 0
    for y in range(height):
        for x in range(width):
            labels[(y + 1) * row + x + 1] = -1 if mask[y, x] else 0
    for column in range(5):
        table[0, column] = 0
    for seed in range(len(labels)):
        if labels[seed] >= 0:
            continue
        count += 1
        labels[seed], stack[0] = count, seed
        area, depth, last, left, right = 0, 1, seed, row, 0
        while depth:
            depth, area = depth - 1, area + 1
            here = stack[depth]
            at: Any = np.uint32(here) % np.uint32(row)  # much quicker than in 64 bits
            last = here if here > last else last
            left, right = (at if at < left else left), (at if at > right else right)
            for middle in (here - row, here + 0, here + row):
                for near in (middle - 1, middle, middle + 1):
                    if labels[np.uintp(near)] < 0:
                        labels[near], stack[depth] = count, near
                        depth += 1
        table[count, 0], table[count, 1], table[count, 2] = area, seed // row - 1, last // row
        table[count, 3], table[count, 4] = left - 1, right
    return count


def stroke_width(mask: np.ndarray) -> float:
    """Return twice a mask's area over its outline, which is π/4 of its pixel edges."""
    padded = np.pad(mask, 1)
    edges = np.sum(padded[1:] != padded[:-1]) + np.sum(padded[:, 1:] != padded[:, :-1])
    return float(2 * mask.sum() / (edges * np.pi / 4))
