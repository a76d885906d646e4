"""`export`: which label each case gets, and on whose word."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ._checks import InputError, counted
from ._origin import load_again, named_as_in
from ._review import Review
from ._runs import load_run
from .analysis import Analysis, as_digits, kind_of
from .datasets import (
    DROP,
    KEEP,
    Digits,
    Exported,
    answers_of,
    check_code,
    class_of,
    label_text,
    read_corrections,
    sides,
    spelt,
    typed_values,
    with_test,
    write_export,
)

_NAMED = 5  # disputed cases in a message


def export(
    digits: Any,
    out: str | os.PathLike,
    corrections: Any = None,
    *,
    run: Analysis | str | os.PathLike | None = None,
    fields: bool = False,
    best: bool = False,
) -> Exported:
    """Write a corrected copy of a collection, with its ids, splits, writers and a log of changes.

    The source is never written to, nothing is overwritten, and a failure leaves nothing behind.
    A case that has no label gets its best one, if there is a `run` or a person has labelled any.

    Parameters
    ----------
    digits : Digits, anything that `load` takes, or an Analysis
        An analysis of files stands for its data, and is the `run`.
    out : path
        A new folder, or a new file whose name ends in ``.npz``. `load` reads either.
    corrections : path, mapping, DataFrame or a list of these, optional
        A class, "drop" or "keep" for some ids. Where people disagree, nothing is written.
    run : Analysis or its folder, optional
        The run that was reviewed. The `corrections` come on top of its decisions.
    fields : bool, default=False
        Without a `run`: the labels are values of fields, as they are anyway in a column "value".
    best : bool, default=False
        Give every case that nobody decided its best label, and drop it if that is "drop".
        Otherwise a given label changes only if a person changed it.

    Returns
    -------
    Exported
        Its `path` and `log`, and the counts `digits`, `relabelled`, `dropped`, `unreadable`,
        `labelled` and `read`. It prints as a sentence.

    Examples
    --------
    >>> import tempfile
    >>> from digitfuzz import load_sample
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export(load_sample().subset(slice(9)), f"{folder}/clean", {"train-2": "drop"}).digits
    8
    """
    if isinstance(digits, Analysis):
        run, digits = digits, joined(load_again(digits, "data", {}), load_again(digits, "test", {}))
    run = run if run is None or isinstance(run, Analysis) else load_run(run)
    source = as_digits(digits, fields or bool(run and run.fields is not None))
    kind = type(run.cases) if run else kind_of("field" if fields or source.of_fields else "digit")
    digits = named_as_in(run, source) if run else source
    if run and len(run.decisions) and not np.isin(digits.ids, run.cases.ids).any():
        raise InputError(
            f"{digits.source}: none of these has an id of the run, such as "
            f"{run.cases.ids[0].item()!r}, so its decisions are not about them. If the "
            "data is the same, repeat the run with analyze --run"
        )
    rounds = corrections if isinstance(corrections, list | tuple) else [corrections]
    decisions = read_corrections([run and run.decisions, *rounds], digits, kind.spelling(digits))
    if disputed := sides(decisions):
        raise InputError(
            f"people disagree on {_named(disputed, kind.noun)}. Decide in digitfuzz review, or in "
            "a corrections file that you give on top of the run"
        )

    given = pd.Series(list(map(spelt, typed_values(digits))), digits.ids, object)
    answers = answers_of(decisions).reindex(digits.ids, fill_value="")
    is_begun = kind.layout.by_class and digits.labels is None and any(decisions.correction != DROP)
    is_open = (answers == "") & (best | ((given == "") & (run is not None or is_begun)))
    labels, notes = answers.mask(answers == "", given), []
    if unsettled := {id: said for id, said in digits.disputed.items() if not answers[id]}:
        notes.append(f"the source disagrees with itself on {_named(unsettled, kind.noun)}")
    if is_open.any():
        left: dict[str, int] | None
        if run is None:
            review = Review(digits, fields=kind.noun == "field", decisions=decisions)
            proposed, left = _proposals(review.labels), review.left
        else:
            proposed, left = _of_run(run, digits, decisions, given[is_open], best)
        proposed = proposed.reindex(digits.ids).where(is_open).dropna()
        labels.update(proposed if best else proposed[proposed != DROP])
        if (labels == "").all():
            raise InputError(
                f"{digits.source}: these are unlike what the reader knows, so it gives them no "
                "labels; answer a few questions first, with digitfuzz review"
            )
        if left and (best or digits.labels is None):
            notes.append("probably still wrong: {estimate:,} ({low:,} to {high:,})".format(**left))

    is_accepted = given.index.isin(decisions["id"][decisions.correction == KEEP])
    by = np.select([(answers != "") | is_accepted, labels != given], ["person", "model"], "source")
    table = {
        "id": source.ids,
        "label": labels.mask(labels == DROP, given).map(class_of).to_numpy(),
        "dropped": (labels == DROP).to_numpy(),
        "labelled_by": by,
    }
    exported = write_export(source, pd.DataFrame(table), out, kind.layout)
    return replace(exported, notes=(*exported.notes, *notes))


def joined(digits: Any, test: Digits | None) -> Digits:
    """Return all that is to be exported. Without test data, the digits stay as they are."""
    return digits if test is None else with_test(digits, test)


def _of_run(
    run: Analysis, digits: Digits, decisions: pd.DataFrame, given: pd.Series, best: bool
) -> tuple[pd.Series, dict[str, int] | None]:
    """Return a run's labels for the open cases, whose `given` labels they differ from."""
    cases, left = run.cases, None
    if cases.has_evidence or (best and run.labelled):
        review = Review(replace(run, decisions=decisions[decisions["id"].isin(cases.ids)]))
        proposed, left = _proposals(review.labels), review.left
    else:  # as the release that made it read them
        proposed = cases.table.set_index("id").best.dropna().astype(str)
        proposed = proposed[proposed.index.isin(given.index[given == ""])]
    # It has no say on a label that has been changed in the source since it looked.
    seen = pd.Series(cases.labels, cases.ids).reindex(given.index).map(label_text)
    is_as_seen = (given == "") | (given.map(label_text) == seen)
    proposed = proposed[proposed.index.isin(given.index[is_as_seen])]

    checks, ids = dict(zip(cases.ids.tolist(), cases.checks, strict=True)), pd.Index(digits.ids)
    for id, row in zip(proposed.index, ids.get_indexer(proposed.index), strict=True):
        if id not in digits.unreadable and check_code(digits.images[row]) != checks[id]:
            raise InputError(
                f"{digits.source}: {id!r} is no longer the picture that the run read; "
                "analyse the data again"
            )
    unseen = ids.isin(given.index[given == ""]) & ~ids.isin(cases.ids)
    if unseen.any() and not run.is_pair:  # whose model would take every digit for one of two
        read, left = run.predict(digits.subset(unseen)).set_index("id"), None
        if (read.verdict == "clear").any():  # none is, in a batch that is far from the run's
            proposed = pd.concat([proposed, read.predicted.dropna().astype(str).map(spelt)])
    return proposed, left


def _proposals(labels: pd.DataFrame) -> pd.Series:
    """Return those of a review's best labels that are not the source's, by id."""
    labels = labels.dropna(subset="best").set_index("id")
    return labels.best[labels.labelled_by != "source"].astype(str)


def _named(disputed: Mapping[str, Any], noun: str) -> str:
    """Count disputed cases, and give the first few with each side's answer."""
    cases = [
        f"{id} ({', '.join(f'{by}: {answer}' if by else answer for by, answer in said)})"
        for id, said in list(disputed.items())[:_NAMED]
    ]
    more = "; …" * (len(disputed) > _NAMED)
    return f"{counted(len(disputed), noun)}: {'; '.join(cases)}{more}"
