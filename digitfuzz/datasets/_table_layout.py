"""Which columns of a pixel table are its labels, its index and its pixels."""

import math
import re
from dataclasses import dataclass

import numpy as np

from .._checks import InputError
from ._files import Options
from ._labels import is_one_hot
from ._names import LABEL_NAMES, WRITER_NAMES, heading
from ._numbers import counts_up


@dataclass
class PixelTable:
    """All cells as numbers (NaN for text), and as text where they may be labels or writers."""

    header: list[str]
    places: list[str]
    values: np.ndarray
    texts: dict[int, list[str]]


def in_order(columns: list[int], header: list[str]) -> list[int]:
    """Put numbered pixels in order: sorting columns by name puts pixel10 before pixel2."""
    names = [header[i] for i in columns if header]
    if len({re.sub(r"\d+", "0", name) for name in names}) != 1:
        return columns
    keys = [[int(number) for number in re.findall(r"\d+", name)] for name in names]
    # Of two numbers, as in 3x12, either may be the row's: undo only a sorting by name.
    if len(keys[0]) > 1 and names != sorted(names):
        return columns
    return [column for _, column in sorted(zip(keys, columns, strict=True))]


def label_names(options: Options) -> set[str]:
    """Return the headings that the column of labels may have."""
    return {options.label_column.lower()} if options.label_column else LABEL_NAMES


def is_index(table: PixelTable, options: Options) -> bool:
    """Whether the first column only numbers the rows."""
    name = table.header[0].lower() if table.header else None
    if name in label_names(options):
        return False
    if name in ("", "id", "index", "unnamed: 0"):
        return True
    return (
        len(table.places) > 10 and options.label_column != "first" and counts_up(table.values[:, 0])
    )


def remark_columns(table: PixelTable, options: Options) -> list[int]:
    """Return the columns of other text, which can be told only where the labels are named."""
    names = [cell.lower() for cell in table.header]
    if label_names(options).isdisjoint(names):
        return []
    meaningful = label_names(options) | WRITER_NAMES | {"split", "set"}
    texts = np.flatnonzero(np.isnan(np.fmax.reduce(table.values))).tolist()
    texts = [i for i in texts if i or not is_index(table, options)]
    return [i for i in texts if meaningful.isdisjoint((names[i], heading(names[i])))]


def find_labels(table: PixelTable, columns: list[int], options: Options) -> tuple[list[int], str]:
    """Return the columns that hold the labels, and how to say so."""
    choice = options.label_column
    named = [i for i in columns if table.header and table.header[i].lower() in label_names(options)]
    if len(named) == 1:
        return named, f"labels in the column '{table.header[named[0]]}'"
    if choice not in (None, "first", "last", "one-hot", "none"):
        raise InputError(
            f"no column is named '{choice}'; --label-column takes a name, first, last, one-hot or "
            "none"
        )

    n = len(columns)
    sizes = (
        [math.prod(options.shape)]
        if options.shape
        else [k * k for k in range(math.isqrt(n), 3, -1)][:3]
    )
    extras = [n - size for size in sizes if size <= n]
    if choice is None and 1 in extras:
        choice = _first_or_last(table.values, columns)
    if choice in ("first", "last"):
        return [columns[0 if choice == "first" else -1]], f"label {choice}"
    if choice == "none" or (choice is None and 0 in extras):
        return [], "no labels"
    for extra in extras:
        for side, some in (("last", columns[n - extra :]), ("first", columns[:extra])):
            if is_one_hot(table.values[:, some]):
                return some, f"{extra} one-hot label columns {side}"
    fit = "×".join(map(str, options.shape)) + " pictures" if options.shape else "square pictures"
    raise InputError(
        f"{n} columns are not {fit} with no label, one label or one-hot labels; "
        "give --shape HEIGHTxWIDTH and --label-column"
    )


def _first_or_last(values: np.ndarray, columns: list[int]) -> str:
    """Tell a label from a corner pixel, which takes much the same values as its neighbour."""
    inner = columns[1:-1]
    low, high = np.nanmin(np.fmin.reduce(values)[inner]), np.nanmax(np.fmax.reduce(values)[inner])
    strangeness = {}
    for end, own, beside in (("first", columns[0], columns[1]), ("last", columns[-1], columns[-2])):
        column = values[:, own]
        if np.isnan(column).mean() > 0.5:
            strangeness[end] = 9.0  # text
        elif (np.nan_to_num(column) % 1).any():
            strangeness[end] = 0.0
        elif column.min() < low or column.max() > high:
            strangeness[end] = 3.0
        else:  # the share of the two columns' histograms that does not overlap
            levels = np.unique(np.r_[column, values[:, beside]], return_inverse=True)[1]
            strangeness[end] = abs(
                np.bincount(levels, np.repeat([1, -1], len(column)))
            ).sum() / len(levels)
    other, best = sorted(strangeness, key=strangeness.__getitem__)
    if strangeness[best] < max(0.4, 2 * strangeness[other]):
        raise InputError(
            "the label could be the first or the last column; give --label-column first or last"
        )
    return best
