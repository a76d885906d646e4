"""Arrays in, arrays out: from evidence to the chance of each class, what to ask, when to stop."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
