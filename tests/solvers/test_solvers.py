"""Both solvers, against reference values, each other, the duality gap and scikit-learn."""

import _thread
import signal
import threading
import tracemalloc
from functools import partial
from signal import SIGINT

import numpy as np
import pytest
from hypothesis import given, strategies as st
from joblib import Parallel, delayed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from digitfuzz import FuzzyHyperplaneSVC

both = pytest.mark.parametrize("solver", ["smo", "cvxopt"])


def problem(n, seed=0, signed=True, noise=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4))
    y = np.where(X[:, 0] + X[:, 1] ** 2 - 1 + noise * rng.normal(size=n) > 0, 1, -1)
    y[:2] = 1, -1
    return X if signed else X - X.min(), y


def conditions(model, X, y):
    """Each row's two margins less their targets (eq 10), recomputed in float64."""
    X = X.astype(float)
    margin, spread = y * model.decision_function(X), model.spread(X)
    return np.array(
        [margin + spread - 1 - model.margin_width, margin - spread - 1 + model.margin_width]
    )


def worst_violation(model, X, y):
    alpha, excess = np.array([model.alpha1_, model.alpha2_]), conditions(model, X, y)
    return max(excess[alpha > 0].max(), -excess[alpha < model.C].min())


@both
@pytest.mark.parametrize(
    ("C", "v", "width", "odd", "expected"),
    [
        (1, 0.05, 0.5, 1, [36.36877, -0.77211, 0, -0.10130, 0.46073, 0]),
        (10, 0.5, 0.5, 1, [198.42124, -0.96814, 0, 0.15362, 0.09606, 0.77552]),
        (1, 0.1, 0.9, 0.25, [32.54254, -0.75818, 0.01382, 0.04142, 0.71137, 0.68006]),
    ],
)
def test_reference_solutions_on_iris(solver, C, v, width, odd, expected):
    X, y = load_iris(return_X_y=True)
    X = minmax_scale(X, (-1, 1))
    model = FuzzyHyperplaneSVC(C, vagueness=v, margin_width=width, gamma=1, solver=solver)
    model.fit(X, y == 1, memberships=np.resize([1, odd], 150))
    outputs = [f(X)[70] for f in (model.decision_function, model.spread, model.fuzzy_decision)]
    found = [model.objective_, model.intercept_, model.spread_intercept_, *outputs]
    assert_allclose(found, expected, atol=1e-3)


@given(
    seed=st.integers(0, 10**6),
    signed=st.booleans(),
    kernel=st.sampled_from(["linear", "rbf", "poly"]),
    C=st.sampled_from([0.05, 1, 10]),
    v=st.sampled_from([0.002, 0.05, 0.5]),
    width=st.sampled_from([0, 0.3, 0.9]),
    contradictions=st.sampled_from([0, 8]),
)
def test_solvers_agree_and_close_the_duality_gap(seed, signed, kernel, C, v, width, contradictions):
    X, y = problem(50, seed, signed)
    X, y = np.r_[X, X[:contradictions]] / 2, np.r_[y, -y[:contradictions]]
    mu, budget = np.random.default_rng(seed).uniform(0.1, 1, len(y)), C * len(y) * v
    settings = {"vagueness": v, "margin_width": width, "kernel": kernel, "gamma": 0.4, "tol": 1e-7}
    models = [
        FuzzyHyperplaneSVC(C, solver=solver, **settings).fit(X, y, memberships=mu)
        for solver in ("smo", "cvxopt")
    ]
    assert_allclose(*(model.decision_function(X) for model in models), atol=1e-3)
    assert_allclose(*(model.spread(X) for model in models), atol=1e-3)
    for model in models:
        u, t = y * (model.alpha1_ + model.alpha2_), model.alpha1_ - model.alpha2_
        assert abs(u.sum()) < 1e-5 and t.sum() < budget + 1e-5
        norms = u @ (model.decision_function(X) - model.intercept_) + t @ (
            model.spread(X) - model.spread_intercept_
        )
        slack = C * mu * np.maximum(-conditions(model, X, y), 0)
        primal = norms / 2 + budget * model.spread_intercept_ + slack.sum()
        assert primal == pytest.approx(model.objective_, rel=1e-4)


@both
def test_offsets_need_no_free_alpha2(solver):
    X, y = problem(60, noise=0)
    model = FuzzyHyperplaneSVC(1000, gamma=0.5, solver=solver, tol=1e-6).fit(X, y)
    assert not model.alpha2_.any() and model.spread_intercept_ == 0
    assert worst_violation(model, X, y) < 1e-5


@both
def test_without_margin_width_it_is_an_svc_with_twice_the_cost(solver):
    X, y = problem(120)
    ours = FuzzyHyperplaneSVC(2, margin_width=0, solver=solver, tol=1e-6).fit(X, y)
    assert_allclose(
        ours.decision_function(X), SVC(C=4, tol=1e-7).fit(X, y).decision_function(X), atol=1e-4
    )


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize(("v", "second_phase"), [(0.3, False), (0.005, True)])
def test_working_sets_match_cvxopt_with_a_cache_of_a_few_rows(signed, v, second_phase):
    X, y = problem(200, signed=signed)  # the whole matrix would take 0.3 MB
    exact = FuzzyHyperplaneSVC(3, vagueness=v, gamma=0.5, solver="cvxopt").fit(X, y)
    ours = FuzzyHyperplaneSVC(3, vagueness=v, gamma=0.5, tol=1e-5, cache_size=0.05).fit(X, y)
    assert (exact.spread_intercept_ > 0) == second_phase
    assert_allclose(ours.decision_function(X), exact.decision_function(X), atol=1e-3)
    assert_allclose(ours.spread(X), exact.spread(X), atol=1e-3)


@pytest.mark.parametrize(("offset", "tol"), [(0, 1e-3), (300, 1e-3), (0, 1e-6)])
def test_float32_rows_still_meet_tol_on_every_sample(offset, tol):
    X, y = problem(1500)
    X = (X + offset).astype(np.float32)
    assert worst_violation(FuzzyHyperplaneSVC(10, gamma=0.3, tol=tol).fit(X, y), X, y) < tol


def test_memory_stays_near_cache_size():
    X, y = problem(6000)  # the whole matrix would take 275 MB
    FuzzyHyperplaneSVC().fit(X[:300], y[:300])
    tracemalloc.start()
    FuzzyHyperplaneSVC(cache_size=8, gamma=0.3).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * 2**20


def test_warm_start_saves_steps_and_changes_no_answer():
    X, y = problem(500)
    warm = FuzzyHyperplaneSVC(gamma=0.5, tol=1e-5, warm_start=True).fit(X, y)
    assert warm.fit(X, y).n_iter_ == 0
    for change in ({"C": 0.3}, {"vagueness": 0.003}, {"vagueness": 0.5}, {"gamma": 0.1}, {}):
        X += 0.1 * (not change)  # the same array, with other contents
        cold = FuzzyHyperplaneSVC(**warm.set_params(**change).get_params()).fit(X, y)
        assert_allclose(warm.fit(X, y).decision_function(X), cold.decision_function(X), atol=1e-3)


@both
def test_iteration_cap_warns(solver):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert FuzzyHyperplaneSVC(max_iter=2, solver=solver).fit(*problem(100)).n_iter_ == 2


def test_ctrl_c_ends_a_solve_that_would_not_end(request):
    X, y = problem(1000, noise=3)
    FuzzyHyperplaneSVC().fit(X, y)
    # A test run that was started in the background ignores the signal.
    request.addfinalizer(
        partial(signal.signal, SIGINT, signal.signal(SIGINT, signal.default_int_handler))
    )
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        FuzzyHyperplaneSVC(1e12, gamma=0.01, tol=1e-12, max_iter=10**12).fit(X, y)


def test_cvxopt_refuses_what_it_cannot_hold():
    with pytest.raises(ValueError, match="solver='smo'"):
        FuzzyHyperplaneSVC(solver="cvxopt").fit(*problem(50_000))


@pytest.mark.parametrize("kernel", ["sigmoid", "fuzzy_sigmoid", "vague_sigmoid"])
def test_indefinite_kernels_end_under_smo_and_are_refused_by_cvxopt(kernel):
    X, y = problem(150)
    model = FuzzyHyperplaneSVC(kernel=kernel, gamma=0.5, coef0=-0.7).fit(X, y)
    assert worst_violation(model, X, y) < 1e-3
    with pytest.raises(ValueError, match="indefinite"):
        model.set_params(solver="cvxopt").fit(X, y)


@pytest.mark.parametrize("prefer", ["threads", "processes"])
def test_compiled_code_is_safe_in_joblib(prefer):
    X, y = problem(400)
    models = Parallel(2, prefer=prefer)(delayed(FuzzyHyperplaneSVC().fit)(X, y) for _ in range(4))
    for model in models:
        assert_array_equal(model.predict(X), FuzzyHyperplaneSVC().fit(X, y).predict(X))


def test_centre_is_the_documented_sum():
    X, y = problem(3000)
    model = FuzzyHyperplaneSVC(gamma=0.3).fit(X, y)
    direct = rbf_kernel(X, X[model.support_], gamma=0.3) @ model.dual_coef_ + model.intercept_
    assert_allclose(model.decision_function(X), direct, atol=1e-9)
