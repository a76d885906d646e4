"""The classifier's parameters: those that the user fixes, and a search for the rest."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import clone

from .._checks import InputError
from .._parallel import Runner
from .._solvers import squared_norms
from .._statistics import surprise
from ..membership import as_membership, rbf_gamma
from ..svm import (
    FuzzyHyperplaneSVC,
    PairFolds,
    Weighting,
    check_parameters,
    held_out_margins,
    kernel_variance,
    make_problem,
)
from ._training import FoldMemberships, TrainingSet, default_membership

_COSTS = (0.5, 2.0, 8.0, 32.0, 128.0)  # for a kernel whose values lie between 0 and 1
# Times the spheres' gamma. Twice as much again gains a little in the folds, but can double the
# error on another collection's digits.
_WIDTHS = (1.0, 2.0)
_MOST_GAMMAS = 8  # that are tried, each twice the last
_SLOPES = (0.125, 0.25, 0.5)  # of a kernel of x·x′, times 1/‖x‖²; a sigmoid is flat beyond 1
_STEEP = -0.98  # λ₁ at which a typical digit's membership is 0.9, and a flipped one's 0.15
_GENTLE, _CLEAR_GAIN = 0.0, 0.7  # the paper's λ₁, and the share of the loss that earns it a place
# A larger C wins within so many nats of the least loss, since rare styles need one, and often lie
# in the pairs that are not searched. Among many wrong labels, ten nats would let it learn them.
_AS_GOOD = 3.0
_PAIRS, _ROWS = 4, 3000  # on which to search, and digits in each
_CACHE = 500  # megabytes for each task


def classifier_with(params: Mapping[str, Any], seed: int) -> FuzzyHyperplaneSVC:
    """Return the classifier of an analysis, with the user's parameters set and checked."""
    membership = default_membership(seed).set_params(lambda1=_STEEP)
    classifier = FuzzyHyperplaneSVC(membership=membership, cache_size=_CACHE)
    # Estimators first, since the other names may be their parameters.
    for name, value in sorted(params.items(), key=lambda item: "__" in str(item[0])):
        if name not in classifier.get_params():
            names = ", ".join(classifier.get_params())
            raise InputError(f"there is no parameter {name!r}; the parameters are {names}")
        classifier.set_params(**{name: as_membership(value) if name == "membership" else value})
        classifier = clone(classifier)  # so that the user's objects are never changed
    check_parameters(classifier)
    return classifier


def choose_settings(
    classifier: FuzzyHyperplaneSVC,
    fixed: Collection[str],
    data: TrainingSet,
    by_fold: FoldMemberships,
    seed: int,
    runner: Runner,
    own_features: bool = False,
) -> FuzzyHyperplaneSVC:
    """Return the classifier with the C, gamma and λ₁ that do best out of fold, unless fixed.

    The range of gamma suits the recipes. For a user's `own_features`, the search goes on for as
    long as its best lies at an edge.
    """
    trials = _Trials(data, by_fold, _hardest_pairs(data, seed), "C" not in fixed, runner)
    gammas = [classifier.gamma] if "gamma" in fixed else _gammas(classifier, data)
    candidates = [clone(classifier).set_params(gamma=gamma) for gamma in gammas]
    loss, best = trials.best("C and gamma", candidates)
    while own_features and 1 < len(gammas) < _MOST_GAMMAS and best.gamma in (gammas[0], gammas[-1]):
        further = float(best.gamma) * (2 if best.gamma == gammas[-1] else 0.5)
        gammas = sorted([*gammas, further])
        tried = trials.best("Further gamma", [clone(classifier).set_params(gamma=further)])
        loss, best = tried if tried[0] < loss else (loss, best)
    if {"membership", "membership__lambda1"}.isdisjoint(fixed):
        # Where the spheres fit poorly, a steep fall silences many honest digits.
        gentle = clone(best).set_params(membership__lambda1=_GENTLE)
        gentle_loss, gentle = trials.best("Steepness", [gentle])
        best = gentle if gentle_loss < _CLEAR_GAIN * loss else best
    return best


def _gammas(classifier: FuzzyHyperplaneSVC, data: TrainingSet) -> list[float]:
    X = data.X[data.weights[-1] > 0]
    if classifier.kernel == "rbf":
        return [factor * rbf_gamma("scale", X) for factor in _WIDTHS]
    if classifier.kernel in ("poly", "sigmoid", "fuzzy_sigmoid"):
        return [slope / (float(squared_norms(X).mean()) or 1) for slope in _SLOPES]
    return [1.0]  # a vague similarity is at most 1, and the other kernels have no gamma


def _hardest_pairs(data: TrainingSet, seed: int) -> list[np.ndarray]:
    """Return a sample of the rows of each of the pairs whose means are closest."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(data.weights[-1]))
    by_class = [order[data.codes[order] == code][: _ROWS // 2] for code in range(len(data.classes))]
    means = np.array([data.X[rows].mean(axis=0) for rows in by_class])
    pairs = sorted(
        combinations(range(len(means)), 2),
        key=lambda pair: np.sum((means[pair[0]] - means[pair[1]]) ** 2),
    )
    return [np.r_[by_class[first], by_class[second]] for first, second in pairs[:_PAIRS]]


class _Trials:
    """Compares classifiers on the same pairs and folds, each at its best C."""

    def __init__(
        self,
        data: TrainingSet,
        memberships: FoldMemberships,
        pairs: list[np.ndarray],
        vary_C: bool,
        runner: Runner,
    ) -> None:
        self.data, self.memberships, self.pairs = data, memberships, pairs
        self.vary_C, self.runner = vary_C, runner

    def best(
        self, title: str, candidates: Sequence[FuzzyHyperplaneSVC]
    ) -> tuple[float, FuzzyHyperplaneSVC]:
        """Return the best candidate, after its loss."""
        costs = [self._costs(candidate) for candidate in candidates]
        tasks = [
            (self._batches(candidate, rows), own, candidate.cache_size)
            for candidate, own in zip(candidates, costs, strict=True)
            for rows in self.pairs
        ]
        by_task = self.runner.map(title, _losses, tasks, len(tasks))
        losses = np.reshape(by_task, (len(candidates), len(self.pairs), -1)).sum(axis=1)
        least, which = losses.min(), int(losses.min(axis=1).argmin())
        as_good = np.flatnonzero(losses[which] <= least + _AS_GOOD)
        return least, candidates[which].set_params(C=costs[which][as_good[-1]])

    def _costs(self, classifier: FuzzyHyperplaneSVC) -> list[float]:
        if not self.vary_C:
            return [classifier.C]
        if classifier.kernel == "rbf":
            return list(_COSTS)
        data, rows = self.data, self.pairs[0]
        everyone = Weighting(data.weights[-1], np.ones(len(data.X)))
        problem = make_problem(classifier, data.X, data.classes, data.codes, everyone).of(rows)
        unit = kernel_variance(problem, data.X[rows], data.codes[rows] == data.codes[rows[-1]])
        return [cost * 2.0 ** -round(np.log2(2 * unit)) for cost in _COSTS]

    def _batches(self, classifier: FuzzyHyperplaneSVC, rows: np.ndarray) -> list[PairFolds]:
        """Return one pair's rows, with the folds that share their features."""
        data, batches = self.data, []
        for X, folds in data.batches():
            weightings = [
                self.memberships.by_fold[fold].weighting(classifier.membership, data)
                for fold in folds
            ]
            problems = [
                make_problem(classifier, X, data.classes, data.codes, one) for one in weightings
            ]
            held = [data.folds.of[rows] == fold for fold in folds]
            is_second = data.codes[rows] == data.codes[rows[-1]]
            batches.append(PairFolds(X[rows], is_second, [one.of(rows) for one in problems], held))
        return batches


def _losses(batches: list[PairFolds], costs: list[float], megabytes: float) -> np.ndarray:
    """Return the loss of each C. A count of errors would be mostly ties, and blurred by noise."""
    margins = np.hstack([held_out_margins(batch, costs, megabytes) for batch in batches])
    return np.array([surprise(own) for own in margins])
