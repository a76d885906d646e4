"""The one way to write a file or a folder whole.

All is first written into a scratch folder on the target's own disk, and then renamed into place.
A full disk or a kill so leaves what was there before. Where several files belong together, the
one that readers go by comes last.
"""

import errno
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._checks import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PATIENCE = 600  # seconds to wait for another process; all of MNIST is saved in about ten


@contextmanager
def drafting(target: Path, home: Path | None = None) -> Iterator[Path]:
    """Yield a scratch folder for `target`, in `home` or else beside it, and remove it again."""
    home = home or next(path for path in target.resolve().parents if path.exists())
    prefix = f".draft-{zlib.crc32(os.fsencode(target.resolve().name)):08x}-"
    # Not by `tempfile`, whose folders stay private to their owner on Windows, even when renamed.
    scratch = home / f"{prefix}{secrets.token_hex(4)}"
    try:
        scratch.mkdir()
        yield scratch
    except OSError as error:
        if error.errno in _NO_ROOM or scratch.name in str(error.filename):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for leftover in home.glob(f"{prefix}*"):  # of attempts that were killed
        shutil.rmtree(leftover, ignore_errors=True)


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Keep out other writers of `target`. The system releases the lock of a process that dies."""
    from filelock import FileLock, Timeout  # slow to import, and readers never need it

    path = target.with_name(f".{target.name}.lock")
    try:
        with FileLock(path, timeout=_PATIENCE):
            try:
                yield
            finally:
                # While it is held, so that a waiter sees that it has gone, and makes another.
                # Windows forbids this, but there filelock removes the file itself.
                with suppress(OSError):
                    path.unlink()
    except Timeout:
        raise InputError(f"{target.parent}: another process is still writing here") from None


def move_in(draft: Path, folder: Path, last: str) -> None:
    """Move all that is in `draft` into `folder`, the entry named `last` last."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(draft.iterdir(), key=lambda path: (path.name == last, path.name)):
        path.replace(folder / path.name)


def write_file(path: Path, data: bytes) -> None:
    """Write a file. A link is followed, permissions are kept, and a pipe is simply written to."""
    if is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
        return
    target = path.resolve()
    if target.exists() and not os.access(target, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    with drafting(path) as draft:
        with (draft / target.name).open("xb") as file:
            if target.exists():
                shutil.copymode(target, file.name)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # some file systems only now say that they are full
        move_in(draft, target.parent, target.name)


@contextmanager
def writing_folder(folder: Path, last: str, make_room: Callable[[], None]) -> Iterator[Path]:
    """Yield an empty folder, whose contents then become those of `folder`.

    `make_room` is called just before that, and may refuse. If nothing is written, nothing changes.
    """
    target = folder.resolve()
    stays = target.exists() and not _can_be_swapped(target)
    with drafting(folder, target if stays else None) as scratch:
        (draft := scratch / "draft").mkdir()
        yield draft
        if not any(draft.iterdir()):
            return
        make_room()
        if stays:
            move_in(draft, target, last)
            return
        if target.exists():
            shutil.copymode(target, draft)
            target.rmdir()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)


def check_folder(folder: Path, purpose: str) -> None:
    """Refuse a folder that cannot be made because a file is in its way."""
    blocker = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not blocker.is_dir():
        raise InputError(f"{blocker}: this is a file; give a folder for {purpose}")


def lies_in(path: Path, folders: Iterable[str | Path]) -> bool:
    """Whether a path is one of the folders or is below one, however they are spelt."""
    path = path.resolve()
    above = [one for one in (path, *path.parents) if one.exists()]
    return any(one.samefile(f) for f in map(Path, folders) if f.exists() for one in above)


def is_stream(path: Path) -> bool:
    """Whether a path is a device or a pipe. /dev/stdout is one even if it leads to a file."""
    is_descriptor = re.match(r"/dev/(stdout$|stderr$|fd/)|/proc/\w+/fd/", path.as_posix())
    return bool(is_descriptor) or (path.exists() and not path.is_file() and not path.is_dir())


def _can_be_swapped(folder: Path) -> bool:
    """Whether another folder can take this one's place, which is one step and so all or nothing."""
    in_use = any(folder.iterdir()) or folder.samefile(".") or os.path.ismount(folder)
    return not in_use and os.access(folder.parent, os.W_OK)
