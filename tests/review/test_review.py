"""`Review`, with a simulated reviewer."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, framed
from pandas.testing import assert_frame_equal

from digitfuzz import Review, analyze, load


@pytest.fixture(scope="module")
def digits(sample):
    return load(framed(sample.subset(slice(500))), sample.labels[:500])


@pytest.fixture(scope="module")
def truth(digits):
    return pd.Series(digits.labels, digits.ids)


@pytest.fixture(scope="module")
def other_script(digits):
    return load(framed(digits).transpose(0, 2, 1))


@pytest.fixture(scope="module")
def finished(other_script, truth):
    review = Review(other_script, target=0.03)
    assert review.labels.best.isna().all() and review.left["estimate"] == 500
    while not review.done:
        review.answer(truth[review.ask(10).id])
    return review


def test_another_script_is_labelled_to_the_target_and_checked_at_random(finished, truth):
    labels, decisions = finished.labels, finished.decisions
    wrong = np.sum(labels.best != truth.to_numpy())
    assert wrong <= 15 and finished.left["low"] <= wrong <= finished.left["high"]
    assert len(decisions) < 250 and (decisions.draw == decisions.draw.max()).sum() >= 50
    assert set(labels.id[labels.labelled_by == "person"]) == set(decisions.id)
    assert set(labels.labelled_by) == {"person", "model"}


def test_it_resumes_from_its_decisions_in_any_order_and_analyze_agrees(finished, other_script):
    decisions = finished.decisions[::-1]
    again = Review(other_script, target=0.03, decisions=decisions)
    assert again.done and again.left == finished.left
    assert_frame_equal(again.labels, finished.labels)
    result = analyze(other_script, corrections=decisions, params=QUICK)
    assert list(result.samples.best) == list(finished.labels.best)
    assert result.summary["left"] == finished.left
    drawn = decisions[decisions.draw != ""]
    assert result.summary["spot_check"]["wrong"] <= np.sum(drawn.correction != drawn.best) < 9


def test_a_miss_in_the_check_starts_a_new_draw(digits, truth):
    review = Review(digits, target=0.05)
    while (first := review.ask(100)).why[0] != "check":
        review.answer(truth[first.id])
    assert len(first) == 30 and set(first.why) == {"check"}
    review.answer(truth[first.id[:29]])
    assert not review.done and review.step.remaining == 1
    review.answer({first.id.iloc[-1]: "drop"})
    second = review.ask(100)
    assert len(second) == 30 and not set(second.id) & set(first.id)
    review.answer(dict.fromkeys(second.id, "keep"))
    assert review.done


@pytest.mark.parametrize("insists", [False, True])
def test_a_slip_is_asked_once_more(digits, truth, insists):
    review = Review(digits)
    id = review.labels.nsmallest(1, "p_best_wrong").id.item()
    review.answer({id: (slip := (truth[id] + 1) % 10)})
    asked = review.ask(10)
    assert (asked.id[0], asked.why[0], asked.best[0]) == (id, "contradicted", slip)
    review.answer({id: slip if insists else truth[id]})
    assert id not in set(review.ask(50).id)
    best = review.labels.set_index("id").best
    assert (best[id] == slip) == insists and np.sum(best != truth) <= 2


def test_a_programs_labels_are_mended_by_few_answers_without_a_reference(digits, truth):
    pixels = framed(digits).reshape(500, -1).astype(float)
    means = np.array([pixels[digits.labels == label].mean(axis=0) for label in range(10)])
    labels = np.linalg.norm(pixels[:, None] - means, axis=2).argmin(axis=1)
    assert np.mean(labels != truth) > 0.12
    review = Review(replace(digits, labels=labels), reference=None)
    for _ in range(6):
        review.answer(truth[review.ask(10).id])
    assert np.mean(review.labels.best != truth.to_numpy()) < np.mean(labels != truth) / 3


@pytest.mark.parametrize(
    ("bad", "cause"),
    [({"nobody": 1}, "no digit has the id"), ({"train-1": None}, "is no label")],
    ids=["id", "label"],
)
def test_a_refused_answer_changes_nothing(digits, bad, cause):
    review = Review(digits.subset(slice(30)), reference=None)
    with pytest.raises(ValueError, match=cause):
        review.answer({"train-0": "keep"} | bad)
    assert review.decisions.empty


def test_keep_means_the_label_so_far_as_it_does_in_a_file(digits):
    few, rounds = digits.subset(slice(30)), [{"train-0": word} for word in (3, "drop", "keep")]
    review = Review(few, reference=None)
    for answers in rounds:
        review.answer(answers)
    for one in (review, Review(few, reference=None, decisions=rounds)):
        assert one.labels.best[0] == 3 != few.labels[0]


def test_an_answer_can_be_taken_back_and_a_tiny_review_ends(digits, truth):
    review = Review(load(digits.images[np.arange(3)]), reference=None)
    with pytest.raises(ValueError, match="to keep yet"):
        review.answer({"train-0": "keep"})
    review.answer(truth[review.ask(10).id])
    assert review.done and review.ask(10).empty and review.left["high"] == 0
    review.undo(["train-1"])
    assert not review.done and list(review.ask(10).id) == ["train-1"]


def test_the_labels_that_the_summary_names_come_before_the_random_check(demo):
    review, named = Review(demo), demo.samples.query("p_best_wrong > 0.1")
    asked = review.ask(30).id
    assert 0 < len(named) < 20 and len(asked) == 30
    assert list(asked[: len(named)]) == list(named.nlargest(20, "p_best_wrong").id)
    while (asked := review.ask(1)).why[0] != "check":
        review.answer({asked.id[0]: "keep"})
    assert len(review.decisions) <= len(named) + 2
