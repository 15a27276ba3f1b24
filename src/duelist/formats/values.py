"""Tables made of Python's lists and dictionaries, in the shapes that pandas and people write."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from duelist.formats.tables import Table

MAX_NESTED_KEYS = 100
"""An object with more keys than this is keyed by data, such as ids, so its keys do not become columns."""
MAX_NESTED_COLUMNS = 300

KeyPath = tuple[Any, ...]


class ValuesTable(Table):
    def __init__(self, name: str, scratch: Callable[[], Path], value: Any) -> None:
        super().__init__(name, scratch)
        self._rows, self.first_row = _value_rows(value)

    def raw_rows(self) -> Iterable[tuple[int, Sequence[object]]]:
        return enumerate(self._rows, self.first_row)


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


def _cell(value: Any, path: KeyPath) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), skipkeys=True, default=str)
    return value


def _value_rows(value: Any) -> tuple[list[list[object]], int]:
    """The rows in lists and dictionaries, and the number of the first: 0 if it holds the columns' names."""
    if isinstance(value, dict):
        return _object_rows(value)
    items = value if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, dict) for item in items):
        paths = key_paths(items)
        return [list(map(dotted, paths)), *([_cell(item, path) for path in paths] for item in items)], 0
    return [list(item) if isinstance(item, list | tuple) else [item] for item in items], 1


def _object_rows(value: dict[str, Any]) -> tuple[list[list[object]], int]:
    lists = [part for part in value.values() if isinstance(part, list)]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *_value_rows(value["data"])[0]], 0
    if len(lists) == 1:
        return _value_rows(lists[0])
    if len(lists) == len(value) and len(set(map(len, lists))) == 1:
        return [list(value), *map(list, zip(*lists, strict=True))], 0
    if all(isinstance(part, dict) for part in value.values()):
        if value and all(map(str.isdecimal, map(str, value))):  # an object for each row, under its number
            return _value_rows(list(value.values()))
        index = dict.fromkeys(key for part in value.values() for key in part)
        # Columns have their keys in common, while the parts of a lone row do not.
        if len(value) < 2 or len(index) < sum(map(len, value.values())):
            return [list(value), *([part.get(key) for part in value.values()] for key in index)], 0
    return _value_rows([value])
