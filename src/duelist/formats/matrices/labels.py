"""Telling a matrix's numbers from its labels and titles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duelist.arrays import Name
from duelist.formats.cells import is_number, number
from duelist.formats.limits import check_side
from duelist.formats.matrices.rows import MatrixRow
from duelist.formats.tables.delimited import SPACES
from duelist.formats.tables.table import HEAD_ROWS, SEPARATOR, Table
from duelist.formats.tables.values import ValuesTable

_TITLE_WORD = re.compile(
    r"(?<!\S)(matrix|pairwise|preferences?|probabilit(y|ies)|percentages|results|comparisons|rates|exported)"
    r"(?![\w-])",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[A-Z][a-z]+( ([a-z]+|\d+))+[.:]?")


@dataclass
class Block:
    """The cells of a matrix, its labels if it has any, and where the cells are in the source."""

    cells: Any
    """An array, lists of cells, or a `MatrixRow` for each row."""
    sides: Sequence[Name] | None = None
    headings: Sequence[Name] | None = None
    row_numbers: Sequence[int] | None = None
    first_column: int = 1


def counts_up(labels: Sequence[object]) -> bool:
    """Whether labels are only positions: 0, 1, 2, … or 1, 2, 3, …."""
    texts = list(map(str, labels))
    return any(texts == [str(start + n) for n in range(len(texts))] for start in (0, 1))


def frame_block(frame: Any) -> Block:
    columns, cells = list(frame.columns), frame.to_numpy()
    if len(columns) == len(cells) + 1:
        sides = list(frame[columns[0]])
        if not any(is_number(side) and float(side) % 1 for side in sides):
            return Block(cells[:, 1:], sides, columns[1:], first_column=2)
    return Block(cells, list(getattr(frame, "index", range(len(cells)))), columns)


def table_block(table: Table) -> Block:
    if isinstance(table, ValuesTable) and not table.first_row:
        raise table.error(
            "an object's keys could be either rows or columns; give the matrix as a list of rows"
        )
    rows: list[MatrixRow] = []
    for row in (MatrixRow(at, text) for at, line in table.lines() if (text := line.rstrip())):
        check_side(max(len(rows), row.width) - HEAD_ROWS, table.name)
        if row.first.partition(" ")[0] != "#":  # as NumPy marks comments and headers
            rows.append(row)
        elif row.width > 1 and table.delimiter != SPACES:
            rows.append(MatrixRow(row.number, row.text.lstrip().removeprefix("# ")))
    top = next((n for n, row in enumerate(rows) if any(map(is_number, row.cells))), None)
    if top is None:
        raise table.error("it holds no numbers; give a square of them, one row for each option")
    margin = min(row.margin for row in rows[top - _has_header(rows, top) :])
    rows = [row.after(margin) for row in rows]
    headings, has_sides, body = _fully_labelled(rows, top) or _partly_labelled(rows, top, table)
    cells = [row.after(has_sides) for row in body]
    sides = [row.first for row in body] if has_sides else None
    return Block(cells, sides, headings, [row.number for row in body], margin + has_sides + 1)


def _has_header(rows: list[MatrixRow], top: int) -> bool:
    return top > 0 and sum(map(bool, rows[top - 1].cells)) > 1


def _fully_labelled(rows: list[MatrixRow], top: int) -> tuple[list[str], bool, list[MatrixRow]] | None:
    """Find a header, with or without a corner cell, that names the very rows below it."""
    firsts = [row.first for row in rows]
    for at, header in enumerate(rows[: min(top + 1, HEAD_ROWS)]):
        sides = firsts[at + 1 :]
        for headings in (header.cells[1:], header.cells):
            if len(set(sides)) == len(sides) > 1 and sorted(headings) == sorted(sides):
                # Numbers may match by chance, in the first row and column of a matrix with no labels.
                named = any(number(cell) is None for cell in header.cells)
                numbered = not header.first and all(map(str.isdigit, sides))
                if named or (numbered and (headings == sides or len(sides) > 2)):
                    return headings, True, rows[at + 1 :]
    return None


def _partly_labelled(
    rows: list[MatrixRow], top: int, table: Table
) -> tuple[list[str] | None, bool, list[MatrixRow]]:
    first, below = rows[top].cells, rows[top + 1 :]
    wordy = [number(cell) is None for cell in first]
    above_numbers = all(number(row.first) is not None for row in below)
    if len(below) >= len(first) > 1 and (counts_up(first) or any(wordy[1:]) or (wordy[0] and above_numbers)):
        top += 1  # the first row with a number in it is a header, or a title
    body = rows[top:]
    sides = [row.first for row in body]
    width = max(row.width for row in body)
    named = 2 * sum(number(side) is None for side in sides) > len(sides)
    has_sides = named or (counts_up(sides) and width == len(body) + 1)
    if not _has_header(rows, top):
        return None, has_sides, body
    header = rows[top - 1]
    headings = header.cells[1:] if has_sides and header.width > len(body) else header.cells
    fits = len(headings) in (len(body), width - has_sides, width + 1 - has_sides)
    signs = _signs_of_title(header, body, table)
    if signs == 2 or (not fits and (signs or table.delimiter == SPACES)):
        return None, has_sides, body
    if not fits:
        problem = f"it names {len(headings)} options, but {len(body)} rows follow; mend it"
        raise table.error(problem, header.number)
    if signs and not has_sides:
        raise table.error(
            "it could be a title or the options' names; remove a title, or start each row with its name too",
            header.number,
        )
    return headings, has_sides, body


def _signs_of_title(row: MatrixRow, body: list[MatrixRow], table: Table) -> int:
    """One if the row stands apart from the body, and one if it reads as prose."""
    blank_start = body[0].width == 1 and row.width > len(body)  # a lower triangle's first row may be empty
    set_apart = row.number + 1 + blank_start < body[0].number and body[-1].number < body[0].number + len(body)
    words = " ".join(row.cells)
    spaced = table.delimiter == SPACES or f"{SEPARATOR} " in row.text
    return set_apart + bool(_TITLE_WORD.search(words) or (spaced and _SENTENCE.fullmatch(words)))
