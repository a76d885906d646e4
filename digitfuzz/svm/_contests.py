"""The package's one rule for many classes, and the fuzzy comparison that decides a contest.

Each pair of classes has a hyperplane, and so a contest for every row. A class's *score* is its
worst contest, the one against its strongest rival. The class with the best score is predicted.
Unlike votes this leaves no ties, and the score is a margin that can be calibrated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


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


def against(contests: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Pick from `contests[row, a, b]` the one of each class against its rival."""
    return np.take_along_axis(contests, rivals[..., None], axis=2)[..., 0]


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
class Contest(ByRow):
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
    """The spreads of the same contests."""
    predicted: Contest
    labelled: Contest
    """The label against the predicted class if it lost to it, else against its strongest rival."""

    @classmethod
    def of(cls, centres: np.ndarray, spreads: np.ndarray, labels: np.ndarray | None) -> "Outputs":
        """Apply the rule to all contests, of shape (rows, classes, classes)."""
        rows, rivals = np.arange(len(centres)), strongest_rivals(centres)
        scores = against(centres, rivals)
        winner = winners(scores)

        def contest(own: np.ndarray) -> Contest:
            rival = np.where(centres[rows, own, winner] < 0, winner, rivals[rows, own])
            return Contest(own, rival, centres[rows, own, rival], spreads[rows, own, rival])

        labelled = contest(winner if labels is None else labels)
        return cls(scores, against(spreads, rivals), contest(winner), labelled)
