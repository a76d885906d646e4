"""What the name of a file, an array or a column says."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from .._checks import InputError

LABEL_NAMES = {"label", "labels", "class", "digit", "target", "y"}
WRITER_NAMES = {"writer", "writers", "writer id"}
AUTHOR_NAMES = {"annotator", "author", "rater", "labeller", "labeler", "reviewer", "worker id"}
ORIGINAL_ID, LABELLED_BY = "original_id", "labelled_by"  # in an export
CHANGES_HEADER = ("id", "change", "old_label", "new_label")  # of an export's log
VALUE_NAME = "value"  # of a field, which is a number of several digits
PREDICTED_NAMES = r"(y )?pred(s|icted|ictions?)?( (class|label|digit))?"
CORRECTION_NAMES = r"corrections?|corrected|(new|correct|corrected) ?(labels?|class)"

_VALIDATION = {"cv", "val", "valid", "validation"}
_SPLITS = {
    "train": {"train", "training", "tra", "trn"},
    "test": {"test", "testing", "tes", "t10k", "t", *_VALIDATION},
}
_IMAGE_WORDS = {"images", "image", "x", "data", "idx3"}
_LABEL_WORDS = LABEL_NAMES | {"targets", "idx1"}
_ROLE_WORDS = _IMAGE_WORDS | _LABEL_WORDS | {"gz", "npy", "idx", "ubyte", "idx2", "int"}


def words(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation, at camel case, and as in XTrain."""
    name = re.sub(r"(?i)(?<=^[xy])(?=train|test|val)", " ", name)
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def heading(cell: str) -> str:
    """Return the one spelling of a column's name."""
    return re.sub(r"[\s_-]+", " ", cell.lower()).strip("# ")


@lru_cache(1024)  # a column of splits asks the same many times
def split_of(name: str) -> str | None:
    """Return "train" or "test" if a name says which it is."""
    said = [split for split, marks in _SPLITS.items() if marks.intersection(words(name))]
    return said[0] if len(said) == 1 else None


def is_validation(name: str) -> bool:
    """Whether a name is that of a validation split, which counts as test digits."""
    return split_of(name) == "test" and not _VALIDATION.isdisjoint(words(name))


def split_named(name: str) -> str | None:
    """As `split_of`, where the name might be a class: "test" counts, and "t" or "test 7" not."""
    return split_of(name) if len(name) > 2 and name.isalpha() else None


def require_split(name: str) -> str:
    """As `split_of`, for a value that must name a split."""
    if (split := split_of(name)) is None:
        raise InputError(f"the split {name!r} is neither train nor test")
    return split


def holds_images(name: str) -> bool:
    """Whether an array's name is that of pictures."""
    return not _IMAGE_WORDS.isdisjoint(words(name))


def holds_labels(name: str) -> bool:
    """Whether an array's name is that of labels."""
    return not _LABEL_WORDS.isdisjoint(words(name))


def holds_writers(name: str) -> bool:
    """Whether an array's name is that of writers."""
    return not WRITER_NAMES.isdisjoint(words(name)) and not holds_images(name)


def pair_up(names: Iterable[str]) -> dict[str, str | None]:
    """Match each name of images with the name of its labels, which differs only in that word."""
    roles: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
    for name in names:
        rest = tuple(word for word in words(name) if word not in _ROLE_WORDS)
        roles.setdefault(rest, ([], []))[holds_labels(name)].append(name)
    pairs = [(images, labels) for images, labels in roles.values() if images]
    for rivals in chain.from_iterable(pairs):
        # A file and its own .gz often lie side by side.
        if len({tuple(w for w in words(name) if w != "gz") for name in rivals}) > 1:
            role = "labels" if holds_labels(rivals[0]) else "pictures"
            raise InputError(f"{' or '.join(rivals)} could be the {role}; keep only one")
    return {images[0]: labels[0] if labels else None for images, labels in pairs}
