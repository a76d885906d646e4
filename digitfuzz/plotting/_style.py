"""One look for every figure, and a sheet on which digits are laid out in inches."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ._figure import PlainFigure, default_settings
from ._text import fit_id, lettering
from ._thumbnails import Thumbnail, Thumbnails
from ._words import Words

__all__ = ["Sheet", "fit_id"]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, VERMILION, GREY = "#0072B2", "#E69F00", "#D55E00", "#666666"
WIDTH, MARGIN, DPI = 7.0, 0.15, 200  # a journal's full text width, in inches
_LINE, _LETTERS = 0.13, 128  # of a note: its height in inches, and its length
_PADDING = 0.06  # of a frame's side, so that a tight crop does not touch it
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Frame(NamedTuple):
    """The colour of the line round a digit, and its width in points."""

    colour: str
    width: float


_PLAIN, _WRONG = Frame("#bbbbbb", 0.4), Frame(VERMILION, 1.6)


class Sheet:
    """A figure with one pair of axes, in inches from its top left corner. It grows downwards.

    It ignores the user's settings. A plot that also draws on axes itself needs `default_settings`.
    """

    @default_settings()
    def __init__(self) -> None:
        self.figure = PlainFigure((WIDTH, 1), DPI)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self._thumbnails = Thumbnails()
        self._squares: list[np.ndarray] = []
        self._frames: list[Frame] = []
        self._crosses: list[tuple[float, float]] = []

    @default_settings()
    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        """Write text downwards from y. A $ in it stays a $."""
        text, families = lettering(text)
        if len(families) > 1:
            style["weight"] = "normal"  # the other fonts may have no bold
        style |= {"size": size, "family": families, "va": "top", "parse_math": False}
        self.axes.add_artist(Words(x, y, text, clip_on=False, **style))

    def heading(self, title: str, note: str) -> float:
        """Write the title, and how to read the figure. Return the y below them."""
        self.text(MARGIN, MARGIN, title, 11, weight="bold")
        return self.note(MARGIN + 0.28, note)

    def note(self, y: float, note: str) -> float:
        """Write small print across the sheet. Return the y below it."""
        for line in textwrap.wrap(note, _LETTERS):
            self.text(MARGIN, y, line, 7, color=GREY)
            y += _LINE
        return y

    def digit(
        self,
        x: float,
        y: float,
        side: float,
        picture: np.ndarray,
        wrong: bool = False,
        frame: Frame = _PLAIN,
    ) -> None:
        """Draw a framed picture. `wrong` shows as weight and a cross, not as colour alone."""
        gap, pixels = _PADDING * side, np.asarray(picture, np.uint8)
        self._thumbnails.shown.append(Thumbnail(pixels, x + gap, y + gap, side - 2 * gap))
        self._squares.append((x, y) + side * _CORNERS)
        self._frames.append(_WRONG if wrong else frame)
        if wrong:
            self._crosses.append((x + side, y))

    @default_settings()
    def marks(self, places: Any, marker: str, colour: str, size: float = 7) -> None:
        """Put markers over everything else."""
        x, y = np.reshape(places, (-1, 2)).T
        self.axes.plot(x, y, marker, color=colour, ms=size, mec="white", mew=0.5, zorder=8)

    def inset(self, x: float, y: float, width: float, height: float) -> Axes:
        """Return ordinary axes at a place on the sheet."""
        axes = self.axes.inset_axes((x, y, width, height), transform=self.axes.transData)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=6.5, length=2, pad=2)
        return axes

    @default_settings()
    def finish(self, bottom: float) -> Figure:
        """Cut the sheet off below `bottom`."""
        frames = PolyCollection(
            self._squares,
            facecolors="white",
            edgecolors=[frame.colour for frame in self._frames],
            linewidths=[frame.width for frame in self._frames],
            joinstyle="miter",
            zorder=self._thumbnails.zorder - 0.1,
        )
        self.axes.add_artist(self._thumbnails)
        self.axes.add_collection(frames, autolim=False)
        self.marks(self._crosses, "X", VERMILION)
        self.figure.set_figheight(bottom + MARGIN)
        self.axes.set(xlim=(0, WIDTH), ylim=(bottom + MARGIN, 0))
        return self.figure
