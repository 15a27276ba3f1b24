"""All that rests on Numba's private parts. Run tests/test_compiling.py before allowing a newer Numba.

The public `cache=True` runs a damaged file's machine code, and imports all that Numba can compile, SciPy
included, before it loads anything: a third of a short command's time.
"""

import logging
import pickle
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.types.misc import unliteral

log = logging.getLogger("duelist.compiling")

NO_REFERENCE_COUNTS = {"_nrt": False}
_CHECKSUM_BYTES = sha256().digest_size
_TICK_SECONDS = 0.25


def compile_calls_with(function: Any, dispatcher: Any) -> None:
    """Like the public `register_jitable`, which would compile a copy for each caller's options."""
    if not numba.config.DISABLE_JIT:
        function._numba_type_ = numba.typeof(dispatcher)
        # Numba would otherwise compile the function again for each constant that it is passed.
        template = dispatcher.get_call_template
        dispatcher.get_call_template = lambda args, keywords: template(tuple(map(unliteral, args)), keywords)


def paste_into_callers(function: Any) -> None:
    """Like the public `inline="always"`, which needs a dispatcher where the plain function must stand."""
    function.py_func, function.targetoptions = function, {"inline": "always"}


class CacheFile(NullCache):
    """A dispatcher's machine code for one signature and one kind of machine, behind a checksum.

    Until there is code, a file beside it has a byte for each tick that any process spent without it.
    """

    def __init__(self, dispatcher: Any, signature: tuple[Any, ...], keep: bool) -> None:
        self._signature = signature
        self._path: Path | None = None
        self.uncompiled_seconds = self._unwritten_seconds = 0.0
        if not keep:
            return
        try:
            self._format = CompileResultCacheImpl(dispatcher.py_func)
        except RuntimeError:  # No folder is writable, so each process compiles for itself.
            return
        machine = dispatcher.targetctx.codegen().magic_tuple(), numba.__version__, sys.version
        name = f"{dispatcher.py_func.__qualname__}-{sha256(repr(machine).encode()).hexdigest()[:16]}.kernel"
        self._path, dispatcher._cache = Path(self._format.locator.get_cache_path(), name), self
        with suppress(OSError):
            self.uncompiled_seconds = self._path.with_suffix(".ticks").stat().st_size * _TICK_SECONDS

    def count_uncompiled(self, seconds: float) -> None:
        self.uncompiled_seconds += seconds
        ticks, self._unwritten_seconds = divmod(self._unwritten_seconds + seconds, _TICK_SECONDS)
        if ticks and self._path:
            with suppress(OSError), self._path.with_suffix(".ticks").open("ab") as file:
                file.write(b"." * int(ticks))

    def exists(self) -> bool:
        return self._path is not None and self._path.exists()

    def read(self) -> bytes | None:
        """The code, unless it is missing or damaged."""
        try:
            stored = self._path.read_bytes() if self._path else b""
        except OSError:
            return None
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return code if checksum == sha256(code).digest() else None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if signature != self._signature or (code := self.read()) is None:
            return None
        rtsys.initialize(context)
        return self._format.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._path and signature == self._signature and self._format.check_cachable(result):
            code, draft = dumps(self._format.reduce(result)), self._path.with_suffix(f".{uuid4().hex}")
            try:
                draft.write_bytes(sha256(code).digest() + code)
                draft.replace(self._path)
            except OSError as error:
                log.warning("Compiled code could not be kept: %s", error)
                with suppress(OSError):
                    draft.unlink()
