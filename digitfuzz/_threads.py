"""Threads within one process: our own, and how they share the cores with BLAS's."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


def on_threads(work: Callable[[Any], Any], items: Iterable[Any], jobs: int | None) -> list[Any]:
    """Return `work` of each item, in order. It is done here even under Dask."""
    if isinstance(items, Sized) and len(items) <= 1:
        return [work(item) for item in items]
    from joblib import cpu_count, effective_n_jobs  # slow to import

    return _shared_out(work, items, min(effective_n_jobs(jobs), cpu_count()))


def in_parts(work: Callable[[slice], object], length: int, most: int) -> None:
    """Call `work` with slices of at most `most`, on as many threads as BLAS may use now.

    BLAS would share out only the products, and leave the other cores idle for the rest. The
    slices do not depend on the threads, so neither does the result.
    """
    count = -(-length // most)
    parts = [slice(length * k // count, length * (k + 1) // count) for k in range(count)]
    libraries = _libraries("blas", len(sys.modules)).lib_controllers if count > 1 else []
    if (threads := max((library.num_threads for library in libraries), default=1)) > 1:
        with _blas_limit:
            _shared_out(work, parts, min(threads, count))
    else:
        for part in parts:
            work(part)


def _shared_out(work: Callable[[Any], Any], items: Iterable[Any], threads: int) -> list[Any]:
    """The caller works too. In a pool each thread keeps what it frees, which adds a tenth."""
    results: dict[int, Any] = {}
    errors: list[BaseException] = []
    left, taking = enumerate(items), threading.Lock()

    def take() -> tuple[int, Any] | None:
        with taking:
            return None if errors else next(left, None)

    def take_turns() -> None:
        try:
            for k, item in iter(take, None):
                results[k] = work(item)
        except BaseException as error:
            errors.append(error)

    # Daemons, so that neither an error nor Ctrl-C waits for a long task.
    others = [threading.Thread(target=take_turns, daemon=True) for _ in range(threads - 1)]
    for other in others:
        other.start()
    take_turns()
    while others and not errors:
        others.pop().join()
    if errors:
        raise errors[0]
    return [results[k] for k in range(len(results))]


class _BlasLimit:
    """Holds BLAS at one thread while anybody is inside.

    The setting belongs to the whole process. If each caller put back what it had found, the
    later of two that overlap would put back 1.
    """

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0
        self._found: dict[str, tuple[Any, int]] = {}

    def __enter__(self) -> None:
        with self._lock:
            for library in _libraries("blas", len(sys.modules)).lib_controllers:
                self._found.setdefault(library.filepath, (library, library.num_threads))
                library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            while self._found and not self._inside:
                library, threads = self._found.popitem()[1]
                library.set_num_threads(threads)


_blas_limit = _BlasLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread, where our own threads already fill the cores."""
    # OpenMP's setting belongs to the calling thread, so callers cannot disturb each other's.
    with _libraries("openmp", len(sys.modules)).limit(limits=1), _blas_limit:
        yield


@lru_cache(2)
def _libraries(api: str, n_modules: int) -> ThreadpoolController:
    """Find the loaded libraries. That is slow, so it is repeated only after further imports."""
    return ThreadpoolController().select(user_api=api)
