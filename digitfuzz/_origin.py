"""What a run records of its inputs, so that the next round and the export need only the run.

``summary["origin"]`` holds the arguments of `load` for the data and the test data, and the
options of `analyze`.
"""

import ast
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._checks import InputError
from .analysis import Analysis
from .datasets import Digits, fingerprint, load, load_sample
from .preprocessing import RECIPES

_FLAGS = {  # for the arguments of `load` that name files
    "data": {"source": "DATA", "labels": "--labels", "writers": "--writers"},
    "test": {"source": "--test", "labels": "--test-labels", "writers": "--test-writers"},
}
_FILES = ("features", "predictions", "reference")  # the options that may name one


def origin_of(digits: Digits, test: Digits | None, options: Mapping[str, Any]) -> dict | None:
    """Return what a run records; None if its data or an option exists only in memory."""
    parts = {"data": digits} if test is None else {"data": digits, "test": test}
    origins = {name: part.origin for name, part in parts.items()}
    if any(not p.origin or p.origin["fingerprint"] != fingerprint(p) for p in parts.values()):
        return None
    options = {name: _as_recorded(name, value) for name, value in options.items()}
    try:  # as a literal, since JSON has no tuples and only text for keys
        ast.literal_eval(literal := repr(options))
    except (ValueError, SyntaxError):
        return None
    return {**origins, "options": literal}


def recorded_options(run: Analysis) -> dict[str, Any]:
    """Return the options that `analyze` was given, if the run knows them."""
    origin = run.summary["origin"]
    return ast.literal_eval(origin["options"]) if origin else {}


def load_again(run: Analysis, part: str, changes: Mapping[str, Any]) -> Digits | None:
    """Load a run's "data" or "test" data as it was loaded, but for `changes` to the arguments."""
    origin = (run.summary["origin"] or {}).get(part)
    if origin is None and "source" not in changes:
        if part == "test":
            return None
        raise InputError(
            "the run does not know where its data is, since that came from memory or the run from "
            "an earlier version; give the data too"
        )
    arguments = {**(origin or {}), **changes}
    recorded = arguments.pop("fingerprint", None)
    for name, flag in _FLAGS[part].items():
        if name in arguments and name not in changes and not Path(arguments[name]).exists():
            raise InputError(
                f"{arguments[name]}: the run read this, and it is no longer there; give its new "
                f"place as {flag}"
            )
    digits = load(**arguments) if "source" in arguments else load_sample()
    if recorded not in (None, fingerprint(digits)):
        warnings.warn(
            f"{digits.source}: its ids or labels are not as the run read them", stacklevel=2
        )
    return digits


def _as_recorded(name: str, value: Any) -> Any:
    """Return an option with its files' full paths, and NumPy's numbers as Python's."""
    if isinstance(value, Mapping) and name == "params":
        return {key: _as_recorded(key, one) for key, one in value.items()}
    if name == "pair" and value is not None:
        return list(map(str, value))
    if name in _FILES and isinstance(value, str | os.PathLike):
        is_word = value in ("auto", *RECIPES)
        return value if is_word else str(Path(value).expanduser().absolute())
    if name in _FILES and value is not None:
        return object()  # a table or a model in memory, which has no literal
    return value.item() if isinstance(value, np.generic) else value
