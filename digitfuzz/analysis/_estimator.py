"""A run's model as a fitted scikit-learn pipeline, from pictures to classes."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from .._statistics import class_chances
from ._collection import as_digits
from ._model import Model, outlier_scores, read_features


def pipeline_of(model: Model) -> Pipeline:
    """Return the two steps of a model. Fitting them again changes nothing."""
    features = FunctionTransformer(partial(_features, model))
    return Pipeline([("features", features), ("classifier", RunClassifier(model))])


def _features(model: Model, pictures: Any) -> np.ndarray:
    """Return a row for each picture; NaN for one without ink."""
    digits = as_digits(pictures)
    found = model.pictures(digits, -1)
    X = np.full((len(digits), model.hyperplanes.vectors.shape[1]), np.nan)
    X = X.astype(model.hyperplanes.vectors.dtype)
    X[found.has_ink()] = model.features(digits, found, None, -1)
    return X


class RunClassifier(ClassifierMixin, BaseEstimator):
    """A run's hyperplanes, with the chances that were fitted to them out of fold."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def classes_(self) -> np.ndarray:
        """The classes, in the order of the columns of `predict_proba`."""
        return self.model.classes

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        """Do nothing, as scikit-learn's `FrozenEstimator` does."""
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Return the chance of each class. All are alike for a picture without ink."""
        model, has_ink = self.model, ~np.isnan(X).any(axis=1)
        readings = read_features(model.hyperplanes, model.styles, X[has_ink])
        outlying = outlier_scores(model.calibration.scale, readings, np.array(""))
        p = np.full((len(X), len(model.classes)), 1 / len(model.classes))
        p[has_ink] = class_chances(readings.outputs.scores, model.calibration.sharpness, outlying)
        return p

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return the likeliest class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
