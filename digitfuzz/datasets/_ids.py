"""Ids: how they are spelt, and finding one as a person or a spreadsheet gives it back."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

from .._checks import InputError
from ._csv import unescape


def printable(name: str) -> str:
    r"""Spell the bytes of a file's name that are not UTF-8 as in ``caf\xe9``."""
    if name.isascii():
        return name
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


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
