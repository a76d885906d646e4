"""The command's arguments. This imports nothing heavy."""

import argparse
import re
from pathlib import Path
from typing import NoReturn

from .. import __version__

_DATA = "a folder of pictures, IDX files, .npz, a pixel table or a CSV of paths"
_RUN = "a folder that analyze wrote"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def parser() -> argparse.ArgumentParser:
    """Return the parser of all four commands."""
    top = _Parser(
        prog="digitfuzz",
        description="Find the ambiguous, mislabelled and outlying among handwritten digits.",
        epilog="To try it on the bundled sample: digitfuzz analyze --pair 2 7",
    )
    top.add_argument("--version", action="version", version=f"digitfuzz {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")

    analyze = command(
        "analyze", "rank the confused pairs, judge each digit, and write a run folder"
    )
    analyze.add_argument(
        "data", nargs="?", metavar="DATA", help=f"{_DATA} (default: the bundled sample)"
    )
    analyze.add_argument(
        "--pair", nargs=2, metavar=("A", "B"), help="only these two classes (default: all)"
    )
    analyze.add_argument("--test", metavar="DATA", help="digits to score but not to train on")
    band = analyze.add_mutually_exclusive_group()
    band.add_argument(
        "--review",
        type=_share,
        metavar="SHARE",
        help="the share of digits in the fuzzy band (default: 5%%)",
    )
    band.add_argument(
        "--max-error",
        type=_share,
        metavar="SHARE",
        help="or the error to allow outside it, such as 0.1%%",
    )
    analyze.add_argument(
        "--corrections", metavar="FILE.csv", help="rows of an id and a new label or 'drop'"
    )
    analyze.add_argument(
        "--features", choices=["gradient", "pixels"], default="gradient", help="default: gradient"
    )
    analyze.add_argument(
        "--out",
        type=Path,
        default="digitfuzz-run",
        metavar="DIR",
        help="the run folder (default: digitfuzz-run)",
    )
    analyze.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the same seed gives the same tables (default: 0)",
    )
    analyze.add_argument(
        "--jobs", type=int, default=-1, metavar="N", help="threads (default: one a core)"
    )
    analyze.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers"
    )

    predict = command("predict", "classify digits with a run's model")
    predict.add_argument("run", type=Path, metavar="RUN", help=_RUN)
    predict.add_argument("data", metavar="DATA", help=f"one picture, or {_DATA}")
    predict.add_argument("--out", type=_table, metavar="FILE.csv", help="default: standard output")

    inspect = command("inspect", "list and draw a run's writing styles, or explain one digit")
    inspect.add_argument("run", type=Path, metavar="RUN", help=_RUN)
    inspect.add_argument("id", nargs="?", metavar="ID", help="a digit's id, as in samples.csv")
    inspect.add_argument(
        "--out",
        type=_picture,
        metavar="FILE",
        help="a .png, .svg or .pdf (default: a PNG in the run folder)",
    )

    preview = command("preview", "show how data is read, and draw some of it normalised")
    preview.add_argument("data", metavar="DATA", help=_DATA)
    preview.add_argument(
        "--out",
        type=_picture,
        default="digitfuzz-preview.png",
        metavar="FILE",
        help="a .png, .svg or .pdf (default: digitfuzz-preview.png)",
    )

    for reader in (analyze, predict, preview):
        layout = reader.add_argument_group("where the data's layout is ambiguous")
        layout.add_argument(
            "--label-column", metavar="WHERE", help="first, last, one-hot, none, or a column's name"
        )
        layout.add_argument(
            "--shape",
            type=_shape,
            metavar="HEIGHTxWIDTH",
            help="of pictures stored as rows, such as 16x15",
        )
        layout.add_argument(
            "--transpose", action="store_true", help="swap rows and columns, as EMNIST needs"
        )
    return top


def _share(text: str) -> float:
    if match := re.fullmatch(r"(\d*\.?\d+(?:e-\d+)?) ?(%?)", text):
        share = float(match[1]) / (100 if match[2] else 1)
        if share < 1 or (share == 1 and match[2]):  # a bare 1 could mean 1% or all
            return share
    raise argparse.ArgumentTypeError(f"'{text}' is not a share; write it like 5% or 0.05")


def _shape(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"(\d+)[xX×,](\d+)", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"'{text}' is not a shape; write it like 28x28")


def _table(text: str) -> Path:
    if Path(text).suffix.lower() not in (".csv", ".txt", ""):
        raise argparse.ArgumentTypeError(f"'{text}' would hold CSV, so end its name in .csv")
    return Path(text)


def _picture(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"'{text}' must end in .png, .svg or .pdf")
    return Path(text)
