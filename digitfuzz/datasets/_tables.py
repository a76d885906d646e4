"""Tables with a row of pixels for each digit."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ._cells import read_cells
from ._digits import Digits, numbered
from ._files import LABEL_NAMES, Options, split_named
from ._labels import is_one_hot

_FEWEST = 16  # pixels in a picture


@dataclass
class _Table:
    """All cells as numbers (NaN for text), and as text in the columns that may be labels."""

    header: list[str]
    lines: list[int]
    values: np.ndarray
    texts: dict[int, list[str]]


def read_table(lines: Sequence[str], options: Options, split: str, name: str) -> Digits:
    """Read a pixel table, working out where its labels are."""
    table = _parse(lines, options)
    columns = list(range(table.values.shape[1]))
    if _is_index(table, options):
        del columns[0]
    label_columns, where = _find_labels(table, columns, options)
    columns = _in_order([i for i in columns if i not in label_columns], table.header)
    for column in np.compress(np.isnan(table.values[:, columns]).all(axis=0), columns)[:1]:
        raise ValueError(f"column {column + 1} holds neither pixels nor the labels; remove it")
    shape = picture_shape(len(columns), options)
    pixels = table.values[:, columns]
    for row, column in np.argwhere(~np.isfinite(pixels))[:1]:
        raise ValueError(f"line {table.lines[row]}, column {columns[column] + 1} is not a number")

    labels: Sequence[str] | np.ndarray | None = None
    if len(label_columns) > 1:
        if not is_one_hot(table.values[:, label_columns]):
            raise ValueError("the label columns are not one-hot: each row needs one 1 among 0s")
        labels = table.values[:, label_columns].argmax(axis=1)
        if names := _class_names([table.header[i] for i in label_columns if table.header]):
            labels = [names[k] for k in labels]
    elif label_columns:
        labels = table.texts[label_columns[0]]
        if "" in labels:
            raise ValueError(f"line {table.lines[labels.index('')]} has no label")
        if all(map(split_named, labels)):
            raise ValueError(f"column {label_columns[0] + 1} holds splits, not labels; remove it")
    note = (
        f"{name}: a pixel table {'with' if table.header else 'without'} a header, {where}, "
        f"{shape[0]}×{shape[1]}, values {pixels.min():g} to {pixels.max():g}"
    )
    return numbered(pixels.reshape(-1, *shape), labels, split, note)


def picture_shape(n_pixels: int, options: Options) -> tuple[int, int]:
    """Return the shape of pictures that are given as flat rows."""
    height, width = options.shape or (math.isqrt(n_pixels),) * 2
    if height * width == n_pixels:
        return height, width
    if options.shape:
        raise ValueError(f"a row has {n_pixels} pixels, which is not {height}×{width}")
    raise ValueError(
        f"rows of {n_pixels} values are not square pictures; give --shape HEIGHTxWIDTH"
    )


def _in_order(columns: list[int], header: list[str]) -> list[int]:
    """Put numbered pixels in order: sorting columns by name puts pixel10 before pixel2."""
    if not header or not (named := _numbering([header[i] for i in columns])):
        return columns
    return [column for _, column in sorted(zip(map(int, named), columns, strict=True))]


def _numbering(names: list[str]) -> list[str]:
    """Return the numbers that end the names, if the names differ in nothing else."""
    parts = [part for name in names if (part := re.fullmatch(r"(\D*)(\d+)", name))]
    alike = len(parts) == len(names) and len({part[1] for part in parts}) == 1
    return [part[2] for part in parts] if alike else []


def _parse(lines: Sequence[str], options: Options) -> _Table:
    rows = read_cells(lines)
    # A title or a comment may stand above the table.
    first = next((row for row in rows if len(row[1]) >= _FEWEST or _numeric(row[1])), None)
    if first is None or len(first[1]) < _FEWEST:
        where = f"line {first[0]} has too few values" if first else "no line holds a row of pixels"
        raise ValueError(f"not a table of digits: {where}")
    inner = _numbers(first[1][2:-1])
    has_header = np.isnan(inner).mean() > 0.5 or _counts_up(inner) or _is_shuffled(first[1])
    header = [cell.removeprefix("# ") for cell in first[1]] if has_header else []
    width, wanted = len(first[1]), _label_names(options)
    texts: dict[int, list[str]] = {i: [] for i in (0, 1, width - 1)}
    texts |= {i: [] for i, cell in enumerate(header) if cell.lower() in wanted}
    numbers, values, decimal_commas = [], [], False
    for number, cells in rows if has_header else chain([first], rows):
        if len(cells) != width:
            raise ValueError(
                f"the table is ragged: line {number} has {len(cells)} values, and line {first[0]} "
                f"has {width}"
            )
        for i, column in texts.items():
            column.append(cells[i])
        decimal_commas = decimal_commas or "," in "".join(cells[2:-1])
        values.append(
            np.concatenate([_numbers(part) for part in (cells[:2], cells[2:-1], cells[-1:])])
        )
        numbers.append(number)
    if not values:
        raise ValueError("the table has a header and no rows")
    table = _Table(header, numbers, np.array(values), texts)
    if decimal_commas and np.nanmax(table.values[:, 2:-1]) > 255:
        raise ValueError(
            "its commas could mark decimals or thousands; save it without digit grouping"
        )
    return table


def _numbers(cells: Sequence[str]) -> np.ndarray:
    try:
        return np.array(cells, dtype=np.float32)
    except ValueError:
        return np.array([_number(cell) for cell in cells], dtype=np.float32)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _numeric(cells: Sequence[str]) -> bool:
    return bool(np.isfinite(_numbers(cells)).mean() > 0.5)


def _counts_up(values: np.ndarray) -> bool:
    return bool((np.diff(values) == 1).all())


def _is_shuffled(cells: Sequence[str]) -> bool:
    """Whether the cells are column numbers in some other order."""
    values = _numbers(cells)
    return _counts_up(np.sort(values[~np.isnan(values)]))


def _class_names(header: list[str]) -> list[str]:
    """Return the classes that one-hot columns are named for; none if they are only counted."""
    if not (numbers := _numbering(header)):
        return header
    return [] if _counts_up(_numbers(numbers)) and int(numbers[0]) >= _FEWEST else numbers


def _label_names(options: Options) -> set[str]:
    return {options.label_column.lower()} if options.label_column else LABEL_NAMES


def _is_index(table: _Table, options: Options) -> bool:
    """Whether the first column only numbers the rows."""
    name = table.header[0].lower() if table.header else None
    if name in _label_names(options):
        return False
    if name in ("", "id", "index", "unnamed: 0"):
        return True
    return (
        len(table.lines) > 10 and options.label_column != "first" and _counts_up(table.values[:, 0])
    )


def _find_labels(table: _Table, columns: list[int], options: Options) -> tuple[list[int], str]:
    """Return the columns that hold the labels, and how to say so."""
    choice = options.label_column
    named = [
        i for i in columns if table.header and table.header[i].lower() in _label_names(options)
    ]
    if len(named) == 1:
        return named, f"labels in the column '{table.header[named[0]]}'"
    if choice not in (None, "first", "last", "one-hot", "none"):
        raise ValueError(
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
    raise ValueError(
        f"{n} columns are not {fit} with no label, one label or one-hot labels; "
        "give --shape HEIGHTxWIDTH and --label-column"
    )


def _first_or_last(values: np.ndarray, columns: list[int]) -> str:
    """Tell a label from a corner pixel, which takes much the same values as its neighbour."""
    inner = values[:, columns[1:-1]]
    low, high = np.nanmin(inner), np.nanmax(inner)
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
        raise ValueError(
            "the label could be the first or the last column; give --label-column first or last"
        )
    return best
