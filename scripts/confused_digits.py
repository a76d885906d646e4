"""Fig 7, Table 2 and Fig 8: two digits, 300 of each for training and 300 for testing.

Repeats the paper's experiment over several splits.
"""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from _experiment import dot_plot, launch, options, panels, running, save
from _rivals import OURS, chosen, search
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold, train_test_split

from digitfuzz import Digits, analyze, load_sample
from digitfuzz.experiments import compare_classifiers
from digitfuzz.plotting import plot_galleries
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures

METHODS = {
    "C-SVC": ("C-SVC", []),
    "par-ν-SVC": ("par-ν-SVC", []),
    "FSVM": ("FSVM", ["centre", "target", "neighbours"]),
    "WCS-FSVM": ("WCS-FSVM", ["affinity"]),
    "fuzzy hyperplane": (OURS, []),
    "the same with spheres": (OURS, ["spheres"]),
}


def compare_methods(X: np.ndarray, y: np.ndarray, splits: list, args: Namespace) -> Any:
    """Tune and test each method on each split."""
    inner = StratifiedKFold(2 if args.size == "quick" else 10, shuffle=True, random_state=args.seed)
    searches = {
        method: search(classifier, args.size, len(splits[0][0]), inner, memberships)
        for method, (classifier, memberships) in METHODS.items()
    }
    return compare_classifiers(X, y, searches, cv=splits, keep_models=True, **running(args))


def draw_table(table: pd.DataFrame, pair: list[int]) -> Figure:
    """Draw each method's accuracy and size."""
    figure, grid = panels(1, 2, 2.2, sharey=True)
    figure.suptitle("{}s against {}s: the mean of the splits".format(*pair))
    rows = table.assign(name=table.method, method="")
    titles = {"test": "Test accuracy, %", "support": "Support vectors"}
    for axes, (measure, title) in zip(grid, titles.items(), strict=True):
        label = f"{title} (± standard deviation)"
        dot_plot(axes, rows, label, "name", measure, f"{measure}_std")
    return figure


def draw_samples(digits: Digits, pair: list[int]) -> Figure:
    """Draw 40 digits of each class, at their own sizes."""
    figure = Figure((7, 2), layout="constrained")
    for label, block in zip(pair, np.asarray(figure.subfigures(2, 1)), strict=True):
        block.suptitle(f"Some {label}s, at their own sizes", size=9, x=0.01, ha="left")
        for axes, image in zip(
            block.subplots(2, 20).flat, digits.select(label).images, strict=False
        ):
            height, width = image.shape
            axes.imshow(image, cmap="gray_r", vmin=0, extent=(-width, width, -height, height))
            axes.set(xlim=(-21, 21), ylim=(-21, 21))
            axes.set_axis_off()
    return figure


def draw_bands(
    digits: Digits, split: list, params: dict[str, Any], args: Namespace
) -> tuple[Figure, pd.DataFrame]:
    """Draw the paper's band beside the default one, and count the test digits in each."""
    train, test = map(digits.subset, split)
    bands = {"The paper's band": {"zero_width": params["margin_width"]}, "The default band": {}}
    galleries, counts = [], []
    for band, fixed in bands.items():
        result = analyze(
            train, test=test, features="gradient", params=params | fixed, seed=args.seed
        )
        width = result.summary["settings"]["zero_width"]
        galleries.append((f"{band}: zero_width = {width:.2f}", result))
        for label, own in result.readable.query("split == 'test'").groupby("label"):
            inside, wrong = own.decision.between(0, 1, "neither"), own.predicted != label
            counts.append((band, width, label, inside.sum(), (inside & wrong).sum(), wrong.sum()))
    columns = ["band", "zero_width", "label", "in_band", "errors_in_band", "errors"]
    return plot_galleries(galleries), pd.DataFrame(counts, columns=columns)


def main(argv: list[str] | None = None) -> None:
    """Write the tables and the figures."""
    parser = options(__doc__)
    parser.add_argument("--pair", nargs=2, type=int, default=[2, 7], metavar=("A", "B"))
    parser.add_argument("--splits", type=int, default=5, help="default: 5")
    args = parser.parse_args(argv)
    if args.pair[0] == args.pair[1]:
        raise ValueError("--pair needs two different digits")
    digits = load_sample().select(*args.pair).subset(slice(160 if args.size == "quick" else None))
    labels, suffix = np.asarray(digits.labels), "-{}-{}".format(*args.pair)
    X = GradientFeatures().transform(DigitNormalizer().transform(digits.images))
    X, y, rows = X.astype(float), labels == args.pair[1], np.arange(len(labels))
    splits = [
        train_test_split(rows, test_size=0.5, stratify=labels, random_state=args.seed + k)
        for k in range(args.splits)
    ]

    save(args.out, f"fig7-samples{suffix}", draw_samples(digits, args.pair))
    print(comparison := compare_methods(X, y, splits, args))
    fits = chosen(comparison)[["method", "repeat", "validation", "test", "support", "parameters"]]
    measures = fits.groupby("method", sort=False)[["validation", "test", "support"]]
    table = measures.mean().join(measures.std().add_suffix("_std")).reset_index()
    save(args.out, f"table2-digits{suffix}", table, draw_table(table, args.pair))
    save(args.out, f"table2-splits{suffix}", fits)
    params = comparison.models[list(METHODS).index("the same with spheres")].best_params_
    save(args.out, f"fig8-band{suffix}", *draw_bands(digits, splits[0], params, args))


if __name__ == "__main__":
    launch(main)
