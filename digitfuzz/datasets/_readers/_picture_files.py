"""Collections of picture files: a folder per class, or whatever a pattern says."""

import os
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..._checks import InputError
from .._digits import Digits, noting_splits, with_labels, with_writers, without_roots
from .._files import printable
from .._names import VALUE_NAME, require_split, split_named
from .._pdf import is_pdf
from .._pictures import Images, checked, is_picture, is_readable, read_files
from ._tree import Folder

_FIELDS = ("label", VALUE_NAME, "writer", "split")
_WILD = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".xml", ".xlsx", ".npy")


class Pattern:
    """Matches whole paths. A field takes the least that it can, and the suffix may be left out."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = re.sub(r"^'(.*)'$", r"\1", str(text))  # cmd.exe keeps single quotes
        spelt = unicodedata.normalize("NFC", bare).replace("\\", "/").removeprefix("./")
        self.fields = re.findall(r"\{(.*?)\}", spelt)
        if len(set(self.fields).intersection(_FIELDS)) < len(self.fields):
            raise InputError(
                f'the pattern "{text}" may hold {{label}} or {{value}}, {{writer}} and {{split}}, '
                "once each"
            )
        parts = re.split(r"(\{.*?\}|\*\*/?|[*?])", spelt)
        self._regex = re.compile("".join(map(_translate, parts)), re.DOTALL | re.IGNORECASE)

    def match(self, name: str) -> dict[str, str] | None:
        """Return the fields of a picture's path, or None if it does not fit."""
        name = unicodedata.normalize("NFC", name)
        found = self._regex.fullmatch(name.rpartition(".")[0]) or self._regex.fullmatch(name)
        return found.groupdict() if found else None


def _translate(part: str) -> str:
    if part[1:-1] in _FIELDS and part.startswith("{"):
        return f"(?P<{part[1:-1]}>[^/]+?)"
    return _WILD.get(part) or re.escape(part)


def read_listed(
    root: Path, names: Sequence[str], splits: Sequence[str]
) -> tuple[Digits, list[int]]:
    """Read files by their paths from `root`. A page is a digit, and a failure keeps its row.

    Also return the place, among the `names`, of each digit's file.
    """
    base, inside = str(root.absolute()), f"{root.absolute().as_posix()}/"
    files = read_files([os.path.join(base, name) for name in names])  # noqa: PTH118 (speed)
    places = [place for place, pages in enumerate(files) for _ in pages]
    pages = checked([page for pages in files for page in pages])
    shown, ids, seen = (
        without_roots(name.removeprefix(inside) for name in names),
        [],
        Counter[str](),
    )
    for place in places:
        seen[name := printable(shown[place])] += 1
        ids.append(f"{name}#{seen[name]}" if len(files[place]) > 1 or seen[name] > 1 else name)
    digits = Digits(
        Images(pages),
        None,
        np.array(ids),
        np.array([require_split(splits[place]) for place in places]),
        {id: page.problem for id, page in zip(ids, pages, strict=True) if page.problem},
    )
    return noting_splits(digits, splits), places


def read_by_pattern(folder: Folder, pattern: Pattern) -> Digits:
    """Read the pictures whose paths fit a pattern."""
    files = list(folder.walk())
    pictures = [name for name in files if is_readable(name)]
    found = {name: said for name in pictures if (said := pattern.match(name)) is not None}
    if not found:
        example = f"its paths are like {pictures[0]!r}" if pictures else "it has none"
        raise InputError(f'no picture fits the pattern "{pattern.text}"; {example}')
    fields = {field: [said[field] for said in found.values()] for field in pattern.fields}
    splits = fields.get("split") or [
        split_in([part for part in name.split("/")[:-1] if part not in said.values()]) or "train"
        for name, said in found.items()
    ]
    digits, places = read_listed(folder.root, list(found), splits)
    if labels := fields.get("label") or fields.get(VALUE_NAME):
        digits = with_labels(digits, [printable(labels[i]) for i in places], VALUE_NAME in fields)
    if writers := fields.get("writer"):
        digits = with_writers(digits, [writers[i] for i in places])
    others = sum(is_picture(name) for name in pictures if name not in found)
    left = f"pictures that do not fit the pattern are left out: {others:,}"
    return replace(
        digits,
        notes=(f"pictures, by the pattern {pattern.text}", *digits.notes),
        skipped=_skipped([name for name in files if name not in found], "does not fit the pattern"),
        notices=digits.notices + (left,) * bool(others),
    )


def read_picture_folder(folder: Folder, split: str, has_labels: bool) -> Digits:
    """Read a folder per class, or a flat folder without labels. Ids are paths from the source."""
    files = list(folder.walk())
    inside = {
        name: tuple(name.removeprefix(folder.prefix).split("/")[:-1])
        for name in files
        if is_readable(name)
    }
    inside = _without_documents(inside)
    labels = {} if has_labels else _labels(inside, files)
    chosen = labels or inside
    splits = [split_in(inside[name]) or split for name in chosen]
    digits, places = read_listed(folder.root, names := list(chosen), splits)
    digits = with_labels(digits, [printable(labels.get(names[i], "")) for i in places])
    layout = "pictures, a folder per class" if labels else "pictures in no class folders"
    return replace(
        digits,
        notes=(layout, *digits.notes),
        skipped=_skipped([name for name in files if name not in chosen], "in no class folder"),
    )


def _without_documents(inside: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Leave out a PDF that comes with other pictures, unless it is in a subfolder with some."""
    pictured = {folders for name, folders in inside.items() if is_picture(name)}
    return {
        name: folders
        for name, folders in inside.items()
        if is_picture(name) or not pictured or (folders and folders in pictured)
    }


def split_in(folders: Sequence[str]) -> str | None:
    """Return the innermost folder that is named for a split."""
    return next(filter(split_named, reversed(folders)), None)


def _labels(inside: dict[str, tuple[str, ...]], files: list[str]) -> dict[str, str]:
    """Return the class of each picture that is in a class folder."""
    labels = {name: label for name, folders in inside.items() if (label := _class_of(folders))}
    if len(classes := set(labels.values())) != 1:
        return labels
    # Loose pictures beside class folders have no class. One subfolder is no set of classes, though.
    if len(labels) < len(inside):
        return {}
    tables = [name for name in files if name.lower().endswith(_TABLES)]
    if tables and not (only := classes.pop()).isdigit():
        raise InputError(
            f"all its pictures are in {only!r}, which is hardly a class; if {tables[0]} holds the "
            "labels, give them to --labels as a CSV of file names and labels; else give that folder"
        )
    return labels


@lru_cache(1024)
def _class_of(folders: tuple[str, ...]) -> str | None:
    parts = [part for part in folders if not split_named(part)]
    # 7/ann/a.png is a 7. In 2024/7/a.png or 1/7/a.png, the outer folder may be a batch.
    if len(set(parts)) > 1 and set(parts) & set(string.digits) != {parts[0]}:
        raise InputError(
            f"either {parts[0]!r} or {parts[-1]!r} could be the class of the pictures in "
            f"{'/'.join(folders)!r}; say which with --pattern, such as "
            '"{writer}/{label}/*"'
        )
    return parts[0] if parts else None


def _skipped(names: list[str], why: str) -> tuple[str, ...]:
    def cause(name: str) -> str:
        if is_pdf(name):
            return "a PDF, which is read only if a --pattern fits it"
        return why if is_picture(name) else "not a picture"

    return tuple(f"{name}: {cause(name)}" for name in names)
