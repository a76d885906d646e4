"""A person's review: reading the decisions, and applying them to the digits in memory."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from ._csv import unescape
from ._digits import Digits
from ._ids import IdIndex
from ._keyed import Keyed, at, keyed_table
from ._labels import Classes, as_labels
from ._names import CORRECTION_NAMES, heading
from ._rows import Row
from ._thumbnails import check_code

DROP, KEEP = "drop", "keep"
_CLASS = "class:"  # before a class that is itself named drop or keep
_NOT_CORRECTIONS = r"(model )?predicted|rival|writer|style"  # ours, and as full of classes


def read_corrections(source: Any, digits: Digits) -> pd.DataFrame:
    """Read decisions about digits.

    Parameters
    ----------
    source : path, mapping from id to correction, DataFrame, or a list of these
        A list holds rounds of review, of which later ones win. A later "keep" confirms the
        label that an earlier round gave.
    digits : Digits
        As loaded, before any correction.

    Returns
    -------
    DataFrame
        Columns id, correction (a class, "drop" or "keep") and check (the picture's code).
        A class that is named drop or keep is spelt "class:drop" or "class:keep".
    """
    review = _Review(digits)
    decided: dict[str, str] = {}
    for one in source if isinstance(source, list | tuple) else [source]:
        with keyed_table(one, "corrections", "correction") as table:
            found = review.read(table)
            for id in review.undone(table, decided, found)[:1]:
                _warn(f"{id!r} has its first label here, but an earlier correction stands")
            for id, word in found.items():
                if word != KEEP or decided.get(id, DROP) == DROP:
                    decided[id] = KEEP if word == _spelt(review.labels[id]) else word
    rows = [(id, word, review.code(id)) for id, word in decided.items()]
    return pd.DataFrame(rows, columns=["id", "correction", "check"], dtype=str)


def apply_corrections(digits: Digits, decisions: pd.DataFrame) -> Digits:
    """Relabel and drop digits, as `read_corrections` returned it."""
    decided = dict(zip(decisions["id"], decisions["correction"], strict=True))
    words = [decided.get(id, KEEP) for id in digits.ids.tolist()]
    if digits.labels is not None:
        labels = (
            old if word in (DROP, KEEP) else _class_of(word)
            for old, word in zip(digits.labels.tolist(), words, strict=True)
        )
        digits = replace(digits, labels=as_labels(labels))
    return digits.subset(np.array([word != DROP for word in words], dtype=bool))


class _Review:
    """Checks tables of corrections against the digits that they are for."""

    def __init__(self, digits: Digits) -> None:
        ids = digits.ids.tolist()
        labels = [""] * len(ids) if digits.labels is None else digits.labels.tolist()
        self.labels = dict(zip(ids, map(str, labels), strict=True))
        self._classes = Classes(set(self.labels.values()) - {""})
        self._index, self._images = IdIndex(ids), digits.images
        self._rows = {id: row for row, id in enumerate(ids)}
        self._codes: dict[str, str] = {}

    def code(self, id: str) -> str:
        """Return a digit's check code. A large picture is read for it once."""
        if id not in self._codes:
            self._codes[id] = check_code(self._images[self._rows[id]])
        return self._codes[id]

    def read(self, table: Keyed) -> dict[str, str]:
        """Return the decision for each id that has one."""
        explicit, label_at = _columns(table)
        check_at = next(iter(table.columns("check")), None)
        found: dict[str, str] = {}
        for row in table.rows:
            with at(row, len(table.names) or 2):
                for id, word in self._decisions(row, table.id_at, explicit, label_at):
                    self._check(id, word, row.cell(check_at))
                    if found.setdefault(id, word) != word:
                        raise InputError(f"{id!r} was already corrected to '{found[id]}'")
        if not explicit and not found and table.width > 2:
            raise InputError(
                "its 'label' column changes nothing; name the column of new labels 'correction'"
            )
        for column in set(table.others()) - {*explicit, label_at} if table.names else ():
            if self._looks_like_corrections(table, column):
                _warn(f"the column {table.names[column]!r} is not read: name it 'correction'")
        return found

    def undone(self, table: Keyed, earlier: dict[str, str], found: dict[str, str]) -> list[str]:
        """Return the relabelled digits that a table shows with their first label, undecided."""
        relabelled = {id for id, word in earlier.items() if word not in (DROP, KEEP)} - set(found)
        label_at = _columns(table)[1]
        shown = (
            self._index.find(row.cell(table.id_at)) for row in table.rows if row.cell(label_at)
        )
        return [id for id in shown if id in relabelled]

    def _decisions(
        self, row: Row, id_at: int, explicit: list[int], label_at: int | None
    ) -> Iterator[tuple[str, str]]:
        cells = [unescape(cell) for column in explicit if (cell := row.cell(column))]
        for cell in cells:
            yield self._index.require(row.cell(id_at)), self._word(cell)
        if not cells and (label := unescape(row.cell(label_at))):
            # Beside a column of corrections, a row without one may be of a digit that has gone.
            id = (self._index.find if explicit else self._index.require)(row.cell(id_at))
            named = self._classes.find(label)
            if id is not None and named != self.labels[id]:
                yield id, self._word(label) if named is None else _spelt(named)

    def _word(self, cell: str) -> str:
        if (word := cell.strip().lower()) in (DROP, KEEP):
            return word
        if (named := self._classes.find(_class_of(cell))) is None:
            raise InputError(
                f"{cell!r} is not 'keep', and neither 'drop' nor a class: {self._classes}"
            )
        return _spelt(named)

    def _check(self, id: str, word: str, code: str) -> None:
        if code.lower().startswith("p") and code.lower() != self.code(id):
            raise InputError(f"it was made for other data: {id!r} is now a different picture")
        if not code and word in (DROP, KEEP) and self._classes.has_word(word):
            _warn(f"'{word}' is taken as the decision; for the class, write '{_CLASS}{word}'")

    def _looks_like_corrections(self, table: Keyed, column: int) -> bool:
        cells = {row.cell(table.id_at): cell for row in table.rows if (cell := row.cell(column))}
        if column in table.columns(_NOT_CORRECTIONS) or not cells:
            return False
        if any(c.lower() in (DROP, KEEP) and not self._classes.find(c) for c in cells.values()):
            return True
        # A run's own table has columns of small numbers, but those are filled in throughout.
        if "verdict" in map(heading, table.names) and 2 * len(cells) > len(table.rows):
            return False
        named = {self._index.find(id): self._classes.find(cell) for id, cell in cells.items()}
        return all(named.values()) and any(id and self.labels[id] != c for id, c in named.items())


def _columns(table: Keyed) -> tuple[list[int], int | None]:
    """Return the columns of corrections, and the column of labels that may have been edited."""
    if not table.names:
        if table.width == 1:
            raise InputError(f"{table.rows[0].place} needs an id and then a label or 'drop'")
        return [1], None
    explicit, labels = table.columns(CORRECTION_NAMES), table.columns("labels?")
    if explicit or labels:
        return explicit, next(iter(labels), None)
    if len(others := [i for i in table.others() if i not in table.columns("check")]) != 1:
        raise InputError("no column is named 'correction', 'new label' or 'label'")
    return others, None


def _spelt(label: str) -> str:
    return _CLASS + label if label.lower() in (DROP, KEEP) else label


def _class_of(word: str) -> str:
    return word.removeprefix(_CLASS) if word.lower() in (_CLASS + DROP, _CLASS + KEEP) else word


def _warn(message: str) -> None:
    warnings.warn(f"corrections: {message}", UserWarning, stacklevel=2)
