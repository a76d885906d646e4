"""A case is what a person decides. Its kind owns all that differs from one kind to the next.

To add a kind, say "stamp", write `_stamps.py` beside this file, with a subclass of `Cases` named
by `KIND`; and the page's script for it, in `_report/templates/script/kinds/`. The pipeline, the
review and the storage need no edit. Users then need an option that gives its noun to `kind_of`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from .. import _belief  # whose parts load lazily, so that `predict` does not wait for them
from .._checks import InputError
from .._parallel import Runner
from ..datasets import (
    DROP,
    KEEP,
    Digits,
    Images,
    Layout,
    answers_of,
    class_of,
    sides,
    with_labels,
)
from ._collection import Collection, Request
from ._model import Finder, Model, text_column
from ._run import Run
from ._summary import Finding, LabelSummary

Arrays = Mapping[str, np.ndarray]
_NEXT = 100  # cases, for which the summary says how many wrong labels to expect


@dataclass(frozen=True)
class Beliefs:
    """What is believed of every case. Labels are spelt as in a corrections table."""

    best: np.ndarray
    """Empty where nothing is known, and "drop" for what is no case at all."""
    p_best_wrong: np.ndarray
    """NaN where there is nothing to look at."""
    p_wrong_label: np.ndarray
    left: "_belief.Count"
    """Of the best labels that are wrong."""
    wrong_labels: "_belief.Count"
    """Of the given labels that are wrong, and that nobody has decided."""
    ask: Callable[[int], np.ndarray]
    """Returns the places of so many cases, at most, whose answers would mend most."""


@dataclass(frozen=True, eq=False, repr=False)
class Cases(ABC):
    """The cases of one collection, the dropped ones too, and the evidence on them."""

    ids: np.ndarray
    labels: np.ndarray
    """As they were given, spelt as in a corrections table; "" where there is none."""
    checks: np.ndarray
    """The code of each one's picture."""
    table: pd.DataFrame
    """A row for each case that is still in the run; empty until they have been analysed.

    It has `id`, `split`, `verdict`, `reason`, `cause`, `suspicion`, `p_wrong_label`, `best` and
    `p_best_wrong`, and the two columns that `label_name` and `reading_name` name.
    """

    noun: ClassVar[str]
    label_name: ClassVar[str]
    reading_name: ClassVar[str]
    table_name: ClassVar[str]
    layout: ClassVar[Layout]
    """Of an export."""

    @staticmethod
    @abstractmethod
    def spelling(source: Digits | None) -> Callable[[str], str]:
        """Return a function that gives an answer's one spelling, or refuses it.

        It takes any label that is valid for `source`; without one, any of this kind.
        """

    @classmethod
    @abstractmethod
    def examine(cls, collection: Collection, request: Request, runner: Runner) -> Self:
        """Gather the evidence on the cases, which is all that a review needs."""

    @classmethod
    @abstractmethod
    def analyse(cls, collection: Collection, request: Request, runner: Runner) -> tuple[Run, Self]:
        """Examine the cases, hand their digits to the pipeline, and fill in `table`."""

    @abstractmethod
    def believe(self, decisions: pd.DataFrame) -> Beliefs:
        """Weigh the evidence with some decisions, whose order does not matter."""

    @abstractmethod
    def picture(self, run: Run, row: int) -> np.ndarray:
        """Return the case in a row of `table`, as it was written."""

    def original(self, run: Run, row: int) -> np.ndarray:
        """Return the same picture, in the form from which it is best examined again."""
        return self.picture(run, row)

    @property
    def has_evidence(self) -> bool:
        """Whether `believe` can be called. A run of an earlier format must be examined again."""
        return True

    @abstractmethod
    def arrays(self) -> dict[str, Any]:
        """Return what a stored run needs beyond the fields above, its model's `finder` included."""

    @classmethod
    @abstractmethod
    def restore(cls, arrays: Arrays, run: Run, **common: Any) -> Self:
        """Undo `arrays`. `common` has the fields above."""

    @staticmethod
    def restore_finder(arrays: Arrays) -> Finder | None:
        """Return what finds the digits in new cases, if they need finding."""
        return None

    @staticmethod
    def ready_model(reader: Model) -> Model:
        """Return what reads such cases without any run, given the ready reader of digits."""
        return reader

    def findings(self, run: Run) -> Iterator[Finding]:
        """Yield what only this kind can find."""
        yield from ()

    @staticmethod
    def meaning(label: str) -> Hashable:
        """Return what two spellings of one label have in common."""
        return label

    def label_column(self, labels: np.ndarray) -> pd.Series:
        """Return labels as a table has them."""
        return text_column(labels)

    def as_digits(self, run: Run) -> Digits:
        """Return the source as far as a run has kept it, for when it cannot be loaded again."""
        rows = pd.Index(self.table.id).get_indexer(self.ids)
        gone = pd.Index(run.removed.decisions["id"]).get_indexer(self.ids)
        pictures = [np.empty((0, 0), np.uint8)] * len(self.ids)
        for place, row in enumerate(rows.tolist()):
            if row >= 0:
                pictures[place] = self.original(run, row)
            elif run.removed.pictures is not None:
                pictures[place] = run.removed.pictures.original(gone[place])
        table = self.table.reindex(columns=["split", "writer"]).reindex(rows)
        splits, writers = (
            table.split.fillna("train").to_numpy(str),
            table.writer.astype("string").fillna(""),
        )
        digits = Digits(Images(pictures), None, self.ids, splits, writers=writers.to_numpy(str))
        return with_labels(digits, list(map(class_of, self.labels.tolist())))

    def answers(self, decisions: pd.DataFrame) -> np.ndarray:
        """Return the answer that stands for each case; "" if there is none."""
        return answers_of(decisions).reindex(self.ids, fill_value="").to_numpy(str)

    def accepted(self, decisions: pd.DataFrame) -> pd.DataFrame:
        """Turn each "keep" of a case that has no label into its best label."""
        if not (bare := (decisions.correction == KEEP) & (decisions.was == "")).any():
            return decisions
        best = decisions["id"].map(pd.Series(self.believe(decisions[~bare]).best, self.ids))
        if len(unknown := decisions["id"][bare & best.fillna("").isin(["", DROP])]):
            raise InputError(
                f"corrections: {unknown.iloc[0]!r} has no {self.label_name} to keep; give it one"
            )
        return decisions.assign(correction=best.where(bare, decisions.correction))

    def disputed(self, in_source: Mapping[str, Any], decisions: pd.DataFrame) -> dict[str, list]:
        """Return the (author, answer) pairs of each case on which people disagree.

        Any decision settles one of the disputes that are `in_source`.
        """
        decided = set(decisions["id"])
        found = {id: list(map(list, said)) for id, said in in_source.items() if id not in decided}
        found |= sides(decisions)
        return {id: found[id] for id in self.ids.tolist() if id in found} if found else {}

    def summary(self, beliefs: Beliefs, collection: Collection) -> LabelSummary:
        """Return the part of a run's summary that is about these cases' labels."""
        decisions, answers = collection.decisions, self.answers(collection.decisions)
        drawn = pd.Index(self.ids).isin(decisions["id"][decisions.draw != ""])
        drawn &= ~np.isin(answers, ["", DROP])
        judged = self.judged(decisions)
        is_labelled = bool((self.labels != "").any())
        wrong = beliefs.wrong_labels if is_labelled else beliefs.left
        chances = beliefs.p_wrong_label if is_labelled else beliefs.p_best_wrong
        likeliest = np.sort(np.nan_to_num(chances[answers == ""]))[-_NEXT:]
        is_dropped = answers == DROP
        is_changed = (answers != "") & (answers != self.labels) & ~is_dropped
        return {
            "left": asdict(beliefs.left),
            "wrong_labels": asdict(wrong) if is_labelled or drawn.any() else None,
            "spot_check": {
                "answers": int(drawn.sum()),
                "wrong": int(np.sum(drawn & (answers != judged))),
                "next_100": min(round(likeliest.sum()), wrong.estimate),
            }
            if drawn.any()
            else None,
            "corrections": {"relabelled": int(is_changed.sum()), "dropped": int(is_dropped.sum())}
            if len(decisions)
            else None,
            "disputed": self.disputed(collection.source.disputed, decisions),
            "source_disputes": self.disputed(collection.source.disputed, decisions[:0]),
        }

    def judged(self, decisions: pd.DataFrame) -> np.ndarray:
        """Return the label that each decided case had at the time; "" for the others."""
        was = decisions.drop_duplicates("id", keep="last").set_index("id").was
        return was.reindex(self.ids, fill_value="").to_numpy(str)


def kind_of(noun: str) -> type[Cases]:
    """Return a kind of case by its noun. Only that kind's code is loaded."""
    return import_module(f"._{noun}s", __package__).KIND


def next_draw(decisions: pd.DataFrame) -> int:
    """Return a number that no random check among some decisions has."""
    return max(map(int, decisions.draw[decisions.draw != ""]), default=0) + 1


def draw_order(count: int, seed: int, draw: int) -> np.ndarray:
    """Return the order in which a random check takes some cases. Any first part is a sample."""
    return np.random.default_rng([seed, draw]).permutation(count)
