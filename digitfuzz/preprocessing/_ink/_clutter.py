"""Decide what in a picture is no part of its digit: rules, a box, a binding, a desk."""

import numpy as np
from scipy import ndimage

from ._lines import (
    PARALLEL,
    ZONE,
    Edge,
    Rule,
    find_edges,
    find_rules,
    is_ruled,
    outside_of,
    remove_edges,
    remove_rules,
)
from ._paper import Contrast, centrality
from ._pieces import Box, Pieces, stroke_width
from ._result import BOX_EDGES, CLUTTER, RULES, UNDERLINE
from ._scan import FAINT_LINE, Tones, tone_of

_RULE_SHOWS = 3  # times the noise
# In a close crop the digit's own strokes cross most of the picture, but few of them do.
_RULED, _RULED_SHARE = 4, 0.75  # so many parallel lines, so well marked, make ruled paper
_FAMILY, _FAMILY_SHARE = 3, 0.9  # fewer must be better marked...
_ALONE_SHARE = 0.97  # ...and a single one must run from side to side
_CROSSING_SHARE = 0.85  # unless it is a margin, on ruled paper
_SAME_PEN = 1 / 3  # of a line's strength: a fainter mark is not of the same digit
_OTHER_PEN = 0.6  # of a digit's contrast: a fainter line is not one of its strokes
_SCRAP, _MINOR = 0.12, 0.2  # of the picture, or of the largest piece's area: no digit
_AT, _REACHES = 0.04, 0.1  # of the picture: the most paper left at the line, and at the far side
_OVERHANG = 0.15  # of a line's length, beyond the digit at each end
_FRINGE = 2  # pixels beside an edge, where what is left of it may lie
_MOST_LINED = 0.35  # of a cell's pixels that its box and digit may cover
_NARROWEST_BOX, _SHORTEST_UNDERLINE = 0.6, 1.6  # width over height, with the digit
_THIN = 0.1  # of a box's size: the most that its lines are wide

_DEEPEST = 1 / 4  # of the picture, from a side
_SECTIONS, _BUSY = 8, 7  # a strip is cluttered if so many of its sections are marked
_TILT = 1 / 25  # of the picture: how far a page's edge may stray from a row
_DUST = 6  # pixels
_MOSTLY, _NEARLY_ALL = 0.5, 0.8  # of a piece; and of one that reaches towards the middle
_MIDDLE = 0.35  # of the picture, from every side
_FILLS = 0.75  # of the picture each way, spanned by a tightly cropped digit
_THINNEST = 0.03  # of the picture: the mean width of such a digit's strokes


def has_box_edges(grey: np.ndarray, tones: Tones) -> bool:
    """Whether the rarer of a picture's two tones draws a box, or part of one."""
    light = np.mean(grey > tones.threshold)
    if min(light, 1 - light) > _MOST_LINED:
        return False
    return bool(_box_edges(tone_of(grey, tones, bool(light < 0.5)), FAINT_LINE))


def without_lines(contrast: Contrast) -> Contrast:
    """Take out rules, a box's edges, and clutter along the sides."""
    values = contrast.values
    down, across = (find_rules(side > _RULE_SHOWS * contrast.noise) for side in (values, values.T))
    edges = []
    if any(_count(family, _RULED_SHARE) >= _RULED for family in (down, across)):
        down, across = _on_ruled_paper(down), _on_ruled_paper(across)
    else:
        edges = _box_edges(values, contrast.shows)
        if not edges and _fills_picture(values > max(contrast.shows, _SAME_PEN * values.max())):
            return contrast
        values = remove_edges(values, edges)
        in_box = any(edge.is_level for edge in edges)  # where a stem may run from top to bottom
        down, across = _on_plain_paper(down, not in_box), _on_plain_paper(across, True)
    cleared = remove_rules(values, down, across)
    if len(down) == 1 and not across and cleared.max() < _SAME_PEN * values.max():
        cleared, down = values.copy(), []  # a lone stroke from top to bottom is a 1
    clutter = _along_sides(cleared > contrast.stands_out, outside_of(edges, values.shape, _FRINGE))
    dropped = float(np.sum(cleared * centrality(cleared.shape), where=clutter))
    cleared[clutter] = 0
    found = {BOX_EDGES: edges, RULES: down or across, CLUTTER: not edges and clutter.any()}
    removed = [name for name in found if found[name]]
    return contrast.less(cleared, *removed)._replace(clutter=dropped)


def without_frame(contrast: Contrast, box: Box, level: float) -> Contrast | None:
    """Take out a box or an underline that lies well inside the picture, if there is one.

    `box` is round the strokes that were found, and `level` is their contrast.
    """
    if box.width < _NARROWEST_BOX * box.height:
        return None
    part, least = contrast.values[box.slices], max(_SAME_PEN * level, contrast.shows)
    lines = _frame(part, least)
    if not lines:
        return None
    part = remove_edges(part, lines)
    pieces = Pieces(part > contrast.shows)
    is_scrap = 2 * pieces.total(outside_of(lines, part.shape, _FRINGE)) > pieces.areas
    values = contrast.values.copy()
    values[box.slices] = part * ~is_scrap[pieces.labels]
    return contrast.less(values, BOX_EDGES if len(lines) > 1 else UNDERLINE)


def _count(lines: list[Rule], share: float) -> int:
    return sum(line.share > share for line in lines)


def _on_ruled_paper(lines: list[Rule]) -> list[Rule]:
    return [line for line in lines if len(lines) >= _FAMILY or line.share > _CROSSING_SHARE]


def _on_plain_paper(lines: list[Rule], may_be_alone: bool) -> list[Rule]:
    if _count(lines, _FAMILY_SHARE) >= _FAMILY:
        return [line for line in lines if line.share > _FAMILY_SHARE]
    whole = [line for line in lines if may_be_alone and line.share > _ALONE_SHARE]
    return [line for line in whole if abs(line.slope) < PARALLEL and ZONE < line.place < 1 - ZONE]


def _box_edges(values: np.ndarray, least: float) -> list[Edge]:
    """Return the lines along the sides, unless they are strokes of a tightly cropped digit."""
    lines = find_edges(values, least)
    if not lines:
        return []
    rest = _between(values, lines, least)
    if rest.any() and _stands_apart(values, lines, rest):
        return lines
    ruled = sum(is_ruled(values, line) for line in lines)
    if not rest.any():
        return lines if ruled >= min(len(lines), 2) else []
    needed = 2 if len(lines) == 2 else 1  # a 7 has two such strokes, but hardly a digit has three
    return lines if ruled >= needed and not all(_is_stroke(line, rest) for line in lines) else []


def _frame(values: np.ndarray, least: float) -> list[Edge]:
    """Return the lines along the sides of some strokes that are surely no part of a digit."""
    widest = _THIN * max(values.shape) + _FRINGE
    lines = [line for line in find_edges(values, least) if line.is_whole and line.width < widest]
    if not lines:
        return []
    rest = _between(values, lines, least)
    if not rest.any():
        return lines if len(lines) == 4 else []
    clear = [line for line in lines if _overhangs(line, rest)]
    if clear and len(lines) >= 3:
        return lines
    is_long = values.shape[1] > _SHORTEST_UNDERLINE * values.shape[0]
    return [line for line in clear if line.is_bottom and is_long]


def _between(values: np.ndarray, lines: list[Edge], least: float) -> np.ndarray:
    """Mask the sizeable marks between some lines that could be from the same pen."""
    strong = values > max(least, _SAME_PEN * max(line.strength for line in lines))
    pieces = Pieces(strong & ~outside_of(lines, values.shape, 1))
    areas, (top, bottom, left, right) = pieces.areas, pieces.bounds.T
    sizeable = np.maximum(bottom - top, right - left) > _SCRAP * max(values.shape)
    return (sizeable & (areas > _MINOR * areas.max()))[pieces.labels]


def _overhangs(line: Edge, rest: np.ndarray) -> bool:
    """Whether a line runs well beyond the other marks at both ends."""
    box, length = Box.of(np.rot90(rest, line.turns)), len(line.first)
    return line.is_whole and min(box.left, length - box.right) > _OVERHANG * length


def _gap(line: Edge, rest: np.ndarray) -> float:
    """Return the paper between a line and the other marks, as a share of the picture."""
    turned = np.rot90(rest, line.turns)
    gaps = turned.argmax(axis=0) - line.first - line.width - 1
    return gaps[turned.any(axis=0)].min() / len(turned)


def _stands_apart(values: np.ndarray, lines: list[Edge], rest: np.ndarray) -> bool:
    """Whether the other marks are plainly not of one digit with the lines."""
    if max(line.strength for line in lines) < _OTHER_PEN * np.median(values[rest]):
        return True
    if len(lines) > 1 and all(_gap(line, rest) > _AT for line in lines):
        return True
    box, (height, width) = Box.of(rest), rest.shape
    margins = box.top / height, box.left / width, 1 - box.bottom / height, 1 - box.right / width
    if min(margins) < _AT:
        return False
    if len(lines) == 1 and _overhangs(lines[0], rest):
        turned = np.rot90(rest, lines[0].turns)
        return Box.of(turned).bottom < (1 - _REACHES) * len(turned)
    return all(_gap(line, rest) > 0 for line in lines)


def _is_stroke(line: Edge, rest: np.ndarray) -> bool:
    """Whether a line is like a 7's bar, from whose end the rest starts."""
    return _gap(line, rest) <= _AT and not (line.is_level and _overhangs(line, rest))


def _fills_picture(marks: np.ndarray) -> bool:
    """Whether one bold piece holds most of the marks and spans the picture, as in a tight crop."""
    pieces = Pieces(marks)
    main, (height, width) = pieces.areas.argmax(), marks.shape
    box, area = pieces.box(main), pieces.areas[main]
    if box.height < _FILLS * height or box.width < _FILLS * width or area < _FILLS * marks.sum():
        return False
    return stroke_width(pieces.labels == main) > _THINNEST * box.size


def _along_sides(marks: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Mask the pieces that lie mostly `outside`, or in a strip that is marked from end to end.

    They go piece by piece, since the digit may reach into such a strip.
    """
    pieces = Pieces(marks)
    strips = outside | _busy_strips((pieces.areas > _DUST)[pieces.labels])
    (height, width), (top, bottom, left, right) = marks.shape, pieces.bounds.T
    insets = bottom / height, 1 - top / height, right / width, 1 - left / width
    is_central = np.min(insets, axis=0) > _MIDDLE
    is_clutter = pieces.total(strips) > np.where(is_central, _NEARLY_ALL, _MOSTLY) * pieces.areas
    is_clutter |= pieces.on_rim()
    return is_clutter[pieces.labels]


def _busy_strips(marks: np.ndarray) -> np.ndarray:
    strips = np.zeros_like(marks)
    for turns in range(4):
        side = np.rot90(marks, turns)
        starts = np.arange(_SECTIONS) * side.shape[1] // _SECTIONS
        sections = np.logical_or.reduceat(side[: int(_DEEPEST * len(side))], starts, axis=1)
        near = ndimage.maximum_filter1d(sections, max(3, int(_TILT * len(side))), axis=0)
        if len(busy := np.flatnonzero(near.sum(axis=1) >= _BUSY)):
            np.rot90(strips, turns)[: busy[-1] + 1] = True
    return strips
