"""What the page is told of a run: its findings and tables, and a record for each of its rows.

The page's rows are the run's digits, then its cases if those are not the digits themselves, and
last whatever decisions took out of the run.
"""

import json
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from .._checks import counted
from ..analysis import Analysis, Finding, Rank, to_check, words
from ..datasets import DROP, class_of, spelt
from ..membership import grade
from ._packing import number_column, text_column

_REACHES = np.linspace(0, 3, 151)  # in radii: where the membership curve is drawn
_CLASS_COLUMNS = ("first", "second", "label", "rival")
_TEXTS = (
    *("id", "split", "label", "class", "best", "predicted", "rival", "verdict", "reason", "cause"),
    *("check", "style", "writer", "group", "model_predicted", "blame"),
)
# Decimal places: as many as the page shows, and all of them where it sorts or tells the band.
_NUMBERS = {
    **dict.fromkeys(["suspicion", "decision"], 6),
    **dict.fromkeys(["p_wrong_label", "p_best_wrong"], 4),
    **dict.fromkeys(["centre", "spread", "membership"], 2),
    **dict.fromkeys(["left", "top", "right", "bottom"], 3),
    # The row of the case that a digit is part of, and that of a case's most doubtful digit.
    **dict.fromkeys(["case", "doubtful", "to_check"], 0),
}


def first_case(result: Analysis) -> int:
    """Return the page's row of the first case."""
    return 0 if result.cases.table_name == "samples" else len(result.samples)


def case_rows(result: Analysis) -> pd.Series:
    """Return, by id, the page's row of each case, the removed ones too."""
    ids = pd.concat([result.cases.table.id, result.removed.decisions["id"]])
    return pd.Series(first_case(result) + np.arange(len(ids)), ids)


def overview(result: Analysis) -> dict[str, Any]:
    """Return everything but the records, the pictures and the explanations."""
    summary, cases = result.summary, result.cases
    name = PureWindowsPath(summary["source"]).name.strip(".") or "digits"  # either kind of slash
    # A reader's classes are neither shown nor offered for digits that it does not know.
    is_foreign = (summary["reference"] or {}).get("fit") == "foreign"
    labels = {*cases.labels.tolist(), *cases.table.best.dropna().astype(str)} - {"", DROP}
    choices = summary["source_classes"] if result.labelled else sorted(map(class_of, labels))
    grades = grade(_REACHES, summary["settings"].get("membership__lambda1", 0))
    return {
        "name": name,
        "title": f"{name}: {counted(len(cases.table), cases.noun)}",
        "firstView": "overview",
        "digitCount": len(result.samples),
        "firstCase": first_case(result),
        "caseCount": len(cases.table),
        "findings": [_finding(result, one) for one in result.findings if one.rank != Rank.NEXT],
        "next": next(words(one) for one in result.findings if one.rank == Rank.NEXT),
        "notes": summary["notes"],
        "classes": list(map(str, summary["classes"])),
        "choices": list(map(str, choices)),
        "zeroWidth": summary["settings"]["zero_width"],
        "membershipCurve": np.c_[_REACHES, grades].round(3).tolist(),
        "confusion": result.confusion.to_numpy().tolist(),
        "pairs": [] if is_foreign else _rows(result.pairs),
        "styles": _rows(result.spheres.astype({"sphere": str})),
        "styleOrder": [] if is_foreign else result.styles.sphere.tolist(),
        "writers": [] if result.writers is None else _rows(result.writers),
        "swaps": [swap | {"classes": list(map(str, swap["classes"]))} for swap in summary["swaps"]],
        "decisions": listed_decisions(result, result.decisions),
    }


def _finding(result: Analysis, finding: Finding) -> dict[str, Any]:
    first = first_case(result) if finding.table == result.cases.table_name else 0
    pair = finding.pair if finding.rank == Rank.PAIR else None
    return {
        "text": words(finding),
        "notable": finding.notable,
        "rows": [first + row for row in finding.rows],
        "pair": pair and list(map(str, pair)),
        "band": pair and result.explain(*pair).examples.tolist(),
    }


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return a table's rows for JSON. The page knows every class by its text."""
    classes = table.columns.intersection(_CLASS_COLUMNS)
    texts = {name: table[name].convert_dtypes().astype("string") for name in classes}
    return json.loads(table.assign(**texts).to_json(orient="records"))


def listed_decisions(result: Analysis, decisions: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the decisions that stand, by the page's rows, and the source's open disputes."""
    decided, names = set(decisions["id"]), ["id", "correction", "was", "author", "time", "replaces"]
    in_source = [
        [id, spelt(str(label)), "", author, "", ""]
        for id, sides in result.summary["source_disputes"].items()
        for author, label in sides
        if id not in decided
    ]
    listed = pd.DataFrame(decisions[names].to_numpy().tolist() + in_source, columns=names)
    listed = listed.join(case_rows(result).rename("row"), "id", how="inner")
    return listed.drop(columns="id").to_dict("records")


def records(result: Analysis) -> dict[str, Any]:
    """Return the packed columns. One that this run lacks is there, and empty."""
    cases, samples, gone = result.cases, result.samples, result.removed.decisions
    digits = samples.assign(
        **{"class": result.assigned},
        group=samples.id.map(result.duplicates.set_index("id").group).astype("Int64"),
    )
    table = cases.table if first_case(result) else digits
    table = table.assign(
        label=table[cases.label_name].replace("", None),
        predicted=table[cases.reading_name].replace("", None),
        check=table.id.map(pd.Series(cases.checks, cases.ids)),
        to_check=to_check(table),
    )
    removed = gone[["id", "check"]].assign(
        label=gone.was.replace("", None), verdict="removed", suspicion=0.0
    )
    parts = _with_digits(result, table, digits) if first_case(result) else [table]
    return _packed([*parts, removed], [*_TEXTS, *_NUMBERS])


def _with_digits(result: Analysis, table: pd.DataFrame, digits: pd.DataFrame) -> list[pd.DataFrame]:
    """Link cases to their digits, which name theirs in a column, and have a `place` in it."""
    whole = digits[result.cases.noun]
    located = pd.MultiIndex.from_arrays([whole, digits.place.astype(int)])
    wanted = pd.MultiIndex.from_arrays([table.id, table.doubtful.fillna(0).astype(int)])
    marked = located.get_indexer(wanted)
    return [
        digits.assign(case=whole.map(case_rows(result))),
        table.assign(doubtful=np.where(marked < 0, np.nan, marked)),
    ]


def belief_columns(result: Analysis, labels: pd.DataFrame) -> dict[str, Any]:
    """Return the columns of the cases that change with each answer, given a review's `labels`."""
    table = result.cases.table[["id", "verdict"]].merge(labels, "left", on="id")
    return _packed([table.assign(to_check=to_check(table))], ["best", "p_best_wrong", "to_check"])


def _packed(tables: list[pd.DataFrame], names: list[str]) -> dict[str, Any]:
    def column(name: str) -> dict[str, Any]:
        parts = [table.get(name, pd.Series(np.nan, table.index)) for table in tables]
        if name in _TEXTS:
            return text_column(parts)
        numbers = np.concatenate([part.to_numpy(float, na_value=np.nan) for part in parts])
        return number_column(numbers, _NUMBERS[name])

    return {name: column(name) for name in names}
