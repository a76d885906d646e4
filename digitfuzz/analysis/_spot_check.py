"""Drawing a spot check from a run, and finding its answers among the next run's decisions.

A draw is numbered on from the decisions that the run already has. So the numbers also tell which
decisions were made after it.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._checks import InputError, check_number
from .._fields import parse
from .._statistics import Count, Curves, draw_spot_check, draw_weights
from ..datasets import as_decisions, check_code, label_text

if TYPE_CHECKING:  # `Analysis.spot_check` calls this module
    from ._result import Analysis

_HALF_TRUSTED = 5  # answers, at which a spot check has as much say in the chances as the model
_MOST_WEIGHT = 3.0  # of one answer, or a digit whose margin has moved far would decide the curve


@dataclass(frozen=True)
class Answers:
    """What a person's decisions say about labels that nobody has checked."""

    rows: np.ndarray
    """Each answered digit's row; −1 if it has left the run."""
    wrong: np.ndarray
    drawn_at: np.ndarray
    """The margins by which they were drawn."""
    picked: np.ndarray
    """Rows that were relabelled after the draw, in a review that recorded no right label."""
    judged: dict[int, int]
    """For the rows of both kinds, the class that was their label then, numbered from 0."""

    def __len__(self) -> int:
        return len(self.rows)

    def labels_before(self, codes: np.ndarray) -> np.ndarray:
        """Return the labels with these decisions undone."""
        before = codes.copy()
        for row, code in self.judged.items():
            if row < len(codes):
                before[row] = code
        return before

    def summary(self, p_next: np.ndarray, estimate: int) -> dict[str, int] | None:
        """Return what a run records, given the chances of the 100 most suspect that are left."""
        expected = min(round(p_next.sum()), estimate)
        found = {"answers": len(self), "wrong": int(self.wrong.sum()), "next_100": expected}
        return found if len(self) else None

    def curves(self, margins: np.ndarray) -> Curves:
        """Fit the answers to today's margins of those labels.

        The model has changed since the draw. Weighing each answer by its chance of being drawn
        now, over its chance then, gives the sample that today's margins would have drawn.
        """
        here = (self.rows >= 0) & (self.rows < len(margins))
        now = self.drawn_at.copy()
        now[here] = margins[self.rows[here]]
        weights = draw_weights(now) / draw_weights(self.drawn_at)
        return Curves.prior().given(now, self.wrong, np.minimum(weights, _MOST_WEIGHT))

    def revised(self, p_wrong: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Move a model's chances towards the curve, the further the more answers there are."""
        if not len(self):
            return p_wrong
        say = len(self) / (len(self) + _HALF_TRUSTED)
        return (1 - say) * p_wrong + say * self.curves(margins).chances(margins)

    def count(self, margins: np.ndarray, unchecked: np.ndarray) -> Count:
        """Return how many of the unchecked labels are wrong.

        A review that records only the wrong labels leaves right ones behind, which the curve
        would count as before. So what it found beyond the curve's expectation is taken off.
        """
        curves, picked = self.curves(margins), self.picked[self.picked < len(margins)]
        count = curves.count(margins[unchecked])
        found = round(float(np.sum(1 - curves.chances(margins[picked]))))
        return Count(*(max(n - found, 0) for n in (count.estimate, count.low, count.high)))


def find_answers(decisions: pd.DataFrame, ids: np.ndarray, classes: np.ndarray) -> Answers:
    """Pick out the answers to spot checks. `ids` are those of the readable digits."""
    codes = {label_text(name): code for code, name in enumerate(classes.tolist())}
    table = decisions.assign(
        row=pd.Index(ids).get_indexer(decisions["id"]),
        code=decisions.was.map(codes),
        place=pd.to_numeric(decisions.draw, errors="coerce"),
        margin=pd.to_numeric(decisions.margin, errors="coerce"),
    )
    table["wrong"] = (table.correction != "keep") & (
        table.correction.str.removeprefix("class:") != table.was
    )
    table.loc[table.code.isna(), "row"] = -1
    drawn = table[table.place.notna() & table.margin.notna()]
    answers = drawn[drawn.correction != "drop"]  # which says nothing of a label
    if len(answers) and answers.wrong.all() and np.ptp(drawn.place) >= len(drawn):
        warnings.warn(
            "the spot check is not counted, since only wrong labels were filled in; write 'keep' "
            "for each right one that you looked at",
            stacklevel=2,
        )
        answers = answers[:0]
    since = table.iloc[int(answers.place.min()) - 1 :] if len(answers) else table[:0]
    since = since[since.place.isna() & (since.row >= 0)]
    picked = since if since.wrong.all() else since[:0]
    judged = pd.concat([answers[answers.row >= 0], picked])
    return Answers(
        answers.row.to_numpy(int),
        answers.wrong.to_numpy(bool),
        answers.margin.to_numpy(float),
        picked.row.to_numpy(int),
        dict(zip(judged.row.tolist(), judged.code.astype(int).tolist(), strict=True)),
    )


def unchecked_margins(result: Analysis) -> pd.Series:
    """Return the margins of the digits that can be drawn, by their row in `samples`.

    In a run of fields it is fields that are drawn, by their row in `fields`.
    """
    if (fields := result.fields) is not None:
        return fields.margin[~fields.id.isin(result.decisions["id"])].dropna()
    return _margins(result)[~result.readable.id.isin(result.decisions["id"])]


def spot_check_curves(result: Analysis) -> Curves:
    """Return the belief that the run's answers have led to; with none, the prior."""
    if result.fields is not None:
        return field_answers(result.decisions).curves(result.fields.margin.to_numpy())
    ids, classes = result.readable.id.to_numpy(), np.array(result.summary["classes"])
    return find_answers(result.decisions, ids, classes).curves(_margins(result).to_numpy())


def field_answers(decisions: pd.DataFrame) -> Answers:
    """Return the answers about fields. They keep the margins that they were drawn by."""
    pairs = zip(decisions.correction, decisions.was, strict=True)
    is_respelt = np.array(
        [bool(parse(new)) and parse(new) == parse(was) for new, was in pairs], bool
    )
    decisions = decisions.assign(correction=decisions.correction.mask(is_respelt, "keep"))
    return find_answers(decisions, np.empty(0, str), np.empty(0, str))


def spot_check(result: Analysis, n: int, seed: int | None) -> pd.DataFrame:
    """Do the work of `Analysis.spot_check`."""
    check_number("n, the number of digits to check,", n, least=1, whole=True)
    margins, decided = unchecked_margins(result), len(result.decisions)
    if margins.empty:
        raise InputError("every digit of this run has been decided, so none is left to check")
    rng = np.random.default_rng(
        [result.summary["settings"]["seed"] if seed is None else seed, decided]
    )
    drawn = margins.iloc[draw_spot_check(margins.to_numpy(), n, rng)]
    if result.fields is None:
        digits = result.samples.loc[drawn.index]
        checks = [check_code(result.picture(row, "original")) for row in drawn.index]
        was = (digits.label if result.labelled else digits.predicted).map(label_text)
    else:
        digits = result.fields.loc[drawn.index]
        checks, was = digits.check.tolist(), digits.value.replace("", "blank")
    return as_decisions(
        pd.DataFrame(
            {
                "id": digits.id,
                "correction": "",
                "check": checks,
                "was": was,
                "draw": decided + 1 + np.arange(len(drawn)),
                "margin": drawn.round(4),
            }
        )
        .astype(str)
        .reset_index(drop=True)
    )


def _margins(result: Analysis) -> pd.Series:
    if "margin" in result._details:
        return result._details.margin[result.readable.index]
    return result.readable.centre / result.unlabelled.centre.abs().median()  # formats 1 and 2
