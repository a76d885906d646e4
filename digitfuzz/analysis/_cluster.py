"""Sending tasks to a Dask cluster, once it has shown that it can run them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

from joblib import parallel_config

from .. import __version__

# What a task imports. The scheduler unpickles tasks too.
_NEEDED = ("digitfuzz", "numba", "numpy", "pandas", "scipy", "sklearn")


@contextmanager
def cluster(scheduler: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if one is named."""
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "a scheduler needs Dask: install digitfuzz with its 'dask' extra"
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {scheduler} ({error})") from None
    with client:
        _check_cluster(client)
        with parallel_config(backend="dask"):
            yield


def _check_cluster(client: Any) -> None:
    """Refuse a cluster that cannot run our tasks: Dask would wait for them in silence."""
    differing = set()
    for package in _NEEDED:
        ours = resolve_name(f"{package}:__version__")
        for machine, theirs in _versions(client, package).items():
            if isinstance(theirs, Exception):
                fault = f"cannot import {package} ({theirs})"
            elif package == "digitfuzz" and theirs != ours:
                fault = f"has digitfuzz {theirs}"
            else:
                if theirs != ours:
                    differing.add(package)
                continue
            raise ValueError(
                f"the Dask {machine} {fault}; install digitfuzz {__version__} there, and restart it"
            )
    if differing:
        warnings.warn(
            f"the Dask cluster has other versions of {', '.join(sorted(differing))}, so its "
            "results may differ slightly from this machine's",
            stacklevel=2,
        )


def _versions(client: Any, package: str) -> dict[str, str | Exception]:
    """Import a package on each machine, by a function that needs nothing of ours to arrive."""
    name = f"{package}:__version__"
    try:
        found = {"scheduler": client.run_on_scheduler(resolve_name, name)}
    except Exception as error:  # whatever the import raised
        found = {"scheduler": error}
    workers = client.run(resolve_name, name, on_error="return")
    return found | {f"worker at {address}": version for address, version in workers.items()}
