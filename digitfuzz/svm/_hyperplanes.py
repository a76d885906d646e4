"""Fitted fuzzy hyperplanes, one for each pair of classes, and how they decide among many.

A class's *score* is its least centre over all its pairs: the one against its strongest rival.
The class with the best score is predicted. Unlike votes this leaves no ties, and the score is a
margin that can be calibrated. Nothing here imports scikit-learn, so a stored run opens quickly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._solvers import Kernel, expand

_MOST_OUTPUTS = 2**19  # of rows × classes × classes, held at once


def fuzzy_degree(centre: ArrayLike, spread: ArrayLike, zero_width: float) -> np.ndarray:
    """Return the degree to which triangular numbers exceed the fuzzy zero (eqs 26–27).

    It lies strictly between 0 and 1 exactly where ``|centre| < |spread − zero_width|``.

    Parameters
    ----------
    centre, spread : array-like
        The numbers' peaks and half-widths.
    zero_width : float
        O_w, the half-width of the fuzzy zero.

    Returns
    -------
    ndarray
        Values in [0, 1]; ½ where the centre is 0.

    Examples
    --------
    >>> fuzzy_degree([-0.6, 0.0, 0.1], 0.1, zero_width=0.5).round(2)
    array([0. , 0.5, 0.7])
    """
    centre = np.asarray(centre, dtype=float)
    reach = np.abs(centre) + np.abs(np.asarray(spread) - zero_width)
    return np.clip(0.5 + centre / np.where(reach == 0, 1, reach), 0, 1)


def strongest_rivals(centres: np.ndarray) -> np.ndarray:
    """Return each class's strongest rival, given `centres[row, a, b]` for a against b."""
    itself = np.diag(np.full(centres.shape[1], np.inf))
    return (centres + itself).argmin(axis=2)


def against(outputs: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Pick from `outputs[row, a, b]` the one of each class against its rival."""
    return np.take_along_axis(outputs, rivals[..., None], axis=2)[..., 0]


def winners(scores: np.ndarray) -> np.ndarray:
    """Return the predicted classes, from a score for each class or, of two, the second's."""
    return scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)


@dataclass(frozen=True)
class ByRow:
    """A result whose fields all have one entry a row, so that it can be cut and joined."""

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Put results end to end."""
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(
            *(
                column[0].join(column) if isinstance(column[0], ByRow) else np.concatenate(column)
                for column in columns
            )
        )


@dataclass(frozen=True)
class PairOutput(ByRow):
    """For each row: a class, its rival, and the fuzzy output between the two."""

    own: np.ndarray
    rival: np.ndarray
    centre: np.ndarray
    spread: np.ndarray


@dataclass(frozen=True)
class Outputs(ByRow):
    """What the hyperplanes say of some rows. Classes are numbered from 0."""

    scores: np.ndarray
    """Of shape (rows, classes): each class's centre against its strongest rival."""
    spreads: np.ndarray
    """The spreads of the same pairs."""
    predicted: PairOutput
    labelled: PairOutput
    """The label against the predicted class if it lost to it, else against its strongest rival."""

    @classmethod
    def of(cls, centres: np.ndarray, spreads: np.ndarray, labels: np.ndarray | None) -> "Outputs":
        """Apply the rule to the outputs of all pairs, of shape (rows, classes, classes)."""
        rows, rivals = np.arange(len(centres)), strongest_rivals(centres)
        scores = against(centres, rivals)
        winner = winners(scores)

        def of_class(own: np.ndarray) -> PairOutput:
            rival = np.where(centres[rows, own, winner] < 0, winner, rivals[rows, own])
            return PairOutput(own, rival, centres[rows, own, rival], spreads[rows, own, rival])

        labelled = of_class(winner if labels is None else labels)
        return cls(scores, against(spreads, rivals), of_class(winner), labelled)


@dataclass(frozen=True)
class Hyperplanes:
    """Column r of `u` and `t` weighs each vector in the pair of its `owner` and class r."""

    kernels: tuple[Kernel, ...]
    """One for all pairs or, if it is fitted to two classes at a time, one for each."""
    vectors: np.ndarray
    owner: np.ndarray
    u: np.ndarray
    """α₁ + α₂."""
    t: np.ndarray
    """(α₁ − α₂) / V."""
    b: np.ndarray
    """`b[first, second]` is the intercept for the first class against the second."""
    d: np.ndarray

    def outputs(self, X: np.ndarray, labels: np.ndarray | None = None) -> Outputs:
        """Apply every hyperplane to each row. The labels only choose which one is reported."""
        step, parts = max(_MOST_OUTPUTS // self.b.size, 1), []
        for start in range(0, max(len(X), 1), step):
            rows = slice(start, start + step)
            pull, width = self._sums(X[rows])
            centres = pull - pull.swapaxes(1, 2) + self.b
            spreads = width + width.swapaxes(1, 2) + self.d
            parts.append(Outputs.of(centres, spreads, None if labels is None else labels[rows]))
        return Outputs.join(parts)

    def _sums(self, X: np.ndarray) -> np.ndarray:
        """Return Σu·k and Σt·k over each class's vectors, by row, class and opposing class."""
        sums = np.zeros((2, len(X), *self.b.shape))
        signed = min(X.min(initial=0), self.vectors.min(initial=0)) < 0
        has_weight = self.u.any(axis=1)  # the ready reader keeps some vectors only to know them
        for kernel, own, rivals in self._sides():
            mine = (self.owner == own) & has_weight
            vectors, u, t = self.vectors[mine], self.u[mine][:, rivals], self.t[mine][:, rivals]
            if not u.any():  # one of the classes had no rows, and a vague kernel no fit
                continue
            if signed:  # the spread's kernel is k(|x|, |x′|)
                both = [expand(kernel, X, vectors, u), expand(kernel, abs(X), abs(vectors), t)]
            else:
                both = np.hsplit(expand(kernel, X, vectors, np.c_[u, t]), 2)
            sums[0, :, own, rivals], sums[1, :, own, rivals] = both
        return sums

    def _sides(self) -> Iterator[tuple[Kernel, int, slice]]:
        """Yield each kernel with a class, and with the opposing classes for which it serves."""
        classes = range(len(self.b))
        if len(self.kernels) == 1:
            yield from ((self.kernels[0], own, slice(None)) for own in classes)
            return
        for kernel, pair in zip(self.kernels, combinations(classes, 2), strict=True):
            yield from ((kernel, own, slice(rival, rival + 1)) for own, rival in (pair, pair[::-1]))
