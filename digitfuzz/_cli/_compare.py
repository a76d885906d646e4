"""`digitfuzz compare`."""

from argparse import Namespace

from .._runs import compare


def run(args: Namespace) -> None:
    """Say what changed between two runs."""
    print(compare(args.before, args.after))
