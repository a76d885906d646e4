"""Reading data as the options say, and telling what was left out."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from .._checks import InputError
from .._origin import load_again
from ..analysis import why_unreadable
from ..datasets import Digits, load, load_sample

if TYPE_CHECKING:  # `predict` must not wait for it
    from ..analysis import Analysis

_LISTED = 10
_READING = ("pattern", "transpose", "label_column", "shape", "by_order", "fields")


def read_data(args: Namespace, run: "Analysis | None" = None) -> Any:
    """Load DATA, or what a run read with any option in place of its own, or else the sample."""
    if args.data is None and run is None:
        if args.labels or args.writers or args.pattern:
            raise InputError("--labels, --writers and --pattern go with DATA")
        return load_sample()
    return _load(args, "data", run, source=args.data, labels=args.labels, writers=args.writers)


def read_test(args: Namespace, run: "Analysis | None" = None) -> Digits | None:
    """Load the data of --test or of the run, if there is any."""
    if args.test is None and run is None:
        if args.test_labels or args.test_writers:
            raise InputError("--test-labels and --test-writers go with --test")
        return None
    files = {"source": args.test, "labels": args.test_labels, "writers": args.test_writers}
    return _load(args, "test", run, **files)


def say_order(features: object) -> None:
    """Say how the rows of a bare array are matched to digits, since nothing can check it."""
    if str(features).lower().endswith(".npy"):
        print(f"features: {features}, by order, with test digits last", file=sys.stderr)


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


def _load(args: Namespace, part: str, run: "Analysis | None", **files: str | None) -> Digits | None:
    options = {name: getattr(args, name) for name in _READING}
    given: dict[str, Any] = {name: value for name, value in (files | options).items() if value}
    digits = load(given.pop("source", ""), **given) if run is None else load_again(run, part, given)
    for line in digits.matching if digits else ():
        print(line, file=sys.stderr)
    return digits
