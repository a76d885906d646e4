"""Numbers of several digits: from a picture and its typed value to a reading and located digits."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
