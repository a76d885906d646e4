"""The table with a row a digit: its scores, its verdict, and the reason in words."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import InputError
from .._statistics import decision_values
from ..datasets import DROP, Digits, class_of
from ..preprocessing import BLANK, CAUSES, SEVERAL
from ._collection import Readable, label_texts, why_unreadable
from ._model import Model, Readings, class_column, text_column
from ._summary import BulkSummary
from ._verdicts import Believed, Judgement


class Standing(NamedTuple):
    """Where each readable digit lies among the spheres."""

    membership: np.ndarray
    sphere: np.ndarray
    """The one that gives it."""
    style: np.ndarray
    """The nearest of its best label's."""


def score_table(
    model: Model,
    readings: Readings,
    standing: Standing,
    readable: Readable,
    believed: Believed,
    judgement: Judgement,
    bulk: BulkSummary,
) -> pd.DataFrame:
    """Return the columns that only readable digits have."""
    classes, names, own = model.classes, model.classes.astype(str), readings.outputs.labelled
    table = pd.DataFrame(
        {
            "predicted": class_column(names[readings.outputs.predicted.own], classes),
            "rival": class_column(names[own.rival], classes),
            "centre": own.centre.round(6),
            "spread": own.spread.round(6),
            "decision": decision_values(own.centre, own.spread, model.zero_width),
            "membership": standing.membership.round(6).clip(1e-6),
            "sphere": pd.array(standing.sphere, "Int64"),
            "suspicion": judgement.suspicion.round(6),
            "verdict": judgement.verdict,
            "reason": np.where(readable.labels == "", "read clearly as ", "clearly ")
            + names[own.own],
            "p_wrong_label": judgement.p_wrong_label.round(6),
            "p_misread": judgement.p_misread.round(6),
            "style": pd.array(standing.style, "Int64"),
            "second_opinion": class_column(believed.second_opinion, classes),
            "best": class_column(believed.best, classes),
            "p_best_wrong": believed.p_best_wrong.round(6),
        }
    )
    swapped = np.zeros(len(table), bool)
    for swap in bulk["swaps"]:
        swapped |= (readable.writers == swap["writer"]) & np.isin(classes[own.own], swap["classes"])
    facts = table.assign(
        label=np.where(readable.labels == "", names[own.own], readable.labels),
        predicted=names[readings.outputs.predicted.own],
        best=believed.best,
        cause=readable.causes,
        reviewed=readable.reviewed,
        far=judgement.far,
        swapped=swapped,
    ).query("verdict != 'clear' or reviewed or cause != ''")
    table.loc[facts.index, "reason"] = [_reason(digit) for digit in facts.itertuples()]
    return table.set_axis(readable.rows)


def sample_table(
    digits: Digits,
    scores: pd.DataFrame,
    classes: np.ndarray,
    causes: np.ndarray,
    groups: np.ndarray,
) -> pd.DataFrame:
    """Add who each digit is to the scores, whose index is their rows, and the unreadable digits."""
    labels = class_column(label_texts(digits), classes)
    labels = labels.astype(int) if labels.dtype == "Int64" and labels.notna().all() else labels
    samples = pd.DataFrame({"id": digits.ids, "split": digits.splits, "label": labels})
    samples = samples.join(scores)
    samples.insert(samples.columns.get_loc("second_opinion"), "cause", text_column(causes))
    if digits.writers is not None:
        samples.insert(
            samples.columns.get_loc("second_opinion"), "writer", text_column(digits.writers)
        )
    unreadable = samples.verdict.isna()
    samples.loc[unreadable, ["suspicion", "verdict"]] = 1.0, "unreadable"
    samples.loc[unreadable, "reason"] = [
        why_unreadable(digits, id) for id in samples.id[unreadable]
    ]
    samples["best"] = samples.best.mask(unreadable, labels)
    samples.loc[(samples.cause == BLANK) & labels.isna(), "suspicion"] = (
        0.0  # forms have empty boxes
    )
    for row, other in _conflicts(
        samples.assign(group=groups)[~unreadable & labels.notna()]
    ).items():
        samples.at[row, "reason"] += f"; same picture as {other.id}, labelled {other.label}"
    return samples


def detail_table(
    readings: Readings, readable: Readable, copies: np.ndarray, zero_width: float
) -> pd.DataFrame:
    """Return, for every digit, the predicted class's outputs and its first copy."""
    read = readings.outputs.predicted
    table = pd.DataFrame({"centre": read.centre, "spread": read.spread}, readable.rows)
    table["decision"] = decision_values(read.centre, read.spread, zero_width)
    return table.reindex(range(len(copies))).assign(group=copies)


def with_disputes(table: pd.DataFrame, disputed: dict[str, list]) -> pd.DataFrame:
    """Give both answers where people disagree. Such a case is never clear."""
    said = {
        id: "people disagree: "
        + ", ".join(f"{who or 'someone'} says {what}" for who, what in sides)
        for id, sides in disputed.items()
    }
    is_disputed = table.id.isin(list(said))
    return table.assign(
        verdict=table.verdict.mask(is_disputed & (table.verdict == "clear"), "ambiguous"),
        reason=table.reason.mask(is_disputed, table.id.map(said)),
    )


def with_blame(samples: pd.DataFrame, predictions: pd.Series) -> pd.DataFrame:
    """Add the columns `model_predicted` and `blame`, for the user's own model."""
    given = samples.id.map(predictions.map(str))
    if given.isna().all():
        raise InputError("predictions: none of them is for a digit that is analysed")
    # As text, since the classes become numbers if a review drops the last one that was not.
    wrong = given.notna() & samples.label.notna() & (given != samples.label.astype("string"))
    wrong = wrong.fillna(False).astype(bool)
    if samples.label.dtype.kind == "i":
        given = pd.to_numeric(given, errors="coerce").astype("Int64")
    blame = np.select(
        [
            samples.verdict == "mislabelled",
            samples.verdict.isin(["outlier", "unreadable"]),
            (samples.verdict == "ambiguous") & samples.cause.notna(),
            samples.verdict == "ambiguous",
        ],
        ["label", "picture", "picture", "ambiguous"],
        "model",
    )
    ours = samples.loc[:, "second_opinion":]
    theirs = pd.DataFrame({"model_predicted": given, "blame": pd.Series(blame).where(wrong)})
    return pd.concat([samples.drop(columns=ours.columns), theirs, ours], axis=1)


def _reason(digit: Any) -> str:
    amiss = f"; {CAUSES[digit.cause]}" if digit.cause else ""
    label, predicted = digit.label, digit.predicted
    if digit.reviewed:
        return f"confirmed as {label} in review"
    if digit.verdict == "mislabelled":
        habit = "; its writer seems to have swapped two labels" if digit.swapped else ""
        return f"looks like {class_of(digit.best)}, not {label}{habit}{amiss}"
    if digit.verdict == "outlier":
        if digit.cause == SEVERAL:
            return CAUSES[SEVERAL]
        if digit.best == DROP:
            return f"like pictures that were dropped in review{amiss}"
        read = f", and read as {predicted}" if predicted != label else ""
        if digit.far:
            return f"unlike any style of {predicted}{', its nearest class' * bool(read)}{amiss}"
        return f"an unusual {label} among other doubtful digits{read}{amiss}"
    if digit.verdict == "clear":
        return f"{digit.reason}{amiss}"
    if not digit.best:
        return f"read as {predicted}, by a reader that does not know such digits{amiss}"
    if class_of(digit.best) not in (label, predicted):
        return f"read as {predicted}, but more like those labelled {class_of(digit.best)}{amiss}"
    if predicted != label and digit.decision == 0:
        return f"read as {predicted}, though the model may have misread it{amiss}"
    if digit.decision == 1:
        return f"read as {predicted}, but not surely{amiss}"
    other = digit.rival if predicted == label else predicted
    return f"between {label} and {other}, nearer {predicted}{amiss}"


def _conflicts(scored: pd.DataFrame) -> dict[int, Any]:
    """Give each copy one that has another label. A test label accuses no training digit."""
    copies, found = scored[scored.group.duplicated(keep=False)], {}
    disputed = copies[copies.groupby("group").label.transform("nunique") > 1]
    for _, group in disputed.groupby("group"):
        firsts = list(group.drop_duplicates("label").itertuples())
        for digit in group.itertuples():
            for other in reversed(firsts):
                if other.label != digit.label and other.split in ("train", digit.split):
                    found[digit.Index] = other
    return found
