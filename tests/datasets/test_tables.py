import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file, load_digits

from digitfuzz import load
from digitfuzz.datasets import _files
from digitfuzz.datasets._readers import _pixel_tables


def write(path, rows, delimiter=","):
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    return path


@given(
    where=st.sampled_from(["first", "last", "one-hot", "none"]),
    delimiter=st.sampled_from([",", ";", "\t", " ", ", "]),
    tones=st.sampled_from([(0, 1), (0, 255), (255, 0), (0.1, 0.9), (-1, 1)]),
    header=st.booleans(),
    windows=st.booleans(),
    zipped=st.booleans(),
)
def test_every_layout_reads_the_same(
    tmp_path_factory, stack, where, delimiter, tones, header, windows, zipped
):
    images, labels = np.take(tones, stack[0] > 0), stack[1]
    pixels = images.reshape(30, -1)
    table = {
        "first": np.c_[labels, pixels],
        "last": np.c_[pixels, labels],
        "one-hot": np.c_[pixels, np.eye(10)[labels]],
        "none": pixels,
    }[where]
    lines = [delimiter.join(f"c{k}" for k in range(table.shape[1]))] * header + [
        delimiter.join(map(str, row)) for row in table
    ]
    text = "\n".join(lines)
    if windows:
        text = (
            "\ufeff"
            + text.replace("\n", "\r\n").replace(".", "," if delimiter == ";" else ".")
            + "\r\n\r\n"
        )
    path = tmp_path_factory.mktemp("table") / ("t.csv.gz" if zipped else "t.csv")
    path.write_bytes(gzip.compress(text.encode()) if zipped else text.encode())
    digits = load(path)
    assert_allclose(digits.images, images, atol=1e-6)
    assert_array_equal(digits.labels, None if where == "none" else labels)


@pytest.mark.parametrize("label_first", [True, False])
def test_labels_within_the_range_of_the_pixels(tmp_path, label_first):
    X, y = load_digits(return_X_y=True)
    assert_array_equal(
        load(write(tmp_path / "t.csv", np.c_[y, X] if label_first else np.c_[X, y])).labels, y
    )


def test_a_data_frame_with_its_index_and_text_labels(tmp_path, stack):
    rows = [["", *range(784), "Label"]] + [
        [k, *image.ravel(), f"NA{k % 2}"] for k, image in enumerate(stack[0])
    ]
    digits = load(write(tmp_path / "t.csv", rows))
    assert_array_equal(digits.images, stack[0])
    assert list(digits.labels[:2]) == ["NA0", "NA1"]


def test_a_folder_of_train_and_test_tables(tmp_path, stack):
    table = np.c_[stack[1], stack[0].reshape(30, -1)]
    write(tmp_path / "zip.test", table[20:], " ")
    write(tmp_path / "zip.train", table[:20], " ")
    (tmp_path / "README").write_text("Some digits")
    digits = load(tmp_path)
    assert_array_equal(digits.labels, stack[1])
    assert list(digits.ids[19:21]) == ["train-19", "test-0"]
    write(tmp_path / "more.csv", table)
    with pytest.raises(ValueError, match="several data files"):
        load(tmp_path)


def test_what_is_ambiguous_names_the_option_that_settles_it(tmp_path, stack):
    bits = np.random.default_rng(0).integers(0, 2, (50, 65))
    with pytest.raises(ValueError, match="--label-column first or last"):
        load(write(tmp_path / "t.csv", bits))
    assert_array_equal(load(tmp_path / "t.csv", label_column="last").labels, bits[:, -1])
    with pytest.raises(ValueError, match="--shape"):
        load(write(tmp_path / "t.csv", np.c_[stack[1], stack[0][:, :, 4:24].reshape(30, -1)]))
    assert_array_equal(load(tmp_path / "t.csv", shape=(28, 20)).images, stack[0][:, :, 4:24])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("0,0", "ragged: line 4 has 786"),
        ("", "line 4, column 10 is not a number"),
        ("nan", "line 4, column 10"),
        ("#N/A", "line 4, column 10"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, stack, cell, cause):
    table = np.c_[stack[1], stack[0].reshape(30, -1)].astype(str)
    table[3, 9] = cell
    with pytest.raises(ValueError, match=f"t.csv: .*{cause}"):
        load(write(tmp_path / "t.csv", table))


@pytest.mark.parametrize("rows", [slice(None), slice(3, 6)])
def test_libsvm_text_without_its_trailing_zeros(tmp_path, stack, rows):
    images, labels = stack[0][rows], stack[1][rows]
    dump_svmlight_file(
        1.0 * images.reshape(len(images), -1),
        labels,
        str(tmp_path / "mnist.scale"),
        zero_based=False,
    )
    digits = load(tmp_path / "mnist.scale")
    assert_array_equal(digits.images, images)
    assert_array_equal(digits.labels, labels)


def test_text_bitmaps(tmp_path, stack):
    lines = ["A set of digits", "ntot = 30"]
    for image, label in zip(stack[0] // 255, stack[1], strict=True):
        lines += ["".join(map(str, row)) for row in image] + [f" {label}"]
    (path := tmp_path / "set.tra").write_text("\n".join(lines))
    assert_array_equal(load(path).images, stack[0] // 255)
    assert_array_equal(load(path).labels, stack[1])
    for kept, cause in (
        (lines[:-3], "truncated"),
        (lines[:-29], "ntot = 30"),
        (lines[:40] + lines[41:], "not 28×28"),
    ):
        path.write_text("\n".join(kept))
        with pytest.raises(ValueError, match=cause):
            load(path)


def test_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(_files, "MOST_BYTES", 10_000)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"0," * 6000))
    np.savez_compressed(tmp_path / "t.npz", images=np.zeros((20, 28, 28)))
    (tmp_path / "t.svm").write_text("1 1:1 90000:1\n")
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match="more than the limit"):
            load(path)


@pytest.mark.parametrize("prefix", ["pixel", ""])
def test_columns_sorted_by_name_are_put_back(tmp_path, stack, prefix):
    table = pd.DataFrame(stack[0].reshape(30, -1)).add_prefix(prefix).assign(label=stack[1])
    table.sort_index(axis=1).to_csv(tmp_path / "a.csv", index=False)
    assert_array_equal(load(tmp_path / "a.csv").images, stack[0])


@pytest.mark.parametrize("extra", [{"split": None}, {"set": None, "label": 2}])
def test_a_column_of_splits(tmp_path, stack, extra):
    splits = ["train", "test"] * 15
    table = pd.DataFrame(stack[0].reshape(30, -1)).assign(
        **{k: v or splits for k, v in extra.items()}
    )
    table.to_csv(tmp_path / "a.csv", index=False)
    digits = load(tmp_path / "a.csv")
    assert_array_equal(digits.images, stack[0])
    assert digits.splits.tolist() == splits


def test_a_spreadsheets_row_of_totals_is_no_digit(tmp_path, stack):
    table = np.c_[stack[1], stack[0].reshape(30, -1)]
    with pytest.raises(ValueError, match="line 31 is the total"):
        load(write(tmp_path / "t.csv", [*table, table.sum(axis=0)]), label_column="first")


def test_a_table_is_held_about_once(tmp_path, stack, monkeypatch):
    monkeypatch.setattr(_pixel_tables, "_BLOCK", 20)
    path = write(tmp_path / "a.csv", np.c_[stack[1], stack[0].reshape(30, -1)])
    path.write_text(path.read_text() * 20)
    tracemalloc.start()
    digits = load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(digits.images, np.tile(stack[0], (20, 1, 1)))
    assert peak < 2.2 * digits.images.nbytes


def test_running_out_of_memory_is_one_line(tmp_path, stack, monkeypatch):
    monkeypatch.setattr(_pixel_tables, "numbers", lambda cells: np.empty(2**58))
    with pytest.raises(ValueError, match=r"a.csv: not enough memory"):
        load(write(tmp_path / "a.csv", stack[0].reshape(30, -1)))


def test_a_column_of_remarks_or_measurements_is_no_pixel(tmp_path, stack):
    table = pd.DataFrame(stack[0].reshape(30, -1))
    table = table.assign(label=[f"{k:.2E}" for k in stack[1]], age=40, note=["odd", ""] * 15)
    table.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "model.bin").write_bytes(bytes(99))
    digits = load(tmp_path)
    assert_array_equal(digits.images, stack[0])
    assert_array_equal(digits.labels, stack[1])
    assert digits.skipped == ("model.bin: not read as digits",)
    assert digits.columns["note"].tolist() == ["odd", ""] * 15
