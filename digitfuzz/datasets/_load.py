"""`load`: work out what a source is, and hand it to its reader."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import check_number
from ._arrays import from_arrays, holds_labels, is_array_file, pair_up, read_array_files, read_npz
from ._columns import read_column
from ._digits import Digits, concatenate
from ._files import Options, entries, read_lines, reading, split_of, words
from ._labels import as_labels, as_texts
from ._pattern import Pattern
from ._picture_sets import lists_pictures, read_picture_folder, read_pictures, walk
from ._pictures import Pictures, is_picture
from ._text import read_text

_NOT_DATA = {".md", ".rst", ".names", ".json", ".yaml", ".yml", ".html", ".pdf", ".py", ".ipynb"}
_UNREAD = {
    ".zip": "unpack it first",
    ".tar": "unpack it first",
    ".tgz": "unpack it first",
    ".bz2": "unpack it first",
    ".xz": "unpack it first",
    ".xls": "save it as 'CSV UTF-8'",
    ".xlsx": "save it as 'CSV UTF-8'",
    ".ods": "save it as 'CSV UTF-8'",
    ".pkl": "pickles are never read; save the arrays as .npz",
    ".mat": "save the arrays as .npz",
    ".h5": "save the arrays as .npz",
    ".parquet": "save the arrays as .npz",
}


def load(
    source: Any,
    labels: Any = None,
    *,
    transpose: bool = False,
    label_column: str | None = None,
    shape: tuple[int, int] | None = None,
    pattern: str | None = None,
    writers: Any = None,
) -> Digits:
    """Read digits from a folder, a file or arrays. docs/data.md lists the formats.

    Parameters
    ----------
    source : path, array, or sequence of arrays or Pillow images
    labels : array-like, optional
        For arrays: one label a picture, or one-hot rows.
    transpose : bool, default=False
        Swap rows and columns, as EMNIST needs.
    label_column : str, optional
        For tables: "first", "last", "one-hot", "none" or a column's name.
    shape : (int, int), optional
        Height and width of pictures that are stored as flat rows. Square by default.

    Returns
    -------
    Digits
        A picture that cannot be read keeps its row, and is listed in `unreadable`.

    Raises
    ------
    ValueError
        If the source is damaged or ambiguous. The message names the file and the cause.

    Examples
    --------
    >>> import numpy as np
    >>> load(np.zeros((3, 28, 28)), ["2", 2.0, 7]).labels
    array([2, 2, 7])
    """
    if shape is not None:
        if np.shape(shape) != (2,):
            raise ValueError(f"shape must be (height, width); got {shape!r}")
        height, width = shape
        for side in shape:
            check_number("each side of shape", side, least=1, whole=True)
        shape = (height, width)
    options = Options(label_column, shape)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.exists():
            raise FileNotFoundError(f"{path}: no such file or folder")
        digits = (
            _by_pattern(path, Pattern(pattern))
            if pattern
            else _read_folder(path, path, options, None)
            if path.is_dir()
            else _read_file(path, options, None)
        )
        digits = replace(digits, source=str(path))
    else:
        digits = from_arrays(source, None, options)
    if labels is not None:
        digits = replace(
            digits, labels=as_labels(read_column(labels, digits.ids.tolist(), "label"))
        )
    if writers is not None:
        digits = replace(
            digits, writers=as_texts(read_column(writers, digits.ids.tolist(), "writer"))
        )
    if transpose:
        images = digits.images
        images = images.transposed() if isinstance(images, Pictures) else images.swapaxes(1, 2)
        return replace(digits, images=images, notes=(*digits.notes, "transposed"))
    if any("emnist" in note.lower() for note in digits.notes):
        digits = replace(digits, notices=("EMNIST lies on its side: it needs --transpose",))
    for notice in digits.notices:
        warnings.warn(notice, UserWarning, stacklevel=2)
    return digits


def _by_pattern(root: Path, pattern: Pattern) -> Digits:
    names = [path.relative_to(root).as_posix() for path in walk(root) if is_picture(path.name)]
    found = {name: fields for name in names if (fields := pattern.match(name)) is not None}
    said = {field: [fields[field] for fields in found.values()] for field in pattern.fields}
    digits = read_pictures(root, list(found), said.get("label"), ["train"] * len(found), "pictures")
    return replace(digits, writers=as_texts(said["writer"]) if "writer" in said else None)


def _read_file(path: Path, options: Options, split: str | None) -> Digits:
    split = split or split_of(path.name) or "train"
    with reading(path):
        if is_picture(path.name):
            return read_pictures(path.parent, [path.name], None, ["train"], "one picture file")
        if path.suffix.lower() == ".npz":
            return read_npz(path, options, split)
        for suffix in path.suffixes[-2:]:
            if suffix.lower() in _UNREAD:
                raise ValueError(f"{suffix} files are not read: {_UNREAD[suffix.lower()]}")
        if not is_array_file(path):
            return read_text(path, options, split)
        beside = [
            other.name for other in entries(path.parent) if is_array_file(other) and other.is_file()
        ]
        pairs = pair_up([path.name, *filter(holds_labels, beside)])
        if path.name not in pairs:
            raise ValueError("by its name it holds labels; give the file of images, or the folder")
        labels = pairs[path.name]
        return read_array_files(path, path.with_name(labels) if labels else None, options, split)


def _read_folder(root: Path, folder: Path, options: Options, split: str | None) -> Digits:
    """Read tables or arrays if the folder has any, else its splits, else its pictures."""
    with reading(folder):
        folders = [path for path in entries(folder) if path.is_dir()]
        files = [path for path in entries(folder) if path.is_file()]
        has_pictures = any(is_picture(path.name) for path in walk(folder))
        if sources := _data_files(files, has_pictures):
            return _read_sources(root, sources, files, options, split)
        splits = {path: split_of(path.name) for path in folders if len(path.name) > 2}
        if split is None and "train" in splits.values():
            parts = [
                _read_folder(root, path, options, part)
                for part in ("train", "test")
                for path in folders
                if splits.get(path) == part and any(walk(path))
            ]
            others = [path for path in (*folders, *files) if not splits.get(path)]
            digits = _join(
                parts, [f"{path.relative_to(root).as_posix()}: in neither split" for path in others]
            )
            tests = [path.name for path in folders if splits.get(path) == "test"]
            merged = [f"{' and '.join(tests)} are one test split"] * (len(tests) > 1)
            return replace(digits, notes=(*digits.notes, *merged))
        loose = any(is_picture(path.name) for path in files)
        if (
            len(folders) == 1
            and not loose
            and (not has_pictures or any(path.is_dir() for path in entries(folders[0])))
        ):
            return _read_folder(root, folders[0], options, split)  # as an archive unpacks
        if not has_pictures:
            raise ValueError("no pictures, tables or arrays of digits are in this folder")
        return read_picture_folder(root, folder, split or "train")


def _data_files(files: list[Path], has_pictures: bool) -> list[Path]:
    """Return the files that are sources in their own right."""
    arrays = [path for path in files if is_array_file(path)]
    if images := pair_up(path.name for path in arrays):
        return [path for path in arrays if path.name in images]
    rest = [
        path
        for path in files
        if not (is_picture(path.name) or is_array_file(path) or path.suffix.lower() in _NOT_DATA)
        and not {"readme", "license", "licence", "credits", "submission"}.intersection(
            words(path.name)
        )
    ]
    if not has_pictures:
        return [path for path in rest if path.suffix.lower() not in _UNREAD] or rest
    return [
        path for path in rest if path.suffix.lower() in (".csv", ".tsv", ".txt") and _is_list(path)
    ]


def _is_list(path: Path) -> bool:
    """Whether a file among pictures lists them. An illegible table might, so it is an error."""
    with reading(path):
        try:
            return lists_pictures(read_lines(path))
        except ValueError:
            if path.suffix.lower() == ".txt":  # somebody's notes
                return False
            raise


def _read_sources(
    root: Path, sources: list[Path], files: list[Path], options: Options, split: str | None
) -> Digits:
    if (
        split is None
        and any(split_of(path.name) == "test" for path in sources)
        and len(sources) == 2
    ):
        by_split = {split_of(path.name) or "train": path for path in sources}
    elif len(sources) == 1:
        by_split = {split or split_of(sources[0].name) or "train": sources[0]}
    else:
        by_split = {}
    if len(by_split) < len(sources):
        names = ", ".join(path.name for path in sources[:6])
        raise ValueError(
            f"it holds several data files ({names}); give one, and another with --test"
        )
    parts = [
        _read_file(path, options, part) for part, path in sorted(by_split.items(), reverse=True)
    ]
    others = [
        path
        for path in files
        if path not in sources and not is_array_file(path) and not is_picture(path.name)
    ]
    return _join(
        parts, [f"{path.relative_to(root).as_posix()}: not read as digits" for path in others]
    )


def _join(parts: list[Digits], skipped: list[str]) -> Digits:
    if not parts:
        raise ValueError("its train and test folders are empty")
    labelled = [part for part in parts if part.labels is not None] or parts
    skipped += [
        f"{len(part):,} {part.splits[0]} digits without labels: give them to predict"
        for part in parts
        if part not in labelled
    ]
    digits = concatenate(labelled)
    return replace(digits, skipped=(*digits.skipped, *skipped))
