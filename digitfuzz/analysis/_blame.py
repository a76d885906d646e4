"""The user's own model: whose fault each of its errors is, and where it fails."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from .._checks import InputError

BLAMES = ("model", "label", "ambiguous", "picture")
_FALSE_ALARM = 0.05  # the chance of naming any group, where errors have nothing to do with groups
_FEWEST_ERRORS = 3


def with_blame(samples: pd.DataFrame, predictions: pd.Series) -> pd.DataFrame:
    """Add the columns `model_predicted` and `blame`."""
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


def model_failures(samples: pd.DataFrame, by: str) -> pd.DataFrame:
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
