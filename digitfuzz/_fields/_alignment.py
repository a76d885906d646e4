"""Sums over all the ways in which a number could lie along a field's windows.

A *path* picks a window for each digit, in order and not too close together. Its weight is the
product of those windows' odds for their digits. The chance of a value is the weight of the paths
that spell it, over the weight of all paths, and both sums take one sweep each way.

Places are counted from the right, where units are always units.

References
----------
Graves, Fernández, Gomez and Schmidhuber, "Connectionist temporal classification".
"""

from typing import NamedTuple

import numpy as np

from .._compile import compiled

# The weight of two digits so many windows apart, of which ten make a digit's height. Closer
# than this they would be one digit seen twice; the last weight holds for all wider gaps.
_GAPS = np.array([0, 0, 0, 0.03, 0.3, 1])
_SUREST = 25.0  # log-odds; 25 digits of it stay within a float's range


class Windows(NamedTuple):
    """The windows of all a field's lines, end to end."""

    scores: np.ndarray
    """Log-odds of each digit against none."""
    line: np.ndarray
    votes: np.ndarray
    """By line."""


class Numbers(NamedTuple):
    """A set of numbers, with a weight for each."""

    digits: np.ndarray
    """Of each digit at each place."""
    lengths: np.ndarray
    """Of each count of digits, from 0."""

    def of_length(self, length: int) -> "Numbers":
        """Return those that have so many digits."""
        lengths = self.lengths[: length + 1] * (np.arange(length + 1) == length)
        return Numbers(self.digits[:length], lengths)

    def only(self, digits: tuple[int, ...]) -> "Numbers":
        """Return the set of one number, whose digits are given from the left."""
        some = self.of_length(len(digits))
        return Numbers(some.digits * np.eye(10)[list(digits[::-1])], some.lengths)


class Paths(NamedTuple):
    """What the paths that spell a set of numbers have in common."""

    log_weight: float
    """Minus infinity if there is no room for any."""
    lengths: np.ndarray
    """The chance of each count of digits."""
    windows: np.ndarray
    """The chance that each place lies at each window."""
    digits: np.ndarray
    """The chance of each digit at each place."""
    shown: np.ndarray
    """The chance that each window shows each digit: the gradient of `log_weight`."""


def sum_paths(windows: Windows, numbers: Numbers) -> Paths:
    """Sum the paths that spell any of some numbers."""
    odds = np.exp(windows.scores.clip(-_SUREST, _SUREST), dtype=float)
    fit = numbers.digits @ odds.T
    right, left = np.zeros((2, *fit.shape))
    right[:1], left[:] = windows.votes[windows.line], numbers.lengths[1:, None]
    _sweep(fit, windows.line, _GAPS, right, left)
    lengths = numbers.lengths * np.append(1, (right * fit).sum(axis=1))
    total = lengths.sum()
    rest = right * left / (total or 1)
    return Paths(
        np.log(total) if total else -np.inf,
        lengths / (total or 1),
        rest * fit,
        rest @ odds * numbers.digits,
        rest.T @ numbers.digits * odds,
    )


@compiled
def _sweep(
    fit: np.ndarray, line: np.ndarray, gaps: np.ndarray, right: np.ndarray, left: np.ndarray
) -> None:
    """Add up, for each place and window, the weight of all that can lie to either side of it."""
    places, count = fit.shape
    for side, turn in ((right, 1), (left, -1)):
        for step in range(1, places):
            place = step if turn == 1 else places - 1 - step
            before = fit[place - turn] * side[place - turn]
            far = 0.0
            for k in range(count):
                at = count - 1 - k if turn == 1 else k
                if k and line[at] != line[at + turn]:
                    far = 0.0
                for gap in range(1, min(len(gaps), k + 1)):
                    if line[at + turn * gap] == line[at]:
                        weight = gaps[gap] * before[at + turn * gap]
                        if gap == len(gaps) - 1:
                            far += weight
                        else:
                            side[place, at] += weight
                side[place, at] += far
