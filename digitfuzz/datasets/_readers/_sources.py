"""Work out what a file or a folder is, and hand it to its reader."""

import re
from dataclasses import replace
from pathlib import Path

from ..._checks import InputError
from .._digits import Digits, combine, concatenate, in_one_series, noting_splits
from .._files import Options, check_format, reading, unread_suffix
from .._names import (
    holds_images,
    holds_labels,
    is_validation,
    pair_up,
    split_named,
    split_of,
    split_word,
    words,
)
from .._pdf import is_pdf
from .._pictures import is_picture
from .._tables import Row
from ._array_files import is_array_file, read_array_files, read_mat, read_npz
from ._frames import read_parquet
from ._path_lists import is_about_digits, lists_pictures
from ._picture_files import read_picture_folder
from ._text import first_rows, holds_digits, read_text
from ._tree import Folder

_READERS = {".npz": read_npz, ".mat": read_mat}
_LABEL_FILE = re.compile(r"\.(csv|tsv|txt|xlsx|np[yz])(\.gz)?$", re.IGNORECASE)
# As in Hugging Face's train-00000-of-00002.csv and 0000.parquet, and Dask's and Spark's parts.
_SHARD = re.compile(r"-\d+-of-\d+.*|(^|-)\d+\.parquet$|^part[.-]\d+.*")
_NOT_DATA = {".md", ".rst", ".names", ".json", ".yaml", ".yml", ".html", ".pdf", ".py", ".ipynb"}
_ABOUT = {"readme", "license", "licence", "credits", "submission", "idx", "indices"}
_BINARY = {".npz", ".mat", ".parquet"}
_LISTS = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl"}


def read_file(path: Path, options: Options, split: str | None = None) -> Digits:
    """Read one table or array, and for an array the file of labels beside it."""
    with reading(path):
        digits = _read_file(path, options, split or split_of(path.name) or "train")
    if "emnist" not in path.name.lower() or options.transpose:
        return digits
    return replace(
        digits, notices=(*digits.notices, "EMNIST lies on its side: it needs --transpose")
    )


def _read_file(path: Path, options: Options, split: str) -> Digits:
    check_format(path)
    if _is_parquet(path):
        return read_parquet([path], options, split)
    if not is_array_file(path.name):
        return _READERS.get(path.suffix.lower(), read_text)(path, options, split)
    if options.has_labels:
        return read_array_files(path, None, options, split)
    beside = filter(holds_labels, filter(is_array_file, Folder(path.parent).files))
    pairs = pair_up([path.name, *beside])
    if path.name not in pairs:
        raise InputError("by its name it holds labels; give the file of images, or the folder")
    labels = pairs[path.name]
    return read_array_files(path, path.with_name(labels) if labels else None, options, split)


def read_folder(folder: Folder, options: Options, split: str | None = None) -> Digits:
    """Read tables or arrays if the folder has any, else its splits, else its pictures."""
    with reading(folder.path):
        is_partitioned = folder.folders and all("=" in one.path.name for one in folder.folders)
        if is_partitioned and (shards := list(filter(_is_parquet, map(Path, folder.walk())))):
            return read_parquet([folder.root / one for one in shards], options, split or "train")
        if sources := _data_files(folder):
            return _read_sources(folder, sources, options, split)
        if split is None and "train" in (splits := _split_folders(folder)).values():
            others = [one.path.name for one in folder.folders if one not in splits] + folder.files
            skipped = [f"{folder.prefix}{name}: in neither split" for name in others]
            used = [one.path.name for one in splits if any(one.walk())]
            return noting_splits(combine(_read_splits(splits, options), skipped), used)
        if _is_wrapper(folder):
            digits = read_folder(folder.folders[0], options, split)
            return combine([digits], [f"{folder.prefix}{name}: not read" for name in folder.files])
        if not folder.has_pictures and not any(map(is_pdf, folder.walk())):
            raise InputError("no pictures, tables or arrays of digits are in this folder")
        return read_picture_folder(folder, split or "train", options.has_labels)


def _is_wrapper(folder: Folder) -> bool:
    """Whether a folder only holds the real one, as when an archive is unpacked."""
    if len(folder.folders) != 1 or any(map(is_picture, folder.files)):
        return False
    return not (folder.has_pictures or any(map(is_pdf, folder.walk()))) or bool(
        folder.folders[0].folders or _data_files(folder.folders[0])
    )


def _split_folders(folder: Folder) -> dict[Folder, str]:
    named = {one: split_of(one.path.name) for one in folder.folders if len(one.path.name) > 2}
    return {one: split for one, split in named.items() if split}


def _read_splits(splits: dict[Folder, str], options: Options) -> list[Digits]:
    return [read_folder(one, options, split) for one, split in splits.items() if any(one.walk())]


def _read_sources(folder: Folder, names: list[str], options: Options, split: str | None) -> Digits:
    """Read a folder's data files, and the folder of any split that they do not cover."""
    parts = [
        _read_shards([folder.path / name for name in shards], options, part)
        for part, shards in _by_split(names, split).items()
    ]
    pairs = pair_up(filter(is_array_file, folder.files)) if any(map(is_array_file, names)) else {}
    used = {folder.prefix + name for name in (*names, *filter(None, map(pairs.get, names)))}
    used |= _listed_files(parts, folder.root)
    covered = {str(one) for part in parts for one in set(part.splits.tolist())}
    rest = {
        one: part
        for one, part in _split_folders(folder).items()
        if split is None and part not in covered and used.isdisjoint(one.walk())
        if one.has_pictures or _data_files(one)
    }
    parts += _read_splits(rest, options)
    unused = [name for name in folder.files if folder.prefix + name not in used]
    if not (options.has_labels or folder.has_pictures) and all(p.labels is None for p in parts):
        for name in filter(holds_labels, filter(_LABEL_FILE.search, unused)):
            raise InputError(f"if {name} holds the labels of {names[0]}, give it to --labels")
    skipped = [f"{folder.prefix}{name}: not read as digits" for name in unused]
    for one in folder.folders:
        if one not in rest and (left := [name for name in one.walk() if name not in used]):
            more = f" and {len(left) - 1:,} more in {one.prefix}" if left[1:] else ""
            skipped.append(f"{left[0]}{more}: not read as digits")
    return noting_splits(combine(parts, skipped), [*names, *(one.path.name for one in rest)])


def _by_split(names: list[str], split: str | None) -> dict[str, list[str]]:
    """Return the files of each split: one or its shards, and any validation file after those."""
    by_split: dict[str, list[str]] = {}
    for name in sorted(names, key=is_validation):
        by_split.setdefault(split or split_of(name) or "train", []).append(name)
    for files in by_split.values():
        kinds = {split_word(name) if split_of(name) == "test" else "" for name in files}
        if len({_SHARD.sub("", name) for name in files}) > len(kinds):
            raise InputError(
                f"it holds several data files ({', '.join(names[:6])}); give one, and another with "
                "--test or --labels"
            )
    return by_split


def _read_shards(paths: list[Path], options: Options, split: str) -> Digits:
    if all(map(_is_parquet, paths)):
        return read_parquet(paths, options, split)
    parts = [read_file(path, options, split) for path in paths]
    are_listed = any(any(part.pages()) for part in parts)  # and so have ids of their own
    return combine(parts, [], concatenate if are_listed else in_one_series)


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def _listed_files(parts: list[Digits], root: Path) -> set[str]:
    """Return the paths, from the source, of the pictures that lists have named."""
    base = root.absolute().as_posix().rstrip("/") + "/"
    paths = (page.path for part in parts for page in part.pages() if page)
    return {path.replace("\\", "/").removeprefix(base) for path in paths}


def _data_files(folder: Folder) -> list[str]:
    """Return the names of its arrays if it has any of pictures, or else of its tables."""
    files = [folder.path / name for name in folder.files if not is_picture(name)]
    if arrays := _arrays([path.name for path in files if is_array_file(path.name)], folder):
        return arrays
    rest = [
        path
        for path in files
        if not is_array_file(path.name)
        and path.suffix.lower() not in _NOT_DATA
        and _ABOUT.isdisjoint(words(path.name))
    ]
    if folder.has_pictures:
        return [path.name for path in rest if _is_list(path) or _is_other_split(path, folder)]
    if len(rest) > 1 or folder.folders:  # a lone file is left to its reader, who can say more
        rest = [path for path in rest if _may_hold_digits(path)] or ([] if folder.folders else rest)
    return [path.name for path in rest]


def _arrays(names: list[str], folder: Folder) -> list[str]:
    """An array that has neither labels nor the name of images may be embeddings or indices."""
    pairs = pair_up(names)
    labelled = [name for name, labels in pairs.items() if labels]
    if not labelled and any(one.has_pictures for one in folder.folders):
        return []
    likely = [name for name in pairs if name in labelled or holds_images(name)]
    others = any(Path(name).suffix.lower() in _BINARY | {".csv"} for name in folder.files)
    return likely or ([] if folder.has_pictures or others else list(pairs))


def _may_hold_digits(path: Path) -> bool:
    if unread_suffix(path):
        return False
    if path.suffix.lower() in _BINARY:
        return not {"y", "label", "labels", "writers"}.intersection(words(path.name))
    return holds_digits(_head(path))


def _is_list(path: Path) -> bool:
    """Whether a file among pictures lists them."""
    rows = _head(path) if path.suffix.lower() in _LISTS else []
    return lists_pictures(rows) and not is_about_digits(rows)


def _head(path: Path) -> list[Row]:
    """An illegible file is passed over, unless its name says that it matters."""
    try:
        with reading(path):
            return first_rows(path)
    except ValueError:
        said = set(words(path.name))
        if said & {"csv", "tsv", "xlsx"} or split_of(path.name) or holds_labels(path.name):
            raise
        return []


def _is_other_split(path: Path, folder: Folder) -> bool:
    """Whether this is, say, train.csv, and all the pictures are in test/."""
    split = split_named(path.name.partition(".")[0])
    theirs = {split_named(one.path.name) for one in folder.folders if one.has_pictures}
    return bool(split) and theirs == {"train", "test"} - {split} and _may_hold_digits(path)
