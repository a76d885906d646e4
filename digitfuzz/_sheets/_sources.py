"""Which pictures are to be cut, what each is called, and where its labels come from."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._checks import InputError, counted
from ..datasets import Folder, is_readable
from ._labels import Key, RowLabels

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_KEY_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Source:
    """A picture file to be cut."""

    path: Path
    name: str  # no other has it
    labels: RowLabels | Key | None


def list_sources(
    sheets: Paths, row_labels: Iterable[Any] | None, key: Paths | None
) -> list[Source]:
    """Check all that the user named, before any sheet is cut."""
    if row_labels is not None and key is not None:
        raise InputError("give row labels or a key, not both")
    paths = [picture for path in _paths(sheets) for picture in _pictures(path)]
    if not paths:
        raise InputError("there are no sheets to cut")
    for path, count in Counter(path.resolve() for path in paths).items():
        if count > 1:
            raise InputError(f"{path}: this sheet is given twice")
    labels: list[RowLabels | Key | None] = [None] * len(paths)
    if key is not None:
        labels = [Key.read(path) for path in _keys(_paths(key), paths)]
    elif row_labels is not None:
        labels = [RowLabels.of(row_labels)] * len(paths)
    return list(map(Source, paths, _names(paths), labels))


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _pictures(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    pictures = [path / name for name in Folder(path).files if is_readable(name)]
    if not pictures:
        raise InputError(f"{path}: this folder holds no pictures")
    return pictures


def _keys(keys: list[Path], sheets: list[Path]) -> list[Path]:
    """Return the key of each sheet: one for all, one each, or its namesake in a folder."""
    if len(keys) not in (1, len(sheets)):
        raise InputError(
            f"there are {counted(len(keys), 'key')} for {counted(len(sheets), 'sheet')}"
        )
    for key in keys:
        if not key.exists():
            raise InputError(f"{key}: there is no such key")
    if len(keys) > 1 or not keys[0].is_dir():
        return keys * (len(sheets) // len(keys))
    stem, count = Counter(sheet.stem for sheet in sheets).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{keys[0]}: it cannot hold a key for each of {count} sheets called {stem}"
        )
    return [_namesake(keys[0], sheet) for sheet in sheets]


def _namesake(folder: Path, sheet: Path) -> Path:
    found = [path for end in _KEY_SUFFIXES if (path := folder / (sheet.stem + end)).is_file()]
    if len(found) != 1:
        raise InputError(
            f"{folder}: it has {counted(len(found), 'key')} for {sheet.name}, and needs one, "
            f"such as {sheet.stem}.txt"
        )
    return found[0]


def _names(paths: list[Path]) -> list[str]:
    """Call sheets by their stems. Namesakes get their folder too, and if need be a number."""
    names = [_plain(path.stem) for path in paths]
    stems = Counter(map(str.casefold, names))
    taken: set[str] = set()
    for index, path in enumerate(paths):
        name = names[index]
        if stems[name.casefold()] > 1:
            name = _plain(f"{path.resolve().parent.name}-{name}")
        names[index] = unused(name, taken)
    return names


def unused(name: str, taken: set[str]) -> str:
    """Take a name, with a number if it is taken already, even in another case."""
    free, number = name, 1
    while free.casefold() in taken:
        number += 1
        free = f"{name}-{number}"
    taken.add(free.casefold())
    return free


def _plain(name: str) -> str:
    """Replace what some system would not have in a folder's name."""
    return re.sub(r'[\\:*?"<>|\x00-\x1f\ud800-\udfff]', "_", name).strip(" .") or "sheet"
