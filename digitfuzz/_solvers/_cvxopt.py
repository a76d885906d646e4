"""The reference solver: the whole programme, dense, by cvxopt's interior-point method."""

import numpy as np

from ._programme import Programme, Solution, conclude

# Several dense matrices of this order are held at once: about 3 GB, and minutes of work.
MOST_VARIABLES = 8000


def solve_cvxopt(p: Programme, max_iter: int = 200) -> Solution:
    """Solve a concave programme to about ten digits."""
    import cvxopt  # here, so that other work never loads a GPL library or its second BLAS

    live = np.flatnonzero(p.lower < p.upper)
    m = len(live)
    if m > MOST_VARIABLES:
        raise ValueError(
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
            "maxiters": min(max_iter, 200),
            "abstol": 1e-10,
            "reltol": 1e-11,
            "feastol": 1e-9,
        },
    )
    # An interior point never touches a bound. A constraint counts as active where its
    # multiplier outweighs the distance that is left.
    distance = np.ravel(result["s"]) / np.r_[upper - lower, upper - lower, abs(budget)]
    active = (np.ravel(result["z"]) > distance) & (distance < 1e-5)
    a = np.zeros(len(p.start))
    a[live] = np.select([active[:m], active[m:-1]], [upper, lower], np.ravel(result["x"]))
    # "unknown" also means that the last digits asked for were out of reach.
    converged = result["status"] == "optimal" or (
        max(result["primal infeasibility"], result["dual infeasibility"]) < 1e-7
        and result["gap"] < 1e-7 * (1 + abs(result["primal objective"]))
    )
    return conclude(
        p, a, p.outputs_at(a), spent=active[-1], n_iter=result["iterations"], converged=converged
    )


def _semidefinite(K: np.ndarray) -> np.ndarray:
    from scipy.linalg import eigvalsh  # slow to import

    if not np.isfinite(K).all():
        raise ValueError("the kernel overflows: scale the features, or lower gamma or degree")
    lowest = eigvalsh(K, subset_by_index=[0, 0])[0]
    if lowest < -1e-11 * len(K) * max(abs(K).max(), 1):
        raise ValueError(
            f"the kernel matrix is indefinite (it has the eigenvalue {lowest:.3g}), so the "
            "problem is not convex and solver='cvxopt' cannot solve it. Use solver='smo'"
        )
    return K
