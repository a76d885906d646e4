"""Write seeded imitations of phone photos of digits, a folder for each class.

They are harsh on purpose: thin or faint strokes, coloured ink, shadows, ruled and squared
paper, a desk or a spiral binding, crossed sevens, and bars that miss their stem.
"""

import argparse
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from rich.progress import track
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from digitfuzz import load

SIZES = [(4032, 3024), (3024, 4032), (2048, 1536), (1600, 1200), (960, 1280), (640, 480)]
INKS = {"black": (35, 35, 40), "blue": (40, 60, 170), "red": (205, 50, 50), "green": (40, 140, 80)}


def pen_path(digit: np.ndarray, is_seven: bool, rng: np.random.Generator) -> np.ndarray:
    """Return points (x, y) on the centre line of a light digit, about 0 and 1 high."""
    large = ndimage.gaussian_filter(ndimage.zoom(digit / digit.max(), 12, order=1), 5)
    y, x = np.nonzero(skeletonize(large > 0.4))
    points = (np.c_[x, y] - [(x.min() + x.max()) / 2, (y.min() + y.max()) / 2]) / np.ptp(y)
    if is_seven:
        if rng.random() < 0.25:  # the pen was lifted between bar and stem
            points = points[np.hypot(*(points - points[(points @ [1, -1]).argmax()]).T) > 0.07]
        middle = points[abs(points[:, 1] - 0.08) < 0.04]
        if rng.random() < 0.4 and len(middle) and np.ptp(middle[:, 0]) < 0.15:
            along = np.linspace(-1, 1, 120)[:, None] * rng.uniform(0.15, 0.28)
            points = np.vstack([points, middle.mean(axis=0) + along * [1, rng.normal(-0.08, 0.1)]])
    turn = rng.normal(0, 0.09)
    return points @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]


def smooth_field(size: tuple[int, int], cells: int, rng: np.random.Generator) -> np.ndarray:
    """Return smooth noise, mostly between 0 and 1."""
    coarse = Image.fromarray(rng.random((cells, cells), np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def draw_paper(size: tuple[int, int], rng: np.random.Generator) -> Image.Image:
    """Return plain, ruled or squared paper, tilted, in perspective and a little bowed."""
    paper = Image.new("RGB", size, tuple(rng.integers(218, 240) - rng.integers(0, [6, 8, 25])))
    directions, side = rng.choice([0, 1, 2], p=[0.4, 0.3, 0.3]), max(size)
    spacing, tilt = side * rng.uniform(0.04, 0.16), rng.normal(0, 0.07)
    colour = tuple(rng.integers(130, 200) + np.array([0, 8, 25]))
    keystone, bow = rng.normal(0, 0.04, 2) / side, rng.normal(0, 0.012) / side
    width, t = max(1, round(side * rng.uniform(0.0008, 0.003))), np.linspace(-side, side, 60)
    for axis in range(directions):
        for offset in np.arange(-side + rng.random() * spacing, side, spacing):
            line = (t + 1j * (offset + bow * t**2)) * np.exp(1j * (tilt + axis * np.pi / 2))
            line /= 1 + keystone[0] * line.real + keystone[1] * line.imag
            points = np.c_[line.real, line.imag] + np.array(size) / 2
            ImageDraw.Draw(paper).line(points.ravel().tolist(), colour, width)
    return paper


def draw_edge(paper: Image.Image, rng: np.random.Generator) -> None:
    """Add a desk or a spiral binding along a random edge."""
    flip, swap = rng.random(2) < 0.5
    across, along = paper.size[::-1] if swap else paper.size
    depth = across * rng.uniform(0.04, 0.13)

    def place(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
        points = [(across - a if flip else a, b) for a, b in points]
        return [(b, a) for a, b in points] if swap else points

    mask = Image.new("L", paper.size)
    pen = ImageDraw.Draw(mask)
    if rng.random() < 0.5:
        pen.polygon(
            place([(0, 0), (depth, 0), (depth * rng.uniform(0.4, 1.2), along), (0, along)]), 255
        )
        grain = rng.integers(120, 256, (6, 200) if rng.random() < 0.5 else (200, 6)) * rng.uniform(
            0.2, 0.7
        )
        colour = (grain[..., None] * [1, 0.75, 0.5]).astype(np.uint8)
        paper.paste(Image.fromarray(colour).resize(paper.size), mask=mask)
    else:
        pitch = along * rng.uniform(0.04, 0.1)
        for at in np.arange(0, along, pitch):
            pen.line(place([(0, at + pitch / 3), (depth, at)]), 255, round(pitch / 6))
            pen.circle(place([(depth, at)])[0], pitch / 5, 255)
        paper.paste((30, 30, 35), mask=mask)


def make_photo(
    digit: np.ndarray, is_seven: bool, rng: np.random.Generator, size: tuple[int, int] | None = None
) -> Image.Image:
    """Return one colour photo of a digit that is given as light ink on black."""
    size = size or SIZES[rng.integers(len(SIZES))]
    photo, short = draw_paper(size, rng), min(size)
    path = pen_path(digit, is_seven, rng)
    path *= short * rng.uniform(0.12, 0.65) / max(1, np.ptp(path[:, 0]))
    room = np.maximum(np.array(size) * 0.35 - abs(path).max(axis=0), 0)
    path += np.array(size) / 2 + rng.uniform(-1, 1, 2) * room

    stroke, height = Image.new("L", size), np.ptp(path[:, 1])
    radius = max(1.0, min(short * 0.0008 * 12 ** rng.random(), height / 25))
    pen = ImageDraw.Draw(stroke)
    for ends in path[KDTree(path).query_pairs(height / 110, output_type="ndarray")]:
        pen.line(ends.ravel().tolist(), 255, round(2 * radius))
        pen.circle(ends[0].tolist(), radius - 0.5, 255)
    pencil = rng.random() < 0.35
    pressure = smooth_field(size, 14, rng) * 0.4 + 0.6
    if pencil:
        pressure *= rng.uniform(0.4, 0.9) * (0.6 + 0.4 * rng.random(pressure.shape, np.float32))
    ink = (70, 70, 75) if pencil else list(INKS.values())[rng.integers(len(INKS))]
    photo.paste(
        ink, mask=Image.fromarray((np.asarray(stroke) * pressure.clip(0, 1)).astype(np.uint8))
    )
    for x, y in rng.random((rng.integers(6), 2)) * size:  # specks
        ImageDraw.Draw(photo).circle((x, y), short * rng.uniform(0.0005, 0.002), (90, 90, 90))
    if rng.random() < 0.5:
        draw_edge(photo, rng)

    y, x = (axis.astype(np.float32) / max(size) for axis in np.ogrid[: size[1], : size[0]])
    angle = float(rng.uniform(0, 2 * np.pi))
    ramp = (x - x.mean()) * np.float32(np.cos(angle)) + (y - y.mean()) * np.float32(np.sin(angle))
    shade = [
        ramp,  # light from one side
        (x - x.mean()) ** 2 + (y - y.mean()) ** 2,  # a vignette
        np.tanh((ramp - rng.uniform(-0.3, 0.3)) * rng.uniform(10, 80)),  # a phone's shadow
        smooth_field(size, 3, rng),
    ][rng.integers(4)]
    light = 1 - rng.uniform(0.15, 1 - 90 / 230) * (shade - shade.min()) / np.ptp(shade)
    blurred = np.asarray(
        photo.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 0.5 + short / 2000)))
    )
    noise = rng.standard_normal(light.shape, np.float32) * rng.uniform(1, 5)
    return Image.fromarray(
        (blurred * light[..., None] + noise[..., None]).clip(0, 255).astype(np.uint8)
    )


def main(argv: list[str] | None = None) -> None:
    """Write the photos."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="a folder of MNIST's IDX files")
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--labels", nargs="+", type=int, default=[2, 7])
    parser.add_argument(
        "--split", choices=["train", "test"], default="test", help="where the digits come from"
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)

    digits = load(args.mnist)
    labels = np.asarray(digits.labels)
    rows = np.flatnonzero(np.isin(labels, args.labels) & (digits.splits == args.split))
    if args.split == "train":
        rows = rows[len(rows) // 2 :]  # the bundled sample comes from the start
    rng = np.random.default_rng(args.seed)
    for row in track(rng.choice(rows, args.count, replace=False), "Photos"):
        folder = args.out / str(labels[row])
        folder.mkdir(parents=True, exist_ok=True)
        photo = make_photo(digits.images[row], labels[row] == 7, rng)
        photo.save(folder / f"{row}.jpg", quality=int(rng.integers(60, 95)))


if __name__ == "__main__":
    main()
