"""The one join of a table to digits, for labels, writers, corrections, predictions and features.

If any column names the rows, the table is matched by it. A name is a digit's id, the end of its
file's path, or what its source called it; whole numbers from 0 or 1 that leave none out are row
numbers. The caller refuses what does not match. Only a table without such a column has no more
to go by than its order.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits
from ._files import check_format, printable, reading
from ._labels import label_text
from ._names import (
    CORRECTION_NAMES,
    LABEL_NAMES,
    PREDICTED_NAMES,
    VALUE_NAME,
    WRITER_NAMES,
    heading,
    split_of,
)
from ._pictures import is_picture
from ._tables import Row, as_frame, counts_up, frame_rows, numbers, read_rows, unescape

# An image's name, id or path, however that is spelt; a row's number; or pandas's nameless index.
ID_NAMES = r"(image|img|file|sample)? ?(id|path|file|(file ?)?name)|image|img|index|unnamed: 0|"
_VALUE_NAMES = "|".join(
    [*LABEL_NAMES, *WRITER_NAMES, VALUE_NAME, CORRECTION_NAMES, PREDICTED_NAMES]
)
_TITLE_ROWS = 10  # that may stand above a header
_TEST_PREFIX = re.compile(r"^test/|^test-(?=\d+$)")  # what `with_test` puts before an id


class IdIndex:
    """Finds digits by their ids, whatever became of slashes and accents, or by their paths' ends.

    `others` are further names, each with its id. A name that fits several digits finds none.
    """

    def __init__(self, ids: Iterable[str], others: Iterable[tuple[str, str]] = ()) -> None:
        self._ids, self._others = set(map(str, ids)), others
        self._by_depth: dict[int, dict[str, str | None]] = {}

    @classmethod
    def of(cls, digits: Digits) -> "IdIndex":
        """Index digits by all their names."""
        return cls(digits.ids.tolist(), _other_names(digits))

    def __contains__(self, typed: str) -> bool:
        """Whether a name fits any digit, even if not only one."""
        key = _key(unescape(typed))
        return self.find(typed) is not None or key in self._endings(key.count("/") + 1)

    def find(self, typed: str) -> str | None:
        """Return the one id that `typed` stands for, or None."""
        for spelling in (unescape(typed), typed):
            if spelling in self._ids:
                return spelling
        key = _key(unescape(typed))
        return self._by_key.get(key) or self._endings(key.count("/") + 1).get(key)

    @cached_property
    def _by_key(self) -> dict[str, str | None]:
        return _unique((_key(id), id) for id in self._ids)

    @cached_property
    def _names(self) -> list[tuple[str, str]]:
        names = [(_key(name), id) for name, id in (*((id, id) for id in self._ids), *self._others)]
        return names + [(name.rpartition(".")[0], id) for name, id in names if is_picture(name)]

    def _endings(self, depth: int) -> dict[str, str | None]:
        if depth not in self._by_depth:
            ends = (("/".join(name.split("/")[-depth:]), id) for name, id in self._names if name)
            self._by_depth[depth] = _unique(ends)
        return self._by_depth[depth]


@dataclass(frozen=True)
class Joined:
    """A table, and the digits that its rows name. Without a header, `names` is empty."""

    names: list[str]
    rows: list[Row]
    id_at: int | None = None
    """The column that names the rows, if any does."""
    found: Mapping[str, str | None] = field(default_factory=dict)
    """The id for each of its cells that fits a digit; None if it fits several."""
    example: str = ""
    """A digit's id, for messages."""

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.names) or max((len(row.cells) for row in self.rows[:1]), default=0)

    def columns(self, pattern: str) -> list[int]:
        """Return the columns whose headings match a regular expression."""
        return [i for i, name in enumerate(self.names) if re.fullmatch(pattern, heading(name))]

    def column(self, pattern: str) -> int | None:
        """Return the first such column, or None."""
        return next(iter(self.columns(pattern)), None)

    def cells(self, column: int | None) -> list[str]:
        """Return a column's cells."""
        return [row.cell(column) for row in self.rows]

    def others(self) -> list[int]:
        """Return the columns that hold neither the ids nor a nameless index."""
        return [i for i in range(self.width) if i != self.id_at and self.names[i : i + 1] != [""]]

    def find(self, row: Row) -> str | None:
        """Return the id of a row's digit, or None if it is not among these digits."""
        if (typed := row.cell(self.id_at)) in self.found and self.found[typed] is None:
            raise InputError(f"{typed!r} fits several digits; write ids such as {self.example!r}")
        return self.found.get(typed)

    def require(self, row: Row) -> str:
        """As `find`, but a row for no digit is an error."""
        if (id := self.find(row)) is None:
            typed = row.cell(self.id_at or 0)
            raise InputError(f"no digit has the id {typed!r}; theirs are like {self.example!r}")
        return id


def join(rows: Iterable[Row], digits: Digits, has_header: bool = False) -> Joined:
    """Find a table's header and the column that names its rows, and match that to the digits."""
    rows, index = list(rows), IdIndex.of(digits)
    start = 1 if has_header else _first_body_row(rows, index)
    example = next(iter(digits.ids.tolist()), "")
    table = Joined(rows[start - 1].cells if start else [], rows[start:], example=example)
    texts, counters, shuffled = _naming_columns(table)
    # Text comes first, since a row's number may be some other file's name by chance. Numbers that
    # only count the rows come last, since a table may be numbered afresh after it was sorted.
    is_named = any(i in table.columns(ID_NAMES) or _holds_paths(table, i) for i in texts)
    for column in texts if is_named else [*texts, *shuffled, *counters]:
        keys = table.cells(column)
        found = _match(keys, digits, index)
        if not found and (column in shuffled or not (texts or shuffled)):
            found = _by_row_number(keys, digits)
        if found:
            return replace(table, id_at=column, found=found)
    return replace(table, id_at=next(iter([*texts, *shuffled, *counters]), None))


@contextmanager
def joining(source: Any, digits: Digits, what: str, column: str) -> Iterator[Joined]:
    """Join a file, a DataFrame, or a mapping whose values are `column`. Errors name the source."""
    is_file = isinstance(source, str | os.PathLike)
    with reading(source if is_file else what):
        if is_file:
            check_format(path := Path(source).expanduser())
            if not (rows := list(read_rows(path))):
                raise InputError("it is empty")
            yield join(rows, digits)
        elif (frame := as_frame(source)) is not None:
            yield join(frame_rows(frame), digits, has_header=True)
        elif isinstance(source, Mapping | pd.Series):
            entries = (
                Row(f"entry {number}", [str(id), "" if pd.isna(value) is True else str(value)])
                for number, (id, value) in enumerate(source.items(), 1)
            )
            yield join([Row("header", ["id", column]), *entries], digits, has_header=True)
        else:
            raise InputError(f"expected a file, a DataFrame or a dict; got {type(source).__name__}")


def one_for_each(table: Joined, values: Sequence[Any], ids: Sequence[str], what: str) -> list[Any]:
    """Return the value of each digit's row. Rows for other digits are harmless."""
    found: dict[str, Any] = {}
    for row, value in zip(table.rows, values, strict=True):
        with at(row, table.width):
            id = table.find(row)
            if id is not None and found.setdefault(id, value) != value:
                raise InputError(f"{id!r} already has another row, with other {what}s")
    missing = [id for id in ids if id not in found]
    strays = [row.cell(table.id_at) for row in table.rows if table.find(row) is None]
    if missing and not found and strays:
        raise InputError(
            f"none of its ids, such as {strays[0]!r}, is a digit's, such as {ids[0]!r}"
        )
    if missing:
        stray = f"; and no digit has the id {strays[0]!r}" if strays else ""
        raise InputError(f"{len(missing):,} digits have no {what}, such as {missing[0]!r}{stray}")
    return [found[id] for id in ids]


def check_width(row: Row, width: int) -> None:
    """Refuse a row that is wider than its table."""
    if len(row.cells) > width:
        raise InputError(f"{row.place} has more than {width} columns")


@contextmanager
def at(row: Row, width: int) -> Iterator[None]:
    """Check a row's width, and put its place before any error."""
    check_width(row, width)
    try:
        yield
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from None


def _first_body_row(rows: list[Row], index: IdIndex) -> int:
    """Return where the rows begin: below known headings, and no later than the first digit's."""
    for number, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if len(cells) < 2:
            continue
        said = [heading(cell) for cell in cells if cell or not number]
        if any(re.fullmatch(ID_NAMES, name) for name in said):
            return number + 1
        if any(cell in index for cell in cells):
            break
        if any(re.fullmatch(_VALUE_NAMES, name) for name in said):
            return number + 1
    return 0


def _naming_columns(table: Joined) -> tuple[list[int], list[int], list[int]]:
    """Return the columns that may name the rows, by their headings or as few cells repeat.

    They come in three kinds: text, whole numbers that count up, and other whole numbers.
    """
    headed, values = table.columns(ID_NAMES), table.columns(_VALUE_NAMES)
    columns = [i for i in range(table.width) if i not in values]
    if not values:  # the table is there to say something, so one column at least does that
        plain = [i for i in columns if not _holds_paths(table, i)]
        values = ([i for i in plain if i not in headed] or plain)[-1:]
    columns = [i for i in columns if i not in values] if table.width > 1 else []
    texts, counters, shuffled = list[int](), list[int](), list[int]()
    for column in sorted(columns, key=lambda i: (i not in table.columns("id"), i not in headed)):
        first = label_text(table.rows[0].cell(column)) if table.rows else ""
        is_known = column in headed or not (table.names or column)
        if not (is_known or first.isdecimal() or np.isnan(numbers([first])[0])):
            continue  # measurements
        distinct = len(set(cells := table.cells(column)) - {""})
        if not first.isdecimal() and (is_known or 2 * distinct > len(cells)):
            texts.append(column)
        elif is_known or distinct == len(cells):
            (counters if counts_up(numbers(cells)) else shuffled).append(column)
    return texts, counters, shuffled


def _holds_paths(table: Joined, column: int) -> bool:
    return any(is_picture(row.cell(column)) for row in table.rows[:1])


def _match(keys: list[str], digits: Digits, index: IdIndex) -> dict[str, str | None]:
    """Match names to digits, and to one split if they are just the names of that split."""
    exact = [found for found in _one_split_matches(keys, digits) if found]
    if len(exact) > 1:
        raise InputError(
            f"its ids, such as {keys[0]!r}, fit the training and the test digits alike; keep the "
            "rows of one, and begin each id with train/ or test/"
        )
    if exact:
        return exact[0]
    found = {key: index.find(key) for key in keys if key in index}
    return found or _without_folder(keys, digits, index)


def _one_split_matches(keys: list[str], digits: Digits) -> Iterator[dict[str, str | None]]:
    """Yield the ways in which the names and the digits pair off, if either has two splits.

    Separate test digits are renamed when they join an analysis. So the name that `predict` gives
    a test digit may be a training digit's in a run, and the other way round.
    """
    names = {key: key for key in keys}
    if len(set(digits.splits.tolist())) > 1:
        for split in ("train", "test"):
            if np.count_nonzero(digits.splits == split) == len(names):
                yield _paired(names, digits.select(split=split))
        return
    tests = {k: _TEST_PREFIX.sub(lambda m: "train-" * (m[0] == "test-"), k) for k in names}
    tests = {key: own for key, own in tests.items() if own != key}
    others = {key: key for key in names if key not in tests}
    if tests and not set(digits.ids.tolist()).isdisjoint(others):
        yield from (_paired(some, digits) for some in (others, tests) if len(some) == len(digits))


def _paired(names: dict[str, str], digits: Digits) -> dict[str, str | None]:
    """Return the id for each key, if their names are those of all the digits; else nothing."""
    index = IdIndex.of(digits)
    found = {key: index.find(name) for key, name in names.items()}
    return found if len(set(found.values()) - {None}) == len(digits) else {}


def _without_folder(keys: list[str], digits: Digits, index: IdIndex) -> dict[str, str | None]:
    """Match paths for all the digits that begin with one folder too many, as on another machine."""
    paths = {key: _key(key).split("/") for key in keys}
    split = split_of(Path(digits.source).name) or "train"
    for depth in range(1, max(map(len, paths.values()), default=0)):
        ids = {key: index.find("/".join(path[depth:])) for key, path in paths.items()}
        found = {key: id for key, id in ids.items() if id}
        folders = {tuple(paths[key][:depth]) for key in found}
        is_whole = len(folders) == 1 and len(set(found.values())) == len(digits)
        if is_whole and split_of(folders.pop()[-1]) in (None, split):
            return dict(found)
    return {}


def _by_row_number(keys: list[str], digits: Digits) -> dict[str, str | None]:
    """Match whole numbers from 0 or from 1, if there is just one for each digit."""
    rows = numbers(keys).astype(float)
    is_whole = len(keys) == len(digits) > 0 and rows.min() in (0, 1) and counts_up(np.sort(rows))
    if not is_whole or (digits.aliases is not None and not counts_up(rows)):
        return {}
    return dict(zip(keys, digits.ids[(rows - rows.min()).astype(int)].tolist(), strict=True))


def _other_names(digits: Digits) -> Iterator[tuple[str, str]]:
    ids, has_splits = digits.ids.tolist(), len(set(digits.splits.tolist())) > 1
    own = ids if digits.aliases is None else digits.aliases.tolist()
    for id, alias, split, page in zip(ids, own, digits.splits, digits.pages(), strict=True):
        yield f"{split}/" * has_splits + (alias or id), id
        if page and page.offset is None:
            yield page.path, id


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Make a dict in which a key that would have several values has None."""
    found: dict[str, str | None] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else None
    return found


def _key(id: str) -> str:
    text = unicodedata.normalize("NFC", printable(id)).replace("\\", "/")
    return re.sub(r"\r\n?", "\n", text).strip().removeprefix("./")
