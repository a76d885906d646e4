"""When to stop asking.

A model's own estimate misses a whole style that it has confidently wrong. So once the estimate is
low enough, cases are drawn at random, and one wrong best label among them vetoes it.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ._count import Count

# Of the target. The estimate is only good to within a factor of about two, and doubtful cases mend
# more than drawn ones do, so it pays to go on until a draw will probably pass.
_AIM = 0.35
_DRAWN = (
    1.5  # over the target. A draw of that size meets a fault of twice the target 19 times in 20
)


@dataclass(frozen=True)
class Step:
    """What a review should do next."""

    action: Literal["ask", "check", "done"]
    draw: int
    """The number of the random draw to check, now or when the time comes."""
    remaining: int
    """How many of its cases are still to be looked at."""


def next_step(
    left: Count, cases: int, target: float, draws: np.ndarray, missed: np.ndarray
) -> Step:
    """Decide, given the draw of each case that was checked, and whether its best label missed."""
    draw = int(draws.max(initial=1))
    draw += bool(missed[draws == draw].any())
    size = min(math.ceil(_DRAWN / target), cases) if target else cases
    remaining = max(size - int(np.sum(draws == draw)), 0) if left.high else 0
    if left.estimate > _AIM * target * cases:
        return Step("ask", draw, remaining)
    return Step("check" if remaining else "done", draw, remaining)
