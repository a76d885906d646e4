"""Labels, answers and the reference's scores, brought to one list of classes."""

from dataclasses import dataclass

import numpy as np

from ._evidence import Evidence
from ._neighbours import squared_distances
from ._swaps import unswapped

DROP = "drop"
_SURE = 0.5  # of a typical winning score of the reference; it misreads very few such digits


@dataclass(frozen=True)
class Known:
    """Labels, answers and the reference's scores, on one list of numbered classes; −1 is none."""

    evidence: Evidence
    classes: np.ndarray
    label: np.ndarray
    """With swaps undone."""
    answer: np.ndarray
    """Those that teach, each on the row that stands for its copies."""
    reference: np.ndarray
    has_reference: np.ndarray

    @classmethod
    def of(
        cls, evidence: Evidence, given: np.ndarray, answers: np.ndarray, judged: np.ndarray
    ) -> "Known":
        """Find the classes of the `judged` rows, and whether the reference counts."""
        answers = _lessons(evidence, answers)
        theirs, scores = evidence.reference_classes, evidence.reference
        unseen = ~np.isnan(scores).any(axis=1) & bool(len(theirs))
        read = np.append(theirs, "")[scores.argmax(axis=1) if len(theirs) else [0] * len(given)]
        sure = unseen & judged & (scores.max(axis=1, initial=0) > _SURE)
        unseen &= _is_borne_out(read[sure], given[sure], answers[sure])
        read_alone = read[unseen & judged & (given == "")]
        classes = np.unique(np.r_[[""], given, answers, read_alone])[1:]
        label, answer, reading = (numbered(one, classes) for one in (given, answers, read))
        unseen &= (given == "") | np.isin(given, theirs)

        reference, columns = (
            np.zeros((len(given), len(classes) + 1), np.float32),
            numbered(theirs, classes),
        )
        reference[:, columns[columns >= 0]] = scores[:, columns >= 0]
        reference[:, -1] = scores[:, columns < 0].max(axis=1, initial=-1)
        reference[~unseen] = 0
        label = unswapped(evidence, label, answer, np.where(unseen, reading, -1), len(classes))
        return cls(evidence, classes, label, answer, reference, unseen)

    def one_hot(self, codes: np.ndarray) -> np.ndarray:
        """Return a row for each code, of zeros for −1."""
        return np.eye(len(self.classes) + 1, dtype=np.float32)[codes] * (codes >= 0)[:, None]

    def mean(self, values: np.ndarray, where: np.ndarray | bool = True) -> np.ndarray:
        """Give each digit the mean over its split, so that test digits tell nothing of the rest."""
        split = self.evidence.is_test.astype(int)
        where = where & (self.evidence.representative == np.arange(len(split)))
        sums, counts = np.bincount(split, values * where, 2), np.bincount(split, where, 2)
        overall = sums[0] / max(counts[0], 1)  # which a small test split leans on
        return np.array([overall, (sums[1] + 20 * overall) / (counts[1] + 20)], np.float32)[split]


def numbered(names: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the place of each name among the sorted classes, or −1."""
    places = np.searchsorted(classes, names)
    return np.where((np.append(classes, "")[places] == names) & (names != ""), places, -1)


def _is_borne_out(read: np.ndarray, given: np.ndarray, answers: np.ndarray) -> bool:
    """Whether answers, or else labels, agree with most of the reference's sure readings."""
    for told, benefit in ((answers, 2), (given, 0)):
        known = (told != "") & (told != DROP) & np.isin(told, read)
        if abs(lead := np.sum(np.where(read == told, 1, -1)[known])) > benefit:
            return bool(lead > 0)
    return True


def _lessons(evidence: Evidence, answers: np.ndarray) -> np.ndarray:
    """Return the answers that teach. People drop ordinary digits too, so one drop alone does not."""
    lessons = np.full_like(answers, "")
    lessons[evidence.representative[answers != ""]] = answers[answers != ""]
    rows = np.flatnonzero(lessons != "")
    for some in np.array_split(drops := rows[lessons[rows] == DROP], len(drops) // 256 + 1):
        if len(some):
            gaps = squared_distances(evidence.points[some], evidence.points[rows])
            nearest = rows[np.where(rows == some[:, None], np.inf, gaps).argmin(axis=1)]
            lessons[some[~np.isin(nearest, drops) | (nearest == some)]] = ""
    return lessons
