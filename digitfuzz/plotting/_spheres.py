"""Each class's writing styles."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, FigureBase

from .._checks import counted
from ..analysis import ON_THE_SURFACE, Analysis
from ..datasets import find_class
from ._canvas import MARGIN
from ._figure import Plot
from ._galleries import typical_first
from ._style import colour, styled
from ._text import fit

_EACH, _SIDE, _PITCH, _MOST_ROWS = 4, 0.34, 0.38, 120
_TYPICAL_X, _UNUSUAL_X = 1.75, 1.85 + _EACH * _PITCH
_STRIPE = 0.02  # of the digits at a membership of ½, which then shows in the histograms
_IN_NO_STYLE = ("mislabelled", "outlier")


@styled
def plot_spheres(
    result: Analysis, label: Any = None, *, figure: FigureBase | None = None
) -> Figure:
    """Draw each style's typical and least typical digits, and each class's memberships.

    The classes and styles that give most trouble come first. Digits that are mislabelled or
    outliers are left out, and so are spheres that are no styles.

    Parameters
    ----------
    result : Analysis
    label : optional
        One class; by default, all.
    figure : Figure or SubFigure, optional
    """
    classes = result.styles.label.unique().tolist()
    if label is not None:
        classes = [find_class(label, np.array(classes))]
    canvas, y, ranked = Plot(figure), MARGIN, typical_first(result)
    most = max(_MOST_ROWS // len(classes), 2)
    for name in classes:
        digits = ranked[result.assigned[ranked.index] == name]
        y = _draw_class(canvas, y, result, name, digits, most)
    if canvas.is_own and (result.readable.membership.round(3) == 0.5).mean() > _STRIPE:
        y = canvas.note(y, ON_THE_SURFACE) + 0.15
    return canvas.finish(y - 0.15)


def _draw_class(
    canvas: Plot, top: float, result: Analysis, label: Any, digits: pd.DataFrame, most: int
) -> float:
    """Draw a row for each of a class's first few styles. Return the y below them."""
    members = digits[~digits.verdict.isin(_IN_NO_STYLE)]
    styles = result.styles[result.styles.sphere.isin(members["style"])]
    more = f" (the first {most} of {len(styles)})" if len(styles) > most else ""
    canvas.text(MARGIN, top, f"Styles of {fit(label)}{more}", 10, bold=True)
    canvas.text(_TYPICAL_X, top + 0.17, "most typical", 7, faint=True)
    canvas.text(_UNUSUAL_X, top + 0.17, "least typical", 7, faint=True)
    axes = canvas.inset(5.45, top + 0.3, 1.4, 0.8)
    axes.stairs(*np.histogram(digits.membership.dropna(), 50, (0, 1)), color=colour(0), fill=True)
    axes.set_xlabel("Membership", size=6.5, labelpad=1)
    axes.set_ylabel("Digits", size=6.5, labelpad=1)

    y = top + 0.32
    for style in styles.head(most).to_dict("records"):
        facts = f"{counted(style['size'], 'digit')}, {style['band_share']:.0%} in the band"
        against = f", against {fit(style['rival'], 8)}" if style["trouble"] >= 1 else ""
        canvas.text(MARGIN, y + 0.04, f"Style {style['sphere']}{against}", 7.5)
        canvas.text(MARGIN, y + 0.18, facts, 6.5, faint=True)
        own = members[members["style"] == style["sphere"]]
        unusual = own.iloc[_EACH:].dropna(subset="membership").index[-_EACH:]
        for x, rows in ((_TYPICAL_X, own.index[:_EACH]), (_UNUSUAL_X, unusual)):
            for k, row in enumerate(rows):
                canvas.digit(x + k * _PITCH, y, _SIDE, result.picture(row))
        y += _PITCH + 0.02
    if others := len(digits) - int(members["style"].isin(styles.sphere).sum()):
        y = canvas.note(y, f"Not shown: {counted(others, 'digit')} that no style accounts for.")
    return max(y + 0.15, top + 1.5)
