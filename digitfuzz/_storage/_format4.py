"""Writing format 3, and reading it and format 2, which only lacks some of its arrays.

Every array is named here, and docs/run-folder.md describes them.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from .. import _fields  # whose parts load only for a run of fields
from .._checks import InputError
from .._solvers import Kernel
from .._statistics import OutlierScale
from ..analysis import ARRAY, TRANSFORMER, Analysis, Calibration, FeatureExtractor, Model
from ..datasets import as_decisions
from ..membership import Spheres, Styles
from ..preprocessing import RECIPES, Pictures, Recipe
from ..svm import Hyperplanes
from ._archive import Arrays, UnknownRecipe, read_table, table_arrays

VERSION = 3
_SCALE = {"usual": "usual", "variation": "variation", "margin": "margin", "isolated": "lonely"}
_PICTURES = ("frames", "pixels", "places", "causes", "portraits")
_VAGUE = ("form", "gamma_", "coef0", "centres_", "radii_")
_OWN_KERNEL = "function"

_HYPERPLANES = ("vectors", "owner", "u", "t", "b", "d")
_SPHERES = ("vectors", "beta", "norms", "radii")
_STYLES = ("owner", "agreement", "disowned")
_LEARNT = "model.recipe."

_LAYERS = [f"model.fields.layer{depth}" for depth in range(3)]


def model_arrays(model: Model) -> dict[str, Any]:
    """Return what prediction needs, by name."""
    scale, extractor = model.calibration.scale, model.extractor
    hyperplanes, styles = model.hyperplanes, model.styles
    learnt = extractor.recipe.learnt if extractor.recipe else {}
    return {
        "model.classes": model.classes,
        "model.features": extractor.name,
        **{_LEARNT + name: array for name, array in learnt.items()},
        **{f"model.hyperplanes.{name}": getattr(hyperplanes, name) for name in _HYPERPLANES},
        "model.styles.spheres.gamma": styles.spheres.gamma,
        **{f"model.styles.spheres.{name}": getattr(styles.spheres, name) for name in _SPHERES},
        **{f"model.styles.{name}": getattr(styles, name) for name in _STYLES},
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
        **_picture_arrays("album", result._pictures),
        **_picture_arrays("removed", result._removed),
        **_field_arrays(result),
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
        fields=_read_field_model(arrays),
    )


def read_result(arrays: Arrays) -> Analysis:
    """Return the whole run."""
    return Analysis(
        with_second_opinion(read_table(arrays, "samples")),
        json.loads(arrays["summary"].item()),
        as_decisions(read_table(arrays, "decisions")),
        read_table(arrays, "details"),
        read_model(arrays),
        _read_pictures(arrays, "album"),
        arrays.get("features"),
        _removed=_read_pictures(arrays, "removed") if "removed.frames" in arrays else None,
        **_read_fields(arrays),
    )


def with_second_opinion(samples: pd.DataFrame) -> pd.DataFrame:
    """Give the table of an earlier format that column, empty."""
    if "second_opinion" in samples:
        return samples
    return samples.assign(second_opinion=samples.predicted.where(np.zeros(len(samples), bool)))


def _picture_arrays(prefix: str, pictures: Pictures | None) -> dict[str, Any]:
    if pictures is None:
        return {}
    return {f"{prefix}.{name}": getattr(pictures, name) for name in _PICTURES}


def _read_pictures(arrays: Arrays, prefix: str) -> Pictures:
    stored = [name for name in _PICTURES if f"{prefix}.{name}" in arrays]
    return Pictures(**{name: arrays[f"{prefix}.{name}"] for name in stored})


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


def read_extractor(arrays: Arrays) -> FeatureExtractor:
    """Return the run's recipe, with what it learnt; or only the word for the user's features."""
    if (name := arrays["model.features"].item()) in (ARRAY, TRANSFORMER):
        return FeatureExtractor(name)
    if name not in RECIPES:
        raise UnknownRecipe(f"the run's recipe {name!r} is not one of {', '.join(RECIPES)}")
    learnt = {key.removeprefix(_LEARNT): arrays[key] for key in arrays if key.startswith(_LEARNT)}
    return FeatureExtractor(name, Recipe(name, learnt))


def read_hyperplanes(arrays: Arrays, kernels: tuple[Kernel, ...]) -> Hyperplanes:
    """Return the hyperplanes, given their kernels."""
    return Hyperplanes(kernels, **{n: arrays[f"model.hyperplanes.{n}"] for n in _HYPERPLANES})


def read_styles(arrays: Arrays) -> Styles:
    """Return the spheres."""
    spheres = Spheres(
        arrays["model.styles.spheres.gamma"].item(),
        **{name: arrays[f"model.styles.spheres.{name}"] for name in _SPHERES},
    )
    return Styles(spheres, **{name: arrays[f"model.styles.{name}"] for name in _STYLES})


def _field_arrays(result: Analysis) -> dict[str, Any]:
    """Return what a run of fields adds."""
    if (model := result._model.fields) is None or result.fields is None:
        return {}
    return {
        **dict(zip(_LAYERS, model.reader.layers, strict=True)),
        "model.fields.digits": model.reader.numbers.digits,
        "model.fields.lengths": model.reader.numbers.lengths,
        "model.fields.marks": model.reader.marks,
        "model.fields.odd_from": model.reader.odd_from,
        "model.fields.spelling": json.dumps(model.reader.spelling),
        "model.fields.calibration": model.calibration,
        **table_arrays("fields", result.fields),
        "field_pictures.pixels": np.concatenate(result._field_pictures, axis=None),
        "field_pictures.shapes": np.array([picture.shape for picture in result._field_pictures]),
    }


def _read_field_model(arrays: Arrays) -> "_fields.FieldModel | None":
    """Return what reads new fields."""
    if _LAYERS[0] not in arrays:
        return None
    reader = _fields.Reader(
        [arrays[name] for name in _LAYERS],
        _fields.Numbers(arrays["model.fields.digits"], arrays["model.fields.lengths"]),
        arrays["model.fields.marks"],
        arrays["model.fields.odd_from"],
        json.loads(arrays["model.fields.spelling"].item()),
    )
    return _fields.FieldModel(reader, arrays["model.fields.calibration"])


def _read_fields(arrays: Arrays) -> dict[str, Any]:
    """Return the table and the pictures, as arguments for `Analysis`."""
    if "fields" not in arrays:
        return {}
    shapes = arrays["field_pictures.shapes"]
    flat = np.split(arrays["field_pictures.pixels"], shapes.prod(axis=1).cumsum())[:-1]
    return {
        "fields": read_table(arrays, "fields").fillna({"value": "", "reading": ""}),
        "_field_pictures": list(map(np.reshape, flat, shapes)),
    }
