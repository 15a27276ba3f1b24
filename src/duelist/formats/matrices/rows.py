"""A matrix's rows, each kept as one string, so that NumPy converts the numbers and Python splits few."""

from functools import cached_property

import numpy as np

from duelist.arrays import Floats
from duelist.formats.export import unprotect
from duelist.formats.tables.table import CELL_BREAK, SEPARATOR

_GAP = f"{SEPARATOR}nan{SEPARATOR}"


class MatrixRow:
    def __init__(self, number: int, text: str) -> None:
        self.number, self.text = number, text
        self.width = text.count(SEPARATOR) + 1 if text else 0
        self.first = _cleaned(text.partition(SEPARATOR)[0])[0]

    @cached_property
    def cells(self) -> list[str]:
        return _cleaned(self.text)

    @property
    def margin(self) -> int:
        """How many empty cells start the row."""
        return 0 if self.first else self.text.count(SEPARATOR, 0, len(self.text) - len(self.text.lstrip()))

    def after(self, cells: int) -> "MatrixRow":
        return MatrixRow(self.number, "".join(self.text.split(SEPARATOR, cells)[cells:])) if cells else self


def _cleaned(text: str) -> list[str]:
    cells = list(map(str.strip, text.replace(CELL_BREAK, "\n").split(SEPARATOR)))
    return list(map(unprotect, cells)) if "'" in text else cells


def plain_numbers(rows: list[MatrixRow]) -> Floats | None:
    """The values, with NaN for an empty cell, or None if any cell needs a closer look."""
    width = max(row.width for row in rows)
    lines = [row.text + SEPARATOR * (width - max(row.width, 1)) for row in rows]
    for rewrite in (str, _in_numpy_form):
        try:
            if all(lines):
                return np.loadtxt(map(rewrite, lines), delimiter=SEPARATOR, comments=None, ndmin=2)
        except ValueError:
            continue
    return None


def _in_numpy_form(line: str) -> str:
    """With decimal points, no percent signs, and nan for a gap."""
    line = f"{SEPARATOR}{line}{SEPARATOR}".replace(",", ".")
    line = line.replace(f"%{SEPARATOR}", SEPARATOR) if "%" in line else line
    line = line.replace(f"{SEPARATOR}-{SEPARATOR}", 2 * SEPARATOR) if "-" in line else line
    # Twice, since neighbouring gaps share a separator.
    return line.replace(2 * SEPARATOR, _GAP).replace(2 * SEPARATOR, _GAP)[1:-1]
