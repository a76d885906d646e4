"""What the search for ink reports: the ink, what was removed, and what is amiss."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ._pieces import Box

BLANK = "blank"
SEVERAL = "several digits"
CLIPPED = "clipped"
LINE = "line left in"

# Each cause, with the words for it in a reason. If several apply, the first is given.
CAUSES = {
    BLANK: "no ink was found",
    SEVERAL: "the picture seems to hold several digits",
    LINE: "a line seems to be left in the ink",
    CLIPPED: "the digit runs off the edge of the picture",
}

# The kinds of marks that are removed.
BOX_EDGES = "box edges"
RULES = "ruled lines"
CLUTTER = "clutter along an edge"
UNDERLINE = "an underline"
PRINT = "small print"
SPECKS = "specks"

_FLAT = 4  # width over height of an underline
_BELOW = 0.08  # of the digit's height: the paper between it and a short underline
_LINE_COVERS, _LINE_OVERHANGS, _LINE_LENGTH = 0.9, 0.12, 1.6  # of its length; of the digit's size
_SHORTEST_LINE, _LINE_TILT = 32, 1 / 30  # pixels; rise over length
_ROOMY = 0.9  # ink that is less tall than this, and as wide as its picture, may hold a line
_MARKED = 0.3  # of full ink
_AS_TALL = 0.65  # of the tallest piece's height, shared by its neighbour
_OVERLAP = 0.15  # of the height: how far slanted neighbours reach over each other
_WIDE, _APART = 1.15, 0.3  # of the height: halves of one broken digit are narrower, and closer
_ROOM = 0.2  # of the picture: so much paper on one side shows that the crop is not a tight one
_CUT = 0.4  # of the digit's size: the length of the edge from its first ink to its last


class Ink(NamedTuple):
    """The ink of one picture, and what was done to find it."""

    tone: np.ndarray
    """The part of the picture that holds the ink, at any scale: 0 for paper, 1 for full ink."""
    box: Box
    """Which part that is, in the picture's own pixels."""
    binary: Callable[[], np.ndarray]
    """Makes the same ink as a mask, for the recipes that want one."""
    is_light: bool
    """Whether the ink is lighter than its paper."""
    cause: str = ""
    """What is amiss: one of `CAUSES`, or nothing."""
    removed: tuple[str, ...] = ()
    """The kinds of marks that were taken for something else."""
    doubt: float = 0.0
    """The share of the marks that were left out for no better reason than where they lay."""

    def placed(self, factor: int, shape: tuple[int, ...]) -> "Ink":
        """Return ink that was found in a reduced picture with its box in the full one."""
        return self._replace(box=self.box.times(factor).grown(0, shape))


NO_INK = Ink(np.zeros((0, 0), np.float32), Box(0, 0, 0, 0), lambda: np.zeros((0, 0), bool), False)
BLANK_INK = NO_INK._replace(cause=BLANK)


def cause_of(tone: np.ndarray, boxes: list[Box], has_rival: bool = False) -> str:
    """Return what is amiss with the ink of a whole picture, given the box round each piece."""
    if has_rival or stand_side_by_side(boxes):
        return SEVERAL
    box = Box.around(boxes)
    is_long = box.width > _LINE_LENGTH * box.height
    if (is_long or box.width == tone.shape[1] > box.height / _ROOMY) and _has_line(
        tone[box.slices]
    ):
        return LINE
    return CLIPPED if is_clipped(tone, box) else ""


def underline_among(boxes: list[Box]) -> int | None:
    """Return which of a digit's pieces, if any, is a line drawn under the others."""
    lowest = max(range(len(boxes)), key=lambda k: boxes[k].bottom)
    line, others = boxes[lowest], boxes[:lowest] + boxes[lowest + 1 :]
    if not others or line.width < _FLAT * line.height:
        return None
    digit = Box.around(others)
    overhangs = line.left < digit.left and line.right > digit.right
    is_below = line.top > digit.bottom + (-line.height if overhangs else _BELOW * digit.height)
    is_digit = digit.height > 2 * line.height and line.width > digit.width / 2
    return lowest if is_below and is_digit else None


def _has_line(tone: np.ndarray) -> bool:
    """Whether a level line runs through the ink, and far beyond the rest of it on both sides."""
    length = tone.shape[1]
    if length < _SHORTEST_LINE:
        return False
    slack, marks = int(_LINE_TILT * length) + 1, tone > _MARKED
    counts = np.pad(marks, ((slack + 1, slack), (0, 0))).cumsum(axis=0)
    cover = (counts[2 * slack + 1 :] > counts[: -2 * slack - 1]).mean(axis=1)
    on_line = np.convolve(cover > _LINE_COVERS, np.ones(2 * slack + 1))[slack:-slack] > 0
    marks[on_line] = False
    if not on_line.any() or not marks.any():
        return False
    rest = Box.of(marks)
    overhang = min(rest.left, length - rest.right)
    return overhang > _LINE_OVERHANGS * length and rest.width < length / _LINE_LENGTH


def stand_side_by_side(boxes: list[Box]) -> bool:
    """Whether two pieces of ink are placed like neighbouring digits."""
    if len(boxes) < 2:
        return False
    tallest = max(boxes, key=lambda box: box.height)
    for other in boxes:
        shared = min(other.bottom, tallest.bottom) - max(other.top, tallest.top)
        gap = max(other.left, tallest.left) - min(other.right, tallest.right)
        width = Box.around([other, tallest]).width
        if other is not tallest and shared >= _AS_TALL * tallest.height:
            apart, wide = gap / tallest.height, width / tallest.height
            if apart > _APART or (apart > -_OVERLAP and wide > _WIDE):
                return True
    return False


def is_clipped(tone: np.ndarray, box: Box) -> bool:
    """Whether an edge cuts through the ink in `box`, although there is room on the other side."""
    height, width = tone.shape
    if not box.touches_border(tone.shape):
        return False
    for edge, room in (
        (tone[0], 1 - box.bottom / height),
        (tone[-1], box.top / height),
        (tone[:, 0], 1 - box.right / width),
        (tone[:, -1], box.left / width),
    ):
        if room > _ROOM:
            cut = np.flatnonzero(edge > _MARKED)
            if len(cut) and cut[-1] - cut[0] > _CUT * box.size:
                return True
    return False
