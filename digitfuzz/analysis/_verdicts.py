"""Each digit's verdict and suspicion, from the belief, the band and its oddness."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from .._belief import IN_DOUBT
from .._statistics import OutlierScale, neighbourhood_of
from ..datasets import DROP
from ..svm import ByRow
from ._collection import Readable, as_answers
from ._model import Model, Readings, is_doubtful, outlier_scores

_NEIGHBOURS = 4  # of each digit
_STRAY_DISAGREEMENT, _STRAY_EXCESS = 0.2, 1.0  # a stray has both, and odd neighbours
_ODD_NEIGHBOURS, _ODD_SCALE = 1.0, 0.25  # where they begin to raise suspicion, and how gently


@dataclass(frozen=True)
class Believed(ByRow):
    """What is believed of each readable digit. Labels are spelt as in a corrections table."""

    best: np.ndarray
    p_best_wrong: np.ndarray
    p_wrong_label: np.ndarray
    p: np.ndarray
    """The chance of each of the belief's classes."""
    second_opinion: np.ndarray


@dataclass(frozen=True)
class Judgement(ByRow):
    """What follows for each readable digit. One that a person has decided is above suspicion."""

    verdict: np.ndarray
    suspicion: np.ndarray
    p_wrong_label: np.ndarray
    """At most ½ where no other label is better, as for a digit of none of the classes."""
    p_misread: np.ndarray
    far: np.ndarray
    """Whether it is an outlier by its own picture, and not only by its neighbours."""


def judge(
    model: Model,
    readings: Readings,
    digits: Readable,
    believed: Believed,
    believed_classes: np.ndarray,
    stray: np.ndarray,
    oddness: np.ndarray,
) -> Judgement:
    """Give the verdicts. `stray` and `oddness` are those of `find_strays`."""
    best, label = believed.best, as_answers(digits.labels)
    has_label, is_known = label != "", best != ""
    outlying = outlier_scores(model.calibration.scale, readings, digits.causes)
    predicted = as_answers(model.classes.astype(str))[readings.outputs.predicted.own]
    in_doubt = (best != predicted) | (believed.p_best_wrong > IN_DOUBT)
    hard_ink = ~has_label & model.is_hard(digits.causes)  # no label bears the reading out
    is_of_no_class = (best == label) & (believed.p_wrong_label > 0.5) & (oddness > 0.5)
    stray = stray | is_of_no_class | (best == DROP)
    p_wrong_label = np.minimum(believed.p_wrong_label, np.where(best == label, 0.5, 1))
    p_wrong_label[digits.reviewed] = 0
    verdicts = {
        "clear": digits.reviewed,
        "mislabelled": has_label & (best != label) & (best != DROP),
        "outlier": (outlying > 0.5) | stray,
        "ambiguous": in_doubt | hard_ink | is_doubtful(readings.outputs, model.zero_width),
    }

    column = pd.Index(believed_classes).get_indexer(predicted)
    chances = np.c_[believed.p, np.zeros(len(best))]  # the last is for a class that it lacks
    p_misread = 1 - chances[np.arange(len(best)), column]
    p_misread = np.where(is_known, p_misread, model.calibration.p_misread(readings, outlying))

    # Likely wrong labels lie above ½, and all else below; oddness alone reaches ¼.
    p_wrong = np.nan_to_num(believed.p_wrong_label)
    below = (1 - (1 - p_wrong) ** 2 * (1 - np.maximum(outlying, oddness) / 2)) / 2
    suspicion = np.where(has_label, np.where(p_wrong_label > 0.5, p_wrong, below), p_misread)
    return Judgement(
        np.select(list(verdicts.values()), list(verdicts), "clear"),
        suspicion * ~digits.reviewed,
        p_wrong_label,
        p_misread.clip(0, 1),
        outlying > 0.5,
    )


def find_strays(
    scale: OutlierScale, readings: Readings, digits: Readable, neighbours: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return which digits seem to be of none of the classes, and a degree of that from 0 to 1.

    The belief knows no such class until a person has dropped some of it.
    """
    predicted, learnt = readings.outputs.predicted, digits.counted & ~digits.is_test
    excess = scale.excess(predicted.own, readings.distance)
    confidence, codes = predicted.centre / scale.margin, readings.outputs.labelled.own
    around = neighbourhood_of(neighbours[:, :_NEIGHBOURS], codes, excess, confidence, learnt)
    apart = (readings.isolation > scale.isolated) & (excess > _STRAY_EXCESS)
    stray = apart & (around.doubt > _ODD_NEIGHBOURS) & (around.disagreement > _STRAY_DISAGREEMENT)
    return stray, expit((around.doubt - _ODD_NEIGHBOURS) / _ODD_SCALE)
