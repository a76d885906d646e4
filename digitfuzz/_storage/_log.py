"""A run's decisions.csv: a corrections file that only grows.

Rows are added by writing the longer file and renaming it into place. So it never holds half a row,
whatever stops a writer, and readers need no lock.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import InputError
from .._output import locked, write_file
from ..datasets import (
    LOG,
    UNDO,
    as_decisions,
    dated,
    lacking,
    read_rows,
    reading,
    to_csv,
    unescape,
    withdrawals,
)


def stored_decisions(folder: Path) -> Path | None:
    """Return the path of a folder's log, if it has one."""
    path = folder / LOG
    return path if path.is_file() and _is_log(path) else None


def read_log(folder: Path) -> pd.DataFrame:
    """Return every row of a folder's log, whatever data it is about, and standing or not."""
    return _read(path) if (path := stored_decisions(folder)) else as_decisions()


def _read(path: Path) -> pd.DataFrame:
    with reading(path):
        header, *rows = read_rows(path)
        cells = [dict(zip(header.cells, map(unescape, row.cells), strict=False)) for row in rows]
        table = as_decisions(pd.DataFrame(cells))
        return dated(table[table.correction != ""])


def append_decisions(folder: Path, rows: pd.DataFrame) -> None:
    """Add rows to a folder's log, all or none. They are on the disk when this returns."""
    if rows.empty:
        return
    added = _text(as_decisions(rows))
    header = added[: added.index(b"\n") + 1]
    with locked(path := folder / LOG):
        logged = path.read_bytes() if path.exists() else header
        is_utf8 = logged.decode(errors="replace").encode() == logged
        if not (is_utf8 and logged.startswith(header) and logged.endswith(b"\n")):
            if not _is_log(path):
                raise InputError(
                    f"{folder}: it holds a {LOG} that is not from a digitfuzz run, or has other "
                    "columns now; rename it, and give it to --corrections"
                )
            logged = _text(_read(path))  # of an earlier release, or saved by a spreadsheet
        write_file(path, logged + added.removeprefix(header))


def log_lacking(folder: Path, decisions: pd.DataFrame) -> None:
    """Add those of some decisions that a folder's log lacks."""
    append_decisions(folder, lacking(decisions, read_log(folder)))


def read_undos(corrections: Iterable[Any]) -> pd.DataFrame:
    """Return the rows by which any downloads among some corrections take a decision back."""
    paths = (Path(one).expanduser() for one in corrections if isinstance(one, str | Path))
    rows = pd.concat([as_decisions(), *map(_read, filter(_is_log, paths))])
    return rows[rows.correction == UNDO]


def withdraw_decisions(folder: Path, keeping: pd.DataFrame) -> None:
    """Add the rows after which none of a log's decisions stands, except for some."""
    append_decisions(folder, withdrawals(lacking(read_log(folder), keeping)))


def _is_log(path: Path) -> bool:
    try:
        names = set(next(read_rows(path)).cells)
    except (InputError, StopIteration):
        return False
    return {"id", "correction", "check"} <= names <= set(as_decisions())


def _text(decisions: pd.DataFrame) -> bytes:
    return to_csv(decisions).encode("utf-8", "backslashreplace")
