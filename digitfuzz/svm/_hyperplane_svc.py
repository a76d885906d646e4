"""The classifier of "Support vector classification with fuzzy hyperplane"."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._checks import check_choice, check_number
from .._solvers import MAX_ITER, Kernel, expand
from ._base import KernelClassifier, Training, warn_unless_converged
from ._hyperplanes import Hyperplanes, fuzzy_degree
from ._pairs import PairFit, PairSolver, Problem, assemble, fit_pairs, in_turn, multipliers

# What a fit learns of its training rows, and a run's folder does not hold.
_OF_TRAINING = (
    "alpha1_",
    "alpha2_",
    "fuzzy_width_",
    "kinds_",
    "membership_",
    "memberships_",
    "n_iter_",
    "objective_",
    "support_",
)


class FuzzyHyperplaneSVC(KernelClassifier):
    """Support-vector classifier whose output is a triangular fuzzy number.

    `decision_function` gives the number's centre and `spread` its half-width.
    `fuzzy_decision` compares it with a fuzzy zero.

    With k > 2 classes each pair gets a hyperplane, and those three methods have a column for each
    class: its output against its strongest rival. The class whose centre is greatest is predicted.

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
    membership : estimator, function or None, default=None
        What scales each row's cost, by a value in [0, 1]: the ``memberships_`` of an estimator,
        which is cloned and fitted inside `fit`, or the result of a function of `X` and `y`.
    solver : {"smo", "cvxopt"}, default="smo"
        "cvxopt" is a slow, dense reference for at most 4,000 rows.
    tol : float, default=1e-3
        The largest violation of optimality that may remain, over all rows.
    max_iter : int, default=10_000_000
        Steps after which the solver stops with a `ConvergenceWarning`.
    cache_size : float, default=200
        Megabytes of kernel values to hold at most.
    warm_start : bool, default=False
        Start from the last solution if the labels are the same, and keep the kernel rows
        while the rows and the kernel are the same. It has no effect with more than two classes.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the sample weights of each class, as in `sklearn.svm.SVC`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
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
        The gamma used, the dual objective, and the solver's steps, summed over the pairs.

    Notes
    -----
    With k > 2 classes, the multipliers, kinds and coefficients have k columns, one for each
    opposing class, and no sign. The intercepts have shape (k, k), for a row's class against a
    column's.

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
        class_weight: dict | str | None = None,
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
        self.class_weight = class_weight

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
            estimator sees each of the other rows once. A class without weight keeps its place
            in `classes_`, and is never predicted; two classes must have some.
        memberships : array-like of shape (n_samples,), optional
            Ready-made μ in [0, 1], in place of a `membership` estimator.

        Returns
        -------
        self
        """
        data = self._prepare(X, y, sample_weight, memberships)
        problem, k = self._problem(self._kernel, data.weight, data.membership), len(self.classes_)
        if k == 2:
            fits: Sequence[PairFit] = [self._fit_warm(data, problem)]
        else:
            fits = fit_pairs(data.X, data.codes, k, [problem], self.cache_size, in_turn)[0]
        self._kept = self._kept if self.warm_start else {}
        warn_unless_converged(fits, self.tol)
        return self._learn(data, fits)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the centre of each row's fuzzy output.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,), positive for `classes_[1]`; or (n_samples, n_classes)
        """
        check_is_fitted(self)
        if len(self.classes_) == 2:
            return super().decision_function(X)
        return self._hyperplanes.outputs(self._rows(X)).scores

    def spread(self, X: ArrayLike) -> np.ndarray:
        """Return the half-width of each row's fuzzy output.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
        """
        rows = self._rows(X)
        if len(self.classes_) > 2:
            return self._hyperplanes.outputs(rows).spreads
        vectors = np.abs(self.support_vectors_)
        return expand(self._kernel, abs(rows), vectors, self.spread_coef_) + self.spread_intercept_

    def fuzzy_decision(self, X: ArrayLike) -> np.ndarray:
        """Return the degree of `classes_[1]`, or of each class (eq 27). It is not a probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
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
        ndarray of shape (n_samples, n_values) or (n_samples, n_classes, n_values)
            1 at the centre, falling to 0 at the distance of the spread.
        """
        distance = np.abs(np.ravel(values) - self.decision_function(X)[..., None])
        width = np.maximum(np.abs(self.spread(X)), 1e-150)[..., None]
        return np.maximum(1 - distance / width, 0)

    @property
    def kinds_(self) -> np.ndarray:
        """Spelt out on demand, since the words take 48 bytes for each row and class."""
        return np.array(["normal", "support", "margin-error"])[self._kinds]

    def __getattr__(self, name: str) -> Any:
        if name in _OF_TRAINING and "_hyperplanes" in vars(self) and "n_iter_" not in vars(self):
            raise AttributeError(
                f"the classifier of a stored run only predicts, and has no {name}; "
                "use the result of analyze itself, or fit a clone"
            )
        return object.__getattribute__(self, name)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = True
        return tags

    def _check_parameters(self) -> None:
        check_number("vagueness", self.vagueness, above=0)
        check_number("margin_width", self.margin_width, least=0, most=1)
        check_choice("solver", self.solver, ("smo", "cvxopt"))
        self._zero_width()
        super()._check_parameters()

    def _zero_width(self) -> float:
        if self.zero_width is None:
            return self.margin_width
        check_number("zero_width", self.zero_width, least=0)
        return self.zero_width

    def _problem(self, kernel: Kernel, weight: np.ndarray, membership: np.ndarray) -> Problem:
        settings = self.C, self.vagueness, self.margin_width, self.solver, self.tol, self.max_iter
        return Problem(kernel, *settings, weight, membership)

    def _learn(self, data: Training, fits: Sequence[PairFit]) -> Self:
        """Set the fitted attributes."""
        k = len(self.classes_)
        self._warn_if_too_light(data, np.array([fit.extremes for fit in fits]))
        alphas = multipliers(fits, data.codes, k)
        self._adopt(assemble(fits, data.X, data.codes, k))
        self.support_ = np.flatnonzero(data.kept)[alphas.any(axis=(0, 2))]
        kinds = alphas.any(axis=0) * (1 + (alphas == data.box[:, None]).all(axis=0))
        if k == 2:
            alphas, kinds = alphas.sum(axis=2), kinds.sum(axis=1)
        self.alpha1_, self.alpha2_ = map(data.for_caller, alphas)
        self._kinds = data.for_caller(kinds.astype(np.uint8))
        self.fuzzy_width_ = float(np.nanmean([fit.width for fit in fits]))
        self.objective_ = sum(fit.objective for fit in fits)
        self.n_iter_ = sum(fit.n_iter for fit in fits)
        return self

    def _fit_warm(self, data: Training, problem: Problem) -> PairFit:
        """Fit two classes, with whatever `warm_start` has kept."""
        X = self._kept.get("X", data.X)
        solver = self._kept.setdefault("solver", PairSolver(X, data.codes == 1, self.cache_size))
        solver.last = self._kept.get("a")
        fit = solver.fit(problem)
        self._kept["a"] = solver.last
        return fit

    def _adopt(self, planes: Hyperplanes) -> None:
        """Set the attributes that describe the hyperplanes."""
        self._hyperplanes, self.support_vectors_ = planes, planes.vectors
        if len(self.classes_) == 2:
            self.dual_coef_ = planes.u[:, 0] - planes.u[:, 1]
            self.spread_coef_ = planes.t.sum(axis=1)
            self.intercept_, self.spread_intercept_ = planes.b[1, 0], planes.d[1, 0]
        else:
            self.dual_coef_, self.spread_coef_ = planes.u, planes.t
            self.intercept_, self.spread_intercept_ = planes.b, planes.d
