"""The page's pictures, in sheets that it opens when needed; and which of them report.html holds."""

from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from .._checks import InputError
from ..analysis import Analysis, to_check
from ._contents import first_case
from ._packing import number_column, pack

# In bytes, for each view, so that the file can still go by mail.
_ROOM = {"portrait": 11_000_000, "original": 1_400_000, "normalised": 500_000, "strokes": 100_000}
_MOST_PICTURES = 20_000  # small ones would fit more, but take too long to pack
_MOST_ORDINARY = 3000  # of them, that nothing in the page points to
_SHARP = 1280  # the first pictures stay whole; later ones are halved if larger than a card
_CARD_SIDE = 80
_MOST_REMOVED = 1000
_MOST_COLOURED = 12  # digits, since colouring one's strokes takes some 5 ms
_SHEET = 128  # pictures
_EXAMPLES = 8  # of a style, and of a class by one writer
_NOTHING = np.empty((0, 0), np.uint8)


def sheet_of(result: Analysis, row: int, view: str) -> str:
    """Return a sheet with the one picture of a row of the page."""
    cases = len(result.cases.table) + len(result.removed.decisions)
    if row >= (first_case(result) + cases if view == "portrait" else len(result.samples)):
        raise InputError(f"there is no such picture of row {row}")
    return _sheet(_pictures(result, view, [row]))


def _pictures(result: Analysis, view: str, rows: list[int]) -> list[np.ndarray]:
    if view != "strokes":
        return [_picture(result, view, row) for row in rows]
    # The class that each stroke speaks for: white for the digit's own, and black for its rival.
    if (evidence := result.ink_evidence(rows)) is None:
        return [_NOTHING] * len(rows)
    return list(16 * np.rint(7 * evidence + 8).astype(np.uint8))


def _picture(result: Analysis, view: str, row: int) -> np.ndarray:
    if view != "portrait" or (case := row - first_case(result)) < 0:
        return result.picture(row, view)
    if (gone := case - len(result.cases.table)) < 0:
        return result.cases.picture(result, case)
    return _NOTHING if result.removed.pictures is None else result.removed.pictures.portrait(gone)


def by_urgency(table: pd.DataFrame) -> np.ndarray:
    """Return the rows of some cases: those to check, others that are not clear, and the rest."""
    return np.lexsort((-table.suspicion, table.verdict == "clear", ~to_check(table)))


def choose_pictures(
    result: Analysis, explained: dict[int, Any], pairs: list[dict[str, Any]]
) -> dict[str, Any]:
    """Return an album for each view."""
    first, table, rows = first_case(result), result.cases.table, np.array(list(explained), int)
    total = first + len(table) + len(result.removed.decisions)
    cases = by_urgency(table)
    urgent = np.count_nonzero(to_check(table) | (table.verdict != "clear"))
    typical = result.readable.filter(["writer", "style", "membership"]).assign(own=result.assigned)
    typical = typical.sort_values("membership", ascending=False, kind="stable")
    neighbours = np.ravel([why["neighbours"] for why in explained.values()])
    findings = [one for one in result.findings if one.table == "samples"]
    wanted = [
        *(pair["examples"] for pair in pairs),
        first + cases[:urgent][: _MOST_PICTURES // 2],
        np.arange(first + len(table), total)[:_MOST_REMOVED],
        rows,
        typical.groupby("style").head(_EXAMPLES).index,
        neighbours[neighbours >= 0],
        first + cases[:urgent],
        *(one.rows for one in findings if one.kind != "no labels"),
        _same_hands(result, typical, rows),
        first + cases[urgent:][:_MOST_ORDINARY],
        by_urgency(result.samples)[:_MOST_ORDINARY],
    ]
    views = {"original": rows, "normalised": rows, "strokes": rows[:_MOST_COLOURED]}
    views["portrait"] = np.concatenate(wanted).astype(int)
    return {view: _album(result, total, view, some) for view, some in views.items()}


def _same_hands(result: Analysis, typical: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Return some digits of both classes by the writer of each of `rows`."""
    if "writer" not in typical:
        return rows
    writers, examples = typical.writer[rows], typical.groupby(["writer", "own"]).head(_EXAMPLES)
    sides = typical.own[rows], result.samples.rival[rows]
    asked = [pair for side in sides for pair in zip(writers, side, strict=True)]
    return examples.index[pd.MultiIndex.from_frame(examples[["writer", "own"]]).isin(asked)]


def _album(result: Analysis, total: int, view: str, rows: np.ndarray) -> dict[str, Any]:
    """Pack the pictures of `rows`, out of `total`, in order until the room is used up."""
    rows, sheets, room = pd.unique(rows)[:_MOST_PICTURES], [], _ROOM[view]
    for start in range(0, len(rows), _SHEET):
        pictures = _pictures(result, view, rows[start : start + _SHEET].tolist())
        sheet = _sheet(pictures if start < _SHARP else list(map(_halved, pictures)))
        if (room := room - len(sheet)) < 0:
            break
        sheets.append(sheet)
    held = rows[: _SHEET * len(sheets)]
    slots = np.full(total, np.nan)
    slots[held] = np.arange(len(held))
    return {"sheets": sheets, "perSheet": _SHEET, "slots": number_column(slots)}


def _halved(picture: np.ndarray) -> np.ndarray:
    is_large = picture.size and max(picture.shape) > _CARD_SIDE
    return np.asarray(Image.fromarray(picture).reduce(2)) if is_large else picture


def _sheet(pictures: list[np.ndarray]) -> str:
    """Pack how many pictures, each height and width, and all their pixels in 16 greys, 2 a byte."""
    shapes = np.r_[len(pictures), np.ravel([picture.shape for picture in pictures])].astype("<u2")
    greys = np.concatenate([*pictures, np.zeros(1, np.uint8)], axis=None) >> 4
    return pack(shapes.tobytes() + (greys[:-1:2] << 4 | greys[1::2]).tobytes())
