"""The classes that a caller names."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._checks import InputError
from ..analysis import Findings
from ..datasets import find_class


def find_label(result: Findings, label: Any) -> Any:
    """Return one of the run's classes, as it is in `samples`."""
    return find_class(label, np.array(result.summary["classes"]))


def find_pair(result: Findings, pair: Sequence[Any]) -> tuple[Any, Any]:
    """Return two of the run's classes."""
    labels = [find_label(result, label) for label in (pair if np.iterable(pair) else [pair])]
    if len(labels) != 2 or labels[0] == labels[1]:
        raise InputError(f"pair must be two different classes, not {pair!r}")
    return labels[0], labels[1]
