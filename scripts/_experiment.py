"""What the experiment scripts share: their options, their look, and how they run and save."""

import argparse
import os
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from joblib import parallel_config
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from digitfuzz.datasets import to_csv
from digitfuzz.plotting import plot_dots

ROOT = Path(__file__).parents[1]
matplotlib.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "savefig.dpi": 200,
        "text.parse_math": False,
    }
)


def options(description: str | None, searches: bool = True) -> argparse.ArgumentParser:
    """Return a parser with the options that all experiments have."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, default=ROOT / "figures", help="default: figures/")
    parser.add_argument("--seed", type=int, default=0)
    if searches:
        size = parser.add_mutually_exclusive_group()
        size.add_argument(
            "--full", dest="size", action="store_const", const="full", help="search the whole grid"
        )
        size.add_argument(
            "--quick",
            dest="size",
            action="store_const",
            const="quick",
            help="a tiny setting, to try the script",
        )
        parser.add_argument("--jobs", type=int, default=-1, help="processes (default: one a core)")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="use a Dask scheduler's workers")
        parser.set_defaults(size="thinned")
    return parser


def running(args: argparse.Namespace) -> dict[str, Any]:
    """Return the options that say how an experiment runs."""
    return {"seed": args.seed, "jobs": args.jobs, "scheduler": args.scheduler, "progress": True}


def milliseconds(model: Any, X: np.ndarray, y: np.ndarray, X_test: Any = None) -> float:
    """Return the processor time of a fit and, given test rows, of predicting them."""
    with threadpool_limits(1):
        model.fit(X, y)  # which loads the compiled code
        start = time.process_time()
        model.fit(X, y)
        if X_test is not None:
            model.predict(X_test)
        return 1000 * (time.process_time() - start)


def panels(rows: int, columns: int, height: float, **shared: Any) -> tuple[Figure, np.ndarray]:
    """Return a figure of a journal's full width, and its axes in a flat array."""
    figure = Figure((7, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def dot_plot(axes: Axes, table: pd.DataFrame, label: str, group: str, *measures: str) -> None:
    """Draw a row for each group, and in it each method's value and, if it is named, spread."""
    value, *spread = (table[measure] for measure in measures)
    ends = {"low": value - spread[0], "high": value + spread[0]} if spread else {}
    plot_dots(table[[group, "method"]].assign(value=value, **ends), label, ax=axes)


def legend_below(figure: Figure, columns: int = 4) -> None:
    """Put the first panel's legend under all panels."""
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns
    )


def save(folder: Path, name: str, *results: Figure | pd.DataFrame) -> None:
    """Write figures as PNG and tables as CSV."""
    folder.mkdir(parents=True, exist_ok=True)
    for result in results:
        if isinstance(result, Figure):
            result.savefig(path := folder / f"{name}.png")
        else:
            rounded = result.map(lambda cell: float(f"{cell:.5g}") if type(cell) is float else cell)
            (path := folder / f"{name}.csv").write_text(to_csv(rounded), "utf-8")
        print(f"Wrote {path}")


def launch(main: Callable[[], None]) -> None:
    """Run a script, turning bad input into one line and a non-zero exit."""
    # The grids' far corners are meant to stop early, here and in the worker processes.
    warnings.simplefilter("ignore", ConvergenceWarning)
    os.environ["PYTHONWARNINGS"] = "ignore:the solver stopped,ignore:Solver terminated early"
    try:
        with parallel_config(backend="loky"):  # on threads, so many tiny fits would queue
            main()
    except (OSError, ValueError) as error:
        sys.exit(f"error: {' '.join(str(error).split())}")
