"""`digitfuzz analyze`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from rich.console import Console

from .._analyze import analyze
from .._checks import InputError
from .._rounds import recorded_options
from .._runs import load_run
from .._storage import check_target, spare_folder, stored_decisions
from ..analysis import Analysis
from ..datasets import Digits, check_apart, load_sample, read_corrections, with_test
from ._data import read_data, read_test, say_order

_OPTIONS = ("pair", "review", "max_error", "features", "predictions", "reference", "seed", "fields")
_OUTPUTS = {
    "Gallery": "gallery.png",
    "Why": "explanation.png",
    "Report": "report.html",
    "Digits": "samples.csv",
}


def run(args: Namespace) -> None:
    """Analyse, save and sum up."""
    earlier = args.run and load_run(args.run)
    is_sample = args.data is None and earlier is None
    if is_sample and (args.labels or args.writers or args.pattern):
        raise InputError("--labels, --writers and --pattern go with DATA")
    digits = load_sample() if is_sample else read_data(args, earlier)
    test, options = read_test(args, earlier), _options(args, earlier)
    rounds = _rounds(args, earlier, digits, test)
    optional = {
        "explanation.png": True,  # earlier releases had none
        "writers.csv": digits.writers is not None,
        "fields.csv": options.get("fields"),
        "decisions.csv": rounds,
        "mistakes.png": options.get("predictions"),
    }
    for part in (digits,) if test is None else (digits, test):  # before the work
        check_apart(args.out, Path(part.source))
    check_target(args.out, [name for name, wanted in optional.items() if wanted])
    is_watched = sys.stdout.isatty() and sys.stderr.isatty()
    result = analyze(
        digits,
        test=test,
        corrections=rounds,
        jobs=args.jobs,
        scheduler=args.scheduler,
        progress=is_watched,
        **options,
    )
    say_order(options.get("features"))
    with Console(stderr=True, quiet=not is_watched).status("Drawing and saving"):
        _save(result, args.out)
    print(result)
    outputs = _OUTPUTS if result.fields is None else _OUTPUTS | {"Fields": "fields.csv"}
    for title, name in outputs.items():
        print(f"{title + ':':9}{args.out / name}")


def _options(args: Namespace, earlier: Analysis | None) -> dict[str, Any]:
    """Return the options of the earlier run, with those that are given now in their place."""
    options = {} if earlier is None else recorded_options(earlier)
    if args.review is not None or args.max_error is not None:
        options |= {"review": None, "max_error": None}
    options |= {name: value for name in _OPTIONS if (value := getattr(args, name)) is not None}
    if args.reference == "none":
        options["reference"] = None
    return options | {"params": options.get("params", {}) | dict(args.set)}


def _rounds(
    args: Namespace, earlier: Analysis | None, digits: Digits, test: Digits | None
) -> list[Any] | None:
    """New corrections come on top of those of --run, or else of the run that is being replaced."""
    if earlier is not None and len(earlier.decisions) and not args.fresh:
        return [earlier.decisions, *(args.corrections or ())]
    if earlier or args.fresh or not args.corrections or not (path := stored_decisions(args.out)):
        return args.corrections
    # They are read on their own first, so that "keep" means what it does to `export DATA`.
    digits, fields = with_test(digits, test), bool(args.fields)
    new, stored = (read_corrections(one, digits, fields=fields) for one in (args.corrections, path))
    print(f"Adding to the decisions in {path}; --fresh would set them aside.")
    if others := len(set(stored["id"]) - set(new["id"])):
        print(f"Your files lack {others:,} of them, so give export --run and this run's folder.")
    return [stored, new]


def _save(result: Analysis, folder: Path) -> None:
    try:
        result.save(folder)
    except InputError as error:  # the old run was edited during the analysis
        result.save(spare := spare_folder(folder))
        raise InputError(f"{error}. The new run is in {spare}") from None
