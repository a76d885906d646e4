"""`Analysis`: a run with its cases, and all that can be asked of it."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError, check_number, counted
from ..datasets import IdIndex, as_decisions, find_class
from ._cases import Cases, draw_order, next_draw
from ._collection import as_digits
from ._explanation import Explanation, explain_pair
from ._findings import find, in_brief
from ._reference import Reference
from ._run import Run
from ._summary import Finding
from ._wording import words


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Run):
    """What `analyze` found, and the model that it trained. Print it to read the findings.

    docs/run-folder.md has the columns of its tables.

    Attributes
    ----------
    samples : DataFrame
        A row for each digit, training digits first: its scores, best label, verdict and reason.
    readable : DataFrame
        Those rows that have scores.
    labelled : bool
        Whether any digit came with a label.
    assigned : Series
        Each digit's label or, where it has none, its best label or its reading.
    unlabelled : DataFrame
        For the readable rows, the `centre`, `spread` and `decision` of the predicted class.
    confusion : DataFrame
        Their counts, with a row a label and a column a prediction.
    pairs : DataFrame
        The pairs of classes, most confused first.
    spheres, styles : DataFrame
        The spheres of each class; and those that are writing styles, the most troublesome first.
    duplicates : DataFrame
        The digits that have copies.
    writers : DataFrame or None
        The writers, most suspect first, if they are known.
    fields : DataFrame or None
        In a run of fields, a row for each.
    decisions : DataFrame
        What people have decided. It can be given to `analyze` or `export` again.
    summary : dict
        The settings, the band, the wrong labels and the error of each split.
    findings : list
        What is worth saying, the most pressing first, each with its `kind`, `numbers` and `rows`.
    classifier : FuzzyHyperplaneSVC
        The final fitted estimator. That of a stored run predicts, but has lost what it knew of
        single training digits, and any membership or kernel of your own.
    pipeline : Pipeline
        The same model from pictures to classes, with `predict_proba`. It can be pickled.
    """

    cases: Cases

    @classmethod
    def of(cls, run: Run, cases: Cases) -> "Analysis":
        """Join a run to its cases."""
        return cls(**{name: getattr(run, name) for name in Run.__dataclass_fields__}, cases=cases)

    def __repr__(self) -> str:
        cases, classes = counted(len(self.cases.table), self.cases.noun), self.summary["classes"]
        return f"<Analysis: {cases}, {len(classes)} classes>"

    def __str__(self) -> str:
        return "\n".join(map(words, in_brief(self.findings)))

    def _repr_html_(self) -> str:
        from .._runs import for_notebook  # against the flow, as in `save`

        return for_notebook(self)

    @cached_property
    def findings(self) -> list[Finding]:
        """What is worth saying, the most pressing first."""
        return find(self, self.cases, self.explain)

    @property
    def fields(self) -> pd.DataFrame | None:
        """In a run of fields, a row for each."""
        return self.tables().get("fields")

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables of the run folder, by name."""
        tables = {
            name: getattr(self, name) for name in ("samples", "pairs", "spheres", "duplicates")
        }
        tables |= {"writers": self.writers, self.cases.table_name: self.cases.table}
        return {name: table for name, table in tables.items() if table is not None}

    def field_picture(self, row: int) -> np.ndarray:
        """Return a field as bytes, dark on light and at most 96 high.

        Parameters
        ----------
        row : int
            In `fields`.

        Returns
        -------
        ndarray of uint8
            Empty if the file could not be read.
        """
        return self.cases.picture(self, row)

    def find_case(self, id: str) -> int | None:
        """Return the row in its table of the digit or field that has an id, if there is one."""
        ids = self.cases.table.id.tolist()
        return None if (found := IdIndex(ids).find(id)) is None else ids.index(found)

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
            A run of fields gives a row a field, with the columns in docs/fields.md.
        """
        reader = Reference.of(self._model, self.summary, "this run")
        return reader.predict(as_digits(digits), features).table

    @cached_property
    def pipeline(self) -> Any:
        """The final model as a fitted scikit-learn pipeline, from pictures of digits to classes."""
        from ._estimator import pipeline_of  # here, so that opening a run needs no scikit-learn

        return pipeline_of(self._model)

    def explain(self, first: Any, second: Any) -> Explanation:
        """Say why two classes are confused, and what would help. Print the result to read it.

        Parameters
        ----------
        first, second
            The two classes.

        Returns
        -------
        Explanation
            Its `traits` has a row for each trait that sets the digits nearest to the other class
            apart from the clear ones beyond chance, with both means. `styles` and `writers` count
            the doubtful digits and the errors of each, and `advice` lists the remedies.
            `digitfuzz.plotting.plot_explanation` draws it.
        """
        pair = tuple(find_class(name, self._model.classes) for name in (first, second))
        if pair[0] == pair[1]:
            raise InputError(f"give two different classes, not {first!r} twice")
        if pair not in self._explanations:
            self._explanations[pair] = explain_pair(self, *pair)
        return self._explanations[pair]

    @cached_property
    def _explanations(self) -> dict[tuple, Explanation]:
        return {}

    def spot_check(self, n: int = 100, *, seed: int | None = None) -> pd.DataFrame:
        """Draw digits at random for a person to check, as a `Review` does before it stops.

        Fill in `correction` from the top with a class, "keep" or "drop", and give the table to
        `analyze` as `corrections`. You may stop at any row, but do not choose among the rows.

        Parameters
        ----------
        n : int, default=100
            How many, of the digits that nobody has decided.
        seed : int, optional
            By default the run's own.

        Returns
        -------
        DataFrame
            Columns id and an empty correction, then the record of the draw, to be left as it is.
        """
        check_number("n, the number of digits to check,", n, least=1, whole=True)
        cases, draw = self.cases, next_draw(self.decisions)
        order = draw_order(len(cases.ids), self.seed if seed is None else seed, draw)
        table = cases.table.set_index("id").reindex(cases.ids[order]).assign(place=order)
        is_open = table.verdict.notna() & (table.verdict != "unreadable")
        if (table := table[is_open & ~table.index.isin(self.decisions["id"])].head(n)).empty:
            raise InputError(f"every {cases.noun} has been decided, so none is left to check")
        label, best = cases.labels[table.place], table.best.astype("string").fillna("")
        columns = {"id": table.index, "check": cases.checks[table.place], "draw": str(draw)}
        columns |= {"was": np.where(label == "", best, label), "best": best.to_numpy()}
        return as_decisions(pd.DataFrame(columns))

    def save(self, folder: str | os.PathLike) -> None:
        """Write the tables, the pictures, the report and the model.

        An earlier run in the folder is replaced only once everything is ready, and only if
        none of its files has been edited. Its decisions, and other files, are left alone.

        Parameters
        ----------
        folder : path
            Made if need be.
        """
        # The one import against the flow: files and figures are made from a finished result.
        from .._runs import save_run

        save_run(self, Path(folder))
