"""Running independent tasks on threads or on Dask, with the same results wherever they run."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from . import __version__
from ._checks import InputError, check_number
from ._threads import on_threads, one_thread

if TYPE_CHECKING:  # joblib and rich are imported when tasks run, so that `predict` does not wait
    from rich.progress import Progress

# What a task imports. The scheduler unpickles tasks too.
_NEEDED = ("digitfuzz", "numba", "numpy", "pandas", "scipy", "sklearn")


@dataclass(frozen=True)
class Runner:
    """Where tasks run, and where their progress is shown."""

    jobs: int
    progress: "Progress"
    remote: bool

    def map(
        self, title: str, function: Callable[..., Any], tasks: Iterable[tuple], total: int
    ) -> list[Any]:
        """Return `function(*task)` for each task, in order."""
        from joblib import Parallel, delayed
        from joblib.parallel import get_active_backend

        backend = get_active_backend(prefer="threads")[0]  # unless a parallel_config names another
        if getattr(backend, "uses_threads", False) or not backend.supports_return_generator:
            bar = self.progress.add_task(title, total=total)

            def here(task: tuple) -> Any:
                result = _alone(function, task, remote=False)
                self.progress.advance(bar)
                return result

            return on_threads(here, tasks, self.jobs)
        parallel = Parallel(self.jobs, return_as="generator", batch_size=1)
        results = parallel(delayed(_alone)(function, task, self.remote) for task in tasks)
        if self.remote:
            results = map(deepcopy, results)  # to align them; see _alone
        return list(self.progress.track(results, total, description=title))

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """Show one piece of work that runs here."""
        task = self.progress.add_task(title, total=1)
        yield
        self.progress.advance(task)


@contextmanager
def running(jobs: int, scheduler: str | None, show: bool) -> Iterator[Runner]:
    """Provide a runner for this machine's threads, or for the workers of a Dask scheduler."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    if jobs != -1:
        check_number("jobs, unless it is -1,", jobs, least=1, whole=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(
        *columns,
        console=Console(stderr=True, quiet=not show, force_jupyter=False),
        redirect_stdout=False,
        redirect_stderr=show,
    )
    with _cluster(scheduler), one_thread(), progress:
        try:
            yield Runner(-1 if scheduler else jobs, progress, scheduler is not None)
        except BaseException:
            progress.console.quiet |= not progress.console.is_terminal  # the error is enough
            raise


def _alone(function: Callable[..., Any], arguments: tuple, remote: bool) -> Any:
    """Run so that rounding is the same everywhere.

    It depends on how BLAS divides a product among threads, and on whether arrays are aligned
    in memory, which those that came over the network need not be.
    """
    with one_thread():
        return function(*(deepcopy(arguments) if remote else arguments))


@contextmanager
def _cluster(scheduler: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if one is named."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: install digitfuzz with its 'dask' extra"
        ) from None
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler} ({error})") from None
    # Tasks carry their digits, so a warning about their size gives the user nothing to act on.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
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
            raise InputError(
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
