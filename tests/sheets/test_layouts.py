"""Cells are compared with where the composer really put each digit's ink."""

from dataclasses import replace

import numpy as np
import pytest
from benchmark_sheets import Score, score
from helpers import ROOT
from make_sheets import Style, compose, invent_script
from PIL import Image, ImageDraw

from digitfuzz._sheets._cells import Cell, box
from digitfuzz._sheets._cut import find_layout
from digitfuzz._sheets._labels import RowLabels

GRID = Style(rows=5, columns=7, cell=44, margin=1.2, line_width=1)
PLAIN = replace(GRID, kind="plain", fill=0.5)
SHEETS = {
    "faint and broken": ("grid", replace(GRID, rows=8, line_ink=0.2, broken=0.35, notes=True)),
    "1-bit, crossed": ("grid", replace(GRID, one_bit=True, fill=0.75, jitter=0.1, aspect=1.6)),
    "photo": ("grid", replace(GRID, tilt=-11, perspective=0.2, desk=True, shadow=0.4, empty=0.2)),
    "curled": ("grid", replace(GRID, columns=12, curl=0.4)),
    "cropped": ("grid", replace(GRID, margin=-0.08)),
    "one row": ("grid", replace(GRID, rows=1, columns=3, cell=70)),
    "boxes": ("grid", replace(GRID, kind="boxes", cell=60, rows=3, fill=0.5)),
    "sloping": ("rows", replace(PLAIN, tilt=8, slope=0.25, empty=0.15)),
    "margins of one cell": ("rows", replace(PLAIN, rows=8, columns=8, margin=1, jitter=0.02)),
    "on a desk": ("rows", replace(PLAIN, desk=True, tilt=-4, shadow=0.3)),
    "lined": ("rows", replace(PLAIN, kind="lined", line_ink=0.4, tilt=1)),
    "squared": ("rows", replace(PLAIN, kind="squared", rows=3, columns=5, cell=70, line_ink=0.2)),
    "tiles": ("mosaic", Style("mosaic", 15, 24, 20, fill=0.75, jitter=0.02, empty=0.05)),
}


def pixels(sheet):
    return np.array(sheet.picture.convert("L"))


def assert_whole(sheet, grey=None, kind=None):
    layout = find_layout(pixels(sheet) if grey is None else grey)
    digits = sum(label != "-" for row in sheet.key for label in row)
    assert score(sheet, layout) == Score(digits, lost=0, extra=0, fits=True)
    assert kind in (None, layout.kind)


@pytest.mark.parametrize("name", SHEETS)
def test_each_digit_is_whole_in_its_own_cell(glyphs, name):
    kind, style = SHEETS[name]
    assert_whole(compose(glyphs, style), kind=kind)


@pytest.mark.parametrize("seed", range(4))
def test_grids_of_any_size_and_tilt(glyphs, seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 11, 2).tolist()
    style = replace(GRID, rows=rows, columns=columns, cell=36, tilt=rng.uniform(-15, 15))
    assert_whole(compose(glyphs, style, seed), kind="grid")


@pytest.mark.parametrize("style", [GRID, replace(PLAIN, cell=60, tilt=2)], ids=["grid", "plain"])
def test_separate_strokes_stay_together_and_a_dot_is_a_digit(style):
    assert_whole(compose(invent_script(1), style))


@pytest.mark.parametrize(
    "change", [lambda g: 255 - g, lambda g: g.astype(np.uint16) * 257, lambda g: g / 255 - 1]
)
def test_polarity_and_range_do_not_matter(glyphs, change):
    sheet = compose(glyphs, replace(GRID, rows=2, columns=3, empty=0.3))
    assert_whole(sheet, change(pixels(sheet)), "grid")


def line_at(index, style=GRID):
    at = round(style.margin * style.cell) + index * style.cell
    return slice(at - 3, at + 4)


def test_missing_lines_are_put_back(glyphs):
    sheet = compose(glyphs, replace(GRID, rows=7, jitter=0.02))
    grey = pixels(sheet)
    grey[line_at(0)] = grey[line_at(3)] = grey[:, line_at(7)] = 240
    assert_whole(sheet, grey, "grid")


def test_faint_lines_between_bold_ones_are_found(glyphs):
    style = replace(GRID, rows=9, columns=9, line_ink=0.12, broken=0.6, jitter=0.04)
    sheet = compose(glyphs, style, 2)
    grey, span = pixels(sheet), slice(line_at(0).start + 3, line_at(9).stop - 3)
    for line in range(0, 10, 3):
        bold = slice(line_at(line).start + 2, line_at(line).stop - 2)
        grey[bold, span] = grey[span, bold] = 30
    assert_whole(sheet, grey, "grid")


def test_rows_whose_crossing_lines_have_faded_are_kept(glyphs):
    sheet = compose(glyphs, replace(GRID, rows=7, jitter=0.02))
    grey = pixels(sheet)
    for column in range(8):
        grey[line_at(2).stop : line_at(4).start, line_at(column)] = 240
    assert_whole(sheet, grey, "grid")


def test_a_rule_one_row_above_the_grid_adds_no_row(glyphs):
    sheet = compose(glyphs, replace(GRID, rows=9, jitter=0.02))
    grey = pixels(sheet)
    grey[8:10] = 40
    grey[line_at(0)] = grey[line_at(1)] = grey[line_at(2)] = 240  # so the next line is far off
    assert_whole(sheet, grey, "grid")


def test_a_smaller_grid_beside_it_is_ignored(glyphs):
    sheet = compose(glyphs, GRID)
    other = pixels(compose(glyphs, replace(GRID, rows=4, columns=3, cell=27)))
    other = np.pad(other, ((0, sheet.picture.height - len(other)), (0, 0)), constant_values=240)
    assert_whole(sheet, np.hstack([pixels(sheet), other]), "grid")


def test_cells_of_four_digits_are_no_grid_unless_the_user_insists(glyphs):
    sheet = compose(glyphs, replace(PLAIN, rows=8, columns=8, jitter=0.02))
    grey = pixels(sheet)
    for line in range(0, 9, 2):
        at, span = line_at(line).start + 3, slice(line_at(0).start + 3, line_at(8).stop - 3)
        grey[at, span] = grey[span, at] = 60
    assert_whole(sheet, grey, "rows")
    assert len(find_layout(grey, "grid").rows) == 4


def test_a_digit_that_jumps_stays_in_its_row(glyphs):
    grey = pixels(compose(glyphs, replace(PLAIN, rows=1, jitter=0)))
    third = slice(line_at(2).start + 3, line_at(3).start + 3)
    grey[:, third] = np.roll(grey[:, third], 24, axis=0)
    (row,) = find_layout(np.vstack([grey, np.full_like(grey, 240)])).rows
    assert np.all(np.diff([cell.corners[0, 0] for cell in row]) > 0) and len(row) == 7


def test_tiles_that_their_digits_fill_are_found_inside_a_frame(glyphs):
    tiles = [np.array(Image.fromarray(ink).resize((16, 16))) for k in glyphs for ink in glyphs[k]]
    tiles = np.random.default_rng(0).permutation(tiles).reshape(10, 12, 16, 16)
    grey = np.pad(tiles.swapaxes(1, 2).reshape(160, 192), 9, constant_values=255)
    cells = find_layout(grey).rows
    assert np.array_equal([[cell.crop(grey) for cell in row] for row in cells], tiles)


@pytest.mark.parametrize("shape", [(8, 8), (30, 9), (9, 30), (30, 30)])
def test_a_tiny_picture_of_one_stroke_is_one_cell_or_none(shape):
    grey = np.full(shape, 240, np.uint8)
    grey[2:-2, 3:5] = 0
    layout = find_layout(grey)
    assert (layout is None) if shape[0] < 10 else (list(map(len, layout.rows)) == [1])


def test_a_leaning_cell_is_turned_upright():
    y, x = np.indices((60, 60), dtype=np.float32) + 0.5
    corners = (box(0, 0, 30, 20) @ [[0.8, 0.6], [-0.6, 0.8]]) + np.array([20, 10])
    along = Cell(corners).crop(0.8 * (x - 20) + 0.6 * (y - 10))
    np.testing.assert_allclose(along[1:-1, 1:-1], np.tile(np.arange(1.5, 29), (18, 1)), atol=0.01)


def table(glyphs, widths, rows=6, missing=()):
    """Rule columns of given widths, with a digit amid each cell."""
    xs, ys = 40 + np.r_[0, np.cumsum(widths)], 40 + 50 * np.arange(rows + 1)
    page = Image.new("L", (xs[-1] + 40, ys[-1] + 40), 240)
    pen = ImageDraw.Draw(page)
    for x in np.delete(xs, missing):
        pen.line((x, ys[0], x, ys[-1]), 60)
    for y in ys:
        pen.line((xs[0], y, xs[-1], y), 60)
    for row, column in np.ndindex(rows, len(widths)):
        ink = Image.fromarray(glyphs[str((row + column) % 10)][row])
        page.paste(20, ((xs[column] + xs[column + 1] - ink.width) // 2, ys[row] + 15), ink)
    return np.array(page), xs


@pytest.mark.parametrize(
    ("widths", "missing"),
    [
        ([110, 50, 50, 50, 50, 50, 235], []),
        ([50, 100, 50, 50, 150, 50, 50], []),
        ([90, 90, 36, 36, 90, 90, 40, 90], []),
        ([50, 50, 50, 50, 50, 50, 50, 150], [2]),
    ],
)
def test_columns_of_unequal_width_are_neither_split_nor_lost(glyphs, widths, missing):
    grey, xs = table(glyphs, widths, missing=missing)
    rows = find_layout(grey).rows
    assert len(rows) == 6 and not any(cell.empty for row in rows for cell in row)
    lefts = [cell.corners[0, 0] for cell in rows[0]]
    np.testing.assert_allclose(lefts, xs[:-1], atol=6)


@pytest.mark.parametrize("size", [(10, 20), (12, 30), (32, 16)])
def test_tiles_need_not_be_square(glyphs, size):
    tiles = [np.array(Image.fromarray(ink).resize(size)) for k in glyphs for ink in glyphs[k]]
    tiles = np.random.default_rng(0).permutation(tiles).reshape(10, 12, *size[::-1])
    grey = tiles.swapaxes(1, 2).reshape(10 * size[1], -1)
    assert np.array_equal(
        [[cell.crop(grey) for cell in row] for row in find_layout(grey).rows], tiles
    )


STRAYS = {
    "speck in line with a row": [np.s_[150:157, 520:524]],
    "specks in a row of their own": [np.s_[420:426, x : x + 5] for x in (100, 300, 500)],
    "edge of the page": [np.s_[y : y + 24, 2:4] for y in (130, 170, 210)],
    "corner marks": [np.s_[y : y + 20, x : x + 20] for y in (25, 515) for x in (25, 555)],
}


@pytest.mark.parametrize("name", STRAYS)
def test_stray_marks_are_no_digits(glyphs, name):
    sheet = compose(glyphs, replace(PLAIN, rows=4, columns=6, margin=3, jitter=0.02))
    grey = np.pad(pixels(sheet), ((0, 120), (0, 72)), "symmetric")
    for mark in STRAYS[name]:
        grey[mark] = 30
    assert_whole(sheet, grey, "rows")


@pytest.mark.parametrize(("top", "cells"), [(150, 7), (162, 6)], ids=["zero", "point"])
def test_a_dot_among_digits_is_one_unless_it_lies_low_or_the_row_has_one_label(glyphs, top, cells):
    grey = pixels(compose(glyphs, replace(PLAIN, rows=1, columns=6, margin=3, jitter=0)))
    grey[top : top + 6, 415:421] = 30
    layout = find_layout(grey)
    assert len(layout.rows[0]) == cells
    assert RowLabels(["0"]).fit(layout) == [["0"] * 6 + ["-"] * (cells - 6)]


def odd_page(glyphs, seed):
    """Draw a strip or a scrap, with digits, blots, lines and noise, or with none."""
    rng = np.random.default_rng(seed)
    size = np.exp(rng.uniform(np.log(6), np.log([500, 160]))).astype(int)[:: rng.choice([1, 1, -1])]
    page = Image.new("L", tuple(size), int(rng.choice([255, 240, 128])))
    pen, side = ImageDraw.Draw(page), max(2, int(size.min() * rng.uniform(0.15, 0.9)))
    for k in range(rng.integers(9)):
        ink = Image.fromarray(glyphs[str(rng.integers(10))][k]).resize((side * 2 // 3, side))
        page.paste(int(rng.integers(120)), (k * side, rng.integers(size[1] - side + 1)), ink)
    for _ in range(rng.integers(3)):
        corner = rng.uniform(0, size)
        pen.rectangle([*corner, *(corner + rng.exponential(8, 2))], 0)
    for axis in np.flatnonzero(rng.random(2) < 0.5):
        for at in np.arange(rng.integers(20), size[axis], rng.integers(3, 80)):
            line = np.array([[at, 0], [at + rng.normal(0, 2), size[1 - axis]]])
            pen.line(line[:, :: 1 - 2 * axis].ravel().tolist(), 60, rng.integers(1, 4))
    grey = np.array(page) + rng.normal(0, rng.choice([0, 0, 3, 40]), size[::-1])
    return (grey if seed % 4 else 255 - grey).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("kind", [None, "grid"])
def test_an_odd_page_has_cells_that_can_be_cropped_or_none(glyphs, kind):
    for seed in range(40):
        layout = find_layout(grey := odd_page(glyphs, seed), kind)
        assert layout is None or all(cell.crop(grey).size for row in layout.rows for cell in row)


@pytest.mark.parametrize("seed", range(304, 308))  # in 305, strokes pass for lines that never cross
def test_one_line_of_scanned_digits_is_a_row(seed):
    rng, page = np.random.default_rng(seed), Image.new("L", (440, 90), 255)
    paths = rng.choice(sorted(map(str, ROOT.glob("data/writers/*/*/*.png"))), rng.integers(2, 8))
    for k, path in enumerate(paths):
        with Image.open(path) as digit:
            page.paste(digit.convert("L").resize((54, 70)), (10 + 56 * k, rng.integers(20)))
    assert list(map(len, find_layout(np.array(page)).rows)) == [len(paths)]
