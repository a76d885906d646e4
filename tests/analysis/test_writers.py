"""Writers, copies within an analysis, and the user's own model."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import QUICK, finding, findings
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from digitfuzz import analyze, load, load_run
from digitfuzz._statistics import assign_folds


@pytest.fixture(scope="module")
def digits(sample):
    some = sample.select(2, 3, 4).subset(slice(240))
    return replace(some, writers=np.array([f"w{row % 6}" for row in range(240)]))


@pytest.fixture(scope="module")
def honest(digits):
    return analyze(digits, params=QUICK)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_folds_keep_writers_and_copies_whole_and_leave_every_class_to_learn_from(seed, count):
    rng = np.random.default_rng(seed)
    codes, writers = np.arange(90) % 3, rng.integers(0, count, 90).astype(str)
    writers[codes == 2] = "alone"
    leaders = np.r_[0:80, rng.integers(0, 80, 10)]
    folds = assign_folds(codes, leaders, writers, seed)
    assert (folds.of == folds.of[leaders]).all()
    assert all(set(codes[:80][folds.of[:80] != fold]) == {0, 1, 2} for fold in range(len(folds)))
    assert folds.by_writer == (len(set(writers[:80])) >= 3)
    if folds.by_writer:
        whole = np.flatnonzero(~np.isin(codes[:80], folds.scattered))
        assert 2 in folds.scattered
        assert len(set(zip(writers[whole], folds.of[whole], strict=True))) == len(
            set(writers[whole])
        )


def test_a_writers_other_digits_do_not_give_one_away(digits):
    """Each writer has a corner of the features, and labels there that nobody else could guess."""
    rng, writer = np.random.default_rng(0), np.arange(240) % 6
    cell = 3 * writer + digits.labels - 2
    X = np.eye(18)[cell] + rng.uniform(0, 0.05, (240, 18))
    assert analyze(digits, features=X, params=QUICK).summary["train"]["error"] > 0.5
    unknown = analyze(replace(digits, writers=None), features=X, params=QUICK)
    assert unknown.summary["train"]["error"] < 0.05 and unknown.writers is None
    assert not finding(unknown, "errors").numbers["by_writer"] and "writer" not in unknown.samples


def test_a_swap_is_named_and_its_digits_are_mislabelled(digits, honest, tmp_path):
    assert honest.writers.swapped.isna().all() and not findings(honest, "swapped writer")
    swapped = (digits.writers == "w4") & (digits.labels > 2)
    result = analyze(
        replace(digits, labels=np.where(swapped, 7 - digits.labels, digits.labels)), params=QUICK
    )
    swap = result.findings[0]
    assert (swap.kind, swap.numbers["writer"], swap.pair) == ("swapped writer", "w4", (3, 4))
    assert result.writers.writer[0] == "w4" and set(swap.rows) <= set(np.flatnonzero(swapped))
    # They are drawn among the styles of what they are, and are untypical of what they are called.
    rows = result.samples.loc[swap.rows]
    assert (result.spheres.label[rows["style"]].to_numpy() == rows.best).all()
    assert rows.membership.max() < 0.5
    accused = result.samples.verdict == "mislabelled"
    assert accused[swapped].mean() >= 0.9 and not accused[~swapped].any()
    result.save(tmp_path)
    assert (tmp_path / "writers.csv").read_text().startswith("writer,digits,errors,")
    assert_frame_equal(load_run(tmp_path).writers, result.writers)


def test_one_direction_is_a_hard_writer_and_no_swap(digits):
    changed = (digits.writers == "w1") & (digits.labels == 3)
    result = analyze(replace(digits, labels=np.where(changed, 2, digits.labels)), params=QUICK)
    first = result.writers.iloc[0]
    assert (first.writer, first.confused, first.read_as) == ("w1", 2, 3)
    assert not result.summary["swaps"] and finding(result, "hard writer").numbers["writer"] == "w1"


def test_too_few_writers_and_writers_in_both_splits_are_told(digits):
    splits = np.where(np.arange(240) < 200, "train", "test")
    few = replace(digits, splits=splits, writers=np.where(digits.writers == "w0", "a", "b"))
    result = analyze(few, params=QUICK)
    assert not result.summary["settings"]["folds_by_writer"]
    assert finding(result, "writers in both splits").numbers["count"] == 2


@pytest.mark.parametrize("most", ["", "me"])
def test_a_few_digits_by_others_do_not_become_all_the_training_data(digits, most):
    writers = np.array(["a"] * 6 + ["b"] * 6 + ["c"] * 6 + [most] * 222)
    result = analyze(replace(digits, writers=writers), params=QUICK)
    assert result.summary["train"]["error"] < 0.03
    assert bool(result.summary["settings"]["classes_not_by_writer"]) == bool(most)


def test_a_group_of_copies_counts_once(digits):
    alone = analyze(load(list(digits.images), digits.labels), params=QUICK)
    images, labels = (
        [*digits.images, *[digits.images[0]] * 300],
        [*digits.labels, *[digits.labels[0]] * 300],
    )
    result = analyze(load(images, labels), params=QUICK)
    assert list(result.samples.verdict[:240]) == list(alone.samples.verdict)
    assert_allclose(result.samples.centre[:240], alone.samples.centre, atol=5e-3)
    assert_allclose(result.samples.membership[:240], alone.samples.membership, atol=1e-3)
    assert result.duplicates.group.tolist() == [0] * 301
    assert len(finding(result, "copies").rows) == 301


def test_a_class_of_nothing_but_copies_is_analysed_with_a_warning(digits):
    twos = digits.select(2)
    with pytest.warns(UserWarning, match="class 3 has under 5 pictures that are not copies"):
        result = analyze(
            load([*twos.images[:6], *[digits.select(3).images[0]] * 6], [2] * 6 + [3] * 6)
        )
    assert len(result.duplicates) == 6 and result.samples.predicted.notna().all()


def test_the_test_error_is_also_given_without_leaked_digits(digits, sample):
    others = sample.select(2, 3, 4).subset(slice(-8, None))
    labels = [*digits.labels[:12], *others.labels[:7], 2 + (others.labels[7] == 2)]
    result = analyze(digits, test=load([*digits.images[:12], *others.images], labels), params=QUICK)
    test = result.summary["test"]
    assert (test["copies"], test["error"], test["error_without_copies"]) == (12, 1 / 20, 1 / 8)
    assert finding(result, "leaked").numbers == {"count": 12, "error": 1 / 8}


def test_each_of_a_models_errors_is_blamed(digits, honest, tmp_path):
    clear = honest.samples.query("verdict == 'clear' and label == 2 and writer != 'w5'").index
    labels, images, theirs = digits.labels.copy(), list(digits.images), digits.labels.copy()
    labels[clear[:3]] = 3
    images[clear[3]], theirs[clear[3]] = np.zeros((9, 9)), 4
    theirs[(digits.writers == "w5") & (digits.labels == 4)] = 2
    spoilt = replace(digits, labels=labels, images=load(images).images)
    predictions = dict(zip(digits.ids[:-1], theirs, strict=False))
    result = analyze(spoilt, predictions=predictions, params=QUICK)
    blame = result.samples.blame
    assert list(blame[clear[:4]]) == ["label"] * 3 + ["picture"]
    assert list(blame.notna()[:-1]) == list(theirs != labels)[:-1]
    assert (blame[digits.writers == "w5"].dropna() == "model").mean() > 0.8
    assert list(result.samples.model_predicted.isna()) == [False] * 239 + [True]
    assert result.pairs.query("model_rank == 1")[["first", "second"]].to_numpy().tolist() == [
        [2, 4]
    ]
    assert result.writers.query("model_fails").writer.tolist() == ["w5"]
    result.save(tmp_path)
    assert (tmp_path / "mistakes.png").exists() and str(load_run(tmp_path)) == str(result)
