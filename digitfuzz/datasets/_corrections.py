"""Reading corrections: from whatever table a person made, to decisions about these digits."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from .._checks import InputError
from ._decisions import (
    CLASS,
    COLUMNS,
    DROP,
    FRESH,
    KEEP,
    LOG,
    UNDO,
    Decision,
    as_decisions,
    by_case,
    class_of,
    dated,
    present_label,
    read_time,
    replacing,
    resolved,
    rows_of,
    spelt,
    stand,
    standing,
    time_after,
)
from ._digits import Digits, typed_values
from ._join import Joined, at, joining
from ._labels import label_text
from ._names import CORRECTION_NAMES, VALUE_NAME
from ._pictures import check_code
from ._tables import Row, unescape

# Columns of our own tables that are full of classes.
_NOT_CORRECTIONS = r"(model )?predicted|second opinion|reading|rival|writer|style"


def read_corrections(
    source: Any,
    digits: Digits,
    spell: Callable[[str], str],
    checks: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Return the decisions about these digits that stand.

    Parameters
    ----------
    source : path, mapping from id to correction, DataFrame, or a list of these
        What is in memory, and a run's ``decisions.csv``, are rounds: each comes on top of all that
        is before it. Other files come on top of the rounds before them, but not of each other:
        without an author, each is a different person's.
    digits : Digits
        As loaded, before any correction.
    spell : callable
        Gives the one spelling of a valid label, and raises `InputError` for any other text.
    checks : mapping from id to check code, optional
        For digits whose pictures are not at hand as they were given.
    """
    sources = list(source) if isinstance(source, list | tuple) else [source]
    reader = _Reader(digits, spell, checks or {})
    rounds: list[Decision] = []
    files: list[Decision] = []
    for one, author in zip(sources, _authors(sources), strict=True):
        if author:
            files += reader.read(one, by_case(rounds), author)
        elif one is not None:
            rounds, files = rounds + files, []
            rounds += reader.read(one, by_case(rounds), author)
    return standing(as_decisions(rounds + files))


class _Reader:
    """Reads tables of corrections, and checks them against the digits that they are for."""

    def __init__(
        self, digits: Digits, spell: Callable[[str], str], checks: Mapping[str, str]
    ) -> None:
        ids = digits.ids.tolist()
        self._digits, self._spell = digits, cache(spell)
        self._rows = {id: row for row, id in enumerate(ids)}
        typed = typed_values(digits)
        valid = {text: self._valid(text) or text for text in set(typed)}
        self._labels = {id: valid[text] for id, text in zip(ids, typed, strict=True)}
        self._given = set(valid.values())
        self._gone: set[str] = set()  # decided on, and deleted since
        self._codes = dict(checks)

    def read(self, source: Any, known: dict[str, list[Decision]], author: str) -> list[Decision]:
        """Return a source's decisions, as they come on top of the `known` ones."""
        is_log = _is_file(source) and not author
        is_stored = is_log or (isinstance(source, pd.DataFrame) and list(source) == COLUMNS)
        with joining(source, self._digits, "corrections", "correction") as table:
            rows = self._decisions(table, is_stored, is_log)
            self._warn_of_unread(table, rows, known)
            if author and table.columns("suspicion"):
                rows += self._dropped_before(table, Path(source).expanduser(), known)
            says_what_it_knew = bool(table.columns("replaces"))
        now, found = time_after(), []
        for row in rows:
            earlier = known.get(row.id, [])
            stood = stand(earlier)
            if any(one.author == FRESH and row.time in one.replaces.split() for one in earlier):
                row = row._replace(time=row.time if is_stored else "")  # it is given anew
            row = row if row.correction == UNDO else self._completed(row, stood)
            is_whole = row.time and (is_stored or (row.author and says_what_it_knew))
            row = row._replace(author=row.author or author)
            if not (row.time or row.draw) and [one.answer for one in stood] == [row.answer]:
                if stood[0].author == row.author:  # the same file again
                    continue
                row = row._replace(correction=stood[0].correction, was=stood[0].was)
            row = row._replace(time=row.time or time_after(earlier, now))
            found.append(row if is_whole or row.correction == UNDO else replacing(row, earlier))
        return found

    def _completed(self, row: Decision, stood: list[Decision]) -> Decision:
        given = self._labels[row.id]
        label = present_label(given, stood)
        if row.correction == KEEP and label and not row.time and row.was not in ("", label):
            _warn(f"{row.id!r} is kept as {row.was}, which overrides its label {label}")
        return resolved(row, given, stood)._replace(check=self._code(row.id))

    def _decisions(self, table: Joined, is_stored: bool, is_log: bool) -> list[Decision]:
        """Return a table's rows that decide something about these digits."""
        explicit, label_at = _columns(table)
        columns = {name: table.column(name) for name in COLUMNS[2:]}
        if columns["was"] is None and explicit:  # as in a copy of samples.csv
            columns["was"] = label_at
        said = [
            (row, Decision(unescape(row.cell(table.id_at)), word, **_cells(row, columns)))
            for row in table.rows
            for word in self._words(row, table, explicit, label_at)
        ]
        if is_log:
            timed = rows_of(dated(as_decisions(new for _, new in said)))
            said = list(zip((row for row, _ in said), timed, strict=True))
        found: list[Decision] = []
        changed: list[str] = []
        lost: list[str] = []
        first: dict[tuple[str, str, str], str] = {}
        for row, new in said:
            with at(row, len(table.names) or 2):
                was_there = new.check and (is_stored or new.correction in (DROP, UNDO))
                if table.find(row) is None and (was_there or new.id in self._gone):
                    self._gone.add(new.id)
                    lost += [new.id] * (new.correction not in (DROP, UNDO))
                    continue
                if table.find(row) is None and new.correction.lower() == DROP:
                    raise InputError(
                        f"no digit has the id {new.id!r}; theirs are like {table.example!r}. "
                        "If you have deleted it, delete this line too"
                    )
                new = new._replace(id=table.require(row))
                if self._is_for_another_picture(new):
                    changed.append(new.id)
                    if not is_stored:
                        raise InputError(_other_data(new.id))
                    continue
                found.append(new := self._spelt(new, is_stored))
                word = first.setdefault((new.id, new.author, new.time), new.correction)
                if word != new.correction and not is_stored:
                    raise InputError(f"{new.id!r} was already corrected to '{word}'")
        if not is_log:  # a folder, and so its log, may have served for other data
            if changed and not found:
                raise InputError(_other_data(changed[0]))
            for ids, why in ((changed, "is now a different picture"), (lost, "is no longer there")):
                if ids:
                    _warn(f"{ids[0]!r} {why}, so its decision is left out (such: {len(ids):,})")
        if not explicit and not found and table.width > 2:
            raise InputError(
                "its 'label' column changes nothing; name the column of new labels 'correction'"
            )
        return found

    def _words(
        self, row: Row, table: Joined, explicit: list[int], label_at: int | None
    ) -> list[str]:
        """Return a row's corrections or, without any, its label if that was edited."""
        with at(row, len(table.names) or 2):
            if words := [unescape(cell) for column in explicit if (cell := row.cell(column))]:
                return words
            if not (label := unescape(row.cell(label_at))):
                return []
            # Beside a column of corrections, a row without one may be of a digit that has gone.
            id = table.find(row) if explicit else table.require(row)
            named = self._valid(label) or label
            if id is None or named == self._labels[id]:
                return []
            return [spelt(named) if named in self._given else label]

    def _spelt(self, row: Decision, is_stored: bool) -> Decision:
        """Return a row with its labels, times and draw in their one spelling."""
        word, was = row.correction.lower(), row.was and (self._valid(row.was) or row.was)
        if word in (DROP, KEEP) or (word == UNDO and row.time):
            if not row.check and word in self._given:
                _warn(f"'{word}' is taken as the decision; for the class, write '{CLASS}{word}'")
            if word == KEEP and was not in ("", self._labels[row.id]) and not row.time:
                self._spell(was)
        elif row.time and row.check and not self._valid(word := class_of(row.correction)):
            if not is_stored:  # a review may name a new class, but so does a slip of the keys
                _warn(f"{word!r} is taken as a new class")
            word = spelt(word)
        else:
            word = spelt(self._spell(class_of(row.correction)))
        if (draw := label_text(row.draw)) and not draw.isdecimal():
            raise InputError(f"its draw {draw!r} is not as a spot check gave it")
        return row._replace(
            correction=word,
            was=was,
            draw=draw,
            margin=row.margin.replace(",", ".").replace("−", "-"),
            best=row.best and (self._valid(row.best) or row.best),
            time=read_time(row.time),
        )

    def _valid(self, text: str) -> str | None:
        try:
            return self._spell(text) if text else None
        except InputError:
            return None

    def _code(self, id: str) -> str:
        """Return a digit's check code. A large picture is read for it once."""
        if id not in self._codes:
            self._codes[id] = check_code(self._digits.images[self._rows[id]])
        return self._codes[id]

    def _is_for_another_picture(self, row: Decision) -> bool:
        if not (code := row.check.lower()).startswith("p") or code == self._code(row.id):
            return False
        # Before version 1.2, pixels that are not square were left so.
        page = self._digits.subset([self._rows[row.id]]).pages()[0]
        return not (page and not page.problem and code == check_code(page.read(square=False)))

    def _dropped_before(
        self, samples: Joined, path: Path, known: dict[str, list[Decision]]
    ) -> list[Decision]:
        """A run's samples.csv has no rows for dropped digits, so look for them in the run's log."""
        listed = {samples.find(row) for row in samples.rows}
        absent = {id for id in self._labels if id not in listed and id not in known}
        if absent and path.with_name(LOG).is_file():
            logged = by_case(self.read(path.with_name(LOG), {}, ""))
            stood = [row for id in absent for row in stand(logged.get(id, []))]
            return [row for row in stood if row.correction == DROP]
        classes = {label for id, label in self._labels.items() if id in listed}  # as after --pair
        absent = {id for id in absent if self._labels[id] in classes}
        if absent and len(absent) < len(listed):  # a short extract leaves out most digits anyway
            _warn(
                f"digits that the table lacks stay in ({len(absent):,}, such as {min(absent)!r}); "
                f"if an earlier round dropped them, give that run's {LOG} first"
            )
        return []

    def _warn_of_unread(
        self, table: Joined, rows: list[Decision], known: dict[str, list[Decision]]
    ) -> None:
        """Name what a person may have meant as a correction, and is not taken as one."""
        explicit, label_at = _columns(table)
        shown = {table.find(row) for row in table.rows if row.cell(label_at)}
        for id in sorted(known.keys() & shown - {row.id for row in rows}):
            if any(row.correction not in (DROP, KEEP) for row in stand(known[id])):
                _warn(f"{id!r} has its first label here, but an earlier correction stands")
                break
        for column in set(_unknown_columns(table)) - {*explicit, label_at} if table.names else ():
            if self._looks_like_corrections(table, column):
                _warn(f"the column {table.names[column]!r} is not read: name it 'correction'")

    def _looks_like_corrections(self, table: Joined, column: int) -> bool:
        cells = {row.cell(table.id_at): cell for row in table.rows if (cell := row.cell(column))}
        if column in table.columns(_NOT_CORRECTIONS) or not cells:
            return False
        if any(cell.lower() in (DROP, KEEP) and cell not in self._given for cell in cells.values()):
            return True
        # A run's own table has columns of small numbers, but those are filled in throughout.
        if table.columns("verdict") and 2 * len(cells) > len(table.rows):
            return False
        named = {table.found.get(id): label_text(cell) for id, cell in cells.items()}
        is_new = any(id and self._labels[id] != label for id, label in named.items())
        return is_new and self._given.issuperset(named.values())


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _authors(sources: list[Any]) -> Iterator[str]:
    """Yield a name for whoever made each file, without its path; "" for a round."""
    seen = Counter[str]()
    for source in sources:
        name = Path(source).name if _is_file(source) else LOG
        seen[name] += 1
        yield "" if name == LOG else name if seen[name] == 1 else f"{name} ({seen[name]})"


def _columns(table: Joined) -> tuple[list[int], int | None]:
    """Return the columns of corrections, and the column of labels that may have been edited."""
    if not table.names:
        if table.width == 1:
            raise InputError(f"{table.rows[0].place} needs an id and then a label or 'drop'")
        return table.others()[:1], None
    explicit = table.columns(CORRECTION_NAMES)
    label_at = next(iter(table.columns(VALUE_NAME) + table.columns("labels?")), None)
    if explicit or label_at is not None:
        return explicit, label_at
    if len(others := _unknown_columns(table)) != 1:
        raise InputError("no column is named 'correction', 'new label' or 'label'")
    return others, None


def _unknown_columns(table: Joined) -> list[int]:
    return [i for i in table.others() if i not in table.columns("|".join(COLUMNS))]


def _cells(row: Row, columns: dict[str, int | None]) -> dict[str, str]:
    return {name: unescape(row.cell(column)) for name, column in columns.items()}


def _other_data(id: str) -> str:
    return f"it was made for other data: {id!r} is now a different picture"


def _warn(message: str) -> None:
    warnings.warn(f"corrections: {message}", UserWarning, stacklevel=2)
