"""A stored model, which is all that prediction needs: in a run, or alone as the ready reader."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from .. import analysis
from .._checks import InputError
from .._solvers import Kernel
from .._statistics import OutlierScale
from ..analysis import ARRAY, TRANSFORMER, Calibration, FeatureExtractor, Model, Reference, kind_of
from ..membership import Spheres, Styles
from ..preprocessing import RECIPES, Recipe
from ..svm import Hyperplanes
from ._archive import Arrays, TooNew, read_archive
from ._upgrade import upgrade_model

READY_READER = Path(__file__).parents[1] / "_reader"
_SCALE = {"usual": "usual", "variation": "variation", "margin": "margin", "isolated": "lonely"}
_VAGUE = ("form", "gamma_", "coef0", "centres_", "radii_")
_OWN_KERNEL = "function"
_HYPERPLANES = ("vectors", "owner", "u", "t", "b", "d")
_SPHERES = ("vectors", "beta", "norms", "radii")
_STYLES = ("owner", "agreement", "disowned")
_LEARNT = "model.recipe."


def read_reference(source: Any) -> Reference | None:
    """Open "auto", which is the ready reader; or a run, or its folder. None stays None."""
    if isinstance(source, str | os.PathLike):
        folder = READY_READER if source == "auto" else Path(source)
        name = "the ready reader" if source == "auto" else f"the run in {folder.resolve().name}"
        with read_archive(folder) as (arrays, version):
            return Reference.of(*read_model(arrays, version), name)
    if source is None:
        return None
    if isinstance(source, analysis.Analysis):  # which a folder need not wait for
        return Reference.of(source._model, source.summary, "the reference run")
    raise InputError(
        f'reference must be "auto", None, a run or its folder; got {type(source).__name__}'
    )


def model_arrays(model: Model, summary: Any) -> dict[str, Any]:
    """Return a model and its summary, by name."""
    scale, extractor = model.calibration.scale, model.extractor
    hyperplanes, styles = model.hyperplanes, model.styles
    learnt = extractor.recipe.learnt if extractor.recipe else {}
    return {
        "summary": json.dumps(summary),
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


def read_model(arrays: Arrays, version: int) -> tuple[Model, Any]:
    """Undo `model_arrays`."""

    def parts(prefix: str, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: arrays[f"model.{prefix}.{name}"] for name in names}

    upgrade_model(arrays, summary := json.loads(arrays["summary"].item()), version)
    scales: Any = {name: arrays[f"model.yardstick.{key}"][()] for name, key in _SCALE.items()}
    kernels = tuple(map(_kernel, json.loads(arrays["model.kernels"].item())))
    gamma = arrays["model.styles.spheres.gamma"].item()
    model = Model(
        arrays["model.classes"],
        _read_extractor(arrays),
        Hyperplanes(kernels, **parts("hyperplanes", _HYPERPLANES)),
        Styles(Spheres(gamma, **parts("styles.spheres", _SPHERES)), **parts("styles", _STYLES)),
        Calibration(OutlierScale(**scales), arrays["model.sharpness"].item()),
        arrays["model.zero_width"].item(),
        tuple(arrays["model.usual_causes"].tolist()),
        kind_of(summary["kind"]).restore_finder(arrays),
    )
    return model, summary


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
        raise TooNew(f"the run's recipe {name!r} is not one of {', '.join(RECIPES)}")
    learnt = {key.removeprefix(_LEARNT): arrays[key] for key in arrays if key.startswith(_LEARNT)}
    return FeatureExtractor(name, Recipe(name, learnt))
