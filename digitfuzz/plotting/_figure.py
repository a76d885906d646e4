"""A canvas that matplotlib paints."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure, FigureBase
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from ._canvas import FRAMES, HEADING, MARGIN, VERMILION, WIDTH, Canvas, resampled
from ._style import PlainFigure, colour, inches, ink, literal, whole_figure

_TRIM = 0.1  # of each margin, on the user's figure, which has margins of its own


class Plot(Canvas):
    """One pair of axes whose unit is an inch.

    Without a `target` it makes a figure of full width, which grows to hold what is drawn. On the
    user's axes or figure it leaves out the heading, and shrinks what is drawn until that fits.
    A plot that can `reflow` is told the room there is, as `width` and `height`.
    """

    def __init__(self, target: Axes | FigureBase | None = None, reflow: bool = False) -> None:
        self.is_own, self.colours = target is None, (to_rgb(colour(0)), to_rgb(colour(1)))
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
        look = {"size": size, "ha": style.get("ha", "left"), "va": "top", "in_layout": False}
        look |= {"weight": "bold"} if style.get("bold") else {}
        look |= {"color": ink()} if style.get("faint") else {}
        self.axes.add_artist(Text(x, y, clip_on=False, **literal(text, **look)))

    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        self._thumbnails.shown.append(Thumbnail(picture, x, y, side, side, *FRAMES[wrong]))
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
    colour: Any
    points: float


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
        for picture, x, y, width, height, edge, points in self.shown:
            corners = self.get_transform().transform([(x, y), (x + width, y + height)])
            middle, side = corners.mean(axis=0), np.ptp(corners, axis=0).min()
            context.set_foreground(edge)
            context.set_linewidth(points)
            square = Affine2D().scale(side).translate(*(middle - side / 2))
            renderer.draw_path(context, Path.unit_rectangle(), square, (1, 1, 1))
            if picture.size:
                # Renderers take RGBA, with the bottom row first.
                pixels = np.array(resampled(picture[::-1], side * magnified).convert("RGBA"))
                left, bottom = middle - np.array(pixels.shape[1::-1]) / magnified / 2
                renderer.draw_image(context, round(left), round(bottom), pixels)
        context.restore()
