"""Measure strays and all of MNIST, beside cleanlab and a tuned SVC.

Needs the `bench` extra. Each part takes a few minutes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from _trials import svc_probabilities, tuned_svc
from cleanlab.outlier import OutOfDistribution
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import average_precision_score

from digitfuzz import analyze, load
from digitfuzz.preprocessing import ToneFeatures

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
    tested = result.summary["test"]
    assert tested is not None
    doubtful = np.argsort(worst.max(axis=1))[: tested["in_band"]]
    print(
        f"{svc}: {wrong.sum()} test errors, {wrong[doubtful].sum()} among as many smallest margins"
    )


def main(argv: list[str] | None = None) -> None:
    """Run the chosen parts."""
    parts = {"strays": strays, "mnist": whole}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's IDX files")
    parser.add_argument("--part", choices=parts, action="append", help="default: all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    for part in args.part or parts:
        parts[part](args)


if __name__ == "__main__":
    main()
