"""The view of the whole picture: when it is chosen, and what it must not learn."""

import numpy as np
import pytest
from helpers import QUICK, finding, findings, framed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge

from digitfuzz import analyze, load, load_run
from digitfuzz.analysis._views import _RIDGE, _Ridge, _Sample
from digitfuzz.preprocessing import Pictures

CLASSES = (2, 3, 7)
WRONG = np.arange(0, 300, 20)


def on_paper(ink):
    return (200 - 150 * ink).astype(np.uint8)


@pytest.fixture(scope="module")
def inks(sample):
    """Three hundred digits from 0 to 1, and their classes."""
    digits = sample.select(*CLASSES).subset(slice(None, None, 6))
    return framed(digits) / 255, np.array(digits.labels)


@pytest.fixture(scope="module")
def labels(inks):
    """The classes, of which those in `WRONG` are wrong."""
    given = inks[1].copy()
    given[WRONG] = np.roll(CLASSES, 1)[np.searchsorted(CLASSES, given[WRONG])]
    return given


@pytest.fixture(scope="module")
def crowded(inks, sample):
    """Those digits, with parts of their neighbours."""
    rng, others = np.random.default_rng(0), framed(sample.subset(slice(3, None, 10))) / 255
    crops = np.pad(inks[0], ((0, 0), (0, 0), (10, 10)))
    for crop in crops:
        for start in (0, 32):
            if rng.random() < 0.6:
                crop[:, start : start + 16] += others[rng.integers(len(others))][:, 6:22]
    return on_paper(crops.clip(0, 1))


@pytest.fixture(scope="module")
def run(crowded, labels):
    return analyze(load(crowded, labels), params=QUICK, jobs=1)


def accused(result):
    return set(np.flatnonzero(result.samples.verdict == "mislabelled"))


def test_among_neighbours_the_whole_picture_is_chosen_and_reads_better(run, crowded, inks, labels):
    by_ink = analyze(load(crowded, labels), features="tone", params=QUICK, jobs=1)
    assert run.summary["settings"]["features"] == "whole"
    assert by_ink.summary["settings"]["features"] == "tone"
    with_view, without = ((one.samples.predicted != inks[1]).sum() for one in (run, by_ink))
    assert 2 * with_view < without
    assert accused(by_ink) <= set(WRONG)
    # Among such clutter a wrong label is put to a person, and not changed.
    assert accused(run) <= set(WRONG) and (run.samples.p_best_wrong[WRONG] > 0.1).mean() > 0.5


def test_a_stored_run_shows_and_reads_by_the_whole_picture(run, crowded, tmp_path):
    run.save(tmp_path / "run")
    stored, some = load_run(tmp_path / "run"), load(crowded[:60])
    found = stored.predict(some)
    assert found.equals(run.predict(some))
    assert (found.verdict[found.cause == "other marks"] == "clear").mean() > 0.5  # as it learnt
    numbers = stored.predict(load(np.concatenate([crowded[:9], crowded[9:18]], axis=2)))
    assert "several digits" in set(numbers.cause) and "clear" not in set(numbers.verdict)
    seen = Pictures.of(crowded[:1], "whole", 1).whole(np.array([0]))[0]
    assert_array_equal(stored.picture(0, "normalised"), 255 - seen)
    assert_allclose(stored.memberships([0]).distance, run.memberships([0]).distance, atol=1e-4)
    assert not stored.ink_evidence([0])[0][seen == 0].any()


def test_clean_scans_are_spared_the_trial(demo):
    assert demo.summary["settings"]["features"] == "tone"
    assert demo.summary["whole_picture"]["error"] is None


def test_wrong_labels_alone_do_not_call_for_the_whole_picture(inks, labels):
    trial = analyze(load(on_paper(inks[0]), labels), params=QUICK, jobs=1).summary["whole_picture"]
    assert trial["error"] is not None and not trial["used"]


@pytest.mark.parametrize("features", ["auto", "whole"])
def test_paper_that_follows_the_label_does_not_hide_wrong_labels(inks, labels, features):
    y, x = np.indices((40, 40))
    hatching = {2: y % 5 == 0, 3: x % 5 == 0, 7: (x + y) % 6 == 0}
    digits = np.pad(inks[0], ((0, 0), (6, 6), (6, 6)))
    sheets = [np.maximum(ink, 0.07 * hatching[k]) for ink, k in zip(digits, labels, strict=True)]
    collection = load(on_paper(np.array(sheets)), labels)
    result = analyze(collection, features=features, params=QUICK, jobs=1)
    assert finding(result, "whole picture").numbers["own_paper"]
    assert result.summary["whole_picture"]["used"] == (features == "whole")
    assert features == "whole" or len(accused(result) & set(WRONG)) > 0.7 * len(WRONG)


def test_a_misreading_that_a_line_caused_is_no_accusation(inks, labels):
    digits = np.pad(inks[0], ((0, 0), (4, 4), (0, 0)))
    on_a_rule = np.setdiff1d(np.flatnonzero(labels == 7), WRONG)[1]
    digits[on_a_rule, 24:26] = 1
    result = analyze(load(on_paper(digits), labels), features="tone", params=QUICK, jobs=1)
    digit = result.samples.loc[on_a_rule]
    assert (digit.predicted, digit.cause, digit.best) == (2, "clipped", 7)
    assert len(WRONG) / 2 < len(accused(result)) and accused(result) <= set(WRONG)


def test_a_foreign_run_is_not_sure_of_hard_ink(demo, inks):
    sevens = np.pad(inks[0][inks[1] == 7][:30], ((0, 0), (4, 4), (0, 0)))
    assert (demo.predict(load(on_paper(sevens))).verdict == "clear").mean() > 0.8
    sevens[:, 12:28, :2] = 1  # a neighbour's stroke
    for found in (
        demo.predict(load(on_paper(sevens))),
        analyze(load(on_paper(sevens)), reference=demo, jobs=1).samples,
    ):
        assert found.cause.notna().sum() > 10
        assert (found.verdict[found.cause.notna()] != "clear").all()


def test_an_empty_box_without_a_label_is_nothing_to_check(demo, inks):
    boxes = on_paper(np.r_[inks[0][inks[1] == 7][:20], np.zeros((3, 28, 28))])
    result = analyze(load(boxes), reference=demo, jobs=1)
    assert list(result.samples.suspicion[-3:]) == [0, 0, 0]
    assert finding(result, "empty").rows == [20, 21, 22] and not findings(result, "unreadable")


def test_the_trials_read_each_digit_as_a_model_without_its_fold_does():
    rng = np.random.default_rng(0)
    X, codes, folds = rng.normal(size=(60, 4)), np.arange(60) % 3, np.arange(60) // 15
    ridge, targets = (
        _Ridge(X, _Sample(np.arange(60), codes, folds, np.arange(3))),
        np.eye(3)[codes] - 1 / 3,
    )
    peer = KernelRidge(alpha=_RIDGE, kernel="rbf", gamma=ridge.kernel.gamma).fit(
        X[15:], targets[15:]
    )
    assert_allclose(ridge.scores[:15], peer.predict(X[:15]), atol=1e-8)
