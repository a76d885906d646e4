"""From ink to frames: a common position, slant, size and stroke width."""

import math

import numpy as np

from .._compile import compiled
from ._resample import Moments, draw, moments

SIZE = 32
# All of these were chosen in folds of training digits.
_EXTENT = 4.8  # standard deviations of the ink that fill the frame
_LEANING_EXTENT = 5.2  # the same in the second view
_THINNEST, _BOLDEST = 0.10, 0.14  # stroke widths, as shares of the digit's extent
_MOST_THINNING = 1 / 5  # of the width, on each side: more would break the narrower strokes
_DETAIL = 28  # ink is blurred to this many pixels across, so sharp and soft edges look alike


@compiled
def binary_frame(mask: np.ndarray, deslant: bool, out: np.ndarray) -> None:
    """Draw binary ink into the zeroed square `out`."""
    if not mask.any():
        return
    ink = mask.astype(np.float32)
    at = moments(ink)
    change = _change_of_outline(at)
    if abs(change) >= 0.5:
        adjusted = _move_outline(ink, change, np.bool_(False))
        if adjusted.any():
            ink, at = adjusted, moments(adjusted)
    draw(ink, at, deslant, True, _EXTENT, 1.0, out)


@compiled
def tone_frames(pixels: np.ndarray, shapes: np.ndarray, out: np.ndarray) -> None:
    """Draw each ink, from 0 to 1, into two zeroed squares: upright and widened, and as it leans.

    The inks lie end to end in `pixels`.
    """
    start = 0
    for n in range(len(shapes)):
        ink = np.zeros((shapes[n, 0], shapes[n, 1]), np.float32)
        for y in range(ink.shape[0]):
            for x in range(ink.shape[1]):
                ink[y, x] = pixels[np.uintp(start + x)]
            start += ink.shape[1]
        at = moments(ink)
        change = _change_of_outline(at)
        if change:
            ink = _move_outline(ink, change, np.bool_(True))  # a literal would be compiled anew
            at = moments(ink)
        blur = max(_EXTENT * max(at.height, at.width) / _DETAIL, 1.0)
        for view in range(2):
            is_first = view == 0
            extent = _EXTENT if is_first else _LEANING_EXTENT
            draw(ink, at, is_first, is_first, extent, blur, out[n, view])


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
