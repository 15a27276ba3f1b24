"""A table of text, whatever it was read from.

Python walks its rows, to find a header, to read something small or to locate a fault. DuckDB scans it whole.
Both split the same lines, one for each row and with no quoting, so they cannot disagree about a cell.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

from duelist.errors import DuelistError
from duelist.formats.cells import decimal_marks
from duelist.formats.limits import MAX_COLUMNS, MAX_ROW_BYTES, TOO_LONG
from duelist.formats.tables.database import Database, file_arguments, list_as_columns, literal

HEAD_ROWS = 50
"""How far down a header is looked for."""

SEPARATOR, CELL_BREAK = "\x1f", "\x1e"
"""What joins a row's cells in its line, and what stands for a line break in a cell. Both count as spaces."""

_BLANK = r"regexp_full_match(array_to_string({}, ''), '[\s\pZ\x0b\x1c-\x1f\x85]*')"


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
    first_row = 1
    """0 if the columns' names are held apart from the rows."""

    def __init__(self, name: str, scratch: Callable[[], Path]) -> None:
        self.name = name
        self.scratch = scratch
        self._scanned: tuple[Row, int, int] | None = None
        self._lines: tuple[Path, str] | None = None

    @abstractmethod
    def raw_rows(self) -> Iterable[tuple[int, Sequence[object]]]:
        """Each row's number and its cells as they are stored."""

    def clean(self, cells: Sequence[Any]) -> list[str]:
        return ["" if cell is None else str(cell).strip() for cell in cells]

    def rows(self) -> Iterator[Row]:
        """The rows that are not blank."""
        for number, raw in self.raw_rows():
            cells = self.clean(raw)
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > MAX_COLUMNS:
                raise self.error(f"it has more than {MAX_COLUMNS:,} cells, the limit; use fewer", number)
            if sum(map(len, cells)) > MAX_ROW_BYTES:
                raise self.error(TOO_LONG, number)
            if cells:
                yield Row(number, cells)

    def blocks(self) -> Iterator[str]:
        """Text with a line for every row, blank or not, some lines at a time."""
        for _, raw in self.raw_rows():
            cells = self.clean(raw)
            if not "".join(cells).isprintable():
                cells = [re.sub("\r\n?|\n", CELL_BREAK, re.sub("[\0\x1e\x1f]", " ", cell)) for cell in cells]
            yield SEPARATOR.join(cells) + "\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each row's number and its line."""
        lines = (line for block in self.blocks() for line in block.removesuffix("\n").split("\n"))
        return enumerate(lines, self.first_row)

    def decimal_marks(self, columns: Sequence[int | None]) -> set[str]:
        """Which of the point and the comma are known, from the first rows, to set off decimals there."""
        opening = (raw for _, raw in islice(self.raw_rows(), 4 * HEAD_ROWS))
        return decimal_marks(cell for raw in opening for at, cell in enumerate(raw) if at in columns)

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

    def ragged(self, row: int, found: int, expected: int) -> DuelistError:
        mend = "complete or remove it" if found < expected else "put quotes round cells that hold a separator"
        return self.error(f"it has {found} cell{'s' * (found != 1)} where {expected} belong; {mend}", row)

    def scan(self, database: Database, header: Row, needed: int, merge: bool = False) -> str:
        """SQL for the rows below `header`, as text columns c0, c1, …, one for each heading.

        A query on it fails if a row has fewer cells than `needed`, or too many, and `unreadable` says why.
        The column n says how many rows each stands for, which is 1 unless equal rows may `merge`.
        """
        opening = islice(self.raw_rows(), header.number + 1 - self.first_row)
        # Empty headings at the end count, so that their cells may be filled.
        width = max([len(header.cells), *(len(raw) for number, raw in opening if number == header.number)])
        self._scanned = header, needed, width
        path, separator = self._lines = self._lines or self._file_of_lines(header, needed)
        line = f"replace(line, {literal(CELL_BREAK)}, chr(10))" if separator == SEPARATOR else "line"
        lines = f"""read_csv({file_arguments(path)}, auto_detect = false, header = false,
            compression = 'none', skip = {header.number + 1 - self.first_row}, columns = {{line: 'VARCHAR'}},
            delim = chr(0), quote = '', escape = '',
            max_line_size = {MAX_ROW_BYTES}, buffer_size = {MAX_ROW_BYTES})"""
        checked = f"""CASE WHEN len(cells) BETWEEN {needed} AND {width} THEN cells
            WHEN {_BLANK.format(f"cells[if(len(cells) < {needed}, 1, {width + 1}):]")} THEN cells
            WHEN cells IS NOT NULL THEN error('ragged') END"""
        counted = f"count(*) AS n FROM {lines} GROUP BY line" if merge else f"1 AS n FROM {lines}"
        split = f"SELECT string_split({line}, {literal(separator)}) AS cells, {counted}"
        rows = f"SELECT {checked} AS cells, n FROM ({split})"
        return f"(SELECT {list_as_columns(max(needed, width))}, n FROM ({rows}))"

    def unreadable(self, error: Exception) -> DuelistError:
        """DuckDB does not know where a faulty row is, so the table is walked to find it."""
        if self._scanned:
            header, needed, width = self._scanned
            for number, raw in self.raw_rows():
                if number > header.number and any(self.clean(raw if len(raw) < needed else raw[width:])):
                    return self.ragged(number, len(raw), width)
        return self.error(f"it cannot be read ({str(error).splitlines()[0]}); export it again")

    def _file_of_lines(self, header: Row, needed: int) -> tuple[Path, str]:
        """A file with a line for every row, and what separates the cells in it."""
        path, number, last = self.scratch() / "lines", self.first_row - 1, ""
        with path.open("w", encoding="utf-8", errors="replace", newline="") as copy:
            for block in self.blocks():
                number += block.count("\n", 0, -1) + 1
                last = block[block.rfind("\n", 0, -1) + 1 :]
                # Only a block's last row can be long. At the end of a file DuckDB would drop it silently.
                if len(last.encode(errors="replace")) > MAX_ROW_BYTES:
                    raise self.error(TOO_LONG, number)
                copy.write(block)
        if last.strip() and "\n" not in last and last.count(SEPARATOR) + 1 == needed < len(header.cells):
            # The file may have been cut short in the middle of a cell that matters.
            raise self.ragged(number, needed, len(header.cells))
        return path, SEPARATOR
