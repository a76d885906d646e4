"""The ink that was kept, drawn over the original, beside what the classifier sees."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, FigureBase
from PIL import Image

from .._checks import check_number
from ..datasets import Digits
from ..preprocessing import DEFAULT_RECIPE, Ink, Survey, find_ink, frames_of
from ._canvas import BLUE, MARGIN, WIDTH
from ._figure import Plot
from ._style import styled
from ._text import fit_id

_COLUMNS = 5
_SIDE, _ROW = 0.6, 1.02  # inches
_PIXELS = 210  # a side, at which an original is drawn
_LEAST_SURE = 3 / 8  # of the digits that are drawn, at most
_VEIL = 0.35  # lightens the original, so that the ink stands out on the darkest photo


def plot_preview(digits: Digits, most: int = 40, *, figure: FigureBase | None = None) -> Figure:
    """Draw the ink that is found in some digits of each class, and in the least sure.

    Parameters
    ----------
    digits : Digits
    most : int, default=40
        How many to draw.
    figure : Figure or SubFigure, optional
    """
    check_number("most", most, least=1, whole=True)
    return plot_survey(digits, Survey.of(digits.images, -1), most, figure=figure)


@styled
def plot_survey(
    digits: Digits, survey: Survey, most: int = 40, *, figure: FigureBase | None = None
) -> Figure:
    """Draw `plot_preview`'s figure from a finished survey."""
    unsure = survey.least_sure(int(_LEAST_SURE * most))
    sample = _some_of_each_class(digits, unsure, most - len(unsure))
    canvas = Plot(figure)
    title = f"{len(sample) + len(unsure)} of {len(digits):,} digits: "
    title += "the ink that was kept, in blue, and normalised"
    y = canvas.heading(title) + 0.02
    for heading, rows in (("A sample", sample), ("Least sure of the ink", unsure)):
        if len(rows):
            canvas.text(MARGIN, y, heading, 9, bold=True)
            for k, row in enumerate(rows):
                x = MARGIN + k % _COLUMNS * (WIDTH - 2 * MARGIN) / _COLUMNS
                _draw(canvas, x, y + 0.22 + k // _COLUMNS * _ROW, digits, row)
            y += 0.25 + -(-len(rows) // _COLUMNS) * _ROW
    return canvas.finish(y - 0.15)


def _some_of_each_class(digits: Digits, without: np.ndarray, most: int) -> np.ndarray:
    labels = pd.Series(np.zeros(len(digits)) if digits.labels is None else digits.labels)
    labels = labels.drop(without)
    first = labels.groupby(labels).cumcount().sort_values(kind="stable").index[:most]
    return labels[first].sort_values(kind="stable").index.to_numpy()


def _draw(canvas: Plot, x: float, y: float, digits: Digits, row: int) -> None:
    image = digits.images[row]
    ink = find_ink(image)
    cause = "" if digits.of_fields else ink.cause  # what is amiss in a digit is not so in a number
    amiss = cause if image.size else "unreadable"
    if image.size:
        canvas.digit(x, y, _SIDE, _overlaid(image, ink))
    normalised = frames_of([ink], DEFAULT_RECIPE)[0, 0]
    canvas.digit(x + _SIDE + 0.02, y, _SIDE, 255 - normalised, wrong=bool(amiss))
    label = (
        f"label {digits.labels[row]}" if digits.labels is not None and digits.has_label[row] else ""
    )
    canvas.text(x, y + _SIDE + 0.03, ", ".join(filter(None, [label, amiss])), 7)
    canvas.text(x, y + _SIDE + 0.15, fit_id(digits.ids[row], 28), 5.5, faint=True)


def _overlaid(image: np.ndarray, ink: Ink) -> np.ndarray:
    """Return a small copy of a picture, dark on light, with its ink in blue."""
    scale = _PIXELS / max(image.shape)

    def resized(values: np.ndarray, height: int, width: int) -> np.ndarray:
        method = Image.Resampling.BOX if len(values) > height else Image.Resampling.NEAREST
        return np.array(Image.fromarray(values.astype(np.float32)).resize((width, height), method))

    height, width = (max(round(side * scale), 1) for side in image.shape)
    grey = resized(image, height, width)
    grey -= min(grey.min(), 0)
    grey /= grey.max() or 1
    grey = _VEIL + (1 - _VEIL) * (1 - grey if ink.is_light else grey)
    cover = np.zeros_like(grey)
    top, bottom, left, right = (side * scale for side in ink.box)
    part = cover[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))]
    if part.size:
        tone = resized(ink.tone, *part.shape)
        part[:] = np.sqrt(tone / (tone.max() or 1))  # a hairline must still show
    colour = grey[..., None] + cover[..., None] * (to_rgb(BLUE) - grey[..., None])
    return np.rint(255 * colour.clip(0, 1))
