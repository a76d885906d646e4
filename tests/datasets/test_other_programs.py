"""Data as other programs hand it over."""

import io
import json
import sys
from types import SimpleNamespace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import QUICK, ROOT, save_png
from joblib import parallel_config
from numpy.testing import assert_array_equal
from PIL import Image, ImageFile
from scipy.io import savemat

from digitfuzz import analyze, load
from digitfuzz.datasets import check_code, label_text, read_corrections, typed_values
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures, ToneFeatures

CLASSES = ["1", "2", "7"]
HEIC = ROOT / "tests/datasets/stored/seven.heic"


class Rows(list):
    """Stands for a data set of torchvision or Hugging Face, given their attributes."""

    def having(self, **attributes):
        vars(self).update(attributes)
        return self


def test_torchvisions_indices_become_the_folders_names(stack):
    pairs = list(zip(map(Image.fromarray, stack[0]), [2, 0, 1], strict=False))
    folder = Rows(pairs).having(classes=CLASSES, samples=[], target_transform=None)
    assert load(folder).labels.tolist() == [7, 1, 2]
    assert load(Rows(pairs[:1]).having(dataset=folder, indices=[0])).labels.tolist() == [7]
    twos, sevens = (Rows([(pairs[0][0], 0)]).having(classes=[k], samples=[]) for k in "27")
    both = Rows(twos + sevens).having(datasets=[twos, sevens], cumulative_sizes=[1, 2])
    assert load(both).labels.tolist() == [2, 7]
    assert load(Rows(sevens).having(dataset=both, indices=[1])).labels.tolist() == [7]
    mnist = Rows(pairs).having(classes=["0 - zero", "1 - one", "2 - two"])
    assert load(mnist).labels.tolist() == [2, 0, 1]


def test_hugging_faces_indices_become_names_and_minus_one_no_class(stack):
    def dataset(*labels):
        rows = ({"image": Image.fromarray(stack[0][0]), "label": k} for k in labels)
        return Rows(rows).having(features={"image": None, "label": SimpleNamespace(names=CLASSES)})

    assert load(dataset(2, -1, 0)).labels.tolist() == ["7", "", "1"]
    assert load(dataset(-1, -1)).labels is None
    digits = load({"test": dataset(1), "train": dataset(0, 2)})
    assert (digits.ids[-1], digits.labels.tolist()) == ("test-0", [1, 7, 2])


def save_parquet(path, pictures, labels):
    about = json.dumps({"info": {"features": {"label": {"names": CLASSES}}}})
    path.parent.mkdir(parents=True, exist_ok=True)
    table = pa.table({"image": pictures, "label": labels}, metadata={"huggingface": about})
    pq.write_table(table, path)


def as_bytes(image):
    Image.fromarray(image).save(file := io.BytesIO(), "PNG")
    return {"bytes": file.getvalue(), "path": None}


def test_parquet_with_paths_and_no_bytes(tmp_path, stack):
    for k in range(2):
        save_png(tmp_path / f"{k}.png", stack[0][k])
    paths = [str(tmp_path / "0.png"), "1.png", "gone.png"]
    save_parquet(tmp_path / "a.parquet", [{"bytes": None, "path": p} for p in paths], [2, 0, 1])
    digits = load(tmp_path / "a.parquet")
    assert_array_equal(list(digits.images[:2]), stack[0][:2])
    assert digits.labels.tolist() == [7, 1, 2] and list(digits.unreadable) == ["train-2"]


@pytest.mark.parametrize("name", ["{}/000{}.parquet", "data/{}-0000{}-of-00002.parquet"])
def test_parquet_in_shards_of_three_splits(tmp_path, stack, name):
    shards = {("train", 0): [0, -1], ("train", 1): [1, 2], ("test", 0): [2, 2]}
    for k, (place, labels) in enumerate({**shards, ("validation", 0): [0, 0]}.items()):
        pictures = list(map(as_bytes, stack[0][2 * k : 2 * k + 2]))
        save_parquet(tmp_path / name.format(*place), pictures, labels)
    with pytest.warns(UserWarning, match="one test split"):
        digits = load(tmp_path)
    assert_array_equal(list(digits.images), stack[0][:8])
    assert digits.labels.tolist() == ["1", "", "2", "7", "7", "7", "1", "1"]
    assert digits.ids.tolist()[3:5] == ["train-3", "test-0"]


def test_hugging_faces_metadata_and_its_other_names_for_splits(tmp_path, stack):
    for k, split in enumerate(["train", "dev", "eval"]):
        save_png(tmp_path / split / f"{split}.png", stack[0][k])
        line = f'{{"file_name": "{split}.png", "value": 12.{k}0, "form": "A"}}\n\n'
        (tmp_path / split / "metadata.jsonl").write_text(line)
    with pytest.warns(UserWarning, match="dev and eval are one test split"):
        digits = load(tmp_path)
    assert_array_equal(list(digits.images), stack[0][:3])
    assert typed_values(digits) == ["12.00", "12.10", "12.20"]
    assert digits.splits.tolist() == ["train", "test", "test"]


@pytest.mark.parametrize("options", [{}, {"partition_on": ["label"]}])
def test_parquet_as_dask_writes_it(tmp_path, stack, options):
    table = pd.DataFrame(stack[0][:12, 10:18, 10:18].reshape(12, -1)).add_prefix("px")
    table = table.assign(label=np.sort(stack[1][:12]))
    shards = dd.from_pandas(table, npartitions=12)
    shards.to_parquet(tmp_path / "x", compute_kwargs={"scheduler": "sync"}, **options)
    digits = load(tmp_path / "x")
    assert_array_equal(digits.images, stack[0][:12, 10:18, 10:18])
    assert digits.labels.tolist() == table.label.tolist() and not digits.skipped


def test_parquet_as_spark_names_it(tmp_path, stack):
    for k in range(2):
        name = f"part-0000{k}-3f2b8c1e-77aa-4c1d-9e0f-5a6b7c8d9e0f-c000.snappy.parquet"
        save_parquet(tmp_path / name, [as_bytes(stack[0][k])], [k])
        (tmp_path / f".{name}.crc").write_bytes(b"crc")
    (tmp_path / "_SUCCESS").touch()
    digits = load(tmp_path)
    assert digits.labels.tolist() == [1, 2] and not digits.skipped


@pytest.mark.parametrize("form", ["local-files/?d=my%20scans/{}", "upload/3/154ed512-{}"])
def test_label_studios_table(tmp_path, stack, form):
    for k in range(3):
        save_png(tmp_path / f"my scans/{k + 1}.png", stack[0][k])
    rows = [
        f"{n},{who},{choice},{n},/data/{form.format(name)},3.2"
        for n, (who, choice, name) in enumerate(
            [(1, 7, "3.png"), (1, 2, "1.png"), (2, 4, "1.png")], 1
        )
    ]
    header = "annotation_id,annotator,choice,id,image,lead_time"
    (path := tmp_path / "export.csv").write_text("\n".join([header, *rows]))
    with pytest.raises(ValueError, match="--label-column"):
        load(tmp_path / "my scans", path)
    digits = load(tmp_path / "my scans", path, label_column="choice")
    assert digits.labels.tolist() == ["", "", "7"]
    assert digits.disputed == {"1.png": (("1", "2"), ("2", "4"))}


def test_paths_in_memory(tmp_path, stack):
    paths = [tmp_path / name for name in ("7/a.png", "2/a.png")]
    for path, image in zip(paths, stack[0], strict=False):
        save_png(path, image)
    texts = list(map(str, paths))
    for digits in (
        load(paths, [7, 2]),
        load((texts, [7, 2])),
        load(list(zip(texts, [7, 2], strict=True))),
        load(np.array(texts), [7, 2]),
        load(pd.Series(texts, [5, 3]), [7, 2]),
    ):
        assert_array_equal(list(digits.images), stack[0][:2])
        assert (digits.ids.tolist(), digits.labels.tolist()) == (["7/a.png", "2/a.png"], [7, 2])
    with pytest.raises(ValueError, match="pictures only"):
        load([tmp_path / "a.csv"])


def test_frames_with_a_multiindex(tmp_path, stack):
    index = pd.MultiIndex.from_product([["ann", "bo"], range(15)], names=["writer", "n"])
    pixels = pd.DataFrame(stack[0].reshape(30, -1), index)
    for k in range(30):
        save_png(tmp_path / f"{k}.png", stack[0][k])
    about = pd.DataFrame({"label": stack[1]}, index)
    for frame in (
        pixels.assign(label=stack[1]),
        pd.concat({"pixel": pixels, "about": about}, axis="columns"),
        about.assign(path=[str(tmp_path / f"{k}.png") for k in range(30)]),
        about.assign(image=list(stack[0])),
    ):
        digits = load(frame)
        assert_array_equal(list(digits.images), stack[0])
        assert digits.labels.tolist() == stack[1].tolist()
        assert digits.writers.tolist() == ["ann"] * 15 + ["bo"] * 15
    assert load(stack[0], about).labels.tolist() == stack[1].tolist()


def test_matlabs_own_names(tmp_path, stack):
    X, y = stack[0].transpose(1, 2, 0)[:, :, None], stack[1][:, None]
    arrays = {"XTrain": X[..., :20], "YTrain": y[:20], "XTest": X[..., 20:], "YTest": y[20:]}
    savemat(tmp_path / "a.mat", arrays)
    digits = load(tmp_path / "a.mat")
    assert_array_equal(digits.images, stack[0])
    assert digits.labels.tolist() == stack[1].tolist() and digits.ids[20] == "test-0"


def test_a_hidden_sheet_is_passed_over(tmp_path, stack):
    with pd.ExcelWriter(tmp_path / "y.xlsx") as book:
        for name, labels in (("old", [1, 1]), ("new", [2, 7])):
            pd.DataFrame({"label": labels}).to_excel(book, sheet_name=name, index=False)
        book.book.active = 1
        book.sheets["old"].sheet_state = "hidden"
    assert load(stack[0][:2], tmp_path / "y.xlsx").labels.tolist() == [2, 7]


def test_polars_and_nullable_integers(stack):
    pixels = pd.DataFrame(stack[0].reshape(30, -1)).add_prefix("px")
    polars = pl.DataFrame(pixels.assign(label=stack[1]).sort_index(axis=1).to_dict("list"))
    labels = pl.DataFrame({"id": [f"train-{k}" for k in range(30)], "label": stack[1]}).reverse()
    for digits in (
        load(polars),
        load((polars.drop("label"), polars["label"])),
        load(stack[0], labels),
        load(pixels.astype("Int64").to_numpy(), pd.array(stack[1], "Int64")),
    ):
        assert_array_equal(digits.images, stack[0])
        assert digits.labels.tolist() == stack[1].tolist()


def test_a_full_width_digit_is_that_digit(stack):
    digits = load(stack[0][:3], ["７", "7", "2"])
    assert digits.labels.tolist() == [7, 7, 2]
    assert read_corrections({"train-2": "７"}, digits, label_text).correction.tolist() == ["7"]


@pytest.mark.parametrize("text", ['writer\n""\n""\n', "id,writer\ntrain-0,\ntrain-1,\n"])
def test_an_empty_column_of_writers_is_no_writers(tmp_path, stack, text):
    (tmp_path / "w.csv").write_text(text)
    assert load(stack[0][:2], writers=tmp_path / "w.csv").writers is None


@pytest.mark.parametrize("name", ["fax.tif", "fax.png"])
def test_a_faxs_pixels_become_square(tmp_path, stack, name):
    digit = stack[0][0].repeat(2, 0).repeat(2, 1)
    Image.fromarray(digit[::2] > 0).save(tmp_path / name, dpi=(196, 98))
    digits = load(tmp_path)
    assert abs(digits.images[0] / 255 - digit / 255).mean() < 0.03
    # Decisions that were made when it was read as it lies still apply.
    old = pd.DataFrame({"id": [name], "correction": "drop", "check": check_code(digit[::2])})
    assert read_corrections(old, digits, label_text).check[0] == check_code(digits.images[0])


def test_a_fax_on_its_side_is_stretched_along_its_page(tmp_path):
    fax = Image.new("1", (1728, 100), 1)
    fax.save(tmp_path / "a.tif", dpi=(196, 98), compression="group4", tiffinfo={274: 6})
    fax.rotate(90, expand=True).save(tmp_path / "b.tif", dpi=(196, 98), compression="group4")
    fax.resize((800, 100)).save(tmp_path / "c.tif", dpi=(196, 98), tiffinfo={274: 8})
    assert [one.shape for one in load(tmp_path).images] == [(1728, 200), (1728, 200), (800, 200)]
    with Image.open(tmp_path / "c.tif") as opened:
        opened.load()
        assert load([opened]).images[0].shape == (800, 200)


@pytest.mark.parametrize("dpi", [(72, 73), (1, 300), (0, 0)])
def test_a_rounded_or_junk_resolution_changes_nothing(tmp_path, stack, dpi):
    Image.fromarray(stack[0][0].repeat(4, 0)).save(tmp_path / "a.png", dpi=dpi)
    assert_array_equal(load(tmp_path).images[0], stack[0][0].repeat(4, 0))


def test_heic_is_read_or_its_extra_is_named(sample, monkeypatch):
    expected = 255 - np.pad(sample.select(7).images[0], 6).repeat(3, 0).repeat(3, 1)
    assert abs(load(HEIC).images[0] / 255 - expected / 255).mean() < 0.02
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    assert '"digitfuzz[heic]"' in load(HEIC).unreadable["seven.heic"]


def test_a_lack_of_memory_is_not_blamed_on_the_picture(tmp_path, stack, monkeypatch):
    def exhausted(_):
        raise MemoryError

    save_png(tmp_path / "a.png", stack[0][0])
    monkeypatch.setattr(ImageFile.ImageFile, "load", exhausted)
    with pytest.raises(ValueError, match="not enough memory"):
        load(tmp_path)


def test_a_pattern_in_the_single_quotes_that_cmd_exe_keeps(tmp_path, stack):
    save_png(tmp_path / "7_a.png", stack[0][0])
    assert load(tmp_path, pattern="'{label}_*'").labels.tolist() == [7]


@pytest.mark.parametrize("kind", [DigitNormalizer, GradientFeatures, ToneFeatures])
def test_transformers_check_the_names_and_count_of_columns(stack, kind):
    table = pd.DataFrame(stack[0].reshape(30, -1)).add_prefix("px")
    fitted = kind(n_jobs=1).fit(table)
    assert_array_equal(fitted.transform(table.astype("Int64")), fitted.transform(stack[0]))
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(table.sort_index(axis=1))
    with pytest.raises(ValueError, match="expecting 784 features"):
        fitted.fit(table.to_numpy()).transform(np.ones((2, 256)))
    assert not hasattr(fitted.fit(stack[0]), "n_features_in_")


def test_analyze_under_joblibs_multiprocessing_backend():
    options = {"pair": (2, 7), "params": QUICK, "reference": None, "jobs": 2}
    with parallel_config(backend="multiprocessing"):
        found = analyze(ROOT / "data/digits", **options)
    assert found.samples.equals(analyze(ROOT / "data/digits", **options).samples)


def test_digits_of_which_no_writer_is_known_have_no_writers(stack):
    digits = load(stack[0][:3], [1, 2, 7], writers=["ann", None, ""])
    assert digits.writers.tolist() == ["ann", "", ""] and digits.select(2, 7).writers is None
