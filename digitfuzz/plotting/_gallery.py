"""The gallery of digits in the fuzzy band."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._checks import check_number
from ..analysis import Findings, in_band
from ._blocks import Block, Grid, draw_blocks
from ._classes import find_pair
from ._style import MARGIN, Sheet
from ._text import count, fit

_PAIRS, _MOST = 4, 120
_PAGE = 9.5  # inches, which leave margins on both A4 and US Letter
_FOOTNOTE = 0.18  # inches


def plot_gallery(
    result: Findings,
    pair: Sequence[Any] | None = None,
    most: int | None = None,
    *,
    page: bool = False,
) -> Figure:
    """Draw the digits whose decision lies strictly between 0 and 1, a block for each class.

    Parameters
    ----------
    result : Analysis
    pair : two labels, optional
        By default, the four most confused pairs.
    most : int, optional
        Digits in a block; the figure says how many more there are. By default 120 for one
        pair, and one row for several; or as many as the page holds.
    page : bool, default=False
        Fit one printed page, 7 × 9.5 inches, with smaller pictures and then with fewer.

    Returns
    -------
    Figure
    """
    if most is not None:
        check_number("most", most, least=1, whole=True)
    band = result.samples[in_band(result.samples.decision)].sort_values("decision", kind="stable")
    if pair is None:
        confused = result.pairs[result.pairs.band_share > 0].head(_PAIRS)
        pairs = list(zip(confused["first"], confused["second"], strict=True))
    else:
        pairs = [find_pair(result, pair)]
    blocks = [
        Block(
            f"Labelled {fit(label)}, against {fit(rival)}",
            band[(band.label == label) & (band.rival == rival)],
        )
        for both in pairs
        for label, rival in (both, both[::-1])
        if len(band)
    ]

    sheet, grid = Sheet(), Grid.of(blocks, rows=1)
    y = sheet.heading("Digits in the fuzzy band", _caption(result, len(band)))
    if page:
        grid = replace(grid, most=most or len(band)).within(blocks, _PAGE - MARGIN - _FOOTNOTE - y)
    else:
        grid = replace(grid, most=most or (_MOST if len(pairs) == 1 else grid.columns))
    y = draw_blocks(sheet, y, result, blocks, grid, _decision, lambda digit: digit.decision < 0.5)
    if left_out := len(band) - grid.shown(blocks):
        note = f"{left_out:,} of the {len(band):,} digits in the band are left out"
        y = sheet.note(y + 0.05, f"{note}; samples.csv has them all.")
    return sheet.finish(y)


def _caption(result: Findings, n: int) -> str:
    total = len(result.samples)
    if n:
        return (
            f"{n:,} of {total:,} digits, most doubtful first. Under each are its decision value "
            "(1 is clearly its label, 0 clearly the rival) and its id. A heavy frame with a cross "
            "marks a digit on the wrong side, below 0.5."
        )
    flagged = int(np.sum(result.samples.verdict != "clear"))
    rest = f"samples.csv flags {count(flagged, 'digit')} outside it."
    return (
        f"The band is empty: none of the {total:,} digits lies close enough to a boundary. "
        f"{rest if flagged else 'There is nothing to check.'} "
        "To see the closest digits all the same, ask for a share to review."
    )


def _decision(digit: Any) -> str:
    """Return the decision value, never rounded out of the band."""
    return f"{min(max(digit.decision, 0.001), 0.999):.3f}"
