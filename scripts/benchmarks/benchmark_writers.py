"""Measure what the analysis says of writers, and of somebody else's model."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _trials import mislabel
from sklearn.linear_model import LogisticRegression

from digitfuzz import Digits, analyze, load

_OTHERS = 15_000  # digits of other writers, on which each promise is checked


def new_writers(train: Digits, count: int, target: float, rng: np.random.Generator) -> dict:
    """Analyse some writers' digits, and test on other writers'."""
    writers = np.asarray(train.writers)
    ours = np.isin(writers, rng.choice(np.unique(writers), count, replace=False))
    digits, others = (
        train.subset(ours),
        train.subset(rng.choice(np.flatnonzero(~ours), _OTHERS, False)),
    )
    summary: Any = analyze(digits, test=others, max_error=target).summary
    at_random: Any = analyze(replace(digits, writers=None)).summary
    return {
        "writers": count,
        "random folds": at_random["train"]["error"],
        "reported": summary["train"]["error"],
        "on others": summary["test"]["error"],
        "interval holds": summary["train"]["error_low"]
        <= summary["test"]["error"]
        <= summary["train"]["error_high"],
        "bound supported": summary["band"]["supported"],
        "bound holds": summary["band"]["supported"]
        and summary["test"]["error_outside_band"] <= target,
    }


def folds(args: argparse.Namespace) -> None:
    """Print the mean over ten draws of 20 and of 50 writers."""
    train, rng = (
        load(args.mnist, writers=args.mnist_writers).select(split="train"),
        np.random.default_rng(0),
    )
    rows = [new_writers(train, count, args.max_error, rng) for count in (20, 50) for _ in range(10)]
    print(pd.DataFrame(rows).groupby("writers").mean().round(4).to_string())


def swaps(args: argparse.Namespace) -> None:
    """Swap each writer's 3s and 4s in turn."""
    digits = load(args.writers, pattern="{writer}/{label}/*")
    labels, honest = np.asarray(digits.labels), analyze(digits)
    print(f"No swap: {honest.summary['swaps']}, {honest.samples.verdict.value_counts().to_dict()}")
    for writer in np.unique(np.asarray(digits.writers)):
        swapped = (digits.writers == writer) & np.isin(labels, (3, 4))
        result = analyze(replace(digits, labels=np.where(swapped, 7 - labels, labels)))
        accused = result.samples.verdict == "mislabelled"
        print(
            f"{writer}: rank {result.find_writer(writer) + 1}, {accused[swapped].mean():.0%} "
            f"mislabelled, {accused[~swapped].sum()} others accused, {result.summary['swaps']}"
        )


def blame(args: argparse.Namespace) -> None:
    """Blame the test errors of a logistic regression on pixels, with 2% of labels changed."""
    mnist = load(args.mnist)
    train, test = mnist.select(split="train"), mnist.select(split="test")
    X, X_test = (part.images.reshape(len(part), -1) / np.float32(255) for part in (train, test))
    theirs = LogisticRegression(C=0.1, tol=1e-3, max_iter=1000).fit(X, train.labels).predict(X_test)
    spoilt = mislabel(test, 0.02, "random", np.random.default_rng(0))
    result = analyze(train, test=spoilt, predictions=dict(zip(test.ids, theirs, strict=True)))
    blames, changed = result.samples.blame[len(train) :], spoilt.labels != test.labels
    print(result)
    for name, rows in (
        ("Changed labels", changed),
        ("True errors", ~changed & (theirs != test.labels)),
    ):
        print(name, blames[rows].value_counts(normalize=True, dropna=False).round(3).to_dict())


def main(argv: list[str] | None = None) -> None:
    """Run the chosen parts."""
    parts = {"folds": folds, "swaps": swaps, "blame": blame}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's IDX files")
    parser.add_argument("mnist_writers", type=Path, help="a table of their ids and writers")
    parser.add_argument("writers", type=Path, help="a folder for each writer, and in it each class")
    parser.add_argument("--max-error", type=float, default=0.005)
    parser.add_argument("--part", choices=parts, action="append", help="default: all")
    args = parser.parse_args(argv)
    for part in args.part or parts:
        parts[part](args)


if __name__ == "__main__":
    main()
