"""The digitfuzz command: arguments in, one library call, text out."""

import os
import sys
import warnings
from collections.abc import Sequence

from ._arguments import parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    args = parser().parse_args(argv)
    try:
        from . import _commands  # only now, so that --help answers at once

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            warnings.filterwarnings("ignore", "Image size")  # Pillow's limit is lower than ours
            warnings.filterwarnings("ignore", "Glyph")  # a box for a letter that the font lacks
            getattr(_commands, args.command)(args)
    except BrokenPipeError:  # as in `digitfuzz predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        _say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 1
    except ValueError as error:
        _say(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    return 0


def _say(message: str) -> None:
    print("digitfuzz:", *message.split(), file=sys.stderr)
