from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from digitfuzz import datasets, load
from digitfuzz._checks import InputError
from digitfuzz.datasets import (
    answers_of,
    apply_decisions,
    as_decisions,
    check_code,
    decide,
    label_text,
    read_predictions,
    sides,
    thumbnail,
    to_csv,
)


@pytest.fixture(scope="module")
def digits(stack):
    return load(stack[0][:4], [4, 9, 7, 4])


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="review.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return save


def read_corrections(source, digits):
    def spell(text):
        if digits.labels is not None and label_text(text) not in digits.labels.astype(str):
            raise InputError(f"there is no class {text}")
        return label_text(text)

    return datasets.read_corrections(source, digits, spell)


def decided(source, digits):
    table = read_corrections(source, digits)
    return dict(zip(table.id, table.correction, strict=True))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "train-0,9.0\ntrain-1,drop",
        "train-0 9\ntrain-1 drop",
        "ID;New label\r\ntrain-0;9\r\ntrain-1;Drop\r\n;\r\n",
        "label,id,correction\n4,train-0,9\n9,train-1,drop\n7,train-2,\n",
        'Review, März\n\nid,note,corrections\ntrain-0,"odd;\nvery",9\ntrain-1,a; b,drop',
        "id,label,predicted,verdict\ntrain-0,9,7,clear\ntrain-1,drop,7,clear\ntrain-2,7,4,clear",
        "id,label,correction\ntrain-0,9,\ntrain-1,9,drop\n",
        "id,fixed\ntrain-0,9\ntrain-1,drop",
    ],
)
def test_corrections_as_people_save_them(digits, saved, text, encoding):
    assert decided(saved(text, encoding), digits) == {"train-0": "9", "train-1": "drop"}


def test_applying(digits):
    decisions = read_corrections({"train-0": 9, "train-1": "drop", "train-2": 7.0}, digits)
    assert decisions.correction.tolist() == ["9", "drop", "keep"]
    clean = apply_decisions(digits, decisions)
    assert dict(zip(clean.ids, clean.labels, strict=True)) == {
        "train-0": 9,
        "train-2": 7,
        "train-3": 4,
    }
    assert digits.labels.tolist() == [4, 9, 7, 4]


def test_rounds_add_up(digits, saved):
    first = read_corrections({"train-0": 9, "train-1": "drop", "train-2": 4, "train-3": 7}, digits)
    second = saved("train-0,keep\ntrain-1,keep\ntrain-2,7")
    assert decided([first, second], digits) == {
        "train-0": "9",
        "train-1": "keep",
        "train-2": "keep",
        "train-3": "7",
    }


def test_a_label_that_contradicts_an_earlier_round_is_not_ignored_in_silence(digits, saved):
    with pytest.warns(UserWarning, match="'train-0' has its first label"):
        found = decided([{"train-0": 9}, saved("id,label\ntrain-0,4\ntrain-1,7")], digits)
    assert found == {"train-0": "9", "train-1": "7"}


def test_a_file_made_for_other_data_is_refused(digits, stack, saved):
    path = saved(to_csv(read_corrections({"train-1": "drop"}, digits)))
    assert decided(path, digits) == {"train-1": "drop"}
    with pytest.raises(ValueError, match="line 2: it was made for other data"):
        read_corrections(path, load(stack[0][4:8], digits.labels))


def test_a_picture_and_its_thumbnail_have_one_code(stack):
    for image in (stack[0][0], stack[0][0] / 255, stack[0][0].repeat(9, 0)):
        assert check_code(thumbnail(image)) == check_code(image) != check_code(image.T)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nobody,9", "line 1: no digit has the id"),
        ("train-2,dorp", "line 1: there is no class dorp"),
        ("id,correction,time\ntrain-2,9,noon", "line 2: the time 'noon'"),
        ("id,correction,draw\ntrain-2,9,x", "line 2: its draw 'x'"),
        ("nobody,drop", "line 1: no digit has the id"),
        ("train-2,9\ntrain-2,4", "line 2: .* already corrected"),
        ("id,correction,new_label\ntrain-2,9,4", "already corrected"),
        ("", "it is empty"),
        ("train-2", "needs an id and then"),
        ("id,correction\ntrain-2,,drop", "line 2 has more than 2 columns"),
        ("id,label,fixed\ntrain-0,4,drop", "changes nothing"),
    ],
)
def test_bad_corrections_are_named(digits, saved, text, cause):
    with pytest.raises(ValueError, match=f"review.csv: .*{cause}"):
        read_corrections(saved(text), digits)


@pytest.mark.parametrize("cell", ["drop", "7"])
def test_corrections_in_another_column_are_not_ignored_in_silence(digits, saved, cell):
    with pytest.warns(UserWarning, match="the column 'mine' is not read"):
        read_corrections(saved(f"id,correction,mine\ntrain-0,9,\ntrain-1,,{cell}"), digits)


def test_classes_named_keep_and_drop(stack, saved):
    digits = load(stack[0][:3], ["keep", "drop", "x"])
    edited = saved("id,label,verdict\ntrain-0,keep,clear\ntrain-1,drop,clear\ntrain-2,drop,clear")
    decisions = read_corrections(read_corrections(edited, digits), digits)
    assert apply_decisions(digits, decisions).labels.tolist() == ["keep", "drop", "drop"]
    with pytest.warns(UserWarning, match="write 'class:drop'"):
        assert decided({"train-0": "drop"}, digits) == {"train-0": "drop"}


@pytest.mark.parametrize(
    "source",
    [
        {"train-1": "7", "train-0": 4.0},
        pd.Series([7, 4], ["train-1", "train-0"]),
        pd.DataFrame([[0.1, 0.7, 0.2], [0.3, 0.2, 0.5]], ["train-1", "train-0"], [9, 7, 4]),
        "train-1,7\ntrain-0,4",
        ",0\ntrain-1,7\ntrain-0,4",
        "id,label,predicted,rival,verdict\ntrain-1,9,7,4,clear\ntrain-0,4,4,9,x\ntrain-2,7,,,x",
        "id;label;p_4;p_7;p_9;p_max\ntrain-1;9;0,1;0,8;0,1;0,8\ntrain-0;4;0,9;0,1;0;0,9",
        "train-1,0.1,0.8,0.1\ntrain-0,1,0,0",
    ],
)
def test_predictions(digits, saved, source):
    found = read_predictions(saved(source) if isinstance(source, str) else source, digits)
    assert found.to_dict() == {"train-1": 7, "train-0": 4} and found.dtype == np.int64


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,predicted\ntrain-0,4\ntrain-9,4", "line 3: no digit has the id"),
        ("id,predicted\ntrain-0,5", "line 2: there is no class 5"),
        ("id,4,5,7,9\ntrain-0,0,1,0,0", "line 2: there is no class 5"),
        ("id,4,7,9\ntrain-0,0,,1", "line 2: '' is not a probability"),
        ("id,0,1,2\ntrain-0,0,1,0", "named for each class: 4, 7, 9"),
        ("train-0,4\ntrain-0,7", "already predicted"),
        ("id,predicted\n", "no predictions"),
    ],
)
def test_bad_predictions_are_named(digits, saved, text, cause):
    with pytest.raises(ValueError, match=f"review.csv: .*{cause}"):
        read_predictions(saved(text), digits)


def rows(source, digits):
    table = read_corrections(source, digits).sort_values("id")
    return table[["id", "correction", "was", "draw", "margin"]].to_numpy().tolist()


def test_a_spot_check_survives_rounds_and_files(digits, saved):
    answers = saved(
        "id;correction;was;draw;margin\ntrain-0;9;4;1,0;-0,25\ntrain-1;9;9;2;0,5\ntrain-2;;7;3;1"
    )
    first = read_corrections(answers, digits)
    assert rows(first, digits) == [
        ["train-0", "9", "4", "1", "-0.25"],
        ["train-1", "keep", "9", "2", "0.5"],
    ]
    second = read_corrections([saved(to_csv(first)), {"train-0": 7, "train-1": "drop"}], digits)
    assert rows(saved(to_csv(second)), digits) == [
        ["train-0", "7", "9", "1", "-0.25"],
        ["train-1", "drop", "9", "2", "0.5"],
    ]
    # In a corrected copy, the answer still says that the label was wrong.
    corrected = load(digits.images, [9, 9, 7, 4])
    assert rows(first, corrected)[0] == ["train-0", "9", "4", "1", "-0.25"]


def test_keep_confirms_only_the_label_that_was_seen(digits, saved):
    kept = saved("id,correction,was\ntrain-0,keep,4")
    with pytest.warns(UserWarning, match="'train-0' is kept as 4, which overrides its label 9"):
        assert rows(kept, load(digits.images, [9, 9, 7, 4])) == [["train-0", "4", "4", "", ""]]
    with pytest.raises(ValueError, match="no class 4"):
        read_corrections(kept, load(digits.images, [9, 9, 7, 7]))


def test_keep_confirms_a_given_value_that_nobody_could_type(digits, saved):
    def number(text):
        if not text.isdigit():
            raise InputError("no number")
        return text

    fields = load(digits.images, ["12", "n/a", "7", "40"])
    download = saved("id,correction,was\ntrain-1,keep,n/a\ntrain-0,13,12")
    found = datasets.read_corrections(download, fields, number)
    assert answers_of(found).to_dict() == {"train-0": "13", "train-1": "n/a"}
    assert answers_of(datasets.read_corrections(found, fields, number)).equals(answers_of(found))


def test_a_dropped_digit_is_restored_with_the_label_that_it_had(digits, saved):
    dropped = read_corrections([{"train-0": 9}, {"train-0": "drop"}], digits)
    assert dropped.was.tolist() == ["9"]
    for text in ("id,correction,was\ntrain-0,keep,9", "train-0,keep"):
        assert decided([dropped, saved(text)], digits) == {"train-0": "9"}


def test_a_later_rounds_samples_do_not_undo_its_drops(digits, saved, tmp_path):
    samples = saved("id,label,suspicion\ntrain-0,9,0.1\ntrain-1,9,0.1\ntrain-2,7,0.1")
    with pytest.warns(UserWarning, match=r"lacks.*'train-3'.*decisions\.csv"):
        assert decided(samples, digits) == {"train-0": "9"}
    (tmp_path / "decisions.csv").write_text("id,correction\ntrain-3,drop\ntrain-2,drop")
    assert decided(samples, digits) == {"train-0": "9", "train-3": "drop"}


def test_digits_without_labels_get_those_that_were_given(digits, saved):
    digits = load(digits.images)
    said = saved("id,correction,was\ntrain-0,8.0\ntrain-1,keep,3\ntrain-2,drop\ntrain-3,keep")
    found = read_corrections(said, digits)
    assert found.correction.tolist() == ["8", "3", "drop", "keep"]
    assert answers_of(found).to_dict() == {"train-0": "8", "train-1": "3", "train-2": "drop"}
    assert apply_decisions(digits, found).labels.tolist() == ["8", "3", ""]


@pytest.mark.parametrize("names", [("a.csv", "b.csv"), ("a/new.csv", "b/new.csv")])
def test_files_given_together_are_different_peoples(digits, saved, names):
    a = saved("train-0,7\ntrain-1,drop\ntrain-2,keep\ntrain-3,9", name=names[0])
    b = saved("train-0,9\ntrain-1,keep\ntrain-2,4\ntrain-3,9", name=names[1])
    for files in ([a, b], [b, a], [read_corrections({"train-0": 7}, digits), a, b]):
        found = read_corrections(files, digits)
        assert answers_of(found).to_dict() == {"train-3": "9"}
        assert [len(dict(said)) for said in sides(found).values()] == [2, 2, 2]
        assert apply_decisions(digits, found).labels.tolist() == [4, 9, 7, 9]
    settled = read_corrections([found, saved("train-0,9")], digits)
    assert answers_of(settled).to_dict() == {"train-0": "9", "train-3": "9"}
    assert datasets.standing(found, settled).equals(settled)


def test_an_old_download_does_not_undo_a_later_round(digits, saved):
    old = saved("id,correction,time\ntrain-0,9,2020-01-01T10:00:00.000Z", name="old.csv")
    second = read_corrections([read_corrections(old, digits), saved("train-0,7")], digits)
    assert decided([second, old], digits) == {"train-0": "7"}


def test_a_download_replaces_only_what_its_author_knew(digits, saved):
    mine = decide({"train-0": "9", "train-1": "4"}, as_decisions(), "Ann")
    theirs = decide({"train-0": "7", "train-1": "7"}, mine[:1], "Bo").assign(time="2999-01-01")
    found = read_corrections([mine, saved(to_csv(theirs))], digits)
    assert answers_of(found).to_dict() == {"train-0": "7"}
    assert sides(found) == {"train-1": [["Ann", "4"], ["Bo", "7"]]}


def test_the_same_file_again_adds_nothing(digits, saved):
    first = read_corrections(path := saved("train-0,9\ntrain-1,drop\ntrain-2,keep"), digits)
    assert read_corrections([first, path], digits).equals(first)


def test_a_class_that_a_review_named_is_accepted(digits, saved):
    check = {"train-0": check_code(digits.images[0])}
    named = decide({"train-0": "x"}, as_decisions(), check=check)
    assert decided(named, digits) == {"train-0": "x"}
    with pytest.warns(UserWarning, match="'x' is taken as a new class"):
        assert decided(saved(to_csv(named)), digits) == {"train-0": "x"}


def test_a_deleted_picture_does_not_block_the_decisions_on_the_others(digits, saved):
    first = read_corrections(path := saved("train-0,drop\ntrain-1,4\ntrain-2,9"), digits)
    left = digits.subset([1, 2, 3])
    for source in (first, [first, path], saved(to_csv(first), name="download.csv")):
        assert decided(source, left) == {"train-1": "4", "train-2": "9"}
    with pytest.warns(UserWarning, match="'train-1' is no longer there"):
        assert decided(first, digits.subset([2, 3])) == {"train-2": "9"}


def test_stored_decisions_apply_only_to_their_pictures(digits, stack, saved):
    first = read_corrections({"train-0": 9, "train-1": 4}, digits)
    rescanned = replace(digits, images=stack[0][[9, 1, 2, 3]])
    with pytest.warns(UserWarning, match="'train-0' is now a different picture"):
        assert decided(first, rescanned) == {"train-1": "4"}
    other = replace(digits, images=stack[0][4:8])
    assert decided(saved(to_csv(first), name="decisions.csv"), other) == {}
    with pytest.raises(ValueError, match="made for other data"):
        read_corrections(first, other)
