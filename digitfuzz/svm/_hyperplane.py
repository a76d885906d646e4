"""The classifier of "Support vector classification with fuzzy hyperplane"."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._checks import check_choice, check_number
from .._solvers import MAX_ITER, Gram, expand, fuzzy_dual, solve_cvxopt, solve_smo
from ._base import KernelClassifier, Training


def fuzzy_degree(centre: ArrayLike, spread: ArrayLike, zero_width: float) -> np.ndarray:
    """Return the degree to which triangular numbers exceed the fuzzy zero (eqs 26–27).

    It lies strictly between 0 and 1 exactly where ``|centre| < |spread − zero_width|``.

    Parameters
    ----------
    centre, spread : array-like
        The numbers' peaks and half-widths.
    zero_width : float
        O_w, the half-width of the fuzzy zero.

    Returns
    -------
    ndarray
        Values in [0, 1]; ½ where the centre is 0.

    Examples
    --------
    >>> fuzzy_degree([-0.6, 0.0, 0.1], 0.1, zero_width=0.5).round(2)
    array([0. , 0.5, 0.7])
    """
    centre = np.asarray(centre, dtype=float)
    reach = np.abs(centre) + np.abs(np.asarray(spread) - zero_width)
    return np.clip(0.5 + centre / np.where(reach == 0, 1, reach), 0, 1)


class FuzzyHyperplaneSVC(KernelClassifier):
    """Two-class support-vector classifier whose output is a triangular fuzzy number.

    `decision_function` gives the number's centre and `spread` its half-width.
    `fuzzy_decision` compares it with a fuzzy zero.

    Parameters
    ----------
    C : float, default=1.0
        Cost of a margin violation, per sample as in scikit-learn. The paper's C is ``C * N``.
    vagueness : float, default=0.1
        v, the cost of a wide output. A small v pulls the spread towards `margin_width`.
    margin_width : float in [0, 1], default=0.5
        I_w, the half-width of the fuzzy one. At 0 this is an ordinary SVC with twice the C.
    zero_width : float or None, default=None
        O_w, the half-width of the fuzzy zero; None means `margin_width`. It plays no part in
        training, so it can be changed on a fitted model.
    kernel : str or callable, default="rbf"
        "linear", "rbf", "poly", "sigmoid", "fuzzy_sigmoid", "vague_sigmoid", a
        `VagueSigmoidKernel`, or a function from two arrays of rows to their kernel matrix.
    gamma : float, "scale" or "auto", default="scale"
        As in `sklearn.svm.SVC`; the paper's q.
    degree : int, default=3
        Of the polynomial kernel.
    coef0 : float, default=0.0
        The constant in the polynomial and sigmoid kernels.
    membership : estimator or None, default=None
        Cloned and fitted inside `fit`. Its ``memberships_`` scale each row's cost.
    solver : {"smo", "cvxopt"}, default="smo"
        "cvxopt" is a slow, dense reference for at most 4,000 rows. It ignores `tol`.
    tol : float, default=1e-3
        The largest violation of optimality that may remain, over all rows.
    max_iter : int, default=10_000_000
        Steps after which the solver stops with a `ConvergenceWarning`.
    cache_size : float, default=200
        Megabytes of kernel values to hold at most.
    warm_start : bool, default=False
        Start from the last solution if the labels are the same, and keep the kernel rows
        while the rows and the kernel are the same.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
    alpha1_, alpha2_ : ndarray of shape (n_samples,)
        The multipliers α₁ and α₂ of each training row.
    intercept_, spread_intercept_ : float
        b and d.
    kinds_ : ndarray of shape (n_samples,)
        "normal" (both multipliers 0), "margin-error" (both at their bound) or "support".
    memberships_ : ndarray of shape (n_samples,)
        μ; 0 for a row of zero weight.
    membership_ : estimator
        The fitted `membership`, if one was given.
    support_ : ndarray of shape (n_support,)
        The rows of `X` that are not normal.
    support_vectors_ : ndarray of shape (n_support, n_features)
    dual_coef_, spread_coef_ : ndarray of shape (n_support,)
        Their weights in the centre and in the spread.
    fuzzy_width_ : float
        The mean absolute spread of the training rows.
    gamma_, objective_, n_iter_
        The gamma used, the dual objective, and the solver's steps.

    Examples
    --------
    >>> model = FuzzyHyperplaneSVC(C=10, zero_width=0.9)
    >>> model.fit([[0], [1], [3], [4]], [2, 2, 7, 7]).predict([[1.5], [2.5]])
    array([2, 7])
    >>> model.fuzzy_decision([[0], [2], [4]]).round(2)
    array([0. , 0.5, 1. ])
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        vagueness: float = 0.1,
        margin_width: float = 0.5,
        zero_width: float | None = None,
        kernel: Any = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        membership: Any = None,
        solver: str = "smo",
        tol: float = 1e-3,
        max_iter: int = MAX_ITER,
        cache_size: float = 200,
        warm_start: bool = False,
    ) -> None:
        self.C = C
        self.vagueness = vagueness
        self.margin_width = margin_width
        self.zero_width = zero_width
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.membership = membership
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.warm_start = warm_start

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        memberships: ArrayLike | None = None,
    ) -> Self:
        """Find the fuzzy hyperplane.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            float32 rows keep float32 kernel values where these can meet `tol`, which is faster.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            How many times each row counts; 0 is the same as leaving it out. A `membership`
            estimator sees each of the other rows once.
        memberships : array-like of shape (n_samples,), optional
            Ready-made μ in [0, 1], in place of a `membership` estimator.

        Returns
        -------
        self
        """
        check_number("vagueness", self.vagueness, above=0)
        check_number("margin_width", self.margin_width, least=0, most=1)
        check_choice("solver", self.solver, ("smo", "cvxopt"))
        self._zero_width()
        data = self._prepare(X, y, sample_weight, memberships)
        budget = self.C * data.weight.sum() * self.vagueness
        K, A = self._grams(data)
        dual = fuzzy_dual(K, A, data.y, data.box, budget, self.margin_width, self._kept.get("a"))
        if self.solver == "smo":
            solution = solve_smo(dual, self.tol, self.max_iter)
        else:
            solution = solve_cvxopt(dual, self.max_iter)

        alphas = np.abs(solution.a).reshape(2, -1)
        used = alphas.any(axis=0)
        self._finish(data, solution, solution.u, used)
        self.alpha1_, self.alpha2_ = map(data.for_caller, alphas)
        kinds = data.for_caller(used * (1 + (alphas == data.box).all(axis=0)))
        self.kinds_ = np.array(["normal", "support", "margin-error"])[kinds]
        self.spread_coef_ = solution.t[used] / budget
        self.spread_intercept_ = solution.d
        self.fuzzy_width_ = float(np.average(np.abs(solution.spread), weights=data.weight))
        return self

    def spread(self, X: ArrayLike) -> np.ndarray:
        """Return the half-width of each row's fuzzy output.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = np.abs(self._rows(X))
        return (
            expand(self._kernel, rows, np.abs(self.support_vectors_), self.spread_coef_)
            + self.spread_intercept_
        )

    def fuzzy_decision(self, X: ArrayLike) -> np.ndarray:
        """Return the degree of `classes_[1]` (eq 27). It is not a probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            0 or 1 for a clear case, and in between inside the fuzzy band.
        """
        return fuzzy_degree(self.decision_function(X), self.spread(X), self._zero_width())

    def output_membership(self, X: ArrayLike, values: ArrayLike) -> np.ndarray:
        """Return how far each value belongs to each row's fuzzy output (eq 29).

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        values : array-like of shape (n_values,)

        Returns
        -------
        ndarray of shape (n_samples, n_values)
            1 at the centre, falling to 0 at the distance of the spread.
        """
        distance = np.abs(np.ravel(values) - self.decision_function(X)[:, None])
        width = np.maximum(np.abs(self.spread(X)), 1e-150)[:, None]
        return np.maximum(1 - distance / width, 0)

    def _zero_width(self) -> float:
        if self.zero_width is None:
            return self.margin_width
        check_number("zero_width", self.zero_width, least=0)
        return self.zero_width

    def _grams(self, data: Training) -> tuple[Gram, Gram]:
        """Return k(x, x′) and k(|x|, |x′|), which are one matrix if no feature is negative."""
        if data.X.min() >= 0:
            return (K := self._gram(data)), K
        if "A" not in self._kept:
            self._kept["A"] = Gram(np.abs(data.X), self._kernel, self.cache_size / 2)
        return self._gram(data, share=0.5), self._kept["A"]
