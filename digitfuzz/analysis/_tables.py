"""The tables and figures that follow from the digits' rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from .._statistics import design_effect, effect_of, error_interval, in_band, units
from ..membership import Styles
from ._model import VERDICTS
from ._summary import SplitSummary

_FALSE_ALARM = 0.05  # the chance of naming any group, where errors have nothing to do with groups
_FEWEST_ERRORS = 3
_FEWEST_MEMBERS = 5  # for a disowned sphere to be a style: fewer show no likeness
_OF_ERRORS = (
    *("errors", "rate", "rate_low", "rate_high", "first_as_second", "second_as_first"),
    *("wrong_labels", "confused", "mislabelled", "read_as", "times"),
)


def confusion(rows: pd.DataFrame, column: str, classes: np.ndarray) -> np.ndarray:
    """Count rows by label, and by the class in another column."""
    return _confusion_by_writer(rows, column, classes, np.zeros(len(rows), int))[0]


def pair_table(scored: pd.DataFrame, classes: np.ndarray) -> pd.DataFrame:
    """Return the pairs of classes, most confused first. A wrong label is no confusion."""
    i, j = np.triu_indices(len(classes), 1)
    confused = confusion(scored, "predicted", classes)
    n, errors = _pair_counts(confused, i, j)
    effect: Any = 1.0
    if "writer" in scored and scored.writer.nunique() > 1:
        writer = units(scored.writer.fillna("").to_numpy(str))
        by_writer = _confusion_by_writer(scored, "predicted", classes, writer)
        effect = design_effect(*_pair_counts(by_writer, i, j)[::-1])
    low, high = error_interval(errors, n, effect=effect)
    banded = confusion(scored[in_band(scored.decision)], "rival", classes)
    table = pd.DataFrame(
        {
            "first": classes[i],
            "second": classes[j],
            "digits": n,
            "first_as_second": confused[i, j],
            "second_as_first": confused[j, i],
            "errors": errors,
            "rate": errors / np.maximum(n, 1),
            "rate_low": low,
            "rate_high": high,
            "band_share": (banded[i, j] + banded[j, i]) / np.maximum(n, 1),
        }
    )
    if "blame" in scored:
        covered = scored[scored.model_predicted.notna() & (scored.blame != "label")]
        theirs = confusion(covered, "model_predicted", classes)
        sizes = np.bincount(_codes(covered.label, classes), minlength=len(classes))
        table["model_errors"] = theirs[i, j] + theirs[j, i]
        table["model_rate"] = table.model_errors / np.maximum(sizes[i] + sizes[j], 1)
        table["model_rank"] = table.model_rate.rank(method="min", ascending=False).astype(int)
    accused = confusion(scored[scored.verdict == "mislabelled"], "predicted", classes)
    table["wrong_labels"] = accused[i, j] + accused[j, i]
    table["confused"] = errors - table.wrong_labels
    table["doubtful"] = banded[i, j] + banded[j, i]
    keys = (-table.doubtful, -table.confused / np.maximum(n, 1))
    return table.iloc[np.lexsort(keys)].reset_index(drop=True).round(6)


def sphere_table(scored: pd.DataFrame, classes: np.ndarray, styles: Styles) -> pd.DataFrame:
    """Return each class's spheres, described by the digits that are nearest to their centres."""
    style, n = scored["style"].to_numpy(int), len(styles.owner)
    size = np.bincount(style, minlength=n)
    rivals = (
        scored[scored.decision < 1].groupby("style").rival.agg(lambda some: some.mode().iloc[0])
    )
    table = pd.DataFrame(
        {
            "sphere": np.arange(n),
            "label": classes[styles.owner],
            "size": size,
            "radius": styles.spheres.radii,
            "agreement": styles.agreement,
            "disowned": styles.disowned,
            "band_share": np.bincount(style, in_band(scored.decision), n) / np.maximum(size, 1),
            "errors": np.bincount(style, scored.label != scored.predicted, n).astype(int),
            "rival": rivals.reindex(range(n)).rename_axis(None),
        }
    )
    table = _with_model(table, "sphere", scored, "style")

    # A sphere that lies among another class is disowned, but it may well be a way of writing.
    honest = (scored.verdict != "mislabelled").to_numpy()
    members = np.bincount(style, honest & (scored.verdict != "outlier"), n)
    is_group = (members >= _FEWEST_MEMBERS) & (members > size / 2)
    table["coherent"] = np.where(styles.disowned, is_group, size > 0)
    table["doubtful"] = np.bincount(style, in_band(scored.decision), n).astype(int)
    # What a style adds to the usual, so that the largest does not always lead.
    harm = np.bincount(style, honest & (scored.decision < 1), n)
    harm += np.bincount(style, honest & (scored.label != scored.predicted), n)
    usual = np.bincount(styles.owner, harm) / np.bincount(styles.owner, size).clip(1)
    table["trouble"] = (harm - size * usual[styles.owner]).round(1)
    return table.round(6)


def copy_table(scored: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Return the digits that have copies, group by group."""
    rows = scored[["id", "split", "label"]].assign(group=groups)
    rows = rows[rows.group.duplicated(keep=False)]
    kinds = rows.groupby("group")[["label", "split"]].transform("nunique") > 1
    rows = rows.assign(
        group=pd.factorize(rows.group)[0], two_labels=kinds.label, crosses_split=kinds.split
    )
    return rows.sort_values("group", kind="stable", ignore_index=True)


def writer_table(scored: pd.DataFrame, swaps: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Return the writers, most suspect first: by the least error that their digits allow."""
    rows = scored.assign(
        wrong=(scored.label != scored.predicted).astype(bool),
        mislabelled=scored.verdict == "mislabelled",
    )
    table = rows.groupby("writer").agg(
        digits=("wrong", "size"), errors=("wrong", "sum"), mislabelled=("mislabelled", "sum")
    )
    table.insert(2, "rate", table.errors / table.digits)
    low, high = error_interval(table.errors.to_numpy(), table.digits.to_numpy())
    table.insert(3, "rate_low", low)
    table.insert(4, "rate_high", high)
    counts = rows[rows.wrong].groupby(["writer", "label", "predicted"]).size().rename("times")
    usual = counts.reset_index().sort_values("times", ascending=False, kind="stable")
    usual = usual.drop_duplicates("writer").set_index("writer")
    usual = usual.astype({"label": scored.predicted.dtype, "times": "Int64"})  # some have none
    table = table.join(usual.rename(columns={"label": "confused", "predicted": "read_as"}))
    pairs: dict[str, dict[str, None]] = {}
    for swap in swaps:
        pairs.setdefault(swap["writer"], {})["{} and {}".format(*swap["classes"])] = None
    table["swapped"] = pd.Series(
        {writer: "; ".join(own) for writer, own in pairs.items()}, dtype=str
    )
    table["both_splits"] = rows.groupby("writer").split.nunique() > 1
    doubtful = in_band(rows.decision).groupby(rows.writer).sum()
    keys = (-doubtful / table.digits, -table.rate, -table.rate_low, table.swapped.isna())
    order = np.lexsort(keys)
    table = _with_model(table.iloc[order].reset_index(), "writer", scored, "writer")
    return table.assign(doubtful=doubtful.iloc[order].to_numpy()).round(6)


def _with_model(table: pd.DataFrame, key: str, scored: pd.DataFrame, by: str) -> pd.DataFrame:
    if "blame" not in scored:
        return table
    failures = _model_failures(scored, by).astype(int).reindex(table[key], fill_value=0)
    return table.join(failures.astype({"model_fails": bool}).reset_index(drop=True))


def _codes(labels: pd.Series, classes: np.ndarray) -> np.ndarray:
    """Number the labels. One that is no class, as another model may predict, gets −1."""
    return pd.Index(classes).get_indexer(labels)


def _confusion_by_writer(
    rows: pd.DataFrame, column: str, classes: np.ndarray, writer: np.ndarray
) -> np.ndarray:
    counts = np.zeros((writer.max(initial=0) + 1, len(classes), len(classes) + 1), np.int32)
    np.add.at(counts, (writer, _codes(rows.label, classes), _codes(rows[column], classes)), 1)
    return counts[..., :-1].astype(int)


def _pair_counts(
    confused: np.ndarray, i: np.ndarray, j: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pair's digits and errors."""
    sizes = confused.sum(axis=-1)
    return sizes[..., i] + sizes[..., j], confused[..., i, j] + confused[..., j, i]


def _model_failures(samples: pd.DataFrame, by: str) -> pd.DataFrame:
    """Count the model's digits and errors in each style or for each writer.

    `model_fails` marks the groups where it errs more than chance allows, given its error on the
    rest of each class. Errors that are the label's fault do not count against it.
    """
    rows = samples[
        samples.model_predicted.notna() & samples[by].notna() & (samples.blame != "label")
    ]
    rows = rows.assign(wrong=rows.blame.notna())
    cells = rows.groupby([by, "label"]).wrong.agg(["size", "sum"])
    others = cells.groupby("label").transform("sum") - cells
    # The overall rate stands in as one digit, for a class that has no other group.
    cells["expected"] = cells["size"] * (others["sum"] + rows.wrong.mean()) / (others["size"] + 1)
    groups = cells.groupby(by).sum()
    rate = np.maximum(groups.expected / groups["size"], rows.wrong.mean())
    chance = bdtrc(groups["sum"] - 1, groups["size"], rate)
    fails = (chance < _FALSE_ALARM / max(len(groups), 1)) & (groups["sum"] >= _FEWEST_ERRORS)
    return pd.DataFrame(
        {"model_digits": groups["size"], "model_errors": groups["sum"], "model_fails": fails}
    )


def split_summary(
    samples: pd.DataFrame, details: pd.DataFrame, split: str, has_labels: bool
) -> SplitSummary | None:
    """Score one split. The band is the one that `predict` would draw.

    Answers alone give no error, since they are asked for on the hardest digits.
    """
    rows = samples[samples.split == split]
    # No test digit is dropped from a score: one that cannot be read was not got right.
    counted = rows if split == "test" else rows[rows.verdict != "unreadable"]
    if counted.empty:
        return None
    inside = in_band(details.decision[counted.index].to_numpy())
    # Training digits come first, so a test digit that has leaked is never first in its group.
    first = details.group[counted.index].to_numpy() == counted.index
    known = counted.label.notna().to_numpy() & has_labels
    wrong = (counted.label != counted.predicted).fillna(True).to_numpy(bool) & known
    low = high = None
    if (distinct := first & known).any():
        writers = counted.get("writer", pd.Series("", counted.index)).fillna("").to_numpy(str)
        effect = effect_of(wrong[distinct], writers[distinct])
        low, high = map(float, error_interval(wrong[distinct].sum(), distinct.sum(), effect=effect))
    return {
        "digits": len(counted),
        "errors": int(wrong.sum()) if known.any() else None,
        "error": _mean(wrong[known]),
        "in_band": int(inside.sum()),
        "band_share": float(inside.mean()),
        "errors_in_band": int((wrong & inside).sum()) if known.any() else None,
        "error_outside_band": _mean(wrong[known & ~inside]),
        "verdicts": {verdict: int((rows.verdict == verdict).sum()) for verdict in VERDICTS},
        "copies": int((~first).sum()),
        "error_without_copies": _mean(wrong[distinct]),
        "error_low": low,
        "error_high": high,
    }


def without_errors(table: pd.DataFrame) -> pd.DataFrame:
    """Empty the columns that count errors, which nobody knows where there are no labels."""
    return table.assign(**dict.fromkeys(table.columns.intersection(_OF_ERRORS), np.nan))


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
