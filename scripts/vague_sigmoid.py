"""The vague sigmoid paper's Tables 1–2, with RBF as a reference, and its three regions.

All kernels use one solver, one rule for many classes and the same five folds; C and r are chosen
inside each fold.
"""

import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from _experiment import (
    COLOURS,
    MARKERS,
    dot_plot,
    launch,
    legend_below,
    options,
    panels,
    run_all,
    save,
    time_axis,
)
from _search import MAX_ITER
from _tabular import load_table
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from threadpoolctl import threadpool_limits

from digitfuzz import load_sample
from digitfuzz.preprocessing import DigitNormalizer, GradientFeatures
from digitfuzz.svm import FuzzySVC, VagueSigmoidKernel, VagueSigmoidSVC
from digitfuzz.svm._vague_svc import OneAgainstOne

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


class PlainKernelSVC(OneAgainstOne):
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


def one_fold(
    kernel: str, X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, size: str
) -> dict[str, float]:
    """Choose C and r (for RBF, gamma) on the training rows, then time and score that choice."""
    grid: dict[str, Any] = {"C": COSTS[size], "coef0": OFFSETS[size]}
    is_vague, prefix = kernel in ("literal", "per_feature"), "svc__"
    model = VagueSigmoidSVC(form=kernel, max_iter=MAX_ITER) if is_vague else PlainKernelSVC(kernel)
    if kernel == "rbf":
        grid["gamma"] = [16 ** (1 + r) / 2 / X.shape[1] for r in grid.pop("coef0")]
    pipeline = Pipeline([("scale", MinMaxScaler((-1, 1))), ("svc", model)])
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        inner = StratifiedKFold(3, shuffle=True, random_state=0)
        search = GridSearchCV(
            pipeline,
            {prefix + name: values for name, values in grid.items()},
            cv=inner,
            error_score="raise",
        )
        best = search.fit(X[train], y[train]).best_estimator_
        start = time.process_time()
        accuracy = 100 * best.fit(X[train], y[train]).score(X[test], y[test])
        cpu = time.process_time() - start
        chosen = {name.removeprefix(prefix): value for name, value in search.best_params_.items()}
        return {
            "accuracy": accuracy,
            "cpu_ms": 1000 * cpu,
            "positive_eigenvalues": positive_share(
                kernel, chosen, best[0].transform(X[train]), y[train]
            ),
        }


def draw_table(table: pd.DataFrame) -> Figure:
    """Draw each kernel's accuracy, time and positive eigenvalues on each set."""
    figure, grid = panels(
        1, 3, 1.2 + 0.45 * table.data.nunique(), sharey=True, width_ratios=[2, 1, 1]
    )
    dot_plot(grid[0], table, "data", "accuracy", "accuracy_se")
    dot_plot(grid[1], table, "data", "cpu_ms")
    dot_plot(grid[2], table, "data", "positive_eigenvalues")
    grid[0].set(xlabel="Accuracy, % (± standard error)")
    time_axis(grid[1], "CPU time, ms")
    grid[2].set(xlabel="Positive eigenvalues, %")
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
            *X[y == k].T, s=6, color=COLOURS[k], marker=MARKERS[k], label=f"class {name}"
        )
        grid[0].add_patch(
            Circle(kernel.centres_[1 - k], kernel.radii_[1 - k, 0], color=COLOURS[k], alpha=0.2)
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
    sets, keys, tasks = {name: load(name) for name in args.data or DATA}, [], []
    for name, (X, y) in sets.items():
        for split in StratifiedKFold(5, shuffle=True, random_state=args.seed).split(X, y):
            keys += [(name, method) for method in KERNELS]
            tasks += [(kernel, X, y, *split, args.size) for kernel in KERNELS.values()]
    results = pd.DataFrame(keys, columns=["data", "method"]).join(
        pd.DataFrame(run_all(one_fold, tasks, args))
    )
    groups = results.groupby(["data", "method"], sort=False)
    table = groups.mean().assign(accuracy_se=groups.accuracy.sem()).reset_index()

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
