"""Multi-sphere support-vector clustering, as an estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import check_number
from ._growing import grow
from ._spheres import grade, rbf_gamma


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
        """Return each row's membership of each sphere (eqs 31–32).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_spheres_)
            1 at the centre, ½ at the radius, and falling towards 0 outside.
        """
        return grade(self.distances(X) / self.radii_, self.lambda1)
