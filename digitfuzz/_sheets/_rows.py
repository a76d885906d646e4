"""Rows of separate digits on plain, lined or squared paper.

Strokes are joined into marks, each of which is one digit, and the marks are chained into rows.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ._cells import Cell, box
from ._page import SearchImage
from ._ruling import Lines, Ruling, cover_of, line_map, peaks, writing

_SMALLEST_DIGIT = 8  # pixels
_FIRM = 0.13  # darkness beyond the noise; pencil reaches it somewhere in a digit, creases do not
_SLIVER = 0.3  # digit sizes; so thin a mark at the edge of the picture is the edge of the sheet
_LARGEST = 3.0  # digit sizes; a longer stroke is a frame, an underline or something on the desk
_SPECK = 0.12  # digit sizes; a dot for zero is larger
_PIECE = 0.55  # digit sizes; a smaller mark may be part of a digit
_BROADEST = 1.45  # digit sizes that strokes may span together
_SIDE_BY_SIDE = 1.05  # or two tall strokes, which beyond it are two digits
# The widest gap within a digit, as a share of the usual gap between digits:
_GAP_TO_PIECE = 0.6
_GAP_BETWEEN_LARGE = 0.3

_LINE_COVER = 0.4  # of the page's breadth; the strokes of a row of 7s reach a quarter
_SHORTEST_LINE = 0.12  # of the page's longer side, so that a 1 on a narrow strip is no line
_LONGEST_STROKE = 120  # pixels, on a picture that is hardly larger than its digits
_EDGE = 0.1  # the change in the paper's tone over four pixels; shadows are softer
_DIMMEST_PAPER = 0.45  # of the tone of the largest stretch of paper
_SEAM = 21  # pixels; the edge of a hard shadow or a fold parts two stretches by less
_STEEPEST = 20  # degrees
_ASTRAY = 0.8  # digit sizes above or below where its row was heading
_JUMP = 0.6  # of the distance between rows
_MEMORY = 4  # the last digits, which say where a row is heading
_CORNER = 0.12  # of the paper's shorter side: an inch, within which forms have their corner marks
_APART = 1.7  # times the usual step from digit to digit: more than a diagonal, less than two steps
_OFF_LINE = 0.35  # digit sizes from the middle of its neighbour: a point lies lower than a zero
_DOT = 0.45  # of the usual size in its row
_MARGIN = 0.25  # digit sizes of paper around a digit, where its neighbours leave room

_Gap = tuple[float, int, int]  # the least distance between two neighbouring strokes, and which


@dataclass(frozen=True)
class Marks:
    """The boxes of what is written."""

    boxes: np.ndarray  # (n, 4): left, top, right, bottom
    size: float  # the longer side of the usual digit

    @property
    def centres(self) -> np.ndarray:
        """Their (x, y)."""
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @property
    def small(self) -> np.ndarray:
        """Which are too small to be sure that they are digits."""
        return _sides(self.boxes) < _PIECE * self.size


def _find_marks(ink: np.ndarray, page: SearchImage, paper: np.ndarray) -> Marks | None:
    """Return the digits among the ink that lies wholly on the paper."""
    strokes, count = ndimage.label(ink, np.ones((3, 3)))
    boxes = np.array([(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(strokes)])
    amounts = np.bincount(strokes[ink], minlength=count + 1)[1:]
    kept = (np.bincount(strokes[~paper], minlength=count + 1)[1:] == 0) & (amounts > 2)
    dark = ink & (page.darkness > page.noise + _FIRM)
    firm = np.bincount(strokes[dark], minlength=count + 1)[1:] > 2
    if not (kept & firm).any():
        return None
    size = _usual(_sides(boxes[kept & firm]), amounts[kept & firm])
    kept &= _sides(boxes) <= _LARGEST * size
    if size < _SMALLEST_DIGIT:
        return None
    gaps = _gaps(np.r_[0, kept.cumsum() * kept][strokes])
    boxes, amounts, firm = boxes[kept], amounts[kept], firm[kept]
    for _ in range(2):  # digits that were in pieces are taller than their pieces were
        joined, digit = _join(boxes, gaps, size)
        heights = (joined[:, 3] - joined[:, 1])[digit]
        size = max(size, _usual(heights[firm], amounts[firm]))
    marks = joined[(np.bincount(digit, firm) > 0) & (_sides(joined) >= _SPECK * size)]
    at_edge = (marks[:, :2] == 0).any(axis=1) | (marks[:, 2:] == ink.shape[::-1]).any(axis=1)
    sliver = (marks[:, 2:] - marks[:, :2]).min(axis=1) < _SLIVER * size
    marks = marks[~(at_edge & sliver)]
    return Marks(marks, size) if len(marks) else None


def _sides(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).max(axis=-1)


def _usual(sizes: np.ndarray, amounts: np.ndarray) -> float:
    """Weigh by ink so that dust does not count, but not so much that one frame does."""
    weights = np.minimum(amounts, np.sort(amounts)[-1 - min(4, len(amounts) // 4)])
    return float(np.quantile(sizes, 0.5, weights=weights, method="inverted_cdf"))


def _gaps(strokes: np.ndarray) -> list[_Gap]:
    """Measure between strokes whose surroundings meet, and return the narrowest gap first."""
    y, x = ndimage.distance_transform_edt(strokes == 0, return_distances=False, return_indices=True)
    nearest = strokes[y, x] - 1
    found = []
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        meet = nearest[here] != nearest[there]
        width = np.hypot(y[here][meet] - y[there][meet], x[here][meet] - x[there][meet])
        found.append([width, *np.sort([nearest[here][meet], nearest[there][meet]], axis=0)])
    widths, firsts, seconds = (np.concatenate(parts) for parts in zip(*found, strict=True))
    order = np.argsort(widths)
    _, narrowest = np.unique((firsts * (nearest.max() + 1) + seconds)[order], return_index=True)
    return [(widths[i], firsts[i], seconds[i]) for i in order[np.sort(narrowest)]]


def _usual_gap(boxes: np.ndarray, gaps: list[_Gap], size: float) -> float:
    """Return the distance from a digit to the nearest stroke that cannot be part of it."""
    nearest: dict[int, float] = {}
    large = _sides(boxes) >= _PIECE * size
    for width, *pair in gaps:
        if large[pair].all() and _sides(_union(*boxes[pair])) > _SIDE_BY_SIDE * size:
            for stroke in pair:
                nearest.setdefault(stroke, width)
    return min(float(np.median(list(nearest.values()))), size) if nearest else size


def _join(boxes: np.ndarray, gaps: list[_Gap], size: float) -> tuple[np.ndarray, np.ndarray]:
    """Join strokes into digits, nearest first. Return their boxes, and each stroke's digit."""
    usual = _usual_gap(boxes, gaps, size)
    boxes, digit = boxes.copy(), np.arange(len(boxes))
    for width, *pair in gaps:
        if width > _GAP_TO_PIECE * usual + 1:
            break
        first, second = digit[pair]
        if first != second and _belong(boxes[first], boxes[second], width / usual, size):
            boxes[first] = _union(boxes[first], boxes[second])
            digit[digit == second] = first
    firsts, digit = np.unique(digit, return_inverse=True)
    return boxes[firsts], digit


def _belong(first: np.ndarray, second: np.ndarray, gap: float, size: float) -> bool:
    whole = _union(first, second)
    if _sides(whole) > max(_BROADEST * size, 1.1 * _sides(first), 1.1 * _sides(second)):
        return False
    heights = first[3] - first[1], second[3] - second[1]
    overlap = min(first[2], second[2]) - max(first[0], second[0])
    stacked = overlap > min(first[2] - first[0], second[2] - second[0]) / 2
    close = gap <= _GAP_BETWEEN_LARGE and whole[2] - whole[0] <= _SIDE_BY_SIDE * size
    return min(heights) < _PIECE * size or stacked or close


def _union(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.concatenate([np.minimum(first, second)[:2], np.maximum(first, second)[2:]])


def find_rows(page: SearchImage, across: Ruling, down: Ruling) -> list[list[Cell]] | None:
    """Return a box around each digit, if the page has any."""
    ink = writing(page, _long_lines(page, across), _long_lines(page.transposed, down))
    paper = _paper(page)
    marks = _find_marks(ink, page, paper)
    if marks is None:
        return None
    marks = _without_marginalia(marks, paper)
    places = _levelled(marks)
    rows = _mend(_without_strays(_chain(places, marks.size), places, marks), places, marks.size)
    boxes = _with_margins(marks) * page.scale
    cells = []
    for row in rows:
        sides = _sides(marks.boxes[row])
        dots = (sides < _DOT * np.median(sides)).tolist()
        cells.append(
            [Cell(box(*boxes[mark]), dot=dot) for mark, dot in zip(row, dots, strict=True)]
        )
    return cells or None


def _long_lines(page: SearchImage, ruling: Ruling) -> Lines:
    breadth = ruling.shape[1]
    cover = cover_of(line_map(ruling, ruling.points.x, breadth))
    least = max(_LINE_COVER, max(_SHORTEST_LINE * max(ruling.shape), _LONGEST_STROKE) / breadth)
    return Lines.measure(page, ruling, peaks(cover, least))


def _paper(page: SearchImage) -> np.ndarray:
    """Return where the sheet is: broad, light stretches without sharp edges."""
    even = ndimage.morphological_gradient(page.paper, 5) < _EDGE * page.paper
    stretches, _ = ndimage.label(even)
    areas = np.bincount(stretches[even], minlength=2)
    tones = np.bincount(stretches[even], page.paper[even], minlength=2) / areas.clip(1)
    main = (areas * tones**2).argmax()
    kept = (areas > areas[main] / 10) & (tones > _DIMMEST_PAPER * tones[main])
    return ndimage.grey_closing(kept[stretches], _SEAM)


def _without_marginalia(marks: Marks, paper: np.ndarray) -> Marks:
    """Drop marks along the paper's edge or in its corners, if they lie apart from the writing."""
    ((ys, xs),) = ndimage.find_objects(paper.astype(np.uint8))
    start, stop = np.array([xs.start, ys.start]), np.array([xs.stop, ys.stop])
    depth = np.minimum(marks.boxes[:, 2:] - start, stop - marks.boxes[:, :2])  # from each edge
    on_edge = (depth < _PIECE * marks.size).any(axis=1)
    inset = np.minimum(marks.centres - start, stop - marks.centres)
    in_corner = (inset < _CORNER * (stop - start).min()).all(axis=1)
    plain = ~on_edge & ~marks.small
    if plain.sum() < 2:
        return marks
    nearest = KDTree(marks.centres[plain]).query(marks.centres, 2)[0]
    apart = np.where(plain, nearest[:, 1], nearest[:, 0])  # a plain mark finds itself first
    stray = (on_edge | in_corner) & (apart > _APART * np.median(apart[plain]))
    return replace(marks, boxes=marks.boxes[~stray])


def _levelled(marks: Marks) -> np.ndarray:
    """Turn the centres of the marks so that the rows are level on average."""
    centres = marks.centres @ (1, 1j)
    _, near = KDTree(marks.centres).query(marks.centres, range(1, min(9, len(centres)) + 1))
    turn = 0.0
    steps = (centres[near] - centres[:, None]).ravel()
    for window in (1.5 * _STEEPEST, 15, 10):  # degrees; close in on the way to the next digit
        angles = np.angle(steps[steps != 0] * np.exp(-1j * turn))
        ahead = angles[abs(angles) < np.radians(window)]
        turn += np.median(ahead) if len(ahead) else 0
    turned = centres * np.exp(-1j * turn)
    return np.column_stack([turned.real, turned.imag])


def _chain(places: np.ndarray, size: float) -> list[list[int]]:
    """Go from left to right, and add each mark to the row that is heading for it."""
    rows: list[list[int]] = []
    headings: list[float] = []
    for mark in np.argsort(places[:, 0]).tolist():
        misses = abs(np.array(headings) - places[mark, 1])
        if not rows or misses.min() > _ASTRAY * size:
            rows.append([mark])
            headings.append(places[mark, 1])
        else:
            row = int(misses.argmin())
            rows[row].append(mark)
            headings[row] = places[rows[row][-_MEMORY:], 1].mean()
    return sorted(rows, key=lambda row: np.median(places[row, 1]))


def _mend(rows: list[list[int]], places: np.ndarray, size: float) -> list[list[int]]:
    """Join the parts of a row in which a digit jumped: they are close, and take turns."""
    rows = list(rows)
    while len(rows) > 1:
        steps = np.array([_step(upper, lower, places, size) for upper, lower in pairwise(rows)])
        rises, stacked = steps.T
        limit = _JUMP * np.median(rises[stacked > 0]) if stacked.any() else 2 * _ASTRAY * size
        rises[stacked > 0] = np.inf
        if rises.min() > limit:
            break
        at = int(rises.argmin())
        rows[at : at + 2] = [sorted(rows[at] + rows[at + 1], key=lambda mark: places[mark, 0])]
    return rows


def _step(
    upper: list[int], lower: list[int], places: np.ndarray, size: float
) -> tuple[float, bool]:
    """Return how far apart two rows are where they meet, and whether one is above the other."""
    dx, dy = np.moveaxis(abs(places[upper, None] - places[lower]), -1, 0)
    return float(np.median(dy[dx <= dx.min() + size])), bool(dx.min() < size / 2)


def _without_strays(rows: list[list[int]], places: np.ndarray, marks: Marks) -> list[list[int]]:
    """Drop small marks, unless they take a digit's place in a row, as a dot for zero does."""
    small = marks.small
    steps = [step for row in rows for step in np.diff(places[row, 0][~small[row]])]
    pitch = np.median(steps) if steps else marks.size
    usual = max((np.count_nonzero(~small[row]) for row in rows), default=0)
    kept = []
    for row in map(np.array, rows):
        x, y = places[row].T
        if small[row].all():
            in_step = usual < 2 or np.diff(x).min(initial=np.inf) < _APART * pitch
            kept += [row.tolist()] * bool(in_step and len(row) >= usual / 3)
            continue
        large = np.flatnonzero(~small[row])
        beside = large[abs(x[:, None] - x[large]).argmin(axis=1)]
        in_line = abs(y - y[beside]) < _OFF_LINE * marks.size
        has_place = in_line & (abs(x - x[beside]) > 0.6 * pitch)
        run = np.cumsum(np.diff(x, prepend=x[0]) > _APART * pitch)
        in_step = (run >= run[large[0]]) & (run <= run[large[-1]]) | (np.bincount(run)[run] > 2)
        kept.append(row[~small[row] | (has_place & in_step)].tolist())
    return kept


def _with_margins(marks: Marks) -> np.ndarray:
    """Widen each box, but by no more than half the way to the next."""
    boxes = marks.boxes
    count = min(7, len(boxes))
    _, near = KDTree(marks.centres).query(marks.centres, range(1, count + 1))
    others = boxes[near[:, 1:]]
    apart = np.maximum(others[..., :2] - boxes[:, None, 2:], boxes[:, None, :2] - others[..., 2:])
    room = apart.max(axis=2).min(axis=1, initial=np.iinfo(int).max) / 2
    return boxes + np.outer(room.clip(1, _MARGIN * marks.size), (-1, -1, 1, 1))
