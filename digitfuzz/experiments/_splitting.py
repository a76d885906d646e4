"""Splitting by writer and by the seed: the experiment's own splits, and those within a model."""

from collections.abc import Iterator
from copy import copy
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from .._statistics import Folds, count_named, units

Split = tuple[np.ndarray, np.ndarray]


def splits_by(splitter: Any, X: Any, y: np.ndarray, groups: Any, seed: int) -> list[Split]:
    """Return the splits of any splitter, or of a list."""
    splitter = copy(check_cv(splitter, y, classifier=True))
    if getattr(splitter, "random_state", 0) is None:
        splitter.random_state = seed
    # scikit-learn's own say whether they use groups, and warn if they are given them in vain.
    is_theirs = type(splitter).__module__.startswith("sklearn.")
    if is_theirs and not get_routing_for_object(splitter).consumes("split", ["groups"]):
        groups = None
    return list(splitter.split(X, y, groups))


def missing_class(y: np.ndarray, splits: list[Split]) -> Any:
    """Return a class of which some split leaves nothing to learn from, or None."""
    return next((label for train, _ in splits for label in np.setdiff1d(y, y[train])), None)


class InnerSplitter(BaseCrossValidator):
    """A model's `cv`, with the groups of the rows on which the model is trained."""

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, cv: Any, groups: np.ndarray | None, seed: int) -> None:
        self.cv, self.groups, self.seed = cv, groups, seed

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Split as `cv` does. A number of folds is dealt by writer, if each class allows it."""
        y = np.asarray(y)
        if groups is None and self.groups is not None and len(self.groups) == len(y):
            groups = self.groups
        if not isinstance(self.cv, Integral):
            return iter(splits_by(self.cv, X, y, groups, self.seed))
        count, rng = int(self.cv), np.random.default_rng(self.seed)
        if groups is not None and count_named(names := groups.astype(str)) > 1:
            splits = Folds.dealt(y, units(names), count, rng).splits()
            if missing_class(y, splits) is None:
                return iter(splits)
        return iter(Folds.dealt(y, None, count, rng).splits())

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Count the splits."""
        return len(list(self.split(X, y, groups)))


def fitted(estimator: Any, X: Any, y: np.ndarray, groups: np.ndarray | None, seed: int) -> Any:
    """Fit a copy in which nothing is left to chance, and every splitter knows the groups."""
    model, splitters = clone(estimator), 0
    for name, value in model.get_params().items():
        own = name.rpartition("__")[2]
        if own == "random_state" and value is None:
            model.set_params(**{name: seed})
        is_number = value is None or isinstance(value, Integral)
        is_splitter = hasattr(value, "split") and not isinstance(value, str)
        if own == "cv" and (groups is not None if is_number else is_splitter):
            model.set_params(**{name: InnerSplitter(5 if value is None else value, groups, seed)})
            splitters += 1
    if groups is not None and splitters > 1:  # one within another sees only some of the rows
        with config_context(enable_metadata_routing=True):
            if get_routing_for_object(model).consumes("fit", ["groups"]):
                model.fit(X, y, groups=groups)
                return model
    model.fit(X, y)
    return model
