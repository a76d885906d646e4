import numpy as np
import pytest
from helpers import failed_checks
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from digitfuzz import FuzzyHyperplaneSVC, SphereMembership, svm
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures
from digitfuzz.svm import hyperplanes_of, restore

X, y = make_moons(120, noise=0.3, random_state=0)


@pytest.mark.parametrize(
    "estimator",
    [
        FuzzyHyperplaneSVC(),
        svm.FuzzySVC(),
        svm.WithinClassScatterSVC(),
        svm.ParametricMarginSVC(nu=0.1),
        svm.VagueSigmoidSVC(),
        svm.VagueSigmoidSVC(form="literal"),
    ],
    ids=repr,
)
def test_estimator_checks(estimator):
    assert failed_checks(estimator) == {}


@given(st.integers(-20, 20), st.integers(0, 20), st.integers(0, 20))
def test_degree_is_eq_26_as_printed(centre, spread, zero):
    alpha, beta = (centre + spread) - zero, (centre - spread) + zero
    if alpha * beta > 0:
        expected = float(alpha > 0)
    else:
        expected = 0.5 * (1 + (alpha + beta) / (max(abs(alpha), abs(beta)) or 1))
    assert svm.fuzzy_degree(centre, spread, zero) == pytest.approx(expected)


@pytest.mark.parametrize("membership", [None, SphereMembership()])
def test_zero_weight_is_removal_and_support_indexes_the_callers_rows(membership):
    kept = np.arange(120) % 3 > 0
    weighted = FuzzyHyperplaneSVC(membership=membership).fit(X, y, sample_weight=kept)
    removed = FuzzyHyperplaneSVC(membership=membership).fit(X[kept], y[kept])
    assert_array_equal(weighted.fuzzy_decision(X), removed.fuzzy_decision(X))
    assert_array_equal(X[weighted.support_], removed.support_vectors_)
    assert set(weighted.kinds_[~kept]) == {"normal"}


def test_kinds_match_how_far_each_row_exceeds_the_fuzzy_one():
    model = FuzzyHyperplaneSVC(tol=1e-8).fit(X, y)
    degree = svm.fuzzy_degree((2 * y - 1) * model.decision_function(X) - 1, model.spread(X), 0.5)
    assert set(model.kinds_) == {"normal", "support", "margin-error"}
    assert_allclose(degree[model.kinds_ == "normal"], 1)
    assert_allclose(degree[model.kinds_ == "margin-error"], 0)
    assert model.fuzzy_width_ == pytest.approx(abs(model.spread(X)).mean())


def test_a_plain_function_gives_memberships_to_the_rows_that_have_weight():
    def nearness(rows, labels):
        return 1 / (1 + abs(rows[:, 0] - labels))

    weight = np.arange(len(y)) % 3
    by_function = FuzzyHyperplaneSVC(membership=nearness).fit(X, y, sample_weight=weight)
    ready = FuzzyHyperplaneSVC().fit(X, y, sample_weight=weight, memberships=nearness(X, y))
    assert_allclose(by_function.memberships_, nearness(X, y) * (weight > 0))
    assert_allclose(by_function.decision_function(X), ready.decision_function(X))


def test_output_membership_is_a_triangle():
    model = FuzzyHyperplaneSVC().fit(X, y)
    values = model.decision_function(X[:1]) + model.spread(X[:1]) * np.array([-2, -0.5, 0, 0.25, 1])
    assert_allclose(model.output_membership(X[:1], values), [[0, 0.5, 1, 0.75, 0]], atol=1e-9)


def test_zero_width_moves_the_band_without_a_refit():
    model = FuzzyHyperplaneSVC().fit(X, y)
    narrow, wide = (model.set_params(zero_width=w).fuzzy_decision(X) % 1 > 0 for w in (0.8, 1.6))
    assert wide[narrow].all() and wide.sum() > narrow.sum() > 0
    assert not hasattr(model, "predict_proba")


def test_pipeline_in_a_grid_search(sample):
    digits = sample.select(2, 7).subset(slice(200))
    model = make_pipeline(
        DigitNormalizer(), GradientFeatures(), FuzzyHyperplaneSVC(membership=SphereMembership())
    )
    grid = {
        "fuzzyhyperplanesvc__membership__lambda1": [0, 1],
        "gradientfeatures": [GradientFeatures(), "passthrough"],
    }
    scores = (
        GridSearchCV(model, grid, cv=3)
        .fit(digits.images, digits.labels)
        .cv_results_["mean_test_score"]
    )
    assert scores.min() > 0.94


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", np.nan),
        ("C", "1"),
        ("vagueness", 0),
        ("margin_width", 1.5),
        ("zero_width", -1),
        ("gamma", np.inf),
        ("gamma", "wide"),
        ("kernel", "cubic"),
        ("solver", "lbfgs"),
        ("tol", 0),
        ("max_iter", 0),
        ("degree", 1.5),
        ("cache_size", -1),
        ("membership", [1, 1]),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        FuzzyHyperplaneSVC(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": X * np.nan}, "NaN"),
        ({"y": y * 0}, "only one class"),
        ({"sample_weight": y}, "class 0 is empty: all its sample weights"),
        ({"sample_weight": y - 0.5}, "sample_weight must not be negative"),
        ({"memberships": 1 - y}, "class 1 is empty: all its memberships"),
        ({"memberships": y + 0.5}, "at most 1"),
        ({"memberships": [1, 1]}, "each of 120 rows"),
    ],
)
def test_bad_data_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        FuzzyHyperplaneSVC().fit(**{"X": X, "y": y} | arguments)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_float32_far_from_the_origin_predicts_as_float64(kernel):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(80, 3)) + 1000).astype(np.float32)
    model = FuzzyHyperplaneSVC(kernel=kernel, gamma=1).fit(X, X[:, 0] > 1000)
    difference = model.decision_function(X) - model.decision_function(X.astype(float))
    assert abs(difference).max() < 1e-3


def test_a_stored_classifier_says_why_it_lacks_what_training_gives():
    fitted = FuzzyHyperplaneSVC().fit(X, y)
    stored = restore(FuzzyHyperplaneSVC(), fitted.classes_, hyperplanes_of(fitted))
    for name in {name for name in vars(fitted) if name.endswith("_")} - set(vars(stored)):
        with pytest.raises(AttributeError, match=f"only predicts, and has no {name}"):
            getattr(stored, name)
    with pytest.raises(AttributeError, match="has no attribute 'membership_'"):
        fitted.membership_  # noqa: B018
