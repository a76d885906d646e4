"""The classifiers that the paper compares, and their grids."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.svm import SVC, NuSVC

from digitfuzz import membership, svm
from digitfuzz.experiments import WarmSearch

MAX_ITER = 200_000  # the grid's far corners would otherwise take minutes a fit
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


MEMBERSHIPS: dict[str, Any] = {
    "none": None,
    "spheres": membership.SphereMembership(),
    "steep": membership.SphereMembership(lambda1=STEEP),
    "agreement": membership.AgreementMembership(),
    "centre": membership.ClassCentreMembership(),
    "target": membership.KernelTargetMembership(),
    "neighbours": membership.NeighbourMembership(),
    "affinity": membership.AffinityMembership(),
}


def search(
    name: str, size: str, rows: int, cv: Any, memberships: Sequence[str] = (), scaler: Any = None
) -> WarmSearch:
    """Return the search for one classifier, on a training set of about so many rows."""
    kind, parameters = _CLASSIFIERS[name]
    grid = {"gamma": GRIDS[size]["gamma"]}
    if memberships:
        grid["membership"] = [MEMBERSHIPS[one] for one in memberships]
    grid |= {parameter: GRIDS[size][parameter] for parameter in parameters}
    if size == "full" and name in (OURS, "par-ν-SVC"):  # their paper's C is shared among the rows
        grid["C"] = [C / rows for C in grid["C"]]
    return WarmSearch(kind(max_iter=MAX_ITER), grid, cv, scaler)


def chosen(comparison: Any) -> pd.DataFrame:
    """Return a row for each search of a comparison: its accuracies in percent, and its choice."""
    searches, table = comparison.models, comparison.table
    return table.assign(
        method=table.classifier,
        validation=[100 * one.best_score_ for one in searches],
        test=100 * (1 - table.error),
        support=[_support(one.best_estimator_) for one in searches],
        parameters=[_in_words(one.best_params_) for one in searches],
    )


def _support(model: Any) -> int:
    return len(np.flatnonzero(model.alpha_) if hasattr(model, "alpha_") else model.support_)


def _in_words(setting: Mapping[str, Any]) -> str:
    names = {repr(estimator): name for name, estimator in MEMBERSHIPS.items()}
    return " ".join(f"{name}={names.get(repr(value), value)}" for name, value in setting.items())
