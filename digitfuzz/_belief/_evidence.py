"""All that is known about some digits before a person has decided anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ._learners import Graph, Ridge
from ._neighbours import k_means, nearest, neighbours_among, principal_components

_NEIGHBOURS, _CLUSTERS = 8, 20


@dataclass(frozen=True)
class Evidence:
    """Plain arrays, so that a run can store them. Most have a row for each digit."""

    points: np.ndarray
    """The main components of the features."""
    given: np.ndarray
    """The labels as text, with "" for none."""
    reference: np.ndarray
    """Its scores, in typical winning ones; NaN for a digit that it has seen."""
    reference_classes: np.ndarray
    """Empty if there is no reference."""
    writers: np.ndarray
    """Numbered from 0, with −1 for nobody."""
    is_test: np.ndarray
    representative: np.ndarray
    """The row that stands for each digit's group of copies."""
    ink_in_doubt: np.ndarray
    teachers: np.ndarray
    """The rows that inform others, in random order: one training digit of each group of copies."""
    neighbours: np.ndarray
    """The teachers that are nearest to each digit."""
    typical: np.ndarray
    """The teacher at the centre of each cluster."""

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        given: np.ndarray,
        *,
        reference: np.ndarray | None = None,
        reference_classes: Sequence[str] | np.ndarray = (),
        writers: np.ndarray | None = None,
        is_test: np.ndarray | None = None,
        representative: np.ndarray | None = None,
        ink_in_doubt: np.ndarray | None = None,
        seed: int = 0,
        jobs: int = 1,
    ) -> "Evidence":
        """Gather it for at least one digit, from features of any width and scale."""
        rows, nobody = np.arange(len(X)), np.zeros(len(X), bool)
        is_test = nobody if is_test is None or is_test.all() else is_test
        representative = rows if representative is None else representative
        names, writer = np.unique(np.full(len(X), "") if writers is None else writers, False, True)
        if reference is None:
            reference, reference_classes = np.empty((len(X), 0)), ()

        teachers = np.random.default_rng(seed).permutation(np.unique(representative[~is_test]))
        points = principal_components(X, teachers)
        found = neighbours_among(points, teachers, _NEIGHBOURS + 1, jobs)
        others_first = np.argsort(found == representative[:, None], axis=1, kind="stable")
        centres = k_means(points[teachers], _CLUSTERS)
        return cls(
            points,
            np.asarray(given, str),
            reference.astype(np.float32),
            np.array(reference_classes, str),
            writer - (names[0] == ""),
            is_test,
            representative,
            nobody if ink_in_doubt is None else ink_in_doubt,
            teachers,
            np.take_along_axis(found, others_first[:, :-1], axis=1).astype(np.int32),
            np.unique(teachers[nearest(centres, points[teachers], 1)]),
        )

    def forget(self) -> None:
        """Free the graph and the ridge. They are built again if they are needed."""
        for name in ("graph", "ridge"):
            vars(self).pop(name, None)

    @cached_property
    def is_counted(self) -> np.ndarray:
        """Whether a digit is the one that stands for its copies."""
        return self.representative == np.arange(len(self.points))

    @cached_property
    def graph(self) -> Graph:
        """Built when first needed, and not stored."""
        return Graph.of(self.points, self.neighbours, self.teachers, self.typical)

    @cached_property
    def ridge(self) -> Ridge:
        """Built when first needed, and not stored."""
        return Ridge.of(self.points, self.teachers)


def numbered(names: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return the place of each name among the sorted classes, or −1."""
    places = np.searchsorted(classes, names)
    return np.where((np.append(classes, "")[places] == names) & (names != ""), places, -1)
