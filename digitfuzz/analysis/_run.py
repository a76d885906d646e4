"""A run's digits and model, and the tables that follow from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._checks import InputError, check_choice, check_number
from .._statistics import in_band
from ..datasets import IdIndex, list_classes
from ..membership import grade, nearest
from ..preprocessing import WHOLE, Pictures
from ._model import Model, classifier_from
from ._summary import Summary
from ._tables import confusion, copy_table, pair_table, sphere_table, without_errors, writer_table


class Surroundings(NamedTuple):
    """What lies around some digits. See `Run.surroundings`."""

    memberships: np.ndarray
    neighbours: np.ndarray


class Removed(NamedTuple):
    """The decisions that took cases out of a run: dropped, or moved out of a pair."""

    decisions: pd.DataFrame
    pictures: Pictures | None
    """None if there are none, or an earlier format did not keep them."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The part of an `Analysis` that is about single digits, whatever the cases are."""

    samples: pd.DataFrame
    summary: Summary
    decisions: pd.DataFrame
    _details: pd.DataFrame
    """By row: the predicted class's centre, spread and decision, and the first of its copies."""
    _model: Model
    _pictures: Pictures
    _features: np.ndarray | None
    """Of the readable digits. A stored run lacks those that its recipe can compute again."""
    _fitted: Any
    """The final classifier, which a stored run must rebuild."""
    removed: Removed

    @property
    def seed(self) -> int:
        """The seed that it was given."""
        return self.summary["settings"]["seed"]

    @cached_property
    def readable(self) -> pd.DataFrame:
        """The rows of `samples` that have scores."""
        return self.samples[self.samples.verdict != "unreadable"]

    @property
    def labelled(self) -> bool:
        """Whether any digit came with a label."""
        return self.summary["labelled"]

    @property
    def is_pair(self) -> bool:
        """Whether it has only two of the source's classes."""
        return len(self.summary["classes"]) == 2 < len(self.summary["source_classes"])

    @cached_property
    def assigned(self) -> pd.Series:
        """Each digit's label or, where the model knows no such class, its best label or reading."""
        samples, classes = self.samples, self.summary["classes"]
        if (is_known := samples.label.isin(classes) | samples.predicted.isna()).all():
            return samples.label
        best = samples.best.where(samples.best.isin(classes)).astype(samples.predicted.dtype)
        return best.fillna(samples.predicted).mask(is_known, samples.label).rename("label")

    @cached_property
    def _by_class(self) -> pd.DataFrame:
        """The readable digits by their assigned class. One without a label is no error."""
        digits, assigned = self.readable, self.assigned[self.readable.index]
        has_label = (digits.label == assigned).fillna(False).astype(bool)
        return digits.assign(label=assigned, predicted=digits.predicted.where(has_label, assigned))

    def _known(self, table: pd.DataFrame) -> pd.DataFrame:
        return table if self.labelled else without_errors(table)

    @cached_property
    def unlabelled(self) -> pd.DataFrame:
        """For the same rows: the predicted class's `centre`, `spread` and `decision`."""
        return self._details.loc[self.readable.index, ["centre", "spread", "decision"]]

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """Counts of readable digits, with a row a label and a column a prediction."""
        classes = self._model.classes
        return pd.DataFrame(confusion(self._by_class, "predicted", classes), classes, classes)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The pairs of classes, most confused first."""
        return self._known(pair_table(self._by_class, self._model.classes))

    @cached_property
    def spheres(self) -> pd.DataFrame:
        """Each class's spheres."""
        return self._known(sphere_table(self._by_class, self._model.classes, self._model.styles))

    @cached_property
    def styles(self) -> pd.DataFrame:
        """The spheres that are writing styles, with the ones that give most trouble first."""
        styles, digits = self.spheres[self.spheres.coherent], self.readable
        is_troubled = in_band(digits.decision) | (digits.decision == 0) & (
            digits.verdict == "ambiguous"
        )
        has_any = styles.sphere.isin(digits["style"][is_troubled])
        return styles.iloc[np.lexsort((-styles["size"], -styles.trouble, ~has_any))]

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """The digits that have copies, group by group."""
        return copy_table(self.readable, self._details.group)

    @cached_property
    def writers(self) -> pd.DataFrame | None:
        """The writers, most suspect first; None if they are unknown."""
        if "writer" not in self.samples:
            return None
        return self._known(writer_table(self._by_class, self.summary["swaps"]))

    @cached_property
    def classifier(self) -> Any:
        """The final `FuzzyHyperplaneSVC`. That of a stored run is only for predicting."""
        if self._fitted is not None:
            return self._fitted
        from ..svm import restore  # here, so that opening a run does not import it

        unfitted = classifier_from(self.summary["settings"])
        return restore(unfitted, self._model.classes, self._model.hyperplanes)

    def find(self, id: str) -> int:
        """Return a digit's row in `samples`, given its id or a path that ends in it."""
        ids = self.samples.id.tolist()
        index, parts = IdIndex(ids), id.replace("\\", "/").split("/")
        ends = ("/".join(parts[k:]) for k in range(1, len(parts)))
        if (found := next(filter(None, map(index.find, [id, *ends])), None)) is None:
            if id in self.decisions.query("correction == 'drop'").id.tolist():
                raise InputError(f"'{id}' was dropped in review, and is not in this run")
            raise InputError(
                f"no digit has the id '{id}'; ids are as in samples.csv, such as '{ids[0]}'"
            )
        return ids.index(found)

    def find_writer(self, name: str) -> int:
        """Return a writer's row in `writers`."""
        if self.writers is None:
            raise InputError("this run's writers are unknown; analyse with --writers or --pattern")
        names = self.writers.writer.tolist()
        if (found := IdIndex(names).find(str(name))) is None:
            raise InputError(f"there is no writer '{name}'; the writers are {list_classes(names)}")
        return names.index(found)

    def picture(self, row: int, view: str = "portrait") -> np.ndarray:
        """Return a digit as bytes, at most 128 a side.

        Parameters
        ----------
        row : int
            In `samples`.
        view : {"portrait", "original", "normalised"}, default="portrait"
            A portrait is the original, made dark on light and cropped if the digit is small.
            "normalised" is what the classifier saw. With the recipe "whole" that is the whole
            picture, and a portrait is not cropped.

        Returns
        -------
        ndarray of uint8
            Empty if the file could not be read.
        """
        check_choice("view", view, ("portrait", "original", "normalised"))
        recipe = self._model.extractor.name
        if view == "normalised" and recipe == WHOLE:
            return 255 - self._pictures.whole(np.array([row]))[0]
        if view == "normalised":
            return 255 - self._pictures.normalised[row]
        if view == "portrait":
            return self._pictures.portrait(row, closer=recipe != WHOLE)
        return self._pictures.original(row)

    def surroundings(self, rows: ArrayLike, count: int = 5) -> Surroundings:
        """Return what lies around some readable digits.

        Parameters
        ----------
        rows : ids, or rows of `samples`
        count : int, default=5
            Of neighbours; at most 5.

        Returns
        -------
        memberships : ndarray of shape (len(rows), len(spheres))
            Of each sphere; 0 for a disowned one.
        neighbours : ndarray of shape (len(rows), 2, count)
            The rows of the nearest training digits with the same label, and with the rival's.
            In a run without labels, −1 if too few digits are read as that class.
        """
        check_number("count", count, least=1, most=5, whole=True)  # a class may have only five
        scored, rows = self._by_class, self._rows(rows)
        sides = scored.loc[rows, ["label", "rival"]].to_numpy()
        is_known = (scored.split == "train") & scored.label.isin(sides.ravel())
        needed = np.union1d(scored.index[is_known], rows)
        X, at = self._features_of(needed), np.searchsorted(needed, rows)
        neighbours = np.full((len(rows), 2, count), -1)
        for label in set(sides.ravel()):
            asked, side = np.nonzero(sides == label)
            pool = np.searchsorted(needed, scored.index[is_known & (scored.label == label)])
            found = needed[nearest(X, at[asked], pool, count)]
            if found.size:
                neighbours[asked, side] = found[:, np.arange(count).clip(max=found.shape[1] - 1)]
        styles, lambda1 = self._model.styles, self.summary["settings"].get("membership__lambda1", 0)
        grades = grade(styles.spheres.distances(X[at]) / styles.spheres.radii, lambda1)
        return Surroundings(grades * ~styles.disowned, neighbours)

    def ink_evidence(self, rows: ArrayLike) -> np.ndarray | None:
        """Return the class that each stroke of some readable digits speaks for, to the final model.

        Parameters
        ----------
        rows : ids, or rows of `samples`

        Returns
        -------
        ndarray of shape (len(rows), 32, 32), or None
            It lies over ``picture(row, "normalised")``: up to 1 for the digit's class, down to −1
            for its rival, and 0 off the ink. None if the features or the kernel were your own.
        """
        from ._strokes import ink_evidence

        model, rows = self._model, self._rows(rows)
        if model.extractor.recipe is None or any(
            callable(k.form) and not hasattr(k.form, "vague_values")
            for k in model.hyperplanes.kernels
        ):
            return None
        sides = self._by_class.loc[rows, ["label", "rival"]].to_numpy(model.classes.dtype)
        found = [
            ink_evidence(frames, model.extractor.recipe, model.hyperplanes, own, rival)
            for frames, (own, rival) in zip(
                self._pictures.frames_for(model.extractor.name, rows),
                pd.Index(model.classes).get_indexer(sides.ravel()).reshape(-1, 2).tolist(),
                strict=True,
            )
        ]
        return np.reshape(found, self._pictures.normalised[rows].shape)

    def memberships(self, rows: ArrayLike) -> pd.DataFrame:
        """Return why some readable digits have the membership that they have.

        Parameters
        ----------
        rows : ids, or rows of `samples`

        Returns
        -------
        DataFrame
            By row of `samples`: the `membership` and, if it comes from spheres, the `sphere` that
            gives it, the digit's `distance` from that centre, and the sphere's `radius`.
        """
        digits, model = self._by_class.loc[self._rows(rows)], self._model
        # A reference's spheres grade a batch even if they had no part in its training.
        is_own = self.summary["settings"]["membership"] != "SphereMembership"
        if is_own and not self.summary["reference"]:
            return digits[["membership"]]
        codes = pd.Index(model.classes).get_indexer(digits.label)
        placing = model.styles.place(self._features_of(digits.index.to_numpy()), codes)
        radius = model.styles.spheres.radii[placing.sphere]
        columns = {"sphere": placing.sphere, "distance": placing.reach * radius, "radius": radius}
        return pd.DataFrame(columns, digits.index).assign(membership=digits.membership)

    def _rows(self, wanted: ArrayLike) -> np.ndarray:
        """Return the rows of some readable digits, given those or their ids."""
        rows = np.atleast_1d(np.asarray(wanted))
        if rows.dtype.kind in "OSU":
            known = pd.Index(self.samples.id).get_indexer(rows)
            rows = np.array(
                [k if k >= 0 else self.find(id) for k, id in zip(known, rows, strict=True)]
            )
        for row in rows[self.readable.index.get_indexer(rows) < 0][:1]:
            raise InputError(f"there is no readable digit at {self.samples.id.get(row, row)}")
        return rows.astype(int)

    def _features_of(self, rows: np.ndarray) -> np.ndarray:
        recipe = self._model.extractor.recipe
        if self._features is None and recipe is not None:
            return recipe.features(self._pictures.frames_for(recipe.name, rows), -1)
        return np.asarray(self._features)[np.searchsorted(self.readable.index, rows)]
