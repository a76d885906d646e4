"""Spoil labels in several ways, and see how many are counted, found and mended, beside cleanlab.

Each collection is judged with the ready reader and without a reference, and the second then gets
100 true answers. A run and a review share one belief, so a classifier is only trained where it is
measured. cleanlab is in the `bench` extra.
"""

import argparse
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _trials import draw, mislabel, svc_probabilities
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from digitfuzz import Analysis, Digits, Review, analyze, load
from digitfuzz.preprocessing import DigitNormalizer, ToneFeatures

WEAKER = (
    LogisticRegression(C=0.05, max_iter=300),
    KNeighborsClassifier(3),
    make_pipeline(PCA(12, random_state=0), SVC()),
)
ANSWERS, SMALL = 100, 150


def source(path: Path) -> Digits:
    """Return its test split if that is large, since MNIST's training digits taught the reader."""
    digits = load(path)
    test = digits.subset(digits.splits == "test")
    digits = test if len(test) >= 5000 else digits
    return replace(digits, splits=np.full(len(digits), "train"))


def pixels_of(digits: Digits) -> np.ndarray:
    """Return the normalised pictures as rows."""
    return DigitNormalizer().transform(digits.images).reshape(len(digits), -1).astype(np.float32)


def by_program(pixels: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the labels of a logistic regression that learnt from just too few to get 90% right."""
    by_class = [rng.permutation(np.flatnonzero(y == label)) for label in np.unique(y)]
    for each in (48, 32, 24, 16, 12, 9, 7, 5, 4, 3, 2, 1):
        taught = np.concatenate([rows[:each] for rows in by_class])
        program = LogisticRegression(C=0.05, max_iter=300).fit(pixels[taught], y[taught])
        if np.mean((labels := program.predict(pixels)) != y) > 0.11:
            break
    return labels


def spoilt(truth: Digits, rng: np.random.Generator) -> Iterator[tuple[str, Any]]:
    """Yield each kind of fault with its labels. The first two are for any source."""
    y = np.asarray(truth.labels)
    yield "clean", y
    if len(truth) > SMALL:
        yield "program", by_program(pixels := pixels_of(truth), y, rng)
    yield "random", mislabel(truth, 0.05, "random", rng).labels
    if len(truth) > SMALL:
        folds = StratifiedKFold(2, shuffle=True, random_state=0)
        for weaker in WEAKER:
            yield "weaker", cross_val_predict(weaker, pixels, y, cv=folds)
        hardest = analyze(truth, reference=None, jobs=1).readable.nsmallest(len(y) // 25, "centre")
        yield "hardest", hardest.rival.reindex(range(len(y))).fillna(pd.Series(y)).to_numpy(int)
        yield "half a class", np.where((y == 4) & (rng.random(len(y)) < 0.5), 9, y)
        yield "swapped", np.select([y == 3, y == 8], [8, 3], y)


def counts(review: Review, truth: Digits, given: np.ndarray) -> dict[str, Any]:
    """Return what is believed of the labels, beside the facts. An answer counts as a find."""
    best, wrong = review.labels.best, asdict(review._state.beliefs.wrong_labels)
    return {
        "accused": (best != given).sum(),
        "rightly": ((best != given) & (given != truth.labels)).sum(),
        "left": (best != truth.labels).sum(),
        **{f"{end} left": count for end, count in review.left.items()},
        **{f"{end} wrong": count for end, count in wrong.items() if review.decisions.empty},
    }


def classifier(result: Analysis, others: Digits) -> dict[str, float]:
    """Return the share of a run's digits in its band, and its error on others."""
    error = np.mean((result.predict(others).predicted != others.labels).fillna(True))
    return {"band": result.samples.decision.between(0, 1, "neither").mean(), "error": error}


def peer(truth: Digits, given: np.ndarray, X: np.ndarray) -> dict[str, Any]:
    """Return cleanlab's counts."""
    from cleanlab.filter import find_label_issues  # here, for those who import `source`

    codes = np.unique(given, return_inverse=True)[1]
    accused = find_label_issues(codes, svc_probabilities(X, codes), n_jobs=1)
    return {"accused": accused.sum(), "rightly": (accused & (given != truth.labels)).sum()}


def trials(
    whole: Digits, size: int, in_full: bool, with_peer: bool, seed: int
) -> Iterator[dict[str, Any]]:
    """Yield a row for each fault and each kind of evidence."""
    rng = np.random.default_rng(seed)
    truth = draw(whole, size if len(whole) >= size else len(whole) * 3 // 4, rng)
    others = whole.subset(rng.permutation(np.flatnonzero(~np.isin(whole.ids, truth.ids)))[:1000])
    X = ToneFeatures().fit_transform(truth.images) if with_peer else np.empty(0)
    classes = pd.Series(truth.labels, truth.ids)
    for fault, given in spoilt(truth, rng):
        case = {"digits": len(truth), "fault": fault, "wrong": np.sum(given != truth.labels)}
        digits, more = replace(truth, labels=given), {}
        if fault == "program" and len(others):
            more = classifier(result := analyze(digits, seed=seed, jobs=1), others)
        review = Review(result if more else digits, seed=seed)
        yield case | {"evidence": "default"} | counts(review, truth, given) | more
        if not in_full and fault == "program":
            return
        if in_full and fault != "swapped":
            review = Review(digits, reference=None, seed=seed)
            yield case | {"evidence": "no reference"} | counts(review, truth, given)
            if size > SMALL:
                for _ in range(ANSWERS // 10):
                    review.answer(classes[review.ask(10).id])
                yield case | {"evidence": "100 answers"} | counts(review, truth, given)
            if with_peer:
                yield case | {"evidence": "cleanlab"} | peer(truth, given, X)


def totals(table: pd.DataFrame) -> pd.DataFrame:
    """Pool the trials of each fault and kind of evidence, and count the intervals that held."""
    table = table.assign(
        runs=1,
        left_held=table.left.between(table["low left"], table["high left"]),
        wrong_held=table.wrong.between(table["low wrong"], table["high wrong"]),
    )
    groups = table.groupby(["group", "fault", "evidence"], sort=False)
    summed = ["runs", "digits", "wrong", "accused", "rightly", "left", "left_held", "wrong_held"]
    return groups[summed].sum().astype(int).join(groups[["band", "error"]].mean().round(3))


def main(argv: list[str] | None = None) -> None:
    """Write a row for each run, and print the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="Western digits, for all faults")
    parser.add_argument("--also", nargs="*", type=Path, default=[], help="any, for two faults")
    parser.add_argument("--cleanlab", action="store_true", help="run it too")
    parser.add_argument("--digits", type=int, default=2000, help="at most, of each source")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("figures"))
    args = parser.parse_args(argv)
    rows = []
    for path in args.data + args.also:
        whole, in_full = source(path), path in args.data
        for turn, size in enumerate([args.digits, SMALL, SMALL] if in_full else [args.digits]):
            group = "small" if turn else "large" if in_full else path.stem
            for row in trials(whole, size, in_full, args.cleanlab, args.seed + turn):
                rows.append({"data": path.stem, "group": group} | row)
                print(*rows[-1].values(), flush=True)
    args.out.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(args.out / "wrong-labels.csv", index=False, float_format="%.4g")
    print(totals(pd.DataFrame(rows)).to_string())


if __name__ == "__main__":
    main()
