"""Runs on disk: saving one with its pictures, opening it, and comparing two."""

import os
from functools import partial
from pathlib import Path

from ._parallel import one_thread
from ._storage import read_run, write_run
from .analysis import Analysis, Comparison, compare_runs
from .datasets import check_apart


def save_run(result: Analysis, folder: Path) -> None:
    """Do the work of `Analysis.save`."""
    check_apart(folder, Path(result.summary["source"]))
    with one_thread():
        write_run(result, folder, partial(_draw, result, folder.resolve().name))


def _draw(result: Analysis, name: str, folder: Path) -> None:
    from ._report import render_report  # matplotlib is slow to import
    from .plotting import (
        plot_explanation,
        plot_gallery,
        plot_mistakes,
        plot_review,
        plot_unfamiliar,
    )

    (folder / "report.html").write_text(
        render_report(result, name), "utf-8", "backslashreplace", ""
    )
    plot_gallery(result).savefig(folder / "gallery.png")
    (plot_review if result.labelled else plot_unfamiliar)(result).savefig(folder / "review.png")
    worst = result.pairs[["first", "second"]].iloc[0]
    plot_explanation(result.explain(*worst)).savefig(folder / "explanation.png")
    if "blame" in result.samples:
        plot_mistakes(result).savefig(folder / "mistakes.png")


def load_run(folder: str | os.PathLike) -> Analysis:
    """Open a run that `Analysis.save` or ``digitfuzz analyze`` wrote.

    Parameters
    ----------
    folder : path

    Returns
    -------
    Analysis

    Raises
    ------
    ValueError
        If the run is damaged, or comes from a newer version.
    """
    return read_run(Path(folder))


def compare(
    before: Analysis | str | os.PathLike, after: Analysis | str | os.PathLike
) -> Comparison:
    """Say what changed between two runs. Print the result to have it in words.

    Parameters
    ----------
    before, after : Analysis, or the folder of one

    Returns
    -------
    Comparison
        Its `verdicts` counts each verdict in both runs, and `pairs` each pair's errors. For the
        digits that both runs have, `errors` gives the error in each split, and `changed` lists
        those with another label, prediction or verdict. `only_before` and `only_after` count
        the rest. If they have no digit in common, `batches` compares the share of each class,
        verdict and pair, with an interval for each change; otherwise it is None. Two runs of
        fields are compared field by field, except in `pairs` and `batches`.
    """
    return compare_runs(
        *(run if isinstance(run, Analysis) else load_run(run) for run in (before, after))
    )
