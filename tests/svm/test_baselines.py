import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from digitfuzz.svm import FuzzySVC, ParametricMarginSVC, WithinClassScatterSVC

X, y = make_moons((45, 35), noise=0.3, random_state=0, shuffle=False)
sign, K, mu = 2 * y - 1, rbf_kernel(X, gamma=1), np.random.default_rng(0).uniform(0.1, 1, 80)


@pytest.mark.parametrize("model", [FuzzySVC(3), WithinClassScatterSVC(3, beta=0)], ids=repr)
def test_memberships_are_an_svcs_sample_weights(model):
    expected = SVC(C=3, gamma=1, tol=1e-8).fit(X, y, sample_weight=mu).decision_function(X)
    found = model.set_params(gamma=1, tol=1e-8).fit(X, y, memberships=mu).decision_function(X)
    assert_allclose(found, expected, atol=1e-5)


def test_wcs_closes_the_gap_to_its_primal():
    model = WithinClassScatterSVC(3, beta=2, gamma=1, tol=1e-8).fit(X, y, memberships=mu)
    M = block_diag(*(n / 80 * (np.eye(n) - 1 / n) for n in (45, 35)))
    a, losses = model.dual_coef_, np.maximum(1 - sign * model.decision_function(X), 0)
    assert a @ (K + 2 * K @ M @ K) @ a / 2 + 3 * mu @ losses == pytest.approx(
        model.objective_, rel=1e-6
    )


@pytest.mark.parametrize(("C", "nu"), [(5, 0.3), (0.2, 0.6), (50, 0.1)])
def test_parametric_margin_is_stationary(C, nu):
    model = ParametricMarginSVC(C, nu=nu, gamma=1, tol=1e-7).fit(X, y)
    alpha = np.bincount(model.support_, abs(model.dual_coef_), 80)
    excess = sign * model.decision_function(X) - K @ alpha / (C * 80 * nu) - model.margin_intercept_
    assert abs(sign @ alpha) < 1e-8 and alpha.sum() > C * 80 * nu - 1e-8
    assert excess[alpha > 0].max() < 1e-6 and excess[alpha < C].min() > -1e-6
    assert model.margin_intercept_ * (alpha.sum() - C * 80 * nu) == pytest.approx(0, abs=1e-7)


def test_infeasible_nu_is_refused():
    with pytest.raises(ValueError, match=r"at most 0\.875"):
        ParametricMarginSVC(nu=0.9).fit(X, y)
