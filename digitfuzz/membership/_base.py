"""What the membership estimators share."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data


class Membership(BaseEstimator, ABC):
    """An estimator that gives each labelled row a value in (0, 1]."""

    _dtype: tuple[type, ...] = (np.float64,)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Compute `memberships_`, one for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        self
        """
        rows, labels = validate_data(self, X, y, dtype=list(self._dtype))
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.memberships_ = self._memberships(rows, codes)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @abstractmethod
    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return μ, given classes numbered from 0."""
