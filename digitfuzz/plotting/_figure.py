"""A canvas that matplotlib paints."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure, FigureBase
from matplotlib.text import Text

from ._canvas import HEADING, MARGIN, PALETTE, WIDTH, Canvas, framed
from ._style import PlainFigure, colour, inches, ink, literal, whole_figure

_TRIM = 0.1  # of each margin, on the user's figure, which has margins of its own


class Plot(Canvas):
    """One pair of axes whose unit is an inch.

    Without a `target` it makes a figure of full width, which grows to hold what is drawn. On the
    user's axes or figure it leaves out the heading, and shrinks what is drawn until that fits.
    A plot that can `reflow` is told the room there is, as `width` and `height`.
    """

    def __init__(self, target: Axes | FigureBase | None = None, reflow: bool = False) -> None:
        super().__init__()
        self.is_own, self.colours = target is None, [to_hex(colour(k)) for k in range(len(PALETTE))]
        if target is None:
            self.axes = PlainFigure((WIDTH, 1)).add_axes((0, 0, 1, 1))
        else:
            self.axes = target if isinstance(target, Axes) else target.add_subplot()
        self.axes.set_axis_off()
        self._room = inches(self.axes)
        if reflow and not self.is_own:
            inner = self._room * HEADING / rcParams["font.size"]
            self.width, self.height = inner[0] + 2 * _TRIM, inner[1] + 2 * _TRIM - MARGIN

    def inset(self, x: float, y: float, width: float, height: float) -> Axes:
        """Return ordinary axes at a place on the canvas."""
        axes = self.axes.inset_axes((x, y, width, height), transform=self.axes.transData)
        axes.tick_params(labelsize=6.5, length=2, pad=2)
        axes.set_in_layout(False)
        return axes

    def finish(self, bottom: float) -> Figure:
        """Cut the canvas off below `bottom`, and return the whole figure."""
        axes, bottom, trim = self.axes, bottom + MARGIN, 0 if self.is_own else _TRIM
        axes.set(xlim=(trim, self.width - trim), ylim=(bottom - trim, trim))
        if self.is_own:
            whole_figure(axes).set_figheight(bottom)
            scale = 1
        else:
            axes.set_aspect("equal", anchor="NW")
            axes.apply_aspect()
            scale = min(self._room / (np.array([self.width, bottom]) - 2 * trim))
        for inset in axes.child_axes:
            for text in inset.findobj(Text):
                text.set_fontsize(float(text.get_fontsize()) * scale)
        axes.add_artist(Thumbnails(self.pictures))
        points, colours, widths = list(zip(*self.lines, strict=True)) or ((), (), ())
        axes.add_collection(
            LineCollection(points, colors=colours, linewidths=scale * np.array(widths)),
            autolim=False,
        )
        for x, y, words, size, ha, bold, faint in self.texts:
            look: dict[str, Any] = {"size": size * scale, "ha": ha, "va": "top", "in_layout": False}
            look |= ({"weight": "bold"} if bold else {}) | ({"color": ink()} if faint else {})
            axes.add_artist(text := Text(x, y, clip_on=False, **literal(words, **look)))
            if not self.is_own and (box := text.get_window_extent()).x0 < axes.bbox.x1 < box.x1:
                text.set_fontsize(size * scale * (axes.bbox.x1 - box.x0) / box.width)
        return whole_figure(axes)


class Thumbnails(Artist):
    """A canvas's pictures as one artist, which draws far faster than an image for each."""

    def __init__(self, shown: list[tuple[float, float, float, np.ndarray]]) -> None:
        super().__init__()
        self.shown = shown

    def draw(self, renderer: RendererBase) -> None:
        """Draw each picture, resampled for the resolution at which the figure is saved."""
        context, magnified = renderer.new_gc(), renderer.get_image_magnification()
        for x, y, side, picture in self.shown:
            (left, bottom), (right, _) = self.get_transform().transform(
                [(x, y + side), (x + side, y)]
            )
            # Renderers take RGBA, with the bottom row first.
            square = framed(picture[::-1], max(round((right - left) * magnified), 1))
            renderer.draw_image(
                context, round(left), round(bottom), np.array(square.convert("RGBA"))
            )
        context.restore()
