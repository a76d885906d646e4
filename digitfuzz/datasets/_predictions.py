"""What somebody else's model says of the digits."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits, labels_of
from ._join import Joined, at, joining
from ._labels import Classes
from ._names import PREDICTED_NAMES
from ._tables import Row, unescape


def read_predictions(source: Any, digits: Digits) -> pd.Series:
    """Return a model's class by id, from a table of classes or probabilities, or a mapping."""
    labels = labels_of(digits)
    classes = Classes(labels.tolist())
    found: dict[str, Any] = {}
    with joining(source, digits, "predictions", "predicted", exact=True) as table:
        columns = _columns(table, classes)
        for row in table.rows:
            with at(row, table.width):
                id = table.require(row)
                if name := _class_in(row, columns):
                    label = classes.require(name)
                    if found.setdefault(id, label) != label:
                        raise InputError(f"{id!r} was already predicted as {found[id]}")
        if not found:
            raise InputError("it holds no predictions")
        _warn_if_for_test_digits(table, digits)
    ids = pd.Index(list(found), name="id")
    return pd.Series(np.array(list(found.values()), labels.dtype), ids, name="predicted")


def _warn_if_for_test_digits(table: Joined, digits: Digits) -> None:
    """Names of only some digits cannot show which split they are of, if both have them."""
    is_test = digits.splits == "test"
    own = set() if digits.aliases is None else set(digits.aliases[is_test].tolist())
    trained = set(digits.ids[~is_test].tolist()).intersection(table.found.values())
    if own >= set(table.found) and 0 < len(trained) < np.count_nonzero(~is_test):
        warnings.warn(
            f"predictions: ids such as {min(trained)!r} are taken as the training digits', though "
            "test digits have those names too; begin each with train/ or test/ to say which",
            UserWarning,
            stacklevel=2,
        )


def _columns(table: Joined, classes: Classes) -> int | dict[int, str]:
    """Return the column of classes, or else the class of each column of probabilities."""
    others = table.others()
    if len(named := table.columns(PREDICTED_NAMES)) == 1:
        return named[0]
    if chances := _probability_columns(table, classes):
        return chances
    if len(others) == 1 or not table.rows:
        return others[0] if others else 1
    if not table.names and len(others) == len(classes.labels):
        return dict(zip(others, map(str, classes.labels), strict=True))
    raise InputError(
        "it needs a column 'id', and a column 'predicted' or one of probabilities named for each "
        f"class: {classes}"
    )


def _probability_columns(table: Joined, classes: Classes) -> dict[int, str]:
    """Find columns such as 2 and 7, or p_2 and p_7, that cover every class."""
    names = {i: unescape(table.names[i]) for i in table.others() if table.names}
    first = str(classes.labels[0])
    for prefix in ("", *(name.removesuffix(first) for name in names.values())):
        ends = {
            i: name.removeprefix(prefix) for i, name in names.items() if name.startswith(prefix)
        }
        # A model may know digits that this collection lacks.
        ends = {i: end for i, end in ends.items() if end.isdigit() or classes.find(end) is not None}
        if set(map(classes.find, ends.values())) >= set(classes.labels):
            return ends
    return {}


def _class_in(row: Row, columns: int | dict[int, str]) -> str:
    """Return the class that a row gives, or nothing if its cells are empty."""
    if isinstance(columns, int):
        return unescape(row.cell(columns))
    if not any(cells := [row.cell(column) for column in columns]):
        return ""
    chances = [_probability(cell) for cell in cells]
    return list(columns.values())[int(np.argmax(chances))]


def _probability(cell: str) -> float:
    try:
        value = float(cell.replace(",", ".").replace("%", "e-2"))
    except ValueError:
        value = np.nan
    if np.isnan(value):
        raise InputError(f"{cell!r} is not a probability")
    return value
