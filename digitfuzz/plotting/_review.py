"""The error that remains, against the share reviewed."""

from typing import NamedTuple

import numpy as np

from ..analysis import Analysis, payoffs
from ._canvas import MARGIN, Canvas

SHARE, ERROR, BAND = "Share of digits reviewed", "Error among the rest", "This run's band"
LINES = ((1, 3.0), (0, 1.5), (2, 0.6))  # colours and widths: the band often lies under the margin
_TITLES = {"train": "Training digits, read by models trained without them", "test": "Test digits"}
_LEFT, _TOP, _BOTTOM, _KEY = 0.55, 0.55, 2.4, 2.2  # inches; the last is an entry's width


class Panel(NamedTuple):
    """Some curves over the same shares."""

    title: str
    shares: np.ndarray
    curves: dict[str, np.ndarray]
    band: float | None


def panels_of(result: Analysis) -> list[Panel]:
    """Return the errors of each split or, where no label tells, those that the run expects."""
    names = "Fuzzy band (needs no labels)", "The list to check", "Margin alone"
    panels = []
    for one in payoffs(result):
        curves = dict(zip(names, (one.fuzzy, one.listed, one.plain), strict=True))
        panels.append(Panel(_TITLES[one.split], one.shares, curves, one.band))
    if panels:
        return panels
    wrong = np.sort(result.readable.p_best_wrong.fillna(1).to_numpy(float))
    left = (wrong.cumsum() / np.arange(1, len(wrong) + 1))[::-1][: len(wrong) // 2 + 1]
    title = "Best labels, as the run expects: there are too few labels to measure by"
    if result.readable.best.isna().all():
        title = "No digit has a best label yet, so all count as wrong"
    return [Panel(title, np.arange(len(left)) / len(wrong), {"Most doubtful first": left}, None)]


def draw_review(canvas: Canvas, panels: list[Panel]) -> float:
    """Draw the panels side by side, on one scale, over their key. Return the y below that."""
    errors = _ticks(max(curve.max() for panel in panels for curve in panel.curves.values()))
    height = (_BOTTOM - _TOP) / errors[-1]
    for k, (title, shares, curves, band) in enumerate(panels):
        left, ticks = _LEFT + k * canvas.width / len(panels), _ticks(shares[-1])
        right = left + canvas.width / len(panels) - _LEFT - 2 * MARGIN
        width = (right - left) / ticks[-1]
        canvas.text(left - 0.4, MARGIN, title)
        canvas.text(left - 0.4, MARGIN + 0.17, ERROR, 7)
        canvas.text((left + right) / 2, _BOTTOM + 0.22, SHARE, 7, ha="center")
        for error, y in zip(errors, _BOTTOM - height * errors, strict=True):
            canvas.line([(left, y), (right, y)], "#dddddd", 0.4)
            canvas.text(left - 0.04, y - 0.04, percent(error), 7, ha="right")
        for share in ticks:
            canvas.text(left + width * share, _BOTTOM + 0.06, percent(share), 7, ha="center")
        if band is not None:
            x, side = left + width * band, "left" if band < ticks[-1] / 2 else "right"
            canvas.line([(x, _TOP), (x, _BOTTOM)], "#999999", 0.6)
            canvas.text(x, _TOP + 0.03, f" {BAND} ", 7, ha=side, faint=True)
        for curve, (colour, thick) in zip(curves.values(), LINES, strict=False):
            steps = left + width * shares.repeat(2)[1:], _BOTTOM - height * curve.repeat(2)[:-1]
            canvas.line(np.transpose(steps), canvas.colours[colour], thick)
    for k, (name, (colour, thick)) in enumerate(zip(panels[0].curves, LINES, strict=False)):
        x, y = _LEFT + _KEY * k, _BOTTOM + 0.45
        canvas.line([(x, y + 0.04), (x + 0.25, y + 0.04)], canvas.colours[colour], thick)
        canvas.text(x + 0.32, y, name, 7)
    return y + 0.1


def _ticks(most: float) -> np.ndarray:
    """Return at most six round numbers, from 0 to `most` or just beyond."""
    most = max(most, 0.001)
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(most / 5))
    step = steps[steps >= most / 5][0]
    return step * np.arange(np.ceil(most / step - 0.02) + 1)


def percent(share: float) -> str:
    """Label a tick."""
    return f"{100 * share:g}%"
