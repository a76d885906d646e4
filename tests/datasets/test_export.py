import errno
import io
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import save_png
from numpy.testing import assert_array_equal
from PIL import Image

from digitfuzz import load
from digitfuzz.datasets import _export, export


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_equal(found, expected):
    assert len(found) == len(expected) and not found.skipped
    for name in ("ids", "labels", "splits", "writers"):
        assert_array_equal(getattr(found, name), getattr(expected, name))
    for image, original in zip(found.images, expected.images, strict=True):
        assert_array_equal(image, original)


@pytest.fixture
def source(tmp_path, stack):
    for k, name in enumerate(["train/2/a", "train/7/a", "train/7/b", "test/7/a"]):
        (path := tmp_path / f"source/{name}.jpg").parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(stack[0][k]).save(path)
    return tmp_path / "source"


@pytest.mark.parametrize("name", ["new/clean", "clean.npz"])
def test_a_corrected_collection_reads_back(tmp_path, source, name):
    before, digits = files(source), load(source, writers=["ann", "=bo", "cy", ""])
    corrections = {"train/7/a.jpg": 2, "train/7/b.jpg": "drop", "test/7/a.jpg": "keep"}
    done = export(digits, tmp_path / name, corrections)
    expected = digits.subset([0, 1, 3])
    expected.labels[1] = 2
    assert_equal(load(done.path), expected)
    assert "3 digits" in str(done) and (done.relabelled, done.dropped) == (1, 1)
    assert done.log.read_text().splitlines()[1:] == [
        "train/7/a.jpg,relabelled,7,2",
        "train/7/b.jpg,dropped,7,",
        "test/7/a.jpg,kept,7,7",
    ]
    assert files(source) == before


def test_files_are_copied_byte_for_byte_even_if_damaged(tmp_path, source):
    (source / "train/2/bad.png").write_bytes(b"junk")
    export(source, tmp_path / "clean")
    copies = {data for path, data in files(tmp_path / "clean").items() if path.suffix != ".csv"}
    assert copies == set(files(source).values())
    assert export(source, tmp_path / "clean.npz").unreadable == 1


def as_image_folder_sees(folder):
    """torchvision takes files by these suffixes, and only converts them to RGB."""
    suffixes = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")
    paths = sorted(path for path in folder.glob("*/*") if path.suffix.lower() in suffixes)
    return [
        np.asarray(Image.open(io.BytesIO(p.read_bytes())).convert("RGB"))[..., 0] for p in paths
    ]


@pytest.mark.parametrize(
    ("tones", "expected"),
    [
        ((3, 200), (3, 200)),
        ((False, True), (0, 255)),
        ((0.25, 1.0), (64, 255)),
        ((6000, 60000), (26, 255)),
        ((-1, 1), (0, 255)),
    ],
)
def test_arrays_become_pictures_that_any_program_reads(tmp_path, stack, tones, expected):
    ink = (stack[0][:3] > 0).astype(int)
    done = export(load(np.take(tones, ink)), tmp_path / "clean")
    assert_array_equal(as_image_folder_sees(done.path), np.take(expected, ink))
    assert_array_equal(list(load(done.path).images), np.take(expected, ink))
    assert ("3 became 8-bit" in str(done)) == (tones != expected)
    exact = export(load(np.take(tones, ink)), tmp_path / "clean.npz").path
    assert_array_equal(load(exact).images, np.take(tones, ink))


def test_files_that_other_programs_would_skip_or_misread_are_converted(tmp_path, stack):
    digit, folder, turned = 255 - stack[0][0], tmp_path / "source/7", Image.Exif()
    folder.mkdir(parents=True)
    turned[0x0112] = 6
    Image.fromarray(digit).save(folder / "a.gif")
    Image.fromarray(digit > 0).save(folder / "b.pbm")
    Image.fromarray(digit.astype(np.uint16) * 100).save(folder / "c.png")
    Image.fromarray(np.dstack([0 * digit, 255 - digit])).save(folder / "d.png")
    Image.fromarray(np.rot90(digit)).save(folder / "e.png", exif=turned)
    export(folder.parent, tmp_path / "clean")
    assert_array_equal(as_image_folder_sees(tmp_path / "clean"), [digit] * 5)


def test_a_validation_split_is_not_renamed_in_silence(tmp_path, source):
    (source / "test").rename(source / "val")
    assert "val is the test split" in str(export(source, tmp_path / "one"))
    shutil.copytree(source / "val", source / "test")
    with pytest.warns(UserWarning, match="test and val are one test split"):
        assert "one test split" in str(export(source, tmp_path / "two"))


@pytest.mark.parametrize("name", ["clean", "clean.npz"])
def test_readings_are_told_from_a_persons_labels(tmp_path, stack, name):
    digits, said = load(stack[0][:5]), {"train-0": 8, "train-1": "keep", "train-2": "drop"}
    readings = {f"train-{row}": 3 for row in range(4)}
    done = export(digits, tmp_path / name, said, readings=readings)
    clean = load(done.path)
    assert clean.labels.tolist() == [8, 3, 3] and not clean.skipped
    stored = np.load(done.path) if name != "clean" else pd.read_csv(done.path / "digits.csv")
    assert list(stored["labelled_by"]) == ["person", "person", "model"]
    assert "2 labelled by a person, 1 read but not checked, 1 dropped, 1 left out" in str(done)
    with pytest.raises(ValueError, match="3 digits would have no label"):
        export(digits, tmp_path / "other", said)


def test_fields_keep_their_values_as_typed(tmp_path, source):
    values = {"train/2/a.jpg": "27.000", "train/7/a.jpg": "", "train/7/b.jpg": "007"}
    pd.Series(values, name="value").rename_axis("path").to_csv(source / "fields.csv")
    fields = load(source / "fields.csv")
    assert fields.values.tolist() == list(values.values()) and fields.of_fields
    done = export(fields, tmp_path / "clean", {"train/7/a.jpg": "12.0", "train/7/b.jpg": "blank"})
    assert load(done.path).values.tolist() == ["27.000", "12.0", ""]
    assert "3 fields" in str(done) and done.relabelled == 2
    with pytest.raises(ValueError, match="nor a number or 'blank'"):
        export(fields, tmp_path / "other", {"train/7/a.jpg": "dorp"})


def test_pages_and_transposed_files_are_written_as_loaded(tmp_path, source, stack):
    pages = [Image.fromarray(image.repeat(6, 0).repeat(5, 1)) for image in stack[0][:2]]
    pages[0].save(source / "train/2/scan.tif", save_all=True, append_images=pages[1:])
    for transpose in (False, True):
        digits = load(source, transpose=transpose)
        assert_equal(load(export(digits, tmp_path / str(transpose)).path), digits)
    with pytest.raises(ValueError, match=r"one size.*export to a folder"):
        export(digits, tmp_path / "clean.npz")


def test_no_label_escapes_or_confuses_the_folder(tmp_path, stack):
    labels = ["../x", "a/b", "a_b", "A_B", "..", ".hidden", "test", "digits.csv", "=1", "x.png"]
    labels += ["CON", "02", "2", "a\nb", 'a,"b";', "二" * 200, "cuts-overview"]
    digits = load(stack[0][: len(labels)], labels)
    export(digits, out := tmp_path / "clean")
    assert_equal(load(out), digits)
    assert list(tmp_path.iterdir()) == [out]
    folders = {path.split("/")[0].lower() for path in pd.read_csv(out / "digits.csv").path}
    assert len(folders) == len(labels)


def test_nothing_is_overwritten_and_the_source_is_not_entered(tmp_path, source):
    (tmp_path / "link").symlink_to(source)
    save_png(tmp_path / "used/a.png", np.eye(8))
    for name in ("used.npz", "mine.changes.csv"):
        (tmp_path / name).write_text("mine")
    before = files(tmp_path)
    for name in ("source", "source/clean", "link/train/new.npz"):
        with pytest.raises(ValueError, match="into its source"):
            export(source, tmp_path / name)
    for name in ("used", "used.npz", "mine.npz"):
        with pytest.raises(ValueError, match="never overwritten"):
            export(source, tmp_path / name)
    assert files(tmp_path) == before


@pytest.mark.parametrize("name", ["new/clean", "clean.npz"])
def test_a_failure_leaves_nothing(tmp_path, source, monkeypatch, name):
    def full_disk(table):
        raise OSError("No space left on device")

    monkeypatch.setattr(_export, "to_csv", full_disk)
    with pytest.raises(OSError, match="No space"):
        export(source, tmp_path / name)
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["clean", "clean.npz"])
def test_a_full_disk_names_the_export(tmp_path, source, monkeypatch, name):
    def full(first, *_, **__):
        raise OSError(errno.ENOSPC, "No space left on device", str(first))

    monkeypatch.setattr(shutil, "copyfile", full)
    monkeypatch.setattr(np, "savez_compressed", full)
    with pytest.raises(OSError) as caught:
        export(source, tmp_path / name)
    assert caught.value.filename == str(tmp_path / name)


def test_a_kill_between_the_two_renames_does_not_block_the_retry(tmp_path, source):
    export(source, out := tmp_path / "clean.npz", {"train/7/b.jpg": "drop"}).path.unlink()
    assert export(source, out, {"train/7/b.jpg": "drop"}).digits == len(load(out)) == 3


def test_an_export_is_not_built_in_a_private_folder(tmp_path, source):
    modes = []
    with pytest.MonkeyPatch.context() as patch:
        real = os.mkdir
        patch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or real(path, mode))
        export(source, tmp_path / "clean")
    assert set(modes) == {0o777}  # on Windows, 0o700 gives a list of access that files inherit
