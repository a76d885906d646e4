"""The digitfuzz command: arguments in, one library call, text out."""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from .._compile import on_compiling
from ._arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["MPLBACKEND"] = "agg"  # a notebook passes on its own, which may not be installed
    args = parser().parse_args(argv)
    from .._checks import InputError  # here, so that --help does not wait for numpy

    try:
        return _run(args) or 0
    except BrokenPipeError:  # as in `digitfuzz predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        _say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except InputError as error:
        _say(f"error: {error}")
    except MemoryError:
        _say("error: out of memory; try fewer digits, or a lower --jobs")
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    return 1


def _run(args: Namespace) -> int | None:
    compiling = on_compiling(lambda: _say("compiling the inner loops, which only a first run does"))
    with warnings.catch_warnings(), compiling:
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        warnings.filterwarnings("default", category=UserWarning, append=True)
        warnings.filterwarnings("ignore", "Image size")  # Pillow's limit is lower than ours
        warnings.filterwarnings("ignore", "Glyph")  # a box for a letter that the font lacks
        # Each command has a module of its own, so that it imports only what it needs.
        return import_module(f"._{args.command}", __name__).run(args)


def _say(message: str) -> None:
    print("digitfuzz:", *message.split(), file=sys.stderr)
