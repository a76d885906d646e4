"""What a user's table says of its digits, be it a list of paths, of pixels or of labels alone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ..._checks import InputError
from .._digits import Digits, with_labels, with_splits, with_writers
from .._files import Options
from .._labels import as_labels, as_texts, label_text
from .._names import (
    AUTHOR_NAMES,
    LIKELIEST_LABELS,
    NEVER_LABELS,
    PLACES,
    VALUE_NAME,
    WRITER_NAMES,
    heading,
    split_named,
    split_of,
)
from .._tables import Table, unescape

_NOTHING = {"", "NA", "NaN", "nan", "NULL", "#N/A"}  # among numbers, as R, SQL and Excel write it

Roles = dict[str, int | None]
"""The column, if there is one, of the "path", "label", "writer", "split" and "index"."""


def find_roles(table: Table, options: Options, path: int | None = None, index: int = 0) -> Roles:
    """Find the labels, writers and splits. The first `index` columns only name the rows."""
    writer = table.column(WRITER_NAMES)
    others = [i for i in range(table.width) if i not in (path, writer)]
    filled = (i for i in others if all(split_named(row.cell(i)) for row in table.rows))
    split = next(iter(table.columns("split")), next(filled, None))
    for row in table.rows if split is not None else ():
        if not split_of(said := row.cell(split)):
            raise InputError(f"{row.place}: the split {said!r} is neither train nor test")
    is_wanted = options.label_column != "none" and not options.has_labels
    others = [i for i in others if i != split]
    label = find_label(table, others, options, index) if is_wanted else None
    return {"path": path, "label": label, "writer": writer, "split": split}


def find_label(table: Table, among: list[int], options: Options, index: int = 0) -> int | None:
    """Return the column that is named for the labels, or else the only one that could hold them."""
    if (named := named_label(table, among, options)) is not None:
        return named
    among = [i for i in among if i >= index and i not in table.columns(NEVER_LABELS)]
    if len(among) > 1 and options.label_column not in ("first", "last"):
        raise InputError("several columns could be the label; name one with --label-column")
    return among[-1 if options.label_column == "last" else 0] if among else None


def named_label(table: Table, among: Iterable[int], options: Options) -> int | None:
    """Return the column that the user names, which must exist, or else the likeliest by name."""
    if (wanted := options.label_column) in PLACES:
        return None
    # Beside an x, a y is a coordinate.
    usual = [VALUE_NAME] * options.fields + [*LIKELIEST_LABELS][: 2 if table.columns("x") else 3]
    for pattern in [re.escape(heading(wanted))] if wanted else usual:
        found = [i for i in table.columns(pattern) if i in among]
        if len(found) > 1 and not wanted:
            rivals = " or ".join(repr(table.names[i]) for i in found)
            raise InputError(f"{rivals} could be the label; name one with --label-column")
        if found:
            return found[0]
    if wanted:
        raise InputError(
            f"no column is named '{wanted}'; --label-column takes a name, {', '.join(PLACES)}"
        )
    return None


def described(
    digits: Digits, table: Table, roles: Roles, groups: Sequence[Sequence[int]] | None = None
) -> Digits:
    """Give digits all that a table says of them. `groups` are the rows of each."""
    groups = [[row] for row in range(len(digits))] if groups is None else groups
    at = {role: place for role, place in roles.items() if place is not None}
    cells = [list(map(unescape, table.cells(i))) for i in range(table.width)]
    merged = [
        ["; ".join(filter(None, dict.fromkeys(column[row] for row in rows))) for rows in groups]
        for column in cells
    ]
    if "label" in at:
        digits = _with_answers(digits, table, at["label"], groups)
    if "writer" in at:
        digits = with_writers(digits, merged[at["writer"]])
    if "index" in at:
        aliases, rows = as_texts(cells[at["index"]]), np.arange(len(digits))
        if not any((aliases == (rows + first).astype(str)).all() for first in (0, 1)):
            digits = replace(digits, aliases=aliases)
    if "split" in at and "path" not in at:  # a list's pictures are read with their splits
        digits = with_splits(digits, cells[at["split"]])
    names = {place: role for role, place in at.items() if role != "index"}
    headings = table.names or [names.get(i, f"column {i + 1}") for i in range(table.width)]
    columns, named = dict(digits.columns), dict(digits.roles)
    for place, (name, own) in enumerate(zip(map(unescape, headings), merged, strict=True)):
        role = names.get(place) if names.get(place) in ("path", "label") else None
        if role or name not in columns or columns[name].tolist() != own:  # two may share ids
            free = next(
                one for n in count() if (one := f"{name}.{n}" if n else name) not in columns
            )
            columns[free] = np.array(own, object)
            named |= {role: free} if role else {}
    return replace(digits, columns=columns, roles=named)


def _with_answers(
    digits: Digits, table: Table, column: int, groups: Sequence[Sequence[int]]
) -> Digits:
    """Label each digit by the majority of its rows, and record the disputes."""
    said, author = list(map(unescape, table.cells(column))), table.column(AUTHOR_NAMES)
    is_value = column in table.columns(VALUE_NAME)
    if not is_value and as_labels(set(said) - _NOTHING).dtype.kind == "i":
        said = ["" if label in _NOTHING else label for label in said]
    authors = [row.cell(author) or row.place for row in table.rows]
    labels, disputed = [], {}
    for id, rows in zip(digits.ids.tolist(), groups, strict=True):
        given = [said[row] for row in rows if said[row]]
        if len(set(given)) > 1:
            votes = Counter(given if is_value else map(label_text, given)).most_common()
            if len(votes) > 1:
                disputed[id] = tuple((authors[row], said[row]) for row in rows if said[row])
                given = [votes[0][0]] if votes[0][1] > votes[1][1] else []
        labels.append(given[0] if given else "")
    return with_labels(replace(digits, disputed=disputed), labels, is_value)
