"""The belief, on arrays."""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from digitfuzz._belief import Count, Evidence, Step, _neighbours, believe, labels_without, next_step
from digitfuzz._belief._learners import _GAMMA, _RIDGE, Ridge, regress_answers
from digitfuzz.preprocessing import ToneFeatures

N = 800
NONE, NAMES = np.full(N, "", "U5"), np.array(list("0123456789"))


@pytest.fixture(scope="module")
def X(sample):
    return ToneFeatures().fit_transform(sample.images[np.arange(N)])


@pytest.fixture(scope="module")
def truth(sample):
    return sample.labels[:N].astype("U5")


def moved(truth, rows):
    labels = truth.copy()
    labels[rows] = NAMES[(truth[rows].astype(int) + 3) % 10]
    return labels


def swapped(labels, a, b, rows=True):
    return np.select([rows & (labels == a), rows & (labels == b)], [b, a], labels)


def reader(read):
    """A reference that is sure of these readings."""
    return {"reference": 2.0 * (read[:, None] == NAMES) - 1, "reference_classes": NAMES}


def reviewed(evidence, truth, n):
    answers = np.full(len(truth), "", "U5")
    for _ in range(n // 10):
        rows = believe(evidence, answers).ask(10)
        assert len(set(rows)) == 10 and not any(answers[rows])
        answers[rows] = truth[rows]
    return believe(evidence, answers)


def test_clean_labels_stay_and_moved_ones_are_mended_and_counted(X, truth):
    assert np.sum(believe(Evidence.of(X, truth), NONE).best != truth) <= 4
    belief = believe(Evidence.of(X, moved(truth, slice(40))), NONE)
    left, count = np.sum(belief.best != truth), belief.wrong_labels
    assert left <= 10 and belief.left.low <= left <= belief.left.high
    assert 20 < count.low <= 40 <= count.high < 120


def test_features_of_any_scale_and_width_give_the_same_belief(X, truth):
    labels = moved(truth, slice(40))
    usual = believe(Evidence.of(X, labels), NONE)
    other = believe(Evidence.of(1e6 + 1e3 * np.tile(X.astype(float), 2), labels), NONE)
    assert_allclose(other.p, usual.p, atol=0.02)


def test_sixty_answers_label_a_collection_and_beat_random_ones(X, truth):
    asked = at_random = 0
    for seed in range(4):  # a single draw of either varies by a factor of two
        evidence = Evidence.of(X, NONE, seed=seed)
        start = believe(evidence, NONE)
        assert set(start.best) == {""} and start.left.estimate == N
        belief = reviewed(evidence, truth, 60)
        left = np.sum(belief.best != truth)
        assert left < 0.03 * N and belief.left.low <= left <= belief.left.high
        drawn = np.where(np.random.default_rng(seed).permutation(N) < 60, truth, "")
        asked, at_random = asked + left, at_random + np.sum(believe(evidence, drawn).best != truth)
    assert 1.5 * asked < at_random


def test_a_rare_class_is_found(X, truth):
    kept = (truth != "6") | (np.cumsum(truth == "6") <= 6)
    assert "6" in reviewed(Evidence.of(X[kept], NONE[kept]), truth[kept], 60).classes


def test_an_answer_is_the_best_label_and_a_slip_is_doubted(X, truth):
    answers = np.where(np.arange(N) < 150, truth, "")
    plain = believe(Evidence.of(X, truth), NONE).p_best_wrong[:150].argmin()
    answers[plain], answers[200] = moved(truth, [plain])[plain], "new"
    belief = believe(Evidence.of(X, truth), answers)
    assert_array_equal(belief.best[answers != ""], answers[answers != ""])
    assert list(np.flatnonzero(belief.p_best_wrong * (answers != ""))) == [plain]
    assert np.sum(belief.best != truth) <= 4


@pytest.mark.parametrize("pair", [(2, 7), (0, 1), (3, 6)])
def test_answers_that_bear_out_clean_labels_raise_no_doubt(sample, pair):
    digits = sample.select(*pair)
    labels = digits.labels.astype(str)
    evidence = Evidence.of(ToneFeatures().fit_transform(digits.images), labels)
    before = believe(evidence, np.full(len(labels), "")).left.estimate
    for n in (1, 40, 150):
        answers = np.where(np.arange(len(labels)) < n, labels, "")
        assert believe(evidence, answers).left.estimate <= before + 3


@pytest.mark.parametrize("labelled", [False, True])
def test_one_drop_does_not_spread(X, truth, labelled):
    answers = np.where(np.arange(N) < 30, truth, "")
    answers[30] = "drop"
    belief = believe(Evidence.of(X, truth if labelled else NONE), answers)
    assert list(np.flatnonzero(belief.best == "drop")) == [30]


def test_drops_of_one_kind_of_thing_do(X, truth):
    meant = np.where(truth == "6", "drop", truth)
    best = reviewed(Evidence.of(X, NONE), meant, 60).best
    assert (
        np.mean(best[truth == "6"] == "drop") > 0.9 > 0.01 > np.mean(best[truth != "6"] == "drop")
    )


@pytest.mark.parametrize("others_wrong, top", [(160, 0.35), (0, 1)])
def test_a_mislabelled_style_yields_to_a_sure_reading_or_among_poor_labels(
    X, truth, others_wrong, top
):
    prints = X[truth == "4"][0] + 0.3 * X.std(axis=0) * np.random.default_rng(0).normal(
        size=(40, 160)
    )
    labels, read = np.r_[moved(truth, slice(others_wrong)), ["9"] * 40], np.r_[truth, ["4"] * 40]
    reference = reader(read)
    reference["reference"][N:] *= top
    belief = believe(Evidence.of(np.r_[X, prints], labels, **reference), np.full(N + 40, ""))
    assert np.mean(belief.best[N:] == "4") > 0.9


def test_swapped_classes_need_a_reference_and_a_writers_swap_does_not(X, truth):
    labels = swapped(truth, "3", "8")
    belief = believe(Evidence.of(X, labels, **reader(truth)), NONE)
    assert_array_equal(belief.best, truth)
    assert belief.wrong_labels.low <= np.sum(labels != truth) <= belief.wrong_labels.high
    writers = (np.arange(N) % 5).astype(str)
    labels = swapped(truth, "4", "9", writers == "2")
    best = believe(Evidence.of(X, labels, writers=writers), NONE).best
    assert_array_equal(best, believe(Evidence.of(X, truth), NONE).best)


def test_answers_overrule_a_swap_that_the_reference_sees(X, truth):
    answers = np.where(np.arange(N) < 20, truth, "")
    evidence = Evidence.of(X, truth, **reader(swapped(truth, "3", "8")))
    assert np.mean(believe(Evidence.of(X, truth, **reader(truth)), answers).best == truth) == 1
    assert np.mean(believe(evidence, answers).best == truth) > 0.99


def test_the_reference_falls_to_nothing_when_answers_name_other_classes(X, truth):
    evidence, names = Evidence.of(X, NONE, **reader(truth)), np.char.add("d", truth)
    assert believe(evidence, NONE).reference_counts
    belief = reviewed(evidence, names, 40)
    assert not belief.reference_counts and set(belief.classes) == set(names)
    assert np.mean(belief.best == names) > 0.9


def test_a_reference_may_know_only_some_classes(X, truth):
    labels = np.where(truth == "6", "six", truth)
    belief = believe(Evidence.of(X, labels, **reader(np.where(truth == "6", "0", truth))), NONE)
    assert belief.reference_counts and np.sum(belief.best != labels) <= 1


def test_test_digits_are_judged_and_never_inform_training(X, truth):
    is_test = np.arange(N) >= 600
    usual = believe(Evidence.of(X, truth, is_test=is_test), NONE)
    belief = believe(Evidence.of(X, moved(truth, slice(600, 620)), is_test=is_test), NONE)
    assert np.sum(belief.best[600:620] == truth[600:620]) >= 15
    assert_array_equal(belief.p[:600], usual.p[:600])
    labels, answers = np.where(is_test, "other", truth), np.where(np.arange(N) > 750, "0", "")
    belief = believe(Evidence.of(np.r_[X[:600], 9 * X[600:]], labels, is_test=is_test), answers)
    assert_allclose(belief.p_wrong_label[:600], usual.p_wrong_label[:600], atol=1e-5)


def test_copies_do_not_vouch_for_each_other(X, truth):
    labels = moved(truth, slice(40))
    alone = believe(Evidence.of(X, labels), NONE).p_wrong_label
    rows = np.r_[np.arange(N), np.zeros(30, int)]
    belief = believe(Evidence.of(X[rows], labels[rows], representative=rows), NONE[rows])
    assert alone[0] > 0.9 and set(belief.best[N:]) == {truth[0]}
    assert_allclose(belief.p_wrong_label[:N], alone, atol=1e-3)
    assert belief.ask(N + 30).max() < N


def test_a_label_on_doubtful_ink_is_asked_about_and_not_changed(X, truth):
    labels, in_doubt = moved(truth, slice(40)), np.arange(N) < 5
    belief = believe(Evidence.of(X, labels, ink_in_doubt=in_doubt), NONE)
    assert_array_equal(belief.best[:5], labels[:5])
    assert np.median(belief.p_best_wrong[:5]) > 0.4


def test_a_fold_learns_nothing_from_its_own_labels_or_answers(X, truth):
    folds, answers = np.arange(N) % 2, np.where(np.arange(N) % 20 < 2, truth, "")
    labels = moved(truth, slice(40))
    usual = labels_without(Evidence.of(X, labels), answers, folds)
    other = labels_without(
        Evidence.of(X, np.where(folds == 0, "7", labels)), np.where(folds == 0, "1", answers), folds
    )
    assert_array_equal(usual[0], other[0])
    assert np.sum(usual[0][0][folds == 1] != truth[folds == 1]) < 12


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3, 12]), st.sampled_from([1, 200]))
def test_any_tiny_input_gives_chances(seed, n, width):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width)) * rng.choice([0, 1, 1e6])
    labels, answers = (
        np.where(rng.random(n) < rng.choice([0, 0.5, 1]), rng.choice(names, n), "")
        for names in (["0", "1"], ["0", "1", "x", "drop"])
    )
    options = reader(rng.choice(NAMES, n)) if rng.random() < 0.5 else {}
    writers, is_test = rng.choice(["", "a", "b", "c"], n), rng.random(n) < 0.3
    evidence = Evidence.of(X, labels, is_test=is_test, writers=writers, **options)
    assert all(getattr(evidence, one.name).dtype != object for one in fields(evidence))
    belief = believe(evidence, answers)
    assert np.all(belief.p >= 0) and np.all(belief.p.sum(axis=1) < 1.0001)
    assert_array_equal(np.isnan(belief.p_wrong_label), labels == "")
    assert_array_equal(belief.best[answers != ""], answers[answers != ""])
    assert 0 <= belief.left.low <= belief.left.estimate <= belief.left.high <= n
    assert sorted(belief.ask(20)) == list(np.flatnonzero(answers == ""))


def test_a_hundred_classes_of_five(X, truth):
    rng = np.random.default_rng(0)
    names = np.repeat([a + b for a in NAMES for b in NAMES], 5)
    rows = [[rng.choice(np.flatnonzero(truth == digit)) for digit in name] for name in names]
    belief = believe(Evidence.of(X[rows, :40].reshape(500, -1), names), NONE[:500])
    assert np.sum(belief.best != names) <= 2 and belief.left.low == 0


def test_the_ridges_score_a_digit_as_a_fit_without_it_does():
    rng = np.random.default_rng(0)
    points, targets = rng.normal(size=(40, 5)).astype(np.float32), np.eye(3)[np.arange(40) % 3]
    kernel, rest = rbf_kernel(points.astype(float), gamma=_GAMMA), np.arange(1, 40)
    without = np.linalg.solve(kernel[1:, 1:] + _RIDGE * np.eye(39), targets[1:])
    assert_allclose(
        regress_answers(points, np.arange(40), targets)[0], kernel[0, rest] @ without, atol=1e-3
    )
    ridge, changed = Ridge.of(points, np.arange(40)), np.r_[targets[1:2], targets[1:]]
    assert abs(ridge.scores(changed) - ridge.scores(targets))[0].max() < 1e-3
    assert abs(ridge.scores(changed) - ridge.scores(targets))[1:].max() > 0.1


def test_the_search_of_large_collections_finds_most_neighbours(X, monkeypatch):
    points, pool = _neighbours.principal_components(X, np.arange(N)), np.arange(N)
    exact = np.argsort(np.linalg.norm(points[:100, None] - points, axis=2), axis=1)[:, :9]
    assert np.mean(_neighbours.neighbours_among(points, pool, 9, 1)[:100] == exact) > 0.99
    monkeypatch.setattr(_neighbours, "_EXACT", 100)
    monkeypatch.setattr(_neighbours, "_CLUSTER", 40)
    found = _neighbours.neighbours_among(points, pool, 9, 2)
    assert 0.85 < np.mean([np.isin(a, b) for a, b in zip(exact, found, strict=False)]) < 1


def test_a_count_holds_the_truth_and_widens_with_its_leeway():
    rng = np.random.default_rng(0)
    chances = rng.beta(0.1, 2, 1000)
    count, wide = Count.of(chances, (0, 0)), Count.of(chances, (-1, 1))
    truths = np.sum(rng.random((2000, 1000)) < chances, axis=1)
    assert 0.94 < np.mean((count.low <= truths) & (truths <= count.high)) < 0.99
    assert wide.low < count.low and count.high < wide.high
    assert Count.of(np.zeros(5)) == Count(0, 0, 0) and Count.of(np.ones(5)) == Count(5, 5, 5)


@pytest.mark.parametrize(
    ("estimate", "draws", "missed", "step"),
    [
        (10, [], None, Step("ask", 1, 150)),
        (3, [], None, Step("check", 1, 150)),
        (3, [1] * 149, None, Step("check", 1, 1)),
        (3, [1] * 150, None, Step("done", 1, 0)),
        (10, [1] * 150, None, Step("ask", 1, 0)),
        (3, [1] * 150, 7, Step("check", 2, 150)),
        (3, [1] * 20 + [2] * 150, 7, Step("done", 2, 0)),
    ],
)
def test_done_needs_a_low_estimate_and_a_whole_draw_without_a_miss(estimate, draws, missed, step):
    draws, is_miss = np.array(draws, int), np.arange(len(draws)) == missed
    assert next_step(Count(estimate, 0, 30), 2000, 0.01, draws, is_miss) == step
