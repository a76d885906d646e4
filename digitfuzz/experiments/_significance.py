"""What errors on shared splits show: an interval for one, and a test of the difference of two.

Splits of one collection share digits, so their results agree more than independent trials
would, and a plain t-test finds differences that are not there. A mean difference over J splits
owes its variance to two things:

- the luck of the splits and of the planted noise, s²/J, which more splits take away;
- the luck of the collection, which they do not. That is the variance of a mean over the digits,
  or over the writers, each counted once however often it was read.

References
----------
P. Bayle and others, "Cross-validation Confidence Intervals for Test Error" (2020).
S. Holm, "A Simple Sequentially Rejective Multiple Test Procedure" (1979).
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from .._statistics import CONFIDENCE, design_effect, error_interval
from ._splitting import Split

LEVEL = 1 - CONFIDENCE
# A digit is luck twice over: when it is read, and when it is learnt from. At 1, a tree and the
# nearest neighbour give too many false findings in benchmark_significance.py.
_IN_TRAINING_TOO = 1.5

Misread = Sequence[np.ndarray]  # which of each split's test rows a classifier misread


def error_of(
    misread: Misread, splits: Sequence[Split], writers: Any, alike: bool = False
) -> dict[str, float]:
    """Count each digit once, however often it was read, and allow for what makes errors cluster.

    That is the writer, or the luck of a split's training digits, whichever matters more. The error
    is that of all readings together or, if splits count `alike`, the mean of their errors.
    """
    wrong, rows = np.concatenate(misread), np.concatenate([test for _, test in splits])
    split = np.repeat(np.arange(len(splits)), list(map(len, misread)))
    weight = 1 / np.bincount(split)[split] if alike else np.ones(len(rows))
    weight *= len(set(rows)) / weight.sum()
    effect = max(
        design_effect(np.bincount(cluster, wrong * weight), np.bincount(cluster, weight))
        for cluster in ([split] if writers is None else [split, writers[rows]])
    )
    low, high = error_interval(wrong @ weight, weight.sum(), effect=effect)
    return {"error": wrong @ weight / weight.sum(), "low": float(low), "high": float(high)}


class Test(NamedTuple):
    """One error less another, with its interval and its two-sided p-value."""

    difference: float
    p_value: float
    low: float
    high: float
    p_with_endless_splits: float


def paired_test(first: Misread, second: Misread, splits: Sequence[Split], writers: Any) -> Test:
    """Test the first's error less the second's. One split gives no p-value."""
    gaps = [one.astype(float) - other for one, other in zip(first, second, strict=True)]
    differences, J = np.array([gap.mean() for gap in gaps]), len(splits)
    mean = float(differences.mean())
    if J < 2:
        return Test(mean, np.nan, np.nan, np.nan, 0)
    if not any(map(np.any, gaps)):
        return Test(0.0, 1.0, 0.0, 0.0, 1.0)
    rows = np.concatenate([test for _, test in splits])
    weight = np.concatenate([np.full(len(gap), 1 / (J * len(gap))) for gap in gaps])
    parts = np.concatenate(gaps) * weight
    # Taken about zero, as if a coin decided each digit that only one of the two misreads.
    collection, freedom = float(np.sum(np.bincount(rows, parts) ** 2)) + 1e-18, len(set(rows)) - 1
    if writers is not None and (hands := len(set(writers[rows]))) > 1:
        by_writer = np.bincount(writers[rows], parts - mean * weight)
        collection = max(collection, float(by_writer @ by_writer) * hands / (hands - 1))
        freedom = hands - 1
    collection, luck = _IN_TRAINING_TOO * collection, differences.var(ddof=1) / J
    endless = 2 * stdtr(freedom, -abs(mean) / np.sqrt(collection))
    variance = collection + luck
    freedom = min(freedom, variance**2 / (collection**2 / freedom + luck**2 / (J - 1)))  # Welch's
    reach = stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    p_value = 2 * stdtr(freedom, -abs(mean) / np.sqrt(variance))
    return Test(mean, p_value, mean - reach, mean + reach, endless)


def tests_of(
    misread: Mapping[tuple[float, Any], Misread],
    pairs: Iterable[tuple[Any, Any]],
    splits: Sequence[Split],
    writers: Any,
) -> pd.DataFrame:
    """Test some pairs of names at each level of noise, and allow for the number of tests."""
    pairs = list(pairs)
    rows = [
        (a, b, share, *paired_test(misread[share, a], misread[share, b], splits, writers))
        for share in dict.fromkeys(share for share, _ in misread)
        for a, b in pairs
    ]
    tests = pd.DataFrame(rows, columns=["first", "second", "noise", *Test._fields])
    endless = holm(tests.pop("p_with_endless_splits").to_numpy(float))
    p_value = holm(tests.p_value.to_numpy(float))
    return tests.assign(p_value=p_value, too_few_splits=~(p_value < LEVEL) & (endless < LEVEL))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Raise p-values, so that the chance of any false finding among them all is as they say."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]
