"""The one reader of tables: CSV however it was saved, Excel workbooks and DataFrames."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from charset_normalizer import from_bytes

from .._checks import InputError
from ._files import check_archive, need, open_bytes, read_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # all that Excel writes in the West
_SAMPLE = 50  # lines that decide the delimiter
_DECIMAL = re.compile(r"(?<![^;\t])\s*-?\d+,\d+(?:[eE][+-]?\d+)?\s*(?![^;\t])")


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
            used = [sheet for sheet in book.worksheets if any(map(any, _values(sheet)))]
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
