"""The map of one pair: the fuzzy output across, and membership upwards."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from .._checks import counted
from .._statistics import in_band
from ._canvas import DPI, framed
from ._figure import Plot
from ._scored import Scored, find_pair, scored
from ._style import colour, inches, ink, literal, styled, whole_figure
from ._text import fit

_MARKERS = {"ambiguous": "o", "mislabelled": "X", "contradicted": "X", "outlier": "D"}
# There may be tens of thousands of clear digits.
_CLEAR: dict[str, Any] = {"mew": 0, "alpha": 0.45, "rasterized": True}
_KEY: dict[str, Any] = {
    "loc": "upper center",
    "fontsize": "small",
    "frameon": False,
    "handlelength": 0.8,
    "handletextpad": 0.4,
    "labelspacing": 0.2,
    "columnspacing": 1.2,
    "borderaxespad": 0,
}
_UNKNOWN = -0.1  # the height of a digit that has no membership
_THUMBNAILS = 24
# In inches:
_LEFT, _WIDTH, _HEIGHT = 0.6, 6.25, 4.75  # of the map on a figure of our own
_SIDE, _PITCH = 0.3, 0.37  # of the thumbnails
_TWO_ROWS = 2.8  # the least height of a map that has thumbnails above it as well as below


@styled
def plot_pair(
    result: Any,
    pair: Sequence[Any] | None = None,
    *,
    digits: Any = None,
    features: Any = None,
    ax: Axes | None = None,
) -> Figure:
    """Map one pair, with the fuzzy output across and membership upwards.

    Ambiguous digits fall in the shaded band, mislabelled ones on the other class's side,
    and outliers at the bottom. A digit whose rival is a third class is left out.

    Parameters
    ----------
    result : Analysis, or a fitted FuzzyHyperplaneSVC
        The classifier may end a pipeline, or be the best of a search.
        If it has no `SphereMembership`, spheres are grown on the digits shown.
    pair : two labels, optional
        By default, the most confused.
    digits, features, ax
        As for `plot_gallery`.
    """
    source = scored(result, digits, features)
    pair = find_pair(source.classes, source.pairs[0] if pair is None else pair)
    both = source.samples[source.samples.label.isin(pair) & source.samples.centre.notna()]
    dots = both[both.rival.isin(pair)]
    side = (dots.label == pair[1]).to_numpy(int)
    dots = dots.assign(
        side=side, across=dots.centre * (2 * side - 1), up=dots.membership.fillna(_UNKNOWN)
    )
    names = [fit(label, 10) for label in pair]
    if ax is None:
        canvas, caption = Plot(), _caption(dots, len(both) - len(dots))
        y = canvas.heading("{} against {}".format(*map(fit, pair)), caption) + 0.1
        ax = canvas.inset(_LEFT, y, _WIDTH, _HEIGHT)
        canvas.finish(y + _HEIGHT + 0.25).draw_without_rendering()  # which places the axes
    _draw_axes(ax, dots, names)
    size = inches(ax)
    key = _draw_key(ax, [f"{source.verb} {name}" for name in names], dots)
    rows, top = _make_room(ax, dots, size[1], key)
    _draw_dots(ax, dots, source.zero_width, top, np.clip(size[0] / 4, 0.6, 1))
    _draw_thumbnails(ax, source, dots, rows, size)
    return whole_figure(ax)


def _caption(dots: pd.DataFrame, others: int) -> str:
    text = "Each dot is a digit, in the colour of its label. "
    if dots.membership.nunique() == 1:
        text += "All have the same membership in this run, so only their place across tells. "
    else:
        text += (
            "Ambiguous digits lie in or near the band, mislabelled ones on the other class's "
            "side, and outliers at the bottom. "
        )
    if (flagged := int(np.sum(dots.verdict != "clear"))) > _THUMBNAILS:
        text += f"Of the {flagged:,} that are flagged, {_THUMBNAILS} are pictured. "
    text += "The band is shaded. " if in_band(dots.decision).any() else "The band is empty. "
    if others:
        text += f"Left out: {counted(others, 'digit')} whose closest rival is a third class."
    return text


def _draw_axes(axes: Axes, dots: pd.DataFrame, names: list[str]) -> None:
    reach = 1.08 * np.abs(dots.across.to_numpy()).max(initial=1)
    ticks = {0: "0", 0.5: "0.5", 1: "1"}
    if dots.membership.isna().any():
        ticks[_UNKNOWN] = "none"
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-reach, reach), ylabel="Membership of its label")
    axes.xaxis.label.set(**literal("{} ←   Centre of the output   → {}".format(*names)))


def _dot(side: int, scale: float = 1.0) -> dict[str, Any]:
    """Return how a flagged digit is marked. The second class is outlined, for print in grey."""
    edge = ink(1) if side else "white"
    return {"color": colour(side), "mec": edge, "mew": 0.5, "ms": 4.5 * scale, "linestyle": "none"}


def _draw_key(axes: Axes, names: list[str], dots: pd.DataFrame) -> float:
    """Put the legend inside the top edge, in as few rows as fit. Return its share of the height."""
    entries = {name: Line2D([], [], marker="s", **_dot(side)) for side, name in enumerate(names)}
    for verdict, marker in _MARKERS.items():
        if n := np.sum(dots.verdict == verdict):
            entries[f"{n:,} {verdict}"] = Line2D([], [], marker=marker, color=ink(1), ms=4, lw=0)
    for columns in range(len(entries), 0, -1):
        legend = axes.legend(entries.values(), [""] * len(entries), ncols=columns, **_KEY)
        for text, words in zip(legend.get_texts(), entries, strict=True):
            text.set(**literal(words))
        if (box := legend.get_window_extent()).width <= axes.bbox.width:
            break
    return box.height / axes.bbox.height


def _make_room(axes: Axes, dots: pd.DataFrame, height: float, key: float) -> tuple[list, float]:
    """Set the vertical scale, so that the thumbnails and the key lie clear of the dots.

    Returns the height at which each row of thumbnails faces the dots, and that of the key's
    lower edge as a share of the axes.
    """
    lowest = min(dots.up.min(), 0) if len(dots) else 0
    is_tall, row = height >= _TWO_ROWS, min((_SIDE + 0.05) / height, 0.2)
    gap = 0.07  # of the height, in which the lines fan out
    below, above = row + gap, min(key, 0.3) + (row + gap if is_tall else 0.02)
    span = (1 - lowest) / (1 - below - above)
    axes.set_ylim(lowest - below * span, 1 + above * span)
    return [lowest - gap * span, 1 + gap * span][: 1 + is_tall], 1 - key


def _draw_dots(axes: Axes, dots: pd.DataFrame, zero_width: float, top: float, scale: float) -> None:
    if len(band := dots[in_band(dots.decision)]):
        edge = (band.spread - zero_width).abs().max()  # each digit has its own, by its spread
        axes.axvspan(-edge, edge, 0, top, color=ink(0.09), linewidth=0)
    axes.axvline(0, 0, top, color=ink(), linestyle=":", linewidth=0.7)
    for (verdict, side), some in dots.groupby(["verdict", "side"]):
        x, y = some.across.to_numpy(), some.up.to_numpy()
        if verdict == "clear":
            axes.plot(x, y, "o", color=colour(side), ms=2.2 * scale, **_CLEAR)
        else:
            axes.plot(x, y, marker=_MARKERS[verdict], zorder=3, **_dot(side, scale))


def _draw_thumbnails(
    axes: Axes, source: Scored, dots: pd.DataFrame, rows: list[float], size: np.ndarray
) -> None:
    """Picture the most suspect digits of each verdict in turn, each with a line to its dot."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    inch = np.array([right - left, top - bottom]) / size
    across = np.linspace(left, right, 2 * max(int(size[0] / _PITCH), 1) + 1)[1::2]
    slots = np.array([(x, y) for y in rows for x in across])
    flagged = dots[dots.verdict != "clear"].sort_values("suspicion", ascending=False)
    turn = flagged.groupby("verdict").cumcount().sort_values(kind="stable")
    pictured = flagged.loc[turn.index[: min(_THUMBNAILS, len(slots))]]
    places = pictured[["across", "up"]].to_numpy(float)
    # Lines of the least total length never cross: uncrossing two would shorten them.
    ends = slots[linear_sum_assignment(cdist(places / inch, slots / inch))[1]]
    lines = list(np.stack([places, ends], axis=1))
    axes.add_collection(LineCollection(lines, colors=[ink(0.5)], linewidths=0.4), autolim=False)
    pixels = round(DPI * min(_SIDE, 0.17 * size[1]))
    for digit, (x, y) in zip(pictured.itertuples(), ends, strict=True):
        square = np.asarray(framed(source.picture(digit.Index), pixels))
        look: dict[str, Any] = {"box_alignment": (0.5, y < 1), "pad": 0.1, "zorder": 6}
        image = OffsetImage(square, zoom=72 / DPI, origin="upper")
        axes.add_artist(AnnotationBbox(image, (x, y), bboxprops={"ec": colour(digit.side)}, **look))
        axes.plot(x, y, marker=_MARKERS[digit.verdict], zorder=7, **_dot(digit.side, 0.8))
