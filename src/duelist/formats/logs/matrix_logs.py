"""Logs that come as a matrix of win counts, or as ballots that add up to one."""

from itertools import chain, islice

import numpy as np

from duelist.arrays import Floats, Name
from duelist.errors import DuelistError
from duelist.evidence.tallies import Tallies
from duelist.formats.cells import is_number, number
from duelist.formats.logs.ballots import read_ballots
from duelist.formats.logs.totals import Log
from duelist.formats.matrices.chances import win_counts
from duelist.formats.matrices.grids import has_row_of_numbers, read_grid
from duelist.formats.sources import Source
from duelist.formats.tables.table import Table
from duelist.wording import counted


def holds_matrix(sheet: Table) -> bool:
    return has_row_of_numbers(sheet) and looks_like_matrix(sheet)


def looks_like_matrix(table: Table) -> bool:
    """Whether a table with no known header is about as wide as it is long, and all numbers but its labels."""
    width = max(len(row.cells) for row in table.head)
    header = table.widest_row()
    body = [row for row in table.head if row.number > header.number] or [header]
    columns = [[row.cell(column) for row in body if row.cell(column)] for column in range(width)]
    labels, *others = list(filter(None, columns))
    if not len(others) <= sum(1 for _ in islice(table.rows(), width + 10)) < width + 10:
        return False
    names = [label for label in labels if number(label) is None]
    has_text = any(all(number(cell) is None for cell in column) for column in others)
    if has_text or len(set(names)) < len(names) or not any(map(is_number, chain(*columns))):
        return False
    if names or any(map(is_number, header.cells)):
        return bool(others)
    # Numbers under headings are a log of numbered options, unless they have a matrix's constant diagonal.
    start = max(len(header.cells) - len(body), 0)
    return len({row.cell(at) for at, row in enumerate(body, start)}) == 1


def matrix_log(source: Source) -> Log:
    grid = read_grid(source)
    diagonal = np.nan_to_num(grid.values.diagonal())
    halves = np.eye(len(diagonal), dtype=bool) & bool(np.all(diagonal == 0.5) or np.all(diagonal == 50))
    grid.refuse(
        halves | (grid.values % 0.5 > 0) | grid.percent,
        "{value} is not a count of wins; give counts, or use `duelist solve` for a matrix of chances",
    )
    wins = win_counts(grid)
    notes = [f"Left out {counted(diagonal.sum(), 'self-comparison')}."] if diagonal.any() else []
    if grid.mostly_adds_up_to(100):
        notes.append(
            "The cells were read as win counts. If they are percentages, the certainty means nothing."
        )
    return _dense_log(source, grid.options, wins, np.zeros_like(wins), notes)


def ballot_log(source: Source, unranked: str) -> Log:
    candidates, wins, ties, voters = read_ballots(source, ranked_beats_unranked=unranked == "last")
    rule = "beats one who is not" if unranked == "last" else "is compared only with others who are"
    note = f"Read {counted(voters, 'ballot')}. On each, a candidate who is ranked {rule}."
    return _dense_log(source, candidates, wins, ties, [note])


def _dense_log(
    source: Source, options: tuple[Name, ...], wins: Floats, ties: Floats, notes: list[str]
) -> Log:
    first, second = np.nonzero(np.triu((wins > 0) | (wins.T > 0) | (ties > 0), k=1))
    if not len(first):
        raise DuelistError(f"{source.name}: it holds no comparison of two options; check the file")
    counts = wins[first, second], ties[first, second], wins[second, first]
    return Log(Tallies.of_counts(options, first, second, *counts), tuple(notes))
