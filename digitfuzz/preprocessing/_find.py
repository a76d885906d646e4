"""The one way in which the ink of any picture is found."""

import numpy as np

from ._found import NO_INK, Ink
from ._scan import SCAN_SIDE, scan_ink
from ._tones import Tones

_ICON_SIDE = 24  # below this, there is too little paper to judge or to flatten


def find_ink(image: np.ndarray) -> Ink:
    """Return the ink of the digit in a grey picture of any size, range and polarity."""
    if not image.size:
        return NO_INK
    if max(image.shape) <= SCAN_SIDE:
        grey = image.astype(np.float32, order="C")
        tones = Tones.of(grey)
        if min(grey.shape) < _ICON_SIDE or (tones.is_even and not _is_in_box(grey, tones)):
            return scan_ink(grey, tones)
    from ._photo import photo_ink  # plain scans need neither its imports nor its compiled loops

    return photo_ink(image)


def _is_in_box(grey: np.ndarray, tones: Tones) -> bool:
    if not tones.may_be_lined:
        return False
    from ._lines import has_box_edges

    return has_box_edges(grey, tones)
