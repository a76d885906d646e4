"""Many fits of one `FuzzyHyperplaneSVC` to the same rows, sharing their kernel values.

Each gives what `clone(classifier).fit` would give on the rows of positive weight. Memberships
come ready-made, since the caller fits them fold by fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ._base import choose_kernel, class_factors, warn_unless_converged
from ._hyperplane_svc import FuzzyHyperplaneSVC
from ._hyperplanes import Hyperplanes
from ._pairs import Map, PairFit, PairSolver, Problem, assemble, fit_pairs
from ._vague_kernel import for_two_classes

_ROUGH = 0.02  # a tolerance that is enough to compare settings


@dataclass(frozen=True)
class Weighting:
    """How much each row counts in one fit. A weight of 0 holds the row out."""

    weight: np.ndarray
    membership: np.ndarray


def check_parameters(classifier: FuzzyHyperplaneSVC) -> None:
    """Refuse bad parameters before any work is done, as far as that needs no data."""
    classifier._check_parameters()
    choose_kernel(classifier, np.zeros((1, 1)), np.ones(1))


def make_problem(
    classifier: FuzzyHyperplaneSVC,
    X: np.ndarray,
    classes: np.ndarray,
    codes: np.ndarray,
    weighting: Weighting,
) -> Problem:
    """Resolve the classifier's parameters for one weighting."""
    factors = class_factors(classifier.class_weight, classes, codes, weighting.weight)
    weight = weighting.weight * factors[codes]
    return classifier._problem(choose_kernel(classifier, X, weight), weight, weighting.membership)


class Fitted(NamedTuple):
    """The answer to one problem."""

    pairs: Sequence[PairFit]
    hyperplanes: Hyperplanes


def fit_folds(
    X: np.ndarray, codes: np.ndarray, problems: Sequence[Problem], megabytes: float, run: Map
) -> list[Fitted]:
    """Solve each problem."""
    k = codes.max() + 1
    by_problem = fit_pairs(X, codes, k, problems, megabytes, run)
    warn_unless_converged((fit for fits in by_problem for fit in fits), problems[0].tol)
    return [Fitted(fits, assemble(fits, X, codes, k)) for fits in by_problem]


@dataclass(frozen=True)
class PairFolds:
    """The rows of two classes, a problem for each fold, and the rows that each holds out."""

    X: np.ndarray
    is_second: np.ndarray
    problems: Sequence[Problem]
    held: Sequence[np.ndarray]


def held_out_margins(folds: PairFolds, costs: Sequence[float], megabytes: float) -> np.ndarray:
    """Return, for each C, the margins of the rows that are held out."""
    solver, margins = PairSolver(folds.X, folds.is_second, megabytes), []
    for fold, (problem, rows) in enumerate(zip(folds.problems, folds.held, strict=True)):
        rough = replace(problem, tol=max(problem.tol, _ROUGH))
        turn = 1 if fold % 2 else -1  # up and down the costs, so that each start is near
        centres = [solver.solve(replace(rough, C=C)).centre for C in costs[::turn]][::turn]
        margins.append((solver.sign * centres)[:, rows])
    return np.hstack(margins)


def kernel_variance(problem: Problem, X: np.ndarray, is_second: np.ndarray) -> float:
    """Return the rows' variance in the kernel's space. A fitting C varies as its inverse."""
    some = X[:: len(X) // 200 + 1].astype(float)
    K = for_two_classes(problem.kernel, X, is_second, problem.weight > 0)(some, some)
    return float(abs(K.diagonal().mean() - K.mean())) or 1.0


def as_classifier(
    fitted: Fitted,
    classifier: FuzzyHyperplaneSVC,
    X: np.ndarray,
    labels: np.ndarray,
    weighting: Weighting,
    fitted_membership: Any,
) -> FuzzyHyperplaneSVC:
    """Return a copy of the classifier, as if it had itself been fitted to this weighting."""
    final = clone(classifier).set_params(membership=None)
    data = final._prepare(X, labels, weighting.weight, weighting.membership)
    places = data.kept.cumsum() - 1
    final._learn(data, [fit._replace(used=places[fit.used]) for fit in fitted.pairs])
    if classifier.membership is not None:
        final.membership, final.membership_ = classifier.membership, fitted_membership
    return final


def hyperplanes_of(classifier: FuzzyHyperplaneSVC) -> Hyperplanes:
    """Return all that a fitted classifier needs to predict."""
    return classifier._hyperplanes


def restore(
    classifier: FuzzyHyperplaneSVC, classes: np.ndarray, hyperplanes: Hyperplanes
) -> FuzzyHyperplaneSVC:
    """Make an unfitted classifier predict with stored hyperplanes."""
    classifier.classes_, classifier.n_features_in_ = classes, hyperplanes.vectors.shape[1]
    classifier._kernel = hyperplanes.kernels[0]
    classifier.gamma_, classifier.kernel_ = classifier._kernel.gamma, classifier._kernel.form
    classifier._adopt(hyperplanes)
    return classifier
