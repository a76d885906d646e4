"""Frames: the ink at a common position, slant, size and stroke width, or the whole picture."""

import math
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
    """Where ink lies, and how it spreads, in pixels."""

    y: float
    x: float
    slant: float
    """Pixels to the right for each pixel down."""
    height: float
    """The standard deviation downwards."""
    width: float
    """The standard deviation across, once the ink is sheared upright."""
    stroke: float
    """The width of its strokes."""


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


@compiled
def binary_frame(mask: np.ndarray, deslant: bool, out: np.ndarray) -> None:
    """Draw binary ink into the zeroed square `out`."""
    if not mask.any():
        return
    ink = mask.astype(np.float32)
    at = _moments(ink)
    change = _change_of_outline(at)
    if abs(change) >= 0.5:
        adjusted = _move_outline(ink, change, np.bool_(False))
        if adjusted.any():
            ink, at = adjusted, _moments(adjusted)
    _draw(ink, at, deslant, True, _EXTENT, 1.0, out)


@compiled
def tone_frames(pixels: np.ndarray, shapes: np.ndarray, out: np.ndarray) -> None:
    """Draw each ink into two zeroed squares. The inks lie end to end in `pixels`."""
    start = 0
    for n in range(len(shapes)):
        height, width = shapes[n]
        if height * width:
            _two_views(pixels[start : start + height * width].reshape(height, width), out[n])
        start += height * width


@compiled
def _two_views(ink: np.ndarray, out: np.ndarray) -> None:
    """Draw ink, from 0 to 1, upright and widened, and as it leans."""
    at = _moments(ink)
    change = _change_of_outline(at)
    if change:
        ink = _move_outline(ink, change, np.bool_(True))  # a literal would be compiled anew
        at = _moments(ink)
    blur = max(_EXTENT * max(at.height, at.width) / _DETAIL, 1.0)
    for view in range(2):
        is_first = view == 0
        extent = _EXTENT if is_first else _LEANING_EXTENT
        _draw(ink, at, is_first, is_first, extent, blur, out[view])


@compiled
def _change_of_outline(at: Moments) -> float:
    """How many pixels outwards the outline must move to give strokes a usual width."""
    extent = _EXTENT * max(at.height, at.width)
    wanted = min(max(at.stroke, _THINNEST * extent), _BOLDEST * extent)
    return max((wanted - at.stroke) / 2, -at.stroke * _MOST_THINNING)


@compiled
def _move_outline(ink: np.ndarray, by: float, soft: np.bool_) -> np.ndarray:
    """Dilate ink with a disc, or erode it if `by` is negative. A soft disc has a graded rim."""
    reach, sign = int(abs(by) + (1.0 if soft else 0.5)), np.float32(1 if by > 0 else -1)
    height, width = ink.shape[0] + 2 * reach, ink.shape[1] + 2 * reach
    source = np.zeros((height + 2 * reach, width + 2 * reach), np.float32)
    out = np.zeros((height, width), np.float32)
    for y in range(ink.shape[0]):
        for x in range(ink.shape[1]):
            source[y + 2 * reach, x + 2 * reach] = out[y + reach, x + reach] = ink[y, x]
    for dy in range(2 * reach + 1):
        for dx in range(2 * reach + 1):
            cover = min(abs(by) + 1 - math.hypot(dy - reach, dx - reach), 1.0)
            share = np.float32(cover if soft else 1.0 * (cover >= 0.5))
            for y in range(height if share > 0 else 0):
                for x in range(width):
                    own, near = (
                        source[y + reach, np.uintp(x + reach)],
                        source[y + dy, np.uintp(x + dx)],
                    )
                    moved = own + share * (near - own)
                    out[y, x] = moved if sign * moved > sign * out[y, x] else out[y, x]
    return out


@compiled
def _moments(ink: np.ndarray) -> Moments:
    """Measure contiguous float32 ink, from 0 to 1, of which there must be some."""
    height, width = ink.shape
    area = sy = sx = syy = sxx = sxy = edges = 0.0
    for y in range(height):
        count = first = second = left = 0.0
        for x in range(width):
            tone, above = np.float64(ink[y, x]), (ink[y - 1, x] if y else 0.0)
            count, first, second = count + tone, first + tone * x, second + tone * x * x
            edges, left = edges + abs(tone - left) + abs(tone - above), tone
        edges += left + (count if y == height - 1 else 0.0)
        area, sy, syy = area + count, sy + count * y, syy + count * y * y
        sx, sxx, sxy = sx + first, sxx + second, sxy + first * y
    cy, cx = sy / area, sx / area
    # A pixel is a square, not a point: its own variance keeps a one-pixel line finite.
    vy, vx = syy / area - cy * cy + 1 / 12, sxx / area - cx * cx + 1 / 12
    vxy = sxy / area - cx * cy
    slant = min(max(vxy / vy, -_STEEPEST), _STEEPEST)
    upright = vx - 2 * slant * vxy + slant * slant * vy
    # A stroke's area is half its width times its outline, which is π/4 of its pixel edges.
    stroke = 2 * area / (edges * math.pi / 4)
    return Moments(cy, cx, slant, math.sqrt(vy), math.sqrt(upright), stroke)


@compiled
def _draw(
    ink: np.ndarray,
    at: Moments,
    deslant: bool,
    widen: bool,
    extent: float,
    blur: float,
    out: np.ndarray,
) -> None:
    """Draw ink into the zeroed square `out`, which `extent` standard deviations fill.

    With `widen`, an aspect ratio r becomes √sin(πr/2), so that a 1 stays narrower than a 0.
    Each pixel of `out` is the mean of its footprint, so that no thin stroke is missed, and of
    at least `blur` pixels each way. Running sums along a row give that mean in two look-ups.
    """
    (rows, columns), size = ink.shape, len(out)
    slant = at.slant if deslant else 0.0
    width = at.width if deslant else math.hypot(at.width, at.slant * at.height)
    longer, shorter = max(at.height, width), min(at.height, width)
    step = across = extent * longer / size
    if widen:
        across = extent * shorter / size / math.sqrt(math.sin(math.pi / 2 * shorter / longer))
    step_y, step_x = (step, across) if at.height >= width else (across, step)
    half_x, half_y = max(step_x, blur) / 2, max(step_y, blur) / 2

    running, line = np.empty(columns + 2, np.float32), np.empty(size, np.float32)
    running[0], one = 0, np.uint32(1)
    for y in range(rows):
        for x in range(columns):
            running[x + 1] = running[x] + ink[y, x]
        running[columns + 1] = running[columns]
        if not running[columns]:
            continue
        origin = at.x + 0.5 + slant * (y - at.y) - (size - 1) / 2 * step_x
        for j in range(size):
            start = min(max(origin + j * step_x - half_x, 0.0), float(columns))
            end = min(max(origin + j * step_x + half_x, 0.0), float(columns))
            a, b = np.uint32(start), np.uint32(end)
            before = running[a] + (start - a) * (running[a + one] - running[a])
            upto = running[b] + (end - b) * (running[b + one] - running[b])
            line[j] = max(upto - before, 0.0) * (0.5 / half_x)
        first = (y - half_y - at.y - 0.5) / step_y + (size - 1) / 2  # the first row to overlap y
        for i in range(int(max(first, 0.0)), size):
            middle = at.y + 0.5 + (i - (size - 1) / 2) * step_y
            if middle - half_y >= y + 1:
                break
            overlap = min(middle + half_y, y + 1.0) - max(middle - half_y, float(y))
            share = np.float32(max(overlap, 0.0) / (2 * half_y))
            for j in range(size):
                out[np.uintp(i), j] += share * line[j]
