"""What the name of a file, an array or a column says. No other module guesses from a name."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from .._checks import InputError

VALUE_NAME = "value"  # of a field, which is a number of several digits
ORIGINAL_ID, LABELLED_BY, OWN_TABLE = "original_id", "labelled_by", "table"  # in an export
CHANGES_HEADER = ("id", "change", "old_label", "new_label")  # of an export's log

# Regular expressions for a whole `heading`.
INDEX_NAMES = r"id|index|unnamed: 0|"  # pandas gives its index no name
ID_NAMES = rf"(image|img|file|sample)? ?(id|path|file|(file ?)?name)|image|img|{INDEX_NAMES}"
LIKELIEST_LABELS = ("labels?|value", "class|digit|target", "y")
LABEL_NAMES = "|".join(LIKELIEST_LABELS)
WRITER_NAMES = r"writers?|writer id"
AUTHOR_NAMES = r"(annotator|author|rater|labell?er|reviewer|worker)( ?id)?"
PREDICTED_NAMES = r"(y )?pred(s|icted|ictions?)?( (class|label|digit))?"
CORRECTION_NAMES = r"corrections?|corrected|(new|correct|corrected) ?(labels?|class)"
ANSWER_NAMES = "|".join([LABEL_NAMES, WRITER_NAMES, CORRECTION_NAMES, PREDICTED_NAMES])
NEVER_LABELS = f"original id|labelled by|{AUTHOR_NAMES}|{INDEX_NAMES}"
PLACES = ("first", "last", "one-hot", "none")  # what --label-column takes besides a name

_VALIDATION = {"cv", "dev", "val", "valid", "validation"}
_SPLITS = {
    "train": {"train", "training", "tra", "trn"},
    "test": {"test", "testing", "tes", "t10k", "t", "eval", "evaluation", *_VALIDATION},
}
_IMAGE_WORDS = {"images", "image", "x", "data", "idx3"}
_LABEL_WORDS = {"label", "labels", "class", "digit", "target", "targets", "y", "idx1"}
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


def split_word(name: str) -> str:
    """Return the word of a name that says its split, or ""."""
    return next((word for word in words(name) if split_of(word)), "")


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


def role_of(name: str) -> str | None:
    """Return what an array holds by its name: "label", "writer" or "image"."""
    said = set(words(name))
    if said & {"writer", "writers"} and not said & _IMAGE_WORDS:
        return "writer"
    return "label" if said & _LABEL_WORDS else "image" if said & _IMAGE_WORDS else None


def pair_up(names: Iterable[str]) -> dict[str, str | None]:
    """Match each name of images with the name of its labels, which differs only in that word."""
    roles: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
    for name in names:
        rest = tuple(word for word in words(name) if word not in _ROLE_WORDS)
        roles.setdefault(rest, ([], []))[role_of(name) == "label"].append(name)
    pairs = [(images, labels) for images, labels in roles.values() if images]
    for rivals in chain.from_iterable(pairs):
        # A file and its own .gz often lie side by side.
        if len({tuple(w for w in words(name) if w != "gz") for name in rivals}) > 1:
            role = "labels" if role_of(rivals[0]) == "label" else "pictures"
            raise InputError(f"{' or '.join(rivals)} could be the {role}; keep only one")
    return {images[0]: labels[0] if labels else None for images, labels in pairs}
