"""Collections that are already in memory, in the forms that other libraries give them."""

from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..._checks import InputError
from .._digits import Digits, concatenate, in_one_series, labelled_parts, noting_splits
from .._files import Options, is_path
from .._labels import is_one_hot
from .._names import require_split
from .._pictures import Images, is_readable
from .._tables import as_frame
from ._array_files import from_named
from ._arrays import from_arrays, is_image
from ._columns import with_column
from ._frames import from_frame
from ._picture_files import read_listed


def from_memory(source: Any, options: Options, split: str = "train") -> Digits:
    """Read arrays, a DataFrame, a Bunch or dict, an (x, y) tuple, or (picture, label) pairs."""
    if (frame := as_frame(source)) is not None:
        return from_frame(frame, options, split, Path("DataFrame"))
    if _is_hugging_face(source):
        names = {k: v.names for k, v in source.features.items() if hasattr(v, "names")}
        return from_frame(pd.DataFrame(list(source)), options, split, Path("Dataset"), names)
    if isinstance(source, Mapping):
        if source and all(map(_is_hugging_face, source.values())):
            parts = [from_memory(one, options, require_split(str(k))) for k, one in source.items()]
            return noting_splits(in_one_series(labelled_parts(parts)), map(str, source))
        if "data" in source and "target" in source:  # scikit-learn's Bunch
            images = source.get("images", source["data"])
            return with_column(from_memory(images, options, split), source["target"], Options())
        return from_named(source, options, split, "arrays")
    if not options.has_labels and _is_x_and_y(source):
        digits = from_memory(source[0], replace(options, has_labels=True), split)
        return with_column(digits, source[1], options)
    if isinstance(source, tuple) and len(source) == 2 and all(map(_is_x_and_y, source)):
        train, test = source  # as Keras gives them
        return concatenate([from_memory(train, options), from_memory(test, options, "test")])
    is_array = hasattr(source, "__array__") and not is_path(_first(source))
    if is_array or isinstance(source, Image.Image | Images):
        return from_arrays(source, None, options, split)
    return _from_items(_items(source), options, split)


def _is_hugging_face(source: Any) -> bool:
    return isinstance(getattr(source, "features", None), Mapping)


def _class_names(source: Any) -> list[list[str] | None]:
    """Return, for each item of a PyTorch data set, the classes that its label is an index into."""
    if hasattr(source, "indices") and hasattr(source, "dataset"):  # a Subset
        names = _class_names(source.dataset)
        return [names[row] for row in source.indices]
    if hasattr(source, "cumulative_sizes"):  # a ConcatDataset, whose parts number their own
        return [names for part in source.datasets for names in _class_names(part)]
    # MNIST has classes too, such as "7 - seven", but has no files; its labels are the digits.
    is_folder = hasattr(source, "samples") and getattr(source, "target_transform", None) is None
    return [getattr(source, "classes", None) if is_folder else None] * len(source)


def _items(source: Any) -> list[Any]:
    if isinstance(source, Iterable):
        items = list(source)
    elif isinstance(source, Sized) and hasattr(source, "__getitem__"):  # a PyTorch data set
        items = [source[row] for row in range(len(source))]
    else:
        raise InputError(f"a {type(source).__name__} does not hold pictures; give a path or arrays")
    if not isinstance(source, Sized):
        return items
    pairs = zip(items, _class_names(source), strict=True)
    return [(item[0], names[item[1]]) if names else item for item, names in pairs]


def _from_items(items: list[Any], options: Options, split: str) -> Digits:
    if items and isinstance(items[0], Mapping):  # the rows of a Hugging Face data set
        return from_memory(pd.DataFrame(items), options, split)
    if items and all(map(_is_picture_and_label, items)):
        images, labels = zip(*items, strict=True)
        digits = _from_items(list(images), options, split)
        return with_column(digits, [np.asarray(label).item() for label in labels], options)
    if items and all(map(is_path, items)):
        paths = [Path(item).expanduser().as_posix() for item in items]
        if odd := [path for path in paths if not is_readable(path)]:
            raise InputError(f"{odd[0]}: a list of paths holds pictures only; load this by itself")
        if not any(Path(path).exists() for path in paths):
            raise FileNotFoundError(f"{paths[0]}: no such file")
        return read_listed(Path(), paths, [split] * len(paths), "picture files")[0]
    return from_arrays(items, None, options, split)


def _is_picture_and_label(item: Any) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and (is_path(item[0]) or not _is_scalar(item[0])) and _is_scalar(item[1])


def _is_x_and_y(source: Any) -> bool:
    """Whether this is pictures and their labels, rather than two pictures."""
    if not isinstance(source, tuple) or len(source) != 2:
        return False
    if any(isinstance(part, Image.Image) or _is_scalar(part) or not len(part) for part in source):
        return False
    x, y = source
    first, label = map(_first, source)
    is_picture = is_path(first) or not _is_scalar(first)
    if not is_picture or isinstance(label, Image.Image) or np.ndim(label) > 1:
        return False
    if _is_scalar(label):
        return True
    # Rows of one-hot labels look like a picture, unless they are as many as the pictures.
    if isinstance(y, tuple) or len(x) != len(y):
        return False
    is_labels = len(label) == 1 or is_one_hot(np.asarray(y))
    return is_labels and (is_image(first) or len(first) != len(label))


def _first(items: Any) -> Any:
    if _is_scalar(items) or not len(items):
        return None
    return np.asarray(items.head(1))[0] if hasattr(items, "head") else items[0]


def _is_scalar(value: Any) -> bool:
    return value is None or is_path(value) or np.isscalar(value) or getattr(value, "ndim", 1) == 0
