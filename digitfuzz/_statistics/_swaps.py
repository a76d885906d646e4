"""Labels that went astray in bulk, which pooled evidence shows better than any one digit.

A writer whose 1s are all read as 7s may just have an unusual hand. So a swap needs both
directions: most of the 1s are read as 7s, and most of the 7s as 1s.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

_FALSE_ALARM = 0.01  # the chance of naming anybody, where errors have nothing to do with writers
# Two classes are mixed if this share of one is read as the other, and surely more than the second
# share, which real look-alikes seldom reach even in a small collection.
_MIXED, _LOOK_ALIKE = 1 / 3, 0.15


def find_swaps(
    label: np.ndarray, read: np.ndarray, writers: np.ndarray
) -> list[tuple[str, int, int]]:
    """Return each writer who seems to have swapped two classes, with those classes."""
    if len(np.unique(writers)) < 2 or len(np.unique(label)) < 2:
        return []
    k = max(label.max(), read.max()) + 1
    table = pd.DataFrame({"writer": writers, "label": label, "read": read})
    cells, written = table.value_counts(), table.value_counts(["writer", "label"])
    everyone = count_readings(table.label.to_numpy(), table.read.to_numpy(), k)

    def surprise(writer: str, a: int, b: int) -> float:
        """The chance of so many of a read as b at the other writers' rate; 1 if they are few."""
        count, n = cells.get((writer, a, b), 0), written.get((writer, a), 0)
        rate = (everyone[a, b] - count + 1) / (everyone[a].sum() - n + 2)
        return float(bdtrc(count - 1, n, rate)) if 2 * count > n else 1.0

    swaps, level = [], _FALSE_ALARM / (table.writer.nunique() * k * (k - 1) / 2)
    for writer, a, b in cells.sort_index().index:
        if a < b and writer and (writer, b, a) in cells:
            there, back = surprise(writer, a, b), surprise(writer, b, a)
            if max(there, back) < 1 and there * back < level:
                swaps.append((str(writer), a, b))
    return swaps


def count_readings(label: np.ndarray, read: np.ndarray, k: int) -> np.ndarray:
    """Return the confusion matrix of k classes, with a row a label."""
    return np.bincount(label * k + read, minlength=k * k).reshape(k, k)


def find_mixed(confusion: np.ndarray) -> list[tuple[int, int]]:
    """Return each (a, b) for which more digits labelled a are read as b than pictures explain."""
    sizes = confusion.sum(axis=1, keepdims=True)
    surely = bdtrc(confusion - 1, sizes, _LOOK_ALIKE) < _FALSE_ALARM
    mixed = surely & (confusion > _MIXED * sizes) & ~np.eye(len(confusion), dtype=bool)
    return [(a, b) for a, b in np.argwhere(mixed).tolist()]
