"""Compose sheets of digits, as scans and photos of them look, together with their keys.

python scripts/benchmarks/make_sheets.py DIGITS OUT.png --kind grid --rows 10 --columns 12 --tilt 1
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

Glyphs = Mapping[str, Sequence[np.ndarray]]  # by label: ink from 0 to 255, cropped to the ink
KINDS = ("grid", "boxes", "plain", "lined", "squared", "mosaic")


@dataclass(frozen=True)
class Style:
    """What a sheet is like. Lengths are in cell heights unless they say otherwise."""

    kind: str = "grid"
    rows: int = 10
    columns: int = 8
    cell: int = 64  # pixels
    aspect: float = 1.0  # of a cell: width over height
    fill: float = 0.6  # the size of a digit
    jitter: float = 0.06  # of a digit's place
    slope: float = 0.0  # how far the end of a row strays, each row in its own way
    empty: float = 0.0  # the share of cells
    margin: float = 1.5  # below 0, the outer lines are cropped off
    line_width: int = 2  # pixels
    line_ink: float = 0.8
    broken: float = 0.0  # the share of each line that is missing
    uneven: float = 0.0  # of a line's place, as when it is ruled by hand
    notes: bool = False  # stray writing in the margins
    tilt: float = 0.0  # degrees
    perspective: float = 0.0  # how much narrower the far side is
    curl: float = 0.0
    desk: bool = False
    shadow: float = 0.0
    noise: float = 2.0  # grey levels
    one_bit: bool = False


@dataclass(frozen=True)
class Composed:
    """A sheet, and the truth about it."""

    picture: Image.Image
    key: list[list[str]]  # "-" for an empty cell of a grid
    owners: np.ndarray  # for each pixel of ink, its cell's place in the key, from 1


def read_glyphs(folders: Sequence[Path]) -> Glyphs:
    """Read dark digits on light paper, each labelled by the folder that holds it."""
    glyphs: dict[str, list[np.ndarray]] = {}
    for path in sorted(path for folder in folders for path in folder.rglob("*.png")):
        with Image.open(path) as picture:
            grey = np.asarray(picture.convert("L"), float)
        ink = np.clip(1 - grey / np.median(grey), 0, 1)
        if ink.max() > 0.2:
            glyphs.setdefault(path.parent.name, []).append(cropped(255 * ink))
    return glyphs


def cropped(ink: np.ndarray) -> np.ndarray:
    """Return the box that holds the ink."""
    y, x = np.nonzero(ink > 0.3 * ink.max())
    return ink[y.min() : y.max() + 1, x.min() : x.max() + 1].astype(np.uint8)


def invent_script(seed: int, side: int = 96) -> Glyphs:
    """Draw ten digits of a script that has round and separate strokes, and a dot for zero."""
    rng = np.random.default_rng(seed)
    glyphs: dict[str, list[np.ndarray]] = {}
    for label in range(10):
        arcs = rng.uniform((0.35, 0.35, 0.18, 0, 170), (0.65, 0.65, 0.3, 360, 340), (3, 5))
        for _ in range(20):
            picture = Image.new("L", (side, side))
            pen = ImageDraw.Draw(picture)
            for x, y, radius, start, sweep in arcs * rng.normal(1, 0.06, arcs.shape):
                box = side * np.array([x - radius, y - radius, x + radius, y + radius])
                pen.arc(box.tolist(), start, start + sweep, 220, side // 18)
            if label % 3 == 1:
                left, top, right, _ = picture.getbbox() or (0, 0, 0, 0)
                pen.circle(((left + right) / 2, max(top - side / 10, 4)), side / 22, 220)
            if label == 0:
                picture.paste(0, (0, 0, side, side))
                pen.circle((side / 2, side / 2), side * rng.uniform(0.08, 0.11), 220)
            ink = np.asarray(picture)
            glyphs.setdefault(str(label), []).append(cropped(ink) if label else ink[8:-8, 8:-8])
    return glyphs


def compose(glyphs: Glyphs, style: Style, seed: int = 0) -> Composed:
    """Write a row of each class in turn, and scan or photograph the page."""
    rng = np.random.default_rng(seed)
    cell = np.array([round(style.cell * style.aspect), style.cell])
    margin = 0 if style.kind == "mosaic" else round(style.margin * style.cell)
    width, height = cell * (style.columns, style.rows) + 2 * margin
    ink, owners = np.zeros((height, width), np.uint8), np.zeros((height, width), np.uint16)
    key: list[list[str]] = []
    for row in range(style.rows):
        label = sorted(glyphs)[row % len(glyphs)]
        pile = rng.permutation(len(glyphs[label]))  # so that a row has no copies
        slope = rng.uniform(-1, 1) * style.slope * style.cell / style.columns
        key.append([])
        for column in range(style.columns):
            if column and rng.random() < style.empty:
                key[-1] += ["-"] * (style.kind in ("grid", "boxes", "mosaic"))
                continue
            key[-1].append(label)
            centre = margin + cell * (column + 0.5, row + 0.5) + (0, slope * column)
            centre += rng.normal(0, style.jitter, 2).clip(-0.2, 0.2) * style.cell
            glyph = glyphs[label][pile[column % len(pile)]]
            size = style.fill * style.cell * rng.uniform(0.85, 1.15)
            box, written = _write(ink, glyph, centre, size)
            owners[box][written > 0.4 * written.max()] = sum(map(len, key))
    if style.kind == "mosaic":
        return Composed(Image.fromarray(ink), key, owners)
    if style.notes:
        for k, label in enumerate(rng.choice(sorted(glyphs), 6)):
            along = margin + style.cell * (1 + 0.5 * k)
            for centre in ((along, 0.5 * margin), (width - 0.5 * margin, along)):
                _write(ink, glyphs[label][0], np.array(centre), 0.5 * style.cell)
    ink = np.maximum(ink, _rule(style, ink.shape, cell, margin, rng))
    paper = Image.fromarray(255 - ink).point(lambda tone: 0.94 * tone)
    picture = _expose(_lay(paper, style, 70 if style.desk else 240), style, rng)
    return Composed(picture, key, np.asarray(_lay(Image.fromarray(owners).convert("I"), style, 0)))


def _write(
    ink: np.ndarray, glyph: np.ndarray, centre: np.ndarray, size: float
) -> tuple[tuple[slice, slice], np.ndarray]:
    shape = np.maximum(np.rint(np.array(glyph.shape[::-1]) * size / max(glyph.shape)), 1)
    width, height = shape.astype(int)
    left, top = np.clip(centre - shape / 2, 0, ink.shape[::-1] - shape).astype(int)
    written = np.asarray(Image.fromarray(glyph).resize((width, height), Image.Resampling.HAMMING))
    box = np.s_[top : top + height, left : left + width]
    ink[box] = np.maximum(ink[box], written)
    return box, written


def _rule(
    style: Style, shape: tuple[int, ...], cell: np.ndarray, margin: int, rng: np.random.Generator
) -> np.ndarray:
    """Return the ink of the printed lines."""
    height, width = shape
    xs = margin + cell[0] * np.arange(style.columns + 1)
    ys = margin + cell[1] * np.arange(style.rows + 1)
    lines = []
    if style.kind == "grid":
        lines = [(xs[0], y, xs[-1], y) for y in ys] + [(x, ys[0], x, ys[-1]) for x in xs]
    elif style.kind == "boxes":
        for left, top in np.array([(x, y) for x in xs[:-1] for y in ys[:-1]]) + 0.08 * cell:
            right, bottom = (left, top) + 0.84 * cell
            lines += [(left, y, right, y) for y in (top, bottom)]
            lines += [(x, top, x, bottom) for x in (left, right)]
    elif style.kind == "lined":  # the digits stand on the lines, beside a margin
        lines = [(0, y, width, y) for y in ys - (0.5 - style.fill / 2) * style.cell]
        lines.append((0.8 * margin, 0, 0.8 * margin, height))
    elif style.kind == "squared":  # the squares are smaller than the digits
        lines = [(0, y, width, y) for y in np.arange(0, height, 0.37 * style.cell)]
        lines += [(x, 0, x, height) for x in np.arange(0, width, 0.37 * style.cell)]
    picture = Image.new("L", (width, height))
    pen = ImageDraw.Draw(picture)
    for line in lines:
        start, end = np.reshape(line + rng.normal(0, style.uneven * style.cell, 4), (2, 2))
        tone = round(255 * style.line_ink * rng.uniform(0.7, 1))
        dashes = round(np.hypot(*(end - start)) / (0.15 * style.cell)) if style.broken else 1
        stops = np.linspace(start, end, dashes + 1)
        for k in np.flatnonzero(rng.random(dashes) >= style.broken * rng.uniform(0.6, 1.4)):
            pen.line(stops[k : k + 2].ravel().tolist(), tone, style.line_width)
    return np.asarray(picture)


def _lay(page: Image.Image, style: Style, around: int, patches: int = 16) -> Image.Image:
    """Tilt, foreshorten and curl a page."""
    size = np.array(page.size)
    turn = np.radians(style.tilt)
    room = abs(np.sin(turn)) * size[::-1] * (style.margin > 0) + 0.25 * size * style.desk
    out = (size + room).astype(int)
    xs, ys = (np.linspace(0, side, patches + 1).astype(int) for side in out)
    seen = np.stack(np.meshgrid(xs, ys), axis=-1) - out / 2
    flat = seen @ np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    flat /= 1 + style.perspective * (flat @ (0.4, 1) / size.max())[..., None]
    x, y = np.moveaxis(flat / size, -1, 0)
    flat[..., 1] += style.curl * style.cell * np.cos(4 * x + 0.7) * (1 - y)
    flat += size / 2
    mesh = [
        (
            (xs[j], ys[i], xs[j + 1], ys[i + 1]),
            flat[[i, i + 1, i + 1, i], [j, j, j + 1, j + 1]].ravel().tolist(),
        )
        for i in range(patches)
        for j in range(patches)
    ]
    smooth = Image.Resampling.BILINEAR if page.mode == "L" else Image.Resampling.NEAREST
    return page.transform(tuple(out), Image.Transform.MESH, mesh, smooth, fillcolor=around)


def _expose(page: Image.Image, style: Style, rng: np.random.Generator) -> Image.Image:
    """Add blur, shadow and noise."""
    grey = np.asarray(page.filter(ImageFilter.GaussianBlur(0.5)), np.float32)
    if style.shadow:
        shade = Image.fromarray(rng.integers(2, size=(5, 5)).astype(np.float32))
        grey *= 1 - style.shadow * np.asarray(shade.resize(page.size, Image.Resampling.BICUBIC))
    grey += style.noise * rng.standard_normal(grey.shape, np.float32)
    return Image.fromarray(grey > 190 if style.one_bit else grey.clip(0, 255).astype(np.uint8))


def main() -> None:
    """Write a sheet, and its key beside it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("digits", type=Path, help="PNGs, dark on light, in a folder per class")
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=KINDS, default=Style.kind)
    for field in fields(Style)[1:]:
        flag = "--" + field.name.replace("_", "-")
        if field.type is bool:
            parser.add_argument(flag, action="store_true")
        else:
            parser.add_argument(flag, type=field.type, default=field.default)
    args = parser.parse_args()
    style = Style(**{field.name: getattr(args, field.name) for field in fields(Style)})
    sheet = compose(read_glyphs([args.digits]), style, args.seed)
    sheet.picture.save(args.out, optimize=True)
    args.out.with_suffix(".txt").write_text("".join(" ".join(row) + "\n" for row in sheet.key))


if __name__ == "__main__":
    main()
