"""The gallery of digits in the fuzzy band."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .._checks import check_number
from ..analysis._band import in_band
from ..analysis._findings import Findings
from ..datasets._labels import find_class
from ._style import GREY, MARGIN, WIDTH, Sheet, fit_id

_PAIRS = 4


def plot_gallery(
    result: Findings, pair: Sequence[Any] | None = None, most: int | None = None
) -> Figure:
    """Draw the digits whose decision lies strictly between 0 and 1, a block for each class.

    Parameters
    ----------
    result : Analysis
    pair : two labels, optional
        By default, the four most confused pairs.
    most : int, optional
        Digits in a block; the figure says how many more there are. By default 120 for one
        pair, and one row for several.

    Returns
    -------
    Figure
    """
    band = result.samples[in_band(result.samples.decision)].sort_values("decision", kind="stable")
    if pair is None:
        pairs = (
            result.pairs.query("band_share > 0")[["first", "second"]]
            .head(_PAIRS)
            .to_numpy()
            .tolist()
        )
    else:
        pairs = [[find_class(label, np.array(result.summary["classes"])) for label in pair]]
    if most is not None:
        check_number("most", most, least=1, whole=True)
    longest = max(map(len, band.id), default=0)
    columns = 12 if longest <= 11 else 10 if longest <= 28 else 7
    most = most or (120 if len(pairs) == 1 else columns)

    sheet, y, shown = Sheet(), MARGIN + 0.28, 0
    sheet.text(MARGIN, MARGIN, "Digits in the fuzzy band", 11, weight="bold")
    for line in textwrap.wrap(_caption(result, len(band)), 128):
        sheet.text(MARGIN, y, line, 7, color=GREY)
        y += 0.13
    for first, second in pairs if len(band) else ():
        for label, rival in ((first, second), (second, first)):
            block = band[(band.label == label) & (band.rival == rival)]
            left_out = f" ({len(block) - most:,} left out)" if len(block) > most else ""
            sheet.text(
                MARGIN,
                y + 0.1,
                f"Labelled {label}, against {rival}: {len(block):,}{left_out}",
                8.5,
                weight="bold",
            )
            y = _draw_block(sheet, y + 0.33, result, block.head(most), columns)
            shown += min(len(block), most)
    if shown < len(band):
        sheet.text(
            MARGIN,
            y + 0.05,
            f"{len(band) - shown:,} of the {len(band):,} digits in the band are left out; "
            "samples.csv has them all.",
            7,
            color=GREY,
        )
        y += 0.15
    return sheet.finish(y)


def _caption(result: Findings, n: int) -> str:
    if not n:
        return (
            f"The band is empty: none of the {len(result.samples):,} digits has a centre closer "
            "to 0 than "
            f"its spread is to the width of the fuzzy zero ({result.summary['settings']['zero_width']:.3g}). "
            "Ask for a larger share to review, or a lower error outside the band."
        )
    return (
        f"{n:,} of {len(result.samples):,} digits, most doubtful first. Under each are its "
        "decision value "
        "(1 is clearly its label, 0 clearly the rival) and its id. A heavy frame with a cross "
        "marks a digit "
        "on the wrong side, below 0.5."
    )


def _draw_block(
    sheet: Sheet, top: float, result: Findings, block: pd.DataFrame, columns: int
) -> float:
    """Return the y below the block."""
    pitch = (WIDTH - 2 * MARGIN) / columns
    side, letters = min(pitch - 0.09, 0.56), int(pitch * 21.5)
    height = side + (0.39 if max(map(len, block.id), default=0) > letters else 0.31)
    for k, (row, id, decision) in enumerate(
        zip(block.index, block.id, block.decision, strict=True)
    ):
        middle, y = MARGIN + (k % columns + 0.5) * pitch, top + k // columns * height
        sheet.digit(middle - side / 2, y, side, result.picture(row), wrong=decision < 0.5)
        sheet.text(
            middle, y + side + 0.03, f"{np.clip(decision, 0.001, 0.999):.3f}", 7, ha="center"
        )
        sheet.text(middle, y + side + 0.15, fit_id(id, letters), 5.5, ha="center", color=GREY)
    return top + -(-len(block) // columns) * height
