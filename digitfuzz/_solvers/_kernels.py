"""Kernels, evaluated a block at a time by BLAS."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._checks import InputError
from .._compile import compiled

KERNELS = ("linear", "rbf", "poly", "sigmoid", "fuzzy_sigmoid")
_BLOCK = 2**19  # entries of a kernel block in prediction: more would leave the processor's cache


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
        np.matmul(X, Y.T, out=out)
        if self.form == "linear":
            return out
        if self.form == "rbf":
            _exponents(
                out,
                squared_norms(X),
                squared_norms(Y) if norms is None else norms,
                float(self.gamma),
            )
            return np.exp(out, out=out)
        out *= self.gamma
        out += self.coef0
        if self.form == "poly":
            return np.power(out, self.degree, out=out)
        return np.tanh(out, out=out) if self.form == "sigmoid" else sigmoid_like(out)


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
    step = max(1, _BLOCK // max(len(vectors), X.shape[1]))
    for i in range(0, len(X), step):
        block = kernel(X[i : i + step].astype(dtype, copy=False), vectors, norms)
        result[i : i + step] = block @ weights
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


@compiled
def _exponents(dots: np.ndarray, left: np.ndarray, right: np.ndarray, gamma: float) -> None:
    """Turn dot products into −gamma·distance², in place and in one pass."""
    for i in range(dots.shape[0]):
        for j in range(dots.shape[1]):
            # Below e^-80 the result would be a denormal number, which is slow and is 0 to us.
            dots[i, j] = max(gamma * min(2.0 * dots[i, j] - left[i] - right[j], 0.0), -80.0)
