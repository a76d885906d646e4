"""Frames: the ink at a common position, slant, size and stroke width, or the whole picture.

Inks are treated many at a time, as a *stack*: float32 from 0 to 1, with paper all round each.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from .._compile import compiled

SIZE = 32
# All of these were chosen in folds of training digits.
_EXTENT = 4.8  # standard deviations of the ink that fill the frame
_LEANING_EXTENT = 5.2  # the same in the second view
_THINNEST, _BOLDEST = 0.10, 0.14  # stroke widths, as shares of the digit's extent
_MOST_THINNING = 1 / 5  # of the width, on each side: more would break the narrower strokes
_DETAIL = 28  # ink is blurred to this many pixels across, so sharp and soft edges look alike

_PAPER_WINDOW = 13  # pixels of a frame: a broader patch of the whole picture is shadow, not ink
_STEEPEST = 1.5  # a greater slant is a flat stroke, and shearing it upright would destroy it


class Moments(NamedTuple):
    """Where each ink of a stack lies, and how it spreads, in pixels."""

    y: np.ndarray
    x: np.ndarray
    slant: np.ndarray
    """Pixels to the right for each pixel down."""
    height: np.ndarray
    """The standard deviation downwards."""
    width: np.ndarray
    """The standard deviation across, once the ink is sheared upright."""

    @classmethod
    def of(cls, stack: np.ndarray) -> "Moments":
        """Measure a stack. An ink of nothing is taken for one pixel in the corner."""
        down, across = (
            np.vander(np.arange(side, dtype=float), 3, True) for side in stack.shape[1:]
        )
        sums = down.T @ (stack @ across)
        means = sums / np.maximum(sums[:, :1, :1], 1e-30)
        y, x = means[:, 1, 0], means[:, 0, 1]
        # A pixel is a square, not a point: its own variance keeps a one-pixel line finite.
        vy, vx = means[:, 2, 0] - y * y + 1 / 12, means[:, 0, 2] - x * x + 1 / 12
        vxy = means[:, 1, 1] - x * y
        slant = (vxy / vy).clip(-_STEEPEST, _STEEPEST)
        return cls(y, x, slant, np.sqrt(vy), np.sqrt(vx - 2 * slant * vxy + slant * slant * vy))

    @property
    def extent(self) -> np.ndarray:
        return _EXTENT * np.maximum(self.height, self.width)


def whole_frame(picture: np.ndarray, is_light: bool) -> np.ndarray:
    """Return every mark of a picture of bytes, light on black, stretched to fill the frame.

    Nothing is taken for ink or for clutter: the classifier is left to learn which is which.
    """
    grey = stretched(255 - picture if is_light else picture)
    marks = ndimage.grey_closing(grey, _PAPER_WINDOW) - grey
    return np.rint(marks * (255 / (marks.max() or 1))).astype(np.uint8)


def stretched(values: np.ndarray, height: int = SIZE, width: int = SIZE) -> np.ndarray:
    """Resize, by default to the frame, in float32."""
    picture = Image.fromarray(values.astype(np.float32))
    return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))


def binary_frames(masks: Sequence[np.ndarray], deslant: bool, size: int) -> np.ndarray:
    """Draw each mask in a square, with strokes of a usual width."""
    stack = _with_usual_strokes(_stacked(masks), soft=False)
    at = Moments.of(stack)
    return _drawn(stack, _widened(at if deslant else _leaning(at)), _EXTENT, 1.0, size)


def tone_frames(tones: Sequence[np.ndarray]) -> np.ndarray:
    """Draw each ink in two frames: upright and widened, and as it leans."""
    stack = _with_usual_strokes(_stacked(tones), soft=True)
    at = Moments.of(stack)
    blur = np.maximum(at.extent / _DETAIL, 1.0)
    views = (_widened(at), _EXTENT), (_in_proportion(_leaning(at)), _LEANING_EXTENT)
    return np.stack([_drawn(stack, view, extent, blur, SIZE) for view, extent in views], axis=1)


def _stacked(inks: Sequence[np.ndarray]) -> np.ndarray:
    stack = np.zeros((len(inks), *np.max([ink.shape for ink in inks], axis=0) + 2), np.float32)
    for place, ink in zip(stack, inks, strict=True):
        place[1 : ink.shape[0] + 1, 1 : ink.shape[1] + 1] = ink
    return stack


def _with_usual_strokes(stack: np.ndarray, soft: bool) -> np.ndarray:
    """Dilate or erode each ink with a disc. A soft disc has a graded rim."""
    flat, extent = stack.reshape(len(stack), -1), Moments.of(stack).extent
    edges = sum(abs(flat[:, k:] - flat[:, :-k]).sum(1, float) for k in (1, stack.shape[2]))
    # A stroke's area is half its width times its outline, which is π/4 of its pixel edges.
    stroke = 2 * flat.sum(1, float) / np.maximum(edges * math.pi / 4, 1e-30)
    wanted = stroke.clip(_THINNEST * extent, _BOLDEST * extent)
    change = np.maximum((wanted - stroke) / 2, -stroke * _MOST_THINNING)

    reach = int(abs(change).max()) + 1
    stack = np.pad(stack, ((0, 0), (reach, reach), (reach, reach)))
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    cover = np.minimum(abs(change)[:, None] + 1 - np.hypot(dy, dx), 1.0)
    shares = (cover if soft else cover >= 0.5).astype(np.float32)
    # Erosion is the dilation of the negative.
    sign = np.where(change > 0, np.float32(1), np.float32(-1))[:, None]
    signed = stack.reshape(len(stack), -1) * sign
    moved = signed.copy()
    _dilate(signed, dy * stack.shape[2] + dx, shares, moved)
    is_erased = ~moved.any(axis=1)
    moved[is_erased] = signed[is_erased]
    return np.abs(moved, out=moved).reshape(stack.shape)


@compiled
def _dilate(inks: np.ndarray, offsets: np.ndarray, shares: np.ndarray, out: np.ndarray) -> None:
    """Raise each pixel of `out` by its share of the way to each neighbour. Inks are flat rows."""
    for n in range(len(inks)):
        for k in range(len(offsets)):
            offset, share = offsets[k], shares[n, k]
            first = -offset if offset < 0 else 0
            for step in range(inks.shape[1] - abs(offset) if share > 0 else 0):
                # Unsigned indices need no test for a negative one, which lets the loop vectorise.
                own, near = np.uintp(first + step), np.uintp(first + step + offset)
                moved = inks[n, own] + share * (inks[n, near] - inks[n, own])
                out[n, own] = moved if moved > out[n, own] else out[n, own]


def _leaning(at: Moments) -> Moments:
    return at._replace(slant=0 * at.slant, width=np.hypot(at.width, at.slant * at.height))


def _in_proportion(at: Moments) -> Moments:
    longer = np.maximum(at.height, at.width)
    return at._replace(height=longer, width=longer)


def _widened(at: Moments) -> Moments:
    """Let an aspect ratio r become √sin(πr/2), so that a 1 stays narrower than a 0."""
    shorter, longer = np.sort([at.height, at.width], axis=0)
    across = shorter / np.sqrt(np.sin(math.pi / 2 * shorter / longer))
    height, width = np.where(at.height >= at.width, [longer, across], [across, longer])
    return at._replace(height=height, width=width)


def _drawn(
    stack: np.ndarray, at: Moments, extent: float, blur: np.ndarray | float, size: int
) -> np.ndarray:
    """Draw each ink in a square, which `extent` of its standard deviations fill.

    Each pixel is the mean of its footprint, so that no thin stroke is missed, and of at least
    `blur` pixels each way.
    """
    steps = np.array([at.height, at.width]) * extent / size
    spans = np.maximum(steps, blur)
    top, left = np.array([at.y, at.x - at.slant * at.y]) + 0.5 - (size - 1) / 2 * steps - spans / 2
    out = np.zeros((len(stack), size, size), np.float32)
    grids = np.column_stack([top, left, at.slant, *steps, *spans])
    _resample(stack, grids, np.zeros(stack.shape[2] + 1, np.float32), np.empty_like(out[0, 0]), out)
    return out


@compiled
def _resample(
    stack: np.ndarray, grids: np.ndarray, running: np.ndarray, line: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`. Running sums along a row give the mean of any stretch of it in two look-ups."""
    last, one = stack.shape[2] - 1.0, np.uint32(1)
    for n in range(len(stack)):
        top, left, slant = grids[n, 0], grids[n, 1], grids[n, 2]
        step_y, step_x, span_y, span_x = grids[n, 3], grids[n, 4], grids[n, 5], grids[n, 6]
        for y in range(stack.shape[1]):
            total = np.float32(0)
            for x in range(stack.shape[2]):
                total += stack[n, y, x]
                running[np.uintp(x + 1)] = total
            if not total:
                continue
            for j in range(len(line)):
                start = left + slant * y + j * step_x
                start, end = min(max(start, 0.0), last), min(max(start + span_x, 0.0), last)
                a, b = np.uint32(start), np.uint32(end)
                before = running[a] + (start - a) * (running[a + one] - running[a])
                upto = running[b] + (end - b) * (running[b + one] - running[b])
                line[j] = max(upto - before, 0.0) * (1 / span_x)
            for i in range(len(line)):
                upper = top + i * step_y
                share = np.float32((min(upper + span_y, y + 1.0) - max(upper, y + 0.0)) / span_y)
                for j in range(len(line) if share > 0 else 0):
                    out[n, i, j] += share * line[j]
