"""The two kinds of text that are no tables: LIBSVM's, and optdigits' bitmaps."""

import io
import math
import re
from itertools import groupby
from pathlib import Path

import numpy as np

from ..._checks import InputError
from .._digits import Digits, numbered
from .._files import Options, check_size
from .._tables import Row, read_lines

_BITS = re.compile(r"[01]{8,}")
_SPARSE = re.compile(r"[^\s#]+\s+\d+:\S+(\s+\d+:\S+)+\s*(#.*)?")


def is_libsvm(head: list[Row]) -> bool:
    """Whether a text's first rows are LIBSVM's."""
    return any(_SPARSE.fullmatch(" ".join(row.cells)) for row in head[:12])


def is_bitmaps(head: list[Row]) -> bool:
    """Whether they hold a bitmap."""
    return sum(bool(_BITS.fullmatch(" ".join(row.cells))) for row in head) >= 8


def read_bitmaps(path: Path, split: str) -> Digits:
    """Read optdigits' form: a header, then rows of 0 and 1 with a label under each picture."""
    lines = filter(None, map(str.strip, read_lines(path)))
    blocks = [list(some) for _, some in groupby(lines, lambda line: bool(_BITS.fullmatch(line)))]
    header = "" if _BITS.fullmatch(blocks[0][0]) else "\n".join(blocks.pop(0))
    images, labels = blocks[::2], blocks[1::2]
    if len(labels) < len(images):
        raise InputError("truncated: the last bitmap has no label")
    height, width = len(images[0]), len(images[0][0])
    for number, (rows, label) in enumerate(zip(images, labels, strict=True), 1):
        if list(map(len, rows)) != [width] * height or len(label) > 1:
            raise InputError(f"bitmap {number} is not {height}×{width}, with one label below it")
    if (promised := re.search(r"ntot\s*=\s*(\d+)", header)) and int(promised[1]) != len(images):
        raise InputError(f"its header says {promised[0]}, but it holds {len(images)} bitmaps")
    bits = np.frombuffer("".join(map("".join, images)).encode(), np.uint8) - ord("0")
    note = f"{path.name}: text bitmaps, {height}×{width}"
    return numbered(bits.reshape(-1, height, width), [label for (label,) in labels], split, note)


def read_libsvm(path: Path, options: Options, split: str) -> Digits:
    """Read a label and the pixels that are not 0 from each line."""
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    text = "\n".join(map(str.rstrip, read_lines(path)))
    try:
        sparse, labels = load_svmlight_file(io.BytesIO(text.encode()), dtype=np.float32)
    except (ValueError, OverflowError) as error:
        raise InputError(f"not valid LIBSVM text ({error})") from None
    n, used = sparse.shape
    check_size(4 * n * max(used, math.prod(options.shape or (0,))))
    if not np.isfinite(sparse.data).all():
        raise InputError("it contains NaN or infinity")
    shape = options.shape or (_side(np.ravel(abs(sparse).mean(axis=0))),) * 2
    if used > math.prod(shape):
        raise InputError(f"it uses {used} columns, more than {shape[0]}×{shape[1]}")
    sparse.resize(n, math.prod(shape))
    note = f"{path.name}: LIBSVM text, {shape[0]}×{shape[1]}"
    return numbered(sparse.toarray().reshape(n, *shape), labels, split, note)


def _side(mean: np.ndarray) -> int:
    """Find the side of square pictures whose last, always empty, pixels were not written.

    Only at the true width do the margins of the mean picture line up in columns.
    """
    least = math.isqrt(len(mean) - 1) + 1
    if least**2 == len(mean):
        return least
    sides = np.arange(least, least + least // 4 + 2)
    folded = (mean[: len(mean) // k * k].reshape(-1, k) for k in sides)
    contrast = [rows.mean(axis=0).var() if len(rows) else 0 for rows in folded]
    second, best = np.argsort(contrast)[-2:]
    if contrast[best] <= 1.5 * contrast[second] or contrast[best] < 0.15 * mean.var():
        raise InputError(
            f"its {len(mean)} columns do not show the pictures' shape; give --shape HEIGHTxWIDTH"
        )
    return int(sides[best])
