"""From files to `Digits` and back, and the bundled sample."""

from ._digits import Digits
from ._export import export
from ._load import load
from ._sample import load_sample

__all__ = ["Digits", "export", "load", "load_sample"]
