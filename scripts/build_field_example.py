"""Compose the example of fields in data/fields from the ten writers' digits.

    python scripts/build_field_example.py WRITERS data/fields

WRITERS has a folder for each writer, and in it a folder for each digit.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont

from digitfuzz import load
from digitfuzz.preprocessing import find_ink

ROWS, HEIGHT = 44, 24  # of a field and of its digits, in pixels
FONT = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
# Rows whose value is typed wrongly, and how.
SLIPS = {
    7: lambda value: value[:-1] + str((int(value[-1]) + 4) % 10),
    31: lambda value: value[1:],
    58: lambda value: value[1] + value[0] + value[2:],
    84: lambda value: value[0] + value,
}


def compose(
    value: str, draw_digit: Callable[[int], np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Return a picture of a value, whose digits may touch. `draw_digit` gives a digit's ink."""
    canvas, x = np.zeros((ROWS, HEIGHT * (2 * len(value) + 2))), int(rng.integers(4, 14))
    for sign in value:
        if sign.isdigit():
            digit = Image.fromarray(np.float32(draw_digit(int(sign))))
            height = round(HEIGHT * rng.uniform(0.9, 1.15))
            width = min(round(digit.width * height / digit.height) + 1, 2 * HEIGHT)
            ink = np.asarray(digit.resize((width, height), Image.Resampling.BILINEAR))
        elif sign not in "-,.":
            size = round(HEIGHT * rng.uniform(1.2, 1.5))
            # The reader has never seen Pillow's own font, but that has little beyond ASCII.
            font = (
                ImageFont.load_default(size) if sign.isascii() else ImageFont.truetype(FONT, size)
            )
            mark = Image.new("L", (round(font.getlength(sign)) + 1, ROWS - 4))
            ImageDraw.Draw(mark).text((0, (ROWS + HEIGHT) // 2 - 3), sign, 255, font, "ls")
            ink = np.asarray(mark)
        else:
            mark = Image.new("F", (14 if sign == "-" else 8, HEIGHT + 6))
            ends = {"-": [2, 15, 11, 14], ",": [5, 24, 2, 29], ".": [3, 25, 5, 25]}[sign]
            ImageDraw.Draw(mark).line(ends, 1, 3 if sign == "." else 2)
            ink = np.asarray(mark)
        top = (ROWS - len(ink)) // 2 + int(rng.integers(-1, 2))
        box = canvas[top : top + len(ink), x : x + ink.shape[1]]
        np.maximum(box, ink / ink.max(), out=box)
        x += ink.shape[1] + int(rng.integers(-1, 5))
    canvas[ROWS - 6] = np.maximum(canvas[ROWS - 6], 0.4)  # the form's rule
    return (240 - 30 * np.round(7 * canvas[:, : x + 8])).astype(np.uint8)


def _take(unused: Any, digit: int) -> np.ndarray:
    return unused[digit].pop()


def main() -> None:
    """Write the pictures and their table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers")
    parser.add_argument("out", type=Path)
    args, rng = parser.parse_args(), np.random.default_rng(0)
    digits = load(args.writers, pattern="{writer}/{label}/*")
    rows: list[tuple[str, str, str]] = []
    (args.out / "pictures").mkdir(parents=True)
    for writer in np.unique(np.asarray(digits.writers)):
        own = digits.subset(digits.writers == writer)
        unused = [[find_ink(image).tone for image in own.select(k).images] for k in range(10)]
        for _ in range(10):
            value = f"{rng.integers(10, 100)}.{rng.integers(100):02}"[: rng.integers(4, 6)]
            path = f"pictures/{len(rows):02}.png"
            picture = compose(value.replace(".", ","), partial(_take, unused), rng)
            Image.fromarray(picture).save(args.out / path, optimize=True)
            rows.append((path, SLIPS.get(len(rows), str)(value), writer))
    table = pd.DataFrame(rows, columns=["path", "value", "writer"])
    table.to_csv(args.out / "fields.csv", index=False)


if __name__ == "__main__":
    main()
