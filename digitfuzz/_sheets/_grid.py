"""The cells of a ruled grid, and the digit that each of them owns.

1. A digit's stroke can look like a line, and so can the edge of the page. But the lines of a grid
   go on right up to the lines that cross them, and they run where little is written.
2. The rows are those bands between lines that the columns' lines cross, as margins and gutters
   are not. Faint or missing lines are put back where the spacing of the others expects them.
   Columns are rows with the two directions swapped.
3. Each stroke goes to the cell that has most of it.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage, sparse

from ._cells import Cell, box, has_two_humps
from ._page import SearchImage
from ._ruling import CLOSEST, FLANK, STEP, Lines, Ruling, cover_of, line_map, peaks, writing

_ARMS = 20  # steps around a crossing
_BESIDE = 0.2  # of a cell: so near its sides, there is seldom a digit
_AVOIDANCE = 1.5  # the cover that a level forfeits for each share of it that is written on

Band = tuple[int, int]  # the levels of its two lines

_SURE = 0.5  # of the cover of the best lines
_TRACE = 0.12  # the least cover of a line that is just where the spacing expects one
_CROSSED = 0.35  # of the crossing lines' cover in the best rows
_MOST_PARTS = 10  # rows between two bold lines, as on millimetre paper
_NARROWEST = 0.55  # of the usual row; anything less that is bare is a gutter, or a double line
_BARE = 0.3  # of the writing in the usual row
_OFF_PITCH = 0.12  # of the usual row: how far a line may be from where it is expected
_GOES_ON = (0.1, 0.7)  # the part of a further row that crossing lines must pass; overshoots do not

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
class _Profiles:
    """Projection profiles: for each level across a grid, shares of the grid's breadth."""

    cover: np.ndarray  # that has a line
    crossed: np.ndarray  # of the lines down the grid, that pass this level
    written: np.ndarray  # that has a stroke

    @classmethod
    def of(
        cls, across: np.ndarray, down: np.ndarray, spans: np.ndarray, crossing: np.ndarray
    ) -> "_Profiles":
        """Sum two line maps over the spans of the columns, whose lines are at `crossing`."""
        steps = np.arange(across.shape[1]) * STEP
        inside = ((steps >= spans[:, :1] - STEP) & (steps <= spans[:, 1:] + STEP)).any(axis=0)
        cover = cover_of(across)
        if len(crossing) > 1:
            reach = max(FLANK, _BESIDE * np.median(np.diff(crossing)))
            beside = inside & (abs(steps - crossing[:, None]).min(axis=0) <= reach)
            # Chance alone leaves the smaller sample a little short.
            cover = np.minimum(cover_of(across[:, inside]), 1.3 * cover_of(across[:, beside]))
        within = np.concatenate([np.arange(a + CLOSEST // 2, b - CLOSEST // 2) for a, b in spans])
        strokes = (down.take(within, axis=0, mode="clip") > 0).sum(axis=0) / max(len(within), 1)
        written = ndimage.uniform_filter1d(strokes, 3).repeat(STEP)[: len(cover)]
        busier = written - ndimage.minimum_filter1d(written, 2 * CLOSEST + 1)
        crossed = down.take(crossing, axis=0, mode="clip").mean(axis=0).repeat(STEP)
        return cls(cover - _AVOIDANCE * busier, crossed, written)


def _most_crossed(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return the lines down the page that belong to the largest block of crossings.

    In the table of how plainly each line crosses each other, that is the first singular vector.
    """
    covers = cover_of(across), cover_of(down)
    ys, xs = (peaks(cover, max(cover.max() / 6, 0.01)) for cover in covers)
    if not len(ys) or not len(xs):
        return xs[:0]
    arms_across = ndimage.uniform_filter1d(across[ys], _ARMS, output=float)[:, xs // STEP]
    arms_down = ndimage.uniform_filter1d(down[xs], _ARMS, output=float)[:, ys // STEP]
    weights = abs(np.linalg.svd(np.minimum(arms_across, arms_down.T).clip(0) ** 2)[2][0])
    return xs[weights >= weights.max() / 2.5]


@dataclass(frozen=True)
class Bands:
    """The rows of a grid, or its columns."""

    edges: np.ndarray  # (n, 2): the levels at which each starts and ends
    cover: float  # the share of a typical line that can be seen

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def lines(self) -> np.ndarray:
        """The levels of their lines."""
        return np.unique(self.edges)

    @property
    def pitch(self) -> float:
        """The usual width."""
        return float(np.median(np.diff(self.edges)))

    def locate(self, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the band of each level, and its place there: within ±0.5 if it is inside."""
        band = (np.searchsorted(self.edges[:, 0], levels) - 1).clip(0)
        start, stop = self.edges[band].T
        return band, (levels - start) / (stop - start) - 0.5


def _find_bands(across: np.ndarray, down: np.ndarray) -> tuple[Bands, Bands] | None:
    """Return the rows and columns of the main grid in two line maps."""
    lines = _most_crossed(across, down)
    if not len(lines):
        return None
    spans = lines[None, [0, -1]]
    for _ in range(3):  # each direction sharpens the other
        rows = _bands(_Profiles.of(across, down, spans, lines))
        columns = rows and _bands(_Profiles.of(down, across, rows.edges, rows.lines))
        if rows is None or columns is None:
            return None
        spans, lines = columns.edges, columns.lines
    assert rows and columns
    return rows, columns


def _bands(profiles: _Profiles) -> Bands | None:
    cover, crossed = profiles.cover, profiles.crossed
    best = np.sort(cover[peaks(cover, _TRACE)])[::-1]
    if not len(best):
        return None
    # The second best line sets the standard, unless there is only one.
    lines = peaks(cover, _SURE * max(0.7 * best[0], best[:2].min())).tolist()
    between = [crossed[a:b].mean() for a, b in pairwise(lines) if b - a > 2 * CLOSEST]
    least = max(_CROSSED * max(between, default=crossed.max()), _TRACE / 2)
    bands = [(a, b) for a, b in pairwise(lines) if _is_crossed(crossed, a, b, least)]
    if bands:
        pitch = _pitch(bands, cover)
        parts = _divide(bands, pitch, profiles)
        bands = [part for part in parts if _is_crossed(crossed, *part, least)]
        bands = sorted(bands + _divide(_faded(bands, pitch, profiles.written), pitch, profiles))
    else:  # two rows without their outer lines
        line, pitch = int(cover.argmax()), np.count_nonzero(crossed > least) / 2
        bands = [(line, line + round(pitch))] if pitch > 2 * CLOSEST else []
    if not bands:
        return None
    edges = _alike(np.array(_extend(bands, pitch, profiles, least)), crossed)
    if not len(edges):  # the crossing lines were only texture
        return None
    return Bands(edges, float(np.quantile(cover.take(edges, mode="clip"), 0.6)))


def _is_crossed(crossed: np.ndarray, start: float, stop: float, least: float) -> bool:
    """Whether the crossing lines run all through a stretch, and do not only poke into it."""
    start, stop = sorted((round(start), round(stop)))
    if start < 0 or stop > len(crossed) or stop - start < 3:
        return False
    middle = (start + stop) // 2
    return bool(min(crossed[start:middle].mean(), crossed[middle:stop].mean()) >= least)


def _pitch(bands: list[Band], cover: np.ndarray) -> float:
    """Return the usual width of a row. Fainter lines may divide the bands, as in a sudoku."""
    widths = np.diff(bands).ravel()
    usual = np.quantile(widths, 0.5, weights=np.sqrt(widths), method="inverted_cdf")
    starts, stops = np.array(bands)[abs(widths / usual - 1) < _OFF_PITCH].T
    nearby = ndimage.maximum_filter1d(cover, 5)
    for parts in range(min(_MOST_PARTS, int(usual) // (2 * CLOSEST)), 1, -1):
        traces = nearby[np.rint(np.linspace(starts, stops, parts + 1)[1:-1]).astype(int)]
        if np.quantile(traces, 0.25) >= _TRACE * (1 + 2.5 / traces.size):  # a few may be chance
            return usual / parts
    return float(usual)


def _faded(bands: list[Band], pitch: float, written: np.ndarray) -> list[Band]:
    """Return the stretches where glare hides the crossing lines, if rows of writing fill them."""
    usual = np.median([written[a:b].mean() for a, b in bands] or 0)
    return [
        (a, b)
        for (_, a), (b, _) in pairwise(bands)
        if (rows := round((b - a) / pitch))
        and abs((b - a) / pitch - rows) < _OFF_PITCH
        and written[a:b].mean() > usual / 2
    ]


def _divide(bands: list[Band], pitch: float, profiles: _Profiles) -> list[Band]:
    """Put back the lines that are too faint to be sure of, and drop the gutters."""
    bare = _BARE * np.median([_writing(profiles, *band) for band in bands] or 0)
    parts: list[Band] = []
    for start, stop in bands:
        rows = (stop - start) / pitch
        if rows >= 2 - 2 * _OFF_PITCH:
            inner = np.linspace(start, stop, round(rows) + 1)[1:-1]
            lines = [start, *(_snap(level, pitch, profiles.cover) for level in inner), stop]
            parts += pairwise(lines if _are_rows(lines, pitch, profiles, bare) else (start, stop))
        elif rows >= _NARROWEST or _writing(profiles, start, stop) > max(bare, _TRACE / 2):
            parts.append((start, stop))
    return parts


def _are_rows(lines: list[int], pitch: float, profiles: _Profiles, bare: float) -> bool:
    """Whether a wide band is several rows: their lines leave traces, or their digits show it."""
    if np.median(profiles.cover[lines[1:-1]]) >= _TRACE:
        return True
    written = np.array([_writing(profiles, *part) for part in pairwise(lines)])
    if (written <= bare).all():
        return abs((lines[-1] - lines[0]) / pitch - len(written)) < _OFF_PITCH
    on_lines = profiles.written[lines[1:-1]]
    return bool((written > bare).sum() > 1 and on_lines.mean() < written.mean() / 2)


def _writing(profiles: _Profiles, start: int, stop: int) -> float:
    """Return how much is written along the busiest level of a band, clear of its lines."""
    return float(profiles.written[start + CLOSEST : stop - CLOSEST + 1].max(initial=0))


def _snap(level: float, pitch: float, cover: np.ndarray) -> int:
    """Return the trace of a line near a level, or else that level."""
    near = np.arange(round(level - _OFF_PITCH * pitch), round(level + _OFF_PITCH * pitch) + 1)
    traces = cover.take(near, mode="clip")
    return int(near[traces.argmax()]) if traces.max() >= _TRACE else round(level)


def _extend(bands: list[Band], pitch: float, profiles: _Profiles, least: float) -> list[Band]:
    """Add rows whose outer line is missing, for as long as the crossing lines go on."""
    bands = list(bands)
    starts, stops = map(set, zip(*bands, strict=True))
    ends = [(a, -pitch) for a in starts - stops] + [(b, pitch) for b in stops - starts]
    near, far = _GOES_ON
    for edge, step in sorted(ends):
        while _is_crossed(profiles.crossed, edge + near * step, edge + far * step, least):
            start, stop = sorted((edge, _snap(edge + step, pitch, profiles.cover)))
            if any(min(stop, b) - max(start, a) > 2 * _OFF_PITCH * pitch for a, b in bands):
                break
            bands.append((start, stop))
            edge = stop if step > 0 else start
    return sorted(bands)


def _alike(edges: np.ndarray, crossed: np.ndarray) -> np.ndarray:
    """Keep the main block of rows, and those apart from it that are as wide and as plain."""
    block = np.cumsum(np.r_[0, edges[1:, 0] != edges[:-1, 1]])
    rows = np.bincount(block)
    plain = np.bincount(block, [crossed[max(a, 0) : b].mean() for a, b in edges]) / rows
    width = np.bincount(block, np.diff(edges).ravel()) / rows
    main = (plain * rows).argmax()
    alike = (plain >= _SURE * plain[main]) & (abs(width / width[main] - 1) < 2 * _OFF_PITCH)
    return edges[alike[block]]


def find_grid(
    page: SearchImage, across: Ruling, down: Ruling, insist: bool
) -> list[list[Cell]] | None:
    """Return the cells of the page's main grid, if it has one.

    Unless the user `insist`s that it has, the lines must be plain and hold a digit to a cell.
    """
    found = _find_bands(_line_map(across, down), _line_map(down, across))
    if found is None or not (insist or _is_grid(*found)):
        return None
    rows, columns = found
    lines_across = Lines.measure(page, across, rows.lines)
    lines_down = Lines.measure(page.transposed, down, columns.lines)
    ink = writing(page, lines_across, lines_down)
    y, x = np.nonzero(ink)
    u, v = down.level(y, x), across.level(x, y)
    stroke = ndimage.label(ink, np.ones((3, 3)))[0][y, x]
    owner, empty, one_to_a_cell = _share_out(stroke, u, v, rows, columns)
    if not (one_to_a_cell or insist):
        return None
    row, column = np.divmod(np.arange(len(empty)), len(columns))
    tops, bottoms = _sides(lines_across, rows, row, v, owner)
    lefts, rights = _sides(lines_down, columns, column, u, owner)
    levels = np.concatenate(list(map(box, lefts, tops, rights, bottoms)))
    corners = (_on_page(levels, across, down) + 0.5) * page.scale
    cells = list(map(Cell, corners.reshape(-1, 4, 2), empty.tolist()))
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
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Give each stroke, whose pixels are at the levels (u, v), to the cell that has most of it.

    Return each pixel's cell, which cells are empty, and whether the others hold one digit each.
    """
    none = len(rows) * len(
        columns
    )  # cells are numbered in reading order, and this is after the last
    (row, down_cell), (column, across_cell) = rows.locate(v), columns.locate(u)
    off_centre = np.maximum(abs(down_cell), abs(across_cell))
    cell = np.where(off_centre <= 0.5, row * len(columns) + column, none)
    central = off_centre < 0.5 - _RIM
    if not central.any():
        return cell, np.ones(none, bool), True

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
    return owner, empty, bool(empty.all()) or not (squared or crowded)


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
