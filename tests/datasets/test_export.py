import errno
import io
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, ROOT, save_png
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image, PngImagePlugin

import digitfuzz
from digitfuzz import load
from digitfuzz.datasets import Digits, IdIndex, Layout, _export, typed_values, write_export

DIGITS = Layout("digits", "digits.csv", "label", True)
FIELDS = Layout("fields", "fields.csv", "value", False)


def export(source, out, said=None, read=None):
    """Export with what a person `said` and a model `read`, by id."""
    digits = source if isinstance(source, Digits) else load(source)
    table = pd.DataFrame({"id": digits.ids, "label": typed_values(digits), "labelled_by": "source"})
    for by, labels in (("model", read or {}), ("person", said or {})):
        for id, label in labels.items():
            table.loc[table.id == id, ["label", "labelled_by"]] = str(label), by
    table["dropped"] = table.label == "drop"
    return write_export(digits, table, out, FIELDS if digits.of_fields else DIGITS)


def listing(done):
    return pd.read_csv(next(done.path.glob("[df]*.csv")), dtype=str, keep_default_na=False)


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
    corrections = {"train/7/a.jpg": 2, "train/7/b.jpg": "drop", "test/7/a.jpg": 7}
    done = export(digits, tmp_path / name, corrections)
    expected = digits.subset([0, 1, 3])
    expected.labels[1] = 2
    assert_equal(load(done.path), expected)
    assert (done.digits, done.relabelled, done.dropped) == (3, 1, 1)
    assert done.log.read_text().splitlines()[1:] == [
        "train/7/a.jpg,relabelled,7,2",
        "train/7/b.jpg,dropped,7,",
        "test/7/a.jpg,kept,7,7",
    ]
    assert files(source) == before


def test_sound_files_are_copied_byte_for_byte_and_damaged_ones_left_out(tmp_path, source):
    sound = set(files(source).values())
    (source / "train/2/bad.png").write_bytes(b"junk")
    done = export(source, tmp_path / "clean")
    assert {data for path, data in files(done.path).items() if path.suffix != ".csv"} == sound
    assert done.unreadable == export(source, tmp_path / "clean.npz").unreadable == 1
    assert "train/2/bad.png" in done.log.read_text() and len(listing(done)) == 4


def test_metadata_is_left_out_and_the_pixels_are_not_touched(tmp_path, stack):
    tones = np.dstack([stack[0][0], stack[0][1], 255 - stack[0][2]])
    photo, exif, text = Image.fromarray(tones), Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist] = "SECRET"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "SECRET"
    text.add_text("Author", "SECRET", zip=True)
    (folder := tmp_path / "source/7").mkdir(parents=True)
    photo.save(folder / "a.jpg", exif=exif, comment="SECRET", xmp=b"SECRET", progressive=True)
    photo.save(folder / "b.jpg", "MPO", exif=exif, save_all=True, append_images=[photo])
    (folder / "b.jpg").write_bytes((folder / "b.jpg").read_bytes() + b"SECRET")
    photo.save(folder / "c.png", pnginfo=text)
    photo.save(folder / "d.png", exif=exif)
    photo.save(folder / "e.webp", exif=exif)
    photo.save(folder / "f.tif", artist="SECRET")
    (folder / "g.ppm").write_bytes(b"P6\n# SECRET\n28 28\n255\n" + tones.tobytes())
    done = export(folder.parent, tmp_path / "clean")
    assert_equal(load(done.path), load(folder.parent))
    for old, new in zip(sorted(folder.iterdir()), sorted(done.path.glob("7/*")), strict=True):
        with Image.open(old) as before, Image.open(new) as after:
            assert_array_equal(after, before.convert("RGB"))
            assert b"SECRET" not in new.read_bytes() + repr(after.info).encode()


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
        ((0.2, 1.0), (51, 255)),
        ((6000, 60000), (0, 255)),
        ((-1, 1), (0, 255)),
    ],
)
def test_arrays_become_pictures_that_any_program_reads(tmp_path, stack, tones, expected):
    ink = (stack[0][:3] > 0).astype(int)
    done = export(load(np.take(tones, ink)), tmp_path / "clean")
    assert_array_equal(as_image_folder_sees(done.path), np.take(expected, ink))
    assert_array_equal(list(load(done.path).images), np.take(expected, ink))
    assert bool(done.notes) == (tones != expected)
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


@pytest.mark.parametrize(("low", "span"), [(0, 0.004), (0.5, 0.002), (100, 0.9), (30_000, 255)])
def test_faint_tones_stay_apart(tmp_path, low, span):
    ramp = np.arange(256).reshape(1, 16, 16)
    done = export(load(low + ramp * span / 255), tmp_path / "clean")
    assert_array_equal(list(load(done.path).images), ramp)


@pytest.mark.parametrize("name", ["clean", "clean.npz"])
def test_each_label_says_whose_it_is_even_after_a_second_export(tmp_path, stack, name):
    digits = load(stack[0][:5], [None, None, None, 5, None])
    done = export(digits, tmp_path / name, {"train-0": 8, "train-2": "drop"}, {"train-1": 3})
    assert (done.labelled, done.read, done.dropped) == (1, 1, 1)
    clean = load(done.path)
    assert clean.labels.tolist() == ["8", "3", "5", ""] and not clean.skipped
    again = export(clean, tmp_path / "again")
    assert listing(again).labelled_by.tolist() == ["person", "model", "source", ""]
    assert sorted(path.name for path in again.path.iterdir() if path.is_dir()) == ["3", "5", "8"]


def test_fields_keep_their_values_as_typed(tmp_path, source):
    values = {"train/2/a.jpg": "-27.000", "train/7/a.jpg": "", "train/7/b.jpg": "007"}
    pd.Series(values, name="value").rename_axis("path").to_csv(source / "fields.csv")
    done = export(source / "fields.csv", tmp_path / "clean", {"train/7/a.jpg": "12.0"})
    expected = ["-27.000", "12.0", "007"]
    assert typed_values(load(done.path)) == listing(done).value.tolist() == expected


def test_the_users_table_comes_back_with_ours_after_it(tmp_path, source):
    (listed := source / "list.csv").write_text(
        "Invoice No;File;label;Ziffer;split;y;predicted;id\n"
        "007;train/2/a.jpg;total;2;train;1,50;3;a\n=1+1;train/7/a.jpg;date;7;valid;;4;b\n"
    )
    digits = load(listed, label_column="ziffer")
    done = export(digits, tmp_path / "clean", {"train/7/a.jpg": 1})
    paths = ["train/2/a.jpg", "test/1/a.jpg"]
    assert list(listing(done).to_dict("list").items()) == [
        ("Invoice No", ["007", "'=1+1"]),
        ("File", paths),
        ("source_label", ["total", "date"]),
        ("Ziffer", ["2", "1"]),
        ("split", ["train", "valid"]),
        ("y", ["1,50", ""]),
        ("predicted", ["3", "4"]),
        ("id", ["a", "b"]),
        ("path", paths),
        ("label", ["2", "1"]),
        ("original_id", ["train/2/a.jpg", "train/7/a.jpg"]),
        ("labelled_by", ["source", "person"]),
    ]
    clean = load(done.path)
    assert (clean.ids.tolist(), clean.labels.tolist()) == (digits.ids.tolist(), [2, 1])
    again = listing(export(clean, tmp_path / "again", {"train/2/a.jpg": 2}))
    assert again.equals(listing(done).assign(labelled_by="person"))


def test_a_column_that_only_has_our_name_keeps_its_cells(tmp_path, stack):
    digits = load(stack[0][:2], pd.DataFrame({"label": [2, 7], "split": ["fold 1", "fold 1"]}))
    table = listing(done := export(digits, tmp_path / "clean"))
    assert table.source_split.tolist() == ["fold 1", "fold 1"]
    assert_equal(load(done.path), digits)


def test_an_older_exports_absolute_ids_are_shortened_and_still_known(source):
    (source / "digits.csv").write_text("path,label,original_id\ntrain/2/a.jpg,2,/ann/scans/x.jpg")
    digits = load(source / "digits.csv")
    assert digits.ids.tolist() == [IdIndex.of(digits).find("/ann/scans/x.jpg")] == ["x.jpg"]


def test_a_run_whose_ids_are_absolute_paths_is_exported(tmp_path):
    paths = [path.as_posix() for k in "27" for path in sorted(ROOT.glob(f"data/digits/{k}/*"))[:8]]
    (listed := tmp_path / "list.csv").write_text(
        "".join(f'"{p}",{p.split("/")[-2]}\n' for p in paths)
    )
    as_before = replace(load(listed), ids=np.array(paths))  # as release 1.2 named them
    said = {paths[0]: "drop", paths[1]: 7}
    run = digitfuzz.analyze(as_before, corrections=said, params=QUICK, reference=None, jobs=1)
    clean = load(digitfuzz.export(listed, tmp_path / "clean", run=run).path)
    assert clean.ids.tolist() == [Path(path).name for path in paths[1:]]
    assert clean.labels.tolist() == [7] + [2] * 6 + [7] * 8


@pytest.mark.parametrize("name", ["clean", "clean.npz"])
@pytest.mark.parametrize("form", ["frame", "file", "pictures", "apart"])
def test_row_names_and_remarks_stay_with_their_digits(tmp_path, stack, form, name):
    X, names = stack[0][:3], pd.Index(["c-9", "c-4", "c-7"], name="id")
    about = pd.DataFrame({"label": [2, 7, 7], "remark, if any": ["", "odd", "0.50"]}, names)
    pixels = pd.DataFrame(X.reshape(3, -1), names).add_prefix("px")
    pd.concat([about, pixels], axis="columns").to_csv(tmp_path / "all.csv")
    digits = {
        "frame": lambda: load(pd.concat([pixels, about], axis="columns")),
        "file": lambda: load(tmp_path / "all.csv"),
        "pictures": lambda: load(about.assign(image=list(X))),
        "apart": lambda: load(pixels, about[::-1]),
    }[form]()
    own = load(export(digits, tmp_path / name, {"train-0": "drop"}).path).columns
    assert own["id"].tolist() == ["c-4", "c-7"] and own["remark, if any"].tolist() == [
        "odd",
        "0.50",
    ]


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

    monkeypatch.setattr(Path, "write_bytes", full)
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
