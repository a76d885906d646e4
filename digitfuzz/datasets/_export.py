"""`export`: the cleaned collection, made from the untouched originals."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._corrections import DROP, KEEP, apply_corrections, read_corrections
from ._csv import to_csv
from ._digits import Digits
from ._export_formats import is_copied, pages_of, write_folder, write_npz
from ._ids import printable
from ._load import load
from ._tree import CHANGES_HEADER

_LEFT_OUT = "left out: unreadable"
_OTHER_FORMATS = (".csv", ".npy", ".mat", ".parquet", ".xlsx", ".zip")


@dataclass(frozen=True)
class Exported:
    """What `export` wrote.

    Attributes
    ----------
    path, log : Path
        The collection, and the table of changes.
    digits : int
        How many it holds.
    relabelled, dropped, unreadable : int
        How many were relabelled, dropped, and left out because there was no picture to write.
    """

    path: Path
    log: Path
    digits: int
    relabelled: int
    dropped: int
    unreadable: int

    def __str__(self) -> str:
        left = f", {self.unreadable:,} left out as unreadable" if self.unreadable else ""
        return printable(
            f"Wrote {self.digits:,} digits to {self.path}: {self.relabelled:,} relabelled, "
            f"{self.dropped:,} dropped{left}. The changes are in {self.log}."
        )


def export(digits: Any, out: str | os.PathLike, corrections: Any = None) -> Exported:
    """Write a corrected copy of a collection, with its ids, splits, writers and a log of changes.

    The source is never written to, nothing is overwritten, and a failure leaves nothing behind.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
    out : path
        A new folder, or a new file whose name ends in ``.npz``. `load` reads either.
    corrections : path, mapping, DataFrame or a list of these, optional
        A class, "drop" or "keep" for some ids. Of several rounds, later ones win.

    Returns
    -------
    Exported

    Examples
    --------
    >>> import tempfile
    >>> from digitfuzz import load_sample
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export(load_sample().subset(slice(9)), f"{folder}/clean", {"train-2": "drop"}).digits
    8
    """
    digits = digits if isinstance(digits, Digits) else load(digits)
    out = Path(out).expanduser()
    as_npz = out.suffix.lower() == ".npz"
    log = out.with_suffix(".changes.csv") if as_npz else out / "changes.csv"
    _check_target(out, log, digits)
    decisions = read_corrections([] if corrections is None else corrections, digits)
    corrected = apply_corrections(digits, decisions)
    clean = corrected.subset(_writable(corrected, as_npz))
    if not len(clean):
        raise InputError("no digits are left to export")
    changes = _changes(digits, decisions, clean)

    # Made on the target's own disk, so that a rename can put it in place whole.
    nearest = next(folder for folder in out.absolute().parents if folder.exists())
    with tempfile.TemporaryDirectory(prefix=".export-", dir=nearest) as scratch:
        made = Path(scratch, "made.npz" if as_npz else "made")
        (write_npz if as_npz else write_folder)(clean, made)
        made_log = (Path(scratch) if as_npz else made) / "changes.csv"
        made_log.write_text(to_csv(changes), "utf-8", newline="")
        _check_free(out, log)  # again: writing may have taken minutes
        _put_in_place({made_log: log, made: out} if as_npz else {made: out})
    counts = changes["change"].tolist().count
    return Exported(
        out, log, len(clean), counts("relabelled"), counts("dropped"), counts(_LEFT_OUT)
    )


def _check_target(out: Path, log: Path, digits: Digits) -> None:
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{out}: an export is a folder, or a file whose name ends in .npz")
    folders = {os.path.dirname(page.path) for page in pages_of(digits) if page}  # noqa: PTH120
    sources = {printable(str(Path(name).resolve())) for name in (digits.source, *folders)}
    for path in (out.resolve(), *out.resolve().parents):
        if printable(str(path)) in sources:
            raise InputError(f"{out}: an export is never written into its source; go outside it")
        if path != out.resolve() and path.is_file():
            raise InputError(f"{out}: {path.name} is a file, not a folder")
    _check_free(out, log)


def _check_free(out: Path, log: Path) -> None:
    for path in (out, log):
        is_empty_folder = path == log.parent and path.is_dir() and not any(path.iterdir())
        if path.is_symlink() or (path.exists() and not is_empty_folder):
            raise InputError(f"{path}: it exists, and is never overwritten; give a new name")


def _writable(digits: Digits, as_npz: bool) -> np.ndarray:
    """A damaged file can be copied, and perhaps mended; anything else needs pixels."""
    return np.array(
        [
            id not in digits.unreadable or (not as_npz and is_copied(page))
            for id, page in zip(digits.ids.tolist(), pages_of(digits), strict=True)
        ],
        dtype=bool,
    )


def _changes(before: Digits, decisions: pd.DataFrame, after: Digits) -> pd.DataFrame:
    decided = dict(zip(decisions["id"], decisions["correction"], strict=True))
    old, new = _labels_by_id(before), _labels_by_id(after)
    rows = []
    for id, label in old.items():
        if id not in new:
            rows.append((id, "dropped" if decided.get(id) == DROP else _LEFT_OUT, label, ""))
        elif id in decided:
            rows.append((id, "kept" if decided[id] == KEEP else "relabelled", label, new[id]))
    return pd.DataFrame(rows, columns=CHANGES_HEADER)


def _labels_by_id(digits: Digits) -> dict[str, Any]:
    labels = [""] * len(digits) if digits.labels is None else digits.labels.tolist()
    return dict(zip(digits.ids.tolist(), labels, strict=True))


def _put_in_place(moves: dict[Path, Path]) -> None:
    done = []
    try:
        for made, target in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir():
                target.rmdir()
            done.append(made.rename(target))
    except BaseException:
        for path in done:
            path.unlink()
        raise
