"""Nested values as columns, each headed by its path, as `data.a`."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

MAX_NESTED_KEYS = 100
"""An object with more keys than this is keyed by data, such as ids, so its keys do not become columns."""
MAX_NESTED_COLUMNS = 300

KeyPath = tuple[Any, ...]


def key_paths(objects: Iterable[dict[Any, Any]]) -> list[KeyPath]:
    """The columns: the objects' own keys in the order first seen, and then the paths to nested values."""
    keys: defaultdict[KeyPath, dict[Any, Any]] = defaultdict(dict)

    def visit(path: KeyPath, value: dict[Any, Any]) -> None:
        if not path or len(keys[path]) <= MAX_NESTED_KEYS:
            keys[path] |= value
            for key, part in value.items():
                if isinstance(part, dict):
                    visit((*path, key), part)

    for each in objects:
        visit((), each)
    paths: list[KeyPath] = [(key,) for key in keys[()]]
    for path in paths:  # The list grows as it is walked, a level at a time.
        if len(keys[path]) <= MAX_NESTED_KEYS:
            paths += [(*path, key) for key in keys[path]]
    return paths[: len(keys[()]) + MAX_NESTED_COLUMNS]


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def pointer(path: KeyPath) -> str:
    """The path as a JSON Pointer."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path)


def cell_at(value: Any, path: KeyPath) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), skipkeys=True, default=str)
    return value
