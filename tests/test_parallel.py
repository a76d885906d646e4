import sys
import threading
from itertools import count

import numpy as np
import pytest
import scipy.linalg  # noqa: F401 (its BLAS is to be limited too)
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel
from threadpoolctl import threadpool_info, threadpool_limits

from digitfuzz._parallel import running
from digitfuzz._solvers import Kernel, expand
from digitfuzz._threads import in_parts, on_threads


def blas_threads():
    # cvxopt's own BLAS, once another test has loaded it, never has more than one thread.
    threaded = (found for found in threadpool_info() if found.get("threading_layer") != "disabled")
    return {found["num_threads"] for found in threaded if found["user_api"] == "blas"}


def test_overlapping_runs_hold_blas_at_one_thread_and_then_give_it_back():
    with threadpool_limits(2):
        first, second = running(2, None, False), running(2, None, False)
        first.__enter__()
        runner = second.__enter__()
        first.__exit__(None, None, None)
        during = [blas_threads(), *runner.map("", blas_threads, [()] * 4, 4)]
        second.__exit__(None, None, None)
        assert during == [{1}] * 5 and blas_threads() == {2}


@pytest.mark.parametrize("allowed", [1, 2])
def test_parts_take_the_threads_that_blas_is_allowed_and_no_more(allowed):
    meeting, seen = threading.Barrier(allowed, timeout=30), []

    def work(part):
        meeting.wait()
        seen.append((part.start, part.stop, threading.get_ident(), *blas_threads()))

    with threadpool_limits(allowed):
        in_parts(work, 10, 3)
        assert blas_threads() == {allowed}
    starts, stops, threads, inside = zip(*sorted(seen), strict=True)
    assert (starts, stops) == ((0, 2, 5, 7), (2, 5, 7, 10))
    assert len(set(threads)) == allowed and set(inside) == {1}


def test_kernel_values_in_many_tiles_are_right_on_any_number_of_threads():
    X, found = np.random.default_rng(0).random((900, 8)), []
    for allowed in (1, 2):
        with threadpool_limits(allowed):
            found.append(np.c_[Kernel()(X, X), expand(Kernel(), X, X, X)])
    assert_array_equal(*found)
    assert_allclose(found[0], rbf_kernel(X, gamma=1) @ np.c_[np.eye(900), X])


@pytest.mark.parametrize(
    ("version", "cause"), [(None, "cannot import digitfuzz"), ("0.9", "has digitfuzz 0.9")]
)
def test_a_worker_without_this_digitfuzz_is_refused(cluster, version, cause):
    def spoil(dask_worker):
        dask_worker.real = __import__("digitfuzz")
        sys.modules["digitfuzz"] = version and type("Other", (), {"__version__": version})

    def mend(dask_worker):
        sys.modules["digitfuzz"] = dask_worker.real

    address = cluster.scheduler_address
    with Client(address, set_as_default=False) as client:
        worker = min(client.nthreads())
        client.run(spoil, workers=[worker])
        try:
            with pytest.raises(ValueError, match=f"{worker} {cause}"), running(1, address, False):
                pass
        finally:
            client.run(mend, workers=[worker])
    with running(1, address, False) as runner:
        assert runner.map("", pow, [(2, 3), (3, 2)], 2) == [8, 9]


def test_a_scheduler_without_digitfuzz_is_refused(cluster, monkeypatch):
    def cannot(_, resolve, name):  # the real scheduler shares this process, and its modules
        return resolve(name.replace("digitfuzz", "not_installed"))

    monkeypatch.setattr(Client, "run_on_scheduler", cannot)
    with (
        pytest.raises(ValueError, match="scheduler cannot import digitfuzz"),
        running(1, cluster.scheduler_address, False),
    ):
        pass


def test_another_version_of_a_library_only_warns(cluster, monkeypatch):
    monkeypatch.setattr("scipy.__version__", "0.1")
    with (
        pytest.warns(UserWarning, match="other versions of scipy"),
        running(1, cluster.scheduler_address, False),
    ):
        pass


def test_an_error_on_any_thread_is_raised_and_ends_the_work():
    started = []

    def work(k):
        started.append(k)
        return 1 / (k - 3)

    assert on_threads(abs, (-k for k in range(50)), 2) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        on_threads(work, count(), 2)
    assert 3 in started
