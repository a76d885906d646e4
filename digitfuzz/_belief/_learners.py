"""Quick learners. Each scores a digit by what is known of the others, and never of itself.

The graph follows chains of neighbours, so it outvotes a patch of wrong labels and carries one
answer over a whole style; see Zhou and others, "Learning with local and global consistency".
Kernel ridge regression draws finer boundaries. It is linear in its targets, ŷ = Hy, so the score
that a digit would get if it were left out is (ŷᵢ − Hᵢᵢyᵢ) / (1 − Hᵢᵢ), with no second fit.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from ._neighbours import nearest, squared_distances

_FALL = 3.0  # of a link's log weight, from no distance to that of the farthest neighbour
_NEAR = 0.95, 8  # the share of a label that each step passes on, and the steps
_FAR = 0.97, 24  # answers are few, so they must go further
_CELLS = 200_000  # digits × classes × folds that answers are spread over, if two folds allow
_GAMMA, _RIDGE = 0.4, 0.04  # for points with a variance of 1
_LANDMARKS = 400, 1000  # of the most digits, and of few
_KERNEL_VALUES = 16_000_000  # which decide between those
_MOST_ANSWERS = 1500  # that are regressed on exactly


@dataclass(frozen=True)
class Graph:
    """Links between neighbours. All digits listen along them, and only teachers speak."""

    links: sparse.csr_array
    order: np.ndarray
    """The digit of each of its rows. Neighbours lie together, which suits the processor's cache."""
    echo: np.ndarray
    """How much of a digit's own label comes back to it in two steps."""
    isolation: np.ndarray
    """The log of its squared distance to its neighbours, less that of a typical digit."""

    @classmethod
    def of(
        cls, points: np.ndarray, neighbours: np.ndarray, teachers: np.ndarray, typical: np.ndarray
    ) -> "Graph":
        """Weigh the links, and normalise them by the roots of their ends' degrees."""
        n, k = neighbours.shape
        squares = np.full((n, k), 1e-6, np.float32)
        for column, others in zip(squares.T, neighbours.T, strict=True):
            column += np.vecdot(gaps := points - points[others], gaps)
        radius = np.sqrt(squares.max(axis=1, initial=1e-6))
        weights = np.exp(-_FALL * squares / (radius[:, None] * radius[neighbours])) + 1e-6
        links = sparse.csr_array(
            (weights.ravel(), neighbours.ravel(), k * np.arange(n + 1)), (n, n)
        )
        teaches = np.isin(np.arange(n), teachers)
        links = links.maximum(links.multiply(teaches[:, None]).T)
        scale = (links.sum(axis=1) + 1e-6) ** -0.5
        links = sparse.csr_array(links.multiply(scale[:, None]).multiply(scale), dtype=np.float32)
        isolation = np.log(squares.sum(axis=1) + 1e-6)
        isolation -= np.median(isolation[teachers])
        order = np.argsort(nearest(points, points[typical], 1)[:, 0], kind="stable")
        return cls(links[order][:, order], order, links.multiply(links.T).sum(axis=1), isolation)

    def spread(self, labels: np.ndarray) -> np.ndarray:
        """Return how much of each class reaches each digit from the others' labels."""
        return (self._walk(labels, *_NEAR) - _NEAR[0] * self.echo[:, None] * labels).clip(0)

    def spread_answers(self, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Do so for the answers on some rows, which are left out a fold at a time."""
        n, k = len(self.echo), answers.shape[1]
        codes, n_folds = answers.argmax(axis=1), max(_CELLS // (n * k), 2)
        fold = np.argsort(np.argsort(codes, kind="stable")) % n_folds
        used, column = np.unique(fold * k + codes, return_inverse=True)
        seeds = np.zeros((n, len(used)), np.float32)
        seeds[rows, column] = answers.max(axis=1)
        reached = self._walk(seeds, *_FAR)
        reached[rows] *= used // k != fold[:, None]
        return reached @ np.eye(k, dtype=np.float32)[used % k]

    def reach(self, rows: np.ndarray) -> np.ndarray:
        """Return how much of the answers on some rows reaches each digit."""
        seeds = np.bincount(rows, minlength=len(self.echo)).astype(np.float32)
        return self._walk(seeds, *_FAR)

    def _walk(self, seeds: np.ndarray, passed_on: float, steps: int) -> np.ndarray:
        seeds = seeds[self.order]
        reached = self.links @ seeds
        for _ in range(steps - 1):
            reached *= passed_on
            reached += seeds
            reached = self.links @ reached
        seeds[self.order] = reached
        return seeds


@dataclass(frozen=True)
class Ridge:
    """Kernel ridge regression on all teachers, through landmarks, for any targets: H = FFᵀ."""

    factor: np.ndarray
    teaches: np.ndarray
    leverage: np.ndarray

    @classmethod
    def of(cls, points: np.ndarray, teachers: np.ndarray) -> "Ridge":
        """Factorise it once."""
        landmarks = teachers[: np.clip(_KERNEL_VALUES // len(teachers), *_LANDMARKS)]
        kernel = _kernel(points, points[landmarks])
        penalty = _RIDGE * kernel[landmarks].astype(float)
        kernel -= kernel[landmarks].mean(axis=0)  # or float32 would lose the small eigenvalues
        kernel[:, -1], penalty[-1], penalty[:, -1] = 1, 0, 0  # an intercept, in a landmark's place
        blocks = (kernel[rows] for rows in np.array_split(teachers, len(teachers) // 4096 + 1))
        gram = penalty + sum(block.T @ block for block in blocks)
        gram += 1e-6 * gram.trace() * np.eye(len(gram))
        root = linalg.lapack.dtrtri(linalg.cholesky(gram))[0].astype(np.float32)
        factor = linalg.blas.strmm(1, root, kernel.T, trans_a=1, overwrite_b=1).T
        teaches = np.isin(np.arange(len(points)), teachers)[:, None]
        return cls(factor, teaches, np.vecdot(factor, factor)[:, None].clip(0, 0.99) * teaches)

    def scores(self, targets: np.ndarray) -> np.ndarray:
        """Return each digit's score for each class, given a target for every teacher."""
        targets = targets * self.teaches
        fitted = self.factor @ (targets.T @ self.factor).T
        return (fitted - self.leverage * targets) / (1 - self.leverage)


def regress_answers(points: np.ndarray, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Return each digit's scores by kernel ridge regression on the answers for some rows."""
    step = len(rows) // _MOST_ANSWERS + 1
    rows, answers = rows[::step], answers[::step]
    inverse = linalg.inv(_kernel(points[rows], points[rows]) + _RIDGE * np.eye(len(rows)))
    weights = (inverse @ answers).astype(np.float32)
    blocks = np.array_split(points, len(points) // 1024 + 1)
    scores = np.concatenate([_kernel(block, points[rows]) @ weights for block in blocks])
    scores[rows] = answers - weights / inverse.diagonal()[:, None]
    return scores


def _kernel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = squared_distances(a, b)
    squares *= -_GAMMA
    return np.exp(squares, out=squares)
