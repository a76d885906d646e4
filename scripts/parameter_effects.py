"""Figs 3–6: what v, I_w, C and q do to the model, on iris.

Setosa, the paper's positive class, is separable, so versicolor is shown as well.
"""

from argparse import Namespace

import pandas as pd
from _experiment import launch, legend_below, options, panels, save
from sklearn.datasets import load_iris
from sklearn.preprocessing import MinMaxScaler

from digitfuzz.experiments import sweep
from digitfuzz.plotting import MARKERS, PALETTE

BASE = {"C": 1.0, "vagueness": 0.3, "margin_width": 0.5, "gamma": 1.0, "tol": 1e-5}
PAPERS = {"membership": None, "zero_width": None}  # no μ, and O_w = I_w
SWEEPS = {
    "fig3-vagueness": ("vagueness", "vagueness v", [0.01, 0.05, *(k / 10 for k in range(1, 9))]),
    "fig4-margin-width": ("margin_width", "margin width I_w", [k / 10 for k in range(1, 10)]),
    "fig5-cost": ("C", "per-sample cost C", [10.0**k for k in range(-3, 5)]),
    "fig6-kernel-width": ("gamma", "kernel's gamma, q", [2.0**k for k in range(-10, 7, 2)]),
}
MEASURES = [
    "Support vectors",
    "Margin-error vectors",
    "Fuzzy width",
    "Training accuracy, %",
    "Test accuracy, %",
    "Test rows in the band, %",
]


def by_fold(parameter: str, values: list[float], positive: int, args: Namespace) -> pd.DataFrame:
    """Return the six measures for each value and fold."""
    X, y = load_iris(return_X_y=True)
    fixed = {"params": BASE | PAPERS, "features": MinMaxScaler((-1, 1))}
    folds = sweep(
        X, y == positive, parameter, values, cv=args.folds, seed=args.seed, jobs=1, **fixed
    ).folds
    columns = [folds.value, folds.support_vectors, folds.margin_errors, folds.fuzzy_width]
    columns += [100 * (1 - folds.training_error), 100 * (1 - folds.error), 100 * folds.band_share]
    return pd.concat(columns, axis=1, keys=[parameter, *MEASURES])


def main(argv: list[str] | None = None) -> None:
    """Draw the four figures."""
    parser = options(__doc__, searches=False)
    parser.add_argument("--folds", type=int, default=10)
    args = parser.parse_args(argv)
    for name, (parameter, label, values) in SWEEPS.items():
        (figure, grid), tables = panels(2, 3, 4.2, sharex=True), []
        for k, flower in enumerate(("setosa", "versicolor")):
            by_value = by_fold(parameter, values, k, args).groupby(parameter)
            mean, sd = by_value.mean(), by_value.std()
            tables.append(mean.join(sd.add_suffix(" (sd)")).reset_index().assign(positive=flower))
            for axes, measure in zip(grid, MEASURES, strict=True):
                axes.errorbar(
                    values,
                    mean[measure],
                    sd[measure],
                    marker=MARKERS[k],
                    color=PALETTE[k],
                    markersize=3,
                    linewidth=0.9,
                    label=f"{flower} against the rest",
                )
                axes.set(title=measure, xscale="log" if parameter in ("C", "gamma") else "linear")
                axes.xaxis.set_major_formatter("{x:g}")
        for axes in grid[3:]:
            axes.set_xlabel(label)
        figure.suptitle(
            f"The effect of the {label} on iris: mean ± standard deviation of {args.folds} folds"
        )
        legend_below(figure)
        save(args.out, name, pd.concat(tables), figure)


if __name__ == "__main__":
    launch(main)
