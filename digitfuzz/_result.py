"""The result of an analysis: its findings, joined with storage and with the pictures of them."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from ._storage import read_run, write_run
from .analysis import Comparison, Findings, compare_findings, sentences
from .datasets import Digits, load


class Analysis(Findings):
    """What `analyze` found, and the model that it trained. docs/run-folder.md has the columns.

    Attributes
    ----------
    samples : DataFrame
        A row for each digit, training digits first: its scores, chances, verdict and reason.
    readable : DataFrame
        Those rows that have scores.
    unlabelled : DataFrame
        For the same rows, the `centre`, `spread` and `decision` of the predicted class.
    confusion : DataFrame
        Their counts, with a row a label and a column a prediction.
    pairs : DataFrame
        The pairs of classes, most confused first.
    spheres : DataFrame
        The spheres of each class. Those that are not disowned are its writing styles.
    duplicates : DataFrame
        The digits that have copies.
    writers : DataFrame or None
        The writers, most suspect first, if they are known.
    decisions : DataFrame
        The corrections that were applied. It can be given to `analyze` or `export` again.
    summary : dict
        The settings, the band, the wrong labels and the error of each split.
    classifier : FuzzyHyperplaneSVC
        The final fitted estimator. That of a stored run predicts, but has lost what it knew of
        single training digits, and any membership or kernel of your own.
    """

    def __repr__(self) -> str:
        return "\n".join(sentence.text for sentence in sentences(self))

    def predict(self, digits: Any, features: Any = None) -> pd.DataFrame:
        """Classify digits with the final model. Any labels that they have are ignored.

        Parameters
        ----------
        digits : Digits, or anything that `load` takes
        features : array or path of a .npy file, optional
            A row for each digit, if the run was trained on features of your own.

        Returns
        -------
        DataFrame
            Columns id, predicted, rival, decision (of the predicted class against the rival),
            verdict ("clear", "ambiguous", "outlier" or "unreadable"), p_misread and cause.
        """
        return self._model.predict(as_digits(digits), features)

    def save(self, folder: str | os.PathLike) -> None:
        """Write the tables, the pictures, the report and the model.

        An earlier run in the folder is replaced only once everything is ready, and only if
        none of its files has been edited. Other files are left alone.

        Parameters
        ----------
        folder : path
            Made if need be.
        """
        write_run(self, Path(folder), self._draw)

    def _draw(self, folder: Path) -> None:
        from ._report import render_report  # matplotlib is slow to import
        from .plotting import plot_gallery, plot_mistakes, plot_review

        (folder / "report.html").write_text(render_report(self), "utf-8", "backslashreplace", "")
        plot_gallery(self).savefig(folder / "gallery.png")
        plot_review(self).savefig(folder / "review.png")
        if "blame" in self.samples:
            plot_mistakes(self).savefig(folder / "mistakes.png")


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
    return read_run(Path(folder), Analysis)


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
        the rest.
    """
    return compare_findings(
        *(run if isinstance(run, Analysis) else load_run(run) for run in (before, after))
    )


def as_digits(source: Any) -> Digits:
    """Load a source, unless that has been done."""
    return source if isinstance(source, Digits) else load(source)
