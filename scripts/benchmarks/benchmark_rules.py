"""Turn off each rule for judging labels and outliers, on the case that it is there for."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from _trials import draw, mislabel

from digitfuzz import Digits, analyze, load

CHANCES, VERDICTS = "digitfuzz._statistics._chances.", "digitfuzz.analysis._verdicts."
Case = Callable[[Digits, np.random.Generator], tuple[Digits, np.ndarray]]


def moved(classes: tuple[int, ...], n: int, rate: float, kind: str) -> Case:
    """Return a case with planted wrong labels."""

    def case(mnist: Digits, rng: np.random.Generator) -> tuple[Digits, np.ndarray]:
        truth = draw(mnist.select(*classes), n, rng)
        digits = mislabel(truth, rate, kind, rng)
        return digits, np.asarray(digits.labels != truth.labels)

    return case


def painted(mnist: Digits, rng: np.random.Generator) -> tuple[Digits, np.ndarray]:
    """Hide nine rows of each of 1,500 digits. All labels stay right."""
    digits = draw(mnist, 1500, rng)
    images = np.array(list(digits.images))
    for image, top in zip(images, rng.integers(4, 16, len(images)), strict=True):
        image[top : top + 9] = 0
    return load(images, digits.labels), np.zeros(len(images), bool)


def strays(mnist: Digits, rng: np.random.Generator) -> tuple[Digits, np.ndarray]:
    """Give other digits a tenth of 600 places among the 2s and 7s."""
    own, other = draw(mnist.select(2, 7), 540, rng), draw(mnist.select(0, 3, 4, 5, 6, 8), 60, rng)
    labels = np.r_[np.asarray(own.labels), rng.choice((2, 7), 60)]
    return load([*own.images, *other.images], labels), np.arange(600) >= 540


def even_slips(origins: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Take all kinds of slip to be equally likely."""
    return (np.arange(origins.shape[1]) != codes[:, None]) / (origins.shape[1] - 1)


TEN = tuple(range(10))
RULES: dict[str, tuple[Case, str, str, Any]] = {
    "common slips": (
        moved(TEN, 1500, 0.05, "look-alike"),
        "mislabelled",
        CHANCES + "_slips",
        even_slips,
    ),
    "prior on T": (
        moved((4, 9), 150, 0.05, "random"),
        "mislabelled",
        CHANCES + "_LOG_SHARPNESS_SPREAD",
        np.inf,
    ),
    "confident misreadings": (painted, "mislabelled", CHANCES + "_WEAK", 1.0),
    "strays": (strays, "outlier", VERDICTS + "_STRAY_EXCESS", np.inf),
}


def main(argv: list[str] | None = None) -> None:
    """Print, with each rule and without, how many digits get its verdict rightly and wrongly."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's IDX files")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args(argv)
    mnist = load(args.mnist).select(split="train")
    for name, (case, verdict, target, value) in RULES.items():
        cases = [case(mnist, np.random.default_rng(seed)) for seed in range(args.draws)]
        faulty = np.concatenate([faults for _, faults in cases])
        for state, context in (("with", nullcontext()), ("without", patch(target, value))):
            with context:
                runs = [analyze(digits, reference=None) for digits, _ in cases]
            flagged = np.concatenate([run.samples.verdict == verdict for run in runs])
            found, false = np.sum(flagged & faulty), np.sum(flagged & ~faulty)
            print(f"{name}, {state}: {found} of {faulty.sum()} found, {false} falsely", flush=True)


if __name__ == "__main__":
    main()
