"""The kinds of case, one pipeline, one result and its findings. Start at `_digits.py`."""

import lazy_loader

__all__ = []
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
