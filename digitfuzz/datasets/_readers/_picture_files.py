"""Collections of picture files: a folder per class, or whatever a pattern says."""

import os
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..._checks import InputError
from .._digits import Digits, noted, noting_splits, with_labels, with_writers, without_roots
from .._files import printable
from .._names import VALUE_NAME, require_split, split_named
from .._pictures import Images, is_picture, is_readable, read_files
from ._tree import Folder

_PARTS = {
    **{f"{{{name}}}": f"(?P<{name}>[^/]+?)" for name in ("label", VALUE_NAME, "writer", "split")},
    **{"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"},
}
_TABLES = (".csv", ".tsv", ".json", ".jsonl", ".xml", ".xlsx", ".npy")


def read_listed(
    root: Path, names: Sequence[str], splits: Sequence[str], note: str
) -> tuple[Digits, list[int]]:
    """Read files by their paths from `root`. A page is a digit, and a failure keeps its row.

    Also return the place, among the `names`, of each digit's file.
    """
    base, inside = str(root.absolute()), f"{root.absolute().as_posix()}/"
    files = read_files([os.path.join(base, name) for name in names])  # noqa: PTH118 (speed)
    places = [place for place, pages in enumerate(files) for _ in pages]
    pages = [page for pages in files for page in pages]
    shown = without_roots(name.removeprefix(inside) for name in names)
    ids, seen = [], Counter[str]()
    for place in places:
        seen[name := printable(shown[place])] += 1
        ids.append(f"{name}#{seen[name]}" if len(files[place]) > 1 or seen[name] > 1 else name)
    unreadable = {id: page.problem for id, page in zip(ids, pages, strict=True) if page.problem}
    parts = np.array([require_split(splits[place]) for place in places])
    digits = Digits(Images(pages), None, np.array(ids), parts, unreadable)
    return noting_splits(noted(digits, notes=[note]), splits), places


def read_by_pattern(folder: Folder, pattern: str) -> Digits:
    """Read the pictures whose whole paths, with or without their suffixes, fit a pattern."""
    bare = re.sub(r"^'(.*)'$", r"\1", str(pattern))  # cmd.exe keeps single quotes
    spelt = unicodedata.normalize("NFC", bare).replace("\\", "/").removeprefix("./")
    fields = re.findall(r"\{.*?\}", spelt)
    if len(_PARTS.keys() & fields) < len(fields):
        raise InputError(
            f'the pattern "{pattern}" may hold {{label}} or {{value}}, {{writer}} and {{split}}, '
            "once each"
        )
    parts = (
        _PARTS.get(part, re.escape(part)) for part in re.split(r"(\{.*?\}|\*\*/?|[*?])", spelt)
    )
    fits = re.compile("".join(parts), re.DOTALL | re.IGNORECASE).fullmatch
    pictures, found = list(filter(is_readable, folder.paths)), {}
    for name in pictures:
        path = unicodedata.normalize("NFC", name)
        if match := fits(path.rpartition(".")[0]) or fits(path):
            folders = [part for part in name.split("/")[:-1] if part not in match.groups()]
            found[name] = {"split": split_in(folders) or "train"} | match.groupdict()
    if not found:
        example = f"its paths are like {pictures[0]!r}" if pictures else "it has none"
        raise InputError(f'no picture fits the pattern "{pattern}"; {example}')
    others = sum(is_picture(name) for name in pictures if name not in found)
    left = [f"pictures that do not fit the pattern are left out: {others:,}"] * bool(others)
    return noted(_read(folder, found, f"pictures, by the pattern {pattern}"), notices=left)


def read_class_folders(folder: Folder, split: str, has_labels: bool) -> Digits:
    """Read a folder per class, or a flat folder without labels."""
    names = filter(is_readable, folder.paths)
    inside = {name: tuple(name.removeprefix(folder.prefix).split("/")[:-1]) for name in names}
    # A PDF that comes with other pictures is a document, unless it is in a subfolder with some.
    if homes := {folders for name, folders in inside.items() if is_picture(name)}:
        inside = {k: at for k, at in inside.items() if is_picture(k) or (at and at in homes)}
    labels = {} if has_labels else _labels(inside, folder.paths)
    found = {
        name: {"split": split_in(inside[name]) or split, "label": labels.get(name, "")}
        for name in labels or inside
    }
    layout = "pictures, a folder per class" if labels else "pictures in no class folders"
    return _read(folder, found, layout)


def _read(folder: Folder, found: dict[str, dict[str, str]], note: str) -> Digits:
    """Read pictures, given what the path of each says."""
    said = list(found.values())
    digits, places = read_listed(folder.root, list(found), [one["split"] for one in said], note)
    columns = {field: [printable(said[place][field]) for place in places] for field in said[0]}
    if labels := columns.get("label") or columns.get(VALUE_NAME):
        digits = with_labels(digits, labels, VALUE_NAME in columns)
    return with_writers(digits, columns["writer"]) if "writer" in columns else digits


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
