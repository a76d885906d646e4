"""DataFrames, and the data sets and Parquet files of Hugging Face."""

import io
import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
from PIL import Image

from ..._checks import InputError
from .._digits import Digits
from .._files import Options, check_size, need, reading
from .._pictures import EMPTY, Images, decode, is_picture, read_files, reason
from .._tables import as_frame, frame_table
from ._arrays import from_arrays
from ._own_tables import described, find_roles
from ._path_lists import lists_pictures, read_path_list
from ._pixel_tables import read_frame


def from_frame(
    frame: Any, options: Options, split: str, path: Path, classes: Mapping | None = None
) -> Digits:
    """Read a table with a column of pictures, a column of their paths, or a column a pixel.

    `classes` has, for each column that holds indices, the names that they stand for; -1 is none.
    """
    indexed = {k: dict(enumerate(names)) for k, names in (classes or {}).items() if k in frame}
    frame = frame.assign(**{k: frame[k].map(indexed[k]) for k in indexed}) if indexed else frame
    first = frame.iloc[0].tolist() if len(frame) else []
    holders = [i for i, cell in enumerate(first) if _holds_picture(cell)]
    if len(holders) > 1:
        names = " or ".join(str(frame.columns[i]) for i in holders[:5])
        raise InputError(f"the column {names} could be the pictures; keep only one")
    if holders:
        return _from_picture_column(frame, holders[0], options, split, path)
    if lists_pictures(frame_table(frame[:1]).rows):
        table = frame_table(frame)
        index = table.width - frame.shape[1]
        filled = [row for row in table.rows if any(row.cells[index:])]
        return read_path_list(replace(table, rows=filled), path, options, split, index)
    return read_frame(frame, options, split, path.name)


def read_parquet(paths: list[Path], options: Options, split: str) -> Digits:
    """Read Parquet files as one table. Classes get the names that Hugging Face stored for them."""
    tables = [_read_table(path) for path in paths]
    about = [json.loads((t.schema.metadata or {}).get(b"huggingface", "{}")) for t in tables]
    features = [one.get("info", {}).get("features", {}) for one in about]
    for path, table, own in zip(paths, tables, features, strict=True):
        if own != features[0] or table.column_names != tables[0].column_names:
            raise InputError(f"{path.name} has other columns or classes than {paths[0].name}")
    names = {k: v["names"] for k, v in features[0].items() if isinstance(v, dict) and "names" in v}
    frames = [t.to_pandas().assign(**_partition(p)) for t, p in zip(tables, paths, strict=True)]
    index = frames[0].index  # Dask's, and that of each shard of pandas, only count the rows
    counts = index.dtype.kind in "iu" and index.name in (None, "__null_dask_index__")
    frame = pd.concat(frames, ignore_index=counts and (len(paths) > 1 or bool(index.name)))
    with reading(paths[0]):
        return from_frame(as_frame(frame), options, split, paths[0], names)


def _partition(path: Path) -> dict[str, str]:
    """Return the columns that Dask or Spark moved into the names of folders, as in label=7."""
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = (unquote(folder.name).split("=", 1) for folder in folders)
    return {name: value.replace("__HIVE_DEFAULT_PARTITION__", "") for name, value in pairs}


def _read_table(path: Path) -> Any:
    with reading(path), path.open("rb") as file:
        parquet = need("pyarrow.parquet", "parquet")
        try:
            stored = parquet.ParquetFile(file)
            groups = map(stored.metadata.row_group, range(stored.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups))
            return stored.read()
        except OSError as error:
            raise InputError(f"truncated or damaged ({error})") from None


def _holds_picture(cell: Any) -> bool:
    is_stored = isinstance(cell, Mapping) and not {"bytes", "path"}.isdisjoint(cell)
    return is_stored or isinstance(cell, bytes | Image.Image) or np.size(cell) > 4


def _from_picture_column(
    frame: pd.DataFrame, at: int, options: Options, split: str, path: Path
) -> Digits:
    table = frame_table(frame.drop(columns=frame.columns[at]))
    index = table.width - frame.shape[1] + 1
    roles = find_roles(table, options, index=index)
    roles["index"] = next(iter(table.columns("id")), index - 1 if index else None)
    images, problems = _pictures(frame.iloc[:, at].tolist(), path.parent)
    digits = from_arrays(images, None, options, split, path.name)
    unreadable = {str(digits.ids[row]): why for row, why in problems.items()}
    return described(replace(digits, unreadable=unreadable), table, roles)


def _pictures(cells: list[Any], folder: Path) -> tuple[Any, dict[int, str]]:
    """Return the pictures, and why each row that cannot be decoded cannot."""
    if not isinstance(cells[0], bytes | Mapping):
        nested = isinstance(cells[0], np.ndarray) and cells[0].dtype == object  # Arrow's lists
        return [np.stack(cell) for cell in cells] if nested else cells, {}
    stored = [cell if isinstance(cell, Mapping) else {"bytes": cell} for cell in cells]
    files = {
        row: folder.absolute() / cell["path"]
        for row, cell in enumerate(stored)
        if cell.get("bytes") is None and is_picture(cell.get("path") or "")
    }
    if len(files) == len(cells) and not any(path.exists() for path in files.values()):
        raise InputError(f"it holds only paths, and none exists, such as {stored[0]['path']!r}")
    found = read_files(list(map(str, files.values())))
    pages = {row: first for row, (first, *_) in zip(files, found, strict=True)}
    images: list[Any] = []
    problems = {row: page.problem for row, page in pages.items() if page.problem}
    for row, cell in enumerate(stored):
        file = io.BytesIO(cell.get("bytes") or b"")
        try:
            images.append(pages.get(row) or decode(Image.open(file)))
        except Exception as error:  # damaged files raise all sorts in Pillow's decoders
            images.append(EMPTY)
            problems[row] = reason(error)
    return Images(images), problems
