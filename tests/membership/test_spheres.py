import numpy as np
import pytest
from helpers import failed_checks
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, average_precision_score
from sklearn.svm import OneClassSVM

from digitfuzz import SphereMembership, membership
from digitfuzz.membership import MultiSphereClustering
from digitfuzz.membership._spheres import Spheres


@pytest.mark.parametrize("name", sorted(set(membership.__all__) - {"s_curve"}))
def test_estimator_checks(name):
    assert failed_checks(getattr(membership, name)()) == {}


@pytest.mark.parametrize("count", [1, 2, 3, 6])
@pytest.mark.parametrize("dimensions", [2, 30])
def test_the_number_of_spheres_is_found(count, dimensions):
    centres = np.zeros((count, dimensions))
    centres[:, :2] = 20 * np.array(np.divmod(range(count), 2)).T
    X, truth = make_blobs(100 * count, centers=centres, random_state=0)
    model = MultiSphereClustering().fit(X)
    assert model.n_spheres_ == count
    assert adjusted_rand_score(truth, model.labels_) == 1


def test_one_sphere_is_scikit_learns_one_class_svm():
    X = np.random.default_rng(0).normal(size=(200, 3))
    model = Spheres.around(X, gamma=0.2, outside=0.2)
    expected = OneClassSVM(gamma=0.2, nu=0.2, tol=1e-9).fit(X).decision_function(X) / (0.2 * 200)
    assert_allclose((model.radii**2 - model.distances(X) ** 2)[:, 0] / 2, expected, atol=1e-4)


@pytest.mark.parametrize("lambda1", [0, 2, -0.5])
def test_eqs_31_and_32(lambda1):
    X = np.random.default_rng(0).normal(size=(100, 2))
    model = MultiSphereClustering(lambda1=lambda1).fit(X)
    D, R = model.distances(2 * X), model.radii_
    inside = 0.5 * (1 - D / R) / (1 + lambda1 * D / R) + 0.5
    outside = 0.5 / (1 + (D - R) / (R * (1 + lambda1)))
    assert_allclose(model.memberships(2 * X), np.where(D <= R, inside, outside))


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(0, 2)), min_size=1, max_size=30
    )
)
def test_identical_rows_and_tiny_classes_stay_in_range(rows):
    rows = np.array(rows)
    mu = SphereMembership().fit(rows[:, :2], rows[:, 2]).memberships_
    assert mu.min() > 0 and mu.max() <= 1


def test_memberships_alone_find_flipped_labels(twos_and_sevens):
    X, y = twos_and_sevens
    precisions = []
    for seed in range(3):
        rows, flipped = np.random.default_rng(seed).permutation(1200)[:600], np.arange(600) < 120
        model = SphereMembership().fit(X[rows], np.where(flipped, 9 - y[rows], y[rows]))
        precisions.append(average_precision_score(flipped, -model.memberships_))
        assert 100 < model.spheres_.query("disowned")["size"].sum() < 150
        assert not model.spheres_.disowned[model.sphere_of_].any()
    assert np.mean(precisions) >= 0.93


def test_a_small_class_is_not_outvoted_by_a_large_one(twos_and_sevens):
    X, y = twos_and_sevens
    rows = np.r_[np.flatnonzero(y == 2), np.flatnonzero(y == 7)[:20]]
    spheres = SphereMembership().fit(X[rows], y[rows]).spheres_
    assert spheres.query("label == 7 and not disowned")["size"].sum() >= 16


def test_a_rare_style_beside_another_class_is_kept_and_wrong_labels_there_are_not():
    rng = np.random.default_rng(0)
    y = np.repeat(range(10), 2000)
    X = rng.normal(size=(len(y), 10)) + 20 * np.eye(10)[y]
    X[:30] = X[2000:2030] + 7 * np.eye(10)[0]  # 1.5% of class 0, nearest to class 1
    X[30:60] = rng.normal(size=(30, 10)) + 20 * np.eye(10)[2]
    mu = SphereMembership(min_share=0, max_samples=600).fit(X, y).memberships_
    assert np.median(mu[:30]) > 0.45 and mu[30:60].max() < 0.25


def test_any_row_is_located_as_a_training_row_is(twos_and_sevens):
    X, y = (part[::2] for part in twos_and_sevens)
    model = SphereMembership(lambda1=-0.9).fit(X[::2], y[::2])
    found = model.locate(X, y)
    assert_allclose(found.membership[::2], model.memberships_, atol=1e-4)
    assert (found.sphere[::2] == model.sphere_of_).all()
    assert_allclose(found.radius, model.spheres_.radius[found.sphere])
    assert ((found.distance < found.radius) == (found.membership > 0.5)).all()
    assert np.mean(model.locate(X).label == y) > 0.95
    assert model.locate(X, 9 - y).membership.median() < 0.3
    with pytest.raises(ValueError, match=r"label 3, and the classes are \[2, 7\]"):
        model.locate(X[:1], [3])


def test_the_rows_at_one_half_are_those_that_fix_the_sphere():
    X = np.random.default_rng(0).normal(size=(200, 50))
    model = SphereMembership(gamma=0.005).fit(X[:100], np.zeros(100))
    half = abs(model.locate(X).membership - 0.5) < 1e-5
    weights = OneClassSVM(gamma=0.005, nu=0.1, tol=1e-9).fit(X[:100])
    assert np.flatnonzero(half).tolist() == weights.support_[weights.dual_coef_[0] < 1].tolist()
