"""Numbers in cells and in headings."""

import math
import re
from collections.abc import Sequence

import numpy as np

FEWEST_PIXELS = 16  # in a picture
_TRUTH = {"true": 1.0, "false": 0.0}  # as pandas writes one-hot columns


def numbers(cells: Sequence[str]) -> np.ndarray:
    """Return cells as numbers, with NaN for text."""
    try:
        return np.array(cells, dtype=np.float32)
    except ValueError:
        return np.array([_number(cell) for cell in cells], dtype=np.float32)


def counts_up(values: np.ndarray) -> bool:
    """Whether each value is one more than the last."""
    return bool((np.diff(values) == 1).all())


def numbering(names: Sequence[str]) -> list[str]:
    """Return the numbers that end the names, if the names differ in nothing else."""
    parts = [part for name in names if (part := re.fullmatch(r"(\D*)(\d+)(?:\.0)?", name))]
    alike = len(parts) == len(names) and len({part[1] for part in parts}) == 1
    return [part[2] for part in parts] if alike else []


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return _TRUTH.get(cell.lower(), math.nan)
