"""Whether some digits differ from the others by more than chance."""

import numpy as np
from scipy.special import bdtrc, gammaincc, ndtri, stdtr

from ._intervals import count_named, units


def mean_differences(
    values: np.ndarray, chosen: np.ndarray, writers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Compare the chosen rows' mean of each column with the other rows' mean.

    Return the differences in standard deviations, and their two-sided p-values.

    The p-value is that of choosing the rows at random. A count that is mostly 0 makes such means
    far from normal, so their tail is taken from the gamma distribution of the same skew. One
    writer's digits are alike, which a design effect and fewer degrees of freedom allow for.
    """
    total, n = len(values), int(chosen.sum())
    scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    difference = scores[chosen].mean(axis=0) - scores[~chosen].mean(axis=0)
    # The moments of a sum that is drawn without replacement.
    deviation = np.sqrt(n * (total - n) / (total - 1))
    z = scores[chosen].sum(axis=0) / deviation
    skew = np.sign(z) * np.mean(scores**3, axis=0) * (total - 2 * n) / max(total - 2, 1) / deviation
    shape = 4 / np.maximum(skew, 0.01) ** 2  # on the short side, the normal tail is safe
    tail = gammaincc(shape, shape + abs(z) * np.sqrt(shape))
    if count_named(writers) < 2:
        return difference, np.minimum(2 * tail, 1)

    unit = np.unique(units(writers), return_inverse=True)[1]
    freedom = min(len(np.unique(unit[side])) for side in (chosen, ~chosen)) - 1
    if freedom < 1:  # it may just be that writer's hand
        return difference, np.ones(len(z))
    by_writer, by_digit = (_jackknife(scores, chosen, one) for one in (unit, np.arange(total)))
    effect = np.maximum(by_writer / np.maximum(by_digit, 1e-12), 1)
    return difference, np.minimum(2 * stdtr(freedom, ndtri(tail.clip(1e-300)) / np.sqrt(effect)), 1)


def _jackknife(values: np.ndarray, chosen: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Return the variance of the difference of means, by leaving out one unit at a time."""
    sums, sizes = np.zeros((2, unit.max() + 1, values.shape[1])), np.zeros((2, unit.max() + 1, 1))
    np.add.at(sums, (chosen.astype(int), unit), values)
    np.add.at(sizes, (chosen.astype(int), unit), 1)
    means = (sums.sum(axis=1, keepdims=True) - sums) / (sizes.sum(axis=1, keepdims=True) - sizes)
    return unit.max() * np.var(means[1] - means[0], axis=0)


def excess_chances(hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the chance that each group would get so many of the hits, if they fell at random."""
    return bdtrc(hits - 1, hits.sum(), sizes / sizes.sum())
