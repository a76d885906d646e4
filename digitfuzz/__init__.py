"""Find the ambiguous, mislabelled and outlying samples among handwritten digits."""

import lazy_loader

__version__ = "2.0.0"
__all__ = [
    "Analysis",
    "Digits",
    "FuzzyHyperplaneSVC",
    "Review",
    "SphereMembership",
    "analyze",
    "compare",
    "cut",
    "export",
    "load",
    "load_run",
    "load_sample",
    "predict",
]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
