"""Binary ink from a scan or a photo: uneven light, ruled paper, clutter along the edges."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from ._ink import bounds, has_even_paper, ink_is_light, otsu, pieces, plain_ink
from ._rules import remove_rules
from ._strokes import centrality, find_strokes

SCAN_SIDE = 64  # up to this, a picture with even paper holds the digit and little else
_WORKING_SIDE = 700  # a stroke 3 pixels wide in a 12-megapixel photo is still visible at this
_COARSE_SIDE, _BLUR = 160, 0.7
_NO_INK = np.zeros((1, 1), bool)


def photo_ink(image: np.ndarray) -> np.ndarray:
    """Return the ink of the one digit in a picture; nothing is set if there is none."""
    if not image.size:
        return _NO_INK
    factor = -(-max(image.shape) // _WORKING_SIDE)
    grey = _shrink(image, factor)
    if np.ptp(grey) == 0:
        return _NO_INK
    coarse = _shrink(grey, -(-max(grey.shape) // _COARSE_SIDE))
    if min(grey.shape) < 8 or _is_close_up(coarse):
        return plain_ink(coarse)
    contrast, noise = _contrast(grey)
    contrast = remove_rules(contrast, 3 * noise)
    ink = find_strokes(contrast, noise)
    if not ink.any():
        return _NO_INK
    top, bottom, left, right = bounds(ink)
    size = max(bottom - top, right - left)
    if size < 32:  # too few pixels for the detail: look again, closer
        pad = size // 2 + 2
        window = np.s_[
            max(top - pad, 0) * factor : (bottom + pad) * factor,
            max(left - pad, 0) * factor : (right + pad) * factor,
        ]
        if factor > 1:
            return photo_ink(image[window])
        near = grey[window].copy()
        return plain_ink(near if has_even_paper(near) else np.pad(contrast[window].clip(0), 1))
    return np.ascontiguousarray(ink[top:bottom, left:right])


def _shrink(image: np.ndarray, factor: int) -> np.ndarray:
    """Average blocks of pixels, into float32."""
    if image.dtype == np.uint8 and factor > 2:  # spares a large photo its conversion
        return np.array(Image.fromarray(image).reduce(factor), np.float32)
    return np.array(Image.fromarray(image.astype(np.float32)).reduce(factor))


def _window(grey: np.ndarray) -> int:
    """The width of the boldest stroke that flattening the paper leaves whole."""
    return max(9, max(grey.shape) // 6) | 1


def _is_close_up(grey: np.ndarray) -> bool:
    """Whether this is a two-tone picture of a digit that is cropped tight, or very bold.

    Flattening would hollow out a bold stroke, and a cropped one would pass for a ruled line.
    A desk, a shadow and a sheet on a desk are two-tone as well, but differ in shape.
    """
    threshold, dark, light = otsu(grey)
    is_light = grey > threshold
    if (light - dark) ** 2 * is_light.var() <= 0.75 * grey.var():
        return False
    labels, areas = pieces(is_light if ink_is_light(is_light) else ~is_light)
    main = labels == areas.argmax()
    top, bottom, left, right = bounds(main)
    depth = ndimage.distance_transform_edt(np.pad(main, 1)).max()
    if depth > 0.3 * max(bottom - top, right - left) or areas.max() < 0.5 * areas.sum():
        return False
    if main.shape[0] > 2.5 * main.shape[1] and bottom - top > 0.95 * main.shape[0]:
        return True  # a 1
    in_corner = main[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    fills = bottom - top > 0.95 * main.shape[0] and right - left > 0.95 * main.shape[1]
    if (in_corner or not fills) and _is_wedge_of_paper(grey, main, light - dark):
        return False
    if fills:
        # A digit that reaches all four sides cuts the paper into a few pieces; a grid, into many.
        labels, areas = pieces(~ndimage.binary_dilation(main))
        outer = np.unique(np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        return bool(2 <= np.sum(areas[outer] > 0.003 * main.size) <= 8)
    even = np.subtract(*np.quantile(grey[~main], [0.85, 0.15])) < 0.4 * (light - dark)
    return bool(2 * depth > 0.3 * _window(grey) and not in_corner and even)


def _is_wedge_of_paper(grey: np.ndarray, region: np.ndarray, step: float) -> bool:
    """Whether a region is convex, like a shadow, and there are thin marks away from its outline."""
    if not region[[0, -1]].any() and not region[:, [0, -1]].any():
        return False
    if region.sum() < 0.8 * convex_hull_image(region).sum():
        return False
    residue = abs(grey - ndimage.median_filter(grey, 5))
    away = ndimage.maximum_filter(region, 11) == ndimage.minimum_filter(region, 11)
    marks = (residue > max(8 * np.median(residue), 0.02 * step)) & away
    return bool(pieces(marks)[1].max() >= 12)


def polarity(image: np.ndarray) -> str:
    """Say in words how a picture's ink would be read."""
    if not image.size or image.min() == image.max():
        return "without ink"
    grey = _shrink(image, -(-max(image.shape) // _WORKING_SIDE))
    if max(grey.shape) <= SCAN_SIDE or _is_close_up(
        _shrink(grey, -(-max(grey.shape) // _COARSE_SIDE))
    ):
        light = ink_is_light(grey > otsu(grey)[0])
    else:
        light = _paper(ndimage.gaussian_filter(grey, _BLUR))[1]
    return "light on dark" if light else "dark on light"


def _paper(grey: np.ndarray) -> tuple[np.ndarray, bool]:
    """Return the picture with its thin strokes wiped off, and whether they were light."""
    window = _window(grey)
    padded, inner = np.pad(grey, window, "edge"), np.s_[window:-window, window:-window]
    closed = ndimage.grey_closing(padded, window)[inner]
    opened = ndimage.grey_opening(padded, window)[inner]
    # Ink is what departs furthest from the local median, near the middle of the picture.
    departure = grey - _local_median(grey, 9)
    darker = np.minimum(-departure, closed - grey).clip(0)
    lighter = np.minimum(departure, grey - opened).clip(0)
    is_light = bool((centrality(grey.shape) ** 2 * (lighter**2 - darker**2)).sum() > 0)
    # So wide a window also takes the heart of a soft shadow for ink. Only a marker pen needs it.
    wide = opened if is_light else closed
    wipe = ndimage.grey_opening if is_light else ndimage.grey_closing
    narrow = wipe(padded, max(9, window // 2) | 1)[inner]
    is_bold = abs(wide - narrow).max() > 0.2 * (grey.max() - min(grey.min(), 0))
    return (wide if is_bold else narrow), is_light


def _local_median(values: np.ndarray, points: int) -> np.ndarray:
    """A median over somewhat more than the window, from a sparse grid of points."""
    step = max(1, _window(values) // 7)
    median = ndimage.median_filter(values[::step, ::step], points).repeat(step, 0).repeat(step, 1)
    return median[: values.shape[0], : values.shape[1]]


def _contrast(grey: np.ndarray) -> tuple[np.ndarray, float]:
    """Return how much each pixel differs from its paper, towards the ink; and the noise."""
    smooth = ndimage.gaussian_filter(grey, _BLUR)
    paper, is_light = _paper(smooth)
    if is_light:
        contrast = (smooth - paper) / np.ptp(smooth)
    else:
        # Light multiplies, so ink keeps its ratio to the paper in a shadow.
        black = min(smooth.min(), 0)
        contrast = (paper - smooth) / np.maximum(paper - black, 0.3 * (paper.max() - black))
    # A closing rides on the peaks of the noise, which lifts the contrast of bare paper.
    level = _local_median(contrast, 11)
    contrast -= np.minimum(level, 3 * np.median(level[::4, ::4]))
    noise = -np.quantile(contrast[::2, ::2], 0.12)
    return contrast, max(float(noise), 0.002, float(contrast.max()) / 200)
