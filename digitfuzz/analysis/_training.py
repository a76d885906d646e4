"""Fitting the spheres and the classifier: without each fold in turn, and then on all digits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._checks import InputError, check_weights
from .._parallel import Runner
from .._statistics import Folds
from ..membership import SphereMembership, Styles, geometry, grade
from ..svm import Fitted, FuzzyHyperplaneSVC, Weighting, as_classifier, fit_folds, make_problem
from ._collection import Readable
from ._model import Model, Readings, read_features

_TESTED = 2560  # digits in one task
_GROWN_ON = 600  # digits of a class; each fold grows spheres, in time that goes as the square


class Lesson(NamedTuple):
    """Each training digit's class, numbered from 0 or else −1, and how far to trust it."""

    codes: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class TrainingSet:
    """All that is learnt from. The first rows are the training digits, in order.

    A fold's model learns the labels that are best without any label of that fold. Where those
    differ from a digit's best label, the digit gets a further row for each of them. So all folds
    can still share one array of features, and its kernel values.
    """

    X: np.ndarray
    classes: np.ndarray
    codes: np.ndarray
    digits: Readable
    """The one behind each row."""
    folds: Folds
    weights: np.ndarray
    """How much each row counts in each fold's model, and last in the final one."""
    X_by_fold: Sequence[np.ndarray] | None = None
    """Where the features are themselves fitted: those of all rows, fitted without each fold."""

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        classes: np.ndarray,
        digits: Readable,
        folds: Folds,
        lessons: Sequence[Lesson],
    ) -> "TrainingSet":
        """Lay out what each fold's model is to learn, and last the final one."""
        n, final = len(digits), lessons[-1]
        by_model = []
        for fold, lesson in enumerate(lessons):
            allowed = digits.counted & (folds.of != fold)
            # A rare class may be known only by an answer in this very fold.
            lost = ~np.isin(final.codes, lesson.codes[allowed])
            codes, weights = (np.where(lost, *pair) for pair in zip(final, lesson, strict=True))
            used = np.flatnonzero(allowed & (codes >= 0))
            by_model.append((codes[used] * n + used, weights[used]))
        own = final.codes.clip(0) * n + np.arange(n)  # a class and a digit, as one number
        keys = pd.Index(np.concatenate([own, *(some for some, _ in by_model)])).unique()
        weights = np.zeros((len(lessons), len(keys)))
        for row, (some, values) in zip(weights, by_model, strict=True):
            row[keys.get_indexer(some)] = values
        codes, places = np.divmod(keys.to_numpy(), n)
        X = X[places] if len(places) > n else X
        return cls(X, classes, codes, digits[places], folds, weights)

    def held_out(self, fold: int) -> np.ndarray:
        """Return the rows that a fold's model scores."""
        return np.flatnonzero(self.folds.of == fold)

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
    """What was learnt from the rows that have `weights` about how typical each of them is."""

    weights: np.ndarray
    styles: Styles
    reach: np.ndarray
    """Each such row's distance from its spheres, in radii."""
    fitted: Any
    """The classifier's membership estimator, or None if it has none."""

    def values(self, membership: Any) -> np.ndarray:
        """Return μ for those rows. λ₁ is taken from `membership`, since it needs no refit."""
        if membership is None or type(membership) is SphereMembership:
            return _from_reach(membership, self.reach)
        return check_weights("memberships_", self.fitted.memberships_, len(self.reach), most=1)

    def weighting(self, membership: Any, data: TrainingSet) -> Weighting:
        """Return how much each row counts. A reviewed digit is a full member."""
        mu = np.zeros(len(self.weights))
        mu[self.weights > 0] = self.values(membership)
        return Weighting(self.weights, np.where(data.digits.reviewed, 1.0, mu))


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
    views = zip([*map(data.features, range(len(data.folds))), data.X], data.weights, strict=True)
    tasks = ((membership, X, data.classes[data.codes], weights, seed) for X, weights in views)
    *by_fold, final = runner.map("Spheres", _fit, tasks, len(data.weights))
    return FoldMemberships(by_fold, final)


def _fit(
    membership: Any, X: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int
) -> Memberships:
    X, labels, fitted = X[weights > 0], labels[weights > 0], None
    if membership is not None:
        fitted = clone(membership)
        fitted.fit(X, labels)
        if not hasattr(fitted, "memberships_"):
            raise InputError(f"membership: the fit of {type(fitted).__name__} sets no memberships_")
    spheres = (
        fitted if type(fitted) is SphereMembership else default_membership(seed).fit(X, labels)
    )
    styles, placing = geometry(spheres)
    return Memberships(weights, styles, placing.reach, fitted)


def fit_models(
    classifier: FuzzyHyperplaneSVC, data: TrainingSet, memberships: FoldMemberships, runner: Runner
) -> list[Fitted]:
    """Fit the classifier without each fold in turn, and last on all digits."""
    n, each = len(data.folds), [*memberships.by_fold, memberships.final]
    batches = [*data.batches(), (data.X, [n])] if data.X_by_fold else [(data.X, list(range(n + 1)))]
    fitted = []
    for X, models in batches:
        weightings = [each[k].weighting(classifier.membership, data) for k in models]
        problems = [
            make_problem(classifier, X, data.classes, data.codes, one) for one in weightings
        ]
        run = partial(runner.map, "Folds")
        fitted += fit_folds(X, data.codes, problems, classifier.cache_size, run)
    return fitted


def read_out_of_fold(
    by_fold: list[Fitted],
    data: TrainingSet,
    memberships: FoldMemberships,
    reported: np.ndarray,
    runner: Runner,
) -> Readings:
    """Apply each fold's model to that fold. `reported` is the class whose contest is wanted."""
    held = list(map(data.held_out, range(len(data.folds))))
    tasks = (
        (by_fold[k].hyperplanes, one.styles, data.features(k)[held[k]], reported[held[k]])
        for k, one in enumerate(memberships.by_fold)
    )
    readings = runner.map("Scores", read_features, tasks, len(held))
    return Readings.join(readings)[np.argsort(np.concatenate(held))]


def final_classifier(
    classifier: FuzzyHyperplaneSVC, final: Fitted, data: TrainingSet, memberships: Memberships
) -> FuzzyHyperplaneSVC:
    """Return the model of all training digits as a classifier."""
    weighting, digits = (
        memberships.weighting(classifier.membership, data),
        slice(len(data.folds.of)),
    )
    weighting = Weighting(weighting.weight[digits], weighting.membership[digits])
    fitted = memberships.fitted
    if fitted is not None:  # λ₁ may have been chosen since
        fitted.set_params(**classifier.membership.get_params(deep=False))
        fitted.memberships_ = memberships.values(classifier.membership)
    labels = data.classes[data.codes[digits]]
    return as_classifier(final, classifier, data.X[digits], labels, weighting, fitted)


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


def own_memberships(
    classifier: FuzzyHyperplaneSVC, data: TrainingSet, reach: np.ndarray, codes: np.ndarray
) -> np.ndarray:
    """Return how typical each readable digit is of the class in `codes`, by its `reach` there.

    Another kind than the spheres knows only the rows that it was fitted to, with their best
    labels. So it is fitted once more, if those are not the classes that are asked about.
    """
    membership, rows = classifier.membership, np.flatnonzero(data.weights[-1])
    values = _from_reach(membership, reach)
    if membership is not None and type(membership) is not SphereMembership:
        fitted = classifier.membership_
        if (codes[rows] != data.codes[rows]).any():
            fitted = clone(membership)
            fitted.fit(data.X[rows], data.classes[codes[rows]])
        values[rows] = fitted.memberships_
    return values
