"""From a picture to its ink, to frames, to features."""

from typing import TYPE_CHECKING

from .._lazy import importer

if TYPE_CHECKING:
    from ._transformers import DigitNormalizer, GradientFeatures, ToneFeatures

__all__ = ["DigitNormalizer", "GradientFeatures", "ToneFeatures"]
__getattr__ = importer(__name__, {"_transformers": "DigitNormalizer GradientFeatures ToneFeatures"})
__dir__ = __all__.copy
