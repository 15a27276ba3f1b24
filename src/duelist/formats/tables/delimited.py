"""CSV and its relatives. Only the `csv` module interprets quotes, for logs, matrices and lists alike."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from io import StringIO
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import TextIO

from duelist.errors import DuelistError
from duelist.formats.export import unprotect
from duelist.formats.limits import MAX_ROW_BYTES, TOO_LONG
from duelist.formats.tables.table import CELL_BREAK, HEAD_ROWS, SEPARATOR, Row, Table
from duelist.formats.text import BLOCK, MARKDOWN, open_text, read_block, read_lines

DELIMITERS = "\t;,|"
"""In order of preference: where semicolons and commas both fit, the commas are decimal marks."""

SPACES = " "

_QUOTED_CELL = re.compile(rf'(?<![^{DELIMITERS}\n])[ \xa0]*(?:"[^"]*"?)++')

_REWRITTEN = f'"`|\r\0{SEPARATOR}{CELL_BREAK}'.encode()
"""In a file with none of these bytes, `blocks` would only swap one separator for another."""


class DelimitedTable(Table):
    """Cells separated by one of `DELIMITERS`, or else by spaces.

    Prose, as in options and cases, is never split at spaces. It also keeps the line endings in its cells,
    since a stored study knows its options and cases by their exact text.
    """

    delimiter: str

    def __init__(self, name: str, scratch: Callable[[], Path], path: Path, is_prose: bool) -> None:
        super().__init__(name, scratch)
        self.path, self.is_prose = path, is_prose
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
        opening = islice(filter(str.strip, read_lines(path, name)), HEAD_ROWS)
        data = list(filterfalse(MARKDOWN.fullmatch, opening))
        self.delimiter = _delimiter(data) or ("," if is_prose else SPACES)

    def clean(self, cells: Sequence[str]) -> list[str]:
        return list(map(unprotect, map(str.strip, cells)))

    def raw_rows(self) -> Iterator[tuple[int, list[str]]]:
        return ((number, line.replace(CELL_BREAK, "\n").split(SEPARATOR)) for number, line in self.lines())

    def blocks(self) -> Iterator[str]:
        markdown = MARKDOWN.pattern.replace(r"\|", SEPARATOR if self.delimiter == "|" else r"\|")
        with open_text(self.path, keep_endings=self.is_prose) as stream:
            line = 1
            while text := self._read(stream, BLOCK, line):
                if '"' in text or "\r" in text or self.delimiter == SPACES:
                    block = self._unquoted(text, stream, line)
                    line += block.count(CELL_BREAK)
                else:
                    block = text.replace(self.delimiter, SEPARATOR)
                line += block.count("\n")
                pasted = "`" in text or ("|" in text and "---" in text)
                yield re.sub(f"(?m)^{markdown}$", "", block) if pasted else block

    def decimal_marks(self, columns: Sequence[int | None]) -> set[str]:
        return super().decimal_marks(columns) or ({","} if self.delimiter == ";" else set())

    def place(self, number: int) -> str:
        breaks = sum(line.count(CELL_BREAK) for _, line in islice(self.lines(), number - 1))
        return f"row {number} (line {number + breaks})" if breaks else f"row {number}"

    def _file_of_lines(self, header: Row, needed: int) -> tuple[Path, str]:
        """A file of short, whole lines that `blocks` would leave as they are needs no copy."""
        chunk = b""
        with self.path.open("rb") as stream:
            for chunk in iter(partial(stream.read, BLOCK), b""):
                if b"\n" not in chunk or any(byte in chunk for byte in _REWRITTEN):
                    return super()._file_of_lines(header, needed)
        if self.delimiter == SPACES or not chunk.endswith(b"\n"):
            return super()._file_of_lines(header, needed)
        return self.path, self.delimiter

    def _read(self, stream: TextIO, size: int, line: int) -> str:
        """Whole lines, with spaces for any control characters that would pass for separators."""
        text = read_block(stream, size, self.name, line).replace(SEPARATOR, " ").replace(CELL_BREAK, " ")
        if self.delimiter == SPACES:
            return "\n".join(each.strip() or each[:1] for each in text.replace("\t", " ").split("\n"))
        return text

    def _unpadded(self, text: str) -> str:
        """Text that starts a row, without the padding round quoted cells that `csv` does not pass over."""
        padding = " \t\xa0".replace(self.delimiter, "")
        if ('" ' not in text and not any(space in text for space in padding[1:])) or self.delimiter == SPACES:
            return text
        cell = r'"(?:[^"]++|"")*+"?'
        return re.sub(f"(?<![^{self.delimiter}\r\n])[{padding}]*+({cell})[{padding}]*+", r"\1", text)

    def _unquoted(self, text: str, stream: TextIO, line: int) -> str:
        """The rows that start in `text`. The last may go on in `stream`."""
        lines = StringIO(self._unpadded(text), newline="").readlines()

        def later_lines() -> Iterator[str]:
            size = 0
            while more := self._read(stream, 0, line + reader.line_num):
                if (size := size + len(more)) > MAX_ROW_BYTES:
                    raise csv.Error(TOO_LONG)
                yield self._unpadded('"' + more)[1:]  # This line starts inside a quoted cell.

        reader = csv.reader(
            chain(lines, later_lines()), delimiter=self.delimiter, skipinitialspace=True, strict=True
        )
        rows, last = [], len(lines)
        try:
            for row in map(SEPARATOR.join, reader):
                rows.append(row)
                if reader.line_num >= last:
                    break
        except csv.Error as error:
            line += sum(row.count("\n") + 1 for row in rows)
            raise DuelistError(
                f"{self.name}, line {line}: a quoted cell does not end properly ({error}); "
                "close the quote, and double any quote inside it"
            ) from None
        return "\0".join(rows).replace("\n", CELL_BREAK).replace("\0", "\n") + "\n" * text.endswith("\n")


def _delimiter(lines: list[str]) -> str | None:
    """The delimiter that gives the most rows one width. One that splits a single row may be in a title."""
    text = "\n".join(lines)
    rows = (_QUOTED_CELL.sub("cell", text) if '"' in text else text).split("\n")

    def fit(delimiter: str) -> int:
        widths = Counter(row.count(delimiter) for row in rows if delimiter in row)
        return max(widths.values(), default=0) if widths.total() >= min(2, len(rows) - 1) else 0

    best = max(DELIMITERS, key=fit)
    return best if fit(best) else None
