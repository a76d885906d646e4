"""Tables with a row of pixels for each digit, and which of their columns are what."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import InputError
from .._digits import Digits, numbered, with_aliases
from .._files import Options
from .._labels import as_texts, is_one_hot
from .._names import LABEL_NAMES, WRITER_NAMES, heading, split_named
from .._tables import FEWEST_PIXELS, Row, counts_up, numbering, numbers, unescape

_SMALLEST_SIDE = 6  # ten digits cannot be told apart on a coarser grid
_BLOCK = 1000  # rows that are copied at a time
# Neighbouring pixels of digits differ at most half as much as distant ones; features, as much.
_ROUGH = 0.9
_ELSE_FEATURES = "if they are measurements, give pictures as the data and these as --features"


@dataclass
class _PixelTable:
    """All cells as numbers (NaN for text), and as text where they may be labels or writers."""

    header: list[str]
    places: list[str]
    values: np.ndarray
    texts: dict[int, list[str]]
    index: Sequence[Any] = ()


def read_table(rows: Iterator[Row], options: Options, split: str, name: str) -> Digits:
    """Read a pixel table, working out where its labels are."""
    return _digits(_parse(rows, options), options, split, name)


def read_frame(frame: pd.DataFrame, options: Options, split: str, name: str) -> Digits:
    """Read a DataFrame as `read_table` would read it from a file."""
    if frame.shape[1] < FEWEST_PIXELS or frame.empty:
        raise InputError(
            f"a table of shape {frame.shape} holds neither pictures nor rows of pixels"
        )
    header = list(map(str, frame.columns))
    values = np.empty(frame.shape, np.float32)
    for i, (_, column) in enumerate(frame.items()):
        values[:, i] = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    texts = {
        i: ["" if pd.isna(cell) else str(cell) for cell in frame.iloc[:, i]]
        for i in _text_columns(header, len(header), options)
    }
    places = [f"row {row}" for row in range(len(frame))]
    table = _PixelTable(header, places, values, texts, list(frame.index))
    return _digits(table, options, split, name)


def _in_order(columns: list[int], header: list[str]) -> list[int]:
    """Put numbered pixels in order: sorting columns by name puts pixel10 before pixel2."""
    names = [header[i] for i in columns if header]
    if len({re.sub(r"\d+", "0", name) for name in names}) != 1:
        return columns
    keys = [[int(number) for number in re.findall(r"\d+", name)] for name in names]
    # Of two numbers, as in 3x12, either may be the row's: undo only a sorting by name.
    if len(keys[0]) > 1 and names != sorted(names):
        return columns
    return [column for _, column in sorted(zip(keys, columns, strict=True))]


def _label_names(options: Options) -> set[str]:
    """Return the headings that the column of labels may have."""
    return {options.label_column.lower()} if options.label_column else LABEL_NAMES


def _is_index(table: _PixelTable, options: Options) -> bool:
    """Whether the first column only numbers the rows."""
    name = table.header[0].lower() if table.header else None
    if name in _label_names(options):
        return False
    if name in ("", "id", "index", "unnamed: 0"):
        return True
    return (
        len(table.places) > 10 and options.label_column != "first" and counts_up(table.values[:, 0])
    )


def _remark_columns(table: _PixelTable, options: Options) -> list[int]:
    """Return the columns of other text, which can be told only where the labels are named."""
    names = [cell.lower() for cell in table.header]
    if _label_names(options).isdisjoint(names):
        return []
    meaningful = _label_names(options) | WRITER_NAMES | {"split", "set"}
    texts = np.flatnonzero(np.isnan(np.fmax.reduce(table.values))).tolist()
    texts = [i for i in texts if i or not _is_index(table, options)]
    return [i for i in texts if meaningful.isdisjoint((names[i], heading(names[i])))]


def _find_labels(table: _PixelTable, columns: list[int], options: Options) -> tuple[list[int], str]:
    """Return the columns that hold the labels, and how to say so."""
    choice = options.label_column
    named = [
        i for i in columns if table.header and table.header[i].lower() in _label_names(options)
    ]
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
            surplus = np.bincount(levels, np.repeat([1, -1], len(column)))
            strangeness[end] = abs(surplus).sum() / len(levels)
    other, best = sorted(strangeness, key=strangeness.__getitem__)
    if strangeness[best] < max(0.4, 2 * strangeness[other]):
        raise InputError(
            "the label could be the first or the last column; give --label-column first or last"
        )
    return best


def picture_shape(n_pixels: int, options: Options) -> tuple[int, int]:
    """Return the shape of pictures that are given as flat rows."""
    height, width = options.shape or (math.isqrt(n_pixels),) * 2
    if options.shape and height * width != n_pixels:
        raise InputError(f"a row has {n_pixels} pixels, which is not {height}×{width}")
    if height * width != n_pixels:
        raise InputError(
            f"rows of {n_pixels} values are not square pictures; give --shape HEIGHTxWIDTH"
        )
    if not options.shape and height < _SMALLEST_SIDE:
        raise InputError(
            f"{n_pixels} values are too few for a picture: {_ELSE_FEATURES}; if they are pixels, "
            f"give --shape {height}x{width}"
        )
    return height, width


def _digits(table: _PixelTable, options: Options, split: str, name: str) -> Digits:
    writer_at = [i for i, cell in enumerate(table.header) if heading(cell) in WRITER_NAMES][:1]
    remarks = _remark_columns(table, options)
    every = range(_is_index(table, options), table.values.shape[1])
    columns = [i for i in every if i not in writer_at and i not in remarks]
    label_columns, where = _find_labels(table, columns, options)
    columns = _in_order([i for i in columns if i not in label_columns], table.header)
    for column in np.compress(np.isnan(np.fmax.reduce(table.values)[columns]), columns)[:1]:
        raise InputError(f"column {column + 1} holds neither pixels nor the labels; remove it")
    shape = picture_shape(len(columns), options)
    labels = _labels(table, label_columns)
    images = _take_pixels(table, columns).reshape(-1, *shape)
    note = (
        f"{name}: a pixel table {'with' if table.header else 'without'} a header, {where}, "
        f"{shape[0]}×{shape[1]}, values {images.min():g} to {images.max():g}"
    )
    doubt = f"{name}: its rows do not look like pictures; {_ELSE_FEATURES}"
    digits = numbered(images, labels, split, note)
    if every.start or table.index:
        digits = with_aliases(digits, table.texts[0] if every.start else table.index)
    return replace(
        digits,
        writers=as_texts(table.texts[writer_at[0]]) if writer_at else None,
        skipped=tuple(f"{name}: the column {table.header[i]}" for i in remarks),
        notices=(doubt,) if not options.shape and _is_rough(images[:_BLOCK]) else (),
    )


def _labels(table: _PixelTable, columns: list[int]) -> Sequence[str] | np.ndarray | None:
    if len(columns) > 1:
        if not is_one_hot(table.values[:, columns]):
            raise InputError("the label columns are not one-hot: each row needs one 1 among 0s")
        chosen = table.values[:, columns].argmax(axis=1)
        names = _class_names([table.header[i] for i in columns if table.header])
        return [names[k] for k in chosen] if names else chosen
    if not columns:
        return None
    labels = table.texts[columns[0]]
    if all(map(split_named, labels)):
        raise InputError(f"column {columns[0] + 1} holds splits, not labels; remove it")
    return labels


def _class_names(header: list[str]) -> list[str]:
    """Return the classes that one-hot columns are named for; none if they are only counted."""
    if not (ends := numbering(header)):
        return header
    return [] if counts_up(numbers(ends)) and int(ends[0]) >= FEWEST_PIXELS else ends


def _take_pixels(table: _PixelTable, columns: list[int]) -> np.ndarray:
    """Gather the pixels at the start of the table's own memory, so that it is not held twice."""
    n, width = len(table.values), len(columns)
    pixels = table.values.reshape(-1)[: n * width].reshape(n, width)
    for start in range(0, n, _BLOCK):
        block = table.values[start : start + _BLOCK, columns]
        for row, column in np.argwhere(~np.isfinite(block))[:1]:
            place = table.places[start + row]
            raise InputError(f"{place}, column {columns[column] + 1} is not a number")
        pixels[start : start + _BLOCK] = block
    return pixels


def _is_rough(images: np.ndarray) -> bool:
    """Whether grey values are as unlike the one below them as unlike any other."""
    if len(np.unique(images[0])) <= 2:
        return False
    varying = images - images.mean(axis=0)
    return bool(np.diff(varying, axis=1).var() > _ROUGH * 2 * varying.var())


def _parse(rows: Iterator[Row], options: Options) -> _PixelTable:
    first = _first_row(rows)
    header = [cell.removeprefix("# ") for cell in first.cells] if _is_header(first.cells) else []
    width = len(first.cells)
    texts: dict[int, list[str]] = {i: [] for i in _text_columns(header, width, options)}
    least = width - bool(header and not header[-1][-1].isdigit())  # a last remark may be missing
    places, data, decimal_commas = [], bytearray(), False
    for row in rows if header else chain([first], rows):
        if not least <= len(row.cells) <= width:
            raise InputError(
                f"the table is ragged: {row.place} has {len(row.cells)} values, and {first.place} "
                f"has {width}"
            )
        cells = row.cells + [""] * (width - len(row.cells))
        for i, column in texts.items():
            column.append(unescape(cells[i]))
        decimal_commas = decimal_commas or "," in "".join(cells[2:-2])
        for part in (cells[:2], cells[2:-2], cells[-2:]):  # text at the ends would slow the rest
            data += numbers(part).data
        places.append(row.place)
    if not places:
        raise InputError("the table has a header and no rows")
    values = np.frombuffer(data, np.float32).reshape(-1, width)
    if decimal_commas and np.nanmax(values[:, 2:-2]) > 255:
        raise InputError(
            "its commas could mark decimals or thousands; save it without digit grouping"
        )
    return _PixelTable(header, places, values, texts)


def _first_row(rows: Iterator[Row]) -> Row:
    """Pass over any title or comment above the table."""
    for row in rows:
        if len(row.cells) >= FEWEST_PIXELS:
            return row
        if np.isfinite(numbers(row.cells)).mean() > 0.5:
            raise InputError(f"not a table of digits: {row.place} has too few values")
    raise InputError("not a table of digits: no line holds a row of pixels")


def _is_header(cells: list[str]) -> bool:
    """Whether the cells are mostly text, or column numbers in any order."""
    values, inner = numbers(cells), numbers(cells[2:-1])
    shuffled = counts_up(np.sort(values[~np.isnan(values)]))
    return bool(np.isnan(inner).mean() > 0.5) or counts_up(inner) or shuffled


def _text_columns(header: list[str], width: int, options: Options) -> set[int]:
    wanted = _label_names(options)
    named = {i for i, c in enumerate(header) if c.lower() in wanted or heading(c) in WRITER_NAMES}
    return {0, 1, 2, width - 2, width - 1} | named
