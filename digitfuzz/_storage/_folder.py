"""Replacing a run: all of it or none, and only the files whose digests its header lists.

The new run is written into a scratch folder. One rename, to ``unfinished-save``, makes it the run.
Then the old files go and the new ones move up, the header last. Readers look in that folder first,
so a kill leaves them nothing to mend, and the next save finishes the move.
"""

import json
import os
import shutil
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import Any

from .._checks import InputError
from .._output import check_folder, drafting, locked, move_in
from ..datasets import LOG
from ._files import digest, is_own

FORMAT = "digitfuzz-run"
HEADER, ARCHIVE = _MODEL = "model.json", "model.npz"  # nobody edits these, so a change is damage
_PENDING = "unfinished-save"
_USUAL = (  # what every run has had, from the first release on
    *("samples.csv", "pairs.csv", "spheres.csv", "duplicates.csv", "summary.json"),
    *("gallery.png", "review.png", "report.html", *_MODEL),
)
_INSPECTED = ("spheres", "pair-*", "digit-*", "writer-*", "style-*")


def is_run(source: Any) -> bool:
    """Tell a run's folder from data."""
    return isinstance(source, str | os.PathLike) and Path(source, ARCHIVE).is_file()


def open_current(folder: Path, name: str) -> BufferedReader:
    """Open the run's header or archive, wherever a save has got to."""
    try:
        return (folder / _PENDING / name).open("rb")
    except FileNotFoundError:
        return (folder / name).open("rb")


def check_target(folder: Path, incoming: Collection[str] = _USUAL) -> None:
    """Refuse a folder in which a run would overwrite somebody else's files, or their edits."""
    check_folder(folder, "the run")
    listed = [_digests(folder), _digests(folder / _PENDING)]
    was_run = _says_run(folder / HEADER) or _says_run(folder / "summary.json")
    for name in sorted({*incoming, *listed[0], *listed[1]}):
        if not (path := folder / name).exists():
            continue
        known = {digests[name] for digests in listed if name in digests}
        if path.is_dir() or not (known or (was_run and (name in _MODEL or not listed[0]))):
            raise InputError(
                f"{folder}: it holds a {name} that is not from a digitfuzz run; "
                "rename it, or give another folder"
            )
        if known and name not in _MODEL and digest(path) not in known:
            is_table = name in ("samples.csv", "fields.csv")
            raise InputError(
                f"{path}: it has changed since digitfuzz wrote it, and a new run would replace it; "
                f"rename it, {'and give it to --corrections' if is_table else 'or delete it'}"
            )
        try:  # on Windows, a spreadsheet that has it open would stop the move halfway
            path.open("r+b").close()
        except PermissionError:
            raise InputError(f"{path}: it is read-only, or open in another program") from None


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files replace the run in `folder` once all are written.

    They must include the header, to which the digests of the others are added.
    """
    check_folder(folder, "the run")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / _PENDING), drafting(folder, folder) as scratch:
        check_target(folder)
        _finish(folder)
        (draft := scratch / "run").mkdir()
        yield draft
        names = sorted(path.name for path in draft.iterdir() if path.name != HEADER)
        header = json.loads((draft / HEADER).read_bytes())
        header["files"] = {
            n: header["sha256"] if n == ARCHIVE else digest(draft / n) for n in names
        }
        (draft / HEADER).write_bytes(json.dumps(header, indent=2).encode() + b"\n")
        check_target(folder, names)  # it may have been edited meanwhile
        if not _digests(folder):
            _keep_copies(folder, [name for name in names if name not in _MODEL])
        draft.rename(folder / _PENDING)
        _finish(folder)


def spare_folder(folder: Path) -> Path:
    """Return a place for a run that cannot go into `folder`: beside it, if that is allowed."""
    folder = folder.resolve()
    is_open = os.access(folder.parent, os.W_OK) and not os.path.ismount(folder)
    return _free_name((folder.parent if is_open else folder) / f"{folder.name}-new")


def _finish(folder: Path) -> None:
    """Move a committed run into place. This may be interrupted, and then repeated."""
    pending = folder / _PENDING
    if (pending / HEADER).exists():
        arrived = {name for name in _digests(pending) if not (pending / name).exists()}
        for name in _digests(folder).keys() - arrived - {ARCHIVE}:
            (folder / name).unlink(missing_ok=True)
        for path in [path for name in _INSPECTED for path in folder.glob(f"{name}.png")]:
            if is_own(path):  # `inspect` drew it, of the run that is going
                path.unlink()
        move_in(pending, folder, HEADER)
    if pending.exists():
        pending.rmdir()


def _keep_copies(folder: Path, names: list[str]) -> None:
    """Without digests, as in format 1 or after damage, any of a run's files may hold edits."""
    if names := [name for name in names if (folder / name).exists()]:
        (kept := _free_name(folder / "earlier-run")).mkdir()
        for name in names:
            shutil.copy2(folder / name, kept)
        message = f"the earlier run cannot tell whether it was edited; its files are in {kept}"
        warnings.warn(message, stacklevel=2)


def _free_name(stem: Path) -> Path:
    return next(path for k in count(1) if not (path := Path(f"{stem}-{k}")).exists())


def _digests(folder: Path) -> dict[str, str]:
    """Return the digests in a header, but not the log's, which earlier releases listed too."""
    files = _says_run(folder / HEADER).get("files", {})
    return {name: files[name] for name in files if name != LOG and Path(name).name == name}


def _says_run(path: Path) -> dict[str, Any]:
    """Return a JSON file's contents if they are a run's, and else nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        contents = json.loads(path.read_bytes())
        if contents["format"] == FORMAT:
            return contents
    return {}
