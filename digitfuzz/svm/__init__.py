"""The classifiers and their kernels."""

import lazy_loader

__all__ = [
    "FuzzyHyperplaneSVC",
    "FuzzySVC",
    "ParametricMarginSVC",
    "VagueSigmoidKernel",
    "VagueSigmoidSVC",
    "WithinClassScatterSVC",
    "fuzzy_degree",
    "vague_points",
    "vague_similarity",
]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
