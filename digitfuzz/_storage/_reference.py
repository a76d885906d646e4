"""Opening the model that `reference=` names, and storing the ready reader."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

from .. import analysis
from .._checks import InputError
from ..analysis import Model, Reference
from ._archive import Arrays, read_archive, write_archive
from ._model_arrays import VERSION, model_arrays, read_model, read_summary
from ._upgrade import upgraded

READY_READER = Path(__file__).parents[1] / "_reader"


def read_reference(source: Any) -> Reference | None:
    """Open "auto", which is the ready reader; or a run, or its folder. None stays None."""
    if source is None:
        return None
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, analysis.Analysis):  # which a folder need not wait for
            return Reference.of(source._model, source.summary, "the reference run")
        raise InputError(
            f'reference must be "auto", None, a run or its folder; got {type(source).__name__}'
        )
    folder = READY_READER if source == "auto" else Path(source)
    name = "the ready reader" if source == "auto" else f"the run in {folder.resolve().name}"
    versions = range(1, VERSION + 1)
    return read_archive(folder, {version: partial(_read, version, name) for version in versions})


def _read(version: int, name: str, arrays: Arrays) -> Reference:
    arrays = upgraded(arrays, version)
    return Reference.of(read_model(arrays), read_summary(arrays), name)


def write_model(model: Model, summary: dict[str, Any], folder: Path) -> None:
    """Store a model without any run around it, as the ready reader is."""
    folder.mkdir(parents=True, exist_ok=True)
    summary = {"kind": "digit", "reference": None} | summary
    arrays = model_arrays(model) | {"summary": json.dumps(summary)}
    write_archive(folder, VERSION, arrays)
