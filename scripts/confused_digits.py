"""Fig 7, Table 2 and Fig 8: two digits, 300 of each for training and 300 for testing.

Repeats the paper's experiment over several splits, and with some training labels flipped.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from _experiment import COLOURS, dot_plot, launch, legend_below, options, panels, run_all, save
from _search import OURS, Method, Problem, select
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split

from digitfuzz import Digits, FuzzyHyperplaneSVC, SphereMembership, load_sample
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

METHODS = {
    "C-SVC": ("C-SVC", ("none",)),
    "par-ν-SVC": ("par-ν-SVC", ("none",)),
    "FSVM": ("FSVM", ("centre", "target", "neighbours")),
    "WCS-FSVM": ("WCS-FSVM", ("affinity",)),
    "ours, no μ": (OURS, ("none",)),
    "ours, constant μ": (OURS, ("constant",)),
    "ours, sphere μ": (OURS, ("spheres",)),
}


def draw_digits(
    figure: Any, digits: Digits, rows: np.ndarray, title: str, degrees: np.ndarray | None = None
) -> None:
    """Draw up to 40 digits at their own sizes, each with its degree for its label."""
    figure.suptitle(
        title + (" (the first 40)" if len(rows) > 40 else ""), size=9, x=0.01, ha="left"
    )
    grid = figure.subplots(2, 20).ravel()
    for axes in grid:
        axes.set_axis_off()
    for axes, row in zip(grid, rows, strict=False):
        height, width = digits.images[row].shape
        axes.imshow(
            digits.images[row], cmap="gray_r", vmin=0, extent=(-width, width, -height, height)
        )
        axes.set(xlim=(-21, 21), ylim=(-21, 21))
        if degrees is not None:
            wrong = bool(degrees[row] < 0.5)
            shown = np.clip(degrees[row], 0.01, 0.99)  # 0.00 and 1.00 would read as out of the band
            axes.set_title(
                f"{'×' * wrong}{shown:.2f}",
                size=6,
                pad=1,
                color=COLOURS[3] if wrong else "black",
            )


def draw_bands(
    digits: Digits, problem: Problem, split: list[np.ndarray], parameters: str, full: bool
) -> tuple[Figure, pd.DataFrame]:
    """Draw the test digits in the paper's band, and in one set to hold 5% out of fold."""
    (train, test), (X, y) = split, (problem.X, problem.y)
    chosen = {
        name: float(value)
        for name, value in (item.split("=") for item in parameters.split())
        if name != "membership"
    }
    chosen["C"] /= len(train) if full else 1
    model = FuzzyHyperplaneSVC(membership=SphereMembership()).set_params(**chosen)
    entry = []  # the O_w at which each held-out training digit enters the band
    for inner, held in problem.folds(train, 5, 0):
        model.fit(X[inner], y[inner])
        entry += list(abs(model.decision_function(X[held])) + model.spread(X[held]))
    model.fit(X[train], y[train])

    figure, counts = Figure((7, 4.6), layout="constrained"), []
    blocks = iter(np.asarray(figure.subfigures(4, 1)))
    for band, width in (
        ("the paper's O_w = I_w", model.margin_width),
        ("calibrated O_w", np.quantile(entry, 0.05)),
    ):
        degrees = model.set_params(zero_width=width).fuzzy_decision(X)
        degrees = np.where(y, degrees, 1 - degrees)
        for label in np.unique(np.asarray(digits.labels)):
            own = test[np.asarray(digits.labels)[test] == label]
            rows = own[degrees[own] % 1 > 0]
            title = f"{len(rows)} of {len(own)} test {label}s, with {band} = {width:.2f}"
            draw_digits(next(blocks), digits, rows[np.argsort(degrees[rows])], title, degrees)
            counts.append(
                {
                    "band": band,
                    "zero_width": width,
                    "label": label,
                    "in_band": len(rows),
                    "errors_in_band": np.sum(degrees[rows] < 0.5),
                    "errors": np.sum(degrees[own] < 0.5),
                }
            )
    figure.supxlabel(
        "The digits in the fuzzy band. Above each is its degree for its own label; "
        "× marks the wrong side.",
        size=7,
    )
    return figure, pd.DataFrame(counts)


def main(argv: list[str] | None = None) -> None:
    """Write the table and the figures."""
    parser = options(__doc__)
    parser.add_argument("--pair", nargs=2, type=int, default=[2, 7], metavar=("A", "B"))
    parser.add_argument("--splits", type=int, default=5, help="default: 5")
    args = parser.parse_args(argv)
    digits = load_sample().select(*args.pair).subset(slice(160 if args.size == "quick" else None))
    labels, suffix = np.asarray(digits.labels), "-{}-{}".format(*args.pair)
    clean = Problem(
        GradientFeatures().transform(DigitNormalizer().transform(digits.images)),
        labels == args.pair[1],
        scaled=False,
    )
    if clean.y.all():
        raise ValueError("--pair needs two different digits")

    keys, tasks = [], []
    splits = [
        train_test_split(
            np.arange(len(labels)), test_size=0.5, stratify=labels, random_state=args.seed + k
        )
        for k in range(args.splits)
    ]
    for noise in (0, 10, 20):
        for k, (train, test) in enumerate(splits):
            flipped = np.random.default_rng(args.seed + k).permutation(train)[
                : len(train) * noise // 100
            ]
            problem = replace(clean, y=clean.y ^ np.isin(np.arange(len(labels)), flipped))
            folds = problem.folds(train, 2 if args.size == "quick" else 10, args.seed)
            for name, (classifier, memberships) in METHODS.items():
                keys.append((f"{noise}% flipped", name, k))
                tasks.append(
                    (Method(classifier, args.size, memberships), problem, folds, (train, test))
                )
    results = pd.DataFrame(keys, columns=["noise", "method", "split"]).join(
        pd.DataFrame(run_all(select, tasks, args))
    )
    results = results.drop(columns="seconds").rename(columns={"accuracy": "test"})
    table = results.groupby(["noise", "method"], sort=False)[["validation", "test", "support"]].agg(
        ["mean", "std"]
    )
    table = table.set_axis(["_".join(name) for name in table.columns], axis=1).reset_index()
    figure, grid = panels(1, 2, 3.4, sharey=True)
    for axes, measure, title in zip(
        grid, ("test", "support"), ("Test accuracy, %", "Support vectors"), strict=True
    ):
        dot_plot(axes, table, "noise", f"{measure}_mean", f"{measure}_std")
        axes.set_xlabel(f"{title} (± standard deviation of {args.splits} splits)")
    legend_below(figure)
    save(args.out, f"table2-digits{suffix}", table, figure)
    save(args.out, f"table2-splits{suffix}", results)

    figure = Figure((7, 2), layout="constrained")
    for label, block in zip(args.pair, np.asarray(figure.subfigures(2, 1)), strict=True):
        rows = np.flatnonzero(labels == label)[:40]
        draw_digits(block, digits, rows, f"Some {label}s, at their own sizes")
    save(args.out, f"fig7-samples{suffix}", figure)
    parameters = results[results.method == "ours, sphere μ"].parameters.iloc[0]
    save(
        args.out,
        f"fig8-band{suffix}",
        *draw_bands(digits, clean, splits[0], parameters, args.size == "full"),
    )


if __name__ == "__main__":
    launch(main)
