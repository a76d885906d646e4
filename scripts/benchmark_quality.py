"""Measure what the analysis finds, beside a tuned SVC and cleanlab on the same features.

Needs the `bench` extra. `--part noise` takes a few minutes, and `--part mnist` about ten.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.classification import CleanLearning
from cleanlab.rank import get_label_quality_scores
from rich.progress import track
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from digitfuzz import (
    Digits,
    FuzzyHyperplaneSVC,
    SphereMembership,
    analyze,
    load,
    load_run,
    load_sample,
)
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

GRID = {"C": [0.25, 0.5, 1, 2, 4, 8, 16, 32], "gamma": [0.25, 0.5, 1, 2, 4]}


def features(digits: Digits) -> np.ndarray:
    """Return the features that every method gets."""
    return GradientFeatures().transform(DigitNormalizer().transform(digits.images))


def spoil(sample: Digits, kind: str, seed: int) -> tuple[Digits, np.ndarray]:
    """Draw 300 + 300 2s and 7s; flip 20% of the labels, or swap 10% for other digits."""
    rng, truth = np.random.default_rng(seed), np.asarray(sample.labels)
    rows = np.concatenate(
        [rng.choice(np.flatnonzero(truth == k), 300, replace=False) for k in (2, 7)]
    )
    labels, bad = (
        truth[rows],
        rng.permutation(600) < {"clean": 0, "flipped": 120, "planted": 60}[kind],
    )
    if kind == "planted":
        rows[bad] = rng.choice(np.flatnonzero(~np.isin(truth, (2, 7))), bad.sum(), replace=False)
    else:
        labels[bad] = 9 - labels[bad]
    return replace(sample.subset(rows), labels=labels), bad


def noise_trial(
    sample: Digits, test: Digits, X_test: np.ndarray, kind: str, seed: int
) -> dict[str, float]:
    """Return each method's test error, in percent, and its average precision for the bad digits."""
    train, bad = spoil(sample, kind, seed)
    X, y, y_test = features(train), 1 * (train.labels == 7), test.labels == 7
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    result = analyze(train, test=test, seed=seed)
    svc = GridSearchCV(SVC(), GRID, cv=folds, n_jobs=-1).fit(X, y).best_estimator_
    calibrated = CalibratedClassifierCV(svc, ensemble=False)
    cleaned = CleanLearning(calibrated, seed=seed, find_label_issues_kwargs={"n_jobs": 1}).fit(X, y)
    mu = SphereMembership().fit(X, y).memberships_
    found = {"error, digitfuzz": 100 * result.summary["test"]["error"]}
    models = {"tuned SVC": svc, "CleanLearning": cleaned}
    for name, membership in (
        ("one fit with memberships", SphereMembership()),
        ("one fit without", None),
    ):
        costs = {"C": GRID["C"], "gamma": [svc.gamma]}
        models[name] = GridSearchCV(
            FuzzyHyperplaneSVC(membership=membership), costs, cv=folds, n_jobs=-1
        ).fit(X, y)
    found |= {
        f"error, {name}": 100 * np.mean(model.predict(X_test) != y_test)
        for name, model in models.items()
    }
    if bad.any():
        probabilities = cross_val_predict(calibrated, X, y, cv=folds, method="predict_proba")
        rankings = {
            "digitfuzz": result.samples.suspicion[: len(bad)],
            "memberships alone": -mu,
            "cleanlab": -get_label_quality_scores(y, probabilities),
            "tuned SVC": (1 - 2 * y)
            * cross_val_predict(svc, X, y, cv=folds, method="decision_function"),
        }
        found |= {
            f"precision, {name}": average_precision_score(bad, rank)
            for name, rank in rankings.items()
        }
    return found


def noise(digits: Digits, seeds: int) -> None:
    """Print the results with clean, flipped and planted digits."""
    sample, test = load_sample(), digits.select(2, 7, split="test")
    X_test = features(test)
    trials = [(kind, seed) for kind in ("clean", "flipped", "planted") for seed in range(seeds)]
    rows = [
        {"kind": kind} | noise_trial(sample, test, X_test, kind, seed)
        for kind, seed in track(trials, "Trials")
    ]
    print(
        pd.DataFrame(rows)
        .groupby("kind")
        .agg(lambda v: f"{v.mean():.3f} ± {v.std():.3f}")
        .T.to_string()
    )
    for name, pair in (("2 and 7", (2, 7)), ("all classes", None)):
        runs = [analyze(sample, pair, seed=seed) for seed in range(seeds)]
        accused = np.mean(
            [run.samples.verdict.isin(["mislabelled", "outlier"]).mean() for run in runs]
        )
        error, errors, caught = np.mean(
            [
                [run.summary["train"][key] for key in ("error", "errors", "errors_in_band")]
                for run in runs
            ],
            axis=0,
        )
        print(
            f"Bundled sample, {name}: error {error:.2%}, {caught / errors:.0%} of errors in the "
            f"band, {accused:.2%} called mislabelled or outlier"
        )


def whole(path: Path, digits: Digits) -> None:
    """Print the results on all classes, timing the command from files to report."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "digitfuzz", "analyze", path, "--review", "2%", "--out", folder],
            check=True,
        )
        ours, memory = (
            time.perf_counter() - start,
            resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20,
        )
        report, run = Path(folder, "report.html").stat().st_size / 1e6, load_run(folder)
    train, test = digits.select(split="train"), digits.select(split="test")
    predicted = run.predict(test)
    wrong, banded = predicted.predicted != test.labels, predicted.decision < 1
    print(
        f"digitfuzz: test error {wrong.mean():.2%}; the band holds {banded.mean():.2%} and "
        f"{banded[wrong].mean():.0%} of the errors"
    )

    X, y = features(train), np.asarray(train.labels)
    grid = {"C": [2, 8, 32], "gamma": [0.5, 1, 2, 4]}
    svc = (
        GridSearchCV(SVC(cache_size=2000), grid, cv=3, n_jobs=-1)
        .fit(X[:12000], y[:12000])
        .best_estimator_
    )
    start = time.perf_counter()
    cross_val_predict(svc, X, y, cv=5)
    theirs = time.perf_counter() - start
    margins = (
        svc.set_params(decision_function_shape="ovo").fit(X, y).decision_function(features(test))
    )
    table = np.zeros((len(test), len(svc.classes_), len(svc.classes_)))
    table[:, *np.triu_indices(len(svc.classes_), 1)] = margins
    worst = (table - table.swapaxes(1, 2) + np.diag([np.inf] * len(svc.classes_))).min(axis=2)
    wrong, doubtful = (
        svc.classes_[worst.argmax(axis=1)] != test.labels,
        np.argsort(worst.max(axis=1))[: banded.sum()],
    )
    print(
        f"SVC (C={svc.C}, gamma={svc.gamma}): test error {wrong.mean():.2%}; as many smallest "
        f"margins hold {wrong[doubtful].sum() / wrong.sum():.0%} of the errors"
    )
    print(
        f"Files to report: {ours:.0f} s and {memory:.2f} GB, report {report:.1f} MB. "
        f"cross_val_predict(SVC): {theirs:.0f} s, {theirs / ours:.1f}× as long"
    )


def main(argv: list[str] | None = None) -> None:
    """Run the chosen parts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="MNIST, or other digits with a test split")
    parser.add_argument("--part", choices=["noise", "mnist"], help="default: both")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args(argv)
    digits = load(args.data)
    if args.part != "noise":
        whole(args.data, digits)
    if args.part != "mnist":
        noise(digits, args.seeds)


if __name__ == "__main__":
    main()
