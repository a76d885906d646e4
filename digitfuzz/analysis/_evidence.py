"""What a fitted model says of some digits, before any of it is judged."""

from dataclasses import dataclass

import numpy as np

from ..membership._styles import Styles
from ..svm._contests import ByRow, Outputs
from ..svm._hyperplanes import Hyperplanes


@dataclass(frozen=True)
class Evidence(ByRow):
    """The hyperplanes tell which class a digit is most like; the spheres, if it is like it at all."""

    outputs: Outputs
    distance: np.ndarray
    """To the nearest sphere of the predicted class."""


def examine(
    hyperplanes: Hyperplanes, styles: Styles, X: np.ndarray, codes: np.ndarray | None = None
) -> Evidence:
    """Apply a model to rows of features, whose labels may be known."""
    outputs = hyperplanes.outputs(X, codes)
    return Evidence(outputs, styles.place(X, outputs.predicted.own).distance)
