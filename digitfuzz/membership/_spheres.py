"""Spheres in the feature space of an RBF kernel, and membership of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._checks import check_choice, check_number
from .._solvers import Gram, Kernel, Solution, expand, solve_smo, sphere_dual, squared_norms

_LEAST_RADIUS = 1e-4  # a sphere of identical rows still gives memberships above 0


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
        return cls.of_solution(X, gamma, enclose(gram, outside))

    @classmethod
    def of_solution(cls, X: np.ndarray, gamma: float, solution: Solution) -> "Spheres":
        """Return the single sphere that `enclose` found for the rows of X."""
        used, norm = solution.a > 0, -2 * solution.objective
        radius = np.sqrt(max(1 + 2 * solution.b + norm, _LEAST_RADIUS**2))  # D where β is free
        return cls(gamma, X[used], solution.a[used, None], np.array([norm]), np.array([radius]))

    @classmethod
    def join(cls, parts: Sequence["Spheres"]) -> "Spheres":
        """Put spheres of one kernel side by side."""
        return cls(
            parts[0].gamma,
            np.vstack([part.vectors for part in parts]),
            _block_diagonal([part.beta for part in parts]),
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


def enclose(gram: Gram, outside: float) -> Solution:
    """Solve for the smallest sphere that leaves at most a share `outside` of the samples out."""
    furthest = np.argsort(-squared_norms(gram.X - gram.X.mean(axis=0)), kind="stable")
    return solve_smo(sphere_dual(gram, outside, furthest), 1e-5)


def grade(reach: np.ndarray, lambda1: float) -> np.ndarray:
    """Turn distances, in radii, into memberships by eq 31, with λ₂ from eq 32."""
    inner, outer = np.minimum(reach, 1), np.maximum(reach, 1)
    inside = 0.5 + 0.5 * (1 - inner) / (1 + lambda1 * inner)
    return np.where(reach <= 1, inside, 0.5 / (1 + (outer - 1) / (1 + lambda1)))


def _block_diagonal(blocks: Sequence[np.ndarray]) -> np.ndarray:
    """As SciPy's block_diag, whose checks take longer than fitting a small sphere."""
    matrix, row, column = np.zeros(np.sum([block.shape for block in blocks], axis=0)), 0, 0
    for block in blocks:
        matrix[row : row + len(block), column : column + block.shape[1]] = block
        row, column = row + len(block), column + block.shape[1]
    return matrix


def rbf_gamma(gamma: Any, X: np.ndarray) -> float:
    """Resolve "scale" to a kernel so wide that distances between rows do not saturate."""
    if isinstance(gamma, str):
        check_choice("gamma", gamma, ("scale",))
        variance = X[:: len(X) // 2000 + 1].var(axis=0, dtype=float).sum()
        return float(1 / (4 * variance)) if variance > 1e-20 else 1.0
    check_number("gamma", gamma, above=0)
    return float(gamma)
