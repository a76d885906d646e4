"""The digits that a gallery or a map shows: those of a run, or those that a classifier reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._statistics import decision_values, in_band
from ..analysis import Analysis, as_digits
from ..datasets import Digits, find_class, labels_of
from ..preprocessing import DEFAULT_RECIPE, Pictures


@dataclass(frozen=True)
class Scored:
    """Digits with their fuzzy outputs."""

    samples: pd.DataFrame
    """With the columns of `Analysis.samples` that a gallery and a map need."""
    classes: np.ndarray
    pairs: list[tuple[Any, Any]]
    """The most confused first."""
    zero_width: float
    picture: Callable[[int], np.ndarray]
    verb: str = "labelled"
    """How a digit came by its `label`."""

    @classmethod
    def of(cls, outputs: pd.DataFrame, zero_width: float, picture: Callable) -> "Scored":
        """Judge digits by a classifier's outputs alone: id, label, rival, centre and spread."""
        centre, spread = outputs.centre.to_numpy(), outputs.spread.to_numpy()
        decision = decision_values(centre, spread, zero_width)
        # A classifier alone cannot tell a wrong label from its own mistake.
        verdict = np.select(
            [in_band(decision), decision == 0], ["ambiguous", "contradicted"], "clear"
        )
        samples = outputs.assign(decision=decision, verdict=verdict, suspicion=-centre)
        classes = np.union1d(outputs.label.tolist(), outputs.rival.tolist())
        ends = np.sort(np.searchsorted(classes, [outputs.label, outputs.rival]), axis=0)
        doubts = pd.Series(decision < 1).groupby(list(ends)).sum()
        pairs = [tuple(classes[list(pair)]) for pair in doubts.nlargest(len(doubts)).index]
        return cls(samples, classes, pairs, zero_width, picture)


def scored(source: Any, digits: Any = None, features: Any = None) -> Scored:
    """Return the digits of an analysis, or have a fitted classifier read some."""
    if isinstance(source, Scored):
        return source
    if not isinstance(source, Analysis):
        return _read_by(source, digits, features)
    if digits is not None or features is not None:
        raise InputError("digits and features go with a classifier; an Analysis has its own")
    samples, summary = source.samples.assign(label=source.assigned), source.summary
    pairs = list(zip(source.pairs["first"], source.pairs["second"], strict=True))
    classes, zero_width = np.array(summary["classes"]), summary["settings"]["zero_width"]
    return Scored(samples, classes, pairs, zero_width, source.picture, verb_of(source))


def verb_of(result: Analysis) -> str:
    """Say how the digits came by their `assigned` classes."""
    return "labelled" if result.readable.label.isin(result.summary["classes"]).all() else "taken as"


def find_pair(classes: Any, pair: Sequence[Any]) -> tuple[Any, Any]:
    """Return the two of the classes that a caller names."""
    named = pair if np.iterable(pair) else [pair]
    labels = [find_class(label, np.array(classes)) for label in named]
    if len(labels) != 2 or labels[0] == labels[1]:
        raise InputError(f"pair must be two different classes, not {pair!r}")
    return labels[0], labels[1]


def _read_by(model: Any, digits: Any, features: Any) -> Scored:
    from ..svm import FuzzyHyperplaneSVC, hyperplanes_of  # a stored run needs no scikit-learn

    model = getattr(model, "best_estimator_", model)
    *steps, classifier = [step for _, step in getattr(model, "steps", [("", model)])]
    if not isinstance(classifier, FuzzyHyperplaneSVC) or not hasattr(classifier, "classes_"):
        raise InputError(
            "give an Analysis, or a fitted FuzzyHyperplaneSVC, alone or at the end of a pipeline; "
            f"got {type(classifier).__name__}"
        )
    if digits is None or (features is None and not steps):
        raise InputError(
            "a classifier needs digits=, the labelled pictures, and also features=, a row for "
            "each, unless it ends a pipeline that takes pictures"
        )
    digits = as_digits(digits)
    X = digits.images if features is None else features
    X = np.asarray(model[:-1].transform(X) if steps else X)
    if X.shape != (shape := (len(digits), classifier.n_features_in_)) or not np.isfinite(X).all():
        raise InputError(f"the features must be finite and of shape {shape}; theirs is {X.shape}")
    classes, codes = classifier.classes_, _codes(digits, classifier.classes_)
    contest = hyperplanes_of(classifier).outputs(X, codes).labelled
    zero_width = classifier.margin_width if classifier.zero_width is None else classifier.zero_width
    outputs = pd.DataFrame(
        {
            "id": digits.ids,
            "label": classes[codes],
            "rival": classes[contest.rival],
            "centre": contest.centre,
            "spread": contest.spread,
            "membership": _memberships(classifier, X, codes),
        }
    )

    def picture(row: int) -> np.ndarray:
        return Pictures.of(digits.images[[row]], DEFAULT_RECIPE, 1).portrait(0)

    return Scored.of(outputs, zero_width, picture)


def _codes(digits: Digits, classes: np.ndarray) -> np.ndarray:
    """Return the place of each digit's label among the classifier's classes."""
    labels, inverse = np.unique(labels_of(digits), return_inverse=True)
    return np.searchsorted(classes, [find_class(label, classes) for label in labels])[inverse]


def _memberships(classifier: Any, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Grade the rows by the classifier's spheres or, if it has none, by spheres of their own."""
    from ..membership import SphereMembership, geometry, grade

    spheres = getattr(classifier, "membership_", None)
    if not isinstance(spheres, SphereMembership):
        return SphereMembership().fit(X, codes).memberships_
    return grade(geometry(spheres)[0].place(X, codes).reach, spheres.lambda1)
