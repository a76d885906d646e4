"""The look of a plot: ours on a figure that it makes itself, and the user's on one that is given.

Every plot is wrapped in `styled`, takes its colours from `colour` and `ink`, and returns the
whole figure. One panel takes `ax`; several take `figure`, which may be a subfigure.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec

import numpy as np
from matplotlib import rc_context, rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import get_font

from .._checks import InputError
from ._canvas import DPI, PALETTE
from ._text import font_with, spelt

_SCREEN_DPI = 130
MARKERS = "os^DvPX*"  # one for each colour, so that colour is never the only cue

_NOT_LOOKS = ("backend", "interactive")  # even reading the first would choose a backend
_DEFAULTS: dict[Any, Any] = {
    key: rcParamsDefault[key] for key in rcParamsDefault if key not in _NOT_LOOKS
} | {
    "font.size": 8.0,
    "axes.titlesize": 9.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # Text stays text: not outlines in SVG, nor the Type 3 fonts that journals refuse in PDF.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}
_settings = threading.RLock()
_Arguments = ParamSpec("_Arguments")


def styled(plot: Callable[_Arguments, Figure]) -> Callable[_Arguments, Figure]:
    """Make a plot ignore the user's settings, unless it is given `ax` or `figure` by keyword."""

    @wraps(plot)
    def styled_plot(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Figure:
        ax, figure = kwargs.get("ax"), kwargs.get("figure")
        if not isinstance(ax, Axes | None):
            raise InputError(f"ax must be one matplotlib Axes; got {type(ax).__name__}")
        if not isinstance(figure, FigureBase | None):
            raise InputError(f"figure must be a Figure or SubFigure; got {type(figure).__name__}")
        if ax and figure:
            raise InputError("give either ax or figure, not both")
        with nullcontext() if ax or figure else default_settings():
            return plot(*args, **kwargs)

    return styled_plot


def colour(k: int) -> Any:
    """Return the colour of the k-th series: from the user's cycle, if one has been chosen."""
    if rcParams["axes.prop_cycle"] == rcParamsDefault["axes.prop_cycle"]:
        return PALETTE[k % len(PALETTE)]
    return to_rgba(f"C{k}")


def ink(strength: float = 0.6) -> tuple[float, float, float, float]:
    """Return the colour of text, by default faded to a grey. It shows on any background."""
    return to_rgba(rcParams["text.color"], strength)


def literal(text: str, **style: Any) -> dict[str, Any]:
    """Return the properties of a `Text` that shows exactly this. A $ in it stays a $."""
    text = spelt(text)
    files = {str(font_with(letter)) for letter in text if not letter.isascii()}
    if files - {font_with("a")}:
        style["weight"] = "normal"  # the other fonts may have no bold
    families = [*rcParams["font.family"], *sorted(get_font(file).family_name for file in files)]
    return style | {"text": text, "family": families, "parse_math": False, "usetex": False}


def whole_figure(part: Axes | FigureBase) -> Figure:
    """Return the figure that can be saved."""
    return part.get_figure(root=True)  # type: ignore[return-value]


def inches(axes: Axes) -> np.ndarray:
    """Return the width and the height of axes, once their figure's layout has placed them."""
    figure = whole_figure(axes)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    return np.divide(axes.bbox.size, figure.dpi)


@contextmanager
def default_settings() -> Iterator[None]:
    """Set the user's settings aside, around whatever makes or draws an artist.

    Settings belong to the process, so threads take turns.
    """
    with _settings, rc_context(_DEFAULTS):
        yield


class PlainFigure(Figure):
    """A figure that is also drawn and saved with the default settings."""

    def __init__(self, size: tuple[float, float], layout: Any = None) -> None:
        super().__init__(size, DPI, layout=layout)
        FigureCanvasAgg(self)

    def draw(self, renderer: RendererBase) -> None:
        """Draw it. Ticks and fonts are only settled now."""
        with default_settings():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save it, as `Figure.savefig` does."""
        with default_settings():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """Show it in a notebook, which knows matplotlib's figures only once pyplot is in use."""
        self.savefig(file := BytesIO(), format="png", dpi=_SCREEN_DPI)
        return file.getvalue()
