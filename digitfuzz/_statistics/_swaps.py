"""Labels that went astray in bulk, which pooled evidence shows better than any one digit.

A writer whose 1s are all read as 7s may just have an unusual hand. So a swap needs both
directions: most of the 1s are read as 7s, and most of the 7s as 1s.
"""

import numpy as np
from scipy.special import bdtrc

_FALSE_ALARM = 0.01  # the chance of naming anybody, where errors have nothing to do with writers
# Two classes are mixed if this share of one is read as the other, and surely more than the second
# share, which real look-alikes seldom reach even in a small collection.
_MIXED, _LOOK_ALIKE = 1 / 3, 0.15


def find_swaps(groups: np.ndarray, label: np.ndarray, read: np.ndarray, k: int) -> list[list[int]]:
    """Return each group and two classes, most of either of which are read as the other."""
    cells, count = np.unique((groups * k + label) * k + read, return_counts=True)
    group, a, b = cells // k**2, cells // k % k, cells % k
    written = np.bincount(groups * k + label)[cells // k]
    everyone = count_readings(label, read, k)
    usual = (everyone[a, b] - count + 1) / (everyone.sum(axis=1)[a] - written + 10)
    chance = np.where(2 * count > written, bdtrc(count - 1, written, usual), np.inf) + 1e-99
    reverse = (group * k + b) * k + a
    back = np.searchsorted(cells, reverse).clip(max=len(cells) - 1)
    tried = len(np.unique(groups)) * k * (k - 1) / 2
    found = (a < b) & (cells[back] == reverse) & (chance * chance[back] * tried < _FALSE_ALARM)
    return np.c_[group, a, b][found].tolist()


def count_readings(label: np.ndarray, read: np.ndarray, k: int) -> np.ndarray:
    """Return the confusion matrix of k classes, with a row a label."""
    return np.bincount(label * k + read, minlength=k * k).reshape(k, k)


def find_mixed(confusion: np.ndarray) -> list[tuple[int, int]]:
    """Return each (a, b) for which more digits labelled a are read as b than pictures explain."""
    sizes = confusion.sum(axis=1, keepdims=True)
    surely = bdtrc(confusion - 1, sizes, _LOOK_ALIKE) < _FALSE_ALARM
    mixed = surely & (confusion > _MIXED * sizes) & ~np.eye(len(confusion), dtype=bool)
    return [(a, b) for a, b in np.argwhere(mixed).tolist()]
