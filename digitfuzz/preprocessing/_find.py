"""The one way in which the ink of any picture is found."""

import numpy as np

from ._found import BLANK_INK, NO_INK, Ink
from ._pieces import Box
from ._scan import scan_ink
from ._tones import Tones

_SCAN_SIDE = 64  # up to this, a picture with even paper holds the digit and little else
_ICON_SIDE = 24  # below this, there is too little paper to judge or to flatten


def find_ink(image: np.ndarray) -> Ink:
    """Return the ink of the digit in a grey picture of any size, range and polarity."""
    if not image.size:
        return NO_INK
    if max(image.shape) <= _SCAN_SIDE:
        grey = image.astype(np.float32, order="C")
        tones = Tones.of(grey)
        if tones.is_even or min(grey.shape) < _ICON_SIDE:
            return scan_ink(grey, tones)
    from ._photo import photo_ink, polarity

    mask = photo_ink(image)
    if not mask.any():
        return BLANK_INK
    box = Box(0, image.shape[0], 0, image.shape[1])
    return Ink(mask.astype(np.float32), box, lambda: mask, polarity(image) == "light on dark")
