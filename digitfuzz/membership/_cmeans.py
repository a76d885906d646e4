"""Fuzzy c-means."""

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
