"""What the kernel classifiers share: validation, the kernel, and prediction."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, get_tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import InputError, check_choice, check_number, check_weights
from .._solvers import KERNELS, Gram, Kernel, Solution, expand
from ..membership import as_membership
from ._hyperplanes import winners
from ._vague_kernel import VagueSigmoidKernel, for_two_classes

_FAINT = 0.1  # a class's mean weight, below which that weight is the likely cause of a failure


@dataclass(frozen=True)
class Training:
    """The rows of a training set that have any weight."""

    X: np.ndarray
    codes: np.ndarray
    """Each row's place in `classes_`."""
    weight: np.ndarray
    membership: np.ndarray
    box: np.ndarray
    """C·μ·weight, the bound on each multiplier."""
    kept: np.ndarray
    """Which of the caller's rows these are, as a mask."""

    @property
    def y(self) -> np.ndarray:
        """With two classes: ±1, positive for `classes_[1]`."""
        return 2.0 * self.codes - 1

    def for_caller(self, values: np.ndarray) -> np.ndarray:
        """Spread values over the caller's rows, with 0 for those that were left out."""
        full = np.zeros((len(self.kept), *values.shape[1:]), values.dtype)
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
    class_weight: Any = None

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
        scores = self.decision_function(X)
        return self.classes_[winners(scores)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_vectors_")

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_kept"}

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=[np.float64, np.float32])

    def _check_parameters(self) -> None:
        for name in ("C", "tol", "cache_size"):
            check_number(name, getattr(self, name), above=0)
        check_number("max_iter", self.max_iter, least=1, whole=True)

    def _prepare(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        memberships: ArrayLike | None,
    ) -> Training:
        """Validate everything, and set `classes_`, `memberships_`, `gamma_` and the kernel."""
        self._check_parameters()
        rows, labels = validate_data(self, X, y, dtype=[np.float64, np.float32], order="C")
        check_classification_targets(labels)
        weight = check_weights("sample_weight", sample_weight, len(rows))
        kept = weight > 0
        self.classes_ = _classes(labels, kept, get_tags(self).classifier_tags.multi_class)
        if not kept.all():
            rows, labels, weight = rows[kept], labels[kept], weight[kept]

        if (estimator := as_membership(self.membership)) is None:
            mu = check_weights("memberships", memberships, len(kept), most=1)[kept]
        elif memberships is None:
            self.membership_ = clone(estimator).fit(rows, labels)
            mu = check_weights("memberships", self.membership_.memberships_, len(rows), most=1)
        else:
            raise InputError("give either `membership` or ready `memberships`, not both")
        for label in np.unique(labels):
            if not mu[labels == label].any():
                raise InputError(f"class {label} is empty: all its memberships are zero")

        codes = np.searchsorted(self.classes_, labels)
        weight = weight * class_factors(self.class_weight, self.classes_, codes, weight)[codes]
        training = Training(rows, codes, weight, mu, self.C * mu * weight, kept)
        self.memberships_ = training.for_caller(mu)
        self._kernel = choose_kernel(self, rows, weight)
        if len(self.classes_) == 2:
            self._kernel = for_two_classes(self._kernel, rows, training.y, weight > 0)
        self.gamma_, self.kernel_ = self._kernel.gamma, self._kernel.form
        self._recall(training)
        return training

    def _recall(self, training: Training) -> None:
        """Keep in `_kept` what an earlier fit left, if it is of use for this one."""
        kept: dict[str, Any] = getattr(self, "_kept", {})
        key = (self._kernel, self.cache_size)
        if not self.warm_start or not np.array_equal(kept.get("y", ()), training.codes):
            kept = {}
        elif kept["key"] != key or not np.array_equal(kept["X"], training.X):
            kept = {"a": kept.get("a")}
        if self.warm_start and "X" not in kept:
            kept |= {"X": training.X.copy(), "y": training.codes, "key": key}
        self._kept = kept

    def _gram(self, training: Training) -> Gram:
        if "K" not in self._kept:
            X = self._kept.get("X", training.X)
            self._kept["K"] = Gram(X, self._kernel, self.cache_size)
        return self._kept["K"]

    def _finish(
        self, training: Training, solution: Solution, coef: np.ndarray, used: np.ndarray
    ) -> None:
        """Set the fitted attributes, from each row's coefficient and whether it is used."""
        warn_unless_converged([solution], self.tol)
        self._warn_if_too_light(training, np.sort(solution.centre)[None, [0, -1]])
        self._kept = self._kept | {"a": solution.a} if self.warm_start else {}
        self.support_ = np.flatnonzero(training.kept)[used]
        self.support_vectors_ = training.X[used]
        self.dual_coef_ = coef[used]
        self.intercept_: Any = solution.b
        self.objective_ = solution.objective
        self.n_iter_ = solution.n_iter

    def _warn_if_too_light(self, training: Training, extremes: np.ndarray) -> None:
        """Warn if one class wins everywhere, and the rows of the others weigh little.

        `extremes` has the least and the greatest centre of each pair of classes.
        """
        first, second = np.triu_indices(len(self.classes_), 1)
        outright = np.r_[first[extremes[:, 1] <= 0], second[extremes[:, 0] > 0]]
        sweeps = np.bincount(outright, minlength=1)
        if sweeps.max() < len(self.classes_) - 1 or self.class_weight is not None:
            return  # a class weight may be meant to do this
        weight = np.mean((training.weight * training.membership)[training.codes != sweeps.argmax()])
        if weight < _FAINT:
            warnings.warn(
                f"the model predicts only one class, {self.classes_[sweeps.argmax()]}: weights and "
                f"memberships multiply C, and the other rows' average {weight:.2g}; scale them up, "
                "or raise C",
                stacklevel=4,
            )


def warn_unless_converged(solves: Iterable[Any], tol: float) -> None:
    """Warn once if any of the solves stopped short."""
    if stopped := [solve.n_iter for solve in solves if not solve.converged]:
        warnings.warn(
            f"the solver stopped after {stopped[0]:,} iterations without reaching "
            f"tol={tol:g}; raise max_iter or tol, lower C, or scale the features",
            ConvergenceWarning,
            stacklevel=4,
        )


def class_factors(
    class_weight: Any, classes: np.ndarray, codes: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Return the factor by which `class_weight` multiplies the weights of each class."""
    if class_weight is None:
        return np.ones(len(classes))
    named, known = (
        set(class_weight if isinstance(class_weight, dict) else ()),
        set(classes.tolist()),
    )
    if (unknown := named - known) and known - named:  # a class under a wrong name, most likely
        raise InputError(
            f"class_weight names {unknown.pop()!r}, and the classes are {classes.tolist()}"
        )
    factors, present = np.ones(len(classes)), np.unique(codes)
    if isinstance(class_weight, dict):
        class_weight = {label: class_weight.get(label, 1) for label in classes[present].tolist()}
    factors[present] = compute_class_weight(
        class_weight, classes=classes[present], y=classes[codes], sample_weight=weight
    )
    for factor in factors:
        check_number("class_weight", float(factor), above=0)
    return factors


def _classes(labels: np.ndarray, kept: np.ndarray, many: bool) -> np.ndarray:
    classes = np.unique(labels[kept])
    if len(classes) > 2 and not many:
        raise InputError(
            f"Only binary classification is supported, and y has {len(classes)} classes; "
            "FuzzyHyperplaneSVC takes any number"
        )
    if len(classes) < 2:
        emptied = np.setdiff1d(labels, classes)
        if len(emptied):
            raise InputError(f"class {emptied[0]} is empty: all its sample weights are zero")
        raise InputError(f"two classes are needed, and y has only one class ({classes[0]})")
    # An ensemble adds up its members' columns, whichever classes each happened to draw.
    return np.unique(labels) if many else classes


def choose_kernel(classifier: Any, X: np.ndarray, weight: np.ndarray) -> Kernel:
    """Check `kernel`, `gamma`, `degree` and `coef0`, and resolve them on the weighted rows.

    A vague kernel has yet to be fitted, by `for_two_classes`.
    """
    form, degree, coef0 = classifier.kernel, classifier.degree, classifier.coef0
    check_number("degree", degree, least=1, whole=True)
    check_number("coef0", coef0)
    gamma = _gamma(classifier.gamma, X, weight)
    if not callable(form):
        check_choice("kernel", form, (*KERNELS, "vague_sigmoid"))
    if form == "vague_sigmoid":
        form = VagueSigmoidKernel(gamma=gamma, coef0=coef0)
    kernel = Kernel(form, gamma, int(degree), float(coef0))
    if form in ("sigmoid", "fuzzy_sigmoid"):
        some = X[:: len(X) // 500 + 1].astype(float)
        if np.ptp(kernel(some, some)) < 1e-12 and np.ptp(some, axis=0).any():
            raise InputError(
                f"the {form} kernel is constant on these data with gamma={gamma:g} and "
                f"coef0={coef0:g}; bring gamma·x·x′ + coef0 nearer to 0"
            )
    return kernel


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
