"""Labels or writers that are given apart from the pictures: as an array, a mapping or a file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from ._arrays import is_array_file, read_column_array
from ._csv import unescape
from ._files import LABEL_NAMES, WRITER_NAMES, check_format, heading, reading
from ._ids import IdIndex, unique_keys
from ._keyed import Keyed, at, keyed_table
from ._labels import is_one_hot
from ._numbers import class_names, counts_up, numbers
from ._rows import Row, frame_rows, read_rows
from ._values import per_picture

_NAMES = {"label": LABEL_NAMES, "writer": WRITER_NAMES}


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
            values = per_picture(np.asarray(source), what)
        if len(values) != len(ids):
            raise ValueError(f"there are {len(ids):,} images but {len(values):,} {what}s")
    return values


def _is_named_series(source: Any, ids: Sequence[str]) -> bool:
    return isinstance(source, pd.Series) and any(map(IdIndex(ids).find, map(str, source.index)))


def _from_file(path: Path, ids: Sequence[str], what: str) -> list[Any]:
    if is_array_file(path) or path.suffix.lower() == ".npz":
        return per_picture(read_column_array(path, what), what)
    check_format(path)
    rows = list(read_rows(path))
    first = rows[-1].cells if rows else []
    if len(first) > 1 and np.isnan(numbers(first)).any() and _Names(ids).find(first[0]) is None:
        rows = list(read_rows(path, spaces=False))  # "Ann Lee" is one cell
    return _from_rows(rows, ids, what, has_header=False)


def _from_rows(rows: list[Row], ids: Sequence[str], what: str, has_header: bool) -> list[Any]:
    table, known = Keyed.of(rows), _Names(ids)
    keys = [row.cell(table.id_at) for row in table.rows]
    if table.width > 1 and not _is_one_hot(rows[1:]) and any(map(known.find, keys)):
        return _by_id(table, ids, what)
    if table.names and not has_header and not counts_up(numbers(keys)):
        raise ValueError(
            f"none of its ids is a digit's, such as {keys[:1]}; theirs are like {ids[0]!r}"
        )
    if not table.names:
        # A header is the one row too many, unless it could as well be a label.
        spare = len(rows) == len(ids) + 1 and _is_header(rows[0].cells, rows[1:], what)
        said = bool(rows) and not _NAMES[what].isdisjoint(map(heading, rows[0].cells))
        start = int(has_header or spare or said)
        table = Keyed(rows[0].cells if start else [], -1, rows[start:])
    return _values(table, what)


def _is_header(cells: list[str], below: list[Row], what: str) -> bool:
    values = numbers(cells)
    if len(cells) > 1:
        return not is_one_hot(values[None])
    is_text = np.isnan(values[0]) and np.isfinite(numbers([row.cell(0) for row in below])).all()
    return bool(is_text)


def _is_one_hot(rows: list[Row]) -> bool:
    return len({len(row.cells) for row in rows}) == 1 and is_one_hot(
        np.array([numbers(row.cells) for row in rows])
    )


def _values(table: Keyed, what: str) -> list[str]:
    """Return each row's value, from the column that is named for it or the only one."""
    others = table.others()
    named = table.columns("|".join(_NAMES[what]))
    for row in table.rows:
        with at(row, table.width):
            pass
    if len(columns := named if len(named) == 1 else others) == 1:
        values = [unescape(row.cell(columns[0])) for row in table.rows]
        if what == "label" and "" in values:
            raise ValueError(f"{table.rows[values.index('')].place} has no label")
        return values
    flags = np.array([numbers([row.cell(i) for i in others]) for row in table.rows])
    if flags.ndim != 2 or not is_one_hot(flags):
        raise ValueError(f"it needs one column, a column named '{what}', or one-hot columns")
    names = class_names([table.names[i] for i in others if table.names])
    return [names[k] if names else str(k) for k in flags.argmax(axis=1)]


def _by_id(table: Keyed, ids: Sequence[str], what: str) -> list[str]:
    """Match rows to digits. Rows for other digits are harmless, but no digit may lack one."""
    known, found = _Names(ids), dict[str, str]()
    for row, value in zip(table.rows, _values(table, what), strict=True):
        id = known.find(row.cell(table.id_at))
        if id is not None and found.setdefault(id, value) != value:
            raise ValueError(f"{row.place}: {id!r} already has the {what} {found[id]}")
    if missing := [id for id in ids if id not in found or (what == "label" and not found[id])]:
        raise ValueError(f"{len(missing):,} digits have no {what}, such as {missing[0]!r}")
    return [found[id] for id in ids]


class _Names:
    """Finds a digit by its id, or by its file's name with or without the suffix."""

    def __init__(self, ids: Sequence[str]) -> None:
        paths = {id: PurePosixPath(id) for id in ids if "." in id}
        self._ids = IdIndex(ids)
        self._short = unique_keys((n, id) for id, p in paths.items() for n in (p.name, p.stem))

    def find(self, typed: str) -> str | None:
        return self._ids.find(typed) or self._short.get(typed)
