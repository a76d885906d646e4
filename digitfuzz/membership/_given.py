"""What a user may give as a membership, and the control to compare it with."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from .. import membership as package
from .._checks import InputError, check_choice, check_weights
from ._memberships import Membership


def as_membership(given: Any) -> Any:
    """Return the estimator for a plain function of X and y, or for a built-in one's name.

    An estimator, and None, are returned as they are.
    """
    if isinstance(given, str):
        names = [name for name in package.__all__ if name.endswith("Membership")]
        check_choice("membership", given.replace("None", "none"), ("none", *names))
        return getattr(package, given)() if given in names else None
    if given is None or (hasattr(given, "fit") and not isinstance(given, type)):
        return given
    if callable(given) and not isinstance(given, type):
        return FunctionMembership(given)
    raise InputError(
        "membership must be a function of X and y, an instance of an estimator whose fit(X, y) "
        f"sets memberships_, a built-in one's name, or None; got {type(given).__name__}. "
        "Give ready values to fit(memberships=...)"
    )


class FunctionMembership(Membership):
    """The values of ``function(X, y)``, one in [0, 1] for each row."""

    def __init__(self, function: Callable[[np.ndarray, np.ndarray], Any]) -> None:
        self.function = function

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        values = self.function(X.copy(), self.classes_[codes])  # it may change X in place
        if values is None:
            raise InputError("the membership function returned None, and not a value for each row")
        return check_weights("the membership function's result", values, len(X), most=1)


class ConstantMembership(Membership):
    """The control: it lowers C as much as another membership does, and knows nothing of the rows.

    Parameters
    ----------
    like : estimator, function or name, default="SphereMembership"
        Every row gets the mean of its values.
    """

    def __init__(self, like: Any = "SphereMembership") -> None:
        self.like = like

    def _memberships(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        other = clone(as_membership(self.like)).fit(X, self.classes_[codes])
        return np.full(len(X), np.mean(other.memberships_))
