"""A square of numbers with its options' names, before anything is known of what the numbers mean."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from duelist.arrays import Flags, Floats, Name
from duelist.errors import DuelistError
from duelist.formats.cells import THOUSANDS, decimal_marks, folded, is_number, number
from duelist.formats.limits import check_side
from duelist.formats.matrices.labels import Block, counts_up, frame_block, table_block
from duelist.formats.matrices.rows import MatrixRow, plain_numbers
from duelist.formats.sources import Source
from duelist.formats.tables.table import Table

SELF_PLAY = (0, 0.5, 1, 50, 100)
"""What people put on the diagonal of a matrix of chances or percentages."""

ROUNDING = 0.01
"""How far a chance and its mirror may be from adding up to 1."""


@dataclass(frozen=True, eq=False)
class Grid:
    values: Floats
    """NaN where a cell is empty. Columns are in the order of the rows."""
    options: tuple[Name, ...]
    percent: bool
    """Whether the cells had percent signs."""
    place: Callable[[int, int], str]
    """The source's name, and where in it a cell is."""

    @cached_property
    def sums(self) -> Floats:
        """Each cell plus its mirror, with NaN on the diagonal."""
        sums = self.values + self.values.T
        np.fill_diagonal(sums, np.nan)
        return sums

    @cached_property
    def extremes(self) -> Floats:
        return _extremes(self.values)

    def differs_from(self, total: float) -> Flags:
        return _differs(self.sums, total)

    def adds_up_to(self, *totals: float) -> bool:
        extremes = _extremes(self.sums)
        return any(not _differs(extremes, total).any() for total in totals)

    def mostly_adds_up_to(self, total: float) -> bool:
        return bool(2 * np.count_nonzero(self.differs_from(total)) < np.count_nonzero(~np.isnan(self.sums)))

    def refuse(self, faulty: Flags, problem: str) -> None:
        """Raise for the first faulty cell, if any. `problem` may name its {value} and its {mirror}."""
        if faulty.any():
            i, j = divmod(int(faulty.argmax()), len(faulty))
            fault = problem.format(value=f"{self.values[i, j]:g}", mirror=f"{self.values[j, i]:g}")
            pair = f"{str(self.options[i])!r} against {str(self.options[j])!r}"
            raise DuelistError(f"{self.place(i, j)} ({pair}): {fault}")


def _extremes(cells: Floats) -> Floats:
    """The least and the greatest cell that is not empty."""
    return np.array([np.fmin.reduce(cells, None), np.fmax.reduce(cells, None)])


def _differs(sums: Floats, total: float) -> Flags:
    return np.abs(sums - total) > total * (ROUNDING + 1e-6)


def read_grid(source: Source) -> Grid:
    if source.kind == "frame":
        block = frame_block(source.given)
    elif source.kind in ("array", "values"):
        block = _array_block(source)
    else:
        block = table_block(source.table(has_row_of_numbers))
    numbers = list(block.row_numbers or range(1, len(block.cells) + 1))

    def place(row: int, column: int) -> str:
        return f"{source.name}, row {numbers[row]}, column {block.first_column + column}"

    if block.row_numbers:
        values, percent = _row_numbers(block.cells, place)
        # One number is a lower triangle if it is in the first column with a row above it.
        lone = values.size == 1 and not block.headings and values[0, 0] not in SELF_PLAY
        if lone and (block.first_column > 1 or numbers[0] == 1):
            raise DuelistError(f"{place(0, 0)}: a lone number could be either option's; give all four cells")
        if block.sides is None:
            values = _whole_triangle(values, block, numbers)
    else:
        values, percent = _numbers(block.cells, place)
    size = len(values)
    # A lower triangle with an empty diagonal has nothing in its last column.
    lower = values.shape[1] == size - 1 and np.isnan(values[~np.tri(size, size - 1, -1, bool)]).all()
    if size < 2 or not (values.shape[1] == size or lower):
        raise _not_square(source.name, block, values)
    if lower:
        values = np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan)
    options, order = _options(block, size, source.name)
    if order != sorted(order):
        values = values.take(order, axis=1)
    grid = Grid(values, options, percent, lambda i, j: place(i, order[j]))
    if block.row_numbers and not percent and grid.extremes[1] >= 1 and not grid.adds_up_to(1, 100):
        _refuse_thousands(block.cells, source.name)
    if grid.extremes[0] < 0 or grid.extremes[1] == np.inf:
        grid.refuse(np.isinf(values) | (values < 0), "{value} is not a chance or a count; mend it")
    return grid


def has_row_of_numbers(table: Table) -> bool:
    """A cover sheet may give a date or a version beside its label, but no two numbers in a row."""
    return any(sum(map(is_number, row.cells)) > 1 for row in table.head)


def _array_block(source: Source) -> Block:
    try:
        # Mapping checks the size that the file declares before any memory is taken.
        cells = np.load(source.path, mmap_mode="r") if source.kind == "array" else source.given
        if source.kind == "array":
            check_side(max(cells.shape), source.name)
        if hasattr(cells, "__array__"):
            cells = cells.astype(float).filled(np.nan) if np.ma.is_masked(cells) else np.asarray(cells)
        real = not (isinstance(cells, np.ndarray) and np.iscomplexobj(cells))
        if real and len(cells) and all(len(row) and not isinstance(row, str | dict) for row in cells):
            return Block(cells)
    except (TypeError, ValueError):
        pass
    raise DuelistError(
        f"{source.name}: it is not a matrix; give a square of numbers, one row for each option"
    )


def _row_numbers(rows: list[MatrixRow], place: Callable[[int, int], str]) -> tuple[Floats, bool]:
    if (values := plain_numbers(rows)) is not None:
        return values, any("%" in row.text for row in rows)
    return _numbers([row.cells[: row.width] for row in rows], place)


def _refuse_thousands(rows: list[MatrixRow], name: str) -> None:
    """1,200 or 1.200 may be a count with a thousands mark, unless other cells have that decimal mark."""
    marked = [row for row in rows if "." in row.text or "," in row.text]
    doubtful = re.compile(rf"(?<!\S){THOUSANDS}(?!\S)")
    found = [(row, cell) for row in marked for cell in doubtful.findall(row.text)]
    marks = decimal_marks(cell for row in marked for cell in row.cells) if found else set()
    for row, cell in found:
        if marks.isdisjoint(cell):
            raise DuelistError(
                f"{name}, row {row.number}: {cell!r} is ambiguous; write it with no thousands mark"
            )


def _numbers(cells: Any, place: Callable[[int, int], str]) -> tuple[Floats, bool]:
    """The cells' values, with short rows padded, and whether any had a percent sign."""
    if isinstance(cells, np.ndarray) and cells.ndim == 2 and cells.dtype.kind in "biuf":
        return cells.astype(float, order="C"), False
    values = np.full((len(cells), max(map(len, cells), default=0)), np.nan)
    percent = False
    for i, row in enumerate(cells):
        try:
            values[i, : len(row)] = list(map(float, row))
        except (TypeError, ValueError, OverflowError):
            found = list(map(number, row))
            if None in found:
                j = found.index(None)
                raise DuelistError(f"{place(i, j)}: {str(row[j])!r} is not a number; mend it") from None
            values[i, : len(row)] = found
            percent = percent or any(str(cell).endswith("%") for cell in row)
    return values, percent


def _whole_triangle(values: Floats, block: Block, numbers: list[int]) -> Floats:
    """Put back the blanks that a triangle in a file has lost: the start of its rows, or its one empty row."""
    size, width = values.shape
    filled = ~np.isnan(values)
    lower = np.tri(size, width, dtype=bool)

    def is_diagonal(cells: Floats) -> bool:
        return any(2 * np.count_nonzero(cells == value) > size for value in SELF_PLAY)

    if np.array_equal(filled, lower[::-1]) and (is_diagonal(values[:, 0]) or values[0, 0] not in SELF_PLAY):
        values = np.array([np.roll(row, shift) for shift, row in enumerate(values)])
        filled = ~np.isnan(values)
    if width == size + 1 and np.array_equal(filled, ~lower):
        padding = (0, 1), (0, 0)
    elif width != size or is_diagonal(values.diagonal()):
        return values
    elif np.array_equal(filled, lower):
        padding = (1, 0), (0, 1)
    elif np.array_equal(filled, lower.T):
        padding = (0, 1), (1, 0)
        block.first_column -= 1
    else:
        return values
    numbers.insert(*((0, numbers[0] - 1) if padding[0][0] else (size, numbers[-1] + 1)))
    return np.pad(values, padding, constant_values=np.nan)


def _not_square(name: str, block: Block, values: Floats) -> DuelistError:
    size, width = values.shape
    if size == width:
        return DuelistError(f"{name}: a matrix needs at least two options")
    lengths = [row.width if isinstance(row, MatrixRow) else len(row) for row in block.cells]
    if lengths.count(width) == 1 < size:
        odd = lengths.index(width)
        name += f", row {block.row_numbers[odd] if block.row_numbers else odd + 1}"
    return DuelistError(f"{name}: {size} rows but {width} columns; a matrix has one of each for every option")


def _options(block: Block, size: int, name: str) -> tuple[tuple[Name, ...], list[int]]:
    """The options' names, in the order of the rows, and the column of each."""
    labellings = [
        _checked(labels, size, name) for labels in (block.sides, block.headings) if labels is not None
    ]
    in_order = list(range(size))
    if len(labellings) == 2:
        sides, headings = labellings
        loosely = set(sides) != set(headings) and all(
            len({*map(folded, each)}) == size for each in labellings
        )
        key = folded if loosely else str
        columns = {key(heading): column for column, heading in enumerate(headings)}
        unmatched = [side for side in sides if key(side) not in columns]
        if not unmatched:
            return sides, [columns[key(side)] for side in sides]
        if not (counts_up(sides) or counts_up(headings)):
            raise DuelistError(f"{name}: row {unmatched[0]!r} has no column of that name; label both alike")
    return min(labellings, key=counts_up, default=tuple(in_order)), in_order


def _checked(labels: Sequence[Name], size: int, name: str) -> tuple[Name, ...]:
    names = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if len(names) != size:
        raise DuelistError(f"{name}: {size} rows but {len(names)} columns; give one of each for every option")
    if "" in names:
        raise DuelistError(f"{name}: option {names.index('') + 1} has no label; give it one")
    label, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise DuelistError(f"{name}: the label {label!r} is used {times} times; give each option its own")
    return names
