"""What the search for ink reports."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ._causes import BLANK
from ._pieces import Box


class Ink(NamedTuple):
    """The ink of one picture, and what was done to find it."""

    tone: np.ndarray
    """The part of the picture that holds the ink, at any scale: 0 for paper, 1 for full ink."""
    box: Box
    """Which part that is, in the picture's own pixels."""
    binary: Callable[[], np.ndarray]
    """Makes the same ink as a mask, for the recipes that want one."""
    is_light: bool
    """Whether the ink is lighter than its paper."""
    cause: str = ""
    """What is amiss: one of `CAUSES`, or nothing."""
    removed: tuple[str, ...] = ()
    """The kinds of marks that were taken for something else."""
    doubt: float = 0.0
    """The share of the marks that were left out for no better reason than where they lay."""

    def placed(self, factor: int, shape: tuple[int, ...]) -> "Ink":
        """Return ink that was found in a reduced picture with its box in the full one."""
        return self._replace(box=self.box.times(factor).grown(0, shape))


NO_INK = Ink(np.zeros((0, 0), np.float32), Box(0, 0, 0, 0), lambda: np.zeros((0, 0), bool), False)
BLANK_INK = NO_INK._replace(cause=BLANK)
