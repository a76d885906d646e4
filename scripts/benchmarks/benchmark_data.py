"""Measure, by `analyze` with its defaults, how well pictures of many kinds are read."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from digitfuzz import Analysis, Digits, analyze, load, load_sample


def read(path: Path) -> Digits:
    """Load a collection, which may have a folder for each writer."""
    by_writer = path.is_dir() and any(path.glob("*/[0-9]/*"))
    return load(path, pattern="{writer}/{label}/*" if by_writer else None)


def share(name: str, among: pd.Series | np.ndarray) -> None:
    """Print one line of the table."""
    print(f"{name}: {among.mean():.2%} ({among.sum():,} of {len(among):,})", flush=True)


def is_misread(table: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    """Tell which digits are misread. One that is called unreadable counts as misread."""
    same = table.predicted.astype("string") == np.asarray(labels).astype(str)
    return ~same.fillna(False).to_numpy(bool)


def own(path: Path) -> None:
    """Print a collection's error out of fold and on its test digits, and its false alarms."""
    result = analyze(read(path))
    samples = result.samples
    print(f"{path.name}: recipe {result.summary['settings']['features']}")
    for split, rows in samples.groupby("split", sort=False):
        name = "out of fold" if split == "train" else split
        share(f"{path.name}, {name}, misread", is_misread(rows, rows.label))
    for cause in ("blank", "several digits"):
        share(f"{path.name}, called {cause}", samples.cause == cause)
    share(f"{path.name}, with any cause", samples.cause.notna())
    share(f"{path.name}, not clear", samples.verdict != "clear")
    share(f"{path.name}, accused", samples.verdict == "mislabelled")


def on_own_paper(path: Path, count: int = 2000) -> None:
    """Plant 5% of wrong labels, hatch each label's paper at its own angle, and look for them."""
    digits, rng = load(path).subset(slice(count)), np.random.default_rng(0)
    classes, codes = np.unique(np.asarray(digits.labels), return_inverse=True)
    wrong = rng.random(len(codes)) < 0.05
    codes[wrong] = (codes[wrong] + rng.integers(1, len(classes), wrong.sum())) % len(classes)
    pictures = []
    for image, angle in zip(digits.images, np.pi * codes / len(classes), strict=True):
        ink = np.pad(image / image.max(), 6)  # light on dark, as MNIST's is
        y, x = np.indices(ink.shape)
        hatching = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 2 * np.pi)) > 0.5
        pictures.append(200 - 150 * np.maximum(ink, 0.12 * hatching))
    for features in ("auto", "tone", "whole"):
        samples = analyze(load(pictures, classes[codes]), features=features, reference=None).samples
        found = samples.verdict[wrong] == "mislabelled"
        share(f"{path.name} on each class's own paper, {features}, wrong labels found", found)


def foreign(run: Analysis, path: Path) -> None:
    """Print the error of a run on digits from elsewhere, and how many it finds strange."""
    digits = read(path)
    found = run.predict(digits)
    share(f"bundled sample → {path}, misread", is_misread(found, np.asarray(digits.labels)))
    unnoticed = is_misread(found, np.asarray(digits.labels)) & (found.verdict == "clear")
    share(f"bundled sample → {path}, misread and clear", unnoticed)
    share(f"bundled sample → {path}, outliers", found.verdict == "outlier")


def side_by_side(path: Path, count: int = 1000) -> Digits:
    """Return pictures of two digits each, from the last digits of a collection of one size."""
    images = list(load(path).images[-2 * count :])
    return load([np.hstack(pair) for pair in zip(images[::2], images[1::2], strict=True)])


def main(argv: list[str] | None = None) -> None:
    """Print a line for each figure."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name, text in {
        "own": "analysed by itself",
        "foreign": "read by a run on the bundled sample",
        "blank": "pictures that should be called blank",
        "several": "pictures that should be called several digits",
        "numbers": "pictures of whole numbers, none of which should be one clear digit",
        "paper": "digits to put on a paper for each class, with some wrong labels",
        "pairs": "digits to set side by side, which should be called several digits",
    }.items():
        parser.add_argument(
            f"--{name}", nargs="+", default=[], type=Path, metavar="DATA", help=text
        )
    args = parser.parse_args(argv)

    for path in args.own:
        own(path)
    for path in args.paper:
        on_own_paper(path)
    if not (args.foreign or args.blank or args.several or args.numbers or args.pairs):
        return
    run = analyze(load_sample())
    for path in args.foreign:
        foreign(run, path)
    for path in args.numbers:
        share(f"{path}, read as one clear digit", run.predict(load(path)).verdict == "clear")
    for paths, reader, cause, name in (
        (args.blank, load, "blank", "{}"),
        (args.several, load, "several digits", "{}"),
        (args.pairs, side_by_side, "several digits", "{}, two side by side"),
    ):
        for path in paths:
            share(f"{name.format(path)}, called {cause}", run.predict(reader(path)).cause == cause)


if __name__ == "__main__":
    main()
