import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import texts
from hypothesis import given, strategies as st
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from digitfuzz import FuzzyHyperplaneSVC, SphereMembership
from digitfuzz.experiments import (
    WarmSearch,
    compare_classifiers,
    learning_curve,
    plant_wrong_labels,
    sweep,
)
from digitfuzz.experiments._significance import holm, paired_test
from digitfuzz.membership import ConstantMembership
from digitfuzz.svm import ParametricMarginSVC, WithinClassScatterSVC

X, y = make_classification(120, 5, n_redundant=0, flip_y=0.05, random_state=0)
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)


class Spy(ClassifierMixin, BaseEstimator):
    """Remembers its rows, whose first column is their number, and always answers the second."""

    def fit(self, X, y):
        self.rows_, self.y_ = X[:, 0].astype(int), y
        return self

    def predict(self, X):
        self.tested_ = X[:, 0].astype(int)
        return X[:, 1]


@pytest.fixture(scope="module")
def digits(sample):
    some = sample.select(4, 9).subset(slice(90))
    return replace(some, writers=np.array([f"w{k % 6}" for k in range(90)]))


def test_a_sweep_gives_what_scikit_learn_does_for_each_value():
    fixed = {"C": 2.0, "gamma": 0.2, "zero_width": 1.0, "membership": SphereMembership()}
    table = sweep(X, y, "membership__lambda1", [-0.9, 0.0], params=fixed, cv=FOLDS).table
    for row in table.itertuples():
        model = FuzzyHyperplaneSVC(**fixed | {"membership": SphereMembership(lambda1=row.value)})
        assert row.error == np.mean(cross_val_predict(model, X, y, cv=FOLDS) != y)
        fits = [
            (model.fit(X[a], y[a]).fuzzy_decision(X[b]), model.support_)
            for a, b in FOLDS.split(X, y)
        ]
        assert row.in_band == sum(np.sum(degree % 1 > 0) for degree, _ in fits)
        assert row.support_vectors == pytest.approx(np.mean([len(s) for _, s in fits]), abs=1)


def test_a_sweep_holds_all_else_unless_asked_to_tune_again():
    options = {"params": {"membership": None}, "cv": 6}
    held = sweep(X, y, "gamma", [1e-3, 0.1, 30], **options)
    assert held.table.C.nunique() == held.table.zero_width.nunique() == 1
    assert list(held.table.gamma) == pytest.approx([1e-3, 0.1, 30]) and len(held.folds) == 18
    assert "30 than" in str(held) and not held.untuned
    assert sweep(X, y, "gamma", [1e-3, 0.1, 30], tune=True, **options).table.C.nunique() > 1


def test_a_sweep_of_digits_starts_from_a_band_of_5_percent_and_draws_its_galleries(digits):
    result = sweep(digits, (4, 9), "margin_width", [0.5, 0.0], features="gradient", cv=3)
    assert result.table.in_band[0] == 4 and "split by writer" in str(result)
    panels = result.plot_galleries().axes
    assert panels[0].figure.get_figheight() < 6  # what a few digits leave of the page is cut off
    shown = [
        {t.get_text().replace("\n", "") for t in axes.texts} & set(digits.ids) for axes in panels
    ]
    assert list(map(len, shown)) == list(result.table.in_band)
    hidden = result.plot_galleries(ids=False)
    assert not set(texts(hidden)) & set(digits.ids) and len(hidden.legends) == 1
    axes = Figure().subplots()
    assert result.plot(axes) is axes.figure
    assert list(axes.lines[1].get_ydata()) == list(100 * result.table.band_share[::-1])


def test_classifiers_share_splits_and_wrong_labels_and_no_writer_is_on_both_sides():
    rows, writers = np.c_[np.arange(120), y], np.arange(120) % 8
    result = compare_classifiers(
        rows,
        y,
        {"a": Spy(), "b": Spy()},
        noise=[0, 0.2],
        repeats=7,
        groups=writers,
        keep_models=True,
    )
    assert not result.table.error.any()  # so the test labels were the true ones
    assert list(result.tests.p_value) == [1, 1]
    for noise, a, b in zip(
        result.table.noise[::2], result.models[::2], result.models[1::2], strict=True
    ):
        assert list(a.rows_) == list(b.rows_) and list(a.y_) == list(b.y_)
        assert np.sum(a.y_ != y[a.rows_]) == round(noise * len(a.rows_))
        assert not set(writers[a.rows_]) & set(writers[a.tested_])
    assert len({tuple(model.tested_) for model in result.models}) > 5  # the folds are dealt afresh


def test_a_real_difference_is_found_and_named():
    search = GridSearchCV(SVC(), {"C": [1, 2]}, cv=GroupKFold(2))
    classifiers = {"$guess$": DummyClassifier(), "svc": search}
    result = compare_classifiers(
        (pd.DataFrame(X), y), None, classifiers, groups=np.arange(120) // 7
    )
    (test,) = result.tests.itertuples()
    assert test.difference == pytest.approx(result.errors.error[0] - result.errors.error[1])
    assert (test.first, test.difference > 0.25, test.p_value < 0.01) == ("$guess$", True, True)
    assert "svc errs less than $guess$" in str(pickle.loads(pickle.dumps(result)))
    assert [label.get_text() for label in result.plot().axes[0].get_yticklabels()] == list(
        classifiers
    )


def test_equal_classifiers_are_seldom_told_apart_though_a_plain_t_test_would():
    """Each reads the sign of its own noisy column, so that they are equal by symmetry."""
    rng, ours, plain = np.random.default_rng(0), [], []
    for _ in range(200):
        wrong = rng.random((2, 200)) < 0.15
        tests = [part for _ in range(6) for part in np.split(rng.permutation(200), 5)]
        splits = [(np.arange(160), test) for test in tests]
        first, second = ([row[test] for test in tests] for row in wrong)
        ours.append(paired_test(first, second, splits, None)[1])
        plain.append(stats.ttest_rel(np.mean(first, 1), np.mean(second, 1)).pvalue)
    assert np.mean(np.less(ours, 0.05)) <= 0.05 < 0.2 < np.mean(np.less(plain, 0.05))


def test_the_test_by_hand_and_with_one_lucky_digit_or_few_writers():
    splits = [(None, test) for test in np.split(np.arange(80), 4)]
    wrong, right = [np.arange(20) < n for n in (2, 6, 10, 14)], [np.zeros(20, bool)] * 4
    luck, collection = np.var([0.1, 0.3, 0.5, 0.7], ddof=1) / 4, 1.5 * 32 / 80**2
    t = stats.t((luck + collection) ** 2 / (luck**2 / 3 + collection**2 / 79))
    error, test = np.sqrt(luck + collection), paired_test(wrong, right, splits, None)
    assert test[:3] == pytest.approx((0.4, 2 * t.sf(0.4 / error), 0.4 - t.isf(0.025) * error))
    assert paired_test(wrong, right, splits, np.arange(80) // 27).p_value > 2 * test.p_value
    assert paired_test([np.arange(20) < 1] * 4, right, splits[:1] * 4, None).p_value > 0.2
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_a_plain_difference_is_found_or_put_down_to_too_few_splits(twos_and_sevens):
    """At a high C, wrong labels are learnt, to a degree that varies much between splits."""
    models = {
        name: FuzzyHyperplaneSVC(30, gamma=0.5, membership=membership)
        for name, membership in (("none", None), ("steep", SphereMembership(lambda1=-0.95)))
    }
    rows, labels = (part[:400] for part in twos_and_sevens)
    two, five = (compare_classifiers(rows, labels, models, noise=0.3, repeats=n) for n in (2, 5))
    assert two.tests.too_few_splits[0] == (two.tests.p_value[0] > 0.05)
    assert five.tests.p_value[0] < 0.05 < five.tests.difference[0] and five.untuned
    assert not five.tests.too_few_splits[0]
    assert list(five.table.detection[:2] > 0.8) == [False, True]


def test_only_untuned_memberships_are_warned_of():
    def is_warned(*models):
        return compare_classifiers(X, y, dict(enumerate(models)), repeats=1).untuned

    fuzzy = FuzzyHyperplaneSVC(membership=ConstantMembership(lambda X, y: 0.5 + 0 * y))
    assert is_warned(SVC(), make_pipeline(MinMaxScaler(), fuzzy))
    assert not is_warned(SVC(), GridSearchCV(fuzzy, {"C": [1, 2]}, cv=2))
    assert not is_warned(fuzzy, fuzzy) and not is_warned(SVC(), GaussianNB())


class Keeps:
    """A splitter of one's own, which holds out the first writer and notes what it was given."""

    def split(self, X, y=None, groups=None):
        assert list(groups) == [f"w{int(row) % 8}" for row in X[:, 0]]
        yield np.flatnonzero(groups != groups[0]), np.flatnonzero(groups == groups[0])

    def get_n_splits(self, X=None, y=None, groups=None):
        return 1


class Watchful(Spy):
    """Fails if it is asked about a writer from whom it has learnt."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return super().fit(X, y)

    def predict(self, X):
        assert not set(self.rows_ % 8) & set(X[:, 0] % 8)
        return X[:, 1]

    def decision_function(self, X):
        return self.predict(X) - 0.5


def searched(model, cv):
    return GridSearchCV(model, {}, cv=cv, error_score="raise")


@pytest.mark.parametrize("cv", [Keeps(), GroupKFold(2), 2, None], ids=lambda cv: type(cv).__name__)
@pytest.mark.parametrize(
    "nest",
    [
        lambda cv: searched(Watchful(), cv),
        lambda cv: make_pipeline(searched(Watchful(), cv)),
        lambda cv: searched(CalibratedClassifierCV(Watchful(), cv=cv), cv),
        lambda cv: StackingClassifier([("one", Watchful())], cv=GroupKFold(2)),
    ],
)
def test_groups_reach_every_splitter(nest, cv):
    rows, groups = np.c_[np.arange(120), y], [f"w{k % 8}" for k in range(120)]
    result = compare_classifiers(rows, y, {"a": nest(cv)}, cv=Keeps(), groups=groups)
    assert list(result.table.error) == [0] and "split by group" in str(result)


def test_two_groups_reach_a_splitter_and_one_that_ignores_them_is_not_said_to_keep_them():
    bayes, numbers = {"a": GaussianNB()}, np.arange(120)
    assert len(compare_classifiers(X, y, bayes, cv=GroupKFold(2), groups=numbers % 2).table) == 2
    assert "split by" not in str(compare_classifiers(X, y, bayes, cv=FOLDS, groups=numbers % 8))


def test_splitters_that_shuffle_are_seeded():
    def scores(seed):
        search = {"a": make_pipeline(GridSearchCV(SVC(), {"C": [1]}, cv=KFold(shuffle=True)))}
        outer = KFold(2, shuffle=True)
        (model, _) = compare_classifiers(X, y, search, cv=outer, seed=seed, keep_models=True).models
        return [model[-1].cv_results_[f"split{k}_test_score"][0] for k in range(5)]

    assert scores(0) == scores(0) != scores(1)


@pytest.mark.parametrize(
    "run",
    [
        lambda X: compare_classifiers(X, y, repeats=1, noise=0.1, noise_kind="hard"),
        lambda X: sweep(X, y, "C", [1], cv=2, params={"membership": None}),
        lambda X: learning_curve(X, y, cv=2, sizes=[40]),
    ],
)
def test_sparse_rows_give_what_dense_ones_do(run):
    assert_frame_equal(run(csr_array(X[:, :3])).table, run(X[:, :3]).table)


@pytest.mark.parametrize("kind", ["random", "machine", "stray"])
def test_the_changed_labels_are_those_that_the_classifier_got(kind):
    labels = np.arange(150) % 3
    rows, options = np.c_[np.arange(150), labels], {"noise": [0, 0.1], "noise_kind": kind}
    result = compare_classifiers(
        (rows, labels), (0, 1), {"a": Spy()}, repeats=2, keep_models=True, **options
    )
    assert list(result.changed.noise) == [0.1] * 16 and not result.table.error.any()
    for repeat, changed in result.changed.groupby("repeat"):
        spy = result.models[2 + repeat]
        assert list(changed.row) == list(np.flatnonzero(spy.y_ != labels[spy.rows_]))
        assert list(changed.id.astype(int)) == list(spy.rows_[changed.row])
        assert list(changed.given) == list(spy.y_[changed.row])
        assert (changed.label == 2).all() == (kind == "stray") and 2 not in labels[spy.tested_]


def test_strays_come_from_the_other_classes_of_digits(sample):
    some, svc = sample.subset(slice(200)), {"svc": SVC()}
    result = compare_classifiers(
        some, (2, 7), svc, noise=0.2, noise_kind="stray", repeats=1, features="pixels"
    )
    truth = dict(zip(some.ids, some.labels, strict=True))
    assert list(result.changed.label) == [truth[id] for id in result.changed.id]
    assert len(result.changed) and not result.changed.label.isin([2, 7]).any()
    assert f"of {len(some.select(2, 7))} digits," in str(result)


def test_a_sweep_under_noise_scores_as_a_comparison_does():
    def halved(X, y):
        return np.full(len(y), 0.5)

    fixed, noise = {"C": 30.0, "gamma": 1.0}, {"noise": [0, 0.3], "cv": 3}
    result = sweep(X, y, "membership", [None, halved], params=fixed, repeats=2, **noise)
    models = {k: FuzzyHyperplaneSVC(C, gamma=1.0) for k, C in enumerate([30, 15])}
    other, table = compare_classifiers(X, y, models, repeats=6, **noise), result.table
    assert_frame_equal(
        table[["noise", "error", "low", "high"]], other.errors.iloc[:, 1:], atol=0.01
    )
    assert_frame_equal(result.changed, other.changed)
    assert table.error[2] > table.error[0] and len(result.folds) == 24 and result.untuned
    curves = other.plot().axes[0].lines
    assert [list(line.get_xdata()) for line in curves] == [[0, 30]] * 2
    assert list(curves[1].get_ydata()) == list(100 * other.errors.error[1::2])
    assert "halved" in str(result) and "image/png" in result._repr_html_()


def test_the_p_values_allow_for_the_number_of_comparisons():
    two = {"guess": DummyClassifier(), "bayes": GaussianNB()}
    alone = compare_classifiers(X, y, two).tests.p_value[0]
    among = compare_classifiers(X, y, two | {"same": GaussianNB()}).tests.p_value[0]
    assert among == pytest.approx(3 * alone)
    tests = compare_classifiers(X, y, two | {"same": GaussianNB()}, baseline="guess").tests
    assert list(tests.second) == ["guess"] * 2 and tests.p_value[0] == pytest.approx(2 * alone)


def test_the_default_rivals_on_two_classes_and_on_three(digits):
    two = compare_classifiers(digits, (4, 9), repeats=1, features="gradient")
    assert len(two.table) == 6 and two.table.error.max() < 0.2 and two.tests.too_few_splits.all()
    assert len(compare_classifiers(*load_iris(return_X_y=True), repeats=1).table) == 3


def test_copies_and_test_digits_are_left_out(digits):
    twice = digits.subset(np.r_[:40, :5])
    twice = replace(
        twice, ids=np.arange(45).astype(str), splits=np.where(np.arange(45) == 9, "test", "train")
    )
    result = compare_classifiers(twice, None, {"svc": SVC()}, repeats=1, features="pixels")
    assert "39 digits" in str(result) and "(6 left out" in str(result)


def test_the_seed_decides_everything_wherever_it_runs(cluster):
    classifiers = {"coin": DummyClassifier(strategy="uniform"), "svc": SVC()}

    def table(**how):
        return compare_classifiers(
            X, y, classifiers, noise=0.1, noise_kind="hard", repeats=2, **how
        ).table

    assert_frame_equal(table(jobs=1), table(jobs=2))
    assert_frame_equal(table(jobs=1), table(scheduler=cluster.scheduler_address))
    assert not table(seed=1).equals(table())


@given(st.floats(0, 0.5), st.integers(2, 5), st.integers(0, 99))
def test_exactly_the_share_is_made_wrong(share, classes, seed):
    labels = np.array(list("abcde"))[np.arange(50) % classes]
    planted = plant_wrong_labels(labels, share, "random", np.random.default_rng(seed))
    assert np.sum(planted != labels) == round(50 * share) and set(planted) <= set(labels)


def test_wrong_labels_go_to_look_alikes_or_lie_on_hard_rows():
    rows, labels = make_blobs(400, centers=[[0, 0], [3, 0], [20, 0], [23, 0]], random_state=0)
    gap, rng = abs(rows[:, 0] - np.where(labels < 2, 1.5, 21.5)), np.random.default_rng(0)
    for kind, is_near in (("look-alike", False), ("hard", True)):
        planted = plant_wrong_labels(labels, 0.1, kind, rng, rows)
        wrong = planted != labels
        assert wrong.sum() == 40 and (planted[wrong] == labels[wrong] ^ 1).all()
        assert (np.median(gap[wrong]) < 0.6) == is_near


def test_a_weak_classifiers_wrong_labels_lie_together():
    rows, labels = make_blobs(400, 2, centers=[[0, 0], [3, 0]], random_state=0)
    nearest = NearestNeighbors(n_neighbors=1).fit(rows).kneighbors()[1].ravel()
    wrong = plant_wrong_labels(labels, 0.2, "machine", np.random.default_rng(0), rows) != labels
    assert wrong.sum() == 80 and wrong[nearest[wrong]].mean() > 0.6


def test_a_learning_curve_says_whether_the_error_still_falls():
    rng = np.random.default_rng(0)
    labels = np.arange(600) % 2
    rows = rng.normal(size=(600, 200)) + 0.25 * labels[:, None]
    falling = learning_curve(rows, labels, GaussianNB())
    table = falling.table
    assert list(table.digits) == [17, 34, 68, 135, 270, 540] and "likely to help" in str(falling)
    assert (table.low < table.error).all() and (table.error < table.high).all()
    assert table.high.iloc[-1] < table.low[0]
    assert list(falling.plot().axes[0].lines[0].get_ydata()) == list(100 * table.error)
    level = learning_curve(rows[:, :1] + labels[:, None], labels, GaussianNB(), repeats=2)
    assert "do not show" in str(level)
    best = stats.norm.sf(1.25 / 2)
    assert level.table.low.iloc[-1] < best < level.table.high.iloc[-1]


def test_a_learning_curve_by_writers(digits):
    table = learning_curve(digits, (4, 9), by="writers", features="gradient", cv=3).table
    assert list(table.writers) == [1, 2, 4] and list(table.digits) == [15, 30, 60]


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (FuzzyHyperplaneSVC(), {"membership": [None, SphereMembership()], "C": [0.1, 10]}),
        (WithinClassScatterSVC(), {"beta": [0.1, 10], "C": [0.1, 10]}),
        (ParametricMarginSVC(), {"nu": [0.1, 0.5]}),
    ],
)
def test_the_warm_search_scores_as_scikit_learns_does(estimator, grid):
    grid = {"gamma": [0.1, 3]} | grid
    ours = WarmSearch(estimator, grid, FOLDS, MinMaxScaler()).fit(X, y)
    pipeline = make_pipeline(MinMaxScaler(), estimator)
    named = {f"{pipeline.steps[1][0]}__{name}": values for name, values in grid.items()}
    assert ours.best_score_ == pytest.approx(
        GridSearchCV(pipeline, named, cv=FOLDS).fit(X, y).best_score_
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sweep(X, y, "vague", [1]), "no parameter 'vague'"),
        (lambda: sweep(X, y, "C", []), "values is empty"),
        (lambda: sweep(X, y, "C", [1, -1]), "C must be"),
        (lambda: sweep(X, y[1:], "C", [1]), "one label for each"),
        (lambda: sweep(X, y, "C", [1], cv=2).plot_galleries(), "need pictures"),
        (lambda: compare_classifiers(X, y, [SVC()]), "must be a dict"),
        (lambda: compare_classifiers(X, y, {"svc": SVC}), "an instance"),
        (lambda: compare_classifiers(X, y, noise=20), "a share such as"),
        (lambda: compare_classifiers(X, y, noise_kind="easy"), "noise_kind must be"),
        (lambda: compare_classifiers(X, y, noise=0.1, noise_kind="stray"), "other classes"),
        (lambda: compare_classifiers(X, y, baseline="svc"), "baseline must be"),
        (lambda: compare_classifiers(X, 0 * y), "two or more classes"),
        (lambda: compare_classifiers(X, y, groups=y * (1 + np.arange(120) % 3)), "nothing of"),
        (lambda: learning_curve(X, y, by="writers"), "three or more"),
        (lambda: learning_curve(X, y, sizes=[500]), "at most 108"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
