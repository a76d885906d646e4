from ._canvas import PALETTE as PALETTE
from ._charts import log_axis as log_axis, plot_curves as plot_curves, plot_dots as plot_dots
from ._cuts import plot_cuts as plot_cuts
from ._digit import plot_digit as plot_digit
from ._pair import plot_pair as plot_pair
from ._plots import (
    plot_explanation as plot_explanation,
    plot_galleries as plot_galleries,
    plot_gallery as plot_gallery,
    plot_mistakes as plot_mistakes,
    plot_review as plot_review,
    plot_style as plot_style,
    plot_writer as plot_writer,
)
from ._preview import plot_preview as plot_preview, plot_survey as plot_survey
from ._raster import save_pictures as save_pictures
from ._scored import Scored as Scored
from ._spheres import plot_spheres as plot_spheres
from ._style import MARKERS as MARKERS
