"""The duals and their solvers: arrays in, a typed solution out."""

from ._cvxopt import solve_cvxopt
from ._duals import fuzzy_dual, margin_dual, parametric_dual, sphere_dual
from ._gram import Gram
from ._kernels import KERNELS, Kernel, expand, sigmoid_like, squared_norms
from ._programme import Programme, Solution
from ._stack import MOST_STACKED, Stack
from ._warm_up import warming_up
from ._working_set import MAX_ITER, solve_smo

__all__ = [
    "KERNELS",
    "MAX_ITER",
    "MOST_STACKED",
    "Gram",
    "Kernel",
    "Programme",
    "Solution",
    "Stack",
    "expand",
    "fuzzy_dual",
    "margin_dual",
    "parametric_dual",
    "sigmoid_like",
    "solve_cvxopt",
    "solve_smo",
    "sphere_dual",
    "squared_norms",
    "warming_up",
]
