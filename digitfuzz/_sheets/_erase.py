"""Taking ruled lines out of the ink, and leaving the strokes that cross them."""

import numpy as np

from ._ruling import Ruling, Runs

_WANDER = 2.5  # pixels by which the middle of a line may miss its level
_DARKER = 1.8  # times a line's darkness: a stroke that lies along the line


def erase_lines(
    ink: np.ndarray, darkness: np.ndarray, ruling: Ruling, lines: np.ndarray
) -> np.ndarray:
    """Return the ink without the runs that lie on a line and are no thicker or darker than it."""
    if not len(lines):
        return ink
    runs = Runs.of(ink)
    level = ruling.level(runs.x, runs.y)
    nearest = np.searchsorted((lines[1:] + lines[:-1]) / 2, level)
    on_line = abs(level - lines[nearest]) <= _WANDER + runs.length / 4
    tone = np.maximum(
        *(darkness[middle(runs.y).astype(int), runs.x] for middle in (np.floor, np.ceil))
    )
    erased = np.zeros(len(level), bool)
    for line in np.unique(nearest[on_line]):
        own = np.flatnonzero(on_line & (nearest == line))
        thickness, line_tone = thickness_of(ruling, lines[line]), np.quantile(tone[own], 0.6)
        erased[own] = (runs.length[own] <= 1.3 * thickness + 2) & (tone[own] <= _DARKER * line_tone)
    lengths = runs.length[erased]
    within = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    kept = ink.copy()
    kept[np.repeat(runs.top[erased], lengths) + within, np.repeat(runs.x[erased], lengths)] = False
    return kept


def thickness_of(ruling: Ruling, line: float) -> float:
    """Return how many pixels thick a line is; 0 if it is not there."""
    lengths = ruling.points.length[abs(ruling.point_levels - line) <= _WANDER]
    return float(np.median(lengths)) if len(lengths) else 0.0
