"""A folder's visible contents, listed once."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from .._pictures import is_picture

CHANGES_HEADER = ("id", "change", "old_label", "new_label")  # of an export's log

_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}
_OURS = {"digitfuzz-preview.png", "cuts-overview"}
_RUN_MARKS = ({"model.json", "gallery.png"}, {"summary.json", "samples.csv", "report.html"})
_NUMBER = re.compile(r"\d+")


class Folder:
    """Files and folders in natural order, without hidden ones, litter and our own output.

    `prefix` is its path from the source, with a final slash; `ignored` are files given apart.
    """

    def __init__(
        self, path: Path, ignored: frozenset[Path] = frozenset(), above: "Folder | None" = None
    ) -> None:
        self.path, self._ignored = path, ignored
        self.prefix: str = f"{above.prefix}{path.name}/" if above else ""
        self.root: Path = above.root if above else path
        real = path.resolve()
        self._ancestors: set[Path] = {real, *(above._ancestors if above else ())}
        hidden = _LITTER | _OURS | {file.name.lower() for file in ignored if file.parent == real}
        with os.scandir(path) as found:
            is_dir = {
                entry.name: entry.is_dir()
                for entry in found
                if not entry.name.startswith((".", "~$")) and entry.name.lower() not in hidden
            }
        names = sorted(is_dir, key=_natural)
        self._subfolders = [name for name in names if is_dir[name]]
        self.files = [name for name in names if not is_dir[name] and not _is_log(path, name)]

    @cached_property
    def folders(self) -> list["Folder"]:
        """Its folders, following links but not in circles."""
        paths = (self.path / name for name in self._subfolders)
        found = (
            Folder(p, self._ignored, self) for p in paths if p.resolve() not in self._ancestors
        )
        # A run's gallery would pass for a class.
        return [one for one in found if not any(map(set(one.files).issuperset, _RUN_MARKS))]

    @cached_property
    def has_pictures(self) -> bool:
        """Whether there is a picture at any depth."""
        return any(map(is_picture, self.files)) or any(one.has_pictures for one in self.folders)

    def walk(self) -> Iterator[str]:
        """Yield the path, from the source, of every file at any depth."""
        below = {folder.path.name: folder for folder in self.folders}
        for name in sorted([*self.files, *below], key=_natural) if below else self.files:
            if name in below:
                yield from below[name].walk()
            else:
                yield self.prefix + name


def _natural(name: str) -> tuple[str, str]:
    return _NUMBER.sub(lambda number: number[0].zfill(20), name), name


def _is_log(folder: Path, name: str) -> bool:
    if not name.endswith("changes.csv"):
        return False
    with (folder / name).open("rb") as file:
        return file.readline(100).strip() == ",".join(CHANGES_HEADER).encode()
