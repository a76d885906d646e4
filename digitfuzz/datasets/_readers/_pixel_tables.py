"""Tables with a row of pixels for each digit, and which of their columns are what."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from ..._checks import InputError
from .._digits import Digits, noted, numbered
from .._files import Options
from .._labels import class_names, is_one_hot
from .._names import ANSWER_NAMES, INDEX_NAMES, PLACES, WRITER_NAMES
from .._tables import FEWEST_PIXELS, Row, Table, counts_up, frame_table, numbers
from ._arrays import ELSE_FEATURES, picture_shape
from ._own_tables import described, find_roles, named_label

_BLOCK = 1000  # rows that are copied at a time
# Neighbouring pixels of digits differ at most half as much as distant ones; features, as much.
_ROUGH = 0.9


@dataclass
class _PixelTable:
    """All cells as numbers (NaN for text), and as text where they may be other than pixels."""

    header: list[str]
    places: list[str]
    values: np.ndarray
    texts: dict[int, list[str]]
    index: int = 0
    """How many columns at the start are known to name the rows."""

    def part(self, columns: list[int]) -> Table:
        """Return some of the columns of text."""
        rows = ([self.texts[i][row] for i in columns] for row in range(len(self.places)))
        names = [self.header[i] for i in columns if self.header]
        return Table(names, list(map(Row, self.places, rows)))


def read_table(rows: Iterator[Row], options: Options, split: str, name: str) -> Digits:
    """Read a pixel table, working out where its labels are."""
    return _digits(_parse(rows, options), options, split, name)


def read_frame(frame: pd.DataFrame, options: Options, split: str, name: str) -> Digits:
    """Read a DataFrame as `read_table` would read it from a file."""
    if frame.shape[1] < FEWEST_PIXELS or frame.empty:
        raise InputError(
            f"a table of shape {frame.shape} holds neither pictures nor rows of pixels"
        )
    index = frame_table(frame[[]])
    header = [*index.names, *map(str, frame.columns)]
    values = np.full((len(frame), len(header)), np.nan, np.float32)
    texts = {i: index.cells(i) for i in range(index.width)}
    others = _text_columns(header, len(header), options)
    for i, (_, column) in enumerate(frame.items(), index.width):
        values[:, i] = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        if i in others or i <= index.width + 1:
            texts[i] = ["" if pd.isna(cell) else str(cell) for cell in column]
    places = [row.place for row in index.rows]
    return _digits(_PixelTable(header, places, values, texts, index.width), options, split, name)


def _numbered_columns(header: list[str]) -> list[int]:
    """Return the columns whose headings differ only in their numbers, as those of pixels do."""
    stems = [re.sub(r"\d+", "0", name) for name in header]
    stem, count = Counter(stems or [""]).most_common(1)[0]
    return [i for i, one in enumerate(stems) if one == stem and count >= FEWEST_PIXELS]


def _in_order(columns: list[int], header: list[str]) -> list[int]:
    """Put numbered pixels in order: sorting columns by name puts pixel10 before pixel2."""
    names = [header[i] for i in columns if header]
    if len(_numbered_columns(names)) < len(columns):
        return columns
    keys = [[int(number) for number in re.findall(r"\d+", name)] for name in names]
    # Of two numbers, as in 3x12, either may be the row's: undo only a sorting by name.
    if len(keys[0]) > 1 and names != sorted(names):
        return columns
    return [column for _, column in sorted(zip(keys, columns, strict=True))]


def _is_index(table: _PixelTable, options: Options) -> bool:
    """Whether the first column that is not known to name the rows does so."""
    if options.label_column == "first" and not table.header:
        return False
    if Table(table.header[table.index : table.index + 1], []).columns(INDEX_NAMES):
        return True
    is_long = len(table.places) > 10  # fewer rows may be one digit of each class, in order
    return is_long and options.label_column != "first" and counts_up(table.values[:, table.index])


def _placed_labels(
    table: _PixelTable, columns: list[int], options: Options
) -> tuple[list[int], str]:
    """Return the columns that hold labels though none is named for them, and how to say so."""
    choice = options.label_column if options.label_column in PLACES else None
    n = len(columns)
    squares = [k * k for k in range(math.isqrt(n), 3, -1)][:3]
    sizes = [math.prod(options.shape)] if options.shape else squares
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


def _digits(table: _PixelTable, options: Options, split: str, name: str) -> Digits:
    every, header = range(table.values.shape[1]), Table(table.header, [])
    wanted = options.label_column
    if options.has_labels and wanted not in PLACES and not header.named(wanted):
        options = replace(options, label_column=None)  # it is a column of the labels' own table
    named = named_label(header, every, options)
    index = list(range(table.index))
    index += [table.index] * (named != table.index and _is_index(table, options))
    known = {*index, *header.columns(f"{WRITER_NAMES}|split")}
    columns = [i for i in every if i not in known and i != named]
    if named is None:
        labels, where = _placed_labels(table, columns, options)
        columns = [i for i in columns if i not in labels]
    else:
        labels, where = [named], f"labels in the column '{table.header[named]}'"
        columns = sorted(set(_numbered_columns(table.header) or columns) - {named})
    columns = _in_order(columns, table.header)
    for column in np.compress(np.isnan(np.fmax.reduce(table.values)[columns]), columns)[:1]:
        raise InputError(f"column {column + 1} holds neither pixels nor the labels; remove it")
    shape = picture_shape(len(columns), options)
    one_hot = _one_hot_labels(table, labels) if len(labels) > 1 else None
    own = sorted(set(every) - set(columns) - set(labels if len(labels) > 1 else ()))
    images = _take_pixels(table, columns).reshape(-1, *shape)
    if len(images) > 2 and images[-1].any() and np.allclose(images[-1], images[:-1].sum(axis=0)):
        raise InputError(f"{table.places[-1]} is the total of the rows above it; remove it")
    note = (
        f"{name}: a pixel table {'with' if table.header else 'without'} a header, {where}, "
        f"{shape[0]}×{shape[1]}, values {images.min():g} to {images.max():g}"
    )
    doubt = f"{name}: its rows do not look like pictures; {ELSE_FEATURES}"
    digits, rest = numbered(images, one_hot, split, note), table.part(own)
    roles = find_roles(rest, Options(label_column="none"))
    roles["index"] = own.index(index[-1]) if index and index[-1] in own else None
    roles["label"] = own.index(labels[0]) if len(labels) == 1 else None
    if len(labels) == 1 and roles["split"] == roles["label"]:
        raise InputError(f"column {labels[0] + 1} holds splits, not labels; name it 'split'")
    is_doubtful = not options.shape and _is_rough(images[:_BLOCK])
    return noted(described(digits, rest, roles), notices=[doubt] * is_doubtful)


def _one_hot_labels(table: _PixelTable, columns: list[int]) -> Sequence[str] | np.ndarray:
    chosen = table.values[:, columns].argmax(axis=1)
    names = class_names([table.header[i] for i in columns if table.header])
    # Headings that only go on from the pixels' numbers name no classes.
    is_counted = not names or (counts_up(ends := numbers(names)) and ends[0] >= FEWEST_PIXELS)
    return chosen if is_counted else [names[k] for k in chosen]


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
    least = max(_numbered_columns(header), default=width - 1) + 1  # remarks may be left out
    inner = [i for i in range(width) if i not in texts]
    start, stop = inner[0], inner[-1] + 1
    places, data, decimal_commas = [], bytearray(), False
    for row in rows if header else chain([first], rows):
        if not least <= len(row.cells) <= width:
            raise InputError(
                f"the table is ragged: {row.place} has {len(row.cells)} values, and {first.place} "
                f"has {width}"
            )
        cells = row.cells + [""] * (width - len(row.cells))
        for i, column in texts.items():
            column.append(cells[i])
        pixels = cells[start:stop]
        decimal_commas = decimal_commas or "," in "".join(pixels)
        for part in (cells[:start], pixels, cells[stop:]):  # text at the ends would slow the rest
            data += numbers(part).data
        places.append(row.place)
    if not places:
        raise InputError("the table has a header and no rows")
    values = np.frombuffer(data, np.float32).reshape(-1, width)
    if decimal_commas and np.nanmax(values[:, start:stop]) > 255:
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
    """Return the columns that may not be pixels: those at the ends, and those named apart."""
    table = Table(header, [])
    named = table.columns(f"{ANSWER_NAMES}|split") + table.named(options.label_column)
    apart = set(range(width)).difference(_numbered_columns(header) or range(width))
    return {0, 1, 2, width - 2, width - 1, *named, *apart}
