from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning

from digitfuzz import FuzzyHyperplaneSVC
from digitfuzz.svm import FuzzySVC, VagueSigmoidSVC, fuzzy_degree

X, y = make_blobs(120, n_features=3, centers=4, cluster_std=4, random_state=0)
X /= 10


def worst_contests(model, X, method):
    """Fit each pair alone, and pick each class's contest by its least centre."""
    centres, values = np.full((2, len(X), 4, 4), np.inf)
    for first, second in combinations(range(4), 2):
        rows = np.isin(y, (first, second))
        pair = clone(model).fit(X[rows], y[rows])
        centres[:, second, first] = pair.decision_function(X)
        centres[:, first, second] = -centres[:, second, first]
        if method == "spread":
            values[:, first, second] = values[:, second, first] = pair.spread(X)
    values = values if method == "spread" else centres
    return np.take_along_axis(values, centres.argmin(axis=2)[..., None], 2)[..., 0]


@pytest.mark.parametrize("rows", [X, X + 3], ids=["signed", "positive"])
@pytest.mark.parametrize("kernel", ["rbf", "poly", "vague_sigmoid"])
def test_each_class_is_held_against_its_strongest_rival(rows, kernel):
    model = FuzzyHyperplaneSVC(kernel=kernel, gamma=0.3, zero_width=0.9, tol=1e-8).fit(rows, y)
    centres, spreads = (worst_contests(model, rows, m) for m in ("decision_function", "spread"))
    assert_allclose(model.decision_function(rows), centres, atol=1e-4)
    assert_allclose(model.spread(rows), spreads, atol=1e-4)
    assert_allclose(model.fuzzy_decision(rows), fuzzy_degree(centres, spreads, 0.9), atol=1e-3)
    assert_array_equal(model.predict(rows), centres.argmax(axis=1))
    assert_array_equal(rows[model.support_], model.support_vectors_)


def test_the_vague_classifier_follows_the_same_rule():
    model = VagueSigmoidSVC(tol=1e-8).fit(X, y)
    expected = worst_contests(model, X, "decision_function")
    assert_allclose(model.decision_function(X), expected, atol=1e-4)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 2 / 3, 1: 2}])
def test_a_class_weight_is_a_sample_weight(class_weight):
    labels = 1 * (y == 0)
    weighted = FuzzyHyperplaneSVC().fit(X, labels, sample_weight=np.where(labels, 2, 2 / 3))
    model = FuzzyHyperplaneSVC(class_weight=class_weight).fit(X, labels)
    assert_allclose(model.decision_function(X), weighted.decision_function(X), atol=1e-6)


def test_a_pair_that_did_not_converge_is_reported():
    with pytest.warns(ConvergenceWarning):
        FuzzyHyperplaneSVC(max_iter=2).fit(X, y)


@pytest.mark.parametrize(
    ("model", "labels"),
    [(FuzzyHyperplaneSVC(), y == 0), (FuzzySVC(), y == 0), (FuzzyHyperplaneSVC(), y.clip(0, 2))],
)
@pytest.mark.parametrize("argument", ["sample_weight", "memberships"])
def test_weights_too_small_to_learn_from_are_reported(model, labels, argument):
    with pytest.warns(UserWarning, match="predicts only one class"):
        model.fit(X, labels, **{argument: np.full(120, 1e-4)})
    assert len(set(model.predict(X))) == 1


@pytest.mark.parametrize("shift", [0, 3], ids=["signed", "positive"])
def test_tiny_pairs_agree_with_cvxopt(shift):
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(range(5), [4, 4, 4, 6, 6]))
    rows = rng.normal(size=(len(labels), 3)) + shift
    given = {"sample_weight": rng.uniform(0.5, 2, 24), "memberships": rng.uniform(0.2, 1, 24)}
    ours, theirs = (
        FuzzyHyperplaneSVC(C=3, gamma=0.5, tol=1e-7, solver=solver).fit(rows, labels, **given)
        for solver in ("smo", "cvxopt")
    )
    assert_allclose(ours.objective_, theirs.objective_, rtol=1e-6)
    assert_allclose(ours.fuzzy_width_, theirs.fuzzy_width_, atol=1e-3)
    assert_allclose(ours.decision_function(rows), theirs.decision_function(rows), atol=1e-3)
    assert_allclose(ours.spread(rows), theirs.spread(rows), atol=1e-3)


@pytest.mark.parametrize("absent", [[0], [3], [1, 2]])
@pytest.mark.parametrize("params", [{"class_weight": "balanced"}, {"kernel": "vague_sigmoid"}])
def test_a_class_without_weight_keeps_its_column_and_is_never_predicted(absent, params):
    kept = ~np.isin(y, absent)
    model = FuzzyHyperplaneSVC(**params).fit(X, y, sample_weight=kept)
    assert model.decision_function(X).shape == (120, 4)
    assert_array_equal(model.predict(X), clone(model).fit(X[kept], y[kept]).predict(X))


def test_bagging_adds_up_members_that_drew_no_row_of_a_rare_class():
    labels = np.where(np.arange(120) == 0, 0, 1 + y % 2)
    bag = BaggingClassifier(FuzzyHyperplaneSVC(), random_state=0).fit(X, labels)
    assert any(0 not in rows for rows in bag.estimators_samples_)
    assert np.mean(bag.decision_function(X).argmax(axis=1) == bag.predict(X)) > 0.9
