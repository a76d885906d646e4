"""How every inner loop is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Serial and without the GIL: joblib's threads can then run the loops side by side, whereas
# numba's own thread pools abort under fork. Sums may be reordered, so that they vectorise,
# but infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
}


def compiled(function: F) -> F:
    """Compile with numba, keeping the machine code on disk where a folder is writable."""
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the install nor the home folder can be written
        return cast(F, numba.njit(**_OPTIONS)(function))
