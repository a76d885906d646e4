"""The error against the number of training digits, or of writers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from .._checks import InputError, check_choice, check_number
from .._statistics import CONFIDENCE
from ..analysis import classifier_with
from ._compare import check_classifiers, trial
from ._data import Data, experiment, listed, preparing
from ._result import ERROR, Result, in_percent
from ._search import tuned
from ._significance import LEVEL, Misread, error_of, paired_test
from ._splitting import Split

_SIZES, _FEWEST = 6, 5  # by default, so many halvings, down to so many digits of the rarest class
_LOOK_BACK = 4  # the largest size is tested against one so many times smaller


def learning_curve(
    digits: Any,
    pair: Any = None,
    classifier: Any = None,
    *,
    by: str = "digits",
    sizes: Sequence[int] | None = None,
    repeats: int = 1,
    cv: Any = 10,
    features: Any = None,
    groups: Any = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Result:
    """Train on more and more of the digits, to show whether more would help.

    Each fold is read by classifiers that were trained on growing parts of the other folds.

    Parameters
    ----------
    digits, pair, features, groups, seed, jobs, scheduler, progress
        As for `compare_classifiers`.
    classifier : estimator, optional
        By default that of `analyze`, with the C and gamma that suit the first training part.
    by : {"digits", "writers"}, default="digits"
        What is added: digits from all the training writers, or whole writers.
    sizes : list of int, optional
        In digits or in writers. By default, all that a fold leaves, halved again and again.
    repeats : int, default=1
        How often the growing parts are drawn for each fold.
    cv : int or scikit-learn splitter, default=10
        The folds; by writer where writers are known.

    Returns
    -------
    result
        Its `table` has a row a size: digits, error, and the 95% interval low and high; by
        writers, also writers. Print it for the finding, or call ``plot(ax=None)``.
    """
    check_choice("by", by, ("digits", "writers"))
    check_classifiers(None if classifier is None else {"classifier": classifier})
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress, repeats
    with experiment(*shared) as (data, runner):
        if by == "writers" and data.writers is None:
            raise InputError("by='writers' needs three or more; give load a pattern or writers")
        splits = data.splits(cv, seed)
        unit = np.arange(len(data.y)) if by == "digits" else np.asarray(data.writers)
        sizes = _sizes(sizes, data, min(len(set(unit[train])) for train, _ in splits), by)
        draws, rng = splits * repeats, np.random.default_rng(seed)
        parts = [
            (part, test)
            for train, test in draws
            for part in _growing(data, train, unit, by, sizes, rng)
        ]
        with preparing(runner):
            folds = [data.fold(*part) for part in [splits[0], *parts]]
        if classifier is None:
            classifier = tuned(classifier_with({}, seed), (), folds[0], seed)
            folds = [fold.dense() for fold in folds]
        # One writer may have written a single class, which is then all that can be answered.
        tasks = [
            (classifier if len(set(fold.y)) > 1 else DummyClassifier(), fold, fold.y, seed, False)
            for fold in folds[1:]
        ]
        fits = runner.map("Fits", trial, tasks, len(tasks))

    misread = [[fit[0] for fit in fits[k :: len(sizes)]] for k in range(len(sizes))]
    table = pd.DataFrame([error_of(wrong, draws, data.writers) for wrong in misread])
    counts = np.reshape([len(train) for train, _ in parts], (-1, len(sizes))).mean(axis=0)
    table.insert(0, "digits", counts.round().astype(int))
    if by == "writers":
        table["writers"] = sizes
    setting = f"{len(splits)} folds of {data.in_words(splits)}"
    lines = [
        f"Error and its {CONFIDENCE:.0%} interval, in {setting}:",
        table.to_string(index=False, float_format="{:.2%}".format),
        _finding(misread, sizes, data.noun if by == "digits" else by, draws, data),
    ]
    return Result(lines, (in_percent("", table[by], table), f"Training {by}", ERROR), table=table)


def _sizes(asked: Any, data: Data, most: int, by: str) -> list[int]:
    if asked is not None:
        for size in (sizes := listed("sizes", asked)):
            check_number(
                f"sizes, in {by} that each fold leaves,", size, least=1, most=most, whole=True
            )
        return sorted(set(sizes))
    rarest = np.unique(data.y[data.chosen], return_counts=True)[1].min() / len(data.chosen)
    least = min(1 if by == "writers" else _FEWEST / rarest, most)
    return sorted({size for k in range(_SIZES) if (size := round(most / 2**k)) >= least})


def _growing(
    data: Data, train: np.ndarray, unit: np.ndarray, by: str, sizes: list[int], rng: Any
) -> list[np.ndarray]:
    """Return a part of the training rows for each size. Each holds the one before it."""
    order = rng.permutation(np.unique(unit[train]))
    if by == "digits":  # interleave the classes, so that every part has them in proportion
        by_class = pd.Series(order).groupby(data.y[order])
        order = order[np.argsort(by_class.cumcount() / by_class.transform("size"), kind="stable")]
    return [train[np.isin(unit[train], order[:size])] for size in sizes]


def _finding(
    misread: Sequence[Misread], sizes: list[int], noun: str, splits: Sequence[Split], data: Data
) -> str:
    """Say whether the error was still falling. How far it would go on cannot be foretold."""
    if len(sizes) < 2 or len(splits) < 2:
        return "There is too little here to say whether more would help."
    earlier = int(np.abs(np.log(np.array(sizes[:-1]) * _LOOK_BACK / sizes[-1])).argmin())
    fall, p_value, *_ = paired_test(misread[earlier], misread[-1], splits, data.writers)
    change = (
        f"From {sizes[earlier]:,} to {sizes[-1]:,} {noun} the error "
        f"{'fell' if fall >= 0 else 'rose'} by {100 * abs(fall):.2f} points (p = {p_value:.2g})"
    )
    if fall > 0 and p_value < LEVEL:
        return f"{change}, so more {noun} are likely to help."
    if p_value < LEVEL:
        return f"{change}: look for wrong labels, or tune the classifier."
    return f"{change}. That may be chance, so these data do not show whether more would help."
