"""Opening the model that `reference=` names, and storing the ready reader."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

from .._checks import InputError
from ..analysis import Analysis, Model, Reference
from . import _format4
from ._archive import Arrays, read_archive, write_archive
from ._upgrade import upgraded

READY_READER = Path(__file__).parents[1] / "_reader"


def read_reference(source: Any) -> Reference | None:
    """Open "auto", which is the ready reader; or a run, or its folder. None stays None."""
    if source is None:
        return None
    if isinstance(source, Analysis):
        return Reference.of(source._model, source.summary, "the reference run")
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f'reference must be "auto", None, a run or its folder; got {type(source).__name__}'
        )
    folder = READY_READER if source == "auto" else Path(source)
    name = "the ready reader" if source == "auto" else f"the run in {folder.resolve().name}"
    versions = range(1, _format4.VERSION + 1)
    return read_archive(folder, {version: partial(_read, version, name) for version in versions})


def _read(version: int, name: str, arrays: Arrays) -> Reference:
    arrays = upgraded(arrays, version)
    return Reference.of(_format4.read_model(arrays), _format4.read_summary(arrays), name)


def write_model(model: Model, summary: dict[str, Any], folder: Path) -> None:
    """Store a model without any run around it, as the ready reader is."""
    folder.mkdir(parents=True, exist_ok=True)
    summary = {"kind": "digit", "reference": None} | summary
    arrays = _format4.model_arrays(model) | {"summary": json.dumps(summary)}
    write_archive(folder, _format4.VERSION, arrays)
