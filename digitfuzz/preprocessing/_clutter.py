"""Drop what lies along the sides of a picture: a binding, a desk, scraps of a box."""

import numpy as np
from scipy import ndimage

from ._pieces import Pieces, stroke_width

_DEEPEST = 1 / 4  # of the picture, from a side
_SECTIONS, _BUSY = 8, 7  # a strip is cluttered if so many of its sections are marked
_TILT = 1 / 25  # of the picture: how far a page's edge may stray from a row
_DUST = 6  # pixels
_MOSTLY, _NEARLY_ALL = 0.5, 0.8  # of a piece; and of one that reaches towards the middle
_MIDDLE = 0.35  # of the picture, from every side
_FILLS = 0.75  # of the picture each way, spanned by a tightly cropped digit
_THINNEST = 0.03  # of the picture: the mean width of such a digit's strokes


def fills_picture(marks: np.ndarray) -> bool:
    """Whether one bold piece holds most of the marks and spans the picture, as in a tight crop."""
    pieces = Pieces.of(marks)
    main, (height, width) = pieces.areas.argmax(), marks.shape
    box, area = pieces.box(main), pieces.areas[main]
    if box.height < _FILLS * height or box.width < _FILLS * width or area < _FILLS * marks.sum():
        return False
    return stroke_width(pieces.labels == main) > _THINNEST * box.size


def find_clutter(marks: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Mask the pieces that lie mostly `outside`, or in a strip that is marked from end to end.

    They go piece by piece, since the digit may reach into such a strip.
    """
    pieces = Pieces.of(marks)
    strips = outside | _busy_strips((pieces.areas > _DUST)[pieces.labels])
    (height, width), (areas, top, bottom, left, right) = marks.shape, pieces.table.T
    insets = bottom / height, 1 - top / height, right / width, 1 - left / width
    is_central = np.min(insets, axis=0) > _MIDDLE
    is_clutter = pieces.total(strips) > np.where(is_central, _NEARLY_ALL, _MOSTLY) * areas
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
