"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Left to itself it makes one with
a title and a caption, which your matplotlib settings do not affect. Given an `ax` or a `figure`,
it draws there instead, in your style and fonts, and leaves the title and caption to you.
"""

import os
import sys
from contextlib import suppress

import lazy_loader

__all__ = [
    "plot_digit",
    "plot_explanation",
    "plot_gallery",
    "plot_mistakes",
    "plot_pair",
    "plot_preview",
    "plot_review",
    "plot_spheres",
    "plot_style",
    "plot_writer",
]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]


def _survive_foreign_backend() -> None:
    """Keep MPLBACKEND, as inherited from a notebook, from stopping matplotlib's import.

    No figure needs a backend. A usable one is still set, for the caller's own figures.
    """
    if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
        return
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend


_survive_foreign_backend()
