"""Runs of earlier formats, as they would be in today's.

Each step takes the arrays of one format, and returns those that the next adds or changes. They are
worked out only when they are read, since `predict` needs few of them.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from .._statistics import decision_values, fit_sharpness
from ..analysis import text_column
from ..datasets import as_decisions, check_code, spelt
from ..preprocessing import BLANK, Pictures, find_ink
from ._archive import Arrays, read_table, table_arrays

# By the first part of their names, the functions that return some arrays.
Step = dict[str, Callable[[], Mapping[str, Any]]]


class _Upgraded(Mapping[str, np.ndarray]):
    """Some arrays, with those of one step laid over them."""

    def __init__(self, arrays: Arrays, step: Step) -> None:
        self._arrays, self._step = arrays, {name: cache(make) for name, make in step.items()}

    def __getitem__(self, name: str) -> np.ndarray:
        make = self._step.get(name.partition(".")[0], dict)
        return np.asarray(make()[name]) if name in make() else self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)  # only a recipe's arrays are ever listed, and none is upgraded

    def __len__(self) -> int:
        return len(self._arrays)


def upgraded(arrays: Arrays, version: int) -> Arrays:
    """Return a run's arrays in format 4."""
    for step in (_from_1, _from_2, _from_3)[version - 1 :]:
        arrays = _Upgraded(arrays, step(arrays))
    return arrays


def _summary(arrays: Arrays, defaults: dict[str, Any]) -> dict[str, str]:
    return {"summary": json.dumps(defaults | json.loads(arrays["summary"].item()))}


def _from_1(old: Arrays) -> Step:
    """Format 1 judged labels without chances, and had one kernel and one view of each digit."""

    def causes() -> np.ndarray:
        # The one place where a sentence is read: that format kept the cause nowhere else.
        return np.where(read_table(old, "samples").reason.str.startswith(f"{BLANK}: "), BLANK, "")

    def model() -> dict[str, Any]:
        kernel = {"form": "rbf", "gamma": old["model.hyperplanes.gamma"].item()}
        return {
            "model.kernels": json.dumps([kernel | {"degree": 3, "coef0": 0.0}]),
            "model.yardstick.margin": 1.0,
            "model.yardstick.lonely": -np.inf,  # look-alikes were no excuse
            "model.sharpness": _sharpness(old),
        }

    def samples() -> dict[str, Any]:
        table = read_table(old, "samples").assign(p_wrong_label=np.nan, p_misread=np.nan)
        table = table.assign(style=read_table(old, "details").home, cause=text_column(causes()))
        return table_arrays("samples", table)

    def details() -> dict[str, Any]:
        table, width = read_table(old, "details"), old["model.zero_width"].item()
        decision = decision_values(table.centre.to_numpy(), table.spread.to_numpy(), width)
        table = table[["centre", "spread"]].assign(decision=decision, group=table.first_copy)
        return table_arrays("details", table)

    def album() -> dict[str, Any]:
        frames, places = old["album.normalised"][:, None], old["album.frames"]
        pictures = Pictures(frames, old["album.pixels"], places, causes(), places)
        is_light = [find_ink(pictures.original(row)).is_light for row in range(len(frames))]
        parts = {"frames": frames, "places": places, "causes": pictures.causes}
        parts["portraits"] = np.c_[places, is_light]
        return {f"album.{name}": part for name, part in parts.items()}

    def summary() -> dict[str, str]:
        stored = json.loads(old["summary"].item())
        stored["settings"]["membership"] = "SphereMembership"
        for part in filter(None, (stored["train"], stored["test"])):
            part |= {
                "copies": 0,
                "error_without_copies": None,
                "error_low": None,
                "error_high": None,
            }
        return {
            "summary": json.dumps({"wrong_labels": None, "too_weak": False, "swaps": []} | stored)
        }

    return {
        "model": model,
        "samples": samples,
        "details": details,
        "album": album,
        "summary": summary,
        "decisions": lambda: table_arrays("decisions", as_decisions()),
    }


def _sharpness(old: Arrays) -> float:
    """Fit T to the one contest that was stored for each training digit: its prediction's."""
    samples = read_table(old, "samples")
    scored = (samples.split == "train") & samples.predicted.notna()
    centre = old["details.centre"][scored]
    lost = (samples.label != samples.predicted)[scored].to_numpy(int)
    return fit_sharpness(np.c_[centre, -centre], np.zeros(len(lost)), lost)


def _from_2(old: Arrays) -> Step:
    """Format 2 had no reference, no spot check, and no record of its inputs."""

    def samples() -> dict[str, Any]:
        table = read_table(old, "samples")
        nothing = table.predicted.where(np.zeros(len(table), bool))
        return table_arrays("samples", table.assign(second_opinion=nothing))

    def summary() -> dict[str, str]:
        defaults = dict.fromkeys(["spot_check", "second_opinion", "whole_picture", "origin"])
        return _summary(old, defaults)

    def model() -> dict[str, Any]:
        return {"model.usual_causes": np.empty(0, str)}

    return {"model": model, "samples": samples, "summary": summary}


def _from_3(old: Arrays) -> Step:
    """Format 3 had no belief. The best label of each case is what it would have exported."""
    kind, name, label = (
        ("field", "fields", "value") if "fields" in old else ("digit", "samples", "label")
    )

    def samples() -> dict[str, Any]:
        table = read_table(old, "samples")
        best = table.label.fillna(table.predicted).astype(table.predicted.dtype)
        return table_arrays("samples", table.assign(best=best, p_best_wrong=np.nan))

    def fields() -> dict[str, Any]:
        table = read_table(old, "fields").fillna({"value": "blank", "reading": "blank"})
        return table_arrays("fields", table.assign(best=table.value, p_best_wrong=np.nan))

    def summary() -> dict[str, str]:
        stored = json.loads(old["summary"].item())
        defaults: dict[str, Any] = {"kind": kind, "labelled": True, "reference": None, "left": None}
        defaults |= {"disputed": {}, "source_disputes": {}, "mixed": [], "test_differs": False}
        defaults |= {"contradicted": None, "second_opinion": None, "whole_picture": None}
        return _summary(old, defaults | {"source_classes": stored.get("classes")})

    def taken_out() -> pd.DataFrame:
        decisions = as_decisions(read_table(old, "decisions"))
        is_gone = ~decisions["id"].isin(read_table(old, name).id)
        return decisions[is_gone & (decisions.correction != "keep")]

    def cases() -> dict[str, Any]:
        table, gone = read_table(old, name), taken_out()
        if kind == "digit":
            pixels, places = old["album.pixels"], old["album.places"].tolist()
            table["check"] = [
                check_code(pixels[at : at + h * w].reshape(h, w)) for at, h, w in places
            ]
        # A decision that changed a label also says what the source had.
        decisions = as_decisions(read_table(old, "decisions")).set_index("id").was
        was = table.id.map(decisions[decisions != ""]).astype("string")
        given = table[label].astype("string").fillna("blank" * (kind == "field"))
        given = (
            was.fillna(given) if json.loads(summary()["summary"])["labelled"] else [""] * len(was)
        )
        columns = {
            "id": [*table.id, *gone["id"]],
            "label": list(map(spelt, [*given, *gone.was])),
            "check": [*table.check, *gone.check],
        }
        return table_arrays("cases", pd.DataFrame(columns))

    return {
        "summary": summary,
        "samples": samples,
        **({"fields": fields, "field_model": lambda: _field_model(old)} if kind == "field" else {}),
        "taken_out": lambda: table_arrays("taken_out", taken_out()),
        "cases": cases,
    }


def _field_model(old: Arrays) -> dict[str, str]:
    """Format 3 had one mark a slot, the last being the sign, and none after the digits."""
    (slopes, offsets), limits = old["model.fields.marks"].T, old["model.fields.odd_from"]
    texts, marks = json.loads(old["model.fields.spelling"].item()), []
    for slot, text in enumerate(texts):
        kind = "-" if slot == len(texts) - 1 else "."
        left_out = kind * bool(np.isinf(limits[slot]))
        marks.append([["", "", 0, " " + left_out], [text, kind, offsets[slot], kind]])
    model = {
        "habits": [[*marks, [["", "", 0, " "]]], [*slopes, 1], [-1]],
        "calibration": np.insert(old["model.fields.calibration"], 2, 0).tolist(),
        "ease": 0.7,  # it was not kept; this is low for a run's own fields
        "points_by": "lines",
    }
    return {"field_model": json.dumps(model)}
