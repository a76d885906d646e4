"""Find the ambiguous, mislabelled and outlying samples among handwritten digits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._run import Analysis, analyze, load_run
    from .datasets import Digits, load, load_sample
    from .membership import SphereMembership
    from .svm import FuzzyHyperplaneSVC

__version__ = "1.0.0"
__all__ = [
    "Analysis",
    "Digits",
    "FuzzyHyperplaneSVC",
    "SphereMembership",
    "analyze",
    "load",
    "load_run",
    "load_sample",
]

_HOMES = {
    "Analysis": "_run",
    "analyze": "_run",
    "load_run": "_run",
    "Digits": "datasets",
    "load": "datasets",
    "load_sample": "datasets",
    "SphereMembership": "membership",
    "FuzzyHyperplaneSVC": "svm",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `digitfuzz --help` does not wait for scikit-learn.
    if name not in _HOMES:
        raise AttributeError(f"module 'digitfuzz' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
