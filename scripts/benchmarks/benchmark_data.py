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


def is_wrong(table: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    """Tell which digits are misread. One that is called unreadable counts as misread."""
    same = table.predicted.astype("string") == np.asarray(labels).astype(str)
    return ~same.fillna(False).to_numpy(bool)


def own(path: Path) -> None:
    """Print a collection's error out of fold and on its test digits, and its false alarms."""
    samples = analyze(read(path)).samples
    for split, rows in samples.groupby("split", sort=False):
        name = "out of fold" if split == "train" else split
        share(f"{path.name}, {name}, wrong", is_wrong(rows, rows.label))
    share(f"{path.name}, called blank or several", samples.cause.isin(["blank", "several digits"]))


def foreign(run: Analysis, path: Path) -> None:
    """Print the error of a run on digits from elsewhere, and how many it finds strange."""
    digits = read(path)
    found = run.predict(digits)
    share(f"bundled sample → {path}, wrong", is_wrong(found, np.asarray(digits.labels)))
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
        "pairs": "digits to set side by side, which should be called several digits",
    }.items():
        parser.add_argument(
            f"--{name}", nargs="+", default=[], type=Path, metavar="DATA", help=text
        )
    args = parser.parse_args(argv)

    for path in args.own:
        own(path)
    if not (args.foreign or args.blank or args.several or args.pairs):
        return
    run = analyze(load_sample())
    for path in args.foreign:
        foreign(run, path)
    for paths, reader, cause, name in (
        (args.blank, load, "blank", "{}"),
        (args.several, load, "several digits", "{}"),
        (args.pairs, side_by_side, "several digits", "{}, two side by side"),
    ):
        for path in paths:
            share(f"{name.format(path)}, called {cause}", run.predict(reader(path)).cause == cause)


if __name__ == "__main__":
    main()
