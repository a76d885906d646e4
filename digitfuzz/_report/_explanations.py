"""Why a pair of classes is confused, and why a digit got its verdict, as the page takes them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..analysis import Analysis, Direction, membership_sentences

_NEIGHBOURS, _STYLES = 5, 2  # of the label, and of the rival


def explain_digits(result: Analysis, rows: ArrayLike) -> dict[int, dict[str, Any]]:
    """Explain some readable digits. What comes in twos is of the digit's class, then its rival."""
    rows = np.asarray(rows, int)
    memberships, neighbours = result.surroundings(rows, _NEIGHBOURS)
    spheres, sides = result.spheres, np.c_[result.assigned[rows], result.samples.rival[rows]]
    owned = sides.astype(str)[:, :, None] == spheres.label.to_numpy(str)
    is_style = (~spheres.disowned & spheres.coherent).to_numpy()
    grades = np.where(owned & is_style, memberships[:, None].astype(float), -1)
    styles = np.argsort(-grades, kind="stable")[..., :_STYLES]
    grades = np.take_along_axis(grades, styles, axis=-1).round(2)

    own = result.memberships(rows).reindex(columns=["distance", "radius", "membership"])
    places = np.c_[own.distance / own.radius, own.membership].astype(float).round(3)
    sentences = membership_sentences(result, rows)
    return {
        row: {
            "neighbours": neighbours[k].tolist(),
            "styles": styles[k].tolist(),
            "grades": grades[k].tolist(),  # below 0 where a class has fewer styles
            "sentences": sentences[k],
            "onCurve": places[k].tolist() if np.isfinite(places[k]).all() else None,
        }
        for k, row in enumerate(rows.tolist())
    }


def explain_pair(result: Analysis, first: Any, second: Any) -> dict[str, Any]:
    """Explain a pair of classes."""
    why = result.explain(first, second)
    return {
        "classes": list(map(str, why.pair)),
        "reason": why.reason,
        "directions": list(map(_direction, why.directions)),
        "examples": why.examples.tolist(),
        "advice": why.advice,
        "rareStyles": list(map(int, why.rare_styles)),
    }


def _direction(side: Direction) -> dict[str, Any]:
    def per_cent(ink: np.ndarray | None) -> list | None:
        return None if ink is None else np.rint(100 * ink).astype(int).tolist()

    return {
        "label": str(side.label),
        "rival": str(side.rival),
        "findings": side.findings,
        "clearMean": per_cent(side.clear_mean),
        "doubtfulMean": per_cent(side.doubtful_mean),
    }
