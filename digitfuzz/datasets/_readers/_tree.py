"""A folder's visible contents, listed once."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ..._checks import InputError
from ..._output import lies_in
from .._names import CHANGES_HEADER, split_named
from .._pictures import is_picture

_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}
_SPARKS = {"_success", "_metadata", "_common_metadata"}
_OURS = {"digitfuzz-preview.png", "cuts-overview"}
_RUN_MARKS = ({"model.json", "model.npz"}, {"summary.json", "samples.csv", "report.html"})
_NUMBER = re.compile(r"\d+")


class Folder:
    """Files and folders in natural order, without hidden ones, litter and our own output.

    `prefix` is its path from the source, with a final slash; `ignored` are files given apart.
    """

    def __init__(self, path: Path, ignored: Sequence[Path] = (), above: "Folder | None" = None):
        self.path, self._ignored = path, ignored
        self.prefix: str = f"{above.prefix}{path.name}/" if above else ""
        self.root: Path = above.root if above else path
        self._ancestors: set[Path] = {path.resolve(), *(above._ancestors if above else ())}
        hidden = _LITTER | _SPARKS | _OURS
        hidden |= {file.name.lower() for file in ignored if file.parent.samefile(path)}
        with os.scandir(path) as found:
            is_dir = {entry.name: entry.is_dir() for entry in found}
        self._is_run = any(map(set(is_dir).issuperset, _RUN_MARKS))
        hidden |= _files_of_run(path, is_dir) if self._is_run else set()
        # macOS keeps a file's metadata in another, whose name begins with "._".
        self._dotted = [name for name in is_dir if re.match(r"\.(?!_)", name) and is_picture(name)]
        shown = (n for n in is_dir if not n.startswith((".", "~$")) and n.lower() not in hidden)
        names = self._names = sorted(shown, key=_natural)
        self._subfolders = [name for name in names if is_dir[name]]
        self.files = [name for name in names if not is_dir[name] and not _is_log(path, name)]

    @cached_property
    def folders(self) -> list["Folder"]:
        """Its folders, following links but not in circles."""
        paths = (self.path / name for name in self._subfolders)
        found = (
            Folder(p, self._ignored, self) for p in paths if p.resolve() not in self._ancestors
        )
        # Of a run's folder, only the user's own pictures, or the table of a split, can be data.
        return [
            one
            for one in found
            if not one._is_run or one.has_pictures or (one.files and split_named(one.path.name))
        ]

    @cached_property
    def has_pictures(self) -> bool:
        """Whether there is a picture at any depth."""
        return any(map(is_picture, self.files)) or any(one.has_pictures for one in self.folders)

    @cached_property
    def paths(self) -> list[str]:
        """The path, from the source, of every file at any depth."""
        below = {name: [self.prefix + name] for name in self.files}
        below |= {one.path.name: one.paths for one in self.folders}
        return [path for name in self._names for path in below.get(name, ())]

    def hidden_pictures(self) -> list[str]:
        """Return the paths of the pictures that are passed over for a dot before their names."""
        own = [self.prefix + name for name in sorted(self._dotted)]
        return own + [name for folder in self.folders for name in folder.hidden_pictures()]


def check_apart(run: Path, source: Path) -> None:
    """Refuse a folder for a run if it is a part of the data."""
    if not source.is_dir() or not lies_in(run, [source]):
        return
    folder = Folder(run) if run.is_dir() else None
    if folder and run.samefile(source):
        is_part = any(map(is_picture, folder.files))
    else:
        is_part = bool(split_named(run.resolve().name) or (folder and folder.has_pictures))
    if is_part:
        raise InputError(f"{run}: this folder is a part of the data; give another for the run")


def _files_of_run(folder: Path, names: Iterable[str]) -> set[str]:
    """Return our own files in a run's folder, in which `check_apart` allows no pictures."""
    own = set(filter(is_picture, names)).union(*_RUN_MARKS)
    with suppress(OSError, ValueError, KeyError, TypeError):
        own.update(json.loads((folder / "model.json").read_bytes())["files"])
    return set(map(str.lower, own))


def _natural(name: str) -> tuple[str, str]:
    return _NUMBER.sub(lambda number: number[0].zfill(20), name), name


def _is_log(folder: Path, name: str) -> bool:
    if not name.endswith("changes.csv"):
        return False
    with (folder / name).open("rb") as file:
        return file.readline(100).strip() == ",".join(CHANGES_HEADER).encode()
