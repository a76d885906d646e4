"""`load`, the way in for every collection, and the digits that come with the package."""

import warnings
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from .._checks import InputError, check_number
from ._digits import Digits, fingerprint, noted
from ._files import Options, is_path, printable, reading
from ._pictures import Images, is_readable
from ._readers._picture_files import read_listed

# The other readers are imported where they are used: they need pandas, and a picture does not.


def load(
    source: Any,
    labels: Any = None,
    *,
    transpose: bool = False,
    label_column: str | None = None,
    shape: tuple[int, int] | None = None,
    pattern: str | None = None,
    writers: Any = None,
    by_order: bool = False,
    fields: bool = False,
) -> Digits:
    """Read digits from a folder, a file or memory. docs/data.md lists the formats.

    Parameters
    ----------
    source : path, array, DataFrame, Bunch, (x, y), or pictures, paths or (picture, label) pairs
    labels : array-like, mapping from id, or path, optional
        One label a picture, or one-hot rows. They replace any that the source has.
        None, NaN and "" are missing labels.
    transpose : bool, default=False
        Swap rows and columns, as EMNIST needs.
    label_column : str, optional
        For tables: "first", "last", "one-hot", "none" or a column's name.
    shape : (int, int), optional
        Height and width of pictures that are stored as flat rows. Square by default.
    pattern : str, optional
        For a folder: what its pictures' paths mean, as in "{writer}/{label}/*" or "{label}_*".
    writers : array-like, mapping from id, or path, optional
        Who wrote each digit.
    by_order : bool, default=False
        Take a table of `labels` or `writers` in its order, even if a column names its rows.
    fields : bool, default=False
        The pictures are of numbers, so a table's column `value` wins over its column `label`.

    Returns
    -------
    Digits
        A picture that cannot be read keeps its row, and is listed in `unreadable`.

    Raises
    ------
    ValueError
        If the source is damaged or ambiguous. The message names the file and the cause.

    Warns
    -----
    UserWarning
        For each of the digits' `notices`.

    Examples
    --------
    >>> import numpy as np
    >>> load(np.zeros((3, 28, 28)), ["2", 2.0, 7]).labels
    array([2, 2, 7])
    """
    if shape is not None:
        if np.shape(shape) != (2,):
            raise InputError(f"shape must be (height, width); got {shape!r}")
        for side in shape:
            check_number("each side of shape", side, least=1, whole=True)
        shape = int(shape[0]), int(shape[1])
    options = Options(label_column, shape, labels is not None, bool(fields), bool(transpose))
    given = {"source": source, "labels": labels, "writers": writers}
    paths = {name: _existing(file) for name, file in given.items() if is_path(file)}
    digits = _read(paths.get("source", source), options, pattern, list(paths.values()))
    for what, column in (("label", labels), ("writer", writers)):
        if column is not None:
            from ._readers._columns import with_column

            digits = with_column(digits, column, options, what, by_order)
    if transpose:
        images = digits.images
        images = images.transposed() if isinstance(images, Images) else images.swapaxes(1, 2)
        digits = noted(replace(digits, images=images), notes=["transposed"])
    digits = replace(digits, of_fields=digits.of_fields or options.fields)
    digits = noted(digits, notices=_doubts(digits))
    for notice in digits.notices:
        warnings.warn(notice, UserWarning, stacklevel=2)
    if any(file is not None and name not in paths for name, file in given.items()):
        return digits
    arguments: dict[str, Any] = {name: str(path.absolute()) for name, path in paths.items()}
    arguments |= {"pattern": pattern, "label_column": label_column, "transpose": options.transpose}
    arguments |= {"shape": shape and list(shape), "by_order": bool(by_order)}
    return _with_origin(digits, **arguments, fields=options.fields)


def _with_origin(digits: Digits, **arguments: Any) -> Digits:
    said = {name: value for name, value in arguments.items() if value}
    object.__setattr__(digits, "origin", said | {"fingerprint": fingerprint(digits)})
    return digits


def _existing(source: Any) -> Path:
    if not (path := Path(source).expanduser()).exists():
        raise FileNotFoundError(printable(f"{path}: no such file or folder"))
    return path


def _read(source: Any, options: Options, pattern: str | None, given: list[Path]) -> Digits:
    is_folder = is_path(source) and source.is_dir()
    if pattern is not None and not is_folder:
        raise InputError("a pattern goes with a folder of pictures")
    if not is_path(source):
        from ._readers._memory import from_memory

        return from_memory(source, options)
    with reading(source):
        if is_readable(source.name) and not is_folder:
            digits, _ = read_listed(source.parent, [source.name], ["train"], "one picture file")
        else:
            from ._readers._sources import read_file, read_folder

            if is_folder:
                digits = read_folder(source, options, pattern, given[1:])
            else:
                digits = read_file(source, options)
    return replace(digits, source=printable(str(source)))


def _doubts(digits: Digits) -> list[str]:
    classes = set() if digits.labels is None or digits.of_fields else set(digits.labels.tolist())
    doubt = (
        "the labels run to 10 and none is 0, so 10 may mean 0, as in SVHN, or each may be one too "
        "high, as in LIBSVM's USPS; they are kept as they are"
    )
    return [doubt] if 10 in classes and classes <= set(range(1, 11)) else []


def load_sample() -> Digits:
    """Return the first 600 of each digit of MNIST's training set, binarised and cropped.

    MNIST is by Y. LeCun, C. Cortes and C. Burges, derived from NIST data (CC BY-SA 3.0).

    Returns
    -------
    Digits
        Ink is 255 on 0. The ids are rows of MNIST's training set.

    Examples
    --------
    >>> load_sample()
    <Digits: 6,000 from the bundled sample, 10 classes>
    """
    with files(__package__).joinpath("sample.npz").open("rb") as file, np.load(file) as stored:
        pixels, shapes = np.unpackbits(stored["bits"]) * np.uint8(255), stored["shapes"].astype(int)
        labels, rows = stored["labels"].astype(np.int64), stored["rows"]
    flat = np.split(pixels, shapes.prod(axis=1).cumsum())[:-1]
    digits = Digits(
        Images(map(np.reshape, flat, shapes)),
        labels,
        np.array([f"train-{row}" for row in rows]),
        np.full(len(rows), "train"),
        source="the bundled sample",
        notes=("600 of each digit from MNIST, binarised and cropped to the ink",),
    )
    return _with_origin(digits)
