"""Measure the ready reader on labelled digits that it has not seen."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from digitfuzz import load, predict


def reading(path: Path) -> None:
    """Print the error on a source's test digits, or on all if it has none, and what is flagged."""
    digits = load(path)
    if "test" in digits.splits:
        digits = digits.select(split="test")
    table = predict(digits)
    misread = (table.predicted != digits.labels).fillna(True).to_numpy(bool)
    flagged = (table.verdict != "clear").to_numpy()
    print(
        f"{path.name}: {misread.mean():.2%} of {len(digits):,} misread, and "
        f"{table.p_misread.mean():.2%} expected. Not clear: {flagged.mean():.1%} of the digits, "
        f"and {flagged[misread].sum():,} of the {misread.sum():,} misread.",
        flush=True,
    )


def one_photo(photo: Path, run: Path, repeats: int = 7) -> None:
    """Print the command's time with the ready reader, as a ratio to its time with a run."""

    def seconds(*paths: Path) -> float:
        start, command = time.perf_counter(), [sys.executable, "-m", "digitfuzz", "predict"]
        subprocess.run([*command, *paths], check=True, capture_output=True)
        return time.perf_counter() - start

    ready, stored = np.min([(seconds(photo), seconds(run, photo)) for _ in range(repeats)], axis=0)
    print(f"One photo: {ready:.2f} s, which is {ready / stored:.2f} times that of the run.")


def main(argv: list[str] | None = None) -> None:
    """Print a line for each source."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, metavar="DATA")
    parser.add_argument("--photo", nargs=2, type=Path, metavar=("PHOTO", "RUN"), help="to time")
    args = parser.parse_args(argv)
    for path in args.data:
        reading(path)
    if args.photo:
        one_photo(*args.photo)


if __name__ == "__main__":
    main()
