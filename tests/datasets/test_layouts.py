import gzip
import io
import json
import struct
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, save_idx, save_png
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.io import savemat
from sklearn.datasets import load_digits

from digitfuzz import load
from digitfuzz.datasets._digits import concatenate

WRITERS = ["Ann Lee", "Bo Ek", "Zoë Li"] * 10


def assert_same(digits, stack):
    assert_array_equal(list(digits.images), stack[0])
    assert digits.labels.tolist() == stack[1].tolist()


def flat(stack):
    return pd.DataFrame(stack[0].reshape(len(stack[0]), -1))


class TorchLike:
    def __init__(self, images, labels):
        self.images, self.labels = images, labels

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, row):
        return self.images[row][None], np.array(self.labels[row])


IN_MEMORY = {
    "tuple": lambda X, y: (X, y),
    "tuple of lists": lambda X, y: (list(map(Image.fromarray, X)), y.tolist()),
    "flat and one-hot": lambda X, y: (X.reshape(30, -1), np.eye(10)[y]),
    "frame and series": lambda X, y: (flat((X,)), pd.Series(y, index=range(30, 0, -1))),
    "keras": lambda X, y: ((X[:20], y[:20]), (X[20:], y[20:])),
    "pairs": lambda X, y: zip(map(Image.fromarray, X), y, strict=True),
    "torch": TorchLike,
    "dict": lambda X, y: {"images": X, "labels": y},
    "rows": lambda X, y: [{"image": x, "label": k} for x, k in zip(X, y, strict=True)],
    "sorted frame": lambda X, y: flat((X,)).add_prefix("px").assign(label=y).sort_index(axis=1),
    "sorted 1x1": lambda X, y: (
        flat((X,)).rename(columns=lambda k: f"{k // 28}x{k % 28}").assign(y=y).sort_index(axis=1)
    ),
}


@pytest.mark.parametrize("form", IN_MEMORY)
def test_collections_in_memory(stack, form):
    assert_same(load(IN_MEMORY[form](*stack)), stack)


def test_two_pictures_are_not_a_picture_and_its_labels(stack):
    for pair in (tuple(stack[0][:2]), (stack[0][0], np.eye(28)), (stack[0][0], stack[0][1, 2:])):
        digits = load(pair)
        assert len(digits) == 2 and digits.labels is None


def test_a_bunch():
    bunch = load_digits()
    for source in (bunch, load_digits(return_X_y=True), load_digits(as_frame=True).frame):
        assert_same(load(source), (bunch.images, bunch.target))


@pytest.mark.parametrize("classes", [[1, 2, 7], [17, 18, 19], ["a", "b", "c"]])
def test_dummies_keep_their_names(tmp_path, stack, classes):
    dummies = pd.get_dummies(classes * 10)
    dummies.to_csv(tmp_path / "y.csv", index=False)
    for labels in (dummies, tmp_path / "y.csv"):
        assert load(stack[0], labels).labels.tolist() == classes * 10


LABEL_FILES = {
    "y.csv": lambda y, p: np.savetxt(p, y),
    "hot.txt": lambda y, p: np.savetxt(p, np.eye(10)[y], "%d"),
    "headed.csv": lambda y, p: pd.Series(y, name="truth").to_csv(p, index=False),
    "indexed.csv": lambda y, p: pd.Series(y).sort_values().to_csv(p),
    "by-id.csv": lambda y, p: pd.Series(y, [f"train-{k}" for k in range(30)])[::-1].to_csv(p),
    "y.xlsx": lambda y, p: pd.DataFrame({"n": 1, "Label": y}).to_excel(p, index=False),
    "y.npy": lambda y, p: np.save(p, y),
    "y.npz": lambda y, p: np.savez(p, y),
}


@pytest.mark.parametrize("name", LABEL_FILES)
def test_labels_in_a_second_file(tmp_path, stack, name):
    flat(stack).to_csv(tmp_path / "X.csv", index=False, header=False)
    LABEL_FILES[name](stack[1], tmp_path / name)
    assert_same(load(tmp_path / "X.csv", tmp_path / name), stack)
    assert_same(load(tmp_path, tmp_path / name), stack)
    if name.startswith("y"):
        with pytest.raises(ValueError, match="--labels"):
            load(tmp_path)


def test_labels_by_file_name(tmp_path, stack):
    for k in range(3):
        save_png(tmp_path / f"data/{k}.png", stack[0][k])
    (tmp_path / "labels.json").write_text("{}")
    with pytest.raises(ValueError, match=r"'data', which is hardly a class.*--labels"):
        load(tmp_path)
    for text in ("id,label\n2,c\n0,a\n1,b", "2.png c\n1.png b\n0.png a\n3.png d"):
        (path := tmp_path / "y.csv").write_text(text)
        assert load(tmp_path, path).labels.tolist() == ["a", "b", "c"]
    for text, cause in {
        "0.png,a\nl.png,b": "2 digits have no label.*'l.png'",
        "id,label\nx,1\ny,2\nz,3": "none of its ids",
        "1\n2\n3\n4": "3 images but 4 labels",
    }.items():
        path.write_text(text)
        with pytest.raises(ValueError, match=cause):
            load(tmp_path, path)


def test_writers_from_every_place(tmp_path, stack):
    X, y = stack
    (tmp_path / "w.txt").write_text("\n".join(WRITERS), "cp1252")
    flat(stack).assign(label=y, writer=WRITERS).to_csv(tmp_path / "a.csv")
    np.savez(tmp_path / "a.npz", images=X, labels=y, writers=WRITERS)
    for digits in (
        load(X, y, writers=WRITERS),
        load(X, y, writers=tmp_path / "w.txt"),
        load(tmp_path / "a.csv"),
        load(tmp_path / "a.npz"),
    ):
        assert_same(digits, stack)
        assert digits.writers.tolist() == WRITERS and not digits.skipped
    joined = concatenate([digits.subset([2, 0]), load(X[:1], y[:1])])
    assert joined.writers.tolist() == ["Zoë Li", "Ann Lee", ""]


def test_qmnist_labels_in_files_that_a_browser_unpacked(tmp_path, stack):
    save_idx(images := tmp_path / "q-images-idx3-ubyte.gz", stack[0])
    images.write_bytes(gzip.decompress(images.read_bytes()))
    table = np.c_[stack[1], np.full(30, 4), 300 + np.arange(30), np.zeros((30, 5))]
    data = b"\0\0\x0c\x02" + struct.pack(">II", 30, 8) + table.astype(">i4").tobytes()
    (tmp_path / "q-labels-idx2-int").write_bytes(data)
    assert_same(digits := load(tmp_path), stack)
    assert digits.writers.tolist() == [str(300 + k) for k in range(30)]


def test_patterns(tmp_path, stack):
    for name in ("ann/2_1_b.png", "bo/7_2.PNG", "test/cy/7_3.png"):
        save_png(tmp_path / name, stack[0][0])
    digits = load(tmp_path, pattern="**/{writer}/{label}_*")
    assert list(zip(digits.writers, digits.labels, digits.splits, strict=True)) == [
        ("ann", 2, "train"),
        ("bo", 7, "train"),
        ("cy", 7, "test"),
    ]
    assert load(tmp_path / "bo", pattern="*_{label}").labels.tolist() == [2]
    with pytest.warns(UserWarning, match="left out: 1"):
        digits = load(tmp_path, pattern="*/{label}_*.png")
    assert digits.skipped == ("test/cy/7_3.png: does not fit the pattern",)
    for pattern, cause in {"{label}": "like 'ann/2_1_b.png'", "{class}/*": "may hold"}.items():
        with pytest.raises(ValueError, match=cause):
            load(tmp_path, pattern=pattern)


def test_hugging_face_parquet(tmp_path, stack):
    def png(image):
        Image.fromarray(image).save(file := io.BytesIO(), "PNG")
        return {"bytes": file.getvalue(), "path": None}

    pictures = [*map(png, stack[0][:29]), {"bytes": b"junk", "path": None}]
    features = {"label": {"names": list("9876543210"), "_type": "ClassLabel"}}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"image": pictures, "label": 9 - stack[1]}, metadata=about)
    (tmp_path / "data").mkdir()
    for k, name in enumerate(["train-0-of-2", "train-1-of-2", "test-0-of-1"]):
        pq.write_table(table.slice(10 * k, 10), tmp_path / f"data/{name}.parquet")
    digits = load(tmp_path)
    assert_same(digits.subset(slice(29)), (stack[0][:29], stack[1][:29]))
    assert list(digits.ids[19:21]) == ["train-19", "test-0"]
    assert list(digits.unreadable) == ["test-9"]


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    "arrange",
    [
        lambda X: X.reshape(30, -1).T,
        lambda X: X.reshape(30, -1),
        lambda X: np.stack([X] * 3).transpose(2, 3, 0, 1),
        lambda X: X.transpose(1, 2, 0),
        lambda X: X,
    ],
)
def test_matlab_samples_on_either_axis(tmp_path, stack, arrange, labelled):
    savemat(tmp_path / "a.mat", {"X": arrange(stack[0])} | ({"y": stack[1]} if labelled else {}))
    assert_same(load(tmp_path / "a.mat", None if labelled else stack[1]), stack)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.pt", "torch.load"),
        ("a.arrow", "Parquet"),
        ("a.hdf5", ".npz"),
        ("a.tar.gz", "unpack"),
        *((f"a.{kind}", "damaged|Parquet") for kind in ("mat", "xlsx", "parquet", "npz")),
    ],
)
def test_other_and_damaged_formats_get_advice(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"\0junk" * 50)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(ValueError, match=f"{name}: .*({advice})"):
            load(source)


def test_notices_are_warnings(tmp_path, stack):
    save_idx(path := tmp_path / "emnist-images-idx3-ubyte", stack[0])
    with pytest.warns(UserWarning, match="--transpose"):
        assert "--transpose" in load(path).notices[0]
    assert not load(path, transpose=True).notices
    with pytest.warns(UserWarning, match="10 may mean 0"):
        assert load(stack[0], stack[1] + 1).labels.max() == 10


def test_measurements_are_not_taken_for_pictures():
    values = np.random.default_rng(0).normal(size=(20, 64))
    with pytest.raises(ValueError, match="--features"):
        load(pd.DataFrame(values[:, :16]).assign(label=2))
    with pytest.warns(UserWarning, match=r"do not look like pictures.*--features"):
        load(pd.DataFrame(values))
    assert load(pd.DataFrame(values[:, :16]), shape=(4, 4)).images.shape == (20, 4, 4)


def test_files_beside_class_folders_are_listed_and_not_read(tmp_path, stack):
    for name in ("2/a.png", "7/b.png", "cuts-overview/sheet.png"):
        save_png(tmp_path / name, stack[0][0])
    np.save(tmp_path / "embeddings.npy", np.zeros((2, 64)))
    (tmp_path / "val_idx.txt").write_text("1\n")
    (tmp_path / "review.csv").write_text("id,correction\n2/a.png,7\n")
    digits = load(tmp_path)
    assert digits.labels.tolist() == [2, 7]
    assert [entry.split(":")[0] for entry in digits.skipped] == [
        "embeddings.npy",
        "review.csv",
        "val_idx.txt",
    ]


@pytest.mark.parametrize("test", ["test/digits.csv", "test/0/a.png"])
def test_a_table_beside_a_test_folder(tmp_path, stack, test):
    table = flat(stack).assign(label=stack[1])
    table.to_csv(tmp_path / "train.csv")
    save_png(tmp_path / test, stack[0][1])
    if test.endswith("csv"):
        table[1:2].to_csv(tmp_path / test)
    (tmp_path / "val_idx.txt").write_text("1\n")
    np.save(tmp_path / "order.npy", np.arange(30))
    digits = load(tmp_path)
    assert_same(digits, (stack[0][[*range(30), 1]], stack[1][[*range(30), 1]]))
    assert list(digits.splits[-2:]) == ["train", "test"] and len(digits.skipped) == 2


def test_an_empty_train_folder_leaves_the_test_digits(tmp_path, stack):
    for name in ("train", "val"):
        (tmp_path / name).mkdir()
    flat(stack).assign(label=stack[1]).to_csv(tmp_path / "val/test.csv")
    assert_same(digits := load(tmp_path), stack)
    assert set(digits.splits) == {"test"} and not digits.notices


def test_pictures_that_a_list_omits_are_listed(tmp_path, stack):
    for name in ("a.png", "b.png", "c.png"):
        save_png(tmp_path / "img" / name, stack[0][0])
    (tmp_path / "digits.csv").write_text("path,writer\nimg/a.png,ann\n")
    digits = load(tmp_path)
    assert digits.labels is None and digits.writers.tolist() == ["ann"]
    assert digits.skipped == ("img/b.png and 1 more in img/: not read as digits",)


def test_one_picture_is_loaded_without_the_heavy_libraries():
    code = (
        "import sys, digitfuzz; digitfuzz.load(sys.argv[1]);"
        "assert not {'sklearn', 'scipy', 'pandas', 'joblib', 'numba'} & set(sys.modules)"
    )
    picture = next(ROOT.glob("data/digits/1/*.png"))
    assert subprocess.run([sys.executable, "-c", code, picture], cwd=ROOT).returncode == 0
