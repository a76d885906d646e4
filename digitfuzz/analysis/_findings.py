"""What an analysis finds, and the tables that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..membership._neighbours import nearest
from ._band import error_interval
from ._model import Model
from ._pictures import Album


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The results of a run. `digitfuzz.Analysis` documents what is public."""

    samples: pd.DataFrame
    summary: dict[str, Any]
    _details: pd.DataFrame
    """By row: the label-blind centre and spread, the nearest sphere, and the first copy."""
    _model: Model
    _album: Album

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The pairs of classes, most confused first."""
        scored, classes = self._scored, self._model.classes.tolist()
        confused = self._counts(scored, "predicted")
        banded = self._counts(scored[in_band(scored)], "rival")
        i, j = np.array(list(combinations(range(len(classes)), 2))).T
        n, errors = (
            confused[i].sum(axis=1) + confused[j].sum(axis=1),
            confused[i, j] + confused[j, i],
        )
        low, high = error_interval(errors, n)
        table = pd.DataFrame(
            {
                "first": self._model.classes[i],
                "second": self._model.classes[j],
                "digits": n,
                "first_as_second": confused[i, j],
                "second_as_first": confused[j, i],
                "errors": errors,
                "rate": errors / n,
                "rate_low": low,
                "rate_high": high,
                "band_share": (banded[i, j] + banded[j, i]) / n,
            }
        )
        return table.sort_values(
            ["rate", "band_share"], ascending=False, kind="stable", ignore_index=True
        ).round(6)

    @cached_property
    def spheres(self) -> pd.DataFrame:
        """Each class's spheres, described by the digits that are nearest to their centres."""
        styles, scored = self._model.styles, self._scored
        home, n = self._details.home[scored.index].to_numpy(int), len(styles.owner)
        size = np.bincount(home, minlength=n)
        rivals = (
            scored[scored.decision < 1]
            .rival.groupby(self._details.home)
            .agg(lambda some: some.mode().iloc[0])
        )
        return pd.DataFrame(
            {
                "sphere": np.arange(n),
                "label": self._model.classes[styles.owner],
                "size": size,
                "radius": styles.spheres.radii,
                "agreement": styles.agreement,
                "disowned": styles.disowned,
                "band_share": np.bincount(home, in_band(scored), n) / np.maximum(size, 1),
                "errors": np.bincount(home, scored.label != scored.predicted, n).astype(int),
                "rival": rivals.reindex(range(n)).rename_axis(None),
            }
        ).round(6)

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """Identical pictures that carry different labels or lie in both splits."""
        rows = self._scored[["id", "split", "label"]].assign(group=self._details.first_copy)
        kinds = rows.groupby("group")[["label", "split"]].transform("nunique") > 1
        rows = rows.assign(two_labels=kinds.label, crosses_split=kinds.split)[kinds.any(axis=1)]
        rows["group"] = pd.factorize(rows.group)[0]
        return rows.sort_values("group", kind="stable", ignore_index=True)

    @cached_property
    def _scored(self) -> pd.DataFrame:
        return self.samples[self.samples.verdict != "unreadable"]

    def _counts(self, rows: pd.DataFrame, column: str) -> np.ndarray:
        """Count rows by label and by the class in another column."""
        k = len(self._model.classes)
        return np.bincount(
            self._codes(rows.label) * k + self._codes(rows[column]), minlength=k * k
        ).reshape(k, k)

    def _codes(self, labels: pd.Series) -> np.ndarray:
        return np.searchsorted(self._model.classes, labels.to_numpy(self._model.classes.dtype))

    def _row(self, id: str) -> int:
        rows = np.flatnonzero(self.samples.id == id)
        if not len(rows):
            raise ValueError(
                f"no digit has the id '{id}'; ids are as in samples.csv, such as "
                f"'{self.samples.id[0]}'"
            )
        return int(rows[0])

    def _surroundings(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return readable rows' membership of every sphere, and their nearest training digits.

        The neighbours have shape (rows, 2, count): with the same label, and with the rival's.
        """
        scored, spheres = self._scored, self._model.styles.spheres
        sides = np.c_[self._codes(scored.label[rows]), self._codes(scored.rival[rows])]
        train = scored[(scored.split == "train") & np.isin(self._codes(scored.label), sides)]
        X = self._album.features(np.r_[train.index, rows], self._model.features)
        # Where each row is in X: among the training digits if it is one, so as not to find itself.
        at = np.where(
            np.isin(rows, train.index),
            np.searchsorted(train.index, rows),
            len(train) + np.arange(len(rows)),
        )
        neighbours, codes = np.zeros((len(rows), 2, count), int), self._codes(train.label)
        for code in np.unique(sides):
            asked, side = np.nonzero(sides == code)
            neighbours[asked, side] = train.index.to_numpy()[
                nearest(X, at[asked], np.flatnonzero(codes == code), count)
            ]
        return spheres.grades(spheres.distances(X[at])), neighbours


def in_band(samples: pd.DataFrame) -> pd.Series:
    """Return which rows have a decision strictly between 0 and 1."""
    return (samples.decision > 0) & (samples.decision < 1)
