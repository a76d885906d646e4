"""Each class's writing styles."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..analysis._findings import Findings
from ..datasets._labels import find_class
from ._style import BLUE, GREY, MARGIN, Sheet

_EACH, _SIDE, _PITCH, _MOST_ROWS = 4, 0.34, 0.38, 120


def plot_spheres(result: Findings, label: Any = None) -> Figure:
    """Draw each sphere's typical and least typical digits, and each class's memberships.

    Parameters
    ----------
    result : Analysis
    label : optional
        One class; by default, all.

    Returns
    -------
    Figure
    """
    classes = (
        result.summary["classes"]
        if label is None
        else [find_class(label, np.array(result.summary["classes"]))]
    )
    sheet, y, most = Sheet(), MARGIN, max(_MOST_ROWS // len(classes), 2)
    typical_x, unusual_x = 1.75, 1.85 + _EACH * _PITCH
    for name in classes:
        digits = result.readable[result.readable.label == name].sort_values(
            "membership", ascending=False
        )
        spheres = result.spheres[result.spheres.label == name].sort_values(
            ["disowned", "size"], ascending=[True, False]
        )
        more = f" (the first {most} of {len(spheres)})" if len(spheres) > most else ""
        sheet.text(MARGIN, y, f"Styles of {name}{more}", 10, weight="bold")
        sheet.text(typical_x, y + 0.17, "most typical", 7, color=GREY)
        sheet.text(unusual_x, y + 0.17, "least typical", 7, color=GREY)
        axes = sheet.inset(5.45, y + 0.3, 1.4, 0.8)
        axes.hist(digits.membership, np.linspace(0, 1, 51).tolist(), color=BLUE)
        axes.set_xlabel("Membership (0.5 is on a sphere)", size=6.5, labelpad=1)
        axes.set_ylabel("Digits", size=6.5, labelpad=1)
        bottom, y = y + 1.5, y + 0.32
        for sphere in spheres.head(most).to_dict("records"):
            sheet.text(
                MARGIN,
                y + 0.04,
                f"Sphere {sphere['sphere']}{', disowned' if sphere['disowned'] else ''}",
                7.5,
            )
            sheet.text(
                MARGIN,
                y + 0.18,
                f"size {sphere['size']:,}, {sphere['band_share']:.0%} in the band",
                6.5,
                color=GREY,
            )
            members = digits.index[result.samples["style"][digits.index] == sphere["sphere"]]
            for x, rows in ((typical_x, members[:_EACH]), (unusual_x, members[_EACH:][-_EACH:])):
                for k, row in enumerate(rows):
                    sheet.digit(x + k * _PITCH, y, _SIDE, result.picture(row))
            y += _PITCH + 0.02
        y = max(y + 0.15, bottom)
    return sheet.finish(y - 0.15)
