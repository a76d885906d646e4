"""Spheres and memberships, fitted without each fold in turn, and then on all digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from .._checks import InputError, check_weights
from .._parallel import Runner
from ..membership import SphereMembership, Styles, geometry, grade
from ..svm import Weighting
from ._folds import TrainingSet

_GROWN_ON = 600  # digits of a class; each fold grows spheres, in time that goes as the square


@dataclass(frozen=True)
class Memberships:
    """What was learnt from the `used` digits about how typical each of them is."""

    used: np.ndarray
    styles: Styles
    reach: np.ndarray
    """Each used digit's distance from its spheres, in radii."""
    fitted: Any
    """The classifier's membership estimator, or None if it has none."""

    def values(self, membership: Any) -> np.ndarray:
        """Return μ for the used digits. λ₁ is taken from `membership`, since it needs no refit."""
        if membership is None or type(membership) is SphereMembership:
            return unseen_memberships(membership, self.reach)
        return check_weights("memberships_", self.fitted.memberships_, len(self.reach), most=1)

    def weighting(self, membership: Any, data: TrainingSet, trust: np.ndarray | float) -> Weighting:
        """Return how much each training digit counts. A reviewed digit is a full member."""
        mu = np.zeros(len(self.used))
        mu[self.used] = self.values(membership)
        return Weighting(self.used * trust, np.where(data.reviewed, 1.0, mu))


@dataclass(frozen=True)
class FoldMemberships:
    """The memberships behind each fold's model, and behind the final one."""

    by_fold: list[Memberships]
    final: Memberships


def default_membership(seed: int) -> SphereMembership:
    """Return the spheres that describe styles, whatever membership the classifier has."""
    return SphereMembership(random_state=seed, min_share=0.0, max_samples=_GROWN_ON)


def unseen_memberships(membership: Any, reach: np.ndarray) -> np.ndarray:
    """Return μ from distances in radii. Other kinds than the spheres know only their own rows."""
    if type(membership) is SphereMembership:
        return grade(reach, membership.lambda1)
    return np.full(len(reach), 1.0 if membership is None else np.nan)


def fit_memberships(
    membership: Any, data: TrainingSet, seed: int, runner: Runner
) -> FoldMemberships:
    """Fit the classifier's membership, and the spheres too if that is of another kind."""
    views = [(data.features(fold), data.learnt_without(fold)) for fold in range(len(data.folds))]
    views.append((data.X, data.counted))
    labels = data.classes[data.codes]
    tasks = ((membership, X, labels, used, seed) for X, used in views)
    *by_fold, final = runner.map("Spheres", _fit, tasks, len(views))
    return FoldMemberships(by_fold, final)


def _fit(
    membership: Any, X: np.ndarray, labels: np.ndarray, used: np.ndarray, seed: int
) -> Memberships:
    X, labels, fitted = X[used], labels[used], None
    if membership is not None:
        fitted = clone(membership)
        fitted.fit(X, labels)
        if not hasattr(fitted, "memberships_"):
            raise InputError(f"membership: the fit of {type(fitted).__name__} sets no memberships_")
    spheres = (
        fitted if type(fitted) is SphereMembership else default_membership(seed).fit(X, labels)
    )
    styles, placing = geometry(spheres)
    return Memberships(used, styles, placing.reach, fitted)
