"""What the strokes of framed digits are like, and which class each stroke speaks for.

Both work on the frames, which is all of the ink that the classifier sees.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.morphology import skeletonize

from ..preprocessing import WHOLE, Recipe
from ..svm import Hyperplanes

_LEAST_HOLE, _LEAST_PIECE = 2, 4  # pixels of a frame; anything smaller is grain
_SPACING, _PATCH = 4, 2.5  # pixels between the patches that are rubbed out, and their radius
_INK = 64  # of 255: fainter pixels are the blurred rim of a stroke


class _Pose(NamedTuple):
    """Where the ink of each frame lies, and how it spreads. Each has the shape (n, 1, 1)."""

    y: np.ndarray
    x: np.ndarray
    slant: np.ndarray
    height: np.ndarray
    width: np.ndarray
    """The standard deviation across, once the ink is sheared upright."""

    @classmethod
    def of(cls, ink: np.ndarray) -> "_Pose":
        weights = ink / ink.sum(axis=(1, 2), keepdims=True)
        y, x = np.arange(ink.shape[1])[:, None], np.arange(ink.shape[2])

        def mean(values: np.ndarray) -> np.ndarray:
            return np.sum(weights * values, axis=(1, 2), keepdims=True)

        down, across = y - mean(y), x - mean(x)
        pixel = 1 / 12  # the variance of one, which keeps a thin line finite
        variance = mean(down**2) + pixel
        slant = mean(down * across) / variance
        width = np.sqrt(mean((across - slant * down) ** 2) + pixel)
        return cls(mean(y), mean(x), slant, np.sqrt(variance), width)


def traits(frames: np.ndarray) -> pd.DataFrame:
    """Measure each digit. docs/explain.md defines the traits.

    A recipe with a single view has sheared it upright, and so knows no slant.
    """
    ink = frames[:, min(1, frames.shape[1] - 1)].astype(np.float32)
    ink /= ink.max(axis=(1, 2), keepdims=True)
    mask, pose = np.pad(ink > 0.5, ((0, 0), (1, 1), (1, 1))), _Pose.of(ink)
    skeleton = skeletonize(mask.reshape(-1, mask.shape[2])).reshape(mask.shape)
    beside = ndimage.convolve(skeleton.astype(np.uint8), np.ones((1, 3, 3), np.uint8)) - skeleton
    # A stroke's area is half its width times its outline, which is π/4 of its pixel edges.
    edges = sum(
        abs(np.diff(ink, axis=axis, prepend=0, append=0)).sum(axis=(1, 2)) for axis in (1, 2)
    )
    stroke = 2 * ink.sum(axis=(1, 2)) / (edges * np.pi / 4)
    size = (
        np.sqrt(12) * np.maximum(pose.height, pose.width).ravel()
    )  # of an even bar with that deviation
    table = pd.DataFrame(
        {
            "loops": _regions(~mask, _LEAST_HOLE, corners=False) - 1,  # one is the paper around
            "ends": np.sum(skeleton & (beside == 1), axis=(1, 2)),
            "pieces": _regions(mask, _LEAST_PIECE, corners=True),
            "thickness": stroke / size,
            "slant": -np.degrees(np.arctan(pose.slant.ravel())),
            "width": (pose.width / pose.height).ravel(),
        }
    )
    return table if frames.shape[1] > 1 else table.drop(columns="slant")


def _regions(masks: np.ndarray, least: int, corners: bool) -> np.ndarray:
    """Count each mask's connected regions of at least so many pixels."""
    links = np.zeros((3, 3, 3), bool)
    links[1] = ndimage.generate_binary_structure(2, 1 + corners)
    regions = ndimage.label(masks, links)[0]
    sizes = np.bincount(regions.ravel())[1:]
    owners = np.array([box[0].start for box in ndimage.find_objects(regions)], int)
    return np.bincount(owners[sizes >= least], minlength=len(masks))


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
    shown = frames[-1 if recipe.name == WHOLE else 0]
    is_ink = shown >= min(_INK, shown.max())
    cells = np.unique(np.argwhere(is_ink) // _SPACING, axis=0) * _SPACING + (_SPACING - 1) / 2
    y, x = np.indices(is_ink.shape)
    distance = np.hypot(y - cells[:, 0, None, None], x - cells[:, 1, None, None])
    patches = np.clip(_PATCH + 1 - distance, 0, 1)
    fall = _fall_of_centre(frames, patches, recipe, hyperplanes, own, rival)
    nearness = np.exp(-((distance / _PATCH) ** 2))
    evidence = is_ink * np.tensordot(fall, nearness, 1) / (nearness.sum(axis=0) + 1e-12)
    return evidence / max(abs(evidence).max(), 1e-12)


def _fall_of_centre(
    frames: np.ndarray,
    patches: np.ndarray,
    recipe: Recipe,
    hyperplanes: Hyperplanes,
    own: int,
    rival: int,
) -> np.ndarray:
    """Rub each patch of the upright view out of all the ink's views, and return the change."""
    rubbed = np.repeat(frames[None], len(patches) + 1, axis=0)
    shown = -1 if recipe.name == WHOLE else 0
    rubbed[1:, shown] = frames[shown] * (1 - patches)
    if shown == 0 and len(frames) > 1:
        y, x = matching_pixels(frames[1], frames[0])
        rubbed[1:, 1] = frames[1] * (1 - patches[:, y, x])
    centre = centres_of_pair(hyperplanes, recipe.features(rubbed, 1), own, rival)
    return centre[0] - centre[1:]


def matching_pixels(ink: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each pixel of some ink, where it lies in a frame of the same ink."""
    source, target, (y, x) = _Pose.of(ink[None]), _Pose.of(frame[None]), np.indices(ink.shape)
    down = (y - source.y) * target.height / source.height
    across = (x - source.x - source.slant * (y - source.y)) * target.width / source.width
    places = np.r_[target.y + down, target.x + across + target.slant * down]
    y, x = np.rint(places).astype(int).clip(0, len(frame) - 1)
    return y, x


def centres_of_pair(planes: Hyperplanes, X: np.ndarray, own: int, rival: int) -> np.ndarray:
    """Return the centres for one class against another, without computing any other pair's."""
    pair = sorted([own, rival])
    u, t, both = planes.u[:, pair], planes.t[:, pair], np.ix_(pair, pair)
    used = np.isin(planes.owner, pair) & u.any(axis=1)
    place = list(combinations(range(len(planes.b)), 2)).index((pair[0], pair[1]))
    alone = replace(
        planes,
        kernels=planes.kernels if len(planes.kernels) == 1 else planes.kernels[place : place + 1],
        vectors=planes.vectors[used],
        owner=(planes.owner[used] == pair[1]).astype(int),
        u=u[used],
        t=t[used],
        b=planes.b[both],
        d=planes.d[both],
    )
    return alone.outputs(X, np.full(len(X), pair.index(own))).labelled.centre
