"""A run folder's `Review`, in the terms of the page, for requests that come in at any time."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError, counted
from .._report import (
    belief_columns,
    case_rows,
    explain_digits,
    explain_pair,
    listed_decisions,
    render_page,
    sheet_of,
)
from ..datasets import DROP, KEEP, UNDO, spelt
from ._review import Review

_QUESTIONS = 30  # the page asks ten, and has the rest in hand while the next are chosen
_Change = tuple[str, str, str]  # an id, its correction, and when the page made it


class Session:
    """What the server does. `export` is `digitfuzz.export`, which lies a layer above."""

    def __init__(self, folder: Path, target: float, author: str, export: Callable) -> None:
        self._folder, self._export = folder, export
        self._lock = threading.Lock()  # a review does one thing at a time; its run never changes
        self._taken: set[_Change] = set()
        self._open(target, author)

    def _open(self, target: float, author: str) -> None:
        self._review = Review(self._folder, target, author=author)
        self._result = result = self._review.result
        self._rows = case_rows(result)
        self._explained = cache(lambda row: explain_digits(result, [row])[row])
        # Not a count, or a tab could outlive its server and take another run's rows for its own.
        self.edition = (self._folder / "model.npz").stat().st_mtime_ns // 1000

    def page(self) -> str:
        """Return the page, which asks for all else as it needs it."""
        with self._lock:
            told = {"edition": self.edition, "author": self._review.author, "firstView": "ask"}
            return render_page(self._result, "served", told)

    def belief(self) -> dict[str, Any]:
        """Return what follows from all the decisions in the log, whoever wrote them."""
        with self._lock:
            review = self._review
            review.refresh()
            labels, step = review.labels, review.step
            asked = review.ask(step.remaining if step.action == "check" else _QUESTIONS)
            asked = asked.assign(row=asked.id.map(self._rows), best=asked.best.astype("string"))
            return {
                "left": review.left,
                "target": review.target,
                "allowed": int(review.target * labels.p_best_wrong.count()),
                "action": step.action,
                "remaining": step.remaining,
                "questions": []
                if review.done
                else asked[["row", "best", "why"]].astype(object).to_dict("records"),
                "decisions": listed_decisions(self._result, review.decisions),
                "columns": belief_columns(self._result, labels),
            }

    def picture(self, row: int, view: str) -> str:
        """Return a sheet that holds one picture."""
        return sheet_of(self._result, row, view)

    def digit(self, row: int) -> dict[str, Any]:
        """Explain any readable digit."""
        return self._explained(row)

    def pair(self, first: str, second: str) -> dict[str, Any]:
        """Explain any pair of classes."""
        return explain_pair(self._result, first, second)

    def decide(self, changes: Sequence[_Change]) -> dict[str, str]:
        """Log some changes. Return the time of the author's decision that then stands on each."""
        with self._lock:
            review = self._review
            # A page that is in doubt sends them again, and an undo must not be done twice.
            new = [change for change in changes if change not in self._taken]
            for is_undo, group in groupby(new, lambda change: change[1] == UNDO):
                some = list(group)
                answers = {id: correction for id, correction, _ in some}
                if is_undo:
                    review.undo(answers)
                else:
                    review.answer(answers | self._spelt_out(answers))
                self._taken.update(some)
            rows, ids = review.decisions, [id for id, *_ in changes]
            rows = rows[rows["id"].isin(ids) & (rows.author == review.author)]
            return dict(zip(rows["id"], rows.time, strict=True))

    def _spelt_out(self, answers: dict[str, str]) -> dict[str, str]:
        """The page's "keep" is for the label that it shows. Name that, if a review has another."""
        if not (kept := [id for id, correction in answers.items() if correction == KEEP]):
            return {}
        cases, gone = self._result.cases, self._result.removed.decisions
        labels = cases.table.set_index("id")[cases.label_name].astype("string")
        shown = pd.concat([labels, gone.set_index("id").was]).reindex(kept).dropna().map(spelt)
        stood = cases.answers(self._review.decisions)
        held = pd.Series(np.where(np.isin(stood, ["", DROP]), cases.labels, stood), cases.ids)
        return shown[shown != held[shown.index]].to_dict()

    def add(self, files: Sequence[Path]) -> str:
        """Take in corrections files, and say what came of them."""
        with self._lock:
            review = self._review
            review.refresh()
            before = review.decisions
            review.add(list(files))
            new = len(review.decisions) - len(review.decisions.merge(before[["id", "time"]]))
            disputed = len(review.disputed)
        noun = self._result.cases.noun
        disputes = f" People disagree on {counted(disputed, noun)}." if disputed else ""
        return f"{counted(new, 'decision')} added.{disputes}"

    def export(self) -> str:
        """Write the collection with its best labels beside the run, and say what was written."""
        run = self._folder.resolve()
        names = (f"{run.name}-clean" + f"-{n}" * (n > 1) for n in count(1))
        with self._lock:
            self._review.refresh()
            if disputed := self._review.disputed:
                cases = counted(len(disputed), self._result.cases.noun)
                raise InputError(f"People disagree on {cases}. Settle that under Review first.")
            out = next(path for name in names if not (path := run.with_name(name)).exists())
            result = replace(self._result, decisions=self._review.decisions)
            return str(self._export(result, out, best=True))

    def analyse_again(self) -> None:
        """Replace the run with one that knows all answers."""
        with self._lock:
            self._review.refresh()
            self._review.analysis().save(self._folder)
            self._open(self._review.target, self._review.author)
