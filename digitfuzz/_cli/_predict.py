"""`digitfuzz predict`."""

import sys
from argparse import Namespace
from pathlib import Path

from .._checks import InputError
from .._output import write_file
from .._storage import READY_READER, check_predictions, read_model
from ..datasets import to_csv
from ..preprocessing import CAUSES
from ._data import counts, problems, read_data


def run(args: Namespace) -> None:
    """Write a row for each digit."""
    if args.data is None:
        args.run, args.data = READY_READER, args.run
        if Path(args.data, "model.npz").is_file():
            raise InputError(f"{args.data} is a run; give the digits too: predict RUN DATA")
    if args.out:
        check_predictions(args.out, CAUSES)
    model, digits = read_model(Path(args.run)), read_data(args)
    table = model.predict(digits, args.features)
    for line in problems(digits, table.id[table.verdict == "unreadable"]):
        print(line, file=sys.stderr)
    text = to_csv(table)
    if args.out:
        write_file(args.out, text.encode())
        print(f"{args.out}: {counts(table.verdict)}")
    elif sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(text, end="")
    else:  # a file is UTF-8, whatever the console is
        sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
