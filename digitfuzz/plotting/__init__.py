"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Save it with
``figure.savefig("name.png")``, or as SVG or PDF. Your matplotlib settings do not affect it.
"""

import lazy_loader

from ._backend import survive_foreign_backend

__all__ = [
    "plot_digit",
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
survive_foreign_backend()
