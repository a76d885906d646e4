"""Comparing classifiers on shared splits, with wrong labels planted in the training part."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC, NuSVC

from .._checks import InputError, counted
from ..analysis import classifier_with
from ..membership import AffinityMembership, ClassCentreMembership
from ..svm import FuzzySVC, ParametricMarginSVC, WithinClassScatterSVC
from ._data import Fold, experiment, listed, preparing
from ._result import ERROR, UNTUNED, Result, in_percent, noise_name, undecided
from ._search import COSTS, WarmSearch, gammas, largest_nu
from ._significance import LEVEL, error_of, tests_of
from ._splitting import InnerSplitter, fitted
from ._wrong_labels import KINDS, check_noise

_NUS = (0.03, 0.1, 0.25, 0.5, 0.75)  # as many as the costs; shares of the largest possible ν
_INNER_FOLDS = 3
_MOST_DENSE = 2000  # rows, beyond which WCS-FSVM's cubic time would dwarf the others'


def compare_classifiers(
    digits: Any,
    pair: Any = None,
    classifiers: Mapping[str, Any] | None = None,
    *,
    baseline: str | None = None,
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
) -> Result:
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
    baseline : str, optional
        The name of the one classifier against which the others are tested. Fewer tests can
        show smaller differences.
    noise : float or list of floats, default=0
        Shares of the training labels to make wrong, up to 0.5. Test labels are never changed.
    noise_kind : {"random", "look-alike", "hard", "machine", "stray"}, default="random"
        Any digits get any other label; or that of the class most like their own; or half of the
        hardest digits get their closest rival's; or a weak classifier's mistakes become labels;
        or digits of other classes than the pair's take the place of some.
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
        The writer of each row, if the digits do not say. Every splitter is given the writers,
        also within a search, and a search's number of folds is dealt by writer.
    seed, jobs, scheduler, progress
        As for `analyze`.

    Returns
    -------
    result
        Print it for the findings, or call ``plot(ax=None)``. Its tables are:

        - `table`, a row a fit: classifier, noise, repeat, error, and detection, the chance that
          a wrong label has a lower membership than a right one.
        - `errors`, a row a classifier and noise: error, and its 95% interval low and high.
        - `tests`: first, second, noise, difference (the first's error less the second's),
          p_value, which allows for the number of tests, the interval low and high, which does
          not, and whether there are too_few_splits to tell.
        - `changed`, a row a wrong label: noise, repeat, row (in the training part, as in a
          model's `memberships_`), id, the true label, and the one given.
    """
    check_noise(shares := list(dict.fromkeys(listed("noise", noise))), noise_kind)
    check_classifiers(classifiers)
    shared = digits, pair, features, groups, seed, jobs, scheduler, progress, repeats
    with experiment(*shared, noise_kind) as (data, runner):
        splits = data.splits(cv, seed, number=repeats)
        with preparing(runner):
            noisy = data.noisy_folds(splits, shares, noise_kind, seed)
        keys, tasks = [], []
        for share, repeat in product(shares, range(len(splits))):
            fold = noisy[share][repeat]
            models = classifiers or _rivals(fold, len(data.chosen), seed)
            keys += [(name, share, repeat) for name in models]
            tasks += [(one, fold, data.y[fold.rows], seed, keep_models) for one in models.values()]
        if baseline is not None and baseline not in models:
            raise InputError(f"baseline must be one of the names {list(models)}; got {baseline!r}")
        wrong, detection, kept = zip(*runner.map("Fits", trial, tasks, len(tasks)), strict=True)

    table = pd.DataFrame(keys, columns=["classifier", "noise", "repeat"])
    misread: dict[tuple[float, Any], list[np.ndarray]] = {}
    for (name, share, _), rows in zip(keys, wrong, strict=True):
        misread.setdefault((share, name), []).append(rows)
    errors = pd.DataFrame(
        {"classifier": name, "noise": share} | error_of(rows, splits, data.writers, alike=True)
        for (share, name), rows in misread.items()
    )
    against = [(name, baseline) for name in models if name != baseline]
    pairs = combinations(models, 2) if baseline is None else against
    tests, untuned = tests_of(misread, pairs, splits, data.writers), _are_untuned(models)
    setting = f"in {counted(len(splits), 'split')} of {data.in_words(splits)}"
    setting += f", with training labels made wrong {KINDS[noise_kind]}" * any(shares)
    labels = ["Wrong training labels, %"] * (len(shares) > 1) + [ERROR]
    return Result(
        [*_findings(errors, tests, setting), *[UNTUNED] * untuned],
        (in_percent(errors.classifier, 100 * errors.noise, errors), *labels),
        table=table.assign(error=list(map(np.mean, wrong)), detection=detection),
        errors=errors,
        tests=tests,
        changed=data.changed(noisy),
        models=list(kept) if keep_models else None,
        untuned=untuned,
    )


def _findings(errors: pd.DataFrame, tests: pd.DataFrame, setting: str) -> Iterator[str]:
    errors = errors.pivot_table("error", "classifier", "noise", sort=False)
    errors = errors.rename(columns=noise_name).rename_axis(index=None, columns=None)
    yield f"Mean error {setting}:\n{errors.to_string(float_format='{:.2%}'.format)}"
    for test in tests[tests.p_value < LEVEL].itertuples():
        better, worse = (test.first, test.second)[:: 1 if test.difference < 0 else -1]
        yield (
            f"{better} errs less than {worse} by {100 * abs(test.difference):.2f} points, "
            f"with {noise_name(test.noise)} (p = {test.p_value:.2g})."
        )
    yield from undecided(tests)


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


def _rivals(fold: Fold, rows: int, seed: int) -> dict[str, Any]:
    """Return searches with the same folds, the same gammas and as many values of C or ν."""
    widths, most_nu = gammas(fold.X), largest_nu(fold.y)
    by_cost = {"gamma": widths, "C": COSTS}
    by_nu = {"gamma": widths, "nu": [share * most_nu for share in _NUS]}
    rivals: dict[str, tuple[Any, Any]] = {"C-SVC": (SVC(), by_cost), "ν-SVC": (NuSVC(), by_nu)}
    if len(np.unique(fold.y)) == 2:
        rivals["par-ν-SVC"] = ParametricMarginSVC(), by_nu
        rivals["FSVM"] = FuzzySVC(membership=ClassCentreMembership()), by_cost
        if rows <= _MOST_DENSE:
            rivals["WCS-FSVM"] = WithinClassScatterSVC(membership=AffinityMembership()), by_cost
    rivals["fuzzy hyperplane"] = classifier_with({}, seed), by_cost
    inner = list(InnerSplitter(_INNER_FOLDS, fold.groups, seed).split(fold.X, fold.y))
    return {name: WarmSearch(*rival, inner) for name, rival in rivals.items()}


def trial(estimator: Any, fold: Fold, truth: np.ndarray, seed: int, keep: bool) -> tuple:
    """Return which test rows are misread, how well μ detects wrong labels, and the model."""
    model = last = fitted(estimator, fold.X, fold.y, fold.groups, seed)
    while hasattr(last, "best_estimator_") or hasattr(last, "steps"):
        last = last.best_estimator_ if hasattr(last, "best_estimator_") else last[-1]
    mu, is_right = getattr(last, "memberships_", ()), fold.y == truth
    can_detect = np.shape(mu) == truth.shape and not is_right.all()
    detection = roc_auc_score(is_right, mu) if can_detect else np.nan
    return model.predict(fold.X_test) != fold.y_test, detection, model if keep else None


def _are_untuned(classifiers: Mapping[str, Any]) -> bool:
    """Say whether the memberships differ, and one of them is in a classifier with no search."""
    kinds, untuned = set(), False
    for classifier in classifiers.values():
        params = {name.rpartition("__")[2]: one for name, one in classifier.get_params().items()}
        kinds.add(repr(params.get("membership")))
        untuned |= params.get("membership") is not None and "cv" not in params
    return untuned and len(kinds) > 1
