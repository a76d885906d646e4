"""Digits without labels, which a reference reads."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import finding, findings, framed

from digitfuzz import analyze, compare, load, load_run, load_sample, predict
from digitfuzz._statistics import difference_interval


def unlabelled(digits):
    return replace(digits, labels=None)


def turned(digits):
    """Stand in for another script."""
    return load([image.T for image in digits.images], digits.labels)


@pytest.fixture(scope="module")
def truth():
    return load_sample().subset(slice(600))


@pytest.fixture(scope="module")
def batch(truth):
    return analyze(unlabelled(truth))


def test_a_batch_is_read_as_predict_reads_it(truth, batch):
    columns = ["id", "predicted"]
    read = predict(truth)
    pd.testing.assert_frame_equal(
        batch.samples[columns], read[columns], check_dtype=False, atol=1e-4
    )
    same = batch.samples.best == read.predicted  # a row shows the contest of its best label
    assert same.mean() > 0.99 and np.allclose(
        batch.samples.decision[same], read.decision[same], atol=1e-4
    )
    assert batch.samples.label.isna().all() and batch.samples.p_wrong_label.isna().all()
    assert batch.summary["labelled"] is False
    assert batch.pairs.doubtful.sum() == batch.summary["train"]["in_band"] > 0
    assert batch.pairs.doubtful.is_monotonic_decreasing


def test_readings_never_pass_for_checked_labels(batch):
    assert finding(batch, "no labels").numbers["count"] == 600
    assert batch.summary["train"]["error"] is None and batch.summary["wrong_labels"] is None
    assert batch.pairs.errors.isna().all() and batch.spheres.errors.isna().all()
    assert not batch.samples.reason.str.startswith("clearly").any()


def test_the_band_follows_a_share_or_a_target(truth):
    assert analyze(unlabelled(truth), review=0.05).summary["train"]["in_band"] == 30
    shares, p_misread = [], predict(truth).p_misread
    for target in 0.003, 0.0005:
        result = analyze(unlabelled(truth), max_error=target)
        outside = p_misread[result.samples.decision == 1]
        assert 0.8 * target < outside.mean() <= target * 1.001
        assert not finding(result, "target met").numbers["is_bound"]
        shares.append(result.summary["train"]["band_share"])
    assert shares[0] < shares[1]
    assert findings(analyze(unlabelled(truth), max_error=1e-7), "target missed")


def test_a_person_decides(truth, batch):
    ids, read = truth.ids.tolist(), batch.samples.predicted
    other = (read[1] + 1) % 10
    again = analyze(unlabelled(truth), corrections={ids[0]: "keep", ids[1]: other, ids[2]: "drop"})
    assert again.samples.label.dropna().tolist() == [read[0], other]
    assert again.decisions.correction.tolist() == [str(read[0]), str(other), "drop"]
    changed = again.samples.loc[1]
    assert (changed.predicted, changed.rival, changed.verdict) == (read[1], read[1], "clear")
    assert again.summary["corrections"]["dropped"] == 1
    named = analyze(unlabelled(truth), corrections={ids[0]: "x"}).samples.best
    assert named[0] == "x" and np.mean(named == truth.labels.astype(str)) > 0.98


def test_another_script_is_refused_in_words_and_read_by_a_run_on_it(truth, batch):
    known, new = turned(truth.subset(slice(400))), turned(truth.subset(slice(400, 600)))
    assert batch.summary["reference"]["fit"] == "familiar"
    assert findings(analyze(unlabelled(new)), "foreign")
    result = analyze(unlabelled(new), reference=analyze(known, reference=None))
    assert result.summary["reference"]["fit"] == "familiar"
    assert np.mean(result.samples.predicted == new.labels) > 0.9


def test_nothing_is_clear_in_a_script_that_looks_western_in_part(truth):
    """Seven classes are read with confidence, and two of those as the wrong digit."""
    frames = framed(some := truth.subset(slice(200)))
    frames[np.isin(some.labels, (6, 9))] = frames[np.isin(some.labels, (6, 9))][:, ::-1, ::-1]
    frames[np.isin(some.labels, (3, 4, 7))] = frames[np.isin(some.labels, (3, 4, 7))][:, :, ::-1]
    result = analyze(load(frames))
    assert result.summary["reference"]["expected_error"] < 0.25
    assert result.summary["reference"]["fit"] == "foreign" and result.samples.best.isna().all()
    assert "clear" not in {*result.samples.verdict, *predict(load(frames)).verdict}


def test_a_batch_with_many_strange_digits_is_unlike_and_a_small_one_is_not_judged(truth):
    images = [image.T if row < 40 else image for row, image in enumerate(truth.images[:300])]
    result = analyze(load(images))
    assert result.summary["reference"]["fit"] == "unlike" and findings(result, "unlike")
    assert np.mean(result.samples.query("verdict == 'outlier'").index < 40) > 0.8
    odd = result.samples.p_misread.idxmax()
    assert analyze(load([images[odd], *images[-9:]])).summary["reference"]["fit"] == "familiar"


@pytest.mark.parametrize(
    "options",
    [{"pair": (2, 7)}, {"params": {"C": 1}}, {"features": "pixels"}],
    ids=str,
)
def test_what_needs_labels_says_so(truth, options):
    with pytest.raises(ValueError, match=r"no labels.*--labels"):
        analyze(unlabelled(truth), **options)


def test_a_stored_batch_opens_whole(truth, tmp_path):
    result = analyze(load([*truth.images[:3], np.zeros((9, 9))]))
    result.save(tmp_path)
    assert str(load_run(tmp_path)) == str(result)
    assert load_run(tmp_path).samples.verdict.tolist()[3] == "unreadable"


def test_batches_are_compared_beyond_chance(batch):
    later = load_sample().subset(slice(600, 1400))
    alike = compare(batch, analyze(unlabelled(later)))
    assert not alike.batches.beyond_chance.any() and "as batches" in str(alike)
    assert set(alike.batches.kind) == {"class", "verdict", "pair"}
    sevens = later.subset((later.labels == 7) | (np.arange(800) % 3 == 0))
    marked = compare(batch, analyze(unlabelled(sevens))).batches.query("beyond_chance")
    assert marked.name.tolist() == ["7"] and marked.low.item() > 0


def test_the_interval_of_a_change_covers_it():
    rng = np.random.default_rng(0)
    draws = [(rng.random(200) < 0.05, rng.random(100) < 0.2) for _ in range(300)]
    low, high = np.transpose([difference_interval(a, b, (1, 1), 0.95) for a, b in draws])
    assert 0.94 < np.mean((low < 0.15) & (high > 0.15)) < 1


def test_a_spot_check_counts_the_misreadings_that_are_left(truth):
    digits = load([i.T if k % 12 == 0 else i for k, i in enumerate(truth.images)], truth.labels)
    table = analyze(unlabelled(digits)).spot_check(60)
    table["correction"] = pd.Series(digits.labels, digits.ids)[table.id].astype(str).to_numpy()
    table.loc[table.correction == table.was, "correction"] = "keep"
    again = analyze(unlabelled(digits), corrections=table)
    count, left = again.summary["left"], np.sum(again.samples.best != digits.labels)
    assert 0 < count["low"] <= left <= count["high"] < 4 * left


def test_a_batch_is_explained_by_its_readings(batch):
    why = batch.explain(*batch.pairs[["first", "second"]].iloc[0])
    assert why.styles.errors.isna().all() and "misread" not in str(why).lower()
    assert sum(len(side.doubtful) for side in why.directions) >= batch.pairs.doubtful[0]
