"""Vague values, their similarity, and the vague sigmoid kernel.

Our copy of the paper lacks its formulas, so these are reconstructed; see docs/method.md.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, clone
from sklearn.utils import check_array, check_X_y
from sklearn.utils.validation import check_is_fitted

from .._checks import InputError, check_choice, check_number
from .._compile import compiled
from .._solvers import Kernel, sigmoid_like
from ..membership import FuzzyCMeans


def vague_points(values: ArrayLike) -> np.ndarray:
    """Return vague values as 3-D points, sharing out the hesitation π = 1 − t − f.

    Parameters
    ----------
    values : array-like of shape (..., 2)
        Intervals [t, 1 − f].

    Returns
    -------
    ndarray of shape (..., 3)
        (t(1 + π), f(1 + π), π²), which sums to 1.

    Examples
    --------
    >>> vague_points([0.5, 0.8])
    array([0.65, 0.26, 0.09])
    """
    low, high = np.moveaxis(np.asarray(values, dtype=float), -1, 0)
    if not np.all((low >= 0) & (low <= high) & (high <= 1)):
        raise InputError("a vague value is an interval [t, 1 − f] within [0, 1]")
    hesitation = high - low
    return np.stack([low * (1 + hesitation), (1 - high) * (1 + hesitation), hesitation**2], -1)


def vague_similarity(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Return 1 − ‖P − P′‖/√2 for every pair of vague values.

    Parameters
    ----------
    first, second : array-like of shape (n, 2) or (n, n_features, 2)
        With a value for each feature, the similarity is their mean.

    Returns
    -------
    ndarray of shape (len(first), len(second))
        Values in [0, 1].
    """
    P, Q = (points.reshape(len(points), -1, 3) for points in map(vague_points, (first, second)))
    if P.shape[1] != Q.shape[1]:
        raise InputError(f"the samples have {P.shape[1]} and {Q.shape[1]} vague values each")
    return _similarity(P, np.ascontiguousarray(Q.transpose(1, 2, 0)))


@dataclass(eq=False, repr=False)
class VagueSigmoidKernel(BaseEstimator):
    """The kernel g(gamma·S + coef0), where S is the similarity of two rows' vague values.

    g(z) = 2z − z|z| for |z| < 1, and the sign of z elsewhere. Once fitted to two classes, the
    object is called with two arrays of rows. As the `kernel` of a classifier it is cloned and
    fitted inside `fit`.

    Parameters
    ----------
    form : {"per_feature", "literal"}, default="per_feature"
        "literal" follows the paper: one value a row, from its distances to two fuzzy c-means
        centres. "per_feature" is our extension: one value a feature, from the class means.
    gamma : float or "auto", default="auto"
        The paper's a; "auto" is 1 / n_features.
    coef0 : float, default=0.0
        The paper's r, between −1 − gamma and 1. Outside that range the kernel is constant.
    random_state : int, RandomState or None, default=0
        Seeds fuzzy c-means.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    centres_ : ndarray of shape (2, n_features)
    radii_ : ndarray of shape (2, 1) or (2, n_features)
        Each class's largest distance from its centre.
    """

    form: str = "per_feature"
    _: KW_ONLY
    gamma: float | str = "auto"
    coef0: float = 0.0
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find each class's centre and radius, and return self."""
        check_choice("form", self.form, ("per_feature", "literal"))
        rows, labels = check_X_y(X, y, dtype=float)
        if self.gamma != "auto":
            check_number("gamma", self.gamma, above=0)
        self.gamma_ = 1 / rows.shape[1] if self.gamma == "auto" else float(self.gamma)
        check_number("coef0", self.coef0)
        if not -1 - self.gamma_ < self.coef0 < 1:
            raise InputError(
                f"coef0={self.coef0:g} makes the vague sigmoid kernel constant; "
                f"it must lie between {-1 - self.gamma_:g} and 1"
            )
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(f"vague values need two classes; y has {len(self.classes_)}")
        self.centres_ = np.array([rows[codes == k].mean(axis=0) for k in (0, 1)])
        if self.form == "literal":
            clusters = FuzzyCMeans(2, random_state=self.random_state).fit(rows)
            # Of the two ways to match clusters with classes, take the nearer.
            apart = cdist(self.centres_, clusters.cluster_centers_, "sqeuclidean")
            order = [0, 1] if apart.trace() <= apart[::-1].trace() else [1, 0]
            self.centres_ = clusters.cluster_centers_[order]
        self.radii_ = np.array([self._distances(rows[codes == k], k).max(axis=0) for k in (0, 1)])
        return self

    def vague_values(self, X: ArrayLike) -> np.ndarray:
        """Return the intervals [t, 1 − f] for belonging to `classes_[1]`. No label is needed.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 1, 2), or (n_samples, n_features, 2) per feature
        """
        check_is_fitted(self)
        rows = check_array(X, dtype=float)
        if rows.shape[1] != self.centres_.shape[1]:
            raise InputError(f"X has {rows.shape[1]} features, not {self.centres_.shape[1]}")
        q, p = (self._distances(rows, k) / np.maximum(self.radii_[k], 1e-12) for k in (0, 1))
        lean = np.divide(q, p + q, out=np.full_like(p, 0.5), where=p + q > 0)
        if self.form == "literal":
            regions = [(p <= 1) & (q <= 1), p <= 1, q <= 1]
            truth = np.select(regions, [(1 - p) / 2, 1 - p / 2, q / 2], lean)
            return np.stack([truth, np.where(regions[0], (1 + q) / 2, truth)], axis=-1)
        hesitation = np.maximum(1 - np.maximum(p, q), 0)
        truth = (1 - hesitation) * lean
        return np.stack([truth, np.minimum(truth + hesitation, 1)], axis=-1)

    def __call__(self, X: ArrayLike, Y: ArrayLike) -> np.ndarray:
        """Return the kernel matrix of two arrays of rows."""
        if not len(X) or not len(Y):  # type: ignore[arg-type]
            return np.empty((len(X), len(Y)))  # type: ignore[arg-type]
        similarity = vague_similarity(self.vague_values(X), self.vague_values(Y))
        return sigmoid_like(self.gamma_ * similarity + self.coef0)

    def _distances(self, X: np.ndarray, k: int) -> np.ndarray:
        offsets = X - self.centres_[k]
        if self.form == "literal":
            return np.linalg.norm(offsets, axis=1, keepdims=True)
        return np.abs(offsets)


def for_two_classes(kernel: Kernel, X: np.ndarray, y: np.ndarray, used: np.ndarray) -> Kernel:
    """Fit a vague kernel to the `used` rows. Any other kernel learns nothing."""
    if not isinstance(kernel.form, VagueSigmoidKernel):
        return kernel
    return replace(kernel, form=clone(kernel.form).fit(X[used], y[used]))


@compiled
def _similarity(P: np.ndarray, Q: np.ndarray) -> np.ndarray:
    """P is (sample, feature, axis) and Q is (feature, axis, sample), which vectorises."""
    total = np.zeros((len(P), Q.shape[2]))
    for i in range(len(P)):
        row = total[i]
        for k in range(len(Q)):
            (t, f, h), ts, fs, hs = P[i, k], Q[k, 0], Q[k, 1], Q[k, 2]
            for j in range(len(row)):
                row[j] += np.sqrt((t - ts[j]) ** 2 + (f - fs[j]) ** 2 + (h - hs[j]) ** 2)
    return np.maximum(1 - total / (len(Q) * np.sqrt(2)), 0)
