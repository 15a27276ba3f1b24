"""A name for compiled code that changes with its source. Numba notices edits to only one of its files."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_OWN_IMPORT = re.compile(r"^from (duelist[\w.]*) import", re.MULTILINE)


def source_digest(functions: list[Any], signature: tuple[Any, ...] = ()) -> str:
    """Changes whenever a file that these functions could reach does."""
    reached: set[str] = set()
    waiting = ["duelist.compiling", *(function.__module__ for function in functions)]
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += _used_by(module)
    names = [function.__module__ + function.__qualname__ for function in functions]
    text = "".join([*names, str(signature), *map(_source, sorted(reached))])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def _used_by(module: str) -> list[str]:
    """The modules that it imports from, and those that its globals hold, alone or in tuples."""
    if not (source := _source(module)):
        return []
    # Python gives a package each submodule that anyone imports, so those would depend on the command.
    held = [
        value
        for name, value in vars(sys.modules[module]).copy().items()
        if f"{module}.{name}" not in sys.modules
    ]
    return [*_OWN_IMPORT.findall(source), *_modules_among(held)]


def _modules_among(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, tuple):
            yield from _modules_among(value)


@cache
def _source(module: str) -> str:
    path = getattr(sys.modules.get(module), "__file__", None) if module.startswith("duelist.") else None
    return Path(path).read_text(encoding="utf-8") if path else ""
