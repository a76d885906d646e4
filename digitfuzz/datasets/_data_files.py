"""Which of a folder's files are sources in their own right."""

from pathlib import Path

from ._array_files import is_array_file
from ._decode import is_picture
from ._files import reading, unread_suffix
from ._names import holds_images, holds_labels, pair_up, split_named, split_of, words
from ._path_lists import is_about_digits, lists_pictures
from ._rows import Row
from ._text import first_rows, holds_digits
from ._tree import Folder

_NOT_DATA = {".md", ".rst", ".names", ".json", ".yaml", ".yml", ".html", ".pdf", ".py", ".ipynb"}
_ABOUT = {"readme", "license", "licence", "credits", "submission", "idx", "indices"}
_BINARY = {".npz", ".mat", ".parquet"}
_LISTS = {".csv", ".tsv", ".txt", ".xlsx"}


def data_files(folder: Folder) -> list[str]:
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
