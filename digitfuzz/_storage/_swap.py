"""Exchanging a folder's files for others, so that a kill at any point can be undone.

A scratch folder holds ``new/``, where the files are written, and ``old/``, where those that
they replace are set aside. The header goes out first and comes in last. So a folder that has
a header is whole, and an exchange is unfinished exactly as long as ``new/`` has one.
"""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

HEADER = "model.json"
SCRATCH = ".incoming-"  # how the names of scratch folders, and of the lock, begin
LOCK = f"{SCRATCH}lock"
_BLOCK = 2**23  # bytes; between blocks, a thread that hashes must queue for the interpreter


def digest(path: Path) -> str:
    """Return a file's SHA-256."""
    total = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            total.update(block)
    return total.hexdigest()


@contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Keep other writers out, or raise TimeoutError after `patience` seconds.

    The system releases the lock of a process that dies.
    """
    from filelock import FileLock  # slow to import, and most readers never need it

    path = folder / LOCK
    with FileLock(path, timeout=patience):
        try:
            yield
        finally:
            # While it is held, so that a waiter sees that it has gone, and makes another.
            # Windows forbids this, but there filelock removes the file itself.
            with suppress(OSError):
                path.unlink()


def exchange(folder: Path, scratch: Path, outgoing: Collection[str]) -> None:
    """Set the outgoing files aside, and bring in those of ``new/``."""
    for name in sorted(outgoing, key=lambda name: name != HEADER):
        (folder / name).replace(scratch / "old" / name)
    _move_all(scratch / "new", folder)


def clear(folder: Path, scratch: Path, names: Collection[str]) -> None:
    """Undo an unfinished exchange, and remove its scratch folder. May be interrupted too.

    `names` are the files that a header without digests stands for.
    """
    header = scratch / "new" / HEADER
    if header.exists() and not _is_newer(folder / HEADER, header):  # or a later save succeeded
        for path in _arrivals(folder, header, names):
            path.replace(header.with_name(path.name))
        _move_all(scratch / "old", folder)
    header.unlink(missing_ok=True)  # first, or what is deleted next would seem to have arrived
    shutil.rmtree(scratch)


def _arrivals(folder: Path, header: Path, names: Collection[str]) -> list[Path]:
    """List the files that have left ``new/`` for the folder, and have not been edited there."""
    try:
        digests = json.loads(header.read_bytes()).get("files")
    except ValueError:  # it was still being written
        return []
    moved = [
        folder / name
        for name in digests or names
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


def _move_all(source: Path, folder: Path) -> None:
    """Move files to the places that are free, the header last."""
    for path in sorted(source.iterdir(), key=lambda path: (path.name == HEADER, path.name)):
        if not (folder / path.name).exists():
            path.replace(folder / path.name)


def _is_newer(path: Path, other: Path) -> bool:
    return path.exists() and path.stat().st_mtime_ns > other.stat().st_mtime_ns
