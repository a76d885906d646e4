from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from digitfuzz import FuzzyHyperplaneSVC, analyze, load
from digitfuzz.analysis._crossfit import assign_folds, fit_hyperplanes
from digitfuzz.analysis._tasks import running
from digitfuzz.svm import fuzzy_degree


@pytest.fixture(scope="module")
def few(sample):
    return sample.select(4, 7, 9).subset(slice(240))


def test_the_bundled_twos_and_sevens(demo, sample):
    samples = demo.samples
    assert (
        " ".join(samples) == "id split label predicted rival centre spread decision membership "
        "sphere suspicion verdict reason"
    )
    assert list(samples.id) == list(sample.select(2, 7).ids)
    wrong, band = samples.label != samples.predicted, samples.decision.between(0, 1, "neither")
    assert wrong.mean() <= 0.01 and band.mean() == 0.05 and band[wrong].mean() >= 0.7
    assert samples.verdict.isin(["mislabelled", "outlier"]).mean() <= 0.01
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
    )
    assert average_precision_score(flipped, result.samples.suspicion[:600]) >= 0.99
    assert (result.samples.verdict[:600][flipped] == "mislabelled").mean() > 0.9
    assert result.summary["test"]["error"] <= 0.01


def test_marks_that_are_no_digits_are_outliers(sample):
    digits = sample.select(2, 7).subset(slice(300))
    y, x = np.mgrid[-14:14, -14:14]
    blot = np.hypot(x, y) < 9
    marks = [blot, blot & (abs(abs(x) - abs(y)) < 2), blot & (abs(y) < 2)]
    result = analyze(load([*digits.images, *marks], [*digits.labels, 2, 7, 2]))
    assert list(result.samples.verdict[-3:]) == ["outlier"] * 3
    assert list(result.predict(marks).verdict) == ["outlier"] * 3


def test_random_labels_score_as_chance(sample):
    """Any leak of a digit's own label into its score would show as skill."""
    digits = sample.select(3).subset(slice(400))
    result = analyze(replace(digits, labels=np.random.default_rng(0).integers(0, 2, 400)))
    assert result.summary["train"]["error"] > 0.42


def test_test_digits_affect_nothing_and_all_count(few, sample):
    others = sample.select(4, 7, 9).subset(slice(-30, None))
    test = load([*others.images, np.zeros((9, 9)), few.images[0]], [*others.labels[::-1], 4, 7])
    alone, result = analyze(few), analyze(few, test=test)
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
    samples = result.samples.dropna()
    assert len(result.pairs) == 3 and result.pairs.rate.is_monotonic_decreasing
    for pair in result.pairs.to_dict("records"):
        assert (
            pair["first_as_second"]
            == ((samples.label == pair["first"]) & (samples.predicted == pair["second"])).sum()
        )
        interval = binomtest(pair["errors"], pair["digits"]).proportion_ci()
        assert_allclose([pair["rate_low"], pair["rate_high"]], interval, atol=1e-6)
    assert {result.pairs["first"][0], result.pairs.second[0]} == {"four", "=nine"}


def test_unreadable_pictures_keep_their_rows(awkward):
    rows = awkward[1].samples.query("verdict == 'unreadable'")
    assert list(rows.id) == ["four/blank.png", "four/broken.png"]
    assert list(rows.reason) == ["blank: no ink was found", "not a picture, or damaged"]


def test_copies_share_a_fold_and_are_reported(few):
    groups = np.random.default_rng(0).integers(0, 60, 200)
    folds = assign_folds(groups % 3, groups, seed=0)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups)) and len(set(folds)) == 10
    result = analyze(load([*few.images, 255 - few.images[0]], [*few.labels, 9]))
    assert result.duplicates.two_labels.tolist() == [True, True]
    assert result.samples.reason[240].endswith("same picture as train-0, labelled 4")


def test_the_shared_hyperplanes_are_the_estimators(twos_and_sevens):
    X, y = twos_and_sevens
    mu = np.random.default_rng(0).uniform(0.3, 1, 1200) * (np.arange(1200) < 900)
    with running(1, None, False) as runner:
        blind, labelled = fit_hyperplanes(X, 1 * (y == 7), mu[None], 4, 1.5, runner, "")[0].judge(
            X, np.ones(1200, int)
        )
    model = FuzzyHyperplaneSVC(4, gamma=1.5).fit(X[:900], y[:900], memberships=mu[:900])
    assert_allclose(labelled.centre, model.decision_function(X), atol=3e-3)
    assert_allclose(labelled.spread, model.spread(X), atol=1e-3)
    assert_allclose(blind.centre, abs(labelled.centre))


def test_max_error_is_bounded_or_declared_unsupported(sample):
    digits = sample.select(4, 9)
    result = analyze(digits, max_error=0.005)
    outside = result.samples[result.samples.decision % 1 == 0]
    bound = (
        binomtest((outside.label != outside.predicted).sum(), len(outside), alternative="less")
        .proportion_ci()
        .high
    )
    assert bound <= 0.005 and result.summary["band"]["error_bound"] == pytest.approx(bound)
    hopeless = analyze(digits.subset(slice(200)), max_error=0.001)
    assert hopeless.summary["band"]["supported"] is False and "cannot support" in str(hopeless)


@pytest.mark.parametrize("review", [0, 0.2, 1])
def test_review_sets_the_share_and_not_the_predictions(few, review):
    result = analyze(few, (4, "9"), review=review, features="pixels")
    assert result.summary["train"]["band_share"] == pytest.approx(review, abs=0.01)
    assert list(result.samples.centre) == list(
        analyze(few, (9.0, 4), features="pixels").samples.centre
    )


def test_the_same_tables_in_any_number_of_threads_and_on_dask(few, cluster):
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


@pytest.mark.parametrize(
    "text",
    [
        "train-2,9.0\ntrain-4,drop",
        "\ufeffID;New label\r\ntrain-2;9\r\ntrain-4;Drop\r\n;\r\n",
        "label,id,correction\n4,train-2,9\n9,train-4,drop\n4,train-9,\n",
    ],
)
def test_corrections(few, tmp_path, text):
    (path := tmp_path / "review.csv").write_bytes(text.encode())
    result = analyze(few, corrections=path)
    assert result.samples[["id", "label"]][:2].to_numpy().tolist() == [
        ["train-2", 9],
        ["train-9", 4],
    ]
    assert result.summary["corrections"] == {"relabelled": 1, "dropped": 1} and few.labels[0] == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nobody,9", "line 1: no digit has the id"),
        ("train-2,dorp", "neither 'drop' nor a class: 4, 7, 9"),
        ("train-2,9\ntrain-2,7", "line 2: .* already corrected"),
        ("train-2", "needs an id and then"),
    ],
)
def test_bad_corrections_are_named(few, tmp_path, text, cause):
    (path := tmp_path / "review.csv").write_text(text)
    with pytest.raises(ValueError, match=f"review.csv: .*{cause}"):
        analyze(few, corrections=path)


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
        analyze(replace(few, labels=None))
    with pytest.raises(ValueError, match="'9' occurs only among the test digits"):
        analyze(few.select(4, 7), test=few)


def test_corrections_under_another_heading_are_not_ignored(few, tmp_path):
    (tmp_path / "c.csv").write_text(f"id,label,fixed\n{few.ids[0]},{few.labels[0]},drop\n")
    with pytest.raises(ValueError, match="changes nothing"):
        analyze(few, corrections=tmp_path / "c.csv")
