"""Tell a digit that is cropped tight, or very bold, from a page with something on it.

Taking out the paper would hollow a bold stroke, and a cropped one would pass for a ruled line.
A desk, a shadow and a sheet on a desk have two tones as well, but differ in shape.
"""

import numpy as np
from scipy import ndimage

from ._paper import BLUR, boldest_stroke
from ._pieces import Pieces, stroke_width
from ._scan import Tones, ink_is_light

_TWO_TONES = 0.75  # of the variance lies between the tones; an even ramp of light has just this
_TWO_TONES_SMOOTHED = 0.66  # smoothing blurs thin strokes into middle tones; noise has 0.64
_CLEAN = 0.85
_GRAINY = 0.1  # of the step from paper to ink, between neighbouring pixels
_SMOOTHING = 1 / 80  # of a grainy picture's size
_THROUGH_GRAIN, _NO_TEXTURE = 1.3, 0.08  # the step after that: times the grain; of the paper's tone
_MOST, _DOT = 0.8, 0.5  # of the picture
_DOT_PIXELS = 12  # any digit looks like a blot in fewer
_UNEVEN_PEN = 3  # the boldest part of a digit over its mean stroke, at most
_FATTEST = 0.6  # a stroke's width over the digit's size; anything fatter is a blot
_FILLS = 0.95  # of the picture's height or width
_GAP, _MOST_GAPS = 0.003, 8  # paper between a digit and the border: least share, and most pieces
_BOLD = 0.3  # of the boldest stroke that survives taking out the paper
_EVEN = 0.4  # of the step from paper to ink: the most that the paper's middle tones may vary
_CONVEX = 0.8  # of its convex hull, filled by a shadow
_MARK_GRAIN, _MARK_STEP, _MARK_AREA = 8, 0.02, 12  # a mark: times the grain, of the step; pixels


def without_grain(grey: np.ndarray, tones: Tones) -> np.ndarray | None:
    """Return a smoothed picture, if it is grainy but shows something through the grain."""
    grain = np.median(abs(np.diff(grey, axis=0)))
    if grain <= _GRAINY * (tones.light - tones.dark):
        return None
    smooth = ndimage.gaussian_filter(grey, max(BLUR, _SMOOTHING * max(grey.shape)))
    _, dark, light, *_ = Tones.of(smooth)
    return smooth if light - dark > max(_THROUGH_GRAIN * grain, _NO_TEXTURE * abs(light)) else None


def is_close_up(grey: np.ndarray, tones: Tones, was_grainy: bool) -> bool:
    """Whether a picture has two tones, and one of them is the digit and nothing else."""
    is_light, step = grey > tones.threshold, tones.light - tones.dark
    between = step**2 * is_light.var() / max(grey.var(), 1e-30)
    if between <= (_TWO_TONES_SMOOTHED if was_grainy else _TWO_TONES):
        return False
    pieces = Pieces(is_light if ink_is_light(grey, tones) else ~is_light)
    label = pieces.areas.argmax()
    main, box, (height, width) = pieces.labels == label, pieces.box(label), grey.shape
    spans = min(box.height / height, box.width / width)
    if 2 * pieces.areas[label] < pieces.areas.sum() or (between <= _TWO_TONES and spans < _MOST):
        return False
    in_corner = main[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    boldest = 2 * ndimage.distance_transform_edt(np.pad(main[box.slices], 1)).max()
    if boldest > _FATTEST * box.size:  # a blot, such as a Persian zero, or a desk or a sheet
        is_dot = _BOLD * boldest_stroke(grey) < boldest and box.size < _DOT * min(grey.shape)
        is_dot = is_dot and box.size >= _DOT_PIXELS and not box.touches_border(grey.shape)
        alone = not in_corner and between > _CLEAN and (spans > _FILLS or is_dot)
        return bool(alone and not _is_paper(grey, main, step))
    if in_corner and boldest > _UNEVEN_PEN * stroke_width(main):
        return False  # a shadow, with strokes or lines that run into it
    may_be_shadow = in_corner or (spans <= _FILLS and box.touches_border(grey.shape))
    if may_be_shadow and _is_paper(grey, main, step):
        return False
    if spans > _FILLS and (gaps := _gaps_on_border(main)) > 1:
        return gaps <= _MOST_GAPS  # a grid has many more
    if in_corner or boldest <= _BOLD * boldest_stroke(grey):
        return False
    others = pieces.labels * ~main
    if spans < _MOST and (others[[0, -1]].any() or others[:, [0, -1]].any()):
        return False
    if was_grainy and spans >= _MOST:
        return True
    return bool(np.subtract(*np.quantile(grey[~main], [0.85, 0.15])) < _EVEN * step)


def _gaps_on_border(ink: np.ndarray) -> int:
    """Count the pieces of paper that reach the border."""
    paper = Pieces(~ndimage.binary_dilation(ink))
    labels = paper.labels
    outer = np.unique(np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    return int(np.sum(paper.areas[outer] > _GAP * ink.size))


def _is_paper(grey: np.ndarray, region: np.ndarray, step: float) -> bool:
    """Whether a region is convex, like a shadow or a sheet, with thin marks off its outline."""
    from skimage.morphology import convex_hull_image  # slow to import, and seldom needed

    if region.sum() < _CONVEX * convex_hull_image(region).sum():
        return False
    residue = abs(grey - ndimage.median_filter(grey, 5))
    away = ndimage.maximum_filter(region, 11) == ndimage.minimum_filter(region, 11)
    marks = away & (residue > max(_MARK_GRAIN * np.median(residue), _MARK_STEP * step))
    return bool(Pieces(marks).areas.max() >= _MARK_AREA)
