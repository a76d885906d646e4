"""Pictures and predictions, which replace only what digitfuzz itself wrote."""

import csv
import hashlib
import io
import re
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from .._checks import InputError
from .._output import is_stream, write_file
from ..datasets import CREATOR

# A picture's metadata holds this name and the digest of the picture, taken with zeros in the
# digest's place. Editors tend to keep metadata, so the name alone does not show it untouched.
_BLANK = CREATOR + b" " + b"0" * 64

_NUMBER = r"([0-9.]+(e-?[0-9]+)?)?"
_PREDICTIONS = {  # what `predict` writes in each column; version 1.0 wrote the first five
    "id": ".*",
    "predicted": ".*",
    "rival": ".*",
    "decision": _NUMBER,
    "verdict": "clear|ambiguous|outlier|unreadable",
    "p_misread": _NUMBER,
    "doubtful": _NUMBER,
}
_OF_FIELDS = ["id", "predicted", "verdict", "p_misread", "doubtful"]


def check_picture(path: Path) -> None:
    """Refuse to draw over a file that the command did not draw, or that has been edited."""
    if _holds_something(path) and not is_drawn(path):
        raise InputError(f"{path}: this file would be overwritten; give another name with --out")


def write_picture(path: Path, figure: Any) -> None:
    """Save a matplotlib figure in the format of the path's suffix, marked as the command's."""
    check_picture(path)
    drawn = io.BytesIO()
    figure.savefig(drawn, format=path.suffix[1:] or "png", metadata={"Creator": _BLANK.decode()})
    write_file(path, _restamp(drawn.getvalue(), _BLANK, _stamp(drawn.getvalue())))


def is_drawn(path: Path) -> bool:
    """Tell whether a file is as `write_picture` left it. Version 1.0 recorded no digest."""
    data = path.read_bytes() if path.is_file() else b""
    if found := re.search(CREATOR + b" [0-9a-f]{64}", data):
        return _stamp(_restamp(data, found[0], _BLANK)) == found[0]
    return CREATOR in data


def check_predictions(path: Path, causes: Collection[str] = ()) -> None:
    """Refuse to replace a file unless it looks just as `predict` writes one.

    `causes` are the values that the column `cause` can take.
    """
    if not _holds_something(path):
        return
    text = path.read_bytes().decode("utf-8", "replace")
    if not text.startswith("id,predicted,"):
        raise InputError(
            f"{path}: this file holds something other than predictions; give another name"
        )
    if not _is_as_predicted(
        text, _PREDICTIONS | {"cause": "|".join(["", *map(re.escape, causes)])}
    ):
        raise InputError(f"{path}: these predictions have been edited; give another name")


def _is_as_predicted(text: str, patterns: dict[str, str]) -> bool:
    try:
        header, *rows = csv.reader(io.StringIO(text, newline=""))
    except csv.Error:
        return False
    if header[:5] not in (list(patterns)[:5], _OF_FIELDS) or not set(header) <= set(patterns):
        return False
    columns = [re.compile(patterns[name], re.DOTALL) for name in header]
    return all(
        len(row) == len(header)
        and all(map(re.Pattern.fullmatch, columns, row))
        and (row[1] != row[2] or not row[1])  # a prediction that was corrected to its rival
        for row in rows
    ) and not text.partition("\n")[0].endswith("\r")  # saved by a spreadsheet


def _stamp(blank_picture: bytes) -> bytes:
    return CREATOR + b" " + hashlib.sha256(blank_picture).hexdigest().encode()


def _restamp(picture: bytes, old: bytes, new: bytes) -> bytes:
    """Replace the creator by another as long. In a PNG, a checksum follows it."""
    old_sum, new_sum = (zlib.crc32(b"tEXtCreator\0" + text).to_bytes(4) for text in (old, new))
    return picture.replace(old + old_sum, new + new_sum).replace(old, new)


def _holds_something(path: Path) -> bool:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give a file's name with --out")
    return path.is_file() and not is_stream(path) and path.stat().st_size > 0
