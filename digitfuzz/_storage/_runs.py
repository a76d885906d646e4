"""Saving and opening a run, whatever its format version."""

import json
import warnings
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from ..analysis import Analysis, Model
from ..datasets import to_csv, unescape
from . import _folder, _format1, _format3
from ._archive import read_archive, write_archive
from ._contents import FORMAT, HEADER, keep_copies

FORMATS = {1: _format1, 2: _format3, 3: _format3}


def read_run(folder: Path) -> Analysis:
    """Open a whole run."""
    readers = {n: module.read_result for n, module in FORMATS.items()}
    return _folder.reading(folder, partial(read_archive, readers=readers))


def read_model(folder: Path) -> Model:
    """Open only what prediction needs, which is much less."""
    readers = {n: module.read_model for n, module in FORMATS.items()}
    return _folder.reading(folder, partial(read_archive, readers=readers))


def check_target(folder: Path, also: Collection[str] = ()) -> None:
    """Refuse a folder in which saving would lose something. `also` names optional files."""
    _folder.check_target(folder, _as_first_written, also)


def stored_decisions(folder: Path) -> Path | None:
    """Return the file of decisions of the run in a folder, if there is a run and it has any."""
    path = folder / "decisions.csv"
    return path if path.is_file() and (folder / HEADER).is_file() else None


def write_run(result: Analysis, folder: Path, draw: Callable[[Path], None]) -> None:
    """Replace the run in a folder. `draw` writes the pictures and the report into another."""
    tables = {name: getattr(result, name) for name in ("samples", "pairs", "spheres", "duplicates")}
    if result.writers is not None:
        tables["writers"] = result.writers
    if result.fields is not None:
        tables["fields"] = result.fields
    if len(result.decisions):
        tables["decisions"] = result.decisions
    arrays = _format3.arrays_of(result)
    check_target(folder)
    _keep_undone_decisions(result, folder)
    # Compressing releases the interpreter, so it costs no time beside the drawing.
    with _folder.replacing(folder, _as_first_written) as new, ThreadPoolExecutor(1) as pool:
        archived = pool.submit(write_archive, new, _format3.VERSION, arrays)
        for name, data in _texts(tables, result.summary).items():
            (new / name).write_bytes(data)
        draw(new)
        archived.result()


def _keep_undone_decisions(result: Analysis, folder: Path) -> None:
    if path := stored_decisions(folder):
        earlier = pd.read_csv(path, dtype=str, keep_default_na=False).id.map(unescape)
        if undone := len(set(earlier) - set(result.decisions.id)):
            warnings.warn(
                f"{undone:,} decisions of the earlier run are not in the new one; they are kept "
                f"in {keep_copies(folder, [path.name])}",
                stacklevel=4,
            )


def _texts(tables: Mapping[str, pd.DataFrame], summary: dict[str, Any]) -> dict[str, bytes]:
    texts = {f"{name}.csv": to_csv(table) for name, table in tables.items()}
    texts["summary.json"] = json.dumps({"format": FORMAT} | summary, indent=2) + "\n"
    return {name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()}


def _as_first_written(folder: Path) -> dict[str, bytes]:
    """Rebuild the text files of a format-1 run, which kept no digests of them."""
    result = read_run(folder)
    return _texts(_format1.tables_as_written(result), result.summary)
