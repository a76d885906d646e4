"""How much speaks for a line at each level.

A digit's stroke can look like a line, and so can the edge of the page. But the lines of a grid go
on right up to the lines that cross them, and they run where little is written.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ._ruling import Ruling

CLOSEST = 7  # pixels between two lines
_STEP = 2  # pixels along a line that count as one, so that foreshortening leaves no holes
_FLANK = 5  # pixels to either side of a line; in a texture, there are others there
_ARMS = 20  # steps around a crossing
_BESIDE = 0.2  # of a cell: so near its sides, there is seldom a digit
_AVOIDANCE = 1.5  # the cover that a level forfeits for each share of it that is written on


@dataclass(frozen=True)
class Evidence:
    """For each level across a grid, shares of the grid's breadth."""

    cover: np.ndarray  # that has a line
    crossed: np.ndarray  # of the lines down the grid, that pass this level
    written: np.ndarray  # that has a stroke

    @classmethod
    def of(
        cls, across: np.ndarray, down: np.ndarray, spans: np.ndarray, crossing: np.ndarray
    ) -> "Evidence":
        """Sum two line maps over the spans of the columns, whose lines are at `crossing`."""
        steps = np.arange(across.shape[1]) * _STEP
        inside = ((steps >= spans[:, :1] - _STEP) & (steps <= spans[:, 1:] + _STEP)).any(axis=0)
        cover = cover_of(across)
        if len(crossing) > 1:
            reach = max(_FLANK, _BESIDE * np.median(np.diff(crossing)))
            beside = inside & (abs(steps - crossing[:, None]).min(axis=0) <= reach)
            # Chance alone leaves the smaller sample a little short.
            cover = np.minimum(cover_of(across[:, inside]), 1.3 * cover_of(across[:, beside]))
        within = np.concatenate([np.arange(a + CLOSEST // 2, b - CLOSEST // 2) for a, b in spans])
        strokes = (down.take(within, axis=0, mode="clip") > 0).sum(axis=0) / max(len(within), 1)
        written = ndimage.uniform_filter1d(strokes, 3).repeat(_STEP)[: len(cover)]
        busier = written - ndimage.minimum_filter1d(written, 2 * CLOSEST + 1)
        crossed = down.take(crossing, axis=0, mode="clip").mean(axis=0).repeat(_STEP)
        return cls(cover - _AVOIDANCE * busier, crossed, written)


def line_map(ruling: Ruling, along: np.ndarray, length: int) -> np.ndarray:
    """Map, by level and step along, where a line is seen: 1 for a lone one, 0 amid texture."""
    seen = np.zeros((ruling.levels, length // _STEP + 1), np.int8)
    steps = (along / _STEP).astype(int).clip(0, seen.shape[1] - 1)
    seen[ruling.index(ruling.point_levels), steps] = 1
    seen |= np.roll(seen, 1, axis=0) | np.roll(seen, -1, axis=0)
    return seen - np.minimum(np.roll(seen, _FLANK, axis=0), np.roll(seen, -_FLANK, axis=0))


def cover_of(seen: np.ndarray) -> np.ndarray:
    """Return the share of each level that has a line, beyond what the levels around it have."""
    cover = seen.mean(axis=1)
    return cover - ndimage.median_filter(cover, 3 * CLOSEST)


def peaks(cover: np.ndarray, least: float) -> np.ndarray:
    """Return the levels at which the cover peaks."""
    smooth = ndimage.gaussian_filter1d(cover, 1)
    highest = smooth == ndimage.maximum_filter1d(smooth, 2 * CLOSEST - 1)
    found = np.flatnonzero(highest & (cover >= least))
    return found[np.diff(found, prepend=-CLOSEST) >= CLOSEST]


def most_crossed(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return the lines down the page that belong to the largest block of crossings.

    In the table of how plainly each line crosses each other, that is the first singular vector.
    """
    covers = cover_of(across), cover_of(down)
    ys, xs = (peaks(cover, max(cover.max() / 6, 0.01)) for cover in covers)
    if not len(ys) or not len(xs):
        return xs[:0]
    arms_across = ndimage.uniform_filter1d(across[ys], _ARMS, output=float)[:, xs // _STEP]
    arms_down = ndimage.uniform_filter1d(down[xs], _ARMS, output=float)[:, ys // _STEP]
    weights = abs(np.linalg.svd(np.minimum(arms_across, arms_down.T).clip(0) ** 2)[2][0])
    return xs[weights >= weights.max() / 2.5]
