"""The control for a membership. It lives here so that Dask's workers can import it."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone


class MeanMembership(BaseEstimator):
    """A control: it lowers C as much as another membership does, and knows nothing of the rows."""

    def __init__(self, of: Any) -> None:
        self.of = of

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Give every row the other's mean."""
        self.memberships_ = np.full(len(y), clone(self.of).fit(X, y).memberships_.mean())
        return self
