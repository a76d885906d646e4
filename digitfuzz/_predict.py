"""`predict`, which reads digits without any run."""

from typing import Any

import pandas as pd

from ._storage import READY_READER, read_model
from .analysis import as_digits


def predict(digits: Any) -> pd.DataFrame:
    """Read Western digits with the ready reader. Any labels that they have are ignored.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes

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
    return read_model(READY_READER).predict(as_digits(digits))
