"""From a page to `Digits`."""

from ._cut import cut

__all__ = ["cut"]
