"""The map of one pair: the fuzzy output across, and membership upwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ..analysis import Findings, in_band
from ._classes import find_pair
from ._figure import default_settings
from ._style import BLUE, GREY, ORANGE, Frame, Sheet
from ._text import count, fit

_COLOURS = (BLUE, ORANGE)
_MARKERS = {"ambiguous": "o", "mislabelled": "X", "outlier": "D"}
_LEFT, _WIDTH, _HEIGHT = 0.6, 6.25, 4.4  # of the map, in inches
_SIDE, _PITCH, _THUMBNAILS = 0.3, 0.39, 30
_LOWEST, _HIGHEST = -0.2, 1.1  # memberships at the map's edges, with room for thumbnails
_UNKNOWN = -0.1  # the height of a digit that has no membership
_HIDING_FLAGGED, _HIDING_CLEAR = 3.0, 0.1  # inches that a thumbnail moves, not to hide such a dot


@dataclass(frozen=True)
class _Map:
    """Where the map lies on the sheet, and the output at its right edge."""

    top: float
    reach: float

    def places(self, digits: pd.DataFrame) -> np.ndarray:
        """Return the digits' places on the sheet."""
        x = _LEFT + _WIDTH * (1 + digits.across / self.reach) / 2
        return np.c_[x, self.top + _HEIGHT * (_HIGHEST - digits.up) / (_HIGHEST - _LOWEST)]

    def slots(self) -> np.ndarray:
        """Return the middles of the squares that thumbnails may take."""
        x = np.arange(_LEFT + _PITCH / 2, _LEFT + _WIDTH - _SIDE / 2, _PITCH)
        y = np.arange(self.top + _PITCH / 2, self.top + _HEIGHT - _SIDE / 2, _PITCH)
        return np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)


@default_settings()
def plot_pair(result: Findings, pair: Sequence[Any] | None = None) -> Figure:
    """Map one pair, with the fuzzy output across and membership upwards.

    Ambiguous digits fall in the shaded band, mislabelled ones low on the other class's side,
    and outliers at the bottom. A digit whose rival is a third class is left out.

    Parameters
    ----------
    result : Analysis
    pair : two labels, optional
        By default, the most confused.

    Returns
    -------
    Figure

    Raises
    ------
    ValueError
        If they are not two of the run's classes.
    """
    if pair is None:
        pair = result.pairs["first"].iloc[0], result.pairs["second"].iloc[0]
    pair = find_pair(result, pair)
    both = result.readable[result.readable.label.isin(pair)]
    digits = both[both.rival.isin(pair)]
    side = (digits.label == pair[1]).to_numpy(int)
    digits = digits.assign(
        side=side, across=digits.centre * (2 * side - 1), up=digits.membership.fillna(_UNKNOWN)
    )
    names, sheet = [fit(label) for label in pair], Sheet()
    y = sheet.heading("{} against {}".format(*names), _caption(digits, len(both) - len(digits)))
    _draw_key(sheet, y + 0.08, names, digits)
    area = _Map(y + 0.35, 1.08 * np.abs(digits.across.to_numpy()).max(initial=1))
    axes = sheet.inset(_LEFT, area.top, _WIDTH, _HEIGHT)
    _draw_ground(axes, digits, area.reach, result.summary["settings"]["zero_width"])
    _draw_doubtful(sheet, area, result, digits)
    y = area.top + _HEIGHT + 0.22
    sheet.text(_LEFT, y, f"← read as {names[0]}")
    sheet.text(_LEFT + _WIDTH / 2, y, "Centre of the fuzzy output", ha="center")
    sheet.text(_LEFT + _WIDTH, y, f"read as {names[1]} →", ha="right")
    return sheet.finish(y + 0.1)


def _caption(digits: pd.DataFrame, others: int) -> str:
    text = "Each dot is a digit, in the colour of its label. "
    if digits.membership.nunique() == 1:
        text += "All have the same membership in this run, so only their place across tells. "
    else:
        text += (
            "Ambiguous digits lie in or near the band, mislabelled ones low on the other class's "
            "side, and outliers at the bottom. "
        )
    flagged = int(np.sum(digits.verdict != "clear"))
    if flagged > _THUMBNAILS:
        text += f"Of the {flagged:,} that are flagged, {_THUMBNAILS} are pictured. "
    if not in_band(digits.decision).any():
        text += "The band is empty. "
    if others:
        text += f"Left out: {count(others, 'digit')} whose closest rival is a third class."
    return text


def _draw_key(sheet: Sheet, y: float, names: list[str], digits: pd.DataFrame) -> None:
    entries = [("s", _COLOURS[side], f"labelled {fit(names[side], 10)}") for side in (0, 1)]
    entries += [
        (marker, "black", f"{np.sum(digits.verdict == verdict):,} {verdict}")
        for verdict, marker in _MARKERS.items()
    ]
    for k, (marker, colour, words) in enumerate(entries):
        x = _LEFT + k * _WIDTH / len(entries)
        sheet.marks((x + 0.05, y + 0.055), marker, colour, 6)
        sheet.text(x + 0.14, y, words, 7.5)


def _draw_ground(axes: Axes, digits: pd.DataFrame, reach: float, zero_width: float) -> None:
    """Draw the scales, the band and the clear digits."""
    if len(band := digits[in_band(digits.decision)]):
        edge = (band.spread - zero_width).abs().max()  # each digit has its own, by its spread
        axes.axvspan(-edge, edge, color="#e9e9e9", linewidth=0, zorder=0)
        axes.text(0, _HIGHEST + 0.005, "fuzzy band", size=7, color=GREY, ha="center", va="bottom")
    axes.axvline(0, color=GREY, linestyle=":", linewidth=0.7)
    for side, clear in digits[digits.verdict == "clear"].groupby("side"):
        x, y = clear.across.to_numpy(), clear.up.to_numpy()
        axes.plot(x, y, "o", color=_COLOURS[side], ms=2.2, mew=0, alpha=0.45, rasterized=True)
    ticks = {height: f"{height:g}" for height in (0, 0.25, 0.5, 0.75, 1)}
    if digits.membership.isna().any():
        ticks[_UNKNOWN] = "none"
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-reach, reach), ylim=(_LOWEST, _HIGHEST))
    axes.set_ylabel("Membership: how typical of its label", size=8, labelpad=2)


def _draw_doubtful(sheet: Sheet, area: _Map, result: Findings, digits: pd.DataFrame) -> None:
    """Mark the flagged digits, and picture the most suspect of each verdict in turn."""
    flagged = digits[digits.verdict != "clear"].sort_values("suspicion", ascending=False)
    turn = flagged.groupby("verdict").cumcount().sort_values(kind="stable")
    pictured = flagged.loc[turn.index[:_THUMBNAILS]]
    for (verdict, side), some in flagged.groupby(["verdict", "side"]):
        sheet.marks(area.places(some), _MARKERS[verdict], _COLOURS[side], 4.5)
    middles, lines = _free_slots(area, digits, pictured), []
    for digit, place, middle in zip(
        pictured.itertuples(), area.places(pictured), middles, strict=True
    ):
        left, top = middle - _SIDE / 2
        frame = Frame(_COLOURS[digit.side], 1.0)
        sheet.digit(left, top, _SIDE, result.picture(digit.Index), frame=frame)
        sheet.marks((left + _SIDE, top), _MARKERS[digit.verdict], "black", 4.5)
        lines.append((place, middle))
    sheet.axes.add_collection(LineCollection(lines, colors="#999999", linewidths=0.4, zorder=5.5))


def _free_slots(area: _Map, digits: pd.DataFrame, pictured: pd.DataFrame) -> list[np.ndarray]:
    """Give each pictured digit the nearest slot that is free, and hides few dots."""
    slots, places = area.slots(), area.places(digits)
    weights = np.where(digits.verdict == "clear", _HIDING_CLEAR, _HIDING_FLAGGED)
    hidden = [weights[(abs(places - slot) < _PITCH / 2).all(axis=1)].sum() for slot in slots]
    costs, chosen = np.array(hidden), []
    for place in area.places(pictured):
        best = np.argmin(costs + np.hypot(*(slots - place).T))
        costs[best] = np.inf
        chosen.append(slots[best])
    return chosen
