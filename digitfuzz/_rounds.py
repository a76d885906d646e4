"""From one round of review to the next: what a run records of its inputs, and `export`.

``summary["origin"]`` holds the arguments of `load` for the data and the test data, and the
options of `analyze`. With it, the next round and the export need only the run and the corrections.
"""

import ast
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import datasets
from ._checks import InputError
from ._predict import predict
from ._runs import load_run
from .analysis import Analysis, as_digits
from .datasets import (
    Digits,
    Exported,
    fingerprint,
    given_labels,
    load,
    load_sample,
    read_corrections,
    with_test,
)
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
    origin = run.summary.get("origin")
    return ast.literal_eval(origin["options"]) if origin else {}


def load_again(run: Analysis, part: str, changes: Mapping[str, Any]) -> Digits | None:
    """Load a run's "data" or "test" data as it was loaded, but for `changes` to the arguments."""
    origin = (run.summary.get("origin") or {}).get(part)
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


def joined(digits: Any, test: Digits | None) -> Digits:
    """Return all that is to be exported. Without test data, the digits stay as they are."""
    return digits if test is None else with_test(digits, test)


def export(
    digits: Any,
    out: str | os.PathLike,
    corrections: Any = None,
    *,
    run: Analysis | str | os.PathLike | None = None,
    fields: bool = False,
) -> Exported:
    """Write a corrected copy of a collection, with its ids, splits, writers and a log of changes.

    The source is never written to, nothing is overwritten, and a failure leaves nothing behind.
    Digits without labels get the class that a person gave them, or else the reading of the `run`.
    Without a run, the ready reader reads the rest once a person has labelled any.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, or an Analysis
        An analysis of files stands for its data, and is the `run`.
    out : path
        A new folder, or a new file whose name ends in ``.npz``. `load` reads either.
    corrections : path, mapping, DataFrame or a list of these, optional
        A class, "drop" or "keep" for some ids. Of several rounds, later ones win.
    run : Analysis or its folder, optional
        The run that was reviewed. Its decisions come before the `corrections`.
    fields : bool, default=False
        The labels are values of fields, as they are anyway if the source calls them "value".

    Returns
    -------
    Exported
        Its `path` and `log`, and the counts `digits`, `relabelled`, `dropped`, `unreadable`,
        `labelled` and `read`. It prints as a sentence.

    Examples
    --------
    >>> import tempfile
    >>> from digitfuzz import load_sample
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export(load_sample().subset(slice(9)), f"{folder}/clean", {"train-2": "drop"}).digits
    8
    """
    if isinstance(digits, Analysis):
        run, digits = digits, joined(load_again(digits, "data", {}), load_again(digits, "test", {}))
    digits, readings = as_digits(digits), None
    rounds = list(corrections) if isinstance(corrections, list | tuple) else [corrections]
    rounds = [one for one in rounds if one is not None]
    if run is not None:
        run = run if isinstance(run, Analysis) else load_run(run)
        rounds, fields = [run.decisions, *rounds], fields or run.fields is not None
        readings = _readings(run, digits) if digits.labels is None else None
    elif digits.labels is None and not fields and given_labels(read_corrections(rounds, digits)):
        readings = predict(digits).set_index("id").predicted
    return datasets.export(digits, out, rounds, readings=readings, fields=fields)


def _readings(run: Analysis, digits: Digits) -> pd.Series:
    """Return the readings that the review showed, and the run's model's for any other digits."""
    shown = run.samples.set_index("id").predicted
    rest = digits.subset(~pd.Index(digits.ids).isin(shown.index))
    return pd.concat([shown, run.predict(rest).set_index("id").predicted]) if len(rest) else shown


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
