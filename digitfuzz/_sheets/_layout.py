"""Telling the kinds of sheet apart."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ._cells import Layout
from ._grid import find_grid
from ._mosaic import find_mosaic
from ._page import Page
from ._rows import find_rows
from ._ruling import Ruling

KINDS = ("mosaic", "grid", "rows")  # in the order tried: the one that asks the most comes first
_SMALLEST_PAGE = 8  # pixels


def find_layout(grey: np.ndarray, kind: str | None = None) -> Layout | None:
    """Return the cells of a page, as one kind of layout or as the first kind that it has."""
    if min(grey.shape) < _SMALLEST_PAGE or grey.min() == grey.max():
        return None
    kinds = KINDS if kind is None else (kind,)
    if "mosaic" in kinds and (rows := find_mosaic(grey)):
        return Layout("mosaic", rows)
    if kind == "mosaic":
        return None
    page = Page.of(grey)
    with ThreadPoolExecutor() as pool:
        across, down = pool.map(Ruling.of, (page, page.transposed))
    if "grid" in kinds and (rows := find_grid(page, across, down, insist=kind == "grid")):
        return Layout("grid", rows)
    if "rows" in kinds and (rows := find_rows(page, across, down)):
        return Layout("rows", rows)
    return None
