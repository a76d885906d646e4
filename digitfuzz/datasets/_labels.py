"""Labels: any text, except that 2, "2" and 2.0 are one class."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

# As programs and spreadsheets write a whole number. "007" and "1e3" are names, and stay so.
_WHOLE = re.compile(r"[+-]?(0|[1-9]\d{0,14})([.,]0*)?|[+-]?\d\.\d+e\+0\d")


def label_text(label: Any) -> str:
    """Return the one spelling of a label."""
    text = (label.decode() if isinstance(label, bytes) else str(label)).strip()
    if _WHOLE.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return text


def as_labels(labels: Iterable[Any]) -> np.ndarray:
    """Return integers if every label is a whole number, and strings otherwise."""
    texts = [label_text(label) for label in labels]
    if all(re.fullmatch(r"0|-?[1-9]\d{0,14}", text) for text in set(texts)):
        return np.array([int(text) for text in texts], dtype=np.int64)
    return np.array(texts, dtype=str)


def is_one_hot(columns: np.ndarray) -> bool:
    """Whether each row is a single 1 among zeros."""
    return columns.shape[1] > 1 and bool(
        np.isin(columns, (0, 1)).all() and (columns.sum(axis=1) == 1).all()
    )


def find_class(wanted: Any, labels: np.ndarray) -> Any:
    """Return the label that `wanted` names, or raise an error that lists the classes."""
    classes = np.unique(labels).tolist()
    text = label_text(wanted)
    matches = [label for label in classes if str(label) == text]
    # A folder named 02 answers to 2, unless another has that very name.
    matches = matches or [
        label for label in classes if text.isdigit() and str(label).lstrip("0") == text.lstrip("0")
    ]
    if len(matches) != 1:
        raise ValueError(f"there is no class {text}; the classes are {list_classes(classes)}")
    return matches[0]


def list_classes(labels: Iterable[Any]) -> str:
    """Name the classes, for a message."""
    classes = sorted(set(labels))
    return ", ".join(map(str, classes[:20])) + (", …" if len(classes) > 20 else "")
