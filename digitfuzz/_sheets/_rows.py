"""Rows of separate digits on plain, lined or squared paper."""

from itertools import pairwise

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ._cells import Cell, box
from ._evidence import cover_of, line_map, peaks
from ._lines import Lines, writing
from ._marks import Marks, find_marks
from ._page import Page
from ._ruling import Ruling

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
_MARGIN = 0.25  # digit sizes of paper around a digit, where its neighbours leave room


def find_rows(page: Page, across: Ruling, down: Ruling) -> list[list[Cell]] | None:
    """Return a box around each digit, if the page has any."""
    ink = writing(page, _long_lines(page, across), _long_lines(page.transposed, down))
    marks = find_marks(ink, page, _paper(page))
    if marks is None:
        return None
    places = _levelled(marks)
    rows = _mend(_without_strays(_chain(places, marks.size), places, marks), places, marks.size)
    boxes = _with_margins(marks) * page.scale
    return [[Cell(box(*boxes[mark])) for mark in row] for row in rows] or None


def _long_lines(page: Page, ruling: Ruling) -> Lines:
    breadth = ruling.shape[1]
    cover = cover_of(line_map(ruling, ruling.points.x, breadth))
    least = max(_LINE_COVER, max(_SHORTEST_LINE * max(ruling.shape), _LONGEST_STROKE) / breadth)
    return Lines.measure(page, ruling, peaks(cover, least))


def _paper(page: Page) -> np.ndarray:
    """Return where the sheet is: broad, light stretches without sharp edges."""
    even = ndimage.morphological_gradient(page.paper, 5) < _EDGE * page.paper
    stretches, _ = ndimage.label(even)
    areas = np.bincount(stretches[even], minlength=2)
    tones = np.bincount(stretches[even], page.paper[even], minlength=2) / areas.clip(1)
    main = (areas * tones**2).argmax()
    kept = (areas > areas[main] / 10) & (tones > _DIMMEST_PAPER * tones[main])
    return ndimage.grey_closing(kept[stretches], _SEAM)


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
    for row in rows:
        if small[row].all() and len(row) < usual / 3:
            continue
        large = places[row, 0][~small[row]]
        room = [abs(large - places[mark, 0]).min(initial=np.inf) > 0.6 * pitch for mark in row]
        kept.append(
            [mark for mark, alone in zip(row, room, strict=True) if alone or not small[mark]]
        )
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
