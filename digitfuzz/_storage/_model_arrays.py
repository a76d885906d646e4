"""The arrays of a stored model: all that prediction needs."""

import json
from typing import Any

import numpy as np

from .._checks import InputError
from .._solvers import Kernel
from .._statistics import OutlierScale
from ..analysis import ARRAY, TRANSFORMER, Calibration, FeatureExtractor, Model, kind_of
from ..membership import Spheres, Styles
from ..preprocessing import RECIPES, Recipe
from ..svm import Hyperplanes
from ._archive import Arrays, UnknownRecipe

VERSION = 4
_SCALE = {"usual": "usual", "variation": "variation", "margin": "margin", "isolated": "lonely"}
_VAGUE = ("form", "gamma_", "coef0", "centres_", "radii_")
_OWN_KERNEL = "function"

_HYPERPLANES = ("vectors", "owner", "u", "t", "b", "d")
_SPHERES = ("vectors", "beta", "norms", "radii")
_STYLES = ("owner", "agreement", "disowned")
_LEARNT = "model.recipe."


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


def read_model(arrays: Arrays) -> Model:
    """Return what prediction needs."""
    scales: dict[str, Any] = {
        name: arrays[f"model.yardstick.{key}"][()] for name, key in _SCALE.items()
    }
    kernels = tuple(map(_kernel, json.loads(arrays["model.kernels"].item())))
    return Model(
        arrays["model.classes"],
        _read_extractor(arrays),
        _read_hyperplanes(arrays, kernels),
        _read_styles(arrays),
        Calibration(OutlierScale(**scales), arrays["model.sharpness"].item()),
        arrays["model.zero_width"].item(),
        tuple(arrays["model.usual_causes"].tolist()),
        kind_of(read_summary(arrays)["kind"]).restore_finder(arrays),
    )


def read_summary(arrays: Arrays) -> Any:
    """Return the summary."""
    return json.loads(arrays["summary"].item())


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


def _read_extractor(arrays: Arrays) -> FeatureExtractor:
    """Return the run's recipe, with what it learnt; or only the word for the user's features."""
    if (name := arrays["model.features"].item()) in (ARRAY, TRANSFORMER):
        return FeatureExtractor(name)
    if name not in RECIPES:
        raise UnknownRecipe(f"the run's recipe {name!r} is not one of {', '.join(RECIPES)}")
    learnt = {key.removeprefix(_LEARNT): arrays[key] for key in arrays if key.startswith(_LEARNT)}
    return FeatureExtractor(name, Recipe(name, learnt))


def _read_hyperplanes(arrays: Arrays, kernels: tuple[Kernel, ...]) -> Hyperplanes:
    """Return the hyperplanes, given their kernels."""
    return Hyperplanes(kernels, **{n: arrays[f"model.hyperplanes.{n}"] for n in _HYPERPLANES})


def _read_styles(arrays: Arrays) -> Styles:
    """Return the spheres."""
    spheres = Spheres(
        arrays["model.styles.spheres.gamma"].item(),
        **{name: arrays[f"model.styles.spheres.{name}"] for name in _SPHERES},
    )
    return Styles(spheres, **{name: arrays[f"model.styles.{name}"] for name in _STYLES})
