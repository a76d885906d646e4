"""A collection of digits."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import InputError
from ._labels import as_labels, as_texts, find_class
from ._names import require_split
from ._pictures import Pictures


@dataclass(frozen=True, eq=False, repr=False)
class Digits:
    """Pictures of digits with their labels, as `load` returns them.

    Attributes
    ----------
    images : sequence of 2-D arrays
        Grey pictures of any sizes, in their own polarity and range. It can be indexed like an
        array. Large pictures are read from their files each time they are asked for.
    labels : ndarray or None
        Integers if all are whole numbers, else strings. None if the source has no labels.
    ids : ndarray of str
        A picture's path relative to the source, or else its split and row, as in ``train-17``.
    splits : ndarray of str
        "train" or "test".
    unreadable : dict
        The reason, by id, for each picture that could not be read. Its image is empty.
    source : str
        What was read.
    notes, skipped : tuple of str
        How it was read, and what was passed over.
    writers : ndarray of str, or None
        Who wrote each digit, if the source says; "" for a digit whose writer is unknown.
    notices : tuple of str
        Whatever about the reading may change a result. `load` also gives each as a warning.
    """

    images: Any
    labels: np.ndarray | None
    ids: np.ndarray
    splits: np.ndarray
    unreadable: Mapping[str, str] = field(default_factory=dict)
    source: str = "the data"
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    writers: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        classes = "no labels" if self.labels is None else f"{len(np.unique(self.labels))} classes"
        return f"<Digits: {len(self):,} from {self.source}, {classes}>"

    def subset(self, rows: ArrayLike | slice) -> "Digits":
        """Return some of the digits.

        Parameters
        ----------
        rows : array of indices, boolean mask or slice

        Returns
        -------
        Digits
        """
        index = np.arange(len(self))[rows]  # type: ignore[index]
        ids = self.ids[index]
        return replace(
            self,
            images=self.images[index],
            labels=None if self.labels is None else self.labels[index],
            ids=ids,
            writers=None if self.writers is None else self.writers[index],
            splits=self.splits[index],
            unreadable={id: self.unreadable[id] for id in ids.tolist() if id in self.unreadable},
        )

    def select(self, *classes: Any, split: str | None = None) -> "Digits":
        """Return the digits of some classes, of one split, or both, in their order.

        Parameters
        ----------
        *classes
            Labels; 2, "2" and 2.0 are the same. All classes if none is given.
        split : {"train", "test"}, optional

        Returns
        -------
        Digits

        Examples
        --------
        >>> from digitfuzz import load_sample
        >>> len(load_sample().select(2, "7"))
        1200
        """
        if split not in (None, "train", "test"):
            raise InputError(f"split must be 'train' or 'test'; got {split!r}")
        keep = (self.splits == split) | (split is None)
        if classes:
            labels = labels_of(self)
            try:
                keep &= np.isin(labels, [find_class(wanted, labels) for wanted in classes])
            except ValueError as error:
                raise InputError(f"{self.source}: {error}") from None
        return self.subset(keep)


def labels_of(digits: Digits) -> np.ndarray:
    """Return the labels, or raise an error that says how to give some."""
    if digits.labels is None:
        raise InputError(
            f"{digits.source}: the digits have no labels; if they are in another file, give "
            "--labels FILE, and if in the files' names, --pattern such as '{label}_*'"
        )
    return digits.labels


def numbered(images: Any, labels: Any, split: str, note: str) -> Digits:
    """Make digits that have no names of their own."""
    if labels is not None:
        _check_count(images, labels, "labels")
    if not len(images):
        raise InputError("there are no images")
    ids = np.array([f"{split}-{row}" for row in range(len(images))])
    return Digits(
        images,
        None if labels is None else as_labels(labels),
        ids,
        np.full(len(ids), split),
        notes=(note,),
    )


def with_writers(digits: Digits, writers: Sequence[Any]) -> Digits:
    """Say who wrote each digit."""
    _check_count(digits, writers, "writers")
    return replace(digits, writers=as_texts(writers))


def with_splits(digits: Digits, names: Sequence[Any]) -> Digits:
    """Put numbered digits in splits, and number them afresh within each."""
    _check_count(digits, names, "splits")
    splits = [require_split(name) for name in as_texts(names).tolist()]
    rows = {"train": count(), "test": count()}
    ids = [f"{split}-{next(rows[split])}" for split in splits]
    return renamed(replace(digits, splits=np.array(splits)), ids)


def renamed(digits: Digits, ids: Sequence[str]) -> Digits:
    """Give the digits other ids."""
    _check_count(digits, ids, "ids")
    if len(set(ids)) < len(ids) or "" in ids:
        raise InputError("its original ids are not all filled in and distinct; remove them")
    new = dict(zip(digits.ids.tolist(), map(str, ids), strict=True))
    unreadable = {new[id]: why for id, why in digits.unreadable.items()}
    return replace(digits, ids=np.array(ids, str), unreadable=unreadable)


def concatenate(parts: Sequence[Digits]) -> Digits:
    """Join collections, which all have labels or all have none. Ids that clash get their split."""
    if len(parts) == 1:
        return parts[0]
    images: Any = [part.images for part in parts]
    if (
        all(isinstance(some, np.ndarray) for some in images)
        and len({some.shape[1:] for some in images}) == 1
    ):
        images = np.concatenate(images)
    else:
        images = Pictures.join(images)
    taken: set[str] = set()
    ids, unreadable = [], dict[str, str]()
    for part in parts:
        names = part.ids.tolist()
        while not taken.isdisjoint(names):
            names = [f"{split}/{name}" for split, name in zip(part.splits, names, strict=True)]
        taken.update(names)
        ids += names
        unreadable |= {
            new: part.unreadable[old]
            for old, new in zip(part.ids, names, strict=True)
            if old in part.unreadable
        }
    labels = [label for part in parts if part.labels is not None for label in part.labels.tolist()]
    return Digits(
        images,
        as_labels(labels) if labels else None,
        np.array(ids),
        np.concatenate([part.splits for part in parts]),
        unreadable,
        parts[0].source,
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        tuple(entry for part in parts for entry in part.skipped),
        tuple(dict.fromkeys(notice for part in parts for notice in part.notices)),
        _joined_writers(parts),
    )


def _joined_writers(parts: Sequence[Digits]) -> np.ndarray | None:
    if all(part.writers is None for part in parts):
        return None
    return np.concatenate(
        [np.full(len(part), "") if part.writers is None else part.writers for part in parts]
    )


def _check_count(images: Sized, values: Sized, what: str) -> None:
    if len(values) != len(images):
        raise InputError(f"there are {len(images):,} images but {len(values):,} {what}")
