"""Cell growing: find how many spheres a set of rows needs, and fit them.

The paper only cites the method, so this is a reconstruction. The first cells are the pieces
that remain when the rows are cut until each piece looks like one cloud. They set the two
thresholds. Then, in each pass, a row joins the nearest sphere that it is near enough to
(vigilance) and that would stay small enough (validity). Rows that no sphere takes start new
ones, and the spheres are refitted, until hardly a row moves.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from .._solvers import Gram, Kernel
from ._spheres import Spheres, enclose

_PASSES = 8
_AXES = 16  # principal axes in which to look for gaps
_FEWEST = 8  # rows in which a gap can be told from chance


def grow(X: np.ndarray, gamma: float, outside: float) -> Spheres:
    """Return the spheres of X, the most populous first."""
    cells = _clouds(X)
    fit = _fitter(X, gamma, outside)
    spheres, distance = fit(cells)
    low, high = np.quantile((distance / spheres.radii)[np.arange(len(X)), cells], [0.25, 0.75])
    vigilance = max(high + 3 * (high - low), 1.1)  # in radii: Tukey's fence for "far out"
    validity = (
        (1 + vigilance)
        / 2
        * spheres.radii[np.bincount(cells) >= np.bincount(cells).mean() / 2].max()
    )
    for _ in range(_PASSES):
        # A sphere that stretches to take in a row needs no more than this radius.
        stretched = (spheres.radii + np.maximum(distance, spheres.radii)) / 2
        welcome = (distance <= vigilance * spheres.radii) & (stretched <= validity)
        choice = np.where(welcome, distance, np.inf).argmin(axis=1)
        homeless = ~welcome.any(axis=1)
        choice[homeless] = len(spheres.radii) + _new_cells(X[homeless], gamma, validity)
        moved = np.mean(choice != cells)
        if moved == 0:
            break
        cells = np.unique(choice, return_inverse=True)[1]
        spheres, distance = fit(cells)
        if moved < 0.01:
            break
    counts = np.bincount(distance.argmin(axis=1), minlength=len(spheres.radii))
    return spheres.select(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)])


def _fitter(
    X: np.ndarray, gamma: float, outside: float
) -> Callable[[np.ndarray], tuple[Spheres, np.ndarray]]:
    """Return a function from cells to their spheres, and all rows' distances from these.

    It fits an unchanged cell only once, and all cells share their kernel values.
    """
    gram = Gram(X, Kernel("rbf", gamma))
    everyone = gram.part(np.arange(len(X)))

    @cache
    def around(mask: bytes) -> tuple[Spheres, np.ndarray]:
        members = np.flatnonzero(np.frombuffer(mask, bool))
        part = gram.part(members)
        found = enclose(part, outside)
        sphere, used = Spheres.of_solution(part.X, gamma, found), found.a > 0
        overlap = everyone.combine(members[used], np.array([found.u[used], found.t[used]]))[0]
        return sphere, sphere.distances_at(overlap)

    def fit(cells: np.ndarray) -> tuple[Spheres, np.ndarray]:
        masks = ((cells == k).tobytes() for k in range(cells.max() + 1))
        spheres, distances = zip(*map(around, masks), strict=True)
        return Spheres.join(spheres), np.transpose(distances)

    return fit


def _new_cells(X: np.ndarray, gamma: float, reach: float) -> np.ndarray:
    """Let the first row without a cell start one, with all such rows within `reach` of it."""
    near = 2 - 2 * Kernel("rbf", gamma)(X, X) <= reach**2
    cells = np.full(len(X), -1)
    for i in range(len(X)):
        if cells[i] < 0:
            cells[near[i] & (cells < 0)] = cells[i] = cells.max() + 1
    return cells


def _clouds(X: np.ndarray) -> np.ndarray:
    """Label the pieces that remain when no piece can be cut any more."""
    from sklearn.utils.extmath import randomized_svd  # here, so that prediction does not wait

    if len(X) < _FEWEST:
        return np.zeros(len(X), int)
    points = X - X.mean(axis=0)
    if X.shape[1] > _AXES:  # also for a few rows: a cut takes time cubic in the columns
        count = min(_AXES, len(X))
        points = points @ randomized_svd(points, count, n_iter=2, random_state=0)[2].T
    cells, pending = np.zeros(len(X), int), [np.arange(len(X))]
    while pending:
        members = pending.pop()
        if (side := _cut(points[members])) is not None:
            cells[members[side]] = cells.max() + 1
            pending += [members[side], members[~side]]
    return cells


def _cut(points: np.ndarray) -> np.ndarray | None:
    """Return one side of the clearest cut across a main axis, or None for a single cloud.

    The best cut of a Gaussian explains 2/π of the variance along any axis. A cut counts if it
    explains more than chance would add to that, whatever the number of dimensions.
    """
    n = len(points)
    points = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(points.T @ points)
    if n < _FEWEST or variances[-1] < 1e-20:
        return None
    main = np.flatnonzero(variances > variances[-1] / 4)[-3:]
    along = points @ axes[:, main]
    ranked, left = np.sort(along, axis=0), np.arange(1, n)[:, None]
    explained = ranked.cumsum(axis=0)[:-1] ** 2 * n / (left * (n - left)) / variances[main]
    row, axis = np.unravel_index(explained.argmax(), explained.shape)
    if explained[row, axis] < 2 / np.pi + 0.9 / np.sqrt(n):
        return None
    return along[:, axis] > ranked[row : row + 2, axis].mean()
