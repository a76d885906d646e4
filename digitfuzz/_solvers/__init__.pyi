from ._cvxopt import solve_cvxopt as solve_cvxopt
from ._gram import Gram as Gram
from ._kernels import (
    KERNELS as KERNELS,
    Kernel as Kernel,
    expand as expand,
    sigmoid_like as sigmoid_like,
    squared_norms as squared_norms,
)
from ._programme import (
    Programme as Programme,
    Solution as Solution,
    fuzzy_dual as fuzzy_dual,
    margin_dual as margin_dual,
    parametric_dual as parametric_dual,
    sphere_dual as sphere_dual,
)
from ._smo import MAX_ITER as MAX_ITER, solve_smo as solve_smo
