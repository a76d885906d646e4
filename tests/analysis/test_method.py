"""The analysis against the public estimator, refitted by hand."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import findings
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from digitfuzz import analyze, load_run
from digitfuzz._belief import labels_without
from digitfuzz._statistics import assign_folds
from digitfuzz.membership import NeighbourMembership
from digitfuzz.preprocessing import DigitNormalizer, ToneFeatures

FIXED = {"C": 4.0, "gamma": 1.0, "tol": 1e-6, "membership__lambda1": -0.9}


class ByLength(BaseEstimator):
    def fit(self, X, y):
        self.memberships_ = 1 / (1 + X.var(axis=1).argsort().argsort() / len(X))
        return self


def laplacian(X, Y):
    return np.exp(-np.abs(X[:, None] - Y).sum(axis=2) / 10)


@pytest.fixture(scope="module")
def digits(sample):
    """150 training digits of three classes, and 45 test digits."""
    some = sample.select(4, 7, 9).subset(slice(195))
    return replace(some, splits=np.repeat(["train", "test"], [150, 45]))


@pytest.fixture(scope="module")
def X(digits):
    """Signed features."""
    tone = ToneFeatures().fit_transform(digits.images)
    return PCA(12, random_state=0).fit_transform(tone).astype(float)


def predicted_outputs(model, X):
    centres, spreads = model.decision_function(X), model.spread(X)
    return centres.max(axis=1), spreads[np.arange(len(X)), centres.argmax(axis=1)]


@pytest.mark.parametrize(
    "params",
    [
        FIXED,
        FIXED | {"vagueness": 0.4, "margin_width": 0.8, "class_weight": {4: 3}, "gamma": "scale"},
        {"C": 4.0, "gamma": 1.0, "tol": 1e-6, "membership": ByLength(), "kernel": "poly"},
    ],
    ids=["spheres", "settings", "own membership"],
)
def test_each_fold_is_scored_by_the_estimator_fitted_without_it(digits, X, params):
    result = analyze(digits, features=X, params=params)
    best = result.samples.best[:150].to_numpy(int)
    folds = assign_folds(np.searchsorted([4, 7, 9], best), np.arange(150), np.full(150, ""), 0).of
    lessons = labels_without(result.cases.evidence, np.full(195, ""), np.r_[folds, [-1] * 45])
    for fold in (0, 9):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        y, p_wrong = (part[rest] for part in lessons[fold])
        model = clone(result.classifier).fit(X[rest], y.astype(int), sample_weight=1 - p_wrong)
        found = result.unlabelled.loc[held]
        assert_allclose([found.centre, found.spread], predicted_outputs(model, X[held]), atol=1e-4)
        assert_array_equal(result.samples.predicted[held], model.predict(X[held]))


def test_the_final_model_learns_the_best_label(digits, X):
    labels = digits.labels.copy()
    flipped = np.flatnonzero(labels == 7)[:1]
    labels[flipped] = 4
    params = {"C": 64.0, "gamma": 8.0, "tol": 1e-6, "membership": None}
    result = analyze(replace(digits, labels=labels), features=X, params=params)
    naive = clone(result.classifier).fit(X[:150], labels[:150])
    assert result.samples.verdict[flipped].tolist() == ["mislabelled"]
    assert result.samples.best[flipped].tolist() == [7]
    assert naive.predict(X[flipped]) == 4 and result.classifier.predict(X[flipped]) == 7


def test_a_reviewed_digit_has_full_weight_and_membership(digits, X):
    labels = digits.labels.copy()
    labels[row := np.flatnonzero(labels == 7)[0]] = 4
    spoilt, kept = replace(digits, labels=labels), {digits.ids[row]: "keep"}
    doubted, reviewed = (
        analyze(spoilt, features=X, params=FIXED, corrections=corrections)
        for corrections in (None, kept)
    )
    assert doubted.samples.membership[row] < 0.5
    assert reviewed.classifier.memberships_[row] == 1
    assert reviewed.classifier.alpha1_[row].max() == pytest.approx(FIXED["C"], rel=0.05)


def test_the_search_for_gamma_goes_on_for_your_own_features(digits):
    """Five stripes need a narrower kernel than any recipe does."""
    X = np.random.default_rng(0).uniform(0, 5, (195, 1))
    result = analyze(replace(digits, labels=X.astype(int).sum(axis=1) % 2), features=X)
    assert result.classifier.gamma > 3 / X.var() and result.summary["train"]["error"] < 0.1


def test_the_final_model_has_the_spheres_memberships_and_scores_the_test_digits(digits, X):
    result = analyze(digits, features=X, params=FIXED)
    model = result.classifier
    best = result.samples.best[:150].to_numpy(int)
    expected, is_kept = (
        clone(model.membership).fit(X[:150], best).memberships_,
        best == digits.labels[:150],
    )
    assert np.ptp(expected) > 0.5 and is_kept.mean() > 0.98
    for found in (model.memberships_, model.membership_.memberships_):
        assert_allclose(found, expected, atol=1e-6)
    assert_allclose(result.samples.membership[:150][is_kept], expected[is_kept], atol=1e-6)
    assert (model.alpha1_.max(axis=1) <= 4 * expected + 1e-9).all()
    assert_array_equal(result.samples.predicted[150:], model.predict(X[150:]))
    assert_allclose(
        result.unlabelled.decision[150:], model.fuzzy_decision(X[150:]).max(1), atol=1e-5
    )


def test_signed_features_do_as_well_as_an_svc(digits, X):
    peer = 1 - cross_val_score(SVC(C=10), X[:150], digits.labels[:150], cv=10).mean()
    assert analyze(digits, features=X).summary["train"]["error"] <= peer + 0.02


@pytest.mark.parametrize(
    "features", ["tone", make_pipeline(PCA(60, random_state=0), LinearDiscriminantAnalysis())]
)
def test_random_labels_score_as_chance(sample, features):
    """Any leak of a digit's label into its own score shows as skill, since this C memorises."""
    digits = sample.select(3).subset(slice(200))
    labels = np.random.default_rng(0).integers(0, 2, 200)
    params = {"C": 100.0, "gamma": 8.0, "membership__lambda1": 0}
    result = analyze(replace(digits, labels=labels), features=features, params=params)
    assert result.summary["train"]["error"] > 0.4
    assert result.summary["too_weak"] and findings(result, "look at the ink")
    assert "mislabelled" not in set(result.samples.verdict)


@pytest.mark.parametrize(
    "params",
    [
        {"kernel": "linear", "membership": "NeighbourMembership", "membership__floor": 0.5},
        {"kernel": "sigmoid", "membership": None, "zero_width": 0.75},
        {"kernel": "vague_sigmoid", "class_weight": {4: 2}},
    ],
    ids=lambda params: params["kernel"],
)
def test_any_setting_is_used_stored_and_predicts(digits, params, tmp_path):
    result = analyze(digits, params=params)
    assert result.summary["train"]["error"] < 0.3  # a guess would have 0.6
    result.save(tmp_path)
    loaded, test = load_run(tmp_path), digits.select(split="test")
    for model in (result.classifier, loaded.classifier):
        found = model.get_params()
        assert all(found[name] == value for name, value in params.items() if name != "membership")
        assert isinstance(model.membership, NeighbourMembership) == ("membership__floor" in params)
    assert list(loaded.predict(test).predicted) == list(result.samples.predicted[150:])
    assert_allclose(loaded.predict(test).decision, result.unlabelled.decision[150:], atol=1e-3)


@pytest.mark.parametrize("own", ["kernel", "array", "transformer"])
def test_a_stored_run_says_when_it_needs_the_users_code(digits, X, own, tmp_path):
    test, transformer = digits.select(split="test"), make_pipeline(DigitNormalizer(), PCA(12))
    params = {"kernel": laplacian, "membership": ByLength()} if own == "kernel" else FIXED
    result = analyze(digits, features=transformer if own == "transformer" else X, params=params)
    given = None if own == "transformer" else X[150:]
    assert list(result.predict(test, given).predicted) == list(result.samples.predicted[150:])
    result.save(tmp_path)
    loaded = load_run(tmp_path)
    assert_array_equal(loaded.surroundings([0]).neighbours, result.surroundings([0]).neighbours)
    with pytest.raises(ValueError, match=f"your own {own}"):
        loaded.predict(test, X[150:] if own == "kernel" else None)


def test_an_array_follows_the_digits_through_a_pair_and_corrections(digits, X):
    kept = np.isin(digits.labels, (4, 9)) & (np.arange(195) > 0)
    whole = analyze(digits, (4, 9), features=X, params=FIXED, corrections={digits.ids[0]: "drop"})
    chosen = analyze(digits.subset(kept), features=X[kept], params=FIXED)
    assert list(whole.samples.id) == list(chosen.samples.id)
    # The dropped digit moves the spheres a little. Rows that were out of step would be off by 1.
    assert_allclose(whole.samples.centre, chosen.samples.centre, atol=0.15)


def test_a_solve_that_stops_short_is_reported(digits, X):
    with pytest.warns(ConvergenceWarning):
        analyze(digits, features=X, params=FIXED | {"max_iter": 3})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"params": {"v": 0.3}}, "no parameter 'v'; the parameters are .*vagueness"),
        ({"params": {"membership": None, "membership__lambda1": 0}}, "no parameter"),
        ({"params": {"membership": "Sphere"}}, "one of 'none', .*'SphereMembership'"),
        ({"params": {"kernel": "cubic"}}, "kernel must be one of"),
        ({"params": {"zero_width": 1}, "review": 0.1}, "not both"),
        ({"features": "tones"}, "no recipe 'tones'; choose from tone"),
        ({"features": np.ones((150, 3))}, "each of the 195 digits"),
        ({"features": np.full((195, 3), np.nan)}, "row 0 contains NaN"),
    ],
)
def test_a_wrong_setting_is_named(digits, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        analyze(digits, **arguments)


def test_clean_digits_get_the_large_cost_that_rare_styles_need(sample):
    assert analyze(sample.select(3, 8).subset(slice(120))).classifier.C == 128
