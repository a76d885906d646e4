"""Kernels, evaluated a block at a time by BLAS."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._checks import InputError
from .._threads import in_parts

KERNELS = ("linear", "rbf", "poly", "sigmoid", "fuzzy_sigmoid")
_TILE = 2**17  # kernel values that are computed together, and stay in the processor's cache
_NARROWEST = 256  # rows or columns of a tile: BLAS is slow on fewer


@dataclass(frozen=True)
class Kernel:
    """One of `KERNELS` with its parameters, or a function of two arrays of rows."""

    form: str | Callable[[np.ndarray, np.ndarray], np.ndarray] = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __call__(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        norms: np.ndarray | None = None,
        out: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return k(x, y) for all pairs of rows. `norms` are Y's squared norms, if known."""
        if out is None:
            out = np.empty((len(X), len(Y)), np.result_type(X, Y))
        if callable(self.form):
            out[:] = self.form(X, Y)
            return out

        def fill(part: slice) -> None:
            self._fill(X, Y[part], None if norms is None else norms[part], out[:, part])

        in_parts(fill, len(Y), _tile_side(len(X)))
        return out

    def _fill(
        self, X: np.ndarray, Y: np.ndarray, norms: np.ndarray | None, out: np.ndarray
    ) -> None:
        values = X @ Y.T
        if self.form == "rbf":
            values -= (squared_norms(Y) if norms is None else norms) / 2
            values -= squared_norms(X)[:, None] / 2
            values *= 2 * self.gamma
            # Below e^-80 the result would be a denormal number, which is slow and is 0 to us.
            np.exp(values.clip(-80, 0, out=values), out=out)
        elif self.form == "linear":
            out[:] = values
        elif self.form == "poly":
            np.power(self.gamma * values + self.coef0, self.degree, out=out)
        else:
            squash = np.tanh if self.form == "sigmoid" else sigmoid_like
            out[:] = squash(self.gamma * values + self.coef0)


def _tile_side(other: int) -> int:
    return max(_TILE // max(other, 1), _NARROWEST)


def sigmoid_like(z: np.ndarray) -> np.ndarray:
    """Overwrite z with 2z − z|z| where |z| < 1, and with its sign elsewhere."""
    np.clip(z, -1, 1, out=z)
    z *= 2 - np.abs(z)
    return z


def expand(kernel: Kernel, X: np.ndarray, vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return k(X, vectors) @ weights in float64, holding one block of the kernel at a time."""
    dtype = np.result_type(X, vectors) if _mild(kernel, vectors, weights) else np.float64
    vectors, weights = vectors.astype(dtype, copy=False), weights.astype(dtype, copy=False)
    norms = squared_norms(vectors)
    result = np.empty((len(X), *weights.shape[1:]))

    def fill(part: slice) -> None:
        result[part] = kernel(X[part].astype(dtype, copy=False), vectors, norms) @ weights

    in_parts(fill, len(X), _tile_side(max(vectors.shape)))
    return result


def _mild(kernel: Kernel, vectors: np.ndarray, weights: np.ndarray) -> bool:
    """Whether float32's rounding stays under about 1e-3. It grows far from the origin."""
    reach = 1 + kernel.gamma * squared_norms(vectors).max(initial=0)
    return kernel.form == "rbf" and bool(reach * np.linalg.norm(weights) < 1e4)


def check_overflow(total: float) -> None:
    """Refuse a sum of kernel values that is not finite."""
    if not math.isfinite(total):
        raise InputError("the kernel overflows: scale the features, or lower gamma or degree")


def squared_norms(X: np.ndarray) -> np.ndarray:
    """Return each row's squared length."""
    return np.vecdot(X, X)
