"""Labels or writers that are kept apart from the pictures: as an array, a mapping or a file."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import InputError
from .._digits import IN_MEMORY, Digits, with_labels, with_writers
from .._files import check_format, printable, reading
from .._join import IdIndex, Joined, check_width, join, joining, one_for_each
from .._labels import is_one_hot
from .._names import LABEL_NAMES, PREDICTED_NAMES, VALUE_NAME, WRITER_NAMES
from .._tables import Row, as_frame, frame_rows, numbering, numbers, read_rows, unescape
from ._array_files import is_array_file, read_columns, read_npz_column
from ._arrays import per_picture

# The headings that the column may have, the likeliest first. `predict` writes "predicted".
_NAMES = {
    "label": ["|".join(LABEL_NAMES), VALUE_NAME, PREDICTED_NAMES],
    "writer": ["|".join(WRITER_NAMES)],
}


def with_column(digits: Digits, source: Any, what: str = "label", by_order: bool = False) -> Digits:
    """Give each digit its "label" or its "writer", and note how they were matched."""
    is_file = isinstance(source, str | os.PathLike)
    with reading(source if is_file else f"{what}s"):
        table = _read(source, digits, what, by_order)
        if not isinstance(table, Joined):
            values, how = per_picture(table, what), "by order"
        elif table.id_at is None or by_order:
            values, how = _values(table, what), "by order"
        else:
            values, how = _matched(table, digits, what), _matched_by(table)
        if what == "writer":
            done = with_writers(digits, values if any(map(str, values)) else [""] * len(digits))
        else:
            done = _with_labels(digits, values, table if isinstance(table, Joined) else None)
    if is_file:
        how += f", from {digits.ids[0]} to {digits.ids[-1]}" * (how == "by order")
        return replace(
            done, matching=(*done.matching, printable(f"{what}s: {Path(source).name}, {how}"))
        )
    return done


def _read(source: Any, digits: Digits, what: str, by_order: bool) -> Any:
    """Return a joined table, or else something like an array."""
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source).expanduser(), digits, what)
    frame = as_frame(source)
    if frame is not None:
        has_names = not by_order and _index_names_rows(frame, digits)
        if has_names and frame.index.dtype.kind in "iu":
            frame = frame.reset_index(names=frame.index.name or "", allow_duplicates=True)
        rows = frame_rows(frame if has_names else frame.reset_index(drop=True))
        return join(rows, digits, has_header=True)
    is_series = isinstance(source, pd.Series) and not by_order
    if isinstance(source, Mapping) or (is_series and _index_names_rows(source, digits)):
        with joining(source, digits, f"{what}s", what) as table:
            return table
    return source


def _index_names_rows(table: pd.DataFrame | pd.Series, digits: Digits) -> bool:
    """Whether an index says more than where each row happens to have come from."""
    index, in_memory = table.index, digits.source == IN_MEMORY
    if index.dtype.kind not in "iu":
        known = IdIndex.of(digits)
        return not in_memory or any(str(name) in known for name in index)
    if index.name is not None and not in_memory:
        return True
    rows = list(map(str, index))
    own = [*map(str, range(len(digits)))] if digits.aliases is None else digits.aliases.tolist()
    if rows == own or sorted(rows) != sorted(own):
        return False
    if not in_memory:
        return True
    # The pictures may have been shuffled with it, as by `DataFrame.sample`, or may not.
    doubt = f"the index ({', '.join(rows[:3])}, …) is in another order than the pictures'"
    advice = "sort_index() follows the index, and to_numpy() the order"
    if table.ndim > 1:
        raise InputError(f"{doubt}; {advice}")
    warnings.warn(f"{doubt}, and is ignored; {advice}", UserWarning, stacklevel=5)
    return False


def _read_file(path: Path, digits: Digits, what: str) -> Any:
    if is_array_file(path.name):
        return read_columns(path, what)[what]
    if path.suffix.lower() == ".npz":
        return read_npz_column(path, what)
    check_format(path)
    rows = list(read_rows(path))
    if not _is_one_hot(rows[1:]):
        if (table := join(rows, digits)).found:
            return table
        rows = list(read_rows(path, spaces=False))  # "Ann Lee" is one cell
        table = join(rows, digits, has_header=_has_header(rows, len(digits), what))
        if table.id_at is not None or table.names:
            return table
    start = _has_header(rows, len(digits), what)
    return Joined(rows[0].cells if start else [], rows[start:])


def _has_header(rows: list[Row], n_digits: int, what: str) -> bool:
    """A header says `what`, or else is the one row too many and unlike those below it."""
    if rows and any(map(Joined(rows[0].cells, []).columns, _NAMES[what])):
        return rows[0].cells not in (["y"], ["Y"]) or len(rows) != n_digits  # y may be a class
    if len(rows) != n_digits + 1:
        return False
    if len(rows[0].cells) > 1:
        return not _is_one_hot(rows[:1]) and len(rows[0].cells) >= len(rows[-1].cells)
    is_text = np.isnan(numbers([row.cell(0) for row in rows]))
    return bool(is_text[0] and not is_text[1:].any())


def _is_one_hot(rows: list[Row]) -> bool:
    widths = {len(row.cells) for row in rows}
    return len(widths) == 1 and is_one_hot(np.array([numbers(row.cells) for row in rows]))


def _named(table: Joined, what: str) -> list[int]:
    return next(filter(None, map(table.columns, _NAMES[what])), [])


def _values(table: Joined, what: str) -> list[str]:
    """Return each row's value, from the column that is named for it or the only one."""
    others, named = table.others(), _named(table, what)
    for row in table.rows:
        check_width(row, table.width)
    if len(columns := named if len(named) == 1 else others) == 1:
        return [unescape(row.cell(columns[0])) for row in table.rows]
    flags = np.array([numbers([row.cell(i) for i in others]) for row in table.rows])
    if flags.ndim != 2 or not is_one_hot(flags):
        raise InputError(f"it needs one column, a column named '{what}', or one-hot columns")
    names = [table.names[i] for i in others if table.names]
    names = numbering(names) or names
    return [names[k] if names else str(k) for k in flags.argmax(axis=1)]


def _matched(table: Joined, digits: Digits, what: str) -> list[str]:
    values = _values(table, what)
    if _is_in_order(table, digits):
        return values
    try:
        return one_for_each(table, values, digits.ids.tolist(), what)
    except InputError as error:
        if len(values) == len(digits) and all(map(str.isdecimal, table.found)):
            raise InputError(f"{error}; if its rows are in their order, give --by-order") from None
        raise


def _is_in_order(table: Joined, digits: Digits) -> bool:
    """Whether the rows have the very names of the source's own, which may repeat."""
    return digits.aliases is not None and table.cells(table.id_at) == digits.aliases.tolist()


def _matched_by(table: Joined) -> str:
    """Say by which column, with an example, which shows a number that was taken for a row's."""
    name = repr(table.names[table.id_at or 0]) if table.names else ""
    column = f"by the column {name}" if name.strip("'") else f"by column {(table.id_at or 0) + 1}"
    typed, id = next(iter(table.found.items()), ("", ""))
    return column if id in (typed, None) else f"{column}, in which {typed} is {id}"


def _with_labels(digits: Digits, values: list[Any], table: Joined | None) -> Digits:
    named = _named(table, "label") if table else []
    named_value = bool(table and named and named == table.columns(VALUE_NAME))
    return with_labels(replace(digits, of_fields=False, disputed={}), values, named_value)
