"""How code gets compiled, and when.

Functions marked `@compiled` or `@inlined` stay plain Python functions, which compiled code can call too.
Python enters compiled code through a `Kernel`, which alone is kept on disk.

Compiled code does not allocate: it works in arrays that Python made. That frees it from reference counting,
which otherwise costs more than most policies' own work.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted

from duelist.compiling.digest import source_digest
from duelist.compiling.numba_internals import (
    NO_REFERENCE_COUNTS,
    CacheFile,
    compile_calls_with,
    paste_into_callers,
)

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

log = logging.getLogger("duelist.compiling")

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **NO_REFERENCE_COUNTS}
_MOST_UNCOMPILED_BYTES = 2**18
"""About 40 options. One uncompiled call can then take most of a second."""
_CHECKED_CALLS = 100
_MOST_UNCOMPILED_SECONDS = 3.0
"""Over all processes that share the cache. Compiling a kernel takes about as long."""

_uncompiled: set["Kernel[..., Any]"] = set()
_eager = ContextVar("eager", default=False)
_deciding = threading.RLock()


def compiled(function: Function, **options: bool) -> Function:
    """Let compiled code call a function."""
    dispatcher = numba.njit(**_OPTIONS, **options, no_cpython_wrapper=True)(function)
    vars(function)["dispatcher"] = dispatcher  # On the function, so that it is pickled with it.
    compile_calls_with(function, dispatcher)
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for hot paths: a call would copy every array descriptor in a state."""
    return compiled(function, forceinline=True)


def pasted(function: Function) -> Function:
    """Like `inlined`, for a step that calls much code: Numba optimises that code again at each depth."""
    paste_into_callers(function)
    return compiled(function)


def vectorised(function: Function) -> Function:
    """Like `compiled`, but free to reorder arithmetic on finite numbers, so that sums use SIMD."""
    return compiled(function, fastmath=True)


def is_compiled(function: Callable[..., Any]) -> bool:
    """Whether compiled code can call it: it is marked as above, or by Numba's own decorator."""
    return is_jitted(function) or (hasattr(function, "dispatcher") and not hasattr(function, "__wrapped__"))


def bind(function: Function, **parts: Any) -> Function:
    """A plain Python copy of `function` that sees `parts` in place of the globals of those names.

    This is how one loop serves every policy: Numba caches neither closures nor function arguments.
    """
    source = cast(FunctionType, getattr(function, "py_func", function))
    scope = source.__globals__ | parts
    return cast(Function, FunctionType(source.__code__, scope, None, source.__defaults__, source.__closure__))


@contextmanager
def eagerly() -> Iterator[None]:
    """Compile each kernel that this thread calls meanwhile, however small its job."""
    token = _eager.set(True)
    try:
        yield
    finally:
        _eager.reset(token)


def compile_if_due() -> None:
    """Compile now the kernels that soon would be. Call it before taking a lock that others wait for."""
    for kernel in tuple(_uncompiled):
        if _eager.get() or kernel.cache.uncompiled_seconds > 0.8 * _MOST_UNCOMPILED_SECONDS:
            kernel.compile()


class Kernel(Generic[Arguments, Returned]):
    """An entrance to compiled code, which releases the GIL.

    Until its code is on disk, it runs the same source uncompiled for as long as that is cheaper than
    compiling. The size of the arguments must bound the work of a call; where it does not, pass `eager`.
    `label` names it in the notice that it is being compiled, and `parts` are as in `bind`.
    """

    cache: CacheFile

    def __init__(
        self, function: Callable[Arguments, Returned], label: str, *, eager: bool = False, **parts: Any
    ) -> None:
        self._sources, self._label, self._eager = [function, *parts.values()], label, eager
        self._parts = parts
        self._run: Callable[..., Returned] = self._first_call

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        return self._run(*args)

    @property
    def is_ready(self) -> bool:
        return is_jitted(self._run)

    def _first_call(self, *args: Any) -> Returned:
        with _deciding:
            if self._run == self._first_call:
                self._function: Callable[..., Returned] = bind(self._sources[0], **self._parts)
                if numba.config.DISABLE_JIT:
                    self._run = np.errstate(all="ignore")(self._function)
                else:
                    self._look_for_code(tuple(map(numba.typeof, args)))
        return self._run(*args)

    def _look_for_code(self, signature: tuple[Any, ...]) -> None:
        self._function.__qualname__ = f"{self._function.__name__}_{source_digest(self._sources, signature)}"
        self._signature, self.dispatcher = signature, numba.njit(**_OPTIONS)(self._function)
        # The digest does not cover a user's files, so their code is never kept.
        own = all(source.__module__.startswith("duelist.") for source in self._sources)
        self.cache = CacheFile(self.dispatcher, signature, keep=own)
        if self._eager or not own or self.cache.exists():
            self.compile()
        else:
            self._run = self._run_uncompiled
            _uncompiled.add(self)

    def _run_uncompiled(self, *args: Any) -> Returned:
        overdue = self.cache.uncompiled_seconds > _MOST_UNCOMPILED_SECONDS
        if overdue or _eager.get() or _bytes_in(args) > _MOST_UNCOMPILED_BYTES:
            self.compile()
            return self._run(*args)
        began = time.thread_time()
        # Compiled code lets integers wrap, and divides by zero, in silence.
        with np.errstate(all="ignore"):
            returned = self._function(*args)
        self.cache.count_uncompiled(time.thread_time() - began)
        return returned

    def compile(self) -> None:
        """Load the code for the first call's types, or else compile it and keep it."""
        with _deciding:
            if not self.is_ready:
                if self.cache.read() is None:
                    # A warning, so that a program that has not set up logging still explains the wait.
                    log.warning("Compiling %s (first use only)", self._label)
                self.dispatcher.compile(self._signature)
                self._run = self.dispatcher
                _uncompiled.discard(self)


class Repeated(Generic[Arguments, Returned]):
    """A kernel for a caller whose arguments always have the same types.

    After some calls they are no longer checked, which is a quarter of a live duel in benchmarks/breadth.
    """

    def __init__(self, kernel: Kernel[Arguments, Returned]) -> None:
        self._kernel, self._calls = kernel, 0
        self.call: Callable[Arguments, Returned] = self._checked

    def _checked(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        returned, self._calls = self._kernel(*args, **kwargs), self._calls + 1
        if self._calls > _CHECKED_CALLS and self._kernel.is_ready:
            self.call = self._kernel.dispatcher.get_overload(tuple(map(numba.typeof, args)))
        return returned


def _bytes_in(value: Any) -> int:
    return sum(map(_bytes_in, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)
