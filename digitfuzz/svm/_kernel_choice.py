"""From a classifier's parameters to the kernel that the solver evaluates."""

from typing import Any

import numpy as np

from .._checks import InputError, check_choice, check_number
from .._solvers import KERNELS, Kernel
from ._vague_kernel import VagueSigmoidKernel


def choose_kernel(classifier: Any, X: np.ndarray, weight: np.ndarray) -> Kernel:
    """Check `kernel`, `gamma`, `degree` and `coef0`, and resolve them on the weighted rows.

    A vague kernel has yet to be fitted, by `for_two_classes`.
    """
    form, degree, coef0 = classifier.kernel, classifier.degree, classifier.coef0
    check_number("degree", degree, least=1, whole=True)
    check_number("coef0", coef0)
    gamma = _gamma(classifier.gamma, X, weight)
    if not callable(form):
        check_choice("kernel", form, (*KERNELS, "vague_sigmoid"))
    if form == "vague_sigmoid":
        form = VagueSigmoidKernel(gamma=gamma, coef0=coef0)
    kernel = Kernel(form, gamma, int(degree), float(coef0))
    if form in ("sigmoid", "fuzzy_sigmoid"):
        some = X[:: len(X) // 500 + 1].astype(float)
        if np.ptp(kernel(some, some)) < 1e-12 and np.ptp(some, axis=0).any():
            raise InputError(
                f"the {form} kernel is constant on these data with gamma={gamma:g} and "
                f"coef0={coef0:g}; bring gamma·x·x′ + coef0 nearer to 0"
            )
    return kernel


def _gamma(gamma: Any, X: np.ndarray, weight: np.ndarray) -> float:
    if not isinstance(gamma, str):
        check_number("gamma", gamma, above=0)
        return float(gamma)
    check_choice("gamma", gamma, ("scale", "auto"))
    if gamma == "auto":
        return 1 / X.shape[1]
    mean = np.average(X.mean(axis=1, dtype=float), weights=weight)
    square = np.average(np.einsum("ij,ij->i", X, X, dtype=float), weights=weight)
    variance = square - X.shape[1] * mean**2
    return float(1 / variance) if variance > 1e-14 * square else 1.0
