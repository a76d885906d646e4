"""The steps for digits without labels: a reference reads them, and its readings stand in."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._parallel import Runner
from ..datasets import given_labels, label_text, list_classes, read_corrections
from ..preprocessing import BLANK
from ._collection import Collection, Readable
from ._model import Model, Readings, class_column, outlier_scores
from ._reference import Reference
from ._spot_check import Answers
from ._training import read_test_digits
from ._verdicts import Judgement


def check_request(
    collection: Collection, reference: Reference | None, options: Mapping[str, Any]
) -> Reference:
    """Return the reference, unless there is none, or one of the options that need labels is set."""
    needy = [name for name, given in options.items() if given]
    if reference is None or needy:
        cause = f"--{needy[0]} needs them" if needy else "there is no reference to read them"
        raise InputError(
            f"{collection.digits.source}: the digits have no labels, and {cause}; if they are in "
            "another file, give --labels FILE, and if in the files' names, --pattern such as "
            "'{label}_*'"
        )
    return reference


def with_accepted(collection: Collection, rows: np.ndarray, read: np.ndarray) -> Collection:
    """Turn each "keep" among the decisions into the class that the digit was read as."""
    decisions = collection.decisions.copy()
    if not (kept := decisions.correction == "keep").any():
        return collection
    readings = dict(zip(collection.digits.ids[rows].tolist(), read.tolist(), strict=True))
    accepted = read_corrections(decisions[kept], collection.loaded, readings)
    decisions.loc[kept, "correction"] = accepted.correction.to_numpy()
    return replace(collection, decisions=decisions)


def given_codes(collection: Collection, reference: Reference) -> np.ndarray:
    """Return the class that a person gave each digit, numbered from 0; or −1."""
    classes, given = reference.model.classes, given_labels(collection.decisions)
    codes = {label_text(name): code for code, name in enumerate(classes.tolist())}
    if unknown := [id for id, name in given.items() if name not in codes]:
        raise InputError(
            f"corrections: {unknown[0]!r} is given the class '{given[unknown[0]]}', but "
            f"{reference.name} knows only {list_classes(classes)}; drop that digit, or export the "
            "digits with their labels and analyse the copy"
        )
    return np.array([codes.get(given.get(id, ""), -1) for id in collection.digits.ids.tolist()])


def read_again(
    model: Model, X: np.ndarray, readings: Readings, codes: np.ndarray, runner: Runner
) -> Readings:
    """Where a person gave another class than the reading, report the contest between the two."""
    if not len(differ := np.flatnonzero(codes != readings.outputs.predicted.own)):
        return readings
    order = np.arange(len(X))
    order[differ] = len(X) + np.arange(len(differ))
    again = read_test_digits(model, X[differ], codes[differ], runner)
    return Readings.join([readings, again])[order]


def judge_readings(model: Model, readings: Readings, digits: Readable) -> Judgement:
    """Weigh each digit by the reference's own chances. There is no label to doubt."""
    outlier_score = outlier_scores(model.calibration.scale, readings, digits.causes)
    p_misread = model.calibration.p_misread(readings, outlier_score)
    return Judgement(
        calibration=model.calibration,
        margins=readings.outputs.predicted.centre / model.calibration.scale.margin,
        p_wrong_label=np.full(len(digits), np.nan),
        p_misread=p_misread,
        outlier=outlier_score > 0.5,
        stray=np.zeros(len(digits), bool),
        mixed=np.zeros(len(digits), bool),
        suspicion=p_misread * ~digits.reviewed,
    )


def count_misreadings(answers: Answers, judgement: Judgement, digits: Readable) -> dict[str, Any]:
    """Return the summary's part on labels, which here is empty until there is a spot check.

    Its count is then of the misread digits that are left: the wrong labels of an export.
    """
    found: dict[str, Any] = {
        "wrong_labels": None,
        "too_weak": False,
        "swaps": [],
        "spot_check": None,
    }
    if not len(answers):
        return found
    return found | {
        "wrong_labels": asdict(answers.count(judgement.margins, ~digits.reviewed)),
        "spot_check": {"answers": len(answers), "wrong": int(answers.wrong.sum())},
    }


def as_unlabelled(samples: pd.DataFrame, classes: np.ndarray, given: np.ndarray) -> pd.DataFrame:
    """Fill in the labels that a person gave, and call all other classes readings."""
    return samples.assign(
        label=class_column(classes, given).where(given >= 0),
        suspicion=samples.suspicion.mask(samples.cause == BLANK, 0.0),  # forms have empty boxes
        reason=samples.reason.str.replace("^clearly ", "read clearly as ", regex=True),
    )
