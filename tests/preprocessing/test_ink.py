"""Drawn pictures, in which it is known which pixels are the digit's."""

import numpy as np
import pytest
from helpers import framed, texts
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw
from scipy import ndimage

from digitfuzz import load, predict
from digitfuzz.plotting import plot_preview
from digitfuzz.preprocessing import CAUSES, Pictures, Survey, find_ink
from digitfuzz.preprocessing._ink._find import find_inks
from digitfuzz.preprocessing._ink._pieces import Pieces
from digitfuzz.preprocessing._ink._scan import plain_inks

TWO = [(45, 45), (55, 32), (75, 34), (80, 50), (45, 95), (85, 95)]
FOUR = [(72, 100), (72, 30), (42, 76), (88, 76)]
TOP, BOTTOM = [(0, 6), (127, 9)], [(0, 119), (127, 122)]
LEFT, RIGHT = [(8, 0), (5, 127)], [(122, 0), (119, 127)]
FRAME = [(18, 16), (110, 16), (110, 112), (18, 112), (18, 16)]


def drawn(*paths, size=(128, 128), width=4):
    """Return how much of each pixel some strokes cover."""
    picture = Image.new("F", size)
    for path in paths:
        ImageDraw.Draw(picture).line(path, 1.0, width, joint="curve")
    return np.array(picture)


def photographed(cover, grain=2):
    light = np.linspace(200, 160, cover.shape[1])
    noise = np.random.default_rng(0).normal(0, grain, cover.shape)
    return light * (1 - 0.7 * ndimage.gaussian_filter(cover, 0.6)) + noise


def kept(picture):
    ink, mask = find_ink(picture), np.zeros(picture.shape, bool)
    mask[ink.box.slices] = ink.tone > 0.05
    return mask


def assert_finds(picture, digit):
    """Nearly all of the digit is kept, and nothing that is not beside it."""
    mask = kept(picture)
    assert mask[digit > 0].mean() > 0.95
    assert np.sum(mask & ~ndimage.binary_dilation(digit > 0, iterations=5)) < 0.01 * mask.sum()


@pytest.mark.parametrize(
    ("lines", "removed"),
    [
        ([BOTTOM], "box edges"),
        ([LEFT, BOTTOM], "box edges"),
        ([TOP, BOTTOM, LEFT, RIGHT], "box edges"),
        ([[(0, 99), (127, 102)], LEFT], "box edges"),
        ([FRAME], "clutter along an edge"),
        ([[(0, y), (127, y + 2)] for y in range(14, 128, 24)], "ruled lines"),
    ],
)
def test_lines_are_removed_and_reported(lines, removed):
    digit = drawn(FOUR)
    picture = photographed(1 - (1 - digit) * (1 - 0.6 * drawn(*lines, width=2)))
    assert_finds(picture, digit)
    assert removed in find_ink(picture).removed and not find_ink(picture).cause


@pytest.mark.parametrize(
    ("lines", "removed"), [(FRAME, "box edges"), ([(0, 101), (127, 102)], "an underline")]
)
def test_a_box_or_a_line_in_the_middle_of_a_photo_is_removed(lines, removed):
    picture = photographed(np.pad(drawn(FOUR, lines, width=2), 70))
    assert_finds(picture, np.pad(drawn(FOUR, width=2), 70))
    assert removed in find_ink(picture).removed


@pytest.mark.parametrize("light", [False, True])
def test_a_small_clean_cell_loses_its_box(sample, light):
    digit = np.pad(framed(sample.select(3).subset(slice(1)))[0], 4)
    cell = digit.copy()
    cell[[0, 1, -2], :] = cell[:, [1, -1]] = 255
    ink = find_ink(cell if light else 255 - cell)
    assert ink.is_light == light and not ink.box.touches_border(cell.shape)


def test_an_underline_from_the_same_pen_is_removed():
    picture = photographed(drawn(FOUR, [(30, 108), (100, 109)], width=2))
    assert_finds(picture, drawn(FOUR, width=2))
    assert "an underline" in find_ink(picture).removed


def test_a_stem_that_lies_on_a_rule_is_kept():
    size = (200, 140)
    digit, rules = drawn(FOUR, size=size, width=3), [[(x, 0), (x, 139)] for x in range(12, 200, 30)]
    assert_finds(photographed(np.maximum(digit, 0.35 * drawn(*rules, size=size, width=2))), digit)


def test_a_faint_stroke_is_kept():
    digit = drawn(TWO)
    assert_finds(photographed(digit * np.where(np.arange(128)[:, None] > 70, 0.25, 1)), digit)


def test_bold_small_print_is_not_the_digit():
    digit = drawn(TWO, width=2)
    letters = [[(x, 104), (x, 112), (x + 4, 112), (x + 4, 104)] for x in range(36, 96, 9)]
    assert_finds(photographed(np.maximum(0.7 * digit, drawn(*letters, width=2))), digit)


def test_tight_crops_keep_the_strokes_on_their_border(sample):
    shares = []
    for image in sample.select(2, 4, 5, 7).images[::12]:
        for turned in (image, image.T):  # other scripts have other strokes at the sides
            crop = ndimage.zoom(turned, 2.5, order=1) > 127
            crop = crop[ndimage.find_objects(crop.astype(int))[0]]
            shares.append(kept(crop)[crop].mean())
    # One broken 5, which holds two corners, is taken for its negative both ways round.
    assert np.sum(np.array(shares) < 0.9) <= 2


@pytest.mark.parametrize("grain", [4, 22])
def test_a_tight_crop_on_grainy_paper_keeps_its_bar(grain):
    seven = drawn([(0, 1), (14, 2), (27, 1), (19, 17), (12, 35)], size=(29, 36))
    assert_finds(photographed(seven, grain), seven)


def test_a_dark_dot_is_ink():
    y, x = np.ogrid[-50:50, -50:50]
    dot = np.hypot(y, 1.2 * x) < 14
    assert_finds(photographed(dot * 1.0), dot)


@pytest.mark.parametrize(
    ("cover", "cause"),
    [
        (drawn(LEFT, BOTTOM), "blank"),
        (drawn(TOP, BOTTOM, LEFT, RIGHT) + 0.15 * drawn([(60, 60), (66, 63)]), "blank"),
        (0.005 * drawn(TWO), "blank"),
        (np.hstack([drawn(TWO)[:, :92], drawn(FOUR)[:, 36:]]), "several digits"),
        (np.hstack([drawn(TWO), drawn(FOUR)]), "several digits"),
        (drawn(TWO)[:, 56:], "clipped"),
        (drawn(TWO, [(12, 64), (228, 64)], size=(260, 128)), "perhaps a number"),
        (drawn(TWO), ""),
    ],
)
def test_what_is_amiss_is_named(cover, cause):
    assert find_ink(photographed(cover)).cause == cause


def grey_crop(cover, height):
    """A small, blurred crop, as from an old record."""
    size = round(height * cover.shape[1] / cover.shape[0]), height
    return photographed(np.array(Image.fromarray(cover).resize(size, Image.Resampling.BILINEAR)))


def test_writing_that_crowds_a_small_crop_is_not_blank(sample):
    hatching = 0.3 * (np.sin(np.add.outer(np.arange(30) * 1.4, np.arange(26) * 0.3)) > 0.3)
    for image in sample.select(0, 6, 8).images[::150]:
        digit = np.pad(np.array(Image.fromarray(image).resize((22, 26))) / 255, 2)
        assert find_ink(photographed(np.maximum(digit, hatching))).tone.any()


@pytest.mark.parametrize("grain", [3, 12, 30])
def test_grain_and_rules_are_not_writing(grain):
    assert find_ink(photographed(np.zeros((80, 80)), grain)).cause == "blank"
    rules = drawn(*([(0, y), (127, y + 2)] for y in range(14, 128, 24)), width=2)
    assert find_ink(photographed(0.6 * rules, grain / 3)).cause == "blank"


def test_paper_that_lines_cut_into_pieces_is_still_the_paper():
    cover = drawn(
        TWO, [(30, 20), (34, 110)], [(30, 106), (100, 100)], [(95, 20), (90, 50)], width=4
    )
    for picture in (grey_crop(cover[28:103, 38:95], 48), grey_crop(cover[28:104, 32:92], 40)):
        assert not find_ink(picture).is_light and find_ink(255 - picture).is_light


ONE = [(42, 30), (22, 100)]


@pytest.mark.parametrize(
    ("cover", "cause"),
    [
        (drawn(FOUR, [(0, 101), (127, 98)])[20:112, 32:100], "clipped"),
        (drawn(FOUR, [(30, 55), (38, 60), (30, 70)])[20:112, 32:100], "clipped"),
        (drawn(FOUR, ONE), "other marks"),
        (np.pad(drawn(FOUR, ONE), ((0, 0), (70, 70))), "several digits"),
        (np.pad(drawn(FOUR, [(56, 30), (36, 100)]), ((0, 0), (70, 70))), "perhaps a number"),
        (drawn(FOUR, [(56, 30), (36, 100)]), ""),
        (np.pad(drawn([(40, 30), (80, 30), (55, 100)]), ((0, 0), (70, 70))), ""),
        (drawn(FOUR)[29:101, 41:89], ""),
    ],
    ids=["on a rule", "scrap", "14", "14 in a field", "touching", "odd 4", "7 in a field", "tight"],
)
def test_hard_ink_is_named(cover, cause):
    assert find_ink(grey_crop(cover, 60)).cause == cause


def beside(mark, digit, top, gap=6):
    """A mark and then a digit, cropped tight. The mark starts `top` rows below the digit's top."""
    both = np.zeros((max(len(digit), top + len(mark)), mark.shape[1] + gap + digit.shape[1]))
    both[top : top + len(mark), : mark.shape[1]] = mark
    both[: len(digit), -digit.shape[1] :] = digit
    return both


def test_a_one_at_the_edge_of_a_crop_is_not_lost_as_a_rule(sample):
    covers = []
    for image in sample.select(0, 3, 5, 8).images[::100]:
        digit = ndimage.zoom(image / 255, 3, order=1).clip(0, 1)
        digit = digit[ndimage.find_objects((digit > 0.3).astype(int))[0]]
        number = beside(np.ones((len(digit), 6)), digit, 0, gap=24)
        covers += [number, number[::-1, ::-1], np.pad(number, ((3, 3), (0, 3)))]
    found = predict(load([255 - 255 * cover for cover in covers]))
    assert found.cause.notna().mean() > 0.9 and "clear" not in set(found.verdict)


@pytest.mark.parametrize("height", [24, 70])
@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ([(33, 97), (33, 100)], "other marks"),
        ([(10, 60), (30, 60)], "other marks"),
        ([(97, 97), (97, 100)], ""),
        ([(33, 30), (33, 33)], ""),
    ],
    ids=[".4", "-4", "4.", "a speck"],
)
def test_a_point_or_a_minus_before_a_digit_is_named(mark, cause, height):
    assert find_ink(grey_crop(drawn(FOUR, mark, width=5), 128 * height // 70)).cause == cause


def test_ink_in_many_pieces_is_in_doubt():
    dashes = [[(x, 104), (x + 9, 104)] for x in range(40, 95, 15)]
    assert find_ink(photographed(drawn(FOUR, *dashes))).cause == "other marks"


def test_touching_digits_are_perhaps_a_number_in_a_picture_of_any_shape():
    cover = drawn(TWO, [(x + 42, y) for x, y in TWO], [(30, 45), (20, 95)], [(20, 95), (45, 95)])
    assert find_ink(photographed(np.pad(cover, 20))).cause == "perhaps a number"


def test_ink_is_in_doubt_if_much_was_left_out():
    scribble = [(170 + 6 * k, 50 + 30 * (k % 2)) for k in range(10)]
    cover = drawn(TWO, scribble, size=(250, 160))
    assert find_ink(photographed(cover)).cause == "other marks"


def test_scans_side_by_side_are_several_and_single_ones_are_not(sample):
    singles = framed(sample.subset(slice(None, None, 10)))
    causes = Survey.of(singles, 1).causes
    assert set(causes) <= {"", "other marks"} and np.mean(causes == "") > 0.99
    pairs = np.concatenate([singles[:100], singles[:99:-5]], axis=2)
    assert np.mean(Survey.of(pairs, 1).causes == "several digits") > 0.9


@given(arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12)), fill=st.nothing()))
def test_pieces_are_scipys(mask):
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    pieces = Pieces(mask)
    assert_array_equal(pieces.labels, labels)
    assert_array_equal(pieces.areas[1:], np.bincount(labels.ravel())[1:])
    assert [pieces.box(k + 1).slices for k in range(count)] == ndimage.find_objects(labels)


def test_a_stack_of_scans_gives_the_ink_that_each_gives_alone(sample):
    scans = framed(sample.subset(slice(None, None, 20)))
    scans[1::7] = 255 - scans[1::7]
    scans[2::11] = np.roll(scans[2::11], 6, axis=2)
    scans[3::13, 2, 2], scans[4::17, 24], scans[5::19] = 255, 200, 0
    scans[6] = 255 * drawn([(4, 4), (4, 22), (13, 22), (13, 4), (22, 4), (22, 22)], size=(28, 28))
    assert 150 < len(plain_inks(scans.astype(np.float32))) < 250
    for found, scan in zip(find_inks(scans), scans, strict=True):
        for one, other in zip(found, find_ink(scan), strict=True):
            assert_array_equal(*((one(), other()) if callable(one) else (one, other)))


def test_pictures_of_any_shapes_keep_their_rows(sample):
    scans = list(framed(sample.subset(slice(None, None, 20))))
    scans[40:43] = [np.zeros((0, 0)), photographed(drawn(TWO)), sample.images[0]]
    alone = [Pictures.of([scan], "tone", 1).frames[0] for scan in scans]
    assert_array_equal(Pictures.of(scans, "tone", 2).frames, alone)


def test_any_picture_gives_sound_frames():
    rng = np.random.default_rng(0)
    pictures = []
    for _ in range(120):
        shape = rng.choice([1, 2, 7, 9, 24, 40, 66, 150], 2)
        field = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 1, 4, 30], 2))
        pictures.append(field if rng.random() < 0.5 else field > np.quantile(field, rng.random()))
    for recipe in ("tone", "gradient"):
        found = Pictures.of(pictures, recipe, 1)
        assert set(found.causes) <= {"", *CAUSES}
        assert_array_equal(found.has_ink(), found.causes != "blank")


def test_a_portrait_is_the_original_dark_on_light_and_closer_if_small():
    scan = (255 * drawn(TWO)[::2, ::2]).astype(np.uint8)
    page = 255 - np.pad(255 * drawn(TWO), ((50, 400), (300, 60))).astype(np.uint8)
    found = Pictures.of([scan, page, np.zeros((0, 0), np.uint8)], "tone", 1)
    assert_array_equal(found.portrait(0), 255 - scan)
    assert np.sum(found.portrait(1) < 128) == np.sum(page < 128)
    assert list(found.causes) == ["", "", ""] and list(found.has_ink()) == [True, True, False]


def test_the_preview_shows_the_least_sure_however_late_they_come(sample):
    scans = list(framed(sample.subset(slice(30))))
    digits = load([*scans, np.hstack(scans[:2]), np.zeros((28, 28), np.uint8)])
    assert {"Least sure of the ink", "several digits", "blank"} <= set(
        texts(plot_preview(digits, 8))
    )
