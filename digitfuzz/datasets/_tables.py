"""Tables as rows of text: reading CSV however it was saved, workbooks and frames; writing CSV."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from .._checks import InputError
from ._files import check_archive, need, open_bytes, read_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # all that Excel writes in the West
_SAMPLE = 50  # lines that decide the delimiter
_DECIMAL = re.compile(r"(?<![^;\t])\s*-?\d+,\d+(?:[eE][+-]?\d+)?\s*(?![^;\t])")
# What a spreadsheet would run or a reader would trim, even behind apostrophes of its own.
_RISKY = re.compile(r"'*[=+\-@\s]")
FEWEST_PIXELS = 16  # in a picture
_TRUTH = {"true": 1.0, "false": 0.0}  # as pandas writes one-hot columns


class Row(NamedTuple):
    """The cells of a row as text, without trailing empty ones, and its place for a message."""

    place: str
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Return one cell, which is empty if the row or the table has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a text file with their ends, holding few at a time."""
    encoding = _encoding(path)
    with io.TextIOWrapper(open_bytes(path), encoding, newline="") as file:
        yield file.readline().removeprefix("\ufeff")
        yield from file


def read_rows(path: Path, spaces: bool = True) -> Iterator[Row]:
    """Yield the rows that hold anything. With `spaces`, those may be what divides the cells."""
    if _is_workbook(path):
        return _filled(_workbook_rows(path))
    return _filled(_text_rows(read_lines(path), spaces))


def as_frame(source: Any) -> pd.DataFrame | None:
    """Return a table of pandas or of polars as one of pandas, and None for anything else."""
    if hasattr(source, "iter_columns"):  # polars, whose own `to_pandas` needs pyarrow
        columns = source.iter_columns()
        return pd.DataFrame(
            {
                one.name: one.to_numpy() if one.dtype.is_numeric() else one.to_list()
                for one in columns
            }
        )
    return source if isinstance(source, pd.DataFrame) else None


def frame_rows(frame: pd.DataFrame) -> Iterator[Row]:
    """Yield a DataFrame's header and rows. An index of names is the first column."""
    if frame.index.name == "id" or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(names="" if "id" in frame else "id")
    cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    body = ((f"row {number}", row) for number, row in enumerate(cells))
    return _filled((place, _texts(row)) for place, row in chain([("header", frame)], body))


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def _encoding(path: Path) -> str:
    data = read_bytes(path)
    # Tables are not prose, so the library is given no text to judge: the first that fits wins.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    ).best()
    if match is None or (b"\0" in data and match.encoding != "utf_16"):
        raise InputError("not text; if it is a table, save it as 'CSV UTF-8'")
    return match.encoding


def _text_rows(lines: Iterator[str], spaces: bool) -> Iterator[tuple[str, list[str]]]:
    head = ["\n" if line.lower().startswith("sep=") else line for line in islice(lines, _SAMPLE)]
    delimiter = _delimiter("".join(head)) or (" " if spaces else "\t")
    record: list[str] = []

    def remembered() -> Iterator[str]:
        for line in chain(head, lines):
            record.append(line)
            yield line

    dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    number = 1
    try:
        for cells in csv.reader(remembered(), **dialect):
            if len(record) > 1:  # a stray quotation mark must not swallow the lines below it
                list(csv.reader(record, strict=True, **dialect))
            yield f"line {number}", cells
            number += len(record)
            record.clear()
    except csv.Error as error:
        raise InputError(f"line {number}: a quotation mark may be unclosed ({error})") from None


def _delimiter(sample: str) -> str | None:
    """Return the mark that is on most lines, leaving aside quoted text and decimal commas."""
    lines = [
        _DECIMAL.sub("", line) if ";" in line or "\t" in line else line
        for line in re.split(r"[\r\n]+", re.sub(r'"[^"]*"', "q", sample))
        if line.strip(" \t,;")
    ]
    found = {mark: [line.count(mark) for line in lines if mark in line] for mark in "\t;,"}
    best = max(found, key=lambda mark: (len(found[mark]), sum(found[mark])))
    return best if 2 * len(found[best]) >= len(lines) and found[best] else None


def _workbook_rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    openpyxl = need("openpyxl", "excel")
    check_archive(path)
    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            used = [sheet for sheet in shown if any(map(any, _values(sheet)))]
            if len(used) > 1:
                names = ", ".join(sheet.title for sheet in used)
                raise InputError(f"it has several sheets ({names}); save the right one as CSV")
            for sheet in used:
                yield from ((f"line {n}", cells) for n, cells in enumerate(_values(sheet), 1))
        except (KeyError, SyntaxError, OSError) as error:  # a missing part, or broken XML
            raise InputError(f"not a workbook, or damaged ({error})") from None


def _values(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record too small a size
    return map(_texts, sheet.iter_rows(values_only=True))


def _texts(values: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value) for value in values]


def _filled(rows: Iterable[tuple[str, list[str]]]) -> Iterator[Row]:
    for place, cells in rows:
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(place, cells)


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


def numbers(cells: Sequence[str]) -> np.ndarray:
    """Return cells as numbers, with NaN for text."""
    try:
        return np.array(cells, dtype=np.float32)
    except ValueError:
        return np.array([_number(cell) for cell in cells], dtype=np.float32)


def counts_up(values: np.ndarray) -> bool:
    """Whether each value is one more than the last."""
    return bool((np.diff(values) == 1).all())


def numbering(names: Sequence[str]) -> list[str]:
    """Return the numbers that end the names, if the names differ in nothing else."""
    parts = [part for name in names if (part := re.fullmatch(r"(\D*)(\d+)(?:\.0)?", name))]
    alike = len(parts) == len(names) and len({part[1] for part in parts}) == 1
    return [part[2] for part in parts] if alike else []


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return _TRUTH.get(cell.lower(), math.nan)
