"""What the page says of the run as a whole: its findings, tables and curves."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ..analysis._findings import Findings
from ..analysis._words import sentences
from ._paths import source_name, without_folders

_CLASS_COLUMNS = ("first", "second", "label", "rival", "confused", "read_as")
_CURVE_POINTS = 200
_CURVE_REACH, _LEAST_REACH = 3, 0.1  # a curve runs to so many times the band's share, or to this


def overview(result: Findings) -> dict[str, Any]:
    """Return everything but the digits' own records and pictures."""
    summary = result.summary
    splits = [split for split in ("train", "test") if (result.readable.split == split).any()]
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
        "curves": [_curve(result, split) for split in splits],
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


def _curve(result: Findings, split: str) -> dict[str, Any]:
    """Return the error among the other digits as more and more are reviewed."""
    digits = result.readable[result.readable.split == split]
    wrong = (digits.label != digits.predicted).to_numpy(bool)
    outputs, band = result.unlabelled.loc[digits.index], result.summary[split]["band_share"]
    reach = min(max(_CURVE_REACH * band, _LEAST_REACH) * len(wrong) + 1, len(wrong) - 1)
    reviewed = np.unique(np.linspace(0, reach, _CURVE_POINTS).astype(int))

    def errors(doubt: pd.Series) -> list[float]:
        caught = np.r_[0, wrong[np.argsort(doubt.to_numpy(), kind="stable")].cumsum()]
        return ((wrong.sum() - caught[reviewed]) / (len(wrong) - reviewed)).round(6).tolist()

    return {
        "split": split,
        "band": band,
        "shares": (reviewed / len(wrong)).round(6).tolist(),
        "fuzzy": errors(outputs.centre.abs() + outputs.spread),
        "plain": errors(outputs.centre.abs()),
    }
