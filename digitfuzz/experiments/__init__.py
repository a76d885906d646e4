"""Sweeps, comparisons and learning curves, on digits or on any X and y.

Each returns a result that prints its finding in words, and has a `table` and a `plot`.
"""

import lazy_loader

__all__ = ["compare_classifiers", "learning_curve", "sweep"]
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
