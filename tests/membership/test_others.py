import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning

from digitfuzz import FuzzyHyperplaneSVC, membership
from digitfuzz.membership import FuzzyCMeans, as_membership

X, y = make_blobs(100, centers=[[0, 0], [6, 0]], random_state=0)


@pytest.mark.parametrize(
    "name", sorted({n for n in membership.__all__ if "Membership" in n} - {"ConstantMembership"})
)
def test_each_method_doubts_a_wrong_label_and_works_in_the_classifier(name):
    labels = y ^ (np.arange(100) == 0)
    model = FuzzyHyperplaneSVC(membership=getattr(membership, name)()).fit(X, labels)
    assert 0 < model.memberships_[0] == model.memberships_.min() < model.memberships_.max() <= 1
    assert model.alpha1_[0] == pytest.approx(model.memberships_[0])


def test_a_plain_function_gets_the_labels_and_cannot_spoil_the_rows():
    def mine(rows, labels):
        rows *= 0
        return np.where(labels == "a", 0.2, 0.8)

    rows, labels = X.copy(), np.array(["a", "b"])[y]
    assert_allclose(as_membership(mine).fit(rows, labels).memberships_, 0.2 + 0.6 * y)
    assert_allclose(membership.ConstantMembership(mine).fit(rows, labels).memberships_, 0.5)
    assert (rows == X).all() and as_membership("none") is None
    for bad in (lambda X, y: None, lambda X, y: 2 + y, lambda X, y: y[1:], [1], FuzzyCMeans, "x"):
        with pytest.raises(ValueError, match="membership"):
            as_membership(bad).fit(X, y)


def test_agreement_sees_past_a_clump_of_wrong_labels_and_spares_a_small_class():
    rows, labels = make_blobs([300, 20], centers=[[0] * 8, [4] * 8], random_state=0)
    mu = membership.AgreementMembership().fit(rows, labels).memberships_
    assert mu.min() == 1
    rows, labels = make_blobs(400, centers=[[0] * 8, [4] * 8], random_state=0)
    clump = cdist(rows[:1], rows)[0].argsort()[:20]
    labels[clump] ^= 1
    near = membership.NeighbourMembership().fit(rows, labels).memberships_
    mu = membership.AgreementMembership().fit(rows, labels).memberships_
    assert mu[clump].mean() < near[clump].mean() and np.delete(mu, clump).mean() > 0.99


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
