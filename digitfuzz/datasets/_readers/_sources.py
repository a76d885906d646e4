"""Work out what a file or a folder is, and hand it to its reader."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from ..._checks import InputError
from .._digits import Digits, concatenate, in_one_series, labelled_parts, noted, noting_splits
from .._files import UNREAD, Options, check_format, reading, suffix_of
from .._names import is_validation, pair_up, role_of, split_named, split_of, split_word, words
from .._pdf import is_pdf
from .._pictures import is_picture
from .._tables import FEWEST_PIXELS, Row, read_rows
from .._workbooks import is_workbook
from ._array_files import is_array_file, read_array_file
from ._frames import read_parquet
from ._path_lists import is_about_digits, lists_pictures, read_path_list, with_header
from ._picture_files import read_by_pattern, read_class_folders
from ._pixel_tables import read_table
from ._text import is_bitmaps, is_libsvm, read_bitmaps, read_libsvm
from ._tree import Folder

# As in Hugging Face's train-00000-of-00002.csv and 0000.parquet, and Dask's and Spark's parts.
_SHARD = re.compile(r"-\d+-of-\d+.*|(^|-)\d+\.parquet$|^part[.-]\d+.*")
_NOT_DATA = {".md", ".rst", ".names", ".json", ".yaml", ".yml", ".html", ".pdf", ".py", ".ipynb"}
_ABOUT = {"readme", "license", "licence", "credits", "submission", "idx", "indices"}
_TABLES = {".csv", ".tsv", ".txt", ".xlsx", ".jsonl"}
_LABEL_FILE = re.compile(r"\.(csv|tsv|txt|xlsx|np[yz])(\.gz)?$", re.IGNORECASE)
_HEAD = 80  # rows that show a file's kind; optdigits has a header of 21 lines


def read_file(path: Path, options: Options, split: str | None = None) -> Digits:
    """Read one table or file of arrays."""
    split = split or split_of(path.name) or "train"
    with reading(path):
        check_format(path)
        if _is_parquet(path.name):
            digits = read_parquet([path], options, split)
        elif is_array_file(path.name) or path.suffix.lower() in (".npz", ".mat"):
            digits = read_array_file(path, options, split)
        else:
            digits = _read_text(path, options, split)
    is_turned = "emnist" in path.name.lower() and not options.transpose
    return noted(digits, notices=["EMNIST lies on its side: it needs --transpose"] * is_turned)


def _read_text(path: Path, options: Options, split: str) -> Digits:
    rows = read_rows(path)
    head = list(islice(rows, _HEAD))
    if lists_pictures(head):
        return read_path_list(with_header([*head, *rows], path.parent), path, options, split)
    if is_libsvm(head):
        return read_libsvm(path, options, split)
    if is_bitmaps(head):
        return read_bitmaps(path, split)
    rows = read_rows(path, exact=True) if is_workbook(path) else chain(head, rows)
    return read_table(rows, options, split, path.name)


def read_folder(path: Path, options: Options, pattern: str | None, apart: list[Path]) -> Digits:
    """Read all that a folder holds, but for the files given `apart`, and list what is left."""
    folder, used = Folder(path, apart), set[str]()
    if pattern is None:
        parts = list(_parts(folder, options, None, used))
        why = "not read as digits" if used else "in no class folder"
    else:
        parts, why = [read_by_pattern(folder, pattern)], "does not fit the pattern"
    splits = [next(filter(split_of, name.split("/")), "") for name in used]  # the outermost counts
    digits = noting_splits(concatenate(labelled_parts(parts)), splits)
    used |= _pictures_of(parts, path)
    left = [name for name in folder.paths if name not in used]
    hidden = [f"{name}: a hidden file" for name in folder.hidden_pictures()]
    return noted(digits, skipped=[*_passed_over(left, why), *hidden])


def _parts(folder: Folder, options: Options, split: str | None, used: set[str]) -> Iterator[Digits]:
    """Yield a folder's tables or arrays and its other splits, or else its pictures.

    The paths of those files and splits are added to `used`.
    """
    is_partitioned = folder.folders and all("=" in one.path.name for one in folder.folders)
    if is_partitioned and (shards := list(filter(_is_parquet, folder.paths))):
        used.update(shards)
        yield read_parquet([folder.root / name for name in shards], options, split or "train")
        return
    names = _data_files(folder)
    parts = [
        _read_shards([folder.path / name for name in shards], options, part)
        for part, shards in _by_split(names, split).items()
    ]
    pairs = pair_up(filter(is_array_file, folder.files)) if any(map(is_array_file, names)) else {}
    used.update(folder.prefix + name for name in (*names, *filter(None, map(pairs.get, names))))
    has_labels = options.has_labels or any(part.labels is not None for part in parts)
    if parts and not (has_labels or folder.has_pictures):
        for name in filter(_LABEL_FILE.search, folder.files):
            if role_of(name) == "label" and folder.prefix + name not in used:
                raise InputError(f"if {name} holds the labels of {names[0]}, give it to --labels")
    covered = {None, *(one for part in parts for one in set(part.splits.tolist()))}
    listed = _pictures_of(parts, folder.root) if folder.folders else set()
    named = {one: split_of(one.path.name) for one in folder.folders if len(one.path.name) > 2}
    splits = {
        one: part
        for one, part in named.items()
        if split is None and part not in covered and one.paths and listed.isdisjoint(one.paths)
        if not parts or one.has_pictures or _data_files(one)
    }
    if parts or (splits and "train" in named.values()):
        yield from parts
        for one, part in splits.items():
            used.add(one.prefix)
            yield from _parts(one, options, part, used)
    elif _is_wrapper(folder):
        yield from _parts(folder.folders[0], options, split, used)
    else:
        with reading(folder.path):
            if not _has_pages(folder):
                raise InputError("no pictures, tables or arrays of digits are in this folder")
            yield read_class_folders(folder, split or "train", options.has_labels)


def _pictures_of(parts: list[Digits], root: Path) -> set[str]:
    """Return the paths, from the source, of the pictures that were read."""
    base = root.absolute().as_posix().rstrip("/") + "/"
    pages = (page for part in parts for page in part.pages() if page)
    return {page.path.replace(os.sep, "/").removeprefix(base) for page in pages}


def _passed_over(paths: Iterable[str], why: str) -> Iterator[str]:
    """Yield a line for each file that is not read, or for all in one folder with one cause."""
    groups = defaultdict(list)
    for name in paths:
        cause = why if is_picture(name) or why == "not read as digits" else "not a picture"
        cause = "a PDF, which is read only if a --pattern fits it" if is_pdf(name) else cause
        groups[name.rpartition("/")[0] or name, cause].append(name)
    for (folder, cause), (first, *others) in groups.items():
        yield first + f" and {len(others):,} more in {folder}/" * bool(others) + f": {cause}"


def _has_pages(folder: Folder) -> bool:
    return folder.has_pictures or any(map(is_pdf, folder.paths))


def _is_wrapper(folder: Folder) -> bool:
    """Whether a folder only holds the real one, as when an archive is unpacked."""
    if len(folder.folders) != 1 or any(map(is_picture, folder.files)):
        return False
    return bool(not _has_pages(folder) or folder.folders[0].folders or _data_files(*folder.folders))


def _by_split(names: list[str], split: str | None) -> dict[str, list[str]]:
    """Return the files of each split: one or its shards, and any validation file after those."""
    by_split = defaultdict(list)
    for name in sorted(names, key=is_validation):
        by_split[split or split_of(name) or "train"].append(name)
    for files in by_split.values():
        kinds = {split_word(name) if split_of(name) == "test" else "" for name in files}
        if len({_SHARD.sub("", name) for name in files}) > len(kinds):
            raise InputError(
                f"it holds several data files ({', '.join(names[:6])}); give one, and another with "
                "--test or --labels"
            )
    return by_split


def _read_shards(paths: list[Path], options: Options, split: str) -> Digits:
    if all(_is_parquet(path.name) for path in paths):
        return read_parquet(paths, options, split)
    parts = labelled_parts([read_file(path, options, split) for path in paths])
    are_listed = any(any(part.pages()) for part in parts)  # and so have ids of their own
    return concatenate(parts) if are_listed else in_one_series(parts)


def _is_parquet(name: str) -> bool:
    return name.lower().endswith(".parquet")


def _data_files(folder: Folder) -> list[str]:
    """Return the names of its arrays if it has any of pictures, or else of its tables."""
    files = [name for name in folder.files if not is_picture(name)]
    pairs = pair_up(filter(is_array_file, files))
    # An array that has neither labels nor the name of images may be embeddings or indices.
    arrays = [name for name, labels in pairs.items() if labels or role_of(name) == "image"]
    if any(pairs.values()) or (arrays and not any(one.has_pictures for one in folder.folders)):
        return arrays
    rest = [name for name in files if not is_array_file(name) and suffix_of(name) not in _NOT_DATA]
    rest = [name for name in rest if _ABOUT.isdisjoint(words(name))]
    if folder.has_pictures:
        return [name for name in rest if _goes_with_pictures(name, folder)]
    tables = [name for name in rest if _may_hold_digits(folder.path / name)]
    return tables or list(pairs) or ([] if folder.folders else rest)  # whose reader can say more


def _goes_with_pictures(name: str, folder: Folder) -> bool:
    """Whether a file lists them; or is, say, train.csv, and all of them are in test/."""
    head = _head(folder.path / name) if suffix_of(name) in _TABLES else []
    if lists_pictures(head) and not is_about_digits(head):
        return True
    split = split_named(name.partition(".")[0])
    theirs = {split_named(one.path.name) for one in folder.folders if one.has_pictures}
    is_other_split = split is not None and theirs == {"train", "test"} - {split}
    return is_other_split and _may_hold_digits(folder.path / name)


def _may_hold_digits(path: Path) -> bool:
    if path.suffix.lower() in (".npz", ".mat", ".parquet"):
        return {"y", "label", "labels", "writers"}.isdisjoint(words(path.name))
    head = [] if suffix_of(path.name) in UNREAD else _head(path)
    is_wide = any(len(row.cells) >= FEWEST_PIXELS for row in head)
    return is_wide or lists_pictures(head) or is_libsvm(head) or is_bitmaps(head)


def _head(path: Path) -> list[Row]:
    """An illegible file is passed over, unless its name says that it matters."""
    try:
        with reading(path):
            return list(islice(read_rows(path), _HEAD))
    except ValueError:
        is_table = suffix_of(path.name) in (".csv", ".tsv", ".xlsx")
        if is_table or split_of(path.name) or role_of(path.name) == "label":
            raise
        return []
