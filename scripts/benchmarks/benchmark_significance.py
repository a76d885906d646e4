"""Count how often `compare_classifiers` finds a difference between two equal classifiers.

The two are of one kind, and each sees its own half of the columns. The halves are drawn alike, so
neither is better, though on any one collection one will be luckier.
"""

import argparse
from typing import Any

import numpy as np
from scipy.stats import ttest_rel
from sklearn.base import BaseEstimator, clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from digitfuzz.experiments import compare_classifiers

ROWS, COLUMNS = 200, 4
# The classifier, the distance between the classes in each column, and the number of writers.
CASES: dict[str, tuple[Any, float, int]] = {
    "naive Bayes": (GaussianNB(), 1.0, 0),
    "a tree": (DecisionTreeClassifier(), 1.0, 0),
    "the nearest neighbour": (KNeighborsClassifier(1), 0.5, 0),
    "naive Bayes, few errors": (GaussianNB(), 2.2, 0),
    "naive Bayes, eight writers": (GaussianNB(), 1.0, 8),
}


class OnHalf(BaseEstimator):
    """A classifier that sees the first half of the columns, or the second."""

    def __init__(self, classifier: Any, half: int) -> None:
        self.classifier, self.half = classifier, half

    def fit(self, X: np.ndarray, y: np.ndarray) -> "OnHalf":
        """Fit to that half."""
        self.fitted_ = clone(self.classifier).fit(np.hsplit(X, 2)[self.half], y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict from that half."""
        return self.fitted_.predict(np.hsplit(X, 2)[self.half])


def p_values(classifier: Any, distance: float, writers: int, seed: int) -> tuple[float, float]:
    """Return our p-value and a plain paired t-test's, for one collection."""
    rng, y = np.random.default_rng(seed), np.arange(ROWS) % 2
    X, groups = rng.normal(size=(ROWS, 2 * COLUMNS)) + distance * y[:, None], None
    if writers:  # each has a way of their own with each class
        groups = rng.integers(writers, size=ROWS)
        X += rng.normal(0, 0.7, (writers, 2, 2 * COLUMNS))[groups, y]
    both = {f"half {half}": OnHalf(classifier, half) for half in (0, 1)}
    result = compare_classifiers(X, y, both, groups=groups, seed=seed, jobs=1)
    errors = result.table.error.to_numpy()
    return result.tests.p_value[0], ttest_rel(errors[::2], errors[1::2]).pvalue


def main() -> None:
    """Print the share of collections with p < 0.05."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=200)
    args = parser.parse_args()
    for name, case in CASES.items():
        found = [p_values(*case, seed) for seed in range(args.collections)]
        ours, plain = np.mean(np.less(found, 0.05), axis=0)
        print(f"{name}: {ours:.1%}; a plain t-test, {plain:.1%}", flush=True)


if __name__ == "__main__":
    main()
