"""Runs of earlier formats, as they would be in today's. The arrays and tables change in place.

Format 1 judged labels without chances, and had one kernel and one view of each digit. Format 2 had
no reference, no spot check and no record of its inputs. Format 3 had no belief.
"""

import json
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from .._statistics import decision_values, fit_sharpness
from ..analysis import text_column
from ..datasets import KEEP, as_decisions, check_code, spelt
from ..preprocessing import BLANK, find_ink
from ._archive import Arrays, read_table

Tables = dict[str, pd.DataFrame]
_NEW_IN_4: dict[str, Any] = {
    **{"labelled": True, "test_differs": False, "mixed": [], "disputed": {}, "source_disputes": {}},
    **dict.fromkeys(["reference", "left", "contradicted", "second_opinion", "whole_picture"]),
}


def upgrade_model(arrays: Arrays, summary: dict[str, Any], version: int) -> None:
    """Add all that prediction needs, and complete the summary."""
    new: dict[str, Any] = {}
    if version < 2:
        kernel = {"form": "rbf", "gamma": arrays["model.hyperplanes.gamma"].item()}
        new["model.kernels"] = json.dumps([kernel | {"degree": 3, "coef0": 0.0}])
        new["model.yardstick.margin"] = 1.0
        new["model.yardstick.lonely"] = -np.inf  # look-alikes were no excuse
        new["model.sharpness"] = _sharpness(arrays)
        summary["settings"]["membership"] = "SphereMembership"
        for part in filter(None, (summary["train"], summary["test"])):
            part.update(copies=0, error_without_copies=None, error_low=None, error_high=None)
        summary.update(wrong_labels=None, too_weak=False, swaps=[])
    if version < 3:
        new["model.usual_causes"] = np.empty(0, str)
        summary.update(spot_check=None, origin=None)
    if version < 4:
        if is_of_fields := "fields" in arrays:
            new["field_model"] = _field_model(arrays)
        kind, classes = "field" if is_of_fields else "digit", summary.get("classes")
        summary |= {"kind": kind, "source_classes": classes, **deepcopy(_NEW_IN_4)} | summary
    arrays.update({name: np.asarray(value) for name, value in new.items()})


def _sharpness(arrays: Arrays) -> float:
    """Fit T to the one contest that was stored for each training digit: its prediction's."""
    samples = read_table(arrays, "samples")
    scored = (samples.split == "train") & samples.predicted.notna()
    centre = arrays["details.centre"][scored]
    lost = (samples.label != samples.predicted)[scored].to_numpy(int)
    return fit_sharpness(np.c_[centre, -centre], np.zeros(len(lost)), lost)


def _field_model(arrays: Arrays) -> str:
    """Format 3 had one mark a slot, the last being the sign, and none after the digits."""
    (slopes, offsets), limits = arrays["model.fields.marks"].T, arrays["model.fields.odd_from"]
    texts, marks = json.loads(arrays["model.fields.spelling"].item()), []
    for slot, text in enumerate(texts):
        kind = "-" if slot == len(texts) - 1 else "."
        left_out = kind * bool(np.isinf(limits[slot]))
        marks.append([["", "", 0, " " + left_out], [text, kind, offsets[slot], kind]])
    # Limits are now by kind of ink and not by slot. The first kind is the point.
    odd_from = [limits[:-1].max(where=np.isfinite(limits[:-1]), initial=-1), *15 * [-1]]
    model = {
        "habits": [[*marks, [["", "", 0, " "]]], [*slopes, 1], odd_from],
        "calibration": np.insert(arrays["model.fields.calibration"], 2, 0).tolist(),
        "ease": 0.7,  # it was not kept; this is low for a run's own fields
        "points_by": "lines",
    }
    return json.dumps(model)


def upgrade_run(arrays: Arrays, tables: Tables, labelled: bool, version: int) -> None:
    """Add the rest."""
    if version < 2:
        _from_1(arrays, tables)
    if version < 3:
        tables["samples"]["second_opinion"] = tables["samples"].predicted.mask(pd.notna)
    if version < 4:
        _from_3(arrays, tables, labelled)


def _from_1(arrays: Arrays, tables: Tables) -> None:
    samples, details = tables["samples"], tables["details"]
    # The one place where a sentence is read: that format kept the cause nowhere else.
    causes = np.where(samples.reason.str.startswith(f"{BLANK}: "), BLANK, "")
    tables["samples"] = samples.assign(
        p_wrong_label=np.nan, p_misread=np.nan, style=details.home, cause=text_column(causes)
    )
    outputs, width = details[["centre", "spread"]], arrays["model.zero_width"].item()
    decision = decision_values(outputs.centre.to_numpy(), outputs.spread.to_numpy(), width)
    tables["details"] = outputs.assign(decision=decision, group=details.first_copy)
    tables["decisions"] = as_decisions()
    arrays["album.places"] = places = arrays["album.frames"]
    arrays["album.frames"], arrays["album.causes"] = arrays["album.normalised"][:, None], causes
    arrays["album.portraits"] = np.c_[places, [find_ink(x).is_light for x in _originals(arrays)]]


def _from_3(arrays: Arrays, tables: Tables, labelled: bool) -> None:
    """The best label of each case is what that release would have exported."""
    table, decisions = tables["samples"], as_decisions(tables["decisions"])
    best = table.label.fillna(table.predicted).astype(table.predicted.dtype)
    tables["samples"] = table.assign(best=best, p_best_wrong=np.nan)
    if "fields" in tables:
        table = tables["fields"].fillna({"value": "blank", "reading": "blank"})
        tables["fields"] = table.assign(best=table.value, p_best_wrong=np.nan)
        labels, checks = table.value, table.check.tolist()
    else:
        labels, checks = table.label, list(map(check_code, _originals(arrays)))
    # A decision that changed a label also says what the source had.
    was = table.id.map(decisions[decisions.was != ""].set_index("id").was).astype("string")
    given = was.fillna(labels.astype("string")).fillna("") if labelled else [""] * len(table)
    gone = decisions[~decisions["id"].isin(table.id) & (decisions.correction != KEEP)]
    cases = {"id": [*table.id, *gone["id"]], "label": list(map(spelt, [*given, *gone.was]))}
    tables.update(taken_out=gone, cases=pd.DataFrame(cases | {"check": [*checks, *gone.check]}))


def _originals(arrays: Arrays) -> list[np.ndarray]:
    pixels = arrays["album.pixels"]
    return [pixels[at : at + h * w].reshape(h, w) for at, h, w in arrays["album.places"].tolist()]
