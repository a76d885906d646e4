"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Save it with
``figure.savefig("name.png")``, or as SVG or PDF. Your matplotlib settings do not affect it.
"""

from typing import TYPE_CHECKING

from .._lazy import importer
from ._backend import survive_foreign_backend

if TYPE_CHECKING:
    from ._digit import plot_digit
    from ._gallery import plot_gallery
    from ._groups import plot_mistakes, plot_writer
    from ._pair import plot_pair
    from ._preview import plot_preview
    from ._review import plot_review
    from ._spheres import plot_spheres, plot_style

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
__getattr__ = importer(
    __name__,
    {
        "_digit": "plot_digit",
        "_gallery": "plot_gallery",
        "_groups": "plot_mistakes plot_writer",
        "_pair": "plot_pair",
        "_preview": "plot_preview",
        "_review": "plot_review",
        "_spheres": "plot_spheres plot_style",
    },
)

survive_foreign_backend()
