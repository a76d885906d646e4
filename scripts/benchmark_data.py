"""Measure error on other people's digits and on photos, with nothing tuned."""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline

from digitfuzz import Digits, FuzzyHyperplaneSVC, load, load_sample
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

MODEL = make_pipeline(
    DigitNormalizer(), GradientFeatures(), OneVsOneClassifier(FuzzyHyperplaneSVC())
)


def error(train: Digits, test: Digits) -> float:
    """Return the share of `test` that a model trained on `train` gets wrong."""
    return 1 - MODEL.fit(train.images, train.labels).score(test.images, test.labels)


def main(argv: list[str] | None = None) -> None:
    """Print a line for each collection."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--own",
        nargs="*",
        default=[],
        type=Path,
        metavar="DATA",
        help="train on its own training split, or cross-validate",
    )
    parser.add_argument(
        "--foreign",
        nargs="*",
        default=[],
        type=Path,
        metavar="DATA",
        help="train on the same classes of the bundled sample",
    )
    args = parser.parse_args(argv)

    for path in args.own:
        digits = load(path)
        if "test" in digits.splits:
            rate = error(digits.select(split="train"), digits.select(split="test"))
            print(f"{path.name}, train → test: {rate:.2%}")
        else:
            folds = StratifiedKFold(5, shuffle=True, random_state=0)
            rate = 1 - cross_val_score(MODEL, digits.images, digits.labels, cv=folds).mean()
            print(f"{path.name}, five-fold: {rate:.2%}")
    for path in args.foreign:
        start = time.perf_counter()
        digits = load(path)
        seconds = time.perf_counter() - start
        sample = load_sample().select(*np.unique(np.asarray(digits.labels)))
        MODEL.fit(sample.images, sample.labels)
        start = time.perf_counter()
        rate = 1 - MODEL.score(digits.images, digits.labels)
        speed = len(digits) / (seconds + time.perf_counter() - start)
        print(f"bundled sample → {path.name}: {rate:.2%} of {len(digits)}, {speed:.1f} a second")


if __name__ == "__main__":
    main()
