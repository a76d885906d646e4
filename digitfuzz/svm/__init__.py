"""The classifiers and their kernels."""

from typing import TYPE_CHECKING

from .._lazy import importer

if TYPE_CHECKING:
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
__getattr__ = importer(
    __name__,
    {
        "_baselines": "FuzzySVC ParametricMarginSVC WithinClassScatterSVC",
        "_contests": "fuzzy_degree",
        "_hyperplane_svc": "FuzzyHyperplaneSVC",
        "_vague_kernel": "VagueSigmoidKernel vague_points vague_similarity",
        "_vague_svc": "VagueSigmoidSVC",
    },
)
__dir__ = __all__.copy
