"""`export`: the cleaned collection, made from the untouched originals."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from .._checks import InputError
from .._output import check_folder, drafting, lies_in, move_in, writing_folder
from ._corrections import DROP, KEEP, apply_corrections, given_labels, read_corrections
from ._digits import Digits, typed_values, with_labels
from ._files import printable
from ._load import load
from ._names import LABELLED_BY, VALUE_NAME
from ._pictures import Page, is_picture
from ._readers._tree import CHANGES_HEADER
from ._tables import to_csv

_LIST, _FIELD_LIST = "digits.csv", "fields.csv"
# The suffixes that torchvision's ImageFolder reads.
_PLAIN = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".pgm", ".ppm")
_LEFT_OUT = "left out: unreadable"
_COUNTED = {name: name for name in ("relabelled", "dropped", "labelled", "read")}
_COUNTED["unreadable"] = _LEFT_OUT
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
    labelled, read : int
        Of digits that came without labels, how many a person labelled and how many a model read.
    notes : tuple of str
        How the copy differs from the source in other ways.
    """

    path: Path
    log: Path
    digits: int
    relabelled: int
    dropped: int
    unreadable: int
    labelled: int = 0
    read: int = 0
    notes: tuple[str, ...] = ()
    _noun: str = field(default="digits", repr=False)

    def __str__(self) -> str:
        labels = f"{self.relabelled:,} relabelled"
        if self.labelled or self.read:
            labels = f"{self.labelled:,} labelled by a person, {self.read:,} read but not checked"
        left = f", {self.unreadable:,} left out as unreadable" if self.unreadable else ""
        wrote = (
            f"Wrote {self.digits:,} {self._noun} to {self.path}: {labels}, "
            f"{self.dropped:,} dropped{left}. The changes are in {self.log}."
        )
        return printable("\n".join([wrote, *(f"Note: {note}." for note in self.notes)]))


def export(
    digits: Any,
    out: str | os.PathLike,
    corrections: Any = None,
    *,
    readings: Mapping[str, Any] | pd.Series | None = None,
    fields: bool = False,
) -> Exported:
    """Write a corrected copy of a collection, as `digitfuzz.export` does, but without any model.

    Parameters
    ----------
    digits : Digits, or anything that `load` takes
    out : path
        A new folder, or a new file whose name ends in ``.npz``. `load` reads either.
    corrections : path, mapping, DataFrame or a list of these, optional
        A class, "drop" or "keep" for some ids. Of several rounds, later ones win.
    readings : mapping from id to class, optional
        For digits without labels: a model's readings, which label those that no person has.
    fields : bool, default=False
        The labels are values of fields, as they are anyway if the source calls them "value".

    Returns
    -------
    Exported
    """
    digits = digits if isinstance(digits, Digits) else load(digits)
    out = Path(out).expanduser()
    as_npz = out.suffix.lower() == ".npz"
    log = out.with_suffix(".changes.csv") if as_npz else out / "changes.csv"
    _check_target(out, digits)
    fields = fields or digits.of_fields
    rounds = [] if corrections is None else corrections
    decisions = read_corrections(rounds, digits, readings, fields)
    clean, given = apply_corrections(digits, decisions, fields), given_labels(decisions)
    clean, labelled_by = clean.subset(_writable(clean, as_npz)), None
    if digits.labels is None and (given or readings is not None):
        clean = _labelled(clean, given, readings)
        labelled_by = np.where(np.isin(clean.ids, list(given)), "person", "model")
    if not len(clean):
        raise InputError("no digits are left to export")
    columns = {"label": clean.labels, "split": clean.splits, "writer": clean.writers}
    columns |= {"original_id": clean.ids, LABELLED_BY: labelled_by}
    changes = _changes(digits, decisions, clean, fields)
    log_text = to_csv(changes).encode()
    notes = [note for note in (*digits.notes, *digits.notices) if note.endswith(" test split")]
    if as_npz:
        _write_npz(clean, columns, out, log, log_text, fields)
    else:
        listing = _FIELD_LIST if fields else _LIST
        with writing_folder(out, listing, lambda: _check_free(out)) as draft:
            paths, converted = _write_pictures(clean, draft, fields)
            (draft / listing).write_bytes(_listing(paths, clean, columns, fields))
            (draft / log.name).write_bytes(log_text)
        if converted:
            notes.append(
                f"so that other programs can read them, {converted:,} became 8-bit grey PNG"
            )
    counts = {name: changes["change"].tolist().count(word) for name, word in _COUNTED.items()}
    noun = "fields" if fields else "digits"
    return Exported(out, log, len(clean), notes=tuple(notes), _noun=noun, **counts)


def _check_target(out: Path, digits: Digits) -> None:
    if out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{out}: an export is a folder, or a file whose name ends in .npz")
    folders = {os.path.dirname(page.path) for page in digits.pages() if page}  # noqa: PTH120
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
            id not in digits.unreadable or (not as_npz and _is_whole_file(page))
            for id, page in zip(digits.ids.tolist(), digits.pages(), strict=True)
        ],
        dtype=bool,
    )


def _labelled(digits: Digits, given: dict[str, str], readings: Any) -> Digits:
    """Label digits as a person or else a model said. One that the model could not read goes."""
    read = {} if readings is None else {id: k for id, k in readings.items() if pd.notna(k)}
    labels = read | given
    known = np.array([id in labels for id in digits.ids.tolist()], bool)
    if readings is None and not known.all():
        raise InputError(
            f"{np.sum(~known):,} digits would have no label; give a model's readings= for them"
        )
    digits = digits.subset(known)
    return with_labels(digits, [labels[id] for id in digits.ids.tolist()])


def _changes(before: Digits, decisions: pd.DataFrame, after: Digits, fields: bool) -> pd.DataFrame:
    decided = dict(zip(decisions["id"], decisions["correction"], strict=True))
    old, new = _labels_by_id(before, fields), _labels_by_id(after, fields)
    rows = []
    for id, label in old.items():
        if id not in new:
            rows.append((id, "dropped" if decided.get(id) == DROP else _LEFT_OUT, label, ""))
        elif before.labels is None and after.labels is not None:
            rows.append((id, "read" if decided.get(id, KEEP) == KEEP else "labelled", "", new[id]))
        elif id in decided:
            change = "kept" if str(label) == str(new[id]) else "relabelled"
            rows.append((id, change, label, new[id]))
    return pd.DataFrame(rows, columns=CHANGES_HEADER)


def _labels_by_id(digits: Digits, fields: bool) -> dict[str, Any]:
    labels = typed_values(digits) if fields or digits.labels is None else digits.labels.tolist()
    return dict(zip(digits.ids.tolist(), labels, strict=True))


def _write_npz(
    digits: Digits, columns: dict[str, Any], out: Path, log: Path, log_text: bytes, fields: bool
) -> None:
    """Write arrays that NumPy reads without pickle, and the log beside them."""
    if fields:
        raise InputError("fields are exported to a folder, not to an .npz file")
    images = digits.images
    if not isinstance(images, np.ndarray):
        shape = images[0].shape
        if odd := next((image.shape for image in images if image.shape != shape), None):
            raise InputError(
                f"an .npz file needs pictures of one size, and these are {shape[0]}×{shape[1]} and "
                f"{odd[0]}×{odd[1]}; export to a folder"
            )
        images = np.stack(list(images))
    arrays = {k if k == LABELLED_BY else f"{k}s": v for k, v in columns.items() if v is not None}
    with drafting(out) as draft:
        with (draft / out.name).open("wb") as file:  # given a name, NumPy adds .npz to .NPZ
            np.savez_compressed(file, images=images, **arrays)
        (draft / log.name).write_bytes(log_text)
        _check_free(out)  # again: writing may have taken minutes
        # An attempt that was killed between the two renames has left this very log.
        if log.is_symlink() or not log.is_file() or log.read_bytes() != log_text:
            _check_free(log)
        move_in(draft, out.parent, out.name)


def _write_pictures(digits: Digits, folder: Path, fields: bool) -> tuple[list[str], int]:
    """Write a folder a class. Return the paths, and how many files or tones had to be changed."""
    names, paths, converted = _Names(), [], 0
    places = zip(digits.ids.tolist(), digits.pages(), _folders(digits, fields), strict=True)
    for row, (id, page, place) in enumerate(places):
        (folder / place).mkdir(parents=True, exist_ok=True)
        if page and _is_copied(page):
            paths.append(names.new(place, Path(page.path).stem, Path(page.path).suffix))
            shutil.copyfile(page.path, folder / paths[-1])
            continue
        image = np.asarray(digits.images[row])
        stored = _eight_bits(image)
        converted += _is_whole_file(page) or not np.array_equal(stored, image)
        stem = PurePosixPath(id).stem if is_picture(id) else PurePosixPath(id).name
        paths.append(names.new(place, stem, ".png"))
        Image.fromarray(stored).save(folder / paths[-1])
    return paths, converted


def _listing(paths: list[str], digits: Digits, columns: dict[str, Any], fields: bool) -> bytes:
    """Return the table that `load` goes by."""
    table = pd.DataFrame({"path": paths} | {k: v for k, v in columns.items() if v is not None})
    if fields and digits.labels is not None:
        table = table.assign(label=typed_values(digits)).rename(columns={"label": VALUE_NAME})
    return to_csv(table).encode()


def _is_whole_file(page: Page | None) -> bool:
    """Whether a digit is the whole of a file that is still there, as it lies."""
    return bool(page and page.offset is None and not page.transposed and Path(page.path).is_file())


def _is_copied(page: Page) -> bool:
    """Whether other programs, such as torchvision's ImageFolder, read the file just as we do."""
    if not _is_whole_file(page):
        return False
    return bool(page.problem) or (page.path.lower().endswith(_PLAIN) and page.is_plain())


def _folders(digits: Digits, fields: bool) -> list[str]:
    names = _Names()
    labels = (
        ["pictures"] * len(digits) if fields or digits.labels is None else digits.labels.tolist()
    )
    classes = {label: names.new("", str(label)) for label in sorted(set(labels))}
    if (digits.splits == "train").all():
        return [f"{classes[label]}/" for label in labels]
    return [
        f"{split}/{classes[label]}/" for split, label in zip(digits.splits, labels, strict=True)
    ]


def _eight_bits(image: np.ndarray) -> np.ndarray:
    """Return tones from 0 to 255: as they are if they are such, or else stretched to that range."""
    image = image.astype(float)
    low, high = min(image.min(), 0), max(image.max(), 1)
    if low < 0 or not 1 < high <= 255 or (image % 1).any():
        image = (image - low) * (255 / (high - low))
    return np.rint(image).astype(np.uint8)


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
