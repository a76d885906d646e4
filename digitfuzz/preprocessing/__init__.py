"""From a picture to its ink, to frames, to features."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._transformers import DigitNormalizer, GradientFeatures, ToneFeatures

__all__ = ["DigitNormalizer", "GradientFeatures", "ToneFeatures"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that reading one picture does not wait for scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("._transformers", __name__), name)


def __dir__() -> list[str]:
    return __all__
