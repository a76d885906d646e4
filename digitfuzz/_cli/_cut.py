"""`digitfuzz cut`."""

import sys
from argparse import Namespace

from .._checks import counted
from .._sheets import (
    LIST,
    OVERVIEW,
    cut_each,
    list_sources,
    new_folder,
    write_list,
    write_pictures,
)
from .._storage import is_own, write_picture
from ..plotting import plot_cuts


def run(args: Namespace) -> int:
    """Cut the sheets into a folder, and return 1 if any was refused."""
    sources = list_sources(args.sheets, args.row_labels, args.key)
    rows, refused = [], 0
    with new_folder(args.out, is_own) as folder:
        for sheet in cut_each(sources, args.layout):
            rows += write_pictures(folder, sheet.cuttings)
            if sheet.grey is not None:
                write_picture(folder / OVERVIEW / f"{sheet.name}.png", plot_cuts(sheet, sheet.grey))
            if sheet.refusal:
                refused += 1
                print(f"digitfuzz: error: {sheet}", file=sys.stderr)
            else:
                print(sheet)
        if rows:
            write_list(folder, rows)
    if rows:
        others = f"; {counted(refused, 'sheet')} refused" * bool(refused)
        print(f"Digits: {args.out / LIST} ({len(rows):,}{others})")
    if (args.out / OVERVIEW).exists():
        print(f"Cuts:   {args.out / OVERVIEW}")
    return 1 if refused else 0
