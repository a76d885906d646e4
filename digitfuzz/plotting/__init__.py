"""Pictures of digits and of an analysis.

Each function returns a matplotlib `Figure`, and needs no display. Save it with
``figure.savefig("name.png")``, or as SVG or PDF.
"""

from ._digit import plot_digit
from ._gallery import plot_gallery
from ._preview import plot_preview
from ._review import plot_review
from ._spheres import plot_spheres

__all__ = ["plot_digit", "plot_gallery", "plot_preview", "plot_review", "plot_spheres"]
