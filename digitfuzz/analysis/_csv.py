"""CSV in which users' text stays text."""

import re

import pandas as pd

_FORMULA = r"[=+\-@\t\r]"


def to_csv(table: pd.DataFrame) -> str:
    """Write a table, with an apostrophe before any text that a spreadsheet would run."""
    texts = {
        name: column.str.replace(f"^({_FORMULA})", r"'\1", regex=True)
        for name, column in table.items()
        if pd.api.types.infer_dtype(column) == "string"
    }
    return table.assign(**texts).to_csv(index=False, lineterminator="\n")


def unescape(cell: str) -> str:
    """Take that apostrophe off again."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)
