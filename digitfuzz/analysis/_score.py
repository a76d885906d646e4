"""Step 1, score: what each digit looks like to a model that has not seen it."""

from functools import partial

import numpy as np

from .._parallel import Runner
from ..svm import FuzzyHyperplaneSVC, fit_final, fit_folds, pose
from ._evidence import Evidence, examine
from ._folds import TrainingSet
from ._memberships import FoldMemberships, Memberships


def fold_scores(
    classifier: FuzzyHyperplaneSVC,
    data: TrainingSet,
    memberships: FoldMemberships,
    trust: np.ndarray | float,
    runner: Runner,
) -> Evidence:
    """Fit the classifier without each fold in turn, and apply it to that fold.

    `trust` is each digit's sample weight.
    """
    tasks, held = [], [np.flatnonzero(data.folds.of == fold) for fold in range(len(data.folds))]
    for X, folds in data.batches():
        without = [memberships.by_fold[fold] for fold in folds]
        weightings = [one.weighting(classifier.membership, data, trust) for one in without]
        problems = [pose(classifier, X, data.classes, data.codes, one) for one in weightings]
        run = partial(runner.map, "Folds")
        fitted = fit_folds(X, data.codes, problems, classifier.cache_size, run)
        tasks += [
            (hyperplanes, one.styles, X[held[fold]], data.codes[held[fold]])
            for fold, one, hyperplanes in zip(folds, without, fitted, strict=True)
        ]
    by_fold = runner.map("Scores", examine, tasks, len(tasks))
    return Evidence.join(by_fold)[np.argsort(np.concatenate(held))]


def final_classifier(
    classifier: FuzzyHyperplaneSVC,
    data: TrainingSet,
    memberships: Memberships,
    trust: np.ndarray,
    runner: Runner,
) -> FuzzyHyperplaneSVC:
    """Fit the classifier on all training digits, with `trust` as their sample weights."""
    weighting = memberships.weighting(classifier.membership, data, trust)
    fitted = memberships.fitted
    if fitted is not None:  # λ₁ may have been chosen since
        fitted.set_params(**classifier.membership.get_params(deep=False))
        fitted.memberships_ = memberships.values(classifier.membership)
    labels, run = data.classes[data.codes], partial(runner.map, "Final model")
    return fit_final(classifier, data.X, labels, weighting, fitted, run)
