"""`digitfuzz analyze`."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from rich.console import Console

from .._analyze import analyze
from .._checks import InputError, counted
from .._origin import recorded_options
from .._runs import load_run
from .._storage import (
    check_target,
    log_lacking,
    read_undos,
    spare_folder,
    stored_decisions,
    withdraw_decisions,
)
from ..analysis import Analysis, in_brief, words
from ..datasets import check_apart
from ._data import read_data, read_test, say_order

_OPTIONS = ("pair", "review", "max_error", "features", "predictions", "reference", "seed", "fields")


def run(args: Namespace) -> None:
    """Analyse, save and sum up."""
    result = analyse_and_save(args)
    shown = result.findings if args.verbose else in_brief(result.findings)
    for finding in shown:
        print(words(finding, shlex.quote(str(args.out))))
    more = sum(one.notable for one in result.findings) - sum(one.notable for one in shown)
    report = f"{args.out / 'report.html'}" + f" ({counted(more, 'more finding')})" * bool(more)
    print(f"See {report} and {args.out / 'gallery.png'}")


def analyse_and_save(args: Namespace) -> Analysis:
    """Analyse what the arguments say, and write the run to --out."""
    earlier = args.run and load_run(args.run)
    digits, test = read_data(args, earlier), read_test(args, earlier)
    options = _options(args, earlier)
    for part in (digits,) if test is None else (digits, test):  # before the work
        check_apart(args.out, Path(part.source))
    check_target(args.out)
    is_watched = sys.stdout.isatty() and sys.stderr.isatty()
    result = analyze(
        digits,
        test=test,
        corrections=_rounds(args, earlier),
        jobs=args.jobs,
        scheduler=args.scheduler,
        progress=is_watched,
        **options,
    )
    say_order(options.get("features"))
    with Console(stderr=True, quiet=not is_watched).status("Drawing and saving"):
        if args.fresh:
            withdraw_decisions(args.out, keeping=result.decisions)
        log_lacking(args.out, read_undos(args.corrections or ()))
        _save(result, args.out)
    return result


def _options(args: Namespace, earlier: Analysis | None) -> dict[str, Any]:
    """Return the options of the earlier run, with those that are given now in their place."""
    options = {} if earlier is None else recorded_options(earlier)
    if args.review is not None or args.max_error is not None:
        options |= {"review": None, "max_error": None}
    options |= {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    if args.reference == "none":
        options["reference"] = None
    return options | {"params": options.get("params", {}) | dict(args.set)}


def _rounds(args: Namespace, earlier: Analysis | None) -> list[Any] | None:
    """New corrections come on top of the decisions of --run, and of the run that is replaced."""
    rounds: list[Any] = []
    if not args.fresh:
        rounds += [log] if (log := stored_decisions(args.out)) else []
        rounds += [earlier.decisions] if earlier and len(earlier.decisions) else []
    rounds += args.corrections or ()
    return rounds if rounds or args.command == "review" else None  # a review needs no labels


def _save(result: Analysis, folder: Path) -> None:
    try:
        result.save(folder)
    except InputError as error:  # the old run was edited during the analysis
        result.save(spare := spare_folder(folder))
        raise InputError(f"{error}. The new run is in {spare}") from None
