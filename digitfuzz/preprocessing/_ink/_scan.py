"""Ink on even paper, where the picture holds little else: two tones, and which is the ink."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._compile import compiled
from ._company import has_company
from ._pieces import Box, Pieces
from ._result import BLANK_INK, SPECKS, UNDERLINE, Ink, cause_of, have_no_cause, underline_among

_LEVELS = 64  # of the histogram
_NEAR = 1 / 8  # paper is even if it keeps within this share of the step to the ink...
_EVEN = 0.7  # ...in this share of its pixels
_CLEAR_BORDER = 0.1  # a tone with less of the border than this is the ink
_MOST_INK = 0.62  # of the picture, covered by all but the boldest of tightly cropped digits
_LINED = 0.9  # of a side
FAINT_LINE = 0.2  # of the step from paper to ink
_NARROW = 3  # height over width of a closely cropped 1

_ALIKE = 0.02  # five levels of 255
_FAINTEST = 0.1  # of full ink: the least that joins one stroke to another
_ROUGHEST = 0.3  # of the step from paper to ink: the most that is put down to the paper's grain
_SPECK = 0.04  # of the largest piece
_ENLARGED = 40  # pixels that a digit should span before it is thresholded
_BOLDEST_ONE = 8  # pixels


class Tones(NamedTuple):
    """A picture split by Otsu's method."""

    darkest: float
    dark: float
    """The mean below the threshold."""
    light: float
    """The mean above it."""
    lightest: float
    is_even: bool
    """Whether one threshold will do: most of the commoner tone lies in a narrow range."""
    light_border: float
    """The light tone's share of the border."""
    may_be_lined: bool
    """Whether the rarer tone runs from side to side near a side, as a box's edge would."""

    @classmethod
    def of(cls, grey: np.ndarray) -> "Tones":
        """Split a contiguous float32 picture."""
        return cls(*_split(grey, np.zeros((2, _LEVELS))))

    @property
    def threshold(self) -> float:
        """Midway between the tones, so that it is the same for a negative."""
        return (self.dark + self.light) / 2


def ink_is_light(grey: np.ndarray, tones: Tones) -> bool:
    """Decide which of two tones is the ink.

    The tone that holds the border is paper. In a tight crop neither does, and ink may cover
    most of the picture; there the ink is the tone that forms one piece, reaches across and
    leaves the corners alone.
    """
    border, is_narrow = tones.light_border, grey.shape[0] >= _NARROW * grey.shape[1]
    if min(border, 1 - border) < (1e-9 if is_narrow else _CLEAR_BORDER):
        return border < 0.5
    light = grey > tones.threshold
    # Neighbours and lines can cut the paper into pieces, but it stays the commoner, evener tone.
    common = light if border > 0.5 else ~light
    if not is_narrow and common.mean() > _MOST_INK and grey[common].std() < grey[~common].std():
        return border < 0.5
    return _inkiness(light, border, is_narrow) >= _inkiness(~light, 1 - border, is_narrow)


def _inkiness(mask: np.ndarray, border: float, is_narrow: bool) -> float:
    """Score one tone as ink. The weights were chosen on tight crops of training digits."""
    height, width = mask.shape
    pieces = Pieces(mask)
    largest, area = pieces.areas.max(), pieces.areas.sum()
    main = pieces.box_round(np.flatnonzero(pieces.areas == largest))
    whole, share = largest / max(area, 1), area / mask.size
    if is_narrow:  # a closely cropped 1 holds the corners and most of the border
        return 2 * whole + (main.height > 0.9 * height) + (main.width > 0.9 * width) + share
    corners = mask.item(0, 0) + mask.item(0, -1) + mask.item(-1, 0) + mask.item(-1, -1)
    spans = (main.height == height) + (main.width == width)
    return whole + spans - corners - 2 * border - 1.5 * share


@compiled
def _split(
    grey: np.ndarray, bins: np.ndarray
) -> tuple[float, float, float, float, bool, float, bool]:
    """Return the fields of `Tones`. `bins` is zeroed room for counts and sums."""
    height, width = grey.shape
    size, low, high = height * width, grey[0, 0], grey[0, 0]
    for y in range(height):
        for x in range(width):
            value = grey[y, x]
            low, high = (value if value < low else low), (value if value > high else high)
    if low == high:
        only = np.float64(low)
        return only, only, only, only, True, 0.0, False

    scale, total, counted = (_LEVELS - 1) / np.float64(high - low), 0.0, 0
    for y in range(height):
        for x in range(width):
            above = np.float64(grey[y, x] - low)
            if above > 0:  # most pixels of a scan share the lowest bin, and would queue for it
                level = int(above * scale + 0.5)
                bins[0, level] += 1
                bins[1, level] += above
                total, counted = total + above, counted + 1
    n, below, best, dark, light = float(size - counted), 0.0, -1.0, 0.0, 0.0
    for level in range(_LEVELS - 1):
        n, below = n + bins[0, level], below + bins[1, level]
        under, over = below / n, (total - below) / (size - n)
        between = n * (size - n) * (over - under) * (over - under)
        if between > best:
            best, dark, light = between, low + under, low + over

    threshold, near = (dark + light) / 2, (light - dark) * _NEAR
    n_light = near_dark = near_light = border = light_border = 0
    for y in range(height):
        for x in range(width):
            value = grey[y, x]
            outer = (y == 0) | (x == 0) | (y == height - 1) | (x == width - 1)
            n_light += value > threshold
            near_dark += abs(value - dark) < near
            near_light += abs(value - light) < near
            border += outer
            light_border += outer & (value > threshold)
    if 2 * n_light > size:
        is_even = near_light > _EVEN * n_light
    else:
        is_even = near_dark > _EVEN * (size - n_light)

    # Each row is taken with the next, and each column likewise, which allows for a slight tilt.
    rare, row_run, column_run = 2 * n_light < size, 0, 0
    faint = dark + (light - dark) * (FAINT_LINE if rare else 1 - FAINT_LINE)
    for y in range(height - 1):
        if 4 * y < height or 4 * (y + 2) > 3 * height:
            run = 0
            for x in range(width):
                run += ((grey[y, x] > faint) == rare) | ((grey[y + 1, x] > faint) == rare)
            row_run = run if run > row_run else row_run
    for x in range(width - 1):
        if 4 * x < width or 4 * (x + 2) > 3 * width:
            run = 0
            for y in range(height):
                run += ((grey[y, x] > faint) == rare) | ((grey[y, x + 1] > faint) == rare)
            column_run = run if run > column_run else column_run
    may_be_lined = row_run > _LINED * width or column_run > _LINED * height
    return (
        np.float64(low),
        dark,
        light,
        np.float64(high),
        is_even,
        light_border / border,
        may_be_lined,
    )


@compiled
def _split_each(greys: np.ndarray, bins: np.ndarray, out: np.ndarray) -> None:
    """Write the fields of `Tones` into a column for each picture."""
    for n in range(len(greys)):
        own = out[:, n]
        own[0], own[1], own[2], own[3], own[4], own[5], own[6] = _split(greys[n], bins[n])


def is_flat(dark: Any, light: Any) -> Any:
    """Whether two tones are too alike for one of them to be ink."""
    return light - dark <= _ALIKE * np.maximum(abs(dark), abs(light))


def scan_ink(grey: np.ndarray, tones: Tones) -> Ink:
    """Return the ink of a float32 picture with even paper."""
    height, width = grey.shape
    if is_flat(tones.dark, tones.light):
        # One tone throughout is a blank, unless it has the shape of a closely cropped 1.
        if height < _NARROW * width or width > _BOLDEST_ONE:
            return BLANK_INK
        whole = np.ones(grey.shape, np.float32)
        return Ink(whole, Box(0, height, 0, width), partial(whole.astype, bool), tones.dark > 0)

    is_light = ink_is_light(grey, tones)
    tone = tone_of(grey, tones, is_light)
    marks = tone > _FAINTEST
    pieces = Pieces(marks)
    removed: tuple[str, ...]
    if pieces.count == 1:
        boxes, removed, doubt = [Box.of(marks)], (), 0.0
    else:
        boxes, removed, doubt = _weed(tone, pieces)
    box = Box.around(boxes).grown(1, grey.shape)
    binary = partial(_binary, grey, tones.threshold, is_light)
    cause = cause_of(tone, boxes, doubt, pieces.count > 1 and has_company(grey, tone, boxes))
    return Ink(tone[box.slices].copy(), box, binary, is_light, cause, removed, doubt)


def plain_inks(greys: np.ndarray) -> dict[int, Ink]:
    """Return, by place, what `scan_ink` gives those of a stack of scans that need no decision.

    Nearly all the scans of a prepared data set are such: even paper, no line, and one piece of
    ink that keeps off the border. Their pieces are labelled in one call, not in one for each.
    """
    _split_each(greys, np.zeros((len(greys), 2, _LEVELS)), each := np.empty((7, len(greys))))
    split = Tones(*each[..., None, None])  # its fields hold a value for each scan
    are_light = split.light_border == 0
    is_plain = (split.is_even > split.may_be_lined) & (are_light | (split.light_border == 1))
    with np.errstate(divide="ignore", invalid="ignore"):  # a flat scan has no tone
        tones = tone_of(greys, split, are_light)
    tones[(~is_plain | is_flat(split.dark, split.light)).ravel()] = 0
    marks = tones > _FAINTEST
    rows, columns = marks.max(axis=2), marks.max(axis=1)
    marks[rows[:, [0, -1]].any(axis=1) | columns[:, [0, -1]].any(axis=1)] = False
    labels = Pieces(marks.reshape(-1, marks.shape[2])).labels.reshape(len(marks), -1)
    counts = np.diff(np.maximum.accumulate(labels.max(axis=1)), prepend=0)  # they run in order
    sides = [
        (on.argmax(axis=1), on.shape[1] - on[:, ::-1].argmax(axis=1)) for on in (rows, columns)
    ]
    bounds = np.reshape(sides, (4, -1)).T
    boxes, inks = list(map(Box._make, np.add(bounds, (-1, 1, -1, 1)).tolist())), {}
    thresholds, is_light = np.ravel(split.threshold).tolist(), np.ravel(are_light).tolist()
    for k in np.flatnonzero((counts == 1) & have_no_cause(tones, bounds)).tolist():
        binary = partial(_binary, greys[k], thresholds[k], is_light[k])
        inks[k] = Ink(tones[k][boxes[k].slices], boxes[k], binary, is_light[k])
    return inks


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
    darkest, dark, light, lightest = tones[:4]
    ink, paper, extreme = np.where(is_light, (light, dark, darkest), (dark, light, lightest))
    # Grain reaches as far towards the ink as it does away from it.
    zero = paper + np.minimum((paper - extreme) / (ink - paper), _ROUGHEST) * (ink - paper)
    tone = np.multiply(grey - zero, 1 / (ink - zero), out=np.empty_like(grey, np.float32))
    return tone.clip(0, 1, out=tone)


def _binary(grey: np.ndarray, threshold: float, is_light: bool) -> np.ndarray:
    """Threshold after enlargement, which keeps what grey edges know of the outline."""
    mask = _enlarged(grey - threshold if is_light else threshold - grey)
    pieces = Pieces(mask)
    if pieces.count == 1:
        return mask
    return (pieces.areas > _SPECK * pieces.areas.max())[pieces.labels]


@compiled
def _enlarged(depth: np.ndarray) -> np.ndarray:
    """Crop to the positive pixels and a margin of one, enlarge, and say where it is positive."""
    # With `Box` and Pillow's resize, a small scan's frame takes half as long again.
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
