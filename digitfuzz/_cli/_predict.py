"""`digitfuzz predict`."""

import sys
from argparse import Namespace
from pathlib import Path

import pandas as pd

from .._checks import InputError
from .._fields import FIELD_CAUSES, parse
from .._output import write_file
from .._storage import check_predictions, read_reference
from ..analysis import empty_boxes, warning_of
from ..datasets import Digits, to_csv, typed_values
from ..preprocessing import BLANK, CAUSES
from ._data import counts, problems, read_data, say_order


def run(args: Namespace) -> None:
    """Write a row for each digit."""
    if args.data is None:
        args.run, args.data = "auto", args.run
        if Path(args.data, "model.npz").is_file():
            raise InputError(f"{args.data} is a run; give the digits too: predict RUN DATA")
    if args.out:
        check_predictions(args.out, [*CAUSES, *FIELD_CAUSES])
    reference, digits = read_reference(args.run), read_data(args)
    assert reference is not None  # a run or the ready reader was named
    table = reference.model.predict(digits, args.features)
    say_order(args.features)
    chances = table.p_misread.dropna().to_numpy()
    of_fields = reference.model.fields is not None
    if len(chances) and not of_fields and (warning := warning_of(reference.fit_to(chances))):
        print(warning, file=sys.stderr)
    if (is_empty := table.cause == BLANK).any():
        print(empty_boxes(is_empty.sum()), file=sys.stderr)
    for line in problems(digits, table.id[(table.verdict == "unreadable") & ~is_empty]):
        print(line, file=sys.stderr)
    text = to_csv(table)
    if args.out:
        write_file(args.out, text.encode())
        print(f"{args.out}: {counts(table.verdict.mask(is_empty, 'empty'))}")
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(text, end="")
    else:  # a file is UTF-8, whatever the console is
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    if digits.labels is not None:  # standard output may be the table
        score = (_score_fields if of_fields else _score)(table, digits)
        print(score, file=sys.stdout if args.out else sys.stderr)


def _score_fields(table: pd.DataFrame, fields: Digits) -> str:
    pairs = zip(table.predicted, typed_values(fields), strict=True)
    right = sum(parse(reading) == parse(value) for reading, value in pairs)
    return f"{right:,} of {len(fields):,} fields ({right / len(fields):.1%}) were read as typed."


def _score(table: pd.DataFrame, digits: Digits) -> str:
    right = (table.predicted.astype("string") == pd.Series(digits.labels).astype("string")).sum()
    return f"{right:,} of {len(digits):,} digits ({right / len(digits):.1%}) were read as labelled."
