"""The duals and their solvers: arrays in, a typed solution out."""

from ._cvxopt import solve_cvxopt
from ._gram import Gram
from ._kernels import KERNELS, Kernel, expand, sigmoid_like, squared_norms
from ._programme import Programme, Solution, fuzzy_dual, margin_dual, parametric_dual, sphere_dual
from ._smo import MAX_ITER, solve_smo

__all__ = [
    "KERNELS",
    "MAX_ITER",
    "Gram",
    "Kernel",
    "Programme",
    "Solution",
    "expand",
    "fuzzy_dual",
    "margin_dual",
    "parametric_dual",
    "sigmoid_like",
    "solve_cvxopt",
    "solve_smo",
    "sphere_dual",
    "squared_norms",
]
