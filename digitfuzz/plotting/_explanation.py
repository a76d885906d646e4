"""Why a pair is confused, in one figure."""

from collections.abc import Sequence

import numpy as np
from PIL import ImageColor

from .._statistics import in_band
from ..analysis import Direction, Explanation, Run
from ._canvas import HEADING, MARGIN, Canvas
from ._galleries import is_misread, typical_first
from ._text import fit

_MEAN, _SMALL, _GAP = 0.8, 0.48, 0.08  # inches: a mean's side, an example's, and between two
_WORDS_X = 2.95  # where the findings begin
_ACROSS = 12  # examples in a row


def draw_explanation(canvas: Canvas, why: Explanation) -> float:
    """Lay out `plot_explanation`, and return the y below it."""
    result, (first, second) = why.result, map(fit, why.pair)
    is_confused = any(len(side.doubtful) for side in why.directions)
    both = f"{first} and {second}"
    title = f"Why {both} are confused" if is_confused else f"{both} are not confused"
    caption = (
        "Each row has the mean of the clear digits, and of those nearest to the other class, set "
        "upright. Orange is ink that the nearest have more of, and blue is ink that they lack."
    )
    if result.readable.label.isna().any():
        caption += " A digit without a label counts as its best label or reading."
    y = canvas.heading(title, caption)
    for side in why.directions:
        y = _draw_direction(canvas, y + 0.1, side)
    title = f"From {first}, through the band, to {second}"
    y = _draw_row(canvas, y + 0.1, title, result, why.examples.tolist())
    if canvas.is_own:
        canvas.text(MARGIN, y + 0.1, "What would help", HEADING, bold=True)
        y = _draw_lines(canvas, MARGIN, y + 0.3, why.advice)
    for style in why.rare_styles:
        members = typical_first(result).query(f"style == {style} and verdict != 'mislabelled'")
        rows = members.index[:: max(len(members) // _ACROSS, 1)][:_ACROSS].tolist()
        title = f"Style {style}, a rare kind of {fit(result.spheres.label[style])}"
        y = _draw_row(canvas, y + 0.1, title, result, rows)
    return y


def two_colours(canvas: Canvas, signed: np.ndarray, base: np.ndarray | float = 1.0) -> np.ndarray:
    """Return RGB bytes: the first series' colour at 1, the second's at −1, and `base` grey at 0."""
    tint = np.where(signed[..., None] > 0, *map(ImageColor.getrgb, canvas.colours[:2]))
    strength, grey = abs(signed)[..., None], np.asarray(base)[..., None]
    return np.rint(strength * tint + (1 - strength) * 255 * grey).astype(np.uint8)


def _draw_direction(canvas: Canvas, y: float, side: Direction) -> float:
    canvas.text(MARGIN, y, f"{fit(side.label)} taken for {fit(side.rival)}", HEADING, bold=True)
    y += 0.2
    if side.clear_mean is None or side.doubtful_mean is None:
        return _draw_lines(canvas, MARGIN, y, side.findings)
    lack = side.clear_mean - side.doubtful_mean
    pictures = {
        f"{len(side.clear):,} clear": 255 * (1 - side.clear_mean),
        f"{len(side.nearest):,} nearest": 255 * (1 - side.doubtful_mean),
        "difference": two_colours(canvas, lack / max(abs(lack).max(), 1e-9)),
    }
    for k, (name, picture) in enumerate(pictures.items()):
        x = MARGIN + k * (_MEAN + _GAP)
        canvas.digit(x, y, _MEAN, picture)
        canvas.text(x + _MEAN / 2, y + _MEAN + 0.04, name, 6.5, ha="center")
    return max(_draw_lines(canvas, _WORDS_X, y, side.findings), y + _MEAN + 0.16)


def _draw_lines(canvas: Canvas, x: float, y: float, sentences: Sequence[str]) -> float:
    for sentence in sentences:
        y = canvas.note(y, sentence, x, faint=False) + 0.02
    return y


def _draw_row(canvas: Canvas, y: float, title: str, result: Run, rows: list[int]) -> float:
    digits = list(
        result.samples[["label", "predicted", "verdict", "decision"]].loc[rows].itertuples()
    )
    canvas.text(
        MARGIN, y, title + " (×: misread)" * any(map(is_misread, digits)), HEADING, bold=True
    )
    for k, digit in enumerate(digits):
        x, is_doubted = MARGIN + k * (_SMALL + _GAP), in_band(digit.decision)
        canvas.digit(x, y + 0.22, _SMALL, result.picture(digit.Index), is_misread(digit))
        caption = fit(result.assigned[digit.Index], 4) + ", band" * bool(is_doubted)
        canvas.text(x + _SMALL / 2, y + _SMALL + 0.26, caption, 6, ha="center", faint=True)
    return y + _SMALL + 0.38
