"""Which files are a run's, and whether they are still as digitfuzz wrote them."""

import hashlib
import json
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from .._checks import InputError
from ._files import is_drawn

FORMAT = "digitfuzz-run"
HEADER = "model.json"
# Every file that a run may have, and whether every run has it.
RUN_FILES = {
    "samples.csv": True,
    "pairs.csv": True,
    "spheres.csv": True,
    "duplicates.csv": True,
    "summary.json": True,
    "gallery.png": True,
    "review.png": True,
    "report.html": True,
    "model.npz": True,
    HEADER: True,
    "writers.csv": False,
    "fields.csv": False,
    "decisions.csv": False,
    "mistakes.png": False,
    "explanation.png": False,
}
USUAL = [name for name, always in RUN_FILES.items() if always]
_MODEL = (HEADER, "model.npz")  # nobody edits these, so a change is damage
_INSPECTED = (
    "spheres.png",
    "pair-map.png",
    "pair-explained.png",
    "digit-[0-9]*.png",
    "writer-[0-9]*.png",
    "style-[0-9]*.png",
)

# Given the folder of a run without digests, returns the bytes that its tables were written with.
Original = Callable[[Path], Mapping[str, bytes]]


@dataclass(frozen=True)
class Earlier:
    """The files of the run that is to be replaced, and those of them that may hold edits."""

    names: list[str]
    unverified: list[str]


def earlier_run(folder: Path, original: Original | None, incoming: Collection[str]) -> Earlier:
    """Find the run in a folder, and refuse if replacing it would lose anything."""
    header = _says_run(folder / HEADER)
    digests = header.get("files")
    is_run = header or _says_run(folder / "summary.json")
    claimed = [*digests, HEADER] if isinstance(digests, dict) else USUAL if is_run else []
    if is_run and not header:  # damaged: any file with a run's name may be this run's
        claimed = [*USUAL, *incoming]
    names = [name for name in RUN_FILES if name in claimed and (folder / name).is_file()]
    for name in incoming:
        if (folder / name).exists() and name not in names:
            raise InputError(
                f"{folder}: it holds a {name} that is not from a digitfuzz run; "
                "rename it, or give another folder"
            )
    editable = [name for name in names if name not in _MODEL]
    if isinstance(digests, dict):
        _refuse_edits(folder, [n for n in editable if digest(folder / n) != digests[n]])
        return Earlier(names, [])
    expected: Mapping[str, bytes] = {}
    if header and original:
        with suppress(ValueError):  # the model is damaged
            expected = original(folder)
    known = [name for name in editable if name in expected]
    _refuse_edits(
        folder, [n for n in known if _lines((folder / n).read_bytes()) != _lines(expected[n])]
    )
    return Earlier(names, [n for n in editable if n.endswith(".csv") and n not in known])


def _lines(text: bytes) -> list[bytes]:
    return text.splitlines()  # git changes the line ends of a run that it checks out on Windows


def _refuse_edits(folder: Path, edited: list[str]) -> None:
    if edited:
        advice = (
            "and give it to --corrections"
            if edited[0] in ("samples.csv", "fields.csv")
            else "or delete it"
        )
        raise InputError(
            f"{folder / edited[0]}: it has changed since digitfuzz wrote it, and a new run would "
            f"replace it; rename it, {advice}"
        )


def free_name(stem: Path) -> Path:
    """Return the first of stem-1, stem-2, ... that does not exist."""
    return next(path for k in count(1) if not (path := Path(f"{stem}-{k}")).exists())


def keep_copies(folder: Path, names: list[str]) -> Path | None:
    """Copy files into a new subfolder, and return it."""
    if not names:
        return None
    kept = free_name(folder / "earlier-run")
    kept.mkdir()
    for name in names:
        shutil.copy2(folder / name, kept)
    return kept


def digest(path: Path) -> str:
    """Return a file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_digests(draft: Path) -> list[str]:
    """Add the other files' digests to the header, and return the names of all."""
    names = sorted(path.name for path in draft.iterdir())
    if strangers := set(names) - set(RUN_FILES):
        raise RuntimeError(f"not in RUN_FILES: {sorted(strangers)}")
    header = json.loads((draft / HEADER).read_bytes())
    header["files"] = {name: digest(draft / name) for name in names if name != HEADER}
    (draft / HEADER).write_bytes(json.dumps(header, indent=2).encode() + b"\n")
    return names


def inspected(folder: Path) -> list[str]:
    """List the pictures that `inspect` drew of the run in the folder."""
    return [path.name for name in _INSPECTED for path in folder.glob(name) if is_drawn(path)]


def _says_run(path: Path) -> dict[str, Any]:
    """Return a JSON file's contents if they are a run's, and else nothing."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        contents = json.loads(path.read_bytes())
        if contents["format"] == FORMAT:
            return contents
    return {}
