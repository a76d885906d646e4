"""No row lands on the wrong digit."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import save_png
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

from digitfuzz import load
from digitfuzz.datasets import read_corrections, read_features, read_predictions, with_test

NAMES = ["a1", "b2", "c3", "d4", "e5", "f6"]
LABELS = [7, 2, 7, 1, 2, 1]


@pytest.fixture
def flat(tmp_path, stack):
    for name, image in zip(NAMES, stack[0], strict=False):
        save_png(tmp_path / f"images/{name}.png", image)
    return tmp_path / "images"


@pytest.mark.parametrize("heading", ["image_path", "file_path", "img", "name", "Bild", None])
@pytest.mark.parametrize("form", ["images/{}.png", "{}", "C:\\elsewhere\\{}.png"])
def test_labels_are_matched_by_any_column_that_names_the_pictures(flat, tmp_path, heading, form):
    table = pd.DataFrame({"label": LABELS, heading: map(form.format, NAMES)}).sort_values("label")
    if heading is None:
        table = table[[None, "label"]]
    table.to_csv(path := tmp_path / "y.csv", index=heading == "img", header=bool(heading))
    assert load(flat, path).labels.tolist() == LABELS
    assert heading is None or load(flat, table).labels.tolist() == LABELS


@pytest.mark.parametrize("heading", ["img", "Bild"])
def test_names_that_do_not_match_are_refused_unless_order_is_asked_for(flat, tmp_path, heading):
    table = pd.DataFrame({heading: [f"x{name}" for name in NAMES], "label": LABELS})
    table.to_csv(path := tmp_path / "y.csv", index=False)
    with pytest.raises(ValueError, match=r"such as 'xa1'.*such as 'a1.png'.*--by-order"):
        load(flat, path)
    digits = load(flat, path, by_order=True)
    assert digits.labels.tolist() == LABELS
    assert len(digits.matching) == 1


def test_a_table_of_both_splits_gives_each_its_own_rows(tmp_path, stack):
    for name in ("train/0", "train/1", "test/0", "test/1"):
        save_png(tmp_path / f"{name}.png", stack[0][0])
    labels = {"test/0.png": 1, "test/1.png": 2, "train/0.png": 3, "train/1.png": 4}
    assert load(tmp_path / "train", labels).labels.tolist() == [3, 4]
    assert load(tmp_path / "test", labels).labels.tolist() == [1, 2]
    with pytest.raises(ValueError, match="none of its ids"):
        load(tmp_path / "train", dict(list(labels.items())[:2]))
    with pytest.raises(ValueError, match="fits several digits"):
        load(tmp_path, {"0.png": 1})


@given(st.permutations(range(6)), st.sampled_from(["", "ImageId", "Nr"]), st.sampled_from([0, 1]))
def test_row_numbers_survive_any_sorting(tmp_path_factory, stack, order, heading, first):
    path = tmp_path_factory.getbasetemp() / "numbered.csv"
    pd.DataFrame({heading: np.arange(6) + first, "Label": LABELS}).iloc[order].to_csv(
        path, index=False
    )
    assert load(stack[0][:6], path).labels.tolist() == LABELS


def test_a_tables_own_index_names_its_rows(tmp_path, stack):
    index = [4, 0, 5, 2, 1, 3]
    pd.DataFrame(stack[0][:6].reshape(6, -1), index).to_csv(tmp_path / "X.csv")
    labels = pd.Series(LABELS, index, name="label")
    for saved in (labels, labels.sort_index(), labels.sort_values()):
        saved.to_csv(tmp_path / "y.csv")
        for given_as in (tmp_path / "y.csv", saved, saved.to_frame()):
            assert load(tmp_path / "X.csv", given_as).labels.tolist() == LABELS
    labels.set_axis([90, 7, 31, 8, 2, 5]).to_csv(tmp_path / "y.csv")
    with pytest.raises(ValueError, match="such as '90'"):
        load(stack[0][:6], tmp_path / "y.csv")


def test_a_shuffled_index_beside_arrays_in_memory_is_named(stack):
    labels = pd.Series(LABELS, name="label").sort_values()
    with pytest.raises(ValueError, match="sort_index"):
        load(stack[0][:6], labels.to_frame())
    with pytest.warns(UserWarning, match="is ignored"):
        assert load(stack[0][:6], labels).labels.tolist() == sorted(LABELS)


def test_predictions_serve_as_labels(flat, tmp_path):
    rows = [f"{name}.png,{k},9,1.0,clear" for name, k in zip(NAMES, [*LABELS[:5], ""], strict=True)]
    (path := tmp_path / "p.csv").write_text(
        "\n".join(["id,predicted,rival,decision,verdict", *rows])
    )
    assert load(flat, path).labels.tolist() == [*map(str, LABELS[:5]), ""]


def test_the_test_digits_own_names_stay_theirs(tmp_path, stack):
    X, y = stack
    digits = with_test(load(X[:20], y[:20]), load(X[20:], y[20:]))
    said = {f"train-{row}": 1 for row in range(20)}
    own = dict(list(said.items())[:10])
    assert list(read_predictions(own, digits).index) == [f"test-{row}" for row in range(10)]
    assert list(read_predictions(said, digits).index) == list(said)
    with pytest.warns(UserWarning, match="test digits have those names too"):
        read_predictions({"train-3": 1}, digits)
    assert list(read_predictions({"test/train-3": 1}, digits).index) == ["test-3"]
    assert read_corrections({"train-3": "drop"}, digits, str).id.tolist() == ["train-3"]
    with pytest.raises(ValueError, match="training and the test digits alike"):
        read_predictions(own, with_test(load(X[:10], y[:10]), load(X[20:], y[20:])))


def test_a_path_that_both_splits_hold_goes_to_the_split_that_was_predicted(tmp_path, stack):
    for name in ("train/4/0", "train/4/1", "train/9/0", "test/4/0", "test/9/0"):
        save_png(tmp_path / f"{name}.png", stack[0][0])
    said = dict.fromkeys(load(tmp_path / "test").ids, 4)
    for digits in (load(tmp_path), with_test(load(tmp_path / "train"), load(tmp_path / "test"))):
        assert list(read_predictions(said, digits).index) == ["test/4/0.png", "test/9/0.png"]


def test_features_with_ids_and_without(tmp_path, stack):
    splits = ["test", "train", "train", "test", "train", "train"]
    digits = load({"x": stack[0][:6], "y": LABELS, "splits": splits})
    X = np.arange(12.0).reshape(6, 2)
    table = pd.DataFrame(X, digits.ids, ["u", "v"]).rename_axis("id")[::-1]
    table.to_csv(tmp_path / "f.csv")
    np.savez(tmp_path / "f.npz", ids=table.index.to_numpy(str), features=table.to_numpy())
    np.save(tmp_path / "f.npy", X[[1, 2, 4, 5, 0, 3]])  # as in samples.csv
    in_memory = [table, table.reset_index(), pl.DataFrame(table.reset_index().to_dict("list"))]
    for source in (*in_memory, dict(zip(digits.ids, X, strict=True)), *tmp_path.iterdir()):
        assert_array_equal(read_features(source, digits), X)
        assert_array_equal(read_features(source, digits.subset([5, 0]), digits), X[[5, 0]])
    with pytest.raises(ValueError, match="0 rows for 'train-3'"):
        read_features(table[1:], digits)
    # Alone, the test digits are named as training digits.
    assert_array_equal(read_features(table, load(stack[0][[0, 3]])), X[[0, 3]])


def test_a_digit_that_a_correction_brings_into_a_pair_takes_no_others_row(stack):
    digits = load(stack[0][:6], LABELS)
    with pytest.raises(ValueError, match="'train-3' has no row"):
        read_features(np.eye(4), digits.subset([0, 1, 2, 3]), digits, digits.select(2, 7))


@pytest.mark.parametrize("names", [NAMES, range(1, 7)])
def test_a_table_that_was_sorted_and_then_numbered_afresh(flat, tmp_path, names):
    table = pd.DataFrame({"Bild": names, "label": LABELS}).sort_values("label")
    table.assign(id=range(6)).to_csv(tmp_path / "y.csv", index=False)
    assert load(flat, tmp_path / "y.csv").labels.tolist() == LABELS


def test_a_repeated_name_does_not_make_a_table_go_by_order(flat):
    table = pd.DataFrame({"Bild": [*NAMES[:5], NAMES[0]], "label": [*LABELS[:5], 7]})
    assert load(flat, table).has_label.tolist() == [True] * 5 + [False]


def test_a_correction_for_another_folder_is_refused(flat):
    with pytest.raises(ValueError, match=r"no digit has the id 'other/a1\.png'"):
        read_corrections({"other/a1.png": "drop"}, load(flat), str)
