"""Whose file is this? We replace only a file whose digest we recorded as we wrote it.

That one rule tells our files from the user's, and from those of ours that have been edited. A run
has its digests in its header. Those of single files are in a hidden list beside them.
"""

import hashlib
import io
from pathlib import Path
from typing import Any

from .._checks import InputError
from .._output import is_stream, write_file

_WRITTEN = ".digitfuzz"


def digest(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_own(path: Path) -> bool:
    """Whether a file is just as `write_own` left it, or is the list that says so."""
    written = path.resolve().with_name(_WRITTEN)
    if not (path.is_file() and written.is_file()):
        return False
    return path.name == _WRITTEN or digest(path).encode() in written.read_bytes().split()


def check_file(path: Path) -> None:
    """Refuse a path at which `write_own` would lose something."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give a file's name with --out")
    if path.is_file() and not is_stream(path) and path.stat().st_size and not is_own(path):
        raise InputError(
            f"{path}: this file would be overwritten, and is not one that digitfuzz wrote and "
            "nobody changed; delete it, or give another name with --out"
        )


def write_own(path: Path, data: bytes) -> None:
    """Write a file that a later command may replace, unless somebody edits it."""
    check_file(path)
    if not is_stream(path):  # the digest first, so that no kill leaves our file unlisted
        written = path.resolve().with_name(_WRITTEN)
        try:
            written.parent.mkdir(parents=True, exist_ok=True)
            with written.open("ab") as file:
                file.write(b"\n" + hashlib.sha256(data).hexdigest().encode())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
    write_file(path, data)


def write_picture(path: Path, figure: Any) -> None:
    """Save a matplotlib figure in the format of the path's suffix."""
    drawn = io.BytesIO()
    figure.savefig(drawn, format=path.suffix[1:] or "png")
    write_own(path, drawn.getvalue())
