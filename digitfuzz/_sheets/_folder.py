"""The folder of cut digits, which is written whole or not at all."""

import secrets
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
from PIL import Image

from .._checks import InputError
from ..datasets import to_csv
from ._cut import Cutting

LIST = "digits.csv"
OVERVIEW = "cuts-overview"
_THREADS = 3  # more only wait for each other


@contextmanager
def new_folder(folder: Path, is_ours: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield a scratch folder whose contents become those of `folder`.

    That must be new or empty, but for the overviews of an attempt in which every sheet was
    refused. `is_ours` tells those from the user's files.
    """
    _check(folder, is_ours)
    is_new = not folder.exists()
    home = folder.parent if is_new else folder
    home.mkdir(parents=True, exist_ok=True)
    scratch = home / f".incoming-{secrets.token_hex(4)}"
    scratch.mkdir()
    try:
        yield scratch
        _check(folder, is_ours)
        if not any(scratch.iterdir()):
            return
        if not folder.exists():
            scratch.rename(folder)
            return
        shutil.rmtree(folder / OVERVIEW, ignore_errors=True)
        for entry in sorted(scratch.iterdir(), key=lambda entry: entry.name == LIST):
            entry.rename(folder / entry.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write_pictures(folder: Path, cuttings: Sequence[Cutting]) -> list[dict[str, str | None]]:
    """Save digits, and return their rows for the list."""
    for first in cuttings[:1]:
        (folder / first.id).parent.mkdir(parents=True)
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(partial(_save, folder), cuttings))
    return [{"path": each.id, "label": each.label, "writer": each.writer} for each in cuttings]


def write_list(folder: Path, rows: Sequence[dict[str, str | None]]) -> None:
    """Save the list that `load` reads, without a column for labels if there are none."""
    table = pd.DataFrame(rows).dropna(axis="columns", how="all")
    (folder / LIST).write_text(to_csv(table), "utf-8", newline="")


def _save(folder: Path, cutting: Cutting) -> None:
    # The grain of paper has no repeats that are worth searching for.
    Image.fromarray(cutting.image).save(folder / cutting.id, compress_type=zlib.Z_HUFFMAN_ONLY)


def _check(folder: Path, is_ours: Callable[[Path], bool]) -> None:
    blocker = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not blocker.is_dir():
        raise InputError(f"{blocker}: this is a file; give a folder for the digits")
    for entry in folder.glob("[!.]*"):
        if not (entry.name == OVERVIEW and entry.is_dir() and all(map(is_ours, entry.iterdir()))):
            raise InputError(f"{folder}: it already holds {entry.name}; give a new or empty folder")
