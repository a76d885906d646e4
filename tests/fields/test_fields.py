"""Fields from end to end, on the bundled example."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from build_field_example import SLIPS, compose
from distributed import Client
from helpers import LITTLE_TRAINING, ROOT, analyze_fields, save_png

from digitfuzz import analyze, compare, export, load, load_run
from digitfuzz._cli import main
from digitfuzz._fields import FieldModel, Reading, _reader, fit_reader, judge_values, parse
from digitfuzz._fields._lines import find_lines
from digitfuzz._fields._windows import shrink
from digitfuzz.datasets import typed_values

EXAMPLE = ROOT / "data/fields/fields.csv"
BLANK, NO_NUMBER, TOO_LONG, UNTYPED, LOST_POINT, COPY, ORIGINAL = 1, 2, 3, 4, 5, 6, 8


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    """The example, with one of each kind of trouble."""
    example = load(EXAMPLE)
    images, values = list(example.images), typed_values(example)
    images[BLANK], values[BLANK] = np.full((44, 100), 240, np.uint8), ""
    images[BLANK][38] = images[BLANK][:, 2] = 100
    values[NO_NUMBER], values[TOO_LONG], values[UNTYPED] = "n/a", "1234567890123", ""
    values[LOST_POINT] = values[LOST_POINT].replace(".", "")
    images[COPY], values[COPY] = images[ORIGINAL], values[ORIGINAL]
    table = tmp_path_factory.mktemp("fields") / "fields.csv"
    for row, image in enumerate(images):
        save_png(table.parent / f"{row}.png", image)
    paths = [f"{row}.png" for row in range(len(images))]
    pd.DataFrame({"path": paths, "value": values}).to_csv(table, index=False)
    return load(table)


@pytest.fixture(scope="module")
def result(fields):
    return analyze_fields(fields)


def write(sample, value, seed=0):
    rng = np.random.default_rng(seed)
    return compose(value, lambda k: sample.select(k).images[int(rng.integers(600))], rng)


def test_fields_are_read_and_the_slips_come_first(result):
    table = result.fields
    assert np.mean(table.reading == table.value) > 0.7
    assert table.suspicion[list(SLIPS)].min() > table.suspicion.quantile(0.85)
    assert set(table.verdict[[*SLIPS, LOST_POINT]]) <= {"mislabelled", "ambiguous"}
    assert table.verdict[7] == "mislabelled" and table.doubtful[7] == len(table.value[7]) - 1
    assert "transposed" in table.reason[58] and table.doubtful[58] in (1, 2)
    assert np.sum(table.verdict == "mislabelled") <= len(SLIPS) + 5


def test_what_cannot_be_aligned_is_reported_and_gives_no_digits(result):
    odd = result.fields.loc[[BLANK, NO_NUMBER, TOO_LONG, UNTYPED]]
    assert odd.cause.tolist() == ["blank", "not a number", "not aligned", "not aligned"]
    assert odd.verdict.tolist()[:2] == ["unreadable"] * 2 and "clear" not in set(odd.verdict)
    assert (odd.reading != "").tolist() == [False, True, True, True]
    assert not result.samples.field.isin(odd.id).any()


def test_digits_spell_their_values_from_left_to_right(result):
    table = result.fields.set_index("id")
    for id, own in result.samples.groupby("field"):
        assert tuple(own.label) == parse(table.value[id]).digits
        assert (own.right.to_numpy()[:-1] <= own.left.to_numpy()[1:] + 1e-3).all()
        assert table.verdict[id] != "clear" or set(own.verdict) == {"clear"}
    assert np.mean(result.samples.label == result.samples.predicted) > 0.85


def test_a_field_is_read_without_its_value_and_a_review_ends_its_doubt(fields, result, tmp_path):
    drawn = result.spot_check(12)
    assert set(drawn.id) <= set(fields.ids) and set(drawn.was) <= {*result.fields.value, "blank"}
    ids = fields.ids
    answers = drawn[~drawn.id.isin(ids[[ORIGINAL, COPY, 58]])].assign(correction="keep")
    respelt = answers.index[answers.was.str.contains(".", regex=False)][0]
    answers.loc[respelt, "correction"] = answers.was[respelt].replace(".", ",")  # the same number
    changes = {ids[ORIGINAL]: "007.50", ids[58]: "keep"}
    again = analyze_fields(fields, corrections=[answers, changes])
    assert again.summary["spot_check"]["answers"] == len(answers)
    assert "spot check that found 0" in str(again)
    before, after = (run.fields.loc[[ORIGINAL, COPY]] for run in (result, again))
    assert after.value.tolist() == ["007.50", before.value[COPY]]
    assert after.reading.equals(before.reading) and again.fields.verdict[58] == "clear"
    assert after.verdict[ORIGINAL] == "clear" and after.margin[ORIGINAL] < 0
    change = compare(result, again)
    assert (change.only_before, change.only_after, change.verdicts.after.sum()) == (0, 0, 100)
    assert "Both runs have 100 fields" in str(change) and ids[ORIGINAL] in set(change.changed.id)
    assert change.errors.before["train"] == np.mean(result.fields.value != result.fields.reading)
    export(fields, tmp_path / "clean", run=again)
    assert typed_values(load(tmp_path / "clean/fields.csv")) == again.fields.value.tolist()


def test_a_spot_check_that_finds_wrong_values_raises_the_chances_of_the_rest(fields, result):
    drawn = result.spot_check(20).query("was != 'blank'")
    answers = drawn.assign(correction=("9" + drawn.was).mask(drawn.index % 4 == 0, "keep"))
    before, again = result.fields, analyze_fields(fields, corrections=answers)
    plain = (before.verdict == "clear") & ~before.id.isin(drawn.id)
    assert before.p_wrong_label[plain].max() < 0.01
    assert again.fields.p_wrong_label[plain].median() > 0.05
    assert again.summary["wrong_labels"]["low"] > result.summary["wrong_labels"]["estimate"]


@pytest.mark.parametrize(("disputed", "accused"), [(3, 3), (4, 0)])
def test_a_reader_that_disputes_very_many_values_accuses_none(fields, disputed, accused):
    source, typed = fields.subset(slice(10)), [parse("13")] * disputed
    typed += [parse("12")] * (10 - disputed)
    sure = Reading(parse("12"), "12", -1e-6, frozenset(), False, -20, 1, np.ones(2), [None], None)
    digits = pd.DataFrame({"row": range(10), "place": 1, "chance": 1.0, "verdict": "clear"})
    model, reviewed = FieldModel(None, np.array([1, 0, -3])), np.zeros(10, bool)
    table = judge_values(model, source, [sure] * 10, typed, digits, reviewed, lambda p, _: p)
    assert np.sum(table.verdict == "mislabelled") == accused
    assert table.suspicion[:disputed].min() > table.suspicion[disputed:].max()


def test_no_reader_reads_a_field_that_it_learnt_from_or_a_copy_of_one(fields, monkeypatch):
    read = []

    def fit(learnt, values, seed):
        return {one.picture.tobytes() for one in learnt}

    def check(reader, held, typed):
        assert len(reader) > 70 and reader.isdisjoint(one.picture.tobytes() for one in held)
        read.extend(held)
        if not held:  # the final reader, which has no test fields here
            raise EOFError
        return held

    monkeypatch.setattr("digitfuzz.analysis._fields.fit_reader", fit)
    monkeypatch.setattr("digitfuzz.analysis._fields.read_fields", check)
    with pytest.raises(EOFError):
        analyze_fields(fields)
    assert len(read) == len(fields)


def test_a_suspected_mark_keeps_a_new_field_from_being_clear(fields, result):
    some, model = fields.subset(slice(10, 20)), result._model.fields
    wary = replace(model.reader, odd_from=np.full_like(model.reader.odd_from, -np.inf))
    table = replace(result._model, fields=replace(model, reader=wary)).predict(some)
    assert "clear" in set(result.predict(some).verdict) - set(table.verdict)
    assert set(table.cause) == {"unexpected mark"}


def test_the_folds_give_the_same_on_dask(fields, result, cluster):
    with Client(cluster.scheduler_address, set_as_default=False) as client:
        client.run(exec, f"import {_reader.__name__} as r; vars(r).update({LITTLE_TRAINING})")
    there = analyze_fields(fields, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.fields, result.fields, atol=1e-3)


def test_our_own_cutting_makes_no_new_digit_doubtful(fields, result):
    """A digit's picture is clipped by its line, and shows the ends of its neighbours."""
    cut = result.samples.cause.isin(["clipped", "other marks"])
    was_clear = result.fields.verdict == "clear"
    chosen = was_clear & result.fields.id.isin(result.samples.field[cut])
    assert chosen.any() and "clear" in set(result.predict(fields.subset(chosen)).verdict)


def test_a_stored_run_is_whole_and_reads_new_fields(result, sample, tmp_path):
    result.save(tmp_path)
    stored = load_run(tmp_path)
    pd.testing.assert_frame_equal(stored.fields, result.fields)
    assert np.array_equal(stored.field_picture(9), result.field_picture(9))
    written = pd.read_csv(tmp_path / "fields.csv", dtype=str, keep_default_na=False)
    assert written.value.tolist() == result.fields.value.tolist()
    image = write(sample, "30,57")
    new = load([image, 255 - image, image.repeat(4, 0).repeat(4, 1), np.full((40, 90), 200)])
    table = stored.predict(new)
    assert table.predicted.tolist() == ["30.57"] * 3 + [""] and table.cause[3] == "blank"
    pd.testing.assert_frame_equal(table, result.predict(new))
    nothing = load([np.full((40, 90), 200), np.zeros((1, 1)), np.zeros((3, 200))])
    assert set(stored.predict(nothing).verdict) == {"unreadable"}


def test_a_point_that_no_value_had_is_never_lost_in_silence(sample, monkeypatch):
    monkeypatch.setattr(_reader, "_PASSES", 2)
    values = [f"{number:04}" for number in np.random.default_rng(0).integers(10_000, size=40)]
    plain = [find_lines(shrink(write(sample, value, k))) for k, value in enumerate(values)]
    reader = fit_reader(plain, values, 0)
    for seed in range(5):
        reading = reader.read(find_lines(shrink(write(sample, "30,41", seed))), None)
        assert "." in reading.text or reading.odd_mark
    assert sum(reader.read(field, None).odd_mark for field in plain) <= 6


@pytest.mark.parametrize(
    ("untyped", "least", "most"),
    [
        (np.full(200, -9.0), -2, -2),  # clean paper: a faint mark stands out
        (np.linspace(-9, 1, 200), 0.7, 0.9),  # patterned paper: it must beat the pattern
        (np.r_[np.full(192, -9.0), [8] * 8], 2, 2),  # a few slips hide no plain mark
        (np.r_[np.full(150, -9.0), [8] * 50], np.inf, np.inf),  # left out by habit
    ],
)
def test_the_score_from_which_an_unread_mark_is_suspected(untyped, least, most):
    assert least <= _reader._odd_from(untyped, 200) <= most


def test_a_gap_that_is_wider_than_the_others_speaks_for_a_point():
    scores = _reader._point_scores(np.full(60, -3.0), np.array([5, 15, 28, 38]))
    assert scores[0] == scores[2] == -3 < scores[1]
    boxes = _reader._point_scores(np.full(60, -3.0), np.array([5, 25, 45]))
    assert boxes.tolist() == [-3, -3]


def test_refusals_come_at_once(fields, capsys, tmp_path):
    with pytest.raises(ValueError, match="at least 50 are needed"):
        analyze(fields.subset(slice(30)), fields=True)
    with pytest.raises(ValueError, match="25 digits, and a field may have at most 24"):
        analyze(fields, fields=True, corrections={"0.png": "1" * 25})
    with pytest.raises(ValueError, match="have no values"):
        analyze(list(fields.images), fields=True)
    assert main(["analyze", str(EXAMPLE), "--out", str(tmp_path / "run")]) != 0
    assert "--fields" in capsys.readouterr().err
    assert main(["preview", str(EXAMPLE), "--out", str(tmp_path / "preview.png")]) == 0
    assert "--fields" in capsys.readouterr().out
