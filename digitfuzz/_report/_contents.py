"""What the page is told of a run: its findings and tables, and a record for every digit."""

import json
import re
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import Analysis, Payoff, payoffs, sentences
from ..datasets import check_code
from ._packing import number_column, text_column

_CLASS_COLUMNS = ("first", "second", "label", "rival", "confused", "read_as")
_CURVE_POINTS = 200
_MOST_EXPLAINED = 2000  # over an hour of reviewing; each costs a search among all the digits
_NEIGHBOURS, _STYLES = 5, 2  # of the label, and of the rival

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

# The folders of an absolute path, Unix or Windows, where one starts a word.
_FOLDERS = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:)?[/\\]+(?:[^/\\\n]+[/\\]+)+""")


def overview(result: Analysis) -> dict[str, Any]:
    """Return everything but the digits' own records and pictures."""
    summary = result.summary
    return {
        "name": source_name(summary["source"]),
        "title": _title(result),
        "findings": _findings(result),
        "notes": [without_folders(note) for note in summary["notes"]],
        "classes": list(map(str, summary["classes"])),
        "zeroWidth": summary["settings"]["zero_width"],
        "confusion": result.confusion.to_numpy().tolist(),
        "pairs": _rows(result.pairs),
        "styles": _rows(result.spheres.astype({"sphere": str})),
        "writers": [] if result.writers is None else _rows(result.writers),
        "curves": list(map(_curve, payoffs(result))),
        "earlier": _rows(result.decisions),
    }


def _title(result: Analysis) -> str:
    classes = result.summary["classes"]
    kinds = "{} and {}".format(*classes) if len(classes) == 2 else f"{len(classes)} classes"
    title = f"{source_name(result.summary['source'])}: {len(result.samples):,} digits of {kinds}"
    return title + ", corrected" * bool(len(result.decisions))


def _findings(result: Analysis) -> list[dict[str, Any]]:
    skipped = next(iter(result.summary["skipped"]), "")  # the one path that a sentence may quote
    return [
        {
            "text": sentence.text.replace(skipped, without_folders(skipped)),
            "links": list(map(_link, sentence.links)),
        }
        for sentence in sentences(result)
    ]


def _link(link: Any) -> dict[str, Any]:
    filters = {
        name: "|".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in link.filters.items()
    }
    rows = None if link.chosen is None else link.chosen.index[link.chosen].tolist()
    return {"words": link.words, "filters": filters, "rows": rows}


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows for JSON. The page knows every class by its text."""
    classes = table.columns.intersection(_CLASS_COLUMNS)
    texts = {name: table[name].convert_dtypes().astype("string") for name in classes}
    return json.loads(table.assign(**texts).to_json(orient="records"))


def _curve(payoff: Payoff) -> dict[str, Any]:
    some = np.unique(np.linspace(0, len(payoff.shares) - 1, _CURVE_POINTS).astype(int))
    lines = {"shares": payoff.shares, "fuzzy": payoff.fuzzy, "plain": payoff.plain}
    return {"split": payoff.split, "band": payoff.band} | {
        name: line[some].round(6).tolist() for name, line in lines.items()
    }


def records(result: Analysis) -> dict[str, Any]:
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


@dataclass(frozen=True)
class Explanations:
    """In each array but the first two, axis 0 follows `rows`; axis 1 is label, then rival."""

    urgent: np.ndarray
    """The rows that something in the page points to, the most suspicious first."""
    rows: np.ndarray
    neighbours: np.ndarray
    styles: np.ndarray
    grades: np.ndarray
    """The membership of each of those styles; below 0 where a class has fewer."""

    def by_row(self) -> dict[int, Any]:
        """Return them for JSON."""
        parts = (self.rows, self.neighbours, self.styles, self.grades.round(2))
        return {
            row: {"neighbours": neighbours, "styles": styles, "grades": grades}
            for row, neighbours, styles, grades in zip(*(p.tolist() for p in parts), strict=True)
        }


def by_suspicion(result: Analysis) -> np.ndarray:
    """Return all rows, the most suspicious first."""
    return np.argsort(-result.samples.suspicion.to_numpy(float), kind="stable")


def explain(result: Analysis) -> Explanations:
    """Explain the urgent digits, and then others while there is room."""
    order = by_suspicion(result)
    urgency = _urgency(result)[order]
    order = order[np.argsort(-urgency, kind="stable")]
    rows = order[np.isin(order, result.readable.index)][:_MOST_EXPLAINED]
    memberships, neighbours = result.surroundings(rows, _NEIGHBOURS)

    spheres, sides = result.spheres, result.samples.loc[rows, ["label", "rival"]]
    owned = sides.to_numpy(str)[:, :, None] == spheres.label.to_numpy(str)
    grades = np.where(owned & ~spheres.disowned.to_numpy(), memberships[:, None].astype(float), -1)
    styles = np.argsort(-grades, kind="stable")[..., :_STYLES]
    grades = np.take_along_axis(grades, styles, axis=-1)
    return Explanations(order[: np.count_nonzero(urgency)], rows, neighbours, styles, grades)


def _urgency(result: Analysis) -> np.ndarray:
    """Return 2 for a flagged digit, 1 for any other error, fault or copy, and 0 for the rest."""
    samples = result.samples
    noted = (
        (samples.label != samples.predicted).fillna(True).astype(bool)
        | samples.filter(["cause", "blame"]).notna().any(axis=1)
        | samples.id.isin(result.duplicates.id)
    )
    return np.where(samples.verdict != "clear", 2, noted)


def without_folders(message: str) -> str:
    """Cut each absolute path in a message down to its last name.

    A report is passed around, so it does not tell where its author keeps their files.
    """
    return _FOLDERS.sub("", message)


def source_name(source: str) -> str:
    """Return the last name of the data's path."""
    return PureWindowsPath(source).name.strip(".") or "digits"  # it takes either kind of slash
