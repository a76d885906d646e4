"""What an experiment runs on: labelled rows, their splits, and features learnt within each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy.sparse import csr_array, issparse
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, StratifiedKFold, check_cv

from .._checks import InputError, check_number
from .._copies import find_copies
from .._parallel import Runner, running
from .._statistics import FEWEST_WRITERS, count_named, units
from ..analysis import as_digits, find_readable, gather, interpret
from ..datasets import load
from ..preprocessing import DEFAULT_RECIPE, Pictures

Split = tuple[np.ndarray, np.ndarray]


class Fold(NamedTuple):
    """The features and labels on the two sides of a split."""

    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray


@dataclass(frozen=True)
class Data:
    """Labelled rows."""

    y: np.ndarray
    writers: np.ndarray | None
    """Numbered, if enough are known to keep each on one side of a split."""
    ids: np.ndarray
    describe: Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], Any]]
    """Learns from some rows and their labels, and returns a function from rows to features."""
    picture: Callable[[int], np.ndarray] | None = None
    left_out: int = 0

    def __str__(self) -> str:
        text = f"{len(self.y):,} {self.noun}"
        if self.writers is not None:
            text += f", split by {'writer' if self.picture else 'group'}"
        if self.left_out:
            text += f" ({self.left_out:,} left out: test digits, copies or pictures without ink)"
        return text

    @property
    def noun(self) -> str:
        """What a sentence calls the rows."""
        return "digits" if self.picture else "rows"

    def fold(self, train: np.ndarray, test: np.ndarray, labels: np.ndarray | None = None) -> Fold:
        """Learn features from the training rows alone, whose `labels` may have been changed."""
        labels = self.y[train] if labels is None else labels
        features = self.describe(train, labels)
        return Fold(features(train), labels, features(test), self.y[test])

    def splits(self, cv: Any, seed: int, number: int | None = None) -> list[Split]:
        """Return the splits of a splitter, or `number` of them from `cv` folds, dealt afresh."""
        if isinstance(cv, Integral):
            check_number("cv", cv, least=2, whole=True)
            rng = np.random.RandomState(seed)
            rounds = (folds_of(self.y, self.writers, int(cv), rng) for _ in count())
            splits = list(islice(chain.from_iterable(rounds), number) if number else next(rounds))
        else:
            splitter = check_cv(cv, self.y, classifier=True)
            groups = self.writers if takes_groups(splitter) else None
            splits = list(splitter.split(self.y, self.y, groups))
        for train, _ in splits:
            if len(missing := np.setdiff1d(self.y, self.y[train])):
                raise InputError(
                    f"a split leaves nothing of the class '{missing[0]}' to learn from; if one "
                    "writer has all of it, give a cv that ignores writers, such as "
                    "StratifiedKFold(5, shuffle=True, random_state=0)"
                )
        return splits


def folds_of(y: np.ndarray, writers: np.ndarray | None, most: int, rng: Any) -> list[Split]:
    """Deal rows into folds, by writer if writers are known. Few rows or writers give fewer."""
    if writers is not None:
        folds = min(most, len(np.unique(writers)))
        return list(GroupKFold(folds, shuffle=True, random_state=rng).split(y, y, writers))
    folds = max(min(most, np.unique(y, return_counts=True)[1].min()), 2)
    return list(StratifiedKFold(folds, shuffle=True, random_state=rng).split(y, y))


def takes_groups(splitter: Any) -> bool:
    """Say whether a splitter keeps groups whole. The others warn if they are given any."""
    routing = getattr(splitter, "get_metadata_routing", None)
    return routing is not None and bool(routing().consumes("split", ["groups"]))


def prepared(runner: Runner, parts: Iterable[Any]) -> list[Any]:
    """Compute folds, or tasks that hold them, here and now.

    That fits transformers, which may use joblib themselves. Left to a generator, they would run
    inside joblib's own dispatch, and on Dask wait for it for ever.
    """
    with runner.step("Features"), parallel_config(backend="sequential"):
        return list(parts)


def listed(name: str, values: Any) -> list[Any]:
    """Return one value or several as a list."""
    values = list(values) if np.iterable(values) and not isinstance(values, str) else [values]
    if not values:
        raise InputError(f"{name} is empty")
    return values


@contextmanager
def experiment(
    digits: Any,
    pair: Any,
    features: Any,
    groups: Any,
    seed: int,
    jobs: int,
    scheduler: str | None,
    progress: bool,
) -> Iterator[tuple[Data, Runner]]:
    """Provide the data and the runner, from the arguments that all experiments share."""
    check_number("seed", seed, least=0, below=2**32, whole=True)
    with running(jobs, scheduler, progress) as runner:
        with runner.step("Reading"):
            data = _read(digits, pair, features, groups, runner.jobs)
        yield data, runner


def _read(digits: Any, pair: Any, features: Any, groups: Any, jobs: int) -> Data:
    may_be_rows = np.iterable(digits) and not isinstance(digits, str)
    if isinstance(digits, tuple) and len(digits) == 2:
        X, y = digits
    elif np.ndim(pair) == 1 and len(pair) > 2 and may_be_rows:
        X, y, pair = digits, pair, None
    else:
        return _of_digits(digits, pair, features, groups, jobs)
    if issparse(X) or isinstance(X, pd.DataFrame) or np.ndim(X[0]) < 2:
        return _of_rows(X, np.asarray(y), pair, features, groups)
    return _of_digits(load(X, y), pair, features, groups, jobs)


def _of_digits(source: Any, pair: Any, features: Any, groups: Any, jobs: int) -> Data:
    """Keep the training digits that have ink, and one of each group of copies."""
    digits = as_digits(source)
    if groups is not None:
        digits = replace(digits, writers=_as_writers(groups, len(digits)))
    collection = gather(digits, None, pair, None)
    extractor, given = interpret(DEFAULT_RECIPE if features is None else features, collection)
    digits = collection.digits
    pictures = Pictures.of(digits.images, extractor.framing, jobs)
    train = find_readable(collection, pictures, find_copies(pictures, jobs)).training
    kept, labels = train.rows[train.counted], np.asarray(digits.labels)

    def describe(rows: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        if given is not None:
            return lambda rows: given[kept[rows]]
        seen = labels.copy()
        seen[kept[rows]] = y
        fitted = extractor.fitted(replace(digits, labels=seen), pictures, kept[rows], jobs)
        return lambda rows: fitted.features(digits, pictures, kept[rows], jobs)

    def picture(row: int) -> np.ndarray:
        return pictures.portrait(kept[row])

    writers, left_out = _numbered(train.writers[train.counted]), len(digits) - len(kept)
    return Data(labels[kept], writers, digits.ids[kept], describe, picture, left_out)


def _of_rows(X: Any, y: np.ndarray, pair: Any, transformer: Any, groups: Any) -> Data:
    X = X if isinstance(X, pd.DataFrame) else csr_array(X) if issparse(X) else np.asarray(X)
    if y.shape != X.shape[:1] or pd.isna(y).any():
        raise InputError(f"y must have one label for each of the {X.shape[0]:,} rows of X")
    if transformer is not None and not hasattr(transformer, "transform"):
        raise InputError("with X and y, features can only be a transformer, such as a scaler")
    kept = np.arange(len(y)) if pair is None else np.flatnonzero(np.isin(y, pair))
    sizes = np.unique(y[kept], return_counts=True)[1]
    if len(sizes) < 2 or sizes.min() < 2:
        raise InputError("two or more classes are needed, with at least two rows in each")

    def given(rows: np.ndarray) -> Any:
        return getattr(X, "iloc", X)[kept[rows]]

    def describe(rows: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], Any]:
        if transformer is None:
            return given
        fitted = clone(transformer).fit(given(rows), y)
        return lambda rows: fitted.transform(given(rows))

    writers = None if groups is None else _numbered(_as_writers(groups, len(y))[kept])
    return Data(y[kept], writers, kept.astype(str), describe)


def _as_writers(groups: Any, n: int) -> np.ndarray:
    if np.shape(groups) != (n,):
        raise InputError(f"groups must have one value for each of the {n:,} rows")
    return np.asarray(groups).astype(str)


def _numbered(writers: np.ndarray) -> np.ndarray | None:
    return units(writers) if count_named(writers) >= FEWEST_WRITERS else None
