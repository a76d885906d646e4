"""Replacing a run's files, all together or not at all, so that a kill can be undone.

A scratch folder holds ``new/``, where the files are written, and ``old/``, where those that
they replace are set aside. The header goes out first and comes in last. So a folder that has
a header is whole, and an exchange is unfinished exactly as long as ``new/`` has one.
"""

import json
import os
import shutil
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from .._checks import InputError
from .._output import check_folder, move_in, scratch_folder
from ._contents import (
    HEADER,
    USUAL,
    Original,
    digest,
    earlier_run,
    free_name,
    inspected,
    keep_copies,
    record_digests,
)

_SCRATCH = ".incoming-"  # how the names of scratch folders, and of the lock, begin
_LOCK = f"{_SCRATCH}lock"
_PATIENCE = 600  # seconds to wait for another process; all of MNIST is saved in about ten
_READINGS = 100  # far more than saves can interrupt; it only rules out an endless loop

T = TypeVar("T")


def check_target(
    folder: Path, original: Original | None = None, also: Collection[str] = ()
) -> None:
    """Refuse a folder in which a run would overwrite somebody else's files, or their edits.

    `also` names the optional files that the run is known to have.
    """
    check_folder(folder, "the run")
    reading(folder, lambda folder: earlier_run(folder, original, [*USUAL, *also]))


@contextmanager
def replacing(folder: Path, original: Original | None = None) -> Iterator[Path]:
    """Yield a scratch folder, whose files replace the run in `folder` once all are written.

    They must include model.json, to which the digests of the others are added.
    """
    check_target(folder, original)
    folder.mkdir(parents=True, exist_ok=True)
    with _alone_in(folder), scratch_folder(folder, _SCRATCH, folder) as scratch:
        try:
            (scratch / "old").mkdir()
            (scratch / "draft").mkdir()
            yield scratch / "draft"
            incoming = record_digests(scratch / "draft")
            earlier = earlier_run(folder, original, incoming)  # it may have been edited meanwhile
            kept = keep_copies(folder, earlier.unverified)
            (scratch / "draft").rename(scratch / "new")
            _exchange(folder, scratch, [*earlier.names, *inspected(folder)])
        finally:
            _clear_all(folder)
    if kept:
        warnings.warn(
            f"the earlier run was damaged, so edits to it cannot be told; its tables are in {kept}",
            stacklevel=3,
        )


def recover(folder: Path) -> None:
    """Undo a save that was killed, and wait for one that is exchanging the files just now."""
    if not any(folder.glob(f"{_SCRATCH}*")):
        return
    if (folder / HEADER).exists():  # the run opens, even if the folder is busy or read-only
        with suppress(OSError), locked(folder, patience=0):
            _clear_all(folder)
        return
    try:
        with _alone_in(folder):
            pass
    except OSError as error:
        raise InputError(
            f"{folder}: a save was interrupted, and cannot be undone ({error.strerror}); "
            "make the folder writable, or use a copy of it"
        ) from None


def reading(folder: Path, read: Callable[[Path], T]) -> T:
    """Recover, and return ``read(folder)``; again if the run was replaced during the reading."""
    for _ in range(_READINGS):
        recover(folder)
        before = _identity(folder / HEADER)
        if before is None and (folder / _LOCK).exists():  # an exchange has only just begun
            continue
        try:
            result = read(folder)
        except (OSError, ValueError):
            if _identity(folder / HEADER) == before:
                raise
        else:
            if _identity(folder / HEADER) == before:
                return result
    raise InputError(f"{folder}: another process keeps saving runs here")


def _identity(path: Path) -> tuple[int, int] | None:
    """Return something that changes when a file is replaced, or moved away and back."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


@contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Keep other writers out, or raise TimeoutError after `patience` seconds.

    The system releases the lock of a process that dies.
    """
    from filelock import FileLock  # slow to import, and most readers never need it

    path = folder / _LOCK
    with FileLock(path, timeout=patience):
        try:
            yield
        finally:
            # While it is held, so that a waiter sees that it has gone, and makes another.
            # Windows forbids this, but there filelock removes the file itself.
            with suppress(OSError):
                path.unlink()


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, having cleared up after any earlier holder."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder, _PATIENCE))
        except TimeoutError:
            raise InputError(f"{folder}: another process is still saving a run here") from None
        _clear_all(folder)
        yield


def _clear_all(folder: Path) -> None:
    scratches = [path for path in folder.glob(f"{_SCRATCH}*") if path.is_dir()]
    for scratch in sorted(scratches, key=lambda path: -path.stat().st_mtime_ns):
        if {path.name for path in scratch.iterdir()} <= {"draft", "new", "old"}:
            clear(folder, scratch)


def clear(folder: Path, scratch: Path) -> None:
    """Undo an unfinished exchange, and remove its scratch folder. May be interrupted too."""
    _undo(folder, scratch)
    # The header first, or what is deleted next would seem to have arrived.
    (scratch / "new" / HEADER).unlink(missing_ok=True)
    shutil.rmtree(scratch)


def _exchange(folder: Path, scratch: Path, outgoing: Collection[str]) -> None:
    """Set the outgoing files aside, and bring in the new. If that fails, keep both runs."""
    try:
        for name in sorted(outgoing, key=lambda name: name != HEADER):
            (folder / name).replace(scratch / "old" / name)
        move_in(scratch / "new", folder, HEADER, overwrite=False)
    except OSError as error:  # as on Windows, while a program has one of the files open
        _undo(folder, scratch)
        spare = (scratch / "new").rename(spare_folder(folder))
        cause = f"{error.strerror}; the earlier run stays, and the new one is in {spare}"
        raise type(error)(error.errno, cause, str(error.filename or folder)) from None


def spare_folder(folder: Path) -> Path:
    """Return a place for a run that cannot go into `folder`: beside it, if that is allowed."""
    folder = folder.resolve()
    is_open = os.access(folder.parent, os.W_OK) and not os.path.ismount(folder)
    return free_name((folder.parent if is_open else folder) / f"{folder.name}-new")


def _undo(folder: Path, scratch: Path) -> None:
    header = scratch / "new" / HEADER
    if header.exists() and not _is_newer(folder / HEADER, header):  # or a later save succeeded
        for path in _arrivals(folder, header):
            path.replace(header.with_name(path.name))
        move_in(scratch / "old", folder, HEADER, overwrite=False)


def _arrivals(folder: Path, header: Path) -> list[Path]:
    """List the files that have left ``new/`` for the folder, and have not been edited there."""
    try:
        digests = json.loads(header.read_bytes()).get("files")
    except ValueError:  # it was still being written
        return []
    moved = [
        folder / name
        for name in digests or USUAL
        if (folder / name).is_file() and not header.with_name(name).exists()
    ]
    if digests:
        return [path for path in moved if digest(path) == digests[path.name]]
    # Version 1.0 wrote its header last, and set each file aside just before replacing it.
    old, had_run = header.parents[1] / "old", (folder / HEADER).exists()
    return [
        path
        for path in moved
        if ((old / path.name).exists() or not had_run) and not _is_newer(path, header)
    ]


def _is_newer(path: Path, other: Path) -> bool:
    return path.exists() and path.stat().st_mtime_ns > other.stat().st_mtime_ns
