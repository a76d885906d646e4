"""Setting O_w, the width of the fuzzy zero, from out-of-fold outputs.

A digit is in the band when |centre| < |spread − O_w|. Accuracy does not depend on O_w, so it
is set last, and needs no refit.
"""

import numpy as np
from scipy.stats import beta

from ..svm._contests import Contest as Outputs

CONFIDENCE = 0.95
MOST_REVIEWED = 0.5  # a band wider than this leaves too little for its error to mean much


def width_for_share(outputs: Outputs, share: float) -> float:
    """Return the widest O_w whose band holds `share` of the digits, or just under."""
    widths, counts = _bands(outputs, np.ones(len(outputs.centre), bool))
    return float(widths[counts <= max(round(share * len(outputs.centre)), counts.min())][-1])


def width_for_error(
    outputs: Outputs, wrong: np.ndarray, target: float
) -> tuple[float | None, float]:
    """Return the narrowest O_w that bounds the error outside the band by `target`, if any does.

    Also returns that bound or, failing, the lowest one that the data support.
    """
    widths, counts = _bands(outputs, np.ones(len(wrong), bool))
    allowed = (counts <= max(MOST_REVIEWED * len(wrong), counts.min())) & (
        widths >= widths[counts.argmin()]
    )
    missed = wrong.sum() - _bands(outputs, wrong)[1][allowed]
    bounds = error_interval(missed, len(wrong) - counts[allowed], 2 * CONFIDENCE - 1)[1]
    enough = np.flatnonzero(bounds <= target)
    if not len(enough):
        return None, float(bounds.min())
    return float(widths[allowed][enough[0]]), float(bounds[enough[0]])


def error_interval(
    errors: np.ndarray, n: np.ndarray, confidence: float = CONFIDENCE
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Clopper–Pearson interval of an error rate."""
    tail = (1 - confidence) / 2
    low = np.where(errors > 0, beta.ppf(tail, np.maximum(errors, 1), n - errors + 1), 0.0)
    high = np.where(errors < n, beta.ppf(1 - tail, errors + 1, np.maximum(n - errors, 1)), 1.0)
    return low, high


def _bands(outputs: Outputs, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one width for each possible band, and how many `counted` digits it holds."""
    above, below = outputs.spread + abs(outputs.centre), outputs.spread - abs(outputs.centre)
    edges = np.unique(np.r_[0, above, below, above.max() + 1].clip(0))
    widths = (edges[1:] + edges[:-1]) / 2
    inside = np.searchsorted(np.sort(above[counted]), widths) + np.searchsorted(
        np.sort(-below[counted]), -widths
    )
    return widths, inside
