"""Taking ruled lines out of the ink, and leaving the strokes that cross them."""

from dataclasses import dataclass

import numpy as np

from ._page import Page
from ._ruling import Ruling, Runs

_WANDER = 2.5  # pixels by which the middle of a line may miss its level
_DARKER = 1.6  # times a line's darkness: a stroke that lies along the line
_THICKER = 1.3  # times its thickness, and two pixels more for blur


@dataclass(frozen=True)
class Lines:
    """Some of the lines across a page."""

    ruling: Ruling
    levels: np.ndarray  # in order
    thickness: np.ndarray  # in pixels; 0 for a line that is not really there
    darkness: np.ndarray

    @classmethod
    def measure(cls, page: Page, ruling: Ruling, levels: np.ndarray) -> "Lines":
        """Measure the lines at some levels."""
        points, sizes = ruling.points, np.zeros((len(levels), 2))
        tones = _darkness(page, points)
        for line, level in enumerate(levels):
            own = np.flatnonzero(abs(ruling.point_levels - level) <= _WANDER)
            if len(own):
                sizes[line] = np.median(points.length[own]), np.median(tones[own])
        return cls(ruling, levels, *sizes.T)

    def erase(self, ink: np.ndarray, page: Page) -> np.ndarray:
        """Remove the runs of ink that lie on a line, and are no thicker or darker than it."""
        if not len(self.levels):
            return ink
        runs = Runs.of(ink)
        level = self.ruling.level(runs.x, runs.y)
        line = np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, level)
        erased = (
            (abs(level - self.levels[line]) <= _WANDER + runs.length / 4)
            & (runs.length <= _THICKER * self.thickness[line] + 2)
            & (_darkness(page, runs) <= _DARKER * self.darkness[line])
        )
        lengths = runs.length[erased]
        within = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        kept = ink.copy()
        kept[runs.top[erased].repeat(lengths) + within, runs.x[erased].repeat(lengths)] = False
        return kept


def writing(page: Page, across: Lines, down: Lines) -> np.ndarray:
    """Return the page's ink without its lines."""
    return down.erase(across.erase(page.ink, page).T, page.transposed).T


def _darkness(page: Page, runs: Runs) -> np.ndarray:
    upper, lower = runs.top + (runs.length - 1) // 2, runs.top + runs.length // 2
    return np.maximum(page.darkness[upper, runs.x], page.darkness[lower, runs.x])
