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


def assign_folds(
    codes: np.ndarray, representative: np.ndarray, writers: np.ndarray, seed: int
) -> Folds:
    """Deal digits into folds, by writer if possible. A copy goes with its representative."""
    rows, group = np.unique(representative, return_inverse=True)
    rng, count = np.random.default_rng(seed), 10 if len(rows) <= _FEW else 5
    codes, scattered = codes[rows], np.empty(0, int)
    by_writer = count_named(writers[rows]) >= FEWEST_WRITERS
    if not by_writer:
        folds = _deal_digits(codes, count, rng)
    else:
        folds = _deal_writers(units(writers[rows]), count, rng)
        table = np.zeros((codes.max() + 1, folds.max() + 1), int)
        np.add.at(table, (codes, folds), 1)
        sizes = table.sum(axis=1)
        scattered = np.flatnonzero(sizes - table.max(axis=1) < _LEAST_KEPT * sizes)
        loose = np.isin(codes, scattered)
        folds[loose] = _deal_digits(codes[loose], folds.max() + 1, rng)
    return Folds(np.unique(folds, return_inverse=True)[1][group], by_writer, scattered)


def _deal_digits(codes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deal each class's digits round the folds."""
    order = rng.permutation(len(codes))
    return np.argsort(order[np.argsort(codes[order], kind="stable")]) % count


def _deal_writers(writers: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Give each writer, the most prolific first, to the fold that is smallest so far."""
    _, writer, sizes = np.unique(writers, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    loads, folds = np.zeros(count), np.empty(len(sizes), int)
    for next_writer in order[np.argsort(-sizes[order], kind="stable")]:
        folds[next_writer] = loads.argmin()
        loads[folds[next_writer]] += sizes[next_writer]
    return folds[writer]
