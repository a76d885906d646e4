"""The error that remains, plotted against the share reviewed."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import MaxNLocator, PercentFormatter

from .._checks import InputError
from ..analysis import Analysis, Payoff, payoffs
from ._style import WIDTH, PlainFigure, colour, ink, styled, whole_figure

_TITLES = {"train": "Training digits, read by models trained without them", "test": "Test digits"}
_EDGES = {"left": 0.1, "right": 0.97, "bottom": 0.16, "top": 0.9, "wspace": 0.12}


@styled
def plot_review(
    result: Analysis, *, ax: Axes | None = None, figure: FigureBase | None = None
) -> Figure:
    """Plot the error that remains as digits are reviewed: by the list, the band or the margin.

    Parameters
    ----------
    result : Analysis
    ax : Axes, optional
        Where to draw one panel, in your own style: that of the test digits, if there are any.
    figure : Figure or SubFigure, optional
        Where to draw a panel for each split, in your own style.

    Returns
    -------
    Figure
    """
    if not result.labelled:
        raise InputError("this run has no labels, so it cannot tell how many errors a review finds")
    curves = payoffs(result)
    if ax:
        panels, curves = [ax], curves[-1:]
    else:
        edges = None if figure else _EDGES
        figure = figure or PlainFigure((WIDTH, 2.8))
        panels = figure.subplots(1, len(curves), sharey=True, squeeze=False, gridspec_kw=edges)[0]
    for payoff, axes in zip(curves, panels, strict=True):
        _draw_curves(axes, payoff)
        if isinstance(figure, PlainFigure) or len(curves) > 1:
            axes.set_title(_TITLES[payoff.split], size="medium", y=1)
    panels[0].set_ylim(0, max(panels[0].get_ylim()[1], 0.001))
    panels[0].set_ylabel("Error among the rest")
    panels[-1].legend(loc="upper right")
    return whole_figure(panels[0])


def _draw_curves(axes: Axes, payoff: Payoff) -> None:
    # The band's curve often lies under the margin's, so it is broad and pale.
    for name, errors, style in (
        ("The list to check", payoff.listed, {"color": colour(0), "zorder": 3}),
        ("Fuzzy band (needs no labels)", payoff.fuzzy, {"color": colour(1), "lw": 3, "alpha": 0.6}),
        ("Margin alone", payoff.plain, {"color": ink(1), "lw": 0.8, "linestyle": "--"}),
    ):
        axes.step(payoff.shares, errors, where="post", label=name, **style)
    axes.axvline(payoff.band, color=ink(), linestyle=":", label="This run's band")
    axes.set(xlim=(0, payoff.reach), xlabel="Share of digits reviewed")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(PercentFormatter(1))
