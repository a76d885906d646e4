"""Labels: any text, except that 2, "2" and 2.0 are one class."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .._checks import InputError
from ._files import printable

# As programs and spreadsheets write a whole number. "007" and "1e3" are names, and stay so.
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0*)?|[+-]?\d([.,]\d+)?[eE]\+0\d")
# Full-width digits are as typed in East Asia.
_PLAIN = str.maketrans("０１２３４５６７８９\N{NO-BREAK SPACE}", "0123456789 ")


def label_text(label: Any) -> str:
    """Return the one spelling of a label."""
    text = label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
    text = unicodedata.normalize("NFC", printable(text)).translate(_PLAIN).strip()
    if _WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text


def as_texts(values: Iterable[Any]) -> np.ndarray:
    """Return the one spelling of each of many labels or writers."""
    spell = cache(label_text)
    return np.array([spell(v if isinstance(v, bytes) else str(v)) for v in values], dtype=str)


def as_labels(labels: Iterable[Any]) -> np.ndarray:
    """Return integers if every label is a whole number, and strings otherwise."""
    texts = as_texts(labels)
    if all(re.fullmatch(r"0|-?[1-9]\d{0,14}", text) for text in set(texts.tolist())):
        return texts.astype(np.int64)
    return texts


def is_one_hot(columns: np.ndarray) -> bool:
    """Whether each row is a single 1 among zeros."""
    return columns.shape[1] > 1 and bool(
        np.isin(columns, (0, 1)).all() and (columns.sum(axis=1) == 1).all()
    )


def class_names(headings: Sequence[str]) -> list[str]:
    """Return the classes that one-hot columns are named for: 2 and 7, of is_2 and is_7."""
    parts = [part for name in headings if (part := re.fullmatch(r"(\D*)(\d+)(?:\.0)?", name))]
    alike = len(parts) == len(headings) and len({part[1] for part in parts}) == 1
    return [part[2] for part in parts] if alike else list(headings)


class Classes:
    """The classes of a collection, to be found by what people type."""

    def __init__(self, labels: Iterable[Any]) -> None:
        self.labels = sorted(set(labels))
        self._by_text = {label_text(label): label for label in self.labels}

    def __str__(self) -> str:
        return list_classes(self.labels)

    def find(self, wanted: Any) -> Any:
        """Return the label that `wanted` names, or None."""
        text = label_text(wanted)
        if text in self._by_text or not text.isdigit():
            return self._by_text.get(text)
        # A folder named 02 answers to 2, unless another has that very name.
        alike = [v for name, v in self._by_text.items() if name.lstrip("0") == text.lstrip("0")]
        return alike[0] if len(alike) == 1 else None

    def require(self, wanted: Any) -> Any:
        """As `find`, but an unknown class is an error that lists the classes."""
        if (label := self.find(wanted)) is None:
            raise InputError(f"there is no class {label_text(wanted)}; the classes are {self}")
        return label


def find_class(wanted: Any, labels: np.ndarray) -> Any:
    """Return the label that `wanted` names, or raise an error that lists the classes."""
    return Classes(np.unique(labels).tolist()).require(wanted)


def list_classes(labels: Iterable[Any]) -> str:
    """Name the classes, for a message."""
    classes = sorted(set(labels))
    return ", ".join(map(str, classes[:20])) + (", …" if len(classes) > 20 else "")
