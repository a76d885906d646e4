"""Dealing the training digits into folds."""

from dataclasses import dataclass

import numpy as np

from ._intervals import count_named, units

FEWEST_WRITERS = 3  # with two, each model would know a single hand
_FEW = 2000  # digits, up to which ten folds are cheap, and five would withhold too much
_LEAST_KEPT = 1 / 3  # of a class, which every fold must leave to learn from


@dataclass(frozen=True)
class Folds:
    """Each training digit's fold, and how they were dealt."""

    of: np.ndarray
    by_writer: bool
    scattered: np.ndarray
    """The classes that have too few writers to keep them whole."""

    def __len__(self) -> int:
        return int(self.of.max()) + 1

    @classmethod
    def dealt(
        cls, labels: np.ndarray, writers: np.ndarray | None, most: int, rng: np.random.Generator
    ) -> "Folds":
        """Deal at random, keeping every numbered writer whole. Few rows or writers give fewer."""
        folds = np.unique(_deal(labels, writers, most, rng), return_inverse=True)[1]
        return cls(folds, writers is not None, np.empty(0, int))

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the training rows and the test rows of each fold."""
        return [(np.where(self.of != k)[0], np.where(self.of == k)[0]) for k in range(len(self))]


def assign_folds(
    codes: np.ndarray, representative: np.ndarray, writers: np.ndarray, seed: int
) -> Folds:
    """Deal digits into folds, by writer if possible. A copy goes with its representative."""
    rows, group = np.unique(representative, return_inverse=True)
    rng, count = np.random.default_rng(seed), 10 if len(rows) <= _FEW else 5
    codes, scattered = codes[rows], np.empty(0, int)
    by_writer = count_named(writers[rows]) >= FEWEST_WRITERS
    if not by_writer:
        folds = _deal(codes, None, count, rng)
    else:
        folds = _deal(codes, units(writers[rows]), count, rng, largest_first=True)
        table = np.zeros((codes.max() + 1, folds.max() + 1), int)
        np.add.at(table, (codes, folds), 1)
        sizes = table.sum(axis=1)
        scattered = np.flatnonzero(sizes - table.max(axis=1) < _LEAST_KEPT * sizes)
        loose = np.isin(codes, scattered)
        folds[loose] = _deal(codes[loose], None, folds.max() + 1, rng)
    return Folds(np.unique(folds, return_inverse=True)[1][group], by_writer, scattered)


def _deal(
    codes: np.ndarray,
    writers: np.ndarray | None,
    count: int,
    rng: np.random.Generator,
    largest_first: bool = False,
) -> np.ndarray:
    """Deal each class's digits round the folds, or each writer to the smallest fold so far.

    Taking the writers `largest_first` evens the folds out, but then every deal is much the same.
    """
    if writers is None:
        order = rng.permutation(len(codes))
        return np.argsort(order[np.argsort(codes[order], kind="stable")]) % count
    _, writer, sizes = np.unique(writers, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    loads, folds = np.zeros(count), np.empty(len(sizes), int)
    for next_writer in order[np.argsort(-sizes[order], kind="stable")] if largest_first else order:
        folds[next_writer] = loads.argmin()
        loads[folds[next_writer]] += sizes[next_writer]
    return folds[writer]
