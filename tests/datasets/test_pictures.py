import struct
import sys
import tracemalloc
import zlib

import numpy as np
import pytest
from helpers import ROOT, save_png
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps, TiffImagePlugin

from digitfuzz import load
from digitfuzz.datasets import IdIndex, with_test
from digitfuzz.preprocessing import DigitNormalizer


def populate(folder, *names):
    for name in names:
        save_png(folder / name, 255 * np.eye(8))


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


def layers(colour, alpha):
    return Image.fromarray(
        np.dstack([np.broadcast_to(colour, alpha.shape)] * 3 + [alpha]).astype(np.uint8)
    )


SAVERS = {
    "light.png": lambda d, p: Image.fromarray(d).save(p),
    "black-alpha.png": lambda d, p: layers(0, d).save(p),
    "white-alpha.png": lambda d, p: layers(255, d).save(p),
    "cut-out.png": lambda d, p: layers(np.pad(200 - d // 2, 30), np.pad(d * 0 + 255, 30)).save(p),
    "palette.png": lambda d, p: Image.fromarray(255 - d).convert("RGB").quantize(4).save(p),
    "see-through.gif": lambda d, p: Image.fromarray(d).convert("P").save(p, transparency=0),
    "bit.png": lambda d, p: Image.fromarray(d < 128).save(p),
    "deep.png": lambda d, p: Image.fromarray(np.where(d, 8000, 60000).astype(np.uint16)).save(p),
    "float.tif": lambda d, p: Image.fromarray(np.float32(d / 255)).save(p),
    "cmyk.jpg": lambda d, p: Image.fromarray(255 - d).convert("CMYK").save(p),
    "turned.JPG": lambda d, p: Image.fromarray(np.rot90(d)).save(p, exif=turned()),
    "turned.PNG": lambda d, p: Image.fromarray(np.rot90(d)).save(p, exif=turned()),
    "turned.tiff": lambda d, p: Image.fromarray(np.rot90(d)).save(p, exif=turned()),
    "phone.jpg": lambda d, p: (
        Image.fromarray(d)
        .convert("RGB")
        .save(p, "MPO", save_all=True, append_images=[Image.new("RGB", (9, 9))])
    ),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("factor", [2, 6])
def test_one_digit_however_saved(tmp_path, stack, name, factor):
    digit = stack[0][5, 1:].repeat(factor, 0).repeat(factor, 1)
    SAVERS[name](digit, tmp_path / name)
    found, expected = (
        DigitNormalizer().transform(images) for images in (load(tmp_path).images, [digit])
    )
    assert len(found) == 1 and abs(found - expected).mean() < 0.03


def test_each_page_of_a_tiff_is_a_digit(tmp_path, stack):
    pages = [
        Image.fromarray(image.repeat(k, 0).repeat(k, 1))
        for image, k in zip(stack[0], (1, 6, 7), strict=False)
    ]
    pages[0].save(tmp_path / "scan.tif", save_all=True, append_images=pages[1:])
    digits = load(tmp_path / "scan.tif")
    assert list(digits.ids) == ["scan.tif#1", "scan.tif#2", "scan.tif#3"]
    for image, page in zip(digits.images, pages, strict=True):
        assert_array_equal(image, page)


def test_pictures_named_like_idx_files_are_pictures(tmp_path):
    populate(tmp_path, "idx_1.png", "idx_2.png")
    assert list(load(tmp_path).ids) == ["idx_1.png", "idx_2.png"]


def test_class_folders_with_litter(tmp_path):
    populate(
        tmp_path,
        "2/10.png",
        "2/9.PNG",
        "7.0/a.png",
        "loose.png",
        "2/._9.png",
        "__MACOSX/2/9.png",
        "2/.ipynb_checkpoints/9.png",
        "2/Thumbs.db",
        "2/notes.txt",
    )
    digits = load(tmp_path)
    assert list(zip(digits.ids, digits.labels, strict=True)) == [
        ("2/9.PNG", 2),
        ("2/10.png", 2),
        ("7.0/a.png", 7),
    ]
    assert digits.skipped == ("2/notes.txt: not a picture", "loose.png: in no class folder")


def test_splits_below_an_unpacked_archive(tmp_path):
    populate(tmp_path, "set/Test/b/1.png", "set/training/a/1.png", "set/training/b/1.png")
    digits = load(tmp_path)
    assert list(digits.ids) == ["set/training/a/1.png", "set/training/b/1.png", "set/Test/b/1.png"]
    assert list(digits.splits) == ["train", "train", "test"] and list(digits.labels) == [
        "a",
        "b",
        "b",
    ]


def test_labels_are_text_and_never_remapped(tmp_path):
    populate(tmp_path, "007/a.png", "1e3/a.png", "NA/a.png", "二/a.png", "2/a.png")
    digits = load(tmp_path)
    assert set(digits.labels) == {"007", "1e3", "NA", "二", "2"}
    assert [list(digits.select(two).ids) for two in (2, "2", 2.0)] == [["2/a.png"]] * 3
    with pytest.raises(ValueError, match="there is no class 3; the classes are 007, 1e3"):
        digits.select(3)


def test_writers_above_classes_are_not_taken_for_classes(tmp_path):
    populate(tmp_path, "first/2/a.png", "second/2/a.png")
    with pytest.raises(ValueError, match="either 'first' or '2' could be the class"):
        load(tmp_path)


def test_an_empty_or_missing_folder_is_named(tmp_path):
    with pytest.raises(ValueError, match=f"{tmp_path.name}: no pictures"):
        load(tmp_path)
    with pytest.raises(FileNotFoundError, match="nowhere"):
        load(tmp_path / "nowhere")


def test_bad_pictures_keep_their_rows(tmp_path):
    populate(tmp_path, "a.png", "b.png", "e.png")
    good = (tmp_path / "a.png").read_bytes()
    (tmp_path / "b.png").write_bytes(good[:45])
    (tmp_path / "c.png").touch()
    (tmp_path / "d.heic").write_bytes(b"\0\0\0\x18ftypheic")
    header = b"IHDR" + struct.pack(">II", 50_000, 50_000) + good[24:29]
    (tmp_path / "e.png").write_bytes(
        good[:12] + header + struct.pack(">I", zlib.crc32(header)) + good[33:]
    )
    digits = load(tmp_path)
    assert len(digits) == 5 and digits.labels is None
    assert [reason.split(":")[0] for reason in digits.unreadable.values()] == [
        "damaged",
        "not a picture, or damaged",
        "not a picture, or damaged",
        "too large",
    ]


def test_large_pictures_are_not_all_held(tmp_path):
    for k in range(20):
        Image.new("L", (600, 500), k).save(tmp_path / f"{k}.png")
    tracemalloc.start()
    digits = load(tmp_path)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 3e5 and digits.images[17][0, 0] == 17


@pytest.mark.parametrize(
    "text",
    [
        "image,label\nimg/a b.png,2\nimg/c.png,7\n",
        "img/a b.png,2\nimg/c.png,7",
        "path,label\n,-\nimg/a b.png,2\nimg/c.png,7",
        '\ufeffLabel;File\r\n2,0;"img\\a b.png"\r\n7,0;img\\c.png\r\n;\r\n',
        "My digits\n\nwriter\tpath\tclass\nx\t./img/a b.png\t2\ny\timg/c.png\t7\n",
        ",file,digit\n0,img/a b.png,2.0\n1,img/c.png,7.0\n",
        "sep=|\nfile|digit|note\nimg/a b.png|2|a,b;c\nimg/c.png|7|d,e\n",
        "path,label,note\n,-\nimg/a b.png,2,x\nimg/c.png,7",
        'sep=,\n"img/a b.png", 2,\n"img/c.png", 7,\n',
    ],
)
def test_path_lists_as_people_save_them(tmp_path, text):
    populate(tmp_path, "img/a b.png", "img/c.png")
    (tmp_path / "list.csv").write_bytes(text.encode())
    for digits in (load(tmp_path), load(tmp_path / "list.csv")):
        assert (list(digits.ids), list(digits.labels), digits.unreadable) == (
            ["img/a b.png", "img/c.png"],
            [2, 7],
            {},
        )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a.png,2,x\n", "--label-column"),
        (b"other/a.png,2\n", "none of its pictures exists"),
        (b"\0\1a.png,2\n", "CSV UTF-8"),
        (b'a.png,"2\nb.png,7\n', "line 1: a quotation mark may be unclosed"),
    ],
)
def test_unclear_path_lists_are_refused(tmp_path, data, cause):
    populate(tmp_path, "a.png")
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(ValueError, match=f"list.csv: .*{cause}"):
        load(tmp_path)


def test_a_listed_picture_that_is_missing_or_in_both_splits_keeps_its_row(tmp_path):
    populate(tmp_path, "a.png")
    (tmp_path / "list.csv").write_text("a.png,2,train\ngone.png,7,train\na.png,2,test\n")
    digits = load(tmp_path)
    assert list(digits.ids) == ["a.png", "gone.png", "a.png#2"]
    assert digits.unreadable == {"gone.png": "no such file or directory"}


def test_absolute_paths_are_no_ids_and_still_find_their_digits(tmp_path):
    populate(tmp_path, "private/7/a.png", "private/2/a.png", "lists/img/b.png")
    paths = [f"{tmp_path}/{name}.png" for name in ("private/7/a", "private/2/a", "lists/img/b")]
    rows = [
        f"{path},2,{split}" for path, split in zip(paths, ["train", "test", "train"], strict=True)
    ]
    (listed := tmp_path / "lists/list.csv").write_text(
        "\n".join([*rows, f"{tmp_path}/x/gone.png,7,test"])
    )
    digits = load(listed)
    assert digits.ids.tolist() == ["7/a.png", "2/a.png", "img/b.png", "x/gone.png"]
    assert list(map(IdIndex.of(digits).find, paths)) == digits.ids.tolist()[:3]
    both = with_test(digits, digits)
    said = [both.name, both.ids, both.notes, both.skipped, both.notices, both.unreadable]
    assert both.skipped and str(tmp_path) not in repr(said)


def test_a_run_among_the_data_is_no_class(tmp_path):
    populate(tmp_path, "2/a.png", "7/a.png", "run/gallery.png", "run/pair-2-7.png")
    for name in ("model.json", "model.npz"):
        (tmp_path / "run" / name).touch()
    assert load(tmp_path).ids.tolist() == ["2/a.png", "7/a.png"]


def test_the_shipped_data(sample):
    assert np.bincount(sample.labels).tolist() == [600] * 10
    assert all(image[0].any() and image[:, -1].any() for image in sample.images)
    assert len({image.shape for image in sample.images}) > 20
    assert len(load(ROOT / "data/digits")) == 90


@pytest.mark.parametrize(
    "names",
    [
        ["2/test/a.png", "2/train/a.png", "7/train/a.png"],
        ["test/2/a.png", "2/a.png", "7/a.png"],
    ],
)
def test_a_test_folder_counts_at_any_depth(tmp_path, names):
    populate(tmp_path, *names, "test/loose.png")
    digits = load(tmp_path)
    found = dict(zip(digits.ids, zip(digits.labels, digits.splits, strict=True), strict=True))
    assert [found.pop(name) for name in names] == [(2, "test"), (2, "train"), (7, "train")]
    assert not found and digits.skipped == ("test/loose.png: in no class folder",)


@pytest.mark.parametrize("batches", [("2023", "2024"), ("1", "3")])
def test_numbered_batches_are_not_taken_for_classes(tmp_path, batches):
    populate(tmp_path, *(f"{batch}/{label}/a.png" for batch in batches for label in "27"))
    with pytest.raises(ValueError, match="could be the class"):
        load(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "file,digit,set\na.png,2,Train\nb.png,7,Test",
        "a.png,train,2\nb.png,test,7",
        "file,digit\ntrain/a.png,2\ntest/b.png,7",
    ],
)
def test_a_list_of_paths_keeps_its_splits(tmp_path, text):
    populate(tmp_path, "a.png", "b.png", "train/a.png", "test/b.png")
    (tmp_path / "list.csv").write_text(text)
    digits = load(tmp_path / "list.csv")
    assert (list(digits.labels), list(digits.splits)) == ([2, 7], ["train", "test"])


def test_upright_ones_on_transparent_paper(tmp_path):
    for path in ROOT.glob("data/digits/1/*.png"):
        with Image.open(path) as image:
            image.save(tmp_path / path.name, transparency=255)
    found, expected = (
        DigitNormalizer().transform(load(folder).images)
        for folder in (tmp_path, ROOT / "data/digits/1")
    )
    assert abs(found - expected).max() == 0


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_large_pages_of_a_tiff_are_found_again_without_seeking(tmp_path, options, monkeypatch):
    pages = [Image.new("L", (130, 130), k) for k in range(5)]
    pages[0].save(path := tmp_path / "a.tif", save_all=True, append_images=pages[1:], **options)
    images = load(path).images
    monkeypatch.setattr(TiffImagePlugin.TiffImageFile, "seek", None)  # it passes all pages before
    assert [image[0, 0] for image in images[::-1]] == [4, 3, 2, 1, 0]


def test_a_tiffs_thumbnail_is_not_a_digit(tmp_path, stack):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, kind in ((stack[0][0, ::2, ::2], 1), (stack[0][0], 0)):
            Image.fromarray(image).save(file, "TIFF", tiffinfo={254: kind})
            file.newFrame()
    digits = load(tmp_path)
    assert list(digits.ids) == ["a.tif"]
    assert_array_equal(digits.images[0], stack[0][0])


@pytest.mark.parametrize("junk", [b"junk", b"Exif\0\0II*\0\xff\xff\xff\x7f"])
def test_junk_exif_is_no_damage(tmp_path, stack, junk):
    Image.fromarray(stack[0][0]).save(tmp_path / "a.png", exif=junk)
    assert_array_equal(load(tmp_path).images[0], stack[0][0])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_pillow_turns_it(tmp_path, stack, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    Image.fromarray(stack[0][0]).save(tmp_path / "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as image:
        assert_array_equal(load(tmp_path).images[0], ImageOps.exif_transpose(image))


def test_a_large_picture_damaged_before_or_after_loading(tmp_path):
    save_png(path := tmp_path / "a.png", np.eye(200))
    digits = load(tmp_path)
    path.write_bytes(path.read_bytes()[:99])
    with pytest.raises(ValueError, match=r"a.png: it can no longer be read"):
        digits.images[0]
    assert list(load(tmp_path).unreadable) == ["a.png"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse or change such names")
def test_odd_names(tmp_path):
    populate(tmp_path, "\udce9/caf\udce9.png", "e\u0301/a\nb.png", "\u00e9/c.png")
    digits = load(tmp_path)
    assert dict(zip(digits.ids, digits.labels, strict=True)) == {
        "\\xe9/caf\\xe9.png": "\\xe9",
        "e\u0301/a\nb.png": "\u00e9",
        "\u00e9/c.png": "\u00e9",
    }
    (tmp_path / "list.csv").write_text('"\u00e9/a\nb.png",2', "utf-8")
    assert not load(tmp_path).unreadable
