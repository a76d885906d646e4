"""A surface on which pictures of digits and their words are laid out, in inches.

matplotlib paints one for a figure, and Pillow one for a run's own pictures, since importing
matplotlib takes longer than all their drawing. So what lays those out must not import it.
"""

import textwrap
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from PIL import Image

WIDTH, DPI = 7.0, 200  # a journal's full text width, in inches
MARGIN = 0.15
HEADING = 8.5  # points, of a heading within a figure; on the user's figure, their own font size
# Okabe and Ito's palette, which colour-blind readers can tell apart. Dark and light alternate.
PALETTE = ("#0072B2", "#E69F00", "#000000", "#56B4E9", "#D55E00", "#999999", "#009E73", "#CC79A7")
BLUE, VERMILION = PALETTE[0], PALETTE[4]
FRAMES = {False: ("#bbbbbb", 0.4), True: (VERMILION, 1.6)}  # in points, by whether it is wrong
_LINE, _LETTERS = 0.13, 18.3  # of a note: its height in inches, and letters to the inch
_PADDING = 0.06  # of a frame's side, so that a tight crop does not touch it
_BLOCKY_ZOOM = 3  # beyond it, pixels are shown as squares; this is matplotlib's rule too


class Canvas(ABC):
    """Measured from the top left corner downwards. Unless it is the user's, it grows as needed."""

    is_own, width, height = True, WIDTH, np.inf
    colours: Any = ((0, 0.447, 0.698), (0.902, 0.624, 0))  # the palette's first two

    @abstractmethod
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

    @abstractmethod
    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        """Draw a framed picture of bytes, grey or RGB. `wrong` adds weight and a cross."""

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


def resampled(picture: np.ndarray, frame: float) -> Image.Image:
    """Return a picture at the size for a frame of so many pixels."""
    zoom = frame * (1 - 2 * _PADDING) / max(picture.shape[:2])
    height, width = (max(round(zoom * length), 1) for length in picture.shape[:2])
    method = Image.Resampling.NEAREST if zoom > _BLOCKY_ZOOM else Image.Resampling.HAMMING
    return Image.fromarray(np.asarray(picture, np.uint8)).resize((width, height), method)
