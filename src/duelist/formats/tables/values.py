"""Tables made of Python's lists and dictionaries, in the shapes that pandas and people write."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from duelist.formats.tables.key_paths import cell_at, dotted, key_paths
from duelist.formats.tables.table import Table


class ValuesTable(Table):
    def __init__(self, name: str, scratch: Callable[[], Path], value: Any) -> None:
        super().__init__(name, scratch)
        self._rows, self.first_row = _value_rows(value)

    def raw_rows(self) -> Iterable[tuple[int, Sequence[object]]]:
        return enumerate(self._rows, self.first_row)


def _value_rows(value: Any) -> tuple[list[list[object]], int]:
    """The rows in lists and dictionaries, and the number of the first: 0 if it holds the columns' names."""
    if isinstance(value, dict):
        return _object_rows(value)
    items = value if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, dict) for item in items):
        paths = key_paths(items)
        return [list(map(dotted, paths)), *([cell_at(item, path) for path in paths] for item in items)], 0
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
