import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

from digitfuzz import FuzzyHyperplaneSVC, membership
from digitfuzz.membership import FuzzyCMeans

X, y = make_blobs(100, centers=[[0, 0], [6, 0]], random_state=0)


@pytest.mark.parametrize(
    "name", [name for name in membership.__all__ if name.endswith("Membership")]
)
def test_each_method_doubts_a_wrong_label_and_works_in_the_classifier(name):
    labels = y ^ (np.arange(100) == 0)
    model = FuzzyHyperplaneSVC(membership=getattr(membership, name)()).fit(X, labels)
    assert 0 < model.memberships_[0] == model.memberships_.min() < model.memberships_.max() <= 1
    assert model.alpha1_[0] == pytest.approx(model.memberships_[0])


def test_worked_examples():
    line, labels = np.array([[0], [1], [5], [6.5], [10], [11]]), [0, 0, 0, 1, 1, 1]
    centre = membership.ClassCentreMembership(delta=1).fit(line, labels)
    assert_allclose(centre.memberships_[:3], [0.5, 0.75, 0.25])
    neighbours = membership.NeighbourMembership(2, floor=0.2, power=1).fit(line, labels)
    assert_allclose(neighbours.memberships_, [1, 1, 0.6, 0.6, 1, 1])
    # Two rows lie on their sphere, whose centre is their mean.
    assert_allclose(
        membership.AffinityMembership().fit(line[:4], [0, 0, 1, 1]).memberships_, 0.4, atol=1e-4
    )
    assert_allclose(membership.s_curve([0, 1, -2, 3, 8]), [0, 0.5, 1, 1, 1])


@pytest.mark.parametrize("m", [1.05, 2, 3])
def test_cmeans_reaches_its_fixed_point(m):
    model = FuzzyCMeans(fuzzifier=m, tol=1e-14).fit(X)
    closeness = cdist(X, model.cluster_centers_) ** (-2 / (m - 1))
    assert_allclose(model.memberships_, closeness / closeness.sum(axis=1, keepdims=True))
    weights = model.memberships_**m
    assert_allclose(model.cluster_centers_, weights.T @ X / weights.sum(axis=0)[:, None], atol=1e-5)
    assert_allclose(model.memberships(model.cluster_centers_), np.eye(2))


def test_cmeans_cap_warns():
    with pytest.warns(ConvergenceWarning):
        FuzzyCMeans(max_iter=1).fit(X)
