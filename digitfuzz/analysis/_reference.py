"""A reference: a model that was trained elsewhere, and reads these digits as it finds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._statistics import is_harder
from ..svm import PairOutput
from ._model import Model, distance_to_vectors

# Of the squared distance at which a digit has no look-alike. Rounding stays a hundred times
# below it, and two real digits hardly ever come so near.
_SAME_DIGIT = 0.02
# The share that it expects to misread. Other scripts and letters came to more, and Western digits
# without clutter to under half of it.
_FOREIGN = 0.25


@dataclass(frozen=True)
class Fit:
    """How well a reference suits a batch, by its own chances."""

    name: str
    fit: str
    """One of "familiar", "unlike" and "foreign"."""
    expected_error: float
    usual_error: float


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
    def of(cls, model: Model, summary: dict[str, Any], name: str) -> "Reference":
        """Make one of a run. A run without labels passes on the reference that read it."""
        if not summary.get("labelled", True):
            earlier = summary["reference"]
            return cls(model, summary["settings"], earlier["name"], earlier["usual_error"])
        return cls(model, summary["settings"], name, summary["train"]["error"])

    def fit_to(self, p_misread: np.ndarray) -> Fit:
        """Say whether a batch is like the digits that it knows, given their chances."""
        expected = float(p_misread.mean())
        is_unlike = is_harder(p_misread, self.error)
        fit = ("foreign" if expected > _FOREIGN else "unlike") if is_unlike else "familiar"
        return Fit(self.name, fit, expected, self.error)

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
