"""What the search for ink reports: the ink, what was removed, and what is amiss."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ._pieces import Box

BLANK = "blank"
SEVERAL = "several digits"
CLIPPED = "clipped"
NUMBER = "perhaps a number"
CROWDED = "other marks"

# Each cause, with the words for it in a reason. If several apply, the first is given.
CAUSES = {
    BLANK: "no ink was found",
    SEVERAL: "the picture seems to hold several digits",
    NUMBER: "the picture is shaped for a number, and may hold more than one digit",
    CLIPPED: "the ink runs off the edge of the picture",
    CROWDED: "other marks make it hard to tell which ink is the digit's",
    "line left in": "a line seems to be left in the ink",  # only stored runs have it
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
_LONG, _LONGEST = 1.6, 2  # width over height of ink that may be, and that is, more than a digit
_FILLS = 0.9  # of a tight crop's height
_MARKED, _CORE = 0.3, 0.6  # of full ink; strokes that only touch are apart at the second
_AS_TALL = 0.65  # of the tallest piece's height, shared by its neighbour
_OVERLAP = 0.15  # of the height: how far slanted neighbours reach over each other
_WIDE, _APART = 1.15, 0.3  # of the height: halves of one broken digit are narrower, and closer
_BESIDE = 0.5  # of the tallest piece's height, shared by a piece that may be no part of the digit
_STROKES = 3  # side by side in a busy row
_BUSY, _BUSY_FIELD = 0.35, 0.05  # shares of busy rows that 0.3% and 20% of MNIST's digits exceed
FIELD = 1.8  # width over height, past a camera's 16:9, of a picture that is shaped for a number
_LEFT_OUT = 0.25  # of the marks; with more, the wrong ones may have been kept
_MOST_PIECES = 3  # that a digit breaks into, but for one in a thousand
_OFF_CENTRE = 0.2  # of a tight crop: the most by which its two margins differ
_CUT = 0.4  # of the digit's size: how far apart the ink on the border lies, if it was cut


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


def cause_of(
    tone: np.ndarray, boxes: list[Box], doubt: float, in_company: bool, has_rival: bool = False
) -> str:
    """Return what is amiss with the ink of a whole picture, given the box round each piece."""
    (height, width), box = tone.shape, Box.around(boxes)
    tallest, *others = sorted(boxes, key=lambda piece: -piece.height)
    beside = [one for one in others if _shared_height(one, tallest) >= _BESIDE * tallest.height]
    busy, is_field = _busy_rows(tone) / box.height, width > FIELD * height
    is_crowded = bool(beside) or busy > _BUSY
    has_rival = has_rival or any(_stand_apart(tallest, other) for other in beside)
    if has_rival or (is_crowded and is_field):
        return SEVERAL
    is_long = box.width > _LONG * box.height
    is_clipped = _is_clipped(tone, box, len(boxes))
    is_mixed = doubt > _LEFT_OUT or len(boxes) > _MOST_PIECES or in_company
    is_mixed |= box.width > _LONGEST * box.height
    if (is_field and (is_clipped or is_mixed)) or ((is_field or is_long) and busy > _BUSY_FIELD):
        return NUMBER
    if is_clipped:
        return CLIPPED
    return CROWDED if is_crowded or is_mixed else ""


def have_no_cause(tones: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return where `cause_of` surely finds nothing, for a stack of single pieces off the border."""
    top, bottom, left, right = bounds.T
    is_busy = _busy_rows(tones) > _BUSY * (bottom - top)
    is_field = tones.shape[2] > FIELD * tones.shape[1]
    return ~(is_busy | is_field | (right - left > _LONG * (bottom - top)))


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


def _shared_height(first: Box, second: Box) -> int:
    return min(first.bottom, second.bottom) - max(first.top, second.top)


def _stand_apart(tallest: Box, other: Box) -> bool:
    """Whether two pieces of ink are placed like neighbouring digits."""
    width = Box.around([other, tallest]).width
    gap = (width - other.width - tallest.width) / tallest.height
    is_apart = gap > _APART or (gap > -_OVERLAP and width > _WIDE * tallest.height)
    return is_apart and _shared_height(other, tallest) >= _AS_TALL * tallest.height


def _busy_rows(tone: np.ndarray) -> np.ndarray:
    """Count the rows that cross more strokes than a digit has side by side, in each picture."""
    core = tone > _CORE
    strokes = np.einsum("...x->...", (core[..., 1:] > core[..., :-1]).view(np.uint8)) + core[..., 0]
    return (strokes >= _STROKES).sum(axis=-1)


def _is_clipped(tone: np.ndarray, box: Box, pieces: int) -> bool:
    """Whether the border cuts through the ink in `box`, and not only ends where the ink does."""
    if not box.touches_border(tone.shape) or _is_tight(box, *tone.shape):
        return False
    cut = tone > _MARKED
    cut[1:-1, 1:-1] = False
    return bool(cut.any()) and (pieces > 1 or Box.of(cut).size > _CUT * box.size)


def _is_tight(box: Box, height: int, width: int) -> bool:
    """Whether ink fills a picture's height, or a square's width, and is centred the other way."""
    if box.height >= _FILLS * height:
        return abs(box.left + box.right - width) <= _OFF_CENTRE * width
    is_centred = abs(box.top + box.bottom - height) <= _OFF_CENTRE * height
    return is_centred and box.width == width == height
