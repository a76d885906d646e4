import random

import pandas as pd
import pytest

from digitfuzz.datasets import (
    about,
    answers_of,
    as_decisions,
    class_of,
    decide,
    sides,
    spelt,
    standing,
    withdrawals,
)

NONE = as_decisions()


def joined(*logs):
    return as_decisions(pd.concat(logs))


def then(log, author, correction, knowing=None, **columns):
    new = decide({"x": correction}, log if knowing is None else knowing, author, **columns)
    return joined(log, new)


def said(log):
    return sorted(zip(standing(log).author, standing(log).correction, strict=True))


def test_a_dispute_stands_until_somebody_decides_knowing_both():
    first = then(NONE, "Ann", "7")
    log = then(first, "Bo", "4", knowing=NONE)
    assert said(log) == [("Ann", "7"), ("Bo", "4")]
    assert answers_of(standing(log)).empty
    assert sorted(sides(standing(log))["x"]) == [["Ann", "7"], ["Bo", "4"]]
    assert said(then(log, "Cy", "9", knowing=NONE)) == [("Ann", "7"), ("Bo", "4"), ("Cy", "9")]
    settled = then(log, "Cy", "9")
    assert said(settled) == [("Cy", "9")]
    assert said(then(settled, "Cy", "undo")) == said(log)


def test_keep_agrees_with_the_label_that_it_confirms():
    log = then(then(NONE, "Ann", "7"), "Bo", "keep", knowing=NONE, was={"x": "7"})
    assert answers_of(standing(log)).to_dict() == {"x": "7"}


def test_undo_goes_back_one_decision_at_a_time():
    log = then(then(then(NONE, "", "drop"), "", "7"), "", "drop")
    for expected in ([("", "7")], [("", "drop")], [], []):
        assert said(log := then(log, "", "undo")) == expected
    assert said(then(then(NONE, "Ann", "7"), "Bo", "undo")) == [("Ann", "7")]


def test_a_slow_clock_does_not_lose_a_decision():
    log = then(NONE, "Ann", "7").assign(time="2999-01-01T00:00:00.000Z")
    assert said(then(log, "Bo", "4")) == [("Bo", "4")]


def test_a_case_stays_in_its_draw():
    log = then(then(NONE, "", "7", draw={"x": "2"}, best={"x": "1"}), "", "1")
    assert standing(log)[["correction", "draw", "best"]].to_numpy().tolist() == [["1", "2", "1"]]


def test_rows_are_about_the_pictures_that_they_name():
    log = decide(dict.fromkeys("abcd", "7"), NONE, check={"a": "p1", "b": "p2", "d": "p4"})
    assert about(log, {"a": "p1", "b": "p9", "c": "p3"})["id"].tolist() == ["a", "c"]


@pytest.mark.parametrize("label", ["drop", "Keep", "undo", "7", "class:7"])
def test_any_label_can_be_a_correction(label):
    assert class_of(spelt(label)) == label and spelt(label).lower() not in ("drop", "keep", "undo")


@pytest.mark.parametrize("seed", range(10))
def test_what_stands_depends_only_on_the_set_of_rows(seed):
    rng, log = random.Random(seed), NONE
    for step in range(10):
        knowing = log[: rng.randint(0, len(log))]
        new = decide(
            {rng.choice("xy"): rng.choice(["1", "2", "drop", "undo"])}, knowing, "AB"[step % 2]
        )
        log = joined(log, new.assign(time=f"2999-01-01T00:00:0{step}.000Z"))
    stood = standing(log)
    assert standing(log.sample(frac=1, random_state=seed), log).equals(stood)
    assert standing(stood).equals(stood) and standing(log, stood).equals(stood)
    assert standing(log, withdrawals(log)).empty


def test_ones_own_later_decision_replaces_an_earlier_one_even_if_it_was_forgotten():
    earlier = then(NONE, "Ann", "7").assign(time="2020-01-01T00:00:00.000Z")
    assert said(then(earlier, "Ann", "4", knowing=NONE)) == [("Ann", "4")]


def test_whoever_knows_what_stands_also_replaces_those_who_agreed_with_it():
    earlier = then(NONE, "Ann", "7").assign(time="2020-01-01T00:00:00.000Z")
    log = then(earlier, "Bo", "7", knowing=NONE)
    assert said(then(log, "Cy", "4", knowing=standing(log))) == [("Cy", "4")]
