"""Labels, answers and the reference's scores, brought to one list of classes."""

from dataclasses import dataclass

import numpy as np

from ._evidence import Evidence, numbered
from ._neighbours import nearest
from ._swaps import unswapped

DROP = "drop"
SURE = 0.5  # of a typical winning score of the reference; it misreads very few such digits
# It takes more contradictions than slips give, on this share of the digits, to depose it.
_AGAINST, _DEPOSED = 3, 0.25
_FEW = 20  # digits; a smaller test split is taken to be mostly like the training split


@dataclass(frozen=True)
class Known:
    """Classes are numbered, with −1 for none. A last column is for any that nobody has named."""

    evidence: Evidence
    classes: np.ndarray
    label: np.ndarray
    """With swaps undone."""
    answer: np.ndarray
    """Those that teach, each on the row that stands for its copies."""
    reference: np.ndarray
    has_reference: np.ndarray
    is_new: np.ndarray
    """For each column, whether it is unknown to the labels and to the reference."""
    is_challenged: bool
    """Whether an answer has contradicted a sure reading, or named a class of its own."""

    @classmethod
    def of(
        cls, evidence: Evidence, given: np.ndarray, answers: np.ndarray, judged: np.ndarray
    ) -> "Known":
        """Find the classes of the `judged` rows, and for which digits the reference counts."""
        answers, theirs = _lessons(evidence, answers), evidence.reference_classes
        scores = np.c_[evidence.reference, np.full(len(given), -1, np.float32)]
        winner = np.nan_to_num(scores, nan=-9).argmax(axis=1)
        read, counts = np.append(theirs, "")[winner], winner < len(theirs)
        sure = ~evidence.is_test & (scores[np.arange(len(given)), winner] > SURE)
        labels = unswapped(evidence, given, answers, read)
        if not _is_borne_out(winner[sure], read[sure], labels[sure], answers[sure]):
            labels, counts = (
                unswapped(evidence, given, answers, np.full_like(read, "")),
                np.zeros_like(counts),
            )
        counts &= (given == "") | np.isin(given, theirs)
        is_unsure = scores.max(axis=1)[evidence.is_test] < SURE
        if is_unsure.sum() > max(len(is_unsure) / 2, _FEW):  # it may fit the training split alone
            counts &= ~evidence.is_test

        named = np.unique(np.r_[[""], given, read[counts & judged & (given == "")]])[1:]
        classes = np.union1d(named, answers[answers != ""])
        label, answer, columns = (numbered(one, classes) for one in (labels, answers, theirs))
        # Its best score among the classes that we lack stands for all that it does not know.
        others = scores[:, np.append(columns < 0, True)].max(axis=1)
        reference = np.repeat(others[:, None], len(classes) + 1, axis=1)
        reference[:, columns[columns >= 0]] = evidence.reference[:, columns >= 0]
        reference[~counts] = 0
        is_new, told = np.append(~np.isin(classes, named), True), (answer >= 0) & (answers != DROP)
        is_challenged = np.any(told & (is_new[answer] | sure & (answers != read)))
        return cls(evidence, classes, label, answer, reference, counts, is_new, bool(is_challenged))

    def is_like(self, other: "Known", rows: np.ndarray) -> bool:
        """Whether the two must give the same chances for some rows."""
        same = ("classes", "answer", "is_new")
        return (
            all(np.array_equal(getattr(self, name), getattr(other, name)) for name in same)
            and np.array_equal(self.has_reference[rows], other.has_reference[rows])
            and self.has_reference.any() == other.has_reference.any()
            and np.any(self.label >= 0) == np.any(other.label >= 0)
        )

    def one_hot(self, codes: np.ndarray) -> np.ndarray:
        """Return a row for each code, of zeros for −1."""
        k = len(self.classes) + 1
        return np.eye(k + 1, k, dtype=np.float32)[codes]

    def mean(self, values: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
        """Give each digit the mean over its split, so that test digits tell nothing of the rest."""
        is_test, where = self.evidence.is_test, where & self.evidence.is_counted
        train, test = values[where & ~is_test], values[where & is_test]
        usual = train.sum() / max(len(train), 1)
        return np.where(is_test, (test.sum() + _FEW * usual) / (len(test) + _FEW), usual)


def _is_borne_out(
    winner: np.ndarray, read: np.ndarray, labels: np.ndarray, answers: np.ndarray
) -> bool:
    """Let answers, or else labels, judge the reference's sure readings, class by class."""
    shares = np.bincount(winner) / max(len(winner), 1)
    for told in (answers, labels):
        votes = np.where(read == told, 1, -1) * ((told != "") & (told != DROP))
        verdicts = np.bincount(winner, votes, len(shares))
        against, behind = shares[verdicts < 0].sum(), shares[verdicts > 0].sum()
        if max(against, behind) > _DEPOSED and abs(votes).sum() >= _AGAINST:
            is_slight = np.sum(votes < 0) < _AGAINST or len(set(told[votes < 0])) < 2
            return bool(against <= behind or is_slight)
    return True


def _lessons(evidence: Evidence, answers: np.ndarray) -> np.ndarray:
    """Return the answers that teach.

    People drop ordinary digits too, so a drop does only if the nearest other answer is one.
    """
    lessons = np.full_like(answers, "")
    lessons[evidence.representative[answers != ""]] = answers[answers != ""]
    rows, drops = np.flatnonzero(lessons != ""), np.flatnonzero(lessons == DROP)
    pairs = lessons[rows[nearest(evidence.points[drops], evidence.points[rows], 2)]]
    lessons[drops[np.sum(pairs == DROP, axis=1) < 2]] = ""
    return lessons
