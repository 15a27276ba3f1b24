"""Tables whose columns have names of their own: JSON, Parquet and data frames."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from duelist.errors import DuelistError
from duelist.formats.database import Database, connect, file_arguments, identifier, text_columns
from duelist.formats.tables import OptionsByName, Row, Table
from duelist.formats.text import read_lines

_ODD_TYPES = ("period", "interval", "complex", "Sparse")


class Records(Table):
    """A table that DuckDB reads by itself."""

    def __init__(self, name: str, scratch: Callable[[], Path], source: Any) -> None:
        super().__init__(name, scratch)
        self.source = source
        self._columns: list[tuple[Any, ...]] = []
        """Each column's name and type, known once the table has been scanned."""

    def relation(self, database: Database) -> str:
        return f"read_parquet({file_arguments(self.source)})"

    def records(self) -> Iterator[tuple[int, Sequence[object]]]:
        import duckdb

        try:
            with connect(self.scratch()) as database:
                names, scan = self._scan(database)
                yield 0, names
                rows = iter(database.execute(f"FROM {scan}").fetchone, None)
                yield from enumerate(rows, 1)
        except duckdb.Error as error:
            raise self.unreadable(error) from None

    def decimal_marks(self, columns: Sequence[int | None]) -> set[str]:
        return {"."}  # numbers are stored as numbers

    def scans(self, database: Database, header: Row, needed: int) -> Iterator[str]:
        yield self._scan(database)[1]

    def _scan(self, database: Database) -> tuple[list[str], str]:
        relation = self.relation(database)
        columns = self._columns = self._columns or database.execute(f"DESCRIBE FROM {relation}").fetchall()
        cells = (f"{_as_text(name, kind)} AS c{column}" for column, (name, kind, *_) in enumerate(columns))
        return [name for name, *_ in columns], f"(SELECT {', '.join(cells)} FROM {relation})"


def _as_text(column: str, kind: str) -> str:
    text = f"{identifier(column)}::VARCHAR"
    # One missing value turns a frame's whole numbers into floats, and option 7 must not become 7.0.
    return rf"regexp_replace({text}, '\.0$', '')" if kind in ("FLOAT", "DOUBLE") else text


class Frame(Records):
    """A pandas or Polars data frame."""

    def relation(self, database: Database) -> str:
        if hasattr(self.source, "write_parquet"):
            return f"read_parquet({file_arguments(self._polars_copy)})"
        database.register("frame", self._plain_pandas)
        return "frame"

    @cached_property
    def _polars_copy(self) -> Path:
        """DuckDB would need PyArrow to read Polars directly."""
        objects = (
            type(column)(column.name, list(map(str, column)))
            for column in self.source
            if column.dtype.is_object()
        )
        copy = self.scratch() / "frame.parquet"
        self.source.with_columns(*objects).write_parquet(copy, compression="uncompressed", statistics=False)
        return copy

    @cached_property
    def _plain_pandas(self) -> Any:
        """With a named index as columns, and only types that DuckDB knows."""
        frame = (
            self.source.reset_index(allow_duplicates=True) if any(self.source.index.names) else self.source
        )
        odd = (name for name, kind in frame.dtypes.items() if kind.name.startswith(_ODD_TYPES))
        return frame.infer_objects().astype(dict.fromkeys(odd, str))

    def holds_integers(self, *columns: int) -> bool:
        return all(re.fullmatch(r"\w*INT(EGER)?", self._columns[column][1]) for column in columns)


class JsonRecords(Records):
    """JSON objects, in an array or one to a line."""

    def relation(self, database: Database) -> str:
        reading = f"read_json({file_arguments(self.source)}, compression = 'uncompressed', records = true"
        sampling = "maximum_depth = 1, field_appearance_threshold = 0, map_inference_threshold = -1"
        found = self._columns or database.execute(f"DESCRIBE FROM {reading}, {sampling})").fetchall()
        return f"{reading}, format = 'auto', columns = {text_columns(name for name, *_ in found)})"

    def place(self, number: int) -> str:
        if not _is_json_lines(self.source, self.name):
            return f"record {number}"
        filled = (line for line, text in enumerate(read_lines(self.source, self.name), 1) if text.strip())
        return f"line {next(islice(filled, number - 1, None))}"

    def unreadable(self, error: Exception) -> DuelistError:
        for _ in read_json(self.source, self.name):  # raises an error that names the line, if it can
            pass
        return super().unreadable(error)


def read_json(path: Path, name: str) -> Iterator[Any]:
    """The one value in a JSON file, or each of those in JSON Lines."""
    lines = read_lines(path, name)
    for line, text in enumerate(lines if _is_json_lines(path, name) else ["".join(lines)]):
        try:
            if filled := text.rstrip():
                yield json.loads(filled)
        except (ValueError, RecursionError) as error:
            where, cause = line + getattr(error, "lineno", 1), getattr(error, "msg", error)
            raise DuelistError(
                f"{name}, line {where}: it is not valid JSON ({cause}); mend it there"
            ) from None


def _is_json_lines(path: Path, name: str) -> bool:
    opening = list(islice(filter(str.strip, read_lines(path, name)), 2))
    try:
        json.loads(opening[0])
    except (IndexError, ValueError, RecursionError):
        return False
    return len(opening) == 2


def json_table(name: str, scratch: Callable[[], Path], path: Path, opening: bytes) -> Table:
    """Records go to DuckDB. Other shapes, which pandas and people write, are loaded whole."""
    if re.match(rb"\s*\[\s*\{", opening) or (opening.lstrip()[:1] == b"{" and _is_json_lines(path, name)):
        return JsonRecords(name, scratch, path)
    values = list(read_json(path, name))
    return OptionsByName(name, scratch, *value_rows(values[0] if len(values) == 1 else values))


def value_rows(value: Any) -> tuple[list[list[object]], int]:
    """The rows in lists and dictionaries, and the number of the first: 0 if it holds the columns' names."""
    if isinstance(value, dict):
        return _object_rows(value)
    items = value if isinstance(value, list | tuple) else [value]
    if items and all(isinstance(item, dict) for item in items):
        keys = list(dict.fromkeys(key for item in items for key in item))
        return [keys, *([item.get(key) for key in keys] for item in items)], 0
    return [list(item) if isinstance(item, list | tuple) else [item] for item in items], 1


def _object_rows(value: dict[str, Any]) -> tuple[list[list[object]], int]:
    lists = [part for part in value.values() if isinstance(part, list)]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [value["columns"], *value_rows(value["data"])[0]], 0
    if len(lists) == 1:
        return value_rows(lists[0])
    if len(lists) == len(value) and len(set(map(len, lists))) == 1:
        return [list(value), *map(list, zip(*lists, strict=True))], 0
    if all(isinstance(part, dict) for part in value.values()):
        if value and all(map(str.isdecimal, map(str, value))):  # an object for each row, under its number
            return value_rows(list(value.values()))
        index = dict.fromkeys(key for part in value.values() for key in part)
        return [list(value), *([part.get(key) for part in value.values()] for key in index)], 0
    return value_rows([value])
