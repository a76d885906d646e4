"""A picture that is nothing but equal tiles, as data sets are sometimes published."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from ._cells import Cell, box, has_two_humps

_SMALLEST_TILE = 8  # pixels, as in scikit-learn's digits
_LONGEST = 3  # times its breadth: a narrow digit is about so tall
_SAMPLE = 500  # pixels along each seam are enough to judge it
_FAINTEST = 0.15  # of the strongest ink; JPEG's ripples stay below it
# How much ink runs on over a seam, against the average for the picture:
_CLEAR_SEAM = 0.1  # between digits that have room around them
_TIGHT_SEAM = 0.65  # between digits that fill their tiles, and meet by chance
_BREAK = 0.85  # or against the lines on either side, if those are full of ink
_OFF_CENTRE = 0.2  # of a tile: how far nine digits in ten may lie from its middle


@dataclass(frozen=True)
class _Seams:
    """How the ink runs from each line of pixels to the next."""

    ink: np.ndarray  # in each line
    joined: np.ndarray  # with the line before it; 1 on average

    @classmethod
    def of(cls, ink: np.ndarray) -> "_Seams":
        both = np.minimum(ink[1:], ink[:-1]).sum(axis=1, dtype=float)
        either = np.maximum(ink[1:], ink[:-1]).sum(axis=1, dtype=float)
        joined = both / (either + 0.3 * either.mean() + 1)
        return cls(ink.sum(axis=1, dtype=float), np.r_[0, joined / (joined.mean() or 1)])

    def edges(self, tiles: int) -> np.ndarray:
        return np.rint(np.linspace(0, len(self.ink), tiles + 1)).astype(int)

    def divide(self, tiles: int, clear: bool) -> bool:
        """Whether so many tiles have a digit each, and seams between."""
        edges = self.edges(tiles)
        before, seam, after = (self.joined[edges[1:-1] + shift] for shift in (-1, 0, 1))
        limit = _CLEAR_SEAM if clear else np.maximum(_TIGHT_SEAM, _BREAK * (before + after) / 2)
        if np.count_nonzero(seam > limit) > tiles // 10:
            return False
        folded = self.ink[edges[:-1, None] + np.arange(np.diff(edges).min())]
        return bool(folded.any(axis=1).all()) and not has_two_humps(folded.sum(axis=0))

    def divisions(self, clear: bool) -> list[int]:
        """List the numbers of tiles that the seams allow. Tiles that touch must be equally long."""
        return [
            tiles
            for tiles in range(1, len(self.ink) // _SMALLEST_TILE + 1)
            if (tiles > 1 if clear else len(self.ink) % tiles == 0) and self.divide(tiles, clear)
        ]


def find_mosaic(grey: np.ndarray) -> list[list[Cell]] | None:
    """Return the tiles, if the picture divides evenly into tiles with a digit amid each."""
    left, top, right, bottom = _within_frame(grey)
    grey = grey[top:bottom, left:right]
    if min(grey.shape) < _SMALLEST_TILE:
        return None
    down, across = (_Seams.of(_ink(_sample(g))) for g in (grey, grey.T))
    divisions = _divisions(down, across)
    if not divisions:
        return None
    ink = _ink(grey)
    for rows, columns in divisions:
        ys, xs = down.edges(rows), across.edges(columns)
        strips = np.add.reduceat(ink, ys[:-1], axis=0, dtype=np.uint32)
        amounts = np.add.reduceat(strips, xs[:-1], axis=1)
        empty = amounts <= 0.03 * np.median(amounts)
        bars = np.add.reduceat(ink, xs[:-1], axis=1, dtype=np.uint32).T
        has_margin = empty.all(axis=0).any() or empty.all(axis=1).any()  # as paper has
        if not has_margin and _centred(strips, xs, empty) and _centred(bars, ys, empty.T):
            return [
                [
                    Cell(box(x0, y0, x1, y1), bool(empty[row, column]))
                    for column, (x0, x1) in enumerate(pairwise(left + xs))
                ]
                for row, (y0, y1) in enumerate(pairwise(top + ys))
            ]
    return None


def _within_frame(grey: np.ndarray) -> tuple[int, int, int, int]:
    """Return the box inside any margin of the ink's tone, as around dark tiles on a white page."""
    ys, xs = (np.flatnonzero((_ink(_sample(g)) < 128).any(axis=1)) for g in (grey, grey.T))
    return (xs[0], ys[0], xs[-1] + 1, ys[-1] + 1) if len(xs) and len(ys) else (0, 0, 0, 0)


def _sample(grey: np.ndarray) -> np.ndarray:
    return grey[:, :: grey.shape[1] // _SAMPLE + 1]


def _ink(grey: np.ndarray) -> np.ndarray:
    """Return each pixel's distance from the background, from 0 to 255."""
    sample = grey[:: len(grey) // 500 + 1].ravel()
    low, middle, high = np.quantile(sample, [0, 0.5, 1]).tolist()
    background = np.quantile(sample, 0.3 if middle - low < high - middle else 0.7)
    ink = grey.astype(np.float32)
    ink -= background
    np.abs(ink, out=ink)
    ink *= 255 / (ink.max() or 1)
    ink[ink < 255 * _FAINTEST] = 0
    return ink.astype(np.uint8)


def _divisions(down: _Seams, across: _Seams) -> list[tuple[int, int]]:
    """List the numbers of rows and columns that the seams allow, the finest first."""
    height, width = len(down.ink), len(across.ink)
    clear, tight = (product(down.divisions(way), across.divisions(way)) for way in (True, False))
    found = [
        (rows, columns)
        for rows, columns in sorted({*clear, *tight})
        # A single row or column of tiles is told from a line of writing only by square tiles.
        if (height * columns == width * rows and rows * columns > 1)
        or (
            min(rows, columns) > 1 and 1 / _LONGEST <= height * columns / (width * rows) <= _LONGEST
        )
    ]
    return sorted(found, key=np.prod, reverse=True)


def _centred(strips: np.ndarray, edges: np.ndarray, empty: np.ndarray) -> bool:
    """Whether the ink of the tiles lies about their middles, along the strips."""
    places = np.arange(strips.shape[1]) + 0.5
    amounts = np.add.reduceat(strips, edges[:-1], axis=1)
    centres = np.add.reduceat(strips * places, edges[:-1], axis=1) / amounts.clip(1)
    offsets = abs((centres - edges[:-1]) / np.diff(edges) - 0.5)
    return bool(np.quantile(offsets[~empty], 0.9) < _OFF_CENTRE)
