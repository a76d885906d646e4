"""`export`: the cleaned collection, made from the untouched originals."""

import os
import re
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from .._checks import InputError
from .._output import check_folder, drafting, lies_in, move_in, writing_folder
from ._corrections import DROP, KEEP, apply_corrections, read_corrections
from ._digits import Digits
from ._files import printable
from ._load import load
from ._pictures import Page, Pictures, is_picture
from ._readers._tree import CHANGES_HEADER
from ._tables import to_csv

_LIST = "digits.csv"
_LEFT_OUT = "left out: unreadable"
_OTHER_FORMATS = (".csv", ".npy", ".mat", ".parquet", ".xlsx", ".zip")
_LONGEST = 50  # characters in a name; at four bytes each, that fits any file system
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no names on Windows


@dataclass(frozen=True)
class Exported:
    """What `export` wrote.

    Attributes
    ----------
    path, log : Path
        The collection, and the table of changes.
    digits : int
        How many it holds.
    relabelled, dropped, unreadable : int
        How many were relabelled, dropped, and left out because there was no picture to write.
    """

    path: Path
    log: Path
    digits: int
    relabelled: int
    dropped: int
    unreadable: int

    def __str__(self) -> str:
        left = f", {self.unreadable:,} left out as unreadable" if self.unreadable else ""
        return printable(
            f"Wrote {self.digits:,} digits to {self.path}: {self.relabelled:,} relabelled, "
            f"{self.dropped:,} dropped{left}. The changes are in {self.log}."
        )


def export(digits: Any, out: str | os.PathLike, corrections: Any = None) -> Exported:
    """Write a corrected copy of a collection, with its ids, splits, writers and a log of changes.

    The source is never written to, nothing is overwritten, and a failure leaves nothing behind.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
    out : path
        A new folder, or a new file whose name ends in ``.npz``. `load` reads either.
    corrections : path, mapping, DataFrame or a list of these, optional
        A class, "drop" or "keep" for some ids. Of several rounds, later ones win.

    Returns
    -------
    Exported

    Examples
    --------
    >>> import tempfile
    >>> from digitfuzz import load_sample
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     export(load_sample().subset(slice(9)), f"{folder}/clean", {"train-2": "drop"}).digits
    8
    """
    digits = digits if isinstance(digits, Digits) else load(digits)
    out = Path(out).expanduser()
    as_npz = out.suffix.lower() == ".npz"
    log = out.with_suffix(".changes.csv") if as_npz else out / "changes.csv"
    _check_target(out, digits)
    decisions = read_corrections([] if corrections is None else corrections, digits)
    corrected = apply_corrections(digits, decisions)
    clean = corrected.subset(_writable(corrected, as_npz))
    if not len(clean):
        raise InputError("no digits are left to export")
    changes = _changes(digits, decisions, clean)
    log_text = to_csv(changes).encode()
    if as_npz:
        with drafting(out) as draft:
            _write_npz(clean, draft / out.name)
            (draft / log.name).write_bytes(log_text)
            _check_free(out)  # again: writing may have taken minutes
            # An attempt that was killed between the two renames has left this very log.
            if not log.is_file() or log.read_bytes() != log_text:
                _check_free(log)
            move_in(draft, out.parent, out.name)
    else:
        with writing_folder(out, _LIST, lambda: _check_free(out)) as draft:
            _write_folder(clean, draft)
            (draft / log.name).write_bytes(log_text)
    counts = changes["change"].tolist().count
    return Exported(
        out, log, len(clean), counts("relabelled"), counts("dropped"), counts(_LEFT_OUT)
    )


def _check_target(out: Path, digits: Digits) -> None:
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{out}: an export is a folder, or a file whose name ends in .npz")
    folders = {os.path.dirname(page.path) for page in _pages_of(digits) if page}  # noqa: PTH120
    if lies_in(out, [digits.source, *folders]):
        raise InputError(f"{out}: an export is never written into its source; go outside it")
    check_folder(out.parent, "the export")
    _check_free(out)


def _check_free(path: Path) -> None:
    """Refuse all that exists, but an empty folder where a folder is to go."""
    is_room = path.is_dir() and not any(path.glob("[!.]*")) and path.suffix.lower() != ".npz"
    if path.is_symlink() or (path.exists() and not is_room):
        raise InputError(f"{path}: it exists, and is never overwritten; give a new name")


def _writable(digits: Digits, as_npz: bool) -> np.ndarray:
    """A damaged file can be copied, and perhaps mended; anything else needs pixels."""
    return np.array(
        [
            id not in digits.unreadable or (not as_npz and _is_copied(page))
            for id, page in zip(digits.ids.tolist(), _pages_of(digits), strict=True)
        ],
        dtype=bool,
    )


def _changes(before: Digits, decisions: pd.DataFrame, after: Digits) -> pd.DataFrame:
    decided = dict(zip(decisions["id"], decisions["correction"], strict=True))
    old, new = _labels_by_id(before), _labels_by_id(after)
    rows = []
    for id, label in old.items():
        if id not in new:
            rows.append((id, "dropped" if decided.get(id) == DROP else _LEFT_OUT, label, ""))
        elif id in decided:
            rows.append((id, "kept" if decided[id] == KEEP else "relabelled", label, new[id]))
    return pd.DataFrame(rows, columns=CHANGES_HEADER)


def _labels_by_id(digits: Digits) -> dict[str, Any]:
    labels = [""] * len(digits) if digits.labels is None else digits.labels.tolist()
    return dict(zip(digits.ids.tolist(), labels, strict=True))


def _pages_of(digits: Digits) -> list[Page | None]:
    """Return where each digit came from, if from a picture file."""
    return digits.images.pages() if isinstance(digits.images, Pictures) else [None] * len(digits)


def _is_copied(page: Page | None) -> bool:
    """Whether a digit is the whole of a file that is still there, as it lies."""
    return bool(page and page.offset is None and not page.transposed and Path(page.path).is_file())


def _write_npz(digits: Digits, path: Path) -> None:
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


def _write_folder(digits: Digits, folder: Path) -> None:
    """Write a folder a class for other programs, and digits.csv, which is what `load` goes by."""
    names, paths, rounded = _Names(), [], False
    places = zip(digits.ids.tolist(), _pages_of(digits), _folders(digits), strict=True)
    for row, (id, page, place) in enumerate(places):
        (folder / place).mkdir(parents=True, exist_ok=True)
        if page and _is_copied(page):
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
    (folder / _LIST).write_text(to_csv(table), "utf-8", newline="")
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
        self._taken = {_LIST: 1, "changes.csv": 1}

    def new(self, folder: str, text: str, suffix: str = "") -> str:
        stem = re.sub(r"[^\w.-]", "_", text)[:_LONGEST].strip(".") or "_"
        stem = f"_{stem}" if _DEVICES.fullmatch(stem.partition(".")[0]) else stem
        key = f"{folder}{stem}{suffix}".casefold()
        number = self._taken[key] = self._taken.get(key, 0) + 1
        # No stem has a tilde of its own, so a numbered name cannot be taken.
        return f"{folder}{stem}{f'~{number}' if number > 1 else ''}{suffix}"
