"""Batches of pictures, run side by side in threads."""

from collections.abc import Callable

from joblib import Parallel, delayed


def in_batches(work: Callable[[slice], None], n: int, size: int, n_jobs: int | None) -> None:
    """Call `work` on consecutive slices of range(n). It writes its results in place."""
    batches = [slice(i, min(i + size, n)) for i in range(0, n, size)]
    Parallel(n_jobs if len(batches) > 1 else 1, require="sharedmem")(map(delayed(work), batches))
