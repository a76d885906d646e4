from ._cuts import plot_cuts as plot_cuts
from ._digit import plot_digit as plot_digit
from ._galleries import (
    plot_gallery as plot_gallery,
    plot_mistakes as plot_mistakes,
    plot_style as plot_style,
    plot_unfamiliar as plot_unfamiliar,
    plot_writer as plot_writer,
)
from ._pair import plot_pair as plot_pair
from ._preview import plot_preview as plot_preview, plot_survey as plot_survey
from ._review import plot_review as plot_review
from ._spheres import plot_spheres as plot_spheres
