"""Tables that list the paths of pictures."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..._checks import InputError
from .._digits import Digits, renamed, with_answers, with_writers
from .._files import Options
from .._names import (
    AUTHOR_NAMES,
    LABEL_NAMES,
    LABELLED_BY,
    VALUE_NAME,
    WRITER_NAMES,
    heading,
    split_named,
    split_of,
)
from .._pdf import is_pdf
from .._pictures import is_picture
from .._tables import Row, unescape
from ._picture_files import read_listed, split_in

_FIRST_ROWS = 12  # among which a list has a path
_ORIGINAL_ID = "original id"  # in an export
_NO_LABELS = ("", "id", heading(LABELLED_BY), "index", "unnamed: 0", _ORIGINAL_ID)


def lists_pictures(rows: Sequence[Row]) -> bool:
    """Whether a table holds picture paths."""
    return any(_is_path(cell) for row in rows[:_FIRST_ROWS] for cell in row.cells)


def is_about_digits(rows: Sequence[Row]) -> bool:
    """Whether a table's paths are ids, in corrections or results, and no list of a collection."""
    said = {heading(cell) for row in rows[:_FIRST_ROWS] for cell in row.cells}
    marks = {"correction", "corrections", "new label", "verdict", "predicted"}
    return "id" in said and not marks.isdisjoint(said)


def read_path_list(rows: list[Row], path: Path, options: Options, split: str) -> Digits:
    """Read a table of paths, with labels, splits and writers where it has such columns."""
    header, rows, column = _body(rows, path.parent)
    width = len(header) or len(rows[0].cells)
    others = [i for i in range(width) if i != column]
    writer_at = next((i for i in others if header and header[i] in WRITER_NAMES), None)
    split_at = _split_column(header, rows, [i for i in others if i != writer_at])
    label_at = label_column(header, [i for i in others if i not in (writer_at, split_at)], options)
    named_value = label_at is not None and header[label_at : label_at + 1] == [VALUE_NAME]
    for row in rows:
        if len(row.cells) > width or not _is_path(row.cell(column)):
            raise InputError(
                f"{row.place} does not have {width} columns with a picture's path in column "
                f"{column + 1}: it has {row.cells}"
            )
        if split_at is not None and not split_of(said := row.cell(split_at)):
            raise InputError(f"{row.place}: the split {said!r} is neither train nor test")

    names = _paths([unescape(row.cell(column)) for row in rows], path.parent)
    splits = _splits(names, path, split) if split_at is None else [r.cell(split_at) for r in rows]
    cases: dict[tuple[str, str], list[Row]] = {}
    for case, row in zip(zip(names, splits, strict=True), rows, strict=True):
        cases.setdefault(case, []).append(row)
    digits, files = read_listed(path.parent, *zip(*cases, strict=True))
    groups = list(cases.values())
    groups = [groups[file] for file in files]
    if label_at is not None:
        author_at = next((i for i in others if header and header[i] in AUTHOR_NAMES), None)
        answers = [
            [(r.cell(author_at) or r.place, unescape(r.cell(label_at))) for r in g] for g in groups
        ]
        digits = with_answers(digits, answers, named_value)
    if writer_at is not None:
        digits = with_writers(digits, [unescape(g[0].cell(writer_at)) for g in groups])
    if _ORIGINAL_ID in header:
        digits = renamed(digits, [unescape(g[0].cell(header.index(_ORIGINAL_ID))) for g in groups])
    where = "no labels" if label_at is None else f"labels in column {label_at + 1}"
    return replace(digits, notes=(f"{path.name}: a list of picture paths, {where}", *digits.notes))


def label_column(header: list[str], others: list[int], options: Options) -> int | None:
    """Choose the column of labels among those that have no other use."""
    wanted = options.label_column and heading(options.label_column)
    if wanted == "none" or options.has_labels or not others:
        return None
    if wanted in ("first", "last"):
        return others[0 if wanted == "first" else -1]
    named = [i for i in others if header and header[i] in ({wanted} if wanted else LABEL_NAMES)]
    named = named or [i for i in others if header and not wanted and header[i] == VALUE_NAME]
    if len(named) == 1:
        return named[0]
    if wanted:
        raise InputError(f"no column is named '{options.label_column}'")
    others = [i for i in others if not header or header[i] not in _NO_LABELS]
    if len(others) > 1:
        raise InputError("several columns could be the label; name one with --label-column")
    return others[0] if others else None


def _body(rows: list[Row], folder: Path) -> tuple[list[str], list[Row], int]:
    """Return the headings, the rows below them, and the column of paths."""
    start = next(i for i, row in enumerate(rows) if any(map(_is_path, row.cells)))
    kinds = [(is_picture(cell), is_pdf(cell)) for cell in rows[start].cells]
    column = kinds.index(max(kinds))  # a PDF beside a picture is only where that came from
    if not start or len((above := rows[start - 1]).cells) < len(rows[start].cells):
        return [], rows[start:], column  # nothing above, or a title
    if (folder / above.cells[column]).is_file():
        raise InputError(f"{above.place}: '{above.cells[column]}' is not named as a picture")
    # A row of units or remarks may stand between the headings and the paths.
    headers = [list(map(heading, row.cells)) for row in reversed(rows[:start])]
    named = (
        one
        for one in headers
        if len(one) == len(above.cells) and set(one) & {*LABEL_NAMES, VALUE_NAME}
    )
    return next(named, headers[0]), rows[start:], column


def _split_column(header: list[str], rows: list[Row], others: list[int]) -> int | None:
    named = [i for i in others if header and header[i] == "split"]
    filled = (i for i in others if all(split_named(row.cell(i)) for row in rows))
    return named[0] if named else next(filled, None)


def _paths(cells: list[str], folder: Path) -> list[str]:
    names = [
        _as_stored(PurePosixPath(cell.replace("\\", "/")).as_posix(), folder) for cell in cells
    ]
    if not any((folder / name).exists() for name in names):
        raise InputError(
            f"none of its pictures exists, such as {names[0]!r}; paths are taken from the table's "
            "own folder. Or give the pictures' folder, and this file as --labels"
        )
    return names


def _as_stored(name: str, folder: Path) -> str:
    """People type accents composed, and macOS stores them decomposed."""
    if name.isascii():
        return name
    forms = (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name))
    return next((form for form in forms if (folder / form).exists()), name)


def _splits(names: list[str], path: Path, split: str) -> list[str]:
    """The paths may say it, unless the list's own name does."""
    splits = [split_in(name.split("/")[:-1]) or "" for name in names]
    in_paths = set(map(split_of, splits)) == {"train", "test"} and not split_of(path.name)
    return splits if in_paths else [split] * len(names)


def _is_path(cell: str) -> bool:
    return is_picture(cell) or is_pdf(cell)
