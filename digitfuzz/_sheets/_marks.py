"""From the strokes on a page to digits, each of which may be in several strokes."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ._page import Page

_SMALLEST_DIGIT = 8  # pixels
_FIRM = 0.13  # darkness beyond the noise; pencil reaches it somewhere in a digit, creases do not
_SLIVER = 0.3  # digit sizes; so thin a mark at the edge of the picture is the edge of the sheet
_LARGEST = 3.0  # digit sizes; a longer stroke is a frame, an underline or something on the desk
_SPECK = 0.12  # digit sizes; a dot for zero is larger
_PIECE = 0.55  # digit sizes; a smaller mark may be part of a digit
_BROADEST = 1.45  # digit sizes that strokes may span together
_SIDE_BY_SIDE = 1.05  # or two tall strokes, which beyond it are two digits
# The widest gap within a digit, as a share of the usual gap between digits:
_GAP_TO_PIECE = 0.6
_GAP_BETWEEN_LARGE = 0.3


@dataclass(frozen=True)
class Marks:
    """The boxes of what is written."""

    boxes: np.ndarray  # (n, 4): left, top, right, bottom
    size: float  # the longer side of the usual digit

    @property
    def centres(self) -> np.ndarray:
        """Their (x, y)."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def small(self) -> np.ndarray:
        """Which are too small to be sure that they are digits."""
        return _sides(self.boxes) < _PIECE * self.size


@dataclass(frozen=True)
class _Gap:
    """The least distance between two neighbouring strokes."""

    width: float
    first: int
    second: int


def find_marks(ink: np.ndarray, page: Page, paper: np.ndarray) -> Marks | None:
    """Return the digits among the ink that lies wholly on the paper."""
    strokes, count = ndimage.label(ink, np.ones((3, 3)))
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(strokes)])
    amounts = np.bincount(strokes[ink], minlength=count + 1)[1:]
    kept = (np.bincount(strokes[~paper], minlength=count + 1)[1:] == 0) & (amounts > 2)
    firm = (
        np.bincount(strokes[ink & (page.darkness > page.noise + _FIRM)], minlength=count + 1)[1:]
        > 2
    )
    if not (kept & firm).any():
        return None
    size = _usual(_sides(boxes[kept & firm]), amounts[kept & firm])
    kept &= _sides(boxes) <= _LARGEST * size
    if size < _SMALLEST_DIGIT:
        return None
    gaps = _gaps(np.r_[0, kept.cumsum() * kept][strokes])
    boxes, amounts, firm = boxes[kept], amounts[kept], firm[kept]
    for _ in range(2):  # digits that were in pieces are taller than their pieces were
        digit = _join(boxes, gaps, size)
        joined = _bounds(boxes, digit)
        heights = (joined[:, 3] - joined[:, 1])[digit]
        size = max(size, _usual(heights[firm], amounts[firm]))
    marks = joined[(np.bincount(digit, firm) > 0) & (_sides(joined) >= _SPECK * size)]
    at_edge = (marks[:, :2] == 0).any(axis=1) | (marks[:, 2:] == ink.shape[::-1]).any(axis=1)
    sliver = (marks[:, 2:] - marks[:, :2]).min(axis=1) < _SLIVER * size
    marks = marks[~(at_edge & sliver)]
    return Marks(marks, size) if len(marks) else None


def _sides(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).max(axis=-1)


def _usual(sizes: np.ndarray, amounts: np.ndarray) -> float:
    """Weigh by ink so that dust does not count, but not so much that one frame does."""
    weights = np.minimum(amounts, np.sort(amounts)[-1 - min(4, len(amounts) // 4)])
    return float(np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf"))


def _gaps(strokes: np.ndarray) -> list[_Gap]:
    """Measure between strokes whose surroundings meet, and return the narrowest gap first."""
    y, x = ndimage.distance_transform_edt(strokes == 0, return_distances=False, return_indices=True)
    nearest = strokes[y, x] - 1
    found = []
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = nearest[here] != nearest[there]
        width = np.hypot(y[here][meet] - y[there][meet], x[here][meet] - x[there][meet])
        found.append([width, *np.sort([nearest[here][meet], nearest[there][meet]], axis=0)])
    widths, firsts, seconds = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(widths)
    _, narrowest = np.unique((firsts * (nearest.max() + 1) + seconds)[order], return_index=True)
    return [_Gap(widths[i], firsts[i], seconds[i]) for i in order[np.sort(narrowest)]]


def _usual_gap(boxes: np.ndarray, gaps: list[_Gap], size: float) -> float:
    """Return the distance from a digit to the nearest stroke that cannot be part of it."""
    nearest: dict[int, float] = {}
    large = _sides(boxes) >= _PIECE * size
    for gap in gaps:
        pair = [gap.first, gap.second]
        if large[pair].all() and _sides(_union(*boxes[pair])) > _SIDE_BY_SIDE * size:
            for stroke in pair:
                nearest.setdefault(stroke, gap.width)
    return min(float(np.median(list(nearest.values()))), size) if nearest else size


def _join(boxes: np.ndarray, gaps: list[_Gap], size: float) -> np.ndarray:
    """Number the digits: join the nearest strokes first, while they still make one digit."""
    usual = _usual_gap(boxes, gaps, size)
    boxes, digit = boxes.copy(), np.arange(len(boxes))
    for gap in gaps:
        if gap.width > _GAP_TO_PIECE * usual + 1:
            break
        first, second = digit[gap.first], digit[gap.second]
        if first != second and _belong(boxes[first], boxes[second], gap.width / usual, size):
            boxes[first] = _union(boxes[first], boxes[second])
            digit[digit == second] = first
    return np.unique(digit, return_inverse=True)[1]


def _belong(first: np.ndarray, second: np.ndarray, gap: float, size: float) -> bool:
    whole = _union(first, second)
    if _sides(whole) > max(_BROADEST * size, 1.1 * _sides(first), 1.1 * _sides(second)):
        return False
    heights = first[3] - first[1], second[3] - second[1]
    overlap = min(first[2], second[2]) - max(first[0], second[0])
    stacked = overlap > min(first[2] - first[0], second[2] - second[0]) / 2
    close = gap <= _GAP_BETWEEN_LARGE and whole[2] - whole[0] <= _SIDE_BY_SIDE * size
    return min(heights) < _PIECE * size or stacked or close


def _union(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.concatenate([np.minimum(first, second)[:2], np.maximum(first, second)[2:]])


def _bounds(boxes: np.ndarray, digit: np.ndarray) -> np.ndarray:
    order = np.argsort(digit)
    starts = np.flatnonzero(np.diff(digit[order], prepend=-1))
    return np.hstack(
        [
            np.minimum.reduceat(boxes[order, :2], starts),
            np.maximum.reduceat(boxes[order, 2:], starts),
        ]
    )
