"""Wrong labels in a run: with a reference, without one, and after a spot check."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import QUICK, ROOT, findings, framed
from pandas.testing import assert_frame_equal

from digitfuzz import analyze, load, load_run


@pytest.fixture(scope="module")
def truth(sample):
    return sample.select(3, 4, 5, 9).subset(slice(800))


@pytest.fixture(scope="module")
def clean(truth):
    return analyze(truth, params=QUICK, reference=None)


@pytest.fixture(scope="module")
def spoilt(truth, clean):
    """The 60 hardest digits have their rival's label."""
    labels, hardest = truth.labels.copy(), clean.samples.nsmallest(60, "centre")
    labels[hardest.index] = hardest.rival
    return replace(truth, labels=labels)


@pytest.fixture(scope="module")
def first(spoilt):
    return analyze(spoilt, params=QUICK, reference=None)


def answered(table, truth):
    return table.assign(correction=table.id.map(dict(zip(truth.ids, truth.labels, strict=True))))


def is_wrong(result, truth):
    return (result.samples.label != truth.labels).to_numpy()


def holds(count, truth):
    return count["low"] <= truth <= count["high"]


def test_clean_labels_stay_and_wrong_ones_on_hard_digits_are_not_denied(first, clean, truth):
    assert np.sum(clean.samples.best != truth.labels) <= 1
    assert holds(clean.summary["wrong_labels"], 0) and clean.summary["wrong_labels"]["high"] < 25
    assert holds(first.summary["wrong_labels"], is_wrong(first, truth).sum())


def test_a_spot_check_is_a_random_draw_whose_answers_teach(first, spoilt, truth, tmp_path):
    table = first.spot_check(100)
    assert list(table.columns[:2]) == ["id", "correction"] and (table.correction == "").all()
    assert table.id.is_unique and list(first.spot_check(10).id) == list(table.id[:10])
    table = answered(table, truth).astype(object)
    table.loc[80:, "correction"] = None
    table.to_csv(tmp_path / "answers.csv", index=False)
    again = analyze(spoilt, corrections=tmp_path / "answers.csv", params=QUICK, reference=None)
    assert again.summary["spot_check"]["answers"] == 80
    before, after = (np.sum(one.samples.best != truth.labels) for one in (first, again))
    assert after < before and holds(again.summary["left"], after)
    again.save(tmp_path / "run")
    later = load_run(tmp_path / "run").spot_check(20)
    assert_frame_equal(later, again.spot_check(20))
    assert not later.id.isin(table.id[:80]).any()


def test_corrections_of_only_the_wrong_labels_accuse_few_right_ones(spoilt, truth):
    rows = np.flatnonzero(spoilt.labels != truth.labels)[:40]
    mended = dict(zip(truth.ids[rows], truth.labels[rows], strict=True))
    again = analyze(spoilt, corrections=mended, params=QUICK, reference=None)
    assert again.summary["spot_check"] is None
    assert np.sum((again.samples.verdict == "mislabelled") & ~is_wrong(again, truth)) <= 4


@pytest.mark.parametrize("share", [0.5, 0.7])
def test_much_of_a_class_under_another_label_is_named_and_mended(truth, share):
    moved = (truth.labels == 4) & (np.random.default_rng(0).random(len(truth)) < share)
    result = analyze(replace(truth, labels=np.where(moved, 9, truth.labels)), params=QUICK)
    accused = result.samples.verdict == "mislabelled"
    assert [set(one.pair) for one in findings(result, "mixed classes")] == [{4, 9}]
    assert accused[moved].mean() > 0.9 and moved[accused].mean() > 0.95


def test_a_reference_finds_wrong_labels_on_hard_digits(first, spoilt, truth):
    helped = analyze(spoilt, params=QUICK)
    wrong, accused = is_wrong(helped, truth), helped.samples.verdict == "mislabelled"
    assert accused[wrong].mean() > 0.65 and wrong[accused].mean() > 0.9
    assert wrong[helped.samples.nlargest(60, "suspicion").index].mean() >= 0.9
    assert np.mean(helped.samples.best != truth.labels) < 0.02
    assert (helped.samples.second_opinion == truth.labels).mean() > 0.99
    assert first.samples.second_opinion.isna().all()


def test_two_classes_that_are_wholly_swapped_are_counted(sample):
    digits = sample.select(2, 7).subset(slice(120))
    result = analyze(replace(digits, labels=9 - digits.labels), params=QUICK)
    assert (result.samples.best == digits.labels).mean() > 0.98
    assert findings(result, "swapped classes") and holds(result.summary["wrong_labels"], 120)


@pytest.mark.parametrize("kind", ["another script", "no digits"])
def test_the_reference_does_not_count_on_what_it_does_not_know(truth, kind):
    some = truth.subset(slice(160))
    if kind == "no digits":
        digits = replace(some, labels=np.char.add("letter ", some.labels.astype(str)))
    else:
        digits = load(framed(some).transpose(0, 2, 1), some.labels)
    result = analyze(digits, params=QUICK)
    assert not (result.summary["second_opinion"] or {}).get("counts")
    assert np.sum(result.samples.verdict == "mislabelled") <= 1


def test_a_class_in_a_style_that_the_reference_lacks_is_not_accused(sample):
    some = sample.select(0, 1, 3, 6).subset(slice(200))
    turned = [
        image[::-1, ::-1] if y == 6 else image
        for image, y in zip(framed(some), some.labels, strict=True)
    ]
    result = analyze(load(turned, some.labels), params=QUICK)
    assert set(result.samples.verdict) <= {"clear", "ambiguous", "outlier"}
    assert (result.samples.p_wrong_label[some.labels == 6] < 0.5).all()


def test_a_reference_gives_no_opinion_on_its_own_support_vectors(clean, truth):
    result = analyze(truth, params=QUICK, reference=clean)
    silent = np.flatnonzero(result.samples.second_opinion.isna())
    assert set(silent) == set(clean.classifier.support_)


@pytest.mark.parametrize("kind", ["transposed", "other writers"])
@pytest.mark.parametrize("reference", [None, "auto"])
def test_test_digits_that_differ_are_not_accused(sample, kind, reference):
    some = sample.subset(slice(600, 750))
    test = load(framed(some).transpose(0, 2, 1), some.labels)
    if kind == "other writers":
        test = load(ROOT / "data/writers", pattern="{writer}/{label}/*")
    train = sample.subset(slice(600)).select(*np.unique(test.labels))
    result = analyze(train, test=test, params=QUICK, reference=reference)
    assert findings(result, "test differs") or kind == "other writers"
    assert np.mean(result.samples.query("split == 'test'").verdict == "mislabelled") < 0.03


def test_wrong_labels_are_found_among_a_few_test_digits(truth):
    test = truth.subset(slice(-10, None))
    labels = np.r_[np.where(test.labels[:4] == 3, 4, 3), test.labels[4:]]
    test = replace(test, labels=labels)
    result = analyze(truth.subset(slice(400)), test=test, params=QUICK, reference=None)
    assert not result.summary["test_differs"]
    assert list(result.samples.verdict[400:] == "mislabelled") == [True] * 4 + [False] * 6


def test_right_labels_on_half_hidden_digits_are_not_accused(sample):
    some, rng = sample.subset(slice(600)), np.random.default_rng(0)
    images = framed(some)
    for image, top in zip(images, rng.integers(4, 16, len(some)), strict=True):
        image[top : top + 9] = 0
    result = analyze(load(images, some.labels), params=QUICK)
    assert result.summary["train"]["error"] > 0.1
    assert (result.samples.verdict == "mislabelled").sum() <= 4
