"""What the experiment scripts share: their options, their look, and how they run and save."""

import argparse
import io
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.ticker import LogLocator
from rich.progress import track

ROOT = Path(__file__).parents[1]
# Okabe and Ito's colours, each with a marker of its own, so that colour is never the only cue.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"]
MARKERS = "os^DvPX*"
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


def run_all(
    function: Callable[..., Any], tasks: Sequence[tuple], args: argparse.Namespace
) -> list[Any]:
    """Return `function(*task)` for each task, showing progress."""
    with _workers(args.scheduler):
        results = Parallel(args.jobs, return_as="generator")(
            delayed(function)(*task) for task in tasks
        )
        return list(track(results, Path(sys.argv[0]).stem, len(tasks)))


def panels(rows: int, columns: int, height: float, **shared: Any) -> tuple[Figure, np.ndarray]:
    """Return a figure of a journal's full width, and its axes in a flat array."""
    figure = Figure((7, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared).ravel()


def dot_plot(
    axes: Axes, table: pd.DataFrame, group: str, value: str, spread: str | None = None
) -> None:
    """Draw a row for each group, and in it a mark for each method."""
    groups, methods = list(table[group].unique()), list(table.method.unique())
    for k, method in enumerate(methods):
        rows = table[table.method == method]
        y = rows[group].map(groups.index) + 0.7 * ((k + 0.5) / len(methods) - 0.5)
        axes.errorbar(
            rows[value],
            y,
            xerr=rows[spread] if spread else None,
            fmt=MARKERS[k],
            color=COLOURS[k],
            markersize=3.5,
            linewidth=0.7,
            label=method,
        )
    for k in range(0, len(groups), 2):
        axes.axhspan(k - 0.5, k + 0.5, color="#f3f3f3", zorder=0)
    axes.set_yticks(range(len(groups)), [str(name) for name in groups])
    axes.set_ylim(len(groups) - 0.5, -0.5)


def time_axis(axes: Axes, label: str) -> None:
    """Make the x axis logarithmic, with plain numbers at 1, 3, 10, 30 and so on."""
    axes.set(xlabel=label, xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


def legend_below(figure: Figure, columns: int = 4) -> None:
    """Put the first panel's legend under all panels."""
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=columns
    )


def side_by_side(figures: Mapping[str, Figure]) -> Figure:
    """Set whole figures next to each other, pixel for pixel, each under its title."""
    dpi, pictures = matplotlib.rcParams["savefig.dpi"], []
    for figure in figures.values():
        figure.savefig(file := io.BytesIO(), format="png", dpi=dpi)
        pictures.append(imread(io.BytesIO(file.getvalue())))
    heading, gap = dpi // 2, dpi // 4
    lefts = np.cumsum([0, *(picture.shape[1] + gap for picture in pictures)])
    width, height = lefts[-1] - gap, max(map(len, pictures))
    sheet = Figure((width / dpi, (height + heading) / dpi), dpi)
    for title, picture, left in zip(figures, pictures, lefts, strict=False):
        sheet.figimage(picture, left, height - len(picture), origin="upper")
        middle = (left + picture.shape[1] / 2) / width
        sheet.text(middle, height / (height + heading), title, size=18, ha="center", va="bottom")
    return sheet


def save(folder: Path, name: str, *results: Figure | pd.DataFrame) -> None:
    """Write figures as PNG and tables as CSV."""
    folder.mkdir(parents=True, exist_ok=True)
    for result in results:
        if isinstance(result, Figure):
            result.savefig(path := folder / f"{name}.png")
        else:
            # A spreadsheet would run such text.
            safe = result.replace(r"^([=+\-@])", r"'\1", regex=True)
            safe.to_csv(path := folder / f"{name}.csv", index=False, float_format="%.5g")
        print(f"Wrote {path}")


def launch(main: Callable[[], None]) -> None:
    """Run a script, turning bad input into one line and a non-zero exit."""
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"error: {' '.join(str(error).split())}")


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from distributed import Client

    with Client(scheduler, timeout=10) as client, parallel_config(backend="dask"):
        client.upload_file(str(Path(__file__).with_name("_search.py")))
        yield
