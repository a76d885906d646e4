"""Reading format 1, which digitfuzz 1.0 wrote. Its labels were judged without chances."""

import json

import numpy as np
import pandas as pd

from .._solvers import Kernel
from .._statistics import OutlierScale, decision_values, fit_chances
from ..analysis import (
    Analysis,
    Calibration,
    Model,
    text_column,
)
from ..datasets import as_decisions
from ..preprocessing import BLANK, Pictures
from ._archive import Arrays, read_table
from ._format3 import read_extractor, read_hyperplanes, read_styles, with_second_opinion


def read_model(arrays: Arrays) -> Model:
    """Return the model, which gives the classes and verdicts that it always gave."""
    kernel = Kernel("rbf", arrays["model.hyperplanes.gamma"].item())
    usual, variation = arrays["model.yardstick.usual"], arrays["model.yardstick.variation"]
    scale = OutlierScale(usual, variation, 1.0, isolated=-np.inf)  # look-alikes were no excuse
    return Model(
        arrays["model.classes"],
        read_extractor(arrays),
        read_hyperplanes(arrays, (kernel,)),
        read_styles(arrays),
        Calibration(scale, _sharpness(arrays)),
        arrays["model.zero_width"].item(),
    )


def read_result(arrays: Arrays) -> Analysis:
    """Return the run. Its digits gain a style and a cause, and their chances are left empty."""
    model, samples, old = (
        read_model(arrays),
        read_table(arrays, "samples"),
        read_table(arrays, "details"),
    )
    causes = np.where(samples.reason.str.startswith(f"{BLANK}: "), BLANK, "")
    samples = samples.assign(
        p_wrong_label=np.nan, p_misread=np.nan, style=old.home, cause=text_column(causes)
    )
    details = old[["centre", "spread"]].assign(
        decision=decision_values(old.centre.to_numpy(), old.spread.to_numpy(), model.zero_width),
        group=old.first_copy,
    )
    frames = arrays["album.normalised"][:, None]
    pictures = Pictures(frames, arrays["album.pixels"], arrays["album.frames"], causes)
    summary = json.loads(arrays["summary"].item())
    return Analysis(
        with_second_opinion(samples), summary, as_decisions(), details, model, pictures, None
    )


def tables_as_written(result: Analysis) -> dict[str, pd.DataFrame]:
    """Return the tables as that version wrote them, so that edits to its files can be told."""
    disputed = result.duplicates.query("two_labels or crosses_split")
    pairs = result.pairs.loc[:, :"band_share"].sort_values(["first", "second"])
    return {
        "samples": result.samples.loc[:, :"reason"],
        "pairs": pairs.sort_values(["rate", "band_share"], ascending=False, kind="stable"),
        "spheres": result.spheres.loc[:, :"rival"],
        "duplicates": disputed.assign(group=pd.factorize(disputed.group)[0]),
    }


def _sharpness(arrays: Arrays) -> float:
    """Fit T to the one contest that was stored for each training digit: its prediction's."""
    samples = read_table(arrays, "samples")
    scored = (samples.split == "train") & samples.predicted.notna()
    centre = arrays["details.centre"][scored]
    lost = (samples.label != samples.predicted)[scored].to_numpy(int)
    everyone = np.ones(len(lost), bool)
    return fit_chances(np.c_[centre, -centre], np.zeros(len(lost)), lost, everyone).sharpness
