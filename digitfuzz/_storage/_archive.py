"""model.npz and the header that vouches for it: plain arrays and JSON, never pickle."""

import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._checks import InputError
from ._contents import FORMAT, HEADER, digest

Arrays = Mapping[str, np.ndarray]
T = TypeVar("T")


def write_archive(folder: Path, version: int, arrays: Mapping[str, Any]) -> None:
    """Write the arrays, and then the header."""
    with zipfile.ZipFile(folder / "model.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, array in arrays.items():
            with file.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, np.asarray(array), allow_pickle=False)
    header = {"format": FORMAT, "version": version, "sha256": digest(folder / "model.npz")}
    (folder / HEADER).write_text(json.dumps(header, indent=2) + "\n", "utf-8")


def read_archive(folder: Path, readers: Mapping[int, Callable[[Arrays], T]]) -> T:
    """Check a run, and give its arrays to the reader of its format version."""
    if not (folder / HEADER).is_file():
        cause = f"it has no {HEADER}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder}: not a digitfuzz run: {cause}")
    try:
        header = json.loads((folder / HEADER).read_text("utf-8"))
        if header["format"] != FORMAT or header["version"] < 1:
            raise InputError(f"{HEADER} is not digitfuzz's")
        if header["version"] in readers:
            if digest(folder / "model.npz") != header["sha256"]:
                raise InputError("model.npz does not match its checksum")
            with np.load(folder / "model.npz", allow_pickle=False) as arrays:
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
