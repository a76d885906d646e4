"""Two classes that changed names, for one writer or for all.

Such labels agree with each other, so no learner that is taught by them can see the fault. They are
put right first, by a reader that owes them nothing.
"""

import numpy as np
from scipy import linalg

from .._statistics import find_swaps
from ._evidence import Evidence, numbered

_FEWEST_WRITERS = 3  # of two who disagree, either may be right
_FOLDS, _TAUGHT = 10, 6000  # of writers; and digits that are plenty for a linear classifier


def unswapped(
    evidence: Evidence, given: np.ndarray, answers: np.ndarray, reading: np.ndarray
) -> np.ndarray:
    """Return the labels with every swap undone. `reading` is the reference's, or ""."""
    classes = np.unique(np.append(given, ""))[1:]
    if (k := len(classes)) < 2:
        return given
    label, answer, read = (numbered(one, classes) for one in (given, answers, reading))
    counted = (label >= 0) & evidence.is_counted

    def undo(groups: np.ndarray, read: np.ndarray) -> None:
        rows = counted & (groups >= 0) & (read >= 0)
        for group, a, b in find_swaps(groups[rows], label[rows], read[rows], k):
            swapped = (groups == group) & ((label == a) | (label == b))
            if np.sum(swapped & (answer == label)) <= np.sum(swapped & (answer == a + b - label)):
                label[swapped] = a + b - label[swapped]

    for split in filter(np.any, (~evidence.is_test, evidence.is_test)):
        undo(split - 1, read)
        if (writers := np.where(split, evidence.writers, -1)).max() >= 0:
            undo(writers, read)
            if len(np.unique(evidence.writers[evidence.teachers])) >= _FEWEST_WRITERS:
                undo(writers, _read_by_other_writers(evidence, label, k))
    return np.append(classes, "")[label]


def _read_by_other_writers(evidence: Evidence, label: np.ndarray, k: int) -> np.ndarray:
    """Read by a linear classifier, which is too stiff to learn a writer's own naming."""
    fold, read = evidence.writers % _FOLDS, np.full(len(label), -1)
    taught = evidence.teachers[label[evidence.teachers] >= 0][:_TAUGHT]
    X, Y = np.c_[evidence.points[taught], np.ones(len(taught))], np.eye(k)[label[taught]]
    gram, moments = X.T @ X + np.eye(X.shape[1]), X.T @ Y
    for one in np.unique(fold):
        own = fold[taught] == one
        if not own.all():
            weights = linalg.solve(gram - X[own].T @ X[own], moments - X[own].T @ Y[own])
            read[fold == one] = (evidence.points[fold == one] @ weights[:-1] + weights[-1]).argmax(
                1
            )
    return read
