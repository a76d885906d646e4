"""The one join of a table to digits, for labels, writers, corrections, predictions and features.

If any column names the rows, the table is matched by it. A name is a digit's id, the end of its
file's path, or what its source called it; whole numbers from 0 or 1 that leave none out are row
numbers. The caller refuses what does not match. Only a table without such a column has no more
to go by than its order.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits
from ._files import is_path, printable, reading
from ._labels import label_text
from ._names import ANSWER_NAMES, ID_NAMES, heading, split_of
from ._pictures import is_picture
from ._tables import Row, Table, as_frame, counts_up, frame_table, numbers, read_rows, unescape

_TITLE_ROWS = 10  # that may stand above a header
_TEST_PREFIX = re.compile(r"^test/|^test-(?=\d+$)")  # what `with_test` puts before an id
# What Label Studio puts before the path of a local file, and before the name of an uploaded one.
_LABEL_STUDIO = re.compile(r".*/data/(?:local-files/\?d=|upload/\d+/[0-9a-f]{8}-)(.+)")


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
        found = self._by_key.get(key) or self._endings(key.count("/") + 1).get(key)
        # In older runs, each further row of a list for one picture was a digit, such as a.png#2.
        return found or self._by_key.get(re.sub(r"#\d+$", "", key))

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
class Joined(Table):
    """A table, and the digits that its rows name."""

    id_at: int | None = None
    """The column that names the rows, if any does."""
    found: Mapping[str, str | None] = field(default_factory=dict)
    """The id for each of its cells that fits a digit; None if it fits several."""
    example: str = ""
    """A digit's id, for messages."""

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


def join(table: Table, digits: Digits) -> Joined:
    """Find the column that names a table's rows, and match it to the digits."""
    index = IdIndex.of(digits)
    table = Joined(table.names, table.rows, example=next(iter(digits.ids.tolist()), ""))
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
def joining(
    source: Any, digits: Digits, what: str, column: str, exact: bool = False
) -> Iterator[Joined]:
    """Join a file, a DataFrame, or a mapping whose values are `column`. Errors name the source."""
    with reading(source if is_path(source) else what):
        if is_path(source):
            if not (rows := list(read_rows(Path(source).expanduser(), exact=exact))):
                raise InputError("it is empty")
            yield join(with_header(rows, digits), digits)
        elif (frame := as_frame(source)) is not None:
            # Whole numbers without a name are where the rows happen to have come from.
            is_left_over = frame.index.dtype.kind in "iu" and frame.index.name != "id"
            table = frame_table(frame.reset_index(drop=True) if is_left_over else frame)
            yield join(Table(table.names, [row for row in table.rows if any(row.cells)]), digits)
        elif isinstance(source, Mapping | pd.Series):
            entries = [
                Row(f"entry {number}", [str(id), "" if pd.isna(value) is True else str(value)])
                for number, (id, value) in enumerate(source.items(), 1)
            ]
            yield join(Table(["id", column], entries), digits)
        else:
            raise InputError(f"expected a file, a DataFrame or a dict; got {type(source).__name__}")


def rows_of_each(table: Joined, ids: Sequence[str], what: str) -> list[list[int]]:
    """Return the places of each digit's rows.

    There may be rows for other digits, or digits without a row. Both at once are a mismatch.
    """
    found: dict[str | None, list[int]] = {}
    for place, row in enumerate(table.rows):
        with at(row, table.width):
            found.setdefault(table.find(row), []).append(place)
    missing = [id for id in ids if id not in found]
    if missing and None in found:
        stray = table.rows[found[None][0]].cell(table.id_at)
        if len(found) == 1:
            raise InputError(
                f"none of its ids, such as {stray!r}, is a digit's, such as {ids[0]!r}"
            )
        raise InputError(
            f"{len(missing):,} digits have no {what}, such as {missing[0]!r}; and no digit has "
            f"the id {stray!r}"
        )
    return [found.get(id, []) for id in ids]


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


def with_header(rows: list[Row], digits: Digits) -> Table:
    """Find a file's header: it has known headings, and stands above the first digit's row."""
    index = IdIndex.of(digits)
    for number, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if len(cells) < 2:
            continue
        said = [heading(cell) for cell in cells if cell or not number]
        names_ids = any(re.fullmatch(ID_NAMES, name) for name in said)
        if not names_ids and any(cell in index for cell in cells):
            break
        if names_ids or any(re.fullmatch(ANSWER_NAMES, name) for name in said):
            return Table(cells, rows[number + 1 :])
    return Table([], rows)


def _naming_columns(table: Joined) -> tuple[list[int], list[int], list[int]]:
    """Return the columns that may name the rows, by their headings or as few cells repeat.

    They come in three kinds: text, whole numbers that count up, and other whole numbers.
    """
    headed, values = table.columns(ID_NAMES), table.columns(ANSWER_NAMES)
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
        if page and page.start is None:
            yield page.path, id


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Make a dict in which a key that would have several values has None."""
    found: dict[str, str | None] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else None
    return found


def _key(id: str) -> str:
    if "/data/" in id and (served := _LABEL_STUDIO.fullmatch(id)):
        id = unquote(served[1])
    text = unicodedata.normalize("NFC", printable(id)).replace("\\", "/")
    return re.sub(r"\r\n?", "\n", text).strip().removeprefix("./")
