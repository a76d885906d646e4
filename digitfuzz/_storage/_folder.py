"""Replacing a run's files, all together or not at all, and nobody else's."""

import secrets
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from .._checks import InputError
from ._contents import (
    FORMAT as FORMAT,
    USUAL,
    Original,
    earlier_run,
    inspected,
    keep_copies,
    record_digests,
)
from ._swap import HEADER, LOCK, SCRATCH, clear, exchange, locked

_PATIENCE = 600  # seconds to wait for another process; all of MNIST is saved in about ten
_READINGS = 100  # far more than saves can interrupt; it only rules out an endless loop

T = TypeVar("T")


def check_target(
    folder: Path, original: Original | None = None, also: Collection[str] = ()
) -> None:
    """Refuse a folder in which a run would overwrite somebody else's files, or their edits.

    `also` names the optional files that the run is known to have.
    """
    blocker = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not blocker.is_dir():
        raise InputError(f"{blocker}: this is a file; give a folder for the run")
    reading(folder, lambda folder: earlier_run(folder, original, [*USUAL, *also]))


@contextmanager
def replacing(folder: Path, original: Original | None = None) -> Iterator[Path]:
    """Yield a scratch folder, whose files replace the run in `folder` once all are written.

    They must include model.json, to which the digests of the others are added.
    """
    check_target(folder, original)
    folder.mkdir(parents=True, exist_ok=True)
    with _alone_in(folder):
        scratch = folder / f"{SCRATCH}{secrets.token_hex(4)}"
        try:
            (scratch / "old").mkdir(parents=True)
            (scratch / "draft").mkdir()
            yield scratch / "draft"
            incoming = record_digests(scratch / "draft")
            earlier = earlier_run(folder, original, incoming)  # it may have been edited meanwhile
            kept = keep_copies(folder, earlier.unverified)
            (scratch / "draft").rename(scratch / "new")
            exchange(folder, scratch, [*earlier.names, *inspected(folder)])
        finally:
            _clear_all(folder)
    if kept:
        warnings.warn(
            f"the earlier run was damaged, so edits to it cannot be told; its tables are in {kept}",
            stacklevel=3,
        )


def recover(folder: Path) -> None:
    """Undo a save that was killed, and wait for one that is exchanging the files just now."""
    if not any(folder.glob(f"{SCRATCH}*")):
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
        if before is None and (folder / LOCK).exists():  # an exchange has only just begun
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
    scratches = [path for path in folder.glob(f"{SCRATCH}*") if path.is_dir()]
    for scratch in sorted(scratches, key=lambda path: -path.stat().st_mtime_ns):
        if {path.name for path in scratch.iterdir()} <= {"draft", "new", "old"}:
            clear(folder, scratch, USUAL)
