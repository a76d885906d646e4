"""What a user's table says of its digits, be it a list of paths, of pixels or of labels alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..._checks import InputError
from .._digits import Digits, with_answers, with_columns, with_writers
from .._files import Options
from .._labels import as_labels
from .._names import (
    AUTHOR_NAMES,
    INDEX_NAMES,
    LABELLED_BY,
    ORIGINAL_ID,
    PLACES,
    VALUE_NAME,
    WRITER_NAMES,
    heading,
    label_column,
    split_named,
    split_of,
)
from .._tables import Table, unescape

_NEVER_LABELS = "|".join([heading(ORIGINAL_ID), heading(LABELLED_BY), AUTHOR_NAMES, INDEX_NAMES])
_NOTHING = {"", "NA", "NaN", "nan", "NULL", "#N/A"}  # among numbers, as R, SQL and Excel write it


class Roles(NamedTuple):
    """Which columns hold what."""

    path: int | None = None
    label: int | None = None
    writer: int | None = None
    split: int | None = None


def find_roles(table: Table, options: Options, path: int | None = None, index: int = 0) -> Roles:
    """Find the labels, writers and splits. The first `index` columns only name the rows."""
    others = [i for i in range(table.width) if i != path]
    writer = table.column(WRITER_NAMES)
    filled = (i for i in others if i != writer and all(split_named(r.cell(i)) for r in table.rows))
    split = next(iter(table.columns("split")), next(filled, None))
    for row in table.rows if split is not None else ():
        if not split_of(said := row.cell(split)):
            raise InputError(f"{row.place}: the split {said!r} is neither train nor test")
    others = [i for i in others if i not in (writer, split)]
    wanted = options.label_column
    if wanted == "none" or options.has_labels:
        return Roles(path, None, writer, split)
    label = None if wanted in PLACES else named_label(table, others, options)
    if label is None:
        never = table.columns(_NEVER_LABELS)
        others = [i for i in others if i >= index and i not in never]
        if len(others) > 1 and wanted not in ("first", "last"):
            raise InputError("several columns could be the label; name one with --label-column")
        label = others[-1 if wanted == "last" else 0] if others else None
    return Roles(path, label, writer, split)


def named_label(table: Table, among: Iterable[int], options: Options) -> int | None:
    """Return the column that is named for the labels. One that the user names must exist."""
    wanted = None if options.label_column in PLACES else options.label_column
    found = label_column({i: table.names[i] for i in among if table.names}, wanted, options.fields)
    if wanted and found is None:
        raise InputError(
            f"no column is named '{wanted}'; --label-column takes a name, {', '.join(PLACES)}"
        )
    return found


def described(
    digits: Digits, table: Table, roles: Roles, groups: Sequence[Sequence[int]] | None = None
) -> Digits:
    """Give digits their labels, writers and own columns. `groups` are the rows of each."""
    groups = [[row] for row in range(len(digits))] if groups is None else groups
    columns = [list(map(unescape, table.cells(i))) for i in range(table.width)]

    def merged(cells: list[str]) -> list[str]:
        return ["; ".join(filter(None, dict.fromkeys(cells[r] for r in rows))) for rows in groups]

    if roles.label is not None:
        labels, author = columns[roles.label], table.column(AUTHOR_NAMES)
        is_value = roles.label in table.columns(VALUE_NAME)
        if not is_value and as_labels(set(labels) - _NOTHING).dtype.kind == "i":
            labels = ["" if label in _NOTHING else label for label in labels]
        authors = [row.cell(author) or row.place for row in table.rows]
        answers = [[(authors[row], labels[row]) for row in rows] for rows in groups]
        digits = with_answers(digits, answers, is_value)
    if roles.writer is not None:
        digits = with_writers(digits, merged(columns[roles.writer]))
    places = {role: place for role, place in roles._asdict().items() if place is not None}
    names = table.names or [f"column {i + 1}" for i in range(table.width)]
    if not table.names:
        names = [next((r for r in places if places[r] == i), name) for i, name in enumerate(names)]
    own = zip(map(unescape, names), map(merged, columns), strict=True)
    return with_columns(digits, own, path=roles.path, label=roles.label)
