"""Collections of picture files: folders, and tables that list paths."""

import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from ._cells import read_cells
from ._digits import Digits
from ._files import LABEL_NAMES, Options, entries, split_named, split_of
from ._labels import as_labels
from ._pictures import EMPTY, Pictures, is_picture, read_pages


def read_pictures(
    root: Path, names: Sequence[str], labels: Sequence[str] | None, splits: Sequence[str], note: str
) -> Digits:
    """Read files by their paths from `root`. A page is a digit, and a failure keeps its row."""
    files = Parallel(-1, require="sharedmem")(delayed(read_pages)(root / name) for name in names)
    images, ids, unreadable = [], [], {}
    seen: Counter[str] = Counter()
    for name, pages in zip(names, files, strict=True):
        for page in pages:
            seen[name] += 1
            ids.append(f"{name}#{seen[name]}" if len(pages) > 1 or seen[name] > 1 else name)
            if isinstance(page, str):
                unreadable[ids[-1]] = page
            images.append(EMPTY if isinstance(page, str) else page)
    counts = [len(pages) for pages in files]
    return Digits(
        Pictures(images),
        None if labels is None else np.repeat(as_labels(labels), counts),
        np.array(ids),
        np.repeat(splits, counts),
        unreadable,
        notes=(note,),
    )


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield every visible file below a folder, following links but not in circles."""
    above |= {folder.resolve()}
    for path in entries(folder):
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from walk(path, above)


def read_picture_folder(root: Path, folder: Path, split: str) -> Digits:
    """Read a folder per class, or a flat folder without labels. Ids are paths from `root`."""
    files = list(walk(folder))
    inside = {path: path.relative_to(folder).parts[:-1] for path in files if is_picture(path.name)}
    labelled = {
        path: names
        for path, parts in inside.items()
        if (names := [part for part in parts if not split_named(part)])
    }
    for path, parts in labelled.items():
        # 7/ann/a.png is a 7. In 2024/7/a.png or 1/7/a.png, the outer folder may be a batch.
        if len(set(parts)) > 1 and set(parts) & set(string.digits) != {parts[0]}:
            raise ValueError(
                f"either '{parts[0]}' or '{parts[-1]}' could be the class of "
                f"{path.relative_to(root)}; "
                "give the folder that holds the classes, or a CSV of paths and labels"
            )
    # Loose pictures beside class folders have no class. One subfolder is no set of classes, though.
    if len({parts[0] for parts in labelled.values()}) == 1 and len(labelled) < len(inside):
        labelled = {}
    chosen = labelled or inside
    digits = read_pictures(
        root,
        [path.relative_to(root).as_posix() for path in chosen],
        [parts[0] for parts in labelled.values()] or None,
        [_split_in(inside[path]) or split for path in chosen],
        "pictures, a folder per class" if labelled else "pictures without labels",
    )
    skipped = [
        f"{path.relative_to(root).as_posix()}: "
        f"{'in no class folder' if path in inside else 'not a picture'}"
        for path in files
        if path not in chosen
    ]
    return replace(digits, skipped=tuple(skipped))


def _split_in(folders: Sequence[str]) -> str | None:
    """Return the split that the innermost such folder is named for."""
    return next(filter(None, map(split_named, reversed(folders))), None)


def lists_pictures(lines: Sequence[str]) -> bool:
    """Whether a text is a table of picture paths."""
    return any(is_picture(cell) for _, cells in read_cells(lines[:12]) for cell in cells)


def read_path_list(path: Path, lines: Sequence[str], options: Options, split: str) -> Digits:
    """Read a table of paths, with labels and splits where it has such columns."""
    rows = list(read_cells(lines))
    start = next(i for i, (_, cells) in enumerate(rows) if any(map(is_picture, cells)))
    column = [is_picture(cell) for cell in rows[start][1]].index(True)
    header = [cell.lower() for cell in rows[start - 1][1]] if start else []
    if len(header) < len(rows[start][1]):
        header = []  # a title
    elif (path.parent / rows[start - 1][1][column]).is_file():
        raise ValueError(
            f"line {rows[start - 1][0]}: '{rows[start - 1][1][column]}' is not named as a picture"
        )
    rows, width = rows[start:], len(header) or len(rows[start][1])
    for number, cells in rows:
        if len(cells) > width or len(cells) <= column or not is_picture(cells[column]):
            raise ValueError(
                f"line {number} does not have {width} columns with a picture's path in column "
                f"{column + 1}: it has {cells}"
            )
        cells += [""] * (width - len(cells))

    split_at = next(
        (
            i
            for i in range(width)
            if header[i : i + 1] == ["split"] or all(split_named(cells[i]) for _, cells in rows)
        ),
        None,
    )
    label_at = _label_column(
        header, [i for i in range(width) if i not in (column, split_at)], options
    )
    for number, cells in rows:
        if label_at is not None and not cells[label_at]:
            raise ValueError(f"line {number} has no label")
        if split_at is not None and not split_of(cells[split_at]):
            raise ValueError(
                f"line {number}: the split '{cells[split_at]}' is neither train nor test"
            )
    names = [Path(cells[column].replace("\\", "/")).as_posix() for _, cells in rows]
    if not any((path.parent / name).exists() for name in names):
        raise ValueError(
            f"none of its pictures exists, such as '{names[0]}'; paths are taken from the table's "
            "own folder"
        )
    if split_at is not None:
        splits = [split_of(cells[split_at]) for _, cells in rows]
    else:  # the paths may say it, unless the list's own name does
        splits = [_split_in(Path(name).parts[:-1]) for name in names]
        if split_of(path.name) or set(splits) != {"train", "test"}:
            splits = [split] * len(names)
    return read_pictures(
        path.parent,
        names,
        None if label_at is None else [cells[label_at] for _, cells in rows],
        list(map(str, splits)),
        f"{path.name}: a list of picture paths, "
        + ("no labels" if label_at is None else f"labels in column {label_at + 1}"),
    )


def _label_column(header: list[str], others: list[int], options: Options) -> int | None:
    wanted = options.label_column and options.label_column.lower()
    if wanted == "none" or not others:
        return None
    if wanted in ("first", "last"):
        return others[0 if wanted == "first" else -1]
    named = [i for i in others if header and header[i] in ({wanted} if wanted else LABEL_NAMES)]
    if len(named) == 1:
        return named[0]
    if wanted:
        raise ValueError(f"no column is named '{options.label_column}'")
    others = [i for i in others if not header or header[i] not in ("", "id", "index")]
    if len(others) > 1:
        raise ValueError("several columns could be the label; name one with --label-column")
    return others[0] if others else None
