"""The table with a row a digit: its scores, its verdict, and the reason in words."""

from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._statistics import decision_values
from ..datasets import Digits
from ..membership import Placing
from ..preprocessing import BLANK, CAUSES, SEVERAL
from ._collection import Readable
from ._model import Model, Readings, class_column, text_column, verdicts
from ._second_opinion import Opinion
from ._verdicts import Judgement


def why_unreadable(digits: Digits, id: str) -> str:
    """Say why a digit has no ink."""
    return digits.unreadable.get(id, f"{BLANK}: {CAUSES[BLANK]}")


def score_table(
    model: Model,
    readings: Readings,
    readable: Readable,
    judgement: Judgement,
    placing: Placing,
    membership: np.ndarray,
    opinion: Opinion | None = None,
) -> pd.DataFrame:
    """Return the columns that only readable digits have."""
    classes, zero_width = model.classes, model.zero_width
    labelled, outlier = readings.outputs.labelled, judgement.outlier | judgement.stray
    p_wrong = judgement.p_wrong_label.round(6)
    hard_ink = np.isnan(p_wrong) & model.is_hard(readable.causes)  # no label bears the reading out
    table = pd.DataFrame(
        {
            "predicted": class_column(classes, readings.outputs.predicted.own),
            "rival": class_column(classes, labelled.rival),
            "centre": labelled.centre.round(6),
            "spread": labelled.spread.round(6),
            "decision": decision_values(labelled.centre, labelled.spread, zero_width),
            "membership": membership.round(6).clip(1e-6),
            "sphere": pd.array(placing.sphere, "Int64"),
            "suspicion": judgement.suspicion.round(6),
            "verdict": verdicts(
                readings, zero_width, outlier, p_wrong, readable.reviewed, hard_ink
            ),
            "reason": [f"clearly {label}" for label in classes[labelled.own].tolist()],
            "p_wrong_label": p_wrong,
            "p_misread": judgement.p_misread.round(6),
            "style": pd.array(placing.home, "Int64"),
        }
    )
    swapped = np.zeros(len(table), bool)
    for swap in judgement.labels.swaps if judgement.labels else ():
        swapped[swap.rows] = True
    facts = table.assign(
        label=classes[labelled.own],
        cause=readable.causes,
        reviewed=readable.reviewed,
        far=judgement.outlier,
        swapped=swapped,
        mixed=judgement.mixed,
        opinion=opinion_column(opinion, classes, len(table)),
    ).query("verdict != 'clear' or reviewed or cause != ''")
    table.loc[facts.index, "reason"] = [_reason(digit) for digit in facts.itertuples()]
    return table.set_axis(readable.rows)


def sample_table(
    digits: Digits, scores: pd.DataFrame, causes: np.ndarray, groups: np.ndarray
) -> pd.DataFrame:
    """Add who each digit is to the scores, whose index is their rows, and the unreadable digits."""
    samples = pd.DataFrame({"id": digits.ids, "split": digits.splits, "label": digits.labels})
    samples = samples.join(scores).assign(cause=text_column(causes))
    unreadable = samples.verdict.isna()
    samples.loc[unreadable, ["suspicion", "verdict"]] = 1.0, "unreadable"
    samples.loc[unreadable, "reason"] = [
        why_unreadable(digits, id) for id in samples.id[unreadable]
    ]
    if digits.writers is not None:
        samples["writer"] = text_column(digits.writers)
    for row, other in _disputes(samples.assign(group=groups)[~unreadable]).items():
        samples.at[row, "reason"] += f"; same picture as {other.id}, labelled {other.label}"
    return samples


def detail_table(
    readings: Readings,
    readable: Readable,
    margins: np.ndarray,
    copies: np.ndarray,
    zero_width: float,
) -> pd.DataFrame:
    """Return, for every digit, the predicted class's outputs, its margin and its first copy."""
    read = readings.outputs.predicted
    table = pd.DataFrame({"centre": read.centre, "spread": read.spread}, readable.rows)
    table["decision"] = decision_values(read.centre, read.spread, zero_width)
    table["margin"] = margins
    return table.reindex(range(len(copies))).assign(group=copies)


def with_blame(samples: pd.DataFrame, predictions: pd.Series) -> pd.DataFrame:
    """Add the columns `model_predicted` and `blame`, for the user's own model."""
    given = samples.id.map(predictions.map(str))
    if given.isna().all():
        raise InputError("predictions: none of them is for a digit that is analysed")
    # As text, since the classes become numbers if a review drops the last one that was not.
    wrong = given.notna() & (given != samples.label.map(str))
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
    return samples.assign(model_predicted=given, blame=pd.Series(blame).where(wrong))


def opinion_column(opinion: Opinion | None, classes: np.ndarray, n: int) -> pd.Series:
    """Return the reference's reading of each readable digit, where it has given one."""
    if opinion is None:
        return class_column(classes, np.zeros(n, int)).where(np.zeros(n, bool))
    return class_column(opinion.classes, opinion.reading).where(opinion.reading >= 0)


def _reason(digit: Any) -> str:
    amiss = f"; {CAUSES[digit.cause]}" if digit.cause else ""
    label, predicted = digit.label, digit.predicted
    if digit.reviewed:
        return f"confirmed as {label} in review"
    if digit.verdict == "mislabelled":
        other = digit.rival if predicted == label else predicted
        habit = "; its writer seems to have swapped two labels" if digit.swapped else ""
        if predicted == label and pd.notna(digit.opinion) and str(digit.opinion) != str(label):
            return f"read as {label}, but the second opinion is {digit.opinion}{habit}{amiss}"
        if predicted == label:
            return f"read as {label}, but only narrowly against {other}{habit}{amiss}"
        return f"looks like {other}, not {label}{habit}{amiss}"
    if digit.verdict == "outlier":
        if digit.cause == SEVERAL:
            return CAUSES[SEVERAL]
        read = f", and read as {predicted}" if predicted != label else ""
        if digit.far:
            return f"unlike any style of {predicted}{', its nearest class' * bool(read)}{amiss}"
        return f"an unusual {label} among other doubtful digits{read}{amiss}"
    if digit.verdict == "clear":
        return f"clearly {label}{amiss}"
    if predicted != label and digit.mixed:
        return f"read as {predicted}, but the labels {label} and {predicted} look mixed{amiss}"
    if predicted != label and digit.decision == 0:
        return f"read as {predicted}, though the model may have misread it{amiss}"
    other = digit.rival if predicted == label else predicted
    return f"between {label} and {other}, nearer {predicted}{amiss}"


def _disputes(scored: pd.DataFrame) -> dict[int, Any]:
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
