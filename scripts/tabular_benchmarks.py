"""Table 1: five classifiers on tabular data, the first row's class against the rest.

Gives the paper's figure (the best ten-fold score on the grid) and a nested five-fold one.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from _experiment import dot_plot, launch, legend_below, options, panels, run_all, save, time_axis
from _search import OURS, Method, Problem, select
from _tabular import NAMES, load_table


def main(argv: list[str] | None = None) -> None:
    """Write the table and its picture."""
    parser = options(__doc__)
    parser.add_argument(
        "data", nargs="*", help=f"CSV files with the label last, or some of: {' '.join(NAMES)}"
    )
    args = parser.parse_args(argv)
    folds, nested = (2, 2) if args.size == "quick" else (10, 5)
    methods = [Method(name, args.size) for name in ("C-SVC", "ν-SVC", "par-ν-SVC")]
    methods += [Method("WCS-FSVM", args.size, ("affinity",)), Method(OURS, args.size)]

    keys, tasks = [], []
    for name in args.data or NAMES:
        X, labels = load_table(name)
        problem, rows = Problem(X, labels == labels[:1]), np.arange(len(X))
        if np.bincount(problem.y, minlength=2).min() < folds:
            raise ValueError(f"{name}: the first row's class and the rest need {folds} rows each")
        plans = [(problem.folds(rows, folds, args.seed), (rows, rows))]
        plans += [
            (problem.folds(outer[0], nested, args.seed), outer)
            for outer in problem.folds(rows, nested, args.seed)
        ]
        for method in methods:
            tasks += [(method, problem, *plan) for plan in plans]
            keys += [(Path(name).stem, method.classifier, k > 0) for k in range(len(plans))]
    results = pd.DataFrame(keys, columns=["data", "method", "nested"]).join(
        pd.DataFrame(run_all(select, tasks, args))
    )

    table = results[~results.nested].set_index(["data", "method"])
    held_out = results[results.nested].groupby(["data", "method"]).accuracy
    table = table.assign(
        best_cv=table.validation,
        nested=held_out.mean(),
        nested_se=held_out.sem(),
        fit_ms=1000 * table.seconds,
    )
    table = table[
        ["best_cv", "nested", "nested_se", "fit_ms", "support", "parameters"]
    ].reset_index()
    figure, grid = panels(
        1, 3, 1.2 + 0.45 * table.data.nunique(), sharey=True, width_ratios=[2, 1, 1]
    )
    dot_plot(grid[0], table, "data", "nested", "nested_se")
    dot_plot(grid[1], table, "data", "fit_ms")
    dot_plot(grid[2], table, "data", "support")
    grid[0].set(xlabel="Nested accuracy, % (± standard error)")
    time_axis(grid[1], "Training time, ms")
    grid[2].set(xlabel="Support vectors")
    legend_below(figure, 5)
    save(args.out, "table1-own-data" if args.data else "table1-benchmarks", table, figure)


if __name__ == "__main__":
    launch(main)
