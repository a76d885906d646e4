"""The fuzzy band, and setting its O_w from out-of-fold outputs.

A digit is in the band when |centre| < |spread − O_w|. Accuracy does not depend on O_w, so it
is set last, and needs no refit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import InputError, check_number
from ..svm import fuzzy_degree
from ._intervals import CONFIDENCE, error_interval

REAL_CHANCE = 0.02  # of a misreading; digits above it held 85–95% of errors in trials
FALLBACK_SHARE = 0.05  # reviewed when the data cannot support a target error
MOST_REVIEWED = 0.5  # a band wider than this leaves too little for its error to mean much


@dataclass(frozen=True)
class BandRequest:
    """What the band should hold. By default, the digits with a real chance of being misread."""

    review: float | None = None
    max_error: float | None = None
    zero_width: float | None = None

    def __post_init__(self) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        if len(given) > 1:
            raise InputError(f"give either {given[0]} or {given[1]}, not both")
        if self.review is not None:
            check_number("review, a share such as 0.05,", self.review, least=0, most=1)
        if self.max_error is not None:
            check_number("max_error, a share such as 0.001,", self.max_error, above=0, below=1)


@dataclass(frozen=True)
class Band:
    """O_w, and how it came about."""

    zero_width: float
    review: float | None = None
    max_error: float | None = None
    error_bound: float | None = None
    supported: bool | None = None


def decision_values(centre: np.ndarray, spread: np.ndarray, zero_width: float) -> np.ndarray:
    """Return eq 27 to six places, without rounding any digit out of the band."""
    exact = fuzzy_degree(centre, spread, zero_width)
    return np.where(in_band(exact), exact.round(6).clip(1e-6, 1 - 1e-6), exact)


def in_band(decision: Any) -> Any:
    """Return which decision values lie strictly between 0 and 1."""
    return (decision > 0) & (decision < 1)


def set_band(
    request: BandRequest,
    centre: np.ndarray,
    spread: np.ndarray,
    p_misread: np.ndarray,
    misread: np.ndarray,
    effect: float,
) -> Band:
    """Choose O_w from the training digits. `effect` is the design effect of their writers."""
    if request.zero_width is not None:
        return Band(float(request.zero_width))
    if request.review is not None:
        return Band(_width_for_share(centre, spread, request.review), float(request.review))
    if request.max_error is not None:
        return _band_for_error(centre, spread, misread, float(request.max_error), effect)
    return Band(_width_for_share(centre, spread, float(np.mean(p_misread >= REAL_CHANCE))))


def set_band_by_chances(
    request: BandRequest,
    centre: np.ndarray,
    spread: np.ndarray,
    p_misread: np.ndarray,
    usual: float,
) -> Band:
    """Choose O_w for digits without labels. By default it stays the `usual` one.

    No error can be counted, so a target is for the error that the chances expect: not a bound.
    """
    if request.review is not None:
        return Band(_width_for_share(centre, spread, request.review), float(request.review))
    if request.max_error is None:
        return Band(usual if request.zero_width is None else float(request.zero_width))
    order = np.argsort(spread + abs(centre))  # in which a widening band takes the digits
    left = np.cumsum(p_misread[order][::-1])[::-1] / np.arange(len(order), 0, -1)
    left = left[: int(MOST_REVIEWED * len(left)) + 1]
    target = float(request.max_error)
    if not len(enough := np.flatnonzero(left <= target)):
        return Band(usual, None, target, float(left.min()), False)
    width = _width_for_share(centre, spread, enough[0] / len(order))
    return Band(width, None, target, float(left[enough[0]]), True)


def _width_for_share(centre: np.ndarray, spread: np.ndarray, share: float) -> float:
    """Return the widest O_w whose band holds `share` of the digits, or just under."""
    widths = _widths(centre, spread)
    counts = _held(centre, spread, widths)
    return float(widths[counts <= max(round(share * len(centre)), counts.min())][-1])


def _band_for_error(
    centre: np.ndarray, spread: np.ndarray, misread: np.ndarray, target: float, effect: float
) -> Band:
    """Return the narrowest band that bounds the error outside it by `target`, if any does."""
    widths = _widths(centre, spread)
    counts = _held(centre, spread, widths)
    allowed = counts <= max(MOST_REVIEWED * len(misread), counts.min())
    allowed[: counts.argmin()] = False  # below the spreads, the band widens again
    widths, outside = widths[allowed], len(misread) - counts[allowed]
    missed = misread.sum() - _held(centre[misread], spread[misread], widths)
    # Writers differ by a factor, so rarer errors cluster less, in proportion.
    effect = 1 + (effect - 1) * target / max(misread.mean(), target)
    bounds = error_interval(missed, outside, 2 * CONFIDENCE - 1, effect)[1]
    if not len(enough := np.flatnonzero(bounds <= target)):
        fallback = _width_for_share(centre, spread, FALLBACK_SHARE)
        return Band(fallback, FALLBACK_SHARE, target, float(bounds.min()), False)
    return Band(float(widths[enough[0]]), None, target, float(bounds[enough[0]]), True)


def _widths(centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return one O_w for each possible band: a digit enters where O_w = spread ± |centre|."""
    above, below = spread + abs(centre), spread - abs(centre)
    edges = np.unique(np.r_[0, above, below, above.max() + 1].clip(0))
    return (edges[1:] + edges[:-1]) / 2


def _held(centre: np.ndarray, spread: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Return how many digits the band holds at each width."""
    above, below = spread + abs(centre), spread - abs(centre)
    return np.searchsorted(np.sort(above), widths) + np.searchsorted(np.sort(-below), -widths)
