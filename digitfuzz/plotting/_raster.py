"""The pictures of a run's folder, on a canvas that Pillow paints."""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..analysis import Analysis
from ._canvas import DPI, MARGIN, WIDTH, Canvas, framed
from ._explanation import draw_explanation
from ._galleries import draw_gallery, draw_mistakes
from ._review import draw_review, panels_of
from ._scored import scored
from ._text import font, font_with, spelt

_POINT = DPI / 72
_ASCENT, _LEADING = 0.76, 1.2  # of the typeface's capitals, and between lines, in its size
_SHIFTS = {"left": 0, "center": 0.5, "right": 1}


def save_pictures(result: Analysis, folder: Path) -> None:
    """Write what `plot_gallery`, `plot_review`, `plot_explanation` and `plot_mistakes` draw."""
    why = result.explain(*result.pairs[["first", "second"]].iloc[0])
    pictures: dict[str, tuple[Callable[..., float], Any]] = {
        "gallery": (draw_gallery, scored(result)),
        "review": (draw_review, panels_of(result)),
        "explanation": (draw_explanation, why),
    }
    if "blame" in result.samples:
        pictures["mistakes"] = draw_mistakes, result
    for name, (draw, subject) in pictures.items():
        picture = paint(canvas := Canvas(), draw(canvas, subject))
        picture.save(folder / f"{name}.png", compress_level=1, dpi=(DPI, DPI))  # mostly white


def paint(canvas: Canvas, bottom: float) -> Image.Image:
    """Paint all that lies above `bottom`."""
    page = Image.new("RGB", (round(WIDTH * DPI), round((bottom + MARGIN) * DPI)), "white")
    pen = ImageDraw.Draw(page)
    for x, y, side, picture in canvas.pictures:
        page.paste(framed(picture, round(side * DPI)), (round(x * DPI), round(y * DPI)))
    for points, colour, width in canvas.lines:
        pen.line(np.rint(points.ravel() * DPI).tolist(), colour, max(round(width * _POINT), 1))
    for x, y, text, in_points, ha, bold, faint in canvas.texts:
        size = in_points * _POINT
        for k, line in enumerate(spelt(text).split("\n")):
            runs = [
                (font(size, file, bold), "".join(run)) for file, run in groupby(line, font_with)
            ]
            ends = np.cumsum([0, *(face.getlength(run) for face, run in runs)])
            left, base = x * DPI - _SHIFTS[ha] * ends[-1], y * DPI + (_ASCENT + k * _LEADING) * size
            for start, (face, run) in zip(left + ends, runs, strict=False):
                pen.text((start, base), run, "#666666" if faint else "black", face, "ls")
    return page
