"""Spheres in the feature space of an RBF kernel: fitting one, growing many, and each class's.

A sphere is the smallest that leaves at most a given share of its rows outside.

How many spheres some rows need is found by cell growing. The paper only cites the method, so
this is a reconstruction. The first cells are the pieces that remain when the rows are cut until
each piece looks like one cloud. They set the two thresholds. Then, in each pass, a row joins the
nearest sphere that it is near enough to (vigilance) and that would stay small enough (validity).
Rows that no sphere takes start new ones, and the spheres are refitted, until hardly a row moves.

The writing styles of a class are its spheres, less those that bad digits grew.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from .._checks import check_choice, check_number
from .._solvers import Gram, Kernel, Solution, expand, solve_smo, sphere_dual, squared_norms
from ._neighbours import agreement

_LEAST_RADIUS = 1e-4  # a sphere of identical rows still gives memberships above 0

_PASSES = 8
_AXES = 16  # principal axes in which to look for gaps
_FEWEST = 8  # rows in which a gap can be told from chance

_NEIGHBOURS, _POOL = 15, 3000  # that vote on a row, and the rows among which they are sought
# Among 300 of its class, a style of under 3% has too few rows to win that vote. So a row that
# loses is asked again among ten times as many.
_WIDE_POOL = 30_000


@dataclass(frozen=True)
class Spheres:
    """Sphere j has the centre Σᵢ beta[i, j]·φ(vectors[i]), whose squared length is norms[j]."""

    gamma: float
    vectors: np.ndarray
    beta: np.ndarray
    norms: np.ndarray
    radii: np.ndarray

    @classmethod
    def around(cls, X: np.ndarray, gamma: float, outside: float) -> "Spheres":
        """Fit the smallest single sphere that leaves at most a share `outside` of X out."""
        gram = Gram(X, Kernel("rbf", gamma))
        return cls.of_solution(X, gamma, _enclose(gram, outside))

    @classmethod
    def of_solution(cls, X: np.ndarray, gamma: float, solution: Solution) -> "Spheres":
        """Return the single sphere that `_enclose` found for the rows of X."""
        used, norm = solution.a > 0, -2 * solution.objective
        radius = np.sqrt(max(1 + 2 * solution.b + norm, _LEAST_RADIUS**2))  # D where β is free
        return cls(gamma, X[used], solution.a[used, None], np.array([norm]), np.array([radius]))

    @classmethod
    def join(cls, parts: Sequence["Spheres"]) -> "Spheres":
        """Put spheres of one kernel side by side."""
        from scipy.linalg import block_diag  # here, so that prediction does not wait

        return cls(
            parts[0].gamma,
            np.vstack([part.vectors for part in parts]),
            block_diag(*(part.beta for part in parts)),
            np.concatenate([part.norms for part in parts]),
            np.concatenate([part.radii for part in parts]),
        )

    def select(self, which: np.ndarray) -> "Spheres":
        """Return some of the spheres, with only the vectors that they need."""
        beta = self.beta[:, which]
        used = beta.any(axis=1)
        return Spheres(
            self.gamma, self.vectors[used], beta[used], self.norms[which], self.radii[which]
        )

    def distances(self, X: np.ndarray) -> np.ndarray:
        """Return D from each row to each centre."""
        return self.distances_at(expand(Kernel("rbf", self.gamma), X, self.vectors, self.beta))

    def distances_at(self, overlap: np.ndarray) -> np.ndarray:
        """Return D, given each row's inner product with each centre."""
        squared = 1 - 2 * overlap + self.norms
        return np.sqrt(np.where(squared > 1e-12, squared, 0))  # the root would magnify rounding


def _enclose(gram: Gram, outside: float) -> Solution:
    """Solve for the smallest sphere that leaves at most a share `outside` of the samples out."""
    furthest = np.argsort(-squared_norms(gram.X - gram.X.mean(axis=0)), kind="stable")
    return solve_smo(sphere_dual(gram, outside, furthest), 1e-5)


def grade(reach: np.ndarray, lambda1: float) -> np.ndarray:
    """Turn distances, in radii, into memberships by eq 31, with λ₂ from eq 32."""
    inner, outer = np.minimum(reach, 1), np.maximum(reach, 1)
    inside = 0.5 + 0.5 * (1 - inner) / (1 + lambda1 * inner)
    return np.where(reach <= 1, inside, 0.5 / (1 + (outer - 1) / (1 + lambda1)))


def rbf_gamma(gamma: Any, X: np.ndarray) -> float:
    """Resolve "scale" to a kernel so wide that distances between rows do not saturate."""
    if isinstance(gamma, str):
        check_choice("gamma", gamma, ("scale",))
        variance = X[:: len(X) // 2000 + 1].var(axis=0, dtype=float).sum()
        return float(1 / (4 * variance)) if variance > 1e-20 else 1.0
    check_number("gamma", gamma, above=0)
    return float(gamma)


def grow(X: np.ndarray, gamma: float, outside: float) -> Spheres:
    """Return the spheres of X, the most populous first."""
    cells = _clouds(X)
    fit = _fitter(X, gamma, outside)
    spheres, radii, distance = fit(cells)
    low, high = np.quantile((distance / radii)[np.arange(len(X)), cells], [0.25, 0.75])
    vigilance = max(high + 3 * (high - low), 1.1)  # in radii: Tukey's fence for "far out"
    sizes = np.bincount(cells)
    validity = (1 + vigilance) / 2 * radii[sizes >= sizes.mean() / 2].max()
    for _ in range(_PASSES):
        # A sphere that stretches to take in a row needs no more than this radius.
        stretched = (radii + np.maximum(distance, radii)) / 2
        welcome = (distance <= vigilance * radii) & (stretched <= validity)
        choice = np.where(welcome, distance, np.inf).argmin(axis=1)
        homeless = ~welcome.any(axis=1)
        choice[homeless] = len(radii) + _new_cells(X[homeless], gamma, validity)
        moved = np.mean(choice != cells)
        if moved == 0:
            break
        cells = np.unique(choice, return_inverse=True)[1]
        spheres, radii, distance = fit(cells)
        if moved < 0.01:
            break
    counts = np.bincount(distance.argmin(axis=1), minlength=len(radii))
    return Spheres.join(spheres).select(
        np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    )


def _fitter(
    X: np.ndarray, gamma: float, outside: float
) -> Callable[[np.ndarray], tuple[Sequence[Spheres], np.ndarray, np.ndarray]]:
    """Return a function from cells to their spheres, radii, and distances from all rows.

    It fits an unchanged cell only once, and all cells share their kernel values.
    """
    gram = Gram(X, Kernel("rbf", gamma))
    everyone = gram.part(np.arange(len(X)))

    @cache
    def around(mask: bytes) -> tuple[Spheres, np.ndarray]:
        members = np.flatnonzero(np.frombuffer(mask, bool))
        part = gram.part(members)
        found = _enclose(part, outside)
        sphere, used = Spheres.of_solution(part.X, gamma, found), found.a > 0
        overlap = everyone.combine(members[used], np.array([found.u[used], found.t[used]]))[0]
        return sphere, sphere.distances_at(overlap)

    def fit(cells: np.ndarray) -> tuple[Sequence[Spheres], np.ndarray, np.ndarray]:
        masks = ((cells == k).tobytes() for k in range(cells.max() + 1))
        spheres, distances = zip(*map(around, masks), strict=True)
        return spheres, np.concatenate([one.radii for one in spheres]), np.transpose(distances)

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


@dataclass(frozen=True)
class Placing:
    """Where rows lie among the spheres of their class."""

    reach: np.ndarray
    """The least distance to an owned centre in that sphere's radii, which gives the membership."""
    sphere: np.ndarray
    """Which sphere that is."""
    distance: np.ndarray
    """To the nearest owned centre."""
    home: np.ndarray
    """The sphere with the nearest centre, owned or not."""


@dataclass(frozen=True)
class Styles:
    """The spheres of all classes; `owner` is each one's class, numbered from 0."""

    spheres: Spheres
    owner: np.ndarray
    agreement: np.ndarray
    """The share of its members' nearest neighbours that carry its label."""
    disowned: np.ndarray

    def place(self, X: np.ndarray, codes: np.ndarray) -> Placing:
        """Compare each row with the spheres of its class."""
        (reach, distance), (giver, home) = np.empty((2, len(X))), np.empty((2, len(X)), int)
        for code in np.unique(codes):
            rows, own = codes == code, np.flatnonzero(self.owner == code)
            spheres = self.spheres.select(own)
            D = spheres.distances(X[rows])
            home[rows] = own[D.argmin(axis=1)]
            radii = np.where(self.disowned[own], np.inf, D / spheres.radii)
            reach[rows], giver[rows] = radii.min(axis=1), own[radii.argmin(axis=1)]
            distance[rows] = D[:, ~self.disowned[own]].min(axis=1)
        return Placing(reach, giver, distance, home)


def find_styles(
    X: np.ndarray,
    codes: np.ndarray,
    gamma: float,
    rng: np.random.RandomState,
    outside: float,
    max_samples: int,
    min_share: float,
) -> Styles:
    """Grow each class's spheres, and disown those that are tiny or lie among another class.

    Without that, bad digits grow a sphere of their own and look typical in it.
    """
    order = rng.permutation(len(X))
    by_class = [order[codes[order] == code] for code in range(codes.max() + 1)]
    grown_on = [rows[:max_samples] for rows in by_class]
    first_votes, last_votes = _votes(X, codes, grown_on, by_class)
    parts, shares, disowned = [], [], []
    for rows in grown_on:
        votes = first_votes[rows]
        # Rows that lie among another class are grown apart, or they would stretch good spheres.
        sides = [rows[side] for side in (votes >= 0.5, votes < 0.5) if side.any()]
        spheres = Spheres.join([grow(X[side].astype(float), gamma, outside) for side in sides])
        D = spheres.distances(X[rows])
        kept, cells, size = np.unique(D.argmin(axis=1), return_inverse=True, return_counts=True)
        # A lone stray's sphere has no radius, however many rows it happens to be nearest to.
        lone = np.count_nonzero(D[:, kept] <= 2 * spheres.radii[kept], axis=0) < 2
        share = np.bincount(cells, last_votes[rows]) / size
        bad = (size < max(min_share * len(rows), 3)) | (share < 0.5) | lone
        if bad.all():  # a class must keep a sphere
            bad[(size * (share + 0.01)).argmax()] = False
        parts.append(spheres.select(kept))
        shares.append(share)
        disowned.append(bad)
    owner = np.repeat(np.arange(len(by_class)), [len(share) for share in shares])
    return Styles(Spheres.join(parts), owner, np.concatenate(shares), np.concatenate(disowned))


def _votes(
    X: np.ndarray, codes: np.ndarray, asked: list[np.ndarray], by_class: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the `agreement` of each class's `asked` rows, before and after the wider vote."""
    narrow, wide = _pool(by_class, _POOL), _pool(by_class, _WIDE_POOL)
    voters = np.array([min(_NEIGHBOURS, len(rows) // 2) for rows in asked])
    first, last, everyone = np.ones(len(X)), np.ones(len(X)), np.concatenate(asked)
    for k in np.unique(voters):  # classes are asked together, since gathering a pool takes time
        rows = everyone[voters[codes[everyone]] == k]
        first[rows] = last[rows] = agreement(X, codes, rows, narrow, k)
        if len(wide) > len(narrow):
            lost = rows[first[rows] < 0.5]
            last[lost] = agreement(X, codes, lost, wide, k)
    return first, last


def _pool(by_class: list[np.ndarray], size: int) -> np.ndarray:
    """Take alike from each class, or a large class would outvote a small one everywhere."""
    quota = min(size // len(by_class), max(2 * min(map(len, by_class)), 3 * _NEIGHBOURS))
    return np.concatenate([rows[:quota] for rows in by_class])
