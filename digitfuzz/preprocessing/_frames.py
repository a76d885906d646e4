"""From ink to frames: a common position, slant, size and stroke width."""

import numpy as np

from .._compile import compiled
from ._resample import Moments, draw

SIZE = 32
_EXTENT = 4.8  # standard deviations of the ink that fill the frame
_LEANING_EXTENT = 5.2  # the same in the second view
_THINNEST, _BOLDEST = 0.10, 0.14  # stroke widths, as shares of the digit's extent
_MOST_THINNING = 1 / 5  # of the width, on each side: more would break the narrower strokes
_DETAIL = 28  # ink is blurred to this many pixels across, so sharp and soft edges look alike


def binary_frame(mask: np.ndarray, deslant: bool, out: np.ndarray) -> None:
    """Draw binary ink into the zeroed square `out`."""
    if not mask.any():
        return
    ink = mask.astype(np.float32)
    at = Moments.of(ink)
    change = _change_of_outline(at)
    if abs(change) >= 0.5 and (adjusted := _move_outline(ink, change, False)).any():
        ink, at = adjusted, Moments.of(adjusted)
    draw(ink, at if deslant else at.leaning(), _EXTENT, True, out)


def tone_frames(ink: np.ndarray, out: np.ndarray) -> None:
    """Draw ink from 0 to 1 into two zeroed squares: upright and widened, and as it leans."""
    at = Moments.of(ink)
    if change := _change_of_outline(at):
        ink = _move_outline(ink, change, True)
        at = Moments.of(ink)
    blur = _EXTENT * max(at.height, at.width) / _DETAIL
    draw(ink, at, _EXTENT, True, out[0], blur)
    draw(ink, at.leaning(), _LEANING_EXTENT, False, out[1], blur)


def _change_of_outline(at: Moments) -> float:
    """How many pixels outwards the outline must move to give strokes a usual width."""
    extent = _EXTENT * max(at.height, at.width)
    wanted = min(max(at.stroke, _THINNEST * extent), _BOLDEST * extent)
    return max((wanted - at.stroke) / 2, -at.stroke * _MOST_THINNING)


def _move_outline(ink: np.ndarray, by: float, soft: bool) -> np.ndarray:
    """Dilate ink with a disc, or erode it if `by` is negative. A soft disc has a graded rim."""
    reach = int(abs(by) + (1 if soft else 0.5))
    source = np.zeros((ink.shape[0] + 4 * reach, ink.shape[1] + 4 * reach), np.float32)
    source[2 * reach : -2 * reach, 2 * reach : -2 * reach] = ink
    if by < 0:
        source = 1 - source
    out = source[reach:-reach, reach:-reach].copy()
    _dilate(source, abs(by), soft, out)
    return out if by > 0 else 1 - out


@compiled
def _dilate(source: np.ndarray, radius: float, soft: bool, out: np.ndarray) -> None:
    """Raise `out`, a copy of the middle of `source`, to the most within reach of each pixel."""
    height, width = out.shape
    reach = (len(source) - height) // 2
    for dy in range(2 * reach + 1):
        for dx in range(2 * reach + 1):
            distance = float((dy - reach) * (dy - reach) + (dx - reach) * (dx - reach)) ** 0.5
            cover = min(radius + 1 - distance, 1.0)
            share = np.float32(cover if soft else 1.0 * (cover >= 0.5))
            if share > 0 and distance > 0:
                for y in range(height):
                    for x in range(width):
                        own = source[y + reach, np.uintp(x + reach)]
                        near = source[y + dy, np.uintp(x + dx)]
                        out[y, x] = max(out[y, x], own + share * (near - own))
