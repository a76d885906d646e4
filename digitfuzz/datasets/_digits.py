"""A collection of digits."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._checks import InputError
from ._labels import as_labels, as_texts, find_class, label_text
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
        if self.labels is None:
            return np.zeros(len(self), bool)
        return np.asarray(self.labels).astype(str) != ""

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


def with_origin(digits: Digits, arguments: Mapping[str, Any]) -> Digits:
    """Record how newly made digits were loaded."""
    object.__setattr__(digits, "origin", {**arguments, "fingerprint": fingerprint(digits)})
    return digits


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
    digits = Digits(images, None, ids, np.full(len(ids), split), notes=(note,))
    digits = digits if labels is None else with_labels(digits, labels)
    if not len(images):
        raise InputError("there are no images")
    return digits


def with_labels(digits: Digits, labels: Sequence[Any], named_value: bool = False) -> Digits:
    """Give the digits labels, and remember any spelling that a label does not keep."""
    _check_count(digits, labels, "labels")
    classes = as_labels(labels)
    pairs = zip(labels, classes.tolist(), strict=True)
    typed = np.array([one.strip() if isinstance(one, str) else str(k) for one, k in pairs], str)
    lengths = set(map(len, typed.tolist())) - {0}
    return replace(
        digits,
        labels=classes if lengths or not len(digits) else None,
        values=None if (typed == classes.astype(str)).all() else typed,
        of_fields=digits.of_fields or (named_value and lengths != {1}),
    )


def with_answers(
    digits: Digits, answers: Sequence[Sequence[tuple[str, str]]], named_value: bool = False
) -> Digits:
    """Label each digit by the majority of its (author, label) pairs, and record the disputes."""
    labels, disputed = [], {}
    for id, pairs in zip(digits.ids.tolist(), answers, strict=True):
        given = [label for _, label in pairs if label]
        if len(set(given)) > 1:
            votes = Counter(given if named_value else map(label_text, given)).most_common()
            if len(votes) > 1:
                disputed[id] = tuple((author, label) for author, label in pairs if label)
                given = [votes[0][0]] if votes[0][1] > votes[1][1] else []
        labels.append(given[0] if given else "")
    return with_labels(replace(digits, disputed=disputed), labels, named_value)


def with_columns(
    digits: Digits, columns: Iterable[tuple[str, Iterable[str]]], **roles: int | None
) -> Digits:
    """Remember the user's own columns. `roles` are the places of the "path" and the "label"."""
    own, named = dict(digits.columns), dict(digits.roles)
    for place, (name, cells) in enumerate(columns):
        cells = np.array(list(cells), object)
        if name in own and place not in roles.values() and (own[name] == cells).all():
            continue  # as the ids that two tables share
        free = next(one for n in count() if (one := f"{name}.{n}" if n else name) not in own)
        own[free] = cells
        named |= {role: free for role, at in roles.items() if at == place}
    return replace(digits, columns=own, roles=named)


def with_aliases(digits: Digits, names: Iterable[Any]) -> Digits:
    """Remember what the source calls its rows, unless it only counts them from 0 or 1."""
    aliases = as_texts(names)
    counted = any((aliases == (np.arange(len(aliases)) + k).astype(str)).all() for k in (0, 1))
    return digits if counted else replace(digits, aliases=aliases)


def with_writers(digits: Digits, writers: Sequence[Any]) -> Digits:
    """Say who wrote each digit."""
    _check_count(digits, writers, "writers")
    return replace(digits, writers=as_texts(writers))


def with_splits(digits: Digits, names: Sequence[Any]) -> Digits:
    """Put numbered digits in splits, and number them afresh within each."""
    _check_count(digits, names, "splits")
    names = as_texts(names).tolist()
    splits = [require_split(name) for name in names]
    rows = {"train": count(), "test": count()}
    ids = [f"{split}-{next(rows[split])}" for split in splits]
    return noting_splits(renamed(replace(digits, splits=np.array(splits)), ids), names)


def noting_splits(digits: Digits, names: Iterable[str]) -> Digits:
    """Say so if any of the source's names for its splits is a validation split's."""
    tests = sorted({split_word(name) for name in set(names) if split_of(name) == "test"})
    if len(tests) > 1:
        return replace(
            digits, notices=(*digits.notices, f"{' and '.join(tests)} are one test split")
        )
    notes = tuple(f"{word} is the test split" for word in tests if is_validation(word))
    return replace(digits, notes=digits.notes + notes)


def renamed(digits: Digits, ids: Sequence[str]) -> Digits:
    """Give the digits other ids."""
    _check_count(digits, ids, "ids")
    if len(set(ids)) < len(ids) or "" in ids:
        raise InputError("its original ids are not all filled in and distinct; remove them")
    if (short := without_roots(map(str, ids))) != list(map(str, ids)):
        digits, ids = replace(digits, aliases=np.array(ids, str)), short
    new = dict(zip(digits.ids.tolist(), short, strict=True))
    return replace(digits, ids=np.array(ids, str), **_by_new_id(digits, new))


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
    if (
        all(isinstance(some, np.ndarray) for some in images)
        and len({some.shape[1:] for some in images}) == 1
    ):
        images = np.concatenate(images)
    else:
        images = Images.join(images)
    ids: list[str] = []
    fields: dict[str, Any] = {name: {} for name in _BY_ID}
    for part in parts:
        names, taken = part.ids.tolist(), set(ids)
        while not taken.isdisjoint(names):
            names = [f"{split}/{name}" for split, name in zip(part.splits, names, strict=True)]
        ids += names
        for name, entries in _by_new_id(part, dict(zip(part.ids, names, strict=True))).items():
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


def combine(
    parts: list[Digits],
    skipped: list[str],
    chain: Callable[[Sequence[Digits]], Digits] = concatenate,
) -> Digits:
    """Join the parts of one source, test digits last. If some have labels, the rest are skipped."""
    if not parts:
        raise InputError("its train and test folders are empty")
    parts = sorted(parts, key=lambda part: bool((part.splits == "test").all()))
    labelled = [part for part in parts if part.labels is not None] or parts
    skipped += [
        f"{len(part):,} {part.splits[0]} digits without labels: give them to predict"
        for part in parts
        if part not in labelled
    ]
    digits = chain(labelled)
    return replace(digits, skipped=(*digits.skipped, *skipped))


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
    return replace(kept, skipped=(*kept.skipped, left))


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


def _check_count(images: Sized, values: Sized, what: str) -> None:
    if len(values) != len(images):
        raise InputError(f"there are {len(images):,} images but {len(values):,} {what}")
