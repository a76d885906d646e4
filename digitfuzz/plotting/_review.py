"""The error that remains, plotted against the share reviewed."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..analysis import Findings, Payoff, payoffs
from ._figure import PlainFigure, default_settings
from ._style import BLUE, DPI, GREY, ORANGE, WIDTH

_TITLES = {"train": "Training digits, out of fold", "test": "Test digits"}
_EDGES = {"left": 0.1, "right": 0.97, "bottom": 0.16, "top": 0.9, "wspace": 0.12}


@default_settings()
def plot_review(result: Findings) -> Figure:
    """Plot the error outside the band as it widens, beside the plain margin's curve.

    Parameters
    ----------
    result : Analysis

    Returns
    -------
    Figure
    """
    figure, curves = PlainFigure((WIDTH, 2.8), DPI), payoffs(result)
    panels = figure.subplots(1, len(curves), sharey=True, squeeze=False, gridspec_kw=_EDGES)[0]
    for payoff, axes in zip(curves, panels, strict=True):
        _draw_curves(axes, payoff)
        # Given their places, the words need not be measured against the ticks, which is slow.
        axes.set_title(_TITLES[payoff.split], size=9, y=1)
        axes.set_xlabel("Share of digits reviewed", size=8)
        axes.xaxis.set_label_coords(0.5, -0.13)
        axes.tick_params(labelsize=7.5)
        axes.spines[["top", "right"]].set_visible(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(PercentFormatter(1))
    panels[0].set_ylim(0, max(panels[0].get_ylim()[1], 0.001))
    panels[0].set_ylabel("Error among the rest", size=8)
    panels[-1].legend(fontsize=8, frameon=False, loc="upper right")
    return figure


def _draw_curves(axes: Axes, payoff: Payoff) -> None:
    for name, errors, colour, dashes in (
        ("Fuzzy band", payoff.fuzzy, BLUE, "-"),
        ("Plain margin", payoff.plain, ORANGE, "--"),
    ):
        axes.plot(payoff.shares, errors, dashes, color=colour, label=name, drawstyle="steps-post")
    axes.axvline(payoff.band, color=GREY, linestyle=":", label="This run's band")
    axes.set_xlim(0, payoff.reach)
