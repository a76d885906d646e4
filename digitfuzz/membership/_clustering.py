"""The two clusterings of the papers: by support-vector spheres, and fuzzy c-means."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import check_number
from ._spheres import grade, grow, rbf_gamma


class MultiSphereClustering(ClusterMixin, BaseEstimator):
    """Cover the data with small spheres in an RBF kernel's feature space.

    The number of spheres is found, not given.

    Parameters
    ----------
    gamma : float or "scale", default="scale"
        Of the kernel. "scale" is a quarter of the inverse of the features' total variance.
    outside : float in (0, 1], default=0.1
        The share of its members that a sphere may leave outside its radius.
    lambda1 : float above −1, default=0.0
        λ₁ of eq 31. Larger values flatten the membership near the radius.
    max_samples : int, default=1000
        Spheres are grown on at most this many random rows, and then take in the rest, so the
        time is linear in the number of rows.
    random_state : int, RandomState or None, default=0
        Seeds that choice.

    Attributes
    ----------
    n_spheres_ : int
    radii_ : ndarray of shape (n_spheres_,)
    labels_ : ndarray of shape (n_samples,)
        The sphere with the nearest centre; 0 is the most populous.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> MultiSphereClustering().fit(X).n_spheres_
    3
    """

    def __init__(
        self,
        gamma: float | str = "scale",
        *,
        outside: float = 0.1,
        lambda1: float = 0.0,
        max_samples: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.gamma = gamma
        self.outside = outside
        self.lambda1 = lambda1
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Grow the spheres on the rows of X, and return self."""
        check_number("outside", self.outside, above=0, most=1)
        check_number("lambda1", self.lambda1, above=-1)
        check_number("max_samples", self.max_samples, least=1, whole=True)
        rows = validate_data(self, X, dtype=[np.float64, np.float32])
        chosen = np.sort(
            check_random_state(self.random_state).permutation(len(rows))[: self.max_samples]
        )
        self._spheres = grow(rows[chosen].astype(float), rbf_gamma(self.gamma, rows), self.outside)
        self.radii_ = self._spheres.radii
        self.n_spheres_ = len(self.radii_)
        self.labels_ = self._spheres.distances(rows).argmin(axis=1)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the sphere with the nearest centre, for each row of X."""
        return self.distances(X).argmin(axis=1)

    def distances(self, X: ArrayLike) -> np.ndarray:
        """Return the feature-space distance D from each row of X to each sphere's centre."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=[np.float64, np.float32])
        return self._spheres.distances(rows)

    def memberships(self, X: ArrayLike) -> np.ndarray:
        """Return each row's membership of each sphere: 1 at its centre, ½ at its radius."""
        return grade(self.distances(X) / self.radii_, self.lambda1)


class FuzzyCMeans(ClusterMixin, BaseEstimator):
    """Clustering in which each row belongs to every cluster by a degree.

    Parameters
    ----------
    n_clusters : int, default=2
    fuzzifier : float above 1, default=2.0
        The exponent m. Near 1 this is k-means.
    tol : float, default=1e-6
        Stop when the objective falls by less than this share of itself.
    max_iter : int, default=1000
        Rounds after which it stops with a `ConvergenceWarning`.
    random_state : int, RandomState or None, default=0
        Seeds the first centres, which are distinct rows.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    memberships_ : ndarray of shape (n_samples, n_clusters)
        Each row sums to 1.
    labels_ : ndarray of shape (n_samples,)
    n_iter_ : int

    Examples
    --------
    >>> np.sort(FuzzyCMeans().fit([[0], [0], [4], [4]]).cluster_centers_.ravel())
    array([0., 4.])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        fuzzifier: float = 2.0,
        tol: float = 1e-6,
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Find the centres of the rows of X, and return self."""
        check_number("n_clusters", self.n_clusters, least=1, whole=True)
        check_number("fuzzifier", self.fuzzifier, above=1)
        check_number("tol", self.tol, above=0)
        check_number("max_iter", self.max_iter, least=1, whole=True)
        rows = validate_data(self, X, dtype=float, ensure_min_samples=self.n_clusters)
        distinct = check_random_state(self.random_state).permutation(np.unique(rows, axis=0))
        centres = distinct[np.arange(self.n_clusters) % len(distinct)]
        last, self.n_iter_ = np.inf, 0
        while self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            squared = cdist(rows, centres, "sqeuclidean")
            weights = self._degrees(squared) ** self.fuzzifier
            objective = (weights * squared).sum()
            if last - objective <= self.tol * objective:
                break
            last, centres = objective, weights.T @ rows / weights.sum(axis=0)[:, None]
        else:
            warnings.warn(
                "fuzzy c-means did not settle; raise max_iter or tol",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.cluster_centers_ = centres
        self.memberships_ = self._degrees(cdist(rows, centres, "sqeuclidean"))
        self.labels_ = self.memberships_.argmax(axis=1)
        return self

    def memberships(self, X: ArrayLike) -> np.ndarray:
        """Return the degree to which each row of X belongs to each cluster."""
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, dtype=float)
        return self._degrees(cdist(rows, self.cluster_centers_, "sqeuclidean"))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the nearest cluster for each row of X."""
        return self.memberships(X).argmax(axis=1)

    def _degrees(self, squared: np.ndarray) -> np.ndarray:
        # Relative to the nearest centre nothing overflows, and a row on a centre gets 1 there.
        nearest = squared.min(axis=1, keepdims=True)
        closeness = np.divide(nearest, squared, out=np.ones_like(squared), where=squared > 0)
        closeness **= 1 / (self.fuzzifier - 1)
        return closeness / closeness.sum(axis=1, keepdims=True)
