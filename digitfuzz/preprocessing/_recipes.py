"""Named ways from frames to features. A released recipe never changes."""

from dataclasses import dataclass, field

import numpy as np

from ._features import GradientFeatures

RECIPES = ("gradient", "pixels")
DEFAULT_RECIPE = "gradient"


def check_recipe(name: str) -> None:
    """Raise a ValueError unless `name` is a recipe's."""
    if name not in RECIPES:
        raise ValueError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")


@dataclass(frozen=True)
class Recipe:
    """A recipe's name, and what it learnt from the training digits."""

    name: str
    learnt: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_recipe(self.name)

    @classmethod
    def fit(cls, name: str, frames: np.ndarray, jobs: int | None) -> "Recipe":
        """Learn from the frames of the training digits."""
        return cls(name)

    def features(self, frames: np.ndarray, jobs: int | None) -> np.ndarray:
        """Return a row of float32 features, none negative, for each digit's frames."""
        first = frames[:, 0]
        if self.name == "pixels":
            return first.reshape(len(first), first.shape[1] ** 2) / np.float32(255)
        if not len(first):
            return np.empty((0, 392), np.float32)
        return GradientFeatures(n_jobs=jobs).transform(first)
