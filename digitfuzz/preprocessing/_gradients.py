"""Gradient-direction features."""

import numpy as np

from .._compile import compiled

GRID = 7
DIRECTIONS = 8
_POOLING = 0.54  # of the grid's spacing: blurs away the detail that the grid cannot sample


def gradients(frames: np.ndarray, grid: int = GRID) -> np.ndarray:
    """Return a row of unit length for each square frame, or of zeros for an empty one.

    Sobel gradients are split over eight directions, and pooled with Gaussians on a grid. The
    features are the square roots of the sums.

    References
    ----------
    Liu, Nakashima, Sako and Fujisawa, "Handwritten digit recognition: investigation of
    normalization and feature extraction techniques".
    """
    n, size, _ = frames.shape
    span, spacing = size + 2, size / grid  # a pixel more on each side, for ink at the very edge
    offsets = np.arange(-1, size + 1) - ((np.arange(grid)[:, None] + 0.5) * spacing - 0.5)
    weights = np.exp(-0.5 * (offsets / (_POOLING * spacing)) ** 2, dtype=np.float32)
    sums = np.empty((n, DIRECTIONS * grid**2), np.float32)
    _pool(
        np.ascontiguousarray(frames, np.float32),
        weights,
        np.zeros((span + 2) * (span + 3), np.float32),
        np.empty((DIRECTIONS, (span + 2) * span), np.float32),
        np.empty((DIRECTIONS, span), np.float32),
        sums,
    )
    sums /= np.maximum(sums.sum(axis=1, keepdims=True), np.float32(1e-30))
    return np.sqrt(sums, out=sums)


@compiled
def _pool(
    frames: np.ndarray,
    weights: np.ndarray,
    padded: np.ndarray,
    planes: np.ndarray,
    lines: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill `out`. The three arrays before it are room to work in; `padded` is zeroed."""
    grid, span = weights.shape
    row = span + 2
    zero, two, root = np.float32(0), np.float32(2), np.float32(2**0.5)
    for n in range(len(frames)):
        for y in range(span - 2):
            for x in range(span - 2):
                padded[np.uintp((y + 2) * row + x + 2)] = frames[n, y, x]
        # One long run over the flat picture, with unsigned indices, is what vectorises well.
        a, b, down = np.uintp(1), np.uintp(2), np.uintp(row)
        for at in range(span * row):
            k = np.uintp(at)
            m, z = k + down, k + down + down
            falling, rising = padded[z + b] - padded[k], padded[k + b] - padded[z]
            gx = falling + rising + two * (padded[m + b] - padded[m])
            gy = falling - rising + two * (padded[z + a] - padded[k + a])
            # The gradient as a sum of the two nearest of the eight directions.
            planes[0, k] = max(gx - abs(gy), zero)
            planes[1, k] = root * max(min(gx, gy), zero)
            planes[2, k] = max(gy - abs(gx), zero)
            planes[3, k] = root * max(min(-gx, gy), zero)
            planes[4, k] = max(-gx - abs(gy), zero)
            planes[5, k] = root * max(min(-gx, -gy), zero)
            planes[6, k] = max(-gy - abs(gx), zero)
            planes[7, k] = root * max(min(gx, -gy), zero)
        for i in range(grid):
            for d in range(DIRECTIONS):
                for x in range(span):
                    lines[d, x] = 0
                for y in range(span):
                    weight = weights[i, y]
                    if weight > 1e-4:
                        for x in range(span):
                            lines[d, x] += weight * planes[d, np.uintp(y * row + x)]
                for j in range(grid):
                    total = zero
                    for x in range(span):
                        total += weights[j, x] * lines[d, x]
                    out[n, (i * DIRECTIONS + d) * grid + j] = total
