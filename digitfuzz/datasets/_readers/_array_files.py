"""Files of arrays: IDX and .npy hold one, and .npz and MATLAB's .mat hold several by name."""

import math
import re
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..._checks import InputError
from .._digits import (
    Digits,
    in_one_series,
    noting_splits,
    renamed,
    with_columns,
    with_splits,
    with_writers,
)
from .._files import MOST_BYTES, Options, check_archive, check_size, open_bytes, reading
from .._labels import is_one_hot
from .._names import (
    LABELLED_BY,
    OWN_TABLE,
    holds_images,
    holds_labels,
    holds_writers,
    is_validation,
    pair_up,
    split_of,
)
from .._pictures import is_picture
from ._arrays import from_arrays, per_picture

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_ARRAY_NAME = re.compile(r"\.npy$|idx\d?([-._]|$)|ubyte")
_TEXT_NAME = re.compile(r"\.(txt|csv|tsv|json|xlsx|npz|mat|zip)(\.gz)?$")
_QMNIST_WIDTH, _QMNIST_COLUMNS = 8, {"label": 0, "writer": 2}
_MAT_BYTES = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}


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
    return with_writers(digits, columns["writer"].tolist()) if "writer" in columns else digits


def read_columns(path: Path, what: str) -> dict[str, np.ndarray]:
    """Read an array under the name `what`. QMNIST's files hold both "label" and "writer"."""
    array = _read_array(path)
    is_idx = path.suffix.lower() != ".npy"
    if is_idx and array.shape[1:] == (_QMNIST_WIDTH,) and not is_one_hot(array):
        return {name: array[:, column] for name, column in _QMNIST_COLUMNS.items()}
    return {what: array}


def _no_pickle(read: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    """Call one of NumPy's readers, and put its errors in plain words."""
    try:
        return np.asarray(read(*args, **kwargs))
    except MemoryError as error:  # NumPy's says what it was asked for
        if math.prod(getattr(error, "shape", ())) <= MOST_BYTES:
            raise
        raise InputError("damaged: its header promises more than it can hold") from None
    except ValueError:
        raise InputError(
            "truncated, damaged, or of pickled objects, which are never read; save plain arrays"
        ) from None


def _read_array(path: Path) -> np.ndarray:
    with reading(path), open_bytes(path) as file:
        if path.suffix.lower() == ".npy":
            return _no_pickle(np.lib.format.read_array, file, allow_pickle=False)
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


@contextmanager
def open_npz(path: Path) -> Iterator[tuple[list[str], Callable[[str], np.ndarray]]]:
    """Yield the names of the arrays, and a function that reads one."""
    check_archive(path)
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        yield list(archive), partial(_no_pickle, archive.get)


def read_npz(path: Path, options: Options, split: str) -> Digits:
    """Read `images` and `labels`, Keras's four arrays, or others that are named as clearly."""
    with open_npz(path) as (names, get):
        return from_named(names, get, options, split, path.name)


def read_npz_column(path: Path, what: str) -> np.ndarray:
    """Read the only array, or the one named for "label" or "writer"."""
    with open_npz(path) as (names, get):
        fits = holds_labels if what == "label" else holds_writers
        chosen = [name for name in names if fits(name) or len(names) == 1]
        if len(chosen) != 1:
            raise InputError(f"it holds {', '.join(names)}; expected one array of {what}s")
        return get(chosen[0])


def read_mat(path: Path, options: Options, split: str) -> Digits:
    """Read MATLAB's arrays, whose samples may lie along the first axis or the last."""
    arrays = {name: array for name, array in _load_mat(path).items() if not name.startswith("__")}
    has_objects = any(array.dtype.names and "arr" in array.dtype.names for array in arrays.values())
    if has_objects and not (options.has_labels or any(_pairs(arrays).values())):
        raise InputError("MATLAB's categorical labels are not read: save double(string(labels))")
    for images, labels in _pairs(arrays).items():
        if labels and arrays[labels].shape[0] < arrays[labels].shape[-1]:
            arrays[labels] = arrays[labels].T
        if _samples_last(arrays[images].shape, len(arrays[labels]) if labels else None, options):
            arrays[images] = np.ascontiguousarray(np.moveaxis(arrays[images], -1, 0))
    for name, array in arrays.items():
        if array.dtype == object and all(np.size(cell) == 1 for cell in array.flat):
            arrays[name] = np.array([cell.item() for cell in array.flat])  # a cell array of names
    return from_named(arrays, arrays.get, options, split, path.name)


def from_named(
    names: Collection[str], get: Callable[[str], Any], options: Options, split: str, source: str
) -> Digits:
    """Make digits from named arrays, of which `get` is asked only for those that are needed."""
    pairs = _pairs(names)
    splits = {(split_of(name) or split, is_validation(name)): name for name in pairs}
    if not pairs or len(splits) < len(pairs):
        raise InputError(
            f"it holds {', '.join(names) or 'nothing'}; expected images and labels, or "
            "x_train, y_train, x_test and y_test"
        )
    writers = {(split_of(name), is_validation(name)): name for name in names if holds_writers(name)}
    used, parts = {*pairs, *pairs.values()}, []
    for part, name in sorted(splits.items(), key=lambda item: (item[0][0] == "test", item[0])):
        labels = None if (key := pairs[name]) is None else get(key)
        parts.append(from_arrays(get(name), labels, options, part[0], f"{source}: {name}"))
        if part in writers:
            parts[-1] = with_writers(parts[-1], per_picture(get(writers[part]), "writer"))
            used.add(writers[part])
    if len({part.labels is None for part in parts}) > 1:
        raise InputError("one of its splits has labels and the other has none")
    digits = noting_splits(in_one_series(parts), pairs)
    whole = {
        writers.get((None, False)): with_writers,
        "splits": with_splits,
        "original_ids": renamed,
    }
    for key, attach in whole.items():
        if key is not None and key in names and _describes(np.asarray(get(key)), key, digits):
            digits = attach(digits, per_picture(get(key), key))
            used.add(key)
    # An export keeps the user's own columns as records.
    own = get(OWN_TABLE) if OWN_TABLE in names else None
    if isinstance(own, np.ndarray) and own.dtype.names and len(own) == len(digits):
        digits = with_columns(digits, ((name, own[name].tolist()) for name in own.dtype.names))
        used.add(OWN_TABLE)
    if LABELLED_BY in names and len(said := get(LABELLED_BY)) == len(digits):
        digits = with_columns(digits, [(LABELLED_BY, map(str, said))])
    unused = sorted(set(names) - used - {LABELLED_BY})
    return replace(digits, skipped=tuple(f"{source}: the array {name}" for name in unused))


def _describes(array: np.ndarray, name: str, digits: Digits) -> bool:
    """Under such a name there may as well be a roll of the writers, or numbers of folds."""
    return array.size == len(digits) and (holds_writers(name) or array.dtype.kind in "SU")


def _pairs(names: Collection[str]) -> dict[str, str | None]:
    return pair_up(
        name
        for name in names
        if len(names) == 1 or holds_images(name) or (holds_labels(name) and not holds_writers(name))
    )


def _load_mat(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat  # slow to import, and seldom needed
    from scipy.sparse import issparse

    def attempt(read: Callable[[Any], Any]) -> Any:
        with path.open("rb") as file:
            try:
                return read(file)
            except NotImplementedError:
                raise InputError("MATLAB 7.3 files are not read: save it with '-v7'") from None
            except MemoryError:
                raise
            except Exception as error:  # damaged files raise all sorts in SciPy's reader
                raise InputError(f"not a MATLAB file, or damaged ({error})") from None

    listed = attempt(whosmat)
    check_size(sum(math.prod(shape) * _MAT_BYTES.get(kind, 1) for _, shape, kind in listed))
    arrays = attempt(lambda file: loadmat(file, spmatrix=False))
    return {name: array.toarray() if issparse(array) else array for name, array in arrays.items()}


def _samples_last(shape: tuple[int, ...], n_labels: int | None, options: Options) -> bool:
    """The number of labels shows the axis; failing that, the pictures' own shape does."""
    if n_labels is not None and shape[0] != shape[-1]:
        return shape[-1] == n_labels
    if len(shape) == 2:
        sizes = [math.prod(options.shape or (math.isqrt(size),) * 2) for size in shape]
        return sizes[0] == shape[0] and sizes[1] != shape[1]
    return shape[:2] == (options.shape or shape[1::-1]) and shape[1] != shape[2]
