"""What a run finds, as data. None is made that too few cases support."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._belief import IN_DOUBT
from .._statistics import in_band
from ..preprocessing import BLANK
from ._cases import Cases
from ._explanation import Explanation
from ._run import Run
from ._summary import Finding, Rank

_FEWEST = 3  # errors or doubtful digits, for a pair to be called confused or a writer hard
_MOST_IN_BULK = 2  # such findings in the short summary
_MANY = 0.01  # of the cases, from which unreadable or leaked ones belong there


def find(run: Run, cases: Cases, explain: Callable[[Any, Any], Explanation]) -> list[Finding]:
    """Return all findings, the most pressing first."""
    findings = [
        *_reader(run),
        *cases.findings(run),
        *_disputes(run, cases),
        *_classes(run),
        *_writers(run),
        *_asked_for(run),
        *_input(run, cases),
        *_pairs(run, explain),
        *_labels(run, cases),
        _next_step(run, cases),
        *_errors(run),
    ]
    return sorted(findings, key=lambda finding: finding.rank)


def in_brief(findings: list[Finding]) -> list[Finding]:
    """Return the five or fewer that make the short summary."""
    in_bulk = [one for one in findings if one.rank == Rank.IN_BULK]
    rest = [one for one in findings if one.notable and one.rank != Rank.IN_BULK]
    return in_bulk[:_MOST_IN_BULK] + rest


def to_check(table: pd.DataFrame) -> pd.Series:
    """Mark the cases whose best label is in doubt."""
    # A run of format 3 or earlier has no such chance, and so goes by its verdicts.
    is_unknown = table.p_best_wrong.isna() & ~table.verdict.isin(["clear", "unreadable"])
    return (table.p_best_wrong > IN_DOUBT) | is_unknown


def _rows(chosen: pd.Series) -> list[int]:
    return chosen.index[chosen.fillna(False).to_numpy(bool)].tolist()


def _is_missing(cases: Cases) -> pd.Series:
    return cases.table[cases.label_name].astype("string").fillna("").eq("").astype(bool)


def _is_unread(run: Run) -> bool:
    """Whether the classes are only the readings of a reference that does not know this script."""
    return (run.summary["reference"] or {}).get("fit") == "foreign"


def _reader(run: Run) -> Iterator[Finding]:
    if run.summary["too_weak"]:
        yield Finding("too weak", Rank.IN_BULK, {"error": 1 - _agreement(run)})
    if (reference := run.summary["reference"]) and reference["fit"] != "familiar":
        yield Finding(reference["fit"], Rank.IN_BULK, reference)
    if run.summary["test_differs"]:
        yield Finding("test differs", Rank.IN_BULK, {}, _rows(run.samples.split == "test"))


def _agreement(run: Run) -> float:
    return float(np.trace(run.confusion) / max(len(run.readable), 1))


def _disputes(run: Run, cases: Cases) -> Iterator[Finding]:
    if disputed := run.summary["disputed"]:
        id, answers = next(iter(disputed.items()))
        numbers = {"count": len(disputed), "noun": cases.noun, "id": id, "answers": answers}
        rows = _rows(cases.table.id.isin(list(disputed)))
        yield Finding("disputed", Rank.IN_BULK, numbers, rows, cases.table_name)


def _looks_like(run: Run) -> pd.Series:
    """Return each digit's reading or, if it is mislabelled, its best label."""
    digits = run.samples
    best = digits.best.where(digits.verdict == "mislabelled").astype(digits.predicted.dtype)
    return best.fillna(digits.predicted)


def _classes(run: Run) -> Iterator[Finding]:
    """Name the classes whose labels have gone astray as a whole, or in large part."""
    digits, read, named = run.samples, _looks_like(run), set()

    def taken(a: Any, b: Any) -> pd.Series:
        return ((digits.label == a) & (read == b)).fillna(False)

    def is_most(a: Any, b: Any) -> bool:
        return 2 * taken(a, b).sum() > (digits.label == a).sum()

    for a, b in sorted(run.summary["mixed"], key=lambda pair: -taken(*pair).sum()):
        if frozenset((a, b)) in named:
            continue
        named.add(frozenset((a, b)))
        is_swap = is_most(a, b) and is_most(b, a)
        rows = _rows(taken(a, b) | (taken(b, a) & is_swap))
        numbers = {"count": len(rows), "of": int(digits.label.isin([a, b][: 1 + is_swap]).sum())}
        kind = "swapped classes" if is_swap else "mixed classes"
        yield Finding(kind, Rank.IN_BULK, numbers, rows, pair=(a, b))


def _writers(run: Run) -> Iterator[Finding]:
    digits, read, writers = run.samples, _looks_like(run), run.writers
    if writers is None or not run.labelled:
        return
    for swap in run.summary["swaps"]:
        both = digits.label.isin(swap["classes"]) & read.isin(swap["classes"])
        rows = _rows((digits.writer == swap["writer"]) & both & (digits.label != read))
        numbers = {"writer": swap["writer"], "count": len(rows)}
        yield Finding("swapped writer", Rank.IN_BULK, numbers, rows, pair=tuple(swap["classes"]))
    rate = writers.errors.sum() / max(writers.digits.sum(), 1)
    is_hard = writers.swapped.isna() & (writers.rate_low > rate) & (writers.errors >= _FEWEST)
    for writer in writers[is_hard].head(1).itertuples():
        rows = _rows((digits.writer == writer.writer) & (digits.label != digits.predicted))
        numbers = {"writer": writer.writer, "count": int(writer.errors), "of": int(writer.digits)}
        yield Finding("hard writer", Rank.DETAIL, numbers, rows)
    if len(both := writers.writer[writers.both_splits]):
        rows = _rows(digits.writer.isin(both) & (digits.split == "test"))
        yield Finding("writers in both splits", Rank.IN_BULK, {"count": len(both)}, rows)


def _asked_for(run: Run) -> Iterator[Finding]:
    """Answer the options --max-error and --predictions."""
    if (band := run.summary["band"])["max_error"] is not None:
        kind = "target met" if band["supported"] else "target missed"
        yield Finding(kind, Rank.IN_BULK, band | {"is_bound": not run.summary["reference"]})
    if "blame" not in (digits := run.samples):
        return
    numbers: dict[str, Any] = {"of": int(digits.model_predicted.count())}
    numbers |= {"count": int(digits.blame.count()), "own": int(np.sum(digits.blame == "model"))}
    worst = run.pairs.nsmallest(1, "model_rank").query(f"model_errors >= {_FEWEST}")
    pair = next(zip(worst["first"].tolist(), worst["second"].tolist(), strict=True), None)
    yield Finding("your model", Rank.IN_BULK, numbers, _rows(digits.blame.notna()), pair=pair)
    for by, groups in (
        ("style", run.styles.assign(style=run.styles.sphere)),
        ("writer", run.writers),
    ):
        for group in [] if groups is None else groups.query("model_fails").to_dict("records"):
            rows = _rows(
                (digits[by] == group[by]) & digits.blame.notna() & (digits.blame != "label")
            )
            numbers = {"by": by, "name": group[by], "label": group.get("label")}
            numbers |= {"count": group["model_errors"], "of": group["model_digits"]}
            yield Finding("your model fails", Rank.DETAIL, numbers, rows)


def _input(run: Run, cases: Cases) -> Iterator[Finding]:
    """Say what was amiss with the files: unreadable, skipped or copied ones."""
    table, noun = cases.table, cases.noun

    def rank(count: int) -> Rank:
        return Rank.IN_BULK if count > _MANY * len(table) else Rank.DETAIL

    # A form has empty boxes, but a picture that carries a label should show something.
    is_empty = (table.cause == BLANK) & _is_missing(cases)
    if rows := _rows((table.verdict == "unreadable") & ~is_empty):
        numbers = {"count": len(rows), "noun": noun, "id": table.id[rows[0]]}
        yield Finding("unreadable", Rank.IN_BULK, numbers, rows, cases.table_name)
    if rows := _rows(is_empty):
        yield Finding("empty", Rank.DETAIL, {"count": len(rows)}, rows, cases.table_name)
    if skipped := run.summary["skipped"]:
        yield Finding("skipped", rank(len(skipped)), {"count": len(skipped), "first": skipped[0]})
    if len(copies := run.duplicates):
        leaked = copies.id[copies.crosses_split & (copies.split == "test")]
        if rows := _rows(run.samples.id.isin(leaked)):
            test: Any = run.summary["test"]
            numbers = {"count": len(rows), "error": test["error_without_copies"]}
            yield Finding("leaked", Rank.IN_BULK, numbers, rows)
        numbers = {"count": len(copies), "two_labels": int(copies.two_labels.sum())}
        yield Finding("copies", rank(len(copies)), numbers, _rows(run.samples.id.isin(copies.id)))
    if rows := _rows(table.verdict == "outlier"):
        yield Finding("outliers", Rank.DETAIL, {"count": len(rows)}, rows, cases.table_name)


def _pairs(run: Run, explain: Callable[[Any, Any], Explanation]) -> Iterator[Finding]:
    if _is_unread(run) or run.summary["too_weak"]:
        return
    pairs = run.pairs.fillna({"confused": 0}).head(_FEWEST)
    pairs = pairs[pairs.confused + pairs.doubtful >= _FEWEST]
    digits, assigned = run.samples, run.assigned
    if pairs.empty:
        yield Finding("no pair", Rank.PAIR, {})
    for place, row in enumerate(pairs.to_dict("records")):
        pair = row["first"], row["second"]
        rows = _rows(assigned.isin(pair) & digits.rival.isin(pair) & in_band(digits.decision))
        numbers = {"misread": int(row["confused"]), "doubtful": row["doubtful"]}
        if place:
            yield Finding("other pair", Rank.DETAIL, numbers, rows, pair=pair)
            continue
        numbers |= {"of": row["digits"], "only": len(run.pairs) == 1, "why": explain(*pair).reason}
        yield Finding("worst pair", Rank.PAIR, numbers, rows, pair=pair)


def _labels(run: Run, cases: Cases) -> Iterator[Finding]:
    table, summary = cases.table, run.summary
    numbers: dict[str, Any] = {"noun": cases.noun, "label": cases.label_name, "of": len(table)}
    missing = _is_missing(cases)
    if summary["labelled"]:
        rows = _rows(table.verdict == "mislabelled")
        numbers |= {"count": len(rows), "missing": int(missing.sum())}
        numbers["high"] = (wrong := summary["wrong_labels"]) and max(wrong["high"], len(rows))
        yield Finding("wrong labels", Rank.LABELS, numbers, rows, cases.table_name)
    elif summary["left"] and table.best[missing].notna().any():
        numbers |= {"count": int(table.best[missing].count()), **summary["left"]}
        yield Finding("no labels", Rank.LABELS, numbers, _rows(missing), cases.table_name)
    if summary["labelled"] and summary["left"]:
        yield Finding("left", Rank.DETAIL, {"label": cases.label_name, **summary["left"]})
    if corrections := summary["corrections"]:
        yield Finding(
            "decided", Rank.DETAIL, corrections | {"count": run.decisions["id"].nunique()}
        )
    if check := summary["spot_check"]:
        yield Finding("spot check", Rank.DETAIL, check)


def _next_step(run: Run, cases: Cases) -> Finding:
    table = cases.table
    rows = _rows(to_check(table) | table.id.isin(list(run.summary["disputed"])))
    numbers = {"count": len(rows), "noun": cases.noun, "label": cases.label_name}
    if run.summary["too_weak"]:
        kind = "look at the ink"
    elif _is_unread(run):
        kind = "teach"
    elif rows:
        kind, is_sure = "check", ~to_check(table)
        numbers["has_corrections"] = bool((is_sure & (table.verdict == "mislabelled")).any())
    elif rows := _rows(table.verdict == "mislabelled"):
        kind, numbers["count"] = "accept", len(rows)
    else:
        kind = "export" if _is_missing(cases).any() else "nothing to check"
    return Finding(kind, Rank.NEXT, numbers, rows, cases.table_name)


def _errors(run: Run) -> Iterator[Finding]:
    digits, settings = run.samples, run.summary["settings"]
    for split, part in (("train", run.summary["train"]), ("test", run.summary["test"])):
        if part and part["errors"] is not None:
            wrong = (digits.label != digits.predicted).fillna(
                split == "test"
            ) & digits.label.notna()
            numbers = {"split": split, "by_writer": settings.get("folds_by_writer"), **part}
            yield Finding("errors", Rank.DETAIL, numbers, _rows(wrong & (digits.split == split)))
    if (trial := run.summary["whole_picture"]) and (trial["own_paper"] or trial["used"]):
        is_risky = trial["own_paper"] and trial["used"]
        yield Finding("whole picture", Rank.IN_BULK if is_risky else Rank.DETAIL, trial)
