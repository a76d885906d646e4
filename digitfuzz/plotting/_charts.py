"""The charts of the experiments: curves against a parameter, and rows of dots."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ._canvas import WIDTH
from ._style import MARKERS, PlainFigure, colour, ink, literal, styled, whole_figure
from ._text import fit

_LOG_SPAN = 8  # positive values go on a logarithmic axis if the largest is so many times the least


@styled
def plot_curves(
    table: pd.DataFrame, x_label: str, y_label: str, *, ax: Axes | None = None
) -> Figure:
    """Draw curves from the columns series, x, y and, if there are any, y's interval's ends."""
    axes, x = ax or _column(2.5), table.iloc[:, 1]
    kinds = table.groupby(table.iloc[:, 0], sort=False)
    for k, (kind, own) in enumerate(kinds):
        at, y, *interval = own.sort_values(x.name).iloc[:, 1:].to_numpy(float).T
        axes.plot(at, y, linewidth=1, label=fit(kind, 32), **_series(k))
        if interval:
            axes.fill_between(at, *interval, color=colour(k), alpha=0.15, linewidth=0)
    if 0 < _LOG_SPAN * x.min() <= x.max():
        log_axis(axes, x.max() / x.min())
    axes.xaxis.label.set(**literal(x_label))
    axes.yaxis.label.set(**literal(y_label))
    axes.set_ylim(bottom=0)
    if len(kinds) > 1:
        lines = axes.lines[-len(kinds) :]
        for text, line in zip(axes.legend(lines, [""] * len(lines)).texts, lines, strict=True):
            text.set(**literal(str(line.get_label())))
    return whole_figure(axes)


@styled
def plot_dots(table: pd.DataFrame, x_label: str, *, ax: Axes | None = None) -> Figure:
    """Draw a row of dots for each group, with a kind of dot for each series.

    The table's columns are the group, the series, the value, and perhaps its interval's ends.
    """
    groups, series, values = (table.iloc[:, k] for k in range(3))
    rows, kinds = list(groups.unique()), list(series.unique())
    axes = ax or _column(0.9 + len(rows) * (0.16 + 0.08 * len(kinds)))
    for k, kind in enumerate(kinds):
        own = series == kind
        y = groups[own].map(rows.index).astype(float) + 0.7 * ((k + 0.5) / len(kinds) - 0.5)
        spread = abs(table[own].iloc[:, 3:].T - values[own]) if table.shape[1] > 3 else None
        axes.errorbar(values[own], y, xerr=spread, ls="", lw=0.7, label=kind, **_series(k))
    for k in range(0, len(rows), 2):
        axes.axhspan(k - 0.5, k + 0.5, color=ink(0.05), linewidth=0, zorder=0)
    axes.set_yticks(range(len(rows)), names := [fit(name, 32) for name in rows])
    for label, name in zip(axes.get_yticklabels(), names, strict=False):  # a shared axis has none
        label.set(**literal(name))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.xaxis.label.set(**literal(x_label))
    return whole_figure(axes)


def log_axis(axes: Axes, span: float = 1) -> None:
    """Make the x axis logarithmic, with plain numbers: 1, 3, 10, or fewer over a wide span."""
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if span < 1000 else (1,), numticks=6))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def _column(height: float) -> Axes:
    return PlainFigure((WIDTH / 2, height), "constrained").subplots()


def _series(k: int) -> dict[str, Any]:
    return {"color": colour(k), "marker": MARKERS[k % len(MARKERS)], "markersize": 3.5}
