"""Features of the user's own, as a row for each digit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits, run_order
from ._files import is_path, reading
from ._join import join, rows_of_each
from ._labels import as_texts
from ._names import ID_NAMES
from ._tables import Row, Table, as_frame, numbers, read_rows


def read_features(source: Any, digits: Digits, *parts: Digits) -> np.ndarray:
    """Return the features of `digits`, from a table or a file with ids, or from a bare array.

    A bare array has a row for each digit in the order of ``samples.csv``: as loaded, but with
    test digits last. If `parts` are given, it has the rows of the first that is as long.
    """
    with reading(source if is_path(source) else "features"):
        keys, X = _from_file(Path(source).expanduser()) if is_path(source) else _from_memory(source)
        X, parts = as_matrix(X), parts or (digits,)
        if keys is None:
            return X[_rows_by_order(X, digits, parts)]
        if len(keys) != len(X):
            raise InputError(f"it has {len(keys):,} ids but {len(X):,} rows of features")
        rows = [Row(f"row {number}", [str(key), ""]) for number, key in enumerate(keys)]
        ids = digits.ids.tolist()
        found = rows_of_each(join(Table(["id", "features"], rows), parts[0]), ids, "features")
        for id, places in zip(ids, found, strict=True):
            if len(places) != 1:
                raise InputError(f"it has {len(places)} rows for {id!r}, and needs one")
        return X[np.ravel(found)]


def as_matrix(given: Any) -> np.ndarray:
    """Return rows of finite numbers."""
    try:
        X = np.asarray(given)
        X = np.ascontiguousarray(X, np.float32 if X.dtype == np.float32 else np.float64)
    except (ValueError, TypeError):
        raise InputError("this is not a dense array of numbers") from None
    if X.ndim != 2 or not X.shape[1]:
        raise InputError(f"a row is needed for each digit; the shape is {X.shape}")
    for row in np.flatnonzero(~np.isfinite(X).all(axis=1))[:1]:
        raise InputError(f"row {row} contains NaN or infinity")
    return X


def _rows_by_order(X: np.ndarray, digits: Digits, parts: tuple[Digits, ...]) -> np.ndarray:
    part = next((part for part in parts if len(part) == len(X)), None)
    if part is None:
        raise InputError(
            f"a row is needed for each of the {len(parts[0]):,} digits, test digits last; "
            f"the shape is {X.shape}"
        )
    rows = pd.Index(part.ids[run_order(part)]).get_indexer(digits.ids)
    for id in digits.ids[rows < 0][:1].tolist():
        raise InputError(f"{id!r} has no row, since a correction brought it in; give all digits'")
    return rows


def _from_file(path: Path) -> tuple[Any, Any]:
    """Return the ids, if the file has any, and the features."""
    from ._readers._array_files import read_arrays  # which a run without features never needs

    if path.suffix.lower() in (".npy", ".npz"):
        arrays = read_arrays(path)
        if len(others := set(arrays) - {"ids"}) != 1:
            raise InputError(f"it holds {', '.join(arrays)}; expected ids and features")
        return as_texts(arrays["ids"].tolist()) if "ids" in arrays else None, arrays[others.pop()]
    header, *rows = [row.cells for row in read_rows(path, exact=True)] or [[]]
    if not (columns := Table(header, []).columns(ID_NAMES)):
        raise InputError("a table of features needs a header, and a column 'id'")
    if any(len(cells) != len(header) for cells in rows):
        raise InputError(f"its rows do not all have the header's {len(header)} columns")
    cells = np.array(rows, object).reshape(-1, len(header))
    return cells[:, columns[-1]], [numbers(row) for row in np.delete(cells, columns, axis=1)]


def _from_memory(source: Any) -> tuple[Any, Any]:
    if isinstance(source, Mapping):
        return list(source), list(source.values())
    if (frame := as_frame(source)) is None:
        return None, source
    if columns := Table(list(map(str, frame.columns)), []).columns(ID_NAMES):
        return frame.iloc[:, columns[-1]], frame.drop(columns=frame.columns[columns])
    return (None if frame.index.dtype.kind in "iu" else frame.index), frame
