"""The classifiers and their kernels."""

from ._baselines import FuzzySVC, ParametricMarginSVC, WithinClassScatterSVC
from ._contests import fuzzy_degree
from ._hyperplane_svc import FuzzyHyperplaneSVC
from ._vague_kernel import VagueSigmoidKernel, vague_points, vague_similarity
from ._vague_svc import VagueSigmoidSVC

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
