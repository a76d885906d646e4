"""Gradient-direction features."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array

from .._checks import check_number
from .._compile import compiled
from ._batches import in_batches


class GradientFeatures(TransformerMixin, BaseEstimator):
    """Describe normalised digits by the directions of their outlines.

    Sobel gradients are split over eight directions and pooled with Gaussians on a grid. The
    square roots of the sums, scaled to unit length, are the features. Nothing is learnt.

    Parameters
    ----------
    grid : int, default=7
        Pooling points a side. There are ``8 * grid**2`` features, none negative.
    n_jobs : int or None, default=-1
        Threads; -1 uses every core.

    Examples
    --------
    >>> GradientFeatures().fit_transform([np.eye(32)]).shape
    (1, 392)
    """

    def __init__(self, grid: int = 7, n_jobs: int | None = -1) -> None:
        self.grid = grid
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Check the parameters, and return self."""
        check_number("grid", self.grid, least=1, whole=True)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Compute the features.

        Parameters
        ----------
        X : array-like of shape (n, size * size) or (n, size, size)
            Square pictures with light ink, as `DigitNormalizer` gives them.

        Returns
        -------
        ndarray of float32, of shape (n, 8 * grid**2)
        """
        self.fit(X)
        pixels = check_array(X, dtype=np.float32, order="C", allow_nd=True, input_name="X")
        size = math.isqrt(pixels[0].size)
        if pixels.shape[1:] not in {(size * size,), (size, size)}:
            raise ValueError(
                f"GradientFeatures needs square pictures, not shape {pixels.shape[1:]}; "
                "put DigitNormalizer before it"
            )
        images = pixels.reshape(-1, size, size)
        spacing = size / self.grid
        points = (np.arange(self.grid) + 0.5) * spacing - 0.5
        sigma = 0.54 * spacing  # blurs away the detail that the grid is too coarse to sample
        pooling = np.exp(
            -0.5 * ((np.arange(-1, size + 1)[:, None] - points) / sigma) ** 2, dtype=np.float32
        )
        features = np.empty((len(images), 8 * self.grid**2), np.float32)
        in_batches(
            lambda part: _describe(images[part], pooling, features[part]),
            len(images),
            2048,
            self.n_jobs,
        )
        return features

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@compiled
def _describe(images: np.ndarray, pooling: np.ndarray, out: np.ndarray) -> None:
    span, grid = pooling.shape  # a pixel more on each side, for ink at the very edge
    padded = np.zeros((span + 2, span + 2), np.float32)
    planes = np.empty((span, 8, span), np.float32)
    by_rows = np.empty((grid, 8, span), np.float32)
    zero, two, root = np.float32(0), np.float32(2), np.float32(np.sqrt(2))
    for n in range(len(images)):
        for y in range(span - 2):
            for x in range(span - 2):
                padded[y + 2, x + 2] = images[n, y, x]
        for y in range(span):
            up, mid, down = padded[y], padded[y + 1], padded[y + 2]
            for x in range(span):
                gx = up[x + 2] - up[x] + two * (mid[x + 2] - mid[x]) + down[x + 2] - down[x]
                gy = down[x] - up[x] + two * (down[x + 1] - up[x + 1]) + down[x + 2] - up[x + 2]
                # The gradient as a sum of the two nearest of the eight directions.
                planes[y, 0, x] = max(gx - abs(gy), zero)
                planes[y, 1, x] = root * max(min(gx, gy), zero)
                planes[y, 2, x] = max(gy - abs(gx), zero)
                planes[y, 3, x] = root * max(min(-gx, gy), zero)
                planes[y, 4, x] = max(-gx - abs(gy), zero)
                planes[y, 5, x] = root * max(min(-gx, -gy), zero)
                planes[y, 6, x] = max(-gy - abs(gx), zero)
                planes[y, 7, x] = root * max(min(gx, -gy), zero)
        by_rows[:] = 0
        for i in range(grid):
            target = by_rows[i].reshape(-1)
            for y in range(span):
                weight, source = pooling[y, i], planes[y].reshape(-1)
                if weight > 1e-4:
                    for k in range(len(target)):
                        target[k] += weight * source[k]
        features = out[n].reshape(grid * 8, grid)
        features[:] = 0
        lines = by_rows.reshape(grid * 8, span)
        for j in range(grid):
            weights = pooling[:, j].copy()
            for k in range(grid * 8):
                total = zero
                for x in range(span):
                    total += weights[x] * lines[k, x]
                features[k, j] = total
        scale = np.float32(1 / max(out[n].sum(), 1e-30))
        for k in range(out.shape[1]):
            out[n, k] = np.sqrt(out[n, k] * scale)
