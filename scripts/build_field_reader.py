"""Train the network from which every reader of fields starts, on fields that are composed here.

    python scripts/build_field_reader.py MNIST

The digits are from MNIST's training set, thinned so that any pen can redraw them. It takes about
twelve minutes and 9 GB. Twelve epochs, with more weight on the marks, read real fields worse.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.special import expit, softmax
from skimage.morphology import skeletonize

from digitfuzz import load
from digitfuzz._fields._lines import CHANGE, DIGITS, MARKS, NEAR
from digitfuzz._fields._network import Learner, forward
from digitfuzz._fields._windows import DIGIT, FEATURES, STEP, Line, ink_of, windows

OUT = Path(__file__).parents[1] / "digitfuzz/_fields/start.npz"
POINT, MINUS = 10, 11
HIDDEN = (256, 128)
SERIF = np.array([0.22, 0])
ERRORS = (1, 1.3, 5, 5)  # each field is seen as a reader sees it, and as the search for lines does

Skeletons = list[list[np.ndarray]]  # by class
Row = tuple[Line, np.ndarray, np.ndarray]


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


def mark(kind: int, rng: Generator) -> np.ndarray:
    """Return a minus, a point or a comma as points."""
    if kind == MINUS:
        half = rng.uniform([0.12, -0.05], [0.35, 0.03])
        return stroke(-half, half) + np.array([0, rng.normal(0.05, 0.1)])
    start = np.array([0, rng.uniform(0.3, 0.55) if rng.random() < 0.9 else rng.uniform(0, 0.3)])
    if rng.random() < 0.5:
        return start + rng.normal(0, rng.uniform(0.01, 0.03), (30, 2))
    return stroke(start, start + rng.uniform([-0.14, 0.12], [0.03, 0.45]))


def write(skeletons: Skeletons, count: int, width: float, rng: Generator) -> tuple[np.ndarray, ...]:
    """Return the points of a number 1 high, and the kind and x of each thing in it."""
    kinds = [MINUS] * (rng.random() < 0.12)
    for _ in range(count):
        kinds += [POINT] * (rng.random() < 0.17) + [int(rng.integers(10))]
    kinds += [POINT] * (rng.random() < 0.15) + [MINUS] * (rng.random() < 0.15)
    gap = rng.choice([0.03, 0.12, 0.25, 0.5, 0.9], p=[0.28, 0.32, 0.24, 0.11, 0.05])
    x, parts, places = 0.0, [], []
    for kind in kinds:
        if kind < 10:
            points = skeletons[kind][rng.integers(len(skeletons[kind]))]
            bend = np.sin(points @ rng.normal(0, 3, (2, 2)) + rng.uniform(0, 7, 2))
            points = (points + 0.05 * bend) @ (np.eye(2) + rng.normal(0, 0.09, (2, 2)))
            points *= rng.uniform(0.55, 0.9) if kind == 0 and rng.random() < 0.35 else 1
            points += [0, rng.normal(0, 0.06)]
        else:
            points = mark(kind, rng)
        points = points * [width, 1]
        half = max(np.ptp(points[:, 0]) / 2, (0.14 if kind < 10 else 0.04) * width)
        x += half + max(rng.normal(gap, 0.08), -0.1 if kind < 10 else 0.03) * width
        parts.append(points + np.array([x, 0]))
        if kind < 10 and gap < 0.1 and len(parts) > 1 and rng.random() < 0.12:  # the pen stays down
            last = parts[-2][parts[-2][:, 0].argmax()]
            parts.insert(-1, stroke(last, parts[-1][parts[-1][:, 1].argmin()]))
        places.append(x)
        x += half
    return np.concatenate(parts), np.array(kinds), np.array(places)


def clutter(shape: tuple[int, ...], height: float, rng: Generator) -> np.ndarray:
    """Return rules, dashes, box edges and the fine patterns of printed paper."""
    rows, columns = shape
    canvas = Image.new("F", (columns, rows))
    draw = ImageDraw.Draw(canvas)
    if rng.random() < 0.25:
        tilt, tone = rng.normal(0, 0.5) * columns, rng.uniform(0.05, 0.4)
        for y in np.arange(-abs(tilt), rows + abs(tilt), rng.uniform(0.1, 0.4) * height + 2):
            draw.line([0, y, columns, y + tilt], tone)
    tone, thick = rng.uniform(0.3, 1.3), int(rng.integers(1, 4))
    dash = rng.choice([columns, rng.uniform(0.1, 0.3) * height + 1])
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


def compose(skeletons: Skeletons, rng: Generator) -> tuple[np.ndarray, list[Row]]:
    """Return a picture, and for each row of writing its line, kinds and places."""
    height, width = rng.uniform(15, 36), np.exp(rng.normal(-0.05, 0.25))
    slant, slope = rng.normal(0.15, 0.25), rng.normal(0, 0.03)
    rows = round(height * rng.choice([rng.uniform(1.15, 1.8), rng.uniform(1.8, 3.5)]))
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
    nib = max(height * np.exp(rng.normal(-2.55, 0.4)), 1)
    pen = np.minimum(ndimage.gaussian_filter(pen, nib * rng.uniform(0.8, 1.2, 2)) * nib * 4.5, 1)
    pen = (pen ** rng.uniform(1, 2.5)).reshape(rows, 2, columns, 2).mean(axis=(1, 3))
    pressure = ndimage.gaussian_filter(rng.normal(0, rng.uniform(0, 4), pen.shape), 3)
    pen *= np.exp(pressure.clip(-1, 0.2)) * rng.uniform(0.3, 1)
    line, kinds, places = truth[0]
    printed = np.maximum(
        clutter(pen.shape, height, rng), comb(pen.shape, line, places[kinds < 10], rng)
    )
    if rng.random() < 0.05:
        pen, truth = 0 * pen, [(line, kinds[:0], places[:0]) for line, kinds, places in truth]
    dark = ndimage.gaussian_filter(np.maximum(pen, printed), rng.uniform(0, 0.9))
    grain = ndimage.gaussian_filter(rng.normal(0, rng.uniform(0, 0.07), pen.shape), 0.6)
    return (220 - 170 * (dark + grain)).clip(0, 255).astype(np.uint8), truth


def examples(
    picture: np.ndarray, truth: list[Row], error: float, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return some windows of a line that misses the first true one by about `error`.

    Their targets are a class (-1 for none), two marks, nearness and the four changes. NaN
    stands where either answer would do.
    """
    ink, true = ink_of(picture), truth[0][0]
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
        within(np.where(kinds == k, steps, np.inf).min(axis=1), 1, 2.5, off) for k in (POINT, MINUS)
    ]
    reach = np.maximum(np.abs(down) / 0.5, abs(taller) / 0.45)
    shown = 0.3 * true.height < true.middle < len(ink) - 0.3 * true.height
    near = within(to_digit.min(axis=1), 3, 6, reach) * shown
    change = np.where(
        near[:, None] == 1, np.c_[down, np.tile([taller, wider, slant], (len(x), 1))], np.nan
    )
    targets = np.c_[digit, *marks, near, change]
    kept = rng.random(len(x)) < np.where((digit >= 0) | (np.max(marks, axis=0) == 1), 1, 0.3)
    return windows(ink, line)[kept].astype(np.float16), targets[kept].astype(np.float32)


def gradient(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the loss's gradient. A digit's score is its log-odds against there being none."""
    error = np.zeros_like(scores)
    chances = softmax(np.c_[scores[:, DIGITS], np.zeros(len(scores))], axis=1)[:, :10]
    error[:, DIGITS] = chances - (targets[:, :1] == np.arange(10)) + 0 * targets[:, :1]
    error[:, MARKS] = expit(scores[:, MARKS]) - targets[:, 1:3]
    error[:, NEAR] = 0.5 * (expit(scores[:, NEAR]) - targets[:, 3])
    error[:, CHANGE] = 3 * (scores[:, CHANGE] - targets[:, 4:]).clip(-0.2, 0.2)
    return np.nan_to_num(error)


def train(X: np.ndarray, targets: np.ndarray, epochs: int, rng: Generator) -> list[np.ndarray]:
    """Return the layers."""
    sizes = pairwise([FEATURES, *HIDDEN, CHANGE.stop])
    learner = Learner([rng.normal(0, a**-0.5, (a + 1, b)) for a, b in sizes])
    order = np.concatenate([rng.permutation(len(X)) for _ in range(epochs)])
    batches = np.array_split(order, len(order) // 512)
    for done, rows in enumerate(batches):
        outputs = forward(learner.layers, X[rows].astype(np.float32))
        learner.step(
            outputs, gradient(outputs[-1], targets[rows]), 2e-3 * (1 - done / len(batches))
        )
    return learner.layers


def main() -> None:
    """Compose, train and save."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist")
    parser.add_argument("--fields", type=int, default=45_000)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--out", type=Path, default=OUT)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    sample = load(args.mnist).select(split="train").subset(slice(40_000))
    skeletons = [[skeleton(image, k, rng) for image in sample.select(k).images] for k in range(10)]
    fields = (compose(skeletons, rng) for _ in range(args.fields))
    found = [examples(*field, error, rng) for field in fields for error in ERRORS]
    X, targets = map(np.concatenate, zip(*found, strict=True))
    layers = train(X, targets, args.epochs, rng)
    np.savez_compressed(args.out, *(layer.astype(np.float16) for layer in layers))


if __name__ == "__main__":
    main()
