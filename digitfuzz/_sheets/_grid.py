"""The cells of a ruled grid, and the digit that each of them owns."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse

from ._bands import Bands, find_bands, line_map
from ._cells import Cell, box, has_two_humps
from ._erase import erase_lines, thickness_of
from ._page import Page
from ._ruling import Ruling

_LONGEST_CELL = 4  # times its breadth; lined paper with two margins is no grid
_OWN = 0.6  # of a stroke's ink: if no cell has as much, it is two digits that touch
# On squared paper, digits take no heed of the lines, and yet many squares stay empty:
_MOST_SHARED = 0.3  # of the ink
_MOST_EMPTY = 0.25  # of the cells
_RIM = 0.12  # of a cell: ink that stays this near its lines is not a digit
_LEAST_INK = 0.06  # of the usual digit's ink; a dot for zero has more, and dust less
_OVERHANG = 0.35  # of a cell: how far a picture follows its digit across a line
_CLEARANCE = 1.5  # pixels between a picture and the lines, or around ink that crosses them


@dataclass(frozen=True)
class _Strokes:
    """Each pixel of writing in and around the grid."""

    u: np.ndarray  # its level among the lines down the page
    v: np.ndarray  # and among those across
    stroke: np.ndarray  # its connected component


def find_grid(page: Page, across: Ruling, down: Ruling, insist: bool) -> list[list[Cell]] | None:
    """Return the cells of the page's main grid, if it has one.

    Unless the user `insist`s that it has, the lines must be plain and hold a digit to a cell.
    """
    found = find_bands(_line_map(across, down), _line_map(down, across))
    if found is None or not (insist or _is_grid(*found)):
        return None
    rows, columns = found
    strokes = _strokes(page, across, down, rows, columns)
    row, down_cell = _locate(strokes.v, rows)
    column, across_cell = _locate(strokes.u, columns)
    shape = len(rows.edges), len(columns.edges)
    outside = shape[0] * shape[1]
    inside = (abs(down_cell - 0.5) <= 0.5) & (abs(across_cell - 0.5) <= 0.5)
    cell = np.where(inside, row * shape[1] + column, outside)
    central = (abs(down_cell - 0.5) < 0.5 - _RIM) & (abs(across_cell - 0.5) < 0.5 - _RIM)
    owner, shared = _owners(strokes.stroke, cell, central, outside)
    amounts = np.bincount(cell[central & (owner == cell)], minlength=outside)
    empty = amounts < _least_ink(amounts, min(rows.pitch, columns.pitch))
    squared = shared[inside].sum() > _MOST_SHARED * inside.sum() and empty.mean() > _MOST_EMPTY
    crowded = _crowded(down_cell[central], across_cell[central], np.count_nonzero(~empty))
    if (squared or crowded) and not (insist or empty.all()):
        return None
    tops, bottoms = _sides(across, rows, strokes.v, owner, np.arange(outside) // shape[1])
    lefts, rights = _sides(down, columns, strokes.u, owner, np.arange(outside) % shape[1])
    levels = np.array([box(*sides) for sides in zip(lefts, tops, rights, bottoms, strict=True)])
    corners = (_on_page(levels.reshape(-1, 2), across, down) + 0.5) * page.scale
    cells = list(map(Cell, corners.reshape(-1, 4, 2), empty.tolist()))
    return [cells[start : start + shape[1]] for start in range(0, outside, shape[1])]


def _line_map(ruling: Ruling, other: Ruling) -> np.ndarray:
    along = other.level(ruling.points.y, ruling.points.x)
    return line_map(ruling, ruling.point_levels, along, other.levels)


def _is_grid(rows: Bands, columns: Bands) -> bool:
    """Strokes line up by chance more easily the fewer cells they have to span."""
    return (
        len(rows.edges) * len(columns.edges) > 1
        and 1 / _LONGEST_CELL < rows.pitch / columns.pitch < _LONGEST_CELL
        and rows.cover > 0.15 + 0.5 / np.sqrt(len(columns.edges))
        and columns.cover > 0.15 + 0.5 / np.sqrt(len(rows.edges))
    )


def _strokes(page: Page, across: Ruling, down: Ruling, rows: Bands, columns: Bands) -> _Strokes:
    darkness = page.darkness
    ink = erase_lines(page.ink(), darkness, across, rows.lines)
    ink = erase_lines(ink.T, darkness.T, down, columns.lines).T
    y, x = np.nonzero(ink)
    strokes, _ = ndimage.label(ink, np.ones((3, 3)))
    return _Strokes(down.level(y, x), across.level(x, y), strokes[y, x])


def _locate(levels: np.ndarray, bands: Bands) -> tuple[np.ndarray, np.ndarray]:
    """Return the band of each level, and the place in it: from 0 to 1 if it is really inside."""
    band = (np.searchsorted(bands.edges[:, 0], levels) - 1).clip(0)
    start, stop = bands.edges[band].T
    return band, (levels - start) / (stop - start)


def _owners(
    stroke: np.ndarray, cell: np.ndarray, central: np.ndarray, outside: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give each stroke to the cell that has most of it. Also say which pixels had no such cell."""
    if not len(stroke):
        return cell, central
    counts = sparse.csr_array((np.ones(len(stroke)), (stroke, cell)))
    shared = (counts.max(axis=1).toarray() < _OWN * counts.sum(axis=1))[stroke]
    owner = np.where(shared, cell, counts.argmax(axis=1)[stroke])
    # A cell keeps a whole digit's worth of ink, even if a larger neighbour touches it.
    kept = np.bincount(cell[central], minlength=outside + 1)
    lost = np.bincount(cell[central & (owner != cell)], minlength=outside + 1)
    usual = np.median(kept[kept > 0]) if central.any() else 0
    owner = np.where((lost > 0.3 * usual)[cell], cell, owner)
    remnant = np.bincount(stroke, central)[stroke] == 0  # of a line
    return np.where(remnant, outside, owner), shared


def _least_ink(amounts: np.ndarray, pitch: float) -> float:
    """Return the pixels of ink below which a cell is empty."""
    speck = max(3, (0.06 * pitch) ** 2)
    written = amounts[amounts >= speck]
    return max(speck, _LEAST_INK * np.median(written)) if len(written) else speck


def _crowded(down_cell: np.ndarray, across_cell: np.ndarray, written: int) -> bool:
    """Whether the cells hold several digits each, as when every other line is missing."""
    return written >= 12 and any(
        has_two_humps(np.histogram(places, 12)[0]) for places in (down_cell, across_cell)
    )


def _sides(
    ruling: Ruling, bands: Bands, levels: np.ndarray, owner: np.ndarray, band: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where each picture starts and ends: inside the lines, unless its digit crosses."""
    inset = {line: thickness_of(ruling, line) / 2 + _CLEARANCE for line in bands.lines}
    starts, stops = np.array([(a + inset[a], b - inset[b]) for a, b in bands.edges])[band].T
    first, last = np.full(len(band) + 1, np.inf), np.full(len(band) + 1, -np.inf)
    np.minimum.at(first, owner, levels - _CLEARANCE)
    np.maximum.at(last, owner, levels + _CLEARANCE)
    reach = _OVERHANG * bands.pitch
    return first[:-1].clip(starts - reach, starts), last[:-1].clip(stops, stops + reach)


def _on_page(levels: np.ndarray, across: Ruling, down: Ruling) -> np.ndarray:
    """Return the (x, y) that have given levels (u, v). Levels move nearly as pixels do."""
    x, y = (np.full(len(levels), side / 2) for side in across.shape[::-1])
    for _ in range(20):
        x += 0.7 * (levels[:, 0] - down.level(y, x))
        y += 0.7 * (levels[:, 1] - across.level(x, y))
    return np.column_stack([x, y])
