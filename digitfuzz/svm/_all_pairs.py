"""Training every pair of classes, and gathering the fits into one model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, repeat, starmap
from typing import Any

import numpy as np

from .._solvers import MOST_STACKED, Kernel, Stack
from ._hyperplanes import Hyperplanes
from ._pairs import PairFit, PairSolver, Problem

_STACK_ENTRIES = 2**16  # in the kernel matrices of one stack, which then stays in the cache

Map = Callable[[Callable[..., Any], Iterable[tuple], int], Iterable[Any]]
"""Takes a function, its tasks and their number, and gives the results in order."""


def in_turn(function: Callable[..., Any], tasks: Iterable[tuple], total: int) -> Iterable[Any]:
    """The `Map` that runs one task after another."""
    return starmap(function, tasks)


def fit_pairs(
    X: np.ndarray, codes: np.ndarray, problems: Sequence[Problem], megabytes: float, run: Map
) -> list[Sequence[PairFit]]:
    """Return, for each problem, the fit of every pair, in the order of `combinations`."""
    members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
    pairs = list(combinations(members, 2))
    stackable = all(one.solver == "smo" and not callable(one.kernel.form) for one in problems)
    batches = list(_batches([len(first) + len(second) for first, second in pairs], stackable))

    def task(batch: list[int]) -> tuple:
        own = np.sort([np.concatenate(pairs[pair]) for pair in batch])
        is_second = codes[own] == codes[own].max(axis=1, keepdims=True)
        return X[own], is_second, own, [problem.of(own) for problem in problems], megabytes

    found = chain.from_iterable(run(_fit_batch, map(task, batches), len(batches)))
    by_pair = dict(zip(chain.from_iterable(batches), found, strict=True))
    return list(zip(*(by_pair[pair] for pair in range(len(pairs))), strict=True))


def _batches(sizes: list[int], stackable: bool) -> Iterator[list[int]]:
    """Yield the pairs of each task: a large pair alone, or many tiny ones of one size."""
    of_size = defaultdict(list)
    for pair, size in enumerate(sizes):
        of_size[size].append(pair)
    for size, pairs in of_size.items():
        step = _STACK_ENTRIES // size**2 if stackable and size <= MOST_STACKED else 1
        yield from (pairs[start : start + step] for start in range(0, len(pairs), step))


def _fit_batch(
    X: np.ndarray,
    is_second: np.ndarray,
    rows: np.ndarray,
    problems: Sequence[Problem],
    megabytes: float,
) -> list[Sequence[PairFit]]:
    """Return each pair's fit to each problem. All arrays have a first axis for the pair."""

    def alone(pair: int) -> list[PairFit]:
        solver = PairSolver(X[pair], is_second[pair], megabytes)
        fits = (solver.fit(problem.of(pair)) for problem in problems)
        return [fit._replace(used=rows[pair, fit.used]) for fit in fits]

    if len(X) == 1:
        return [alone(0)]
    kernels = dict.fromkeys(problem.kernel for problem in problems)
    stacks = {kernel: _stack(X, is_second, kernel) for kernel in kernels}
    by_pair = zip(*(_fit_stack(stacks[one.kernel], rows, one) for one in problems), strict=True)
    return [
        fits if all(fit.converged for fit in fits) else alone(pair)
        for pair, fits in enumerate(by_pair)
    ]


def _stack(X: np.ndarray, is_second: np.ndarray, kernel: Kernel) -> Stack:
    def matrices(X: np.ndarray) -> np.ndarray:
        return np.array([kernel(own, own) for own in X.astype(float)])

    K = matrices(X)
    A = K if X.min() >= 0 else matrices(np.abs(X))
    return Stack(K, A, np.where(is_second, 1.0, -1.0), X.dtype)


def _fit_stack(stack: Stack, rows: np.ndarray, problem: Problem) -> Iterator[PairFit]:
    found = stack.solve(
        problem.box, problem.budget, problem.margin_width, problem.tol, problem.max_iter
    )
    return map(
        PairFit,
        repeat(problem.kernel),
        rows,
        found.alphas,
        problem.budget.tolist(),
        found.b.tolist(),
        found.d.tolist(),
        np.c_[found.centre.min(axis=1), found.centre.max(axis=1)],
        np.average(np.abs(found.spread), axis=1, weights=problem.weight).tolist(),
        found.objective.tolist(),
        found.n_iter.tolist(),
        found.converged.tolist(),
    )


def multipliers(fits: Sequence[PairFit], codes: np.ndarray) -> np.ndarray:
    """Return α₁ and α₂, by row and by opposing class."""
    k, used = codes.max() + 1, np.concatenate([fit.used for fit in fits])
    both = np.add(*np.triu_indices(k, 1)).repeat([len(fit.used) for fit in fits])
    alphas = np.zeros((2, len(codes), k))
    alphas[:, used, both - codes[used]] = np.concatenate([fit.alphas for fit in fits], axis=1)
    return alphas


def assemble(fits: Sequence[PairFit], X: np.ndarray, codes: np.ndarray) -> Hyperplanes:
    """Gather the pairs' fits, so that each kernel value is computed once for all."""
    alphas, k = multipliers(fits, codes), codes.max() + 1
    used = alphas.any(axis=(0, 2))
    (alpha1, alpha2), owner = alphas[:, used], codes[used]
    b, d, inverse = tables = np.zeros((3, k, k))
    tables[:, *np.triu_indices(k, 1)] = np.transpose([(f.b, f.d, 1 / f.budget) for f in fits])
    kernels = tuple(fit.kernel for fit in fits)
    return Hyperplanes(
        kernels[:1] if kernels.count(kernels[0]) == len(kernels) else kernels,
        X[used],
        owner,
        alpha1 + alpha2,
        (alpha1 - alpha2) * (inverse + inverse.T)[owner],
        b.T - b,
        d + d.T,
    )
