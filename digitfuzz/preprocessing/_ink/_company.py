"""Tell whether the digit that was found is only part of a number.

The search for ink drops a 1 at the side of a crop as a rule, and drops or keeps a point as a speck.
So this looks at the picture as it came, for marks of the digit's own pen on the digit's own line.
"""

import numpy as np

from ._pieces import Box, Pieces, stroke_width

# Chosen on the cells, the ten writers and MNIST, to spare box edges and the crumbs of a stroke.
_JOINED, _PEN = 0.3, 0.6  # of the way from paper to ink: where marks join, and what a pen reaches
_AS_TALL = 0.5  # of the taller one's height, which two digits share
_STROKE = 0.3  # of the pen's width: a thinner line is printed
_TIGHT = 0.95  # of a tight crop's height or width, which its number fills
_DOT, _SIGN = 0.1, 0.4  # a point or a minus: least area, in squares of the pen; most height
_NEAR = 0.6  # of the digit's height


def has_company(grey: np.ndarray, tone: np.ndarray, boxes: list[Box]) -> bool:
    """Whether a digit stands beside the ink's tallest piece, or a point or a minus before it."""
    digit, core, bare = max(boxes, key=lambda box: box.height), tone > _PEN, tone == 0
    near = digit.grown(digit.size // 2, grey.shape).slices
    if not core.any() or not bare[near].any():
        return False
    ink, paper = (np.sort(some)[len(some) // 2] for some in (grey[core], grey[near][bare[near]]))
    depth = (grey - paper) * np.sign(ink - paper)
    pieces = Pieces((depth > _JOINED * abs(ink - paper)) | ~bare)
    inked, pen = pieces.total(depth > _PEN * abs(ink - paper)), stroke_width(core)
    for label in np.flatnonzero(inked > _DOT * pen**2):
        mark = pieces.box(label)
        is_stroke = inked[label] > _STROKE * pen * mark.height
        if _is_sign(mark, digit) or (is_stroke and _is_neighbour(mark, digit, grey.shape)):
            return True
    return False


def _is_neighbour(mark: Box, digit: Box, shape: tuple[int, ...]) -> bool:
    shared = min(mark.bottom, digit.bottom) - max(mark.top, digit.top)
    is_beside = not digit.left <= (mark.left + mark.right) / 2 <= digit.right
    # A box's edge runs from side to side of the picture. So does a 1, if the crop is tight.
    filled = max(digit.height / shape[0], Box.around([mark, digit]).width / shape[1])
    is_written = mark.height < shape[0] or filled > _TIGHT
    is_tall = shared > _AS_TALL * max(mark.height, digit.height)
    return is_beside and is_written and is_tall


def _is_sign(mark: Box, digit: Box) -> bool:
    middle, height = (mark.top + mark.bottom) / 2, digit.height
    is_before = mark.left + mark.right < 2 * digit.left and mark.right > digit.left - _NEAR * height
    is_level = digit.top + height / 3 < middle < digit.bottom + height / 3
    return is_before and is_level and mark.height < _SIGN * height
