import pickle
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from digitfuzz.preprocessing import (
    RECIPES,
    DigitNormalizer,
    GradientFeatures,
    Pictures,
    Recipe,
    ToneFeatures,
)


@pytest.fixture(scope="module")
def digits(sample):
    return sample.subset(slice(None, None, 10))


@pytest.fixture(scope="module")
def frames(digits):
    return Pictures.of(digits.images, "tone", 1).frames


def test_tone_features_are_partly_whitened_principal_components(frames):
    views = [GradientFeatures().transform(frames[:, view]) for view in (0, 1)]
    pca = PCA(160, svd_solver="full")
    scores = pca.fit_transform(np.hstack([views[0], 0.7 * views[1]]).astype(float))
    expected = pdist(scores / pca.explained_variance_**0.15)
    X = Recipe.fit("tone", frames, 1).features(frames, 1)
    assert_allclose(pdist(X) / pdist(X).mean(), expected / expected.mean(), rtol=1e-3)
    assert X.dtype == np.float32 and X.min() == pytest.approx(0, abs=1e-5)
    assert X.var() == pytest.approx(X.var(axis=0).mean(), rel=1e-3)  # as gamma="scale" assumes


def test_the_second_view_keeps_the_slant_and_the_first_does_not():
    upright, leaning = Pictures.of([np.pad(np.eye(20) + np.eye(20, k=1), 4)], "tone", 1).frames[0]
    y, x = np.mgrid[-15.5:16, -15.5:16]
    assert abs(np.average(x * y, weights=upright)) < 1 < 20 < np.average(x * y, weights=leaning)


@pytest.mark.parametrize("name", RECIPES)
def test_a_row_depends_on_neither_batch_nor_jobs(digits, name):
    frames = Pictures.of(digits.images[:300], name, 1).frames_for(name, np.arange(300))
    recipe = Recipe.fit(name, frames[:10], 1)
    X = recipe.features(frames, 2)
    assert_array_equal(recipe.features(frames[270:271], 1), X[270:271])
    assert X.min() >= 0 and recipe.features(frames[:0], 1).shape == (0, X.shape[1])


@pytest.mark.parametrize("name", ["tone", "gradient"])
def test_single_scans_need_no_numba_and_get_the_same_features(digits, name):
    scans = [*digits.images[:2], np.pad(digits.images[2], 4)]
    code = (
        "import pickle, sys; from digitfuzz.preprocessing import Pictures; "
        "recipe, scans = pickle.load(sys.stdin.buffer); "
        "X = [recipe.features(Pictures.of([s], recipe.name, 1).frames, 1)[0] for s in scans]; "
        "pickle.dump((X, 'numba' in sys.modules), sys.stdout.buffer)"
    )
    recipe = Recipe.fit(name, Pictures.of(digits.images[:50], name, 1).frames, 1)
    given = pickle.dumps((recipe, scans))
    X, has_numba = pickle.loads(
        subprocess.check_output([sys.executable, "-c", code], input=given, cwd=ROOT)
    )
    assert not has_numba
    assert_allclose(X, recipe.features(Pictures.of(scans, name, 1).frames, 1), atol=1e-5)


def test_an_unknown_recipe_is_refused_with_the_names():
    with pytest.raises(ValueError, match="tone, gradient, pixels"):
        Recipe("sobel")


def test_the_transformer_reads_other_digits_in_a_pipeline(digits, sample):
    with pytest.raises(NotFittedError):
        ToneFeatures().transform(digits.images)
    model = make_pipeline(ToneFeatures(), SVC()).fit(digits.images, digits.labels)
    others = sample.subset(slice(5, None, 10))
    assert model.score(others.images, others.labels) > 0.97


@pytest.mark.parametrize("steps", [[ToneFeatures], [DigitNormalizer, GradientFeatures]])
def test_the_transformers_name_their_columns(digits, steps):
    model = make_pipeline(*(step() for step in steps)).set_output(transform="pandas")
    table = model.fit_transform(digits.images[:12])
    assert list(table) == list(model.get_feature_names_out()) and len(table) == 12


def test_the_whole_view_keeps_every_mark_and_loses_shadow_and_polarity():
    marks = np.zeros((64, 96))
    marks[10:54, 44:50] = marks[58:62, :] = marks[20:40, :6] = 1
    marks[20:40, :2] = 0
    picture = ((220 - np.arange(96)) - 100 * marks).astype(np.uint8)
    dark, light = Pictures.of([picture, 255 - picture], "whole", 1).whole(np.arange(2))
    assert_allclose(dark, light, atol=1)
    assert min(dark[16, 15], dark[29, 25], dark[15, 1]) > 128 and dark[:26, 19:28].max() < 20


def test_the_whole_recipe_weighs_the_picture_against_the_ink(digits):
    frames = Pictures.of(digits.images[:100], "whole", 1).frames_for("whole", np.arange(100))
    upright, leaning, whole = (
        pdist(GradientFeatures().transform(frames[:, view]), "sqeuclidean") for view in range(3)
    )
    expected = 0.1 * (upright + 0.49 * leaning) / 1.49 + 0.9 * whole
    X = Recipe.fit("whole", frames, 1, 0.9).features(frames, 1)
    assert pdist(X, "sqeuclidean").mean() == pytest.approx(expected.mean(), rel=1e-3)
