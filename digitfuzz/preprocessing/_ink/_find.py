"""The one way in which the ink of any picture is found.

A small scan or a close-up needs one threshold. A photo, a large scan or a form's cell has its
paper taken out, then its lines and clutter, and the digit is picked from the strokes that are left.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PIL import Image

from ._close_up import is_close_up, without_grain
from ._clutter import has_box_edges, without_frame, without_lines
from ._company import has_company
from ._paper import Contrast, centrality, contrast_of
from ._pieces import Box, Pieces
from ._result import (
    BLANK_INK,
    BOX_EDGES,
    CLUTTER,
    CROWDED,
    FIELD,
    NO_INK,
    NUMBER,
    RULES,
    Ink,
    cause_of,
)
from ._scan import Tones, is_flat, plain_inks, scan_ink
from ._strokes import Strokes, find_strokes

SCAN_SIDE = 64  # up to this, a picture with even paper holds the digit and little else
_ICON_SIDE = 24  # below this, there is too little paper to judge or to flatten
_WORKING_SIDE = 700  # a stroke 3 pixels wide in a 12-megapixel photo is still visible at this
_COARSE_SIDE = 160  # enough for the shape of a close-up
_THINNEST = 8  # pixels: a narrower picture has no paper to take out
_DETAILED = 32  # pixels that a digit should span; a smaller one is looked at again, closer
_FAINT, _FULL = 0.15, 0.8  # of the strokes' level: the faintest ink that is kept, and full ink
_ZERO = 0.7  # of the faintest ink, so that it is not quite paper
# A dot is a Persian zero, but only if it is dark and away from the sides. From blank cells.
_DUST, _SMALL = 5, 0.2  # pixels; of the picture
_SMUDGE, _DARK = 0.06, 0.25  # contrast
_SIDE, _STRAYS = 0.14, 0.1  # a scrap keeps so near the sides, but for this share of it
_FLAT = 3  # its length over its width
_MIDDLE = 0.25  # of the picture, from each side
_WRITTEN, _WRITTEN_SHARE = 0.1, 0.05  # so much contrast, in so much of the middle, is not blank


def find_inks(images: Sequence[np.ndarray]) -> list[Ink]:
    """Return `find_ink` of each picture, sooner if they are plain scans of one shape."""
    shape, *others = {image.shape for image in images}
    is_stack = len(images) > 1 and not others and 0 < min(shape) <= max(shape) <= SCAN_SIDE
    plain = plain_inks(np.array(images, np.float32)) if is_stack else {}
    return [plain.get(k) or find_ink(image) for k, image in enumerate(images)]


def find_ink(image: np.ndarray) -> Ink:
    """Return the ink of the digit in a grey picture of any size, range and polarity."""
    if not image.size:
        return NO_INK
    if max(image.shape) <= SCAN_SIDE:
        grey = image.astype(np.float32, order="C")
        tones = Tones.of(grey)
        is_plain = tones.is_even and not (tones.may_be_lined and has_box_edges(grey, tones))
        if is_plain or min(grey.shape) < _ICON_SIDE:
            return scan_ink(grey, tones)
    return _photo_ink(image)


def _photo_ink(image: np.ndarray) -> Ink:
    """Return the ink of the one digit in a picture."""
    factor = -(-max(image.shape) // _WORKING_SIDE)
    grey = shrunk(image, factor)
    if is_flat(float(grey.min()), float(grey.max())):
        return BLANK_INK
    if ink := _close_up_ink(grey):
        return ink.placed(factor, image.shape)
    marks = contrast_of(grey)
    contrast, strokes = _search(marks)
    if strokes and factor > 1 and strokes.box.size < _DETAILED and not strokes.has_rival:
        window = strokes.box.grown(strokes.box.size // 2 + 2, grey.shape).times(factor)
        closer = _photo_ink(image[window.slices])
        return closer._replace(box=closer.box.moved(window), removed=contrast.removed)
    if not strokes or _is_no_digit(strokes, contrast):
        if _holds_writing(grey, marks, contrast):
            return _all_marks(marks).placed(factor, image.shape)
        return BLANK_INK._replace(is_light=contrast.is_light, removed=contrast.removed)
    tone = _tone(contrast, strokes)
    box = Box.of(tone > 0).grown(1, tone.shape)
    in_company = has_company(grey, tone, strokes.boxes)
    return Ink(
        tone[box.slices].copy(),
        box,
        partial(_binary, grey, contrast, strokes),
        contrast.is_light,
        cause_of(tone, strokes.boxes, strokes.doubt, in_company, strokes.has_rival),
        contrast.removed + strokes.removed,
        strokes.doubt,
    ).placed(factor, image.shape)


def shrunk(image: np.ndarray, factor: int) -> np.ndarray:
    """Average blocks of pixels, into float32."""
    if factor == 1:
        return image.astype(np.float32, order="C")
    if image.dtype == np.uint8 and factor > 2:  # spares a large photo its conversion
        return np.array(Image.fromarray(image).reduce(factor), np.float32)
    return np.array(Image.fromarray(image.astype(np.float32)).reduce(factor))


def _close_up_ink(grey: np.ndarray) -> Ink | None:
    """Return the ink, if one threshold finds it."""
    factor = -(-max(grey.shape) // _COARSE_SIDE)
    coarse = shrunk(grey, factor)
    tones = Tones.of(coarse)
    if min(coarse.shape) < _THINNEST:
        return scan_ink(coarse, tones).placed(factor, grey.shape)
    smooth = without_grain(coarse, tones)
    if smooth is not None:
        coarse, tones = smooth, Tones.of(smooth)
    if is_close_up(coarse, tones, smooth is not None) and not has_box_edges(coarse, tones):
        return scan_ink(coarse, tones).placed(factor, grey.shape)
    return None


def _search(marks: Contrast) -> tuple[Contrast, Strokes | None]:
    """Take out the lines, and pick the digit from what is left."""
    contrast = without_lines(marks)
    strokes = find_strokes(contrast)
    if strokes and strokes.box.size >= _DETAILED:
        inside = without_frame(contrast, strokes.box, strokes.level)
        if inside:
            return inside, find_strokes(inside)
    return contrast, strokes


def _is_no_digit(strokes: Strokes, contrast: Contrast) -> bool:
    """Whether the best strokes are only dust, a smudge or a scrap of the box."""
    box, shape, in_box = strokes.box, strokes.mask.shape, BOX_EDGES in contrast.removed
    y, x = (int(_SIDE * side) + 1 for side in shape)
    if strokes.mask[y:-y, x:-x].sum() < _STRAYS * strokes.mask.sum():
        is_strip = box.size > _FLAT * min(box.height, box.width)
        if is_strip or box.size < _DETAILED or (in_box and box.touches_border(shape)):
            return True
    is_small = box.size < min(_SMALL * max(shape), _DETAILED if in_box else _DETAILED / 2)
    is_framed = in_box or CLUTTER in contrast.removed  # so the camera could see darker marks
    return box.size < _DUST or strokes.level < (_DARK if is_small else _SMUDGE * is_framed)


def _holds_writing(grey: np.ndarray, marks: Contrast, cleared: Contrast) -> bool:
    """Whether a picture in which no digit was found has too much in its middle to be blank.

    Where writing crowds a picture, it passes for the paper's noise, or for clutter at the sides.
    """
    # Rules cross the middle of an empty picture too. Unlike strokes, they reach both sides.
    reach = [side[[0, -1]].max(axis=1).min() for side in (marks.values, marks.values.T)]
    if RULES in cleared.removed and max(reach) > _WRITTEN:
        return cleared.clutter > _WRITTEN * _WRITTEN_SHARE * centrality(grey.shape).sum()
    middle = tuple(slice(int(_MIDDLE * side), side - int(_MIDDLE * side)) for side in grey.shape)
    # Strokes are smooth from pixel to pixel, and grain is not.
    grain = np.median(abs(np.diff(np.diff(grey, 2, axis=0), 2, axis=1))) / np.abs(grey).max()
    return bool(np.mean(marks.values[middle] > max(_WRITTEN, grain)) > _WRITTEN_SHARE)


def _all_marks(marks: Contrast) -> Ink:
    """Return everything that stands out from the paper, since no part of it can be preferred."""
    level = float(marks.values.max())
    tone = ((marks.values / level - _FAINT) / (_FULL - _FAINT)).clip(0, 1)
    whole = Box(0, tone.shape[0], 0, tone.shape[1])
    cause = NUMBER if whole.width > FIELD * whole.height else CROWDED
    return Ink(tone, whole, partial(np.greater, tone, 0.5), marks.is_light, cause, doubt=1.0)


def _tone(contrast: Contrast, strokes: Strokes) -> np.ndarray:
    """Return the strokes, and the fainter ones that run on from them, from 0 to 1."""
    faintest = max(_FAINT * strokes.level, contrast.shows)
    pieces = Pieces(contrast.values > faintest)
    kept = (pieces.total(strokes.mask) > 0)[pieces.labels]
    zero, full = _ZERO * faintest, max(_FULL * strokes.level, faintest)
    return ((contrast.values - zero) / (full - zero)).clip(0, 1) * kept


def _binary(grey: np.ndarray, contrast: Contrast, strokes: Strokes) -> np.ndarray:
    """Return the strokes as a mask; those of a small digit, enlarged before the threshold."""
    box = strokes.box
    if box.size >= _DETAILED:
        return strokes.mask[box.slices]
    window = box.grown(box.size // 2 + 2, grey.shape).slices
    near = grey[window].copy()
    if contrast.removed or not Tones.of(near).is_even:
        near = np.pad(contrast.values[window].clip(0), 1)
    return scan_ink(near, Tones.of(near)).binary()
