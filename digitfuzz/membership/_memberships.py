"""The memberships: by spheres, those of Lin and Wang's FSVM and of WCS-FSVM, and the S-curve."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import InputError, check_number
from .._solvers import Kernel, expand
from ._neighbours import agreement, spread_labels
from ._spheres import Placing, Spheres, Styles, find_styles, grade, rbf_gamma


class Membership(BaseEstimator, ABC):
    """An estimator that gives each labelled row a value in (0, 1]."""

    _dtype: tuple[type, ...] = (np.float64,)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Compute `memberships_`, one for each row of X, and return self."""
        rows, labels = validate_data(self, X, y, dtype=list(self._dtype))
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.memberships_ = self._memberships(rows, codes)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @abstractmethod
    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return μ, given classes numbered from 0."""


class SphereMembership(Membership):
    """Give each row its best membership among the spheres of its class (eq 31).

    Each class is clustered alone, as by `MultiSphereClustering`. A sphere is disowned, and
    gives no membership, if it holds under `min_share` of the class or if most of its members'
    nearest neighbours carry another label.

    With the paper's λ₁ = 0 the values crowd around ½, and mostly halve a classifier's C. Near
    −1 they stay high inside a sphere and fall steeply outside it, which tells digits apart.

    The rows that fix a sphere lie on its surface, and so have a membership of exactly ½. With
    few rows and many features, a third of them or more may do so. New rows seldom do.

    Parameters
    ----------
    gamma, outside, lambda1, max_samples, random_state
        As for `MultiSphereClustering`; `max_samples` holds for each class.
    min_share : float in [0, 1], default=0.03
        At 0, a rare style of three rows or more is kept if its neighbours agree with it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    memberships_ : ndarray of shape (n_samples,)
        μ, in (0, 1].
    spheres_ : DataFrame
        A row for each sphere: label, size, radius, agreement (of neighbours), disowned.
    sphere_of_ : ndarray of shape (n_samples,)
        The row of `spheres_` that gives each μ.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.1], [5.0], [5.1], [5.2], [5.1]]
    >>> mu = SphereMembership().fit(X, [2, 2, 2, 2, 7, 7, 7, 7]).memberships_
    >>> mu.round(2)[:3]
    array([0.5 , 0.99, 0.5 ])
    """

    _dtype = (np.float64, np.float32)

    def __init__(
        self,
        gamma: float | str = "scale",
        *,
        outside: float = 0.1,
        lambda1: float = 0.0,
        max_samples: int = 1000,
        random_state: int | np.random.RandomState | None = 0,
        min_share: float = 0.03,
    ) -> None:
        self.gamma = gamma
        self.outside = outside
        self.lambda1 = lambda1
        self.max_samples = max_samples
        self.random_state = random_state
        self.min_share = min_share

    def locate(self, X: ArrayLike, y: ArrayLike | None = None) -> pd.DataFrame:
        """Return the membership of any rows, with the sphere and the distance that give it.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,), optional
            Each row's class. By default, the class of which it is the best member.

        Returns
        -------
        DataFrame
            `label`; `sphere`, a row of `spheres_`; the `distance` from its centre; its `radius`;
            and `membership`, which is 1 at the centre and ½ at the radius.

        Examples
        --------
        >>> fitted = SphereMembership().fit([[0], [1], [2], [7], [8], [9]], [2, 2, 2, 7, 7, 7])
        >>> fitted.locate([[1], [7]], [2, 2]).round(2)
           label  sphere  distance  radius  membership
        0      2       0      0.03    0.19        0.91
        1      2       0      0.98    0.19        0.10
        """
        check_is_fitted(self)
        rows, styles = validate_data(self, X, reset=False, dtype=list(self._dtype)), self._styles
        if y is None:
            reach = styles.spheres.distances(rows) / styles.spheres.radii
            codes = styles.owner[np.where(styles.disowned, np.inf, reach).argmin(axis=1)]
        else:
            labels = column_or_1d(y)
            check_consistent_length(rows, labels)
            codes = pd.Index(self.classes_).get_indexer(labels)
            if codes.min() < 0:
                raise InputError(
                    f"y has the label {labels.tolist()[codes.argmin()]!r}, and the classes are "
                    f"{self.classes_.tolist()}"
                )
        placing = styles.place(rows, codes)
        radius = styles.spheres.radii[placing.sphere]
        return pd.DataFrame(
            {
                "label": self.classes_[codes],
                "sphere": placing.sphere,
                "distance": placing.reach * radius,
                "radius": radius,
                "membership": grade(placing.reach, self.lambda1),
            }
        )

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("outside", self.outside, above=0, most=1)
        check_number("lambda1", self.lambda1, above=-1)
        check_number("max_samples", self.max_samples, least=1, whole=True)
        check_number("min_share", self.min_share, least=0, most=1)
        rng = check_random_state(self.random_state)
        styles = find_styles(
            X, codes, rbf_gamma(self.gamma, X), rng, self.outside, self.max_samples, self.min_share
        )
        placing = styles.place(X, codes)
        self._styles, self._placing = styles, placing
        self.sphere_of_ = placing.sphere
        self.spheres_ = pd.DataFrame(
            {
                "label": self.classes_[styles.owner],
                "size": np.bincount(placing.home, minlength=len(styles.owner)),
                "radius": styles.spheres.radii,
                "agreement": styles.agreement,
                "disowned": styles.disowned,
            }
        )
        return grade(placing.reach, self.lambda1)


def geometry(fitted: SphereMembership) -> tuple[Styles, Placing]:
    """Return the spheres behind the memberships, and where the training rows lie among them."""
    return fitted._styles, fitted._placing


class ClassCentreMembership(Membership):
    """μ = 1 − ‖x − class mean‖ / (class radius + delta), after Lin and Wang (2002).

    Parameters
    ----------
    delta : float, default=0.01
        Keeps the farthest row's membership above 0.
    """

    def __init__(self, delta: float = 0.01) -> None:
        self.delta = delta

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("delta", self.delta, above=0)
        mu = np.empty(len(X))
        for rows in _classes(codes):
            distance = np.linalg.norm(X[rows] - X[rows].mean(axis=0, dtype=float), axis=1)
            mu[rows] = 1 - distance / (distance.max() + self.delta)
        return mu


class KernelTargetMembership(Membership):
    """Rank rows by Σⱼ yᵢyⱼk(xᵢ, xⱼ), after Lin and Wang (2004).

    μ = floor + (1 − floor)·g**power, where g ramps from 0 to 1 between two quantiles of that
    sum within the row's class.

    Parameters
    ----------
    gamma : float or "scale", default="scale"
        Of the RBF kernel, as for `MultiSphereClustering`.
    ramp : (float, float), default=(0.05, 0.5)
        The two quantiles.
    floor : float in (0, 1], default=0.1
    power : float, default=1.0
    """

    def __init__(
        self,
        gamma: float | str = "scale",
        *,
        ramp: tuple[float, float] = (0.05, 0.5),
        floor: float = 0.1,
        power: float = 1.0,
    ) -> None:
        self.gamma = gamma
        self.ramp = ramp
        self.floor = floor
        self.power = power

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("ramp[0]", self.ramp[0], least=0)
        check_number("ramp[1]", self.ramp[1], above=self.ramp[0], most=1)
        signs = np.where(np.array(_classes(codes)).T, 1.0, -1.0)
        sums = expand(Kernel("rbf", rbf_gamma(self.gamma, X)), X, X, signs)
        trust = np.empty(len(X))
        for code, rows in enumerate(_classes(codes)):
            low, high = np.quantile(sums[rows, code], self.ramp)
            trust[rows] = np.interp(sums[rows, code], [low, high], [0, 1])
        return _lift(trust, self.floor, self.power)


class NeighbourMembership(Membership):
    """μ = floor + (1 − floor)·g**power, after Lin and Wang (2004).

    g is the share of a row's nearest neighbours that carry its label.

    Parameters
    ----------
    n_neighbors : int, default=10
    floor : float in (0, 1], default=0.1
    power : float, default=2.0
    """

    def __init__(self, n_neighbors: int = 10, *, floor: float = 0.1, power: float = 2.0) -> None:
        self.n_neighbors = n_neighbors
        self.floor = floor
        self.power = power

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("n_neighbors", self.n_neighbors, least=1, whole=True)
        rows = np.arange(len(X))
        return _lift(agreement(X, codes, rows, rows, self.n_neighbors), self.floor, self.power)


class AgreementMembership(Membership):
    """μ = floor + (1 − floor)·g**power, where g is how far the other rows agree with a label.

    Their labels are spread over the graph of neighbours, as in Zhou and others' "Learning with
    local and global consistency". g is what reaches a row of its own class, over what reaches it
    of the strongest. So unlike `NeighbourMembership`, it sees past a clump of wrong labels.

    Parameters
    ----------
    n_neighbors : int, default=8
    alpha : float in (0, 1), default=0.95
        The share of a label that each step passes on.
    floor : float in (0, 1], default=0.01
    power : float, default=2.0
    """

    def __init__(
        self, n_neighbors: int = 8, *, alpha: float = 0.95, floor: float = 0.01, power: float = 2.0
    ) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.floor = floor
        self.power = power

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("n_neighbors", self.n_neighbors, least=1, whole=True)
        check_number("alpha", self.alpha, above=0, below=1)
        if not codes.any():
            return np.ones(len(X))
        scores = spread_labels(X, codes, self.n_neighbors, self.alpha) + 1e-300
        own = scores[np.arange(len(X)), codes]
        return _lift(own / scores.max(axis=1), self.floor, self.power)


class AffinityMembership(Membership):
    """The membership of WCS-FSVM, from one sphere a class.

    With R the sphere's radius and D the feature-space distance to the class mean, μ is
    0.4 + 0.6(R − D)/(R + D) within R, and 0.4/(1 + D − R) beyond it.

    Parameters
    ----------
    gamma, outside
        As for `MultiSphereClustering`.
    """

    def __init__(self, gamma: float | str = "scale", *, outside: float = 0.1) -> None:
        self.gamma = gamma
        self.outside = outside

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        check_number("outside", self.outside, above=0, most=1)
        gamma, mu = rbf_gamma(self.gamma, X), np.empty(len(X))
        for rows in _classes(codes):
            own = X[rows].astype(float)
            R = Spheres.around(own, gamma, self.outside).radii[0]
            overlap = expand(Kernel("rbf", gamma), own, own, np.full(len(own), 1 / len(own)))
            D = np.sqrt(np.maximum(1 - 2 * overlap + overlap.mean(), 0))
            mu[rows] = np.where(D <= R, 0.4 + 0.6 * (R - D) / (R + D), 0.4 / (1 + abs(D - R)))
        return mu


def s_curve(changes: ArrayLike, low: float = 0.0, high: float | None = None) -> np.ndarray:
    """Return memberships that rise with the size of a change (eq 33).

    The change is what the label was read from, not a feature, so pass the result to
    ``fit(X, y, memberships=...)``.

    Parameters
    ----------
    changes : array-like
        Such as the next day's change of a price. The sign is ignored.
    low, high : float
        μ is 0 up to `low` and 1 from `high`, which is the median size by default.

    Examples
    --------
    >>> s_curve([0, -1, 2, 4, 9], high=4)
    array([0.   , 0.125, 0.5  , 1.   , 1.   ])
    """
    size = np.abs(np.asarray(changes, dtype=float))
    if not np.isfinite(size).all():
        raise InputError("changes contains NaN or infinity")
    high = float(np.median(size)) if high is None else high
    check_number("low", low, least=0)
    check_number("high", high, least=low)
    x = np.clip((size - low) / (high - low), 0, 1) if high > low else 1.0 * (size > low)
    return np.where(x <= 0.5, 2 * x**2, 1 - 2 * (1 - x) ** 2)


def _classes(codes: np.ndarray) -> list[np.ndarray]:
    return [codes == code for code in range(codes.max() + 1)]


def _lift(trust: np.ndarray, floor: float, power: float) -> np.ndarray:
    check_number("floor", floor, above=0, most=1)
    check_number("power", power, above=0)
    return 1 - (1 - floor) * (1 - trust**power)
