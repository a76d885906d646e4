"""What to ask: doubtful digits that differ from each other, and regions that no answer reached."""

import numpy as np

from ._evidence import Evidence
from ._neighbours import squared_distances

_BATCH, _CHOICE = 10, 40  # each batch is picked from among so many of the most doubtful
_UNREACHED = 5  # every fifth question


def choose(
    evidence: Evidence, doubt: np.ndarray, answered: np.ndarray, is_cold: bool, n: int
) -> np.ndarray:
    """Return up to n rows without an answer, one of each group of copies, the most useful first.

    At a cold start, the typical digit of each cluster comes before all others.
    """
    own, points = evidence.representative, evidence.points
    free = evidence.is_counted & ~np.isin(own, own[answered])
    reach, by_doubt = evidence.graph.reach(own[answered]), np.argsort(-doubt, kind="stable")
    chosen: list[int] = []
    for turn in range(min(n, free.sum())):
        if turn % _BATCH == 0:
            pool = by_doubt[free[by_doubt]][:_CHOICE]
            gaps = np.full(len(pool), np.inf)
        typical, teachers = (rows[free[rows]] for rows in (evidence.typical, evidence.teachers))
        if is_cold and len(typical):
            row = typical[reach[typical].argmin()]
            reach += evidence.graph.reach(row[None])
        elif turn % _UNREACHED == _UNREACHED - 1 and len(teachers) and turn < _CHOICE:
            rows = typical if len(typical) and not answered.any() else teachers
            row = rows[reach[rows].argmin()]
            reach += evidence.graph.reach(row[None])
        else:
            row = pool[np.where(free[pool], gaps, -1).argmax()]
        gaps = np.minimum(gaps, squared_distances(points[pool], points[[row]])[:, 0])
        free[row] = False
        chosen.append(row)
    return np.array(chosen, int)
