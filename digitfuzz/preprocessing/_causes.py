"""What can be amiss with a picture."""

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

_AS_TALL = 0.65  # of the tallest piece's height, shared by its neighbour
_OVERLAP = 0.15  # of the height: how far slanted neighbours reach over each other
_WIDE, _APART = 1.15, 0.3  # of the height: halves of one broken digit are narrower, and closer
_ROOM = 0.2  # of the picture: so much paper on one side shows that the crop is not a tight one
_CUT = 0.4  # of the digit's size: the length of the edge from its first ink to its last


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
            gap, width = gap / tallest.height, width / tallest.height
            if gap > _APART or (gap > -_OVERLAP and width > _WIDE):
                return True
    return False


def is_clipped(tone: np.ndarray, box: Box) -> bool:
    """Whether an edge cuts through the ink in `box`, although there is room on the other side."""
    height, width = tone.shape
    if box.top and box.left and box.bottom < height and box.right < width:
        return False
    for edge, room in (
        (tone[0], 1 - box.bottom / height),
        (tone[-1], box.top / height),
        (tone[:, 0], 1 - box.right / width),
        (tone[:, -1], box.left / width),
    ):
        if room > _ROOM:
            cut = np.flatnonzero(edge > 0.5)
            if len(cut) and cut[-1] - cut[0] > _CUT * box.size:
                return True
    return False
