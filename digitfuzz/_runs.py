"""Runs on disk: saving one with its pictures, opening it, and comparing two."""

import base64
import html
import os
from functools import partial
from pathlib import Path
from typing import Any

from . import plotting
from ._storage import read_run, write_run
from ._threads import one_thread
from .analysis import Analysis, Comparison, compare_runs, in_brief, words
from .datasets import check_apart


def save_run(result: Analysis, folder: Path) -> None:
    """Do the work of `Analysis.save`."""
    check_apart(folder, Path(result.summary["source"]))
    with one_thread():
        write_run(result, folder, partial(_draw, result))


def _draw(result: Analysis, folder: Path) -> None:
    from ._report import render_report  # here, so that opening a run does not wait for it

    (folder / "report.html").write_text(render_report(result), "utf-8", "backslashreplace", "")
    plotting.save_pictures(result, folder)


def for_notebook(result: Analysis) -> str:
    """Return the findings and the gallery as HTML."""
    gallery: Any = plotting.plot_gallery(result)
    picture = base64.b64encode(gallery._repr_png_()).decode()
    lines = "<br>".join(html.escape(words(finding)) for finding in in_brief(result.findings))
    return f'<p>{lines}</p><img alt="The doubtful digits" src="data:image/png;base64,{picture}">'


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
