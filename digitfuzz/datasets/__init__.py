"""From files to `Digits` and back, and the bundled sample."""

import lazy_loader

__all__ = ["Digits", "load", "load_sample"]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
