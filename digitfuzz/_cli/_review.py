"""`digitfuzz review`."""

import ast
import inspect
import sys
import threading
import webbrowser
from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from .._analyze import analyze
from .._checks import InputError
from .._export import export
from .._origin import origin_of, recorded_options
from .._review import Session, serve
from .._runs import load_run
from .._storage import is_run
from ..datasets import LOG, check_code, with_test
from ._analyze import _options, analyse_and_save
from ._data import read_data, read_test


def run(args: Namespace) -> None:
    """Analyse if need be, and serve the review until Ctrl-C."""
    folder, corrections = args.out, args.corrections
    if is_run(args.data):
        if args.fresh or args.run or any(_options(args, None).values()):
            raise InputError(f"{args.data} is a run already; to analyse it otherwise, give --run")
        folder = Path(args.data)
    elif not _is_current(args):
        analyse_and_save(args)
        corrections = None
    session = Session(folder, args.target, args.author, export)
    if corrections:
        print(session.add(corrections), file=sys.stderr)
    serve(session, args.port, partial(_announce, folder, not args.no_browser))


def _announce(folder: Path, is_opened: bool, address: str) -> None:
    print(address, flush=True)
    print(f"Each answer is saved in {folder / LOG}. Ctrl-C stops.", file=sys.stderr)
    if is_opened:  # in a thread, since some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _is_current(args: Namespace) -> bool:
    """Whether --out holds what analysing would give: these pictures, labels and options."""
    if args.fresh or args.run or not is_run(args.out):
        return False
    stored = load_run(args.out)
    digits, test = read_data(args), read_test(args)
    parameters = inspect.signature(analyze).parameters
    defaults = {name: parameters[name].default for name in recorded_options(stored)}
    wanted = origin_of(digits, test, defaults | _options(args, None))
    if not wanted or _opened(wanted) != _opened(stored.summary["origin"]):
        return False
    digits = with_test(digits, test)
    rows = pd.Index(digits.ids).get_indexer(stored.cases.ids).tolist()
    return [check_code(digits.images[row]) for row in rows] == stored.cases.checks.tolist()


def _opened(origin: Any) -> Any:
    """Make two records of the same options equal, whatever their order."""
    return origin and origin | {"options": ast.literal_eval(origin["options"])}
