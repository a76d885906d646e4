"""The figures for one split."""

from typing import Any

import numpy as np
import pandas as pd

from ._band import in_band
from ._intervals import effect_of, error_interval
from ._judge import VERDICTS


def measure(samples: pd.DataFrame, details: pd.DataFrame, split: str) -> dict[str, Any] | None:
    """Score one split. The band is the one that `predict` would draw, without labels."""
    rows = samples[samples.split == split]
    # No test digit is dropped from a score: one that cannot be read was not got right.
    counted = rows if split == "test" else rows[rows.verdict != "unreadable"]
    if counted.empty:
        return None
    wrong = (counted.label != counted.predicted).fillna(True).to_numpy(bool)
    inside = in_band(details.decision[counted.index].to_numpy())
    # Training digits come first, so a test digit that has leaked is never first in its group.
    first = details.group[counted.index].to_numpy() == counted.index
    writers = counted.get("writer", pd.Series("", counted.index)).fillna("").to_numpy(str)
    effect = effect_of(wrong[first], writers[first])
    low, high = error_interval(wrong[first].sum(), first.sum(), effect=effect)
    return {
        "digits": len(counted),
        "errors": int(wrong.sum()),
        "error": float(wrong.mean()),
        "in_band": int(inside.sum()),
        "band_share": float(inside.mean()),
        "errors_in_band": int((wrong & inside).sum()),
        "error_outside_band": _mean(wrong[~inside]),
        "verdicts": {verdict: int((rows.verdict == verdict).sum()) for verdict in VERDICTS},
        "copies": int((~first).sum()),
        "error_without_copies": _mean(wrong[first]),
        "error_low": float(low),
        "error_high": float(high),
    }


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
