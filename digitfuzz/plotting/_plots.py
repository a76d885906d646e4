"""The galleries, the explanation and the review's curves, as matplotlib figures."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from .._checks import InputError, check_number, counted
from ..analysis import Analysis, Explanation
from ._canvas import VERMILION, WIDTH
from ._explanation import draw_explanation
from ._figure import Plot
from ._galleries import (
    KEY,
    PAGE,
    ROWS,
    Block,
    draw_blocks,
    draw_gallery,
    draw_mistakes,
    is_misread,
    typical_first,
)
from ._review import BAND, ERROR, LINES, SHARE, panels_of, percent
from ._scored import scored, verb_of
from ._style import PlainFigure, colour, ink, literal, styled, whole_figure
from ._text import fit

_BESIDE, _AROUND = 2.3, 0.6  # inches: a gallery's least width among others; its name and the key


@styled
def plot_gallery(
    result: Any,
    pair: Sequence[Any] | None = None,
    most: int | None = None,
    *,
    page: bool = False,
    ids: bool = True,
    digits: Any = None,
    features: Any = None,
    ax: Axes | None = None,
    figure: FigureBase | None = None,
) -> Figure:
    """Draw the digits whose decision lies strictly between 0 and 1, a block for each class.

    Parameters
    ----------
    result : Analysis, or a fitted FuzzyHyperplaneSVC
        The classifier may end a pipeline, or be the best of a search.
    pair : two labels, optional
        By default, the four most confused pairs.
    most : int, optional
        Digits in a block; the figure says how many more there are. By default 120 for one
        pair, and one row for several; or as many as the page holds.
    page : bool, default=False
        Fit one printed page, 7 × 9.5 inches, with smaller pictures and then with fewer.
    ids : bool, default=True
        Write each digit's id under it.
    digits : Digits, or anything that `load` takes
        With a classifier: the labelled digits for it to read.
    features : array, optional
        With a classifier: what it takes, a row for each digit. By default, the pictures.
    ax, figure : Axes, or Figure or SubFigure, optional
        Where to draw. The gallery holds as many digits as fit.
    """
    if most is not None:
        check_number("most", most, least=1, whole=True)
    source, canvas = scored(result, digits, features), Plot(ax or figure, reflow=True)
    return canvas.finish(draw_gallery(canvas, source, pair, most, page, ids))


@styled
def plot_galleries(
    galleries: Sequence[tuple[str, Any]], *, ids: bool = True, figure: FigureBase | None = None
) -> Figure:
    """Set the galleries of several results side by side, each under its name, over one key."""
    is_own, width = figure is None, max(WIDTH, _BESIDE * len(galleries))
    figure = figure or PlainFigure((width, PAGE), "constrained")
    panels = figure.subplots(1, len(galleries), squeeze=False)[0]
    for (name, _), axes in zip(galleries, panels, strict=True):
        axes.set_axis_off()  # all at first, so that each is measured with the room it will have
        axes.set_title(" ", loc="left").set(**literal(fit(name, 40)))
    marks = [Line2D([], [], ls="", marker=marker, color=VERMILION) for marker in ("", "X")]
    key: dict[str, Any] = {"ncols": 2, "frameon": False, "fontsize": "small", "handletextpad": 0}
    figure.legend(marks, KEY, loc="outside lower center", **key)
    for (_, result), axes in zip(galleries, panels, strict=True):
        plot_gallery(result, ids=ids, ax=axes)
    figure = whole_figure(figure)
    if is_own:  # cut off what the page had to spare
        for axes in panels:
            axes.apply_aspect()  # which laying out a later panel has undone
        figure.set_figheight(max(axes.bbox.height for axes in panels) / figure.dpi + _AROUND)
    return figure


@styled
def plot_mistakes(result: Analysis, *, figure: FigureBase | None = None) -> Figure:
    """Draw your model's plain mistakes: digits that are clear and rightly labelled.

    Parameters
    ----------
    result : Analysis
        Of a run that was given `predictions`.
    figure : Figure or SubFigure, optional
    """
    canvas = Plot(figure, reflow=True)
    return canvas.finish(draw_mistakes(canvas, result))


@styled
def plot_explanation(why: Explanation, *, figure: FigureBase | None = None) -> Figure:
    """Draw how a pair's doubtful digits differ from its clear ones, with real examples.

    Parameters
    ----------
    why : Explanation
        As `Analysis.explain` returns it.
    figure : Figure or SubFigure, optional
    """
    if not isinstance(why, Explanation):
        raise InputError(f"give what result.explain(a, b) returns; got {type(why).__name__}")
    return (canvas := Plot(figure)).finish(draw_explanation(canvas, why))


@styled
def plot_review(
    result: Analysis, *, ax: Axes | None = None, figure: FigureBase | None = None
) -> Figure:
    """Plot the error that remains as digits are reviewed: by the list, the band or the margin.

    Parameters
    ----------
    result : Analysis
        Without labels, the error is the one that the run expects.
    ax, figure : Axes, or Figure or SubFigure, optional
        Axes get one panel: that of the test digits, if there are any.
    """
    panels, is_own = panels_of(result)[-1 if ax else 0 :], not (ax or figure)
    figure = PlainFigure((WIDTH, 2.8), "constrained") if is_own else figure
    row: Any = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0] if figure else [ax]
    for (title, shares, curves, band), axes in zip(panels, row, strict=True):
        for (name, errors), (k, width) in zip(curves.items(), LINES, strict=False):
            axes.step(shares, errors, where="post", label=name, color=colour(k), linewidth=width)
        if band is not None:
            axes.axvline(band, color=ink(), linestyle=":", label=BAND)
        axes.set(xlim=(0, shares[-1] or 1), xlabel=SHARE)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(lambda share, _: percent(share))
        if is_own or len(panels) > 1:
            axes.set_title(title, size="medium")
    row[0].set(ylim=(0, max(row[0].get_ylim()[1], 0.001)), ylabel=ERROR)
    row[-1].legend(loc="best")
    return whole_figure(row[0])


@styled
def plot_style(result: Analysis, style: int, *, figure: FigureBase | None = None) -> Figure:
    """Draw the digits of one writing style: the typical, the unusual and the flagged.

    Parameters
    ----------
    result : Analysis
    style : int
        As in the column `style` of `result.samples`, or `sphere` of `result.spheres`.
    figure : Figure or SubFigure, optional
    """
    if not isinstance(style, Integral) or not 0 <= style < len(result.spheres):
        last = len(result.spheres) - 1
        raise InputError(f"there is no style {style!r}; the styles are numbered 0 to {last}")
    sphere, ranked = result.spheres.loc[style], typical_first(result)
    members = ranked[ranked["style"] == style]
    clear, flagged = members[members.verdict == "clear"], members[members.verdict != "clear"]
    known = clear[clear.membership.notna()]
    unusual = known.iloc[: (len(known) - 1) // 2 : -1]
    blocks = [
        ("The more typical half, most typical first", clear.drop(unusual.index)),
        ("The other half, least typical first", unusual),
        ("Flagged, most suspect first", flagged.sort_values("suspicion", ascending=False)),
    ]
    blocks = [(title, digits) for title, digits in blocks if len(digits)]
    kind = "Style {}: a kind of {}" if sphere.coherent else "Sphere {}: digits of {} in no style"
    note = (
        f"{counted(len(members), 'digit')}, {sphere.band_share:.0%} in the fuzzy band. "
        + _misreadings(sphere.errors)
    )
    if sphere.disowned:
        cause = "it is tiny, or among another class" if sphere.coherent else "it is not a style"
        note = f"This sphere is disowned, and gives no membership: {cause}. {note}"
    return _gallery(result, figure, kind.format(style, fit(sphere.label)), note, blocks, rows=3)


@styled
def plot_writer(result: Analysis, name: str, *, figure: FigureBase | None = None) -> Figure:
    """Draw one writer's digits, a block for each class, the most suspect first.

    Parameters
    ----------
    result : Analysis
    name : str
        As in `result.writers`.
    figure : Figure or SubFigure, optional
    """
    row = result.find_writer(name)
    writer = result.writers.loc[row]  # type: ignore[union-attr]
    digits = result.samples[result.samples.writer == writer.writer]
    digits = digits.sort_values("suspicion", ascending=False, kind="stable")
    assigned = result.assigned[digits.index].dropna()
    verb = verb_of(result).capitalize()
    labels = assigned.unique()
    blocks = [
        (f"{verb} {fit(label)}", digits.loc[assigned.index[assigned == label]])
        for label in sorted(labels[:ROWS])
    ]
    swapped = f" The labels {writer.swapped} look swapped." if pd.notna(writer.swapped) else ""
    some = f" Of {len(labels)} classes, the {ROWS} most suspect." if len(labels) > ROWS else ""
    note = f"{counted(len(digits), 'digit')}, the most suspect of each class first.{some} "
    note += _misreadings(writer.errors) + swapped
    title = f"One writer: {fit(writer.writer, 50)}"
    return _gallery(result, figure, title, note, blocks, ROWS // max(len(blocks), 1))


def _gallery(
    result: Analysis, figure: Any, title: str, note: str, blocks: list[Block], rows: int
) -> Figure:
    y = (canvas := Plot(figure, reflow=True)).heading(title, note)
    return canvas.finish(draw_blocks(canvas, y, result.picture, blocks, _finding, rows))


def _misreadings(n: int) -> str:
    """Say how many digits `is_misread` crosses."""
    if pd.isna(n):
        return "They have no labels, and are grouped by their readings."
    if not n:
        return "None is read as another class."
    return f"Read as another class, and marked with a cross: {n:,}."


def _finding(digit: Any) -> tuple[str, bool]:
    """Say in a word or two what is amiss with a digit, if anything."""
    if is_misread(digit):
        return f"as {digit.predicted}", True
    words = {"clear": "", "mislabelled": "suspect", "unreadable": "no ink"}
    return words.get(digit.verdict, digit.verdict), False
