"""People's decisions, as a log that only grows, and which of them stand.

What stands depends on the set of rows and not on their order, so logs are merged by joining them.
A row is replaced by a later row of the same author, and by one that lists its time under
`replaces`, which is how a row says what its author knew. An "undo" strikes out the rows whose times
it lists, or else all of its author's earlier ones. What is left stands, even if people disagree.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._checks import InputError
from ._digits import Digits, typed_values, with_labels

DROP, KEEP, UNDO = WORDS = "drop", "keep", "undo"
CLASS = "class:"  # before a class that is itself named like one of those
LOG = "decisions.csv"  # in a run's folder
FRESH = "--fresh"  # the author of `withdrawals`
_IDENTITY = ["id", "check", "author", "time"]
_LONG_AGO = "1970-01-01T00:00:00.000Z"  # for the decisions of releases that kept no times
_TICK = timedelta(milliseconds=1)  # the finest time that a browser writes


class Decision(NamedTuple):
    """One row of the log, all text. `docs/decisions.md` explains the columns."""

    id: str
    correction: str
    check: str = ""
    was: str = ""
    draw: str = ""
    margin: str = ""
    best: str = ""
    author: str = ""
    time: str = ""
    replaces: str = ""

    @property
    def answer(self) -> str:
        """The correction, with "keep" as the label that it confirms."""
        return spelt(self.was) if self.correction == KEEP and self.was else self.correction


COLUMNS = list(Decision._fields)


def as_decisions(rows: pd.DataFrame | Iterable[Decision] = ()) -> pd.DataFrame:
    """Return decisions as a table with all of today's columns; by default, no decisions."""
    table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows), columns=COLUMNS)
    table = table.reindex(columns=COLUMNS).astype(object)
    return table.where(table.notna(), "").astype(str).reset_index(drop=True)


def rows_of(decisions: pd.DataFrame) -> list[Decision]:
    """Return the rows of a table of decisions."""
    return list(map(Decision._make, decisions[COLUMNS].to_numpy().tolist()))


def by_case(rows: Iterable[Decision]) -> dict[str, list[Decision]]:
    """Return the rows of each id."""
    cases = defaultdict(list)
    for row in rows:
        cases[row.id].append(row)
    return dict(cases)


def standing(*logs: pd.DataFrame) -> pd.DataFrame:
    """Return the decisions that stand, oldest first: one a case, or several if people disagree."""
    cases = by_case(row for log in logs for row in rows_of(log))
    return as_decisions(sorted((r for rows in cases.values() for r in stand(rows)), key=_age))


def about(log: pd.DataFrame, checks: Mapping[str, str]) -> pd.DataFrame:
    """Return the rows that are about these pictures, given the check code of each id."""
    codes = log["id"].map(checks)
    return as_decisions(log[codes.notna() & ((log.check == codes) | (log.check == ""))])


def lacking(rows: pd.DataFrame, log: pd.DataFrame) -> pd.DataFrame:
    """Return those of some rows that a log does not have."""
    known = set(map(tuple, log[_IDENTITY].to_numpy().tolist()))
    return rows.loc[[tuple(key) not in known for key in rows[_IDENTITY].to_numpy().tolist()]]


def answers_of(decisions: pd.DataFrame) -> pd.Series:
    """Return, by id, the label that stands (as `spelt`) or "drop". Disputed cases are left out."""
    settled = rows_of(decisions[~decisions["id"].duplicated(keep=False)])
    return pd.Series({row.id: row.answer for row in settled if row.answer != KEEP}, dtype=object)


def sides(decisions: pd.DataFrame) -> dict[str, list[list[str]]]:
    """Return, by id, the author and the answer of each side, where standing decisions disagree."""
    cases = by_case(rows_of(decisions[decisions["id"].duplicated(keep=False)]))
    return {id: [[row.author, row.answer] for row in rows] for id, rows in cases.items()}


def decide(
    corrections: Mapping[str, str],
    log: pd.DataFrame,
    author: str = "",
    given: Mapping[str, str] | None = None,
    **columns: Mapping[str, str],
) -> pd.DataFrame:
    """Return the rows to append to a log, for what somebody decides now.

    Parameters
    ----------
    corrections : mapping from id to a label (as `spelt`), "keep", "drop" or "undo"
        "undo" takes back the author's last decision, so that what stood before it stands again.
    log : DataFrame
        The decisions that the author knows of, and so replaces.
    author : str, optional
    given : mapping from id to the source's label, optional
        Without it, the corrections are written just as they are.
    **columns : mapping from id to text
        `check`, `was`, `draw` and `best`.
    """
    known, now = by_case(rows_of(log[log["id"].isin(list(corrections))])), time_after()
    rows = []
    for id, correction in corrections.items():
        cells = {name: texts.get(id, "") for name, texts in columns.items()}
        earlier = known.get(id, [])
        row = Decision(id, correction, author=author, time=time_after(earlier, now), **cells)
        if correction != UNDO:
            row = resolved(row, class_of(given[id]), stand(earlier)) if given else row
            rows.append(replacing(row, earlier))
        elif own := [one.time for one in _not_undone(earlier) if one.author == author]:
            rows.append(row._replace(replaces=max(own)))
    return as_decisions(rows)


def present_label(given: str, stood: list[Decision]) -> str:
    """Return the label that a case has by now, or had when it was dropped."""
    if len(stood) != 1:
        return given
    return stood[0].was if stood[0].correction in (DROP, KEEP) else class_of(stood[0].correction)


def resolved(row: Decision, given: str, stood: list[Decision]) -> Decision:
    """Fill in the label that was judged, and say "keep" just if the source's label stands."""
    row = row._replace(was=row.was or present_label(given, stood))
    if row.answer == spelt(given) and (row.was == given or not row.draw):
        return row._replace(correction=KEEP, was=given)
    return row._replace(correction=row.answer)


def withdrawals(log: pd.DataFrame) -> pd.DataFrame:
    """Return the rows to append so that none of a log's decisions stands."""
    now, undos = time_after(), []
    for id, rows in by_case(rows_of(log)).items():
        for check in sorted({row.check for row in _not_undone(rows)}):
            undo = Decision(id, UNDO, check, author=FRESH, time=time_after(rows, now))
            undos.append(replacing(undo, [row for row in rows if row.check == check]))
    return as_decisions(undos)


def dated(log: pd.DataFrame) -> pd.DataFrame:
    """Give every row of a log a time. One that has none follows the row above it."""
    times = [_LONG_AGO]
    for text in log.time.tolist():
        times.append(read_time(text) or _time_text(datetime.fromisoformat(times[-1]) + _TICK))
    return as_decisions(log.assign(time=times[1:]))


def apply_decisions(digits: Digits, decisions: pd.DataFrame) -> Digits:
    """Label, relabel and drop digits. A disputed one stays as its source has it."""
    if decisions.empty:
        return digits
    ids, answers = digits.ids.tolist(), answers_of(decisions).to_dict()
    given = {id: class_of(answer) for id, answer in answers.items() if answer != DROP}
    if not given.keys().isdisjoint(ids):
        labels = list(map(given.get, ids, typed_values(digits)))
        digits = with_labels(digits, labels, digits.of_fields)
    disputed = {id: said for id, said in digits.disputed.items() if id not in answers}
    digits = replace(digits, disputed=disputed)
    return digits.subset(np.array([answers.get(id) != DROP for id in ids], dtype=bool))


def spelt(label: str) -> str:
    """Return a label as a correction, which differs only if it could be taken for a decision."""
    return CLASS + label if label.lower() in WORDS else label


def class_of(correction: str) -> str:
    """Return the label that a correction gives: the reverse of `spelt`."""
    bare = correction.removeprefix(CLASS)
    return bare if bare.lower() in WORDS else correction


def stand(rows: list[Decision]) -> list[Decision]:
    """Return those of one case's rows that stand: the latest for each answer."""
    if len(rows) == 1:
        return [] if rows[0].correction == UNDO else rows
    rows = sorted(_not_undone(rows), key=_age)
    left = [row for row in rows if not any(_replaces(later, row) for later in rows)]
    latest = {row.answer: row for row in left}
    # They take over from the others, so that they say the same without the rest of the log.
    rivals = {row.time for row in latest.values()}
    others = [row for row in rows if row.time not in rivals]
    drawn = [row for row in rows if row.draw]
    found = [replacing(row, others) for row in latest.values()]
    if drawn:  # a case stays in its random draw, or changing one's mind would bias the count
        record = {name: getattr(drawn[-1], name) for name in ("draw", "margin", "best")}
        found = [row if row.draw else row._replace(**record) for row in found]
    return found


def replacing(row: Decision, known: Iterable[Decision]) -> Decision:
    """Return a row that also replaces the earlier of these rows, and whatever they replaced."""
    earlier = [one for one in known if one.time < row.time and one.correction != UNDO]
    times = " ".join([row.replaces, *(f"{one.time} {one.replaces}" for one in earlier)])
    return row._replace(replaces=" ".join(sorted(set(times.split()))))


def time_after(known: Iterable[Decision] = (), now: str | None = None) -> str:
    """Return the time, but later than these rows', since clocks differ and are coarse."""
    now = now or _time_text(datetime.now(UTC))
    last = max((row.time for row in known), default="")
    return now if now > last else _time_text(datetime.fromisoformat(last) + _TICK)


def read_time(text: str) -> str:
    """Return the one spelling of a time, or "" for none."""
    try:
        return text and _time_text(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise InputError(f"the time {text!r} is not written like 2025-01-31T14:05:00Z") from None


def _time_text(time: datetime) -> str:
    """Write a time as a browser does, so that later times sort later. It is UTC by default."""
    time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    return time.isoformat(timespec="milliseconds") + "Z"


def _not_undone(rows: list[Decision]) -> list[Decision]:
    undos = [row for row in rows if row.correction == UNDO]
    return [
        row
        for row in rows
        if row.correction != UNDO and not any(_strikes_out(undo, row) for undo in undos)
    ]


def _strikes_out(undo: Decision, row: Decision) -> bool:
    if undo.replaces:
        return row.time in undo.replaces.split()
    return row.author == undo.author and row.time < undo.time


def _replaces(later: Decision, row: Decision) -> bool:
    is_known = later.author == row.author or not row.time or row.time in later.replaces.split()
    return row.time < later.time and is_known


def _age(row: Decision) -> tuple[str, Decision]:
    return row.time, row
