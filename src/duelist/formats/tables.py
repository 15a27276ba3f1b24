"""A table of text, whatever it was read from.

Python walks its rows, to find a header, to read something small or to locate a fault. DuckDB scans it whole.
"""

import csv
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from duelist.errors import DuelistError
from duelist.formats.cells import decimal_marks
from duelist.formats.database import Database, file_arguments, literal, text_columns
from duelist.formats.strips import JOINT, Strip

HEAD_ROWS = 50
"""How far down a header is looked for."""

MAX_ROW_BYTES = 8 * 2**20


class Row(NamedTuple):
    number: int
    """From 1, as in a spreadsheet, counting titles and blank rows. Column names held apart are row 0."""
    cells: list[str]
    """Without surrounding spaces, and without the empty cells that end the row."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(ABC):
    delimiter: str | None = None
    """What separates cells, in a text file."""
    notes: tuple[str, ...] = ()
    """What the reader should know of how the table was chosen."""

    def __init__(self, name: str, scratch: Callable[[], Path]) -> None:
        self.name = name
        self.scratch = scratch

    @abstractmethod
    def records(self) -> Iterable[tuple[int, Sequence[object]]]:
        """Each row's number and its cells as they are stored."""

    def clean(self, record: Sequence[Any]) -> list[str]:
        return ["" if cell is None else str(cell).strip() for cell in record]

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        for number, record in self.records():
            cells = self.clean(record)
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)

    def strips(self) -> Iterator[Strip]:
        """The same rows as `rows`."""
        return (Strip(row.number, JOINT.join(row.cells)) for row in self.rows())

    def decimal_marks(self, columns: Sequence[int | None]) -> set[str]:
        """Which of the point and the comma are known, from the first rows, to set off decimals there."""
        opening = (record for _, record in islice(self.records(), 4 * HEAD_ROWS))
        return decimal_marks(cell for record in opening for at, cell in enumerate(record) if at in columns)

    @cached_property
    def head(self) -> list[Row]:
        if rows := list(islice(self.rows(), HEAD_ROWS)):
            return rows
        raise self.error("it is empty")

    def widest_row(self) -> Row:
        """The first row as wide as the table, which is the header if there is one: titles are narrower."""
        width = mode(len(row.cells) for row in reversed(self.head))
        return next(row for row in self.head if len(row.cells) >= width)

    def place(self, number: int) -> str:
        return f"row {number}"

    def error(self, message: str, row: int | None = None) -> DuelistError:
        message = ". ".join([message, *self.notes])
        return DuelistError(
            f"{self.name}, {self.place(row)}: {message}" if row else f"{self.name}: {message}"
        )

    def unreadable(self, error: Exception) -> DuelistError:
        return self.error(f"it cannot be read ({str(error).splitlines()[0]}); export it again")

    def scans(self, database: Database, header: Row, needed: int) -> Iterator[str]:
        """SQL for the rows below `header`, as text columns c0, c1, …, of which the first `needed` matter.

        If DuckDB rejects one, the next is a slower way to the same rows.
        """
        copy = self.scratch() / "tidy.csv"
        with copy.open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(self._body(header, needed))
        yield scan_csv(copy, ",", max(needed, len(header.cells)), skip=0)

    def _body(self, header: Row, needed: int) -> Iterator[Sequence[object]]:
        width, cut = len(header.cells), None
        for number, record in self.records():
            if number == header.number:
                width = max(width, len(record))
            elif number > header.number and any(cells := self.clean(record)):
                if len(record) < needed or any(cells[width:]):
                    raise self.ragged(number, len(record), width)
                cut = number if len(record) == needed < len(header.cells) else None
                yield [*record, *[""] * width][: max(needed, len(header.cells))]
        if cut:  # the file may end in the middle of a cell that matters
            raise self.ragged(cut, needed, width)

    def ragged(self, row: int, found: int, expected: int) -> DuelistError:
        mend = "complete or remove it" if found < expected else "put quotes round cells that hold a separator"
        return self.error(f"it has {found} cell{'s' * (found != 1)} where {expected} belong; {mend}", row)


class OptionsByName(Table):
    """Rows that are already in memory."""

    def __init__(
        self, name: str, scratch: Callable[[], Path], rows: Sequence[Sequence[object]], start: int
    ) -> None:
        super().__init__(name, scratch)
        self._rows, self._start = rows, start

    def records(self) -> Iterable[tuple[int, Sequence[object]]]:
        return enumerate(self._rows, self._start)


def scan_csv(path: Path, delimiter: str, width: int, skip: int) -> str:
    return f"""read_csv({file_arguments(path)}, auto_detect = false, header = false, skip = {skip},
        columns = {text_columns(f"c{column}" for column in range(width))}, compression = 'none',
        delim = {literal(delimiter)}, quote = '"', escape = '"', strict_mode = true,
        max_line_size = {MAX_ROW_BYTES}, buffer_size = {MAX_ROW_BYTES})"""
