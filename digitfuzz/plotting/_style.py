"""One look for every figure, and a sheet on which digits are laid out in inches."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, VERMILION, GREY = "#0072B2", "#E69F00", "#D55E00", "#666666"
WIDTH, MARGIN, DPI = 7.0, 0.15, 250  # a journal's full text width, in inches


class Sheet:
    """A figure with one pair of axes, in inches from its top left corner. It grows downwards."""

    def __init__(self) -> None:
        self.figure = Figure((WIDTH, 1), DPI)
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, size: float = 8, **style: Any) -> None:
        """Write text downwards from y. A $ in it stays a $."""
        self.axes.text(x, y, text, size=size, va="top", parse_math=False, **style)

    def digit(
        self, x: float, y: float, side: float, picture: np.ndarray, wrong: bool = False
    ) -> None:
        """Draw a framed picture. `wrong` shows as weight and a cross, not as colour alone."""
        height, width = np.array(picture.shape) * side / max(*picture.shape, 1)
        left, top = x + (side - width) / 2, y + (side - height) / 2
        if picture.size:
            extent = (left, left + width, top + height, top)
            self.axes.imshow(picture, cmap="gray", vmin=0, vmax=255, extent=extent, aspect="auto")
        edge = (
            {"edgecolor": VERMILION, "linewidth": 1.6}
            if wrong
            else {"edgecolor": "#bbbbbb", "linewidth": 0.4}
        )
        self.axes.add_patch(Rectangle((x, y), side, side, fill=False, **edge))  # type: ignore[arg-type]
        if wrong:
            self.axes.plot(
                x + side,
                y,
                "X",
                color=VERMILION,
                markersize=7,
                markeredgecolor="white",
                markeredgewidth=0.5,
            )

    def inset(self, x: float, y: float, width: float, height: float) -> Axes:
        """Return ordinary axes at a place on the sheet."""
        axes = self.axes.inset_axes((x, y, width, height), transform=self.axes.transData)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=6.5, length=2, pad=2)
        return axes

    def finish(self, bottom: float) -> Figure:
        """Cut the sheet off below `bottom`."""
        self.figure.set_figheight(bottom + MARGIN)
        self.axes.set(xlim=(0, WIDTH), ylim=(bottom + MARGIN, 0))
        return self.figure


def fit_id(id: str, width: int) -> str:
    """Break an id over two lines of `width` characters. If it is longer, keep its end."""
    id = id.encode("utf-8", "replace").decode()
    id = id if len(id) <= 2 * width else "…" + id[1 - 2 * width :]
    return id if len(id) <= width else f"{id[:width]}\n{id[width:]}"
