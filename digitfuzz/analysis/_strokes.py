"""What the strokes of framed digits are like, and which class each stroke speaks for.

Both work on the frames, which is all of the ink that the classifier sees.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.morphology import skeletonize

from .._solvers import expand
from ..preprocessing import WHOLE, Recipe
from ..svm import Hyperplanes

_LEAST_HOLE, _LEAST_PIECE = 2, 4  # pixels of a frame; anything smaller is grain
_SPACING, _PATCH = 4, 2.5  # pixels between the patches that are rubbed out, and their radius
_INK = 64  # of 255: fainter pixels are the blurred rim of a stroke


class _Pose(NamedTuple):
    """Where the ink of each frame lies, and how it spreads."""

    y: np.ndarray
    x: np.ndarray
    slant: np.ndarray
    height: np.ndarray
    width: np.ndarray
    """The standard deviation across, once the ink is sheared upright."""

    @classmethod
    def of(cls, ink: np.ndarray) -> "_Pose":
        down, across = (np.vander(np.arange(side), 3, True) for side in ink.shape[1:])
        sums = down.T @ ink.astype(float) @ across  # of each power of y times each power of x
        (_, x, xx), (y, xy, _), (yy, _, _) = (sums / sums[:, :1, :1]).transpose(1, 2, 0)
        pixel = 1 / 12  # the variance of one, which keeps a thin line finite
        yy, xy, xx = yy - y * y, xy - x * y, xx - x * x
        slant = xy / (yy + pixel)
        sheared = xx - 2 * slant * xy + slant**2 * yy
        return cls(y, x, slant, np.sqrt(yy + pixel), np.sqrt(sheared + pixel))


def traits(frames: np.ndarray) -> pd.DataFrame:
    """Measure each digit's holes, stroke ends, pieces, stroke width, slant and proportions.

    A recipe with a single view has sheared it upright, and so knows no slant.
    """
    ink = frames[:, min(1, frames.shape[1] - 1)].astype(np.float32)
    ink /= ink.max(axis=(1, 2), keepdims=True)
    mask, pose = np.pad(ink > 0.5, ((0, 0), (1, 1), (1, 1))), _Pose.of(ink)
    skeleton = skeletonize(mask.reshape(-1, mask.shape[2])).reshape(mask.shape)
    digit, y, x = np.nonzero(skeleton)
    beside = sum(skeleton[digit, y + dy - 1, x + dx - 1] for dy, dx in np.ndindex(3, 3)) - 1
    # A stroke's area is half its width times its outline, which is π/4 of its pixel edges.
    edges = sum(
        abs(np.diff(ink, axis=axis, prepend=0, append=0)).sum(axis=(1, 2)) for axis in (1, 2)
    )
    stroke = 2 * ink.sum(axis=(1, 2)) / (edges * np.pi / 4)
    size = np.sqrt(12) * np.maximum(pose.height, pose.width)  # of an even bar with that deviation
    table = pd.DataFrame(
        {
            "loops": _regions(~mask, _LEAST_HOLE, corners=False) - 1,  # one is the paper around
            "ends": np.bincount(digit[beside == 1], minlength=len(ink)),
            "pieces": _regions(mask, _LEAST_PIECE, corners=True),
            "thickness": stroke / size,
            "slant": -np.degrees(np.arctan(pose.slant)),
            "width": pose.width / pose.height,
        }
    )
    return table if frames.shape[1] > 1 else table.drop(columns="slant")


def _regions(masks: np.ndarray, least: int, corners: bool) -> np.ndarray:
    """Count each mask's connected regions of at least so many pixels."""
    masks = np.pad(masks, ((0, 0), (0, 1), (0, 0)))  # stacked as one picture, they must not touch
    links = ndimage.generate_binary_structure(2, 1 + corners)
    regions = ndimage.label(masks.reshape(-1, masks.shape[2]), links)[0].reshape(len(masks), -1)
    large = np.flatnonzero(np.bincount(regions.ravel())[1:] >= least) + 1
    return np.diff(
        np.searchsorted(large, np.maximum.accumulate(regions.max(1)), "right"), prepend=0
    )


def ink_evidence(
    frames: np.ndarray, recipe: Recipe, hyperplanes: Hyperplanes, own: int, rival: int
) -> np.ndarray:
    """Return how far each pixel of one digit's upright view speaks for `own` against `rival`.

    A patch of ink is rubbed out, and the digit is read again: if the centre falls, the patch spoke
    for `own`. Each pixel takes the mean of the patches that cover it. The strongest is ±1.
    With the recipe "whole", the view that is shown and rubbed is the whole picture.

    References
    ----------
    Zeiler and Fergus, "Visualizing and understanding convolutional networks", on occlusion.
    """
    view = -1 if recipe.name == WHOLE else 0
    is_ink = frames[view] >= min(_INK, frames[view].max())
    cells = np.unique(np.argwhere(is_ink) // _SPACING, axis=0) * _SPACING + (_SPACING - 1) / 2
    y, x = np.indices(is_ink.shape)
    distance = np.hypot(y - cells[:, 0, None, None], x - cells[:, 1, None, None])
    patches = np.clip(_PATCH + 1 - distance, 0, 1)
    rubbed = np.repeat(frames[None], len(patches) + 1, axis=0)  # the first is left whole
    rubbed[1:, view] = frames[view] * (1 - patches)
    if view == 0 and len(frames) > 1:
        y, x = matching_pixels(frames[1], frames[0])
        rubbed[1:, 1] = frames[1] * (1 - patches[:, y, x])
    centres = centres_of_pair(hyperplanes, recipe.features(rubbed, 1), own, rival)
    nearness = np.exp(-((distance / _PATCH) ** 2))
    evidence = is_ink * np.tensordot(centres[0] - centres[1:], nearness, 1)
    evidence /= nearness.sum(axis=0) + 1e-12
    return evidence / max(abs(evidence).max(), 1e-12)


def matching_pixels(ink: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each pixel of some ink, where it lies in a frame of the same ink."""
    source, target, (y, x) = _Pose.of(ink[None]), _Pose.of(frame[None]), np.indices(ink.shape)
    down = (y - source.y) * target.height / source.height
    across = (x - source.x - source.slant * (y - source.y)) * target.width / source.width
    places = [target.y + down, target.x + across + target.slant * down]
    y, x = np.rint(places).astype(int).clip(0, len(frame) - 1)
    return y, x


def centres_of_pair(planes: Hyperplanes, X: np.ndarray, own: int, rival: int) -> np.ndarray:
    """Return the centres for one class against another, without computing any other pair's."""
    pairs = list(combinations(range(len(planes.b)), 2))
    place = pairs.index((min(own, rival), max(own, rival))) if len(planes.kernels) > 1 else 0
    weights = planes.u[:, rival] * (planes.owner == own) - planes.u[:, own] * (
        planes.owner == rival
    )
    used = weights != 0
    centres = expand(planes.kernels[place], X, planes.vectors[used], weights[used])
    return centres + planes.b[own, rival]
