"""What the two-class kernel classifiers share: validation, the kernel, and prediction."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import check_choice, check_number, check_weights
from .._solvers import KERNELS, Gram, Kernel, Solution, expand
from ._vague_kernel import VagueSigmoidKernel


@dataclass(frozen=True)
class Training:
    """The rows of a training set that have any weight."""

    X: np.ndarray
    y: np.ndarray
    """±1, positive for `classes_[1]`."""
    weight: np.ndarray
    box: np.ndarray
    """C·μ·weight, the bound on each multiplier."""
    kept: np.ndarray
    """Which of the caller's rows these are, as a mask."""

    def for_caller(self, values: np.ndarray) -> np.ndarray:
        """Spread values over the caller's rows, with 0 for those that were left out."""
        full = np.zeros(len(self.kept), values.dtype)
        full[self.kept] = values
        return full


class KernelClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose decision is Σ dual_coef_·k(support_vectors_, x) + intercept_."""

    C: float
    kernel: Any
    gamma: float | str
    tol: float
    max_iter: int
    warm_start: bool
    # Not every classifier makes these its parameters.
    degree: int = 3
    coef0: float = 0.0
    cache_size: float = 200
    membership: Any = None

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the hyperplane's value for each row: positive for `classes_[1]`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = self._rows(X)
        return expand(self._kernel, rows, self.support_vectors_, self.dual_coef_) + self.intercept_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_kept"}

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=[np.float64, np.float32])

    def _prepare(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        memberships: ArrayLike | None,
    ) -> Training:
        """Validate everything, and set `classes_`, `memberships_`, `gamma_` and the kernel."""
        for name in ("C", "tol", "cache_size"):
            check_number(name, getattr(self, name), above=0)
        check_number("max_iter", self.max_iter, least=1, whole=True)
        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], order="C")
        check_classification_targets(labels)
        weight = check_weights("sample_weight", sample_weight, len(rows))
        kept = weight > 0
        self.classes_ = _two_classes(labels, kept)
        if not kept.all():
            rows, labels, weight = rows[kept], labels[kept], weight[kept]

        if memberships is not None and self.membership is not None:
            raise ValueError(
                "give either the `membership` estimator or ready `memberships`, not both"
            )
        if self.membership is None:
            mu = check_weights("memberships", memberships, len(kept), most=1)[kept]
        elif hasattr(self.membership, "fit"):
            self.membership_ = clone(self.membership).fit(rows, labels)
            mu = check_weights("memberships", self.membership_.memberships_, len(rows), most=1)
        else:
            raise ValueError(
                "membership must be an estimator; give ready values to fit(memberships=...)"
            )
        for label in self.classes_:
            if not mu[labels == label].any():
                raise ValueError(f"class {label} is empty: all its memberships are zero")

        sign = np.where(labels == self.classes_[1], 1.0, -1.0)
        training = Training(rows, sign, weight, self.C * mu * weight, kept)
        self.memberships_ = training.for_caller(mu)
        self._kernel = self._make_kernel(training)
        self._recall(training)
        return training

    def _make_kernel(self, training: Training) -> Kernel:
        X = training.X
        check_number("degree", self.degree, least=1, whole=True)
        check_number("coef0", self.coef0)
        self.gamma_ = _gamma(self.gamma, X, training.weight)
        form = self.kernel
        if not callable(form):
            check_choice("kernel", form, (*KERNELS, "vague_sigmoid"))
        if form == "vague_sigmoid":
            form = VagueSigmoidKernel(gamma=self.gamma_, coef0=self.coef0)
        if isinstance(form, VagueSigmoidKernel):
            form = clone(form).fit(X, training.y)
        self.kernel_ = form
        kernel = Kernel(form, self.gamma_, int(self.degree), float(self.coef0))
        if form in ("sigmoid", "fuzzy_sigmoid"):
            some = X[:: len(X) // 500 + 1].astype(float)
            if np.ptp(kernel(some, some)) < 1e-12 and np.ptp(some, axis=0).any():
                raise ValueError(
                    f"the {form} kernel is constant on these data with gamma={self.gamma_:g} and "
                    f"coef0={self.coef0:g}; bring gamma·x·x′ + coef0 nearer to 0"
                )
        return kernel

    def _recall(self, training: Training) -> None:
        """Keep in `_kept` what an earlier fit left, if it is of use for this one."""
        kept: dict[str, Any] = getattr(self, "_kept", {})
        key = (self._kernel, self.cache_size)
        if not self.warm_start or not np.array_equal(kept.get("y", ()), training.y):
            kept = {}
        elif kept["key"] != key or not np.array_equal(kept["X"], training.X):
            kept = {"a": kept.get("a")}
        if self.warm_start and "X" not in kept:
            kept |= {"X": training.X.copy(), "y": training.y, "key": key}
        self._kept = kept

    def _gram(self, training: Training, share: float = 1.0) -> Gram:
        if "K" not in self._kept:
            X = self._kept.get("X", training.X)
            self._kept["K"] = Gram(X, self._kernel, share * self.cache_size)
        return self._kept["K"]

    def _finish(
        self, training: Training, solution: Solution, coef: np.ndarray, used: np.ndarray
    ) -> None:
        """Set the fitted attributes, from each row's coefficient and whether it is used."""
        if not solution.converged:
            warnings.warn(
                f"the solver stopped after {solution.n_iter:,} iterations without reaching "
                f"tol={self.tol:g}; raise max_iter or tol, lower C, or scale the features",
                ConvergenceWarning,
                stacklevel=3,
            )
        self._kept = self._kept | {"a": solution.a} if self.warm_start else {}
        self.support_ = np.flatnonzero(training.kept)[used]
        self.support_vectors_ = training.X[used]
        self.dual_coef_ = coef[used]
        self.intercept_ = solution.b
        self.objective_ = solution.objective
        self.n_iter_ = solution.n_iter


def _two_classes(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    classes = np.unique(labels[kept])
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, and y has {len(classes)} classes; "
            "wrap the classifier in sklearn.multiclass.OneVsOneClassifier"
        )
    if len(classes) < 2:
        emptied = np.setdiff1d(labels, classes)
        if len(emptied):
            raise ValueError(f"class {emptied[0]} is empty: all its sample weights are zero")
        raise ValueError(f"two classes are needed, and y has only one class ({classes[0]})")
    return classes


def _gamma(gamma: Any, X: np.ndarray, weight: np.ndarray) -> float:
    if not isinstance(gamma, str):
        check_number("gamma", gamma, above=0)
        return float(gamma)
    check_choice("gamma", gamma, ("scale", "auto"))
    if gamma == "auto":
        return 1 / X.shape[1]
    mean = np.average(X.mean(axis=1, dtype=float), weights=weight)
    square = np.average(np.einsum("ij,ij->i", X, X, dtype=float), weights=weight)
    variance = square - X.shape[1] * mean**2
    return float(1 / variance) if variance > 1e-14 * square else 1.0
