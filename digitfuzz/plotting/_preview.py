"""Originals beside their normalised forms."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from .._checks import check_number
from ..datasets import Digits
from ..preprocessing._album import Album
from ._style import GREY, MARGIN, WIDTH, Sheet, fit_id

_COLUMNS = 5


def plot_preview(digits: Digits, most: int = 40) -> Figure:
    """Draw some digits of each class as they were read, beside what the classifier sees.

    Parameters
    ----------
    digits : Digits
    most : int, default=40
        How many to draw.

    Returns
    -------
    Figure
    """
    check_number("most", most, least=1, whole=True)
    labels = pd.Series(np.zeros(len(digits)) if digits.labels is None else digits.labels)
    rows = (
        labels[labels.groupby(labels).cumcount().sort_values(kind="stable").index[:most]]
        .sort_values(kind="stable")
        .index
    )
    some = digits.subset(rows.to_numpy())
    album, sheet, pitch = (
        Album.of(some.images, "tone", -1),
        Sheet(),
        (WIDTH - 2 * MARGIN) / _COLUMNS,
    )
    sheet.text(
        MARGIN,
        MARGIN,
        f"{len(some)} of {len(digits):,} digits: as read, and normalised",
        11,
        weight="bold",
    )
    for k, has_ink in enumerate(album.has_ink()):
        x, y = MARGIN + k % _COLUMNS * pitch, 0.5 + k // _COLUMNS * 1.02
        sheet.digit(x, y, 0.6, album.original(k))
        sheet.digit(x + 0.62, y, 0.6, 255 - album.normalised[k], wrong=not has_ink)
        words = [] if some.labels is None else [f"label {some.labels[k]}"]
        words += [] if has_ink else ["unreadable" if some.ids[k] in some.unreadable else "blank"]
        sheet.text(x, y + 0.63, ", ".join(words), 7)
        sheet.text(x, y + 0.75, fit_id(some.ids[k], 28), 5.5, color=GREY)
    return sheet.finish(y + 0.9)
