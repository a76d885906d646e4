"""Cutting sheets into labelled digits."""

import traceback
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._checks import InputError, counted
from ..datasets import Digits, Images, as_labels, printable, read_pages
from ._cells import Layout
from ._grid import find_grid
from ._labels import SKIP
from ._mosaic import find_mosaic
from ._page import SearchImage
from ._rows import find_rows
from ._ruling import Ruling
from ._sources import Paths, Source, list_sources, unused

KINDS = ("mosaic", "grid", "rows")  # in the order tried: the one that asks the most comes first
_SMALLEST_PAGE = 8  # pixels


@dataclass(frozen=True)
class Cutting:
    """One digit of a sheet."""

    id: str  # also its picture's path in a folder of cut digits
    label: str | None
    writer: str
    image: np.ndarray


@dataclass(frozen=True)
class CutSheet:
    """A page, and what became of it."""

    title: str  # how the user knows it
    name: str
    grey: np.ndarray | None = None
    layout: Layout | None = None
    labels: list[list[str]] | None = None
    cuttings: list[Cutting] = field(default_factory=list)
    refusal: str | None = None

    def __str__(self) -> str:
        if self.refusal or self.layout is None:
            return f"{self.title}: {self.refusal}"
        cells = [cell for row in self.layout.rows for cell in row]
        empty = sum(cell.empty for cell in cells)
        skipped = len(cells) - empty - len(self.cuttings)
        shape = counted(len(self.layout.rows), "row")
        if self.layout.kind != "rows":
            columns = counted(len(self.layout.rows[0]), "column")
            shape = f"a {self.layout.kind} of {shape} and {columns}"
        return (
            f"{self.title}: {counted(len(self.cuttings), 'digit')} from {shape}"
            + f", {counted(empty, 'empty cell')}" * bool(empty)
            + f", {skipped:,} skipped" * bool(skipped)
        )


def cut(
    sheets: Paths,
    *,
    row_labels: Iterable[Any] | None = None,
    key: Paths | None = None,
    layout: str | None = None,
) -> Digits:
    """Cut scans or photos of sheets into digits.

    A sheet may be a ruled grid, rows of separate digits, or a mosaic of equal tiles. It must be
    upright, give or take 20°, and its digits must not touch.

    Parameters
    ----------
    sheets : path, or several
        Pictures or PDFs, or folders of them. Each page of a PDF or a TIFF is a sheet.
    row_labels : iterable, optional
        A label for each row, repeated down the page. "-" skips a row.
    key : path, or one for each sheet, optional
        A text file with a line for each row and a label for each cell, where "-" skips a cell.
        Or a folder, in which the key of ``NAME.jpg`` is ``NAME.txt``.
    layout : {"grid", "rows", "mosaic"}, optional
        By default it is found from each sheet.

    Returns
    -------
    Digits
        In reading order, without empty cells, and unlabelled if no labels were given. An id holds
        the sheet, row and column, and the writer is the sheet.

    Raises
    ------
    ValueError
        If every sheet is refused.

    Warns
    -----
    UserWarning
        For each sheet that is refused, because it has no digits or does not fit its labels.
        `Digits.skipped` lists these too.
    """
    cuttings: list[Cutting] = []
    notes: list[str] = []
    refusals: list[str] = []
    for sheet in cut_each(list_sources(sheets, row_labels, key), layout):
        cuttings += sheet.cuttings
        (refusals if sheet.refusal else notes).append(str(sheet))
    if not cuttings:
        others = f" (and {len(refusals) - 1} more refused)" * (len(refusals) > 1)
        raise InputError(refusals[0] + others)
    for refusal in refusals:
        warnings.warn(refusal, UserWarning, stacklevel=2)
    labels = [cutting.label for cutting in cuttings]
    return Digits(
        Images(cutting.image for cutting in cuttings),
        None if labels[0] is None else as_labels(labels),
        np.array([cutting.id for cutting in cuttings]),
        np.full(len(cuttings), "train"),
        source=counted(len(notes), "sheet"),
        notes=tuple(notes),
        skipped=tuple(refusals),
        writers=np.array([cutting.writer for cutting in cuttings]),
    )


def cut_each(sources: Sequence[Source], kind: str | None) -> Iterator[CutSheet]:
    """Cut page after page, so that only one is in memory."""
    if kind not in (None, *KINDS):
        raise InputError(f"layout must be one of {', '.join(KINDS)}; got {kind!r}")
    taken = {source.name.casefold() for source in sources}
    for source in sources:
        pages = read_pages(str(source.path))
        for number, page in enumerate(pages, 1):
            sheet = CutSheet(printable(str(source.path)), source.name)
            if len(pages) > 1:
                name = unused(f"{source.name}-p{_padded(number, len(pages))}", taken)
                sheet = CutSheet(f"{sheet.title}, page {number}", name)
            try:
                sheet = _cut_page(sheet, page.read_whole(), source, kind)
            except InputError as error:
                sheet = replace(sheet, refusal=str(error))
            except MemoryError:
                sheet = replace(sheet, refusal="there is not enough memory to cut it")
            except Exception as error:  # a bug is shown in full, but costs only this sheet
                traceback.print_exc()
                sheet = replace(
                    sheet, refusal=f"a fault in digitfuzz stopped its cutting: {error!r}"
                )
            yield sheet


def _cut_page(sheet: CutSheet, grey: np.ndarray, source: Source, kind: str | None) -> CutSheet:
    layout = find_layout(grey, kind)
    sheet = replace(sheet, grey=grey, layout=layout)
    if layout is None:
        return replace(sheet, refusal=f"found no {'digits' if kind in (None, 'rows') else kind}")
    if all(cell.empty for row in layout.rows for cell in row):
        return replace(sheet, refusal="found no digits: every cell of its grid is empty")
    try:
        labels = None if source.labels is None else source.labels.fit(layout)
    except InputError as error:
        return replace(sheet, refusal=str(error))
    cuttings = list(_cuttings(sheet.name, grey, layout, labels))
    refusal = None if cuttings else "its labels skip every digit"
    return replace(sheet, labels=labels, cuttings=cuttings, refusal=refusal)


def _cuttings(
    name: str, grey: np.ndarray, layout: Layout, labels: list[list[str]] | None
) -> Iterator[Cutting]:
    suffix = ".png" if grey.dtype in (np.uint8, np.uint16) else ".tif"  # PNG holds no other tones
    rows, columns = len(layout.rows), max(map(len, layout.rows))
    for row, cells in enumerate(layout.rows):
        for column, cell in enumerate(cells):
            label = None if labels is None else labels[row][column]
            if not cell.empty and label != SKIP:
                place = f"r{_padded(row + 1, rows)}-c{_padded(column + 1, columns)}"
                yield Cutting(f"pictures/{name}/{place}{suffix}", label, name, cell.crop(grey))


def _padded(number: int, last: int) -> str:
    return str(number).zfill(max(2, len(str(last))))


def find_layout(grey: np.ndarray, kind: str | None = None) -> Layout | None:
    """Return the cells of a page, as one kind of layout or as the first kind that it has."""
    if min(grey.shape) < _SMALLEST_PAGE or grey.min() == grey.max():
        return None
    kinds = KINDS if kind is None else (kind,)
    if "mosaic" in kinds and (rows := find_mosaic(grey)):
        return Layout("mosaic", rows)
    if kind == "mosaic":
        return None
    page = SearchImage.of(grey)
    with ThreadPoolExecutor() as pool:
        across, down = pool.map(Ruling.of, (page, page.transposed))
    if "grid" in kinds and (rows := find_grid(page, across, down, insist=kind == "grid")):
        return Layout("grid", rows)
    if "rows" in kinds and (rows := find_rows(page, across, down)):
        return Layout("rows", rows)
    return None
