"""The sums over paths, the network's gradient, and the spelling of values."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, strategies as st

from digitfuzz._fields._alignment import _GAPS, Numbers, Windows, sum_paths
from digitfuzz._fields._marks import fit_habits, ink_in_slots
from digitfuzz._fields._network import Learner, forward
from digitfuzz._fields._values import (
    AFTER,
    BEFORE,
    KINDS,
    LEADING_POINT,
    marks_of,
    parse,
    slip,
    spell,
)


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    windows = Windows(rng.normal(size=(19, 10)), np.repeat([0, 1], [12, 7]), np.array([0.7, 0.3]))
    return windows, Numbers(rng.uniform(0.5, 2, (3, 10)), rng.uniform(0.5, 2, 4))


def by_hand(windows, numbers, digits):
    total, count = 0.0, len(digits)
    for at in map(list, combinations(range(len(windows.line)), count)):
        if len(set(windows.line[at])) == 1:
            gaps = _GAPS[np.diff(at).clip(max=len(_GAPS) - 1)].prod()
            total += (
                np.exp(windows.scores[at, digits].sum()) * gaps * windows.votes[windows.line[at[0]]]
            )
    return total * numbers.lengths[count] * numbers.digits[range(count), digits[::-1]].prod()


@pytest.mark.parametrize("digits", [(7,), (0, 0), (4, 1, 9)])
def test_a_value_weighs_what_its_paths_do(case, digits):
    windows, numbers = case
    paths = sum_paths(windows, numbers.only(digits))
    assert np.exp(paths.log_weight) == pytest.approx(by_hand(windows, numbers, digits))
    assert paths.windows.sum(axis=1) == pytest.approx(1)


def test_the_chances_of_all_values_add_up_to_one(case):
    windows, numbers = case
    values = [digits for count in range(4) for digits in product(range(10), repeat=count)]
    weights = [sum_paths(windows, numbers.only(digits)).log_weight for digits in values]
    assert np.exp(weights - sum_paths(windows, numbers).log_weight).sum() == pytest.approx(1)


def test_shown_is_the_gradient(case):
    windows, numbers = case
    move = 1e-6 * np.random.default_rng(1).normal(size=windows.scores.shape)
    here, there = (
        sum_paths(windows._replace(scores=windows.scores + k * move), numbers) for k in (0, 1)
    )
    assert there.log_weight - here.log_weight == pytest.approx(np.sum(here.shown * move), rel=1e-4)


def test_a_value_with_no_room_has_no_weight_and_teaches_nothing():
    windows = Windows(np.ones((5, 10)), np.zeros(5, int), np.ones(1))
    paths = sum_paths(windows, Numbers(np.ones((3, 10)), np.ones(4)).only((1, 2, 3)))
    assert paths.log_weight == -np.inf and not paths.shown.any()


def test_a_digit_that_may_be_a_slash_is_unexplained_however_many_ones_look_so():
    def ink(slash):
        scores, at = np.full((30, 10 + len(KINDS)), -20.0), np.array([5, 15, 25])
        scores[at, 1], scores[15, 10 + KINDS.index("/")] = 10, slash
        return ink_in_slots(scores, at)

    habits = fit_habits([(ink(0), "111")] * 30)
    assert [(habits.oddness(ink(s)) > habits.odd_from).any() for s in (-20, -1)] == [False, True]


def test_the_network_learns_what_no_single_layer_can():
    rng = np.random.default_rng(0)
    X = rng.choice(np.float32([-1, 1]), (64, 2))
    learner, target = Learner([rng.normal(size=(3, 12)), np.zeros((13, 1))]), X[:, :1] * X[:, 1:]
    for _ in range(300):
        outputs = forward(learner.layers, X)
        learner.step(outputs, outputs[-1] - target, 0.02)
    assert forward(learner.layers, X)[-1] == pytest.approx(target, abs=0.05)


@pytest.mark.parametrize(
    ("value", "digits", "marks"),
    [
        ("007", (0, 0, 7), {}),
        ("30,41", (3, 0, 4, 1), {2: "."}),
        ("$1,234.5", (1, 2, 3, 4, 5), {BEFORE: "$", 4: ".", 1: "."}),
        ("12 500.", (1, 2, 5, 0, 0), {}),
        ("\N{MINUS SIGN}.5", (5,), {BEFORE: "-", LEADING_POINT: "."}),
        ("(1/2)", (1, 2), {BEFORE: "(", 1: "/", AFTER: ")"}),
        ("\u06f1\u06f2\u066b\u06f5", (1, 2, 5), {1: "."}),
        ("Blank", (), {}),
    ],
)
def test_what_a_value_says(value, digits, marks):
    assert parse(value) == (digits, set(marks.items()))


@pytest.mark.parametrize("value", ["", "n/a", "?", "1e3", "12B"])
def test_what_is_no_number(value):
    assert parse(value) is None


@given(st.from_regex(r"[-(<$]?\.?[0-9]([.,/:-]?[0-9]){0,10}[-%)½]?", fullmatch=True))
def test_every_mark_is_kept_as_typed(value):
    assert spell(parse(value).digits, marks_of(value)) == value


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("1734", "the 7 looks like 2"),
        ("134", "one 2 is written but not typed"),
        ("12234", "one 2 is typed but not written"),
        ("1324", "3 and 2 are transposed"),
        ("12.34", "a point, a sign or another mark differs"),
        ("1994", ""),
    ],
)
def test_slips_are_named(typed, named):
    assert slip(typed, "1234").words == named


@pytest.mark.parametrize("pairs", [("100 1000", "123 1234"), ("1000 100", "1234 123")])
def test_a_slip_in_a_run_of_one_digit_can_happen_in_several_ways(pairs):
    in_a_run, alone = (slip(*pair.split()).chance for pair in pairs)
    assert in_a_run == pytest.approx(3 * alone)
