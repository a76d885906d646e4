"""Compiling the solver's loops in a second process, while a first run compiles the others.

numba compiles one function at a time, whatever the number of threads. The two processes meet
in its cache on disk, so if the second one fails, nothing is lost but time.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from .._compile import on_compiling
from ._duals import fuzzy_dual
from ._gram import Gram
from ._kernels import Kernel
from ._working_set import solve_smo


@contextmanager
def warming_up() -> Iterator[None]:
    """If the block has to compile anything, have the solver compiled by the time that it ends."""
    helpers: list[subprocess.Popen] = []

    def start() -> None:
        command = [sys.executable, "-P", "-c", f"from {__name__} import exercise; exercise()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        quiet = subprocess.DEVNULL
        with suppress(OSError):
            helper = subprocess.Popen(
                command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment
            )
            helpers.append(cleanup.enter_context(helper))
            cleanup.callback(helper.kill)

    with ExitStack() as cleanup, on_compiling(start):
        yield
        for helper in helpers:
            helper.wait()


def exercise() -> None:
    """Call each loop that an analysis does: spheres are solved in float64, pairs in float32."""
    for n, dtype in ((4, np.float64), (200, np.float32)):
        K = Gram(np.linspace(0, 1, n, dtype=dtype)[:, None], Kernel())
        y = np.resize([1.0, -1.0], n)
        solve_smo(fuzzy_dual(K, K, y, np.ones(n), 1.0, 0.5, np.zeros(2 * n)), tol=0.1)
