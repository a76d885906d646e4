"""The folder of cut digits, which is written whole or not at all."""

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
from .._output import check_folder, writing_folder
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

    def make_room() -> None:
        _check(folder, is_ours)
        shutil.rmtree(folder / OVERVIEW, ignore_errors=True)

    _check(folder, is_ours)
    with writing_folder(folder, LIST, make_room) as draft:
        yield draft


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
    check_folder(folder, "the digits")
    for entry in folder.glob("[!.]*"):
        if not (entry.name == OVERVIEW and entry.is_dir() and all(map(is_ours, entry.iterdir()))):
            raise InputError(f"{folder}: it already holds {entry.name}; give a new or empty folder")
