"""Table 3: tomorrow's direction from 17 indicators, with eq 33's memberships.

Gives the paper's figure (the best shuffled ten-fold score, in which the future leaks into
training), a walk-forward figure for the second half of the period, and the majority's rate.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from _experiment import ROOT, dot_plot, launch, legend_below, options, panels, run_all, save
from _indicators import indicators, read_prices
from _search import OURS, Method, Problem, select
from sklearn.model_selection import TimeSeriesSplit


def make_problem(path: Path, first: int, last: int) -> Problem:
    """Return a row for each trading day of the years, labelled by whether the next one rose."""
    prices = read_prices(path)
    days = indicators(prices).assign(change=prices.close.shift(-1) / prices.close - 1).dropna()
    days = days[(days.index.year >= first) & (days.index.year <= last)]
    if len(days) < 200:
        raise ValueError(
            f"{path}: {len(days)} usable days from {first} to {last}, and 200 are needed; see "
            "--years"
        )
    change = days.pop("change").to_numpy()
    return Problem(days.to_numpy(), change > 0, changes=change)


def main(argv: list[str] | None = None) -> None:
    """Write the table and its picture."""
    parser = options(__doc__)
    parser.add_argument(
        "prices",
        nargs="*",
        type=Path,
        help="CSV files with Date, High, Low, Close and Volume (default: data/stocks/)",
    )
    parser.add_argument(
        "--years", nargs=2, type=int, default=[2011, 2012], metavar=("FIRST", "LAST")
    )
    args = parser.parse_args(argv)
    folds, steps = (2, 2) if args.size == "quick" else (10, 4)
    methods = [Method(name, args.size) for name in ("C-SVC", "par-ν-SVC")]
    methods += [Method(name, args.size, ("S-curve",)) for name in ("FSVM", "WCS-FSVM", OURS)]

    keys, tasks, baselines = [], [], []
    for path in args.prices or sorted((ROOT / "data/stocks").glob("*.csv")):
        problem = make_problem(path, *args.years)
        y, rows = problem.y, np.arange(len(problem.y))
        walk = list(TimeSeriesSplit(steps, test_size=len(y) // 2 // steps).split(rows))
        plans = [(problem.folds(rows, folds, args.seed), (rows, rows))]
        plans += [(list(TimeSeriesSplit(3).split(past)), (past, ahead)) for past, ahead in walk]
        for method in methods:
            tasks += [(method, problem, *plan) for plan in plans]
            keys += [(path.stem, method.classifier, k > 0) for k in range(len(plans))]
        guesses = np.concatenate([y[ahead] == (y[past].mean() > 0.5) for past, ahead in walk])
        baselines.append(
            {
                "company": path.stem,
                "method": "majority class",
                "best_cv": 100 * max(y.mean(), 1 - y.mean()),
                "walk_forward": 100 * guesses.mean(),
                "days": len(guesses),
            }
        )
    results = pd.DataFrame(keys, columns=["company", "method", "ahead"]).join(
        pd.DataFrame(run_all(select, tasks, args))
    )

    table = results[~results.ahead].set_index(["company", "method"])
    table = table.assign(
        best_cv=table.validation,
        walk_forward=results[results.ahead].groupby(["company", "method"]).accuracy.mean(),
    )
    table = pd.concat(
        [
            table[["best_cv", "walk_forward", "support", "parameters"]].reset_index(),
            pd.DataFrame(baselines),
        ],
        ignore_index=True,
    )
    table.insert(
        4,
        "walk_forward_se",
        50 / np.sqrt(table.pop("days").groupby(table.company).transform("max")),
    )
    figure, grid = panels(1, 2, 1.2 + 0.55 * table.company.nunique(), sharey=True, sharex=True)
    dot_plot(grid[0], table, "company", "best_cv")
    dot_plot(grid[1], table, "company", "walk_forward", "walk_forward_se")
    grid[0].set(xlabel="Best ten-fold accuracy on the grid, %")
    grid[1].set(xlabel="Walk-forward accuracy, % (± standard error)")
    legend_below(figure, 6)
    save(args.out, "table3-own-prices" if args.prices else "table3-stocks", table, figure)


if __name__ == "__main__":
    launch(main)
