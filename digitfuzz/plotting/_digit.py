"""One digit, explained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from ..analysis import Analysis
from ..membership import grade
from ._canvas import HEADING, MARGIN, Canvas
from ._explanation import two_colours
from ._galleries import is_misread, typical_first
from ._style import colour, ink, styled
from ._text import fit, fit_id

_ACROSS = 5  # digits in a row
_RIGHT, _ROW = 3.55, 1.2  # inches: where the right half begins, and the height of a row
_SECOND, _NEUTRAL = 1.7, 0.65  # where the second picture begins; the grey of indifferent ink
_CHART_X, _CHART_WIDTH = _RIGHT + 0.25, 3.05
_CHANCES = {"p_wrong_label": "the label is wrong", "p_misread": "the reading is wrong"}


@styled
def plot_digit(result: Analysis, id: str, *, figure: FigureBase | None = None) -> Figure:
    """Explain one digit: its chances, strokes, fuzzy output, membership, neighbours and writer.

    Parameters
    ----------
    result : Analysis
    id : str
        As in `result.samples`.
    figure : Figure or SubFigure, optional
        Where to draw, in your own style and without the title and caption.

    Returns
    -------
    Figure
    """
    row = result.find(id)
    digit, canvas = result.samples.loc[row], Canvas(figure)
    own, verb = result.assigned[row], "labelled" if result.labelled else "read as"
    known = "" if pd.isna(digit.label) else f", labelled {fit(digit.label, 14)}"
    title = f"{fit(digit.id, 34)}{known}: {digit.verdict}"
    y = canvas.note(canvas.heading(title, f"Reason: {digit.reason}."), _facts(digit)) + 0.12
    _draw_pictures(canvas, y, result, row)
    if digit.verdict == "unreadable":
        return canvas.finish(y + 1.55)

    _draw_output(canvas, y, digit, own, result.summary["settings"]["zero_width"])
    y = _draw_membership(canvas, y + 1.95, result, row)
    grades, neighbours = result.surroundings(np.array([row]), _ACROSS)
    for side, label in enumerate((own, digit.rival)):
        title = f"Nearest {'training ' * result.labelled}digits {verb} {fit(label)}"
        nearest = [other for other in dict.fromkeys(neighbours[0, side]) if other >= 0]
        _draw_row(canvas, MARGIN, y, title, result, nearest)
        canvas.text(_RIGHT, y, f"Membership of each sphere of {fit(label)}, by its number")
        styles = result.spheres.sphere[(result.spheres.label == label) & ~result.spheres.disowned]
        axes = canvas.inset(_CHART_X, y + 0.22, _CHART_WIDTH, 0.68)
        _draw_grades(axes, styles.tolist(), grades[0, styles], side)
        y += _ROW
    if pd.notna(digit.get("writer")):
        y = _draw_writer(canvas, y, result, row, verb)
    return canvas.finish(y - 0.15)


def _facts(digit: pd.Series) -> str:
    """Say what is known. A run of format 1 has no chances."""
    facts = [f"Read as {fit(digit.predicted)}"] if pd.notna(digit.predicted) else []
    facts += [
        f"Chance that {event}: {_percent(digit[column])}"
        for column, event in _CHANCES.items()
        if pd.notna(digit[column])
    ]
    facts.append(f"Suspicion {digit.suspicion:.2f}")
    if pd.notna(digit.cause):
        facts.append(f"Amiss with the picture: {digit.cause}")
    return ". ".join(facts) + "."


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _draw_pictures(canvas: Canvas, y: float, result: Analysis, row: int) -> None:
    """Draw the original, and the normalised ink, coloured by the class that it speaks for."""
    normalised, digit = result.picture(row, "normalised"), result.samples.loc[row]
    evidence = None if digit.verdict == "unreadable" else result.ink_evidence([row])
    if evidence is not None:
        amount = 1 - normalised[..., None] / 255
        normalised = 255 - amount * (255 - two_colours(evidence[0], _NEUTRAL))
        own, rival = fit(result.assigned[row], 6), fit(digit.rival, 6)
        legend = f"Blue speaks for {own},\norange for {rival}"
        canvas.text(_SECOND, y + 1.59, legend, 7, color=ink())
    pictures = {"Original": result.picture(row, "original"), "Normalised": normalised}
    for x, (title, picture) in zip((MARGIN, _SECOND), pictures.items(), strict=True):
        canvas.text(x, y, title)
        canvas.digit(x, y + 0.2, 1.35, picture)


def _draw_membership(canvas: Canvas, y: float, result: Analysis, row: int) -> float:
    """Draw the sphere that gives the membership, and where the digit lies on the curve."""
    if (found := result.memberships([row])) is None:
        return y
    sphere, distance, radius, membership = found.iloc[0]
    members = typical_first(result).query(f"sphere == {sphere}").drop(row)
    title = f"The most typical digits of its sphere, number {sphere:.0f}"
    _draw_row(canvas, MARGIN, y, title, result, members.index[:_ACROSS].tolist())
    canvas.text(
        _RIGHT, y, f"Membership {membership:.2f}: distance {distance:.3f}, radius {radius:.3f}"
    )
    axes = canvas.inset(_CHART_X, y + 0.22, _CHART_WIDTH, 0.6)
    along = np.linspace(0, 1.1 * max(distance, 1.3 * radius), 400)
    lambda1 = result.summary["settings"].get("membership__lambda1", 0)
    axes.plot(along, grade(along / radius, lambda1), color=ink(), linewidth=1)
    axes.axvline(radius, color=ink(), linestyle=":", linewidth=0.8)
    axes.plot(distance, membership, "o", color=colour(0), markersize=5, clip_on=False)
    axes.set(xlim=(0, along[-1]), ylim=(0, 1.05), yticks=[0, 0.5, 1])
    axes.set_xlabel("Distance from the centre; the dotted line is the radius", size=6.5, labelpad=1)
    return y + _ROW + 0.05


def _draw_output(canvas: Canvas, y: float, digit: pd.Series, own: Any, zero_width: float) -> None:
    label, rival = fit(own, 10), fit(digit.rival, 10)
    title = f"Fuzzy output: decision {digit.decision:.3f} for {label} against {rival}"
    canvas.text(_RIGHT, y, title)
    axes, corners = canvas.inset(_CHART_X, y + 0.23, _CHART_WIDTH, 1.05), np.array([-1, 0, 1])
    zero, output = corners * zero_width, digit.centre + corners * digit.spread
    axes.fill(zero, [0, 1, 0], fc=ink(0.13), ec=ink(), linestyle="--", label="fuzzy zero")
    axes.fill(output, [0, 1, 0], color=colour(0), alpha=0.8, label="this digit")
    reach = 1.15 * max(abs(output).max(), zero_width, 1)
    axes.set(xlim=(-reach, reach), ylim=(0, 1.05), yticks=[0, 1])
    axes.legend(
        fontsize=6.5, frameon=False, loc="upper left" if digit.centre > 0 else "upper right"
    )
    canvas.text(_CHART_X, y + 1.47, f"← read as {rival}", 7)
    canvas.text(_CHART_X + _CHART_WIDTH, y + 1.47, f"read as {label} →", 7, ha="right")


def _draw_grades(axes: Axes, styles: list[int], grades: np.ndarray, side: int) -> None:
    places, step = np.arange(len(styles)), 1 + len(styles) // 16  # more numbers would collide
    axes.bar(places, grades, 0.7, color=colour(side))
    axes.axhline(0.5, color=ink(), linestyle=":", linewidth=0.8)
    axes.set_xticks(places[::step], [str(style) for style in styles[::step]])
    axes.set(xlim=(-0.6, max(len(styles), 6) - 0.4), ylim=(0, 1), yticks=[0, 0.5, 1])


def _draw_writer(canvas: Canvas, y: float, result: Analysis, row: int, verb: str) -> float:
    """Draw how the same writer forms both classes, which is how a person settles it."""
    digit, others = result.samples.loc[row], result.readable.drop(row)
    others = others[others.writer == digit.writer]
    canvas.text(MARGIN, y, f"By the same writer, {fit(digit.writer, 50)}", HEADING, weight="bold")
    for x, label in ((MARGIN, result.assigned[row]), (_RIGHT, digit.rival)):
        rows = others.index[result.assigned[others.index] == label].tolist()
        title = f"{'Other' if rows else 'No other'} digits {verb} {fit(label)}"
        _draw_row(canvas, x, y + 0.2, title, result, rows[:_ACROSS])
    return y + 0.2 + _ROW


def _draw_row(
    canvas: Canvas, x: float, y: float, title: str, result: Analysis, rows: Sequence[int]
) -> None:
    digits = list(result.samples.loc[list(rows)].itertuples())
    canvas.text(x, y, title + " (×: read otherwise)" * any(map(is_misread, digits)))
    for k, digit in enumerate(digits):
        left = x + 0.62 * k
        canvas.digit(left, y + 0.2, 0.52, result.picture(digit.Index), is_misread(digit))
        canvas.text(left + 0.26, y + 0.76, fit_id(digit.id, 12), 5.5, ha="center", color=ink())
