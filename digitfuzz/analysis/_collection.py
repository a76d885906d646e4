"""Gathering the digits of an analysis: both splits, a person's decisions, the chosen classes."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._statistics import Folds
from ..datasets import (
    Digits,
    apply_corrections,
    as_decisions,
    label_text,
    labels_of,
    list_classes,
    load,
    read_corrections,
    with_test,
)
from ..preprocessing import Pictures
from ..svm import ByRow

MOST_CLASSES = 100
FEWEST_DIGITS = 5  # in a class


@dataclass(frozen=True)
class Collection:
    """The digits to analyse, training digits first."""

    loaded: Digits
    """Before any correction or choice of classes."""
    digits: Digits
    decisions: pd.DataFrame
    corrected: dict[str, int] | None
    """How many digits were relabelled and dropped."""
    folds: Folds | None = None
    """For digits that were located in fields: those of their fields."""

    @property
    def labelled(self) -> bool:
        """Whether the digits came with labels."""
        return self.digits.labels is not None

    @property
    def classes(self) -> np.ndarray:
        """The labels that occur, sorted."""
        return np.unique(labels_of(self.digits))


def as_digits(source: Any) -> Digits:
    """Load a source, unless that has been done."""
    return source if isinstance(source, Digits) else load(source)


def gather(
    digits: Digits,
    test: Digits | None,
    pair: Sequence[Any] | None,
    corrections: Any,
    fields: bool = False,
) -> Collection:
    """Return the corrected digits of the chosen classes, or the corrected fields."""
    if fields and pair is not None:
        raise InputError("fields are read with all their digits; inspect a pair of the run instead")
    if pair is not None and np.shape(pair) != (2,):
        raise InputError(
            "pair must be two classes; for arrays and labels, analyze(load(images, labels))"
        )
    if pair is not None and len(set(map(label_text, pair))) < 2:
        raise InputError("pair names one class twice; give two different classes")
    if test is not None or pair is not None:
        labels_of(digits)
    digits = loaded = with_test(digits, test)
    decisions, corrected = as_decisions(), None
    if corrections is not None:
        decisions = read_corrections(corrections, loaded, fields=fields)
        digits = apply_corrections(loaded, decisions, fields)
        relabelled = ~decisions.correction.isin(["keep", "drop"])
        corrected = {"relabelled": int(relabelled.sum()), "dropped": len(loaded) - len(digits)}
    collection = Collection(
        loaded, digits.select(*pair) if pair is not None else digits, decisions, corrected
    )
    if collection.labelled and not fields:
        _check_classes(collection, np.flatnonzero(collection.digits.splits == "train"))
    return collection


def _check_classes(collection: Collection, training: np.ndarray, kind: str = "") -> None:
    """Refuse too few or too many classes, or one with too few of the `training` rows."""
    source, classes = collection.digits.source, collection.classes
    are_numbers = np.mean([len(re.findall(r"\d", str(label))) > 1 for label in classes] or 0) > 0.5
    hint = ". If each picture shows a number of several digits, give --fields" * bool(are_numbers)
    if not 2 <= len(classes) <= MOST_CLASSES:
        found = f"only the class {classes[0]}" if len(classes) == 1 else f"{len(classes):,} classes"
        raise InputError(
            f"{source}: found {found}; from 2 to {MOST_CLASSES} different classes are needed"
            + ". If the labels are elsewhere, give --pattern or --labels" * (len(classes) == 1)
            + hint
        )
    codes = np.searchsorted(classes, labels_of(collection.digits)[training])
    counts = np.bincount(codes, minlength=len(classes))
    if not counts.min() and not kind:
        raise InputError(
            f"the class '{classes[counts.argmin()]}' occurs only among the test digits; "
            f"{source} trains on {list_classes(classes[counts > 0])}{hint}"
        )
    if counts.min() < FEWEST_DIGITS:
        raise InputError(
            f"{source}: class {classes[counts.argmin()]} is too small: it has "
            f"{counts.min()}{kind} training digits, and at least {FEWEST_DIGITS} are needed{hint}"
        )


@dataclass(frozen=True)
class Readable(ByRow):
    """The digits that have ink, and what is known of them before any model has read them."""

    rows: np.ndarray
    """Their places in the collection."""
    codes: np.ndarray
    """Their labels, numbered from 0."""
    causes: np.ndarray
    is_test: np.ndarray
    representative: np.ndarray
    """Which of them stands for each digit's group of copies in its split."""
    counted: np.ndarray
    """Whether a digit is that one."""
    reviewed: np.ndarray
    """Whether a person has confirmed the label."""
    writers: np.ndarray
    """Empty where the writer is unknown."""
    ink_in_doubt: np.ndarray
    """Whether clutter, rather than a wrong label, may be why a digit is not read as labelled."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def training(self) -> "Readable":
        """Those of the training split, which come first."""
        return self[: np.count_nonzero(~self.is_test)]


def find_readable(
    collection: Collection, pictures: Pictures, copies: np.ndarray, codes: np.ndarray | None = None
) -> Readable:
    """Leave out the digits without ink. `copies` gives each digit the first row of its group.

    Where there are no labels, `codes` has the class of each digit that has ink.
    """
    digits, rows = collection.digits, np.flatnonzero(pictures.has_ink())
    is_test = digits.splits[rows] == "test"
    if codes is None:
        codes = np.searchsorted(collection.classes, labels_of(digits)[rows])
        _check_classes(collection, rows[~is_test], " readable")
    reviewed = pd.Index(digits.ids[rows]).isin(collection.decisions["id"])
    writers = np.full(len(rows), "") if digits.writers is None else digits.writers[rows]
    chosen = _representatives(2 * copies[rows] + is_test, codes, reviewed)
    if collection.labelled:
        chosen = _with_small_classes_whole(chosen, codes, ~is_test, collection.classes)
    counted = chosen == np.arange(len(rows))
    causes = pictures.causes[rows]
    return Readable(rows, codes, causes, is_test, chosen, counted, reviewed, writers, causes != "")


def _representatives(groups: np.ndarray, codes: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
    """Return who stands for each digit's group: a reviewed copy, or one with the usual label."""
    group_and_label = groups * (codes.max(initial=0) + 1) + codes
    _, kind, sizes = np.unique(group_and_label, return_inverse=True, return_counts=True)
    order = np.lexsort((-sizes[kind], ~reviewed, groups))
    return order[np.searchsorted(groups[order], groups)]


def _with_small_classes_whole(
    chosen: np.ndarray, codes: np.ndarray, is_train: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """Let every digit stand for itself in a class that would otherwise be too small to learn."""
    everyone = np.arange(len(chosen))
    distinct = np.bincount(codes[is_train & (chosen == everyone)], minlength=len(classes))
    if (short := distinct < FEWEST_DIGITS).any():
        warnings.warn(
            f"class {list_classes(classes[short])} has under {FEWEST_DIGITS} pictures that are not "
            "copies of each other, so each copy counts, and the error will look too low",
            stacklevel=2,
        )
    return np.where(is_train & short[codes], everyone, chosen)
