"""How strange a picture is: on its own, and for the company that it keeps."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..membership import nearest
from ..preprocessing import map_rows
from ._evidence import Evidence

# Both rules were set on MNIST's training digits, by looking at what they flag.
_FAR = 4.0  # robust standard deviations beyond a class's usual distance from its spheres
_LONELY = 1.75  # times the usual isolation; a digit of a rare style has look-alikes within that
_STEEPNESS = 3.0  # log-odds of being strange, for each deviation
_LEAST_VARIATION = 0.1  # of the usual distance
_NEIGHBOURS = 4  # that are a digit's company
_POOL = 3000  # training digits among which they are sought
_DISTANCE, _DISCORD = 0.1, 3.0  # their weights beside a lost margin
_OWN_SHARE, _ROUNDS = 0.2, 20  # in blending a digit's value with its company's
_MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Yardstick:
    """Each class's usual out-of-fold distance from its spheres, and how far is too far."""

    usual: np.ndarray
    variation: np.ndarray
    margin: float
    """The typical winning score."""
    lonely: float
    """The isolation beyond which a digit has no look-alike."""

    @classmethod
    def measure(cls, evidence: Evidence) -> "Yardstick":
        """Take the scales from training digits. Predicted classes are proof against bad labels."""
        read, distance = evidence.outputs.predicted.own, evidence.distance
        by_class = [distance[read == code] for code in range(evidence.outputs.scores.shape[1])]
        by_class = [own if len(own) else distance for own in by_class]
        usual = np.array([np.median(own) for own in by_class])
        variation = _MAD_TO_DEVIATION * np.array(
            [np.median(abs(own - middle)) for own, middle in zip(by_class, usual, strict=True)]
        )
        # A very uniform class, such as 1, would otherwise find every serif outlandish.
        least = max(np.median(variation), _LEAST_VARIATION * np.median(usual), 1e-9)
        margin = max(float(np.median(abs(evidence.outputs.predicted.centre))), 1e-9)
        lonely = _LONELY * float(np.median(evidence.isolation))
        return cls(usual, np.maximum(variation, least), margin, lonely)

    def excess(self, evidence: Evidence) -> np.ndarray:
        """Return the distances in robust standard deviations above the usual."""
        read = evidence.outputs.predicted.own
        return (evidence.distance - self.usual[read]) / self.variation[read]

    def confidence(self, evidence: Evidence) -> np.ndarray:
        """Return the winning scores, in typical ones."""
        return evidence.outputs.predicted.centre / self.margin

    def is_lonely(self, evidence: Evidence) -> np.ndarray:
        """Return which digits have no look-alikes in the class that they are read as."""
        return evidence.isolation > self.lonely

    def strangeness(self, evidence: Evidence) -> np.ndarray:
        """Return a degree from 0 to 1, above ½ for an outlier. No label is used."""
        return expit(_STEEPNESS * (self.excess(evidence) - _FAR)) * self.is_lonely(evidence)


@dataclass(frozen=True)
class Company:
    """How each digit's neighbourhood differs from the usual one."""

    doubt: np.ndarray
    """About 0 as a rule, and 1 among strays."""
    discord: np.ndarray
    """The share of neighbours with another label, which tells strays from a rare style."""


def find_neighbours(X: np.ndarray, counted: np.ndarray, seed: int, jobs: int) -> np.ndarray:
    """Return each digit's company: its nearest among the `counted` training digits."""
    pool = np.random.default_rng(seed).permutation(np.flatnonzero(counted))[:_POOL]
    return map_rows(lambda rows: nearest(X, rows, pool, _NEIGHBOURS), np.arange(len(X)), jobs)


def company_of(
    neighbours: np.ndarray, evidence: Evidence, yardstick: Yardstick, counted: np.ndarray
) -> Company:
    """Judge each digit by its neighbours, and by theirs in turn.

    Strays, such as digits of a third class, resemble each other. So their nearest neighbours are
    far from the spheres too, have small margins, and are labelled at random.
    """
    neighbours = neighbours.T.copy()

    def blended(own: np.ndarray) -> np.ndarray:
        blend = own
        for _ in range(_ROUNDS):
            blend = _OWN_SHARE * own + (1 - _OWN_SHARE) * blend[neighbours].mean(axis=0)
        return blend - np.median(blend[counted])  # where many labels are wrong, all is discord

    label = evidence.outputs.labelled.own
    discord = blended(np.mean(label[neighbours] != label, axis=0))
    doubt = blended(_DISTANCE * yardstick.excess(evidence) - yardstick.confidence(evidence))
    return Company(doubt + _DISCORD * discord, discord)
