"""Let a simulated reviewer label and clean collections, and count the labels that stay wrong.

Beside `Review`'s own questions stand random ones, a fixed list that learns nothing from answers,
and scikit-activeml on the same features. Needs the `bench` extra, and about a minute a source.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _trials import draw
from benchmark_labels import by_program, pixels_of, source
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter
from sklearn.linear_model import LogisticRegression

from digitfuzz import Digits, Review, load

ANSWERS, SCREENFUL, SLIPS = 200, 30, 0.03
MARKS = range(0, ANSWERS + 1, 10)
OURS, READER = "digitfuzz", "digitfuzz with the ready reader"
PEERS = "margin sampling", "BADGE"
Row = dict[str | int, Any]


def wrong(review: Review, truth: pd.Series) -> float:
    """Return the share of best labels that are wrong or missing."""
    return float(np.mean((review.labels.best != truth.to_numpy()).fillna(True)))


def curve(review: Review, truth: pd.Series, say: Callable[[str], Any], to_end: bool) -> Row:
    """Answer ten at a time, noting the wrong labels; and if `to_end`, go on until it is done."""
    row: Row = {}
    looked = 0
    while looked <= ANSWERS or (to_end and "looked" not in row):
        if looked in MARKS:
            row[looked] = wrong(review, truth)
        if "looked" not in row and review.done:
            row |= {"looked": looked, "wrong when done": wrong(review, truth)}
        if "all found" not in row and truth[review.decisions.id].nunique() == truth.nunique():
            row["all found"] = looked
        if not len(ids := review.ask(10 if looked < ANSWERS else SCREENFUL).id):
            break
        review.answer({id: say(id) for id in ids})
        looked += len(ids)
    return row


def in_order(review: Review, truth: pd.Series, order: np.ndarray) -> Row:
    """Take back all answers, and give others that the review did not ask for."""
    review.undo(review.decisions.id)
    row: Row = {}
    for before, looked in zip(
        (0, 10, 20, 30, 50, 70, 100, 150), (10, 20, 30, 50, 70, 100, 150, 200), strict=True
    ):
        review.answer(truth.iloc[order[before:looked]])
        row[looked] = wrong(review, truth)
    return row


def fixed_list(review: Review, truth: pd.Series) -> Row:
    """Accept the best labels, and go down the most doubtful, learning nothing."""
    labels = review.labels
    is_wrong = (labels.best != truth.to_numpy()).to_numpy(bool)[np.argsort(-labels.p_best_wrong)]
    return {looked: is_wrong[looked:].sum() / len(truth) for looked in MARKS}


def peer(review: Review, truth: pd.Series, strategy: str) -> Row:
    """Begin with the review's own first 20 questions, on its own features."""
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import Badge, UncertaintySampling

    cases: Any = review._cases
    X, y = cases.evidence.points, pd.factorize(truth.to_numpy()[cases.readable])[0]
    asked, told = cases.evidence.typical, np.full(len(y), np.nan)
    model = SklearnClassifier(LogisticRegression(C=100), classes=np.unique(y), random_state=0)
    margin = UncertaintySampling("margin_sampling", random_state=0)
    sampler, row = Badge(random_state=0) if strategy == "BADGE" else margin, Row()
    for looked in MARKS[2:]:
        told[asked] = y[asked]
        row[looked] = np.mean(np.isnan(told) & (model.fit(X, told).predict(X) != y))
        asked = sampler.query(X, told, clf=model, fit_clf=False, batch_size=10)
    return row


def trials(whole: Digits, size: int, seed: int) -> Iterator[tuple[str, str, Row]]:
    """Yield each way to start and to go on, with what became of it."""
    rng = np.random.default_rng(seed)
    digits = draw(whole, size, rng)
    y = np.asarray(digits.labels)
    truth = pd.Series(y, digits.ids)
    for start, labels in (("no labels", None), ("program", by_program(pixels_of(digits), y, rng))):
        review = Review(replace(digits, labels=labels), seed=seed)
        is_read = review._cases.evidence.reference.size  # type: ignore[attr-defined]
        if is_read:
            yield start, READER, curve(review, truth, truth.get, True)
            review = Review(replace(digits, labels=labels), reference=None, seed=seed)
        if labels is not None:
            yield start, "fixed list", fixed_list(review, truth)
        yield start, OURS, curve(review, truth, truth.get, True)
        yield start, "random order", in_order(review, truth, rng.permutation(len(y)))
        if labels is None:
            yield from ((start, name, peer(review, truth, name)) for name in PEERS)
            review.undo(review.decisions.id)

            def slipping(id: str) -> Any:
                return rng.choice(y[y != truth[id]]) if rng.random() < SLIPS else truth[id]

            yield "slips", OURS, curve(review, truth, slipping, False)

    classes = rng.permutation(np.unique(y))
    if len(whole) >= 500 * len(classes):
        sizes = zip(classes, np.geomspace(700, 10, len(classes)).round().astype(int), strict=True)
        rows = [rng.permutation(np.flatnonzero(whole.labels == c))[:n] for c, n in sizes]
        digits = whole.subset(np.sort(np.concatenate(rows)))
        truth = pd.Series(digits.labels, digits.ids)
        review = Review(replace(digits, labels=None), reference=None, seed=seed)
        yield "rare classes", OURS, curve(review, truth, truth.get, False)


def speed(path: Path) -> None:
    """Print the processor's time from ten answers to the next questions."""
    whole = load(path).select(split="train")
    for digits in (whole.subset(slice(2000)), whole):
        truth, seconds = pd.Series(digits.labels, digits.ids), []
        review = Review(replace(digits, labels=None), reference=None)
        asked = review.ask(10).id
        for _ in range(ANSWERS // 10):
            start = time.process_time()
            review.answer(truth[asked])
            asked = review.ask(10).id
            seconds.append(time.process_time() - start)
        print(
            f"{len(digits):,} digits: {np.median(seconds):.2f} s a round; "
            f"after {ANSWERS} answers {wrong(review, truth):.2%} wrong; it expects {review.left}"
        )


def figure(table: pd.DataFrame) -> Figure:
    """Draw the mean share of wrong labels against the answers."""
    drawn = Figure((8, 3.6), 160, layout="constrained")
    styles = {
        OURS: ("#0072b2", "-", OURS),
        READER: ("#009e73", "-", READER),
        "random order": ("#777777", "--", "random questions"),
        "fixed list": ("#cc79a7", "-.", "a fixed list"),
        (best := table[table.way.isin(PEERS)].groupby("way")[100].mean().idxmin()): (
            "#d55e00", ":", f"scikit-activeml ({best})"
        ),
    }  # fmt: skip
    titles = {"no labels": "Digits without labels", "program": "Labelled by a weak program"}
    lines = {}
    for axes, (start, title) in zip(drawn.subplots(1, 2, sharey=True), titles.items(), strict=True):
        means = table[table.start == start].groupby("way")[list(MARKS)].mean()
        for way in (way for way in styles if way in means.index):
            colour, dashes, name = styles[way]
            (lines[name],) = axes.plot(means.loc[way].dropna(), dashes, color=colour, linewidth=2)
        axes.set(title=title, xlabel="Answers", xlim=(0, ANSWERS), yscale="log", ylim=(3e-4, 0.2))
        axes.set_yticks([0.001, 0.003, 0.01, 0.03, 0.1])
        axes.yaxis.set(major_formatter=PercentFormatter(1, 1), minor_formatter=NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", color="#e5e5e5")
    drawn.axes[0].set_ylabel("Labels still wrong")
    drawn.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False)
    return drawn


def main(argv: list[str] | None = None) -> None:
    """Write a row for each review and the figure, and print the means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="clean scans, with true labels")
    parser.add_argument("--cluttered", nargs="*", type=Path, default=[], help="left out of means")
    parser.add_argument("--speed", type=Path, metavar="MNIST")
    parser.add_argument("--digits", type=int, default=2000, help="at most, of each source")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--out", type=Path, default=Path("figures"))
    args = parser.parse_args(argv)
    if args.speed:
        speed(args.speed)
    rows: list[Row] = []
    for path in args.data + args.cluttered:
        whole = source(path)
        case: Row = {"data": path.stem, "clean": path in args.data}
        for seed in args.seeds:
            for start, way, row in trials(whole, args.digits, seed):
                rows.append({**case, "seed": seed, "start": start, "way": way, **row})
                shown = (30, 100, 200, "all found", "looked", "wrong when done")
                print(path.stem, start, way, *(round(row.get(k, -1), 4) for k in shown), flush=True)
    if rows:
        table = pd.DataFrame(rows)
        args.out.mkdir(parents=True, exist_ok=True)
        table.to_csv(args.out / "review-curve.csv", index=False, float_format="%.4g")
        if args.data:
            figure(table[table.clean]).savefig(args.out / "review-curve.png")
        print(table.groupby(["clean", "start", "way"])[list(shown)].mean().round(4).to_string())


if __name__ == "__main__":
    main()
