"""`Review`: ask, take answers, believe anew, and say when to stop."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._analyze import examine
from .._belief import IN_DOUBT, Step, next_step
from .._checks import InputError, check_number, counted
from .._runs import load_run
from .._storage import append_decisions, is_run, read_log, read_undos
from ..analysis import Analysis, Beliefs, Cases, as_digits, draw_order, text_column
from ..datasets import (
    DROP,
    KEEP,
    UNDO,
    about,
    class_of,
    decide,
    lacking,
    read_corrections,
    spelt,
    standing,
)

_FIRST = 20  # answers, which go to uncertain labels even if the target is met without them


@dataclass(frozen=True)
class _State:
    """All that follows from the decisions so far. Each part is worked out when it is wanted."""

    cases: Cases
    decisions: pd.DataFrame
    source_disputes: Mapping[str, Any]
    target: float
    seed: int

    @cached_property
    def answers(self) -> np.ndarray:
        return self.cases.answers(self.decisions)

    @cached_property
    def beliefs(self) -> Beliefs:
        return self.cases.believe(self.decisions)

    @cached_property
    def disputed(self) -> dict[str, list]:
        return self.cases.disputed(self.source_disputes, self.decisions)

    @cached_property
    def is_open(self) -> np.ndarray:
        """Whether a case has something to look at, and no answer."""
        return (self.answers == "") & ~np.isnan(self.beliefs.p_best_wrong)

    @cached_property
    def contradicted(self) -> np.ndarray:
        """The places of answers that all else contradicts. Each is asked once more, and stands."""
        places = np.flatnonzero((self.answers != "") & (self.beliefs.p_best_wrong > 0))
        twice = self.decisions["id"][self.decisions.replaces != ""]
        return places[~pd.Index(self.cases.ids[places]).isin(twice)]

    @cached_property
    def by_estimate(self) -> Step:
        drawn = self.decisions[(self.decisions.draw != "") & (self.decisions.best != "")]
        drawn = drawn[drawn["id"].isin(self.cases.ids)]  # the others are outside this run's pair
        answers = drawn["id"].map(pd.Series(self.answers, self.cases.ids))
        draws, missed = drawn.draw.to_numpy(int), (answers != drawn.best).to_numpy(bool)
        cases = int(np.sum(~np.isnan(self.beliefs.p_best_wrong)))
        return next_step(self.beliefs.left, cases, self.target, draws, missed)

    @cached_property
    def uncertain(self) -> np.ndarray:
        """The places that a summary sends people to, if the estimate alone would skip them."""
        if self.by_estimate.action == "ask":
            return np.empty(0, int)
        places = np.flatnonzero(self.is_open & (self.beliefs.p_best_wrong > IN_DOUBT))
        order = np.argsort(-self.beliefs.p_best_wrong[places], kind="stable")
        return places[order][: max(_FIRST - len(self.decisions), 0)]

    @cached_property
    def step(self) -> Step:
        step = self.by_estimate
        if self.disputed or len(self.contradicted) or len(self.uncertain):
            return replace(step, action="ask")
        if not self.is_open.any():
            return replace(step, action="done", remaining=0)
        return replace(step, remaining=min(step.remaining, int(self.is_open.sum())))

    def questions(self, n: int) -> pd.Series:
        """Return why each of the next cases is asked, by its place."""
        if (step := self.step).action == "check":
            order = draw_order(len(self.is_open), self.seed, step.draw)
            return pd.Series("check", order[self.is_open[order]][: min(n, step.remaining)])
        disputed = np.flatnonzero(np.isin(self.cases.ids, list(self.disputed)))
        asked = np.r_[self.uncertain, self.beliefs.ask(n)]  # more, for a person who skips those
        if not len(asked := asked[self.is_open[asked]]):  # only copies of answered cases are left
            asked = np.flatnonzero(self.is_open)[:n]
        reasons = {"dispute": disputed, "contradicted": self.contradicted, "doubt": asked}
        why = pd.concat([pd.Series(name, places, object) for name, places in reasons.items()])
        return why[~why.index.duplicated()].head(n)


class Review:
    """Label or clean a collection, in any script, by asking about as few cases as possible.

    Each answer teaches it about all the others. docs/wrong-labels.md has the method.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, an Analysis, or a run's folder
        With all, some or none of their labels. A folder keeps each answer as it is given.
    target : float, default=0.01
        The share of labels that may stay wrong.
    reference : "auto", None, Analysis or a run's folder, default="auto"
        A model from elsewhere, which counts as far as the answers bear it out.
    fields : bool, default=False
        Each picture shows a number of several digits.
    seed : int, default=0
        A run brings its own `reference`, `fields` and `seed`.
    decisions : path, dict, DataFrame or a list of these, optional
        Corrections to go on from, such as an earlier review's `decisions`.
    author : str, optional
        Who answers.

    Examples
    --------
    >>> from digitfuzz import load, load_sample
    >>> digits = load_sample().subset(slice(200))
    >>> review = Review(load(digits.images), reference=None)
    >>> truth = dict(zip(review.labels.id, digits.labels))
    >>> for _ in range(5):
    ...     review.answer({id: truth[id] for id in review.ask(10).id})
    >>> bool((review.labels.best == digits.labels).mean() > 0.9)
    True
    """

    def __init__(
        self,
        digits: Any,
        target: float = 0.01,
        reference: Any = "auto",
        fields: bool = False,
        seed: int = 0,
        decisions: Any = None,
        author: str = "",
    ) -> None:
        check_number("target, a share such as 0.01,", target, above=0, below=1)
        self.target, self.author = target, author
        self._folder = Path(digits) if is_run(digits) else None
        digits = load_run(digits) if self._folder else digits
        self._run = run = digits if isinstance(digits, Analysis) else None
        if run is None:
            self._source = source = as_digits(digits, fields)
            cases, log = examine(source, decisions, reference=reference, fields=fields, seed=seed)
            disputes: Mapping[str, Any] = source.disputed
        else:
            cases = run.cases if run.cases.has_evidence else _examined_again(run, reference)
            log, disputes, seed = run.decisions, run.summary["source_disputes"], run.seed
        self._cases, self._log = cases, log
        self._state = _State(cases, standing(log), disputes, target, seed)
        self._places, self._labels, self._checks = (
            dict(zip(cases.ids.tolist(), values.tolist(), strict=True))
            for values in (np.arange(len(cases.ids)), cases.labels, cases.checks)
        )
        self._drawn: dict[str, tuple[int, str]] = {}  # each one's draw, and the label shown
        self.refresh()
        if run is not None and decisions is not None:
            self.add(decisions)

    def __repr__(self) -> str:
        cases = counted(len(self._cases.ids), self._cases.noun)
        return f"<Review: {cases}, {len(self.decisions):,} decided>"

    def ask(self, n: int = 10) -> pd.DataFrame:
        """Return the cases to decide next. They stay the same until there is an answer.

        Parameters
        ----------
        n : int, default=10
            At most so many.

        Returns
        -------
        DataFrame
            Columns id, best, p_best_wrong and why: "doubt", "dispute" between people, an answer
            that is "contradicted" by all else, or the final random "check".
        """
        check_number("n, the number of questions,", n, least=1, whole=True)
        state, why = self._state, self._state.questions(n)
        for id in self._cases.ids[why.index[why != "check"]]:
            self._drawn.pop(id, None)  # its check is over, and now it is chosen
        for place in why.index[why == "check"]:
            self._drawn[self._cases.ids[place]] = state.step.draw, state.beliefs.best[place]
        return self._table(why.index.to_numpy(int)).assign(why=why.to_numpy())

    def answer(self, answers: Mapping[str, Any] | pd.Series) -> None:
        """Take some answers, to any cases: all of them, or none if one is refused.

        Parameters
        ----------
        answers : mapping from id to a label, "keep" or "drop"
            Any label may name a new class. "keep" confirms the case's label or, if it has none,
            its best label.
        """
        if not isinstance(answers, Mapping | pd.Series):
            raise InputError("answers are a mapping from id to a label, 'keep' or 'drop'")
        words = {id: self._word(self._known(id), answer) for id, answer in answers.items()}
        said = set(self.decisions["id"])
        drawn = {id: self._drawn[id] for id in words if id in self._drawn and id not in said}
        columns = {
            "check": self._checks,
            "draw": {id: str(draw) for id, (draw, _) in drawn.items()},
            "best": {id: best for id, (_, best) in drawn.items()},
            # Where there is no label, it is the best one that a check judges.
            "was": {id: class_of(best) for id, (_, best) in drawn.items() if not self._labels[id]},
        }
        self._append(decide(words, self._log, self.author, self._labels, **columns))

    def undo(self, ids: Iterable[str]) -> None:
        """Take back your last answer on each of some cases.

        Parameters
        ----------
        ids : list of str
        """
        undos = dict.fromkeys(map(self._known, ids), UNDO)
        self._append(decide(undos, self._log, self.author, check=self._checks))

    def add(self, corrections: Any) -> None:
        """Take in decisions from elsewhere, such as a colleague's download from the report.

        Parameters
        ----------
        corrections : path, dict, DataFrame or a list of these
        """
        cases, run = self._cases, self._run
        digits = self._source if run is None else run.cases.as_digits(run)
        more = corrections if isinstance(corrections, list | tuple) else [corrections]
        spell = cases.spelling(None if run and run.is_pair else digits)  # a pair has other classes
        merged = read_corrections([self.decisions, *more], digits, spell, self._checks)
        undos = about(read_undos(more), self._checks)  # of which what stands shows no trace
        self._append(lacking(pd.concat([cases.accepted(merged), undos]), self._log))

    def refresh(self) -> None:
        """Take in whatever others have added to the run folder's log."""
        if self._folder is not None:
            self._adopt(lacking(about(read_log(self._folder), self._checks), self._log))

    @property
    def decisions(self) -> pd.DataFrame:
        """The answers that stand, as a corrections table."""
        return self._state.decisions

    @property
    def labels(self) -> pd.DataFrame:
        """A row a case: `id`, `best`, `p_best_wrong` and whom it is `labelled_by`."""
        cases, state = self._cases, self._state
        best = state.beliefs.best
        kinds = [state.answers != "", best == "", best == cases.labels]
        by = np.select(kinds, ["person", "", "source"], "model")
        # Cases have the training split first, which the source need not.
        order = pd.Index(cases.ids).get_indexer(cases.ids if self._run else self._source.ids)
        return self._table(order).assign(labelled_by=text_column(by[order]))

    @property
    def left(self) -> dict[str, int]:
        """The `estimate`, `low` and `high` of how many best labels are still wrong."""
        return asdict(self._state.beliefs.left)

    @property
    def disputed(self) -> dict[str, list]:
        """By id, the author and the answer of each side, where people disagree."""
        return self._state.disputed

    @property
    def step(self) -> Step:
        """Its `action` is "ask", "check" or "done", and `remaining` counts what is to check."""
        return self._state.step

    @property
    def done(self) -> bool:
        """Whether the estimate is within the target, and a random check has not vetoed it."""
        return self.step.action == "done"

    def _append(self, rows: pd.DataFrame) -> None:
        if self._folder is not None:
            append_decisions(self._folder, rows)
        self._adopt(rows)

    def _adopt(self, rows: pd.DataFrame) -> None:
        if len(rows):
            self._log = pd.concat([self._log, rows], ignore_index=True)
            self._state = replace(self._state, decisions=standing(self._log))

    def _table(self, places: np.ndarray) -> pd.DataFrame:
        cases, beliefs = self._cases, self._state.beliefs
        best, chances = cases.label_column(beliefs.best).array, beliefs.p_best_wrong.round(6)
        return pd.DataFrame(
            {"id": cases.ids[places], "best": best[places], "p_best_wrong": chances[places]}
        )

    def _known(self, id: Any) -> str:
        if id not in self._places:
            noun, example = self._cases.noun, self._cases.ids[0].item()
            raise InputError(f"no {noun} has the id {id!r}; ids are such as {example!r}")
        return id

    def _word(self, id: str, answer: Any) -> str:
        """Return an answer as a correction."""
        if isinstance(answer, bool) or not isinstance(answer, str | Real) or pd.isna(answer):
            raise InputError(f"{id!r}: {answer!r} is no label, and neither 'keep' nor 'drop'")
        if (word := str(answer).strip().lower()) == KEEP and not self._labels[id]:
            if (word := self._state.beliefs.best[self._places[id]]) in ("", DROP):
                raise InputError(f"{id!r} has no {self._cases.label_name} to keep yet; give it one")
        elif answer and answer == self._labels[id]:  # even if nobody could type it
            word = self._labels[id]
        elif word not in (KEEP, DROP):
            try:
                word = spelt(self._cases.spelling(None)(class_of(str(answer))))
            except InputError as error:
                raise InputError(f"{id!r}: {error}") from None
        return str(word)


def _examined_again(run: Analysis, reference: Any) -> Cases:
    """Gather from a run's own pictures the evidence that earlier formats did not keep."""
    digits, fields = run.cases.as_digits(run), run.fields is not None
    cases = examine(digits, None, reference=reference, fields=fields, seed=run.seed)[0]
    checks = pd.Series(run.cases.checks, run.cases.ids)[cases.ids]
    return replace(cases, checks=checks.to_numpy(str))
