"""The one join of a table to digits: which column names them, and which digit a name means."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import InputError
from ._files import check_format, printable, reading
from ._names import heading
from ._tables import Row, frame_rows, read_rows, unescape

_ID_NAMES = ("id", "path", "file", "filename", "file name", "image", "image id")
_TITLE_ROWS = 10  # that may stand above a header


class IdIndex:
    """Finds ids, whatever became of their slashes, line ends and accents."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = set(map(str, ids))

    def find(self, typed: str) -> str | None:
        """Return the one id that `typed` stands for, or None."""
        for spelling in (unescape(typed), typed):
            if spelling in self._ids:
                return spelling
        return self._by_key.get(_key(unescape(typed)))

    def require(self, typed: str) -> str:
        """As `find`, but an unknown id is an error."""
        if (id := self.find(typed)) is None:
            raise InputError(f"no digit has the id {typed!r}")
        return id

    @cached_property
    def _by_key(self) -> dict[str, str | None]:
        return unique_keys((_key(id), id) for id in self._ids)


def unique_keys(pairs: Iterable[tuple[str, str]]) -> dict[str, str | None]:
    """Make a dict in which a key that would have several values has None."""
    found: dict[str, str | None] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else None
    return found


def _key(id: str) -> str:
    text = unicodedata.normalize("NFC", printable(id)).replace("\\", "/")
    return re.sub(r"\r\n?", "\n", text).strip().removeprefix("./")


@dataclass(frozen=True)
class Keyed:
    """A table and its column of ids. Without a header, `names` is empty and ids come first."""

    names: list[str]
    id_at: int
    rows: list[Row]

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Keyed":
        """Find the header by its name for the ids, which pandas leaves empty for an index."""
        rows = list(rows)
        for start, (_, names) in enumerate(rows[:_TITLE_ROWS], 1):
            said = list(map(heading, names))
            at = [said.index(name) for name in _ID_NAMES if name in said]
            if len(names) > 1 and (at or (start == 1 and not names[0])):
                return cls(names, at[0] if at else 0, rows[start:])
        return cls([], 0, rows)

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

    def others(self) -> list[int]:
        """Return the columns that hold neither the ids nor a nameless index."""
        return [i for i in range(self.width) if i != self.id_at and self.names[i : i + 1] != [""]]


@contextmanager
def keyed_table(source: Any, what: str, column: str) -> Iterator[Keyed]:
    """Read a file, a DataFrame, or a mapping whose values are `column`. Errors name the source."""
    is_file = isinstance(source, str | os.PathLike)
    with reading(source if is_file else what):
        if is_file:
            check_format(path := Path(source).expanduser())
            if not (rows := list(read_rows(path))):
                raise InputError("it is empty")
            yield Keyed.of(rows)
        elif isinstance(source, pd.DataFrame):
            yield Keyed.of(frame_rows(source))
        elif isinstance(source, Mapping | pd.Series):
            rows = [
                Row(f"entry {number}", [str(id), "" if pd.isna(value) is True else str(value)])
                for number, (id, value) in enumerate(source.items(), 1)
            ]
            yield Keyed(["id", column], 0, rows)
        else:
            raise InputError(f"expected a file, a DataFrame or a dict; got {type(source).__name__}")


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
    except ValueError as error:
        raise InputError(f"{row.place}: {error}") from None
