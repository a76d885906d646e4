"""Writing and reading format 2. docs/run-folder.md describes it.

Every array is named here or in `_shared`. To store anything more, read it with a default or
begin format 3.
"""

import json
from typing import Any

import numpy as np

from .._checks import InputError
from .._solvers import Kernel
from .._statistics import OutlierScale
from ..analysis import Analysis, Calibration, Model
from ..preprocessing import Album
from ._archive import Arrays, read_table, table_arrays
from ._fields import field_arrays, read_field_model, read_fields
from ._shared import read_extractor, read_hyperplanes, read_styles, shared_arrays

VERSION = 2
_SCALE = {"usual": "usual", "variation": "variation", "margin": "margin", "isolated": "lonely"}
_ALBUM = ("frames", "pixels", "places", "causes", "portraits")
_VAGUE = ("form", "gamma_", "coef0", "centres_", "radii_")
_OWN_KERNEL = "function"


def model_arrays(model: Model) -> dict[str, Any]:
    """Return what prediction needs, by name."""
    scale = model.calibration.scale
    return {
        "model.classes": model.classes,
        **shared_arrays(model.extractor, model.hyperplanes, model.styles),
        "model.kernels": json.dumps(list(map(_kernel_entry, model.hyperplanes.kernels))),
        "model.zero_width": model.zero_width,
        "model.usual_causes": np.array(model.usual_causes, str),
        "model.sharpness": model.calibration.sharpness,
        **{f"model.yardstick.{key}": getattr(scale, name) for name, key in _SCALE.items()},
    }


def arrays_of(result: Analysis) -> dict[str, Any]:
    """Return all that is stored, by name."""
    model = result._model
    arrays = {
        **model_arrays(model),
        "summary": json.dumps(result.summary),
        **table_arrays("samples", result.samples),
        **table_arrays("details", result._details),
        **table_arrays("decisions", result.decisions),
        **{f"album.{name}": getattr(result._album, name) for name in _ALBUM},
        **field_arrays(result),
        "features": None if model.extractor.recipe else result._features,
    }
    return {name: array for name, array in arrays.items() if array is not None}


def read_model(arrays: Arrays) -> Model:
    """Return what prediction needs."""
    scales: dict[str, Any] = {
        name: arrays[f"model.yardstick.{key}"][()] for name, key in _SCALE.items()
    }
    kernels = tuple(map(_kernel, json.loads(arrays["model.kernels"].item())))
    return Model(
        arrays["model.classes"],
        read_extractor(arrays),
        read_hyperplanes(arrays, kernels),
        read_styles(arrays),
        Calibration(OutlierScale(**scales), arrays["model.sharpness"].item()),
        arrays["model.zero_width"].item(),
        tuple(arrays["model.usual_causes"].tolist()) if "model.usual_causes" in arrays else (),
        fields=read_field_model(arrays),
    )


def read_result(arrays: Arrays) -> Analysis:
    """Return the whole run."""
    return Analysis(
        read_table(arrays, "samples"),
        json.loads(arrays["summary"].item()),
        read_table(arrays, "decisions"),
        read_table(arrays, "details"),
        read_model(arrays),
        Album(**{name: arrays[f"album.{name}"] for name in _ALBUM if f"album.{name}" in arrays}),
        arrays.get("features"),
        **read_fields(arrays),
    )


def _kernel_entry(kernel: Kernel) -> dict[str, Any]:
    form: Any = kernel.form
    if hasattr(form, "vague_values"):
        form = {name: np.asarray(getattr(form, name)).tolist() for name in _VAGUE}
    elif callable(form):
        form = _OWN_KERNEL
    return {"form": form, "gamma": kernel.gamma, "degree": kernel.degree, "coef0": kernel.coef0}


def _kernel(entry: dict[str, Any]) -> Kernel:
    form = entry["form"]
    if isinstance(form, dict):
        from ..svm import VagueSigmoidKernel  # here, since no other run needs scikit-learn

        stored, form = form, VagueSigmoidKernel()
        for name, value in stored.items():
            setattr(form, name, np.array(value) if isinstance(value, list) else value)
    elif form == _OWN_KERNEL:
        form = _lost_kernel
    return Kernel(form, entry["gamma"], entry["degree"], entry["coef0"])


def _lost_kernel(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    raise InputError(
        "this run was trained with your own kernel function, which it does not hold, so it "
        "cannot predict; use the result of analyze itself"
    )
