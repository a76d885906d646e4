"""Running independent tasks through joblib, with the same results wherever they run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

from joblib import Parallel, delayed, parallel_config
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from threadpoolctl import ThreadpoolController


@dataclass(frozen=True)
class Runner:
    """Where tasks run, and where their progress is shown."""

    jobs: int
    progress: Progress
    remote: bool

    def map(
        self, title: str, function: Callable[..., Any], tasks: Iterable[tuple], total: int
    ) -> list[Any]:
        """Return `function(*task)` for each task, in order."""
        # "prefer" leaves the choice to an enclosing parallel_config, such as Dask's.
        parallel = Parallel(self.jobs, prefer="threads", return_as="generator", batch_size=1)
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
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    progress = Progress(
        *columns,
        console=Console(stderr=True, quiet=not show),
        redirect_stdout=False,
        redirect_stderr=show,
    )
    with cluster(scheduler), _controller().limit(limits=1), progress:
        try:
            yield Runner(-1 if scheduler else jobs, progress, scheduler is not None)
        except BaseException:
            progress.console.quiet |= not progress.console.is_terminal  # the error is enough
            raise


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
    with client, parallel_config(backend="dask"):
        yield


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def _alone(function: Callable[..., Any], arguments: tuple, remote: bool) -> Any:
    """Run so that rounding is the same everywhere.

    It depends on how BLAS divides a product among threads, and on whether arrays are aligned
    in memory, which those that came over the network need not be.
    """
    with _controller().limit(limits=1):
        return function(*(deepcopy(arguments) if remote else arguments))
