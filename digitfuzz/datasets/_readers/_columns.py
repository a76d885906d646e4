"""Labels or writers that are given apart from the pictures: as an array, a mapping or a file."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import InputError
from .._digits import Digits
from .._files import check_format, reading
from .._join import IdIndex, Keyed, check_width, keyed_table, unique_keys
from .._labels import as_labels, is_one_hot
from .._names import LABEL_NAMES, WRITER_NAMES, heading
from .._tables import Row, counts_up, frame_rows, numbering, numbers, read_rows, unescape
from ._array_files import is_array_file, read_columns, read_npz_column
from ._arrays import per_picture

_NAMES = {"label": LABEL_NAMES, "writer": WRITER_NAMES}


def with_labels(digits: Digits, source: Any) -> Digits:
    """Give the digits labels that are kept apart from them."""
    return replace(digits, labels=as_labels(read_column(source, digits.ids.tolist(), "label")))


def read_column(source: Any, ids: Sequence[str], what: str) -> list[Any]:
    """Return the "label" or the "writer" of each digit, matched by id or else by order."""
    is_file = isinstance(source, str | os.PathLike)
    with reading(source if is_file else f"{what}s"):
        if is_file:
            values = _from_file(Path(source).expanduser(), ids, what)
        elif isinstance(source, pd.DataFrame):
            values = _from_rows(list(frame_rows(source)), ids, what, has_header=True)
        elif isinstance(source, Mapping) or _is_named_series(source, ids):
            with keyed_table(source, f"{what}s", what) as table:
                values = _by_id(table, ids, what)
        else:
            values = per_picture(source, what)
        if len(values) != len(ids):
            raise InputError(f"there are {len(ids):,} images but {len(values):,} {what}s")
    return values


def _is_named_series(source: Any, ids: Sequence[str]) -> bool:
    return isinstance(source, pd.Series) and any(map(IdIndex(ids).find, map(str, source.index)))


def _from_file(path: Path, ids: Sequence[str], what: str) -> list[Any]:
    if is_array_file(path.name):
        return per_picture(read_columns(path, what)[what], what)
    if path.suffix.lower() == ".npz":
        return per_picture(read_npz_column(path, what), what)
    check_format(path)
    rows = list(read_rows(path))
    if not _is_one_hot(rows[1:]) and not _names_digits(Keyed.of(rows), ids):
        rows = list(read_rows(path, spaces=False))  # "Ann Lee" is one cell
    return _from_rows(rows, ids, what, has_header=False)


def _from_rows(rows: list[Row], ids: Sequence[str], what: str, has_header: bool) -> list[Any]:
    table = Keyed.of(rows)
    if not _is_one_hot(rows[1:]) and _names_digits(table, ids):
        return _by_id(table, ids, what)
    if not table.names:
        start = int(has_header or _has_header(rows, len(ids), what))
        return _values(Keyed(rows[0].cells if start else [], -1, rows[start:]), what)
    keys = [row.cell(table.id_at) for row in table.rows]
    if table.names[table.id_at] and not has_header and not counts_up(numbers(keys)):
        raise InputError(f"none of its ids, such as {keys[0]!r}, is a digit's, such as {ids[0]!r}")
    return _values(table, what)  # its ids only number the rows


def _names_digits(table: Keyed, ids: Sequence[str]) -> bool:
    known = _Names(ids)
    return table.width > 1 and any(known.find(row.cell(table.id_at)) for row in table.rows)


def _has_header(rows: list[Row], n_digits: int, what: str) -> bool:
    """A header says `what`, or else is the one row too many and unlike those below it."""
    if rows and not _NAMES[what].isdisjoint(map(heading, rows[0].cells)):
        return rows[0].cells not in (["y"], ["Y"]) or len(rows) != n_digits  # y may be a class
    if len(rows) != n_digits + 1:
        return False
    if len(rows[0].cells) > 1:
        return not _is_one_hot(rows[:1])
    is_text = np.isnan(numbers([row.cell(0) for row in rows]))
    return bool(is_text[0] and not is_text[1:].any())


def _is_one_hot(rows: list[Row]) -> bool:
    return len({len(row.cells) for row in rows}) == 1 and is_one_hot(
        np.array([numbers(row.cells) for row in rows])
    )


def _values(table: Keyed, what: str) -> list[str]:
    """Return each row's value, from the column that is named for it or the only one."""
    others = table.others()
    named = table.columns("|".join(_NAMES[what]))
    for row in table.rows:
        check_width(row, table.width)
    if len(columns := named if len(named) == 1 else others) == 1:
        values = [unescape(row.cell(columns[0])) for row in table.rows]
        if what == "label" and "" in values:
            raise InputError(f"{table.rows[values.index('')].place} has no label")
        return values
    flags = np.array([numbers([row.cell(i) for i in others]) for row in table.rows])
    if flags.ndim != 2 or not is_one_hot(flags):
        raise InputError(f"it needs one column, a column named '{what}', or one-hot columns")
    names = [table.names[i] for i in others if table.names]
    names = numbering(names) or names
    return [names[k] if names else str(k) for k in flags.argmax(axis=1)]


def _by_id(table: Keyed, ids: Sequence[str], what: str) -> list[str]:
    """Match rows to digits. Rows for other digits are harmless, but no digit may lack one."""
    known, found = _Names(ids), dict[str, str]()
    for row, value in zip(table.rows, _values(table, what), strict=True):
        id = known.find(row.cell(table.id_at))
        if id is not None and found.setdefault(id, value) != value:
            raise InputError(f"{row.place}: {id!r} already has the {what} {found[id]}")
    if missing := [id for id in ids if id not in found or (what == "label" and not found[id])]:
        raise InputError(f"{len(missing):,} digits have no {what}, such as {missing[0]!r}")
    return [found[id] for id in ids]


class _Names:
    """Finds a digit by its id, or by its file's name with or without the suffix."""

    def __init__(self, ids: Sequence[str]) -> None:
        paths = {id: PurePosixPath(id) for id in ids if "." in id}
        self._ids = IdIndex(ids)
        self._short = unique_keys((n, id) for id, p in paths.items() for n in (p.name, p.stem))

    def find(self, typed: str) -> str | None:
        return self._ids.find(typed) or self._short.get(typed)
