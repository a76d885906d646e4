"""A run folder's `Review`, in the terms of the page, for requests that come in at any time."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, groupby
from pathlib import Path
from typing import Any

from .._analyze import analyze
from .._checks import InputError, counted
from .._origin import load_again, recorded_options
from .._report import belief_columns, case_rows, listed_decisions, render_page
from ..datasets import UNDO, lacking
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
        assert self._review._run is not None
        self.run = self._review._run
        # Not a count, or a tab could outlive its server and take another run's rows for its own.
        self.edition = (self._folder / "model.npz").stat().st_mtime_ns // 1000

    @contextmanager
    def _current(self) -> Iterator[Review]:
        """Yield the review, once it knows all the decisions in the log, whoever wrote them."""
        with self._lock:
            self._review.refresh()
            yield self._review

    def page(self) -> str:
        """Return the page, which asks for all else as it needs it."""
        with self._lock:
            told = {"edition": self.edition, "author": self._review.author, "firstView": "ask"}
            return render_page(self.run, "served", told, albums={})

    def belief(self) -> dict[str, Any]:
        """Return what follows from the decisions."""
        with self._current() as review:
            labels, step = review.labels, review.step
            asked = review.ask(step.remaining if step.action == "check" else _QUESTIONS)
            rows, best = asked.id.map(case_rows(self.run)), asked.best.astype("string")
            asked = asked[["why"]].assign(row=rows, best=best).astype(object)
            return {
                "left": review.left,
                "target": review.target,
                "allowed": int(review.target * labels.p_best_wrong.count()),
                "action": step.action,
                "remaining": step.remaining,
                "questions": [] if review.done else asked.to_dict("records"),
                "decisions": listed_decisions(self.run, review.decisions),
                "columns": belief_columns(self.run, labels),
            }

    def decide(self, changes: Sequence[_Change]) -> dict[str, str]:
        """Log some changes. Return the time of the author's decision that then stands on each."""
        with self._lock:
            review = self._review
            # A page that is in doubt sends them again, and an undo must not be done twice.
            new = [change for change in changes if change not in self._taken]
            for is_undo, group in groupby(new, lambda change: change[1] == UNDO):
                some = list(group)
                answers = {id: correction for id, correction, _ in some}
                (review.undo if is_undo else review.answer)(answers)
                self._taken.update(some)
            rows, ids = review.decisions, [id for id, *_ in changes]
            rows = rows[rows["id"].isin(ids) & (rows.author == review.author)]
            return dict(zip(rows["id"], rows.time, strict=True))

    def add(self, files: Sequence[Path]) -> str:
        """Take in corrections files, and say what came of them."""
        with self._current() as review:
            before = review.decisions
            review.add(list(files))
            new, disputed = len(lacking(review.decisions, before)), len(review.disputed)
        disputes = f" People disagree on {counted(disputed, self.run.cases.noun)}."
        return f"{counted(new, 'decision')} added." + disputes * bool(disputed)

    def export(self) -> str:
        """Write the collection with its best labels beside the run, and say what was written."""
        run = self._folder.resolve()
        names = (f"{run.name}-clean" + f"-{n}" * (n > 1) for n in count(1))
        with self._current() as review:
            if review.disputed:
                cases = counted(len(review.disputed), self.run.cases.noun)
                raise InputError(f"People disagree on {cases}. Settle that under Review first.")
            out = next(path for name in names if not (path := run.with_name(name)).exists())
            return str(self._export(replace(self.run, decisions=review.decisions), out, best=True))

    def analyse_again(self) -> None:
        """Replace the run with one that knows all answers."""
        with self._current() as review:
            digits, test = (load_again(self.run, part, {}) for part in ("data", "test"))
            options = recorded_options(self.run)
            analyze(digits, test=test, corrections=review.decisions, **options).save(self._folder)
            self._open(review.target, review.author)
