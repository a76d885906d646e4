"""What the page explains: the most confused pairs, and the digits that are likeliest to be opened.

Explaining takes time, so it stops at a few of each. `digitfuzz inspect` explains the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..membership import grade

_MOST_EXPLAINED = 2000  # over an hour of reviewing; each costs a search among all the digits
_NEIGHBOURS, _STYLES = 5, 2  # of the label, and of the rival
# The pairs that the summary names, and one more for each so many digits, as a longer run allows.
_FEWEST_PAIRS, _DIGITS_A_PAIR, _MOST_PAIRS = 3, 10_000, 6
_REACHES = np.linspace(0, 3, 301)  # in radii: where the membership curve is drawn


@dataclass(frozen=True)
class Explanations:
    """From `neighbours` to `grades`, axis 0 follows `rows`, and axis 1 is label, then rival."""

    urgent: np.ndarray
    """The rows that something in the page points to, the most suspicious first."""
    rows: np.ndarray
    neighbours: np.ndarray
    styles: np.ndarray
    grades: np.ndarray
    """The membership of each of those styles; below 0 where a class has fewer."""
    spheres: dict[Any, Any]
    """By row: the sphere that gives its membership, its distance and the radius."""
    curve: np.ndarray
    """Memberships against distances in radii."""
    pairs: list[dict[str, Any]]

    def for_page(self) -> dict[str, Any]:
        """Return them for JSON."""
        parts = (self.rows, self.neighbours, self.styles, self.grades.round(2))
        by_row = {
            row: {
                "neighbours": near,
                "styles": styles,
                "grades": grades,
                "own": self.spheres.get(row),
            }
            for row, near, styles, grades in zip(*(p.tolist() for p in parts), strict=True)
        }
        curve = self.curve.round(3).tolist()
        return {"explanations": by_row, "membershipCurve": curve, "explainedPairs": self.pairs}


def by_suspicion(result: Analysis) -> np.ndarray:
    """Return all rows, the most suspicious first."""
    return np.argsort(-result.samples.suspicion.to_numpy(float), kind="stable")


def explain(result: Analysis) -> Explanations:
    """Explain the urgent digits, and then others while there is room."""
    order = by_suspicion(result)
    urgency = _urgency(result)[order]
    order = order[np.argsort(-urgency, kind="stable")]
    rows = order[np.isin(order, result.readable.index)][:_MOST_EXPLAINED]
    memberships, neighbours = result.surroundings(rows, _NEIGHBOURS)

    spheres, sides = result.spheres, np.c_[result.assigned[rows], result.samples.rival[rows]]
    owned = sides.astype(str)[:, :, None] == spheres.label.to_numpy(str)
    is_style = (~spheres.disowned & spheres.coherent).to_numpy()
    grades = np.where(owned & is_style, memberships[:, None].astype(float), -1)
    styles = np.argsort(-grades, kind="stable")[..., :_STYLES]
    steepness = result.summary["settings"].get("membership__lambda1", 0)
    return Explanations(
        order[: np.count_nonzero(urgency)],
        rows,
        neighbours,
        styles,
        np.take_along_axis(grades, styles, axis=-1),
        _spheres(result, rows),
        np.c_[_REACHES, grade(_REACHES, steepness)],
        _pairs(result),
    )


def _urgency(result: Analysis) -> np.ndarray:
    """Return 2 for a flagged digit, 1 for any other error, fault or copy, and 0 for the rest."""
    samples = result.samples
    noted = (
        (result.assigned != samples.predicted).fillna(True).astype(bool)
        | samples.filter(["cause", "blame"]).notna().any(axis=1)
        | samples.id.isin(result.duplicates.id)
    )
    return np.where(samples.verdict != "clear", 2, noted)


def _spheres(result: Analysis, rows: np.ndarray) -> dict[Any, Any]:
    if (table := result.memberships(rows)) is None:
        return {}
    return table.astype({"distance": float, "radius": float}).dropna().round(4).to_dict("index")


def _pairs(result: Analysis) -> list[dict[str, Any]]:
    most = min(_FEWEST_PAIRS + len(result.samples) // _DIGITS_A_PAIR, _MOST_PAIRS)
    pairs = result.pairs[np.fmax(result.pairs.errors, result.pairs.doubtful) > 0].head(most)
    whys = map(result.explain, pairs["first"].tolist(), pairs["second"].tolist())
    return [
        {
            "classes": list(map(str, why.pair)),
            "directions": list(map(_direction, why.directions)),
            "examples": why.examples.tolist(),
            "advice": why.advice,
            "rareStyles": list(map(int, why.rare_styles)),
        }
        for why in whys
    ]


def _direction(side: Any) -> dict[str, Any]:
    def per_cent(ink: np.ndarray | None) -> list | None:
        return None if ink is None else np.rint(100 * ink).astype(int).tolist()

    return {
        "label": str(side.label),
        "rival": str(side.rival),
        "findings": side.findings,
        "clearMean": per_cent(side.clear_mean),
        "doubtfulMean": per_cent(side.doubtful_mean),
        "doubtful": side.doubtful.tolist(),
    }
