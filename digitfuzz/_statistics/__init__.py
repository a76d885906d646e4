"""Arrays in, arrays out: folds, chances, outliers, the band and intervals."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
