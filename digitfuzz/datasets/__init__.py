"""From files to `Digits`, and the bundled sample."""

from ._digits import Digits
from ._load import load
from ._sample import load_sample

__all__ = ["Digits", "load", "load_sample"]
