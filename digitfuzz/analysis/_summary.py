"""A run's figures, and the same in plain words."""

from typing import Any

import numpy as np
import pandas as pd

from ._band import CONFIDENCE, MOST_REVIEWED
from ._findings import Findings
from ._verdicts import VERDICTS


def measure(samples: pd.DataFrame, banded: pd.Series, split: str) -> dict[str, Any] | None:
    """Score one split. `banded` is the label-blind band, as `predict` would draw it."""
    rows = samples[samples.split == split]
    unreadable = rows.verdict == "unreadable"
    # No test digit is dropped from a score: one that cannot be read was not got right.
    counted = rows if split == "test" else rows[~unreadable]
    if counted.empty:
        return None
    wrong = (counted.label != counted.predicted).fillna(True).to_numpy(bool)
    inside = banded[counted.index].to_numpy(bool)
    return {
        "digits": len(counted),
        "errors": int(wrong.sum()),
        "error": float(wrong.mean()),
        "in_band": int(inside.sum()),
        "band_share": float(inside.mean()),
        "errors_in_band": int((wrong & inside).sum()),
        "error_outside_band": float(wrong[~inside].mean()) if not inside.all() else None,
        "verdicts": {verdict: int((rows.verdict == verdict).sum()) for verdict in VERDICTS},
    }


def in_words(findings: Findings) -> list[str]:
    """Return the findings as a few sentences."""
    summary, samples = findings.summary, findings.samples
    classes = (
        " and ".join(map(str, summary["classes"]))
        if len(summary["classes"]) == 2
        else f"{len(summary['classes'])} classes"
    )
    lines = [f"{len(samples):,} digits of {classes}, from {summary['source']}."]
    if corrected := summary["corrections"]:
        lines.append(
            f"Corrections: {corrected['relabelled']} relabelled, {corrected['dropped']} dropped."
        )
    for split, name in (("train", "Training digits, out of fold"), ("test", "Test digits")):
        if part := summary[split]:
            line = (
                f"{name}: {part['errors']:,} of {part['digits']:,} wrong ({part['error']:.2%}). "
                f"The fuzzy band holds {part['band_share']:.1%} of them"
            )
            if part["errors"] and part["error_outside_band"] is not None:
                line += (
                    f" and {part['errors_in_band']:,} of the errors; the error outside it is "
                    f"{part['error_outside_band']:.2%}"
                )
            lines.append(line + ".")
    if (band := summary["band"])["max_error"] is not None:
        target, bound = (
            f"{100 * band['max_error']:g}%",
            f"{band['error_bound']:.3%} with {CONFIDENCE:.0%} confidence",
        )
        lines.append(
            f"The target of {target} is met: the error outside the band is at most {bound}."
            if band["supported"]
            else f"These data cannot support a target of {target}: "
            f"reviewing up to {MOST_REVIEWED:.0%} of the digits only shows an error below {bound}. "
            f"The band holds {band['review']:.0%} instead."
        )
    return [*lines, *_confusions(findings), *_checks(findings)]


def _confusions(findings: Findings) -> list[str]:
    lines, worst = [], findings.pairs.head(3).query("errors > 0")
    if len(findings.pairs) > 1 and len(worst):
        named = [
            f"{pair['first']} and {pair['second']} ({pair['rate']:.2%})"
            for pair in worst.to_dict("records")
        ]
        lines.append(f"Most confused: {', '.join(named)}.")
    styles = findings.spheres.query("not disowned")
    # A class's only sphere is the class, not a style of it.
    styles = styles[styles.label.duplicated(keep=False) & (styles.band_share > 0)]
    if len(styles):
        style = styles.loc[styles.band_share.idxmax()]
        lines.append(
            f"The most doubtful writing style is sphere {style.sphere}, a kind of {style.label}: "
            f"{style.band_share:.0%} of its {style['size']:,} digits are in the band, mostly "
            f"against {style.rival}."
        )
    return lines


def _checks(findings: Findings) -> list[str]:
    counts = findings.samples.verdict.value_counts()
    todo = [
        f"{counts[verdict]:,} {verdict}"
        for verdict in ("mislabelled", "outlier", "ambiguous", "unreadable")
        if verdict in counts
    ]
    lines = [f"To check: {', '.join(todo)}." if todo else "No digit needs checking."]
    for column, what in (
        ("two_labels", "carry different labels"),
        ("crosses_split", "lie in both splits"),
    ):
        if n := np.count_nonzero(findings.duplicates[column]):
            lines.append(f"{n:,} pictures have identical copies that {what}.")
    if skipped := findings.summary["skipped"]:
        lines.append(
            f"Not read: {skipped[0]}"
            + (f", and {len(skipped) - 1:,} more (see summary.json)." if len(skipped) > 1 else ".")
        )
    return lines
