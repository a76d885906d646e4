"""Named ways from ink to frames, and from frames to features. A released recipe never changes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .._checks import InputError
from .._compile import interpreting
from .._threads import on_threads
from ._frames import SIZE, binary_frames, tone_frames
from ._gradients import DIRECTIONS, GRID, gradients
from ._ink._result import Ink

VIEWS = {"tone": 2, "gradient": 1, "pixels": 1, "whole": 2}  # of the ink
RECIPES = tuple(VIEWS)
DEFAULT_RECIPE = "tone"
WHOLE = "whole"  # the recipe that adds a view of the whole picture to those of "tone"

# These three were chosen in folds of MNIST's training digits.
_SECOND_VIEW = 0.7  # its weight beside the first
_COMPONENTS = 160
_WHITENING = 0.15  # each component is divided by its variance to this power
_LEARNT_FROM = 6000  # digits at most: plenty for so few components
_NEGLIGIBLE = 1e-8  # a variance that is only rounding, in descriptions of unit length
_ROWS = 256  # frames at a time: few enough to stay in the processor's cache


def check_recipe(name: str) -> None:
    """Raise a ValueError unless `name` is a recipe's."""
    if name not in RECIPES:
        raise InputError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")


def frames_of(inks: list[Ink], recipe: str) -> np.ndarray:
    """Return the views of each ink that a recipe describes, as bytes."""
    if recipe in ("tone", WHOLE):
        frames = tone_frames([ink.tone for ink in inks])
    else:
        frames = binary_frames([ink.binary() for ink in inks], True, SIZE)[:, None]
    frames *= 255
    frames += 0.5
    return frames.astype(np.uint8)


@dataclass(frozen=True)
class Recipe:
    """A recipe's name, and what it learnt from the training digits."""

    name: str
    learnt: dict[str, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_recipe(self.name)

    @classmethod
    def fit(cls, name: str, frames: np.ndarray, jobs: int | None, weight: float = 0.5) -> "Recipe":
        """Learn from the frames of the training digits.

        `weight`, for "whole", is the whole picture's share in squared distances between digits.
        """
        if name not in ("tone", WHOLE):
            return cls(name)
        rows = np.random.default_rng(0).permutation(len(frames))[:_LEARNT_FROM]
        some = frames[rows][frames[rows].any(axis=(1, 2, 3))]
        if not len(some):
            raise InputError("no picture has any ink to learn from")
        unlearnt = cls(name, {"weight": np.array(weight)} if name == WHOLE else {})
        return cls(name, unlearnt.learnt | _whitening(map_rows(unlearnt._describe, some, jobs)))

    def features(self, frames: np.ndarray, jobs: int | None) -> np.ndarray:
        """Return a row of float32 features, none negative, for each digit's frames."""
        if self.name == "pixels":
            return frames.reshape(len(frames), SIZE * SIZE) / np.float32(255)
        if self.name == "gradient":
            with interpreting(len(frames) == 1):
                return map_rows(gradients, frames[:, 0], jobs)
        return self.features_with([], frames, jobs)[0]

    def features_with(
        self, others: list["Recipe"], frames: np.ndarray, jobs: int | None
    ) -> list[np.ndarray]:
        """Return the features by this recipe and by `others`, which differ only in their axes."""
        # In float32, the order of BLAS's sums, and so a row's features, would follow the batch.
        axes = [one.learnt["projection"].astype(float) for one in (self, *others)]
        features = [np.empty((len(frames), own.shape[1]), np.float32) for own in axes]

        def project(rows: slice) -> None:
            described = self._describe(frames[rows]).astype(float)
            for one, own, X in zip((self, *others), axes, features, strict=True):
                X[rows] = np.maximum(described @ own + one.learnt["offset"], 0)

        with interpreting(len(frames) == 1):
            on_threads(project, [slice(k, k + _ROWS) for k in range(0, len(frames), _ROWS)], jobs)
        return features

    def _describe(self, frames: np.ndarray) -> np.ndarray:
        """Describe all of each digit's views in one row, of unit length."""
        ink = _both_views(frames[:, :2])
        if self.name != WHOLE:
            return ink
        weight = float(self.learnt["weight"])
        return np.hstack([(1 - weight) ** 0.5 * ink, weight**0.5 * gradients(frames[:, 2])])


def map_rows(
    work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, jobs: int | None
) -> np.ndarray:
    """Apply `work` to batches of rows, and join the results."""
    batches = [rows[start : start + _ROWS] for start in range(0, max(len(rows), 1), _ROWS)]
    return np.concatenate(on_threads(work, batches, jobs))


def _both_views(frames: np.ndarray) -> np.ndarray:
    """Describe each digit's two views of its ink in one row, of unit length."""
    length = DIRECTIONS * GRID**2
    weights = np.array([1, _SECOND_VIEW], np.float32).repeat(length)
    both = gradients(frames.reshape(-1, SIZE, SIZE)).reshape(len(frames), 2 * length)
    both *= weights / np.float32(np.hypot(1, _SECOND_VIEW))
    return both


def _whitening(rows: np.ndarray) -> dict[str, np.ndarray]:
    """Return the affine map onto the partly whitened principal components of some rows."""
    mean = rows.mean(axis=0, dtype=float)
    centred = rows - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    kept = np.clip(np.sum(variances > _NEGLIGIBLE), 1, _COMPONENTS)
    variances, axes = variances[::-1][:kept].clip(_NEGLIGIBLE), axes[:, ::-1][:, :kept]
    # Each axis points along its longer tail, which keeps the shift small.
    scores = centred @ axes
    signs = np.where((scores * scores * scores).sum(axis=0) < 0, -1, 1)
    axes, scores = axes * signs, scores * signs
    scales = variances**-_WHITENING
    scales *= np.sqrt(variances.sum() / (variances * scales**2).sum())  # keeps the total variance
    # The least shift that serves these rows: more would cost float32 kernels their precision.
    # It is the same for every component, or gamma="scale" would take its spread for variance.
    offset = -(scores * scales).min() - mean @ axes * scales
    return {"projection": (axes * scales).astype(np.float32), "offset": offset.astype(np.float32)}
