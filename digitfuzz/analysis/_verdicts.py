"""Weigh the evidence against each digit, and put it into words.

There are two kinds. The hyperplane tells whether a digit is like another class. The spheres
tell whether it is unlike its own, and so does its company: strangers, such as digits of a third
class, resemble each other, so their nearest neighbours are doubtful too, and labelled at random.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ..membership._neighbours import nearest
from ..svm._contests import Contest as Outputs

VERDICTS = ("clear", "ambiguous", "mislabelled", "outlier", "unreadable")
FAR = 4.0  # robust standard deviations beyond a class's usual distance from its spheres
_ODD, _STRANGE = 2.0, 2.5  # the same, for the doubt about a digit and its company
_COMPANY, _POOL = 4, 3000  # neighbours, and the training digits among which they are sought


@dataclass(frozen=True)
class Yardstick:
    """Each class's usual out-of-fold distance from its spheres, and how much that varies."""

    usual: np.ndarray
    variation: np.ndarray

    @classmethod
    def measure(cls, distance: np.ndarray, codes: np.ndarray) -> "Yardstick":
        """Take both from the training digits."""
        usual, variation = np.array(
            [_typical(distance[codes == code]) for code in range(codes.max() + 1)]
        ).T
        # A very uniform class, such as 1, would otherwise find every serif outlandish.
        return cls(usual, np.maximum(variation, max(np.median(variation), 0.1 * np.median(usual))))

    def excess(self, distance: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return distances in robust standard deviations above the usual."""
        return (distance - self.usual[codes]) / self.variation[codes]


def weigh(
    X: np.ndarray, n_train: int, blind: Outputs, labelled: Outputs, excess: np.ndarray, seed: int
) -> pd.DataFrame:
    """Combine the evidence. Every scale comes from the training digits, which are the first rows.

    `excess` has a column for the label's spheres and one for the predicted class's. The result has
    each digit's suspicion, its trust (a weight for the final model), and three findings: `far`
    from the spheres, `strange` with its company, and plainly `foreign` to its label.
    """
    typical, variation = _typical(blind.centre[:n_train])
    variation = max(variation, 0.15 * typical)
    pool = np.random.default_rng(seed).permutation(n_train)[:_POOL]
    company = nearest(X, np.arange(len(X)), pool, _COMPANY)
    strangeness = _diffuse((typical - blind.centre) / variation + 0.4 * excess[:, 1], company)
    discord = _diffuse((labelled.own[company] != labelled.own[:, None]).mean(axis=1), company)
    oddness = strangeness + 8 * discord
    oddness -= np.median(oddness[:n_train])  # where many labels are wrong, discord is everywhere

    beyond, remoteness = -labelled.centre / max(typical, 1e-9), excess.min(axis=1)
    like_another = expit(5 * beyond - 1)
    # An odd digit may well be honest, so it ranks below one that is plainly of another class.
    unlike_any = 0.95 * expit(np.maximum(oddness - _ODD, 1.5 * (remoteness - FAR) + 0.75))
    far, strange = remoteness > FAR, (strangeness > _STRANGE) & (remoteness > 2)
    # Hard but honest digits define the boundary, so trust falls only beyond it.
    trust = np.interp(beyond, [0, 0.35], [1, 0.02])
    return pd.DataFrame(
        {
            "suspicion": 1 - (1 - like_another) * (1 - unlike_any),
            "trust": np.where(far | strange, np.minimum(trust, 0.25), trust),
            "far": far,
            "strange": strange,
            "foreign": beyond > 0.6,
        }
    )


def pronounce(digit: Any) -> tuple[str, str]:
    """Return the verdict and the reason, for a row of evidence with label, rival and decision."""
    label, rival = digit.label, digit.rival
    if digit.far:
        return "outlier", f"unlike any style of {label}"
    if digit.strange:
        return "outlier", f"an unusual {label} among other doubtful digits"
    if digit.foreign or digit.decision == 0:
        return "mislabelled", f"looks like {rival}, not {label}"
    if digit.decision < 1:
        nearer = rival if digit.decision < 0.5 else label
        return "ambiguous", f"between {label} and {rival}, nearer {nearer}"
    return "clear", f"clearly {label}"


def _diffuse(values: np.ndarray, company: np.ndarray) -> np.ndarray:
    """Blend each value with its neighbours', and theirs in turn, until little changes."""
    blend = values
    for _ in range(20):
        blend = 0.2 * values + 0.8 * blend[company].mean(axis=1)
    return blend


def _typical(values: np.ndarray) -> tuple[float, float]:
    """The median, and a standard deviation that outliers do not inflate."""
    median = float(np.median(values))
    return median, max(1.4826 * float(np.median(abs(values - median))), 1e-9)
