"""What an analysis finds, and the tables that follow from it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._checks import InputError, check_choice, check_number
from ..datasets import IdIndex, find_class, list_classes
from ..membership import grade, nearest
from ..preprocessing import WHOLE, Pictures
from ._collection import as_digits
from ._model import Model, classifier_from
from ._sentences import sentences
from ._spot_check import spot_check
from ._tables import confusion, copy_table, pair_table, sphere_table, without_errors, writer_table

if TYPE_CHECKING:
    from ._explanation import Explanation

_SPHERES = "SphereMembership"  # as a run's settings name it


class Surroundings(NamedTuple):
    """What lies around some digits. See `Analysis.surroundings`."""

    memberships: np.ndarray
    neighbours: np.ndarray


def removed_by(decisions: pd.DataFrame, ids: ArrayLike) -> pd.DataFrame:
    """Return the decisions whose digits are not among `ids`: dropped, or moved out of a pair."""
    is_gone = pd.Index(np.asarray(ids)).get_indexer(decisions["id"]) < 0
    return decisions[is_gone & (decisions.correction != "keep")]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """What `analyze` found, and the model that it trained. docs/run-folder.md has the columns.

    Attributes
    ----------
    samples : DataFrame
        A row for each digit, training digits first: its scores, chances, verdict and reason.
    readable : DataFrame
        Those rows that have scores.
    labelled : bool
        False if the digits had no labels, and were read by a reference.
    assigned : Series
        Each digit's label or, where it has none, its reading.
    unlabelled : DataFrame
        For the same rows, the `centre`, `spread` and `decision` of the predicted class.
    confusion : DataFrame
        Their counts, with a row a label and a column a prediction.
    pairs : DataFrame
        The pairs of classes, most confused first.
    spheres : DataFrame
        The spheres of each class.
    styles : DataFrame
        Those that are writing styles, with the ones that give most trouble first.
    duplicates : DataFrame
        The digits that have copies.
    writers : DataFrame or None
        The writers, most suspect first, if they are known.
    fields : DataFrame or None
        In a run of fields, a row for each: its value, reading, verdict and suspicion.
    decisions : DataFrame
        The corrections that were applied. It can be given to `analyze` or `export` again.
    summary : dict
        The settings, the band, the wrong labels and the error of each split.
    classifier : FuzzyHyperplaneSVC
        The final fitted estimator. That of a stored run predicts, but has lost what it knew of
        single training digits, and any membership or kernel of your own.
    """

    samples: pd.DataFrame
    summary: dict[str, Any]
    decisions: pd.DataFrame
    _details: pd.DataFrame
    """By row: the predicted class's centre, spread and decision, and the first of its copies."""
    _model: Model
    _pictures: Pictures
    _features: np.ndarray | None
    """Of the readable digits. A stored run lacks those that its recipe can compute again."""
    _fitted: Any = None
    """The final classifier, which a stored run must rebuild."""
    _removed: Pictures | None = None
    """The pictures of the digits that `removed_by` lists. Older runs did not keep them."""
    fields: pd.DataFrame | None = None
    _field_pictures: Sequence[np.ndarray] = ()

    def __repr__(self) -> str:
        return "\n".join(sentence.text for sentence in sentences(self))

    def predict(self, digits: Any, features: Any = None) -> pd.DataFrame:
        """Classify digits with the final model. Any labels that they have are ignored.

        Parameters
        ----------
        digits : Digits, or anything that `load` takes
        features : array or path of a .npy file, optional
            A row for each digit, if the run was trained on features of your own.

        Returns
        -------
        DataFrame
            Columns id, predicted, rival, decision (of the predicted class against the rival),
            verdict ("clear", "ambiguous", "outlier" or "unreadable"), p_misread and cause.
            A run of fields gives a row a field, with the columns in docs/fields.md.
        """
        return self._model.predict(as_digits(digits), features)

    def spot_check(self, n: int = 100, *, seed: int | None = None) -> pd.DataFrame:
        """Draw digits at random for a person to check, the doubtful ones more often.

        Fill in `correction` from the top with a class, "keep" or "drop", and give the table to
        `analyze` as `corrections`. The answers then settle how many labels are wrong. You may
        stop at any row, but do not choose among the rows.

        Parameters
        ----------
        n : int, default=100
            How many, of the digits that nobody has decided.
        seed : int, optional
            By default the run's own.

        Returns
        -------
        DataFrame
            Columns id and an empty correction, then the record of the draw, to be left as it is.
        """
        return spot_check(self, n, seed)

    def save(self, folder: str | os.PathLike) -> None:
        """Write the tables, the pictures, the report and the model.

        An earlier run in the folder is replaced only once everything is ready, and only if
        none of its files has been edited. Other files are left alone.

        Parameters
        ----------
        folder : path
            Made if need be.
        """
        # The one import against the flow: files and figures are made from a finished result.
        from .._runs import save_run

        save_run(self, Path(folder))

    @cached_property
    def readable(self) -> pd.DataFrame:
        """The rows of `samples` that have scores."""
        return self.samples[self.samples.verdict != "unreadable"]

    @property
    def labelled(self) -> bool:
        """Whether the digits came with labels. If not, a reference read them."""
        return self.summary.get("labelled", True)

    @cached_property
    def assigned(self) -> pd.Series:
        """Each digit's label or, where it has none, its reading."""
        return (
            self.samples.label
            if self.labelled
            else self.samples.label.fillna(self.samples.predicted)
        )

    @cached_property
    def _by_class(self) -> pd.DataFrame:
        """The readable digits, in which readings stand in for missing labels."""
        return self.readable if self.labelled else self.readable.assign(label=self.assigned)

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
        return self._known(pair_table(self._by_class, self._model.classes, self.labelled))

    @cached_property
    def spheres(self) -> pd.DataFrame:
        """Each class's spheres."""
        return self._known(sphere_table(self._by_class, self._model.classes, self._model.styles))

    @cached_property
    def styles(self) -> pd.DataFrame:
        """The spheres that are writing styles, with the ones that give most trouble first."""
        styles = self.spheres[self.spheres.coherent]
        return styles.sort_values(["trouble", "size"], ascending=False, kind="stable")

    @cached_property
    def duplicates(self) -> pd.DataFrame:
        """The digits that have copies, group by group."""
        return copy_table(self.readable, self._details.group)

    @cached_property
    def writers(self) -> pd.DataFrame | None:
        """The writers, most suspect first; None if they are unknown."""
        if "writer" not in self.samples:
            return None
        return self._known(writer_table(self._by_class, self.summary["swaps"], self.labelled))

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

    def field_picture(self, row: int) -> np.ndarray:
        """Return a field as bytes, dark on light and at most 96 high.

        Parameters
        ----------
        row : int
            In `fields`.

        Returns
        -------
        ndarray of uint8
            Empty if the file could not be read.
        """
        return self._field_pictures[row]

    def surroundings(self, rows: ArrayLike, count: int = 5) -> Surroundings:
        """Return what lies around some readable digits.

        Parameters
        ----------
        rows : array of int
            In `samples`.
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
        scored, rows = self._by_class, np.asarray(rows, int)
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

    def explain(self, first: Any, second: Any) -> "Explanation":
        """Say why two classes are confused, and what would help. Print the result to read it.

        Parameters
        ----------
        first, second
            The two classes.

        Returns
        -------
        Explanation
            Its `traits` has a row for each trait that sets a class's doubtful digits apart from
            its clear ones beyond chance, with both means. `styles` and `writers` count the
            doubtful digits and the errors of each, and `advice` lists the remedies.
            `digitfuzz.plotting.plot_explanation` draws it.
        """
        from ._explanation import explain_pair  # here, since predicting needs no scikit-image

        pair = tuple(find_class(name, self._model.classes) for name in (first, second))
        if pair[0] == pair[1]:
            raise InputError(f"give two different classes, not {first!r} twice")
        if pair not in self._explanations:
            self._explanations[pair] = explain_pair(self, *pair)
        return self._explanations[pair]

    @cached_property
    def _explanations(self) -> dict[tuple, "Explanation"]:
        return {}

    def ink_evidence(self, rows: ArrayLike) -> np.ndarray | None:
        """Return the class that each stroke of some readable digits speaks for, to the final model.

        Parameters
        ----------
        rows : array of int
            In `samples`.

        Returns
        -------
        ndarray of shape (len(rows), 32, 32), or None
            It lies over ``picture(row, "normalised")``: up to 1 for the digit's class, down to −1
            for its rival, and 0 off the ink. None if the features or the kernel were your own.
        """
        from ._strokes import ink_evidence

        model, rows = self._model, np.asarray(rows, int)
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
                np.searchsorted(model.classes, sides).tolist(),
                strict=True,
            )
        ]
        return np.reshape(found, self._pictures.normalised[rows].shape)

    def memberships(self, rows: ArrayLike) -> pd.DataFrame | None:
        """Return why some readable digits have the membership that they have.

        Parameters
        ----------
        rows : array of int
            In `samples`.

        Returns
        -------
        DataFrame or None
            By row: the `sphere` that gives it, the digit's `distance` from that centre, the
            sphere's `radius`, and the `membership`. None if it does not come from spheres.
        """
        # A reference's spheres grade a batch even if they had no part in its training.
        if self.labelled and self.summary["settings"].get("membership", _SPHERES) != _SPHERES:
            return None
        digits, model = self._by_class.loc[np.asarray(rows, int)], self._model
        codes = np.searchsorted(model.classes, digits.label.to_numpy(model.classes.dtype))
        placing = model.styles.place(self._features_of(digits.index.to_numpy()), codes)
        radius = model.styles.spheres.radii[placing.sphere]
        columns = {"sphere": placing.sphere, "distance": placing.reach * radius, "radius": radius}
        return pd.DataFrame(columns, digits.index).assign(membership=digits.membership)

    def _features_of(self, rows: np.ndarray) -> np.ndarray:
        recipe = self._model.extractor.recipe
        if self._features is None and recipe is not None:
            return recipe.features(self._pictures.frames_for(recipe.name, rows), -1)
        return np.asarray(self._features)[np.searchsorted(self.readable.index, rows)]
