"""Pick the digit's strokes out of a map of contrast, leaving specks and clutter."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ._paper import Contrast, centrality
from ._pieces import Box, Pieces
from ._result import PRINT, SPECKS, UNDERLINE, underline_among

_FAINTEST = 0.02  # contrast: five levels of 255
_LEVEL = 0.85  # the quantile of a stroke's contrast that counts as its own level
_STARTS, _GOES_ON = 0.5, 0.33  # of that level
_WIDEST = 1.5  # width over height, beyond which marks look less and less like a digit
_CRUMB, _MOST_PIECES = 0.01, 60  # of the heaviest piece; and how many are looked at
_SEEDS, _POINTS = 5, 100  # pieces that groups are grown from; pixels that stand for each piece
# A bar that misses its stem is heavy, and may lie further off than a crumb of pencil.
_SHARES, _REACHES = (0.01, 0.15), (0.05, 0.35)  # of the group's weight; of its size
_TOUCHING = 4  # pixels
_PRINT_HEIGHT, _PRINT_SHAPE, _PRINT_STROKES = 0.6, 2, 4  # of a digit's; width over height; a row
_RIVAL_WEIGHT, _RIVAL_HEIGHT = 0.25, 0.65  # of the digit's, for another digit


class Strokes(NamedTuple):
    """The digit among the marks of a picture."""

    mask: np.ndarray
    level: float
    """The contrast of its strokes."""
    boxes: list[Box]
    """Round each of its pieces."""
    has_rival: bool
    """Whether other marks look as much like a digit."""
    removed: tuple[str, ...]
    doubt: float
    """The share of the marks that are not in the digit."""

    @property
    def box(self) -> Box:
        return Box.around(self.boxes)


def find_strokes(marks: Contrast) -> Strokes | None:
    """Return the group of nearby strokes that is heaviest, most central and most like a digit."""
    contrast, least, weight = marks.values, marks.stands_out, centrality(marks.values.shape)
    if contrast.max() <= max(least, _FAINTEST):
        return None
    level = _level(contrast, least, weight)
    pieces = Pieces(contrast > max(_GOES_ON * level, marks.shows))
    started = pieces.total(contrast > max(_STARTS * level, least)) > 0
    all_masses = pieces.total(contrast * weight)
    masses = all_masses * started
    if not masses.any():
        return None
    heavy = np.argsort(-masses)[:_MOST_PIECES]
    heavy = heavy[masses[heavy] > _CRUMB * masses.max()]
    printed = _small_print(pieces, heavy)
    letters, heavy = heavy[printed], heavy[~printed]

    digit, *others = _groups(pieces, heavy, masses)
    removed = (PRINT,) * bool(printed.any()) + (SPECKS,) * (len(digit) < len(heavy))
    # Print above or below the digit is no cause for doubt. Beside it, it may be more digits.
    box, (top, bottom, _, _) = pieces.box_round(digit), pieces.bounds[letters].T
    all_masses[letters[(bottom <= box.top) | (top >= box.bottom)]] = 0
    doubt = 1 - masses[digit].sum() / (all_masses.sum() + marks.clutter)
    if (line := underline_among([pieces.box(label) for label in digit])) is not None:
        digit, removed = np.delete(digit, line), (*removed, UNDERLINE)
    amounts = pieces.total(contrast)
    has_rival = any(_is_rival(pieces, amounts, other, digit) for other in others)
    boxes = [pieces.box(label) for label in digit]
    return Strokes(pieces.mask(digit), level, boxes, has_rival, removed, float(doubt))


def _level(contrast: np.ndarray, least: float, weight: np.ndarray) -> float:
    """Return the contrast of the marks that are most likely the digit's."""
    pieces = Pieces(ndimage.maximum_filter(contrast > least, 5))
    strength = np.maximum(contrast - least, 0)
    top, bottom, left, right = pieces.bounds.T
    masses = pieces.total(strength * np.sqrt(strength) * weight)
    main = (masses * _likeness(bottom - top, right - left)).argmax()
    values = contrast[(pieces.labels == main) & (contrast > least)]
    return float(np.quantile(values, _LEVEL, weights=values, method="inverted_cdf"))


def _likeness(height: np.ndarray | int, width: np.ndarray | int) -> np.ndarray:
    """Return 1 for the shape of a digit, and less for that of a word or a line."""
    return np.minimum(_WIDEST * height / np.maximum(width, 1), 1) ** 2


def _small_print(pieces: Pieces, heavy: np.ndarray) -> np.ndarray:
    """Tell which pieces stand in a row of many strokes, much lower than the tallest piece."""
    top, bottom, left, right = pieces.bounds[heavy].T
    heights = bottom - top
    is_low, printed = heights < _PRINT_HEIGHT * heights.max(), np.zeros(len(heavy), bool)
    for k in np.flatnonzero(is_low):
        # Letters share a base line and are about as tall; the crumbs of a broken stroke do not.
        alike = is_low & (abs(bottom - bottom[k]) + abs(top - top[k]) <= heights[k] // 2)
        box = pieces.box_round(heavy[alike])
        if box.width > _PRINT_SHAPE * box.height and box.height > _TOUCHING:
            middle = np.isin(pieces.labels[(box.top + box.bottom) // 2], heavy[alike])
            if np.sum(middle[1:] > middle[:-1]) >= max(_PRINT_STROKES, box.width / box.height):
                in_row = is_low & (top < box.bottom) & (bottom > box.top)
                is_near = (left < box.right + box.height) & (right > box.left - box.height)
                printed |= in_row & is_near
    return printed


def _groups(pieces: Pieces, heavy: np.ndarray, masses: np.ndarray) -> list[np.ndarray]:
    """From each of the heaviest pieces, join those within reach. The likeliest group is first."""
    if len(heavy) == 1:
        return [heavy]
    gaps, weights = _gaps(pieces, heavy), masses[heavy]
    scores = {}
    for seed in range(min(len(heavy), _SEEDS)):
        group = near = np.arange(len(heavy)) == seed
        while near.any():
            group = group | near
            box = pieces.box_round(heavy[group])
            reach = np.interp(weights / weights[group].sum(), _SHARES, _REACHES)
            near = ~group & (gaps[group].min(axis=0) < _TOUCHING + (box.size - 1) * reach)
        scores[tuple(heavy[group])] = weights[group].sum() * _likeness(box.height, box.width)
    return [np.array(group) for group in sorted(scores, key=lambda group: -scores[group])]


def _gaps(pieces: Pieces, labels: np.ndarray) -> np.ndarray:
    """Return the distance between each two pieces."""
    points = []
    for label in labels:
        box = pieces.box(label)
        y, x = np.nonzero(pieces.labels[box.slices] == label)
        points.append((y + box.top + 1j * (x + box.left))[:: len(y) // _POINTS + 1])
    starts, every = np.cumsum([0] + [len(own) for own in points[:-1]]), np.concatenate(points)
    return np.array(
        [np.minimum.reduceat(abs(own[:, None] - every).min(axis=0), starts) for own in points]
    )


def _is_rival(pieces: Pieces, amounts: np.ndarray, other: np.ndarray, digit: np.ndarray) -> bool:
    """Whether another group is of a like weight and height, and wholly in the picture."""
    if np.isin(other, digit).any() or amounts[other].sum() < _RIVAL_WEIGHT * amounts[digit].sum():
        return False
    box, own = pieces.box_round(other), pieces.box_round(digit)
    low, high = sorted((box.height, own.height))
    return low > _RIVAL_HEIGHT * high and not box.touches_border(pieces.labels.shape)
