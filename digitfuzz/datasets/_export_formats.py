"""The two forms of an export: a folder of pictures with their list, and an .npz file."""

import re
import shutil
import warnings
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from PIL import Image

from .._checks import InputError
from ._csv import to_csv
from ._decode import is_picture
from ._digits import Digits
from ._pictures import Page, Pictures

_LONGEST = 50  # characters in a name; at four bytes each, that fits any file system
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no names on Windows


def pages_of(digits: Digits) -> list[Page | None]:
    """Return where each digit came from, if from a picture file."""
    return digits.images.pages() if isinstance(digits.images, Pictures) else [None] * len(digits)


def is_copied(page: Page | None) -> bool:
    """Whether a digit is the whole of a file that is still there, as it lies."""
    return bool(page and page.offset is None and not page.transposed and Path(page.path).is_file())


def write_npz(digits: Digits, path: Path) -> None:
    """Write arrays that NumPy reads without pickle."""
    images = digits.images
    if not isinstance(images, np.ndarray):
        shape = images[0].shape
        if odd := next((image.shape for image in images if image.shape != shape), None):
            raise InputError(
                f"an .npz file needs pictures of one size, and these are {shape[0]}×{shape[1]} and "
                f"{odd[0]}×{odd[1]}; export to a folder"
            )
        images = np.stack(list(images))
    arrays = {"images": images, "labels": digits.labels, "writers": digits.writers}
    arrays |= {"splits": digits.splits, "original_ids": digits.ids}
    np.savez_compressed(path, **{name: one for name, one in arrays.items() if one is not None})


def write_folder(digits: Digits, folder: Path) -> None:
    """Write a folder a class for other programs, and digits.csv, which is what `load` goes by."""
    folder.mkdir()
    names, paths, rounded = _Names(), [], False
    places = zip(digits.ids.tolist(), pages_of(digits), _folders(digits), strict=True)
    for row, (id, page, place) in enumerate(places):
        (folder / place).mkdir(parents=True, exist_ok=True)
        if page and is_copied(page):
            paths.append(names.new(place, Path(page.path).stem, Path(page.path).suffix))
            shutil.copyfile(page.path, folder / paths[-1])
            continue
        image = np.asarray(digits.images[row])
        stored = _storable(image)
        rounded = rounded or not np.array_equal(stored, image)
        stem = PurePosixPath(id).stem if is_picture(id) else PurePosixPath(id).name
        paths.append(names.new(place, stem, ".png" if stored.dtype.kind == "u" else ".tif"))
        Image.fromarray(stored).save(folder / paths[-1])
    columns = {"path": paths, "label": digits.labels, "split": digits.splits}
    columns |= {"writer": digits.writers, "original_id": digits.ids}
    table = pd.DataFrame({name: one for name, one in columns.items() if one is not None})
    (folder / "digits.csv").write_text(to_csv(table), "utf-8", newline="")
    if rounded:
        message = "picture files hold 32 bits, so the values were rounded; .npz keeps them exactly"
        warnings.warn(message, UserWarning, stacklevel=3)


def _folders(digits: Digits) -> list[str]:
    names = _Names()
    labels = ["pictures"] * len(digits) if digits.labels is None else digits.labels.tolist()
    classes = {label: names.new("", str(label)) for label in sorted(set(labels))}
    if (digits.splits == "train").all():
        return [f"{classes[label]}/" for label in labels]
    return [
        f"{split}/{classes[label]}/" for split, label in zip(digits.splits, labels, strict=True)
    ]


def _storable(image: np.ndarray) -> np.ndarray:
    """Return a picture in the smallest type of PNG or TIFF that holds its values."""
    with np.errstate(invalid="ignore"):
        for dtype in (np.uint8, np.uint16, np.int32):
            if np.array_equal(stored := image.astype(dtype), image):
                return stored
    return image.astype(np.float32)


class _Names:
    """Makes names from users' text that are safe and distinct on any file system."""

    def __init__(self) -> None:
        self._taken = {"digits.csv": 1, "changes.csv": 1}

    def new(self, folder: str, text: str, suffix: str = "") -> str:
        stem = re.sub(r"[^\w.-]", "_", text)[:_LONGEST].strip(".") or "_"
        stem = f"_{stem}" if _DEVICES.fullmatch(stem.partition(".")[0]) else stem
        key = f"{folder}{stem}{suffix}".casefold()
        number = self._taken[key] = self._taken.get(key, 0) + 1
        # No stem has a tilde of its own, so a numbered name cannot be taken.
        return f"{folder}{stem}{f'~{number}' if number > 1 else ''}{suffix}"
