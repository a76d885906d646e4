import struct

import numpy as np
import pytest
from helpers import save_idx
from numpy.testing import assert_array_equal
from PIL import Image

from digitfuzz import load


@pytest.mark.parametrize(
    "name", ["{}-{}-idx{}-ubyte", "{}-{}.idx{}-ubyte", "digits-{}-{}-idx{}-ubyte.gz"]
)
def test_idx_under_its_usual_names(tmp_path, stack, name):
    for split, rows in (("train", slice(20)), ("t10k", slice(20, 30))):
        save_idx(tmp_path / name.format(split, "images", 3), stack[0][rows])
        save_idx(tmp_path / name.format(split, "labels", 1), stack[1][rows])
    digits = load(tmp_path)
    assert_array_equal(digits.images, stack[0])
    assert_array_equal(digits.labels, stack[1])
    assert list(digits.splits) == ["train"] * 20 + ["test"] * 10
    assert_array_equal(load(tmp_path / name.format("t10k", "images", 3)).labels, stack[1][20:])
    assert_array_equal(load(tmp_path, transpose=True).images[0], stack[0][0].T)


def test_damaged_idx_is_named(tmp_path, stack):
    save_idx(images := tmp_path / "images-idx3-ubyte", stack[0])
    save_idx(tmp_path / "labels-idx1-ubyte", stack[1][:29])
    whole = images.read_bytes()
    cases = {
        whole: "30 images but 29 labels",
        whole[:-5]: "truncated",
        whole[:9]: "truncated",
        whole + b"x": "longer",
        b"<html>": "not an IDX file",
        whole[:4] + struct.pack(">I", 2**31) + whole[8:]: "more than the limit",
    }
    for data, cause in cases.items():
        images.write_bytes(data)
        with pytest.raises(ValueError, match=f"images-idx3-ubyte.*{cause}"):
            load(tmp_path)


def test_npz_and_npy(tmp_path, stack):
    X, y = stack
    np.savez(tmp_path / "plain.npz", images=X, labels=y)
    np.savez(tmp_path / "keras.npz", x_test=X[20:], y_test=y[20:], x_train=X[:20], y_train=y[:20])
    np.save(tmp_path / "X.npy", X.reshape(30, -1))
    np.save(tmp_path / "y.npy", np.eye(10)[y])
    for name in ("plain.npz", "keras.npz", "X.npy"):
        assert_array_equal(load(tmp_path / name).images, X)
        assert_array_equal(load(tmp_path / name).labels, y)
    assert len(load(tmp_path / "keras.npz").select(split="test")) == 10


def test_pickles_and_unclear_archives_are_refused(tmp_path, stack):
    np.savez(tmp_path / "pickled.npz", images=np.array([None, 1]))
    np.save(tmp_path / "pickled.npy", np.array([None, 1]))
    np.savez(tmp_path / "nameless.npz", *stack)
    (tmp_path / "damaged.npz").write_bytes((tmp_path / "nameless.npz").read_bytes()[:999])
    for name, cause in {
        "pickled.npz": "pickled",
        "pickled.npy": "pickled",
        "nameless.npz": "arr_0, arr_1; expected",
        "damaged.npz": "damaged",
    }.items():
        with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
            load(tmp_path / name)


def test_arrays_and_lists(stack):
    X, y = stack
    for images in (
        X.tolist(),
        list(X),
        X[..., None],
        X[:, None],
        np.stack([X] * 3, -1),
        list(map(Image.fromarray, X)),
    ):
        digits = load(images, y.astype(float))
        assert_array_equal(list(digits.images), X)
        assert digits.labels.tolist() == y.tolist()


@pytest.mark.parametrize(
    ("images", "labels", "cause"),
    [
        (np.eye(64), None, "one picture or many"),
        (np.zeros((28, 28, 500)), None, "does not look like"),
        (np.zeros((2, 9, 9)), [1], "2 images but 1 labels"),
        (np.full((2, 9, 9), np.nan), None, "NaN"),
        ([], None, "does not hold pictures"),
    ],
)
def test_unclear_arrays_are_refused(images, labels, cause):
    with pytest.raises(ValueError, match=cause):
        load(images, labels)


@pytest.mark.parametrize("rival, role", [("data", "pictures"), ("class", "labels")])
def test_two_files_for_one_role_are_refused(tmp_path, stack, rival, role):
    for name, array in (("images", stack[0]), ("labels", stack[1]), (rival, stack[1])):
        np.save(tmp_path / f"{name}.npy", array)
    with pytest.raises(ValueError, match=f"could be the {role}"):
        load(tmp_path)


def test_arrays_that_only_sound_like_writers_or_splits_are_listed(stack):
    digits = load({"x": stack[0], "y": stack[1], "writers": ["ann"], "splits": np.arange(30) % 5})
    assert digits.writers is None and set(digits.splits) == {"train"}
    assert digits.skipped == ("arrays: the array splits", "arrays: the array writers")
