"""Comparing classifiers on shared splits, with wrong labels planted in the training part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.svm import SVC, NuSVC

from .. import plotting
from .._checks import InputError, check_number
from ..analysis import classifier_with
from ..membership import AffinityMembership, ClassCentreMembership
from ..svm import FuzzySVC, ParametricMarginSVC, WithinClassScatterSVC
from ._data import Data, Fold, Split, experiment, folds_of, listed, prepared, takes_groups
from ._search import COSTS, WarmSearch, gammas, largest_nu
from ._significance import LEVEL, holm, paired_test
from ._wrong_labels import KINDS, check_noise, plant_wrong_labels

_NUS = (0.03, 0.1, 0.25, 0.5, 0.75)  # as many as the costs; shares of the largest possible ν
_INNER_FOLDS = 3
_MOST_DENSE = 2000  # rows, beyond which WCS-FSVM's cubic time would dwarf the others'


@dataclass(frozen=True, eq=False, repr=False)
class ClassifierComparison:
    """What `compare_classifiers` found; see there."""

    table: pd.DataFrame
    tests: pd.DataFrame
    models: list[Any] | None
    _setting: str

    def __repr__(self) -> str:
        errors = self.table.pivot_table("error", "classifier", "noise", sort=False)
        errors = errors.rename(columns=_noise_name).rename_axis(index=None, columns=None)
        lines = [f"Mean error {self._setting}:", errors.to_string(float_format="{:.2%}".format)]
        return "\n".join([*lines, *self._findings()])

    def plot(self, ax: Any = None) -> Any:
        """Draw each classifier's mean error, with its standard deviation between splits.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw, in your own style.

        Returns
        -------
        Figure
        """
        table = self.table.assign(noise=self.table.noise.map(_noise_name))
        errors = table.groupby(["classifier", "noise"], sort=False).error.agg(["mean", "std"])
        dots = (100 * errors).reset_index()
        return plotting.plot_dots(dots, "Error, % (± standard deviation)", ax=ax)

    def _findings(self) -> Iterator[str]:
        if self.tests.empty:
            return
        if self.tests.p_value.isna().all():
            yield "One split cannot show whether a difference is beyond chance."
            return
        found = self.tests[self.tests.p_value < LEVEL]
        for first, second, noise, difference, p_value in found.itertuples(index=False):
            better, worse = (first, second) if difference < 0 else (second, first)
            yield (
                f"{better} errs less than {worse} by {100 * abs(difference):.2f} points, "
                f"with {_noise_name(noise)} (p = {p_value:.2g})."
            )
        if len(found) < len(self.tests):
            allowing = f", allowing for {len(self.tests)} comparisons" * (len(self.tests) > 1)
            yield (
                f"No {'other ' * bool(len(found))}difference is beyond chance at the {LEVEL:.0%} "
                f"level{allowing}. A small one may need more data to show."
            )


def compare_classifiers(
    digits: Any,
    pair: Any = None,
    classifiers: Mapping[str, Any] | None = None,
    *,
    noise: float | Sequence[float] = 0.0,
    noise_kind: str = "random",
    repeats: int = 10,
    cv: Any = 5,
    keep_models: bool = False,
    features: Any = None,
    groups: Any = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> ClassifierComparison:
    """Train and test classifiers on the same splits, and say which differences are real.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, or X
        Of digits, the training split is used, and copies count once.
    pair : two labels, None for all classes, or the y of X
    classifiers : dict, optional
        Estimators, pipelines or searches, by name. By default, the fuzzy hyperplane and the
        paper's rivals, each tuned over 15 settings within each training part. Rivals that take
        only two classes are left out if there are more, and WCS-FSVM beyond 2,000 rows.
    noise : float or list of floats, default=0
        Shares of the training labels to make wrong, up to 0.5. Test labels are never changed.
    noise_kind : {"random", "look-alike", "hard"}, default="random"
        Any digits get any other label; or that of the class most like their own; or half of the
        hardest digits get their closest rival's.
    repeats : int, default=10
        The number of splits.
    cv : int or scikit-learn splitter, default=5
        Each split tests on one of so many folds, by writer where writers are known. A splitter,
        or a list of splits, gives all the splits itself, and `repeats` is then ignored.
    keep_models : bool, default=False
        Keep the fitted classifier of each row of the table, in `models`.
    features : recipe's name, transformer or array, optional
        As for `analyze`, and learnt anew from each training part. X is used as it is, unless
        this is a transformer such as a scaler.
    groups : array, optional
        The writer of each row, if the digits do not say.
    seed, jobs, scheduler, progress
        As for `analyze`.

    Returns
    -------
    result
        Its `table` has a row a fit: classifier, noise, repeat and error. Its `tests` has a row
        for each two classifiers and level of noise: first, second, noise, difference (the first's
        error less the second's) and p_value. That allows for the overlap of the splits and for
        the number of rows in `tests`. Print it for the finding, or call ``plot(ax=None)``.
    """
    shares = list(dict.fromkeys(listed("noise", noise)))
    for share in shares:
        check_noise(share, noise_kind)
    check_number("repeats", repeats, least=1, whole=True)
    check_classifiers(classifiers)
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress
    with experiment(*shared) as (data, runner):
        splits = data.splits(cv, seed, repeats)
        names = list(classifiers or _rivals(data, data.fold(*splits[0]), None, seed))
        keys = list(product(shares, range(len(splits)), names))
        tasks = _tasks(data, splits, classifiers, names, shares, noise_kind, seed, keep_models)
        fits = runner.map("Fits", trial, prepared(runner, tasks), len(keys))

    misread, models = zip(*fits, strict=True)
    table = pd.DataFrame(keys, columns=["noise", "repeat", "classifier"])
    table = table[["classifier", "noise", "repeat"]].assign(error=list(map(np.mean, misread)))
    tests = _tests(dict(zip(keys, misread, strict=True)), names, shares, splits, data)
    setting = f"in {len(splits)} split{'s' * (len(splits) > 1)} of {data}"
    setting += f", with training labels made wrong {KINDS[noise_kind]}" * any(shares)
    return ClassifierComparison(table, tests, list(models) if keep_models else None, setting)


def check_classifiers(classifiers: Any) -> None:
    """Refuse all but None, or estimators by name."""
    if classifiers is None:
        return
    if not isinstance(classifiers, Mapping) or not classifiers:
        raise InputError(
            "classifiers must be a dict of names and estimators, such as {'svc': SVC()}"
        )
    for name, classifier in classifiers.items():
        if isinstance(classifier, type) or not hasattr(classifier, "get_params"):
            raise InputError(f"classifiers: {name!r} must be an instance of an estimator")


def _rivals(data: Data, fold: Fold, writers: np.ndarray | None, seed: int) -> dict[str, Any]:
    """Return searches with the same folds, the same gammas and as many values of C or ν."""
    widths, most_nu = gammas(fold.X), largest_nu(fold.y)
    by_cost = {"gamma": widths, "C": COSTS}
    by_nu = {"gamma": widths, "nu": [share * most_nu for share in _NUS]}
    rivals: dict[str, tuple[Any, Any]] = {"C-SVC": (SVC(), by_cost), "ν-SVC": (NuSVC(), by_nu)}
    if len(np.unique(fold.y)) == 2:
        rivals["par-ν-SVC"] = ParametricMarginSVC(), by_nu
        rivals["FSVM"] = FuzzySVC(membership=ClassCentreMembership()), by_cost
        if len(data.y) <= _MOST_DENSE:
            rivals["WCS-FSVM"] = WithinClassScatterSVC(membership=AffinityMembership()), by_cost
    rivals["fuzzy hyperplane"] = classifier_with({}, seed), by_cost
    inner = folds_of(fold.y, writers, _INNER_FOLDS, seed)
    return {name: WarmSearch(*rival, inner) for name, rival in rivals.items()}


def _tasks(
    data: Data,
    splits: Sequence[Split],
    classifiers: Mapping[str, Any] | None,
    names: list[str],
    shares: list[float],
    kind: str,
    seed: int,
    keep: bool,
) -> Iterator[tuple]:
    """Yield the arguments of each `trial`. All classifiers get the same wrong labels."""
    for share, (repeat, (train, test)) in product(shares, enumerate(splits)):
        fold, rng = data.fold(train, test), np.random.default_rng([seed, repeat])
        if share:
            fold = data.fold(train, test, plant_wrong_labels(fold.y, share, kind, rng, fold.X))
        writers = None if data.writers is None else data.writers[train]
        chosen = classifiers or _rivals(data, fold, writers, seed)
        yield from ((seeded(chosen[name], seed), fold, writers, keep) for name in names)


def seeded(estimator: Any, seed: int) -> Any:
    """Return a copy in which no `random_state` is left to chance."""
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def trial(model: Any, fold: Fold, writers: np.ndarray | None, keep: bool) -> tuple:
    """Return which test rows a classifier misreads, and the fitted classifier if it is wanted."""
    groups = {"groups": writers} if takes_groups(getattr(model, "cv", None)) else {}
    model.fit(fold.X, fold.y, **groups)
    return model.predict(fold.X_test) != fold.y_test, model if keep else None


def _tests(
    misread: Mapping[tuple, np.ndarray],
    names: list[str],
    shares: list[float],
    splits: Sequence[Split],
    data: Data,
) -> pd.DataFrame:
    rows = []
    for share, pair in product(shares, combinations(names, 2)):
        first, second = ([misread[share, k, name] for k in range(len(splits))] for name in pair)
        rows.append((*pair, share, *paired_test(first, second, splits, data.writers)))
    tests = pd.DataFrame(rows, columns=["first", "second", "noise", "difference", "p_value"])
    return tests.assign(p_value=holm(tests.p_value.to_numpy(float)))


def _noise_name(share: float) -> str:
    return f"{100 * share:g}% wrong" if share else "labels as given"
