"""How every inner loop is compiled. numba is imported only when the first one is called."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

# Serial and without the GIL: joblib's threads can then run the loops side by side, whereas
# numba's own thread pools abort under fork. Sums may be reordered, so that they vectorise,
# but infinities keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,  # an entry point for C, which would only take time to compile
}
_preparing = threading.Lock()
_to_tell: list[Callable[[], object]] = []


def compiled(function: F) -> F:
    """Compile with numba, keeping the machine code on disk where a folder is writable."""
    return cast(F, update_wrapper(_Compiled(function), function))


@contextmanager
def on_compiling(callback: Callable[[], object]) -> Iterator[None]:
    """Call back once, when a loop first has to be compiled rather than read from disk."""
    _to_tell.append(callback)
    try:
        yield
    finally:
        with suppress(ValueError):  # it has been called
            _to_tell.remove(callback)


def load_numba() -> None:
    """Import numba now, which is worth while if there is something else to wait for."""
    with _preparing:
        _compiler()


class _Compiled:
    """Stands for a numba function, both to Python and to other compiled functions."""

    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return (self._dispatcher or self.dispatcher())(*arguments, **options)

    def __reduce__(self) -> str:
        return self.__qualname__  # pickled by name, like any function

    @property
    def stats(self) -> Any:
        """Where numba keeps the machine code, and how often it was found there."""
        return self.dispatcher().stats

    def dispatcher(self) -> Any:
        """Return the numba function."""
        with _preparing:
            if self._dispatcher is None:
                self._dispatcher = _compiler()(self._function)
        return self._dispatcher


@cache
def _compiler() -> Callable[[Callable[..., Any]], Any]:
    """Import and set up numba, and return our decorator."""
    import numba
    from numba.core import caching, event
    from numba.core.runtime import rtsys
    from numba.extending import typeof_impl

    class Announcer(event.Listener):
        def on_start(self, _: Any) -> None:
            while _to_tell:
                _to_tell.pop()()

        def on_end(self, _: Any) -> None:
            pass

    class ForgivingCache(caching.FunctionCache):
        """A damaged file or a full disk costs a compilation, and nothing else."""

        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                # numba's own method first imports all that it could compile, which is slow.
                # Finished code needs only the runtime.
                rtsys.initialize(context)
                return self._load_overload(signature, context)
            except Exception:  # unpickling rubbish can raise anything
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *entry: Any) -> None:
            with suppress(Exception):
                super().save_overload(*entry)

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(**_OPTIONS)(function)
        with suppress(RuntimeError):  # neither the install nor the home folder can be written
            dispatcher._cache = ForgivingCache(function)  # as cache=True does with its own
        return dispatcher

    event.register("numba:compile", Announcer())
    typeof_impl.register(_Compiled)(lambda value, _: numba.typeof(value.dispatcher()))
    return decorate
