"""Replacing our own files, all together or not at all, and nobody else's."""

import json
import re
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
CREATOR = "digitfuzz-command"  # in the metadata of the pictures that `inspect` and `preview` draw


def check_picture(path: Path) -> None:
    """Refuse to draw over a file that the command did not draw."""
    if path.exists() and path.stat().st_size and not _is_drawn(path):
        raise ValueError(f"{path}: this file would be overwritten; give another name with --out")


def check_target(folder: Path, corrections: str | None = None) -> None:
    """Refuse a folder in which a run would overwrite somebody else's files, or their review."""
    blocker = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not blocker.is_dir():
        raise ValueError(f"{blocker}: this is a file; give a folder for the run")
    is_run = _says_run(folder / "model.json") or _says_run(folder / "summary.json")
    for name in _OURS:
        if (folder / name).is_dir() or ((folder / name).exists() and not is_run):
            raise ValueError(
                f"{folder}: it holds a {name} that is not from a digitfuzz run; give another folder"
            )
    table = folder / "samples.csv"
    if table.exists() and (
        re.match(rb"(?i)[^\r\n]*(correction|new.label)", table.read_bytes())
        or (corrections and table.samefile(corrections))
    ):
        raise ValueError(
            f"{table}: a new run would replace it and your corrections; rename it, and give it "
            "to --corrections"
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
    for path in (*folder.glob("spheres.png"), *folder.glob("digit-[0-9]*.png")):
        if _is_drawn(path):  # by `inspect`, of the run that has just gone
            path.unlink()


def _is_drawn(path: Path) -> bool:
    return path.is_file() and CREATOR.encode() in path.read_bytes()


def _says_run(path: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(path.read_text("utf-8"))["format"] == FORMAT
    return False
