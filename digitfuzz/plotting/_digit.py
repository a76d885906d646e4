"""One digit, explained."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis._findings import Findings
from ._style import BLUE, GREY, MARGIN, ORANGE, Sheet, fit_id

_NEIGHBOURS = 5


def plot_digit(result: Findings, id: str) -> Figure:
    """Explain one digit: its pictures, fuzzy output, memberships and nearest neighbours.

    Parameters
    ----------
    result : Analysis
    id : str
        As in `result.samples`.

    Returns
    -------
    Figure
    """
    row = result.find(id)
    digit, sheet = result.samples.loc[row], Sheet()
    sheet.text(
        MARGIN,
        MARGIN,
        f"{fit_id(id, 120)}, labelled {digit.label}: {digit.verdict}",
        11,
        weight="bold",
    )
    sheet.text(
        MARGIN,
        0.4,
        textwrap.shorten(f"Reason: {digit.reason}. Suspicion {digit.suspicion:.2f}.", 120),
        color=GREY,
    )
    for x, title, picture in (
        (MARGIN, "Original", result.picture(row, "original")),
        (1.65, "Normalised", result.picture(row, "normalised")),
    ):
        sheet.text(x, 0.72, title)
        sheet.digit(x, 0.92, 1.35, picture)
    if digit.verdict == "unreadable":
        return sheet.finish(2.3)

    sheet.text(
        3.4,
        0.72,
        f"Fuzzy output: decision {digit.decision:.3f} for {digit.label} against {digit.rival}",
    )
    _draw_triangles(
        sheet.inset(3.65, 0.95, 3.2, 1.1), digit, result.summary["settings"]["zero_width"]
    )
    grades, neighbours = result.surroundings(np.array([row]), _NEIGHBOURS)
    for side, (name, colour) in enumerate(((digit.label, BLUE), (digit.rival, ORANGE))):
        y = 2.65 + 1.25 * side
        sheet.text(MARGIN, y, f"Nearest training digits labelled {name}")
        for k, other in enumerate(neighbours[0, side]):
            sheet.digit(MARGIN + 0.6 * k, y + 0.2, 0.52, result.picture(other))
            sheet.text(
                MARGIN + 0.6 * k + 0.26,
                y + 0.76,
                fit_id(result.samples.id[other], 12),
                5.5,
                ha="center",
                color=GREY,
            )
        sheet.text(3.4, y, f"Membership of each sphere of {name} (hatched: disowned)")
        spheres, axes = (
            result.spheres[result.spheres.label == name],
            sheet.inset(3.65, y + 0.22, 3.2, 0.72),
        )
        for sphere, disowned in zip(spheres.sphere, spheres.disowned, strict=True):
            axes.bar(
                sphere,
                grades[0, sphere],
                0.7,
                color="white" if disowned else colour,
                edgecolor=colour,
                hatch="////" * disowned,
            )
        axes.axhline(0.5, color=GREY, linestyle=":", linewidth=0.8)
        axes.set(ylim=(0, 1), yticks=[0, 0.5, 1], xticks=spheres.sphere)
    return sheet.finish(5.0)


def _draw_triangles(axes: Axes, digit: pd.Series, zero_width: float) -> None:
    corners = np.array([-1, 0, 1])
    axes.fill(
        corners * zero_width,
        [0, 1, 0],
        color="#dddddd",
        edgecolor=GREY,
        linestyle="--",
        label="fuzzy zero",
    )
    axes.fill(
        digit.centre + corners * digit.spread, [0, 1, 0], color=BLUE, alpha=0.8, label="this digit"
    )
    reach = 1.15 * max(abs(digit.centre) + abs(digit.spread), zero_width, 1)
    axes.set(xlim=(-reach, reach), ylim=(0, 1.05), yticks=[0, 1])
    axes.set_xlabel(
        f"← {digit.rival}      output      {digit.label} →", size=7, labelpad=1, parse_math=False
    )
    axes.legend(
        fontsize=6.5, frameon=False, loc="upper left" if digit.centre > 0 else "upper right"
    )
