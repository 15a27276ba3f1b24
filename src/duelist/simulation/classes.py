"""A user's policy, written as a plain Python class.

class Mine:
    def __init__(self, size, rng): ...     # also given `horizon` and `target`, if it names them
    def select(self, t): ...               # returns (a, b), or (a, a, rounds)
    def observe(self, a, b, won): ...      # not called for a self-duel
    def recommend(self): ...               # optional
"""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from duelist.chance import Rng, generator
from duelist.errors import DuelistError, unknown_name
from duelist.paths import reading
from duelist.policies.protocol import Policy, Setup

_GIVEN = ("rng", "horizon", "target")
_loading = threading.Lock()


def class_policy(make: Callable[..., Any]) -> Policy:
    """`make` is the class, or the class with some arguments fixed by `functools.partial`."""
    kind = make.func if isinstance(make, partial) else make
    methods = [getattr(kind, method, None) for method in ("select", "observe")]
    if not (isinstance(kind, type) and all(map(callable, methods))):
        raise DuelistError(f"{make!r} is not a policy: give a name, or a class with select and observe")
    accepted = inspect.signature(make).parameters
    given = [name for name in _GIVEN if name in accepted]
    try:
        inspect.signature(make).bind(2, **dict.fromkeys(given))
    except TypeError as error:
        raise DuelistError(
            f"cannot call {kind.__name__}(size, rng): {error}; its other parameters need defaults"
        ) from None

    def start(setup: Setup, rng: Rng, **values: Any) -> Any:
        known = {"rng": generator(rng), "horizon": setup.horizon, "target": setup.thresholds.target}
        return make(setup.size, **{name: known[name] for name in given}, **values)

    start.__signature__ = inspect.signature(make)  # type: ignore[attr-defined]  # Holds the defaults.
    return Policy(
        kind.__name__,
        paper="",
        assumes="",
        start=start,
        select=lambda player, t, rng: player.select(t),
        observe=lambda player, t, a, b, share: player.observe(a, b, share == 1),
        parameters={name: "" for name in list(accepted)[1:] if name not in _GIVEN},
        recommend=getattr(kind, "recommend", None),
    )


@dataclass(frozen=True)
class Script:
    """A Python file with its text, so that workers which lack the file can run it."""

    path: Path
    source: bytes

    @classmethod
    def read(cls, path: Path) -> "Script":
        with reading(path):
            return cls(path.resolve(), path.read_bytes())

    def policy(self, name: str) -> Policy:
        with _loading, self.blamed():
            defined = vars(_module(self))
        offered = [key for key, value in defined.items() if hasattr(value, "observe")]
        if not offered:
            raise DuelistError(f"{self.path} has no class with the methods select and observe")
        if not name and len(offered) > 1:
            raise DuelistError(f"name one of {', '.join(offered)}, as in {self.path.name}:{offered[0]}")
        name = name or offered[0]
        if name not in offered:
            raise unknown_name(f"class in {self.path.name}", name, offered)
        return defined[name] if isinstance(defined[name], Policy) else class_policy(defined[name])

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a fault in this file's code into one line that says where it is."""
        try:
            yield
        except Exception as error:
            own = [frame for frame in extract_tb(error.__traceback__) if frame.filename == str(self.path)]
            if not own or isinstance(error, DuelistError):
                raise
            where = f"{self.path}, line {own[-1].lineno}, in {own[-1].name}"
            raise DuelistError(f"{where}: {type(error).__name__}: {error}") from error

    def digest(self) -> str:
        """Of the file, and of the modules in its folder that have been imported."""
        files = [
            Path(file)
            for name, module in sorted(sys.modules.copy().items())
            if isinstance(file := getattr(module, "__file__", None), str)
            and file.startswith(str(self.path.parent / name.partition(".")[0]))
        ]
        return sha256(b"".join([self.source, *map(Path.read_bytes, filter(Path.is_file, files))])).hexdigest()


@cache
def _module(script: Script) -> ModuleType:
    module = ModuleType(f"_policy_{sha256(script.source).hexdigest()[:16]}")
    module.__file__ = str(script.path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    sys.path.append(str(script.path.parent))
    try:
        exec(compile(script.source, script.path, "exec"), vars(module))
    except (SyntaxError, ImportError) as error:
        raise DuelistError(f"cannot load {script.path}: {error}") from None
    return module
