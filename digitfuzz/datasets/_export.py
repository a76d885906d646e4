"""The writer of a cleaned collection, which is made from the untouched originals."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from .._checks import InputError
from .._output import check_folder, drafting, lies_in, move_in, writing_folder
from ._digits import Digits, typed_values
from ._files import printable
from ._labels import as_labels, label_text
from ._names import CHANGES_HEADER, LABELLED_BY, ORIGINAL_ID, OWN_TABLE, heading, split_of
from ._pictures import is_picture
from ._tables import to_csv

_LOG = "changes.csv"
_LEFT_OUT = "left out: unreadable"
_OTHER_FORMATS = (".csv", ".npy", ".mat", ".parquet", ".xlsx", ".zip")
_LONGEST = 50  # characters in a name; at four bytes each, that fits any file system
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no names on Windows


@dataclass(frozen=True)
class Layout:
    """How a kind of case is exported."""

    noun: str  # in the plural
    listing: str  # the name of the table that lists the pictures
    label_column: str
    by_class: bool  # whether labels are classes, each with a folder, or are kept as typed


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
        How many were relabelled, dropped, and left out because their picture could not be read.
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
        counts = {
            "relabelled": self.relabelled,
            "labelled by a person": self.labelled,
            "read but not checked": self.read,
            "dropped": self.dropped,
            "left out as unreadable": self.unreadable,
        }
        changes = ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) or "none changed"
        wrote = f"Wrote {self.digits:,} {self._noun} to {self.path}: {changes}. See {self.log}."
        return printable("\n".join([wrote, *(f"Note: {note}." for note in self.notes)]))


def write_export(
    source: Digits, labels: pd.DataFrame, out: str | os.PathLike, layout: Layout
) -> Exported:
    """Write a copy of a collection, as a new folder or .npz file, with other labels.

    `labels` has a row for each digit, in their order: `id`, `label` (text; "" for none),
    `dropped`, and `labelled_by` ("person", "model" or "source").
    """
    out = Path(out).expanduser()
    _check_target(out, source)
    if layout.by_class:
        labels = labels.assign(label=labels["label"].map(label_text))
    kept = ~(labels["dropped"] | labels["id"].isin(list(source.unreadable))).to_numpy(bool)
    if not kept.any():
        raise InputError(f"no {layout.noun} are left to export")
    clean, changes = source.subset(kept), _changes(source, labels, layout)
    ours, log_text = _our_columns(clean, labels[kept], layout), to_csv(changes).encode()
    converted = 0
    if out.suffix.lower() == ".npz":
        log = out.with_suffix(f".{_LOG}")
        _write_npz(_arrays(clean, ours, layout), out, log, log_text)
    else:
        log = out / _LOG
        with writing_folder(out, layout.listing, lambda: _check_free(out)) as draft:
            paths, converted = _write_pictures(clean, ours[layout.label_column], draft, layout)
            table = _listing(clean, {"path": paths} | ours, layout)
            (draft / layout.listing).write_bytes(to_csv(table).encode())
            (draft / _LOG).write_bytes(log_text)
    count = changes["change"].tolist().count
    note = f"so that other programs can read them, {converted:,} became 8-bit grey PNG"
    return Exported(
        out,
        log,
        len(clean),
        relabelled=count("relabelled"),
        dropped=count("dropped"),
        unreadable=count(_LEFT_OUT),
        labelled=count("labelled"),
        read=count("read"),
        notes=(note,) if converted else (),
        _noun=layout.noun,
    )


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


def _changes(source: Digits, labels: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    rows = []
    for row, typed in zip(labels.itertuples(), typed_values(source), strict=True):
        old = label_text(typed) if layout.by_class else typed
        by_person = row.labelled_by == "person"
        if row.dropped or row.id in source.unreadable:
            rows.append((row.id, "dropped" if row.dropped else _LEFT_OUT, old, ""))
        elif row.label != old:
            change = "relabelled" if old else "labelled" if by_person else "read"
            rows.append((row.id, change, old, row.label))
        elif by_person:
            rows.append((row.id, "kept", old, old))
    return pd.DataFrame(rows, columns=CHANGES_HEADER)


def _our_columns(digits: Digits, labels: pd.DataFrame, layout: Layout) -> dict[str, list[str]]:
    """Return what every export says of each digit, whatever its source."""
    # What a model read in an earlier export does not become the source's word by another.
    earlier = digits.columns.get(LABELLED_BY, [""] * len(digits))
    rows = zip(labels["label"], labels["labelled_by"], earlier, strict=True)
    return {
        layout.label_column: labels["label"].tolist(),
        "split": digits.splits.tolist(),
        **({} if digits.writers is None else {"writer": digits.writers.tolist()}),
        ORIGINAL_ID: digits.ids.tolist(),
        LABELLED_BY: [label and ((by == "source" and was) or by) for label, by, was in rows],
    }


def _listing(digits: Digits, ours: dict[str, list[str]], layout: Layout) -> pd.DataFrame:
    """Return the user's own table with the new paths and labels, and then the rest of ours."""
    roles = {
        name: layout.label_column if role == "label" else role
        for role, name in digits.roles.items()
    }
    missing, table = {heading(name): name for name in ours}, {}
    for name, cells in digits.columns.items():
        twin = missing.get(heading(name), "")
        if name in roles or twin in (ORIGINAL_ID, LABELLED_BY):
            table[name] = ours[roles.get(name, twin)]
        elif twin and list(map(split_of if twin == "split" else label_text, cells)) != ours[twin]:
            table[f"source_{name}"] = list(cells)  # it has our name, and says something else
            continue
        else:
            table[name] = list(cells)
        missing.pop(heading(name), None)
    return pd.DataFrame(table | {name: ours[name] for name in missing.values()})


def _arrays(digits: Digits, ours: dict[str, list[str]], layout: Layout) -> dict[str, np.ndarray]:
    """Return arrays that NumPy reads without pickle."""
    if not layout.by_class:
        raise InputError(f"{layout.noun} are exported to a folder, not to an .npz file")
    images = digits.images
    if not isinstance(images, np.ndarray):
        shape = images[0].shape
        if odd := next((image.shape for image in images if image.shape != shape), None):
            raise InputError(
                f"an .npz file needs pictures of one size, and these are {shape[0]}×{shape[1]} and "
                f"{odd[0]}×{odd[1]}; export to a folder"
            )
        images = np.stack(list(images))
    arrays = {k if k == LABELLED_BY else f"{k}s": np.array(v) for k, v in ours.items()}
    arrays |= {"images": images, "labels": as_labels(ours[layout.label_column])}
    said = (*digits.roles.values(), *ours)
    own = {k or "index": v.astype(str) for k, v in digits.columns.items() if k not in said}
    if own:
        arrays[OWN_TABLE] = np.rec.fromarrays(
            list(own.values()), [(k, v.dtype) for k, v in own.items()]
        )
    return arrays


def _write_npz(arrays: dict[str, Any], out: Path, log: Path, log_text: bytes) -> None:
    with drafting(out) as draft:
        with (draft / out.name).open("wb") as file:  # given a name, NumPy adds .npz to .NPZ
            np.savez_compressed(file, **arrays)
        (draft / log.name).write_bytes(log_text)
        _check_free(out)  # again: writing may have taken minutes
        # An attempt that was killed between the two renames has left this very log.
        if log.is_symlink() or not log.is_file() or log.read_bytes() != log_text:
            _check_free(log)
        move_in(draft, out.parent, out.name)


def _write_pictures(
    digits: Digits, labels: list[str], folder: Path, layout: Layout
) -> tuple[list[str], int]:
    """Return the paths, and how many files or tones had to be changed."""
    from ._portable import as_png, portable_copy  # each kind's `Layout` must not wait for it

    names, paths, converted = _Names(layout.listing, _LOG), [], 0
    if layout.by_class and any(labels):
        # One without a label lies beside the class folders, where no program takes it for a class.
        homes = {label: label and f"{names.new('', label)}/" for label in sorted(set(labels))}
    else:
        homes = dict.fromkeys(labels, "pictures/")
    has_splits = "test" in digits.splits
    for row, (id, page) in enumerate(zip(digits.ids.tolist(), digits.pages(), strict=True)):
        place = f"{digits.splits[row]}/" * has_splits + homes[labels[row]]
        stem = PurePosixPath(id).stem if is_picture(id) else PurePosixPath(id).name
        is_file = page is not None and page.start is None and not page.transposed
        if page and is_file and (copy := portable_copy(page.path)):
            stem, (data, suffix) = Path(page.path).stem, copy
        else:
            (data, is_exact), suffix = as_png(digits.images[row]), ".png"
            converted += is_file or not is_exact
        paths.append(names.new(place, stem, suffix))
        (folder / place).mkdir(parents=True, exist_ok=True)
        (folder / paths[-1]).write_bytes(data)
    return paths, converted


class _Names:
    """Makes names from users' text that are safe and distinct on any file system."""

    def __init__(self, *taken: str) -> None:
        self._taken = dict.fromkeys(taken, 1)

    def new(self, folder: str, text: str, suffix: str = "") -> str:
        stem = re.sub(r"[^\w.-]", "_", text)[:_LONGEST].strip(".") or "_"
        stem = f"_{stem}" if _DEVICES.fullmatch(stem.partition(".")[0]) else stem
        key = f"{folder}{stem}{suffix}".casefold()
        number = self._taken[key] = self._taken.get(key, 0) + 1
        # No stem has a tilde of its own, so a numbered name cannot be taken.
        return f"{folder}{stem}{f'~{number}' if number > 1 else ''}{suffix}"
