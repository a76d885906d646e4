"""Count how often `compare_classifiers` finds a difference, where there is none or one.

Two classifiers are of one kind, and each sees its own half of the columns. If the halves are drawn
alike, neither is better, though on any one collection one will be luckier.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.base import BaseEstimator, clone
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from digitfuzz.experiments import compare_classifiers

ROWS, COLUMNS = 200, 4
WEAKER = 0.5  # the distance in the second half, as a share, where there is a difference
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


def p_values(classifier: Any, distance: float, writers: int, second: float, seed: int) -> dict:
    """Return our p-value for one collection, and those of two other tests."""
    rng, y = np.random.default_rng(seed), np.arange(ROWS) % 2
    apart = distance * np.repeat([1, second], COLUMNS)
    X, groups = rng.normal(size=(ROWS, 2 * COLUMNS)) + apart * y[:, None], None
    if writers:  # each has a way of their own with each class
        groups = rng.integers(writers, size=ROWS)
        X += rng.normal(0, 0.7, (writers, 2, 2 * COLUMNS))[groups, y]
    both = {f"half {half}": OnHalf(classifier, half) for half in (0, 1)}
    result = compare_classifiers(X, y, both, groups=groups, seed=seed, jobs=1)
    gaps = np.diff(result.table.error.to_numpy().reshape(-1, 2)).ravel()
    t = abs(gaps.mean()) / (stats.sem(gaps) + 1e-12)
    corrected = t / np.sqrt(1 + len(gaps) / 4)  # each split trains on four times what it tests
    return {
        "ours": result.tests.p_value[0],
        "Nadeau and Bengio's": 2 * stats.t.sf(corrected, min(len(gaps), writers or np.inf) - 1),
        "a plain t-test": 2 * stats.t.sf(t, len(gaps) - 1),
    }


def main() -> None:
    """Print the share of collections with p < 0.05."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.collections)
    for title, second in (("False findings", 1), ("True differences found", WEAKER)):
        shares = {
            name: pd.DataFrame(p_values(*case, second, seed) for seed in seeds).lt(0.05).mean()
            for name, case in CASES.items()
        }
        print(title, pd.DataFrame(shares).to_string(float_format="{:.1%}".format), sep="\n")


if __name__ == "__main__":
    main()
