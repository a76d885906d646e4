"""Fitting the spheres and the classifier: without each fold in turn, and then on all digits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from .._checks import InputError, check_weights
from .._parallel import Runner
from .._statistics import Folds
from ..membership import Placing, SphereMembership, Styles, geometry, grade
from ..svm import FuzzyHyperplaneSVC, Weighting, fit_final, fit_folds, make_problem
from ._collection import Readable
from ._model import Model, Readings, read_features

_TESTED = 2560  # digits in one task
_GROWN_ON = 600  # digits of a class; each fold grows spheres, in time that goes as the square


@dataclass(frozen=True)
class TrainingSet:
    """All that is learnt from."""

    X: np.ndarray
    classes: np.ndarray
    digits: Readable
    folds: Folds
    X_by_fold: Sequence[np.ndarray] | None = None
    """Where the features are themselves fitted: those of all digits, fitted without each fold."""

    def learnt_without(self, fold: int) -> np.ndarray:
        """Return which digits train the model that scores a fold."""
        return self.digits.counted & (self.folds.of != fold)

    def features(self, fold: int) -> np.ndarray:
        """Return the features of all digits, as that model sees them."""
        return self.X if self.X_by_fold is None else self.X_by_fold[fold]

    def batches(self) -> Iterator[tuple[np.ndarray, list[int]]]:
        """Yield features, with the folds that share them and so can share kernel values."""
        if self.X_by_fold is None:
            yield self.X, list(range(len(self.folds)))
        else:
            yield from ((X, [fold]) for fold, X in enumerate(self.X_by_fold))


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
            return _from_reach(membership, self.reach)
        return check_weights("memberships_", self.fitted.memberships_, len(self.reach), most=1)

    def weighting(
        self, membership: Any, data: TrainingSet, weights: np.ndarray | float
    ) -> Weighting:
        """Return how much each training digit counts. A reviewed digit is a full member."""
        mu = np.zeros(len(self.used))
        mu[self.used] = self.values(membership)
        return Weighting(self.used * weights, np.where(data.digits.reviewed, 1.0, mu))


@dataclass(frozen=True)
class FoldMemberships:
    """The memberships behind each fold's model, and behind the final one."""

    by_fold: list[Memberships]
    final: Memberships


def default_membership(seed: int) -> SphereMembership:
    """Return the spheres that describe styles, whatever membership the classifier has."""
    return SphereMembership(random_state=seed, min_share=0.0, max_samples=_GROWN_ON)


def _from_reach(membership: Any, reach: np.ndarray) -> np.ndarray:
    """Return μ from distances in radii. Other kinds than the spheres know only their own rows."""
    if type(membership) is SphereMembership:
        return grade(reach, membership.lambda1)
    return np.full(len(reach), 1.0 if membership is None else np.nan)


def fit_memberships(
    membership: Any, data: TrainingSet, seed: int, runner: Runner
) -> FoldMemberships:
    """Fit the classifier's membership, and the spheres too if that is of another kind."""
    views = [(data.features(fold), data.learnt_without(fold)) for fold in range(len(data.folds))]
    views.append((data.X, data.digits.counted))
    labels = data.classes[data.digits.codes]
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


def read_out_of_fold(
    classifier: FuzzyHyperplaneSVC,
    data: TrainingSet,
    memberships: FoldMemberships,
    weights: np.ndarray | float,
    runner: Runner,
) -> Readings:
    """Fit the classifier without each fold in turn, and apply it to that fold.

    `weights` is each digit's sample weight.
    """
    tasks, held = [], [np.flatnonzero(data.folds.of == fold) for fold in range(len(data.folds))]
    for X, folds in data.batches():
        without = [memberships.by_fold[fold] for fold in folds]
        weightings = [one.weighting(classifier.membership, data, weights) for one in without]
        problems = [
            make_problem(classifier, X, data.classes, data.digits.codes, one) for one in weightings
        ]
        run = partial(runner.map, "Folds")
        fitted = fit_folds(X, data.digits.codes, problems, classifier.cache_size, run)
        tasks += [
            (hyperplanes, one.styles, X[held[fold]], data.digits.codes[held[fold]])
            for fold, one, hyperplanes in zip(folds, without, fitted, strict=True)
        ]
    by_fold = runner.map("Scores", read_features, tasks, len(tasks))
    return Readings.join(by_fold)[np.argsort(np.concatenate(held))]


def final_classifier(
    classifier: FuzzyHyperplaneSVC,
    data: TrainingSet,
    memberships: Memberships,
    weights: np.ndarray,
    runner: Runner,
) -> FuzzyHyperplaneSVC:
    """Fit the classifier on all training digits, with `weights` as their sample weights."""
    weighting = memberships.weighting(classifier.membership, data, weights)
    fitted = memberships.fitted
    if fitted is not None:  # λ₁ may have been chosen since
        fitted.set_params(**classifier.membership.get_params(deep=False))
        fitted.memberships_ = memberships.values(classifier.membership)
    labels, run = data.classes[data.digits.codes], partial(runner.map, "Final model")
    return fit_final(classifier, data.X, labels, weighting, fitted, run)


def read_test_digits(
    model: Model, X: np.ndarray, codes: np.ndarray | None, runner: Runner
) -> Readings:
    """Apply a finished model, to digits whose labels may be known."""
    parts = [slice(start, start + _TESTED) for start in range(0, len(X), _TESTED)]
    tasks = (
        (model.hyperplanes, model.styles, X[part], None if codes is None else codes[part])
        for part in parts
    )
    return Readings.join(runner.map("Reading", read_features, tasks, len(parts)))


def place_in_spheres(
    classifier: FuzzyHyperplaneSVC, styles: Styles, X: np.ndarray, digits: Readable
) -> tuple[Placing, np.ndarray]:
    """Return where each digit lies among its class's spheres, and its membership."""
    placing, learnt = styles.place(X, digits.codes), np.flatnonzero(digits.training.counted)
    membership = _from_reach(classifier.membership, placing.reach)
    membership[learnt] = classifier.memberships_[learnt]
    return placing, membership
