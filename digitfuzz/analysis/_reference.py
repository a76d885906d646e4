"""A reference: a model that was trained elsewhere, and reads these digits as it finds them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._solvers import squared_norms
from ..svm import Contest
from ._model import Model

# Of the squared distance at which a digit has no look-alike. Rounding stays a hundred times
# below it, and two real digits hardly ever come so near.
_SAME_DIGIT = 0.02
_AT_ONCE = 2048  # digits


@dataclass(frozen=True)
class Reference:
    """The ready reader, or an earlier run's model."""

    model: Model
    settings: dict[str, Any]
    """As in its run's summary."""
    name: str
    """What a sentence calls it."""

    def has_seen(self, X: np.ndarray, read: Contest) -> np.ndarray:
        """Tell which rows of its own features shaped the model: those among its support vectors.

        Without any other training digit the model would be all but the same. The ready reader
        also keeps the real digit behind each distorted one. A digit is sought in the two classes
        that contest its reading, since the model cannot be far wrong about one that it learnt.
        """
        planes, seen = self.model.hyperplanes, np.zeros(len(X), bool)
        near = _SAME_DIGIT * max(self.model.calibration.scale.isolated, 1e-3)  # format 1 has none
        for code in np.unique(planes.owner):
            vectors = planes.vectors[planes.owner == code]
            centre = vectors.mean(axis=0)  # far from the origin, float32 would lose the differences
            vectors, asked = (
                vectors - centre,
                np.flatnonzero((read.own == code) | (read.rival == code)),
            )
            for rows in np.array_split(asked, len(asked) // _AT_ONCE + 1):
                some = X[rows] - centre
                gaps = squared_norms(vectors) - 2 * some @ vectors.T
                seen[rows] |= gaps.min(axis=1) + squared_norms(some) < near
        return seen
