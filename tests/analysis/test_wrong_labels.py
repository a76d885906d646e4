"""Counting wrong labels: by the model alone, with a second opinion, and with a spot check."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import QUICK, ROOT, framed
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


def test_wrong_labels_on_hard_digits_are_not_denied(first, clean):
    wrong, contradicted = first.summary["wrong_labels"], first.summary["contradicted"]
    assert wrong["estimate"] < 30 and 60 <= wrong["high"] <= 2 * contradicted + 10
    for result in (first, clean):
        assert "no label" not in str(result).lower() and "spot check" in str(result)
    assert f"Up to {wrong['high']} labels may be wrong" in str(first)


def test_the_two_chances_are_consistent(first):
    rows = first.readable
    differ = rows.label != rows.predicted
    assert (rows.p_wrong_label + rows.p_misread)[differ].min() > 1 - 1e-5
    assert (rows.p_wrong_label == rows.p_misread)[~differ].all()


def test_a_spot_check_settles_the_count_and_the_accusations(first, spoilt, truth, tmp_path):
    table = first.spot_check(60)
    assert list(table.columns[:2]) == ["id", "correction"] and (table.correction == "").all()
    assert table.id.is_unique and list(first.spot_check(10).id) == list(table.id[:10])
    answered(table, truth).to_csv(tmp_path / "answers.csv", index=False)
    again = analyze(spoilt, corrections=tmp_path / "answers.csv", params=QUICK, reference=None)
    count, wrong = again.summary["wrong_labels"], is_wrong(again, truth)
    assert 0 < count["low"] <= wrong.sum() <= count["high"] < first.summary["wrong_labels"]["high"]
    accused = again.samples.verdict == "mislabelled"
    assert accused[wrong].mean() > 0.5 and wrong[accused].mean() > 0.75
    listed = wrong[again.samples.nlargest(100, "suspicion").index].sum()
    assert again.summary["spot_check"]["next_100"] == pytest.approx(listed, rel=0.35)
    assert f"About {count['estimate']} wrong labels remain" in str(again).splitlines()[0]
    again.save(tmp_path / "run")
    later = load_run(tmp_path / "run").spot_check(20)
    assert_frame_equal(later, again.spot_check(20))
    assert not later.id.isin(table.id).any()


def test_an_unfinished_spot_check_counts_and_a_review_from_the_top_does_not(first, spoilt, truth):
    table = answered(first.spot_check(100), truth)
    table.loc[25:, "correction"] = None
    top = answered(first.samples.nlargest(150, "suspicion")[["id", "label"]], truth)
    mended = top[(top.correction != top.label) & ~top.id.isin(table.id[:25])][["id", "correction"]]
    reviewed = analyze(spoilt, corrections=mended, params=QUICK, reference=None)
    assert reviewed.summary["spot_check"] is None
    assert reviewed.summary["wrong_labels"]["estimate"] < 5
    both = analyze(spoilt, corrections=[table, mended], params=QUICK, reference=None)
    count = both.summary["wrong_labels"]
    assert both.summary["spot_check"]["answers"] == 25
    assert count["low"] <= is_wrong(both, truth).sum() <= count["high"] and count["estimate"] < 10


def test_a_spot_check_with_only_the_wrong_labels_filled_in_is_not_believed(first, spoilt, truth):
    table = answered(first.spot_check(60), truth)
    table = table[table.correction.astype(str) != table.was]
    with pytest.warns(UserWarning, match="write 'keep'"):
        again = analyze(spoilt, corrections=table, params=QUICK, reference=None)
    assert again.summary["spot_check"] is None


@pytest.mark.parametrize("share", [0.5, 0.7])
def test_mixed_labels_are_named_and_only_a_second_opinion_picks_a_side(truth, share):
    moved = (truth.labels == 4) & (np.random.default_rng(0).random(len(truth)) < share)
    digits = replace(truth, labels=np.where(moved, 9, truth.labels))
    alone = analyze(digits, params=QUICK, reference=None)
    assert "The labels 4 and 9 look mixed" in str(alone)
    assert not (alone.samples.verdict == "mislabelled")[np.isin(truth.labels, (4, 9))].any()
    assert alone.summary["wrong_labels"]["high"] >= moved.sum()
    helped = analyze(digits, params=QUICK)
    accused = helped.samples.verdict == "mislabelled"
    assert "Many digits of class 4 seem to be labelled 9" in str(helped)
    assert accused[moved].mean() > 0.9 and moved[accused].mean() > 0.95


def test_a_second_opinion_finds_wrong_labels_on_hard_digits_and_leaves_the_model(
    first, spoilt, truth
):
    helped = analyze(spoilt, params=QUICK)
    wrong, accused = is_wrong(helped, truth), helped.samples.verdict == "mislabelled"
    assert accused[wrong].mean() > 0.65 and wrong[accused].mean() > 0.9
    assert wrong[helped.samples.nlargest(60, "suspicion").index].mean() >= 0.9
    assert helped.samples.columns[-1] == "second_opinion"
    assert (helped.samples.second_opinion == truth.labels).mean() > 0.99
    assert first.samples.second_opinion.isna().all()
    same = ["predicted", "centre", "decision", "membership"]
    assert_frame_equal(helped.samples[same], first.samples[same])


def test_wholly_swapped_classes_are_named(sample):
    digits = sample.select(2, 7).subset(slice(120))
    result = analyze(replace(digits, labels=9 - digits.labels), params=QUICK)
    assert "The classes 2 and 7 look swapped" in str(result)
    assert (result.samples.verdict == "mislabelled").mean() > 0.9
    assert result.summary["wrong_labels"]["high"] == 120


@pytest.mark.parametrize("kind", ["another script", "no digits"])
def test_the_second_opinion_is_silent_on_what_it_does_not_know(truth, kind):
    some = truth.subset(slice(160))
    if kind == "no digits":
        digits = replace(some, labels=np.char.add("letter ", some.labels.astype(str)))
    else:
        digits = load(framed(some).transpose(0, 2, 1), some.labels)
    result = analyze(digits, params=QUICK)
    assert result.summary["second_opinion"] is None and result.samples.second_opinion.isna().all()


def test_a_class_in_a_style_that_the_reference_lacks_is_not_accused(sample):
    some = sample.select(0, 1, 3, 6).subset(slice(200))
    turned = [
        image[::-1, ::-1] if y == 6 else image
        for image, y in zip(framed(some), some.labels, strict=True)
    ]
    result = analyze(load(turned, some.labels), params=QUICK)
    assert "Look at class 6" in str(result) and "mislabelled" not in set(result.samples.verdict)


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
    assert result.summary["test_differs"] and "test digits differ" in str(result)
    assert "mislabelled" not in set(result.samples.query("split == 'test'").verdict)


def test_wrong_labels_are_found_among_a_few_test_digits(truth):
    test = truth.subset(slice(-10, None))
    labels = np.r_[np.where(test.labels[:4] == 3, 4, 3), test.labels[4:]]
    test = replace(test, labels=labels)
    result = analyze(truth.subset(slice(400)), test=test, params=QUICK, reference=None)
    assert not result.summary["test_differs"]
    assert list(result.samples.verdict[400:] == "mislabelled") == [True] * 4 + [False] * 6


def test_right_labels_on_half_hidden_digits_are_not_accused(sample):
    some, rng = sample.subset(slice(1000)), np.random.default_rng(0)
    images = framed(some)
    for image, top in zip(images, rng.integers(4, 16, len(some)), strict=True):
        image[top : top + 9] = 0
    result = analyze(load(images, some.labels), params=QUICK)
    assert result.summary["train"]["error"] > 0.1
    assert (result.samples.verdict == "mislabelled").sum() <= 4
