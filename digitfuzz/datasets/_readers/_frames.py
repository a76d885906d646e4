"""DataFrames, and the Parquet files in which Hugging Face keeps pictures as bytes."""

import io
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..._checks import InputError
from .._digits import Digits, with_splits, with_writers
from .._files import Options, check_size, need
from .._names import WRITER_NAMES, heading
from .._pictures import EMPTY, Pictures, decode, reason
from .._tables import frame_rows
from ._arrays import from_arrays
from ._path_lists import label_column, lists_pictures, read_path_list
from ._pixel_tables import read_frame


def from_frame(frame: pd.DataFrame, options: Options, split: str, path: Path) -> Digits:
    """Read a table with a column of pictures, a column of their paths, or a column a pixel."""
    first = frame.iloc[0].tolist() if len(frame) else []
    holders = [i for i, cell in enumerate(first) if _holds_picture(cell)]
    if len(holders) > 1:
        names = " or ".join(str(frame.columns[i]) for i in holders[:5])
        raise InputError(f"the column {names} could be the pictures; keep only one")
    if holders:
        return _from_picture_column(frame, holders[0], options, split, path.name)
    if lists_pictures(list(frame_rows(frame[:1]))):
        return read_path_list(list(frame_rows(frame)), path, options, split)
    return read_frame(frame, options, split, path.name)


def read_parquet(path: Path, options: Options, split: str) -> Digits:
    """Read a Parquet file. Classes get the names that Hugging Face stored for them."""
    parquet = need("pyarrow.parquet", "parquet")
    with path.open("rb") as file:
        try:
            stored = parquet.ParquetFile(file)
            groups = map(stored.metadata.row_group, range(stored.num_row_groups))
            check_size(sum(group.total_byte_size for group in groups))
            table = stored.read()
        except OSError as error:
            raise InputError(f"truncated or damaged ({error})") from None
    frame = table.to_pandas()
    about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    for column, feature in about.get("info", {}).get("features", {}).items():
        if column in frame and isinstance(feature, dict) and "names" in feature:
            frame[column] = frame[column].map(dict(enumerate(feature["names"])))
            if frame[column].isna().all():  # a split whose labels are withheld has -1 throughout
                del frame[column]
    return from_frame(frame, options, split, path)


def _holds_picture(cell: Any) -> bool:
    is_stored = isinstance(cell, Mapping) and "bytes" in cell
    return is_stored or isinstance(cell, bytes | Image.Image) or np.size(cell) > 4


def _from_picture_column(
    frame: pd.DataFrame, at: int, options: Options, split: str, name: str
) -> Digits:
    header = [heading(str(column)) for column in frame.columns]
    writer_at = next((i for i, cell in enumerate(header) if cell in WRITER_NAMES), None)
    split_at = header.index("split") if "split" in header else None
    others = [i for i in range(len(header)) if i not in (at, writer_at, split_at)]
    label_at = label_column(header, others, options)
    images, problems = _pictures(frame.iloc[:, at].tolist())
    labels = None if label_at is None else frame.iloc[:, label_at]
    digits = from_arrays(images, labels, options, split, name)
    digits = replace(
        digits, unreadable={str(digits.ids[row]): why for row, why in problems.items()}
    )
    if writer_at is not None:
        digits = with_writers(digits, ["" if pd.isna(w) else w for w in frame.iloc[:, writer_at]])
    return digits if split_at is None else with_splits(digits, frame.iloc[:, split_at].tolist())


def _pictures(cells: list[Any]) -> tuple[Any, dict[int, str]]:
    """Return the pictures, and why each row that cannot be decoded cannot."""
    if not isinstance(cells[0], bytes | Mapping):
        nested = isinstance(cells[0], np.ndarray) and cells[0].dtype == object  # Arrow's lists
        return [np.stack(cell) for cell in cells] if nested else cells, {}
    images, problems = [], {}
    for row, cell in enumerate(cells):
        try:
            data = cell["bytes"] if isinstance(cell, Mapping) else cell
            with Image.open(io.BytesIO(data)) as image:
                images.append(decode(image))
        except Exception as error:  # damaged files raise all sorts in Pillow's decoders
            images.append(EMPTY)
            problems[row] = reason(error, "")
    return Pictures(images), problems
