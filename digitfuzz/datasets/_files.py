"""What all readers share: options, limits, and opening a file."""

import gzip
import importlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from .._checks import InputError

MOST_PIXELS = 150_000_000  # in one picture; A4 at 1200 dpi has 139 million
MOST_BYTES = 2 * 2**30  # in one file, unpacked; all of EMNIST as CSV has 1.3 GiB

_ADVICE = {
    "unpack it first": ".zip .tar .tgz .bz2 .xz .7z .rar .zst .z",
    "save it as .xlsx or as 'CSV UTF-8'": ".xls .xlsb .ods .numbers",
    "pickles are never read; save the arrays as .npz": ".pkl .pickle .joblib",
    "open it with torch.load, and give load the tensors or save them as .npz": ".pt .pth",
    "save the table as Parquet": ".arrow .feather",
    "save the arrays as .npz": ".h5 .hdf5 .hdf .nc .safetensors .tfrecord .tfrecords",
    "save the table as CSV": ".json .xml .arff .rds .rda .rdata .sqlite .db",
    "save its pages as PNG": ".pdf .svg",
}
UNREAD = {suffix: advice for advice, suffixes in _ADVICE.items() for suffix in suffixes.split()}


@dataclass(frozen=True)
class Options:
    """What the user says of a layout that the file leaves open."""

    label_column: str | None = None
    shape: tuple[int, int] | None = None
    has_labels: bool = False
    """Whether labels are given apart, so that the source need not have any."""
    fields: bool = False
    transpose: bool = False


class FileError(InputError):
    """An error that already names its file."""


def is_path(source: Any) -> bool:
    """Whether a source names a file, rather than being in memory."""
    return isinstance(source, str | os.PathLike)


def printable(name: str) -> str:
    r"""Spell the bytes of a file's name that are not UTF-8 as in ``caf\xe9``."""
    if name.isascii():
        return name
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Put the file's name before the cause of any failure to read it."""
    try:
        yield
    except FileError:
        raise
    except MemoryError:
        raise FileError(printable(f"{path}: not enough memory to read it; split it up")) from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise FileError(printable(f"{path}: truncated or damaged ({error})")) from None
    except ValueError as error:  # libraries' readers raise it too
        raise FileError(printable(f"{path}: {error}")) from None


def check_size(size: float) -> None:
    """Refuse what would unpack to more than the limit."""
    if size > MOST_BYTES:
        raise InputError(
            f"it unpacks to more than the limit of {MOST_BYTES / 2**30:g} GiB; split it up"
        )


def check_archive(path: Path) -> None:
    """Refuse a zip archive, such as an .npz file or a workbook, that is past the limit."""
    with zipfile.ZipFile(path) as packed:
        check_size(sum(member.file_size for member in packed.infolist()))


def check_format(path: Path) -> None:
    """Refuse a file of a known format that is not read, and say what to do."""
    if (suffix := suffix_of(path.name)) in UNREAD:
        raise InputError(f"{suffix} files are not read: {UNREAD[suffix]}")


def suffix_of(name: str) -> str:
    """Return the suffix that says a file's format, gzipped or not."""
    return Path(name.lower().removesuffix(".gz")).suffix


def need(module: str, extra: str) -> Any:
    """Import the reader of a rarer format, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        name = module.partition(".")[0]
        raise InputError(f'reading it needs {name}: pip install "digitfuzz[{extra}]"') from None


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file of bounded size, through gzip if it is gzipped. Browsers unpack, not rename."""
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        if file.read(2) != b"\x1f\x8b":
            return path.open("rb")
    return cast(IO[bytes], gzip.open(path))
