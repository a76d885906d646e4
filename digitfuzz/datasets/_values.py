"""Arrays of labels or writers."""

from typing import Any

import numpy as np

from ._labels import is_one_hot


def per_picture(values: np.ndarray, what: str = "label") -> list[Any]:
    """Return a "label" or a "writer" a picture, from a row, a column or one-hot rows."""
    if values.ndim == 2 and is_one_hot(values):
        values = values.argmax(axis=1)
    if values.ndim == 0 or max(values.shape) != values.size > 0:
        raise ValueError(f"{what}s of shape {values.shape} are neither one a picture nor one-hot")
    found = ["" if v is None or str(v) in ("nan", "<NA>") else v for v in values.ravel().tolist()]
    if what == "label" and "" in found:
        raise ValueError(f"picture {found.index('')} has no label")
    return found
