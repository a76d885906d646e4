"""Train the networks that read fields, on fields that are composed here.

    python scripts/build_field_reader.py MNIST WRITERS

"reader" scores digits, and each run goes on teaching it. "ink" also scores marks, and is never
taught again. The digits are from MNIST's training set, the ten writers, some fonts and the curves
below, thinned so that any pen can redraw them. It takes about half an hour of one core, and 2 GB.

With --lines it trains the network that finds lines, from which the reader starts. Stored runs
depend on the one that is shipped, which was trained on MNIST's digits, points and dashes alone.
"""

import argparse
import unicodedata
from itertools import pairwise
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.interpolate import CubicSpline
from scipy.special import expit, softmax
from skimage.morphology import skeletonize

from digitfuzz import load
from digitfuzz._fields._alignment import Numbers, Windows, sum_paths
from digitfuzz._fields._lines import CHANGE, NEAR
from digitfuzz._fields._network import DIGITS, Learner, forward, shipped
from digitfuzz._fields._values import KINDS
from digitfuzz._fields._windows import DIGIT, FEATURES, STEP, Line, ink_of, windows
from digitfuzz.preprocessing import find_ink

OUT = Path(__file__).parents[1] / "digitfuzz/_fields"
RATE, HIDE = 1.5e-3, 0.1  # of learning; the share of the features that each visit hides
SERIF = np.array([0.22, 0])
SHAPES = "0123456789" + KINDS  # the last kind is any other mark
# Any other mark is taught by the fonts' characters below this one. Later ones are left for testing.
UNTAUGHT = 0x2000
LIKE_DIGITS = "BDGIOQSZbgloqsz|¦ØøÐðßþÞ¹²³º"
FONTS = [
    path
    for pattern in ("DejaVuS*", "STIXGeneral*")
    for path in sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob(pattern))
    if "Display" not in path.name and "Bol" not in path.name
]
# Joined-up and older hands, which the scanned digits lack. A stroke is a curve through points xy.
CURVES = (
    "50 21 04 17 49 77 94 81 50 32, 60 21 05 29 68 94 70 41 53 92, 40 13 17 49 87 83 60, "
    "50 21 05 28 68 84 61 30 12, 31 04 18 58 85 71 40 21|21 51 90",
    "05 33 60|60 59, 08 44 70|70 69, 32 50|50 59|29 89, 14 42 60|60 56 59 78, 09 35 50|50 55 69, "
    "50 49, 50 55 49, 40 59",
    "33 12 30 60 82 65 28 09 07 27 58 79 98, 32 43 24 12 30 70 83 46 09|09 28 59 89 97, "
    "11 40 71 64 19|19 48 99, 12 50 72 47 19 07 26 58 99, 10 80|80 09|09 99, "
    "41 33 13 21 50 81 64 18|18 38 59 88, 53 34 13 21 50 72 55 19|19 37 69 98, "
    "11 30 51 45 29 08 27 59 98, 24 12 40 62 46 29|29 48 69 88",
    "11 40 71 63 34|34 75 87 59 18, 10 80|80 34|34 74 87 49 08, 21 50 71 44|44 65 67 39 08 16, "
    "23 11 40 61 44|44 65 77 49 18 26",
    "50 06|06 96|73 69, 20 13 15 45 74|80 69, 60 06|06 96|60 69, 40 33 06|06 36 66 95|64 49, "
    "30 23 16|16 45 75|74 79, 40 22 05|05 35 64|64 67 59, 10 06|06 86|54 59",
    "30 24|24 53 85 78 39 08|30 90, 90 50 31 33 65 67 39 08, 40 33|33 65 67 39 18|41 70 90, "
    "41 44 57 39 07|41 60 90, 20 23|23 55 57 29 08|20 91",
    "70 32 06 29 68 76 45 17, 80 41 15 18 49 77 55 37 38, 30 14 18 49 87 75 46 49, "
    "50 23 17 39 77 65 36 28 58 97",
    "10 80|80 39|25 85, 02 10 31 61 80|80 54 39|25 84, 13 10|10 80|80 59, 01 20 41 80|80 45 29, "
    "11 40 70|70 65 59|16 96, 03 11 30 60|60 55 49|17 46 95",
    "71 40 21 33 66 68 39 17 35 63 90, 60 30 22 55 67 49 18 26 54 72 60, "
    "40 21 34 63 61 40|44 16 29 68 76 44, 30 22 45 67 49 27 45 72 90",
    "71 40 12 24 53 71|71 75 68 39 08, 71 40 12 14 44 71|80 59, 72 50 21 13 34 63 81|81 66 49 18, "
    "34 64 82 60 31 23 35 47 39, 44 73 71 40 12 24 46 49, 44 72 50 21 13 35 66 68 49, "
    "34 63 71 40 12 24 55 67 49 28",
)
MARK_CURVES = {
    "%": "90 09|20 01 13 32 20|76 57 69 88 76, 90 09|11 12|87 88, 20 01 13 32 20 51 90|90 19|77 68",
    "(": "60 33 36 69",
    ")": "30 63 66 39",
    "<": "92 05|05 98",
    ">": "02 95|95 08",
    "+": "05 95|52 58",
    "=": "04 94|06 96, 15 84|17 86",
    "?": "70 30|30 39|39 79, 20 60|60 69|69 29, 70 41 44 25|25 46 48 79, 20 51 54 75|75 56 58 29, "
    "12 88|82 18, 06 29|29 54 90",  # square brackets, braces, a cross and a tick
}
# How often a mark of each kind stands before a number, between two digits, and after it.
BEFORE, BETWEEN, AFTER = (
    {".": 0.03, "-": 0.1, "(": 0.025, "<": 0.02, ">": 0.02, "+": 0.02, "?": 0.2},
    {".": 0.16, "-": 0.025, "/": 0.035, ":": 0.015, "+": 0.003, "?": 0.06},
    {"-": 0.1, "/": 0.015, "%": 0.05, ")": 0.025, "=": 0.03, "?": 0.2},
)

FIRST = np.log10(1 + 1 / np.arange(1, 10))  # Benford's law; a first 1 is easily taken for a wall

Skeletons = dict[str, list[list[np.ndarray]]]  # by shape and source
Row = tuple[Line, np.ndarray, np.ndarray]
Composed = tuple[np.ndarray, list[Row]]


def stroke(*corners: np.ndarray) -> np.ndarray:
    """Return points along straight pieces."""
    return np.concatenate([np.linspace(*ends, 30) for ends in pairwise(corners)])


def skeleton(image: np.ndarray, label: int, rng: Generator) -> np.ndarray:
    """Return a digit's upright skeleton as points, 1 high and about the origin."""
    large = np.asarray(Image.fromarray(image).resize((84, 84), Image.Resampling.BICUBIC))
    large = large > 0.6 * large.max()  # high, so that small loops stay open
    points = np.argwhere(skeletonize(large))[:, ::-1].astype(float)
    points -= points.mean(axis=0)
    points[:, 0] -= points[:, 1] * (points[:, 0] @ points[:, 1]) / (points[:, 1] @ points[:, 1] + 1)
    points /= max(np.ptp(points[:, 1]), 20)
    top, foot = points[points[:, 1].argmin()], points[points[:, 1].argmax()]
    # MNIST is American, and has few of the strokes that most of the world adds to these two.
    if label == 1 and rng.random() < 0.5:
        points = np.r_[points, stroke(top, top + rng.uniform([-0.45, 0.15], [-0.15, 0.7]))]
    if label == 1 and rng.random() < 0.1:
        points = np.r_[points, stroke(foot - SERIF, foot + SERIF)]
    if label == 7 and rng.random() < 0.5:
        waist = points[np.abs(points[:, 1] - foot[1] + rng.uniform(0.35, 0.5)).argmin()]
        bar = rng.uniform([0.15, -0.08], [0.35, 0.03])
        points = np.r_[points, stroke(waist - bar, waist + bar)]
    return points - (points.min(axis=0) + points.max(axis=0)) / 2


def curve(strokes: str, rng: Generator) -> np.ndarray:
    """Return one of some `CURVES` as points, never twice alike."""
    moved = rng.normal(0, 0.4, (100, 2))  # by point, so that strokes still meet
    parts = []
    for one in rng.choice(strokes.split(", ")).split("|"):
        at = np.array(one.split(), int)
        spline = CubicSpline(range(len(at)), np.c_[at // 10, at % 10] + moved[at])
        parts.append(spline(np.linspace(0, len(at) - 1, 80 + 25 * len(at))))
    return (np.concatenate(parts) - 4.5) * [rng.uniform(0.055, 0.1), 0.11]


def printed(sign: str, font: Path) -> np.ndarray:
    """Return a character's skeleton as points, at its size and height beside digits."""
    canvas = Image.new("L", (160, 160))
    ImageDraw.Draw(canvas).text((80, 113), sign, 255, ImageFont.truetype(font, 100), "ms")
    return (np.argwhere(skeletonize(np.asarray(canvas) > 100))[:, ::-1] - 80) / 66


def characters(codes: range, fonts: list[Path]) -> list[np.ndarray]:
    """Return the letters and symbols that are not digits, named marks, specks or plain strokes."""
    found = [
        printed(sign, font)
        for font in fonts
        for sign in map(chr, sorted(set(codes) & set(FT2Font(str(font)).get_charmap())))
        if unicodedata.category(sign)[0] in "LPS" or sign in "¼½¾"
        if unicodedata.normalize("NFD", sign) == sign and sign not in LIKE_DIGITS + KINDS[:-1] + ","
    ]
    return [one for one in found if len(one) and np.ptp(one, axis=0).min() > 0.15]


def scribble(rng: Generator) -> np.ndarray:
    """Return a few strokes at random, straight or bent, which may meet or cross."""
    points, sizes = [x + y for x in "059" for y in "059"], rng.choice([2, 2, 2, 3, 4], 5)
    strokes = (" ".join(rng.choice(points, n, replace=False)) for n in sizes[: rng.integers(2, 6)])
    return curve("|".join(strokes), rng) * [rng.uniform(1, 1.4), 1]


def gather(mnist: str, writers: str, rng: Generator) -> Skeletons:
    """Return the shapes that are drawn from. A source that is listed twice is twice as common."""
    sample = load(mnist).select(split="train").subset(slice(20_000))
    hands = load(writers, pattern="{writer}/{label}/*")
    found: Skeletons = {}
    for k in range(10):
        american = [skeleton(image, k, rng) for image in sample.select(k).images]
        inks = (find_ink(image).tone for image in hands.select(k).images)
        continental = [skeleton(squared(ink), -1, rng) for ink in inks]
        drawn = [curve(CURVES[k], rng) for _ in range(2000)]
        drawn += 30 * [printed(str(k), font) for font in FONTS]
        found[str(k)] = [american, american, continental, drawn, drawn]
    for sign, strokes in MARK_CURVES.items():
        found[sign] = [[curve(strokes, rng) for _ in range(600)], [printed(sign, f) for f in FONTS]]
    latin = characters(range(0x100), FONTS) + [printed("€", font) for font in FONTS]
    # Digits on their sides are no digits, and yet have a real hand's strokes.
    turned = [one[:, ::-1] * rng.choice([-1, 1], 2) for k in "358" for one in found[k][0]]
    scripts, scribbles = characters(range(0x100, UNTAUGHT), FONTS), map(scribble, 5000 * [rng])
    found["?"][1:] = latin, latin, scripts, turned, list(scribbles)
    return found


def as_scanned(skeletons: Skeletons, mnist: str) -> Skeletons:
    """Return the same shapes, but with digits that keep their own strokes and slant."""
    sample = load(mnist).select(split="train").subset(slice(20_000, 32_000))

    def core(image: np.ndarray) -> np.ndarray:
        large = np.asarray(Image.fromarray(image).resize((84, 84), Image.Resampling.BICUBIC))
        points = np.argwhere(large > 0.75 * large.max())[:, ::-1]
        return (points - (points.min(axis=0) + points.max(axis=0)) / 2) / max(
            np.ptp(points[:, 1]), 40
        )

    return skeletons | {str(k): [list(map(core, sample.select(k).images))] for k in range(10)}


def squared(ink: np.ndarray) -> np.ndarray:
    """Return ink in the middle of a square, as MNIST's is."""
    margins = (round(1.3 * max(ink.shape)) - np.array(ink.shape)) // 2
    return np.pad(np.float32(ink), margins[:, None])


def shape(sign: str, skeletons: Skeletons, unruly: float, rng: Generator) -> np.ndarray:
    """Return a digit or a mark as points."""
    if sign == "-":
        half = rng.uniform([0.1, -0.05], [0.4, 0.03])
        return stroke(-half, half) + np.array([0, rng.normal(0.05, 0.12)])
    if sign == "/":
        half = rng.uniform(0.55, 0.85) * np.array([rng.uniform(0.15, 0.6), -1])
        return stroke(-half, 0 * half, half) + np.array([0, rng.normal(0.03, 0.06)])
    dot = rng.normal(0, rng.uniform(0.01, 0.03), (30, 2))
    if sign == ":":
        return np.r_[dot + rng.normal([0, -0.15], 0.05), dot + rng.normal([0, 0.3], 0.05)]
    if sign == ".":
        at = np.array([0, rng.uniform(0.3, 0.55) if rng.random() < 0.9 else rng.uniform(0, 0.3)])
        tail = rng.uniform([-0.16, 0.12], [0.03, 0.55])
        return at + dot if rng.random() < 0.5 else stroke(at, at + tail)
    source = skeletons[sign][rng.integers(len(skeletons[sign]))]
    points = source[rng.integers(len(source))]
    bend = np.sin(points @ rng.normal(0, 3, (2, 2)) + rng.uniform(0, 7, 2))
    points = (points + 0.05 * bend) @ (np.eye(2) + rng.normal(0, 0.09, (2, 2)))
    points[:, 0] += rng.normal(0, unruly) * points[:, 1]
    if sign in "0%?" and rng.random() < 0.35:
        points *= rng.uniform(0.55, 0.9)
    if sign in "()" or (sign in "1345679?" and rng.random() < 0.2):  # a tail, or a 6's head
        fixed = 0 if sign in "()1?" else 0.5 if sign == "6" else -0.5
        points[:, 1] += rng.uniform(0.1, 0.45) * (points[:, 1] - fixed)
    return points + np.array([0, rng.normal(0, 0.06)])


def write(skeletons: Skeletons, count: int, width: float, rng: Generator) -> tuple[np.ndarray, ...]:
    """Return the points of a number 1 high, and the kind and x of each thing in it."""

    def mark(often: dict[str, float]) -> str:
        return rng.choice([*often, ""], p=[*often.values(), 1 - sum(often.values())])

    first = rng.choice(9, p=FIRST) + 1 if rng.random() < 0.7 else rng.integers(10)
    text = f"{mark(BEFORE)}{first}"
    text += "".join(f"{mark(BETWEEN)}{rng.integers(10)}" for _ in range(count - 1))
    text += "." * (rng.random() < 0.12) + mark(AFTER)
    gap = rng.choice([0.03, 0.12, 0.25, 0.5, 0.9], p=[0.3, 0.33, 0.23, 0.1, 0.04])
    unruly, joined = rng.choice([0, 0.15], p=[0.75, 0.25]), rng.choice([0.03, 0.4], p=[0.8, 0.2])
    x, parts = 0.0, []
    places: list[float] = []
    for sign in text:
        points, is_digit = shape(sign, skeletons, unruly, rng) * [width, 1], sign.isdigit()
        if (unruly or sign == "?") and rng.random() < 0.4:  # a heavier stroke than its neighbours'
            points = np.concatenate([points + move for move in rng.normal(0, 0.025, (4, 2))])
        half = max(np.ptp(points[:, 0]) / 2, (0.14 if is_digit else 0.04) * width)
        half *= rng.uniform(0.5, 1) if sign == "/" else 1
        x += half + max(rng.normal(gap, 0.08), -0.12 if is_digit else 0) * width
        parts.append(points + np.array([x, 0]))
        if is_digit and gap < 0.2 and places and rng.random() < joined:  # the pen stays down
            last = parts[-2][parts[-2][:, 0].argmax()]
            parts.insert(-1, stroke(last, parts[-1][parts[-1][:, 1].argmin()]))
        places.append(x)
        x += half
    return np.concatenate(parts), np.array(list(map(SHAPES.index, text))), np.array(places)


def clutter(shape: tuple[int, ...], height: float, rng: Generator) -> np.ndarray:
    """Return rules, dashes, box edges and the fine patterns of printed paper."""
    rows, columns = shape
    canvas = Image.new("F", (columns, rows))
    draw = ImageDraw.Draw(canvas)
    if rng.random() < 0.25:
        tilt, tone = rng.normal(0, 0.5) * columns, rng.uniform(0.05, 0.4)
        xs = np.linspace(0, columns, 12)
        wave = tilt * xs / columns + rng.normal(0, 0.4) * height * np.sin(
            xs / height + 7 * rng.random()
        )
        for y in np.arange(-abs(tilt), rows + abs(tilt), rng.uniform(0.1, 0.4) * height + 2):
            draw.line(np.c_[xs, y + wave].ravel().tolist(), tone)
    tone, thick = rng.uniform(0.3, 1.3), int(rng.integers(1, 4))
    dash = rng.choice([columns, rng.uniform(0.03, 0.25) * height + 1])
    for y in rng.uniform(0, rows, rng.choice(4, p=[0.45, 0.25, 0.2, 0.1])):
        tilt = rng.normal(0, 0.015)
        for x in np.arange(0, columns, 1.7 * dash):
            draw.line([x, y + tilt * x, x + dash, y + tilt * (x + dash)], tone, min(thick, 2))
    for edge in (0, columns):
        if rng.random() < 0.4:
            x = abs(edge - rng.uniform(0, 0.7) * height)
            draw.line([x, 0, x + rng.normal(0, 1), rows], tone, thick + int(rng.integers(3)))
    for x, y in rng.uniform(0, [columns, rows], (rng.poisson(1), 2)):
        draw.line([x, y, *rng.normal([x, y], 1)], rng.uniform(0.1, 0.7))
    return np.asarray(canvas)


def comb(shape: tuple[int, ...], line: Line, places: np.ndarray, rng: Generator) -> np.ndarray:
    """Return the walls of a form that has a box for each digit. Narrow writing gets none."""
    canvas, gaps = Image.new("F", (shape[1], shape[0])), np.diff(places)
    if len(gaps) and gaps.mean() > 0.85 * line.width and rng.random() < 0.4:
        bottom = line.middle + rng.uniform(0.6, 0.9) * line.height
        top = bottom - rng.choice([0.4, 1.5, 1.8]) * line.height
        tone, thick, draw = rng.uniform(0.3, 1.2), int(rng.integers(1, 3)), ImageDraw.Draw(canvas)
        walls = np.r_[places[0] - gaps[0] / 2, places[:-1] + gaps / 2, places[-1] + gaps[-1] / 2]
        walls += rng.normal(0, 0.06 * line.width, len(walls))
        for left, right in pairwise(walls):
            draw.line([left, top, left, bottom, right, bottom, right, top], tone, thick)
            if top < line.middle:
                draw.line([left, top, right, top], tone, thick)
    return np.asarray(canvas)


def compose(skeletons: Skeletons, rng: Generator, clean: bool = False) -> Composed:
    """Return a picture's ink, and for each row of writing its line, kinds and places."""
    height, width = rng.uniform(15, 36), np.exp(rng.normal(-0.05, 0.25))
    slant, slope = rng.normal(0.2, 0.27), rng.normal(0, 0.03)
    width, slant = (width**0.5, slant / 4) if clean else (width, slant)
    rows = round(height * rng.choice([rng.uniform(1.05, 1.8), rng.uniform(1.8, 3.5)]))
    middles = [rows / 2 + rng.uniform(-0.35, 0.35) * (rows - height)]
    if rng.random() < 0.3:
        middles += [middles[0] + side * height * rng.uniform(1.1, 1.9) for side in (-1, 1)]
    count, left = int(rng.integers(2, 7)), rng.uniform(0, 1.2) * height
    written = [write(skeletons, count, width, rng) for _ in middles]
    columns = round(left + height * (written[0][0][:, 0].max() + rng.uniform(0.1, 1.2)))
    pen, truth = np.zeros((2 * rows, 2 * columns), np.float32), []
    for middle, (points, kinds, places) in zip(middles, written, strict=True):
        x, y = left + height * (points[:, 0] - slant * points[:, 1]), middle + height * points[:, 1]
        at = (2 * np.c_[y + slope * (x - columns / 2), x]).astype(int)
        pen[*at[((at >= 0) & (at < pen.shape)).all(axis=1)].T] = 1
        truth.append(
            (Line(middle, height, height * width, slant, slope), kinds, left + height * places)
        )
    nib = max(height * np.exp(rng.normal(-2.62 - 0.4 * clean, 0.35)), 1)
    pen = np.minimum(ndimage.gaussian_filter(pen, nib * rng.uniform(0.65, 1.3, 2)) * nib * 4.5, 1)
    pen = (pen ** rng.uniform(1, 2.5)).reshape(rows, 2, columns, 2).mean(axis=(1, 3))
    pressure = ndimage.gaussian_filter(rng.normal(0, rng.uniform(0, 4), pen.shape), 3)
    pen *= np.exp(pressure.clip(-1, 0.2)) * rng.uniform(0.3, 1)
    line, kinds, places = truth[0]
    form = np.maximum(
        clutter(pen.shape, height, rng), comb(pen.shape, line, places[kinds < 10], rng)
    )
    if rng.random() < 0.05:
        pen, truth = 0 * pen, [(line, kinds[:0], places[:0]) for line, kinds, places in truth]
    dark = ndimage.gaussian_filter(np.maximum(pen, form * (not clean)), rng.uniform(0, 0.9))
    grain = ndimage.gaussian_filter(rng.normal(0, rng.uniform(0, 0.07), pen.shape), 0.6)
    return ink_of((220 - 170 * (dark + grain)).clip(0, 255).astype(np.uint8)), truth


def examples(
    ink: np.ndarray, truth: list[Row], error: float, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the windows of a line that misses the first true one by about `error`.

    Their targets are a class (-1 for none), each kind of mark, nearness and the four changes. NaN
    stands where either answer would do.
    """
    true = truth[0][0]
    down, taller, wider, slant = rng.normal(0, error * np.array([0.07, 0.09, 0.1, 0.09]))
    height = true.height * np.exp(np.clip(taller, -1.2, 1.2))
    line = Line(
        true.middle + down * true.height,
        height,
        true.width * np.exp(wider),
        true.slant + slant,
        true.slope,
    )
    if error > 2:  # as the search starts
        line = Line(line.middle, height, height)
    x, y = line.points(ink)
    true, kinds, places = min(truth, key=lambda row: abs(row[0].middle - line.middle))
    down = (true.points(ink)[1][0] + true.slope * x - y) / line.height
    taller, wider = np.log([true.height / line.height, true.width / line.width])
    slant = (true.slant - line.slant) * line.height / line.width
    steps = np.abs(x[:, None] - np.r_[places, -999] - (line.slant * down * line.height)[:, None])
    steps /= STEP * line.width / DIGIT
    kinds = np.r_[kinds, 0]
    to_digit = np.where(kinds < 10, steps, np.inf)
    off = np.maximum(np.abs(down) / 0.22, abs(taller) / 0.3)

    def within(distance: np.ndarray, yes: float, no: float, fits: np.ndarray) -> np.ndarray:
        return np.where(
            (distance > no) | (fits > 1.5), 0, np.where((distance < yes) & (fits < 1), 1, np.nan)
        )

    digit = within(to_digit.min(axis=1), 0.8, 1.5, off) * (kinds[to_digit.argmin(axis=1)] + 1) - 1
    marks = [
        within(np.where(kinds == k, steps, np.inf).min(axis=1), 1, 2.5, off)
        if k in kinds
        else 0 * x
        for k in range(10, len(SHAPES))
    ]
    reach = np.maximum(np.abs(down) / 0.5, abs(taller) / 0.45)
    shown = 0.3 * true.height < true.middle < len(ink) - 0.3 * true.height
    near = within(to_digit.min(axis=1), 3, 6, reach) * shown
    change = np.where(
        near[:, None] == 1, np.c_[down, np.tile([taller, wider, slant], (len(x), 1))], np.nan
    )
    return windows(ink, line), np.c_[digit, *marks, near, change]


def gradient(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the loss's gradient. A digit's score is its log-odds against there being none."""
    error = np.zeros_like(scores)
    chances = softmax(np.c_[scores[:, DIGITS], np.zeros(len(scores))], axis=1)[:, :10]
    error[:, DIGITS] = chances - (targets[:, :1] == np.arange(10)) + 0 * targets[:, :1]
    marks = targets[:, 1:-5]
    if scores.shape[1] == len(SHAPES):
        error[:, 10:] = expit(scores[:, 10:]) - marks
    elif scores.shape[1] == CHANGE.stop:
        error[:, 10:NEAR] = expit(scores[:, 10:NEAR]) - marks[:, :2]
        error[:, NEAR] = 0.5 * (expit(scores[:, NEAR]) - targets[:, -5])
        error[:, CHANGE] = 3 * (scores[:, CHANGE] - targets[:, -4:]).clip(-0.2, 0.2)
    return np.nan_to_num(error)


def as_numbers(scores: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return the gradient of a whole number's loss. Window by window, a reader loses digits."""
    seen = Windows(scores, np.zeros(len(scores), int), np.ones(1))
    numbers = Numbers(np.ones((8, 10)), np.ones(9))
    written = sum_paths(seen, numbers.only(tuple(kinds[kinds < 10])))
    return sum_paths(seen, numbers).shown - written.shown


def train(
    networks: dict[str, Learner], fields: list[Composed], passes: int, rng: Generator
) -> None:
    """Train some networks on the same windows. No field is seen twice along the same line."""
    errors = [1, 1.3, 5, 5] if "lines" in networks else [0.9, 1.3]  # that search starts far off
    order = np.concatenate([rng.permutation(len(fields)) for _ in range(passes)])
    batches = np.array_split(order, len(order) // 32)
    for done, rows in enumerate(batches):
        rate = RATE * min(1 - done / len(batches), done / 50)
        found = (examples(*fields[int(row)], rng.choice(errors), rng) for row in rows)
        by_field, wanted = zip(*found, strict=True)
        X, targets = np.vstack(by_field), np.vstack(wanted)
        X *= (rng.random(X.shape, np.float32) >= HIDE) / np.float32(1 - HIDE)
        of = np.repeat(rows, list(map(len, by_field)))
        kinds = {row: fields[row][1][0][1] for row in rows}
        for name, learner in networks.items():
            if name == "reader":  # with too many other marks, it would pass over odd digits
                own = [row for row in kinds if len(SHAPES) - 1 not in kinds[row] or row % 4 == 0]
                kept = np.isin(of, own)
            else:  # most windows show nothing
                is_ink = (targets[:, 0] >= 0) | (targets[:, 1:-5] == 1).any(axis=1)
                kept = is_ink | (rng.random(len(X)) < 0.3)
            outputs = forward(learner.layers, X[kept])
            error = gradient(outputs[-1], targets[kept])
            if name == "reader":
                error *= 0.3  # enough to keep each digit's score at its middle
                for row in own:
                    at = of[kept] == row
                    error[at] += as_numbers(outputs[-1][at], kinds[row])
            learner.step(outputs, error, rate)


def main() -> None:
    """Compose, train and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist")
    parser.add_argument("writers")
    parser.add_argument("--lines", action="store_true")
    parser.add_argument("--fields", type=int, default=80_000)
    parser.add_argument("--passes", type=int, default=6)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    skeletons = gather(args.mnist, args.writers, rng)
    scans = as_scanned(skeletons, args.mnist)
    fields = [compose(skeletons if k % 5 else scans, rng, not k % 5) for k in range(args.fields)]

    def untrained(*sizes: int) -> Learner:
        return Learner([rng.normal(0, a**-0.5, (a + 1, b)) for a, b in pairwise(sizes)])

    if args.lines:
        networks = {"lines": untrained(FEATURES, 256, 128, CHANGE.stop)}
    else:  # the reader is small, since each run trains five copies of it
        *hidden, last = shipped("lines")
        networks = {"reader": Learner([*hidden, last[:, DIGITS]])}
        networks["ink"] = untrained(FEATURES, 512, 256, len(SHAPES))
    train(networks, fields, args.passes, rng)
    for name, learner in networks.items():
        np.savez_compressed(OUT / name, *(layer.astype(np.float16) for layer in learner.layers))


if __name__ == "__main__":
    main()
