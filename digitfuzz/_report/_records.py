"""A record for every digit, column by column."""

from typing import Any

import pandas as pd

from ..analysis import Findings
from ..datasets import check_code
from ._packing import number_column, text_column
from ._paths import without_folders

_TEXTS = (
    *("id", "split", "label", "predicted", "rival", "verdict", "reason", "cause", "check"),
    *("style", "writer", "group", "model_predicted", "blame"),
)
# Decimal places: as many as the page shows, and all of them where it sorts or tells the band.
_NUMBERS = {
    "suspicion": 6,
    "decision": 6,
    "p_wrong_label": 4,
    "p_misread": 4,
    "centre": 2,
    "spread": 2,
    "membership": 2,
}


def records(result: Findings) -> dict[str, Any]:
    """Return the packed columns. One that this run lacks is there, and empty."""
    samples = result.samples
    unreadable = samples.reason[samples.verdict == "unreadable"]
    table = samples.assign(
        reason=samples.reason.mask(
            samples.verdict == "unreadable", unreadable.map(without_folders)
        ),
        check=[check_code(result.picture(row, "original")) for row in range(len(samples))],
        group=samples.id.map(result.duplicates.set_index("id").group).astype("Int64"),
    )
    absent = pd.Series(index=samples.index, dtype=float)
    return {name: text_column(table.get(name, absent)) for name in _TEXTS} | {
        name: number_column(table[name], places) for name, places in _NUMBERS.items()
    }
