"""Kernels, evaluated a block at a time by BLAS."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from .._checks import InputError
from .._compile import compiled
from .._threads import in_parts

KERNELS = ("linear", "rbf", "poly", "sigmoid", "fuzzy_sigmoid")
_TILE = 2**17  # kernel values that are computed together, and stay in the processor's cache
_NARROWEST = 256  # rows or columns of a tile: BLAS is slow on fewer
_LEAST_POWER = -80  # of e; less would be a denormal number, which is slow and is 0 to us
_LN2 = math.log(2)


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

        norms = squared_norms(Y) if norms is None else norms
        in_parts(partial(self._fill, X, Y, norms, out), len(Y), _tile_side(len(X)))
        return out

    def _fill(
        self, X: np.ndarray, Y: np.ndarray, norms: np.ndarray, out: np.ndarray, part: slice
    ) -> None:
        # BLAS is slower at writing into part of a wide array than a copy is.
        values = np.matmul(X, Y[part].T, out=out if part == slice(0, len(Y)) else None)
        # A single row is not worth starting numba for.
        if self.form == "rbf" and values.dtype == np.float32 and len(X) > 1:
            _gaussian(values, squared_norms(X), norms[part], np.float32(self.gamma))
        elif self.form == "rbf":
            values -= norms[part] / 2
            values -= squared_norms(X)[:, None] / 2
            values *= 2 * self.gamma
            np.exp(values.clip(_LEAST_POWER, 0, out=values), out=values)
        elif self.form == "poly":
            np.power(self.gamma * values + self.coef0, self.degree, out=values)
        elif self.form != "linear":
            squash = np.tanh if self.form == "sigmoid" else sigmoid_like
            values[:] = squash(self.gamma * values + self.coef0)
        if values is not out:
            out[:, part] = values


@compiled
def _gaussian(
    dots: np.ndarray, row_norms: np.ndarray, norms: np.ndarray, gamma: np.float32
) -> None:
    """Turn float32 inner products into RBF values, in place.

    It makes one pass where numpy makes five. eˣ is 2ⁿ·eʳ with |r| ≤ ln(2)/2, where six terms of
    the series are exact to float32, and 2ⁿ is written straight into an exponent's bits.
    """
    f = np.float32
    for i in range(len(dots)):
        for j in range(len(norms)):
            x = gamma * (f(2) * dots[i, j] - norms[j] - row_norms[i])
            x = f(0) if x > 0 else f(_LEAST_POWER) if x < _LEAST_POWER else x
            n = np.floor(x * f(1 / _LN2) + f(0.5))
            r = x - n * f(_LN2)
            tail = f(1 / 6) + r * (f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720)))
            power = np.int32((np.int32(n) + 127) << 23).view(np.float32)
            dots[i, j] = power * (f(1) + r * (f(1) + r * (f(0.5) + r * tail)))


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
