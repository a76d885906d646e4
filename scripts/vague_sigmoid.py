"""The vague sigmoid paper's Tables 1–2, with RBF as a reference, and its three regions.

All kernels use one solver, one rule for many classes and the same five folds; C and r are chosen
inside each fold.
"""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd
from _experiment import dot_plot, launch, legend_below, milliseconds, options, panels, running, save
from _rivals import MAX_ITER
from _tabular import load_table
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from digitfuzz import load_sample
from digitfuzz.experiments import compare_classifiers
from digitfuzz.plotting import MARKERS, PALETTE, log_axis
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures
from digitfuzz.svm import FuzzySVC, VagueSigmoidKernel, VagueSigmoidSVC

DATA = ["ionosphere", "sonar", "pima", "wdbc", "iris", "vehicle", "2 vs 7"]
KERNELS = {
    "tanh": "sigmoid",
    "fuzzy": "fuzzy_sigmoid",
    "vague, literal": "literal",
    "vague, per feature": "per_feature",
    "RBF": "rbf",
}
COSTS = {
    "quick": [100],
    "thinned": [1, 10, 100, 1000],
    "full": [10 ** (k / 2) for k in range(-2, 11)],
}
OFFSETS = {"quick": [0], "thinned": [-0.8, -0.4, 0], "full": [k / 10 for k in range(-9, 10)]}


class PlainKernelSVC(VagueSigmoidSVC):
    """`VagueSigmoidSVC` in all but the kernel."""

    def __init__(
        self, kernel: str, C: float = 1.0, gamma: float | str = "auto", coef0: float = 0.0
    ) -> None:
        self.kernel, self.C, self.gamma, self.coef0 = kernel, C, gamma, coef0

    def _machine(self) -> FuzzySVC:
        return FuzzySVC(max_iter=MAX_ITER, **self.get_params())


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a data set's features and labels."""
    if name != "2 vs 7":
        return load_table(name)
    digits = load_sample().select(2, 7)
    X = GradientFeatures().transform(DigitNormalizer().transform(digits.images))
    return X.astype(float), np.asarray(digits.labels)


def positive_share(kernel: str, chosen: dict[str, float], X: np.ndarray, y: np.ndarray) -> float:
    """Return the percentage of eigenvalues above rounding error, for the first two classes."""
    rows = np.isin(y, np.unique(y)[:2])
    X, y, offset = X[rows], y[rows], chosen.get("coef0", 0)
    if kernel in ("literal", "per_feature"):
        K = VagueSigmoidKernel(kernel, coef0=offset).fit(X, y)(X, X)
    elif kernel == "fuzzy_sigmoid":
        z = np.clip(X @ X.T / X.shape[1] + offset, -1, 1)
        K = z * (2 - abs(z))
    else:
        K = pairwise_kernels(X, metric=kernel, filter_params=True, **chosen)
    values = np.linalg.eigvalsh(K)
    return 100 * np.mean(values > 1e-12 * abs(values).max())


def search(kernel: str, features: int, size: str) -> GridSearchCV:
    """Return the search for C and r; for RBF, for C and gamma."""
    grid: dict[str, Any] = {"svc__C": COSTS[size], "svc__coef0": OFFSETS[size]}
    is_vague = kernel in ("literal", "per_feature")
    model = VagueSigmoidSVC(form=kernel, max_iter=MAX_ITER) if is_vague else PlainKernelSVC(kernel)
    if kernel == "rbf":
        grid["svc__gamma"] = [16 ** (1 + r) / 2 / features for r in grid.pop("svc__coef0")]
    pipeline = Pipeline([("scale", MinMaxScaler((-1, 1))), ("svc", model)])
    inner = StratifiedKFold(3, shuffle=True, random_state=0)
    return GridSearchCV(pipeline, grid, cv=inner, error_score="raise")


def measure(X: np.ndarray, y: np.ndarray, args: Namespace) -> pd.DataFrame:
    """Return a row for each kernel and fold: the accuracy, time and eigenvalues of its choice."""
    splits = list(StratifiedKFold(5, shuffle=True, random_state=args.seed).split(X, y))
    searches = {name: search(kernel, X.shape[1], args.size) for name, kernel in KERNELS.items()}
    result = compare_classifiers(X, y, searches, cv=splits, keep_models=True, **running(args))
    rows = []
    for fit, found in zip(result.table.itertuples(), result.models or [], strict=True):
        (train, test), best = splits[fit.repeat], found.best_estimator_
        chosen = {name.removeprefix("svc__"): value for name, value in found.best_params_.items()}
        share = positive_share(
            KERNELS[fit.classifier], chosen, best[0].transform(X[train]), y[train]
        )
        cpu_ms = milliseconds(best, X[train], y[train], X[test])
        rows.append((fit.classifier, 100 * (1 - fit.error), cpu_ms, share))
    return pd.DataFrame(rows, columns=["method", "accuracy", "cpu_ms", "positive_eigenvalues"])


def draw_table(table: pd.DataFrame) -> Figure:
    """Draw each kernel's accuracy, time and positive eigenvalues on each set."""
    figure, grid = panels(
        1, 3, 1.2 + 0.45 * table.data.nunique(), sharey=True, width_ratios=[2, 1, 1]
    )
    dot_plot(grid[0], table, "Accuracy, % (± standard error)", "data", "accuracy", "accuracy_se")
    dot_plot(grid[1], table, "CPU time, ms", "data", "cpu_ms")
    dot_plot(grid[2], table, "Positive eigenvalues, %", "data", "positive_eigenvalues")
    log_axis(grid[1])
    figure.suptitle("Four sigmoid kernels and RBF, each tuned, in five folds")
    legend_below(figure, 5)
    return figure


def draw_regions(seed: int) -> Figure:
    """Draw the literal form's regions, and its t and f, for two overlapping classes."""
    X, y = make_blobs(120, centers=[[1.4, 0], [-1.4, 0]], cluster_std=0.8, random_state=seed)
    kernel = VagueSigmoidKernel("literal").fit(X, y == 0)
    mesh = np.meshgrid(np.linspace(-4.2, 4.2, 300), np.linspace(-3, 3, 220))
    low, high = kernel.vague_values(np.stack(mesh, -1).reshape(-1, 2)).T.reshape(2, *mesh[0].shape)
    figure, grid = panels(2, 2, 5, sharex=True, sharey=True)
    for k, name in enumerate("AB"):
        grid[0].scatter(
            *X[y == k].T, s=6, color=PALETTE[k], marker=MARKERS[k], label=f"class {name}"
        )
        grid[0].add_patch(
            Circle(kernel.centres_[1 - k], kernel.radii_[1 - k, 0], color=PALETTE[k], alpha=0.2)
        )
    for x, region in ((-2.4, "B only"), (0, "both"), (2.4, "A only")):
        grid[0].annotate(
            region,
            (x / 1.3, 1 if x else 0.7),
            (x, 2.6),
            ha="center",
            arrowprops={"arrowstyle": "-", "linewidth": 0.6},
        )
    grid[0].set(title="The three regions", aspect="equal")
    maps = {"Truth t, for A": low, "Falsity f": 1 - high, "Hesitation 1 − t − f": high - low}
    for axes, (title, values) in zip(grid[1:], maps.items(), strict=True):
        shading = axes.pcolormesh(*mesh, values, cmap="cividis", vmin=0, vmax=1)
        axes.set(title=title, aspect="equal")
    figure.suptitle(
        "The vague value of each point: how far it is of class A, is not, or is undecided"
    )
    figure.colorbar(shading, ax=grid, shrink=0.6)
    legend_below(figure)
    return figure


def main(argv: list[str] | None = None) -> None:
    """Write the two tables and the figures."""
    parser = options(__doc__)
    parser.add_argument(
        "data",
        nargs="*",
        help="CSV files with the label last (default: the paper's sets, and 2 vs 7)",
    )
    args = parser.parse_args(argv)
    sets = {name: load(name) for name in args.data or DATA}
    results = pd.concat({name: measure(*both, args) for name, both in sets.items()}, names=["data"])
    groups = results.groupby(["data", "method"], sort=False)
    table = groups.mean().assign(accuracy_se=groups.accuracy.sem()).reset_index()
    theirs = table[table.data != "2 vs 7"].set_index(["method", "data"])
    ratios = (theirs.cpu_ms / theirs.cpu_ms["tanh"]).groupby("method").median()
    means = theirs.groupby("method")[["accuracy"]].mean().assign(time_over_tanh=ratios)
    print(means.round(1).to_string())

    stem = "vague-own-data" if args.data else "vague"
    sizes = [(name, *X.shape, len(np.unique(y))) for name, (X, y) in sets.items()]
    save(
        args.out,
        f"{stem}-table1",
        pd.DataFrame(sizes, columns=["data", "samples", "features", "classes"]),
    )
    save(args.out, f"{stem}-table2", table, draw_table(table))
    save(args.out, "vague-regions", draw_regions(args.seed))


if __name__ == "__main__":
    launch(main)
