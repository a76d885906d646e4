"""The kind of case that is one digit, with a label or without.

`predict` loads this module too, so the work is reached through packages whose parts load lazily.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import _belief, analysis
from .._checks import InputError
from .._parallel import Runner
from ..datasets import (
    DROP,
    Classes,
    Digits,
    Layout,
    as_labels,
    check_code,
    label_text,
    read_predictions,
)
from ._cases import Arrays, Beliefs, Cases
from ._collection import FEWEST_DIGITS, Collection, Request, as_answers, check_classes, label_texts
from ._model import class_column
from ._run import Run

_LONGEST = 100  # characters in the name of a class


@dataclass(frozen=True, eq=False, repr=False)
class DigitCases(Cases):
    """Digits, and the evidence on those that have ink."""

    evidence: _belief.Evidence | None
    """None in a run of format 3 or earlier."""
    readable: np.ndarray
    """The cases to which its rows belong."""

    noun, label_name, reading_name, table_name = "digit", "label", "predicted", "samples"
    layout = Layout("digits", "digits.csv", "label", True)

    @staticmethod
    def spelling(source: Digits | None) -> Callable[[str], str]:
        """Where every digit has a label, a name that is none of them is taken for a slip."""
        classes = Classes([] if source is None else set(label_texts(source).tolist()) - {""})
        is_closed = source is not None and source.has_label.all()

        def spell(text: str) -> str:
            name = classes.find(text)
            if name is None and is_closed:
                raise InputError(
                    f"{text!r} is not 'keep', and neither 'drop' nor a class: {classes}"
                )
            if not 0 < len(name := name or label_text(text)) <= _LONGEST:
                raise InputError(f"a label has from 1 to {_LONGEST} characters, not {len(name):,}")
            return name

        return spell

    @classmethod
    def examine(cls, collection: Collection, request: Request, runner: Runner) -> Self:
        """A review needs no classifier, so a class may be as small as it likes."""
        check_classes(collection.source, np.arange(len(collection.source)), fewest=0)
        return cls._of(collection.source, analysis.examine(collection, request, runner))

    @classmethod
    def analyse(cls, collection: Collection, request: Request, runner: Runner) -> tuple[Run, Self]:
        """Examine the digits, form the belief, and run the pipeline."""
        # What the user gave is checked first, so that a fault in it costs no work.
        analysis.classifier_with(request.params, request.seed)
        if request.predictions is not None:
            read = read_predictions(request.predictions, collection.loaded)
            request = replace(request, predictions=read)
        # An answer may begin a class, which is then learnt once it has enough digits.
        source, fewest = collection.source, 0 if len(collection.decisions) else FEWEST_DIGITS
        check_classes(source, np.flatnonzero(source.splits == "train"), fewest)
        examined = analysis.examine(collection, request, runner)
        check_classes(source, examined.readable.training.rows, fewest)

        cases = cls._of(source, examined)
        collection = replace(collection, decisions=cases.accepted(collection.decisions))
        answers = cases.answers(collection.decisions)
        with runner.step("Labels"):
            belief = _belief.believe(examined.evidence, answers[cases.readable])
        labels = cases.summary(cases._of_all(belief, answers), collection)
        answers = answers[cases.readable]
        run = analysis.run_pipeline(collection, examined, answers, belief, labels, request, runner)
        return run, replace(cases, table=run.samples)

    @classmethod
    def _of(cls, source: Digits, examined: analysis.Examined) -> Self:
        checks = [check_code(examined.pictures.original(row)) for row in range(len(source))]
        labels, rows = as_answers(label_texts(source)), examined.readable.rows
        return cls(source.ids, labels, np.array(checks), pd.DataFrame(), examined.evidence, rows)

    @property
    def has_evidence(self) -> bool:
        """Whether `believe` can be called."""
        return self.evidence is not None

    def believe(self, decisions: pd.DataFrame) -> Beliefs:
        """Weigh the evidence with some decisions."""
        assert self.evidence is not None
        answers = self.answers(decisions)
        return self._of_all(_belief.believe(self.evidence, answers[self.readable]), answers)

    def _of_all(self, belief: _belief.Belief, answers: np.ndarray) -> Beliefs:
        """Add the digits without ink, of which only a label or an answer can say anything."""
        best = np.where(answers == "", self.labels, answers).astype(object)
        chances = np.full((2, len(best)), np.nan)
        best[self.readable] = belief.best
        chances[:, self.readable] = belief.p_best_wrong, belief.p_wrong_label
        return Beliefs(
            best.astype(str),
            chances[0],
            chances[1],
            belief.left,
            belief.wrong_labels,
            lambda n: self.readable[belief.ask(n)],
        )

    @staticmethod
    def meaning(label: str) -> str:
        """2 and 2.0 are one class."""
        return label_text(label)

    def label_column(self, labels: np.ndarray) -> pd.Series:
        """Return labels as whole numbers, if all the classes are such."""
        return class_column(labels, as_labels(np.setdiff1d(labels, ["", DROP])))

    def picture(self, run: Run, row: int) -> np.ndarray:
        """Return a digit as it was written."""
        return run.picture(row)

    def original(self, run: Run, row: int) -> np.ndarray:
        """Return a digit's picture as it was given, at most 128 pixels a side."""
        return run.picture(row, "original")

    def arrays(self) -> dict[str, Any]:
        """Return the evidence, by name."""
        if self.evidence is None:
            return {}
        parts = {
            f"evidence.{one.name}": getattr(self.evidence, one.name)
            for one in fields(_belief.Evidence)
        }
        return parts | {"evidence": self.readable}

    @classmethod
    def restore(cls, arrays: Arrays, run: Run, **common: Any) -> Self:
        """Undo `arrays`."""
        if "evidence" not in arrays:
            return cls(**common, evidence=None, readable=np.empty(0, int))
        parts: dict[str, Any] = {
            one.name: arrays[f"evidence.{one.name}"] for one in fields(_belief.Evidence)
        }
        return cls(**common, evidence=_belief.Evidence(**parts), readable=arrays["evidence"])


KIND = DigitCases
