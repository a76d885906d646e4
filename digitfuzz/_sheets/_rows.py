"""Rows of separate digits on plain, lined or squared paper."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ._bands import cover_of, line_map, peaks
from ._cells import Cell, box
from ._erase import erase_lines
from ._marks import Marks, find_marks
from ._page import Page
from ._ruling import Ruling

_LINE_COVER = 0.4  # of the page's breadth; the strokes of a row of 7s reach a quarter
_SHORTEST_LINE = 0.12  # of the page's longer side, so that a 1 on a narrow strip is no line
_EDGE = 0.1  # the change in the paper's tone over four pixels; shadows are softer
_DIMMEST_PAPER = 0.45  # of the tone of the largest stretch of paper
_STEEPEST = 20  # degrees
_ASTRAY = 0.8  # digit sizes above or below where its row was heading
_MEMORY = 4  # the last digits, which say where a row is heading
_MARGIN = 0.25  # digit sizes of paper around a digit, where its neighbours leave room


def find_rows(page: Page, across: Ruling, down: Ruling) -> list[list[Cell]] | None:
    """Return a box around each digit, if the page has any."""
    darkness = page.darkness
    ink = erase_lines(page.ink(), darkness, across, _long_lines(across))
    ink = erase_lines(ink.T, darkness.T, down, _long_lines(down)).T
    marks = find_marks(ink, _paper(page))
    if marks is None:
        return None
    places = _levelled(marks)
    rows = _without_strays(_chain(places, marks.size), places, marks)
    boxes = _with_margins(marks) * page.scale
    return [[Cell(box(*boxes[mark])) for mark in row] for row in rows] or None


def _long_lines(ruling: Ruling) -> np.ndarray:
    breadth = ruling.shape[1]
    cover = cover_of(line_map(ruling, ruling.point_levels, ruling.points.x, breadth))
    return peaks(cover, max(_LINE_COVER, _SHORTEST_LINE * max(ruling.shape) / breadth))


def _paper(page: Page) -> np.ndarray:
    """Return where the sheet is: broad, light stretches without sharp edges."""
    even = ndimage.morphological_gradient(page.paper, 5) < _EDGE * page.paper
    stretches, _ = ndimage.label(even)
    areas = np.bincount(stretches[even], minlength=2)
    tones = np.bincount(stretches[even], page.paper[even], minlength=2) / areas.clip(1)
    main = (areas * tones**2).argmax()
    kept = (areas > areas[main] / 10) & (tones > _DIMMEST_PAPER * tones[main])
    return kept[stretches]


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
    return _top_down(rows, places)


def _top_down(rows: list[list[int]], places: np.ndarray) -> list[list[int]]:
    return sorted(rows, key=lambda row: np.median(places[row, 1]))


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
