"""`predict`, which reads digits without any run."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ._storage import read_reference
from .analysis import Reference, as_digits, kind_of


def predict(digits: Any, *, fields: bool = False) -> pd.DataFrame:
    """Read Western digits with the ready reader. Any labels that they have are ignored.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
    fields : bool, default=False
        Each picture shows a number of several digits.

    Returns
    -------
    DataFrame
        A row for each digit, with the columns of `Analysis.predict`.

    Examples
    --------
    >>> from digitfuzz import load_sample
    >>> predict(load_sample().subset(slice(5))).predicted.tolist()
    [5, 0, 4, 1, 9]
    """
    return ready_reader(fields).predict(as_digits(digits, fields)).table


def ready_reader(fields: bool) -> Reference:
    """Return what reads digits, or fields, without any run."""
    reader = read_reference("auto")
    assert reader is not None
    return replace(reader, model=kind_of("field").ready_model(reader.model)) if fields else reader
