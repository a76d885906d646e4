"""Fitting many settings to the same rows, and choosing among them.

scikit-learn's searches start every fit afresh. Here each fit starts from the last, kernel values
are kept while gamma stays, and memberships are fitted once a fold. On the papers' grids that
takes about a third of the time, and less still with spheres.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import check_cv

from ..membership import as_membership, rbf_gamma
from ._data import Fold
from ._splitting import InnerSplitter
from ._wrong_labels import dense

# The default grid. Many wrong labels want the smallest C, and clean digits a large one.
COSTS = (0.25, 1.0, 4.0, 16.0, 64.0)
_WIDTHS = (1, 2, 4)  # times the spheres' gamma; the last is about scikit-learn's "scale"


class WarmSearch(ClassifierMixin, BaseEstimator):
    """Choose the most accurate setting of a grid, as `GridSearchCV` does, and refit with it.

    The grid's first name changes slowest, so it should be gamma. A `scaler` is fitted inside
    each fold. Once fitted it has `best_params_`, `best_score_`, `best_estimator_` and `scaler_`.
    """

    def __init__(
        self, estimator: Any, grid: Mapping[str, Sequence[Any]], cv: Any, scaler: Any = None
    ) -> None:
        self.estimator, self.grid, self.cv, self.scaler = estimator, grid, cv, scaler

    def fit(
        self, X: Any, y: np.ndarray, memberships: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> Self:
        """Search and refit. `memberships` gives ready-made μ for some training rows."""
        X, splits = dense(X), list(check_cv(self.cv, y, classifier=True).split(X, y))
        # In the grid's own order: `ParameterGrid` would sort the names.
        settings = [dict(zip(self.grid, one, strict=True)) for one in product(*self.grid.values())]

        def ready(rows: np.ndarray) -> dict[str, np.ndarray]:
            return {} if memberships is None else {"memberships": memberships(rows)}

        scores = np.zeros(len(settings))  # which stay 0 where ν is more than the classes allow
        for train, test in splits:
            self._fit_scaler(X[train])
            rows, held, most = self.scaled(X[train]), self.scaled(X[test]), largest_nu(y[train])
            at = [k for k, setting in enumerate(settings) if setting.get("nu", 0) < most]
            fits = fit_in_turn(
                self.estimator, [settings[k] for k in at], rows, y[train], **ready(train)
            )
            scores[at] += [np.mean(model.predict(held) == y[test]) / len(splits) for model in fits]
        # Ties are common. Taking the first would always favour one corner of the grid.
        tied = np.flatnonzero(scores >= scores.max() - 1e-9)
        self.best_params_, self.best_score_ = settings[tied[len(tied) // 2]], float(scores.max())
        self._fit_scaler(X)
        self.best_estimator_ = clone(self.estimator).set_params(**self.best_params_)
        self.best_estimator_.fit(self.scaled(X), y, **ready(np.arange(len(y))))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Return the best estimator's classes."""
        return self.best_estimator_.predict(self.scaled(dense(X)))

    def scaled(self, X: np.ndarray) -> np.ndarray:
        """Return rows as the estimator takes them."""
        return X if self.scaler_ is None else self.scaler_.transform(X)

    def _fit_scaler(self, X: np.ndarray) -> None:
        self.scaler_ = None if self.scaler is None else clone(self.scaler).fit(X)


def gammas(X: Any) -> list[float]:
    """Return the default grid's values of gamma."""
    return [width * rbf_gamma("scale", dense(X)) for width in _WIDTHS]


def largest_nu(y: np.ndarray) -> float:
    """Return the bound on ν that the most unequal pair of classes sets."""
    sizes = np.unique(y, return_counts=True)[1]
    return 2 * sizes.min() / (sizes.min() + sizes.max())


def tuned(classifier: Any, fixed: Collection[str], fold: Fold, seed: int) -> Any:
    """Return a classifier with the C and gamma that suit a training part, unless `fixed`."""
    grid = {"gamma": gammas(fold.X), "C": COSTS}
    if not (grid := {name: grid[name] for name in grid if name not in fixed}):
        return classifier
    search = WarmSearch(classifier, grid, InnerSplitter(5, fold.groups, seed))
    return clone(search.fit(fold.X, fold.y).best_estimator_)


def fit_in_turn(
    estimator: Any, settings: Sequence[dict[str, Any]], X: Any, y: np.ndarray, **ready: Any
) -> Iterator[Any]:
    """Yield one model again and again, fitted with each setting in turn."""
    model, memberships = clone(estimator), {}
    base = model.get_params(deep=False)
    if "warm_start" in base:
        base["warm_start"] = True
    for setting in settings:
        model.set_params(**clone(base | setting, safe=False))  # so that no value is changed
        given = ready
        if (membership := as_membership(getattr(model, "membership", None))) is not None:
            key = tuple(id(setting[name]) for name in setting if name.startswith("membership"))
            if key not in memberships:
                memberships[key] = clone(membership).fit(X, y).memberships_
            given = {"memberships": memberships[key]}
        if "membership" in base:
            model.set_params(membership=None)
        yield model.fit(X, y, **given)
