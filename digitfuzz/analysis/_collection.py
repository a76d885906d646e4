"""What an analysis is given: both splits, the chosen classes, a person's decisions, the options."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._statistics import BandRequest, Folds
from ..datasets import (
    Digits,
    apply_decisions,
    as_decisions,
    label_text,
    list_classes,
    load,
    read_corrections,
    spelt,
    with_test,
)
from ..preprocessing import BLANK, CAUSES, Pictures
from ..svm import ByRow

MOST_CLASSES = 100
FEWEST_DIGITS = 5  # in a class


@dataclass(frozen=True)
class Request:
    """What the user asks for; see `digitfuzz.analyze`."""

    band: BandRequest
    features: Any
    params: Mapping[str, Any]
    predictions: Any
    seed: int
    reference: Any
    """A `Reference`, or None."""
    ready_reader: Callable[[], Any]
    """Opens the reference that reads the digits if there is no other, and nothing to learn from."""


@dataclass(frozen=True)
class Collection:
    """The cases to analyse, those of the training split first."""

    loaded: Digits
    """Before any decision or choice of classes."""
    decisions: pd.DataFrame
    pair: Sequence[Any] | None = None
    folds: Folds | None = None
    """For digits that were located in other cases: the folds of those."""

    @cached_property
    def digits(self) -> Digits:
        """The cases of the run: relabelled, and without those that a person took out."""
        decided = apply_decisions(self.loaded, self.decisions)
        return decided if self.pair is None else decided.select(*self.pair)

    @cached_property
    def source(self) -> Digits:
        """All that a person can decide, with the labels as they were given."""
        if self.pair is None:
            return self.loaded
        ids = np.r_[self.loaded.select(*self.pair).ids, self.digits.ids]
        return self.loaded.subset(np.isin(self.loaded.ids, ids))


def as_digits(source: Any, fields: bool = False) -> Digits:
    """Load a source, unless that has been done."""
    return source if isinstance(source, Digits) else load(source, fields=fields)


def label_texts(digits: Digits) -> np.ndarray:
    """Return each label as text; "" where there is none."""
    return np.full(len(digits), "") if digits.labels is None else digits.labels.astype(str)


def why_unreadable(digits: Digits, id: str) -> str:
    """Say why a digit has no ink."""
    return digits.unreadable.get(id, f"{BLANK}: {CAUSES[BLANK]}")


def as_answers(labels: np.ndarray) -> np.ndarray:
    """Spell labels as a corrections table does, where a class may be named "drop"."""
    names, codes = np.unique(labels, return_inverse=True)
    return np.array(list(map(spelt, names.tolist())), str)[codes]


def gather(
    digits: Digits,
    test: Digits | None,
    pair: Sequence[Any] | None,
    corrections: Any = None,
    spelling: Callable[[Digits], Callable[[str], str]] | None = None,
) -> Collection:
    """Join the splits, and read any corrections by the `spelling` of their kind of case."""
    if pair is not None and np.shape(pair) != (2,):
        raise InputError(
            "pair must be two classes; for arrays and labels, analyze(load(images, labels))"
        )
    if pair is not None and len(set(map(label_text, pair))) < 2:
        raise InputError("pair names one class twice; give two different classes")
    loaded = with_test(digits, test)
    if corrections is None or spelling is None:
        return Collection(loaded, as_decisions(), pair)
    return Collection(loaded, read_corrections(corrections, loaded, spelling(loaded)), pair)


def check_classes(digits: Digits, training: np.ndarray, fewest: int = FEWEST_DIGITS) -> None:
    """Refuse too few or too many classes, or one with too few of the `training` rows.

    Where labels are missing, answers may yet add to any class.
    """
    labels, source = label_texts(digits), digits.source
    classes = np.unique(labels[labels != ""])
    is_whole = digits.has_label.all()
    are_numbers = np.mean([len(re.findall(r"\d", label)) > 1 for label in classes] or 0) > 0.5
    hint = ". If each picture shows a number of several digits, give --fields" * bool(are_numbers)
    if len(classes) > MOST_CLASSES or (is_whole and len(classes) < 2):
        found = f"only the class {classes[0]}" if len(classes) == 1 else f"{len(classes):,} classes"
        raise InputError(
            f"{source}: found {found}; from 2 to {MOST_CLASSES} different classes are needed"
            + ". If the labels are elsewhere, give --pattern or --labels" * (len(classes) == 1)
            + hint
        )
    counts = pd.Series(labels[training]).value_counts().reindex(classes, fill_value=0)
    if not is_whole or counts.min() >= fewest:
        return
    if counts.idxmin() not in labels[digits.splits == "train"]:
        raise InputError(
            f"the class '{counts.idxmin()}' occurs only among the test digits; "
            f"{source} trains on {list_classes(counts.index[counts > 0])}{hint}"
        )
    raise InputError(
        f"{source}: class {counts.idxmin()} is too small: it has {counts.min()} readable "
        f"training digits, and at least {fewest} are needed{hint}"
    )


@dataclass(frozen=True)
class Readable(ByRow):
    """The digits that have ink, and what is known of them before any model has read them."""

    rows: np.ndarray
    """Their places among the digits."""
    labels: np.ndarray
    """As text; "" where there is none."""
    causes: np.ndarray
    is_test: np.ndarray
    representative: np.ndarray
    """Which of them stands for each digit's group of copies in its split."""
    counted: np.ndarray
    """Whether a digit is that one."""
    reviewed: np.ndarray
    """Whether a person has given or confirmed the label."""
    writers: np.ndarray
    """Empty where the writer is unknown."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def training(self) -> "Readable":
        """Those of the training split, which come first."""
        return self[: np.count_nonzero(~self.is_test)]


def find_readable(
    digits: Digits, pictures: Pictures, copies: np.ndarray, answered: Iterable[str] = ()
) -> Readable:
    """Leave out the digits without ink. `copies` gives each digit the first row of its group."""
    rows = np.flatnonzero(pictures.has_ink())
    labels, is_test = label_texts(digits)[rows], digits.splits[rows] == "test"
    reviewed = pd.Index(digits.ids[rows]).isin(list(answered))
    writers = np.full(len(rows), "") if digits.writers is None else digits.writers[rows]
    chosen = _representatives(2 * copies[rows] + is_test, labels, reviewed)
    if digits.has_label.all():
        chosen = _with_small_classes_whole(chosen, labels, ~is_test)
    counted = chosen == np.arange(len(rows))
    causes = pictures.causes[rows]
    return Readable(rows, labels, causes, is_test, chosen, counted, reviewed, writers)


def _representatives(groups: np.ndarray, labels: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
    """Return who stands for each digit's group: a reviewed copy, or one with the usual label."""
    names, codes = np.unique(labels, return_inverse=True)
    _, kind, sizes = np.unique(groups * len(names) + codes, return_inverse=True, return_counts=True)
    order = np.lexsort((-sizes[kind], labels == "", ~reviewed, groups))
    return order[np.searchsorted(groups[order], groups)]


def _with_small_classes_whole(
    chosen: np.ndarray, labels: np.ndarray, is_train: np.ndarray
) -> np.ndarray:
    """Let every digit stand for itself in a class that would otherwise be too small to learn."""
    everyone, (classes, codes) = np.arange(len(chosen)), np.unique(labels, return_inverse=True)
    sizes = np.bincount(codes[is_train], minlength=len(classes))
    distinct = np.bincount(codes[is_train & (chosen == everyone)], minlength=len(classes))
    if (short := (distinct < FEWEST_DIGITS) & (sizes >= FEWEST_DIGITS)).any():
        warnings.warn(
            f"class {list_classes(classes[short])} has under {FEWEST_DIGITS} pictures that are not "
            "copies of each other, so each copy counts, and the error will look too low",
            stacklevel=2,
        )
    return np.where(is_train & short[codes], everyone, chosen)
