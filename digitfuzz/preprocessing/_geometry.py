"""Moment normalisation of binary ink: position, slant, size and stroke width."""

import numpy as np

from .._compile import compiled

_EXTENT = 4.8  # standard deviations of the ink that fill the frame
_THINNEST, _BOLDEST = 0.10, 0.14  # stroke widths, as shares of the digit's extent


@compiled
def _moments(ink: np.ndarray) -> tuple[float, float, float, float, float]:
    """Return the centroid (y, x), the slant, and the height and width once upright."""
    n = sy = sx = syy = sxx = sxy = 0.0
    for y in range(ink.shape[0]):
        count = first = second = 0
        for x in range(ink.shape[1]):
            on = int(ink[y, x])
            count, first, second = count + on, first + on * x, second + on * x * x
        n, sy, syy = n + count, sy + count * y, syy + count * y * y
        sx, sxx, sxy = sx + first, sxx + second, sxy + first * y
    cy, cx = sy / n, sx / n
    # A pixel is a square, not a point: its own variance keeps a one-pixel line finite.
    vy, vx, vxy = syy / n - cy * cy + 1 / 12, sxx / n - cx * cx + 1 / 12, sxy / n - cx * cy
    slant = min(max(vxy / vy, -1.5), 1.5)
    upright = vx - 2 * slant * vxy + slant * slant * vy
    return cy, cx, slant, _EXTENT * np.sqrt(vy), _EXTENT * np.sqrt(upright)


@compiled
def _stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the outline's length, which is π/4 of its count of pixel edges."""
    area = joins = 0
    for y in range(ink.shape[0]):
        for x in range(ink.shape[1]):
            area += ink[y, x]
        for x in range(1, ink.shape[1]):
            joins += ink[y, x] & ink[y, x - 1]
        if y:
            for x in range(ink.shape[1]):
                joins += ink[y, x] & ink[y - 1, x]
    return 2 * area / ((4 * area - 2 * joins) * np.pi / 4)


@compiled
def _offset_outline(ink: np.ndarray, by: float) -> np.ndarray:
    """Move the outline outwards, or inwards if `by` is negative."""
    reach = int(abs(by) + 0.5)
    margin = 2 * reach + 1
    source = np.zeros((ink.shape[0] + 2 * margin, ink.shape[1] + 2 * margin), np.bool_)
    for y in range(ink.shape[0]):
        for x in range(ink.shape[1]):
            source[y + margin, x + margin] = ink[y, x]
    result, tone = source.copy(), by > 0
    for y in range(reach, source.shape[0] - reach):
        for x in range(reach, source.shape[1] - reach):
            neighbours = (
                source[y - 1, x] + source[y + 1, x] + source[y, x - 1] + source[y, x + 1] + 0
            )
            if source[y, x] == tone and neighbours != 4 * tone:
                for dy in range(-reach, reach + 1):
                    for dx in range(-reach, reach + 1):
                        if dy * dy + dx * dx <= (abs(by) + 0.5) ** 2:
                            result[y + dy, x + dx] = tone
    return result


@compiled
def normalise(ink: np.ndarray, deslant: bool, out: np.ndarray) -> None:
    """Draw the ink into the zeroed square `out`, with values from 0 to 1."""
    if not ink.any():
        return
    cy, cx, slant, height, width = _moments(ink)
    extent, stroke = max(height, width), _stroke_width(ink)
    change = (min(max(stroke, _THINNEST * extent), _BOLDEST * extent) - stroke) / 2
    change = max(change, -stroke / 5)  # thinning further would break the narrower strokes
    if abs(change) >= 0.5:
        adjusted = _offset_outline(ink, change)
        if adjusted.any():
            ink = adjusted
            cy, cx, slant, height, width = _moments(ink)
    if not deslant:
        width, slant = np.sqrt(width**2 + (slant * height) ** 2), 0.0

    # Narrow digits are widened only in part, so that a 1 stays narrower than a 0.
    size = len(out)
    aspect = np.sqrt(np.sin(np.pi / 2 * min(height, width) / max(height, width)))
    step_y = height / (size * (1.0 if height >= width else aspect))
    step_x = width / (size * (aspect if height >= width else 1.0))

    # Each output pixel is the mean over its footprint, so thin strokes cannot fall between
    # samples. Running sums along the rows give that mean in two look-ups a row.
    rows, columns = ink.shape
    sheared = np.zeros((rows + 1, size), np.float32)
    running = np.zeros(columns + 2, np.float32)
    half = max(step_x, 1.0) / 2
    for y in range(rows):
        for x in range(columns):
            running[x + 1] = running[x] + ink[y, x]
        origin = cx + 0.5 + slant * (y - cy) - (size - 1) / 2 * step_x
        for j in range(size):
            at = origin + j * step_x
            covered = _between(running, min(max(at + half, 0.0), columns)) - _between(
                running, min(max(at - half, 0.0), columns)
            )
            sheared[y, j] = covered / (2 * half)
    half = max(step_y, 1.0) / 2
    for i in range(size):
        at = cy + 0.5 + (i - (size - 1) / 2) * step_y
        for y in range(max(int(at - half), 0), min(int(at + half) + 1, rows)):
            share = np.float32(max(min(at + half, y + 1) - max(at - half, y), 0.0) / (2 * half))
            for j in range(size):
                out[i, j] = min(out[i, j] + share * max(sheared[y, j], 0.0), 1.0)


@compiled
def _between(values: np.ndarray, at: float) -> float:
    whole = np.uintp(at)
    return values[whole] + (at - whole) * (values[whole + np.uintp(1)] - values[whole])
