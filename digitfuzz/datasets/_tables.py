"""Tables as rows of text: reading CSV however it was saved, workbooks and frames; writing CSV."""

import csv
import gzip
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from .._checks import InputError
from ._files import MOST_BYTES, check_format, check_size, open_bytes
from ._names import heading
from ._workbooks import is_workbook, workbook_rows

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # all that Excel writes in the West
_SAMPLE = 50  # lines that decide the delimiter
_DECIMAL = re.compile(r"(?<![^;\t])\s*-?\d+,\d+(?:[eE][+-]?\d+)?\s*(?![^;\t])")
# What a spreadsheet would run or a reader would trim, even behind apostrophes of its own.
_RISKY = re.compile(r"'*[=+\-@\s]")
_NUMBER = re.compile(r"[+-]\d*([.,]\d+)*(?<=\d)[.,]?([eE][+-]?\d+)?")  # which is no formula
_QUOTED = re.compile(r'[",\r\n]')
FEWEST_PIXELS = 16  # in a picture
_TRUTH = {"true": 1.0, "false": 0.0}  # as pandas writes one-hot columns


class Row(NamedTuple):
    """The cells of a row as text, without trailing empty ones, and its place for a message."""

    place: str
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """Return one cell, which is empty if the row or the table has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """Rows under their headings. Without a header, `names` is empty."""

    names: list[str]
    rows: list[Row]

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.names) or max((len(row.cells) for row in self.rows[:1]), default=0)

    def columns(self, pattern: str) -> list[int]:
        """Return the columns whose headings match a regular expression."""
        return [i for i, name in enumerate(self.names) if re.fullmatch(pattern, heading(name))]

    def named(self, name: str | None) -> list[int]:
        """Return the columns that have a heading which the user gave, if any."""
        return self.columns(re.escape(heading(name))) if name else []

    def column(self, pattern: str) -> int | None:
        """Return the first such column, or None."""
        return next(iter(self.columns(pattern)), None)

    def cells(self, column: int | None) -> list[str]:
        """Return a column's cells."""
        return [row.cell(column) for row in self.rows]


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a text file with their ends, holding few at a time."""
    encoding = _encoding(path)
    with io.TextIOWrapper(open_bytes(path), encoding, newline="") as file:
        yield file.readline().removeprefix("\ufeff")
        yield from file


def read_rows(path: Path, spaces: bool = True, exact: bool = False) -> Iterator[Row]:
    """Yield the rows that hold anything.

    With `spaces`, those may be what divides the cells. A workbook's numbers are as it shows them,
    but with `exact` they are not rounded.
    """
    check_format(path)
    if is_workbook(path):
        return _filled(workbook_rows(path, exact))
    if path.suffix.lower() == ".jsonl":
        return _filled(_json_rows(read_lines(path)))
    return _filled(_text_rows(read_lines(path), spaces))


def as_frame(source: Any) -> pd.DataFrame | None:
    """Return a table of pandas or of polars as one of pandas, and None for anything else."""
    if hasattr(source, "iter_columns"):  # polars, whose own `to_pandas` needs pyarrow
        columns = source.to_dict().items()
        cells = {name: v.to_numpy() if v.dtype.is_numeric() else v.to_list() for name, v in columns}
        return pd.DataFrame(cells)
    if not isinstance(source, pd.DataFrame):
        return None
    if source.columns.nlevels == 1:
        return source
    levels = [[part for part in map(str, name) if part] or [""] for name in source.columns]
    # ("about", "label") is the label, and ("pixel", 3) is no more than that.
    last = pd.Series([parts[-1] for parts in levels])
    is_enough = ~last.duplicated(keep=False) & ~last.str.isdecimal()
    return source.set_axis(last.where(is_enough, list(map(" ".join, levels))), axis="columns")


def frame_table(frame: pd.DataFrame) -> Table:
    """Return a DataFrame as text. An index that does more than count comes first, as in its CSV."""
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [Row(f"row {number}", _texts(row)) for number, row in enumerate(cells)]
    return Table(_texts(frame.columns), rows)


def _json_rows(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    records = {}
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line.strip() or "{}", parse_float=str)  # 12.50 stays so
            records[f"line {number}"] = dict(record.items())
        except (ValueError, AttributeError):
            raise InputError(f"line {number} is not an object in JSON") from None
    names = list(dict.fromkeys(chain.from_iterable(records.values())))
    yield "header", names
    yield from ((place, _texts(map(record.get, names))) for place, record in records.items())


def _encoding(path: Path) -> str:
    with open_bytes(path) as file:
        check_size(file.seek(MOST_BYTES + 1) if isinstance(file, gzip.GzipFile) else 0)
        file.seek(0)  # that unpacked it without keeping anything
        data = file.read()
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
    head = list(islice(lines, _SAMPLE))
    if said := re.fullmatch(r'"?sep=(.)[",;]*\s*', head[0], re.IGNORECASE):  # for Excel
        head[0] = "\n"
    delimiter = said[1] if said else _delimiter("".join(head)) or (" " if spaces else "\t")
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


def _texts(values: Iterable[Any]) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]


def _filled(rows: Iterable[tuple[str, list[str]]]) -> Iterator[Row]:
    for place, cells in rows:
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(place, cells)


def to_csv(table: pd.DataFrame) -> str:
    """Write a table, with an apostrophe before any text that a spreadsheet would run."""
    columns = []
    for name, column in table.items():
        codes, distinct = pd.factorize(column)  # each is spelt once; a missing one has the code -1
        cells = np.array([*map(_written, np.asarray(distinct)), ""], object)
        columns.append([_written(name), *cells[codes].tolist()])
    return "".join((",".join(row) or '""') + "\n" for row in zip(*columns, strict=True))


def _written(cell: Any) -> str:
    if not isinstance(cell, str):
        return str(cell)
    text = f"'{cell}" if _RISKY.match(cell) and not _NUMBER.fullmatch(cell) else cell
    return '"' + text.replace('"', '""') + '"' if _QUOTED.search(text) else text


def unescape(cell: str) -> str:
    """Take that apostrophe off again."""
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell


def numbers(cells: Sequence[str]) -> np.ndarray:
    """Return cells as numbers, with NaN for text."""
    try:
        return np.array(cells, dtype=np.float32)
    except ValueError:
        return np.array([_number(cell) for cell in cells], dtype=np.float32)


def counts_up(values: np.ndarray) -> bool:
    """Whether each value is one more than the last."""
    return bool((np.diff(values) == 1).all())


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return _TRUTH.get(cell.lower(), math.nan)
