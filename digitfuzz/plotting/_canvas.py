"""A surface on which pictures of digits and their words are laid out, in inches."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure, FigureBase
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from PIL import Image

from ._style import VERMILION, WIDTH, PlainFigure, inches, ink, whole_figure
from ._text import literal

MARGIN = 0.15
HEADING = 8.5  # points, of a heading within a figure; on the user's figure, their own font size
_TRIM = 0.1  # of each margin, on the user's figure, which has margins of its own
_LINE, _LETTERS = 0.13, 18.3  # of a note: its height in inches, and letters to the inch
_PADDING = 0.06  # of a frame's side, so that a tight crop does not touch it
_BLOCKY_ZOOM = 3  # beyond it, pixels are shown as squares; this is matplotlib's rule too


class Frame(NamedTuple):
    """The colour of the line round a digit, and its width in points."""

    colour: Any
    width: float


_PLAIN, _WRONG = Frame("#bbbbbb", 0.4), Frame(VERMILION, 1.6)


class Canvas:
    """One pair of axes whose unit is an inch, from the top left corner downwards.

    Without a `target` it makes a figure of full width, which grows to hold what is drawn. On the
    user's axes or figure it leaves out the heading, and shrinks what is drawn until that fits.
    A plot that can `reflow` is told the room there is, as `width` and `height`.
    """

    def __init__(self, target: Axes | FigureBase | None = None, reflow: bool = False) -> None:
        self.is_own, self.width, self.height = target is None, WIDTH, np.inf
        if target is None:
            self.axes = PlainFigure((WIDTH, 1)).add_axes((0, 0, 1, 1))
        else:
            self.axes = target if isinstance(target, Axes) else target.add_subplot()
        self.axes.set_axis_off()
        self._room, self._largest = inches(self.axes), rcParams["font.size"] / HEADING
        if reflow and not self.is_own:
            self.width, self.height = self._room / self._largest + (2 * _TRIM, 2 * _TRIM - MARGIN)
        self._thumbnails = Thumbnails()
        self._crosses: list[tuple[float, float]] = []

    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        """Write text downwards from y."""
        style |= {"size": size, "va": "top", "clip_on": False, "in_layout": False}
        self.axes.add_artist(Text(x, y, **literal(text, **style)))

    def heading(self, title: str, caption: str = "") -> float:
        """Write the title and the caption, unless the figure is the user's. Return the y below."""
        if not self.is_own:
            return MARGIN
        self.text(MARGIN, MARGIN, title, 11, weight="bold")
        return self.note(MARGIN + 0.28, caption)

    def note(self, y: float, note: str) -> float:
        """Write small print across the canvas. Return the y below it."""
        for line in textwrap.wrap(note, int(self.width * _LETTERS)):
            self.text(MARGIN, y, line, 7, color=ink())
            y += _LINE
        return y

    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        """Draw a framed picture of bytes, grey or RGB. `wrong` adds weight and a cross."""
        frame = _WRONG if wrong else _PLAIN
        self._thumbnails.shown.append(Thumbnail(picture, x, y, side, side, frame))
        if wrong:
            self._crosses.append((x + side, y))

    def inset(self, x: float, y: float, width: float, height: float) -> Axes:
        """Return ordinary axes at a place on the canvas."""
        axes = self.axes.inset_axes((x, y, width, height), transform=self.axes.transData)
        axes.tick_params(labelsize=6.5, length=2, pad=2)
        axes.set_in_layout(False)
        return axes

    def finish(self, bottom: float) -> Figure:
        """Cut the canvas off below `bottom`, and return the whole figure."""
        figure, bottom = whole_figure(self.axes), bottom + MARGIN
        self.axes.add_artist(self._thumbnails)
        x, y = np.reshape(self._crosses, (-1, 2)).T
        self.axes.plot(x, y, "X", color=VERMILION, ms=7, mec="white", mew=0.5, zorder=8)
        if self.is_own:
            figure.set_figheight(bottom)
            self.axes.set(xlim=(0, self.width), ylim=(bottom, 0))
        else:
            self._fit(bottom)
        return figure

    def _fit(self, bottom: float) -> None:
        """Scale everything into the user's room, and shrink any line that is still too long."""
        scale = min(self._room / (np.array([self.width, bottom]) - 2 * _TRIM))
        self.axes.set(xlim=(_TRIM, self.width - _TRIM), ylim=(bottom - _TRIM, _TRIM))
        self.axes.set_aspect("equal", anchor="NW")
        self.axes.apply_aspect()
        for part in [*self.axes.texts, *self.axes.child_axes]:
            for text in part.findobj(Text):
                text.set_fontsize(float(text.get_fontsize()) * scale)
        for line in self.axes.lines:
            line.set_markersize(line.get_markersize() * scale)
        for text in self.axes.texts:
            box = text.get_window_extent()
            if box.x0 < self.axes.bbox.x1 < box.x1:
                text.set_fontsize(
                    float(text.get_fontsize()) * (self.axes.bbox.x1 - box.x0) / box.width
                )


class Thumbnail(NamedTuple):
    """A picture of bytes, and the box in whose middle it is drawn, in a square frame."""

    picture: np.ndarray
    x: float
    y: float
    width: float
    height: float
    frame: Frame


class Thumbnails(Artist):
    """Many small pictures as one artist, which draws far faster than an image for each."""

    zorder = 6  # above inset axes

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[Thumbnail] = []

    def draw(self, renderer: RendererBase) -> None:
        """Draw each picture, resampled for the resolution at which the figure is saved."""
        context, magnified = renderer.new_gc(), renderer.get_image_magnification()
        context.set_joinstyle("miter")
        for picture, x, y, width, height, frame in self.shown:
            corners = self.get_transform().transform([(x, y), (x + width, y + height)])
            middle, side = corners.mean(axis=0), np.ptp(corners, axis=0).min()
            context.set_foreground(frame.colour)
            context.set_linewidth(frame.width)
            square = Affine2D().scale(side).translate(*(middle - side / 2))
            renderer.draw_path(context, Path.unit_rectangle(), square, (1, 1, 1))
            if picture.size:
                pixels = _resampled(picture, side * (1 - 2 * _PADDING) * magnified)
                left, bottom = middle - np.array(pixels.shape[1::-1]) / magnified / 2
                renderer.draw_image(context, round(left), round(bottom), pixels)
        context.restore()


def _resampled(picture: np.ndarray, side: float) -> np.ndarray:
    """Return it as renderers take it: RGBA, with the bottom row first."""
    zoom = side / max(picture.shape[:2])
    height, width = (max(round(zoom * length), 1) for length in picture.shape[:2])
    method = Image.Resampling.NEAREST if zoom > _BLOCKY_ZOOM else Image.Resampling.HAMMING
    image = Image.fromarray(np.asarray(picture, np.uint8)[::-1])
    return np.array(image.resize((width, height), method).convert("RGBA"))
