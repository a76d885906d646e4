"""`digitfuzz analyze`."""

from argparse import Namespace
from pathlib import Path

from rich.console import Console

from .._analyze import analyze
from .._checks import InputError
from .._storage import check_target, stored_decisions
from ..datasets import load_sample
from ._data import read_data, read_test

_OUTPUTS = {"Gallery": "gallery.png", "Report": "report.html", "Digits": "samples.csv"}


def run(args: Namespace) -> None:
    """Analyse, save and sum up."""
    if args.data is None and (args.labels or args.writers or args.pattern):
        raise InputError("--labels, --writers and --pattern go with DATA")
    digits = load_sample() if args.data is None else read_data(args)
    optional = {
        "writers.csv": digits.writers is not None,
        "decisions.csv": args.corrections,
        "mistakes.png": args.predictions,
    }
    check_target(args.out, [name for name, wanted in optional.items() if wanted])  # before the work
    result = analyze(
        digits,
        args.pair,
        test=read_test(args),
        review=args.review,
        max_error=args.max_error,
        corrections=_rounds(args),
        features=args.features,
        params=dict(args.set),
        predictions=args.predictions,
        reference=None if args.reference == "none" else args.reference,
        seed=args.seed,
        jobs=args.jobs,
        scheduler=args.scheduler,
        progress=True,
    )
    with Console(stderr=True).status("Drawing and saving"):
        result.save(args.out)
    print(result)
    for title, name in _OUTPUTS.items():
        print(f"{title + ':':9}{args.out / name}")


def _rounds(args: Namespace) -> list[Path] | None:
    """New corrections come on top of those of the run that is being replaced."""
    if not args.corrections or args.fresh or not (earlier := stored_decisions(args.out)):
        return args.corrections
    print(f"Adding to the decisions in {earlier}; --fresh would set them aside.")
    return [earlier, *args.corrections]
