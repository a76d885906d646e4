"""What the page is told of a run: its findings and tables, and a record for each of its rows.

The page's rows are the run's digits, then its fields if it has any, and last whatever an earlier
round took out of the run.
"""

import json
import re
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._fields import MOST_DIGITS
from .._statistics import CONFIDENCE
from ..analysis import (
    Analysis,
    Link,
    Payoff,
    payoffs,
    removed_by,
    sentences,
    spot_check_curves,
    unchecked_margins,
)
from ..datasets import check_code
from ._packing import number_column, text_column

_CLASS_COLUMNS = ("first", "second", "label", "rival", "confused", "read_as")
_CURVE_POINTS = 200
_DRAWN = 300  # for the spot check: three times what it asks for

_TEXTS = (
    *("id", "split", "label", "predicted", "rival", "verdict", "reason", "cause", "check"),
    *("style", "writer", "group", "model_predicted", "blame", "second_opinion"),
)
# Decimal places: as many as the page shows, and all of them where it sorts or tells the band.
_NUMBERS = {
    **dict.fromkeys(["suspicion", "decision"], 6),
    **dict.fromkeys(["p_wrong_label", "p_misread"], 4),
    **dict.fromkeys(["centre", "spread", "membership"], 2),
    **dict.fromkeys(["margin", "left", "top", "right", "bottom"], 3),
    **dict.fromkeys(["field", "doubtful"], 0),  # the row of a digit's field, and the reverse
}

# The folders of an absolute path, Unix or Windows, where one starts a word.
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\]+(?:[^/\\\n]+[/\\]+)+""")


def overview(result: Analysis) -> dict[str, Any]:
    """Return everything but the records and the pictures."""
    summary = result.summary
    return {
        "name": source_name(summary["source"]),
        "title": _title(result),
        "labelled": result.labelled,
        "canRepeat": bool(summary.get("origin")),
        "digitCount": len(result.samples),
        "fieldCount": 0 if result.fields is None else len(result.fields),
        "longestValue": MOST_DIGITS,
        "findings": _findings(result),
        "notes": [without_folders(note) for note in summary["notes"]],
        "classes": list(map(str, summary["classes"])),
        # The labels that a correction may give. Older runs did not record those outside a pair.
        "choices": list(map(str, summary.get("source_classes") or summary["classes"])),
        "zeroWidth": summary["settings"]["zero_width"],
        "confusion": result.confusion.to_numpy().tolist(),
        "pairs": _rows(result.pairs),
        "styles": _rows(result.spheres.astype({"sphere": str})),
        "styleOrder": result.styles.sphere.tolist(),
        "writers": [] if result.writers is None else _rows(result.writers),
        "swaps": [
            swap | {"classes": list(map(str, swap["classes"]))} for swap in summary.get("swaps", [])
        ],
        "curves": list(map(_curve, payoffs(result))),
        "earlier": _rows(result.decisions),
        "spotCheck": _spot_check(result),
    }


def _title(result: Analysis) -> str:
    classes = result.summary["classes"]
    kinds = "{} and {}".format(*classes) if len(classes) == 2 else f"{len(classes)} classes"
    kinds = f"of {kinds}" if result.labelled else "without labels"
    held = f"{len(result.samples):,} digits {kinds}"
    if result.fields is not None:
        held = f"{len(result.fields):,} fields"
    title = f"{source_name(result.summary['source'])}: {held}"
    return title + ", corrected" * bool(len(result.decisions))


def _findings(result: Analysis) -> list[dict[str, Any]]:
    skipped = next(iter(result.summary["skipped"]), "")  # the one path that a sentence may quote
    return [
        {
            "text": sentence.text.replace(skipped, without_folders(skipped)),
            "links": [_link(link, len(result.samples)) for link in sentence.links],
        }
        for sentence in sentences(result)
    ]


def _link(link: Link, digits: int) -> dict[str, Any]:
    filters = {
        name: "|".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in link.filters.items()
    }
    first = digits if filters.get("view") == "fields" else 0
    rows = None if link.chosen is None else (first + link.chosen.index[link.chosen]).tolist()
    return {"words": link.words, "filters": filters, "rows": rows}


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows for JSON. The page knows every class by its text."""
    classes = table.columns.intersection(_CLASS_COLUMNS)
    texts = {name: table[name].convert_dtypes().astype("string") for name in classes}
    return json.loads(table.assign(**texts).to_json(orient="records"))


def _curve(payoff: Payoff) -> dict[str, Any]:
    some = np.unique(np.linspace(0, len(payoff.shares) - 1, _CURVE_POINTS).astype(int))
    return {"split": payoff.split, "band": payoff.band} | {
        name: getattr(payoff, name)[some].round(6).tolist()
        for name in ("shares", "listed", "fuzzy", "plain")
    }


def _spot_check(result: Analysis) -> dict[str, Any]:
    """Return the draw, and the grid of curves that the page weighs by the answers."""
    try:
        drawn, curves = result.spot_check(_DRAWN), spot_check_curves(result)
    except InputError:  # nothing is left to check
        return {"drawn": []}
    drawn = drawn.assign(row=drawn["id"].map(_case_rows(result)))
    return {
        "drawn": drawn[["row", "was", "draw", "margin"]].to_dict("records"),
        "curves": {
            name: [float(f"{value:.5g}") for value in getattr(curves, name)]
            for name in ("midpoint", "slope", "belief")
        },
        "confidence": CONFIDENCE,
    }


def _case_rows(result: Analysis) -> pd.Series:
    """Return, by id, the page's row of each thing that a person decides: a field, or a digit."""
    if result.fields is None:
        return pd.Series(result.samples.index, result.samples.id)
    return pd.Series(len(result.samples) + result.fields.index, result.fields.id)


def records(result: Analysis) -> dict[str, Any]:
    """Return the packed columns. One that this run lacks is there, and empty."""
    digits = _digit_records(result)
    if result.fields is None:
        tables = [digits.assign(margin=unchecked_margins(result)), _removed_records(result)]
    else:
        digits["field"] = digits.field.map(_case_rows(result))
        tables = [digits, _field_records(result.fields, result.samples), _removed_records(result)]

    def parts(name: str) -> list[pd.Series]:
        return [
            table[name] if name in table else pd.Series(np.nan, table.index) for table in tables
        ]

    def numbers(name: str) -> np.ndarray:
        return np.concatenate([part.to_numpy(float, na_value=np.nan) for part in parts(name)])

    return {name: text_column(parts(name)) for name in _TEXTS} | {
        name: number_column(numbers(name), places) for name, places in _NUMBERS.items()
    }


def _digit_records(result: Analysis) -> pd.DataFrame:
    samples = result.samples
    return samples.assign(
        reason=_reasons(samples),
        check=[check_code(result.picture(row, "original")) for row in range(len(samples))],
        group=samples.id.map(result.duplicates.set_index("id").group).astype("Int64"),
    )


def _field_records(fields: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    located = pd.MultiIndex.from_frame(samples[["field", "place"]].astype({"place": int}))
    marked = located.get_indexer(
        pd.MultiIndex.from_arrays([fields.id, fields.doubtful.fillna(0).astype(int)])
    )
    return fields.assign(
        label=fields.value,
        predicted=fields.reading.replace("", None),
        reason=_reasons(fields),
        doubtful=np.where(marked < 0, np.nan, marked),
    )


def _reasons(table: pd.DataFrame) -> pd.Series:
    is_unreadable = table.verdict == "unreadable"
    return table.reason.mask(is_unreadable, table.reason[is_unreadable].map(without_folders))


def removed(result: Analysis) -> pd.DataFrame:
    """Return the decisions that took something out of the run."""
    cases = result.samples if result.fields is None else result.fields
    return removed_by(result.decisions, cases.id)


def _removed_records(result: Analysis) -> pd.DataFrame:
    gone = removed(result).reindex(columns=["id", "check", "correction", "was"])
    is_dropped = gone.correction == "drop"
    return gone.assign(
        label=gone.was.replace("", None),
        verdict=np.where(is_dropped, "dropped", "moved"),
        reason="an earlier round took it out of this run",
        suspicion=0.0,
    )


def without_folders(message: str) -> str:
    """Cut each absolute path in a message down to its last name.

    A report is passed around, so it does not tell where its author keeps their files.
    """
    return _FOLDERS.sub("", message)


def source_name(source: str) -> str:
    """Return the last name of the data's path."""
    return PureWindowsPath(source).name.strip(".") or "digits"  # it takes either kind of slash
