"""Why a digit has its membership, in sentences that begin with the conclusion."""

from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ._explanation import plural
from ._run import Run

ON_THE_SURFACE = (
    "The digits that fix a sphere lie on its surface, where the membership is exactly 0.5. "
    "In a small collection many do."
)
_SURFACE = 1e-3  # of a radius: the precision to which a sphere is solved


def membership_sentences(run: Run, rows: ArrayLike) -> list[list[str]]:
    """Return, for each of some readable digits, the conclusion and then the figures behind it."""
    found, spheres = run.memberships(rows), run.spheres.to_dict("index")
    if "sphere" not in found:
        return [[] for _ in found.index]
    digits = found.assign(label=run.assigned, style=run.samples["style"])
    return [_sentences(digit, spheres[digit.style]) for digit in digits.itertuples()]


def _sentences(digit: Any, style: dict[str, Any]) -> list[str]:
    name, reach = plural(digit.label), digit.distance / digit.radius
    if abs(reach - 1) < _SURFACE:
        level, cause = "middling", f"it lies on the very edge of a group of similar {name}"
    elif reach < 1:
        level, cause = "high", f"it lies inside a group of similar {name}"
    elif style["label"] != digit.label:
        level, cause = (
            "low",
            f"it lies among the {plural(style['label'])}, outside every group of {name}",
        )
    elif style["disowned"]:
        level, cause = "low", f"it is nearest to a group of {name} {_why_disowned(style)}"
    else:
        level, cause = "low", f"it lies outside every group of similar {name}"
    lines = [
        f"Its membership, {digit.membership:.2f}, is {level}, because {cause}.",
        f"Each group is a sphere. The digit lies {digit.distance:.3f} from the centre of sphere "
        f"{digit.sphere}, whose radius is {digit.radius:.3f}; membership is 1 at the centre and "
        "0.5 at the radius.",
    ]
    if digit.style != digit.sphere and style["label"] == digit.label:
        fault = (
            "is not trusted" if style["disowned"] else "has a smaller radius, and would give less"
        )
        lines.append(f"The nearest centre is that of sphere {digit.style}, but that one {fault}.")
    return lines


def _why_disowned(style: dict[str, Any]) -> str:
    if style["agreement"] >= 0.5:
        return "that is too small to be trusted"
    rival = style["rival"]
    like = plural(rival) if pd.notna(rival) else "another class"
    return f"that look like {like}, which is not trusted"
