"""Giving each cell its label, or refusing to. A shifted label is worse than none."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import InputError, counted
from ..datasets import label_text, read_rows, reading
from ._cells import Layout

SKIP = "-"
_MOST_EMPTY_ROWS = 1 / 3  # of those above the last written one; more, and rows were left as gaps
# A key is another sheet's if it both labels empty cells and skips written ones, this often:
_MISMATCH = 0.1  # of its labels


@dataclass(frozen=True)
class RowLabels:
    """A label for each row, repeated down the page."""

    labels: list[str]

    @classmethod
    def of(cls, given: Iterable[Any]) -> "RowLabels":
        """Check what the user gave."""
        labels = [] if isinstance(given, str) else [label_text(label) for label in given]
        unsplit = len(labels) == 1 and re.fullmatch(r"\d+([-. ;]+\d+)+|0\d{2,}", labels[0])
        if not labels or not all(labels) or unsplit:
            raise InputError("list the row labels one by one, as in 0,1,2; '-' skips a row")
        return cls(labels)

    def fit(self, layout: Layout) -> list[list[str]]:
        """Return the label of each cell."""
        written = [not all(cell.empty for cell in row) for row in layout.rows]
        found, period = len(written), len(self.labels)
        used = found - written[::-1].index(True)  # a form may have rows to spare
        if found % period and used % period:
            raise InputError(
                f"found {counted(found, 'row')}, which {counted(period, 'row label')} do not fit"
            )
        labels = [self.labels[row % period] for row in range(found)]
        filled = [
            full for full, label in zip(written[:used], labels, strict=False) if label != SKIP
        ]
        if filled and (not filled[0] or filled.count(False) > _MOST_EMPTY_ROWS * len(filled)):
            raise InputError(
                f"found {counted(found, 'row')} for {counted(period, 'row label')}, but only "
                f"{sum(written)} with digits; give '-' for each row that is to be skipped"
            )
        # A row is of one class, so a dot among larger digits is none of them.
        return [
            [SKIP if cell.dot else label for cell in row]
            for label, row in zip(labels, layout.rows, strict=True)
        ]


@dataclass(frozen=True)
class Key:
    """A label for each cell."""

    name: str
    rows: list[list[str]]

    @classmethod
    def read(cls, path: Path) -> "Key":
        """Read a line for each row of the sheet."""
        with reading(path):
            rows = [[label_text(cell) or SKIP for cell in row.cells] for row in read_rows(path)]
            if not rows:
                raise InputError("the key is empty")
        return cls(path.name, rows)

    def fit(self, layout: Layout) -> list[list[str]]:
        """Return the label of each cell."""
        found = [len(row) for row in layout.rows]
        rows = self._folded(found)
        given = [len(row) for row in rows]
        if len(found) != len(given) or (found != given and len({*found}) == len({*given}) == 1):
            raise InputError(f"found {_shape(found)}, but {self.name} has {_shape(given)}")
        for number, (cells, labels) in enumerate(zip(found, given, strict=True), 1):
            if cells != labels:
                raise InputError(
                    f"found {counted(cells, 'cell')} in row {number}, but {self.name} has "
                    f"{labels} there ({sum(found)} and {sum(given)} in all)"
                )
        self._check_gaps(layout, rows)
        return rows

    def _folded(self, found: list[int]) -> list[list[str]]:
        """Break a plain list into rows. If they are equally long, no digit was lost or split."""
        labels = [label for row in self.rows for label in row]
        is_list = len(self.rows) in (1, len(labels))
        if is_list and len(set(found)) == 1 and sum(found) == len(labels):
            return [labels[start : start + found[0]] for start in range(0, len(labels), found[0])]
        return self.rows

    def _check_gaps(self, layout: Layout, rows: list[list[str]]) -> None:
        empty = np.array([cell.empty for row in layout.rows for cell in row])
        labelled = np.array([label != SKIP for row in rows for label in row])
        missing, unexpected = (empty & labelled).sum(), (~empty & ~labelled).sum()
        if min(missing, unexpected) > max(1, _MISMATCH * labelled.sum()):
            raise InputError(
                f"{self.name} labels {missing} cells that are empty and skips {unexpected} that "
                "are not; is it this sheet's key, and is the sheet upright?"
            )


def _shape(lengths: list[int]) -> str:
    each = f" of {lengths[0]}" if len(set(lengths)) == 1 else ""
    return f"{counted(len(lengths), 'row')}{each} ({counted(sum(lengths), 'cell')})"
