"""The reference solver: the whole programme, dense, by cvxopt's interior-point method."""

from dataclasses import replace

import numpy as np

from .._checks import InputError
from ._kernels import check_overflow
from ._programme import Programme, Solution
from ._smo import solve_smo

# Several dense matrices of this order are held at once: about 3 GB, and minutes of work.
MOST_VARIABLES = 8000
_MOST_STEPS = 200  # it takes about twenty, and more do not help
_DRIFT = 1e-6  # how far rounding may move Σa, as a share of Σ|a|


def solve_cvxopt(p: Programme, max_iter: int = _MOST_STEPS, tol: float = 1e-3) -> Solution:
    """Solve a concave programme: as a rule to about ten digits, and at least to `tol`."""
    import cvxopt  # here, so that other work never loads a GPL library or its second BLAS

    live = np.flatnonzero(p.lower < p.upper)
    m = len(live)
    if m > MOST_VARIABLES:
        raise InputError(
            f"solver='cvxopt' holds dense matrices, and takes at most {MOST_VARIABLES:,} "
            f"variables (two a sample); this problem has {m:,}. Use solver='smo'"
        )
    p = p.in_double()
    samples, index = np.unique(live % len(p.K), return_inverse=True)
    blocks = [_semidefinite(gram.block(samples)) for gram in dict.fromkeys([p.K, p.A])]
    group, lower, upper = p.group[live], p.lower[live], p.upper[live]
    hessian = blocks[-1][np.ix_(index, index)]
    hessian *= p.coupling * np.outer(group, group)
    hessian += blocks[0][np.ix_(index, index)]

    limits = cvxopt.spmatrix(np.repeat([1.0, -1.0], m), range(2 * m), [*range(m), *range(m)])
    budget = min(p.budget, 2 * (upper - lower).sum())  # finite, and as slack as before
    result = cvxopt.solvers.qp(
        cvxopt.matrix(hessian),
        cvxopt.matrix(-p.linear[live]),
        cvxopt.sparse([limits, cvxopt.matrix(group[None])]),
        cvxopt.matrix(np.r_[upper, -lower, budget]),
        cvxopt.matrix(np.ones((1, m))),
        cvxopt.matrix(float(p.start.sum())),
        options={
            "show_progress": False,
            "maxiters": min(max_iter, _MOST_STEPS),
            "abstol": 1e-10,
            "reltol": 1e-11,
            "feastol": 1e-9,
        },
    )
    a = np.zeros(len(p.start))
    a[live] = np.clip(np.ravel(result["x"]), lower, upper)

    # An interior point never touches a bound. A constraint counts as active where it is near,
    # and its multiplier outweighs what going all the way would do to the scores.
    left, pull = np.ravel(result["s"]), np.ravel(result["z"])
    width, curvature = upper - lower, hessian.diagonal()
    active = (pull > left * np.r_[curvature, curvature, curvature.mean()]) & (
        left < 1e-5 * np.r_[width, width, abs(budget)]
    )
    rounded = a.copy()
    rounded[live] = np.select([active[:m], active[m:-1]], [upper, lower], a[live])
    spent = replace(p, budget=float((p.group * rounded).sum())) if active[-1] else p
    solution = p.conclude(spent.assess(rounded, p.outputs(rounded)), result["iterations"], tol)

    # "unknown" also means that the last digits asked for were out of reach.
    is_feasible = result["primal infeasibility"] < 1e-7
    if not is_feasible or (result["status"] != "optimal" and solution.n_iter >= max_iter):
        return replace(solution, converged=False)
    if solution.converged and abs((rounded - a).sum()) <= _DRIFT * abs(a).sum():
        return solution
    # The rounding was wrong, as it can be with features on an extreme scale. SMO lands on
    # bounds exactly.
    return replace(solve_smo(replace(p, start=a), tol), n_iter=solution.n_iter)


def _semidefinite(K: np.ndarray) -> np.ndarray:
    from scipy.linalg import eigvalsh  # slow to import

    check_overflow(K.sum())
    lowest = eigvalsh(K, subset_by_index=[0, 0])[0]
    if lowest < -1e-11 * len(K) * max(abs(K).max(), 1):
        raise InputError(
            f"the kernel matrix is indefinite (it has the eigenvalue {lowest:.3g}), so the "
            "problem is not convex and solver='cvxopt' cannot solve it. Use solver='smo'"
        )
    return K
