"""Chances, intervals and the band, on scores drawn from a known truth."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import binomtest

from digitfuzz._statistics import (
    BandRequest,
    decision_values,
    effect_of,
    error_interval,
    find_mixed,
    fit_sharpness,
    in_band,
    set_band,
)


@pytest.mark.parametrize("k", [2, 10])
@pytest.mark.parametrize(("sharpness", "slips"), [(4.0, 0.01), (4.0, 0.2), (1.5, 0.01)])
def test_the_sharpness_is_recovered_though_labels_slip(k, sharpness, slips):
    rng, n = np.random.default_rng(0), 6000
    scores = rng.normal(0, 0.5, (n, k))
    scores[np.arange(n), rng.integers(0, k, n)] += 2
    scores -= np.sort(scores)[:, -2:].mean(axis=1, keepdims=True)
    truth = rng.multinomial(1, softmax(sharpness * scores, axis=1)).argmax(axis=1)
    labels = np.where(rng.random(n) < slips, (truth + rng.integers(1, k, n)) % k, truth)
    assert fit_sharpness(scores, np.zeros(n), labels) == pytest.approx(sharpness, rel=0.3)


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_the_band_holds_its_share_whatever_the_spreads(seed, share):
    rng, nobody = np.random.default_rng(seed), np.zeros(50, int)
    outputs = rng.uniform(0.1, 2, 50), rng.uniform(0, 0.1, 50)
    band = set_band(BandRequest(review=share), *outputs, nobody, nobody > 0, 1.0)
    assert in_band(decision_values(*outputs, band.zero_width)).sum() == round(50 * share)


@given(st.integers(1, 500), st.floats(0, 1))
def test_intervals_are_clopper_and_pearsons(n, share):
    errors = round(n * share)
    assert_allclose(error_interval(errors, n), binomtest(errors, n).proportion_ci(), atol=1e-9)


def test_intervals_cover_the_error_of_new_writers_only_if_writers_are_the_units():
    rng, writers, covered = np.random.default_rng(0), np.arange(4000) // 200, []
    for _ in range(200):
        wrong = rng.random(4000) < rng.beta(1, 32, 20)[writers]
        ends = (error_interval(wrong.sum(), 4000, effect=e) for e in (1, effect_of(wrong, writers)))
        covered.append([low < 1 / 33 < high for low, high in ends])
    by_digit, by_writer = np.mean(covered, axis=0)
    assert by_digit < 0.75 and by_writer > 0.88


def test_classes_are_mixed_only_if_much_of_one_is_surely_read_as_the_other():
    assert find_mixed(np.array([[40, 35], [30, 195]])) == [(0, 1)]
    assert find_mixed(np.array([[750, 250], [250, 750]])) == []
    assert find_mixed(np.array([[3, 2], [0, 5]])) == []
