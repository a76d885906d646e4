"""What all readers share: options, limits, opening a file, and what its name says."""

import gzip
import importlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

MOST_PIXELS = 150_000_000  # in one picture; A4 at 1200 dpi has 139 million
MOST_BYTES = 2 * 2**30  # in one file, unpacked; all of EMNIST as CSV has 1.3 GiB

_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__", "digitfuzz-preview.png"}
_SPLITS = {
    "train": {"train", "training", "tra", "trn"},
    "test": {"test", "testing", "tes", "t10k", "t", "cv", "val", "valid", "validation"},
}
LABEL_NAMES = {"label", "labels", "class", "digit", "target", "y"}
WRITER_NAMES = {"writer", "writers", "writer id"}
CORRECTION_NAMES = r"corrections?|corrected|(new|correct|corrected) ?(labels?|class)"
_UNREAD = {
    ".zip": "unpack it first",
    ".tar": "unpack it first",
    ".tgz": "unpack it first",
    ".bz2": "unpack it first",
    ".xz": "unpack it first",
    ".xls": "save it as 'CSV UTF-8'",
    ".ods": "save it as 'CSV UTF-8'",
    ".pkl": "pickles are never read; save the arrays as .npz",
    ".mat": "save the arrays as .npz",
    ".h5": "save the arrays as .npz",
    ".parquet": "save the arrays as .npz",
}


@dataclass(frozen=True)
class Options:
    """What the user says of a layout that the file leaves open."""

    label_column: str | None = None
    shape: tuple[int, int] | None = None


class FileError(ValueError):
    """An error that already names its file."""


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Put the file's name before the cause of any failure to read it."""
    try:
        yield
    except FileError:
        raise
    except UnicodeDecodeError:
        raise FileError(
            f"{path}: not UTF-8 text; if it is a table, save it as 'CSV UTF-8'"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise FileError(f"{path}: truncated or damaged ({error})") from None
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None


def check_size(size: float) -> None:
    """Refuse what would unpack to more than the limit."""
    if size > MOST_BYTES:
        raise ValueError(
            f"it unpacks to more than the limit of {MOST_BYTES / 2**30:g} GiB; split it up"
        )


def check_archive(path: Path) -> None:
    """Refuse a zip archive, such as an .npz file or a workbook, that is past the limit."""
    with zipfile.ZipFile(path) as packed:
        check_size(sum(member.file_size for member in packed.infolist()))


def check_format(path: Path) -> None:
    """Refuse a known format that is not read, and say what to do."""
    for suffix in path.suffixes[-2:]:
        if suffix.lower() in _UNREAD:
            raise ValueError(f"{suffix} files are not read: {_UNREAD[suffix.lower()]}")


def need(module: str, extra: str) -> Any:
    """Import the reader of a rarer format, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(
            f"reading it needs {module.partition('.')[0]}: pip install 'digitfuzz[{extra}]'"
        ) from None


def heading(cell: str) -> str:
    """Return the one spelling of a column's name."""
    return re.sub(r"[\s_-]+", " ", cell.lower()).strip("# ")


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, through gzip if its name ends in .gz."""
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


def read_lines(path: Path) -> list[str]:
    """Return the lines of a text file of bounded size."""
    check_size(path.stat().st_size)
    with open_bytes(path) as file:
        if isinstance(file, gzip.GzipFile):
            check_size(file.seek(MOST_BYTES + 1))  # unpacks without keeping anything
            file.seek(0)
        text = file.read().decode("utf-8-sig")
    if "\0" in text:
        raise ValueError("not UTF-8 text; if it is a table, save it as 'CSV UTF-8'")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def entries(folder: Path) -> list[Path]:
    """List a folder in natural order, without hidden files and the litter of other programs."""
    found = [
        path
        for path in folder.iterdir()
        if not path.name.startswith((".", "~$"))
        and path.name.lower() not in _LITTER
        and not _is_run(path)
    ]
    return sorted(
        found, key=lambda path: (re.sub(r"\d+", lambda m: m[0].zfill(20), path.name), path.name)
    )


def _is_run(path: Path) -> bool:
    """Whether this is one of our own run folders, whose gallery would pass for a class."""
    return path.is_dir() and (path / "model.json").exists() and (path / "gallery.png").exists()


def words(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation and at camel case."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def split_of(name: str) -> str | None:
    """Return "train" or "test" if a name says which it is."""
    said = [split for split, marks in _SPLITS.items() if marks.intersection(words(name))]
    return said[0] if len(said) == 1 else None


def split_named(name: str) -> str | None:
    """As `split_of`, where the name might be a class: "test" counts, and "t" or "test 7" not."""
    return split_of(name) if len(name) > 2 and name.isalpha() else None
