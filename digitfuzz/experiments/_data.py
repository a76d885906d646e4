"""What an experiment runs on: labelled rows, their splits, and features learnt within each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import parallel_config
from scipy.sparse import csr_array, issparse
from sklearn.base import clone

from .._checks import InputError, check_number
from .._copies import find_copies
from .._parallel import Runner, running
from .._statistics import FEWEST_WRITERS, Folds, count_named, units
from ..analysis import as_digits, check_classes, find_readable, gather, interpret
from ..datasets import labels_of, load
from ..preprocessing import DEFAULT_RECIPE, Pictures
from ._splitting import Split, missing_class, splits_by
from ._wrong_labels import dense, plant_wrong_labels


class Fold(NamedTuple):
    """The features and labels on the two sides of a split, and the training side's rows."""

    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray
    rows: np.ndarray
    groups: np.ndarray | None

    def dense(self) -> "Fold":
        """Return it as our own classifiers take it."""
        return self._replace(X=dense(self.X), X_test=dense(self.X_test))


@dataclass(frozen=True)
class Data:
    """Labelled rows. The experiment is on the `chosen` ones, and the others can be strays."""

    y: np.ndarray
    chosen: np.ndarray
    groups: np.ndarray | None
    ids: np.ndarray
    describe: Callable[[np.ndarray, np.ndarray], Callable[[np.ndarray], Any]]
    """Learns from some rows and their labels, and returns a function from rows to features."""
    X: Any
    """What a splitter is shown of the chosen rows."""
    picture: Callable[[int], np.ndarray] | None = None
    left_out: int = 0

    @cached_property
    def writers(self) -> np.ndarray | None:
        """The groups, numbered, if enough are known to keep each on one side of a split."""
        if self.groups is None:
            return None
        names = self.groups.astype(str)
        return units(names) if count_named(names[self.chosen]) >= FEWEST_WRITERS else None

    @property
    def noun(self) -> str:
        """What a sentence calls the rows."""
        return "digits" if self.picture else "rows"

    def in_words(self, splits: Sequence[Split]) -> str:
        """Say how many rows there are, and how they were split."""
        text, writers = f"{len(self.chosen):,} {self.noun}", self.writers
        if writers is not None and not any({*writers[a]} & {*writers[b]} for a, b in splits):
            text += f", split by {'writer' if self.picture else 'group'}"
        if self.left_out:
            text += f" ({self.left_out:,} left out: test digits, copies or pictures without ink)"
        return text

    def fold(self, train: np.ndarray, test: np.ndarray, labels: np.ndarray | None = None) -> Fold:
        """Learn features from the training rows alone, whose `labels` may have been changed."""
        labels = self.y[train] if labels is None else labels
        features = self.describe(train, labels)
        groups = None if self.groups is None else self.groups[train]
        return Fold(features(train), labels, features(test), self.y[test], train, groups)

    def noisy_folds(
        self, splits: Sequence[Split], shares: Sequence[float], kind: str, seed: int
    ) -> dict[float, list[Fold]]:
        """Return the fold of each split, at each level of noise."""
        clean = [self.fold(*split) for split in splits]

        def spoilt(share: float, repeat: int) -> Fold:
            (train, test), (X, y) = splits[repeat], clean[repeat][:2]
            rng = np.random.default_rng([seed, repeat])
            if kind == "stray":
                return self.fold(self._with_strays(train, test, share, rng), test, y)
            return self.fold(train, test, plant_wrong_labels(y, share, kind, rng, X))

        return {s: [spoilt(s, k) for k in range(len(splits))] if s else clean for s in shares}

    def _with_strays(
        self, train: np.ndarray, test: np.ndarray, share: float, rng: Any
    ) -> np.ndarray:
        strays, train = np.setdiff1d(np.arange(len(self.y)), self.chosen), train.copy()
        if self.writers is not None:
            strays = strays[~np.isin(self.writers[strays], self.writers[test])]
        if len(strays) < (n := round(share * len(train))):
            raise InputError(
                f"this noise needs {n:,} {self.noun} of other classes than the pair's, and there "
                f"are {len(strays):,}; give the whole collection, and name a pair"
            )
        train[rng.permutation(len(train))[:n]] = rng.permutation(strays)[:n]
        return train

    def changed(self, folds: dict[float, list[Fold]]) -> pd.DataFrame:
        """List the wrong labels of `noisy_folds`."""
        parts = []
        for share, level in folds.items():
            for repeat, fold in enumerate(level):
                row = np.flatnonzero(fold.y != self.y[fold.rows])
                where = {
                    "noise": share,
                    "repeat": repeat,
                    "row": row,
                    "id": self.ids[fold.rows[row]],
                }
                parts.append(
                    pd.DataFrame(where).assign(label=self.y[fold.rows[row]], given=fold.y[row])
                )
        return pd.concat(parts, ignore_index=True)

    def splits(self, cv: Any, seed: int, rounds: int = 1, number: int | None = None) -> list[Split]:
        """Return some rounds of a splitter or of `cv` folds, dealt afresh; or `number` of those."""
        rows, y = self.chosen, self.y[self.chosen]
        if isinstance(cv, Integral):
            check_number("cv", cv, least=2, whole=True)
            rng = np.random.default_rng(seed)
            writers = None if self.writers is None else self.writers[rows]
            deals = (Folds.dealt(y, writers, int(cv), rng).splits() for _ in count())
            splits = list(islice(chain.from_iterable(islice(deals, number or rounds)), number))
        else:
            groups = None if self.groups is None else self.groups[rows]
            splits = splits_by(cv, self.X, y, groups, seed) * rounds
        if (label := missing_class(y, splits)) is not None:
            raise InputError(
                f"a split leaves nothing of the class '{label}' to learn from; if one writer has "
                "all of it, give a cv that ignores writers, such as StratifiedKFold(shuffle=True)"
            )
        return [(rows[train], rows[test]) for train, test in splits]


@contextmanager
def preparing(runner: Runner) -> Iterator[None]:
    """Compute folds here and now.

    That fits transformers, which may use joblib themselves. Left to a generator, they would run
    inside joblib's own dispatch, and on Dask wait for it for ever.
    """
    with runner.step("Features"), parallel_config(backend="sequential"):
        yield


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
    repeats: int,
    noise_kind: str = "random",
) -> Iterator[tuple[Data, Runner]]:
    """Provide the data and the runner, from the arguments that all experiments share."""
    check_number("seed", seed, least=0, below=2**32, whole=True)
    check_number("repeats", repeats, least=1, whole=True)
    with running(jobs, scheduler, progress) as runner:
        with runner.step("Reading"):
            source, y, pair = _told_apart(digits, pair)
            if y is None:
                data = _of_digits(source, pair, features, groups, noise_kind, runner.jobs)
            else:
                data = _of_rows(source, y, pair, features, groups)
        yield data, runner


def _told_apart(digits: Any, pair: Any) -> tuple[Any, np.ndarray | None, Any]:
    """Return pictures, None and the pair; or X, y and the pair."""
    may_be_rows = np.iterable(digits) and not isinstance(digits, str)
    if isinstance(digits, tuple) and len(digits) == 2:
        X, y = digits
    elif np.ndim(pair) == 1 and len(pair) > 2 and may_be_rows:
        X, y, pair = digits, pair, None
    else:
        return digits, None, pair
    if issparse(X) or isinstance(X, pd.DataFrame) or np.ndim(X[0]) < 2:
        return X, np.asarray(y), pair
    return load(X, y), None, pair


def _of_digits(source: Any, pair: Any, features: Any, groups: Any, noise: str, jobs: int) -> Data:
    """Keep the training digits that have ink, and one of each group of copies."""
    digits = as_digits(source)
    if groups is not None:
        digits = replace(digits, writers=_checked(groups, len(digits)).astype(str))
    labels_of(digits)  # which refuses digits without
    collection = gather(digits, None, pair)
    classes, total = np.unique(labels_of(collection.digits)), len(collection.digits)
    check_classes(collection.digits, np.flatnonzero(collection.digits.splits == "train"))
    if noise == "stray":
        collection = gather(digits, None, None)
    extractor, given = interpret(DEFAULT_RECIPE if features is None else features, collection)
    digits = collection.digits
    pictures = Pictures.of(digits.images, extractor.framing, jobs)
    train = find_readable(digits, pictures, find_copies(pictures, jobs)).training
    kept, labels = train.rows[train.counted], labels_of(digits)

    def describe(rows: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        if given is not None:
            return lambda rows: given[kept[rows]]
        fitted = extractor.fitted(digits, pictures, kept[rows], y, jobs)
        return lambda rows: fitted.features(digits, pictures, kept[rows], jobs)

    def picture(row: int) -> np.ndarray:
        return pictures.portrait(kept[row])

    chosen = np.flatnonzero(np.isin(labels[kept], classes))
    writers = None if digits.writers is None else digits.writers[kept]
    ids, left_out = digits.ids[kept], total - len(chosen)
    return Data(labels[kept], chosen, writers, ids, describe, chosen[:, None], picture, left_out)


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
        return getattr(X, "iloc", X)[rows]

    def describe(rows: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], Any]:
        if transformer is None:
            return given
        fitted = clone(transformer).fit(given(rows), y)
        return lambda rows: fitted.transform(given(rows))

    groups = None if groups is None else _checked(groups, len(y))
    return Data(y, kept, groups, np.arange(len(y)).astype(str), describe, given(kept))


def _checked(groups: Any, n: int) -> np.ndarray:
    if np.shape(groups) != (n,):
        raise InputError(f"groups must have one value for each of the {n:,} rows")
    groups = np.asarray(groups)
    return np.where(pd.isna(groups), "", groups.astype(str)) if pd.isna(groups).any() else groups
