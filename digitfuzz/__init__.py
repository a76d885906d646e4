"""Find the ambiguous, mislabelled and outlying samples among handwritten digits."""

from typing import TYPE_CHECKING

from ._lazy import importer

if TYPE_CHECKING:
    from ._analyze import analyze
    from ._result import Analysis, compare, load_run
    from ._sheets import cut
    from .datasets import Digits, export, load, load_sample
    from .membership import SphereMembership
    from .svm import FuzzyHyperplaneSVC

__version__ = "1.1.0"
__all__ = [
    "Analysis",
    "Digits",
    "FuzzyHyperplaneSVC",
    "SphereMembership",
    "analyze",
    "compare",
    "cut",
    "export",
    "load",
    "load_run",
    "load_sample",
]
__getattr__ = importer(
    __name__,
    {
        "_analyze": "analyze",
        "_result": "Analysis compare load_run",
        "_sheets": "cut",
        "datasets": "Digits export load load_sample",
        "membership": "SphereMembership",
        "svm": "FuzzyHyperplaneSVC",
    },
)
__dir__ = __all__.copy
