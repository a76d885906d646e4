"""A surface on which pictures of digits and their words are laid out, in inches.

matplotlib paints one for a figure, and Pillow one for a run's own pictures, since importing
matplotlib takes longer than all their drawing. So what lays those out must not import it.
"""

import textwrap
from typing import Any

import numpy as np
from PIL import Image

WIDTH, DPI = 7.0, 200  # a journal's full text width, in inches
MARGIN = 0.15
HEADING = 8.5  # points, of a heading within a figure; on the user's figure, their own font size
# Okabe and Ito's palette, which colour-blind readers can tell apart. Dark and light alternate.
PALETTE = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#999999", "#009E73", "#CC79A7")
BLUE, VERMILION = PALETTE[0], PALETTE[4]
_FRAMES = {False: ("#bbbbbb", 0.4), True: (VERMILION, 1.6)}  # in points, by whether it is wrong
_LINE, _LETTERS = 0.13, 18.3  # of a note: its height in inches, and letters to the inch
_PADDING = 0.06  # of a frame's side, so that a tight crop does not touch it
_BLOCKY_ZOOM = 3  # beyond it, pixels are shown as squares; this is matplotlib's rule too


class Canvas:
    """Lists what is to be painted, from the top left. Unless it is the user's, it can grow."""

    def __init__(self) -> None:
        self.is_own, self.width, self.height, self.colours = True, WIDTH, np.inf, list(PALETTE)
        self.texts: list[tuple[float, float, str, float, str, bool, bool]] = []
        self.pictures: list[tuple[float, float, float, np.ndarray]] = []
        self.lines: list[tuple[np.ndarray, str, float]] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 8,
        *,
        ha: str = "left",
        bold: bool = False,
        faint: bool = False,
    ) -> None:
        """Write text downwards from y."""
        self.texts.append((x, y, text, size, ha, bold, faint))

    def line(self, points: Any, colour: str, width: float) -> None:
        """Join some points by a line whose width is in points."""
        self.lines.append((np.asarray(points), colour, width))

    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        """Draw a framed picture of bytes, grey or RGB. `wrong` adds weight and a cross."""
        self.pictures.append((x, y, side, picture))
        square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (1, 0)]) * side + (x, y)
        self.line(square, *_FRAMES[wrong])
        for slope in (1, -1) if wrong else ():
            self.line(square[1] + np.outer([-0.04, 0.04], [1, slope]), VERMILION, 2)

    def heading(self, title: str, caption: str = "") -> float:
        """Write the title and the caption, unless the figure is the user's. Return the y below."""
        if not self.is_own:
            return MARGIN
        self.text(MARGIN, MARGIN, title, 11, bold=True)
        return self.note(MARGIN + 0.28, caption)

    def note(self, y: float, note: str, x: float = MARGIN, faint: bool = True) -> float:
        """Write small print up to the right edge. Return the y below it."""
        for line in textwrap.wrap(note, int((self.width + MARGIN - x) * _LETTERS)):
            self.text(x, y, line, 7, faint=faint)
            y += _LINE
        return y


def framed(picture: np.ndarray, frame: int) -> Image.Image:
    """Return a picture amid a white square of so many pixels."""
    square = Image.new("RGB", (frame, frame), "white")
    if picture.size:
        zoom = frame * (1 - 2 * _PADDING) / max(picture.shape[:2])
        height, width = (max(round(zoom * length), 1) for length in picture.shape[:2])
        method = Image.Resampling.NEAREST if zoom > _BLOCKY_ZOOM else Image.Resampling.HAMMING
        small = Image.fromarray(np.asarray(picture, np.uint8)).resize((width, height), method)
        square.paste(small, ((frame - width) // 2, (frame - height) // 2))
    return square
