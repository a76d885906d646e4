"""One pipeline, one result, its tables and its sentences. Start at `_pipeline.py`."""

import lazy_loader

__all__ = []
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
