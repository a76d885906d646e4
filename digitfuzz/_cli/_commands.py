"""What each command does."""

import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from .. import _run
from ..analysis._csv import to_csv, unescape
from ..analysis._folder import CREATOR, check_picture, check_target
from ..analysis._pictures import BLANK, Album
from ..datasets import Digits, load, load_sample
from ..plotting import plot_digit, plot_preview, plot_spheres
from ..preprocessing._photo import polarity

_LISTED = 10


def analyze(args: Namespace) -> None:
    """Analyse, save and sum up."""
    check_target(args.out, args.corrections)  # before the work, not after it
    result = _run.analyze(
        load_sample() if args.data is None else _load(args.data, args),
        args.pair,
        test=None if args.test is None else _load(args.test, args),
        review=args.review,
        max_error=args.max_error,
        corrections=args.corrections,
        features=args.features,
        seed=args.seed,
        jobs=args.jobs,
        scheduler=args.scheduler,
        progress=True,
    )
    with Console(stderr=True).status("Drawing and saving"):
        result.save(args.out)
    print(result)
    for title, name in (
        ("Gallery", "gallery.png"),
        ("Report", "report.html"),
        ("Digits", "samples.csv"),
    ):
        print(f"{title + ':':9}{args.out / name}")


def predict(args: Namespace) -> None:
    """Write a row for each digit."""
    if (
        args.out
        and args.out.exists()
        and not args.out.read_bytes().startswith(b"id,predicted,")
        and args.out.stat().st_size
    ):
        raise ValueError(
            f"{args.out}: this file holds something other than predictions; give another name"
        )
    run, digits = _run.load_run(args.run), _load(args.data, args)
    table = run.predict(digits)
    for line in _problems(digits, digits.ids[table.verdict == "unreadable"]):
        print(line, file=sys.stderr)
    if args.out is None:
        print(to_csv(table), end="")
        return
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(to_csv(table), "utf-8", "backslashreplace", "")
    print(f"{args.out}: {_counts(table.verdict)}")


def inspect(args: Namespace) -> None:
    """List and draw the spheres, or explain one digit."""
    run = _run.load_run(args.run)
    row = None if args.id is None else run._row(_id_meant(args.id, run.samples.id))
    out = args.out or args.run / ("spheres.png" if row is None else f"digit-{row}.png")
    check_picture(out)
    if row is None:
        spheres = run.spheres[
            ["label", "sphere", "size", "radius", "disowned", "band_share", "errors"]
        ]
        _print_table(
            spheres.assign(
                radius=spheres.radius.map("{:.3f}".format),
                disowned=np.where(spheres.disowned, "yes", "no"),
                band_share=spheres.band_share.map("{:.1%}".format),
            )
        )
        _draw(plot_spheres(run), out)
    else:
        for column, value in run.samples.loc[row].dropna().items():
            print(f"{column:12}{value}")
        _draw(plot_digit(run, run.samples.id[row]), out)


def preview(args: Namespace) -> None:
    """Say how the data was read, and draw some of it."""
    check_picture(args.out)
    digits = _load(args.data, args)
    print(f"{digits.source}: {len(digits):,} digit{'s' * (len(digits) > 1)}")
    print(*(f"Format: {note}" for note in digits.notes), sep="\n")
    some = digits.images[:: len(digits) // 40 + 1]
    print(f"Polarity, of {len(some)} sampled: {_counts([polarity(image) for image in some])}")
    for split in dict.fromkeys(digits.splits):
        labels = digits.select(split=split).labels
        if labels is not None:
            print(
                f"Classes in {split}: "
                + ", ".join(
                    f"{label} ({n:,})"
                    for label, n in zip(*np.unique(labels, return_counts=True), strict=True)
                )
            )
    with Console(stderr=True).status("Looking for blank pictures"):
        has_ink = Album.of(digits.images, -1).has_ink()
    print(*_problems(digits, digits.ids[~has_ink]) or ["Nothing was skipped."], sep="\n")
    _draw(plot_preview(digits), args.out)


def _draw(figure: Any, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Creator": CREATOR})
    print(f"Picture: {path}")


def _id_meant(typed: str, ids: pd.Series) -> str:
    """Take an id as it is, as a CSV cell has it, or at the end of its picture's path."""
    parts = typed.replace("\\", "/").split("/")
    guesses = [typed, unescape(typed), *("/".join(parts[k:]) for k in range(len(parts)))]
    return next(filter(set(ids).__contains__, guesses), typed)


def _load(source: str | Path, args: Namespace) -> Digits:
    return load(source, transpose=args.transpose, label_column=args.label_column, shape=args.shape)


def _counts(values: pd.Series | list[str]) -> str:
    return ", ".join(f"{n:,} {value}" for value, n in Counter(values).most_common())


def _problems(digits: Digits, unreadable: np.ndarray) -> list[str]:
    lines = []
    for title, items in (
        ("Unreadable", [f"{id}: {digits.unreadable.get(id, BLANK)}" for id in unreadable]),
        ("Skipped", digits.skipped),
    ):
        lines += [f"{title}: {item}" for item in items[:_LISTED]]
        lines += [f"{title}: {len(items) - _LISTED:,} more"] * (len(items) > _LISTED)
    return lines


def _print_table(frame: pd.DataFrame) -> None:
    table = Table(box=box.SIMPLE_HEAD)
    for name in frame:
        table.add_column(name.replace("_", " "), justify="right")
    for row in frame.itertuples(index=False):
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False).print(table)
