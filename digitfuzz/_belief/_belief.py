"""One belief about each digit, from the evidence and people's answers."""

from dataclasses import dataclass

import numpy as np

from .._threads import on_threads
from ._count import Count
from ._evidence import Evidence, numbered
from ._known import DROP, Known
from ._questions import choose
from ._rounds import Inferred, infer
from ._weights import default_weights

IN_DOUBT = 0.1  # the chance of a wrong best label above which a person should look
# Where all but this share of labels seem right, another class must lead a label by so much chance
# to replace it. In trials that spared a quarter of the right labels that would have been changed.
_CLEAN, _LEAD = 0.02, 0.25


@dataclass(frozen=True)
class Belief:
    """The chance of each true class, for each digit."""

    evidence: Evidence
    answers: np.ndarray
    classes: np.ndarray
    p: np.ndarray
    """What a row lacks of 1 is the chance of a class that nobody has named."""
    best: np.ndarray
    """The answer; else the likeliest class, or a label that is nearly so; or "" for none."""
    p_best_wrong: np.ndarray
    """For an answer it is 0, unless that is likelier a slip than not."""
    p_wrong_label: np.ndarray
    """Of the given label; NaN without one."""
    leeway: np.ndarray
    """How far the log-odds of each digit's doubt may be off, down and up."""
    reference_counts: bool
    is_cold: bool
    """Whether there are no labels, and no reference that can be taken at its word."""

    @property
    def left(self) -> Count:
        """How many best labels are wrong, among the digits without an answer."""
        # An answer that a person has stood by would otherwise keep a review from ever ending.
        return Count.of(self.p_best_wrong[self.answers == ""], self.leeway[self.answers == ""])

    @property
    def wrong_labels(self) -> Count:
        """How many given labels are wrong, among the digits without an answer."""
        rows = (self.evidence.given != "") & (self.answers == "")
        return Count.of(self.p_wrong_label[rows], self.leeway[rows])

    def ask(self, n: int) -> np.ndarray:
        """Return up to n rows without an answer, whose answers would mend most."""
        return choose(self.evidence, self.p_best_wrong, self.answers != "", self.is_cold, n)


def believe(evidence: Evidence, answers: np.ndarray) -> Belief:
    """Weigh the evidence with an answer for each digit: a class, "drop", or "" for none."""
    answers, given, is_test = np.asarray(answers, str), evidence.given, evidence.is_test
    known = Known.of(evidence, given, answers, np.ones(len(given), bool))
    # A test digit's label teaches nothing, but it could add a class, and its answer would teach.
    alone = _of_training(evidence, given, answers) if is_test.any() else known
    classes = np.unique(np.r_[known.classes, alone.classes, answers[answers != ""]])
    p, leeway = _inferred(known, classes)
    if not alone.is_like(known, ~is_test):
        p[~is_test], leeway[~is_test] = (part[~is_test] for part in _inferred(alone, classes))

    rows, answered, answer = np.arange(len(p)), answers != "", numbered(answers, classes)
    trusted = answered & ((answers == DROP) | (p[rows, answer] > 0.5))
    p[trusted] = np.eye(p.shape[1])[answer[trusted]]
    best, p_best_wrong = _best(known, p, classes, given, answers)
    p_wrong_label = np.where(answered, answers != given, 1 - p[rows, numbered(given, classes)])
    p_wrong_label = np.where(given != "", p_wrong_label.clip(0), np.nan)
    counts = bool(known.has_reference.any())
    is_cold = bool(np.all(given == "")) and (known.is_challenged or not counts)
    chances = p[:, :-1], best, p_best_wrong, p_wrong_label
    return Belief(evidence, answers, classes, *chances, leeway, counts, is_cold)


def labels_without(
    evidence: Evidence, answers: np.ndarray, folds: np.ndarray, jobs: int = 1
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return `best` and `p_best_wrong` as they would be with no label or answer of each fold.

    `folds` numbers each digit's fold from 0, with −1 for none.
    """

    def without(fold: int) -> tuple[np.ndarray, np.ndarray]:
        given, told = (np.where(folds == fold, "", one) for one in (evidence.given, answers))
        known = _of_training(evidence, given, told)
        classes = np.union1d(known.classes, told[told != ""])
        p = _inferred(known, classes, best_only=True).p
        best, p_best_wrong = _best(known, p, classes, given, told)
        return best, p_best_wrong * (told == "")

    return on_threads(without, range(folds.max() + 1), jobs)


def _of_training(evidence: Evidence, given: np.ndarray, answers: np.ndarray) -> Known:
    given, answers = (np.where(evidence.is_test, "", one) for one in (given, answers))
    return Known.of(evidence, given, answers, ~evidence.is_test)


def _inferred(known: Known, classes: np.ndarray, best_only: bool = False) -> Inferred:
    """Go through all rounds, and lay the chances out for a list of classes that may be longer."""
    rounds = infer(known, default_weights(), best_only)
    try:
        while True:
            next(rounds)
    except StopIteration as end:
        p = np.zeros((len(known.label), len(classes) + 1))
        p[:, np.r_[numbered(known.classes, classes), -1]] = end.value.p
        return Inferred(p, end.value.leeway)


def _best(
    known: Known, p: np.ndarray, classes: np.ndarray, given: np.ndarray, answers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    if not len(classes):
        return answers, np.ones(len(p))
    label = given[:, None] == classes
    is_clean = known.mean(1 - np.vecdot(p[:, :-1], label), given != "") < _CLEAN
    likeliest = np.argmax(p[:, :-1] + _LEAD * (label & is_clean[:, None]), axis=1)
    best = np.where(answers != "", numbered(answers, classes), likeliest)
    return classes[best], (1 - p[np.arange(len(p)), best]).clip(0)
