"""Outlier-aware memberships from each class's spheres."""

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from .._checks import check_number
from ._base import Membership
from ._spheres import grade, rbf_gamma
from ._styles import Placing, Styles, find_styles


class SphereMembership(Membership):
    """Give each row its best membership among the spheres of its class (eq 31).

    Each class is clustered alone, as by `MultiSphereClustering`. A sphere is disowned, and
    gives no membership, if it holds under `min_share` of the class or if most of its members'
    nearest neighbours carry another label.

    With the paper's λ₁ = 0 the values crowd around ½, and mostly halve a classifier's C. Near
    −1 they stay high inside a sphere and fall steeply outside it, which tells digits apart.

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
