"""`digitfuzz preview`."""

from argparse import Namespace

import numpy as np
from rich.console import Console

from .._storage import check_picture, write_picture
from ..plotting import plot_survey
from ..preprocessing import SEVERAL, Survey
from ._data import problems, read_data


def run(args: Namespace) -> None:
    """Say how the data was read, and draw some of it."""
    check_picture(args.out)
    digits = read_data(args)
    print(f"{digits.source}: {len(digits):,} digit{'s' * (len(digits) > 1)}")
    print(*(f"Format: {note}" for note in digits.notes), sep="\n")
    for split in dict.fromkeys(digits.splits) if digits.labels is not None else ():
        classes = np.unique(np.asarray(digits.labels)[digits.splits == split], return_counts=True)
        print(f"Classes in {split}:", ", ".join(map("{} ({:,})".format, *classes)))
    if digits.writers is not None:
        print(f"Writers: {len(set(digits.writers) - {''}):,}")
    with Console(stderr=True).status("Finding the ink"):
        survey = Survey.of(digits.images, -1)
    for title, counts in survey.counts().items():
        if counts:
            print(f"{title}:", ", ".join(f"{kind} ({n:,})" for kind, n in counts.most_common()))
    if np.mean(survey.causes == SEVERAL) > 0.5:
        print("Most pictures seem to hold several digits. For numbers, give analyze --fields.")
    print(*problems(digits, digits.ids[~survey.has_ink]) or ["Nothing was skipped."], sep="\n")
    write_picture(args.out, plot_survey(digits, survey))
    print(f"Picture: {args.out}")
