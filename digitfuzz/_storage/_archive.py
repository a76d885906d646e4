"""model.npz and the header that vouches for it: plain arrays and JSON, never pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._checks import InputError
from ._files import digest
from ._folder import ARCHIVE, FORMAT, HEADER, open_current

Arrays = Mapping[str, np.ndarray]
T = TypeVar("T")
_SAMPLE = 20_000  # numbers of an array, by which to tell whether compressing it pays


def write_archive(folder: Path, version: int, arrays: Mapping[str, Any]) -> None:
    """Write the arrays, and then the header."""
    with zipfile.ZipFile(folder / ARCHIVE, "w", compresslevel=1) as file:
        for name, array in arrays.items():
            file.compression = zipfile.ZIP_DEFLATED if _shrinks(array) else zipfile.ZIP_STORED
            with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, np.asarray(array), allow_pickle=False)
    header = {"format": FORMAT, "version": version, "sha256": digest(folder / ARCHIVE)}
    (folder / HEADER).write_text(json.dumps(header, indent=2) + "\n", "utf-8")


def _shrinks(array: Any) -> bool:
    """Whether a sample from the middle loses a third. Measurements do not, and are slowest."""
    middle = np.size(array) // 2
    sample = np.asarray(array).flat[middle : middle + _SAMPLE].tobytes()
    return len(zlib.compress(sample, 1)) < len(sample) * 2 / 3


def read_archive(folder: Path, readers: Mapping[int, Callable[[Arrays], T]]) -> T:
    """Check a run, and give its arrays to the reader of its format version."""
    try:
        before = _header(folder)
    except OSError as error:
        cause = f"it has no {HEADER}" if folder.is_dir() else "there is no such folder"
        cause = str(error.strerror) if isinstance(error, PermissionError) else cause
        raise InputError(f"{folder}: not a digitfuzz run: {cause}") from None
    try:
        header = json.loads(before)
        if header["format"] != FORMAT or header["version"] < 1:
            raise InputError(f"{HEADER} is not digitfuzz's")
        if header["version"] in readers:
            with open_current(folder, ARCHIVE) as file:
                after = json.loads(_header(folder))  # which differs if a save came in between
                found = hashlib.file_digest(file, "sha256").hexdigest()
                if (header := after if after["sha256"] == found else header)["sha256"] != found:
                    raise InputError(f"{ARCHIVE} does not match its checksum")
                file.seek(0)
                with np.load(file, allow_pickle=False) as arrays:
                    return readers[header["version"]](arrays)
    except UnknownRecipe as error:
        raise InputError(f"{folder}: {error}; upgrade to a newer digitfuzz") from None
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{folder}: the run is damaged ({cause}); analyse the digits again"
        ) from None
    raise InputError(
        f"{folder}: the run has format version {header['version']}, and this digitfuzz reads up to "
        f"version {max(readers)}; upgrade to a newer digitfuzz"
    )


def _header(folder: Path) -> bytes:
    with open_current(folder, HEADER) as file:
        return file.read()


class UnknownRecipe(InputError):
    """A whole run names features that this version cannot compute."""


def table_arrays(name: str, table: pd.DataFrame) -> dict[str, Any]:
    """Return a JSON map from column to type, and each column as float64 or as JSON in bytes."""
    kinds = {
        column: str(values.dtype) if pd.api.types.is_numeric_dtype(values) else "text"
        for column, values in table.items()
    }
    return {name: json.dumps(kinds)} | {
        f"{name}.{column}": np.frombuffer(json.dumps(values.fillna("").tolist()).encode(), np.uint8)
        if kinds[column] == "text"
        else values.to_numpy(float, na_value=np.nan)
        for column, values in table.items()
    }


def read_table(arrays: Arrays, name: str) -> pd.DataFrame:
    """Undo `table_arrays`."""
    kinds = json.loads(arrays[name].item())
    return pd.DataFrame(
        {column: _column(arrays[f"{name}.{column}"], kind) for column, kind in kinds.items()}
    )


def _column(stored: np.ndarray, kind: str) -> pd.Series:
    if kind != "text":
        return pd.Series(stored).astype(kind)
    texts = pd.Series(json.loads(stored.tobytes()), dtype=str)
    return texts.where(texts != "")
