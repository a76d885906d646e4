"""Saving and opening a whole run. Each array is named here, with the model, or by its kind."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import Analysis, Removed, Run, class_column, kind_of
from ..datasets import about, as_decisions, dated, standing, to_csv
from ..preprocessing import Pictures
from ._archive import Arrays, read_archive, read_table, table_arrays, write_archive
from ._folder import FORMAT, replacing
from ._log import log_lacking, read_log
from ._models import model_arrays, read_model
from ._upgrade import upgrade_run

_PICTURES = ("frames", "pixels", "places", "causes", "portraits")
_PART = 2**23  # pixels that are packed at a time; part of the format


def write_run(result: Analysis, folder: Path, draw: Callable[[Path], None]) -> None:
    """Replace the run in a folder. `draw` writes the pictures and the report into another."""
    # Packing the arrays releases the interpreter, so it costs no time beside the drawing.
    with replacing(folder) as new, ThreadPoolExecutor(1) as pool:
        archived = pool.submit(write_archive, new, _arrays(result))
        for name, table in result.tables().items():
            (new / f"{name}.csv").write_bytes(to_csv(table).encode("utf-8", "backslashreplace"))
        summary = json.dumps({"format": FORMAT} | result.summary, indent=2)
        (new / "summary.json").write_bytes(summary.encode() + b"\n")
        draw(new)
        archived.result()
        log_lacking(folder, result.decisions)


def _arrays(result: Analysis) -> Iterator[tuple[str, Any]]:
    """Yield all that is stored, by name, so that little of it need be held at once."""
    for prefix, pictures in (("album", result._pictures), ("removed", result.removed.pictures)):
        for name in _PICTURES if pictures is not None else ():
            yield from _without_zeros(f"{prefix}.{name}", getattr(pictures, name))
    model, cases = result._model, result.cases
    yield from (model_arrays(model, result.summary) | cases.arrays()).items()
    if not model.extractor.recipe:
        yield "features", result._features
    tables = {"samples": result.samples, cases.table_name: cases.table, "details": result._details}
    tables |= {"decisions": result.decisions, "taken_out": result.removed.decisions}
    tables["cases"] = pd.DataFrame({"id": cases.ids, "label": cases.labels, "check": cases.checks})
    for name, table in tables.items():
        yield from table_arrays(name, table)


def read_run(folder: Path) -> Analysis:
    """Open a whole run, with the decisions that have been logged since it was saved."""
    log = read_log(folder)
    with read_archive(folder) as (arrays, version):
        model, summary = read_model(arrays, version)
        kind = kind_of(summary["kind"])
        names = {"samples", kind.table_name, "details", "decisions", "taken_out", "cases"}
        tables = {name: read_table(arrays, name) for name in names if name in arrays}
        upgrade_run(arrays, tables, summary["labelled"], version)

        samples = tables["samples"]
        if samples.best.dtype.kind != "i":  # numbers are kept as text, if "drop" is among them
            samples["best"] = class_column(samples.best.fillna("").to_numpy(str), model.classes)
        ids, labels, checks = (c.fillna("").to_numpy(str) for _, c in tables["cases"].items())
        stored = dated(as_decisions(tables["decisions"]))
        codes = dict(zip(ids.tolist(), checks.tolist(), strict=True))
        codes |= dict(zip(stored["id"], stored.check, strict=True))  # also of those outside a pair
        removed = _read_pictures(arrays, "removed") if "removed.places" in arrays else None
        run = Run(
            samples,
            summary,
            standing(stored, about(log, codes)),
            tables["details"],
            model,
            _read_pictures(arrays, "album"),
            arrays.get("features"),
            None,
            Removed(as_decisions(tables["taken_out"]), removed),
        )
        common = {"ids": ids, "labels": labels, "checks": checks, "table": tables[kind.table_name]}
        return Analysis.of(run, kind.restore(arrays, run, **common))


def _read_pictures(arrays: Arrays, prefix: str) -> Pictures:
    return Pictures(**{name: _with_zeros(arrays, f"{prefix}.{name}") for name in _PICTURES})


def _without_zeros(name: str, array: np.ndarray) -> Iterator[tuple[str, Any]]:
    """Keep only the ink of mostly empty pictures: as small as deflating, in a fifth of the time."""
    if array.dtype != np.uint8 or 2 * np.count_nonzero(array) >= array.size:
        yield name, array
        return
    yield f"{name}.shape", array.shape
    for k, part in enumerate(_parts(array)):
        yield from ((f"{name}.where.{k}", np.packbits(part)), (f"{name}.ink.{k}", part[part != 0]))


def _with_zeros(arrays: Arrays, name: str) -> np.ndarray:
    if name in arrays:
        return arrays[name]
    array = np.zeros(arrays[f"{name}.shape"], np.uint8)
    for k, part in enumerate(_parts(array)):
        where = np.unpackbits(arrays[f"{name}.where.{k}"], count=len(part))
        part[where.view(bool)] = arrays[f"{name}.ink.{k}"]
    return array


def _parts(array: np.ndarray) -> list[np.ndarray]:
    return np.split(array.ravel(), range(_PART, array.size, _PART))
