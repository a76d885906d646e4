"""The error against the number of training digits, or of writers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from .. import plotting
from .._checks import InputError, check_choice, check_number
from .._statistics import CONFIDENCE, design_effect, error_interval
from ..analysis import classifier_with
from ._compare import check_classifiers, seeded, trial
from ._data import Data, Split, experiment, listed, prepared
from ._search import tuned
from ._significance import LEVEL, paired_test

_SIZES, _FEWEST = 6, 5  # by default, so many halvings, down to so many digits of the rarest class
_LOOK_BACK = 4  # the largest size is tested against one so many times smaller


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """What `learning_curve` found; see there."""

    table: pd.DataFrame
    _by: str
    _setting: str
    _finding: str

    def __repr__(self) -> str:
        text = self.table.to_string(index=False, float_format="{:.2%}".format)
        return f"Error and its {CONFIDENCE:.0%} interval, {self._setting}:\n{text}\n{self._finding}"

    def plot(self, ax: Any = None) -> Any:
        """Draw the error and its interval against the size of the training set.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw, in your own style.

        Returns
        -------
        Figure
        """
        percent = 100 * self.table[["error", "low", "high"]]
        return plotting.plot_curves(
            self.table[self._by].tolist(),
            {"Error": percent.error},
            f"Training {self._by}",
            f"Error, % ({CONFIDENCE:.0%} interval)",
            interval=(percent.low, percent.high),
            ax=ax,
        )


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
) -> LearningCurve:
    """Train on more and more of the digits, to show whether more would help.

    Each fold is read by classifiers that were trained on growing parts of the other folds.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, or X
        Of digits, the training split is used, and copies count once.
    pair : two labels, None for all classes, or the y of X
    classifier : estimator, optional
        By default that of `analyze`, with the C and gamma that suit the whole collection.
    by : {"digits", "writers"}, default="digits"
        What is added: digits from all the training writers, or whole writers.
    sizes : list of int, optional
        In digits or in writers. By default, all that a fold leaves, halved again and again.
    repeats : int, default=1
        How often the growing parts are drawn for each fold.
    cv : int or scikit-learn splitter, default=10
        The folds; by writer where writers are known.
    features : recipe's name, transformer or array, optional
        As for `analyze`, and learnt anew from each training part. X is used as it is, unless
        this is a transformer such as a scaler.
    groups : array, optional
        The writer of each row, if the digits do not say.
    seed, jobs, scheduler, progress
        As for `analyze`.

    Returns
    -------
    result
        Its `table` has a row a size: digits, error, and the 95% interval low and high; by
        writers, also writers. Print it for the finding, or call ``plot(ax=None)``.
    """
    check_choice("by", by, ("digits", "writers"))
    check_number("repeats", repeats, least=1, whole=True)
    check_classifiers(None if classifier is None else {"classifier": classifier})
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress
    with experiment(*shared) as (data, runner):
        if by == "writers" and data.writers is None:
            raise InputError("by='writers' needs three or more; give load a pattern or writers")
        splits = data.splits(cv, seed)
        unit = np.arange(len(data.y)) if by == "digits" else np.asarray(data.writers)
        sizes = _sizes(sizes, data, min(len(set(unit[train])) for train, _ in splits), by)
        if classifier is None:
            folds = prepared(runner, (data.fold(*split) for split in splits))
            classifier = tuned(classifier_with({}, seed), (), folds, runner)
        draws = splits * repeats
        rng = np.random.default_rng(seed)
        parts = [_growing(data, train, unit, by, sizes, rng) for train, _ in draws]
        tasks = _tasks(seeded(classifier, seed), data, draws, parts)
        fits = runner.map("Fits", trial, prepared(runner, tasks), len(draws) * len(sizes))

    misread = [[wrong for wrong, _ in fits[k :: len(sizes)]] for k in range(len(sizes))]
    table = pd.DataFrame([_error(wrong, draws, splits, data) for wrong in misread])
    counts = np.mean([list(map(len, growing)) for growing in parts], axis=0)
    table.insert(0, "digits", counts.round().astype(int))
    if by == "writers":
        table["writers"] = sizes
    by_fold = [
        [np.mean(wrong[k :: len(splits)], axis=0) for k in range(len(splits))] for wrong in misread
    ]
    finding = _finding(by_fold, sizes, data.noun if by == "digits" else by, splits, data)
    return LearningCurve(table, by, f"in {len(splits)} folds of {data}", finding)


def _sizes(asked: Any, data: Data, most: int, by: str) -> list[int]:
    if asked is not None:
        for size in (sizes := listed("sizes", asked)):
            check_number(
                f"sizes, in {by} that each fold leaves,", size, least=1, most=most, whole=True
            )
        return sorted(set(sizes))
    rarest = np.unique(data.y, return_counts=True)[1].min() / len(data.y)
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


def _tasks(
    classifier: Any, data: Data, draws: Sequence[Split], parts: list[list[np.ndarray]]
) -> Iterator[tuple]:
    for (_, test), growing in zip(draws, parts, strict=True):
        for train in growing:
            # One writer may have written a single class, which is then all that can be answered.
            model = clone(classifier) if len(set(data.y[train])) > 1 else DummyClassifier()
            writers = None if data.writers is None else data.writers[train]
            yield model, data.fold(train, test), writers, False


def _error(
    misread: list[np.ndarray], draws: Sequence[Split], splits: Sequence[Split], data: Data
) -> dict[str, float]:
    """Count each digit once, however often it was read, and allow for what makes errors cluster.

    That is the writer, or the luck of a fold's training digits, whichever matters more.
    """
    wrong, rows = np.concatenate(misread), np.concatenate([test for _, test in draws])
    weight = 1 / np.bincount(rows)[rows]
    fold = np.repeat(np.arange(len(draws)) % len(splits), list(map(len, misread)))
    clusters = [fold] if data.writers is None else [fold, data.writers[rows]]
    effect = max(
        design_effect(np.bincount(cluster, wrong * weight), np.bincount(cluster, weight))
        for cluster in clusters
    )
    low, high = error_interval(wrong @ weight, weight.sum(), effect=effect)
    return {"error": wrong @ weight / weight.sum(), "low": float(low), "high": float(high)}


def _finding(
    misread: list[list[np.ndarray]],
    sizes: list[int],
    noun: str,
    splits: Sequence[Split],
    data: Data,
) -> str:
    """Say whether the error was still falling. How far it would go on cannot be foretold."""
    if len(sizes) < 2 or len(splits) < 2:
        return "There is too little here to say whether more would help."
    earlier = int(np.abs(np.log(np.array(sizes[:-1]) * _LOOK_BACK / sizes[-1])).argmin())
    fall, p_value = paired_test(misread[earlier], misread[-1], splits, data.writers)
    change = (
        f"From {sizes[earlier]:,} to {sizes[-1]:,} {noun} the error "
        f"{'fell' if fall >= 0 else 'rose'} by {100 * abs(fall):.2f} points (p = {p_value:.2g})"
    )
    if fall > 0 and p_value < LEVEL:
        return f"{change}, so more {noun} are likely to help."
    if p_value < LEVEL:
        return f"{change}: look for wrong labels, or tune the classifier."
    return f"{change}. That may be chance, so these data do not show whether more would help."
