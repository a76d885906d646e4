"""The page: as one file that works offline, and in parts for the server of a review."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
