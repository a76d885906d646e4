"""model.npz and the header that vouches for it: plain arrays and JSON, never pickle."""

import hashlib
import json
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._files import digest
from ._folder import ARCHIVE, FORMAT, HEADER, open_current

Arrays = MutableMapping[str, np.ndarray]
VERSION = 4
_SAMPLE = 20_000  # numbers of an array, by which to tell whether compressing it pays


class TooNew(InputError):
    """A run is whole, but this version cannot use it."""


def write_archive(folder: Path, arrays: Iterable[tuple[str, Any]]) -> None:
    """Write some arrays under their names, and then the header."""
    with zipfile.ZipFile(folder / ARCHIVE, "w", compresslevel=1) as file:
        for name, array in ((name, np.asarray(one)) for name, one in arrays if one is not None):
            # Measurements hardly shrink, and are slowest. So compress only if a third is saved.
            sample = array.flat[array.size // 2 : array.size // 2 + _SAMPLE].tobytes()
            shrinks = len(zlib.compress(sample, 1)) < len(sample) * 2 / 3
            file.compression = zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED
            with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, array, allow_pickle=False)
    header = {"format": FORMAT, "version": VERSION, "sha256": digest(folder / ARCHIVE)}
    (folder / HEADER).write_text(json.dumps(header, indent=2) + "\n", "utf-8")


@contextmanager
def read_archive(folder: Path) -> Iterator[tuple[Arrays, int]]:
    """Check a run, and yield its arrays and their format version. Each is read when it is wanted.

    What is set among them is laid over those on disk. What goes wrong inside counts as damage.
    """
    try:
        before = _header(folder)
    except OSError as error:
        cause = f"it has no {HEADER}" if folder.is_dir() else "there is no such folder"
        cause = str(error.strerror) if isinstance(error, PermissionError) else cause
        raise InputError(f"{folder}: not a digitfuzz run: {cause}") from None
    try:
        header = json.loads(before)
        if header["format"] != FORMAT or (version := header["version"]) < 1:
            raise InputError(f"{HEADER} is not digitfuzz's")
        if version > VERSION:
            raise TooNew(f"the run has format version {version}, and this reads up to {VERSION}")
        with open_current(folder, ARCHIVE) as file:
            after = json.loads(_header(folder))  # which differs if a save came in between
            found = hashlib.file_digest(file, "sha256").hexdigest()
            if (header := after if after["sha256"] == found else header)["sha256"] != found:
                raise InputError(f"{ARCHIVE} does not match its checksum")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                yield ChainMap({}, arrays), header["version"]
    except TooNew as error:
        raise InputError(f"{folder}: {error}; upgrade to a newer digitfuzz") from None
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{folder}: the run is damaged ({cause}); analyse the digits again"
        ) from None


def _header(folder: Path) -> bytes:
    with open_current(folder, HEADER) as file:
        return file.read()


def table_arrays(name: str, table: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """Yield each column as float64 or as JSON in bytes, and a JSON map from column to type."""
    kinds = table.dtypes.astype(str).to_dict()
    for column, values in table.items():
        if pd.api.types.is_numeric_dtype(values):
            yield f"{name}.{column}", values.to_numpy(float, na_value=np.nan)
        else:
            kinds[column], texts = "text", json.dumps(values.fillna("").tolist())
            yield f"{name}.{column}", np.frombuffer(texts.encode(), np.uint8)
    yield name, json.dumps(kinds)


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
