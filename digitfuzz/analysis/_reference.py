"""A reference: a model that was trained elsewhere, and reads these digits as it finds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import InputError
from .._parallel import Runner
from .._statistics import decision_values, is_harder
from ..datasets import Digits
from ..membership import nearest
from ..svm import PairOutput
from ._model import (
    Model,
    class_column,
    distance_to_vectors,
    is_doubtful,
    outlier_scores,
    read_features,
    text_column,
)

# Of the squared distance at which a digit has no look-alike. Rounding stays a hundred times
# below it, and two real digits hardly ever come so near.
_SAME_DIGIT = 0.02
# The share that it expects to misread. Other scripts and letters came to more, and Western digits
# without clutter to under half of it.
_FOREIGN = 0.25
# Another script may have several digits that look Western, and are read with confidence. It shows
# in the others: groups of look-alikes that are all read with under this much of a typical margin.
# Those were at least a fifth of the batch, and at most a tenth of Western digits.
_STRANGE, _MOST_STRANGE = 0.35, 0.15
_GROUP, _GROUPS = 10, 20  # digits at most in a group, and groups at least in a batch
_SAMPLE = 1000  # digits, which are plenty to tell whether it fits
_AT_ONCE = 2560  # digits in one task


@dataclass(frozen=True)
class Fit:
    """How well a reference suits a batch, from the pictures alone."""

    name: str
    fit: str
    """One of "familiar", "unlike" and "foreign"."""
    expected_error: float
    usual_error: float

    @property
    def is_far(self) -> bool:
        """Whether its readings mean nothing until a person has borne them out."""
        return self.fit == "foreign"


class Opinion(NamedTuple):
    """A reference's scores for some digits, in units of its typical winning score."""

    scores: np.ndarray
    seen: np.ndarray
    """Whether it was trained on a digit, and so has learnt that digit's label."""


class Prediction(NamedTuple):
    """What `predict` gives, and how well the reader suits the batch."""

    table: pd.DataFrame
    fit: Fit | None


@dataclass(frozen=True)
class Reference:
    """The ready reader, or an earlier run's model."""

    model: Model
    settings: dict[str, Any]
    """As in its run's summary."""
    name: str
    """What a sentence calls it."""
    error: float
    """On digits like those that it learnt from."""

    @classmethod
    def of(cls, model: Model, summary: Mapping[str, Any], name: str) -> "Reference":
        """Make one of a run. A run that was itself read by a reference passes that one on."""
        if earlier := summary["reference"]:
            return cls(model, summary["settings"], earlier["name"], earlier["usual_error"])
        return cls(model, summary["settings"], name, summary["train"]["error"] or 0.0)

    def fit_to_features(self, X: np.ndarray, causes: np.ndarray) -> Fit:
        """Say whether a batch is like the digits that it knows, by rows of its own features."""
        model, some = self.model, slice(None, None, len(X) // _SAMPLE + 1)
        X, scale = X[some], model.calibration.scale
        readings = read_features(model.hyperplanes, model.styles, X)
        outlying = outlier_scores(scale, readings, causes[some])
        p_misread = model.calibration.p_misread(readings, outlying)
        rows, margins = np.arange(len(X)), readings.outputs.predicted.centre / scale.margin
        others = nearest(X, rows, rows, min(max(len(X) // _GROUPS, 2), _GROUP) - 1)
        strange = np.mean(margins[np.c_[rows, others]].mean(axis=1) < _STRANGE)
        expected = float(p_misread.mean())
        # To a model of a few digits, the other digits of its own script are strange too.
        is_far = expected > _FOREIGN or (strange > _MOST_STRANGE and len(model.classes) >= 10)
        fit = (
            ("foreign" if is_far else "unlike") if is_harder(p_misread, self.error) else "familiar"
        )
        return Fit(self.name, fit, expected, self.error)

    def predict(self, digits: Digits, features: Any = None) -> Prediction:
        """Return a row for each picture. In a batch that is far from its own, none is clear."""
        model, names = self.model, self.model.classes.astype(str)
        if model.finder is not None:
            if features is not None:
                raise InputError("a run of fields takes no array of features")
            return Prediction(model.finder.predict(digits), None)
        pictures = model.pictures(digits, -1)
        rows, X = np.flatnonzero(pictures.has_ink()), model.features(digits, pictures, features, -1)
        readings, causes = read_features(model.hyperplanes, model.styles, X), pictures.causes[rows]
        read, fit = readings.outputs.predicted, self.fit_to_features(X, causes) if len(X) else None
        outlying = outlier_scores(model.calibration.scale, readings, causes)
        doubtful = is_doubtful(readings.outputs, model.zero_width) | model.is_hard(causes)
        doubtful |= fit is not None and fit.is_far
        table = pd.DataFrame(
            {
                "predicted": class_column(names[read.own], model.classes),
                "rival": class_column(names[read.rival], model.classes),
                "decision": decision_values(read.centre, read.spread, model.zero_width),
                "verdict": np.select([outlying > 0.5, doubtful], ["outlier", "ambiguous"], "clear"),
                "p_misread": model.calibration.p_misread(readings, outlying).round(6),
            }
        )
        table = table.set_axis(rows).reindex(range(len(digits))).fillna({"verdict": "unreadable"})
        table.insert(0, "id", digits.ids)
        return Prediction(table.assign(cause=text_column(pictures.causes)), fit)

    def opinion(self, X: np.ndarray, runner: Runner) -> Opinion:
        """Read rows of its own features."""
        tasks = [(self, part) for part in np.array_split(X, len(X) // _AT_ONCE + 1)]
        scores, seen = zip(*runner.map("Second opinion", _read, tasks, len(tasks)), strict=True)
        return Opinion(np.vstack(scores) / self.model.calibration.scale.margin, np.hstack(seen))

    def has_seen(self, X: np.ndarray, read: PairOutput) -> np.ndarray:
        """Tell which rows of its own features shaped the model: those among its support vectors.

        Without any other training digit the model would be all but the same. The ready reader
        also keeps the real digit behind each distorted one. The model cannot be far wrong about
        a digit that it learnt, so each is sought in the class that it is read as and, if the
        margin is narrow, in the rival.
        """
        planes, seen = self.model.hyperplanes, np.zeros(len(X), bool)
        near = _SAME_DIGIT * max(self.model.calibration.scale.isolated, 1e-3)  # format 1 has none
        is_close = read.centre < self.model.calibration.scale.margin / 2
        for code in np.unique(planes.owner):
            asked = (read.own == code) | ((read.rival == code) & is_close)
            seen[asked] |= distance_to_vectors(planes, code, X[asked]) < near
        return seen


def _read(reference: Reference, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    outputs = reference.model.hyperplanes.outputs(X)
    return outputs.scores, reference.has_seen(X, outputs.predicted)
