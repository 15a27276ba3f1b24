"""A matrix's rows, each kept as one string, so that NumPy converts the numbers and Python splits few."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from duelist.arrays import Floats
from duelist.formats.export import unprotect
from duelist.formats.tables import CELL_BREAK, SEPARATOR

_GAP = f"{SEPARATOR}nan{SEPARATOR}"


@dataclass(frozen=True)
class MatrixRow:
    number: int
    text: str

    @cached_property
    def cells(self) -> list[str]:
        return list(map(_clean, self.text.split(SEPARATOR)))

    @cached_property
    def width(self) -> int:
        return self.text.count(SEPARATOR) + 1 if self.text else 0

    @cached_property
    def first(self) -> str:
        return _clean(self.text.partition(SEPARATOR)[0])

    @property
    def margin(self) -> int:
        """How many empty cells start the row."""
        return 0 if self.first else self.text.count(SEPARATOR, 0, len(self.text) - len(self.text.lstrip()))

    def after(self, cells: int) -> "MatrixRow":
        return MatrixRow(self.number, "".join(self.text.split(SEPARATOR, cells)[cells:])) if cells else self


def _clean(cell: str) -> str:
    return unprotect(cell.strip().replace(CELL_BREAK, "\n"))


def plain_numbers(rows: list[MatrixRow]) -> Floats | None:
    """The values, with NaN for an empty cell, or None if any cell needs a closer look."""
    width = max(row.width for row in rows)
    lines = [row.text + SEPARATOR * (width - max(row.width, 1)) for row in rows]
    for rewrite in (str, _spelt_out):
        try:
            if all(lines):
                return np.loadtxt(map(rewrite, lines), delimiter=SEPARATOR, comments=None, ndmin=2)
        except ValueError:
            continue
    return None


def _spelt_out(line: str) -> str:
    line = f"{SEPARATOR}{line}{SEPARATOR}".replace(",", ".")
    line = line.replace(f"%{SEPARATOR}", SEPARATOR) if "%" in line else line
    line = line.replace(f"{SEPARATOR}-{SEPARATOR}", 2 * SEPARATOR) if "-" in line else line
    # Twice, since neighbouring gaps share a separator.
    return line.replace(2 * SEPARATOR, _GAP).replace(2 * SEPARATOR, _GAP)[1:-1]
