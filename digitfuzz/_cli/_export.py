"""`digitfuzz export`."""

import sys
from argparse import Namespace

from .._checks import InputError
from .._export import export, joined
from .._runs import load_run
from ._data import problems, read_data, read_test


def run(args: Namespace) -> None:
    """Write the cleaned collection."""
    if args.data is None and args.run is None:
        raise InputError("give DATA, or --run with the run that was reviewed")
    reviewed = args.run and load_run(args.run)
    digits = joined(read_data(args, reviewed), read_test(args, reviewed))
    exported = export(
        digits, args.out, args.corrections, run=reviewed, fields=args.fields, best=args.best
    )
    for line in problems(digits, []):
        print(line, file=sys.stderr)
    print(exported)
