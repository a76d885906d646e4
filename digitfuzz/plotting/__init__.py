"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Left to itself it makes one with
a title and a caption, which your matplotlib settings do not affect. Given an `ax` or a `figure`,
it draws there instead, in your style and fonts, and leaves the title and caption to you.
"""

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
