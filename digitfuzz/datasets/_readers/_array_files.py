"""Files of arrays: IDX and .npy hold one, and .npz and MATLAB's .mat hold several by name."""

import math
import re
import struct
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._checks import InputError
from .._digits import (
    Digits,
    in_one_series,
    noted,
    noting_splits,
    with_original_ids,
    with_splits,
    with_writers,
)
from .._files import MOST_BYTES, Options, check_archive, check_size, open_bytes, reading
from .._labels import is_one_hot
from .._names import LABELLED_BY, OWN_TABLE, is_validation, pair_up, role_of, split_of
from .._pictures import is_picture
from ._arrays import from_arrays, per_picture
from ._tree import Folder

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_ARRAY_NAME = re.compile(r"\.npy$|idx\d?([-._]|$)|ubyte")
_TEXT_NAME = re.compile(r"\.(txt|csv|tsv|json|xlsx|npz|mat|zip)(\.gz)?$")
_MAT_BYTES = {"double": 8, "int64": 8, "uint64": 8, "single": 4, "int32": 4, "uint32": 4}


def is_array_file(name: str) -> bool:
    """Whether a file is .npy or, by its name, IDX."""
    name = name.lower()
    return not is_picture(name) and bool(_ARRAY_NAME.search(name) and not _TEXT_NAME.search(name))


def read_array_file(path: Path, options: Options, split: str) -> Digits:
    """Read a file of named arrays, or a file of images with the file of labels beside it."""
    arrays = _read_mat(path, options) if path.suffix.lower() == ".mat" else read_arrays(path)
    if is_array_file(path.name) and not options.has_labels:
        beside = filter(is_array_file, Folder(path.parent).files)
        pairs = pair_up([path.name, *(name for name in beside if role_of(name) == "label")])
        if path.name not in pairs:
            raise InputError("by its name it holds labels; give the file of images, or the folder")
        if name := pairs[path.name]:
            arrays = {**arrays, **read_arrays(path.with_name(name), "labels")}
    return from_named(arrays, options, split, path.name)


def read_arrays(path: Path, name: str = "images") -> Mapping[str, np.ndarray]:
    """Return the arrays of an .npz file, or under `name` the array of an .npy or IDX file."""
    with reading(path):
        if path.suffix.lower() == ".npz":
            check_archive(path)
            return _Archive(path, allow_pickle=False)  # type: ignore[arg-type]
        if path.suffix.lower() == ".npy":
            with open_bytes(path) as file, _numpys_errors():
                return {name: np.lib.format.read_array(file, allow_pickle=False)}
        array = _read_idx(path)
    if array.shape[1:] == (8,) and not is_one_hot(array):  # QMNIST's labels
        return {"labels": array[:, 0], "writers": array[:, 2]}
    return {name: array}


class _Archive(np.lib.npyio.NpzFile):
    """An .npz file, of which only the arrays that are asked for are read."""

    def __getitem__(self, name: str) -> Any:
        with _numpys_errors():
            return np.asarray(super().__getitem__(name))


@contextmanager
def _numpys_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:  # NumPy's says what it was asked for
        if math.prod(getattr(error, "shape", ())) <= MOST_BYTES:
            raise
        raise InputError("damaged: its header promises more than it can hold") from None
    except ValueError:
        raise InputError(
            "truncated, damaged, or of pickled objects, which are never read; save plain arrays"
        ) from None


def _read_idx(path: Path) -> np.ndarray:
    with open_bytes(path) as file:
        head = file.read(4)
        if len(head) < 4 or head[:2] != b"\0\0" or head[2] not in _IDX_TYPES or not head[3]:
            raise InputError("not an IDX file")
        if len(sizes := file.read(4 * head[3])) < 4 * head[3]:
            raise InputError("truncated within its header")
        shape, dtype = struct.unpack(f">{head[3]}I", sizes), np.dtype(_IDX_TYPES[head[2]])
        check_size(size := math.prod(shape) * dtype.itemsize)
        if len(data := file.read(size + 1)) != size:
            fault = "truncated" if len(data) < size else "longer than it should be"
            raise InputError(f"{fault}: its header promises {size:,} bytes")
        return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def from_named(arrays: Mapping[str, Any], options: Options, split: str, source: str) -> Digits:
    """Make digits from `images` and `labels`, Keras's four arrays, or others named as clearly."""
    pairs = _pairs(arrays)
    splits = {(split_of(name) or split, is_validation(name)): name for name in pairs}
    if not pairs or len(splits) < len(pairs):
        raise InputError(
            f"it holds {', '.join(arrays) or 'nothing'}; expected images and labels, or "
            "x_train, y_train, x_test and y_test"
        )
    writers = {(split_of(k), is_validation(k)): k for k in arrays if role_of(k) == "writer"}
    used, parts = {*pairs, *pairs.values(), LABELLED_BY}, []
    for part, name in sorted(splits.items(), key=lambda item: (item[0][0] == "test", item[0])):
        labels = None if (key := pairs[name]) is None else arrays[key]
        parts.append(from_arrays(arrays[name], labels, options, part[0], f"{source}: {name}"))
        if part in writers:
            parts[-1] = with_writers(parts[-1], per_picture(arrays[writers[part]], "writer"))
            used.add(writers[part])
    if len({part.labels is None for part in parts}) > 1:
        raise InputError("one of its splits has labels and the other has none")
    digits = noting_splits(in_one_series(parts), pairs)
    whole = {"splits": with_splits, "original_ids": with_original_ids}
    for key, attach in ({writers.get((None, False), ""): with_writers} | whole).items():
        # Under such a name there may as well be a roll of the writers, or numbers of folds.
        array = np.asarray(arrays.get(key, ()))
        if array.size == len(digits) and (key not in whole or array.dtype.kind in "SU"):
            digits = attach(digits, per_picture(array, key))
            used.add(key)
    # An export keeps the user's own columns as records.
    records, columns = np.asarray(arrays.get(OWN_TABLE, ())), {}
    if records.dtype.names and len(records) == len(digits):
        columns = {name: records[name].astype(object) for name in records.dtype.names}
        used.add(OWN_TABLE)
    if len(said := arrays.get(LABELLED_BY, ())) == len(digits):
        columns[LABELLED_BY] = np.asarray(said, str).astype(object)
    unused = [f"{source}: the array {name}" for name in sorted(set(arrays) - used)]
    return noted(replace(digits, columns=columns), skipped=unused)


def _pairs(names: Collection[str]) -> dict[str, str | None]:
    return pair_up(name for name in names if len(names) == 1 or role_of(name) in ("image", "label"))


def _read_mat(path: Path, options: Options) -> dict[str, Any]:
    """Read MATLAB's arrays, whose samples may lie along the first axis or the last."""
    from scipy.io import loadmat, whosmat  # slow to import, and seldom needed
    from scipy.sparse import issparse

    with path.open("rb") as file:
        try:
            sizes = (math.prod(shape) * _MAT_BYTES.get(kind, 1) for _, shape, kind in whosmat(file))
            check_size(sum(sizes))
            stored = loadmat(file, spmatrix=False).items()
        except NotImplementedError:
            raise InputError("MATLAB 7.3 files are not read: save it with '-v7'") from None
        except (MemoryError, InputError):
            raise
        except Exception as error:  # damaged files raise all sorts in SciPy's reader
            raise InputError(f"not a MATLAB file, or damaged ({error})") from None
    arrays = {k: one.toarray() if issparse(one) else one for k, one in stored if k[:2] != "__"}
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
    return arrays


def _samples_last(shape: tuple[int, ...], n_labels: int | None, options: Options) -> bool:
    """The number of labels shows the axis; failing that, the pictures' own shape does."""
    if n_labels is not None and shape[0] != shape[-1]:
        return shape[-1] == n_labels
    if len(shape) == 2:
        sizes = [math.prod(options.shape or (math.isqrt(size),) * 2) for size in shape]
        return sizes[0] == shape[0] and sizes[1] != shape[1]
    return shape[:2] == (options.shape or shape[1::-1]) and shape[1] != shape[2]
