"""Pick the digit's strokes out of a map of contrast, leaving specks and clutter."""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist
from skimage.filters import apply_hysteresis_threshold

from ._ink import pieces


def centrality(shape: tuple[int, ...]) -> np.ndarray:
    """1 in the middle of the picture, falling towards each edge."""
    y, x = (0.1 + 0.9 * np.sin(np.pi * (np.arange(n, dtype=np.float32) + 0.5) / n) for n in shape)
    return np.outer(y, x)


def _clutter(marks: np.ndarray) -> np.ndarray:
    """Mask the strips along the edges that are marked from end to end: a binding, a desk."""
    clutter = np.zeros_like(marks)
    for turns in range(4):
        side, mask = np.rot90(marks, turns), np.rot90(clutter, turns)
        strip = side[: len(side) // 4]
        sections = np.array([part.any(axis=1) for part in np.array_split(strip, 8, axis=1)])
        reach = max(3, len(side) // 25)  # allows for a tilted page
        busy = np.flatnonzero(ndimage.maximum_filter1d(sections, reach, axis=1).sum(axis=0) >= 7)
        if len(busy):
            mask[: busy[-1] + 1] = True
    return clutter


def find_strokes(contrast: np.ndarray, noise: float) -> np.ndarray:
    """Return the heaviest group of nearby strokes."""
    least, nothing = 6 * noise, np.zeros(contrast.shape, bool)
    if contrast.max() < max(least, 0.02):
        return nothing
    weight = centrality(contrast.shape)
    labels, areas = pieces(contrast > least)
    clutter = _clutter((areas > 6)[labels])
    # Clutter is dropped piece by piece, since the digit may reach into a cluttered strip.
    inside = np.bincount(labels.ravel(), clutter.ravel()) / np.maximum(areas, 1)
    contrast = np.where(((inside > 0.5) & (areas > 0))[labels], 0, contrast)

    # The strongest stroke sets the threshold for all.
    labels, areas = pieces(ndimage.maximum_filter(contrast > least, 5))
    strength = np.maximum(contrast - least, 0)
    mass = np.bincount(labels.ravel(), (strength * np.sqrt(strength) * weight).ravel())
    if mass.max() == 0:
        return nothing
    main = contrast[(labels == mass.argmax()) & (contrast > least)]
    level = np.sqrt(np.quantile(main**2, 0.85, weights=main, method="inverted_cdf"))
    strokes = apply_hysteresis_threshold(
        contrast, max(0.33 * level, 3.5 * noise), max(0.5 * level, least)
    )

    labels, areas = pieces(strokes)
    mass = np.bincount(labels.ravel(), (contrast * weight).ravel())
    mass[0] = 0
    return _gather(labels, mass) if mass.any() else nothing


def _gather(labels: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Starting from each heavy piece, join those within reach; return the heaviest group."""
    heavy = np.argsort(-mass)[:60]
    heavy = heavy[mass[heavy] > 0.01 * mass.max()]
    y, x = np.nonzero(np.isin(labels, heavy))
    owners = labels[y, x]
    points = [np.c_[y, x][owners == label] for label in heavy]
    points = [p[:: len(p) // 100 + 1] for p in points]
    starts = np.cumsum([0] + [len(p) for p in points[:-1]])
    everything = np.vstack(points)
    gaps = np.array([np.minimum.reduceat(cdist(p, everything).min(axis=0), starts) for p in points])
    best = np.zeros(len(heavy), bool)
    for seed in range(min(len(heavy), 5)):
        group = np.arange(len(heavy)) == seed
        while True:
            size = np.ptp(np.vstack([points[k] for k in np.flatnonzero(group)]), axis=0).max()
            # A bar that misses its stem is heavy and may lie further off than a crumb of pencil.
            share = mass[heavy] / mass[heavy[group]].sum()
            near = gaps[group].min(axis=0) < 4 + size * np.interp(share, [0.01, 0.15], [0.05, 0.35])
            if not (near & ~group).any():
                break
            group |= near
        if mass[heavy[group]].sum() > mass[heavy[best]].sum():
            best = group
    return np.isin(labels, heavy[best])
