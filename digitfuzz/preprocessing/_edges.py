"""Straight lines near the sides of a map of contrast, such as the edges of a form's box."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from .._compile import compiled

ZONE = 0.25  # of the picture, from a side: where the middle of a line may lie
_STEEPEST = 0.14  # a line's slope: 8°
_SECTIONS = 16  # in which a line is followed; it may be missing in one
_SHORTEST = 6  # of those, for a line that leaves through the side
_WHOLE = 0.85  # of the side, for a line that runs all along it
_STRAY = 1 / 200  # of its length, and a pixel: how far a line may be from straight
_FLANK = 0.3  # of a line's strength, at which its width is taken
_THICKEST = 0.16  # of the picture; anything wider is no line
_MOSTLY, _JAGGED, _BOWED = 0.75, 0.2, 0.005  # so much of a printed line is within: pixels; length
_INKED = 0.7  # of its strength: a pixel that it covers wholly, even where it is paler
_BOLD = 0.1  # of its length: a printed line is thinner
_OVERDO = 1.2  # takes off a line's darker stretches too


class Edge(NamedTuple):
    """A line along the top of a picture that has been given some quarter turns."""

    turns: int
    first: np.ndarray
    """By column, its first row."""
    width: int
    strength: float
    is_whole: bool
    """Whether it runs all along the side."""

    @property
    def is_level(self) -> bool:
        return self.turns % 2 == 0

    @property
    def is_bottom(self) -> bool:
        return self.turns == 2


def find_lines(contrast: np.ndarray, least: float) -> list[Edge]:
    """Return the best line along each side that has one at least so strong."""
    lines = _lines_along(contrast, least, range(4))
    # A line may end at another, in a corner, rather than run on to the side of the picture.
    inset = [line for line in lines if line.first.max() > 0]
    beside = {(line.turns + turn) % 4 for line in inset for turn in (1, 3)}
    if missing := beside - {line.turns for line in lines}:
        bridged = np.where(outside_of(inset, contrast.shape, 0), contrast.max(), contrast)
        lines += _lines_along(bridged, least, sorted(missing))
    return lines


def _lines_along(contrast: np.ndarray, least: float, sides: Iterable[int]) -> list[Edge]:
    found = (_line_along_top(np.rot90(contrast, turns), least, turns) for turns in sides)
    return [line for line in found if line]


def outside_of(edges: list[Edge], shape: tuple[int, ...], margin: int) -> np.ndarray:
    """Mask the edges, whatever lies beyond them, and a margin on their inner side."""
    mask = np.zeros(shape, bool)
    for edge in edges:
        turned = np.rot90(mask, edge.turns)
        turned |= np.arange(len(turned))[:, None] < edge.first + edge.width + margin
    return mask


def is_ruled(contrast: np.ndarray, edge: Edge) -> bool:
    """Whether a line is as straight and as even as print, rather than drawn by hand."""
    turned = np.rot90(contrast, edge.turns)
    rows = edge.first + np.arange(edge.width + 1)[:, None]
    x = np.flatnonzero(edge.first + edge.width > 1)
    band = (turned[rows[:, x].clip(0, len(turned) - 1), x] / (_INKED * edge.strength)).clip(0, 1)
    band = np.where(rows[:, x] < 0, 0, band)
    widths = band.sum(axis=0)
    # The inner side of the line, since the border may cut off the other.
    side = (band * rows[:, x]).sum(axis=0) / np.maximum(widths, 1e-6) + widths / 2
    kept = np.ones(len(x), bool)
    for _ in range(2):  # the second fit leaves out the strokes that cross the line
        off = abs(side - np.polyval(np.polyfit(x[kept], side[kept], 1), x))
        kept = off <= np.sort(off)[int(_MOSTLY * len(x))]
    return bool(
        off[kept].max() < _JAGGED + _BOWED * len(x)
        and np.median(widths) < _BOLD * len(edge.first) + 1
    )


def remove_edges(contrast: np.ndarray, edges: list[Edge]) -> np.ndarray:
    """Return the contrast without the edges, but with the strokes that cross or darken them."""
    result = contrast.copy()
    for edge in edges:
        source, target = np.rot90(contrast, edge.turns), np.rot90(result, edge.turns)
        rows = edge.first + np.arange(-1, edge.width + 1)[:, None]
        index = rows.clip(0, len(source) - 1), np.arange(source.shape[1])
        band = source[index]
        spread = ndimage.maximum_filter1d(band, 3, axis=0)  # the line wanders by a pixel
        line = np.maximum(
            ndimage.grey_opening(spread, (1, band.shape[1] // 2)),
            np.median(spread[:, edge.first + edge.width > 1], axis=1, keepdims=True),
        )
        crossing = np.minimum(band[0], band[-1]) * (edge.first > 0)
        target[index] = np.minimum(target[index], np.maximum(band - _OVERDO * line, crossing))
    return result


def _line_along_top(contrast: np.ndarray, least: float, turns: int) -> Edge | None:
    height, width = contrast.shape
    zone, lean, slack = int(ZONE * height), int(_STEEPEST * width / 2) + 1, int(_STRAY * width) + 1
    if width < _SECTIONS or not zone:
        return None
    strip = ndimage.maximum_filter1d(contrast[: zone + lean + 1], 2 * slack + 1, axis=0)
    sections = np.minimum.reduceat(strip, np.arange(_SECTIONS) * width // _SECTIONS, axis=1)
    score, middle, rise = _best_line(np.ascontiguousarray(sections), zone, lean, float(least))
    if not score:
        return None
    centre = np.rint(middle + rise * (np.arange(width) * (2 / width) - 1)).astype(int)
    edge = _measure(contrast, centre, slack, turns)
    return edge if edge and edge.strength > least / 2 else None


@compiled
def _best_line(sections: np.ndarray, zone: int, lean: int, least: float) -> tuple[float, int, int]:
    """Return a score, or 0 for no line; its row in the middle; and its rise from there."""
    best, best_middle, best_rise = 0.0, 0, 0
    for middle in range(-lean // 2, zone):
        for rise in range(-lean, lean + 1):
            weakest, second, total, inside = np.inf, np.inf, 0.0, 0
            for k in range(_SECTIONS):
                row = int(np.floor(middle + rise * ((2 * k + 1) / _SECTIONS - 1) + 0.5))
                if 0 <= row < len(sections):
                    value = np.float64(sections[row, k])
                    weakest, second = min(weakest, value), min(second, max(weakest, value))
                    total, inside = total + value, inside + 1
                    if second <= least:
                        break
            # A stroke that lies beside the line, or on it, adds little to the score.
            score = min(total, 2 * second * inside)
            if second > least and inside >= _SHORTEST and score > best:
                best, best_middle, best_rise = score, middle, rise
    return best, best_middle, best_rise


def _measure(contrast: np.ndarray, centre: np.ndarray, slack: int, turns: int) -> Edge | None:
    """Return the edge round a centre line, unless it is too thick to be one."""
    reach = int(_THICKEST * max(contrast.shape)) + slack
    columns = np.flatnonzero(centre >= 0)
    rows = centre[columns] + np.arange(-reach, reach + 1)[:, None]
    values = np.where(rows >= 0, contrast[rows.clip(0, len(contrast) - 1), columns], 0)
    profile = np.sort(values, axis=1)[:, len(columns) // 2]
    peak = reach - slack + profile[reach - slack : reach + slack + 1].argmax()
    bare = np.flatnonzero(profile <= _FLANK * profile[peak])
    before, after = bare[bare < peak], bare[bare > peak]
    if not len(before) or not len(after) or after[0] - before[-1] > reach:
        return None
    first, width = centre + before[-1] + 1 - reach - slack, after[0] - before[-1] - 1 + 2 * slack
    return Edge(turns, first, int(width), float(profile[peak]), len(columns) > _WHOLE * len(centre))
