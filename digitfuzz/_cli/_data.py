"""Reading data as the options say, and telling what was left out."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence

from .._checks import InputError
from ..analysis import why_unreadable
from ..datasets import Digits, load

_LISTED = 10


def read_data(args: Namespace) -> Digits:
    """Load DATA."""
    return _load(args.data, args.labels, args.writers, args)


def read_test(args: Namespace) -> Digits | None:
    """Load the data of --test, if there is any."""
    if args.test is None:
        if args.test_labels or args.test_writers:
            raise InputError("--test-labels and --test-writers go with --test")
        return None
    return _load(args.test, args.test_labels, args.test_writers, args)


def counts(values: Iterable[str]) -> str:
    """Count each value, the commonest first."""
    return ", ".join(f"{n:,} {value}" for value, n in Counter(values).most_common())


def problems(digits: Digits, unreadable: Iterable[str]) -> list[str]:
    """Return lines on the first few unreadable digits, and files that were passed over."""
    reasons = [f"{id}: {why_unreadable(digits, id)}" for id in unreadable]
    return [*_listed("Unreadable", reasons), *_listed("Skipped", digits.skipped)]


def _listed(title: str, items: Sequence[str]) -> list[str]:
    more = [f"{len(items) - _LISTED:,} more"] * (len(items) > _LISTED)
    return [f"{title}: {item}" for item in (*items[:_LISTED], *more)]


def _load(source: str, labels: str | None, writers: str | None, args: Namespace) -> Digits:
    return load(
        source,
        labels,
        writers=writers,
        pattern=args.pattern,
        transpose=args.transpose,
        label_column=args.label_column,
        shape=args.shape,
    )
