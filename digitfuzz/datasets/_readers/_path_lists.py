"""Tables that list the paths of pictures."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..._checks import InputError
from .._digits import Digits, with_original_ids
from .._files import Options
from .._names import CORRECTION_NAMES, LABEL_NAMES, ORIGINAL_ID, VALUE_NAME, heading, split_of
from .._pictures import is_picture, is_readable
from .._tables import Row, Table, unescape
from ._own_tables import described, find_roles
from ._picture_files import read_listed, split_in

_FIRST_ROWS = 12  # among which a list has a path
_ORIGINAL_ID = heading(ORIGINAL_ID)


def lists_pictures(rows: Sequence[Row]) -> bool:
    """Whether a table holds picture paths."""
    return any(is_readable(cell) for row in rows[:_FIRST_ROWS] for cell in row.cells)


def is_about_digits(rows: Sequence[Row]) -> bool:
    """Whether a table's paths are ids, in corrections or results, and no list of a collection."""
    top = Table([cell for row in rows[:_FIRST_ROWS] for cell in row.cells], [])
    is_ours = top.columns("id") and top.columns(f"{CORRECTION_NAMES}|verdict|predicted")
    return bool(is_ours) and not top.columns(_ORIGINAL_ID)


def with_header(rows: list[Row], folder: Path) -> Table:
    """Find the headings of a list, which stand above its first path."""
    start = next(i for i, row in enumerate(rows) if lists_pictures([row]))
    body = Table([], rows[start:])
    column = _path_column(body)
    # A title is narrower than the table. A row of units may stand below the headings.
    above = [row for row in reversed(rows[:start]) if len(row.cells) >= body.width]
    if above and (folder / above[0].cells[column]).is_file():
        raise InputError(f"{above[0].place}: '{above[0].cells[column]}' is not named as a picture")
    tables = [*(Table(row.cells, body.rows) for row in above), body]
    return next((table for table in tables if table.columns(LABEL_NAMES)), tables[0])


def read_path_list(
    table: Table, path: Path, options: Options, split: str, index: int = 0
) -> Digits:
    """Read a table of paths. Several rows for one picture are several answers for one digit."""
    column, width, original = _path_column(table), table.width, table.column(_ORIGINAL_ID)
    for row in table.rows:
        if len(row.cells) > width or not is_readable(row.cell(column)):
            raise InputError(
                f"{row.place} does not have {width} columns with a picture's path in column "
                f"{column + 1}: it has {row.cells}"
            )
    exported = VALUE_NAME if path.name == "fields.csv" else "label"
    if original is not None and table.columns(exported):  # whatever the user's own columns are
        options = replace(options, label_column=options.label_column or exported)
    roles = find_roles(table, options, column, index)
    names = [_as_stored(unescape(cell), path.parent) for cell in table.cells(column)]
    if not any((path.parent / name).exists() for name in names):
        raise InputError(
            f"none of its pictures exists, such as {names[0]!r}; paths are taken from the table's "
            "own folder. Or give the pictures' folder, and this file as --labels"
        )
    splits = _splits(names, path, split) if roles["split"] is None else table.cells(roles["split"])
    cases: dict[tuple[str, str], list[int]] = {}
    for place, case in enumerate(zip(names, splits, strict=True)):
        cases.setdefault(case, []).append(place)
    where = "no labels" if roles["label"] is None else f"labels in column {roles['label'] + 1}"
    note = f"{path.name}: a list of picture paths, {where}"
    digits, files = read_listed(path.parent, [k[0] for k in cases], [k[1] for k in cases], note)
    groups = list(cases.values())
    groups = [groups[file] for file in files]
    if original is not None:
        digits = with_original_ids(
            digits, [unescape(table.rows[rows[0]].cell(original)) for rows in groups]
        )
    return described(digits, table, roles, groups)


def _path_column(table: Table) -> int:
    """Of several, take the one named path. A PDF beside a picture is only where that came from."""
    kinds = [
        (is_readable(cell), i in table.columns("path"), is_picture(cell))
        for i, cell in enumerate(table.rows[0].cells)
    ]
    return kinds.index(max(kinds))


def _as_stored(cell: str, folder: Path) -> str:
    """Spell a path as the file system does: people compose accents, and macOS does not."""
    name = PurePosixPath(cell.replace("\\", "/")).as_posix()
    if name.isascii():
        return name
    forms = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return next((form for form in forms if (folder / form).exists()), name)


def _splits(names: list[str], path: Path, split: str) -> list[str]:
    """The paths may say it, unless the list's own name does."""
    splits = [split_in(name.split("/")[:-1]) or "" for name in names]
    in_paths = set(map(split_of, splits)) == {"train", "test"} and not split_of(path.name)
    return splits if in_paths else [split] * len(names)
