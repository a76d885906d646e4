"""From a picture to its ink, to frames, to features."""

import lazy_loader

__all__ = ["DigitNormalizer", "GradientFeatures", "ToneFeatures"]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
