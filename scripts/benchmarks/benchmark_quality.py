"""Measure the verdicts, beside cleanlab and a tuned SVC on the same features.

Needs the `bench` extra. Each part takes a few minutes.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from _trials import draw, mislabel, svc_probabilities, tuned_svc
from cleanlab.filter import find_label_issues
from cleanlab.outlier import OutOfDistribution
from cleanlab.rank import get_label_quality_scores
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score

from digitfuzz import Digits, analyze, load
from digitfuzz.preprocessing import ToneFeatures

RATES = (0.01, 0.05, 0.2)
PAIRS = ((2, 7), (4, 9), (3, 5))
# MNIST test digits whose label most crowd workers rejected, in Northcutt, Athalye and Mueller,
# "Pervasive label errors in test sets destabilize machine learning benchmarks".
CONFIRMED = (
    947,
    1621,
    1901,
    2130,
    2462,
    2597,
    2654,
    3520,
    3558,
    5937,
    6651,
    6783,
    8527,
    9679,
    9729,
)


def collections(args: argparse.Namespace, rng: np.random.Generator) -> Iterator[tuple[str, Digits]]:
    """Yield the collections whose labels are spoilt, with two classes and with all."""
    sources = {
        "MNIST": (args.mnist, None, (4, 9), (150, 1200), (150, 1500, 6000)),
        "USPS": (args.usps, None, (3, 5), (1000,), (3000,)),
        "writers": (args.writers, "{writer}/{label}/*", (1, 7), (300,), (1500,)),
        "cells": (args.cells, None, (1, 7), (300,), (1500,)),
    }
    for name, (path, pattern, pair, pair_sizes, sizes) in sources.items():
        if path is not None:
            digits = load(path, pattern=pattern).select(split="train")
            yield from ((name, draw(digits.select(*pair), n, rng)) for n in pair_sizes)
            yield from ((name, draw(digits, n, rng)) for n in sizes)


def label_trial(truth: Digits, digits: Digits, peer: bool) -> tuple[dict, pd.DataFrame]:
    """Return one trial's counts, and each digit's chances beside the facts."""
    result = analyze(digits)
    samples = result.samples.assign(truth=truth.labels).loc[result.readable.index]
    wrong, misread = samples.label != samples.truth, samples.predicted != samples.truth
    accused, banded = samples.verdict == "mislabelled", result.unlabelled.decision < 1
    counts = {
        "misread": misread.sum(),
        "in band": (misread & banded).sum(),
        "band": banded.sum(),
        "outliers": (samples.verdict == "outlier").sum(),
        "wrong": wrong.sum(),
        **result.summary["wrong_labels"],
        "accused": accused.sum(),
        "rightly": (accused & wrong).sum(),
    }
    if peer:
        X = ToneFeatures().fit_transform(digits.images)[samples.index]
        codes = np.unique(samples.label, return_inverse=True)[1]
        theirs = find_label_issues(codes, svc_probabilities(X, codes), n_jobs=1)
        counts |= {"cleanlab": theirs.sum(), "cleanlab rightly": (theirs & wrong).sum()}
    return counts, samples[["p_wrong_label", "p_misread"]].assign(wrong=wrong, misread=misread)


def labels(args: argparse.Namespace) -> None:
    """Print a row a trial, then the totals; and draw the reliability of both chances."""
    rng, rows, chances = np.random.default_rng(args.seed), [], []
    for name, truth in collections(args, rng):
        k = len(np.unique(np.asarray(truth.labels)))
        kinds = ("random", "look-alike")[: 1 + (k > 2)]
        for rate, kind in [(0, "random"), *((rate, kind) for rate in RATES for kind in kinds)]:
            counts, each = label_trial(truth, mislabel(truth, rate, kind, rng), not args.no_peer)
            rows.append(
                {"data": name, "classes": k, "digits": len(truth), "rate": rate, "kind": kind}
                | counts
            )
            chances.append(each)
            print(rows[-1] | {key: int(value) for key, value in counts.items()}, flush=True)
    table = pd.DataFrame(rows)
    table.to_csv(args.out / "wrong-labels.csv", index=False)
    reliability(pd.concat(chances)).savefig(args.out / "reliability.png")
    table["estimates within"] = abs(table.estimate - table.wrong) <= np.maximum(table.wrong / 5, 5)
    table["intervals hold"] = table.wrong.between(table.low, table.high)
    totals = table.assign(trials=1).drop(columns=["data", "classes", "low", "high"])
    print(totals.groupby(["rate", "kind"]).sum().to_string())


def reliability(chances: pd.DataFrame) -> Figure:
    """Plot how often each stated chance came true."""
    figure = Figure((7, 3.4), 200, layout="constrained")
    edges = [0, 0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1]
    panels = (
        ("p_wrong_label", "wrong", "Labels that were wrong"),
        ("p_misread", "misread", "Digits that were misread"),
    )
    for axes, (chance, fact, title) in zip(figure.subplots(1, 2), panels, strict=True):
        bins = chances.groupby(pd.cut(chances[chance], edges, include_lowest=True), observed=True)
        said, seen, n = bins[chance].mean(), bins[fact].mean().astype(float), bins.size()
        axes.plot([0, 1], [0, 1], ":", color="grey", label="Perfect")
        error = 2 * np.sqrt(seen * (1 - seen) / n)
        axes.errorbar(said, seen, error, fmt="o-", markersize=4, label="Found, ± 2 standard errors")
        axes.set(xlabel=f"Stated {chance}", ylabel=title)
    axes.legend(frameon=False, fontsize=8)
    figure.suptitle(f"Stated chances against the facts, over {len(chances):,} digits", size=10)
    return figure


def strays(args: argparse.Namespace) -> None:
    """Print how well other digits, put among a pair under its labels, are ranked."""
    rng, train, rows = np.random.default_rng(args.seed), load(args.mnist).select(split="train"), []
    for pair in PAIRS * 3:
        own = np.isin(np.asarray(train.labels), pair)
        chosen = np.r_[
            rng.choice(np.flatnonzero(own), 540, False), rng.choice(np.flatnonzero(~own), 60, False)
        ]
        digits, stray = train.subset(chosen), np.arange(600) >= 540
        digits = replace(
            digits, labels=np.where(stray, rng.choice(pair, 600), np.asarray(digits.labels))
        )
        X, y = ToneFeatures().fit_transform(digits.images), np.where(digits.labels == pair[1], 1, 0)
        ranks = {
            "suspicion": analyze(digits).samples.suspicion,
            "cleanlab's label quality": -get_label_quality_scores(y, svc_probabilities(X, y)),
            "cleanlab's outlier score": -OutOfDistribution().fit_score(
                features=X - X.mean(0), verbose=False
            ),
        }
        rows.append(
            {"pair": str(pair)} | {k: average_precision_score(stray, v) for k, v in ranks.items()}
        )
    table = pd.DataFrame(rows).set_index("pair")
    print(table.groupby("pair").mean().round(3), table.mean().round(3), sep="\n")


def memberships(args: argparse.Namespace) -> None:
    """Print the memberships and the test error, with clean labels and with 20% flipped."""
    rng, mnist, rows = np.random.default_rng(args.seed), load(args.mnist), []
    for pair in PAIRS * 3:
        truth, test = (
            draw(mnist.select(*pair, split="train"), 600, rng),
            mnist.select(*pair, split="test"),
        )
        describe = ToneFeatures().fit(truth.images).transform
        X, X_test = describe(truth.images), describe(test.images)
        for rate in (0, 0.2):
            digits = mislabel(truth, rate, "random", rng)
            result, y = analyze(digits, test=test, review=0.1), np.asarray(digits.labels)
            mu, flipped = result.samples.membership[:600], y != truth.labels
            plain = analyze(digits, test=test, params={"membership": None})
            rows.append(
                {
                    "flipped": rate,
                    "median μ, right": mu[~flipped].median(),
                    "median μ, flipped": mu[flipped].median(),
                    "error %": 100 * result.summary["test"]["error"],
                    "without μ": 100 * plain.summary["test"]["error"],
                    "tuned SVC": 100 - 100 * tuned_svc(X, y).fit(X, y).score(X_test, test.labels),
                    "test digits in a 10% band": result.summary["test"]["band_share"],
                }
            )
    print(pd.DataFrame(rows).groupby("flipped").agg(["mean", "min"]).T.round(3).to_string())


def whole(args: argparse.Namespace) -> None:
    """Print the results on all of MNIST."""
    digits = load(args.mnist)
    result, train, test = analyze(digits), digits.select(split="train"), digits.select(split="test")
    print(result, result.summary["train"], result.summary["test"], sep="\n")
    confirmed = result.samples[result.samples.id.isin([f"test-{row}" for row in CONFIRMED])].index
    for name, rows in (("all", result.samples), ("test", result.samples.query("split == 'test'"))):
        found = rows.nlargest(100, "suspicion").index.isin(confirmed).sum()
        print(
            f"Confirmed label errors in the top 100 of {name} digits: {found} of {len(confirmed)}"
        )
    easy = analyze(digits, (0, 1)).samples.verdict
    print(f"0s and 1s that are ambiguous: {np.mean(easy == 'ambiguous'):.3%}")

    describe, y = ToneFeatures().fit(train.images).transform, np.asarray(train.labels)
    svc = tuned_svc(X := describe(train.images), y, 6000).set_params(decision_function_shape="ovo")
    k = len(svc.fit(X, y).classes_)
    table = np.zeros((len(test), k, k))
    table[:, *np.triu_indices(k, 1)] = svc.decision_function(describe(test.images))
    worst = (table - table.swapaxes(1, 2) + np.diag([np.inf] * k)).min(axis=2)
    wrong = svc.classes_[worst.argmax(axis=1)] != test.labels
    doubtful = np.argsort(worst.max(axis=1))[: result.summary["test"]["in_band"]]
    print(
        f"{svc}: {wrong.sum()} test errors, {wrong[doubtful].sum()} among as many smallest margins"
    )


def main(argv: list[str] | None = None) -> None:
    """Run the chosen parts."""
    parts = {"labels": labels, "strays": strays, "memberships": memberships, "mnist": whole}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's IDX files")
    parser.add_argument("--usps", type=Path)
    parser.add_argument(
        "--writers", type=Path, help="a folder for each writer, and in it each class"
    )
    parser.add_argument("--cells", type=Path, help="cells cut from forms, a folder for each class")
    parser.add_argument("--part", choices=parts, action="append", help="default: all")
    parser.add_argument(
        "--no-peer", action="store_true", help="spoil labels without running cleanlab"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("figures"))
    args = parser.parse_args(argv)
    args.out.mkdir(parents=True, exist_ok=True)
    for part in args.part or parts:
        parts[part](args)


if __name__ == "__main__":
    main()
