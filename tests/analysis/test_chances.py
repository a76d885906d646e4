"""The model of wrong labels, on scores drawn from a known truth."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import binomtest

from digitfuzz._statistics import (
    BandRequest,
    Count,
    Curves,
    decision_values,
    draw_spot_check,
    effect_of,
    error_interval,
    find_mixed,
    fit_chances,
    in_band,
    label_margins,
    set_band,
)


def drawn(n, k, sharpness, rate, look_alike=False, blur=0.5):
    """Return scores, labels, and which are wrong."""
    rng = np.random.default_rng(0)
    scores = rng.normal(0, blur, (n, k))
    scores[np.arange(n), rng.integers(0, k, n)] += 2
    scores -= np.sort(scores)[:, -2:].mean(axis=1, keepdims=True)
    truth = rng.multinomial(1, softmax(sharpness * scores, axis=1)).argmax(axis=1)
    wrong = rng.random(n) < rate
    slips = truth ^ 1 if look_alike else (truth + rng.integers(1, k, n)) % k
    return scores, np.where(wrong, slips, truth), wrong


def fit(scores, labels, strangeness=0.0):
    n = len(labels)
    return fit_chances(scores, np.zeros(n) + strangeness, labels, np.ones(n, bool))


@pytest.mark.parametrize(("k", "look_alike"), [(2, False), (10, False), (10, True)])
@pytest.mark.parametrize("rate", [0.01, 0.2])
def test_the_sharpness_and_the_count_are_recovered(k, look_alike, rate):
    scores, labels, wrong = drawn(6000, k, 4.0, rate, look_alike)
    found = fit(scores, labels)
    count = Count.of(found.p_wrong)
    assert found.sharpness == pytest.approx(4, rel=0.3)
    assert count.low <= wrong.sum() <= count.high < 1.15 * wrong.sum() + 30
    accused = found.p_wrong > 0.5
    stated = found.p_wrong[accused]
    assert abs(wrong[accused].sum() - stated.sum()) < 5 + 0.05 * len(stated)
    assert accused[wrong].mean() > 0.6


@pytest.mark.parametrize("k", [2, 10])
def test_a_weak_models_errors_are_not_accusations(k):
    scores, labels, _ = drawn(6000, k, 1.5, 0, blur=1.0)
    assert np.mean(scores.argmax(axis=1) != labels) > 0.05
    assert np.mean(fit(scores, labels).p_wrong > 0.5) <= 0.003


def test_a_slip_between_look_alikes_is_believed_sooner():
    scores, labels, _ = drawn(3000, 10, 4.0, 0.1, look_alike=True)
    scores[:2], labels[:2] = [0.5, -0.5, -0.5, *[-2] * 7], [1, 2]
    usual, unusual = fit(scores, labels).p_wrong[:2]
    assert usual > 0.5 > unusual


def test_many_slips_to_the_runner_up_do_not_pass_for_a_weak_model():
    """Trained on such labels, a model has small margins, and the wrong label comes second."""
    rng, truth = np.random.default_rng(0), np.arange(6000) % 10
    margin, rows = rng.normal(1, 0.35, 6000), np.arange(6000)
    scores = rng.normal(-3, 0.3, (6000, 10))
    scores[rows, truth], scores[rows, truth ^ 1] = margin, -margin
    wrong = rng.random(6000) < 0.2
    assert np.mean((fit(scores, truth ^ wrong).p_wrong > 0.5) == wrong) > 0.98


def test_a_strange_picture_is_no_witness_against_its_label():
    scores, labels, wrong = drawn(1000, 10, 6.0, 0.05)
    first = np.arange(1000) == wrong.argmax()
    assert (
        fit(scores, labels).p_wrong[first] > 0.9 and fit(scores, labels, first).p_wrong[first] < 0.3
    )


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


def test_many_wrong_labels_on_very_plain_digits_do_not_pass_for_a_weak_model():
    scores, labels, wrong = drawn(1200, 9, 8.0, 0.2, blur=0.05)
    assert np.mean((fit(scores, labels).p_wrong > 0.5) == wrong) > 0.995


def test_with_a_known_sharpness_wrong_labels_on_hard_digits_are_counted():
    scores, labels, _ = drawn(4000, 10, 8.0, 0)
    hardest = np.argsort(scores.max(axis=1))[300:900]
    moved = hardest[np.random.default_rng(1).random(600) < 0.5]
    spoilt, everyone = labels.copy(), np.ones(4000, bool)
    spoilt[moved] = np.argsort(scores[moved])[:, -2]
    wrong = np.sum(spoilt != labels)
    assert fit(scores, spoilt).p_wrong.sum() < 0.3 * wrong
    told = fit_chances(scores, np.zeros(4000), spoilt, everyone, 8.0, on_hard_digits=True)
    clean = fit_chances(scores, np.zeros(4000), labels, everyone, 8.0, on_hard_digits=True)
    assert told.p_wrong.sum() > 0.5 * wrong and not (clean.p_wrong > 0.5).any()


@pytest.mark.parametrize("answers", [15, 100])
def test_a_spot_checks_interval_holds_the_truth_though_the_curve_is_not_logistic(answers):
    rng, held, errors = np.random.default_rng(0), [], []
    for _ in range(40):
        wrong = rng.random(2000) < 0.06
        margins = np.where(wrong, rng.normal(-0.3, 0.3, 2000), rng.gumbel(0.8, 0.45, 2000))
        rows = draw_spot_check(margins, answers, rng)
        count = Curves.prior().given(margins[rows], wrong[rows]).count(np.delete(margins, rows))
        left = np.delete(wrong, rows).sum()
        held.append(count.low <= left <= count.high)
        errors.append(abs(count.estimate / left - 1))
    assert np.mean(held) >= 0.9 and np.median(errors) < (0.2 if answers == 100 else 0.4)


def test_a_margin_is_half_the_lead_over_the_best_other_class():
    scores = np.array([[1.0, -1.0, -3.0]] * 3)
    assert label_margins(scores, np.arange(3)).tolist() == [1, -1, -2]


def test_classes_are_mixed_only_if_much_of_one_is_surely_read_as_the_other():
    assert find_mixed(np.array([[40, 35], [30, 195]])) == [(0, 1)]
    assert find_mixed(np.array([[750, 250], [250, 750]])) == []
    assert find_mixed(np.array([[3, 2], [0, 5]])) == []


@pytest.mark.parametrize(("sharpness", "accuses"), [(1.5, False), (8.0, True)])
def test_a_few_confident_disagreements_are_a_weak_models_own_fault(sharpness, accuses):
    scores, labels, disagrees = drawn(6000, 10, sharpness, 0.04, blur=0.8)
    assert (np.mean(fit(scores, labels).p_wrong[disagrees] > 0.5) > 0.05) == accuses
