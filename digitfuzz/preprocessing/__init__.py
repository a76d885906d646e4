"""From a picture to binary ink, to a normalised digit, to features."""

from ._features import GradientFeatures
from ._normalizer import DigitNormalizer

__all__ = ["DigitNormalizer", "GradientFeatures"]
