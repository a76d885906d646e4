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
