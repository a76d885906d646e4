"""How unusual a picture is: on its own, and for the neighbours that it has."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from ._chances import typical_score
from ._intervals import CONFIDENCE

# Both rules were set on MNIST's training digits, by looking at what they flag.
_FAR = 4.0  # robust standard deviations beyond a class's usual distance from its spheres
_ISOLATED = 1.75  # times the usual isolation; a digit of a rare style has look-alikes within that
_STEEPNESS = 3.0  # log-odds of being an outlier, for each deviation
_LEAST_VARIATION = 0.1  # of the usual distance
_DISTANCE, _DISAGREEMENT = 0.1, 3.0  # their weights beside a lost margin
_OWN_SHARE, _ROUNDS = 0.2, 20  # in blending a digit's value with its neighbours'
_MAD_TO_DEVIATION = 1.4826
# A model's chances take in both its margins and its distances, and follow its true error from under
# 1% to about 20%. Collections that it reads well stay below this share, or this multiple.
_HARD, _TIMES_USUAL = 0.025, 2


@dataclass(frozen=True)
class OutlierScale:
    """Each class's usual out-of-fold distance from its spheres, and how far is too far.

    Classes are the predicted ones throughout, which wrong labels cannot disturb.
    """

    usual: np.ndarray
    variation: np.ndarray
    margin: float
    """The typical winning score."""
    isolated: float
    """The isolation beyond which a digit has no look-alike."""

    @classmethod
    def fit(cls, scores: np.ndarray, distance: np.ndarray, isolation: np.ndarray) -> "OutlierScale":
        """Take the scales from training digits."""
        predicted = scores.argmax(axis=1)
        by_class = [distance[predicted == code] for code in range(scores.shape[1])]
        by_class = [own if len(own) else distance for own in by_class]
        usual = np.array([np.median(own) for own in by_class])
        variation = _MAD_TO_DEVIATION * np.array(
            [np.median(abs(own - middle)) for own, middle in zip(by_class, usual, strict=True)]
        )
        # A very uniform class, such as 1, would otherwise find every serif outlandish.
        least = max(np.median(variation), _LEAST_VARIATION * np.median(usual), 1e-9)
        isolated = _ISOLATED * float(np.median(isolation))
        return cls(usual, np.maximum(variation, least), typical_score(scores), isolated)

    def excess(self, predicted: np.ndarray, distance: np.ndarray) -> np.ndarray:
        """Return the distances in robust standard deviations above the usual."""
        return (distance - self.usual[predicted]) / self.variation[predicted]

    def score(
        self, predicted: np.ndarray, distance: np.ndarray, isolation: np.ndarray
    ) -> np.ndarray:
        """Return a degree from 0 to 1, above ½ for an outlier."""
        far = expit(_STEEPNESS * (self.excess(predicted, distance) - _FAR))
        return far * (isolation > self.isolated)


class Neighbourhood(NamedTuple):
    """How each digit's neighbourhood differs from the usual one."""

    doubt: np.ndarray
    """About 0 as a rule, and 1 among strays."""
    disagreement: np.ndarray
    """The share of neighbours with another label, which tells strays from a rare style."""


def neighbourhood_of(
    neighbours: np.ndarray,
    codes: np.ndarray,
    excess: np.ndarray,
    confidence: np.ndarray,
    training: np.ndarray,
) -> Neighbourhood:
    """Judge each digit by its neighbours, and by theirs in turn.

    Strays, such as digits of a third class, resemble each other. So their nearest neighbours are
    far from the spheres too, have small margins, and are labelled at random. `confidence` is the
    winning score, in typical ones.
    """
    neighbours = neighbours.T.copy()

    def blended(own: np.ndarray) -> np.ndarray:
        blend = own
        for _ in range(_ROUNDS):
            blend = _OWN_SHARE * own + (1 - _OWN_SHARE) * blend[neighbours].mean(axis=0)
        return blend - np.median(blend[training])  # where many labels are wrong, all disagree

    disagreement = blended(np.mean(codes[neighbours] != codes, axis=0))
    doubt = blended(_DISTANCE * excess - confidence)
    return Neighbourhood(doubt + _DISAGREEMENT * disagreement, disagreement)


def is_harder(p_misread: np.ndarray, usual_error: float) -> bool:
    """Tell, without labels, whether a batch is surely harder for a model than its own digits."""
    # A few odd digits in a small batch say little of the batch.
    least = p_misread.mean() - ndtri(CONFIDENCE) * np.sqrt(np.mean(p_misread**2) / len(p_misread))
    return bool(least > max(_HARD, _TIMES_USUAL * usual_error))
