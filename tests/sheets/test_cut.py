"""Labels, names and the folder: from `cut` and from the command."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from make_sheets import Style, compose
from PIL import Image

from digitfuzz import cut, load
from digitfuzz._cli import main
from digitfuzz._sheets._cells import Cell, Layout, box
from digitfuzz._sheets._cut import find_layout
from digitfuzz._sheets._labels import Key, RowLabels


@pytest.fixture
def save(glyphs, tmp_path):
    """Save a mosaic, which is the quickest to cut. Row k holds the digit k."""

    def save(name="a.png", rows=4, columns=3, **options):
        style = Style("mosaic", rows, columns, 24, fill=0.7, jitter=0.02)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        compose(glyphs, style).picture.save(path, **options)
        return path

    return save


def layout(*rows):
    """Make cells from text: x is written in, and a dot is empty."""
    return Layout("grid", [[Cell(box(0, 0, 1, 1), mark == ".") for mark in row] for row in rows])


def command(*words):
    return main(["cut", *map(str, words)])


def test_digits_keep_their_pixels_place_and_sheet(save):
    path = save()
    digits = cut(path, row_labels=range(2))
    assert digits.labels.tolist() == [0, 0, 0, 1, 1, 1] * 2
    assert digits.ids[5] == "pictures/a/r02-c03.png" and set(digits.writers) == {"a"}
    with Image.open(path) as picture:
        assert np.array_equal(digits.images[5], np.asarray(picture)[24:48, 48:72])


@pytest.mark.parametrize(
    "text", ["1 2 3\n4 - 6\n", "\ufeff1;2;3\r\n4;;6\r\n\r\n", "1,2,3,4,-,6", "1\n2\n3\n4\n-\n6"]
)
def test_a_key_however_it_is_saved(save, tmp_path, text):
    (tmp_path / "key.txt").write_text(text, "utf-8", newline="")
    digits = cut(save(rows=2), key=tmp_path / "key.txt")
    assert digits.labels.tolist() == [1, 2, 3, 4, 6]
    assert digits.ids[-1].endswith("r02-c03.png")


def test_each_sheet_may_have_its_own_key(save, tmp_path):
    sheets = [save("b.png", 2, 2), save("a.png", 2, 2)]
    (tmp_path / "a.txt").write_text("1 1\n1 1")
    (tmp_path / "b.csv").write_text("2,2\n2,2")
    for key in (tmp_path, [tmp_path / "b.csv", tmp_path / "a.txt"]):
        assert cut(sheets, key=key).labels.tolist() == [2] * 4 + [1] * 4
    with pytest.raises(ValueError, match=r"0 keys for c\.png"):
        cut(save("c.png"), key=tmp_path)


@pytest.mark.parametrize(
    ("rows", "labels", "expected"),
    [
        (["x", "x", "x", "."], "abc", "abca"),
        (["x", ".", "x", "x"], "ab", "abab"),
        ([".", "x", "x"], "-ab", "-ab"),
    ],
)
def test_empty_rows_shift_no_label(rows, labels, expected):
    assert RowLabels(list(labels)).fit(layout(*rows)) == [[label] for label in expected]


@pytest.mark.parametrize(
    ("labels", "rows", "message"),
    [
        (RowLabels(["0", "1"]), ["x", "x", "x"], "found 3 rows, which 2 row labels"),
        (RowLabels(["0", "1"]), [".", "x", "x", "x"], "4 rows .* only 3 with digits"),
        (RowLabels(["0", "1"]), ["x", ".", "x", ".", "x", "."], "only 3 with digits"),
        (Key("k", [list("123")] * 2), ["xx"] * 3, "found 3 rows of 2 .* k has 2 rows of 3"),
        (Key("k", [list("123")] * 2), ["xx", "xxxx"], "found 2 cells in row 1, but k has 3"),
        (Key("k", [list("123456")]), ["xx", "xxxx"], "found 2 rows"),
        (Key("k", [list("12--")] * 2), ["..xx"] * 2, "labels 4 cells that are empty"),
    ],
)
def test_labels_that_might_shift_are_refused(labels, rows, message):
    with pytest.raises(ValueError, match=message):
        labels.fit(layout(*rows))


def test_a_refused_sheet_does_not_stop_the_others(save):
    good, short, damaged = save(), save("short.png", rows=3), save("damaged.png", rows=40)
    damaged.write_bytes(damaged.read_bytes()[:900])
    with pytest.warns(UserWarning) as warned:
        digits = cut([short, damaged, good], row_labels=[0, 1])
    assert set(digits.writers) == {"a"}
    assert digits.skipped == tuple(str(warning.message) for warning in warned)
    assert "found 3 rows" in digits.skipped[0] and "damaged.png: damaged" in digits.skipped[1]


@pytest.mark.parametrize("kind", ["plain", "lined", "grid"])
def test_a_page_without_digits_says_so(tmp_path, kind):
    nothing = {"0": [np.zeros((4, 4), np.uint8)]}
    compose(nothing, Style(kind, 3, 4, 40, shadow=0.3)).picture.save(tmp_path / "blank.png")
    with pytest.raises(ValueError, match=r"blank\.png: found no digits"):
        cut(tmp_path / "blank.png")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row_labels": ["0-9"]}, "one by one"),
        ({"row_labels": "0,1"}, "one by one"),
        ({"row_labels": [0], "key": "k"}, "not both"),
        ({"key": "nowhere.txt"}, "no such key"),
        ({"layout": "table"}, "layout must be"),
        ({"row_labels": ["-"]}, "skip every digit"),
    ],
)
def test_bad_options(save, options, message):
    with pytest.raises(ValueError, match=message):
        cut(save(), **options)


def test_namesakes_and_pages_are_different_writers(save):
    with Image.open(save()) as page:
        tiff = save("t.tif", save_all=True, append_images=[page])
    sheets = [save("x/s.png"), save("y/S.png"), save("y/s.bmp"), tiff]
    assert list(dict.fromkeys(cut(sheets).writers)) == ["x-s", "y-S", "y-s-2", "t-p01", "t-p02"]
    with pytest.raises(ValueError, match="given twice"):
        cut([tiff, tiff])


def test_the_folder_loads_as_what_cut_returns(save, tmp_path, capsys):
    sheets, out = [save("=a.png", 12, 11), save("b.png", rows=3)], tmp_path / "out"
    assert command(*sheets, "--out", out, "--row-labels", "7,x") == 1
    assert "b.png: found 3 rows" in capsys.readouterr().err
    loaded, direct = load(out), cut(sheets[0], row_labels=[7, "x"])
    assert loaded.ids.tolist() == direct.ids.tolist() == sorted(direct.ids)
    assert np.array_equal(loaded.labels, direct.labels)
    assert np.array_equal(loaded.writers, direct.writers)
    assert np.array_equal(list(loaded.images), list(direct.images))
    for name, refused in (("=a.png", False), ("b.png", True)):
        with Image.open(out / "cuts-overview" / name) as overview:
            colours = {colour for _, colour in overview.getcolors(10**6)}
        assert (0x00, 0x9E, 0x73) in colours and ((0xD5, 0x5E, 0x00) in colours) == refused


def test_unlabelled_digits_have_no_label_column(save, tmp_path):
    assert command(save(), "--out", tmp_path / "out") == 0
    assert (tmp_path / "out/digits.csv").read_text().startswith("path,writer\n")
    assert load(tmp_path / "out").labels is None


def test_only_the_overviews_of_a_refusal_are_ever_replaced(save, tmp_path, capsys):
    sheet, out = save(), tmp_path / "out"
    assert command(sheet, "--out", out, "--row-labels", "0,1,2") == 1
    assert [path.name for path in out.rglob("[!.]*")] == ["cuts-overview", "a.png"]
    mine = Path(shutil.copy(sheet, out / "cuts-overview/mine.png"))
    assert command(sheet, "--out", out) == 1
    mine.unlink()
    assert command(sheet, "--out", out) == 0
    listed = (out / "digits.csv").read_bytes()
    assert command(sheet, "--out", out, "--row-labels", "0,1") == 1
    assert "already holds" in capsys.readouterr().err
    assert (out / "digits.csv").read_bytes() == listed


def test_an_interruption_leaves_nothing(save, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("digitfuzz._cli._cut.write_list", interrupt)
    assert command(save(), "--out", tmp_path / "out") == 130
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def test_the_manuals_sheet():
    digits = cut(Path(__file__).parents[2] / "data/sheet/sheet.png", row_labels=range(10))
    assert np.bincount(digits.labels).tolist() == [15] * 10


def test_a_bug_on_one_sheet_is_shown_and_stops_no_other(save, tmp_path, monkeypatch, capsys):
    def fail_on_two_rows(grey, kind):
        return [][0] if len(grey) == 48 else find_layout(grey, kind)

    monkeypatch.setattr("digitfuzz._sheets._cut.find_layout", fail_on_two_rows)
    assert command(save("a.png", rows=2), save("b.png"), "--out", tmp_path / "out") == 1
    error = capsys.readouterr().err
    assert "Traceback" in error and "a.png: a fault in digitfuzz" in error
    assert len(load(tmp_path / "out")) == 12
