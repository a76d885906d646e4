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
        table[name] = table[name].astype(object).map(_escape)
    # The writer quotes only the line breaks that it ends rows with, so it must use both.
    text = table.to_csv(index=False, lineterminator="\r\n")
    return re.sub(r'("[^"]*")|\r(?=\n)', r"\1", text)


def unescape(cell: str) -> str:
    """Take that apostrophe off again."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell


def _escape(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _RISKY.match(cell) else cell
