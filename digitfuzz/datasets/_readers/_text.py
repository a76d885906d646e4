"""Text files and workbooks: which kind one is, and the two kinds that are not tables."""

import io
import math
import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..._checks import InputError
from .._digits import Digits, numbered
from .._files import Options, check_size
from .._tables import FEWEST_PIXELS, Row, read_lines, read_rows
from .._workbooks import is_workbook
from ._path_lists import lists_pictures, read_path_list, with_header
from ._pixel_tables import read_table

_BITS = re.compile(r"[01]{8,}")
_SPARSE = re.compile(r"[^\s#]+\s+\d+:\S+(\s+\d+:\S+)+\s*(#.*)?")
_HEAD = 80  # rows that show a file's kind; optdigits has a header of 21 lines


def read_text(path: Path, options: Options, split: str) -> Digits:
    """Read a list of paths, LIBSVM text, text bitmaps or a pixel table."""
    rows = read_rows(path)
    head = list(islice(rows, _HEAD))
    if lists_pictures(head):
        return read_path_list(with_header([*head, *rows], path.parent), path, options, split)
    if _is_libsvm(head):
        return _read_libsvm(read_lines(path), options, split, path.name)
    if _is_bitmaps(head):
        return _read_bitmaps(read_lines(path), split, path.name)
    rows = read_rows(path, exact=True) if is_workbook(path) else chain(head, rows)
    return read_table(rows, options, split, path.name)


def first_rows(path: Path) -> list[Row]:
    """Return enough of a file to tell its kind."""
    return list(islice(read_rows(path), _HEAD))


def holds_digits(head: list[Row]) -> bool:
    """Whether a text's first rows could be those of any kind that `read_text` reads."""
    is_wide = any(len(row.cells) >= FEWEST_PIXELS for row in head)
    return is_wide or lists_pictures(head) or _is_libsvm(head) or _is_bitmaps(head)


def _is_libsvm(head: list[Row]) -> bool:
    return any(_SPARSE.fullmatch(" ".join(row.cells)) for row in head[:12])


def _is_bitmaps(head: list[Row]) -> bool:
    return sum(bool(_BITS.fullmatch(" ".join(row.cells))) for row in head) >= 8


def _read_bitmaps(lines: Iterable[str], split: str, name: str) -> Digits:
    """Read optdigits' form: a header, then rows of 0 and 1 with a label under each picture."""
    images: list[list[str]] = []
    rows: list[str] = []
    labels, promised = [], None
    for number, line in enumerate(map(str.strip, lines), 1):
        if _BITS.fullmatch(line):
            rows.append(line)
        elif line and rows:
            model = images[0] if images else rows
            if len(rows) != len(model) or {len(row) for row in rows} != {len(model[0])}:
                raise InputError(
                    f"the bitmap that ends at line {number} is not {len(model)}×{len(model[0])}"
                )
            images.append(rows)
            labels.append(line)
            rows = []
        elif line and images:
            raise InputError(f"line {number} is neither part of a bitmap nor its label")
        elif count := re.fullmatch(r"ntot\s*=\s*(\d+)", line):
            promised = int(count[1])
    if rows:
        raise InputError("truncated: the last bitmap has no label")
    if promised not in (None, len(images)):
        raise InputError(f"its header says ntot = {promised}, but it holds {len(images)} bitmaps")
    bits = np.frombuffer("".join(map("".join, images)).encode(), np.uint8) - ord("0")
    pictures = bits.reshape(len(images), len(images[0]), -1)
    note = f"{name}: text bitmaps, {pictures.shape[1]}×{pictures.shape[2]}"
    return numbered(pictures, labels, split, note)


def _read_libsvm(lines: Iterable[str], options: Options, split: str, name: str) -> Digits:
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    try:
        sparse, labels = load_svmlight_file(
            io.BytesIO("\n".join(map(str.rstrip, lines)).encode()), dtype=np.float32
        )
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
    note = f"{name}: LIBSVM text, {shape[0]}×{shape[1]}"
    return numbered(sparse.toarray().reshape(n, *shape), labels, split, note)


def _side(mean: np.ndarray) -> int:
    """Find the side of square pictures whose last, always empty, pixels were not written.

    Only at the true width do the margins of the mean picture line up in columns.
    """
    least = math.isqrt(len(mean) - 1) + 1
    if least**2 == len(mean):
        return least
    sides = np.arange(least, least + least // 4 + 2)
    contrast = np.array(
        [
            mean[: len(mean) // k * k].reshape(-1, k).mean(axis=0).var() if k <= len(mean) else 0
            for k in sides
        ]
    )
    second, best = np.argsort(contrast)[-2:]
    if contrast[best] <= 1.5 * contrast[second] or contrast[best] < 0.15 * mean.var():
        raise InputError(
            f"its {len(mean)} columns do not show the pictures' shape; give --shape HEIGHTxWIDTH"
        )
    return int(sides[best])
