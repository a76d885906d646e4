"""`digitfuzz predict`."""

import sys
from argparse import Namespace
from dataclasses import asdict

import pandas as pd

from .._checks import InputError
from .._predict import ready_reader
from .._storage import check_file, is_run, read_reference, write_own
from ..analysis import Finding, Rank, kind_of, words
from ..datasets import Digits, to_csv, typed_values
from ..preprocessing import BLANK
from ._data import counts, problems, read_data, say_order


def run(args: Namespace) -> None:
    """Write a row for each digit."""
    if args.data is None:
        args.run, args.data = None, args.run
        if is_run(args.data):
            raise InputError(f"{args.data} is a run; give the digits too: predict RUN DATA")
    if args.out:
        check_file(args.out)
    reference = read_reference(args.run) or ready_reader(bool(args.fields))
    if args.fields and reference.model.finder is None:
        raise InputError(f"{args.run} is a run of single digits; leave it out to read fields")
    args.fields = reference.model.finder is not None
    digits = read_data(args)
    table, fit = reference.predict(digits, args.features)
    say_order(args.features)
    if fit and fit.fit != "familiar":
        print(words(Finding(fit.fit, Rank.IN_BULK, asdict(fit))), file=sys.stderr)
    if (is_empty := table.cause == BLANK).any():
        print(words(Finding("empty", Rank.DETAIL, {"count": is_empty.sum()})), file=sys.stderr)
    for line in problems(digits, table.id[(table.verdict == "unreadable") & ~is_empty]):
        print(line, file=sys.stderr)
    text = to_csv(table)
    if args.out:
        write_own(args.out, text.encode())
        print(f"{args.out}: {counts(table.verdict.mask(is_empty, 'empty'))}")
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(text, end="")
    else:  # a file is UTF-8, whatever the console is
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    if digits.labels is not None:  # standard output may be the table
        score = _score(table, digits, "field" if args.fields else "digit")
        print(score, file=sys.stdout if args.out else sys.stderr)


def _score(table: pd.DataFrame, digits: Digits, noun: str) -> str:
    kind, read = kind_of(noun), table.predicted.astype("string").fillna("")
    pairs = [pair for pair in zip(read, typed_values(digits), strict=True) if pair[1]]
    right = sum(kind.meaning(reading) == kind.meaning(label) for reading, label in pairs)
    return (
        f"{right:,} of {len(pairs):,} {noun}s ({right / len(pairs):.1%}) were read as their "
        f"{kind.label_name} says."
    )
