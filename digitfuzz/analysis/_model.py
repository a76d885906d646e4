"""The trained model: how it reads digits, and its verdicts on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from .._checks import InputError
from .._solvers import squared_norms
from .._statistics import OutlierScale, class_chances, decision_values
from ..datasets import Digits, read_features as given_features
from ..membership import Styles
from ..preprocessing import CROWDED, SEVERAL, WHOLE, Pictures
from ..svm import ByRow, Hyperplanes, Outputs, PairOutput
from ._features import FeatureExtractor

VERDICTS = ("clear", "ambiguous", "mislabelled", "outlier", "unreadable")
_USUAL_SHARE, _USUAL_COUNT = 0.05, 20  # of training digits; clean scans reach 0.02
_BLOCK = 2**21  # distances held at once

_FIRST = ("C", "gamma", "vagueness", "margin_width", "zero_width")  # among the parameters


@dataclass(frozen=True)
class Readings(ByRow):
    """Which class each digit is most like, and how far it is from that class all the same."""

    outputs: Outputs
    distance: np.ndarray
    """To the nearest sphere of the predicted class."""
    isolation: np.ndarray
    """The squared distance to that class's second-nearest support vector."""


def read_features(
    hyperplanes: Hyperplanes, styles: Styles, X: np.ndarray, codes: np.ndarray | None = None
) -> Readings:
    """Apply a model to rows of features. Where a label is −1, the prediction stands for it."""
    outputs = hyperplanes.outputs(X, None if codes is None else codes.clip(0))
    if codes is not None and (codes < 0).any():
        either = PairOutput.join([outputs.labelled, outputs.predicted])
        outputs = replace(outputs, labelled=either[np.arange(len(X)) + len(X) * (codes < 0)])
    read = outputs.predicted.own
    return Readings(outputs, styles.place(X, read).distance, _isolation(hyperplanes, X, read))


def _isolation(hyperplanes: Hyperplanes, X: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Rare styles are among the support vectors. The nearest may be the digit itself."""
    isolation = np.full(len(X), np.inf)
    for code in np.intersect1d(read, hyperplanes.owner):
        own = read == code
        isolation[own] = distance_to_vectors(hyperplanes, code, X[own], rank=1)
    return isolation


def distance_to_vectors(
    hyperplanes: Hyperplanes, code: int, X: np.ndarray, rank: int = 0
) -> np.ndarray:
    """Return each row's squared distance to a class's nearest support vector, or the next."""
    vectors = hyperplanes.vectors[hyperplanes.owner == code]
    centre, rank = vectors.mean(axis=0), min(rank, len(vectors) - 1)
    vectors, distances = vectors - centre, []  # far from the origin, float32 would lose them
    for some in np.array_split(X - centre, len(X) * len(vectors) // _BLOCK + 1):
        gaps = squared_norms(vectors) - 2 * some @ vectors.T
        least = np.partition(gaps, rank)[:, rank] if rank else gaps.min(axis=1)
        distances.append(least + squared_norms(some))
    return np.concatenate(distances)


@dataclass(frozen=True)
class Calibration:
    """What the training digits teach about judging any digit, with a label or without."""

    scale: OutlierScale
    sharpness: float
    """The factor that turns scores into log-odds."""

    def p_misread(self, readings: Readings, outlier_score: np.ndarray | None = None) -> np.ndarray:
        """Return the chance that each prediction is wrong; by default, from its scores alone."""
        outlying = np.zeros(len(readings.distance)) if outlier_score is None else outlier_score
        return 1 - class_chances(readings.outputs.scores, self.sharpness, outlying).max(axis=1)


def outlier_scores(scale: OutlierScale, readings: Readings, causes: np.ndarray) -> np.ndarray:
    """Return a degree from 0 to 1, above ½ for an outlier. No label is used."""
    scores = scale.score(readings.outputs.predicted.own, readings.distance, readings.isolation)
    return np.where(causes == SEVERAL, 1.0, scores)


def is_doubtful(outputs: Outputs, zero_width: float) -> np.ndarray:
    """Tell which digits lie in the band, or are not read as their class."""
    own = outputs.labelled
    decision = decision_values(own.centre, own.spread, zero_width)
    return (decision < 1) | (own.own != outputs.predicted.own)


class Finder(Protocol):
    """What finds the digits in a picture that holds several, and reads the whole."""

    def predict(self, source: Digits) -> pd.DataFrame:
        """Return a row for each picture."""


@dataclass(frozen=True)
class Model:
    """Everything that prediction needs."""

    classes: np.ndarray
    extractor: FeatureExtractor
    hyperplanes: Hyperplanes
    styles: Styles
    calibration: Calibration
    zero_width: float
    usual_causes: tuple[str, ...] = ()
    """What was amiss with so many training pictures that the model has learnt to allow for it."""
    finder: Finder | None = None

    def pictures(self, digits: Digits, jobs: int) -> Pictures:
        """Find and frame the ink of some digits, as that of the training digits was."""
        pictures = Pictures.of(digits.images, self.extractor.framing, jobs)
        expected = expects_neighbours(self.extractor, self.usual_causes)
        return pictures.among_neighbours() if expected else pictures

    def is_hard(self, causes: np.ndarray) -> np.ndarray:
        """Return whose ink is in doubt in a way that is new to the model, however sure it is."""
        return ~np.isin(causes, ["", *self.usual_causes])

    def features(self, digits: Digits, pictures: Pictures, given: Any, jobs: int) -> np.ndarray:
        """Return the features of the digits that have ink. `given` ones replace the extractor's."""
        rows = np.flatnonzero(pictures.has_ink())
        if given is not None:
            return self.checked(given_features(given, digits)[rows])
        if not len(rows):
            return np.empty((0, self.hyperplanes.vectors.shape[1]))
        return self.checked(self.extractor.features(digits, pictures, rows, jobs))

    def checked(self, X: np.ndarray) -> np.ndarray:
        """Refuse features of another width than it was trained on."""
        if X.shape[1] != (width := self.hyperplanes.vectors.shape[1]):
            raise InputError(f"the run was trained on {width} features, not {X.shape[1]}")
        return X


def usual_causes(causes: np.ndarray) -> tuple[str, ...]:
    """Return the causes that are common among some training digits."""
    names, counts = np.unique(causes[causes != ""], return_counts=True)
    usual = set(names[counts >= max(_USUAL_SHARE * len(causes), _USUAL_COUNT)].tolist())
    return tuple(sorted(usual | {CROWDED} if SEVERAL in usual else usual))


def expects_neighbours(extractor: FeatureExtractor, usual: tuple[str, ...]) -> bool:
    """Whether a model has learnt to pick its digit from among several."""
    return extractor.name == WHOLE and SEVERAL in usual


def class_column(texts: np.ndarray, like: np.ndarray) -> pd.Series:
    """Return classes, given as text, as a column of the type of those in `like`. "" is missing."""
    if like.dtype.kind != "i":
        return text_column(texts)
    names, codes = np.unique(texts, return_inverse=True)
    values = [
        int(name) if name.lstrip("-").isdecimal() else name or None for name in names.tolist()
    ]
    is_whole = not any(isinstance(value, str) for value in values)  # "drop" may be among them
    return pd.Series(pd.array(values, "Int64" if is_whole else object).take(codes))


def text_column(texts: np.ndarray) -> pd.Series:
    """Return text as a column in which "" is missing, as it is once read back from CSV."""
    return pd.Series(texts, dtype=str).where(texts != "")


def parameters_of(classifier: Any) -> dict[str, Any]:
    """Return the parameters in `set_params` form, with an estimator or function as its name."""
    params = classifier.get_params()
    return {name: _plain(params[name]) for name in dict.fromkeys([*_FIRST, *params])}


def classifier_from(settings: Mapping[str, Any]) -> Any:
    """Return the unfitted classifier, less any membership or kernel that was the user's own."""
    from .. import membership, svm  # here, so that opening a run does not wait for scikit-learn

    classifier = svm.FuzzyHyperplaneSVC()
    for name, value in sorted(settings.items(), key=lambda item: "__" in item[0]):
        if name == "membership":
            value = getattr(membership, value)() if value in membership.__all__ else None
        elif name == "kernel" and value == "VagueSigmoidKernel":
            value = svm.VagueSigmoidKernel()
        elif name == "class_weight" and isinstance(value, list):
            value = dict(value)
        elif isinstance(value, list):
            value = tuple(value)
        if name in classifier.get_params():
            classifier.set_params(**{name: value})
    return classifier


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):  # as pairs, since JSON's keys are all text
        return _plain(list(value.items()))
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if value is None or isinstance(value, str | int | float):
        return value
    return getattr(value, "__name__", type(value).__name__)
