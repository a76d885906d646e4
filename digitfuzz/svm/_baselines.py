"""The classifiers that the fuzzy-hyperplane paper compares itself with.

Their papers were not to hand: docs/method.md says how far each formula can be trusted.
"""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._checks import InputError, check_number
from .._solvers import MAX_ITER, Gram, margin_dual, parametric_dual, solve_smo
from ._base import KernelClassifier, Training

_MOST_DENSE = 8000


@dataclass(eq=False, repr=False)
class FuzzySVC(KernelClassifier):
    """Lin and Wang's fuzzy SVM: an ordinary SVC in which a row's cost is C·μ.

    Parameters
    ----------
    C, kernel, gamma, degree, coef0, membership, tol, max_iter, warm_start
        As for `FuzzyHyperplaneSVC`. Lin and Wang's own memberships are
        `ClassCentreMembership`, `KernelTargetMembership` and `NeighbourMembership`.

    Attributes
    ----------
    classes_, memberships_, support_, support_vectors_, dual_coef_, intercept_
        As for `FuzzyHyperplaneSVC`.
    """

    C: float = 1.0
    _: KW_ONLY
    kernel: Any = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    membership: Any = None
    tol: float = 1e-3
    max_iter: int = MAX_ITER
    warm_start: bool = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        memberships: ArrayLike | None = None,
    ) -> Self:
        """Find the hyperplane. The arguments are those of `FuzzyHyperplaneSVC.fit`."""
        data = self._prepare(X, y, sample_weight, memberships)
        dual = margin_dual(self._gram(data), data.y, data.box, self._kept.get("a"))
        solution = solve_smo(dual, self.tol, self.max_iter)
        self._finish(data, solution, solution.a, solution.a != 0)
        return self


@dataclass(eq=False, repr=False)
class WithinClassScatterSVC(KernelClassifier):
    """WCS-FSVM: a fuzzy SVM that also keeps each class's outputs close together.

    It minimises ½aᵀ(K + β·KMK)a + CΣμξ, where M centres each class. That is a fuzzy SVM on
    the kernel K(I + βMK)⁻¹, which is dense: at most 8,000 rows are taken.

    Parameters
    ----------
    beta : float, default=0.1
        The weight of the within-class scatter. At 0 this is `FuzzySVC`.
    C, kernel, gamma, membership, tol, max_iter, warm_start
        As for `FuzzyHyperplaneSVC`. The method's own membership is `AffinityMembership`.

    Attributes
    ----------
    alpha_ : ndarray of shape (n_samples,)
        The multipliers. Few are non-zero, yet the decision is a sum over every row.
    classes_, memberships_, support_, support_vectors_, dual_coef_, intercept_
        As for `FuzzyHyperplaneSVC`.
    """

    C: float = 1.0
    _: KW_ONLY
    beta: float = 0.1
    kernel: Any = "rbf"
    gamma: float | str = "scale"
    membership: Any = None
    tol: float = 1e-3
    max_iter: int = MAX_ITER
    warm_start: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike, *, memberships: ArrayLike | None = None) -> Self:
        """Find the hyperplane. The arguments are those of `FuzzyHyperplaneSVC.fit`."""
        check_number("beta", self.beta, least=0)
        data = self._prepare(X, y, None, memberships)
        if len(data.y) > _MOST_DENSE:
            raise InputError(f"WithinClassScatterSVC takes at most {_MOST_DENSE:,} rows")
        if self._kept.get("beta") != self.beta:
            self._kept |= {"beta": self.beta, "shrunk": self._shrunk_kernel(data)}
        gram, inverse = self._kept["shrunk"]
        solution = solve_smo(
            margin_dual(gram, data.y, data.box, self._kept.get("a")), self.tol, self.max_iter
        )
        coef = inverse @ solution.a
        self._finish(data, solution, coef, coef != 0)
        self.alpha_ = np.abs(solution.a)
        return self

    def _shrunk_kernel(self, data: Training) -> tuple[Gram, np.ndarray]:
        """Return K(I + βMK)⁻¹ and (I + βMK)⁻¹."""
        X = data.X.astype(float)
        K = self._kernel(X, X)
        MK = np.empty_like(K)
        for members in (data.y > 0, data.y < 0):
            MK[members] = members.mean() * (K[members] - K[members].mean(axis=0))
        inverse = np.linalg.inv(np.eye(len(K)) + self.beta * MK)
        shrunk = K @ inverse
        return Gram.of_matrix((shrunk + shrunk.T) / 2), inverse


@dataclass(eq=False, repr=False)
class ParametricMarginSVC(KernelClassifier):
    """par-ν-SVC: a ν-SVC whose margin is itself a function of x.

    Its problem is not convex. The solver starts from the ν-SVC solution and stops at a
    stationary point, which need not be the best one.

    Parameters
    ----------
    nu : float in (0, 1], default=0.2
        A lower bound on the share of support vectors. It can be at most twice the smaller
        class's share.
    C, kernel, gamma, tol, max_iter
        As for `FuzzyHyperplaneSVC`; C is per sample.
    warm_start : bool, default=False
        Keep the kernel rows between fits. The starting point is always the ν-SVC's.

    Attributes
    ----------
    classes_, support_, support_vectors_, dual_coef_, intercept_
        As for `FuzzyHyperplaneSVC`.
    margin_intercept_ : float
        d. The margin at x is ``sum(abs(dual_coef_) * k(support_vectors_, x)) / (C*N*nu) + d``.
    """

    C: float = 1.0
    _: KW_ONLY
    nu: float = 0.2
    kernel: Any = "rbf"
    gamma: float | str = "scale"
    tol: float = 1e-3
    max_iter: int = MAX_ITER
    warm_start: bool = False

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find a stationary point. The arguments are those of `FuzzyHyperplaneSVC.fit`."""
        check_number("nu", self.nu, above=0, most=1)
        data = self._prepare(X, y, None, None)
        least, start = self.C * len(data.y) * self.nu, np.zeros(len(data.y))
        for members in (data.y > 0, data.y < 0):
            if self.nu > 2 * members.mean():
                raise InputError(
                    f"nu={self.nu:g} is infeasible: these classes allow at most "
                    f"{2 * members.mean():.3g}"
                )
            start[members] = np.clip(least / 2 - self.C * np.arange(members.sum()), 0, self.C)
        dual = parametric_dual(self._gram(data), data.y, data.box, least, data.y * start)
        tol = self.tol * min(self.C, 1)  # the outputs shrink with C
        plain = solve_smo(replace(dual, coupling=0.0), tol, self.max_iter)
        solution = solve_smo(replace(dual, start=plain.a), tol, self.max_iter)
        self._finish(data, solution, solution.a, solution.a != 0)
        self.margin_intercept_ = solution.d
        return self
