"""Figures that look the same whatever the user's matplotlib settings are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from matplotlib import rcParams, rcParamsDefault
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

_NOT_LOOKS = ("backend", "interactive")  # even reading the first would choose a backend
_DEFAULTS = {key: rcParamsDefault[key] for key in rcParamsDefault if key not in _NOT_LOOKS}
_settings = threading.Lock()
_are_aside = ContextVar("are_aside", default=False)


@contextmanager
def default_settings() -> Iterator[None]:
    """Set the user's settings aside, around whatever makes or draws an artist.

    Settings belong to the process, so threads take turns. Unlike `rc_context`, this touches
    only those that differ, and so does not undo what another thread sets meanwhile.
    """
    if _are_aside.get():
        yield
        return
    with _settings:
        token = _are_aside.set(True)
        theirs = {key: rcParams[key] for key in _DEFAULTS if rcParams[key] != _DEFAULTS[key]}
        try:
            rcParams.update({key: _DEFAULTS[key] for key in theirs})
            yield
        finally:
            _are_aside.reset(token)
            rcParams.update(theirs)


class _Canvas(FigureCanvasAgg):
    def print_png(  # type: ignore[override]
        self, file: Any, *, metadata: Any = None, pil_kwargs: Any = None, **_: Any
    ) -> None:
        """Compress lightly: a figure is mostly white, so its file hardly grows."""
        options = {"compress_level": 1} | (pil_kwargs or {})
        super().print_png(file, metadata=metadata, pil_kwargs=options)


class PlainFigure(Figure):
    """A figure that is also drawn and saved with the default settings."""

    def __init__(self, size: tuple[float, float], dpi: float) -> None:
        super().__init__(size, dpi)
        _Canvas(self)

    def draw(self, renderer: RendererBase) -> None:
        """Draw it. Ticks and fonts are only settled now."""
        with default_settings():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save it, as `Figure.savefig` does."""
        with default_settings():
            super().savefig(*args, **kwargs)
