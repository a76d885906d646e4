"""The arrays of a whole run. Each is named here, with the model, or by a kind of case."""

import json
from typing import Any

import pandas as pd

from ..analysis import Analysis, Removed, Run, class_column, kind_of
from ..datasets import as_decisions
from ..preprocessing import Pictures
from ._archive import Arrays, read_table, table_arrays
from ._model_arrays import model_arrays, read_model, read_summary

_PICTURES = ("frames", "pixels", "places", "causes", "portraits")


def arrays_of(result: Analysis) -> dict[str, Any]:
    """Return all that is stored, by name."""
    model, cases = result._model, result.cases
    tables = {"samples": result.samples, cases.table_name: cases.table}
    tables |= {"details": result._details, "decisions": result.decisions}
    tables["taken_out"] = result.removed.decisions
    tables["cases"] = pd.DataFrame({"id": cases.ids, "label": cases.labels, "check": cases.checks})
    arrays = {
        **model_arrays(model),
        "summary": json.dumps(result.summary),
        **{
            key: a for name, table in tables.items() for key, a in table_arrays(name, table).items()
        },
        **_picture_arrays("album", result._pictures),
        **_picture_arrays("removed", result.removed.pictures),
        **cases.arrays(),
        "features": None if model.extractor.recipe else result._features,
    }
    return {name: array for name, array in arrays.items() if array is not None}


def read_result(arrays: Arrays) -> Analysis:
    """Return the whole run."""
    model, samples = read_model(arrays), read_table(arrays, "samples")
    if samples.best.dtype.kind != "i":  # a column of numbers that also holds "drop" is kept as text
        samples["best"] = class_column(samples.best.fillna("").to_numpy(str), model.classes)
    removed = _read_pictures(arrays, "removed") if "removed.frames" in arrays else None
    run = Run(
        samples,
        read_summary(arrays),
        as_decisions(read_table(arrays, "decisions")),
        read_table(arrays, "details"),
        model,
        _read_pictures(arrays, "album"),
        arrays.get("features"),
        None,
        Removed(as_decisions(read_table(arrays, "taken_out")), removed),
    )
    kind = kind_of(run.summary["kind"])
    ids, labels, checks = (
        c.fillna("").to_numpy(str) for _, c in read_table(arrays, "cases").items()
    )
    table = samples if kind.table_name == "samples" else read_table(arrays, kind.table_name)
    cases = kind.restore(arrays, run, ids=ids, labels=labels, checks=checks, table=table)
    return Analysis.of(run, cases)


def _picture_arrays(prefix: str, pictures: Pictures | None) -> dict[str, Any]:
    if pictures is None:
        return {}
    return {f"{prefix}.{name}": getattr(pictures, name) for name in _PICTURES}


def _read_pictures(arrays: Arrays, prefix: str) -> Pictures:
    return Pictures(**{name: arrays[f"{prefix}.{name}"] for name in _PICTURES})
