"""The pictures of a run's folder, on a canvas that Pillow paints."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ..analysis import Analysis
from ._canvas import DPI, FRAMES, MARGIN, VERMILION, WIDTH, Canvas, resampled
from ._explanation import draw_explanation
from ._galleries import draw_gallery, draw_mistakes
from ._review import draw_review
from ._scored import scored
from ._text import font, font_with, spelt

_POINT = DPI / 72
_ASCENT, _LEADING = 0.76, 1.2  # of the typeface's capitals, and between lines, in its size


def save_pictures(result: Analysis, folder: Path) -> None:
    """Write what `plot_gallery`, `plot_review`, `plot_explanation` and `plot_mistakes` draw."""
    why = result.explain(*result.pairs[["first", "second"]].iloc[0])
    pictures: dict[str, tuple[Callable[..., float], Any]] = {
        "gallery": (draw_gallery, scored(result)),
        "review": (draw_review, result),
        "explanation": (draw_explanation, why),
    }
    if "blame" in result.samples:
        pictures["mistakes"] = draw_mistakes, result
    for name, (draw, subject) in pictures.items():
        picture = (canvas := Raster()).finish(draw(canvas, subject))
        picture.save(folder / f"{name}.png", compress_level=1, dpi=(DPI, DPI))  # mostly white


class Raster(Canvas):
    """Keeps its strokes until its height is known."""

    def __init__(self) -> None:
        self._strokes: list[Callable[[Image.Image], None]] = []

    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        for k, line in enumerate(spelt(text).split("\n")):
            base = y * DPI + (_ASCENT + k * _LEADING) * size * _POINT
            self._strokes.append(partial(_write, x * DPI, base, line, size * _POINT, **style))

    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        if picture.size:
            pixels = resampled(picture, side * DPI)
            left, top = np.rint(DPI * (np.array([x, y]) + side / 2) - np.divide(pixels.size, 2))
            self._strokes.append(lambda page: page.paste(pixels, (int(left), int(top))))
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)]) * side + (x, y)
        self.line(square, *FRAMES[wrong])
        for slope in (1, -1) if wrong else ():
            self.line(square[1] + np.outer([-0.04, 0.04], [1, slope]), VERMILION, 2)

    def line(self, points: Any, colour: str, width: float) -> None:
        """Join some points by a line whose width is in points."""
        pixels, thick = np.rint(np.ravel(points) * DPI).tolist(), max(round(width * _POINT), 1)
        self._strokes.append(lambda page: ImageDraw.Draw(page).line(pixels, colour, thick))

    def finish(self, bottom: float) -> Image.Image:
        """Paint all that lies above `bottom`."""
        page = Image.new("RGB", (round(WIDTH * DPI), round((bottom + MARGIN) * DPI)), "white")
        for stroke in self._strokes:
            stroke(page)
        return page


def _write(
    x: float,
    base: float,
    line: str,
    size: float,
    page: Image.Image,
    ha: str = "left",
    bold: bool = False,
    faint: bool = False,
) -> None:
    runs = [(font(size, file, bold), "".join(run)) for file, run in groupby(line, font_with)]
    if ha != "left":
        x -= sum(face.getlength(run) for face, run in runs) / (2 if ha == "center" else 1)
    for k, (face, run) in enumerate(runs):
        x += runs[k - 1][0].getlength(runs[k - 1][1]) if k else 0
        ImageDraw.Draw(page).text((x, base), run, "#666666" if faint else "black", face, "ls")
