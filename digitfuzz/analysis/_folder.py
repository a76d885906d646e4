"""Replacing a run folder's files all together, or not at all."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ._store import FORMAT

_OURS = (
    "samples.csv",
    "pairs.csv",
    "spheres.csv",
    "duplicates.csv",
    "summary.json",
    "gallery.png",
    "review.png",
    "report.html",
    "model.npz",
    "model.json",
)


def check_target(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite somebody else's files."""
    blocker = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not blocker.is_dir():
        raise ValueError(f"{blocker}: this is a file; give a folder for the run")
    is_run = _says_run(folder / "model.json") or _says_run(folder / "summary.json")
    for name in _OURS:
        if (folder / name).is_dir() or ((folder / name).exists() and not is_run):
            raise ValueError(
                f"{folder}: it holds a {name} that is not from a digitfuzz run; give another folder"
            )


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files replace those of `folder` once all are written."""
    check_target(folder)
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".incoming-", dir=folder))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        old.mkdir()
        yield new
        try:
            for name in _OURS:
                if (folder / name).exists():
                    (folder / name).replace(old / name)
                (new / name).replace(folder / name)
        except BaseException:
            for name in _OURS:
                if (old / name).exists():
                    (old / name).replace(folder / name)
                elif not (new / name).exists():
                    (folder / name).unlink(missing_ok=True)
            raise
    finally:
        shutil.rmtree(scratch)


def _says_run(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(path.read_text("utf-8"))["format"] == FORMAT
    return False
