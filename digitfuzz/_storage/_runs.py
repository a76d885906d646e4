"""Saving and opening a run, whatever its format version."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..analysis import Analysis
from ..datasets import about, dated, standing, to_csv
from . import _folder
from ._archive import Arrays, read_archive, write_archive
from ._format4 import arrays_of, read_result
from ._log import log_lacking, read_log
from ._model_arrays import VERSION
from ._upgrade import upgraded


def read_run(folder: Path) -> Analysis:
    """Open a whole run, with the decisions that have been logged since it was saved."""
    run = read_archive(folder, {n: partial(_read, n) for n in range(1, VERSION + 1)})
    stored, log = dated(run.decisions), read_log(folder)
    checks = dict(zip(run.cases.ids.tolist(), run.cases.checks.tolist(), strict=True))
    checks |= dict(zip(stored["id"], stored.check, strict=True))  # also of those outside a pair
    return replace(run, decisions=standing(stored, about(log, checks)))


def _read(version: int, arrays: Arrays) -> Analysis:
    return read_result(upgraded(arrays, version))


def write_run(result: Analysis, folder: Path, draw: Callable[[Path], None]) -> None:
    """Replace the run in a folder. `draw` writes the pictures and the report into another."""
    # Compressing releases the interpreter, so it costs no time beside the drawing.
    with _folder.replacing(folder) as new, ThreadPoolExecutor(1) as pool:
        archived = pool.submit(write_archive, new, VERSION, arrays_of(result))
        texts = {f"{name}.csv": to_csv(table) for name, table in result.tables().items()}
        summary = {"format": _folder.FORMAT} | result.summary
        texts["summary.json"] = json.dumps(summary, indent=2) + "\n"
        for name, text in texts.items():
            (new / name).write_bytes(text.encode("utf-8", "backslashreplace"))
        draw(new)
        archived.result()
        log_lacking(folder, result.decisions)
