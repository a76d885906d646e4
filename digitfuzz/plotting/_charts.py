"""The charts of the experiments: curves against a parameter, and rows of dots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ._style import MARKERS, WIDTH, PlainFigure, colour, inches, ink, styled, whole_figure
from ._text import fit, literal

_LOG_SPAN = 8  # positive values go on a logarithmic axis if the largest is so many times the least


@styled
def plot_curves(
    x: Sequence[Any],
    curves: Mapping[str, Any],
    x_label: str,
    y_label: str,
    *,
    interval: tuple[Any, Any] | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw named curves against numbers, or marks against names. `interval` is the first's."""
    axes = ax or _column(2.5)
    is_named = isinstance(x[0], str)
    places = np.arange(len(x)) if is_named else np.asarray(x, float)
    order = np.argsort(places)
    for k, (name, y) in enumerate(curves.items()):
        line: dict[str, Any] = {"linestyle": "none" if is_named else "-", "label": name}
        axes.plot(places[order], np.asarray(y)[order], **line, **_series(k))
    if interval is not None:
        axes.fill_between(places, *interval, color=colour(0), alpha=0.2, linewidth=0)
    if is_named:
        _name_ticks(axes.xaxis, [fit(name, 24) for name in x], rotation=20, ha="right")
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif 0 < _LOG_SPAN * places.min() <= places.max():
        log_axis(axes, places.max() / places.min())
    axes.xaxis.label.set(**literal(x_label))
    axes.yaxis.label.set(**literal(y_label))
    axes.set_ylim(bottom=0)
    if len(curves) > 1:
        axes.legend()
    return whole_figure(axes)


@styled
def plot_dots(
    table: pd.DataFrame, x_label: str, *, legend: bool = True, ax: Axes | None = None
) -> Figure:
    """Draw a row of dots for each group, with a kind of dot for each series.

    The table's columns are the group, the series, the value and, if there is one, its spread.
    """
    groups, series, values = (table.iloc[:, k] for k in range(3))
    rows, kinds = list(groups.unique()), list(series.unique())
    axes = ax or _column(0.9 + len(rows) * (0.16 + 0.08 * len(kinds)))
    for k, kind in enumerate(kinds):
        own = series == kind
        y = groups[own].map(rows.index).astype(float) + 0.7 * ((k + 0.5) / len(kinds) - 0.5)
        spread = table[own].iloc[:, 3].fillna(0) if table.shape[1] > 3 else None
        if spread is not None:  # no measure here can be negative
            spread = [np.minimum(spread, values[own]), spread]
        axes.errorbar(values[own], y, xerr=spread, ls="", lw=0.7, label=kind, **_series(k))
    for k in range(0, len(rows), 2):
        axes.axhspan(k - 0.5, k + 0.5, color=ink(0.05), linewidth=0, zorder=0)
    _name_ticks(axes.yaxis, [fit(name, 24) for name in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.xaxis.label.set(**literal(x_label))
    if legend and len(kinds) > 1:
        tight = {"fontsize": "small", "handlelength": 1, "columnspacing": 1, "borderaxespad": 0.2}
        key = axes.legend(loc="upper center", ncols=2, **tight)
        # The key gets a strip of its own, above the first row.
        share = min(key.get_window_extent().height / inches(axes)[1] / axes.figure.dpi + 0.03, 0.5)
        axes.set_ylim(top=-0.5 - len(rows) * share / (1 - share))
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


def _name_ticks(axis: Any, names: list[str], **style: Any) -> None:
    axis.set_ticks(range(len(names)), names)
    for label, name in zip(axis.get_ticklabels(), names, strict=False):  # a shared axis has none
        label.set(**literal(name, **style))
