"""A run's model and results on disk: versioned JSON and arrays, never pickle.

docs/run-folder.md describes the format. Arrays are named by the path of dataclass fields that
leads to them, so renaming a field is a change of format and needs a migration here.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._findings import Findings

FORMAT, VERSION = "digitfuzz-run", 1


def write(findings: Findings, folder: Path) -> None:
    """Write model.npz, and model.json to vouch for it."""
    with zipfile.ZipFile(
        folder / "model.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, array in _flatten(findings, ""):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
    header = {"format": FORMAT, "version": VERSION, "sha256": _digest(folder / "model.npz")}
    (folder / "model.json").write_text(json.dumps(header, indent=2) + "\n", "utf-8")


def read(folder: Path, kind: type[Findings]) -> Any:
    """Read what `write` wrote, as an instance of `kind`."""
    if not (folder / "model.json").is_file():
        cause = "it has no model.json" if folder.is_dir() else "there is no such folder"
        raise ValueError(f"{folder}: not a digitfuzz run: {cause}")
    try:
        header = json.loads((folder / "model.json").read_text("utf-8"))
        if header["format"] != FORMAT or header["version"] < 1:
            raise ValueError("model.json is not digitfuzz's")
        if header["version"] <= VERSION:
            if _digest(folder / "model.npz") != header["sha256"]:
                raise ValueError("model.npz does not match its checksum")
            with np.load(folder / "model.npz", allow_pickle=False) as arrays:
                return _build(kind, dict(arrays), "")
    except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise ValueError(
            f"{folder}: the run is damaged ({cause}); analyse the digits again"
        ) from None
    raise ValueError(
        f"{folder}: the run has format version {header['version']}, and this digitfuzz reads up to "
        f"version {VERSION}; upgrade to a newer digitfuzz"
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flatten(value: Any, path: str) -> Iterator[tuple[str, np.ndarray]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name), _join(path, field.name))
    elif isinstance(value, pd.DataFrame):
        yield path, np.array(json.dumps({name: _kind(column) for name, column in value.items()}))
        for name, column in value.items():
            if _kind(column) == "text":
                yield (
                    f"{path}.{name}",
                    np.frombuffer(json.dumps(column.fillna("").tolist()).encode(), np.uint8),
                )
            else:
                yield f"{path}.{name}", column.to_numpy(float, na_value=np.nan)
    else:
        yield path, np.asarray(json.dumps(value) if isinstance(value, dict) else value)


def _build(kind: Any, arrays: Mapping[str, np.ndarray], path: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(
            *(_build(field.type, arrays, _join(path, field.name)) for field in fields(kind))
        )
    if kind is pd.DataFrame:
        columns = json.loads(arrays[path].item())
        return pd.DataFrame(
            {name: _column(arrays[f"{path}.{name}"], dtype) for name, dtype in columns.items()}
        )
    if kind is np.ndarray:
        return arrays[path]
    return arrays[path].item() if kind in (float, str) else json.loads(arrays[path].item())


def _join(path: str, field: str) -> str:
    return f"{path}.{field.lstrip('_')}".lstrip(".")


def _kind(column: pd.Series) -> str:
    return str(column.dtype) if pd.api.types.is_numeric_dtype(column) else "text"


def _column(stored: np.ndarray, kind: str) -> pd.Series:
    if kind == "text":
        return pd.Series([text or np.nan for text in json.loads(stored.tobytes())])
    return pd.Series(stored).astype(kind)
