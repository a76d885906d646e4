import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from digitfuzz import FuzzyHyperplaneSVC
from digitfuzz.svm import (
    FuzzySVC,
    VagueSigmoidKernel,
    VagueSigmoidSVC,
    vague_points,
    vague_similarity,
)


@given(st.integers(0, 10**6), st.sampled_from(["literal", "per_feature"]), st.booleans())
def test_properties_of_values_points_and_similarity(seed, form, constant_feature):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 3)) * [1, 5, not constant_feature], np.arange(30) % 2
    kernel = VagueSigmoidKernel(form).fit(X + 3 * y[:, None] * [1, 0, 0], y)
    values = kernel.vague_values(np.r_[X, 50 * X, kernel.centres_])
    t, f = values[..., 0], 1 - values[..., 1]
    assert t.min() >= 0 and f.min() >= 0 and (t + f).max() <= 1 + 1e-12
    assert_allclose(vague_points(values).sum(axis=-1), 1)
    S = vague_similarity(values, values)
    assert_allclose(S, S.T)
    assert_allclose(S.diagonal(), 1)
    assert S.min() >= 0 and S.max() <= 1


def test_the_four_regions_by_hand():
    X = np.array([0] * 500 + [-3, 3] + [4] * 500 + [1, 7])[:, None]  # centres 0 and 4, radii 3
    kernel = VagueSigmoidKernel("literal").fit(X, np.arange(1004) < 502)
    found = kernel.vague_values([[-1.5], [5.5], [1.5], [-6]])[:, 0]
    assert_allclose(found, [[0.75, 0.75], [0.25, 0.25], [0.25, 11 / 12], [0.625, 0.625]], atol=0.01)
    assert vague_similarity([[1, 1]], [[0, 0]]) == pytest.approx(0)


@pytest.mark.parametrize("kernel", ["sigmoid", "fuzzy_sigmoid"])
def test_sigmoid_kernels_match_libsvm(kernel):
    X, y = make_moons(80, noise=0.3, random_state=0)
    z = 0.05 * X @ X.T - 0.6
    K = np.tanh(z) if kernel == "sigmoid" else 2 * z - z * abs(z)
    expected = SVC(kernel="precomputed", tol=1e-7).fit(K, y).decision_function(K)
    found = FuzzySVC(kernel=kernel, gamma=0.05, coef0=-0.6, tol=1e-7).fit(X, y).decision_function(X)
    assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    "model",
    [
        VagueSigmoidSVC(coef0=1),
        VagueSigmoidSVC(coef0=-1.25),
        FuzzyHyperplaneSVC(kernel="fuzzy_sigmoid", gamma=1),
        FuzzyHyperplaneSVC(kernel="sigmoid", coef0=40),
        FuzzyHyperplaneSVC(kernel="vague_sigmoid", coef0=2),
    ],
)
def test_a_constant_kernel_is_refused(model):
    X, y = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match="constant"):
        model.fit(X, y == 0)


def test_three_classes():
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(VagueSigmoidSVC(), X, y).mean() > 0.92
    values = VagueSigmoidSVC().fit(X, y).vague_values(X)
    assert values.shape == (150, 3, 2)
    assert values[y == 1, 0, 0].min() > values[y == 0, 0, 0].max()
