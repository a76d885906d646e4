"""Whether some digits differ from the others by more than chance."""

import numpy as np
from scipy.special import bdtrc, stdtr

from ._intervals import count_named, units


def mean_differences(
    values: np.ndarray, chosen: np.ndarray, writers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compare the chosen rows' mean of each column with the other rows' mean.

    Return the differences in standard deviations, and their two-sided p-values.

    One writer's digits are alike, so the error is found by leaving out one writer at a time. That
    is too small if a few chosen rows happen to agree, so it is never taken to be below the error
    of rows chosen at random.
    """
    unit = units(writers) if count_named(writers) > 1 else np.arange(len(values))
    unit = np.unique(unit, return_inverse=True)[1]
    sums, sizes = np.zeros((2, unit.max() + 1, values.shape[1])), np.zeros((2, unit.max() + 1, 1))
    np.add.at(sums, (chosen.astype(int), unit), values)
    np.add.at(sizes, (chosen.astype(int), unit), 1)
    difference = values[chosen].mean(axis=0) - values[~chosen].mean(axis=0)
    deviation = np.maximum(values.std(axis=0), 1e-9)
    if (freedom := np.count_nonzero(sizes, axis=1).min() - 1) < 1:  # it may be the writer's hand
        return difference / deviation, np.ones(len(difference))
    means = (sums.sum(axis=1, keepdims=True) - sums) / (sizes.sum(axis=1, keepdims=True) - sizes)
    jackknife = np.sqrt((sums.shape[1] - 1) * np.var(means[1] - means[0], axis=0))
    at_random = deviation * np.sqrt(1 / chosen.sum() + 1 / np.sum(~chosen))
    t = abs(difference) / np.maximum(jackknife, at_random)
    return difference / deviation, 2 * stdtr(freedom, -t)


def excess_chances(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the chance that each group would get so many of the hits, if they fell at random."""
    return bdtrc(hits - 1, hits.sum(), sizes / sizes.sum())
