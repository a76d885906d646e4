"""One digit, explained."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, FigureBase

from ..analysis import Analysis
from ..membership import grade
from ._canvas import HEADING, MARGIN
from ._explanation import two_colours
from ._figure import Plot
from ._galleries import is_misread, typical_first
from ._scored import verb_of
from ._style import colour, ink, styled
from ._text import fit, fit_id

_ACROSS = 5  # digits in a row
_RIGHT, _ROW = 3.55, 1.2  # inches: where the right half begins, and the height of a row
_SECOND, _NEUTRAL = 1.7, 0.65  # where the second picture begins; the grey of indifferent ink
_CHART_X, _CHART_WIDTH = _RIGHT + 0.25, 3.05
_CHANCES = {"p_wrong_label": "label", "p_best_wrong": "best label", "p_misread": "reading"}


@styled
def plot_digit(result: Analysis, id: str, *, figure: FigureBase | None = None) -> Figure:
    """Explain one digit: its chances, strokes, fuzzy output, membership, neighbours and writer.

    Parameters
    ----------
    result : Analysis
    id : str
        As in `result.samples`.
    figure : Figure or SubFigure, optional
    """
    row = result.find(id)
    digit, canvas = result.samples.loc[row], Plot(figure)
    own, verb = result.assigned[row], verb_of(result)
    known = "" if pd.isna(digit.label) else f", labelled {fit(digit.label, 14)}"
    title = f"{fit(digit.id, 34)}{known}: {digit.verdict}"
    y = canvas.note(canvas.heading(title, f"Reason: {digit.reason}."), _facts(digit)) + 0.12
    _draw_pictures(canvas, y, result, row)
    if digit.verdict == "unreadable":
        return canvas.finish(y + 1.55)

    _draw_output(canvas, y, digit, own, result.summary["settings"]["zero_width"])
    found = result.memberships([row]).iloc[0]
    draw = _draw_sphere if "sphere" in found else _draw_other_membership
    draw(canvas, y + 1.95, result, found)
    y += 2 + _ROW
    neighbours = result.surroundings(np.array([row]), _ACROSS).neighbours[0]
    for x, label, near in zip((MARGIN, _RIGHT), (own, digit.rival), neighbours, strict=True):
        nearest = [other for other in dict.fromkeys(near) if other >= 0]
        _draw_row(canvas, x, y, f"Nearest digits {verb} {fit(label, 10)}", result, nearest)
    y += _ROW
    if pd.notna(digit.get("writer")):
        y = _draw_writer(canvas, y, result, row, verb)
    return canvas.finish(y - 0.15)


def _facts(digit: pd.Series) -> str:
    known = {"Read as": digit.predicted, "Best label": digit.best}
    facts = [f"{words} {fit(label)}" for words, label in known.items() if pd.notna(label)]
    facts += [
        f"Chance that the {event} is wrong: {_percent(digit[column])}"
        for column, event in _CHANCES.items()
        if pd.notna(digit[column]) and (column != "p_best_wrong" or pd.notna(digit.best))
    ]
    if pd.notna(digit.cause):
        facts.append(f"Amiss with the picture: {digit.cause}")
    return " ".join(f"{fact}." for fact in facts)


def _percent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _draw_pictures(canvas: Plot, y: float, result: Analysis, row: int) -> None:
    """Draw the original, and the normalised ink, coloured by the class that it speaks for."""
    normalised, digit = result.picture(row, "normalised"), result.samples.loc[row]
    evidence = None if digit.verdict == "unreadable" else result.ink_evidence([row])
    if evidence is not None:
        amount = 1 - normalised[..., None] / 255
        normalised = 255 - amount * (255 - two_colours(canvas, evidence[0], _NEUTRAL))
        own, rival = fit(result.assigned[row], 6), fit(digit.rival, 6)
        legend = f"Blue speaks for {own},\norange for {rival}"
        canvas.text(_SECOND, y + 1.59, legend, 7, faint=True)
    pictures = {"Original": result.picture(row, "original"), "Normalised": normalised}
    for x, (title, picture) in zip((MARGIN, _SECOND), pictures.items(), strict=True):
        canvas.text(x, y, title)
        canvas.digit(x, y + 0.2, 1.35, picture)


def _draw_other_membership(canvas: Plot, y: float, result: Analysis, found: pd.Series) -> None:
    """Draw where the digit's membership lies among those of its class."""
    own, digits = result.assigned[found.name], result.readable.drop(found.name)
    mu = digits.membership[result.assigned[digits.index] == own].dropna()
    title = f"The digits of {fit(own)} with the highest membership"
    _draw_row(canvas, MARGIN, y, title, result, mu.nlargest(_ACROSS).index.tolist())
    axes = canvas.inset(_CHART_X, y + 0.22, _CHART_WIDTH, 0.6)
    axes.stairs(*np.histogram(mu, 40, (0, 1)), color=ink(0.3), fill=True)
    axes.set_xlabel("Memberships of its class", size=6.5, labelpad=1)
    if pd.isna(found.membership):
        canvas.text(_RIGHT, y, "No membership: only training digits get one")
    else:
        above = np.mean(mu.to_numpy() < found.membership)
        canvas.text(_RIGHT, y, f"Membership {found.membership:.2f}, above {above:.0%} of its class")
        axes.axvline(found.membership, color=colour(0))


def _draw_sphere(canvas: Plot, y: float, result: Analysis, found: pd.Series) -> None:
    """Draw the sphere that gives the membership, and where the digit lies on the curve."""
    sphere, distance, radius, membership = found
    members = typical_first(result).query(f"sphere == {sphere}").drop(found.name, errors="ignore")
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


def _draw_output(canvas: Plot, y: float, digit: pd.Series, own: Any, zero_width: float) -> None:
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


def _draw_writer(canvas: Plot, y: float, result: Analysis, row: int, verb: str) -> float:
    """Draw how the same writer forms both classes, which is how a person settles it."""
    digit, others = result.samples.loc[row], result.readable.drop(row)
    others = others[others.writer == digit.writer]
    canvas.text(MARGIN, y, f"By the same writer, {fit(digit.writer, 50)}", HEADING, bold=True)
    for x, label in ((MARGIN, result.assigned[row]), (_RIGHT, digit.rival)):
        rows = others.index[result.assigned[others.index] == label].tolist()
        title = f"{'Other' if rows else 'No other'} digits {verb} {fit(label)}"
        _draw_row(canvas, x, y + 0.2, title, result, rows[:_ACROSS])
    return y + 0.2 + _ROW


def _draw_row(
    canvas: Plot, x: float, y: float, title: str, result: Analysis, rows: Sequence[int]
) -> None:
    digits = list(result.samples.loc[list(rows)].itertuples())
    canvas.text(x, y, title + " (×: read otherwise)" * any(map(is_misread, digits)))
    for k, digit in enumerate(digits):
        left = x + 0.62 * k
        canvas.digit(left, y + 0.2, 0.52, result.picture(digit.Index), is_misread(digit))
        canvas.text(left + 0.26, y + 0.76, fit_id(digit.id, 12), 5.5, ha="center", faint=True)
