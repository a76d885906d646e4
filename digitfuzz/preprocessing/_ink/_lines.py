"""Find straight lines in a map of contrast, and subtract them.

*Rules* are the lines of ruled and squared paper: near-straight paths that cross most of the
picture. *Edges* lie along its sides, as those of a form's box do. Each line's own cross-section is
subtracted, rather than its pixels cleared, so a stroke that crosses it or runs along it survives.

The lines of a whole sheet are found with the same `hough`, but followed in another way: there,
dozens of faint lines converge and curl together, and each is known from its neighbours. Here there
are few, and any of them may be a stroke of the digit.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._compile import compiled

# Rules.
_VOTING_ROWS = 160  # or up to twice as many, whatever the picture's size
_THICKEST_RULE, _WOBBLE = 9, 5  # pixels: a rule's width, and how far it strays from straight
_LEAST_SHARE, _ABOVE_CHANCE = 0.6, 0.35  # of a line that must be marked
PARALLEL = 0.2  # the most by which the slopes of one family differ
_HALF = 0.5 - 1e-9  # rounds to the nearest pixel, and a tie to the left
_BAND = 9  # pixels searched on each side of a straight line, for a bowed page
_BOW_SECTIONS = 10
_USUAL, _BARE = 0.6, 0.2  # quantiles along a line: its usual strength, and that with no ink on it
_MOST_UNEVEN = 1.6  # the first over the second; any more is a stem that lies on the line
_RULE_OVERDO = 1.15  # takes off a line's darker stretches too

# Edges.
ZONE = 0.25  # of the picture, from a side: where the middle of a line may lie
_STEEPEST = 0.14  # a line's slope: 8°
_SECTIONS = 16  # in which a line is followed; it may be missing in one
_SHORTEST = 6  # of those, for a line that leaves through the side
_WHOLE = 0.85  # of the side, for a line that runs all along it
_STRAY = 1 / 200  # of its length, and a pixel: how far a line may be from straight
_FLANK = 0.3  # of a line's strength, at which its width is taken
_THICKEST_EDGE = 0.16  # of the picture; anything wider is no line
_MOSTLY, _JAGGED, _BOWED = 0.75, 0.2, 0.005  # so much of a printed line is within: pixels; length
_INKED = 0.7  # of its strength: a pixel that it covers wholly, even where it is paler
_BOLD = 0.1  # of its length: a printed line is thinner
_EDGE_OVERDO = 1.2  # takes off a line's darker stretches too


class Rule(NamedTuple):
    """A line that runs down a picture."""

    start: float
    """Its x at the top."""
    slope: float
    share: float
    """How much of it is marked."""
    place: float
    """Where its middle lies, from 0 at the left to 1 at the right."""


def remove_rules(contrast: np.ndarray, down: list[Rule], across: list[Rule]) -> np.ndarray:
    """Return the contrast without the rules that run down it, and down its transpose."""
    result = contrast.copy()
    for line in down:
        _subtract(contrast, result, line)
    for line in across:
        _subtract(contrast.T, result.T, line)
    return result


def find_rules(marks: np.ndarray) -> list[Rule]:
    """Return the parallel lines among some marks, within 45° of upright."""
    height, width = marks.shape
    step = max(1, height // _VOTING_ROWS)
    rows = marks[::step]
    # Only thin marks vote: a stroke that runs across the line has no edge beside it.
    thin = rows & ~ndimage.minimum_filter1d(rows, _THICKEST_RULE, axis=1)
    votes = ndimage.maximum_filter1d(thin, _WOBBLE, axis=1)
    slopes = np.linspace(-1, 1, 2 * (height // 3) + 1)
    shares = _coverage(votes, slopes * step, height, min(len(rows), width // step) // 2)

    which, start = np.nonzero(shares > max(_LEAST_SHARE, _ABOVE_CHANCE + votes.mean()))
    found, tops, leans = shares[which, start], start - float(height), slopes[which]
    lines = []
    while len(found):
        best = found.argmax()
        place = (tops[best] + leans[best] * height / 2) / width
        lines.append(Rule(tops[best], leans[best], found[best], place))
        # Rules do not cross or touch each other, which also rules out the grid's diagonals.
        above = tops - tops[best]
        below = above + (leans - leans[best]) * height
        apart = (above * below > 0) & (np.minimum(abs(above), abs(below)) > _WOBBLE)
        tops, leans, found = tops[apart], leans[apart], found[apart]
    usual = np.median([line.slope for line in lines] or [0])
    return [line for line in lines if abs(line.slope - usual) < PARALLEL]


@compiled
def hough(along: np.ndarray, across: np.ndarray, slopes: np.ndarray, bins: int) -> np.ndarray:
    """Count the points on each line, by its slope and by ⌊across − slope·along⌋."""
    votes = np.zeros((len(slopes), bins), np.int32)
    for s in range(len(slopes)):
        for k in range(len(along)):
            start = across[k] - slopes[s] * along[k]
            if 0 <= start < bins:
                votes[s, int(start)] += 1
    return votes


def _coverage(mask: np.ndarray, slopes: np.ndarray, margin: int, shortest: int) -> np.ndarray:
    """Return the share of set pixels along each line, by slope and by `margin` + x at the top."""
    (height, width), (y, x) = mask.shape, np.nonzero(mask)
    bins, origin = width + 2 * margin, margin + _HALF
    hits = hough(y.astype(float), x + origin, slopes, bins)
    # A line is inside the picture in the rows where it has passed the left side, but not the right.
    rows = np.arange(height, dtype=float)
    left, right = (hough(rows, np.full(height, origin + x), slopes, bins) for x in (0, width))
    lengths = (left - right).cumsum(axis=1, dtype=np.int32)
    return np.divide(hits, np.maximum(lengths, shortest), dtype=np.float32)


def _subtract(source: np.ndarray, target: np.ndarray, line: Rule) -> None:
    """Follow one line's bow, and take its typical cross-section off `target`."""
    y = np.arange(len(source))
    x = line.start + line.slope * y
    inside = (x >= 0) & (x < source.shape[1])
    y, x = y[inside], x[inside]
    if len(y) < 2 * _BOW_SECTIONS:
        return

    def band(centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = np.rint(centre).astype(int)[:, None] + np.arange(-_BAND, _BAND + 1)
        return y[:, None], columns.clip(0, source.shape[1] - 1)

    along = band(x + _bow(source[band(x)]))
    bare, usual = np.quantile(source[along][::2], [_BARE, _USUAL], axis=0)
    profile = ndimage.maximum_filter1d(usual, 3) - usual.min()  # the line wanders by a pixel
    most = _MOST_UNEVEN * (bare.max() - bare.min())
    if profile.max() > 2 * most:
        profile = _MOST_UNEVEN * (ndimage.maximum_filter1d(bare, 3) - bare.min())
    target[along] -= _RULE_OVERDO * profile


def _bow(band: np.ndarray) -> np.ndarray:
    """Return, for each row of a band round a line, how far the line is from the middle."""
    length = len(band) // _BOW_SECTIONS
    sections = np.median(band[: length * _BOW_SECTIONS].reshape(_BOW_SECTIONS, length, -1), axis=1)
    at, offsets = (np.arange(_BOW_SECTIONS) + 0.5) * length, sections.argmax(axis=1) - _BAND
    strength = sections.max(axis=1)
    # A much fainter section has lost the line, and a much darker one has found a stroke.
    trusted = (strength > np.median(strength) / 3) & (strength < 2 * np.median(strength))
    parabola = np.zeros(3)
    for _ in range(2):
        if trusted.sum() > len(parabola):
            parabola = np.polyfit(at[trusted], offsets[trusted], 2)
            trusted &= abs(np.polyval(parabola, at) - offsets) < _WOBBLE // 2
    return np.polyval(parabola, np.arange(len(band))).clip(-_BAND, _BAND)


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


def find_edges(contrast: np.ndarray, least: float) -> list[Edge]:
    """Return the best line along each side that has one at least so strong."""
    lines = _edges_along(contrast, least, range(4))
    # A line may end at another, in a corner, rather than run on to the side of the picture.
    inset = [line for line in lines if line.first.max() > 0]
    beside = {(line.turns + turn) % 4 for line in inset for turn in (1, 3)}
    if missing := beside - {line.turns for line in lines}:
        bridged = np.where(outside_of(inset, contrast.shape, 0), contrast.max(), contrast)
        lines += _edges_along(bridged, least, sorted(missing))
    return lines


def _edges_along(contrast: np.ndarray, least: float, sides: Iterable[int]) -> list[Edge]:
    found = (_edge_along_top(np.rot90(contrast, turns), least, turns) for turns in sides)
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
        target[index] = np.minimum(target[index], np.maximum(band - _EDGE_OVERDO * line, crossing))
    return result


def _edge_along_top(contrast: np.ndarray, least: float, turns: int) -> Edge | None:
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
    reach = int(_THICKEST_EDGE * max(contrast.shape)) + slack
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
