"""Which pictures the page holds, and their packing into sheets that it opens when needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..analysis import Analysis
from ._contents import removed
from ._explanations import Explanations, by_suspicion
from ._packing import number_column, pack, packed_size

_MOST_PICTURES = 20_000  # of each view; small ones would fit more, but take too long to pack
_SHARP = 1280  # the first pictures stay whole; later ones are halved if larger than a card
_CARD_SIDE = 80
_EXTRA_SHARE = 0.15  # of the room, for each view other than the portrait
_FIELD_SHARE = 0.6  # of the room, for whole fields
_MOST_REMOVED = 1000  # pictures of digits that earlier rounds dropped
# Colouring a digit's strokes takes some 5 ms: so many digits, and a share more of a longer run.
_FEWEST_COLOURED, _COLOURED_SHARE, _MOST_COLOURED = 20, 0.003, 100
_PAGE = 72  # of the list, as in filters.js
_SHEET = 128  # pictures
_EXAMPLES = 6  # of a style, and of a class by one writer


def choose_pictures(
    result: Analysis, explanations: Explanations, drawn: np.ndarray, room: int
) -> dict[str, Any]:
    """Return an album for each view, which together take about `room` bytes at most.

    The rows `drawn` for the spot check come first, so that all of them look alike.
    """
    digits = len(result.samples)
    kept = digits + (0 if result.fields is None else len(result.fields))
    total = kept + len(removed(result))

    def as_written(row: int) -> np.ndarray:
        if row < kept:
            return result.picture(row) if row < digits else result.field_picture(row - digits)
        if result._removed is None:
            return np.empty((0, 0), np.uint8)
        return result._removed.portrait(row - kept)

    # What a person decides is shown as written: the digits, or else the fields.
    first = np.r_[drawn, np.arange(kept, total)[:_MOST_REMOVED]]
    fields = np.arange(0)
    if result.fields is not None:
        by_need = np.lexsort((-result.fields.suspicion, result.fields.verdict == "clear"))
        fields = np.r_[first, digits + by_need]
        first = drawn = np.arange(0)  # they are fields, so no album of digits has them
    urgent = np.r_[drawn, explanations.urgent[: len(explanations.rows)]]
    albums = {"field": _album(as_written, fields, int(_FIELD_SHARE * room), total)}
    extra = int(_EXTRA_SHARE * (room - packed_size(albums)))
    albums |= {
        "original": _album(partial(result.picture, view="original"), urgent, extra, total),
        "normalised": _album(
            partial(result.picture, view="normalised"), explanations.rows, extra, total
        ),
        "strokes": _strokes(result, explanations.rows, extra, total),
    }
    rows = np.r_[first, _by_need(result, explanations)]
    return albums | {"portrait": _album(as_written, rows, room - packed_size(albums), total)}


def _strokes(result: Analysis, rows: np.ndarray, room: int, total: int) -> dict[str, Any]:
    """Pack the class that each stroke speaks for: white for the label, black for the rival."""
    most = min(_FEWEST_COLOURED + int(_COLOURED_SHARE * len(result.samples)), _MOST_COLOURED)
    rows = rows[:most]
    if (evidence := result.ink_evidence(rows)) is None:
        rows, evidence = rows[:0], np.empty(0)
    greys = 16 * np.rint(7 * evidence + 8).astype(np.uint8)  # a sheet keeps the upper four bits
    return _album(dict(zip(rows.tolist(), greys, strict=True)).__getitem__, rows, room, total)


def _by_need(result: Analysis, explanations: Explanations) -> np.ndarray:
    """Return all rows, those whose pictures would be missed most first."""
    readable = result.readable.filter(["writer", "rival", "style", "membership", "suspicion"])
    readable = readable.assign(label=result.assigned)
    typical = readable.sort_values("membership", ascending=False, kind="stable")
    troubled = readable.sort_values("suspicion", ascending=False, kind="stable")
    wanted = [
        explanations.rows,
        explanations.urgent[: _MOST_PICTURES // 2],
        typical.groupby("style").head(_EXAMPLES).index,
        *(pair["examples"] for pair in explanations.pairs),
        troubled.groupby("style").head(_PAGE).index,
        explanations.neighbours[explanations.neighbours >= 0],
        _same_hands(typical, explanations.rows),
        explanations.urgent,
        by_suspicion(result),
    ]
    return np.concatenate(wanted).astype(int)


def _same_hands(readable: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """Return some digits of both classes by the writer of each of `rows`."""
    if "writer" not in readable:
        return rows
    examples = readable.groupby(["writer", "label"]).head(_EXAMPLES)
    examples = examples[["writer", "label"]].astype(str).reset_index(names="row")
    sides = readable.loc[rows, ["writer", "label", "rival"]].astype(str).to_numpy()
    asked = pd.DataFrame({"writer": sides[:, 0].repeat(2), "label": sides[:, 1:].ravel()})
    return asked.drop_duplicates().merge(examples).row.to_numpy()


def _album(
    picture_of: Callable[[int], np.ndarray], rows: np.ndarray, room: int, total: int
) -> dict[str, Any]:
    """Pack the pictures of `rows`, out of `total`, in order until the room is used up."""
    rows, sheets = pd.unique(rows)[:_MOST_PICTURES], []
    for start in range(0, len(rows), _SHEET):
        pictures = list(map(picture_of, rows[start : start + _SHEET].tolist()))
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
    """Pack the height and width of each picture, then all their pixels in 16 greys, two a byte."""
    shapes = np.zeros((_SHEET, 2), "<u2")
    shapes[: len(pictures)] = [picture.shape for picture in pictures]
    greys = np.concatenate([*pictures, np.zeros(1, np.uint8)], axis=None) >> 4
    return pack(shapes.tobytes() + (greys[:-1:2] << 4 | greys[1::2]).tobytes())
