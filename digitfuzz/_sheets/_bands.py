"""Which bands between lines are the rows of a grid.

Rows are crossed by the lines of the columns, as margins and gutters are not. Lines that are faint
or missing are put back where the spacing of the others expects them. Columns are rows with the two
directions swapped.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ._evidence import CLOSEST, Evidence, most_crossed, peaks

Band = tuple[int, int]  # the levels of its two lines

_SURE = 0.5  # of the cover of the best lines
_TRACE = 0.12  # the least cover of a line that is just where the spacing expects one
_CROSSED = 0.35  # of the crossing lines' cover in the best rows
_MOST_PARTS = 10  # rows between two bold lines, as on millimetre paper
_NARROWEST = 0.55  # of the usual row; anything less is a gutter, or lies within a double line
_OFF_PITCH = 0.12  # of the usual row: how far a line may be from where it is expected
_GOES_ON = (0.1, 0.7)  # the part of a further row that crossing lines must pass; overshoots do not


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


def find_bands(across: np.ndarray, down: np.ndarray) -> tuple[Bands, Bands] | None:
    """Return the rows and columns of the main grid in two line maps."""
    lines = most_crossed(across, down)
    if not len(lines):
        return None
    spans = lines[None, [0, -1]]
    for _ in range(3):  # each direction sharpens the other
        rows = _bands(Evidence.of(across, down, spans, lines))
        columns = rows and _bands(Evidence.of(down, across, rows.edges, rows.lines))
        if rows is None or columns is None:
            return None
        spans, lines = columns.edges, columns.lines
    assert rows and columns
    return rows, columns


def _bands(evidence: Evidence) -> Bands | None:
    cover, crossed = evidence.cover, evidence.crossed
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
        parts = _divide(_rejoin(bands, pitch), pitch, cover)
        bands = [part for part in parts if _is_crossed(crossed, *part, least)]
        bands = sorted(bands + _divide(_faded(bands, pitch, evidence.written), pitch, cover))
    else:  # two rows without their outer lines
        line, pitch = int(cover.argmax()), np.count_nonzero(crossed > least) / 2
        bands = [(line, line + round(pitch))] if pitch > 2 * CLOSEST else []
    if not bands:
        return None
    edges = _alike(np.array(_extend(bands, pitch, evidence, least)), crossed)
    return Bands(edges, float(np.quantile(cover.take(edges, mode="clip"), 0.6)))


def _is_crossed(crossed: np.ndarray, start: float, stop: float, least: float) -> bool:
    """Whether the crossing lines run all through a stretch, and do not only poke into it."""
    start, stop = sorted((round(start), round(stop)))
    if start < 0 or stop > len(crossed) or stop - start < 3:
        return False
    middle = (start + stop) // 2
    return bool(min(crossed[start:middle].mean(), crossed[middle:stop].mean()) >= least)


def _pitch(bands: list[Band], cover: np.ndarray) -> float:
    """Return the usual width of a row. Fainter lines may divide the bands evenly."""
    widths = np.diff(bands).ravel()
    usual = np.quantile(widths, 0.5, weights=np.sqrt(widths), method="inverted_cdf")
    starts, stops = np.array(bands)[abs(widths / usual - 1) < _OFF_PITCH].T
    nearby = ndimage.maximum_filter1d(cover, 5)
    for parts in range(min(_MOST_PARTS, int(usual) // (2 * CLOSEST)), 1, -1):
        traces = nearby[np.rint(np.linspace(starts, stops, parts + 1)[1:-1]).astype(int)]
        if np.quantile(traces, 0.25) >= _TRACE * (1 + 2.5 / traces.size):  # a few may be chance
            return usual / parts
    return float(usual)


def _rejoin(bands: list[Band], pitch: float) -> list[Band]:
    """Undo the splitting of a row by strokes that happened to line up."""
    joined = bands[:1]
    for start, stop in bands[1:]:
        first, last = joined[-1]
        short = max(last - first, stop - start) < (1 - _OFF_PITCH) * pitch
        if last == start and short and stop - first < (1 + _OFF_PITCH) * pitch:
            joined[-1] = (first, stop)
        else:
            joined.append((start, stop))
    return joined


def _faded(bands: list[Band], pitch: float, written: np.ndarray) -> list[Band]:
    """Return the stretches where the crossing lines fade, if whole rows of writing fill them."""
    usual = np.median([written[a:b].mean() for a, b in bands] or 0)
    return [
        (a, b)
        for (_, a), (b, _) in pairwise(bands)
        if (rows := round((b - a) / pitch))
        and abs((b - a) / pitch - rows) < _OFF_PITCH
        and written[a:b].mean() > usual / 2
    ]


def _divide(bands: list[Band], pitch: float, cover: np.ndarray) -> list[Band]:
    """Put back the lines that are too faint to be sure of, and drop the gutters."""
    parts: list[Band] = []
    for start, stop in bands:
        rows = (stop - start) / pitch
        if rows >= 2 - 2 * _OFF_PITCH:
            inner = np.linspace(start, stop, round(rows) + 1)[1:-1]
            parts += pairwise([start, *(_snap(level, pitch, cover) for level in inner), stop])
        elif rows >= _NARROWEST:
            parts.append((start, stop))
    return parts


def _snap(level: float, pitch: float, cover: np.ndarray) -> int:
    """Return the trace of a line near a level, or else that level."""
    near = np.arange(round(level - _OFF_PITCH * pitch), round(level + _OFF_PITCH * pitch) + 1)
    traces = cover.take(near, mode="clip")
    return int(near[traces.argmax()]) if traces.max() >= _TRACE else round(level)


def _extend(bands: list[Band], pitch: float, evidence: Evidence, least: float) -> list[Band]:
    """Add rows whose outer line is missing, for as long as the crossing lines go on."""
    bands = list(bands)
    starts, stops = map(set, zip(*bands, strict=True))
    ends = [(a, -pitch) for a in starts - stops] + [(b, pitch) for b in stops - starts]
    near, far = _GOES_ON
    for edge, step in sorted(ends):
        while _is_crossed(evidence.crossed, edge + near * step, edge + far * step, least):
            start, stop = sorted((edge, _snap(edge + step, pitch, evidence.cover)))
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
