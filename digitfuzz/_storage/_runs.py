"""Saving and opening a run, whatever its format version."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis import Analysis, Model
from ..datasets import dated, to_csv
from . import _folder, _format1, _format3
from ._archive import read_archive, write_archive
from ._folder import FORMAT
from ._log import check_log, log_lacking

FORMATS = {1: _format1, 2: _format3, 3: _format3}


def read_run(folder: Path) -> Analysis:
    """Open a whole run."""
    return read_archive(folder, {n: module.read_result for n, module in FORMATS.items()})


def read_model(folder: Path) -> Model:
    """Open only what prediction needs, which is much less."""
    return read_archive(folder, {n: module.read_model for n, module in FORMATS.items()})


def check_target(folder: Path, also: Any = ()) -> None:
    """Refuse a folder in which saving would lose something."""
    _folder.check_target(folder)
    check_log(folder)


def write_run(result: Analysis, folder: Path, draw: Callable[[Path], None]) -> None:
    """Replace the run in a folder. `draw` writes the pictures and the report into another."""
    tables = {name: getattr(result, name) for name in ("samples", "pairs", "spheres", "duplicates")}
    if result.writers is not None:
        tables["writers"] = result.writers
    if result.fields is not None:
        tables["fields"] = result.fields
    arrays = _format3.arrays_of(result)
    if len(result.decisions):
        check_log(folder)
    # Compressing releases the interpreter, so it costs no time beside the drawing.
    with _folder.replacing(folder) as new, ThreadPoolExecutor(1) as pool:
        archived = pool.submit(write_archive, new, _format3.VERSION, arrays)
        for name, data in _texts(tables, result.summary).items():
            (new / name).write_bytes(data)
        draw(new)
        archived.result()
        log_lacking(folder, dated(result.decisions))


def _texts(tables: Mapping[str, pd.DataFrame], summary: dict[str, Any]) -> dict[str, bytes]:
    texts = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
    texts["summary.json"] = json.dumps({"format": FORMAT} | summary, indent=2) + "\n"
    return {name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()}
