"""Whether the classifier should see the whole picture, as well as the ink that was found in it.

Among rules and neighbours the search for ink often keeps the wrong marks, and a classifier does
better by learning what the clutter looks like. But it can also learn the paper. If each class was
written on a sheet of its own, the paper gives the label away, and a wrong label looks right. So
the whole picture is tried in the folds. It is used only if it helps, and if a digit that is moved
to the paper of another class is not drawn towards that class.

The trials use kernel ridge regression on a sample, which takes a fraction of the classifier's time.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from .._solvers import Kernel
from .._statistics import Folds
from ..preprocessing import Pictures, gradients, map_rows
from ._collection import Readable

_SAMPLE = 1500  # training digits that the trials learn from
_RIDGE = 0.03  # beside a kernel's diagonal of 1
_LITTLE_TO_GAIN = 0.03  # misread from the ink alone; MNIST has less, and is spared the trials
_WEIGHTS = (0.5, 0.9)  # of the whole picture, in squared distances
_CLEAR_GAIN = 2.0  # standard errors; a run that has learnt its clutter suits other sources less
_MOVES = 40  # digits that are moved to each class's paper
# Of the way from no score to a full one. Real and planted clutter drew digits by up to 0.04, and
# paper that hid planted wrong labels by 0.14 or more.
_DRAWN = 0.1


@dataclass(frozen=True)
class ViewTrial:
    """What was found out about the whole picture. Errors are shares of a sample, out of fold."""

    used: bool
    ink_error: float
    error: float | None = None
    """With the whole picture too, if that was tried."""
    weight: float = 0.0
    own_paper: tuple[str, ...] = ()
    """The classes whose paper gives them away."""


class _Sample(NamedTuple):
    """Which readable digits the trials learn from, with their labels and folds."""

    places: np.ndarray
    codes: np.ndarray
    folds: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, digits: Readable, folds: Folds, seed: int) -> "_Sample":
        """Take the classes in turn, so that a rare one is not missed."""
        train = digits.training
        usable = np.flatnonzero(train.counted & (train.labels != ""))
        order = np.random.default_rng(seed).permutation(usable)
        classes, codes = np.unique(train.labels[order], return_inverse=True)
        turns = np.zeros(len(order), int)
        for code in range(len(classes)):
            turns[codes == code] = np.arange(np.sum(codes == code))
        taken = np.argsort(turns, kind="stable")[:_SAMPLE]
        return cls(order[taken], codes[taken], folds.of[order[taken]], classes)


class _Ridge:
    """Scores each class, near 1 or near 0, by a regression on the sample's other folds."""

    def __init__(self, X: np.ndarray, sample: _Sample) -> None:
        self.X, self.kernel = X, Kernel("rbf", 0.5 / (float(X.var(axis=0).sum()) or 1))
        targets = np.eye(sample.codes.max() + 1)[sample.codes]
        targets -= targets.mean(axis=0)
        gram = self.kernel(X, X) + _RIDGE * np.eye(len(X), dtype=X.dtype)
        inverse = linalg.inv(gram)
        self.of_all = inverse @ targets
        # One inverse serves every fold: leaving a fold out subtracts its block's share.
        self.without = {}
        for fold in np.unique(sample.folds):
            held = np.flatnonzero(sample.folds == fold)
            residuals = np.linalg.solve(inverse[np.ix_(held, held)], self.of_all[held])
            self.without[fold] = self.of_all - inverse[:, held] @ residuals
        self.scores = self.score(X, sample.folds)
        self.misread = self.scores.argmax(axis=1) != sample.codes
        self.loss = np.sum((self.scores - targets) ** 2)

    def score(self, X: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Score rows, each without its fold."""
        kernel, scores = self.kernel(X, self.X), np.empty((len(X), self.of_all.shape[1]))
        for fold in np.unique(folds):
            scores[folds == fold] = kernel[folds == fold] @ self.without.get(fold, self.of_all)
        return scores


def try_whole_picture(
    ink: np.ndarray, pictures: Pictures, digits: Readable, folds: Folds, seed: int, forced: bool
) -> ViewTrial:
    """Find out whether to use the whole picture, or if that is `forced`, only with what weight.

    `ink` has the readable digits' features by the recipe "tone".
    """
    sample = _Sample.of(digits, folds, seed)
    ink, rows = ink[sample.places], digits.rows[sample.places]
    misread = _Ridge(ink, sample).misread
    trial = ViewTrial(forced, float(misread.mean()))
    if trial.ink_error < _LITTLE_TO_GAIN and not forced:
        return trial

    whole = gradients(pictures.whole(rows))
    ridges = {weight: _Ridge(_joined(ink, whole, weight), sample) for weight in _WEIGHTS}
    # The counts of errors often tie, and then a single digit would decide.
    weight, ridge = min(ridges.items(), key=lambda item: item[1].loss)
    trial = replace(trial, error=float(ridge.misread.mean()), weight=weight)
    # McNemar's test: only the digits that one reads and the other misreads tell them apart.
    gain, differing = misread.sum() - ridge.misread.sum(), np.sum(misread != ridge.misread)
    if gain <= _CLEAR_GAIN * np.sqrt(differing) and not forced:
        return trial

    papers, moved = _moves(sample, seed)
    frames = np.maximum(*_paper_and_ink(pictures, rows[papers], rows[moved]))
    scores = ridge.score(_joined(ink[moved], gradients(frames), weight), sample.folds[papers])
    codes = sample.codes[papers]
    drawn = (scores - ridge.scores[moved])[np.arange(len(codes)), codes]
    given_away = [code for code in np.unique(codes) if drawn[codes == code].mean() > _DRAWN]
    own_paper = tuple(sample.classes[given_away].tolist())
    return replace(trial, used=forced or not own_paper, own_paper=own_paper)


def _joined(ink: np.ndarray, whole: np.ndarray, weight: float) -> np.ndarray:
    return np.hstack([(1 - weight) ** 0.5 * ink, weight**0.5 * whole])


def _moves(sample: _Sample, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Pair some digits of each class with one of another class, which the same model has missed."""
    rng, pairs = np.random.default_rng(seed), []
    for code in np.unique(sample.codes):
        for paper in np.flatnonzero(sample.codes == code)[:_MOVES]:
            others = np.flatnonzero((sample.codes != code) & (sample.folds == sample.folds[paper]))
            if len(others):
                pairs.append((paper, rng.choice(others)))
    papers, moved = np.array(pairs, int).reshape(-1, 2).T
    return papers, moved


def _paper_and_ink(
    pictures: Pictures, papers: np.ndarray, moved: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return some whole pictures without their digits, and others with nothing else."""
    rows, places = np.unique(np.r_[papers, moved], return_inverse=True)
    frames, is_ink = pictures.whole(rows), pictures.ink_in_whole(rows)
    return (frames * ~is_ink)[places[: len(papers)]], (frames * is_ink)[places[len(papers) :]]


def views_leave_doubt(
    ink: np.ndarray, pictures: Pictures, digits: Readable, folds: Folds, seed: int, jobs: int
) -> np.ndarray:
    """Return, for each readable digit, whether its label may be right, for all that the views say.

    The ink and the whole picture are read apart. Where a label is wrong they agree on another
    class, whereas clutter seldom misleads both in the same way.
    """
    sample, places = _Sample.of(digits, folds, seed), np.arange(len(digits))
    own_fold = np.r_[folds.of, np.full(digits.is_test.sum(), -1)]

    def read(X: np.ndarray) -> np.ndarray:
        ridge = _Ridge(X[sample.places], sample)
        return map_rows(lambda some: ridge.score(X[some], own_fold[some]), places, jobs).argmax(1)

    whole = map_rows(lambda rows: gradients(pictures.whole(rows)), digits.rows, jobs)
    by_ink = read(ink)
    return (sample.classes[by_ink] == digits.labels) | (by_ink != read(whole))
