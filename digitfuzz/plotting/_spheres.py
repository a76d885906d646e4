"""Each class's writing styles, and the digits of one style."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .._checks import InputError
from ..analysis import Findings
from ._blocks import Block, Grid, draw_blocks, finding, is_misread, misreadings
from ._classes import find_label
from ._figure import default_settings
from ._style import BLUE, GREY, MARGIN, Sheet
from ._text import count, fit

_EACH, _SIDE, _PITCH, _MOST_ROWS = 4, 0.34, 0.38, 120
_TYPICAL_X, _UNUSUAL_X = 1.75, 1.85 + _EACH * _PITCH
_STRAYS = ("mislabelled", "outlier")


@default_settings()
def plot_spheres(result: Findings, label: Any = None) -> Figure:
    """Draw each style's typical and least typical digits, and each class's memberships.

    Strays are left out: disowned spheres, and digits that are mislabelled or outliers.

    Parameters
    ----------
    result : Analysis
    label : optional
        One class; by default, all.

    Returns
    -------
    Figure
    """
    classes = result.summary["classes"] if label is None else [find_label(result, label)]
    sheet, y, ranked = Sheet(), MARGIN, _typical_first(result)
    most = max(_MOST_ROWS // len(classes), 2)
    for name in classes:
        y = _draw_class(sheet, y, result, ranked[ranked.label == name], most)
    return sheet.finish(y - 0.15)


def plot_style(result: Findings, style: int) -> Figure:
    """Draw the digits of one writing style: the typical, the unusual and the flagged.

    Parameters
    ----------
    result : Analysis
    style : int
        As in the column `style` of `result.samples`, or `sphere` of `result.spheres`.

    Returns
    -------
    Figure

    Raises
    ------
    ValueError
        If there is no such style.
    """
    if not isinstance(style, Integral) or not 0 <= style < len(result.spheres):
        last = len(result.spheres) - 1
        raise InputError(f"there is no style {style!r}; the styles are numbered 0 to {last}")
    sphere, ranked = result.spheres.loc[style], _typical_first(result)
    members = ranked[ranked["style"] == style]
    clear, flagged = members[members.verdict == "clear"], members[members.verdict != "clear"]
    known = clear[clear.membership.notna()]
    unusual = known.iloc[: (len(known) - 1) // 2 : -1]
    blocks = [
        Block("The more typical half, most typical first", clear.drop(unusual.index)),
        Block("The other half, least typical first", unusual),
        Block("Flagged, most suspect first", flagged.sort_values("suspicion", ascending=False)),
    ]
    blocks, sheet = [block for block in blocks if len(block.digits)], Sheet()
    kind = "Sphere {}: strays labelled {}" if sphere.disowned else "Style {}: a kind of {}"
    note = (
        f"{count(len(members), 'digit')}, {sphere.band_share:.0%} in the fuzzy band. "
        + misreadings(sphere.errors)
    )
    if sphere.disowned:
        note = f"This sphere is disowned: it is not a style, and gives no membership. {note}"
    y = sheet.heading(kind.format(style, fit(sphere.label)), note)
    grid = Grid.of(blocks, rows=3)
    return sheet.finish(draw_blocks(sheet, y, result, blocks, grid, finding, is_misread))


def _typical_first(result: Findings) -> pd.DataFrame:
    """Order the digits by membership. Where that is the same for all, the clearest are typical."""
    return result.readable.sort_values(["membership", "centre"], ascending=False)


def _draw_class(
    sheet: Sheet, top: float, result: Findings, digits: pd.DataFrame, most: int
) -> float:
    """Draw a row for each of a class's largest styles. Return the y below them."""
    members = digits[~digits.verdict.isin(_STRAYS)]
    styles = result.spheres[~result.spheres.disowned & result.spheres.sphere.isin(members["style"])]
    more = f" (the largest {most} of {len(styles)})" if len(styles) > most else ""
    sheet.text(MARGIN, top, f"Styles of {fit(digits.label.iloc[0])}{more}", 10, weight="bold")
    sheet.text(_TYPICAL_X, top + 0.17, "most typical", 7, color=GREY)
    sheet.text(_UNUSUAL_X, top + 0.17, "least typical", 7, color=GREY)
    axes = sheet.inset(5.45, top + 0.3, 1.4, 0.8)
    axes.stairs(*np.histogram(digits.membership.dropna(), 50, (0, 1)), color=BLUE, fill=True)
    axes.set_xlabel("Membership", size=6.5, labelpad=1)
    axes.set_ylabel("Digits", size=6.5, labelpad=1)

    y = top + 0.32
    for style in styles.nlargest(most, "size").to_dict("records"):
        facts = f"{count(style['size'], 'digit')}, {style['band_share']:.0%} in the band"
        sheet.text(MARGIN, y + 0.04, f"Style {style['sphere']}", 7.5)
        sheet.text(MARGIN, y + 0.18, facts, 6.5, color=GREY)
        own = members[members["style"] == style["sphere"]]
        unusual = own.iloc[_EACH:].dropna(subset="membership").index[-_EACH:]
        for x, rows in ((_TYPICAL_X, own.index[:_EACH]), (_UNUSUAL_X, unusual)):
            for k, row in enumerate(rows):
                sheet.digit(x + k * _PITCH, y, _SIDE, result.picture(row))
        y += _PITCH + 0.02
    if strays := len(digits) - int(members["style"].isin(styles.sphere).sum()):
        y = sheet.note(y, f"Not shown: {count(strays, 'stray')}, which no style accounts for.")
    return max(y + 0.15, top + 1.5)
