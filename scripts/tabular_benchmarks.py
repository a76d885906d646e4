"""Table 1: five classifiers on tabular data, the first row's class against the rest.

Gives the paper's figure (the best ten-fold score on the grid) and a nested five-fold one.
"""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _experiment import dot_plot, launch, legend_below, milliseconds, options, panels, running, save
from _rivals import OURS, chosen, search
from _tabular import NAMES, load_table
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler

from digitfuzz.experiments import compare_classifiers
from digitfuzz.plotting import log_axis

METHODS = {"C-SVC": [], "ν-SVC": [], "par-ν-SVC": [], "WCS-FSVM": ["affinity"], OURS: []}


def measure(name: str, args: Namespace) -> pd.DataFrame:
    """Return a row for each method on one set."""
    X, labels = load_table(name)
    y, rows = labels == labels[:1], np.arange(len(X))
    folds, nested = (2, 2) if args.size == "quick" else (10, 5)
    if np.bincount(y, minlength=2).min() < folds:
        raise ValueError(f"{name}: the first row's class and the rest need {folds} rows each")

    def run(inner: int, outer: Any) -> Any:
        cv = StratifiedKFold(inner, shuffle=True, random_state=args.seed)
        searches = {
            method: search(method, args.size, len(y), cv, memberships, MinMaxScaler((-1, 1)))
            for method, memberships in METHODS.items()
        }
        return compare_classifiers(X, y, searches, cv=outer, keep_models=True, **running(args))

    whole = run(folds, [(rows, rows)])  # the paper's way, in which nothing is held out
    outer = StratifiedKFold(nested, shuffle=True, random_state=args.seed)
    best, held_out = chosen(whole), chosen(run(nested, outer)).groupby("method").test
    return best[["method"]].assign(
        best_cv=best.validation,
        nested=best.method.map(held_out.mean()),
        nested_se=best.method.map(held_out.sem()),
        fit_ms=[milliseconds(one.best_estimator_, one.scaled(X), y) for one in whole.models],
        support=best.support,
        parameters=best.parameters,
    )


def main(argv: list[str] | None = None) -> None:
    """Write the table and its picture."""
    parser = options(__doc__)
    parser.add_argument(
        "data", nargs="*", help=f"CSV files with the label last, or some of: {' '.join(NAMES)}"
    )
    args = parser.parse_args(argv)
    names = args.data or NAMES
    tables = [measure(name, args) for name in names]
    table = pd.concat(tables, keys=[Path(name).stem for name in names], names=["data"])
    table = table.reset_index("data").reset_index(drop=True)
    print(table.groupby("method", sort=False).nested.mean().round(1).to_string())
    costs = table.set_index(["method", "data"])[["support", "fit_ms"]]
    ratios = (costs.loc[OURS] / costs.loc["C-SVC"]).agg(["min", "max"])
    print(f"The {OURS}'s, over C-SVC's:", ratios.round(1), sep="\n")
    figure, grid = panels(
        1, 3, 1.2 + 0.45 * table.data.nunique(), sharey=True, width_ratios=[2, 1, 1]
    )
    dot_plot(
        grid[0], table, "Held-out accuracy, % (± standard error)", "data", "nested", "nested_se"
    )
    dot_plot(grid[1], table, "Training time, ms", "data", "fit_ms")
    dot_plot(grid[2], table, "Support vectors", "data", "support")
    log_axis(grid[1])
    figure.suptitle("Five tuned classifiers on tabular data, one class against the rest")
    legend_below(figure, 5)
    save(args.out, "table1-own-data" if args.data else "table1-benchmarks", table, figure)


if __name__ == "__main__":
    launch(main)
