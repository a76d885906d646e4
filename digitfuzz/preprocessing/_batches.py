"""Work on many pictures, side by side in threads."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from .._checks import InputError

_ROWS = 256  # frames at a time: few enough to stay in the processor's cache
_WORTH_THREADS = 200 * 200  # pixels; on smaller pictures, threads only queue for the interpreter


def map_rows(
    work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, jobs: int | None
) -> np.ndarray:
    """Apply `work` to batches of rows, and join the results."""
    if len(rows) <= _ROWS:
        return work(rows)
    batches = (rows[start : start + _ROWS] for start in range(0, len(rows), _ROWS))
    return np.concatenate(Parallel(jobs, require="sharedmem")(map(delayed(work), batches)))


def each_picture(work: Callable[[int, np.ndarray], None], X: Any, jobs: int | None) -> None:
    """Call `work` with each row number and its picture, which is read once, and checked."""
    images = X if isinstance(X, Sequence) else np.asarray(X)

    def visit(row: int) -> int:
        image = _picture(images[row], row)
        work(row, image)
        return image.size

    rows = iter(range(len(images)))
    for row in rows:
        if visit(row) > _WORTH_THREADS and row + 2 < len(images):
            Parallel(jobs, require="sharedmem")(map(delayed(visit), rows))


def _picture(item: Any, row: int) -> np.ndarray:
    image = np.asarray(item)
    if image.ndim == 1 and (side := math.isqrt(image.size)) ** 2 == image.size:
        image = image.reshape(side, side)
    if image.ndim != 2 or image.dtype.kind not in "buif":
        raise InputError(
            f"picture {row} has shape {image.shape} and type {image.dtype}; give a sequence of "
            "2-D grey arrays, such as digitfuzz.load(...).images"
        )
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise InputError(f"picture {row} contains NaN or infinity")
    return image
