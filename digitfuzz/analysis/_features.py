"""Features from a named recipe, from the user's transformer, or from the user's array."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import InputError
from ..datasets import Digits, as_matrix, read_features, reading
from ..preprocessing import DEFAULT_RECIPE, RECIPES, WHOLE, Pictures, Recipe, check_recipe
from ._collection import Collection

TRANSFORMER, ARRAY = "transformer", "array"  # what a run calls features that are the user's own
AUTO = "auto"  # the default recipe, or the one with the whole picture if that helps


@dataclass(frozen=True)
class FeatureExtractor:
    """How a model gets the features of new digits."""

    name: str
    recipe: Recipe | None = None
    transformer: Any = None
    """The fitted one. A stored run has lost it, since nothing is pickled."""
    weight: float = 0.5
    """What the whole picture is to have, when the recipe "whole" is fitted."""

    @property
    def framing(self) -> str:
        """The recipe whose frames the run keeps."""
        return self.name if self.name in RECIPES and self.name != WHOLE else DEFAULT_RECIPE

    def features(
        self, digits: Digits, pictures: Pictures, rows: np.ndarray, jobs: int
    ) -> np.ndarray:
        """Return the features of some rows."""
        if self.recipe is not None:
            return self.recipe.features(pictures.frames_for(self.name, rows), jobs)
        if self.transformer is None:
            remedy = {
                ARRAY: "give the new digits' features, by --features FILE or features=",
                TRANSFORMER: "predict with the result of analyze itself",
            }
            raise InputError(
                f"this run was trained on features from your own {self.name}, which it does not "
                f"hold, so it cannot predict from pictures alone; {remedy[self.name]}"
            )
        inputs = _inputs(self.transformer, digits, pictures, rows)
        output = self.transformer.transform(inputs)
        with reading("features"):
            if len(X := as_matrix(output)) != len(rows):
                raise InputError(f"the transformer gave {len(X):,} rows for {len(rows):,} digits")
        return X

    def fitted(
        self, digits: Digits, pictures: Pictures, rows: np.ndarray, y: np.ndarray | None, jobs: int
    ) -> "FeatureExtractor":
        """Return the extractor, having learnt from some rows. Only a transformer sees labels."""
        if self.name in RECIPES:
            frames = pictures.frames_for(self.name, rows)
            return replace(self, recipe=Recipe.fit(self.name, frames, jobs, self.weight))
        if self.transformer is None:
            return self
        from sklearn.base import clone  # here, so that prediction does not wait for it

        transformer = clone(self.transformer, safe=False)
        transformer.fit(_inputs(transformer, digits, pictures, rows), y)
        return FeatureExtractor(self.name, transformer=transformer)


def may_see_whole(features: Any) -> bool:
    """Whether `features=` asks for the whole picture, or leaves that to the run."""
    return isinstance(features, str) and features in (AUTO, WHOLE)


def interpret(features: Any, collection: Collection) -> tuple[FeatureExtractor, np.ndarray | None]:
    """Return what `features=` means; for an array, its rows for the collection's source too."""
    if may_see_whole(features):  # whether it does, and how much, is found out later
        return FeatureExtractor(DEFAULT_RECIPE), None
    if isinstance(features, str) and not Path(features).suffix:
        check_recipe(features)
        return FeatureExtractor(features), None
    if features is None or isinstance(features, type):
        raise InputError(f"features must be a recipe's name, a transformer or an array: {features}")
    if hasattr(features, "fit") and hasattr(features, "transform"):
        return FeatureExtractor(TRANSFORMER, transformer=features), None
    loaded, source = collection.loaded, collection.source
    # A bare array may be of the chosen classes alone, as they were before any correction.
    chosen = loaded if collection.pair is None else loaded.select(*collection.pair)
    return FeatureExtractor(ARRAY), read_features(features, source, loaded, chosen)


def _inputs(transformer: Any, digits: Digits, pictures: Pictures, rows: np.ndarray) -> Any:
    """Return the pictures if the transformer begins by normalising, else normalised pixels."""
    from ..preprocessing import DigitNormalizer, ToneFeatures

    while hasattr(transformer, "steps") or hasattr(transformer, "transformer_list"):
        transformer = (getattr(transformer, "steps", None) or transformer.transformer_list)[0][1]
    if isinstance(transformer, DigitNormalizer | ToneFeatures):
        return digits.images[rows]
    return pictures.normalised[rows].reshape(len(rows), -1) / np.float32(255)
