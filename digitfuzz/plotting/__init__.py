"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Save it with
``figure.savefig("name.png")``, or as SVG or PDF.
"""

from typing import TYPE_CHECKING

from .._lazy import importer

if TYPE_CHECKING:
    from ._digit import plot_digit
    from ._gallery import plot_gallery
    from ._preview import plot_preview
    from ._review import plot_review
    from ._spheres import plot_spheres

__all__ = ["plot_digit", "plot_gallery", "plot_preview", "plot_review", "plot_spheres"]
__getattr__ = importer(
    __name__,
    {
        "_digit": "plot_digit",
        "_gallery": "plot_gallery",
        "_preview": "plot_preview",
        "_review": "plot_review",
        "_spheres": "plot_spheres",
    },
)
__dir__ = __all__.copy
