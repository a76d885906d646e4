"""Optimality holds after every rounding, judged by kernels that scikit-learn computes."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

from digitfuzz._solvers import Gram, Kernel, fuzzy_dual, solve_cvxopt, solve_smo, sphere_dual

WIDTH = 0.5


def fuzzy(X, y, kernel, box, budget, warm=None):
    K = Gram(X, kernel)
    A = K if X.min() >= 0 else Gram(abs(X), kernel)
    return fuzzy_dual(K, A, y, box, budget, WIDTH, warm)


def violation(solution, matrix, X, y, box, budget):
    """Check that a solution is feasible, and return how far its margins are from optimal."""
    alpha, X = solution.a.reshape(2, -1) * y, X.astype(float)
    u, t = y * alpha.sum(axis=0), alpha[0] - alpha[1]
    assert (alpha >= 0).all() and (alpha <= box).all() and abs(u.sum()) <= 1e-6 * abs(u).sum()
    assert t.sum() < budget * (1 + 1e-6) and (solution.d == 0 or t.sum() > budget * (1 - 1e-6))
    margin, spread = y * (matrix(X) @ u + solution.b), matrix(abs(X)) @ t / budget + solution.d
    excess = np.array([margin + spread - 1 - WIDTH, margin - spread - 1 + WIDTH])
    return max(excess[alpha > 0].max(), -excess[alpha < box].min(initial=0))


@pytest.mark.parametrize("solve", [solve_smo, solve_cvxopt])
@pytest.mark.parametrize("white", [1, 255, 65535])
def test_raw_pixels_and_a_large_cost(solve, white):
    pixels, digit = load_digits(return_X_y=True)
    X = np.vstack([pixels[digit == k][:40] for k in (2, 7)]) / 16 * white
    y, box = np.repeat([1.0, -1.0], 40), np.full(80, 100.0)
    solution = solve(fuzzy(X, y, Kernel("linear"), box, 800))
    assert solution.converged and violation(solution, linear_kernel, X, y, box, 800) < 1e-3
    assert 2 < np.count_nonzero(solution.u) < 70


@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([4, 12, 128, 129, 300]),
    dtype=st.sampled_from([np.float32, np.float64]),
    offset=st.sampled_from([0, 10, 1000]),
    vagueness=st.sampled_from([0.002, 0.1]),
)
def test_folds_that_start_from_each_other_meet_tol(seed, n, dtype, offset, vagueness):
    rng = np.random.default_rng(seed)
    y = np.resize([1.0, -1.0], n)
    X = (rng.normal(size=(n, 5)) + y[:, None] / 2 + offset).astype(dtype)
    warm = None
    for C in (8, 1, 4):
        box = C * rng.uniform(0.1, 1, n) * ((rng.random(n) > 0.2) | (np.arange(n) < 2))
        budget = C * n * vagueness
        solution = solve_smo(fuzzy(X, y, Kernel("rbf", 0.2), box, budget, warm), 1e-4)
        worst = violation(solution, lambda Z: rbf_kernel(Z, gamma=0.2), X, y, box, budget)
        assert solution.converged and worst < 1e-4
        warm = solution.a


@pytest.mark.parametrize("n", [1, 9, 256, 700])
def test_a_sphere_leaves_out_only_what_it_must(twos_and_sevens, n):
    X = twos_and_sevens[0][:n]
    p = sphere_dual(Gram(X, Kernel("rbf", 0.6)), 0.1, np.arange(len(X)))
    solution = solve_smo(p, 1e-5)
    nearness = rbf_kernel(X.astype(float), gamma=0.6) @ solution.a + solution.b
    assert solution.a.sum() == pytest.approx(1)
    assert (nearness[solution.a > 0] < 1e-5).all() and (
        nearness[solution.a < p.upper] > -1e-5
    ).all()


def test_float32_rows_suffice_far_from_the_origin(twos_and_sevens, monkeypatch):
    X, y = twos_and_sevens[0][::2] + np.float32(1), np.resize([1.0, -1.0], 600)  # mere noise
    monkeypatch.delattr(Gram, "in_double")
    solution = solve_smo(fuzzy(X, y, Kernel("rbf", 1), box := np.full(600, 5.0), 300))
    assert violation(solution, lambda Z: rbf_kernel(Z, gamma=1), X, y, box, 300) < 1e-3


def test_a_tiny_programme_is_judged_in_float64():
    rng = np.random.default_rng(0)
    X, y = (rng.normal(size=(20, 30)) + 300).astype(np.float32), np.resize([1.0, -1.0], 20)
    solution = solve_smo(fuzzy(X, y, Kernel("linear"), box := np.ones(20), 1e9))
    assert violation(solution, linear_kernel, X, y, box, 1e9) < 1e-3


@pytest.mark.parametrize("n", [20, 400])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_overflowing_kernel_is_refused(n):
    X, y = np.random.default_rng(0).uniform(1e3, 1e4, (n, 3)), np.resize([1.0, -1.0], n)
    with pytest.raises(ValueError, match="overflows"):
        solve_smo(fuzzy(X, y, Kernel("poly", degree=200), np.ones(n), 1))


@pytest.mark.parametrize(("rows", "columns"), [(1, 600), (2, 512), (40, 543), (41, 543), (5, 511)])
def test_kernel_blocks_of_every_shape(rows, columns):
    X, Y = np.split(np.random.default_rng(0).normal(size=(rows + columns, 7)), [rows])
    assert_allclose(Kernel("rbf", 0.1)(X, Y), rbf_kernel(X, Y, gamma=0.1), atol=1e-12)


def test_a_block_mixes_held_and_fresh_rows_and_repeats_samples():
    X = np.random.default_rng(0).normal(size=(50, 3))
    K, samples = Gram(X, Kernel("rbf", 0.3)), np.array([7, 0, 49, 3, 7, 0, 20, 3])
    K.combine(np.array([3, 20, 31]), np.ones((2, 3)))
    assert_allclose(K.block(samples), rbf_kernel(X[samples], gamma=0.3), atol=1e-12)


def test_a_start_that_overspends_by_a_rounding_error_stays_on_its_bounds():
    K, y = Gram(np.eye(2), Kernel()), np.array([1.0, -1.0])
    warm = np.array([1.0, -1.0, 0.0, 0.0])
    assert (fuzzy_dual(K, K, y, np.ones(2), 2 - 1e-15, WIDTH, warm).start == warm).all()
    assert (fuzzy_dual(K, K, y, np.ones(2), 1.0, WIDTH, warm).start == warm / 2).all()
