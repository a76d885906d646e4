"""What a fitted model says of some digits, before any of it is judged."""

from dataclasses import dataclass

import numpy as np

from .._solvers import squared_norms
from ..membership import Styles
from ..svm import ByRow, Hyperplanes, Outputs

_BLOCK = 2**21  # distances held at once


@dataclass(frozen=True)
class Evidence(ByRow):
    """Which class each digit is most like, and how far it is from that class all the same."""

    outputs: Outputs
    distance: np.ndarray
    """To the nearest sphere of the predicted class."""
    isolation: np.ndarray
    """The squared distance to that class's second-nearest support vector."""


def examine(
    hyperplanes: Hyperplanes, styles: Styles, X: np.ndarray, codes: np.ndarray | None = None
) -> Evidence:
    """Apply a model to rows of features, whose labels may be known."""
    outputs = hyperplanes.outputs(X, codes)
    read = outputs.predicted.own
    return Evidence(outputs, styles.place(X, read).distance, _isolation(hyperplanes, X, read))


def _isolation(hyperplanes: Hyperplanes, X: np.ndarray, read: np.ndarray) -> np.ndarray:
    """Rare styles are among the support vectors. The nearest may be the digit itself."""
    isolation = np.full(len(X), np.inf)
    for code in np.intersect1d(read, hyperplanes.owner):
        vectors, own = hyperplanes.vectors[hyperplanes.owner == code], np.flatnonzero(read == code)
        centre, rank = vectors.mean(axis=0), min(1, len(vectors) - 1)
        vectors = vectors - centre  # far from the origin, float32 would lose the differences
        for rows in np.array_split(own, len(own) * len(vectors) // _BLOCK + 1):
            some = X[rows] - centre
            gaps = squared_norms(vectors) - 2 * some @ vectors.T
            isolation[rows] = np.partition(gaps, rank)[:, rank] + squared_norms(some)
    return isolation
