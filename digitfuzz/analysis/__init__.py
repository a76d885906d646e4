"""Score, judge and tabulate. Start at `_investigate.py`.

`_train.py` runs `_score.py` and then `_judge.py`, twice if many labels are wrong; `_samples.py` and
`_tables.py` tabulate. The way in is `digitfuzz.analyze`, which adds storage and the pictures.
"""

import lazy_loader

__all__ = []
__dir__ = __all__.copy
__getattr__ = lazy_loader.attach_stub(__name__, __file__)[0]
