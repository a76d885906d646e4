"""The parts of a model that every format version lays out alike."""

from typing import Any

from .._solvers import Kernel
from ..analysis import ARRAY, TRANSFORMER, FeatureExtractor
from ..membership import Spheres, Styles
from ..preprocessing import RECIPES, Recipe
from ..svm import Hyperplanes
from ._archive import Arrays, UnknownRecipe

_HYPERPLANES = ("vectors", "owner", "u", "t", "b", "d")
_SPHERES = ("vectors", "beta", "norms", "radii")
_STYLES = ("owner", "agreement", "disowned")
_LEARNT = "model.recipe."


def shared_arrays(
    extractor: FeatureExtractor, hyperplanes: Hyperplanes, styles: Styles
) -> dict[str, Any]:
    """Return the arrays of those parts."""
    learnt = extractor.recipe.learnt if extractor.recipe else {}
    return {
        "model.features": extractor.name,
        **{_LEARNT + name: array for name, array in learnt.items()},
        **{f"model.hyperplanes.{name}": getattr(hyperplanes, name) for name in _HYPERPLANES},
        "model.styles.spheres.gamma": styles.spheres.gamma,
        **{f"model.styles.spheres.{name}": getattr(styles.spheres, name) for name in _SPHERES},
        **{f"model.styles.{name}": getattr(styles, name) for name in _STYLES},
    }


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
