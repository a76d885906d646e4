"""CSV in which users' text stays text."""

import re
from typing import Any

import pandas as pd

# What a spreadsheet would run or a reader would trim, even behind apostrophes of its own.
_RISKY = re.compile(r"'*[=+\-@\s]")


def to_csv(table: pd.DataFrame) -> str:
    """Write a table, with an apostrophe before any text that a spreadsheet would run."""
    table = table.rename(columns=_escape)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        cells = table[name].astype(object)
        table[name] = cells.map(_escape) if any(map(_is_risky, cells.unique())) else cells
    # The writer quotes only the line breaks that it ends rows with, so it must use both.
    parts = table.to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [unquoted.replace("\r\n", "\n") for unquoted in parts[::2]]
    return '"'.join(parts)


def unescape(cell: str) -> str:
    """Take that apostrophe off again."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell


def _escape(cell: Any) -> Any:
    return f"'{cell}" if _is_risky(cell) else cell


def _is_risky(cell: Any) -> bool:
    return isinstance(cell, str) and bool(_RISKY.match(cell))
