"""Choose C and gamma, score every training digit out of fold, and fit the final hyperplanes.

A fold is fitted by giving its digits a box of zero. All folds of a pair then share one cache
of kernel rows, and the solver's own scores are the outputs for the digits held out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from .._solvers import Gram, Kernel, Solution, fuzzy_dual, solve_smo
from ..membership._spheres import rbf_gamma
from ..membership._styles import Placing, Styles, find_styles
from ._hyperplanes import Hyperplanes, Outputs, PairFit
from ._tasks import Runner

VAGUENESS, MARGIN_WIDTH = 0.1, 0.5
_COSTS = (1.0, 2.0, 4.0, 8.0, 16.0)
_GAMMAS = (0.5, 1.0, 2.0, 4.0)  # times the spheres' gamma
_SEARCH_PAIRS, _SEARCH_ROWS = 4, 3000
_FEW = 2000  # digits, up to which ten folds are cheap, and five would withhold too much
_CACHE = 500  # megabytes for each task


@dataclass(frozen=True)
class CrossFit:
    """The chosen parameters, and what each training digit looks like to the other folds."""

    C: float
    gamma: float
    styles: Styles
    """Of all training digits."""
    blind: Outputs
    labelled: Outputs
    distance: np.ndarray
    """To the nearest sphere of the label, and of the predicted class."""


def assign_folds(codes: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """Deal each class's digits round the folds. Copies, which share a group, stay together."""
    _, leaders, group = np.unique(groups, return_index=True, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(leaders))
    order = order[np.argsort(codes[leaders[order]], kind="stable")]
    return (np.argsort(order) % (10 if len(codes) <= _FEW else 5))[group]


def cross_fit(
    X: np.ndarray, codes: np.ndarray, folds: np.ndarray, seed: int, runner: Runner
) -> CrossFit:
    """Fit spheres and hyperplanes without each fold in turn, and apply them to it."""
    sphere_gamma, k = rbf_gamma("scale", X), folds.max() + 1
    tasks = ((X, codes, folds != fold, seed) for fold in range(k + 1))  # the last holds all
    styles, placings = zip(*runner.map("Spheres", _spheres, tasks, k + 1), strict=True)
    weights = np.array([placings[fold].membership * (folds != fold) for fold in range(k)])
    C, gamma = _search(X, codes, weights, sphere_gamma, seed, runner)
    by_fold = fit_hyperplanes(X, codes, weights, C, gamma, runner, "Folds")

    held = [np.flatnonzero(folds == fold) for fold in range(k)]
    scoring = (
        (by_fold[fold], styles[fold], X[rows], codes[rows]) for fold, rows in enumerate(held)
    )
    blind, labelled, distance = zip(*runner.map("Scores", score, scoring, k), strict=True)
    back = np.argsort(np.concatenate(held))
    return CrossFit(
        C,
        gamma,
        styles[-1],
        Outputs.join(blind)[back],
        Outputs.join(labelled)[back],
        np.vstack(distance)[back],
    )


def score(
    hyperplanes: Hyperplanes, styles: Styles, X: np.ndarray, codes: np.ndarray
) -> tuple[Outputs, Outputs, np.ndarray]:
    """Return the label-blind and the labelled outputs, and each one's distance to its spheres."""
    blind, labelled = hyperplanes.judge(X, codes)
    distance = np.tile(styles.place(X, codes).distance[:, None], 2)
    wrong = blind.own != codes
    distance[wrong, 1] = styles.place(X[wrong], blind.own[wrong]).distance
    return blind, labelled, distance


def fit_hyperplanes(
    X: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    C: float,
    gamma: float,
    runner: Runner,
    title: str,
) -> list[Hyperplanes]:
    """Fit every pair of classes once for each row of `weights`."""
    pairs = list(combinations(range(codes.max() + 1), 2))

    def tasks() -> Iterator[tuple]:
        for pair in pairs:
            rows = np.flatnonzero(np.isin(codes, pair))
            yield X[rows], codes[rows], rows, pair, weights[:, rows], C, gamma

    by_pair = runner.map(title, _fit_pair, tasks(), len(pairs))
    return [Hyperplanes.assemble(fits, X, codes, gamma) for fits in zip(*by_pair, strict=True)]


def _spheres(
    X: np.ndarray, codes: np.ndarray, used: np.ndarray, seed: int
) -> tuple[Styles, Placing]:
    own = X[used]
    styles = find_styles(own, codes[used], rbf_gamma("scale", own), np.random.RandomState(seed))
    return styles, styles.place(X, codes)


def _solve(
    K: Gram, y: np.ndarray, weight: np.ndarray, C: float, warm: Solution | None
) -> tuple[Solution, float]:
    """Solve for the digits that have any weight. Returns V as well."""
    budget = C * np.count_nonzero(weight) * VAGUENESS
    start = None if warm is None else warm.a
    return solve_smo(fuzzy_dual(K, K, y, C * weight, budget, MARGIN_WIDTH, start)), budget


def _fit_pair(
    X: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    pair: tuple[int, int],
    weights: np.ndarray,
    C: float,
    gamma: float,
) -> list[PairFit]:
    K, y = Gram(X, Kernel("rbf", gamma), _CACHE), np.where(codes == pair[0], 1.0, -1.0)
    fits, solution = [], None
    for weight in weights:
        # The optimum does not depend on the start, so the last fold's digits leave no trace.
        solution, budget = _solve(K, y, weight, C, solution)
        used = solution.u != 0
        fits.append(
            PairFit(
                *pair,
                rows[used],
                solution.u[used],
                solution.t[used] / budget,
                solution.b,
                solution.d,
            )
        )
    return fits


def _search(
    X: np.ndarray, codes: np.ndarray, weights: np.ndarray, base: float, seed: int, runner: Runner
) -> tuple[float, float]:
    """Return the C and gamma that do best out of fold, on the pairs whose means are closest."""
    means = np.array([X[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    pairs = sorted(
        combinations(range(len(means)), 2),
        key=lambda pair: np.sum((means[pair[0]] - means[pair[1]]) ** 2),
    )
    order, tasks = np.random.default_rng(seed).permutation(len(X)), []
    for pair in pairs[:_SEARCH_PAIRS]:
        rows = np.concatenate([order[codes[order] == code][: _SEARCH_ROWS // 2] for code in pair])
        y = np.where(codes[rows] == pair[0], 1.0, -1.0)
        tasks += [(X[rows], y, weights[:, rows], base * factor) for factor in _GAMMAS]
    losses = np.reshape(
        runner.map("C and gamma", _losses, tasks, len(tasks)), (-1, len(_GAMMAS), len(_COSTS))
    ).sum(axis=0)
    factor, cost = np.unravel_index(losses.argmin(), losses.shape)
    return _COSTS[cost], base * _GAMMAS[factor]


def _losses(X: np.ndarray, y: np.ndarray, weights: np.ndarray, gamma: float) -> list[float]:
    """A smoothed count of out-of-fold errors for each C. The plain count is mostly ties."""
    K, margins = Gram(X, Kernel("rbf", gamma), _CACHE), np.zeros((len(_COSTS), len(y)))
    for weight in weights:
        solution = None
        for margin, C in zip(margins, _COSTS, strict=True):
            solution, _ = _solve(K, y, weight, C, solution)
            margin[weight == 0] = (y * solution.centre)[weight == 0]
    typical = np.maximum(np.median(np.abs(margins), axis=1, keepdims=True), 1e-9)
    return expit(-5 * margins / typical).sum(axis=1).tolist()
