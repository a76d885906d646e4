"""The charts of the experiments: curves against a parameter, and rows of dots."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ._style import MARKERS, WIDTH, PlainFigure, colour, ink, styled, whole_figure
from ._text import fit, literal

_LOG_SPAN = 8  # positive values go on a logarithmic axis if the largest is so many times the least


@styled
def plot_curves(
    table: pd.DataFrame, x_label: str, y_label: str, *, ax: Axes | None = None
) -> Figure:
    """Draw curves against numbers, or marks against names.

    The table's columns are the series, x, y, and the ends of y's interval, which may be missing.
    """
    axes, series, x = ax or _column(2.5), table.iloc[:, 0], table.iloc[:, 1]
    is_named, kinds = isinstance(x.iloc[0], str), list(series.unique())
    places = pd.factorize(x)[0] if is_named else x.to_numpy(float)
    for k, kind in enumerate(kinds):
        own = np.flatnonzero(series == kind)
        own = own[np.argsort(places[own])]
        y, low, high = table.iloc[own, 2:].to_numpy(float).T
        at = places[own] + is_named * 0.4 * ((k + 0.5) / len(kinds) - 0.5)
        axes.plot(at, y, ls="none" if is_named else "-", lw=1, label=str(kind), **_series(k))
        if is_named or len(own) == 1:
            axes.vlines(at, low, high, color=colour(k), linewidth=0.7)
        else:
            axes.fill_between(at, low, high, color=colour(k), alpha=0.15, linewidth=0)
    if is_named:
        _name_ticks(axes.xaxis, [fit(name, 24) for name in x.unique()], rotation=20, ha="right")
        axes.set_xlim(-0.5, places.max() + 0.5)
    elif 0 < _LOG_SPAN * places.min() <= places.max():
        log_axis(axes, places.max() / places.min())
    axes.xaxis.label.set(**literal(x_label))
    axes.yaxis.label.set(**literal(y_label))
    axes.set_ylim(bottom=0)
    if len(kinds) > 1:
        key = axes.legend(axes.lines[-len(kinds) :], [""] * len(kinds))
        for text, kind in zip(key.get_texts(), kinds, strict=True):
            text.set(**literal(fit(kind, 32)))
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
    _name_ticks(axes.yaxis, [fit(name, 24) for name in rows])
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


def _name_ticks(axis: Any, names: list[str], **style: Any) -> None:
    axis.set_ticks(range(len(names)), names)
    for label, name in zip(axis.get_ticklabels(), names, strict=False):  # a shared axis has none
        label.set(**literal(name, **style))
