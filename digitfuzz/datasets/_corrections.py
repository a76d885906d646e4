"""A person's review: reading the decisions, and applying them to the digits in memory."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits, typed_values, with_labels
from ._join import Joined, at, joining
from ._labels import Classes, label_text
from ._names import CORRECTION_NAMES, VALUE_NAME
from ._pictures import check_code
from ._tables import Row, unescape

DROP, KEEP = "drop", "keep"
_BLANK = "blank"  # the value of an empty field, since an empty cell is no decision
_COLUMNS = ["id", "correction", "check", "was", "draw", "margin"]
_CLASS = "class:"  # before a class that is itself named drop or keep
# Columns of our own tables that are full of classes.
_NOT_CORRECTIONS = r"(model )?predicted|second opinion|reading|rival|writer|style"


class _Decision(NamedTuple):
    """What a person said of one digit. `docs/review.md` explains the columns."""

    correction: str
    was: str = ""
    draw: str = ""
    margin: str = ""


def read_corrections(
    source: Any,
    digits: Digits,
    readings: Mapping[str, Any] | pd.Series | None = None,
    fields: bool = False,
) -> pd.DataFrame:
    """Read decisions about digits.

    Parameters
    ----------
    source : path, mapping from id to correction, DataFrame, or a list of these
        A list holds rounds of review, of which later ones win. "keep" confirms the label in the
        row's column `was`, or else the label that earlier rounds left.
    digits : Digits
        As loaded, before any correction.
    readings : mapping from id to class, optional
        For digits without labels: the model's readings, which "keep" accepts. Any class
        may be given to such digits.
    fields : bool, default=False
        The labels are the values of fields. Any number is accepted as typed, and "blank" for none.

    Returns
    -------
    DataFrame
        Columns id, correction (a class, "drop" or "keep"), check (the picture's code), was (the
        label that was judged), and for answers in a spot check, draw and margin. All are text.
        A class that is named drop or keep is spelt "class:drop" or "class:keep".
    """
    review = _Review(digits, {} if readings is None else dict(readings.items()), fields)
    for one in source if isinstance(source, list | tuple) else [source]:
        with joining(one, digits, "corrections", "correction") as table:
            review.add_round(table)
            if isinstance(one, str | os.PathLike) and table.columns("suspicion"):  # samples.csv
                review.carry_drops(table, Path(one).expanduser().with_name("decisions.csv"))
    rows = [{"id": id, "check": review.code(id), **d._asdict()} for id, d in review.decided.items()]
    return as_decisions(pd.DataFrame(rows))


def as_decisions(table: pd.DataFrame | None = None) -> pd.DataFrame:
    """Return decisions with all of today's columns; by default, no decisions."""
    table = pd.DataFrame() if table is None else table
    return table.reindex(columns=_COLUMNS).astype(object).fillna("").astype(str)


def given_labels(decisions: pd.DataFrame) -> dict[str, str]:
    """Return the class, by id, of each digit that a person gave one."""
    words = zip(decisions["id"], decisions["correction"], strict=True)
    return {id: _class_of(word) for id, word in words if word not in (DROP, KEEP)}


def apply_corrections(digits: Digits, decisions: pd.DataFrame, fields: bool = False) -> Digits:
    """Relabel and drop digits, as `read_corrections` says. Those without labels get none."""
    ids, given = digits.ids.tolist(), given_labels(decisions)
    if fields:
        given = {id: "" if value == _BLANK else value for id, value in given.items()}
    if digits.labels is not None:
        digits = with_labels(digits, list(map(given.get, ids, typed_values(digits))), fields)
    dropped = set(decisions["id"][decisions["correction"] == DROP])
    return digits.subset(np.array([id not in dropped for id in ids], dtype=bool))


class _Review:
    """Adds up rounds of corrections, and checks them against the digits that they are for."""

    def __init__(self, digits: Digits, readings: dict[str, Any], fields: bool) -> None:
        ids, labels = digits.ids.tolist(), typed_values(digits)
        if digits.labels is not None:
            labels = [v or _BLANK for v in labels] if fields else digits.labels.astype(str).tolist()
        self.decided: dict[str, _Decision] = {}
        self._digits, self._fields = digits, fields
        self._labels = dict(zip(ids, labels, strict=True))
        self._readings = {id: str(said) for id, said in readings.items() if pd.notna(said)}
        self._classes = Classes({*labels, *self._readings.values()} - {""})
        self._rows = {id: row for row, id in enumerate(ids)}
        self._codes: dict[str, str] = {}

    def code(self, id: str) -> str:
        """Return a digit's check code. A large picture is read for it once."""
        if id not in self._codes:
            self._codes[id] = check_code(self._digits.images[self._rows[id]])
        return self._codes[id]

    def add_round(self, table: Joined) -> None:
        """Let a table's decisions override the earlier ones, and name any conflict."""
        found = self._read(table)
        label_at = self._columns(table)[1]
        shown = (table.find(row) for row in table.rows if row.cell(label_at))
        undone = [id for id in shown if id and id not in found and self._is_relabelled(id)]
        for id in undone[:1]:
            _warn(f"{id!r} has its first label here, but an earlier correction stands")
        stale = [id for id, new in found.items() if self._keeps_another_label(id, new)]
        for id in stale[:1]:
            _warn(
                f"{id!r} is kept as {found[id].was}, which overrides the label {self._label(id)} "
                f"that the data or an earlier round gives it (such conflicts: {len(stale):,})"
            )
        self.decided |= {id: self._merged(id, new) for id, new in found.items()}

    def carry_drops(self, samples: Joined, decisions: Path) -> None:
        """A run's table has no rows for dropped digits, so look for them in the run's decisions."""
        listed = {samples.find(row) for row in samples.rows}
        absent = [id for id in self._labels if id not in listed and id not in self.decided]
        if absent and decisions.is_file():
            with joining(decisions, self._digits, "corrections", "correction") as table:
                stored = self._read(table)
            drops = [id for id in absent if id in stored and stored[id].correction == DROP]
            self.decided |= {id: self._merged(id, stored[id]) for id in drops}
            return
        classes = {label for id, label in self._labels.items() if id in listed}  # as after --pair
        absent = [id for id in absent if self._labels[id] in classes]
        if absent and len(absent) < len(listed):  # a short extract leaves out most digits anyway
            _warn(
                f"digits that the table lacks stay in ({len(absent):,}, such as {absent[0]!r}); "
                "if an earlier round dropped them, give that run's decisions.csv first"
            )

    def _label(self, id: str) -> str:
        """Return a digit's label as the rounds so far have left it."""
        word = self.decided[id].correction if id in self.decided else KEEP
        return self._labels[id] if word in (DROP, KEEP) else _class_of(word)

    def _is_relabelled(self, id: str) -> bool:
        return self._label(id) != self._labels[id]

    def _keeps_another_label(self, id: str, new: _Decision) -> bool:
        earlier = self.decided.get(id)
        known = earlier.was if earlier and earlier.correction == DROP else self._label(id)
        return new.correction == KEEP and known != "" and new.was not in ("", known)

    def _merged(self, id: str, new: _Decision) -> _Decision:
        """Return the one row that says of the source's label what all rounds say together."""
        earlier, original = self.decided.get(id), self._labels[id]
        new = new._replace(was=new.was or self._label(id))
        word = new.correction
        if word == KEEP:
            word = _spelt(new.was or self._readings.get(id, "")) or KEEP
        # A spot check's record stands for good, and a confirmation adds nothing to a relabel.
        if earlier and (earlier.draw or (word == earlier.correction and not new.draw)):
            new = earlier
        if word == _spelt(original) and (new.was == original or not new.draw):
            return new._replace(correction=KEEP, was=original)
        return new._replace(correction=word)

    def _read(self, table: Joined) -> dict[str, _Decision]:
        """Return the decision for each id that has one."""
        explicit, label_at = self._columns(table)
        check_at, was_at, draw_at, margin_at = map(table.column, _COLUMNS[2:])
        if was_at is None and explicit:  # as in a copy of samples.csv
            was_at = label_at
        found: dict[str, _Decision] = {}
        for row in table.rows:
            with at(row, len(table.names) or 2):
                for id, word, was in self._decisions(row, table, explicit, label_at, was_at):
                    self._check(id, word, row.cell(check_at))
                    new = _Decision(word, was, *_spot_check(row, draw_at, margin_at))
                    if (first := found.setdefault(id, new)).correction != word:
                        raise InputError(f"{id!r} was already corrected to '{first.correction}'")
        if not explicit and not found and table.width > 2:
            raise InputError(
                "its 'label' column changes nothing; name the column of new labels 'correction'"
            )
        for column in set(_unknown_columns(table)) - {*explicit, label_at} if table.names else ():
            if self._looks_like_corrections(table, column):
                _warn(f"the column {table.names[column]!r} is not read: name it 'correction'")
        return found

    def _decisions(
        self, row: Row, table: Joined, explicit: list[int], label_at: int | None, was_at: int | None
    ) -> Iterator[tuple[str, str, str]]:
        """Yield the id, the correction and the label that was judged, for each decision."""
        cells = [unescape(cell) for column in explicit if (cell := row.cell(column))]
        for cell in cells:
            id, word = table.require(row), self._word(cell)
            was = unescape(row.cell(was_at))
            if was and word == KEEP and self._class(was) is None:
                raise InputError(f"{id!r} is kept as {was}, and the classes are {self._classes}")
            yield id, word, was and (self._class(was) or was)
        if not cells and (label := unescape(row.cell(label_at))):
            # Beside a column of corrections, a row without one may be of a digit that has gone.
            known = table.find(row) if explicit else table.require(row)
            named = label if self._fields else self._classes.find(label)
            if known is not None and named != self._labels[known]:
                yield known, _spelt(named) if named and not self._fields else self._word(label), ""

    def _class(self, text: str) -> str | None:
        if self._fields:
            return _BLANK if text.lower() == _BLANK else text if re.search(r"\d", text) else None
        is_unlabelled = self._digits.labels is None
        return self._classes.find(text) or (label_text(text) if is_unlabelled else None)

    def _word(self, cell: str) -> str:
        if (word := cell.strip().lower()) in (DROP, KEEP):
            return word
        if (named := self._class(_class_of(cell))) is None:
            wanted = f"a number or '{_BLANK}'" if self._fields else f"a class: {self._classes}"
            raise InputError(f"{cell!r} is not 'keep', and neither 'drop' nor {wanted}")
        if (
            self._readings
            and not (self._fields or named.isdigit())
            and self._classes.find(named) is None
        ):
            _warn(f"{named!r} is taken as a new class")
        return _spelt(named)

    def _check(self, id: str, word: str, code: str) -> None:
        if code.lower().startswith("p") and not self._has_code(id, code.lower()):
            raise InputError(f"it was made for other data: {id!r} is now a different picture")
        if not code and word in (DROP, KEEP) and self._classes.has_word(word):
            _warn(f"'{word}' is taken as the decision; for the class, write '{_CLASS}{word}'")

    def _has_code(self, id: str, code: str) -> bool:
        if code == self.code(id):
            return True
        # Before version 1.2, pixels that are not square were left so.
        page = self._digits.subset([self._rows[id]]).pages()[0]
        return bool(page and not page.problem and code == check_code(page.read(square=False)))

    def _looks_like_corrections(self, table: Joined, column: int) -> bool:
        cells = {row.cell(table.id_at): cell for row in table.rows if (cell := row.cell(column))}
        if column in table.columns(_NOT_CORRECTIONS) or not cells:
            return False
        if any(c.lower() in (DROP, KEEP) and not self._classes.find(c) for c in cells.values()):
            return True
        # A run's own table has columns of small numbers, but those are filled in throughout.
        if table.columns("verdict") and 2 * len(cells) > len(table.rows):
            return False
        named = {table.found.get(id): self._classes.find(cell) for id, cell in cells.items()}
        return all(named.values()) and any(id and self._labels[id] != c for id, c in named.items())

    def _columns(self, table: Joined) -> tuple[list[int], int | None]:
        """Return the columns of corrections, and the column of labels that may have been edited."""
        if not table.names:
            if table.width == 1:
                raise InputError(f"{table.rows[0].place} needs an id and then a label or 'drop'")
            return table.others()[:1], None
        explicit = table.columns(CORRECTION_NAMES)
        label_at = table.column(VALUE_NAME if self._fields else "labels?")
        if explicit or label_at is not None:
            return explicit, label_at
        if len(others := _unknown_columns(table)) != 1:
            raise InputError("no column is named 'correction', 'new label' or 'label'")
        return others, None


def _unknown_columns(table: Joined) -> list[int]:
    return [i for i in table.others() if i not in table.columns("|".join(_COLUMNS))]


def _spot_check(row: Row, draw_at: int | None, margin_at: int | None) -> tuple[str, str]:
    """Return a row's draw and margin in one spelling, whatever a spreadsheet made of them."""
    draw, margin = label_text(row.cell(draw_at)), unescape(row.cell(margin_at))
    margin = margin.replace(",", ".").replace("−", "-")
    if not draw or margin_at is None:
        return "", ""
    number = pd.to_numeric(margin, errors="coerce")
    if not draw.isdecimal() or not np.isfinite(number):
        raise InputError(f"its draw {draw!r} and margin {margin!r} are not as a spot check gave")
    return draw, margin


def _spelt(label: str) -> str:
    return _CLASS + label if label.lower() in (DROP, KEEP) else label


def _class_of(word: str) -> str:
    return word.removeprefix(_CLASS) if word.lower() in (_CLASS + DROP, _CLASS + KEEP) else word


def _warn(message: str) -> None:
    warnings.warn(f"corrections: {message}", UserWarning, stacklevel=2)
