"""A collection of digits."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import InputError
from ._files import printable
from ._labels import as_labels, as_texts, find_class
from ._names import is_validation, require_split, split_of, split_word
from ._pictures import Images, Page

IN_MEMORY = "the data"
_OPTIONAL = ("writers", "values", "aliases")  # the columns of text that digits may lack
_BY_ID = ("unreadable", "disputed")


@dataclass(frozen=True, eq=False, repr=False)
class Digits:
    """Pictures of digits with their labels, as `load` returns them.

    Attributes
    ----------
    images : sequence of 2-D arrays
        Grey pictures of any sizes, in their own polarity and range. It can be indexed like an
        array. Large pictures are read from their files each time they are asked for.
    labels : ndarray or None
        Integers if all are whole numbers, else strings, with "" for a missing one. None if no
        digit has a label.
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
    values : ndarray of str, or None
        The labels exactly as typed, such as "12.0" for the label 12; None if none differs.
    of_fields : bool
        Whether the source calls its labels "value", and some have several characters.
    aliases : ndarray of str, or None
        What the source itself calls its rows, such as a table's index, if that is not their ids.
    disputed : dict
        The (author, label) pairs, by id, of each picture to which the source gives different
        labels. Its label is the majority's, or missing in a tie.
    matching : tuple of str
        How the rows of a file of labels or writers were matched to the digits.
    columns : dict
        The cells of the source's own table, by heading, which an export gives back.
    roles : dict
        The heading there of the "path" and of the "label".
    origin : dict or None
        The arguments with which `load` reads them again. None if they came from memory or have
        since been selected or changed.
    """

    images: Any
    labels: np.ndarray | None
    ids: np.ndarray
    splits: np.ndarray
    unreadable: Mapping[str, str] = field(default_factory=dict)
    source: str = IN_MEMORY
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    writers: np.ndarray | None = None
    values: np.ndarray | None = None
    of_fields: bool = False
    aliases: np.ndarray | None = None
    disputed: Mapping[str, tuple[tuple[str, str], ...]] = field(default_factory=dict)
    matching: tuple[str, ...] = ()
    columns: Mapping[str, np.ndarray] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    origin: Mapping[str, Any] | None = field(default=None, init=False)  # so no copy inherits it

    def __post_init__(self) -> None:
        if self.writers is not None and not any(map(str, self.writers)):
            object.__setattr__(self, "writers", None)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        classes = "no labels" if self.labels is None else f"{len(_classes(self))} classes"
        return f"<Digits: {len(self):,} from {self.source}, {classes}>"

    @property
    def name(self) -> str:
        """What was read, without the folders above it."""
        return PurePath(self.source).name or self.source

    @property
    def has_label(self) -> np.ndarray:
        """Whether each digit has a label."""
        if self.labels is None or np.asarray(self.labels).dtype.kind == "i":
            return np.full(len(self), self.labels is not None)
        return np.asarray(self.labels, str) != ""

    def pages(self) -> list[Page | None]:
        """Return where each picture came from, if from a picture file."""
        return self.images.pages() if isinstance(self.images, Images) else [None] * len(self)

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
        ids, optional = self.ids[index], {name: getattr(self, name) for name in _OPTIONAL}
        some = replace(
            self,
            images=self.images[index],
            labels=None if self.labels is None else self.labels[index],
            ids=ids,
            splits=self.splits[index],
            columns={name: cells[index] for name, cells in self.columns.items()},
            **{name: column[index] for name, column in optional.items() if column is not None},
            **_by_new_id(self, {id: id for id in ids.tolist()}),
        )
        return some if self.has_label.all() else with_labels(some, typed_values(some))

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
            labels = labels_of(self) if self.labels is None else self.labels
            try:
                keep &= np.isin(labels, [find_class(wanted, _classes(self)) for wanted in classes])
            except ValueError as error:
                raise InputError(f"{self.source}: {error}") from None
        return self.subset(keep)


def labels_of(digits: Digits) -> np.ndarray:
    """Return the labels if every digit has one, or raise an error that says what to do."""
    if digits.labels is None:
        raise InputError(
            f"{digits.source}: the digits have no labels; if they are in another file, give "
            '--labels FILE, and if in the names of the files, --pattern such as "{label}_*"'
        )
    if missing := digits.ids[~digits.has_label].tolist():
        raise InputError(
            f"{digits.source}: {len(missing):,} digits have no label, such as {missing[0]!r}; "
            "leave them out with digits.subset(digits.has_label)"
        )
    return digits.labels


def noted(digits: Digits, **lines: Iterable[str]) -> Digits:
    """Add to the digits' `notes`, `notices`, `skipped` or `matching`."""
    more: dict[str, Any] = {
        name: (*getattr(digits, name), *map(printable, new)) for name, new in lines.items()
    }
    return replace(digits, **more)


def fingerprint(digits: Digits) -> str:
    """Return a code that changes with any id or label."""
    text = "\n".join([*digits.ids.tolist(), *typed_values(digits)])
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def typed_values(digits: Digits) -> list[str]:
    """Return the labels as they were typed; "" for each digit if there are none."""
    if digits.labels is None:
        return [""] * len(digits)
    labels = list(map(str, digits.labels.tolist()))
    if digits.values is None:
        return labels
    # A program may have changed the labels since, and those count.
    spellings = zip(digits.values.tolist(), as_texts(digits.values), labels, strict=True)
    return [value if text == label else label for value, text, label in spellings]


def numbered(images: Any, labels: Any, split: str, note: str) -> Digits:
    """Make digits that have no names of their own."""
    ids = np.array([f"{split}-{row}" for row in range(len(images))])
    digits = noted(Digits(images, None, ids, np.full(len(ids), split)), notes=[note])
    return digits if labels is None else with_labels(digits, labels)


def with_labels(digits: Digits, labels: Sequence[Any], named_value: bool = False) -> Digits:
    """Give the digits labels, and remember any spelling that a label does not keep."""
    check_count(digits, labels, "labels")
    distinct: dict[Any, int] = {}
    places = [distinct.setdefault(label, len(distinct)) for label in labels]
    classes = as_labels(distinct)
    pairs = zip(distinct, classes.tolist(), strict=True)
    typed = np.array([one.strip() if isinstance(one, str) else str(k) for one, k in pairs], str)
    lengths = set(map(len, typed.tolist())) - {0}
    return replace(
        digits,
        labels=classes[places] if lengths or not len(digits) else None,
        values=None if (typed == classes.astype(str)).all() else typed[places],
        of_fields=digits.of_fields or (named_value and lengths != {1}),
    )


def with_writers(digits: Digits, writers: Sequence[Any]) -> Digits:
    """Say who wrote each digit."""
    check_count(digits, writers, "writers")
    return replace(digits, writers=as_texts(writers))


def with_splits(digits: Digits, names: Sequence[Any]) -> Digits:
    """Put numbered digits in splits, and number them afresh within each."""
    names = as_texts(names).tolist()
    splits = [require_split(name) for name in names]
    rows = {"train": count(), "test": count()}
    ids = [f"{split}-{next(rows[split])}" for split in splits]
    return noting_splits(renamed(replace(digits, splits=np.array(splits)), ids), names)


def noting_splits(digits: Digits, names: Iterable[str]) -> Digits:
    """Say so if any of the source's names for its splits is a validation split's."""
    tests = sorted({split_word(name) for name in set(names) if split_of(name) == "test"})
    if len(tests) > 1:
        return noted(digits, notices=[f"{' and '.join(tests)} are one test split"])
    return noted(digits, notes=[f"{one} is the test split" for one in tests if is_validation(one)])


def renamed(digits: Digits, ids: Sequence[str]) -> Digits:
    """Give the digits other ids."""
    new = dict(zip(digits.ids.tolist(), ids, strict=True))
    return replace(digits, ids=np.array(ids, str), **_by_new_id(digits, new))


def with_original_ids(digits: Digits, ids: Sequence[Any]) -> Digits:
    """Give an export's digits the ids that they had in its source."""
    if len(set(ids := list(map(str, ids)))) < len(ids) or "" in ids:
        raise InputError("its original ids are not all filled in and distinct; remove them")
    short = without_roots(ids)
    return renamed(digits if short == ids else replace(digits, aliases=np.array(ids)), short)


def without_roots(paths: Iterable[str]) -> list[str]:
    """Keep of absolute paths only enough to tell them apart, since ids go into a mailed report."""
    paths = list(paths)
    parts = {path: path.split("/") for path in paths if re.match(r"(\w:)?/", path)}
    ends = (["/".join(parts[p][-depth:]) if p in parts else p for p in paths] for depth in count(1))
    return next(short for short in ends if len(set(short)) == len(set(paths)))


def concatenate(parts: Sequence[Digits]) -> Digits:
    """Join collections. Ids that clash get their split."""
    if len(parts) == 1:
        return parts[0]
    images: Any = [part.images for part in parts]
    is_stack = all(isinstance(some, np.ndarray) for some in images)
    is_alike = is_stack and len({some.shape[1:] for some in images}) == 1
    images = np.concatenate(images) if is_alike else Images.join(images)
    ids: list[str] = []
    fields: dict[str, Any] = {name: {} for name in _BY_ID}
    for part in parts:
        own = names = part.ids.tolist()
        taken = set(ids)
        while not taken.isdisjoint(names):
            names = [f"{split}/{name}" for split, name in zip(part.splits, names, strict=True)]
        ids += names
        for name, entries in _by_new_id(part, dict(zip(own, names, strict=True))).items():
            fields[name] |= entries
    for name in ("notes", "skipped", "notices", "matching"):
        fields[name] = tuple(dict.fromkeys(one for part in parts for one in getattr(part, name)))
    for name in ("writers", "aliases"):
        fields[name] = _joined(parts, [getattr(part, name) for part in parts])
    headings = dict.fromkeys(name for part in parts for name in part.columns)
    joined = Digits(
        images,
        None,
        np.array(ids),
        np.concatenate([part.splits for part in parts]),
        source=parts[0].source,
        of_fields=any(part.of_fields for part in parts),
        columns={k: _joined(parts, [part.columns.get(k) for part in parts]) for k in headings},
        roles=parts[0].roles,
        **fields,
    )
    return with_labels(joined, [label for part in parts for label in typed_values(part)])


def labelled_parts(parts: Sequence[Digits]) -> list[Digits]:
    """Put the parts of one source in order, tests last. If some have labels, skip the rest."""
    parts = sorted(parts, key=lambda part: bool((part.splits == "test").all()))
    first, *others = kept = [part for part in parts if part.labels is not None] or parts
    left = [
        f"{len(part):,} {part.splits[0]} digits without labels: give them to predict"
        for part in parts
        if part not in kept
    ]
    return [noted(first, skipped=left), *others]


def in_one_series(parts: Sequence[Digits]) -> Digits:
    """Join numbered collections, and number on where several are of one split."""
    digits = concatenate(parts)
    is_split = len({str(part.splits[0]) for part in parts}) == len(parts)
    return digits if is_split else with_splits(digits, digits.splits.tolist())


def with_test(digits: Digits, test: Digits | None) -> Digits:
    """Join separate test digits to the training digits, which come first."""
    if "train" not in digits.splits:  # a test file on its own is all that there is to learn from
        digits = replace(digits, splits=np.full(len(digits), "train"))
    if test is not None:
        if (digits.labels is None) != (test.labels is None):
            labels_of(digits if digits.labels is None else test)  # refuses it
        digits, test = _only(digits, "train"), _only(test, "test")
        ids = [re.sub(r"^train-(?=\d+$)", "test-", id) for id in test.ids.tolist()]
        test = replace(renamed(test, ids), splits=np.full(len(ids), "test"), aliases=test.ids)
        digits = concatenate([digits, test])
    order = run_order(digits)
    return digits if (order == np.arange(len(order))).all() else digits.subset(order)


def run_order(digits: Digits) -> np.ndarray:
    """Return the order of the digits in a run, which is also that of a bare array of features."""
    return np.argsort(digits.splits == "test", kind="stable")


def _only(digits: Digits, split: str) -> Digits:
    """Of a source with both splits, keep one and say so."""
    if len(set(digits.splits)) < 2:
        return digits
    kept = digits.select(split=split)
    left = f"{len(digits) - len(kept):,} digits of {digits.name}: not in its {split} split"
    return noted(kept, skipped=[left])


def _classes(digits: Digits) -> np.ndarray:
    return np.unique(np.asarray(digits.labels)[digits.has_label])


def _by_new_id(digits: Digits, new: Mapping[str, str]) -> dict[str, Any]:
    """Return what is recorded by id, for the digits that have a `new` one."""
    recorded = {name: getattr(digits, name).items() for name in _BY_ID}
    return {name: {new[id]: v for id, v in old if id in new} for name, old in recorded.items()}


def _joined(parts: Sequence[Digits], columns: list[np.ndarray | None]) -> Any:
    if all(column is None for column in columns):
        return None
    pairs = zip(parts, columns, strict=True)
    return np.concatenate([np.full(len(part), "") if one is None else one for part, one in pairs])


def check_count(images: Sized, values: Sized, what: str) -> None:
    """Refuse all but one value for each picture."""
    if len(values) != len(images):
        raise InputError(f"there are {len(images):,} images but {len(values):,} {what}")
