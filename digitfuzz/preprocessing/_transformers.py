"""The steps from pictures to features, as scikit-learn transformers."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import InputError, check_number
from ._frames import binary_frames
from ._gradients import DIRECTIONS, gradients
from ._ink._result import Ink
from ._pictures import Pictures, with_inks
from ._recipes import Recipe, map_rows


class _PictureTransformer(TransformerMixin, BaseEstimator):
    """Pictures in, float32 rows out."""

    def _checked(self, X: Any, reset: bool) -> Any:
        """Hold rows of pixels to the names and count of the columns that were fitted.

        Pictures that are given as such have no columns, and may have any size.
        """
        if reset:
            for name in ("n_features_in_", "feature_names_in_"):
                if hasattr(self, name):
                    delattr(self, name)
        if len(getattr(X, "shape", ())) != 2:
            return X
        if reset or hasattr(self, "n_features_in_"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        is_table = hasattr(X, "columns")  # perhaps of nullable integers
        return check_array(X, ensure_all_finite=False) if is_table else X

    def _names(self, count: int) -> np.ndarray:
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{k}" for k in range(count)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class ToneFeatures(_PictureTransformer):
    """Describe pictures of digits by the recipe ``"tone"``.

    The ink is found as by `DigitNormalizer`, but keeps its tone. It is drawn twice, upright and
    as it leans, and each view is described as by `GradientFeatures`. The leading principal
    components of the two, partly whitened and shifted so that none is negative, are the features.

    Parameters
    ----------
    n_jobs : int or None, default=-1
        Threads; -1 uses every core. Each holds one large picture at a time.

    Attributes
    ----------
    projection_ : ndarray of shape (784, n_features)
        The whitened components. There are fewer than usual if the digits were very few.
    offset_ : ndarray of shape (n_features,)
        What is added after projecting.

    Examples
    --------
    >>> from digitfuzz import load_sample
    >>> ToneFeatures().fit_transform(load_sample().images[:300]).shape
    (300, 160)
    """

    def __init__(self, n_jobs: int | None = -1) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the components from pictures, given as for `transform`. Labels are not used."""
        return self._learn(self._frames(self._checked(X, reset=True)))

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit and transform, reading each picture once."""
        frames = self._frames(self._checked(X, reset=True))
        return self._learn(frames)._features(frames)

    def transform(self, X: Any) -> np.ndarray:
        """Compute the features.

        Parameters
        ----------
        X : sequence of 2-D arrays, or array of shape (n, height, width) or (n, side * side)
            Grey pictures. `digitfuzz.load` makes these from colour pictures and files.

        Returns
        -------
        ndarray of float32, of shape (n, n_features)
        """
        check_is_fitted(self)
        return self._features(self._frames(self._checked(X, reset=False)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each feature, the strongest component first."""
        check_is_fitted(self)
        return self._names(len(self.offset_))

    def _frames(self, X: Any) -> np.ndarray:
        return Pictures.of(X, "tone", self.n_jobs).frames

    def _learn(self, frames: np.ndarray) -> Self:
        learnt = Recipe.fit("tone", frames, self.n_jobs).learnt
        self.projection_, self.offset_ = learnt["projection"], learnt["offset"]
        return self

    def _features(self, frames: np.ndarray) -> np.ndarray:
        learnt = {"projection": self.projection_, "offset": self.offset_}
        return Recipe("tone", learnt).features(frames, self.n_jobs)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags


class DigitNormalizer(_PictureTransformer):
    """Binarise pictures of digits, and normalise their position, size, slant and stroke width.

    Pictures may be of any size, range of values and polarity. Specks, shadows, ruled lines,
    a box's edges and whatever else lies along an edge are removed. Each picture is treated
    on its own, and nothing is learnt. A picture without ink gives a row of zeros.

    Parameters
    ----------
    size : int, default=32
        Pixels a side in the result.
    deslant : bool, default=True
        Whether to shear each digit upright.
    n_jobs : int or None, default=-1
        Threads; -1 uses every core. Each holds one large picture at a time.

    Examples
    --------
    >>> DigitNormalizer().fit_transform([np.eye(9), np.eye(40)]).shape
    (2, 1024)
    """

    def __init__(self, size: int = 32, deslant: bool = True, n_jobs: int | None = -1) -> None:
        self.size = size
        self.deslant = deslant
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters, note any columns, and return self."""
        self._check_parameters()
        self._checked(X, reset=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Normalise each picture.

        Parameters
        ----------
        X : sequence of 2-D arrays, or array of shape (n, height, width) or (n, side * side)
            Grey pictures. `digitfuzz.load` makes these from colour pictures and files.

        Returns
        -------
        ndarray of float32, of shape (n, size * size)
            Ink from 0 to 1, row by row: ready for `GradientFeatures`, or for use as it is.
        """
        self._check_parameters()
        X = self._checked(X, reset=False)
        out = np.zeros((len(X), self.size, self.size), np.float32)

        def normalise(rows: list[int], _: list[np.ndarray], inks: list[Ink]) -> None:
            out[rows] = binary_frames([ink.binary() for ink in inks], self.deslant, self.size)

        with_inks(normalise, X, self.n_jobs)
        return np.minimum(out, 1, out=out).reshape(len(out), self.size**2)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each pixel of the result."""
        return self._names(self.size**2)

    def _check_parameters(self) -> None:
        check_number("size", self.size, least=4, whole=True)


class GradientFeatures(_PictureTransformer):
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
        """Check the parameters, note any columns, and return self."""
        self._check_parameters()
        self._checked(X, reset=True)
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
        self._check_parameters()
        X = self._checked(X, reset=False)
        pixels = check_array(X, dtype=np.float32, order="C", allow_nd=True, input_name="X")
        size = math.isqrt(pixels[0].size)
        if pixels.shape[1:] not in {(size * size,), (size, size)}:
            raise InputError(
                f"GradientFeatures needs square pictures, not shape {pixels.shape[1:]}; "
                "put DigitNormalizer before it"
            )
        frames = pixels.reshape(-1, size, size)
        return map_rows(lambda some: gradients(some, self.grid), frames, self.n_jobs)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return a name for each feature."""
        return self._names(DIRECTIONS * self.grid**2)

    def _check_parameters(self) -> None:
        check_number("grid", self.grid, least=1, whole=True)
