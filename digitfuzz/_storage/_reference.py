"""Opening the model that `reference=` names, and storing the ready reader."""

import json
import os
from functools import partial
from pathlib import Path
from typing import Any

from .._checks import InputError
from ..analysis import Analysis, Model, Reference
from . import _folder, _format3
from ._archive import Arrays, read_archive, write_archive
from ._runs import FORMATS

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
    readers = {n: partial(_read, module, name) for n, module in FORMATS.items()}
    return _folder.reading(folder, partial(read_archive, readers=readers))


def _read(module: Any, name: str, arrays: Arrays) -> Reference:
    return Reference.of(module.read_model(arrays), json.loads(arrays["summary"].item()), name)


def write_model(model: Model, summary: dict[str, Any], folder: Path) -> None:
    """Store a model without any run around it, as the ready reader is."""
    folder.mkdir(parents=True, exist_ok=True)
    arrays = _format3.model_arrays(model) | {"summary": json.dumps(summary)}
    write_archive(folder, _format3.VERSION, arrays)
