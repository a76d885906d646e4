"""`digitfuzz preview`."""

from argparse import Namespace

import numpy as np
from rich.console import Console

from .._checks import counted
from .._storage import check_file, write_picture
from ..datasets import typed_values
from ..plotting import plot_survey
from ..preprocessing import SEVERAL, Survey
from ._data import problems, read_data


def run(args: Namespace) -> None:
    """Say how the data was read, and draw some of it."""
    check_file(args.out)
    digits = read_data(args)
    print(f"{digits.source}: {counted(len(digits), 'field' if digits.of_fields else 'digit')}")
    print(*(f"Format: {note}" for note in digits.notes), sep="\n")
    if digits.of_fields and digits.labels is not None:
        values = [value for value in typed_values(digits) if value]
        print(f"Values: {len(values):,}, such as {', '.join(values[:3])}")
    elif digits.labels is not None:
        for split in dict.fromkeys(digits.splits):
            labels = digits.labels[digits.has_label & (digits.splits == split)]
            classes = map("{} ({:,})".format, *np.unique(labels, return_counts=True))
            print(f"Classes in {split}:", ", ".join(classes) or "none")
    if digits.labels is not None and not digits.has_label.all():
        print(f"Without a label: {np.count_nonzero(~digits.has_label):,}")
    if digits.disputed:
        print(f"With labels that disagree: {len(digits.disputed):,}")
    if digits.writers is not None:
        print(f"Writers: {len(set(digits.writers) - {''}):,}")
    with Console(stderr=True).status("Finding the ink"):
        survey = Survey.of(digits.images, -1)
    for title, counts in survey.counts().items():
        if counts and not digits.of_fields:  # what is amiss in a digit is not so in a number
            print(f"{title}:", ", ".join(f"{kind} ({n:,})" for kind, n in counts.most_common()))
    if not digits.of_fields and np.mean(survey.causes == SEVERAL) > 0.5:
        print("Most pictures seem to hold several digits. For numbers, give analyze --fields.")
    print(*problems(digits, digits.ids[~survey.has_ink]) or ["Nothing was skipped."], sep="\n")
    write_picture(args.out, plot_survey(digits, survey))
    print(f"Picture: {args.out}")
