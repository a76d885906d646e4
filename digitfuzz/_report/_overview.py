"""What the page says of the run as a whole: its findings, tables and curves."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import Findings, Payoff, payoffs, sentences
from ._paths import source_name, without_folders

_CLASS_COLUMNS = ("first", "second", "label", "rival", "confused", "read_as")
_CURVE_POINTS = 200


def overview(result: Findings) -> dict[str, Any]:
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


def _title(result: Findings) -> str:
    classes = result.summary["classes"]
    kinds = "{} and {}".format(*classes) if len(classes) == 2 else f"{len(classes)} classes"
    title = f"{source_name(result.summary['source'])}: {len(result.samples):,} digits of {kinds}"
    return title + ", corrected" * bool(len(result.decisions))


def _findings(result: Findings) -> list[dict[str, Any]]:
    skipped = next(iter(result.summary["skipped"]), "")  # the one path that a sentence may quote
    return [
        {
            "text": sentence.text.replace(skipped, without_folders(skipped)),
            "about": {
                key: list(map(str, value)) if isinstance(value, list) else str(value)
                for key, value in sentence.about.items()
            },
        }
        for sentence in sentences(result)
    ]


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
