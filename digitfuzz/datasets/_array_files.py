"""Files of one array: IDX and .npy."""

import math
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import InputError
from ._arrays import from_arrays
from ._decode import is_picture
from ._digits import Digits
from ._files import Options, check_size, open_bytes, reading
from ._labels import as_texts, is_one_hot

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_ARRAY_NAME = re.compile(r"\.npy$|idx\d?([-._]|$)|ubyte")
_TEXT_NAME = re.compile(r"\.(txt|csv|tsv|json|xlsx|npz|mat|zip)(\.gz)?$")
_QMNIST_WIDTH, _QMNIST_COLUMNS = 8, {"label": 0, "writer": 2}


def is_array_file(name: str) -> bool:
    """Whether a file is .npy or, by its name, IDX."""
    name = name.lower()
    return not is_picture(name) and bool(_ARRAY_NAME.search(name) and not _TEXT_NAME.search(name))


def read_array_files(images: Path, labels: Path | None, options: Options, split: str) -> Digits:
    """Read a file of images, and the file of their labels if there is one."""
    pixels = _read_array(images)
    columns = {} if labels is None else read_columns(labels, "label")
    kind = "NumPy array" if images.suffix.lower() == ".npy" else "IDX"
    with reading(images if labels is None else f"{images} and {labels.name}"):
        digits = from_arrays(pixels, columns.get("label"), options, split, f"{images.name}: {kind}")
    return replace(digits, writers=as_texts(columns["writer"]) if "writer" in columns else None)


def read_columns(path: Path, what: str) -> dict[str, np.ndarray]:
    """Read an array under the name `what`. QMNIST's files hold both "label" and "writer"."""
    array = _read_array(path)
    is_idx = path.suffix.lower() != ".npy"
    if is_idx and array.shape[1:] == (_QMNIST_WIDTH,) and not is_one_hot(array):
        return {name: array[:, column] for name, column in _QMNIST_COLUMNS.items()}
    return {what: array}


def no_pickle(read: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    """Call one of NumPy's readers, and put its errors in plain words."""
    try:
        return np.asarray(read(*args, **kwargs))
    except MemoryError:
        raise InputError("damaged: its header promises more than it can hold") from None
    except ValueError as error:
        if "pickle" in str(error):
            raise InputError(
                "it holds pickled Python objects, which are never read; save plain arrays"
            ) from None
        raise InputError(f"truncated or damaged ({error})") from None


def _read_array(path: Path) -> np.ndarray:
    with reading(path), open_bytes(path) as file:
        if path.suffix.lower() == ".npy":
            return no_pickle(np.lib.format.read_array, file, allow_pickle=False)
        head = file.read(4)
        if len(head) < 4 or head[:2] != b"\0\0" or head[2] not in _IDX_TYPES or not head[3]:
            raise InputError("not an IDX file")
        if len(sizes := file.read(4 * head[3])) < 4 * head[3]:
            raise InputError("truncated within its header")
        shape, dtype = struct.unpack(f">{head[3]}I", sizes), np.dtype(_IDX_TYPES[head[2]])
        check_size(size := math.prod(shape) * dtype.itemsize)
        data = file.read(size)
        if len(data) < size:
            raise InputError(
                f"truncated: its header promises {size:,} bytes, and {len(data):,} follow"
            )
        if file.read(1):
            raise InputError(f"it is longer than the {size:,} bytes that its header promises")
        return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="))
