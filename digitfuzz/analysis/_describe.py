"""From a collection to what the classifier learns from: ink, copies, features and folds."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..datasets import labels_of, list_classes
from ..preprocessing import Album
from ._collection import FEWEST_DIGITS, Collection, check_classes
from ._copies import find_copies
from ._features import TRANSFORMER, Describer, interpret
from ._folds import TrainingSet, assign_folds
from ._judge import Context
from ._strangeness import find_neighbours


@dataclass(frozen=True)
class Described:
    """A collection in numbers. `X`, `codes` and `context` cover its readable `rows`."""

    album: Album
    groups: np.ndarray
    """For every digit, the first row among its copies."""
    rows: np.ndarray
    X: np.ndarray
    codes: np.ndarray
    context: Context
    describer: Describer
    training: TrainingSet
    """The first of those rows."""


def describe(collection: Collection, features: Any, seed: int, jobs: int) -> Described:
    """Read the pictures, and learn features from the training digits."""
    digits, classes = collection.digits, collection.classes
    unfitted, given = interpret(features, collection)
    album = Album.of(digits.images, unfitted.framing, jobs)
    rows, groups = np.flatnonzero(album.has_ink()), find_copies(album, jobs)
    codes = np.searchsorted(classes, labels_of(digits)[rows])
    is_test = digits.splits[rows] == "test"
    reviewed = pd.Index(digits.ids[rows]).isin(collection.decisions["id"])
    writers = np.full(len(rows), "") if digits.writers is None else digits.writers[rows]

    check_classes(collection, rows[~is_test], " readable")
    groups_in_split = 2 * groups[rows] + is_test
    leaders = _leaders(groups_in_split, codes, reviewed)
    leaders = _enough_leaders(leaders, codes, ~is_test, classes)
    counted, train = leaders == np.arange(len(rows)), slice(np.count_nonzero(~is_test))
    learnt = rows[counted & ~is_test]
    folds = assign_folds(codes[train], leaders[train], writers[train], seed)

    describer = unfitted.fitted(digits, album, learnt, jobs)
    X = describer.features(digits, album, rows, jobs) if given is None else given[rows]
    X_by_fold = None
    if describer.name == TRANSFORMER:  # it may learn from labels, so it must not see a fold
        by_fold = (learnt[folds.of[counted[train]] != fold] for fold in range(len(folds)))
        refitted = (unfitted.fitted(digits, album, some, jobs) for some in by_fold)
        X_by_fold = [one.features(digits, album, rows[train], jobs) for one in refitted]
    training = TrainingSet(
        X[train], classes, codes[train], folds, counted[train], reviewed[train], X_by_fold
    )
    neighbours = find_neighbours(X, counted & ~is_test, seed, jobs)
    context = Context(neighbours, album.causes[rows], is_test, counted, reviewed, writers)
    return Described(album, groups, rows, X, codes, context, describer, training)


def _leaders(groups: np.ndarray, codes: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
    """Return who stands for each digit's group: a reviewed copy, or one with the usual label."""
    group_and_label = groups * (codes.max(initial=0) + 1) + codes
    _, kind, sizes = np.unique(group_and_label, return_inverse=True, return_counts=True)
    order = np.lexsort((-sizes[kind], ~reviewed, groups))
    return order[np.searchsorted(groups[order], groups)]


def _enough_leaders(
    leaders: np.ndarray, codes: np.ndarray, is_train: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Let every digit stand for itself in a class that would otherwise be too small to learn."""
    everyone = np.arange(len(leaders))
    distinct = np.bincount(codes[is_train & (leaders == everyone)], minlength=len(classes))
    if (short := distinct < FEWEST_DIGITS).any():
        warnings.warn(
            f"class {list_classes(classes[short])} has under {FEWEST_DIGITS} pictures that are not "
            "copies of each other, so each copy counts, and the error will look too low",
            stacklevel=2,
        )
    return np.where(is_train & short[codes], everyone, leaders)
