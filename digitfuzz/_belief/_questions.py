"""What to ask: doubtful digits that differ from each other, and regions that no answer reached."""

import numpy as np

from ._evidence import Evidence
from ._neighbours import squared_distances

_CHOICE = 4  # times as many doubtful digits as are asked for, among which unlike ones are picked
_UNREACHED = 5  # every fifth question


def choose(evidence: Evidence, doubt: np.ndarray, answered: np.ndarray, n: int) -> np.ndarray:
    """Return up to n rows without an answer, one of each group of copies; the most useful first."""
    free = ~np.isin(evidence.representative, evidence.representative[answered])
    free &= evidence.representative == np.arange(len(free))
    reach = np.zeros(len(free))
    if answered.any():
        rows = np.flatnonzero(answered)
        reach = evidence.graph.reach(evidence.representative[rows])
    chosen: list[int] = []
    by_doubt, gaps = np.argsort(-doubt, kind="stable"), np.full(len(free), np.inf)
    while len(chosen) < n and free.any():
        if len(chosen) % 10 == 0:
            pool = by_doubt[free[by_doubt]][: 10 * _CHOICE]
            gaps = np.full(len(pool), np.inf)
        typical = evidence.typical[free[evidence.typical]]
        if len(typical) and doubt.mean() > 0.15:
            row = typical[reach[typical].argmin()]
        elif len(chosen) % _UNREACHED == _UNREACHED - 1:
            rows = typical if len(typical) else np.flatnonzero(free & ~evidence.is_test)
            rows = rows if len(rows) else np.flatnonzero(free)
            row = rows[reach[rows].argmin()]
            reach = reach + evidence.graph.reach(np.array([row]))
        else:
            row = pool[np.where(free[pool], gaps, -1).argmax()]
        gaps = np.minimum(
            gaps, squared_distances(evidence.points[pool], evidence.points[[row]])[:, 0]
        )
        free[row] = False
        chosen.append(row)
    return np.array(chosen, int)
