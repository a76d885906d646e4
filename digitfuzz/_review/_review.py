"""`Review`: ask, take answers, believe anew, and say when to stop."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._analyze import analyze, examine
from .._belief import Step, next_step
from .._checks import InputError, check_number, counted
from .._origin import load_again, recorded_options
from .._runs import is_run, load_run
from .._storage import append_decisions, read_log, read_undos
from ..analysis import Analysis, Beliefs, Cases, as_digits, draw_order, text_column
from ..datasets import (
    DROP,
    KEEP,
    UNDO,
    Digits,
    about,
    class_of,
    decide,
    read_corrections,
    spelt,
    standing,
)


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
    def step(self) -> Step:
        drawn = self.decisions[(self.decisions.draw != "") & (self.decisions.best != "")]
        drawn = drawn[drawn["id"].isin(self.cases.ids)]  # the others are outside this run's pair
        answers = drawn["id"].map(pd.Series(self.answers, self.cases.ids))
        draws, missed = drawn.draw.to_numpy(int), (answers != drawn.best).to_numpy(bool)
        cases = int(np.sum(~np.isnan(self.beliefs.p_best_wrong)))
        step = next_step(self.beliefs.left, cases, self.target, draws, missed)
        if self.disputed or len(self.contradicted):
            return replace(step, action="ask")
        if not self.is_open.any():
            return replace(step, action="done", remaining=0)
        return replace(step, remaining=min(step.remaining, int(self.is_open.sum())))

    @cached_property
    def drawn(self) -> np.ndarray:
        """The places of the cases that the random check still wants."""
        if self.step.action != "check":
            return np.empty(0, int)
        order = draw_order(len(self.is_open), self.seed, self.step.draw)
        return order[self.is_open[order]][: self.step.remaining]

    def questions(self, n: int) -> pd.Series:
        """Return why each of the next cases is asked, by its place."""
        if len(self.drawn):
            return pd.Series("check", self.drawn[:n])
        disputed = np.flatnonzero(np.isin(self.cases.ids, list(self.disputed)))
        asked = self.beliefs.ask(n)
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
        self._result = load_run(digits) if self._folder else None
        self._result = digits if isinstance(digits, Analysis) else self._result
        self._source: Digits | None = None
        self._drawn: dict[str, tuple[int, str]] = {}  # each one's draw, and the label shown
        if (result := self._result) is None:
            self._source = as_digits(digits, fields)
            self._options = {"reference": reference, "fields": fields, "seed": seed}
            self._cases, self._log = examine(self._source, decisions, **self._options)
            self._source_disputes: Mapping[str, Any] = self._source.disputed
        else:
            self._options = {"fields": result.fields is not None, "seed": result.seed}
            self._cases, self._log = result.cases, result.decisions
            self._source_disputes = result.summary["source_disputes"]
            if not self._cases.has_evidence:
                self._cases = self._examined_again(result, reference)
        self._adopt(self._log)
        self.refresh()
        if result is not None and decisions is not None:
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
        state, cases = self._state, self._cases
        places = [self._place(id) for id, _ in answers.items()]
        ids, said = cases.ids[places].tolist(), state.answers[places]
        was = np.where(np.isin(said, ["", DROP]), cases.labels[places], said).tolist()
        words = list(map(self._word, places, dict(answers).values(), was))
        drawn = {
            id: self._drawn[id]
            for id, one in zip(ids, said, strict=True)
            if id in self._drawn and not one
        }
        rows = decide(
            dict(zip(ids, words, strict=True)),
            self._log,
            self.author,
            check=dict(zip(ids, cases.checks[places], strict=True)),
            was=dict(zip(ids, map(class_of, was), strict=True)),
            draw={id: draw for id, (draw, _) in drawn.items()},
            best={id: best for id, (_, best) in drawn.items()},
        )
        self._append(rows)

    def undo(self, ids: Iterable[str]) -> None:
        """Take back your last answer on each of some cases.

        Parameters
        ----------
        ids : list of str
        """
        places = list(map(self._place, ids))
        checks = dict(
            zip(self._cases.ids[places].tolist(), self._cases.checks[places], strict=True)
        )
        self._append(decide(dict.fromkeys(checks, UNDO), self._log, self.author, check=checks))

    def add(self, corrections: Any) -> None:
        """Take in decisions from elsewhere, such as a colleague's download from the report.

        Parameters
        ----------
        corrections : path, dict, DataFrame or a list of these
        """
        cases, digits = self._cases, self._source or self._stored()
        more = corrections if isinstance(corrections, list | tuple) else [corrections]
        checks = dict(zip(cases.ids.tolist(), cases.checks.tolist(), strict=True))
        is_pair = self._source is None and self.result.is_pair  # other classes may then be named
        spell = cases.spelling(None if is_pair else digits)
        merged = read_corrections([self.decisions, *more], digits, spell, checks)
        known = pd.MultiIndex.from_frame(self._log[["id", "time"]])
        is_new = ~pd.MultiIndex.from_frame(merged[["id", "time"]]).isin(known)
        undos = about(read_undos(more), checks)  # of which the decisions that stand show no trace
        undos = undos[~pd.MultiIndex.from_frame(undos[["id", "time"]]).isin(known)]
        self._append(pd.concat([cases.accepted(merged)[is_new], undos]))

    def refresh(self) -> None:
        """Take in whatever others have added to the run folder's log."""
        if self._folder is not None:
            logged = about(read_log(self._folder), pd.Series(self._cases.checks, self._cases.ids))
            if len(log := pd.concat([self._log, logged]).drop_duplicates()) > len(self._log):
                self._adopt(log)

    @property
    def decisions(self) -> pd.DataFrame:
        """The answers that stand, as a corrections table."""
        return self._state.decisions

    @property
    def labels(self) -> pd.DataFrame:
        """A row a case: `id`, `best`, `p_best_wrong` and whom it is `labelled_by`."""
        cases, state = self._cases, self._state
        best = state.beliefs.best
        by = np.select(
            [state.answers != "", best == "", best == cases.labels],
            ["person", "", "source"],
            "model",
        )
        order = np.arange(len(best))
        if self._source is not None:  # a run has the training split first
            order = pd.Index(cases.ids).get_indexer(self._source.ids)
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

    @property
    def result(self) -> Analysis:
        """The latest analysis, which may not know of the latest answers."""
        return self.analysis() if self._result is None else self._result

    def analysis(self) -> Analysis:
        """Analyse the collection anew, with all answers.

        Returns
        -------
        Analysis

        Raises
        ------
        ValueError
            If it began from a run of data in memory. Give `decisions` to `analyze` yourself.
        """
        digits, options = self._source, self._options
        if digits is None:
            digits = load_again(self.result, "data", {})
            options = recorded_options(self.result) | {"test": load_again(self.result, "test", {})}
        self._result = analyze(digits, corrections=self.decisions, **options)
        return self._result

    def _adopt(self, log: pd.DataFrame) -> None:
        self._log = log
        self._state = _State(
            self._cases, standing(log), self._source_disputes, self.target, self._options["seed"]
        )

    def _append(self, rows: pd.DataFrame) -> None:
        if self._folder is not None:
            append_decisions(self._folder, rows)
        self._adopt(pd.concat([self._log, rows], ignore_index=True))

    def _table(self, places: np.ndarray) -> pd.DataFrame:
        beliefs = self._state.beliefs
        return pd.DataFrame(
            {
                "id": self._cases.ids[places],
                "best": self._cases.label_column(beliefs.best).take(places).array,
                "p_best_wrong": beliefs.p_best_wrong[places].round(6),
            }
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self._cases.ids.tolist())}

    def _place(self, id: Any) -> int:
        if id not in self._places:
            example = self._cases.ids[0].item()
            raise InputError(
                f"no {self._cases.noun} has the id {id!r}; ids are such as {example!r}"
            )
        return self._places[id]

    def _word(self, place: int, answer: Any, label: str) -> str:
        """Return an answer as a correction, given the label that the case has so far."""
        id, given = self._cases.ids[place].item(), self._cases.labels[place]
        if isinstance(answer, bool) or not isinstance(answer, str | Real) or pd.isna(answer):
            raise InputError(f"{id!r}: {answer!r} is no label, and neither 'keep' nor 'drop'")
        if (word := str(answer).strip().lower()) == KEEP:
            if (word := label or self._state.beliefs.best[place]) in ("", DROP):
                raise InputError(f"{id!r} has no {self._cases.label_name} to keep yet; give it one")
        elif word != DROP:
            try:
                word = spelt(self._cases.spelling(None)(class_of(str(answer))))
            except InputError as error:
                raise InputError(f"{id!r}: {error}") from None
        return KEEP if word == given == label else word

    def _stored(self) -> Digits:
        return self.result.cases.as_digits(self.result)

    def _examined_again(self, result: Analysis, reference: Any) -> Cases:
        """Gather from a run's own pictures the evidence that earlier formats did not keep."""
        cases = examine(self._stored(), None, reference=reference, **self._options)[0]
        checks = pd.Series(result.cases.checks, result.cases.ids)[cases.ids]
        return replace(cases, checks=checks.to_numpy(str))
