from dataclasses import replace

import numpy as np
import pytest
from helpers import QUICK, finding, findings, framed
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from digitfuzz import analyze, compare, load
from digitfuzz.svm import fuzzy_degree


@pytest.fixture(scope="module")
def few(sample):
    return sample.select(4, 7, 9).subset(slice(240))


def test_the_bundled_twos_and_sevens(demo, sample):
    samples = demo.samples
    assert (
        " ".join(samples) == "id split label predicted rival centre spread decision membership "
        "sphere suspicion verdict reason p_wrong_label p_misread style cause second_opinion "
        "best p_best_wrong"
    )
    assert list(samples.id) == list(sample.select(2, 7).ids)
    wrong, band = samples.label != samples.predicted, samples.decision.between(0, 1, "neither")
    assert wrong.mean() <= 0.01 and band.mean() < 0.04 and band[wrong].mean() >= 0.7
    assert (
        samples["style"].value_counts().to_dict()
        == demo.spheres.query("size > 0")["size"].to_dict()
    )
    assert samples.verdict.isin(["mislabelled", "outlier"]).mean() <= 0.003
    assert not (samples.verdict[band] == "clear").any()
    assert_allclose(
        samples.decision,
        fuzzy_degree(samples.centre, samples.spread, demo.summary["settings"]["zero_width"]),
        atol=1e-5,
    )
    assert (demo.spheres.label[samples.sphere].to_numpy() == samples.label).all()


def test_flipped_labels_are_found_and_do_little_harm(sample):
    digits = sample.select(2, 7)
    train, flipped = digits.subset(slice(600)), np.arange(600) % 5 == 0
    result = analyze(
        replace(train, labels=np.where(flipped, 9 - train.labels, train.labels)),
        test=digits.subset(slice(600, None)),
        review=0.1,
    )
    mu, wrong = result.samples.membership[:600], result.summary["wrong_labels"]
    assert mu[~flipped].median() >= 0.8 and mu[flipped].median() <= 0.25
    assert wrong["low"] <= 120 <= wrong["high"] and abs(wrong["estimate"] - 120) <= 10
    assert result.summary["test"]["band_share"] == pytest.approx(0.1, abs=0.03)
    accused = result.samples.verdict == "mislabelled"
    assert finding(result, "wrong labels").rows == list(np.flatnonzero(accused))
    assert accused.equals(result.samples.p_wrong_label > 0.5)
    assert result.samples.suspicion[accused].min() > result.samples.suspicion[~accused].max()
    assert average_precision_score(flipped, result.samples.suspicion[:600]) >= 0.99
    assert (result.samples.verdict[:600][flipped] == "mislabelled").mean() > 0.9
    assert result.summary["test"]["error"] <= 0.01


def test_marks_that_are_no_digits_are_outliers(sample, demo):
    digits = sample.select(2, 7).subset(slice(300))
    y, x = np.mgrid[-14:14, -14:14]
    blot = np.hypot(x, y) < 9
    marks = [blot, blot & (abs(abs(x) - abs(y)) < 2), blot & (abs(y) < 2)]
    result = analyze(load([*digits.images, *marks], [*digits.labels, 2, 7, 2]))
    assert list(result.samples.verdict[-3:]) == ["outlier"] * 3
    assert list(demo.predict(marks).verdict) == ["outlier"] * 3


def test_strays_rank_first(sample):
    digits, strays = sample.select(2, 7).subset(slice(360)), sample.select(0, 3, 4, 5, 6, 8)
    labels = [*digits.labels, *[2, 7] * 20]
    result = analyze(load([*digits.images, *strays.images[:40]], labels))
    assert average_precision_score(np.arange(400) >= 360, result.samples.suspicion) > 0.9


def test_strays_that_resemble_each_other_are_outliers(sample):
    digits, strays = sample.select(4, 9).subset(slice(360)), sample.select(0, 1, 2, 3, 6, 8)
    mixed = load([*digits.images, *strays.images[:40]], [*digits.labels, *[4, 9] * 20])
    reasons = analyze(mixed, params=QUICK, reference=None).samples.reason
    named = reasons.str.contains("among other doubtful digits")
    assert named[360:].sum() >= 4 and not named[:360].any()


def test_an_easy_pair_leaves_nothing_to_check_and_makes_no_headlines(sample):
    result = analyze(sample.select(0, 1).subset(slice(200)))
    assert [one.kind for one in result.findings if one.notable] == [
        "no pair",
        "wrong labels",
        "nothing to check",
    ]


def test_a_small_collection_with_named_classes_can_be_summed_up(few):
    some = few.subset(slice(45))
    result = analyze(replace(some, labels=some.labels.astype(str) + "s"))
    assert finding(result, "wrong labels").numbers["of"] == 45 and len(str(result).split()) < 60


def test_a_reason_names_the_prediction(sample):
    digits = sample.subset(slice(200))
    samples = analyze(digits, features="pixels", params={"C": 8, "gamma": 0.01}).samples
    misread = samples.query("label != predicted")
    assert len(misread) > 5 and "clear" not in set(misread.verdict)
    named = misread.predicted.mask(misread.verdict == "mislabelled", misread.best)
    assert all(str(name) in reason for name, reason in zip(named, misread.reason, strict=True))


def test_several_digits_are_never_clear(demo, sample):
    twos = framed(sample.select(2).subset(slice(10)))
    found = demo.predict(np.concatenate([twos[:5], twos[5:]], axis=2))
    assert set(found.cause) == {"several digits"} and set(found.verdict) == {"outlier"}


def test_test_digits_affect_nothing_and_all_count(few, sample):
    others = sample.select(4, 7, 9).subset(slice(-30, None))
    test = load([*others.images, np.zeros((9, 9)), few.images[0]], [*others.labels[::-1], 4, 7])
    alone, result = analyze(few, params=QUICK), analyze(few, params=QUICK, test=test)
    assert_frame_equal(result.samples[:240], alone.samples)
    assert_frame_equal(result.predict(others), alone.predict(others))
    scored = result.samples[240:]
    assert list(scored.id[:2]) == ["test-0", "test-1"] and result.samples.id.is_unique
    assert result.summary["test"]["error"] == 1 - (scored.label == scored.predicted).sum() / 32
    assert (
        list(result.duplicates.id) == [few.ids[0], "test-31"]
        and result.duplicates.crosses_split.all()
    )


def test_pairs_follow_from_the_samples(awkward):
    _, result, _ = awkward
    samples = result.readable
    assert len(result.pairs) == 3
    assert (result.pairs.confused / result.pairs.digits).is_monotonic_decreasing
    for pair in result.pairs.to_dict("records"):
        assert (
            pair["first_as_second"]
            == ((samples.label == pair["first"]) & (samples.predicted == pair["second"])).sum()
        )
        interval = binomtest(pair["errors"], pair["digits"]).proportion_ci()
        assert_allclose([pair["rate_low"], pair["rate_high"]], interval, atol=1e-6)
    # Its errors are planted wrong labels, which are counted apart from confusion.
    planted = result.pairs.loc[result.pairs.wrong_labels.idxmax()]
    assert {planted["first"], planted.second} == {"four", "=nine"} and planted.wrong_labels >= 3
    assert (result.pairs.confused + result.pairs.wrong_labels).equals(result.pairs.errors)


def test_unreadable_pictures_keep_their_rows(awkward):
    rows = awkward[1].samples.query("verdict == 'unreadable'")
    assert list(rows.id) == ["four/blank.png", "four/broken.png"]
    assert list(rows.reason) == ["blank: no ink was found", "not a picture, or damaged"]


def test_copies_with_two_labels_are_reported(few):
    result = analyze(load([*few.images, 255 - few.images[0]], [*few.labels, 9]), params=QUICK)
    assert result.duplicates.two_labels.tolist() == [True, True]
    assert result.samples.reason[240].endswith("same picture as train-0, labelled 4")


def test_max_error_is_bounded_or_declared_unsupported(sample):
    digits = sample.select(4, 9)
    result = analyze(digits, max_error=0.005, params=QUICK)
    outside = result.samples[result.samples.decision % 1 == 0]
    bound = (
        binomtest((outside.label != outside.predicted).sum(), len(outside), alternative="less")
        .proportion_ci()
        .high
    )
    assert bound <= 0.005 and result.summary["band"]["error_bound"] == pytest.approx(bound)
    hopeless = analyze(digits.subset(slice(200)), max_error=0.001)
    assert hopeless.summary["band"]["supported"] is False and findings(hopeless, "target missed")


@pytest.mark.parametrize("review", [0, 0.2, 1])
def test_review_sets_the_share_and_not_the_predictions(few, review):
    result = analyze(few, (4, "9"), review=review, features="gradient", params=QUICK)
    assert result.summary["train"]["band_share"] == pytest.approx(review, abs=0.01)
    assert list(result.samples.centre) == list(
        analyze(few, (9.0, 4), features="gradient", params=QUICK).samples.centre
    )


def test_the_same_tables_in_any_number_of_threads_and_on_dask(few, cluster):
    few = few.subset(slice(90))
    expected = analyze(few, seed=3, jobs=1).samples
    assert_frame_equal(analyze(few, seed=3, jobs=2).samples, expected, check_exact=True)
    before = cluster.scheduler.n_tasks
    assert_frame_equal(
        analyze(few, seed=3, scheduler=cluster.scheduler_address).samples,
        expected,
        check_exact=True,
    )
    assert cluster.scheduler.n_tasks > before + 10
    assert not analyze(few, seed=4).samples.centre.equals(expected.centre)


def test_reviewed_digits_are_trusted_and_runs_can_be_compared(few):
    labels, rows = few.labels.copy(), np.flatnonzero(few.labels == 7)[:4]
    labels[rows] = 4
    spoilt, ids = replace(few, labels=labels), few.ids[rows]
    before = analyze(spoilt, params=QUICK)
    assert set(before.samples.verdict[rows]) == {"mislabelled"}
    rounds = [{ids[0]: "keep", ids[1]: 9}, {ids[2]: "drop", ids[3]: 7}]
    after = analyze(spoilt, corrections=rounds, params=QUICK)
    reviewed = after.samples[after.samples.id.isin(ids)]
    assert list(reviewed.label) == [4, 9, 7] and set(reviewed.verdict) == {"clear"}
    assert not reviewed[["suspicion", "p_wrong_label"]].any(axis=None)
    assert set(after.classifier.memberships_[reviewed.index]) == {1}
    assert after.summary["corrections"] == {"relabelled": 2, "dropped": 1}
    assert list(after.decisions.set_index("id").correction[ids]) == ["keep", "9", "drop", "7"]

    change = compare(before, after)
    assert (change.only_before, change.only_after, change.errors.digits["train"]) == (1, 0, 239)
    assert change.verdicts.loc["mislabelled"].tolist() == [4, 0]
    assert set(reviewed.id) <= set(change.changed.id)
    wrong = before.samples.label != before.samples.predicted
    assert change.errors.before["train"] == wrong.drop(rows[2]).mean()
    others = replace(few, images=few.images[np.arange(240)[::-1]], labels=few.labels[::-1])
    assert compare(before, analyze(others.subset(slice(40)), params=QUICK)).batches is not None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"pair": (4, 2)}, "no class 2"),
        ({"pair": (4, 4)}, "one class twice"),
        ({"pair": 4}, "two classes"),
        ({"review": 5}, "a share"),
        ({"review": 0.1, "max_error": 0.1}, "not both"),
        ({"jobs": 0}, "jobs"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_requests_are_named(few, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        analyze(few, **arguments)


def test_five_digits_a_class_are_enough_and_four_are_not(few):
    rows = np.r_[np.flatnonzero(few.labels == 4)[:5], np.flatnonzero(few.labels == 7)[:5]]
    assert analyze(few.subset(rows)).samples.suspicion.between(0, 1).all()
    with pytest.raises(ValueError, match="class 4 is too small: it has 4"):
        analyze(few.subset(rows[1:]))
    with pytest.raises(ValueError, match="no labels"):
        analyze(replace(few, labels=None), reference=None)
    with pytest.raises(ValueError, match="'9' occurs only among the test digits"):
        analyze(few.select(4, 7), test=few)
