"""Measure `cut` on composed sheets, on photos with keys, and on one large scan.

python scripts/benchmarks/benchmark_sheets.py WRITERS [--photos FOLDER --cells FOLDER]
    [--seeds 100 101]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from make_sheets import Composed, Glyphs, Style, compose, invent_script, read_glyphs
from skimage.measure import points_in_poly

import digitfuzz
from digitfuzz._sheets import cut
from digitfuzz._sheets._cells import Layout
from digitfuzz._sheets._cut import find_layout

WHOLE = 0.9  # of a digit's ink must be in its picture, or it counts as split
SCAN = Style(rows=40, columns=32, cell=82, aspect=1.8, fill=0.7, tilt=0.7, empty=0.02, notes=True)
PHOTO = Style(cell=90, tilt=-7, perspective=0.2, curl=0.15, desk=True, shadow=0.45, noise=4)
STYLES = {
    "grid, scanned": SCAN,
    "grid, faint and broken": replace(SCAN, line_ink=0.2, broken=0.4, tilt=-1.3),
    "grid, 1-bit, overfull": replace(SCAN, line_width=1, broken=0.3, one_bit=True, fill=0.9),
    "grid, photographed": replace(PHOTO, rows=14, columns=11, empty=0.1),
    "grid, cropped": Style(rows=10, columns=15, margin=-0.08, tilt=0.3),
    "grid, ruled by hand": Style(rows=7, columns=6, cell=130, uneven=0.05, tilt=3, line_width=4),
    "grid, few cells": Style(rows=2, columns=3, cell=150, tilt=12),
    "grid, one row": Style(rows=1, columns=10, cell=100, tilt=-1),
    "separate boxes": Style("boxes", 10, 12, 90, fill=0.5, tilt=1),
    "plain, scanned": Style("plain", 40, 32, 82, aspect=1.5, fill=0.55, tilt=1, slope=0.15),
    "plain, photographed": replace(PHOTO, kind="plain", fill=0.5, slope=0.25, empty=0.1),
    "plain, few digits": Style("plain", 2, 4, 160, fill=0.5, tilt=-4),
    "lined, scanned": Style("lined", 20, 16, 80, fill=0.55, line_ink=0.35, tilt=-1),
    "lined, photographed": replace(PHOTO, kind="lined", fill=0.5, line_ink=0.3),
    "squared": Style("squared", 10, 12, 110, fill=0.55, line_ink=0.2, tilt=2),
    "mosaic, large": Style("mosaic", 50, 100, 20, fill=0.75, jitter=0.02),
    "mosaic, small": Style("mosaic", 10, 7, 28, fill=0.7, jitter=0.02, empty=0.05),
}


@dataclass(frozen=True)
class Score:
    """How a composed sheet was cut."""

    digits: int
    lost: int  # or split, or in a row or column not its own
    extra: int  # empty cells that were taken for digits
    fits: bool  # whether it has the rows and cells of its key


def score(sheet: Composed, layout: Layout | None) -> Score:
    """Compare the cells with where each digit's ink really is."""
    written = np.array([label != "-" for row in sheet.key for label in row])
    if layout is None or list(map(len, layout.rows)) != list(map(len, sheet.key)):
        return Score(written.sum(), written.sum(), 0, False)
    y, x = np.nonzero(sheet.owners)
    owners, ink = sheet.owners[y, x] - 1, np.column_stack([x, y]) + 0.5
    cells = [cell for row in layout.rows for cell in row]
    whole = sum(
        not cells[k].empty and points_in_poly(ink[owners == k], cells[k].corners).mean() >= WHOLE
        for k in np.unique(owners)
    )
    extra = sum(not cells[k].empty for k in np.flatnonzero(~written))
    return Score(written.sum(), written.sum() - whole, extra, True)


def composed_sheets(writers: list[Glyphs], seeds: list[int]) -> None:
    """Print what is lost on each kind of sheet, written by people and in an invented script."""
    print(f"{'':24}{'digits':>8}{'lost':>6}{'extra':>6}{'refused':>8}   (then the invented script)")
    totals = np.zeros((2, 4), int)
    for number, (name, style) in enumerate(STYLES.items()):
        sums = np.zeros((2, 4), int)
        for seed in seeds:
            for k, glyphs in enumerate(
                (writers[(seed + number) % len(writers)], invent_script(seed))
            ):
                sheet = compose(glyphs, style, seed)
                found = score(sheet, find_layout(np.asarray(sheet.picture.convert("L"))))
                sums[k] += found.digits, found.lost, found.extra, not found.fits
        totals += sums
        print(
            f"{name:24}" + "{:8}{:6}{:6}{:8}".format(*sums[0]) + "{:8}{:6}{:6}{:8}".format(*sums[1])
        )
    for name, (digits, lost, _, _) in zip(("People", "Invented"), totals, strict=True):
        print(f"{name}: {lost} of {digits} lost, split or on a refused sheet ({lost / digits:.2%})")


def photos(folder: Path, cells: Path | None) -> None:
    """Print how many photos fit their keys, and how well a run on `cells` reads them."""
    digits = cut(folder, key=folder)
    print(f"Photos: {len(digits.notes)} fit, {len(digits.skipped)} refused, {len(digits)} digits")
    if cells:
        read = digitfuzz.analyze(digitfuzz.load(cells)).predict(digits).predicted
        print(f"Read correctly: {np.mean(read.astype(str) == np.asarray(digits.labels, str)):.2%}")


def large_scan(glyphs: Glyphs) -> None:
    """Print the time and memory of the whole command."""
    with tempfile.TemporaryDirectory() as folder:
        picture = compose(glyphs, SCAN).picture
        picture.save(scan := f"{folder}/scan.png", compress_level=1)
        command = [sys.executable, "-m", "digitfuzz", "cut", scan, "--out", f"{folder}/out"]
        start = time.perf_counter()
        usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
    print(
        f"A scan of {picture.width} × {picture.height}: {time.perf_counter() - start:.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"
    )


def main() -> None:
    """Print every figure."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("writers", type=Path, nargs="+", help="each has a folder per class")
    parser.add_argument("--photos", type=Path, help="NAME.jpg with its key, NAME.txt")
    parser.add_argument("--cells", type=Path, help="labelled digits like those in the photos")
    parser.add_argument("--seeds", type=int, nargs="*", default=[100, 101])
    args = parser.parse_args()
    writers = [read_glyphs([folder]) for folder in args.writers]
    large_scan(writers[0])
    if args.photos:
        photos(args.photos, args.cells)
    if args.seeds:
        composed_sheets(writers, args.seeds)


if __name__ == "__main__":
    main()
