"""What a run records of its inputs, so that the next round and the export need only the run.

``summary["origin"]`` holds the arguments of `load` for the data and the test data, and the
options of `analyze`, with a digest of each file that those name.
"""

import ast
import os
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._checks import InputError
from ._storage import ARCHIVE, digest
from .datasets import Digits, IdIndex, fingerprint, load, load_sample, renamed
from .preprocessing import RECIPES

if TYPE_CHECKING:  # `predict` must not wait for it
    from .analysis import Analysis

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
    digests = {name: _digest(options[name]) for name in _FILES if _is_file(options.get(name))}
    return {**origins, "options": literal} | ({"digests": digests} if digests else {})


def recorded_options(run: "Analysis") -> dict[str, Any]:
    """Return the options that `analyze` was given, if the run knows them."""
    origin = run.summary["origin"]
    return ast.literal_eval(origin["options"]) if origin else {}


def load_again(run: "Analysis", part: str, changes: Mapping[str, Any]) -> Digits | None:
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
    if recorded not in (None, fingerprint(digits), fingerprint(named_as_in(run, digits))):
        warnings.warn(
            f"{digits.source}: its ids or labels are not as the run read them", stacklevel=2
        )
    return digits


def named_as_in(run: "Analysis", digits: Digits) -> Digits:
    """Give digits the ids that a run has for them: before format 4, absolute paths were ids."""
    index, ids = IdIndex.of(digits), run.cases.ids.tolist()[::-1]  # of two, the first wins
    old = {index.find(id): id for id in ids if re.match(r"(\w:)?/", id)}
    return renamed(digits, [old.get(id, id) for id in digits.ids.tolist()]) if old else digits


def _is_file(option: Any) -> bool:
    return isinstance(option, str | os.PathLike) and option not in ("auto", *RECIPES)


def _digest(file: str) -> str:
    """Return a code for a file's contents, or for a run's model; "" if it is missing."""
    with suppress(OSError):
        return digest(Path(file, ARCHIVE) if Path(file).is_dir() else Path(file))
    return ""


def _as_recorded(name: str, value: Any) -> Any:
    """Return an option with its files' full paths, and NumPy's numbers as Python's."""
    if isinstance(value, Mapping) and name == "params":
        return {key: _as_recorded(key, one) for key, one in value.items()}
    if name == "pair" and value is not None:
        return list(map(str, value))
    if name in _FILES and _is_file(value):
        return str(Path(value).expanduser().absolute())
    if name in _FILES and not isinstance(value, str | None):
        return object()  # a table or a model in memory, which has no literal
    return value.item() if isinstance(value, np.generic) else value
