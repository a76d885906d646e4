"""A person's review, applied to the digits in memory."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets import Digits
from ..datasets._cells import read_cells
from ..datasets._files import read_lines, reading
from ..datasets._labels import as_labels, label_text, list_classes
from ._csv import unescape


def correct(
    digits: Digits, corrections: str | Path | Mapping[str, Any]
) -> tuple[Digits, dict[str, int]]:
    """Relabel or drop digits by id. Returns how many of each as well."""
    labels = dict(
        zip(digits.ids.tolist(), map(str, np.asarray(digits.labels).tolist()), strict=True)
    )
    if isinstance(corrections, Mapping):
        where, entries = "corrections", [("", id, new) for id, new in corrections.items()]
    else:
        where, entries = str(corrections), _read(Path(corrections), labels)
    classes, wanted = set(labels.values()), dict[str, str]()
    with reading(where):
        for place, id, new in entries:
            new = label_text(new)
            new = "drop" if new.lower() == "drop" else new
            if id not in labels:
                raise ValueError(f"{place}no digit has the id '{id}'")
            if new not in classes and new != "drop":
                raise ValueError(
                    f"{place}'{new}' is neither 'drop' nor a class: {list_classes(classes)}"
                )
            if wanted.setdefault(id, new) != new:
                raise ValueError(f"{place}'{id}' was already corrected to '{wanted[id]}'")
    changes = {id: new for id, new in wanted.items() if new != "drop" and new != labels[id]}
    kept = np.array([wanted.get(id) != "drop" for id in labels])
    digits = replace(digits, labels=as_labels((labels | changes).values())).subset(kept)
    return digits, {"relabelled": len(changes), "dropped": int((~kept).sum())}


def _read(path: Path, labels: dict[str, str]) -> list[tuple[str, str, str]]:
    """Return (place, id, new label) for each line that has a label."""
    with reading(path):
        rows = list(read_cells(read_lines(path)))
        id_at, label_at, width, header = 0, 1, 2, list[str]()
        # Under a header the columns may be anywhere, so that an edited samples.csv will do.
        for i, (_, cells) in enumerate(rows[:5]):
            header = [cell.lower().replace("_", " ") for cell in cells]
            if "id" in header and len(header) > 1:
                rows, id_at, width = rows[i + 1 :], header.index("id"), len(header)
                named = [
                    header.index(name)
                    for name in ("correction", "new label", "label")
                    if name in header
                ]
                if not named and width > 2:
                    raise ValueError("no column is named 'correction', 'new label' or 'label'")
                label_at = named[0] if named else 1 - id_at
                break
        else:
            if rows and len(rows[0][1]) < 2:
                raise ValueError(f"line {rows[0][0]} needs an id and then a label or 'drop'")
        entries = []
        for number, cells in rows:
            if len(cells) > width:
                raise ValueError(f"line {number} has more than {width} columns")
            cells += [""] * (width - len(cells))
            id, new = cells[id_at], unescape(cells[label_at])
            if new:
                entries.append(
                    (
                        f"line {number}: ",
                        id if id in labels else unescape(id).replace("\\", "/"),
                        new,
                    )
                )
        if (
            width > 2
            and header[label_at] == "label"
            and all(labels.get(id) == label_text(new) for _, id, new in entries)
        ):
            raise ValueError(
                "its 'label' column changes nothing; name the column of new labels 'correction'"
            )
        return entries
