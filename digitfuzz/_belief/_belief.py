"""One belief about each digit, from the evidence and people's answers."""

from dataclasses import dataclass

import numpy as np

from ._count import Count
from ._evidence import Evidence
from ._known import DROP, Known, numbered
from ._questions import choose
from ._rounds import infer
from ._weights import default_weights

IN_DOUBT = 0.1  # the chance of a wrong best label above which a person should look
_SLIPPED = 0.5  # an answer is asked again if it is likelier a slip than not


@dataclass(frozen=True)
class Belief:
    """The chance of each true class, for each digit."""

    evidence: Evidence
    answers: np.ndarray
    classes: np.ndarray
    p: np.ndarray
    """What a row lacks of 1 is the chance of a class that nobody has named."""
    best: np.ndarray
    """The answer, or else the likeliest class; "" while there is none."""
    p_best_wrong: np.ndarray
    p_wrong_label: np.ndarray
    """Of the given label; NaN without one."""
    reference_counts: bool

    @property
    def left(self) -> Count:
        """How many best labels are wrong."""
        return Count.of(self.p_best_wrong)

    @property
    def wrong_labels(self) -> Count:
        """How many given labels are wrong, among the digits without an answer."""
        return Count.of(self.p_wrong_label[(self.evidence.given != "") & (self.answers == "")])

    def ask(self, n: int) -> np.ndarray:
        """Return up to n rows to ask about, led by any answer that all else contradicts."""
        answered = self.answers != ""
        again = np.flatnonzero(answered & (self.p_best_wrong > 0))[:n]
        return np.r_[again, choose(self.evidence, self.p_best_wrong, answered, n - len(again))]


def believe(evidence: Evidence, answers: np.ndarray) -> Belief:
    """Weigh the evidence with an answer for each digit: a class, "drop", or "" for none."""
    answers, given, is_test = np.asarray(answers, str), evidence.given, evidence.is_test
    known, p = _for_training(evidence, given, answers)
    classes = np.union1d(known.classes, answers[answers != ""])
    if is_test.any():
        with_test = Known.of(evidence, given, answers, np.ones(len(given), bool))
        classes = np.union1d(classes, with_test.classes)
    p = _on(classes, known, p)
    if is_test.any():
        p[is_test] = _on(classes, with_test, _chances(with_test))[is_test]

    rows, answered, answer = np.arange(len(p)), answers != "", numbered(answers, classes)
    trusted = answered & ((answers == DROP) | (p[rows, answer] > _SLIPPED))
    p[trusted] = np.eye(p.shape[1])[answer[trusted]]
    best = np.where(answered, answer, p[:, :-1].argmax(axis=1) if len(classes) else -1)
    p_best_wrong = np.where(best >= 0, 1 - p[rows, best], 1).clip(0)
    p_wrong_label = np.where(answered, answers != given, 1 - p[rows, numbered(given, classes)])
    return Belief(
        evidence,
        answers,
        classes,
        p[:, :-1],
        np.append(classes, "")[best],
        p_best_wrong,
        np.where(given != "", p_wrong_label.clip(0), np.nan),
        bool(known.has_reference.any()),
    )


def labels_without(
    evidence: Evidence, answers: np.ndarray, folds: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return `best` and `p_best_wrong` as they would be with no label or answer of each fold.

    `folds` numbers the fold of each digit from 0; or of each training digit, in order.
    """
    if len(folds) < len(answers):
        folds, of_training = np.full(len(answers), -1), folds
        folds[np.flatnonzero(~evidence.is_test)[: len(of_training)]] = of_training
    found = []
    for fold in range(folds.max() + 1):
        given, told = (np.where(folds == fold, "", one) for one in (evidence.given, answers))
        known, p = _for_training(evidence, given, told)
        code = p[:, :-1].argmax(axis=1) if len(known.classes) else np.full(len(p), -1)
        best = np.where(told != "", told, np.append(known.classes, "")[code])
        found.append((best, np.where(told != "", 0.0, 1 - p[:, :-1].max(axis=1, initial=0))))
    return found


def _for_training(
    evidence: Evidence, given: np.ndarray, answers: np.ndarray
) -> tuple[Known, np.ndarray]:
    """Infer with no label or answer of a test digit."""
    given, answers = (np.where(evidence.is_test, "", one) for one in (given, answers))
    known = Known.of(evidence, given, answers, ~evidence.is_test)
    return known, _chances(known)


def _chances(known: Known) -> np.ndarray:
    rounds = infer(known, default_weights())
    try:
        while True:
            next(rounds)
    except StopIteration as end:
        return end.value[0]


def _on(classes: np.ndarray, known: Known, p: np.ndarray) -> np.ndarray:
    """Lay chances out for a longer list of classes."""
    wider = np.zeros((len(p), len(classes) + 1))
    wider[:, np.r_[numbered(known.classes, classes), -1]] = p
    return wider
