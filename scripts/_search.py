"""The classifiers that the paper compares, and a search of their grids.

The search works a split and a gamma at a time, so that one kernel matrix serves every other
parameter, and each fit starts from the one before. Memberships and the scaler are fitted once
a split, on its training rows.
"""

import time
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, NuSVC

from digitfuzz import membership, svm

MAX_ITER = 200_000  # the grid's far corners would otherwise take minutes a fit
Split = tuple[np.ndarray, np.ndarray]
OURS = "fuzzy hyperplane"
STEEP = -0.95  # λ₁ must exceed −1; this close, μ is nearly a step at the sphere's surface

GRIDS: dict[str, dict[str, Sequence[Any]]] = {
    "quick": {
        "gamma": [0.5],
        "C": [1, 10],
        "vagueness": [0.1],
        "margin_width": [0.5],
        "nu": [0.1],
        "beta": [0.1],
    },
    "thinned": {
        "gamma": [2.0**k for k in (1, -1, -3, -5)],
        "C": [0.1, 1, 10, 100],
        "vagueness": [0.1, 0.5],
        "margin_width": [0.2, 0.8],
        "nu": [0.05, 0.2, 0.4, 0.55, 0.75],
        "beta": [0.1, 10],
    },
    "full": {
        "gamma": [2.0**k for k in range(4, -11, -1)],
        "C": [10.0**k for k in range(-1, 7)],
        "vagueness": [k / 10 for k in range(1, 9)],
        "margin_width": [k / 10 for k in range(1, 10)],
        "nu": [k / 10 for k in range(1, 9)],
        "beta": [10.0**k for k in range(-2, 3)],
    },
}
_CLASSIFIERS: dict[str, tuple[Any, list[str]]] = {
    "C-SVC": (SVC, ["C"]),
    "ν-SVC": (NuSVC, ["nu"]),
    "par-ν-SVC": (svm.ParametricMarginSVC, ["nu", "C"]),
    "FSVM": (svm.FuzzySVC, ["C"]),
    "WCS-FSVM": (svm.WithinClassScatterSVC, ["beta", "C"]),
    OURS: (svm.FuzzyHyperplaneSVC, ["C", "vagueness", "margin_width"]),
}
_MEMBERSHIPS: dict[str, Any] = {
    "spheres": membership.SphereMembership,
    "steep": partial(membership.SphereMembership, lambda1=STEEP),
    "centre": membership.ClassCentreMembership,
    "target": membership.KernelTargetMembership,
    "neighbours": membership.NeighbourMembership,
    "affinity": membership.AffinityMembership,
}
# A control is the mean of a membership: as much lowering of C, and no knowledge of the digits.
_CONTROLS = {"constant": "spheres", "steep's mean": "steep"}


@dataclass(frozen=True)
class Method:
    """A classifier, the memberships that it may choose from, and the size of its grid."""

    classifier: str
    size: str
    memberships: tuple[str, ...] = ("none",)

    def settings(self) -> list[dict[str, Any]]:
        """Return the grid, with gamma changing slowest."""
        grid = {**GRIDS[self.size], "membership": self.memberships}
        names = ["gamma", "membership", *_CLASSIFIERS[self.classifier][1]]
        return [
            dict(zip(names, values, strict=True))
            for values in product(*map(grid.__getitem__, names))
        ]


@dataclass(frozen=True)
class Problem:
    """Rows with boolean labels. `changes` are what the S-curve turns into memberships."""

    X: np.ndarray
    y: np.ndarray
    scaled: bool = True
    changes: np.ndarray | None = None

    def folds(self, rows: np.ndarray, count: int, seed: int) -> list[Split]:
        """Return stratified folds of some of the rows."""
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        return [(rows[train], rows[test]) for train, test in splitter.split(rows, self.y[rows])]


def evaluate(
    method: Method, settings: Iterable[dict[str, Any]], problem: Problem, split: Split
) -> list[dict[str, float]]:
    """Fit each setting to a split. Returns accuracy in percent, support vectors and seconds."""
    train, test = split
    X, X_test, y = problem.X[train].astype(float), problem.X[test].astype(float), problem.y[train]
    if problem.scaled:
        scaler = MinMaxScaler((-1, 1)).fit(X)
        X, X_test = scaler.transform(X), scaler.transform(X_test)
    kind, names = _CLASSIFIERS[method.classifier]
    is_libsvm = kind in (SVC, NuSVC)
    model = kind(
        max_iter=MAX_ITER, **({"kernel": "precomputed"} if is_libsvm else {"warm_start": True})
    )
    extras = {name: _memberships(name, X, y, problem, train) for name in method.memberships}
    results, gamma, inputs = [], None, [X, X_test]
    for setting in settings:
        parameters = {name: setting[name] for name in names}
        if method.size == "full" and method.classifier in (OURS, "par-ν-SVC"):
            parameters["C"] /= len(y)  # in these two, the paper's C is shared among the samples
        if parameters.get("nu", 0) >= 2 * min(y.mean(), 1 - y.mean()):  # infeasible
            results.append({"accuracy": 0.0, "support": np.nan, "seconds": np.nan})
            continue
        start = time.perf_counter()
        if fresh := is_libsvm and setting["gamma"] != gamma:
            gamma = setting["gamma"]
            inputs[0] = rbf_kernel(X, gamma=gamma)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.set_params(gamma=setting["gamma"], **parameters).fit(
                inputs[0], y, **extras[setting["membership"]]
            )
        seconds = time.perf_counter() - start
        if fresh:
            inputs[1] = rbf_kernel(X_test, X, gamma=gamma)
        support = len(np.flatnonzero(model.alpha_) if hasattr(model, "alpha_") else model.support_)
        accuracy = 100 * np.mean(model.predict(inputs[1]) == problem.y[test])
        results.append({"accuracy": accuracy, "support": support, "seconds": seconds})
    return results


def select(
    method: Method, problem: Problem, splits: Sequence[Split], final: Split
) -> dict[str, Any]:
    """Choose the setting that validates best on `splits`, then fit it afresh to `final`."""
    settings = method.settings()
    scores = np.mean(
        [
            [result["accuracy"] for result in evaluate(method, settings, problem, split)]
            for split in splits
        ],
        axis=0,
    )
    # Ties are common. Taking the first would always favour one corner of the grid.
    tied = np.flatnonzero(scores >= scores.max() - 1e-9)
    best = settings[tied[len(tied) // 2]]
    chosen = " ".join(f"{name}={value}" for name, value in best.items() if value != "none")
    return {
        "validation": scores.max(),
        **evaluate(method, [best], problem, final)[0],
        "parameters": chosen,
    }


def _memberships(
    name: str, X: np.ndarray, y: np.ndarray, problem: Problem, train: np.ndarray
) -> dict[str, np.ndarray]:
    if name == "none":
        return {}
    if name == "S-curve":
        return {"memberships": membership.s_curve(np.asarray(problem.changes)[train])}
    mu = _MEMBERSHIPS[_CONTROLS.get(name, name)]().fit(X, y).memberships_
    return {"memberships": np.full(len(y), mu.mean()) if name in _CONTROLS else mu}
