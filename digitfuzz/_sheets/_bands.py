"""Which levels are the lines of a grid, and which bands between them are its rows.

A digit's stroke can look like a line, and so can the edge of the page. Two things tell a grid:
its lines go on right up to the lines that cross them, where digits do not reach; and its rows are
crossed by those lines, as its margins are not. Columns are rows with the two directions swapped.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ._ruling import Ruling

ALONG = 2  # pixels in a step along a line, so that foreshortening leaves no holes
_CLOSEST = 7  # pixels between two lines
_ARM = 5  # steps on either side of a crossing
_SURE = 0.5  # of the cover of the best lines
_TRACE = 0.12  # the least cover of a line that is just where the spacing expects one
_AVOIDANCE = 1.5  # the cover that a level forfeits for each share of it that is written on
_CROSSED = 0.4  # of the crossing lines' cover in the best rows
_NARROWEST = 0.55  # of the usual row; anything less is a gutter, or lies within a double line
_OFF_PITCH = 0.25  # of the usual row: how far ruling by hand may stray


@dataclass(frozen=True)
class Bands:
    """The rows of a grid, or its columns."""

    edges: np.ndarray  # (n, 2): the levels at which each starts and ends
    cover: float  # the share of a typical line that can be seen

    @property
    def lines(self) -> np.ndarray:
        """The levels of their lines."""
        return np.unique(self.edges)

    @property
    def pitch(self) -> float:
        """The usual width."""
        return float(np.median(np.diff(self.edges)))


def line_map(ruling: Ruling, level: np.ndarray, along: np.ndarray, length: int) -> np.ndarray:
    """Map, by level and step along, where a line is seen: 1 for a lone one, 0 amid texture."""
    seen = np.zeros((ruling.levels, length // ALONG + 1), np.int8)
    seen[ruling.index(level), (along / ALONG).astype(int).clip(0, seen.shape[1] - 1)] = 1
    seen |= np.roll(seen, 1, axis=0) | np.roll(seen, -1, axis=0)
    flanks = np.minimum(np.roll(seen, 5, axis=0), np.roll(seen, -5, axis=0))
    return seen - flanks


def cover_of(seen: np.ndarray) -> np.ndarray:
    """Return the share of each level that has a line, beyond what the levels around it have."""
    cover = seen.mean(axis=1)
    return cover - ndimage.median_filter(cover, 21)


def peaks(cover: np.ndarray, least: float) -> np.ndarray:
    """Return the levels at which the cover peaks."""
    smooth = ndimage.gaussian_filter1d(cover, 1)
    highest = smooth == ndimage.maximum_filter1d(smooth, 2 * _CLOSEST - 1)
    found = np.flatnonzero(highest & (cover >= least))
    return found[np.diff(found, prepend=-_CLOSEST) >= _CLOSEST]


def find_bands(across: np.ndarray, down: np.ndarray) -> tuple[Bands, Bands] | None:
    """Return the rows and columns of the main grid in two line maps."""
    lines = _most_crossed(across, down)
    if len(lines) == 0:
        return None
    # One line alone spans nothing, so reach a little beyond.
    columns: Bands | None = Bands(np.array([[lines[0] - 1, lines[-1] + 1]]), 0)
    for _ in range(3):  # each direction sharpens the other
        rows = columns and _bands(across, down, columns, lines)
        columns = rows and _bands(down, across, rows, rows.lines)
        if rows is None or columns is None:
            return None
        lines = columns.lines
    return rows, columns


def _most_crossed(across: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return the lines down the page that belong to the largest block of crossings."""
    ys, xs = (peaks(cover := cover_of(seen), 0.15 * cover.max() + 1e-3) for seen in (across, down))
    if not len(ys) or not len(xs):
        return xs[:0]
    arms_across = ndimage.uniform_filter1d(across[ys] / 1, 4 * _ARM)[:, xs // ALONG]
    arms_down = ndimage.uniform_filter1d(down[xs] / 1, 4 * _ARM)[:, ys // ALONG]
    weights = abs(np.linalg.svd(np.minimum(arms_across, arms_down.T).clip(0) ** 2)[2][0])
    return xs[weights >= 0.4 * weights.max()]


def _bands(seen: np.ndarray, other: np.ndarray, span: Bands, crossing: np.ndarray) -> Bands | None:
    cover = _cover_between(seen, span, crossing) - _writing(other, span, len(seen))
    crossed = other[crossing.clip(0, len(other) - 1)].mean(axis=0).repeat(ALONG)
    best = np.sort(cover[peaks(cover, _TRACE)])[::-1]
    if not len(best):
        return None
    lines = peaks(cover, _SURE * max(0.7 * best[0], best[:2].min()))
    usual = max(
        (crossed[a:b].mean() for a, b in pairwise(lines) if b - a > 2 * _CLOSEST), default=0
    )
    least = _CROSSED * (usual or crossed.max())
    bands = [(a, b) for a, b in pairwise(lines) if _is_crossed(crossed, a, b, least)]
    if bands:
        pitch = _pitch(bands, cover)
        bands = [part for band in _rejoin(bands, pitch) for part in _divide(band, pitch, cover)]
    else:  # two rows without their outer lines
        line = int(cover.argmax())
        pitch = np.count_nonzero(crossed > least) / 2
        bands = [(line, line + round(pitch))] if pitch > 2 * _CLOSEST else []
    if not bands:
        return None
    edges = np.array(_extend(bands, pitch, cover, crossed, least))
    return Bands(edges, float(np.quantile(cover.take(edges, mode="clip"), 0.6)))


def _cover_between(seen: np.ndarray, span: Bands, crossing: np.ndarray) -> np.ndarray:
    """Return the cover of each level within the grid, or beside the crossings if that is less."""
    steps = np.arange(seen.shape[1]) * ALONG
    inside = ((steps >= span.edges[:, :1]) & (steps <= span.edges[:, 1:])).any(axis=0)
    distance = abs(steps - crossing[:, None]).min(axis=0)
    reach = max(_ARM * ALONG / 2, 0.2 * np.median(np.diff(crossing))) if len(crossing) > 1 else 0
    if not reach:
        return cover_of(seen)
    near = inside & (distance <= reach)
    return np.minimum(cover_of(seen[:, inside]), 1.3 * cover_of(seen[:, near]))


def _writing(other: np.ndarray, span: Bands, levels: int) -> np.ndarray:
    """Return how much more is written at each level than at most. Lines run where little is."""
    within = np.concatenate(
        [np.arange(a + _CLOSEST // 2, b - _CLOSEST // 2) for a, b in span.edges]
    )
    strokes = (other.take(within, axis=0, mode="clip") > 0).sum(axis=0) / max(len(within), 1)
    strokes = ndimage.uniform_filter1d(strokes, 3).repeat(ALONG)[:levels]
    return (strokes - ndimage.minimum_filter1d(strokes, 2 * _CLOSEST + 1)) * _AVOIDANCE


def _is_crossed(crossed: np.ndarray, start: float, stop: float, least: float) -> bool:
    """Whether the crossing lines run all through a stretch, and do not only poke into it."""
    start, stop = sorted((round(start), round(stop)))
    if start < 0 or stop > len(crossed) or stop - start < 3:
        return False
    parts = np.array_split(crossed[start:stop], 2)
    return all(part.mean() >= least for part in parts)


def _pitch(bands: list[tuple[int, int]], cover: np.ndarray) -> float:
    """Return the usual width of a row. Fainter lines may divide the bands evenly."""
    widths = np.diff(bands).ravel()
    usual = np.quantile(widths, 0.5, weights=np.sqrt(widths), method="inverted_cdf")
    whole = [
        band for band, width in zip(bands, widths, strict=True) if abs(width / usual - 1) < 0.1
    ]
    nearby = ndimage.maximum_filter1d(cover, 5)
    for parts in range(min(10, usual // (2 * _CLOSEST)), 1, -1):
        between = np.rint([np.linspace(a, b, parts + 1)[1:-1] for a, b in whole]).astype(int)
        if np.quantile(nearby[between], 0.25) >= _TRACE + 0.3 / between.size:
            return usual / parts
    return float(usual)


def _rejoin(bands: list[tuple[int, int]], pitch: float) -> list[tuple[int, int]]:
    """Undo the splitting of a row by strokes that happened to line up."""
    joined = bands[:1]
    for start, stop in bands[1:]:
        first, last = joined[-1]
        short = max(last - first, stop - start) < (1 - _OFF_PITCH / 2) * pitch
        if last == start and short and stop - first < (1 + _OFF_PITCH / 2) * pitch:
            joined[-1] = (first, stop)
        else:
            joined.append((start, stop))
    return joined


def _divide(band: tuple[int, int], pitch: float, cover: np.ndarray) -> list[tuple[int, int]]:
    """Put back the lines that are too faint to be sure of."""
    rows = (band[1] - band[0]) / pitch
    if rows < _NARROWEST:
        return []
    if rows < 2 - _OFF_PITCH:
        return [band]
    inner = [_snap(level, pitch, cover) for level in np.linspace(*band, round(rows) + 1)[1:-1]]
    return list(pairwise([band[0], *inner, band[1]]))


def _snap(level: float, pitch: float, cover: np.ndarray) -> int:
    """Return the trace of a line near a level, or else that level."""
    near = np.arange(round(level - 0.12 * pitch), round(level + 0.12 * pitch) + 1)
    traces = cover.take(near, mode="clip")
    return int(near[traces.argmax()]) if traces.max() >= _TRACE else round(level)


def _extend(
    bands: list[tuple[int, int]], pitch: float, cover: np.ndarray, crossed: np.ndarray, least: float
) -> list[tuple[int, int]]:
    """Add rows whose outer line is missing, for as long as the crossing lines go on."""
    bands = list(bands)
    for edge, step in [(a, -pitch) for a, _ in bands] + [(b, pitch) for _, b in bands]:
        while _is_crossed(crossed, edge + 0.1 * step, edge + 0.7 * step, least):
            far = _snap(edge + step, pitch, cover)
            if any(a < edge + share * step < b for a, b in bands for share in (0.3, 0.7)):
                break
            bands.append((min(edge, far), max(edge, far)))
            edge = far
    return sorted(bands)
