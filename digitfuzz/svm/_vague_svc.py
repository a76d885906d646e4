"""The classifier built on the vague sigmoid kernel."""

from dataclasses import KW_ONLY, dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import InputError
from .._solvers import MAX_ITER
from ._baselines import FuzzySVC
from ._hyperplanes import against, strongest_rivals, winners
from ._vague_kernel import VagueSigmoidKernel


@dataclass(eq=False, repr=False)
class VagueSigmoidSVC(ClassifierMixin, BaseEstimator):
    """Support-vector classifier with the vague sigmoid kernel, one against one.

    Parameters
    ----------
    C : float, default=100.0
        Cost of a margin violation. The kernel varies by no more than ``2 * gamma``, so C
        needs to be larger than for an RBF kernel, and more so with many features.
    form, gamma, coef0, random_state
        As for `VagueSigmoidKernel`.
    tol, max_iter
        As for `FuzzyHyperplaneSVC`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    estimators_ : list of FuzzySVC
        One for each pair of classes, in the order of `itertools.combinations`.
    kernels_ : list of VagueSigmoidKernel
        Their fitted kernels.
    n_iter_ : ndarray of shape (n_pairs,)

    Examples
    --------
    >>> model = VagueSigmoidSVC().fit([[0], [1], [3], [4]], [2, 2, 7, 7])
    >>> model.predict([[0.5], [3.5]])
    array([2, 7])
    >>> model.vague_values([[2]])
    array([[0.5, 0.5]])
    """

    C: float = 100.0
    _: KW_ONLY
    form: str = "per_feature"
    gamma: float | str = "auto"
    coef0: float = 0.0
    tol: float = 1e-3
    max_iter: int = MAX_ITER
    random_state: int | np.random.RandomState | None = 0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit a kernel and a classifier to each pair of classes, and return self."""
        rows, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"two classes are needed, and y has only one class ({labels[0]})")
        pairs = combinations(range(len(self.classes_)), 2)
        self.estimators_ = [
            self._machine().fit(rows[members], codes[members])
            for members in (np.isin(codes, pair) for pair in pairs)
        ]
        self.kernels_: list[Any] = [machine.kernel_ for machine in self.estimators_]
        self.n_iter_ = np.array([machine.n_iter_ for machine in self.estimators_])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the support for each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
            Its margin against its strongest rival; for two classes, that of `classes_[1]`.
        """
        rows = self._rows(X)
        margins = [machine.decision_function(rows) for machine in self.estimators_]
        if len(margins) == 1:
            return margins[0]
        k = len(self.classes_)
        centres = np.zeros((len(rows), k, k))
        centres[:, *np.triu_indices(k, 1)] = np.transpose(margins)
        centres = centres.swapaxes(1, 2) - centres
        return against(centres, strongest_rivals(centres))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the class of each row of X."""
        scores = self.decision_function(X)
        return self.classes_[winners(scores)]

    def vague_values(self, X: ArrayLike) -> np.ndarray:
        """Return each row's interval [t, 1 − f] for belonging to the later class of a pair.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_pairs, 2), or (n_samples, 2) for two classes
            In the per-feature form, the mean over the features.
        """
        rows = self._rows(X)
        values = np.stack([kernel.vague_values(rows).mean(axis=1) for kernel in self.kernels_], 1)
        return values[:, 0] if len(self.kernels_) == 1 else values

    def _machine(self) -> FuzzySVC:
        kernel = VagueSigmoidKernel(
            self.form, gamma=self.gamma, coef0=self.coef0, random_state=self.random_state
        )
        return FuzzySVC(self.C, kernel=kernel, tol=self.tol, max_iter=self.max_iter)

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=float)
