"""A sheet with its cuts and labels drawn over it."""

import textwrap
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import Image, ImageDraw

from .._sheets import SKIP, CutSheet
from ._text import font

# From Okabe and Ito's palette. Rows alternate, so that a digit in the wrong row stands out.
_ROW_COLOURS = ("#0072B2", "#009E73")
_REFUSED, _LEFT_OUT = "#D55E00", "#888888"
_SIDE = 1600  # pixels, unless the cells need more
_SMALLEST_CELL = 36  # pixels that leave room for a label
_LARGEST_SIDE = 4000
_TITLE = 22  # pixels
_MARGIN = 44  # pixels, for the numbers of the rows


@dataclass(frozen=True)
class Overview:
    """A picture that is saved as figures are."""

    picture: Image.Image

    def savefig(self, file: IO[bytes], format: str) -> None:
        """Save it, lightly compressed."""
        self.picture.save(file, format, compress_level=1)


def plot_cuts(sheet: CutSheet, grey: np.ndarray) -> Overview:
    """Draw each cell with its label, cross out those left out, and number the rows."""
    rows = sheet.layout.rows if sheet.layout else []
    sides = [np.ptp(cell.corners, axis=0).max() for row in rows for cell in row]
    side = float(np.median(sides)) if sides else max(grey.shape)
    zoom = min(max(_SIDE / max(grey.shape), _SMALLEST_CELL / side), _LARGEST_SIDE / max(grey.shape))
    page = _faded(grey, zoom)
    width = max(page.width, _SIDE // 2) + _MARGIN
    title = textwrap.wrap("Refused: " * bool(sheet.refusal) + str(sheet), int(1.6 * width / _TITLE))
    origin = np.array([_MARGIN, round(1.3 * _TITLE * (len(title) + 0.6))])
    picture = Image.new("RGB", (width, page.height + origin[1]), "white")
    picture.paste(page, tuple(origin))
    draw, size = ImageDraw.Draw(picture), round(np.clip(side * zoom / 4, 11, 32))
    colour = _REFUSED if sheet.refusal else "black"
    draw.text((8, 6), "\n".join(title), colour, font(_TITLE))
    for row, cells in enumerate(rows):
        colour = _REFUSED if sheet.refusal and row % 2 == 0 else _ROW_COLOURS[row % 2]
        middle = origin[1] + zoom * cells[0].corners[:, 1].mean()
        draw.text((_MARGIN - 6, middle), str(row + 1), colour, font(16), anchor="rm")
        for column, cell in enumerate(cells):
            label = sheet.labels[row][column] if sheet.labels else ""
            _draw_cell(
                draw, origin + zoom * cell.corners, SKIP if cell.empty else label, colour, size
            )
    return Overview(picture)


def _draw_cell(
    draw: ImageDraw.ImageDraw, corners: np.ndarray, label: str, colour: str, size: int
) -> None:
    points = [tuple(corner) for corner in corners.round().astype(int).tolist()]
    if label == SKIP:
        draw.line([*points, points[0], points[2]], _LEFT_OUT)
        return
    draw.line([*points, points[0]], colour, 2)
    if label:
        left, top, right, bottom = draw.textbbox(points[0], label, font(size), "lt")
        draw.rectangle((left - 2, top - 2, right + 1, bottom + 1), colour)
        draw.text(points[0], label, "white", font(size), "lt")


def _faded(grey: np.ndarray, zoom: float) -> Image.Image:
    """Resize the page, and lighten it so that the colours show on it."""
    size = [max(1, round(side * zoom)) for side in grey.shape[::-1]]
    page = Image.fromarray(grey if grey.dtype == np.uint8 else grey.astype(np.float32))
    tones = np.asarray(page.resize((size[0], size[1]), Image.Resampling.BILINEAR), np.float32)
    tones = (tones - tones.max()) / (np.ptp(tones) or 1)
    return Image.fromarray((255 + 215 * tones).astype(np.uint8))
