"""Table 3: tomorrow's direction from 17 indicators, with eq 33's memberships.

Gives the paper's figure (the best shuffled ten-fold score, in which the future leaks into
training), a walk-forward figure for the second half of the period, and the majority's rate.
"""

from argparse import Namespace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from _experiment import ROOT, dot_plot, launch, legend_below, options, panels, running, save
from _indicators import indicators, read_prices
from _rivals import OURS, chosen, search
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit
from sklearn.preprocessing import MinMaxScaler

from digitfuzz.experiments import WarmSearch, compare_classifiers
from digitfuzz.membership import s_curve

METHODS = ("C-SVC", "par-ν-SVC", "FSVM", "WCS-FSVM", OURS)
COLUMNS = [
    "company",
    "method",
    "best_cv",
    "walk_forward",
    "walk_forward_se",
    "support",
    "parameters",
]


class SearchOnDays(WarmSearch):
    """The last column is the next day's change. It is no feature, and only gives μ, by eq 33."""

    def fit(self, X: np.ndarray, y: np.ndarray, memberships: Any = None) -> Self:
        """Search on the other columns."""
        is_fuzzy = "membership" in self.estimator.get_params()
        return super().fit(X[:, :-1], y, (lambda rows: s_curve(X[rows, -1])) if is_fuzzy else None)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Predict from the other columns."""
        return super().predict(X[:, :-1])


def read_days(path: Path, first: int, last: int) -> np.ndarray:
    """Return a row for each day of the years: its indicators, then the next day's change."""
    prices = read_prices(path)
    days = indicators(prices).assign(change=prices.close.shift(-1) / prices.close - 1).dropna()
    days = days[(days.index.year >= first) & (days.index.year <= last)]
    if len(days) < 200:
        raise ValueError(
            f"{path}: {len(days)} usable days from {first} to {last}, and 200 are needed; see "
            "--years"
        )
    return days.to_numpy()


def measure(path: Path, args: Namespace) -> pd.DataFrame:
    """Return a row for each method on one company, and one for the majority class."""
    X = read_days(path, *args.years)
    y, rows = X[:, -1] > 0, np.arange(len(X))
    folds, steps = (2, 2) if args.size == "quick" else (10, 4)

    def run(inner: Any, outer: list) -> pd.DataFrame:
        searches = {}
        for method in METHODS:
            plain = search(method, args.size, len(y), inner, scaler=MinMaxScaler((-1, 1)))
            searches[method] = SearchOnDays(**plain.get_params(deep=False))
        return chosen(
            compare_classifiers(X, y, searches, cv=outer, keep_models=True, **running(args))
        )

    walk = list(TimeSeriesSplit(steps, test_size=len(y) // 2 // steps).split(rows))
    best = run(StratifiedKFold(folds, shuffle=True, random_state=args.seed), [(rows, rows)])
    ahead = run(TimeSeriesSplit(3), walk).groupby("method").test.mean()
    guesses = np.concatenate([y[future] == (y[past].mean() > 0.5) for past, future in walk])
    table = best.assign(best_cv=best.validation, walk_forward=best.method.map(ahead))
    majority = ["majority class", 100 * max(y.mean(), 1 - y.mean()), 100 * guesses.mean()]
    table.loc[len(table), ["method", "best_cv", "walk_forward"]] = majority
    table = table.assign(company=path.stem, walk_forward_se=50 / np.sqrt(len(guesses)))
    return table[COLUMNS]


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
    paths = args.prices or sorted((ROOT / "data/stocks").glob("*.csv"))
    table = pd.concat([measure(path, args) for path in paths], ignore_index=True)
    print(table.groupby("method", sort=False).walk_forward.mean().round(1).to_string())
    figure, grid = panels(1, 2, 1.2 + 0.55 * table.company.nunique(), sharey=True, sharex=True)
    dot_plot(grid[0], table, "Best accuracy on shuffled days, %", "company", "best_cv")
    label = "Accuracy on later days, % (± standard error)"
    dot_plot(grid[1], table, label, "company", "walk_forward", "walk_forward_se")
    figure.suptitle("Will the share rise tomorrow? A coin gets 50%")
    legend_below(figure, 6)
    save(args.out, "table3-own-prices" if args.prices else "table3-stocks", table, figure)


if __name__ == "__main__":
    launch(main)
