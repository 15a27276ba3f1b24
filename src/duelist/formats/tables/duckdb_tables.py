"""Tables that DuckDB reads by itself, whose columns have names of their own: Parquet and data frames."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from duelist.formats.limits import MIB, check_unpacked
from duelist.formats.tables.database import Database, connect, file_arguments, file_literal, identifier
from duelist.formats.tables.table import Row, Table

_ODD_TYPES = ("period", "interval", "complex", "Sparse")


class DuckdbTable(Table):
    first_row = 0

    def __init__(self, name: str, scratch: Callable[[], Path], source: Any) -> None:
        super().__init__(name, scratch)
        self.source = source
        self._columns: list[tuple[Any, ...]] = []
        """Each column's name and type, known once the table has been scanned."""

    @abstractmethod
    def relation(self, database: Database) -> str:
        """SQL for the table as it is stored."""

    def raw_rows(self) -> Iterator[tuple[int, Sequence[object]]]:
        import duckdb

        try:
            with connect(self.scratch()) as database:
                names, scan = self.text_columns(database)
                yield 0, names
                rows = iter(database.execute(f"FROM {scan}").fetchone, None)
                yield from enumerate(rows, 1)
        except duckdb.Error as error:
            raise self.unreadable(error) from None

    def decimal_marks(self, columns: Sequence[int | None]) -> set[str]:
        return {"."}  # numbers are stored as numbers

    def scan(self, database: Database, header: Row, needed: int, merge: bool = False) -> str:
        return f"(SELECT *, 1 AS n FROM {self.text_columns(database)[1]})"

    def text_columns(self, database: Database) -> tuple[list[str], str]:
        """The columns' names, and SQL for them as c0, c1, …."""
        relation = self.relation(database)
        columns = self._columns = self._columns or database.execute(f"DESCRIBE FROM {relation}").fetchall()
        cells = (f"{_as_text(name, kind)} AS c{column}" for column, (name, kind, *_) in enumerate(columns))
        return [name for name, *_ in columns], f"(SELECT {', '.join(cells)} FROM {relation})"


def _as_text(column: str, kind: str) -> str:
    text = f"{identifier(column)}::VARCHAR"
    # One missing value turns a frame's whole numbers into floats, and option 7 must not become 7.0.
    return rf"regexp_replace({text}, '\.0$', '')" if kind in ("FLOAT", "DOUBLE") else text


class Parquet(DuckdbTable):
    def relation(self, database: Database) -> str:
        if not self._columns:
            sizes = f"SELECT max(total_uncompressed_size) FROM parquet_metadata({file_literal(self.source)})"
            largest = database.execute(sizes).fetchone()[0] or 0
            check_unpacked(largest, self.source.stat().st_size, 128 * MIB, self.name)
        return f"read_parquet({file_arguments(self.source)})"


class Frame(DuckdbTable):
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
