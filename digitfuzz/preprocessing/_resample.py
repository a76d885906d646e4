"""The moments of ink, and drawing it into a frame."""

import math
from typing import NamedTuple

import numpy as np

from .._compile import compiled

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

    @classmethod
    def of(cls, ink: np.ndarray) -> "Moments":
        """Measure contiguous float32 ink, from 0 to 1, of which there must be some."""
        area, sy, sx, syy, sxx, sxy, edges = _sums(ink)
        y, x = sy / area, sx / area
        # A pixel is a square, not a point: its own variance keeps a one-pixel line finite.
        vy, vx = syy / area - y * y + 1 / 12, sxx / area - x * x + 1 / 12
        vxy = sxy / area - x * y
        slant = min(max(vxy / vy, -_STEEPEST), _STEEPEST)
        upright = vx - 2 * slant * vxy + slant * slant * vy
        # A stroke's area is half its width times its outline, which is π/4 of its pixel edges.
        stroke = 2 * area / (edges * math.pi / 4)
        return cls(y, x, slant, math.sqrt(vy), math.sqrt(upright), stroke)

    def leaning(self) -> "Moments":
        """Return the moments for drawing the ink with its slant left in."""
        width = math.hypot(self.width, self.slant * self.height)
        return Moments(self.y, self.x, 0.0, self.height, width, self.stroke)


def draw(
    ink: np.ndarray, at: Moments, extent: float, widen: bool, out: np.ndarray, blur: float = 1.0
) -> None:
    """Draw ink into the zeroed square `out`, which `extent` standard deviations fill.

    With `widen`, an aspect ratio r becomes √sin(πr/2), so that a 1 stays narrower than a 0.
    Each pixel of `out` is a mean over at least `blur` pixels of the ink, each way.
    """
    size, longer, shorter = len(out), max(at.height, at.width), min(at.height, at.width)
    step = across = extent * longer / size
    if widen:
        across = extent * shorter / size / math.sqrt(math.sin(math.pi / 2 * shorter / longer))
    step_y, step_x = (step, across) if at.height >= at.width else (across, step)
    room = np.empty(ink.shape[1] + 2, np.float32)
    _resample(
        ink,
        at.y,
        at.x,
        at.slant,
        step_y,
        step_x,
        max(blur, 1.0),
        room,
        np.empty(size, np.float32),
        out,
    )


@compiled
def _sums(ink: np.ndarray) -> tuple[float, float, float, float, float, float, float]:
    """Return the sums of ink times 1, y, x, y², x² and xy; and the length of its pixel edges."""
    height, width = ink.shape
    area = sy = sx = syy = sxx = sxy = edges = 0.0
    for y in range(height):
        count = first = second = 0.0
        for x in range(width):
            tone = ink[y, x]
            count, first, second = count + tone, first + tone * x, second + tone * x * x
        for x in range(1, width):
            edges += abs(ink[y, x] - ink[y, x - 1])
        if y:
            for x in range(width):
                edges += abs(ink[y, x] - ink[y - 1, x])
        edges += ink[y, 0] + ink[y, width - 1] + count * (int(y == 0) + int(y == height - 1))
        area, sy, syy = area + count, sy + count * y, syy + count * y * y
        sx, sxx, sxy = sx + first, sxx + second, sxy + first * y
    return area, sy, sx, syy, sxx, sxy, edges


@compiled
def _resample(
    ink: np.ndarray,
    cy: float,
    cx: float,
    slant: float,
    step_y: float,
    step_x: float,
    blur: float,
    running: np.ndarray,
    line: np.ndarray,
    out: np.ndarray,
) -> None:
    """Give each pixel of `out` the mean of its footprint, so that no thin stroke is missed.

    Running sums along a row give that mean in two look-ups.
    """
    rows, columns = ink.shape
    size, one = len(out), np.uintp(1)
    half_x, half_y = max(step_x, blur) / 2, max(step_y, blur) / 2
    running[0] = 0
    for y in range(rows):
        for x in range(columns):
            running[x + 1] = running[x] + ink[y, x]
        running[columns + 1] = running[columns]
        origin = cx + 0.5 + slant * (y - cy) - (size - 1) / 2 * step_x
        for j in range(size):
            start = min(max(origin + j * step_x - half_x, 0.0), float(columns))
            end = min(max(origin + j * step_x + half_x, 0.0), float(columns))
            a, b = np.uintp(int(start)), np.uintp(int(end))
            before = running[a] + (start - int(start)) * (running[a + one] - running[a])
            upto = running[b] + (end - int(end)) * (running[b + one] - running[b])
            line[j] = max(upto - before, 0.0) * (0.5 / half_x)
        for i in range(size):
            middle = cy + 0.5 + (i - (size - 1) / 2) * step_y
            overlap = min(middle + half_y, y + 1.0) - max(middle - half_y, float(y))
            if overlap > 0:
                share = np.float32(overlap / (2 * half_y))
                for j in range(size):
                    out[i, j] += share * line[j]
