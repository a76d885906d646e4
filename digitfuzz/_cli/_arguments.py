"""The command's arguments. This imports nothing heavy."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any, NoReturn

from .. import __version__
from . import _values

_DATA = "a folder of pictures, IDX files, .npz, a pixel table or a CSV of paths"
_RUN: dict[str, Any] = {"type": Path, "metavar": "RUN", "help": "a folder that analyze wrote"}
_CORRECTIONS: dict[str, Any] = {
    "type": Path,
    "action": "append",
    "metavar": "FILE",
    "help": "rows of an id and a label, 'drop' or 'keep'; repeat it for several people's",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def parser() -> ArgumentParser:
    """Return the parser of all commands."""
    top = _Parser(
        prog="digitfuzz",
        description="Find the ambiguous, mislabelled and outlying among handwritten digits.",
        epilog="To try it on the bundled sample: digitfuzz analyze --pair 2 7",
    )
    top.add_argument("--version", action="version", version=f"digitfuzz {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add, purpose in (
        (_cut, "cut scans, PDFs or photos of sheets into digits"),
        (_preview, "show how data is read, and the ink that is found"),
        (_review, "label or clean a collection, by answering questions in your browser"),
        (_analyze, "rank the confused pairs, judge each digit, and write a run folder"),
        (_inspect, "explain a run's writing styles, or one digit, style, writer or pair"),
        (_export, "write a corrected copy of the data"),
        (_compare, "say what changed between two runs"),
        (_predict, "read digits with the ready reader, or a run's model"),
    ):
        name, description = add.__name__.lstrip("_"), f"{purpose.capitalize()}."
        add(commands.add_parser(name, help=purpose, description=description))
    return top


def _cut(command: ArgumentParser) -> None:
    add = command.add_argument
    add("sheets", nargs="+", type=Path, metavar="SHEET", help="pictures, or folders of them")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the digits")
    labels = command.add_mutually_exclusive_group().add_argument
    labels("--row-labels", type=_values.labels, metavar="0,1,2", help="repeated down the page")
    labels("--key", type=Path, metavar="FILE", help="a label a cell, - to skip; or a folder")
    add("--layout", choices=["grid", "rows", "mosaic"], help="default: found from the sheet")


def _preview(command: ArgumentParser) -> None:
    command.add_argument("data", metavar="DATA", help=_DATA)
    command.add_argument(
        "--out",
        type=_values.picture,
        default="digitfuzz-preview.png",
        metavar="FILE",
        help="a .png, .svg or .pdf (default: %(default)s)",
    )
    _reading(command)


def _review(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", nargs="?", metavar="DATA|RUN", help=f"{_DATA}; or a folder that analyze wrote")
    add(
        "--target",
        type=_values.share,
        default=0.01,
        metavar="SHARE",
        help="of labels that may stay wrong (default: 1%%)",
    )
    add("--as", dest="author", default="", metavar="NAME", help="who is reviewing")
    add("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: a free one)")
    add("--no-browser", action="store_true", help="print the address, and do not open it")
    _analysis(command)


def _analyze(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", nargs="?", metavar="DATA", help=f"{_DATA} (default: the bundled sample)")
    add("--verbose", action="store_true", help="print every finding, and not only the main ones")
    _analysis(command)


def _analysis(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--out", type=Path, default="digitfuzz-run", metavar="DIR", help="default: %(default)s")
    add("--run", type=Path, help="repeat this run, with its data, options and decisions")
    add("--pair", nargs=2, metavar=("A", "B"), help="only these two classes (default: all)")
    add("--corrections", **_CORRECTIONS)
    add("--fresh", action="store_true", help="set aside the earlier decisions in RUN or DIR")
    add("--predictions", metavar="FILE", help="your own model's class or probabilities, by id")
    add(
        "--reference",
        metavar="RUN|none",
        help="a model whose readings are evidence on the labels (default: the ready reader)",
    )
    band = command.add_mutually_exclusive_group().add_argument
    band(
        "--review",
        type=_values.share,
        metavar="SHARE",
        help="the fuzzy band's size, such as 5%% (default: the digits that may be misread)",
    )
    band(
        "--max-error",
        type=_values.share,
        metavar="SHARE",
        help="size the band to leave this error outside it",
    )
    add(
        "--features",
        metavar="NAME|FILE",
        help="tone (the ink), whole (the whole picture too), auto (whole if it helps; the "
        "default), gradient, pixels, or a file with a row for each digit",
    )
    add(
        "--set",
        type=_values.setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="fix a parameter of the classifier, such as vagueness=0.3 or membership=none",
    )
    add("--seed", type=int, metavar="N", help="the same seed gives the same tables")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    _test(command)
    _reading(command)


def _inspect(command: ArgumentParser) -> None:
    command.add_argument("run", **_RUN)
    one = command.add_mutually_exclusive_group().add_argument
    one("id", nargs="?", metavar="ID", help="a digit's or a field's id, as in the run's tables")
    one("--style", type=int, metavar="N", help="list and draw the digits of one style")
    one("--writer", metavar="NAME", help="draw the digits of one writer")
    one("--pair", nargs=2, metavar=("A", "B"), help="say and draw why two classes are confused")
    command.add_argument(
        "--out",
        type=_values.picture,
        metavar="FILE",
        help="a .png, .svg or .pdf (default: a PNG in the run folder)",
    )


def _export(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", nargs="?", metavar="DATA", help=f"{_DATA} (default: that of --run)")
    add("--run", type=Path, help="the run that was reviewed, with its data and decisions")
    add("--corrections", **_CORRECTIONS)
    add("--best", action="store_true", help="give each case that nobody decided its best label")
    add("--out", type=Path, required=True, metavar="DIR|FILE.npz", help="a new folder or file")
    _test(command)
    _reading(command)


def _compare(command: ArgumentParser) -> None:
    command.add_argument("before", **_RUN)
    command.add_argument("after", type=Path, metavar="RUN", help="a later one")


def _predict(command: ArgumentParser) -> None:
    add = command.add_argument
    command.usage = "%(prog)s [options] [RUN] DATA"
    add("run", metavar="RUN", help="a folder that analyze wrote (default: the ready reader)")
    # Not nargs="?", with which no option could stand between the two. A lone path is DATA.
    add("data", metavar="DATA", help=f"one picture, or {_DATA}").required = False
    add("--out", type=_values.table, metavar="FILE.csv", help="default: standard output")
    add("--features", type=Path, metavar="FILE", help="if the run was given a file of them")
    _reading(command)


def _test(command: ArgumentParser) -> None:
    add = command.add_argument_group("separate test digits").add_argument
    add("--test", metavar="DATA", help="digits to score but not to train on")
    add("--test-labels", metavar="FILE", help="as --labels, for those digits")
    add("--test-writers", metavar="FILE", help="as --writers, for those digits")


def _reading(command: ArgumentParser) -> None:
    add = command.add_argument_group("how to read the data").add_argument
    add("--fields", action="store_const", const=True, help="pictures of numbers of several digits")
    add("--pattern", metavar="P", help='of the paths, such as "{writer}/{label}/*" or "{label}_*"')
    add("--labels", metavar="FILE", help="the labels, where they are in a second file")
    add("--writers", metavar="FILE", help="each digit's writer")
    add("--by-order", action="store_true", help="take their rows in order, whatever ids they have")
    add("--label-column", metavar="WHERE", help="first, last, one-hot, none, or a column's name")
    add("--shape", type=_values.shape, metavar="HEIGHTxWIDTH", help="of pictures stored as rows")
    add("--transpose", action="store_true", help="swap rows and columns, as EMNIST needs")
