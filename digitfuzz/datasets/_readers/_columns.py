"""Labels or writers that are kept apart from the pictures: as an array, a mapping or a file."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import InputError
from .._digits import IN_MEMORY, Digits, check_count, noted, with_labels, with_writers
from .._files import Options, is_path, reading
from .._join import IdIndex, Joined, check_width, join, joining, rows_of_each, with_header
from .._labels import class_names, is_one_hot
from .._names import ANSWER_NAMES, AUTHOR_NAMES, PLACES, PREDICTED_NAMES, WRITER_NAMES, role_of
from .._tables import Row, Table, as_frame, frame_table, numbers, read_rows
from ._array_files import is_array_file, read_arrays
from ._arrays import per_picture
from ._own_tables import Roles, described, find_label, named_label


def with_column(
    digits: Digits, source: Any, options: Options, what: str = "label", by_order: bool = False
) -> Digits:
    """Give each digit its "label" or its "writer", and note how they were matched."""
    how = f"by order, from {digits.ids[0]} to {digits.ids[-1]}"
    with reading(source if is_path(source) else f"{what}s"):
        table = _read(source, digits, what, by_order)
        if what == "label":  # the source's own labels become one more of its columns
            roles = {role: name for role, name in digits.roles.items() if role != "label"}
            digits = replace(digits, roles=roles, disputed={}, of_fields=False)
        if not isinstance(table, Joined):
            attach = with_labels if what == "label" else with_writers
            digits = attach(digits, per_picture(table, what))
        elif what == "writer" and not table.rows:
            return replace(digits, writers=None)
        else:
            if (groups := None if by_order else _groups(table, digits, what)) is None:
                check_count(digits, table.rows, f"{what}s")
            else:
                how = _matched_by(table, groups)
            digits = described(digits, *_with_roles(table, digits, options, what), groups)
    return noted(
        digits, matching=[f"{what}s: {Path(source).name}, {how}"] if is_path(source) else []
    )


def _read(source: Any, digits: Digits, what: str, by_order: bool) -> Any:
    """Return a joined table, or else something like an array."""
    if is_path(source):
        return _read_file(Path(source).expanduser(), digits, what)
    if (frame := as_frame(source)) is not None:
        has_names = not by_order and _index_names_rows(frame, digits)
        named = frame.rename_axis([name or "" for name in frame.index.names])
        return join(frame_table(named if has_names else frame.reset_index(drop=True)), digits)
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
    if is_array_file(path.name) or path.suffix.lower() == ".npz":
        arrays = read_arrays(path, what)
        if len(named := [k for k in arrays if role_of(k) == what or len(arrays) == 1]) != 1:
            raise InputError(f"it holds {', '.join(arrays)}; expected one array of {what}s")
        return arrays[named[0]]
    rows = list(read_rows(path))
    if _is_one_hot(rows[1:]):
        start = _has_header(rows, len(digits))
        return Joined(rows[0].cells if start else [], rows[start:])
    if (table := join(with_header(rows, digits), digits)).found:
        return table
    rows = list(read_rows(path, spaces=False))  # "Ann Lee" is one cell
    headed = Table(rows[0].cells, rows[1:]) if _has_header(rows, len(digits)) else None
    return join(headed or with_header(rows, digits), digits)


def _has_header(rows: list[Row], n_digits: int) -> bool:
    """A header has a known name, or else is the one row too many and unlike those below it."""
    if rows and Table(rows[0].cells, []).columns(ANSWER_NAMES):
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


def _with_roles(table: Joined, digits: Digits, options: Options, what: str) -> tuple[Table, Roles]:
    """Find the column that is named for `what`, or is the only one. One-hot columns become one."""
    for row in table.rows:
        check_width(row, table.width)
    others, wanted = table.others(), options.label_column
    if what == "writer":
        if len(columns := table.columns(WRITER_NAMES)[:1] or others) != 1:
            raise InputError("it needs one column, or a column named 'writer'")
        return table, {"path": table.column("path"), what: columns[0]}
    is_for_source = Table(list(digits.columns), []).named(wanted) and not table.named(wanted)
    if is_for_source or (wanted in PLACES and table.columns(ANSWER_NAMES)):
        options = replace(options, label_column=None)
    if named_label(table, others, options) is None:
        others = table.columns(PREDICTED_NAMES)[:1] or others  # as `predict` writes them
        others = [i for i in others if i not in table.columns(AUTHOR_NAMES)]
        flags = np.array([numbers([row.cell(i) for i in others]) for row in table.rows], ndmin=2)
        if is_one_hot(flags):
            names = [table.names[i] if table.names else str(k) for k, i in enumerate(others)]
            names = class_names(names)
            chosen = zip(table.rows, flags.argmax(axis=1), strict=True)
            return Table([what], [Row(row.place, [names[k]]) for row, k in chosen]), {what: 0}
    if (column := find_label(table, others, options)) is None:
        raise InputError("no column holds labels; name one with --label-column")
    return table, {"path": table.column("path"), what: column}


def _groups(table: Joined, digits: Digits, what: str) -> list[list[int]] | None:
    """Return the rows of each digit, or None if the table has only its order to go by."""
    if table.id_at is None or not table.rows:
        return None
    if digits.aliases is not None and table.cells(table.id_at) == digits.aliases.tolist():
        return [[row] for row in range(len(digits))]  # the source's own names, which may repeat
    try:
        return rows_of_each(table, digits.ids.tolist(), what)
    except InputError as error:
        if len(table.rows) == len(digits) and all(map(str.isdecimal, table.found)):
            raise InputError(f"{error}; if its rows are in their order, give --by-order") from None
        raise


def _matched_by(table: Joined, groups: list[list[int]]) -> str:
    """Say by which column, with an example, which shows a number that was taken for a row's."""
    name = repr(table.names[table.id_at or 0]) if table.names else ""
    how = f"by the column {name}" if name.strip("'") else f"by column {(table.id_at or 0) + 1}"
    typed, id = next(iter(table.found.items()), ("", ""))
    how += f", in which {typed} is {id}" if id and typed.isdecimal() else ""
    return how + (f"; it has no row for {left:,} digits" if (left := groups.count([])) else "")
