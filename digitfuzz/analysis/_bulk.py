"""Naming what has gone astray by the class, the writer or the split. It changes no chance."""

from typing import Any

import numpy as np

from .._belief import Belief
from .._statistics import count_readings, find_mixed, find_swaps, is_harder
from ._collection import Readable
from ._evidence import Examined
from ._model import Model, Readings
from ._summary import BulkSummary
from ._verdicts import Believed

_NEAR_GUESSING, _TOO_NOISY = 0.7, 0.35  # of a guess's errors, and of all labels: no better than it


def bulk_summary(
    model: Model,
    readings: Readings,
    digits: Readable,
    believed: Believed,
    examined: Examined,
    belief: Belief,
) -> BulkSummary:
    """Compare the labels with the readings of a model that has learnt the best labels."""
    classes, outputs = model.classes, readings.outputs
    label, read = outputs.labelled.own, outputs.predicted.own
    has_label = classes.astype(str)[label] == digits.labels
    train, test = (has_label & digits.counted & (digits.is_test == side) for side in (False, True))
    names, writers = np.unique(digits.writers, return_inverse=True)
    swaps = [
        {"writer": names[writer].item(), "classes": classes[[a, b]].tolist()}
        for split in (train, test)
        if len(np.unique(writers[split])) > 1
        for writer, a, b in find_swaps(writers[split], label[split], read[split], len(classes))
        if names[writer]
    ]
    confusion = count_readings(label[train], read[train], len(classes))
    too_weak = not belief.reference_counts and _is_near_guessing(confusion)
    # Half of the 4s, labelled 9, are only a third of the 9s. So look from both sides.
    found = {*find_mixed(confusion), *((a, b) for b, a in find_mixed(confusion.T))}
    mixed = [] if too_weak or (examined.readable.labels == "").all() else sorted(found)
    p_misread, is_test = model.calibration.p_misread(readings), digits.is_test
    return {
        "contradicted": int(np.sum(has_label & (label != read) & ~digits.reviewed)),
        "too_weak": too_weak,
        "test_differs": bool(is_test.any())
        and is_harder(p_misread[is_test], p_misread[~is_test].mean()),
        "swaps": swaps,
        "mixed": [classes[list(pair)].tolist() for pair in mixed],
        "second_opinion": _opinion(digits, believed, examined, belief, classes, confusion, mixed),
    }


def _is_near_guessing(confusion: np.ndarray) -> bool:
    if not (n := confusion.sum()):
        return False
    disagreement, guessing = 1 - confusion.trace() / n, 1 - confusion.sum(axis=1).max() / n
    return bool(disagreement > max(_NEAR_GUESSING * guessing, _TOO_NOISY))


def _opinion(
    digits: Readable,
    believed: Believed,
    examined: Examined,
    belief: Belief,
    classes: np.ndarray,
    confusion: np.ndarray,
    mixed: list[tuple[int, int]],
) -> dict[str, Any] | None:
    compared = (believed.second_opinion != "") & (digits.labels != "")
    if examined.fit is None or not compared.any():
        return None
    most = 2 * confusion > confusion.sum(axis=1, keepdims=True)
    return {
        "name": examined.fit.name,
        "digits": int(compared.sum()),
        "agrees": int(np.sum(compared & (believed.second_opinion == digits.labels))),
        "counts": bool(belief.reference_counts),
        "disputes": [
            {
                "label": classes[a].item(),
                "read_as": classes[b].item(),
                "kind": "swapped" if most[a, b] and most[b, a] else "mixed",
            }
            for a, b in mixed
        ],
    }
