"""Checks of parameters and weights, and the errors that name the cause."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike


class InputError(ValueError):
    """A fault in what the user gave. The command shows it as one line, and a bug in full."""


def check_number(
    name: str,
    value: object,
    *,
    above: float | None = None,
    least: float | None = None,
    below: float | None = None,
    most: float | None = None,
    whole: bool = False,
) -> None:
    """Refuse all but a finite number in range; scikit-learn's `check_scalar` lets NaN through."""
    if (
        isinstance(value, Integral if whole else Real)
        and math.isfinite(number := float(value))
        and (above is None or number > above)
        and (least is None or number >= least)
        and (below is None or number < below)
        and (most is None or number <= most)
    ):
        return
    limits = {"above": above, "at least": least, "below": below, "at most": most}
    wanted = " and ".join(f"{word} {at:g}" for word, at in limits.items() if at is not None)
    kind = "a whole number" if whole else "a finite number"
    raise InputError(f"{name} must be {f'{kind} {wanted}'.strip()}; got {value!r}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse all but one of the named choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def check_weights(name: str, values: ArrayLike | None, n: int, most: float = np.inf) -> np.ndarray:
    """Return one finite value in [0, most] for each of `n` rows; ones for None."""
    if values is None:
        return np.ones(n)
    weights = np.array(np.asarray(values), dtype=float)
    if weights.ndim == 0:
        weights = np.full(n, weights)
    if weights.shape != (n,):
        raise InputError(f"{name} must have one value for each of {n} rows; got {weights.shape}")
    if not np.isfinite(weights).all():
        raise InputError(f"{name} contains NaN or infinity")
    if weights.min() < 0:
        raise InputError(f"{name} must not be negative")
    if weights.max() > most:
        raise InputError(f"{name} must be at most {most:g}; got {weights.max():g}")
    return weights


def counted(number: int, noun: str) -> str:
    """Return "1 digit" or "1,200 digits"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
