"""The cells of a ruled grid, and the digit that each of them owns."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse

from ._bands import Bands, find_bands
from ._cells import Cell, box, has_two_humps
from ._evidence import line_map
from ._lines import Lines, writing
from ._page import Page
from ._ruling import Ruling

_LONGEST_CELL = 4  # times its breadth; lined paper with two margins is no grid
# The cover that strokes reach by chance: a part always, and a part that falls as √cells.
_CHANCE, _CHANCE_IN_ONE_CELL = 0.12, 0.5
_OWN = 0.6  # of a stroke's ink: if no cell has as much, it is two digits that touch
_OWN_DIGIT = 0.35  # of the usual digit's ink: so much amid a cell is not its neighbour's
# On squared paper, digits take no heed of the lines, and yet many squares stay empty:
_MOST_SHARED = 0.3  # of the ink
_MOST_EMPTY = 0.25  # of the cells
_RIM = 0.12  # of a cell: ink that stays this near its lines is not a digit
_REMNANT = 0.15  # of the usual digit's ink: less, and all in the rim, is what is left of a line
_SPECK = 0.06  # of a cell's side
_LEAST_INK = 0.06  # of the usual digit's ink; a dot for zero has more, and dust less
_OVERHANG = 0.35  # of a cell: how far a picture follows its digit across a line
_CLEARANCE = 1.5  # pixels between a picture and the lines
_ROOM = 2.5  # pixels around ink that reaches a line, since a stroke along it is erased with it


@dataclass(frozen=True)
class _Contents:
    """Whose each pixel of writing is. Cells are numbered in reading order."""

    owner: np.ndarray  # the number after the last cell's stands for none
    empty: np.ndarray  # for each cell
    one_to_a_cell: bool


def find_grid(page: Page, across: Ruling, down: Ruling, insist: bool) -> list[list[Cell]] | None:
    """Return the cells of the page's main grid, if it has one.

    Unless the user `insist`s that it has, the lines must be plain and hold a digit to a cell.
    """
    found = find_bands(_line_map(across, down), _line_map(down, across))
    if found is None or not (insist or _is_grid(*found)):
        return None
    rows, columns = found
    lines_across = Lines.measure(page, across, rows.lines)
    lines_down = Lines.measure(page.transposed, down, columns.lines)
    ink = writing(page, lines_across, lines_down)
    y, x = np.nonzero(ink)
    u, v = down.level(y, x), across.level(x, y)
    contents = _share_out(ndimage.label(ink, np.ones((3, 3)))[0][y, x], u, v, rows, columns)
    if not (contents.one_to_a_cell or insist or contents.empty.all()):
        return None
    row, column = np.divmod(np.arange(len(contents.empty)), len(columns))
    tops, bottoms = _sides(lines_across, rows, row, v, contents.owner)
    lefts, rights = _sides(lines_down, columns, column, u, contents.owner)
    levels = np.concatenate(list(map(box, lefts, tops, rights, bottoms)))
    corners = (_on_page(levels, across, down) + 0.5) * page.scale
    cells = list(map(Cell, corners.reshape(-1, 4, 2), contents.empty.tolist()))
    return [cells[start : start + len(columns)] for start in range(0, len(cells), len(columns))]


def _line_map(ruling: Ruling, other: Ruling) -> np.ndarray:
    return line_map(ruling, other.level(ruling.points.y, ruling.points.x), other.levels)


def _is_grid(rows: Bands, columns: Bands) -> bool:
    return (
        len(rows) * len(columns) > 1
        and 1 / _LONGEST_CELL < rows.pitch / columns.pitch < _LONGEST_CELL
        and rows.cover > _CHANCE + _CHANCE_IN_ONE_CELL / np.sqrt(len(columns))
        and columns.cover > _CHANCE + _CHANCE_IN_ONE_CELL / np.sqrt(len(rows))
    )


def _share_out(
    stroke: np.ndarray, u: np.ndarray, v: np.ndarray, rows: Bands, columns: Bands
) -> _Contents:
    """Give each stroke, whose pixels are at the levels (u, v), to the cell that has most of it."""
    none = len(rows) * len(columns)
    (row, down_cell), (column, across_cell) = rows.locate(v), columns.locate(u)
    off_centre = np.maximum(abs(down_cell), abs(across_cell))
    cell = np.where(off_centre <= 0.5, row * len(columns) + column, none)
    central = off_centre < 0.5 - _RIM
    if not central.any():
        return _Contents(cell, np.ones(none, bool), True)

    counts = sparse.csr_array((np.ones(len(stroke)), (stroke, cell)))
    shared = (counts.max(axis=1).toarray() < _OWN * counts.sum(axis=1))[stroke]
    owner = np.where(shared, cell, counts.argmax(axis=1)[stroke])
    speck = max(3, (_SPECK * min(rows.pitch, columns.pitch)) ** 2)
    amounts = np.bincount(cell[central])
    usual = np.median(amounts[amounts >= min(speck, amounts.max())])
    given_up = np.bincount(cell[central & (owner != cell)], minlength=none + 1)
    owner = np.where(given_up[cell] > _OWN_DIGIT * usual, cell, owner)
    remnant = (np.bincount(stroke, central) == 0) & (np.bincount(stroke) < _REMNANT * usual)
    owner[remnant[stroke]] = none

    owned = np.bincount(cell[central & (owner == cell)], minlength=none)
    empty = owned < max(speck, _LEAST_INK * usual)
    squared = shared[cell != none].mean() > _MOST_SHARED and empty.mean() > _MOST_EMPTY
    crowded = _crowded(down_cell[central], across_cell[central], int((~empty).sum()))
    return _Contents(owner, empty, not (squared or crowded))


def _crowded(down_cell: np.ndarray, across_cell: np.ndarray, written: int) -> bool:
    """Whether the cells hold several digits each, as when every other line is missing."""
    bins = 12  # with fewer digits than bins, humps are chance
    return written >= bins and any(
        has_two_humps(np.histogram(places, bins)[0]) for places in (down_cell, across_cell)
    )


def _sides(
    lines: Lines, bands: Bands, band: np.ndarray, levels: np.ndarray, owner: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where each picture starts and ends: inside the lines, unless its digit crosses."""
    inset = lines.thickness[np.searchsorted(lines.levels, bands.edges)] / 2 + _CLEARANCE
    starts, stops = (bands.edges + inset.clip(0, bands.pitch / 5) * (1, -1))[band].T
    first, last = np.full(len(band) + 1, np.inf), np.full(len(band) + 1, -np.inf)
    np.minimum.at(first, owner, levels - _ROOM)
    np.maximum.at(last, owner, levels + _ROOM)
    reach = _OVERHANG * bands.pitch
    return first[:-1].clip(starts - reach, starts), last[:-1].clip(stops, stops + reach)


def _on_page(levels: np.ndarray, across: Ruling, down: Ruling) -> np.ndarray:
    """Return the (x, y) that have given levels (u, v). Levels move nearly as pixels do."""
    x, y = (np.full(len(levels), side / 2) for side in across.shape[::-1])
    for _ in range(20):
        x += 0.7 * (levels[:, 0] - down.level(y, x))
        y += 0.7 * (levels[:, 1] - across.level(x, y))
    return np.column_stack([x, y])
