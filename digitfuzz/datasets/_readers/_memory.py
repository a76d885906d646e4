"""Collections that are already in memory, in the forms that other libraries give them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from ..._checks import InputError
from .._digits import Digits, combine, concatenate, in_one_series, noting_splits
from .._files import Options
from .._labels import is_one_hot
from .._names import require_split
from .._pictures import Images
from .._tables import as_frame
from ._array_files import from_named
from ._arrays import from_arrays, is_image
from ._columns import with_column
from ._frames import from_frame, from_indexed_frame


def from_memory(source: Any, options: Options, split: str = "train") -> Digits:
    """Read arrays, a DataFrame, a Bunch or dict, an (x, y) tuple, or (picture, label) pairs."""
    if (frame := as_frame(source)) is not None:
        return from_frame(frame, options, split, Path("DataFrame"))
    if _is_hugging_face(source):
        names = {k: v.names for k, v in source.features.items() if hasattr(v, "names")}
        return from_indexed_frame(
            pd.DataFrame(list(source)), names, options, split, Path("Dataset")
        )
    if isinstance(source, Mapping):
        if source and all(map(_is_hugging_face, source.values())):
            parts = [
                from_memory(part, options, require_split(str(k))) for k, part in source.items()
            ]
            return noting_splits(combine(parts, [], in_one_series), map(str, source))
        if "data" in source and "target" in source:  # scikit-learn's Bunch
            images = source.get("images", source["data"])
            return with_column(from_memory(images, options, split), source["target"])
        return from_named(source, source.get, options, split, "arrays")
    if not options.has_labels and _is_x_and_y(source):
        return with_column(from_memory(source[0], options, split), source[1])
    if isinstance(source, tuple) and len(source) == 2 and all(map(_is_x_and_y, source)):
        train, test = source  # as Keras gives them
        return concatenate([from_memory(train, options), from_memory(test, options, "test")])
    if isinstance(source, Image.Image | Images) or hasattr(source, "__array__"):
        return from_arrays(source, None, options, split)
    return _from_items(_items(source), _folder_names(source), options, split)


def _is_hugging_face(source: Any) -> bool:
    return isinstance(getattr(source, "features", None), Mapping)


def _folder_names(source: Any) -> list[str] | None:
    """Return the classes that the labels of torchvision's ImageFolder are indices into."""
    while hasattr(source, "indices") and hasattr(source, "dataset"):  # a Subset
        source = source.dataset
    # Its MNIST has classes too, such as "7 - seven", but has no files; its labels are the digits.
    has_folders = hasattr(source, "samples") or hasattr(source, "imgs")
    is_remapped = getattr(source, "target_transform", None) is not None
    return getattr(source, "classes", None) if has_folders and not is_remapped else None


def _items(source: Any) -> list[Any]:
    if isinstance(source, Iterable):
        return list(source)
    if hasattr(source, "__len__") and hasattr(source, "__getitem__"):  # a PyTorch data set
        return [source[row] for row in range(len(source))]
    raise InputError(f"a {type(source).__name__} does not hold pictures; give a path or arrays")


def _from_items(items: list[Any], names: list[str] | None, options: Options, split: str) -> Digits:
    if items and isinstance(items[0], Mapping):  # the rows of a Hugging Face data set
        return from_memory(pd.DataFrame(items), options, split)
    if items and all(map(_is_picture_and_label, items)):
        images, labels = zip(*items, strict=True)
        found = [np.asarray(label).item() for label in labels]
        return from_arrays(images, [names[k] for k in found] if names else found, options, split)
    return from_arrays(items, None, options, split)


def _is_picture_and_label(item: Any) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and not _is_scalar(item[0]) and _is_scalar(item[1])


def _is_x_and_y(source: Any) -> bool:
    """Whether this is pictures and their labels, rather than two pictures."""
    if not isinstance(source, tuple) or len(source) != 2:
        return False
    if any(isinstance(part, Image.Image) or _is_scalar(part) or not len(part) for part in source):
        return False
    x, y = source
    first, label = (
        np.asarray(part.head(1))[0] if hasattr(part, "head") else part[0] for part in source
    )
    if _is_scalar(first) or isinstance(label, Image.Image) or np.ndim(label) > 1:
        return False
    if _is_scalar(label):
        return True
    # Rows of one-hot labels look like a picture, unless they are as many as the pictures.
    if isinstance(y, tuple) or len(x) != len(y):
        return False
    is_labels = len(label) == 1 or is_one_hot(np.asarray(y))
    return is_labels and (is_image(first) or len(first) != len(label))


def _is_scalar(value: Any) -> bool:
    return np.isscalar(value) or value is None or getattr(value, "ndim", None) == 0
