"""Fields from end to end, with the default training."""

import re

import numpy as np
import pandas as pd
import pytest
from build_field_example import SLIPS, compose
from helpers import ROOT, analyze_fields, save_png

from digitfuzz import Review, analyze, compare, export, load, load_run, predict
from digitfuzz._fields import Course, _course, digits_of, prepare
from digitfuzz._fields._reader import Reader
from digitfuzz._parallel import running
from digitfuzz.datasets import typed_values
from digitfuzz.preprocessing import find_ink

EXAMPLE = ROOT / "data/fields/fields.csv"
BLANK, NO_NUMBER, TOO_LONG, UNTYPED, LOST_POINT, COPY, ORIGINAL = 1, 2, 3, 4, 5, 6, 8
WRONG_SIGN, SLASH, LESS, DAMAGED = 10, 11, 12, 13


@pytest.fixture(scope="module")
def write(sample):
    """Compose fields of a form in which 9 is any digit. Return their pictures and values."""
    inks = [[find_ink(image).tone for image in sample.select(k).images[:60]] for k in range(10)]

    def write(form, count, change=np.asarray):
        rng = np.random.default_rng(list(form.encode()))
        values = [re.sub("9", lambda _: str(rng.integers(10)), form) for _ in range(count)]
        return [
            compose(v, lambda k: change(inks[k][rng.integers(60)]), rng) for v in values
        ], values

    return write


@pytest.fixture(scope="module")
def fields(tmp_path_factory):
    """The example, with one of each kind of trouble."""
    example = load(EXAMPLE)
    images, values = list(example.images), typed_values(example)
    images[BLANK], values[BLANK] = np.full((44, 100), 240, np.uint8), "blank"
    images[BLANK][38] = images[BLANK][:, 2] = 100
    values[NO_NUMBER], values[TOO_LONG], values[UNTYPED] = "n/a", "1234567890123", ""
    values[LOST_POINT] = values[LOST_POINT].replace(".", "")
    values[SLASH] = values[SLASH].replace(".", "/")
    values[WRONG_SIGN], values[LESS] = "-" + values[WRONG_SIGN], "<" + values[LESS]
    images[COPY], values[COPY] = images[ORIGINAL], values[ORIGINAL]
    table = tmp_path_factory.mktemp("fields") / "fields.csv"
    for row, image in enumerate(images):
        save_png(table.parent / f"{row}.png", image)
    (table.parent / f"{DAMAGED}.png").write_bytes(b"no picture")
    paths = [f"{row}.png" for row in range(len(images))]
    pd.DataFrame({"path": paths, "value": values}).to_csv(table, index=False)
    return load(table)


@pytest.fixture(scope="module")
def result(fields):
    return analyze_fields(fields)


@pytest.fixture(scope="module")
def untyped(write):
    pictures, values = write("99.9", 60)
    return analyze_fields(load(pictures)), values


@pytest.fixture(scope="module")
def plain(write):
    """A run on whole numbers, in the hand that `write` has."""
    return analyze_fields(load(*write("999", 60)))


def test_fields_are_read_and_the_slips_come_first(result):
    table, truth = result.fields, pd.read_csv(EXAMPLE, dtype=str).value
    wrong = [*SLIPS, TOO_LONG, LOST_POINT, WRONG_SIGN, SLASH, LESS]
    assert np.mean(table.reading == truth) > 0.85
    assert set(table.suspicion.drop([NO_NUMBER, DAMAGED]).nlargest(len(wrong) + 2).index) >= set(
        wrong
    )
    assert "clear" not in set(table.verdict[wrong]) and np.mean(table.verdict == "clear") > 0.75
    accused = table[table.verdict == "mislabelled"]
    assert {7, LOST_POINT, WRONG_SIGN} <= set(accused.index) <= set(wrong)
    assert table.best[[LOST_POINT, WRONG_SIGN]].equals(truth[[LOST_POINT, WRONG_SIGN]])
    assert (accused.best != accused.value).all() and table.doubtful[7] == len(table.value[7]) - 1
    assert (
        result.summary["wrong_labels"]["low"]
        <= len(wrong)
        <= result.summary["wrong_labels"]["high"]
    )


def test_what_cannot_be_aligned_is_reported_and_gives_no_digits(result):
    odd = result.fields.loc[[BLANK, NO_NUMBER, DAMAGED, TOO_LONG]]
    assert odd.cause.fillna("").tolist() == ["blank", "not a number", "", "not aligned"]
    assert odd.verdict.tolist()[:3] == ["unreadable"] * 3
    assert odd.best[BLANK] == "blank" and odd.p_best_wrong[BLANK] < 0.1
    assert not result.samples.field.isin(odd.id).any()


def test_an_empty_value_is_not_typed_yet(result):
    field = result.fields.loc[UNTYPED]
    assert field.best == typed_values(load(EXAMPLE))[UNTYPED] and field.verdict != "mislabelled"
    assert result.samples.label[result.samples.field == field.id].isna().all()


def test_digits_spell_their_values_from_left_to_right(result):
    values = result.fields.set_index("id").value
    for id, own in result.samples.dropna(subset="label").groupby("field"):
        assert tuple(own.label) == digits_of(values[id])
        assert (own.right.to_numpy()[:-1] <= own.left.to_numpy()[1:] + 1e-3).all()
    assert (result.samples.label == result.samples.predicted).mean() > 0.85


def clear_and_wrong(run, pictures, values):
    """Count both, reading too few at a time for a batch to be called unlike."""
    table = pd.concat(run.predict(load(pictures[k : k + 9])) for k in range(0, len(pictures), 9))
    is_clear = table.verdict == "clear"
    return is_clear.sum(), np.sum(is_clear & (table.predicted != values))


def test_new_fields_of_a_runs_own_form_are_often_clear(plain, write):
    pictures, values = write("999", 87)  # the first 60 are the run's own
    clear, wrong = clear_and_wrong(plain, pictures[60:], values[60:])
    assert clear >= 9 and wrong <= 1


@pytest.mark.parametrize(
    ("forms", "most"),
    [("9.9 9-9 99% (9) 999- #99", 2), ("9/9 99/9 9/99", 4), ("§99 &99 $99 ?99 £99 9×9", 10)],
    ids=["marks", "slashes", "signs"],
)
def test_what_a_run_was_not_taught_is_seldom_clear_and_wrong(plain, write, forms, most):
    """The bounds allow for two known weaknesses: a slash is like a 1, and & like an 8."""
    assert sum(clear_and_wrong(plain, *write(form, 18))[1] for form in forms.split()) <= most


def test_a_reader_learns_another_script_with_the_default_settings(write):
    pictures, values = write("999", 70, lambda ink: ink.T[::-1])
    with running(1, None, False) as runner:
        fields, digits = prepare(pictures, runner), list(map(digits_of, values))
    ready = Reader.ready()
    taught = ready.learn(fields[:45], digits[:45], np.full(45, _course._PASSES), True, [0])
    before, after = (
        np.mean([reader.read(fields[k], None)[0].digits == digits[k] for k in range(45, 70)])
        for reader in (ready, taught)
    )
    assert before < 0.1 and after > 0.4


def test_taught_marks_are_read_and_habits_followed(write):
    """Times are typed as written, and a point after the thousands is left out."""
    (times, typed), (amounts, written) = write("99:99", 35), write("9.999", 35)
    values = np.array(typed + [value.replace(".", "") for value in written])
    with running(1, None, False) as runner:
        course = Course.begin(
            prepare(times + amounts, runner), np.arange(70) % 5, values, 0, runner
        )
    is_plain = (course.readings.reading == values) & ~course.readings.plainly
    assert is_plain[:35].mean() > 0.8 and is_plain[35:].mean() > 0.8


def test_a_reader_knows_writing_that_is_unlike_its_own(result, write):
    strange = load(write("99,9", 30, lambda ink: ink.T[::-1])[0])
    for read in (result.predict, lambda some: predict(some, fields=True)):
        with pytest.warns(UserWarning, match="unlike"):
            assert "clear" not in set(read(strange).verdict)


def test_fields_without_values_are_read(untyped, write):
    (result, values), (pictures, few) = untyped, write("-9,9", 6)
    is_right, is_clear = result.fields.best == values, result.fields.verdict == "clear"
    assert is_right.mean() > 0.8 and is_clear.mean() > 0.4 and is_right[is_clear].mean() > 0.95
    assert result.summary["left"]["low"] <= np.sum(~is_right) <= result.summary["left"]["high"]
    read = predict(load(pictures), fields=True).predicted
    assert np.sum(read == [value.replace(",", ".") for value in few]) >= 5


def test_a_review_learns_from_answers_and_forgets_those_taken_back(untyped, tmp_path):
    result, values = untyped
    result.save(tmp_path)
    review, truth = Review(tmp_path), pd.Series(values, result.fields.id)
    before, asked = review.labels, review.ask(10).id
    assert before.p_best_wrong.tolist() == pytest.approx(result.fields.p_best_wrong, abs=1e-5)
    assert set(asked) == set(before.nlargest(10, "p_best_wrong").id)
    review.answer(truth[asked])
    after, rest = review.labels, ~before.id.isin(asked)
    assert after.best[~rest].tolist() == truth[before.id[~rest]].tolist()
    assert np.sum(after.best != values) <= np.sum(before.best != values)
    assert not review._cases._latest[0].readings.equals(result.cases.course.readings)
    review.undo(asked)
    pd.testing.assert_frame_equal(review.labels, before)
    with pytest.raises(ValueError, match="nor a number"):
        review.answer({asked[0]: "twelve"})


def test_answers_that_find_unseen_slips_raise_the_chances_of_the_rest(fields, result):
    review, clear = Review(result), result.fields.query("verdict == 'clear' and value.notna()")
    review.answer(dict(zip(clear.id[:10], "9" + clear.value[:10], strict=True)))
    assert (
        clear.p_best_wrong.median()
        < 0.01
        < 0.2
        < review.labels.p_best_wrong[clear.index[10:]].min()
    )


def test_corrections_reach_the_next_run_and_the_export(fields, result, tmp_path):
    fields = fields.subset(slice(30))
    ids = fields.ids
    changes = {ids[ORIGINAL]: "007.50", ids[7]: "keep", ids[UNTYPED]: "blank", ids[29]: "drop"}
    again = analyze_fields(fields, corrections=changes)
    table = again.fields
    assert table.value[[ORIGINAL, UNTYPED]].tolist() == ["007.50", "blank"] and len(table) == 29
    assert set(table.verdict[[ORIGINAL, 7]]) == {"clear"}
    assert table.reading[ORIGINAL] == table.reading[COPY] == table.value[COPY]
    assert ids[ORIGINAL] in set(compare(result, again).changed.id)
    export(fields, tmp_path / "clean", run=again, best=True)
    exported = pd.read_csv(tmp_path / "clean/fields.csv", dtype=str, keep_default_na=False)
    assert {"007.50", table.best[LOST_POINT]} <= set(exported.value)


def test_no_reader_reads_a_field_that_it_learnt_from_or_a_copy_of_one(fields, monkeypatch):
    learnt, read, lessons = {}, Reader.read, []

    def learn(reader, fields, *_):
        taught = reader._replace(layers=list(reader.layers))
        seen = learnt.get(id(reader.layers), set()) | {one.picture.tobytes() for one in fields}
        learnt[id(taught.layers)] = seen
        lessons.append(taught)
        return taught

    def check(reader, field, typed):
        assert field.picture.tobytes() not in learnt[id(reader.layers)]
        return read(reader, field, typed)

    monkeypatch.setattr(Reader, "learn", learn)
    monkeypatch.setattr(Reader, "read", check)
    monkeypatch.setattr(_course, "_FEWEST", 5)
    values = [value * (row % 3 > 0) for row, value in enumerate(typed_values(fields)[:30])]
    Review(load(list(fields.images)[:13], values[:13]), fields=True)
    assert len(lessons) > 5 and max(map(len, learnt.values())) > 6


def test_the_folds_give_the_same_on_dask(fields, cluster):
    some = fields.subset(slice(20, 28))
    here, there = analyze_fields(some), analyze_fields(some, scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(there.fields, here.fields, atol=1e-3)


def test_a_stored_run_is_whole_and_reads_new_fields(fields, result, tmp_path):
    result.save(tmp_path)
    stored = load_run(tmp_path)
    pd.testing.assert_frame_equal(stored.fields, result.fields)
    assert np.array_equal(stored.field_picture(9), result.field_picture(9))
    image, value = fields.images[UNTYPED], typed_values(load(EXAMPLE))[UNTYPED]
    new = load([image, 255 - image, image.repeat(4, 0).repeat(4, 1), np.full((40, 90), 200)])
    table = stored.predict(new)
    assert table.predicted.tolist() == [value] * 3 + [""]
    assert table.cause[3] == "blank"
    pd.testing.assert_frame_equal(table, result.predict(new))
    nothing = load([np.full((40, 90), 200), np.zeros((1, 1)), np.zeros((3, 200))])
    assert set(stored.predict(nothing).verdict) == {"unreadable"}


def test_refusals_come_at_once(fields):
    with pytest.raises(ValueError, match="25 digits, and a field may have at most 24"):
        analyze(fields, fields=True, corrections={"0.png": "1" * 25})
    with pytest.raises(ValueError, match="no digit was found"):
        analyze([np.full((40, 90), 200)] * 3, fields=True)
