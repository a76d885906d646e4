"""What was found in each picture of a collection, without the ink itself."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._batches import each_picture
from ._find import find_ink

_WORTH_A_LOOK = 0.03  # of the marks, left out; less is only dust


@dataclass(frozen=True)
class Survey:
    """For each picture, the fields of `Ink` that say what was done."""

    has_ink: np.ndarray
    is_light: np.ndarray
    causes: np.ndarray
    removed: list[tuple[str, ...]]
    doubts: np.ndarray

    @classmethod
    def of(cls, images: Any, jobs: int | None) -> "Survey":
        """Find the ink of every picture."""
        n = len(images)
        survey = cls(
            np.zeros(n, bool), np.zeros(n, bool), np.full(n, "", object), [()] * n, np.zeros(n)
        )

        def note(row: int, image: np.ndarray) -> None:
            ink = find_ink(image)
            survey.has_ink[row], survey.is_light[row] = ink.tone.size > 0, ink.is_light
            survey.causes[row], survey.removed[row] = ink.cause, ink.removed
            survey.doubts[row] = ink.doubt

        each_picture(note, images, jobs)
        return survey

    def counts(self) -> dict[str, Counter[str]]:
        """Count the pictures by polarity, by what was removed, and by what is amiss."""
        polarities = np.where(self.is_light[self.has_ink], "light on dark", "dark on light")
        return {
            "Polarity": Counter(polarities.tolist()),
            "Removed": Counter(kind for kinds in self.removed for kind in kinds),
            "Amiss": Counter(cause for cause in self.causes if cause),
        }

    def least_sure(self, most: int) -> np.ndarray:
        """Return the rows most worth a look: each cause in turn, and the most ink left out."""
        order = np.argsort(-self.doubts, kind="stable")
        order = order[((self.causes != "") | (self.doubts > _WORTH_A_LOOK))[order]]
        turns = np.zeros(len(order), int)
        for cause in set(self.causes[order]):
            same = self.causes[order] == cause
            turns[same] = np.arange(same.sum())
        return order[np.argsort(turns, kind="stable")[:most]]
