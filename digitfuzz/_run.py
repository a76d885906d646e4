"""`analyze` and its result: the analysis joined with the pictures of it."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from ._checks import check_number
from .analysis import _store
from .analysis._csv import to_csv
from .analysis._findings import Findings
from .analysis._folder import replacing
from .analysis._investigate import Request, investigate
from .analysis._summary import in_words
from .analysis._tasks import running
from .datasets import Digits, load


class Analysis(Findings):
    """What `analyze` found, and the model that it trained. docs/run-folder.md has the columns.

    Attributes
    ----------
    samples : DataFrame
        A row for each digit, training digits first: its scores, verdict and reason.
    pairs : DataFrame
        The pairs of classes, most confused first.
    spheres : DataFrame
        The writing styles of each class.
    duplicates : DataFrame
        Identical pictures that carry different labels or lie in both splits.
    summary : dict
        The settings, the band and the error of each split.
    """

    def __repr__(self) -> str:
        return "\n".join(in_words(self))

    def predict(self, digits: Any) -> pd.DataFrame:
        """Classify digits with the final model. Any labels that they have are ignored.

        Parameters
        ----------
        digits : Digits, or anything that `load` takes

        Returns
        -------
        DataFrame
            Columns id, predicted, rival, decision (of the predicted class against the rival)
            and verdict: "clear", "ambiguous", "outlier" or "unreadable".
        """
        return self._model.predict(_as_digits(digits))

    def save(self, folder: str | os.PathLike) -> None:
        """Write the tables, the pictures, the report and the model.

        An earlier run in the folder is replaced only once everything is ready, and other files
        are left alone.

        Parameters
        ----------
        folder : path
            Made if need be.
        """
        from .plotting import plot_gallery, plot_review  # matplotlib is slow to import
        from .plotting._report import render_report

        with replacing(Path(folder)) as new:
            texts = {
                f"{name}.csv": to_csv(getattr(self, name))
                for name in ("samples", "pairs", "spheres", "duplicates")
            }
            texts["summary.json"] = (
                json.dumps({"format": _store.FORMAT} | self.summary, indent=2) + "\n"
            )
            texts["report.html"] = render_report(self)
            for name, text in texts.items():
                (new / name).write_text(text, "utf-8", "backslashreplace", "")
            plot_gallery(self).savefig(new / "gallery.png")
            plot_review(self).savefig(new / "review.png")
            _store.write(self, new)


def analyze(
    digits: Any,
    pair: Sequence[Any] | None = None,
    *,
    test: Any = None,
    review: float | None = None,
    max_error: float | None = None,
    corrections: str | Path | Mapping[str, Any] | None = None,
    features: str = "gradient",
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Analysis:
    """Find which classes are confused, and which digits a person should check.

    C and gamma are chosen by cross-validation. Training digits are scored out of fold, and
    test digits by a final model in which suspect digits count for less.

    Parameters
    ----------
    digits : Digits or path
        Labelled digits, at least five a class. Those of the "test" split are only scored.
    pair : two labels, optional
        By default all classes are analysed.
    test : Digits or path, optional
        Test digits, in place of any that `digits` has.
    review : float, optional
        The share of digits that the fuzzy band should hold; 0.05 by default.
    max_error : float, optional
        Instead, the error that may remain outside the band, with 95% confidence. If the data
        cannot support it, ``summary["band"]["supported"]`` is False and the band holds 5%.
    corrections : path or dict, optional
        A new label or "drop" for some ids. The source data is not changed.
    features : {"gradient", "pixels"}, default="gradient"
    seed : int, default=0
        The same seed gives the same tables, whatever `jobs` and `scheduler` are.
    jobs : int, default=-1
        Threads; -1 uses every core.
    scheduler : str, optional
        The address of a Dask scheduler whose workers have digitfuzz installed.
    progress : bool, default=False
        Show progress on standard error.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> from digitfuzz import load_sample
    >>> result = analyze(load_sample(), pair=(2, 7))
    >>> int(result.samples.decision.between(0, 1, "neither").sum())
    60
    """
    request = Request(pair, review, max_error, corrections, features, seed)
    if jobs != -1:
        check_number("jobs, unless it is -1,", jobs, least=1, whole=True)
    with running(jobs, scheduler, progress) as runner:
        found = investigate(
            _as_digits(digits), None if test is None else _as_digits(test), request, runner
        )
    return Analysis(*(getattr(found, field.name) for field in fields(found)))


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
    return _store.read(Path(folder), Analysis)


def _as_digits(source: Any) -> Digits:
    return source if isinstance(source, Digits) else load(source)
