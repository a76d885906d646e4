"""Spoil labels in several ways, and see how many are counted and found, beside cleanlab.

Each collection is analysed by its own model alone and with the ready reader's second opinion, and
each of those again after a spot check of 100 true answers. Needs the `bench` extra, and about a
quarter of an hour.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _trials import draw, mislabel, svc_probabilities
from cleanlab.filter import find_label_issues
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from digitfuzz import Analysis, Digits, analyze, load
from digitfuzz.preprocessing import DigitNormalizer, ToneFeatures

WEAKER = (
    LogisticRegression(C=0.05, max_iter=300),
    KNeighborsClassifier(3),
    make_pipeline(PCA(12, random_state=0), SVC()),
)
ANSWERS, SMALL = 100, 150


def spoilt(truth: Digits, rng: np.random.Generator) -> Iterator[tuple[str, Any]]:
    """Yield each kind of fault with its labels."""
    y = np.asarray(truth.labels)
    yield "clean", y
    yield "random", mislabel(truth, 0.05, "random", rng).labels
    if len(truth) <= SMALL:
        return
    pixels = DigitNormalizer().transform(truth.images).reshape(len(y), -1).astype(np.float32)
    folds = StratifiedKFold(2, shuffle=True, random_state=0)
    for classifier in WEAKER:
        yield "machine", cross_val_predict(classifier, pixels, y, cv=folds)
    hardest = analyze(truth, reference=None).readable.nsmallest(len(y) // 25, "centre")
    yield "hardest", hardest.rival.reindex(range(len(y))).fillna(pd.Series(y)).to_numpy(int)
    yield "half a class", np.where((y == 4) & (rng.random(len(y)) < 0.5), 9, y)


def counts(result: Analysis, truth: Digits) -> dict[str, int]:
    """Return what the run says of its wrong labels, beside the facts."""
    samples = result.samples
    wrong, accused = samples.label != truth.labels, samples.verdict == "mislabelled"
    return {
        "wrong": wrong.sum(),
        "contradicted": result.summary["contradicted"],
        **result.summary["wrong_labels"],
        "accused": accused.sum(),
        "rightly": (accused & wrong).sum(),
        "in top k": wrong[result.readable.nlargest(wrong.sum(), "suspicion").index].sum(),
    }


def trial(
    truth: Digits, digits: Digits, reference: str | None, seed: int
) -> Iterator[tuple[str, Analysis]]:
    """Yield a run, and then the run after its spot check, each with its evidence in words."""
    evidence = "second opinion" if reference else "own model"
    yield evidence, (result := analyze(digits, reference=reference, seed=seed))
    if len(digits) > SMALL:
        table, classes = result.spot_check(ANSWERS), pd.Series(truth.labels, truth.ids)
        answers = table.assign(correction=table.id.map(classes))
        again = analyze(digits, corrections=answers, reference=reference, seed=seed)
        yield f"{evidence}, spot check", again


def peer(truth: Digits, digits: Digits, X: np.ndarray) -> dict[str, int]:
    """Return cleanlab's counts."""
    codes = np.unique(np.asarray(digits.labels), return_inverse=True)[1]
    accused = find_label_issues(codes, svc_probabilities(X, codes), n_jobs=1)
    wrong = np.asarray(digits.labels != truth.labels)
    return {"wrong": wrong.sum(), "accused": accused.sum(), "rightly": (accused & wrong).sum()}


def reliability(chances: pd.DataFrame) -> Figure:
    """Plot how often each stated chance of a wrong label came true, by the evidence at hand."""
    figure = Figure((7.4, 3.4), 200, layout="constrained")
    edges = [0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1]
    panels = {"Moved at random": ["random"], "Wrong on hard digits": ["machine", "hardest"]}
    for axes, (title, faults) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect")
        groups = chances[chances.fault.isin(faults)].groupby("evidence")
        for (evidence, rows), marker in zip(groups, "os^D", strict=False):
            bins = rows.groupby(pd.cut(rows.p, edges, include_lowest=True), observed=True)
            shown = bins[["p", "wrong"]].mean()[bins.size() >= 10]
            axes.plot(shown.p, shown.wrong, marker=marker, markersize=4, label=evidence)
        axes.set(title=title, xlabel="Stated p_wrong_label", ylabel="Share that was wrong")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def totals(table: pd.DataFrame) -> pd.DataFrame:
    """Pool the trials of each fault and kind of evidence."""
    table = table.assign(
        trials=1,
        holds=table.wrong.between(table.low, table.high),
        narrow=table.high < 2 * table.contradicted + 10,
        off=(abs(table.estimate - table.wrong) / table.wrong).where(table.wrong >= 50),
    )
    groups = table.groupby([table.digits <= SMALL, "fault", "evidence"], sort=False)
    summed = ["trials", "wrong", "estimate", "accused", "rightly", "in top k", "holds", "narrow"]
    return groups[summed].sum().astype(int).join(groups.off.median().round(2))


def main(argv: list[str] | None = None) -> None:
    """Write a row for each run, and print the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mnist", type=Path, help="the folder of its IDX files")
    parser.add_argument("--usps", type=Path)
    parser.add_argument("--writers", type=Path, help="a folder a writer, and in it each class")
    parser.add_argument("--cells", type=Path, help="cells cut from forms, a folder for each class")
    parser.add_argument("--digits", type=int, default=2000, help="at most, of each source")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("figures"))
    args = parser.parse_args(argv)
    # The ready reader learnt from the writers and from MNIST's training digits.
    sources = {
        "MNIST": (args.mnist, None, "test", (None, "auto")),
        "USPS": (args.usps, None, "train", (None, "auto")),
        "writers": (args.writers, "{writer}/{label}/*", "train", (None,)),
        "cells": (args.cells, None, "train", (None, "auto")),
    }
    rng, rows, chances = np.random.default_rng(args.seed), [], []
    for name, (path, pattern, split, references) in sources.items():
        for size in (args.digits, SMALL, SMALL) if path else ():
            truth = draw(load(path, pattern=pattern).select(split=split), size, rng)
            truth = replace(truth, splits=np.full(len(truth), "train"))
            X = ToneFeatures().fit_transform(truth.images)
            for fault, labels in spoilt(truth, rng):
                digits = replace(truth, labels=labels)
                case = {"data": name, "digits": len(truth), "fault": fault}
                rows.append(case | {"evidence": "cleanlab"} | peer(truth, digits, X))
                for reference in references:
                    for evidence, result in trial(truth, digits, reference, args.seed):
                        rows.append(case | {"evidence": evidence} | counts(result, truth))
                        wrong = result.samples.label != truth.labels
                        each = pd.DataFrame({"p": result.samples.p_wrong_label, "wrong": wrong})
                        chances.append(each.assign(fault=fault, evidence=evidence))
                        print(*rows[-1].values(), flush=True)
    args.out.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(args.out / "wrong-labels.csv", index=False, float_format="%.0f")
    reliability(pd.concat(chances)).savefig(args.out / "reliability.png")
    print(totals(pd.DataFrame(rows)).to_string())


if __name__ == "__main__":
    main()
