"""The neighbours and styles of the digits that a person is most likely to open."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Findings

_MOST_EXPLAINED = 2000  # over an hour of reviewing; each costs a search among all the digits
_NEIGHBOURS, _STYLES = 5, 2  # of the label, and of the rival


@dataclass(frozen=True)
class Explanations:
    """In each array but the first two, axis 0 follows `rows`; axis 1 is label, then rival."""

    urgent: np.ndarray
    """The rows that something in the page points to, the most suspicious first."""
    rows: np.ndarray
    neighbours: np.ndarray
    styles: np.ndarray
    grades: np.ndarray
    """The membership of each of those styles; below 0 where a class has fewer."""

    def by_row(self) -> dict[int, Any]:
        """Return them for JSON."""
        parts = (self.rows, self.neighbours, self.styles, self.grades.round(2))
        return {
            row: {"neighbours": neighbours, "styles": styles, "grades": grades}
            for row, neighbours, styles, grades in zip(*(p.tolist() for p in parts), strict=True)
        }


def by_suspicion(result: Findings) -> np.ndarray:
    """Return all rows, the most suspicious first."""
    return np.argsort(-result.samples.suspicion.to_numpy(float), kind="stable")


def explain(result: Findings) -> Explanations:
    """Explain the urgent digits, and then others while there is room."""
    order = by_suspicion(result)
    urgency = _urgency(result)[order]
    order = order[np.argsort(-urgency, kind="stable")]
    rows = order[np.isin(order, result.readable.index)][:_MOST_EXPLAINED]
    memberships, neighbours = result.surroundings(rows, _NEIGHBOURS)

    spheres, sides = result.spheres, result.samples.loc[rows, ["label", "rival"]]
    owned = sides.to_numpy(str)[:, :, None] == spheres.label.to_numpy(str)
    grades = np.where(owned & ~spheres.disowned.to_numpy(), memberships[:, None].astype(float), -1)
    styles = np.argsort(-grades, kind="stable")[..., :_STYLES]
    grades = np.take_along_axis(grades, styles, axis=-1)
    return Explanations(order[: np.count_nonzero(urgency)], rows, neighbours, styles, grades)


def _urgency(result: Findings) -> np.ndarray:
    """Return 2 for a flagged digit, 1 for any other error, fault or copy, and 0 for the rest."""
    samples = result.samples
    noted = (
        (samples.label != samples.predicted).fillna(True).astype(bool)
        | samples.filter(["cause", "blame"]).notna().any(axis=1)
        | samples.id.isin(result.duplicates.id)
    )
    return np.where(samples.verdict != "clear", 2, noted)
