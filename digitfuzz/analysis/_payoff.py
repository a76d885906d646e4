"""What reviewing buys: the error that remains as more and more digits are reviewed."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._statistics import in_band
from ._run import Run

_REACH, _LEAST_REACH = 3, 0.1  # a curve runs to so many times the band's share, or to this
_BEYOND_LIST = 1.2  # and somewhat past the end of the digits to check


class Payoff(NamedTuple):
    """The error among the digits left, after each of the `shares` is reviewed."""

    split: str
    band: float
    """The share in the run's own band."""
    reach: float
    """The share up to which the curves are worth drawing."""
    shares: np.ndarray
    fuzzy: np.ndarray
    """In the order in which a widening band takes the digits."""
    plain: np.ndarray
    """In the order of their margins alone, without the spread."""
    listed: np.ndarray
    """In the order of the page's list. Unlike the other two, that order knows the labels."""


def payoffs(result: Run) -> list[Payoff]:
    """Return the curves of each split that has readable digits. They need a model of labels."""
    if not result.labelled or result.summary["reference"]:
        return []
    splits = [split for split in ("train", "test") if len(_labelled(result, split))]
    return [_payoff(result, split) for split in splits]


def _labelled(result: Run, split: str) -> pd.DataFrame:
    return result.readable[(result.readable.split == split) & result.readable.label.notna()]


def _payoff(result: Run, split: str) -> Payoff:
    digits = _labelled(result, split)
    wrong, n = (digits.label != digits.predicted).to_numpy(bool), len(digits)
    read, band = (
        result.unlabelled.loc[digits.index],
        float(in_band(result.unlabelled.decision[digits.index]).mean()),
    )
    flagged = digits.verdict != "clear"
    reach = min(max(_REACH * band, _BEYOND_LIST * flagged.mean(), _LEAST_REACH), 1)
    reviewed = np.arange(min(int(reach * n) + 2, n))  # further on, a last error would be 100%

    def errors(sureness: pd.Series) -> np.ndarray:
        caught = np.r_[0, wrong[np.argsort(sureness.to_numpy(), kind="stable")].cumsum()]
        return (wrong.sum() - caught[reviewed]) / (n - reviewed)

    margin = read.centre.abs()
    curves = errors(margin + read.spread), errors(margin), errors(-digits.suspicion - flagged)
    return Payoff(split, band, reach, reviewed / n, *curves)
