"""Arrays: in memory, and in IDX, .npy and .npz files."""

import math
import re
import struct
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ._digits import Digits, concatenate, numbered
from ._files import (
    LABEL_NAMES,
    MOST_PIXELS,
    Options,
    check_size,
    open_bytes,
    reading,
    split_of,
    words,
)
from ._labels import is_one_hot
from ._pictures import Pictures, is_picture, to_grey
from ._tables import picture_shape

_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_IMAGE_NAMES = {"images", "image", "x", "data", "idx3"}
_LABEL_NAMES = LABEL_NAMES | {"targets", "idx1"}


def from_arrays(
    images: Any, labels: Any, options: Options, split: str = "train", name: str = "arrays"
) -> Digits:
    """Make digits from an array of pictures, or from a sequence of pictures of any sizes."""
    if isinstance(images, Image.Image):
        images = [images]
    if (
        isinstance(images, list | tuple)
        and len(images)
        and (isinstance(images[0], Image.Image) or np.ndim(images[0]) > 1)
    ):
        images, note = Pictures(map(_one_picture, images)), f"{name}: separate pictures"
    elif isinstance(images, Pictures):
        note = f"{name}: separate pictures"
    else:
        images = _stack(np.asarray(images), options)
        note = f"{name}: {images.shape[1]}×{images.shape[2]}, {images.dtype}"
    return numbered(images, None if labels is None else _labels(np.asarray(labels)), split, note)


def is_array_file(path: Path) -> bool:
    """Whether a file is .npy or, by its name, IDX."""
    name = path.name.lower()
    return not is_picture(name) and bool(re.search(r"\.npy$|idx\d?([-._]|$)|ubyte", name))


def pair_up(names: Iterable[str]) -> dict[str, str | None]:
    """Match each name of images with the name of its labels, which differs only in that word."""
    roles: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
    for name in names:
        said = words(name)
        rest = tuple(
            w
            for w in said
            if w not in _IMAGE_NAMES | _LABEL_NAMES | {"gz", "npy", "idx", "ubyte", "idx2", "int"}
        )
        roles.setdefault(rest, ([], []))[holds_labels(name)].append(name)
    pairs = [(images, labels) for images, labels in roles.values() if images]
    for rivals in chain.from_iterable(pairs):
        # A file and its own .gz often lie side by side.
        if len({tuple(w for w in words(name) if w != "gz") for name in rivals}) > 1:
            role = "labels" if holds_labels(rivals[0]) else "pictures"
            raise ValueError(f"{' or '.join(rivals)} could be the {role}; keep only one")
    return {images[0]: labels[0] if labels else None for images, labels in pairs}


def holds_labels(name: str) -> bool:
    """Whether an array's name is that of labels."""
    return bool(_LABEL_NAMES.intersection(words(name)))


def read_array_files(images: Path, labels: Path | None, options: Options, split: str) -> Digits:
    """Read a file of images, and the file of their labels if there is one."""
    pixels = _read_array(images)
    values = None if labels is None else _read_array(labels)
    kind = "NumPy array" if images.suffix.lower() == ".npy" else "IDX"
    with reading(images if labels is None else f"{images} and {labels.name}"):
        return from_arrays(pixels, values, options, split, f"{images.name}: {kind}")


def read_column_array(path: Path, what: str) -> np.ndarray:
    """Read an array of labels or writers."""
    if path.suffix.lower() != ".npz":
        return _read_array(path)
    with np.load(path) as archive:
        return archive[archive.files[0]]


def read_npz(path: Path, options: Options, split: str) -> Digits:
    """Read `images` and `labels`, Keras's four arrays, or others that are named as clearly."""
    with zipfile.ZipFile(path) as packed:
        check_size(sum(member.file_size for member in packed.infolist()))
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        names = [
            name
            for name in archive
            if (_IMAGE_NAMES | _LABEL_NAMES).intersection(words(name)) or len(archive) == 1
        ]
        pairs = pair_up(names)
        splits = {split_of(name) or split: name for name in pairs}
        if not pairs or len(splits) < len(pairs):
            raise ValueError(
                f"it holds {', '.join(archive) or 'nothing'}; expected images and labels, or "
                "x_train, y_train, x_test and y_test"
            )
        parts = []
        for part, name in sorted(splits.items(), reverse=True):
            pixels, labels = (key and _no_pickle(archive.get, key) for key in (name, pairs[name]))
            parts.append(from_arrays(pixels, labels, options, part, f"{path.name}: {name}"))
        unused = set(archive) - set(pairs) - set(pairs.values())
    if len({part.labels is None for part in parts}) > 1:
        raise ValueError("one of its splits has labels and the other has none")
    return replace(
        concatenate(parts),
        skipped=tuple(f"{path.name}: the array {name}" for name in sorted(unused)),
    )


def _no_pickle(read: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    try:
        return np.asarray(read(*args, **kwargs))
    except MemoryError:
        raise ValueError("damaged: its header promises more than it can hold") from None
    except ValueError as error:
        if "pickle" in str(error):
            raise ValueError(
                "it holds pickled Python objects, which are never read; save plain arrays"
            ) from None
        raise ValueError(f"truncated or damaged ({error})") from None


def _read_array(path: Path) -> np.ndarray:
    with reading(path), open_bytes(path) as file:
        if path.suffix.lower() == ".npy":
            check_size(path.stat().st_size)
            return _no_pickle(np.lib.format.read_array, file, allow_pickle=False)
        head = file.read(4)
        if len(head) < 4 or head[:2] != b"\0\0" or head[2] not in _IDX_TYPES or not head[3]:
            packed = head.startswith(b"\x1f\x8b")
            raise ValueError(
                "it is gzipped, so its name must end in .gz" if packed else "not an IDX file"
            )
        if len(sizes := file.read(4 * head[3])) < 4 * head[3]:
            raise ValueError("truncated within its header")
        shape, dtype = struct.unpack(f">{head[3]}I", sizes), np.dtype(_IDX_TYPES[head[2]])
        check_size(size := math.prod(shape) * dtype.itemsize)
        data = file.read(size)
        if len(data) < size:
            raise ValueError(
                f"truncated: its header promises {size:,} bytes, and {len(data):,} follow"
            )
        if file.read(1):
            raise ValueError(f"it is longer than the {size:,} bytes that its header promises")
        return np.frombuffer(data, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def _stack(array: np.ndarray, options: Options) -> np.ndarray:
    """Return (n, height, width) from flat rows, or from pictures with or without channels."""
    if array.dtype.kind not in "buif" or not 2 <= array.ndim <= 4 or not array.size:
        raise ValueError(
            f"an array of shape {array.shape} and type {array.dtype} does not hold pictures"
        )
    if array.dtype.kind == "f" and not (finite := np.isfinite(array)).all():
        raise ValueError(f"picture {np.argwhere(~finite)[0, 0]} contains NaN or infinity")
    if array.ndim == 2:
        if options.shape == array.shape:
            return array[None]
        if array.shape[0] == array.shape[1] and not options.shape:
            raise ValueError(
                f"shape {array.shape} could be one picture or many flat ones; put one picture in "
                "a list, or give --shape HEIGHTxWIDTH"
            )
        return array.reshape(len(array), *picture_shape(array.shape[1], options))
    if array.ndim == 4:
        array = np.moveaxis(array, 1, 3) if array.shape[1] <= 4 < array.shape[3] else array
        return (
            array[..., 0]
            if array.shape[3] == 1
            else np.array([_one_picture(picture) for picture in array])
        )
    n, height, width = array.shape
    if options.shape != (height, width) and (
        width <= 4 < height or (n == height and width > 2 * height)
    ):
        raise ValueError(
            f"shape {array.shape} does not look like (pictures, height, width); if it is, give "
            f"--shape {height}x{width}"
        )
    if height * width > MOST_PIXELS:
        raise ValueError(f"its pictures exceed the limit of {MOST_PIXELS:,} pixels")
    return array


def _one_picture(picture: Any) -> np.ndarray:
    if isinstance(picture, Image.Image):
        return to_grey(ImageOps.exif_transpose(picture))
    array = np.asarray(picture)
    if array.dtype.kind not in "buif" or not (
        array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    ):
        raise ValueError(f"an array of shape {array.shape} and type {array.dtype} is not a picture")
    if not np.isfinite(array).all():
        raise ValueError("a picture contains NaN or infinity")
    if array.ndim == 2 or array.shape[2] == 1:
        return array.reshape(array.shape[:2])
    if array.dtype != np.uint8:
        low = min(float(array.min()), 0)
        array = np.rint((array - low) * (255 / (float(array.max()) - low or 1))).astype(np.uint8)
    return to_grey(Image.fromarray(array))


def _labels(values: np.ndarray) -> list[Any]:
    if values.ndim == 2 and is_one_hot(values):
        values = values.argmax(axis=1)
    if values.ndim == 0 or max(values.shape) != values.size > 0:
        raise ValueError(f"labels of shape {values.shape} are neither one a picture nor one-hot")
    labels = values.ravel().tolist()
    for row, label in enumerate(labels):
        if label is None or str(label) in ("", "nan", "<NA>"):
            raise ValueError(f"picture {row} has no label")
    return labels
