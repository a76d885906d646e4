"""What the pipeline does with the belief: best labels, missing labels, and no leak into a fold."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, finding
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from digitfuzz import Review, analyze, load, load_run
from digitfuzz._belief import believe
from digitfuzz._statistics import Folds
from digitfuzz.analysis import in_brief
from digitfuzz.analysis._collection import Readable
from digitfuzz.analysis._training import Lesson, TrainingSet


@pytest.fixture(scope="module")
def digits(sample):
    return sample.select(3, 5, 8).subset(slice(300))


@pytest.fixture(scope="module")
def swapped(digits):
    labels = np.select([digits.labels == 3, digits.labels == 8], [8, 3], 5)
    return analyze(replace(digits, labels=labels), params=QUICK)


def test_swapped_classes_are_named_counted_and_not_learnt(swapped, digits, sample):
    samples, wrong = swapped.samples, digits.labels != 5
    assert (swapped.findings[0].kind, set(swapped.findings[0].pair)) == ("swapped classes", {3, 8})
    assert (samples.best == digits.labels).mean() > 0.98
    assert (
        swapped.summary["wrong_labels"]["low"]
        <= wrong.sum()
        <= swapped.summary["wrong_labels"]["high"]
    )
    assert (samples.verdict == "mislabelled").equals((samples.best != samples.label).astype(bool))
    assert samples.decision.between(0, 1, "neither").mean() < 0.15
    others = sample.select(3, 5, 8).subset(slice(-150, None))
    assert (swapped.predict(others).predicted == others.labels).mean() > 0.95


def test_the_summary_is_short_and_each_count_is_in_the_tables(swapped):
    brief, samples = in_brief(swapped.findings), swapped.samples
    assert len(brief) == len(str(swapped).splitlines()) <= 5 and len(str(swapped).split()) <= 90
    assert [one.rank for one in brief] == sorted(one.rank for one in brief)
    assert finding(swapped, "wrong labels").numbers["count"] == sum(
        samples.verdict == "mislabelled"
    )
    for one in swapped.findings:
        assert not one.rows or one.numbers.get("count", len(one.rows)) == len(one.rows)


def test_repr_works_nothing_out(digits):
    result = analyze(digits.subset(slice(45)), params=QUICK)
    assert "45" in repr(result) and not {"findings", "pairs"} & set(vars(result))


def test_half_of_the_labels_are_used_and_the_rest_are_read(digits, tmp_path):
    names = np.array(["a", "b", "c"])[np.searchsorted([3, 5, 8], digits.labels)]
    is_given = np.arange(300) % 2 == 0
    result = analyze(load(digits.images, np.where(is_given, names, None)), params=QUICK)
    samples = result.samples
    assert (
        samples.label.notna().tolist() == samples.p_wrong_label.notna().tolist() == list(is_given)
    )
    assert (samples.best == names).mean() > 0.95 and result.summary["classes"] == ["a", "b", "c"]
    errors = (samples.label != samples.predicted)[is_given].sum()
    assert result.summary["train"]["errors"] == result.pairs.errors.sum() == errors
    result.save(tmp_path)
    pd.testing.assert_frame_equal(load_run(tmp_path).samples, samples)


def test_answers_alone_give_a_model_in_their_own_classes(digits):
    names = np.array(["ক", "খ", "গ"])[np.searchsorted([3, 5, 8], digits.labels)]
    answers = {f"train-{row}": names[row] for row in range(30)} | {"train-30": "rare"}
    result = analyze(load(digits.images), corrections=answers, reference=None, params=QUICK)
    assert result.summary["reference"] is None and {"ক", "খ", "গ"} <= set(result.summary["classes"])
    assert (result.samples.best == names).mean() > 0.85 and result.samples.label[30] == "rare"
    assert set(result.assigned) <= set(result.summary["classes"])


def test_people_who_disagree_are_both_named(digits):
    some = digits.subset(slice(60))
    table = pd.DataFrame({"id": some.ids[0], "correction": ["3", "8"], "author": ["ana", "ben"]})
    result = analyze(some, corrections=table.assign(time="2026-01-01T00:00:00Z"), params=QUICK)
    assert result.summary["disputed"] == {some.ids[0]: [["ana", "3"], ["ben", "8"]]}
    assert result.samples.verdict[0] != "clear" and finding(result, "disputed").rows == [0]


@given(st.integers(0, 10**6))
def test_each_fold_learns_its_own_lesson_from_one_array(seed):
    rng, n = np.random.default_rng(seed), 60
    rows, nobody = np.arange(n), np.zeros(n, bool)
    digits = Readable(rows, *[np.full(n, "")] * 2, nobody, rows, ~nobody, nobody, np.full(n, ""))
    folds = Folds(rows % 3, False, rows[:0])
    lessons = [Lesson(rng.permutation(rows % 4 - 1), rng.uniform(0.1, 1, n)) for _ in range(4)]
    data = TrainingSet.of(rows[:, None], np.arange(3), digits, folds, lessons)
    assert_array_equal(data.X[:n, 0], rows)
    for fold, (lesson, weights) in enumerate(zip(lessons, data.weights, strict=True)):
        used, wanted = weights > 0, (folds.of != fold) & (lesson.codes >= 0)
        found = zip(data.X[used, 0], data.codes[used], weights[used], strict=True)
        assert sorted(found) == list(
            zip(rows[wanted], *(part[wanted] for part in lesson), strict=True)
        )


def test_the_pipeline_of_a_stored_run_agrees_with_predict_and_can_be_pickled(
    demo, sample, tmp_path
):
    demo.save(tmp_path)
    some = sample.select(2, 7, 9).subset(slice(-60, None))
    expected = demo.predict(some)
    for result in (demo, load_run(tmp_path)):
        pipeline = pickle.loads(pickle.dumps(result.pipeline))
        assert list(pipeline.classes_) == [2, 7]
        assert list(pipeline.predict(some.images)) == list(expected.predicted)
        assert_allclose(
            1 - pipeline.predict_proba(some.images).max(1), expected.p_misread, atol=1e-4
        )
    assert demo.pipeline.predict_proba(np.zeros((1, 9, 9))).tolist() == [[0.5, 0.5]]


def test_a_whole_style_with_one_wrong_label_does_not_bear_itself_out(sample):
    digits = sample.select(1, 3, 7).subset(slice(360))
    is_upright = np.array([image.shape[1] <= 7 for image in digits.images]) & (digits.labels == 1)
    assert 25 < is_upright.sum() < np.sum(digits.labels == 1) / 2
    review = Review(replace(digits, labels=np.where(is_upright, 3, digits.labels)))
    assert np.mean(review.labels.best[is_upright] == 1) > 0.9


def test_digits_that_the_reference_has_seen_are_no_more_in_doubt_than_without_one(sample):
    evidence = Review(sample.subset(slice(1500)))._cases.evidence
    unseen, nobody = evidence.reference.copy(), np.full(1500, "")
    unseen[seen := np.argsort(unseen.max(axis=1))[:120]] = np.nan  # it keeps the hard ones
    without = replace(evidence, reference=unseen[:, :0], reference_classes=nobody[:0])
    some, none = (believe(one, nobody) for one in (replace(evidence, reference=unseen), without))
    assert some.p_best_wrong[seen].sum() < 1.5 * none.p_best_wrong[seen].sum()
