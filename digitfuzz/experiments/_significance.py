"""Whether two classifiers' errors on the same splits differ by more than chance.

Splits of one collection share digits, so their results agree more than independent trials
would, and a plain t-test finds differences that are not there. Over J splits, the variance of
the mean difference is not s²/J but about s²·(1/J + test size/training size).

References
----------
C. Nadeau and Y. Bengio, "Inference for the Generalization Error" (2003).
S. Holm, "A Simple Sequentially Rejective Multiple Test Procedure" (1979).
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr

from .._statistics import CONFIDENCE
from ._data import Split

LEVEL = 1 - CONFIDENCE


def paired_test(
    first: Sequence[np.ndarray],
    second: Sequence[np.ndarray],
    splits: Sequence[Split],
    writers: np.ndarray | None,
) -> tuple[float, float]:
    """Return the first's error less the second's, and its two-sided p-value.

    Each is given as which test rows it misread, for each split. One split gives no p-value.
    """
    gaps = [one.astype(float) - other for one, other in zip(first, second, strict=True)]
    differences = np.array([gap.mean() for gap in gaps])
    if len(splits) < 2:
        return float(differences.mean()), np.nan
    # Where errors are few, splits can agree exactly by luck. So the variance is never taken to
    # be less than that of tossing a coin for each digit that only one of the two misreads.
    least = np.mean([np.abs(gap).sum() / len(gap) ** 2 for gap in gaps])
    if not least:
        return 0.0, 1.0
    overlap = np.mean([len(test) / len(train) for train, test in splits])
    variance = max(differences.var(ddof=1), least) * (1 / len(splits) + overlap)
    # However often they are dealt, a few writers are a few trials.
    trials = len(splits) if writers is None else min(len(splits), len(np.unique(writers)))
    t = abs(differences.mean()) / np.sqrt(variance)
    return float(differences.mean()), float(2 * stdtr(trials - 1, -t))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Raise p-values, so that the chance of any false finding among them all is as they say."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]
