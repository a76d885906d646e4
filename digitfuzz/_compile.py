"""How every inner loop is compiled. numba is imported only when the first one is called.

numba keeps machine code on disk until the function's own file changes, and pip leaves it there
on an upgrade. So a loop may use no function or constant from another file of ours, which
tests/solvers/test_compile.py holds.
"""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, update_wrapper
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# Serial and without the GIL: our own threads can then run the loops side by side, whereas
# numba's own thread pools abort under fork. Sums may be reordered, so that they vectorise,
# but infinities keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy"}
_FASTMATH = ("contract", "reassoc", "nsz")

# Starting numba takes as long as Python takes for about so many small pieces of work.
_MOST_INTERPRETED = 20

_interpreted, _is_interpreting = count(), ContextVar("is_interpreting", default=False)
_preparing = threading.Lock()
_to_tell: list[Callable[[], object]] = []
_uncached: set[str] = set()  # the modules whose machine code could not be read or written


def compiled(function: F) -> F:
    """Compile with numba, keeping the machine code on disk where a folder is writable."""
    loop = update_wrapper(_Loop(function), function)
    # The files are named after the function, and would otherwise outlive a change of options.
    function.__qualname__ += f"_{zlib.crc32(repr((_OPTIONS, _FASTMATH)).encode()):x}"
    return cast(F, loop)


@contextmanager
def on_compiling(callback: Callable[[], object]) -> Iterator[None]:
    """Call back once, when a loop first has to be compiled rather than read from disk."""
    _to_tell.append(callback)
    try:
        yield
    finally:
        with suppress(ValueError):  # it has been called
            _to_tell.remove(callback)


@contextmanager
def interpreting(is_small: bool) -> Iterator[None]:
    """Leave the loops of a small piece of work to Python, unless numba has been started."""
    is_quicker = is_small and "numba" not in sys.modules and next(_interpreted) < _MOST_INTERPRETED
    token = _is_interpreting.set(is_quicker)
    try:
        yield
    finally:
        _is_interpreting.reset(token)


class _Loop:
    """Stands for a numba function, both to Python and to other compiled functions."""

    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if _is_interpreting.get():
            return self._function(*arguments, **options)
        dispatcher = self.dispatcher()
        try:
            return dispatcher(*arguments, **options)
        except MemoryError:
            raise
        except Exception:  # a full disk or a damaged file; unpickling rubbish can raise anything
            if dispatcher.stats.cache_path is None:
                raise
            _discard_cache(self.__module__, Path(dispatcher.stats.cache_path))
        return self.dispatcher()(*arguments, **options)

    def __reduce__(self) -> str:
        return self.__qualname__  # pickled by name, like any function

    def dispatcher(self) -> Any:
        """Return the numba function."""
        with _preparing:
            return _jit(self._function, self.__module__ not in _uncached)


def _discard_cache(module: str, folder: Path) -> None:
    """Do without a module's files in this process, and let the next one write them anew."""
    _uncached.add(module)
    for path in folder.glob(f"{module.rpartition('.')[2]}.*.nb[ic]"):
        with suppress(OSError):
            path.unlink()


@cache
def _jit(function: Callable[..., Any], on_disk: bool) -> Any:
    try:
        return _numba().njit(function, cache=on_disk, fastmath=set(_FASTMATH), **_OPTIONS)
    except RuntimeError:  # neither the install nor the home folder can be written
        return _numba().njit(function, fastmath=set(_FASTMATH), **_OPTIONS)


@cache
def _numba() -> ModuleType:
    """Import numba, teach it what a `_Loop` is, and listen for its compiler."""
    import numba
    from numba.core import event
    from numba.extending import typeof_impl

    class Announcer(event.Listener):
        def on_start(self, _: Any) -> None:
            while _to_tell:
                _to_tell.pop()()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    typeof_impl.register(_Loop)(lambda loop, _: numba.typeof(loop.dispatcher()))
    return numba
