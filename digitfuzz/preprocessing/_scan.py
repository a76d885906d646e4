"""Ink on even paper, where the picture holds little else."""

from functools import partial

import numpy as np

from .._compile import compiled
from ._causes import SPECKS, UNDERLINE, cause_of, underline_among
from ._found import BLANK_INK, Ink
from ._pieces import Box, Pieces
from ._tones import NARROW, Tones, ink_is_light

SCAN_SIDE = 64  # up to this, a picture with even paper holds the digit and little else
_ALIKE = 0.02  # five levels of 255
_FAINTEST = 0.1  # of full ink: the least that joins one stroke to another
_ROUGHEST = 0.3  # of the step from paper to ink: the most that is put down to the paper's grain
_SPECK = 0.04  # of the largest piece
_ENLARGED = 40  # pixels that a digit should span before it is thresholded
_BOLDEST_ONE = 8  # pixels


def is_flat(dark: float, light: float) -> bool:
    """Whether two tones are too alike for one of them to be ink."""
    return light - dark <= _ALIKE * max(abs(dark), abs(light))


def scan_ink(grey: np.ndarray, tones: Tones) -> Ink:
    """Return the ink of a float32 picture with even paper."""
    height, width = grey.shape
    if is_flat(tones.dark, tones.light):
        # One tone throughout is a blank, unless it has the shape of a closely cropped 1.
        if height < NARROW * width or width > _BOLDEST_ONE:
            return BLANK_INK
        whole = np.ones(grey.shape, np.float32)
        return Ink(whole, Box(0, height, 0, width), partial(whole.astype, bool), tones.dark > 0)

    is_light = ink_is_light(grey, tones)
    tone = tone_of(grey, tones, is_light)
    pieces = Pieces.of(tone > _FAINTEST)
    removed: tuple[str, ...]
    if len(pieces.table) == 2:
        boxes, removed, doubt = [pieces.box(1)], (), 0.0
    else:
        boxes, removed, doubt = _weed(tone, pieces)
    box = Box.around(boxes).grown(1, grey.shape)
    binary = partial(_binary, grey, tones.threshold, is_light)
    return Ink(
        tone[box.slices].copy(), box, binary, is_light, cause_of(tone, boxes), removed, doubt
    )


def _weed(tone: np.ndarray, pieces: Pieces) -> tuple[list[Box], tuple[str, ...], float]:
    """Clear specks, scraps and an underline. Return the other boxes, what went, and the doubt."""
    weights = pieces.total(tone)
    is_speck = weights <= _SPECK * weights.max()
    if not pieces.box(weights.argmax()).touches_border(tone.shape):
        is_speck |= pieces.on_rim()
    kept, removed = np.flatnonzero(~is_speck), (SPECKS,) * bool(is_speck[1:].any())
    if (line := underline_among([pieces.box(label) for label in kept])) is not None:
        kept, removed = np.delete(kept, line), (*removed, UNDERLINE)
    tone *= pieces.mask(kept)
    return [pieces.box(label) for label in kept], removed, weights[is_speck].sum() / weights.sum()


def tone_of(grey: np.ndarray, tones: Tones, is_light: bool) -> np.ndarray:
    """Scale a picture from 0, where the paper's grain ends, to 1 at the ink's mean."""
    if is_light:
        ink, paper, extreme = tones.light, tones.dark, tones.darkest
    else:
        ink, paper, extreme = tones.dark, tones.light, tones.lightest
    # Grain reaches as far towards the ink as it does away from it.
    grain = min((paper - extreme) / (ink - paper), _ROUGHEST)
    zero = paper + grain * (ink - paper)
    return _ramp(grey, zero, 1 / (ink - zero))


@compiled
def _ramp(grey: np.ndarray, zero: float, scale: float) -> np.ndarray:
    out = np.zeros(grey.shape, np.float32)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            out[y, x] = min(max((grey[y, x] - zero) * scale, 0.0), 1.0)
    return out


def _binary(grey: np.ndarray, threshold: float, is_light: bool) -> np.ndarray:
    """Threshold after enlargement, which keeps what grey edges know of the outline."""
    mask = _enlarged(grey - threshold if is_light else threshold - grey)
    pieces = Pieces.of(mask)
    if len(pieces.table) == 2:
        return mask
    return (pieces.areas > _SPECK * pieces.areas.max())[pieces.labels]


@compiled
def _enlarged(depth: np.ndarray) -> np.ndarray:
    """Crop to the positive pixels and a margin of one, enlarge, and say where it is positive."""
    # `Box` cannot be compiled, and with it a small scan's frame takes a third longer.
    top, bottom, left, right = depth.shape[0], 0, depth.shape[1], 0
    for y in range(depth.shape[0]):
        for x in range(depth.shape[1]):
            if depth[y, x] > 0:
                top, bottom, left, right = min(top, y), y + 1, min(left, x), max(right, x + 1)
    factor = -(-_ENLARGED // max(bottom - top, right - left))
    crop = depth[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    return _stretched(_stretched(crop, factor), factor) > 0


@compiled
def _stretched(values: np.ndarray, factor: int) -> np.ndarray:
    """Interpolate linearly along the rows, and transpose, so that two calls enlarge both ways."""
    height, width = values.shape
    out = np.zeros((width * factor, height), np.float32)
    for x in range(len(out)):
        at = min(max((x + 0.5) / factor - 0.5, 0.0), width - 1.0)
        near, far, share = int(at), min(int(at) + 1, width - 1), np.float32(at - int(at))
        for y in range(height):
            out[x, y] = values[y, near] + share * (values[y, far] - values[y, near])
    return out
