"""`digitfuzz export`."""

import sys
from argparse import Namespace

from ..analysis import with_test
from ..datasets import export
from ._data import problems, read_data, read_test


def run(args: Namespace) -> None:
    """Write the cleaned collection."""
    digits, test = read_data(args), read_test(args)
    digits = digits if test is None else with_test(digits, test)
    exported = export(digits, args.out, corrections=args.corrections)
    for line in problems(digits, []):
        print(line, file=sys.stderr)
    print(exported)
